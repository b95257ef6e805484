use lifeworld::ConflictsQuery;

use crate::context::{Context, Result};

/// List conflicting facts, and how to settle each conflict
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld conflicts --subject Maren --at 2025")]
pub struct Args {
    /// Only about this subject, by any of its names
    #[arg(long)]
    subject: Option<String>,
    /// Only with this predicate
    #[arg(long)]
    predicate: Option<String>,
    /// Show the conflicts at this time [default: now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    at: Option<String>,
    /// Use only what had been recorded by this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    known_at: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = ConflictsQuery::default();
        query.subject = self.subject;
        query.predicate = self.predicate;
        query.at = self.at;
        query.known_at = self.known_at;
        let conflicts = context.open()?.conflicts(&query)?;
        context.print(&conflicts, |screen| {
            if conflicts.is_empty() {
                screen.line("Nothing is in dispute.");
            }
            for (index, conflict) in conflicts.iter().enumerate() {
                if index > 0 {
                    screen.line("");
                }
                super::facts::table(screen, &conflict.facts);
                screen.line(&conflict.suggestion);
            }
        })
    }
}
