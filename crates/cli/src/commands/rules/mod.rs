//! The commands for writing rules.

mod check;
mod install;
mod list;
mod prop;
mod remove;
mod repl;
mod run;
mod show;
mod test;

use lifeworld::World;

use super::commands;
use crate::context::{Context, Result};

/// Check, test, run and install your own rules
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifeworld rules list\n  lifeworld rules check projects.dl")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

commands! {
    Check => check,
    Test => test,
    Prop => prop,
    Run => run,
    List => list,
    Repl => repl,
    Install => install,
    Remove => remove,
    Show => show,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        self.command.run(context)
    }
}

/// The world, or an empty one where there is none: these commands neither need nor create it.
fn world_if_any(context: &Context) -> Result<World> {
    if context.options.world.exists() {
        context.open()
    } else {
        context.prepare(World::in_memory()?)
    }
}
