use lifeworld::CuriositySignal;

use crate::context::{Context, Result};

/// List the topics on which knowledge is sparse, stale or disputed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld curiosity --format json")]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let signals = context.open()?.curiosity()?;
        context.print(&signals, |screen| {
            if signals.is_empty() {
                return screen.line("Nothing is sparse, stale or in dispute.");
            }
            let row = |it: &CuriositySignal| {
                let [relevance, uncertainty] = [it.user_relevance_score, it.uncertainty_score]
                    .map(|score| format!("{score:.2}"));
                [it.kind.clone(), it.target_ref.clone(), relevance, uncertainty, it.reason.clone()]
            };
            screen.table(
                &["kind", "target", "relevance", "uncertainty", "reason"],
                signals.iter().map(row),
            );
        })
    }
}
