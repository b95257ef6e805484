use crate::context::{Context, Result};

/// Stop applying an installed rule file
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld rules remove projects.dl")]
pub struct Args {
    name: String,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let reply = context.open()?.remove_rules(&self.name)?;
        context.print(&reply, |screen| {
            screen.line(format_args!("Removed {}.", reply.changed.join(", ")))
        })
    }
}
