//! The commands for writing rules.

mod check;
mod diff;
mod fmt;
mod install;
mod list;
mod lsp;
mod prop;
mod remove;
mod repl;
mod run;
mod show;
mod test;

use std::fs;
use std::path::Path;

use lifeworld::World;

use super::commands;
use crate::context::{Context, Result};

/// Check, test, format and install your own rules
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
    Diff => diff,
    Fmt => fmt,
    Lsp => lsp,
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

fn write_junit(path: Option<&Path>, xml: impl FnOnce() -> String) -> Result<()> {
    let Some(path) = path else { return Ok(()) };
    let writing = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, xml()));
    Ok(writing.map_err(|cause| format!("cannot write {}: {cause}", path.display()))?)
}
