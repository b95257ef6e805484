use crate::context::{Context, Result};

/// Print values, alerts and recent drift as a block for a prompt
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld insights --as agent")]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let insights = context.open()?.insights()?;
        context.print(&insights, |screen| insights.text.lines().for_each(|line| screen.line(line)))
    }
}
