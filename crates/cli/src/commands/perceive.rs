use std::path::PathBuf;

use lifeworld::Ingest;

use super::ingest::{DialectArgs, input};
use crate::context::{Context, Result};
use crate::output::count;

/// Load perceptual events, and report what they changed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld perceive events.jsonl")]
pub struct Args {
    /// Files of events, all added in one transaction; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Load the good rows and list the bad ones, instead of refusing everything
    #[arg(long)]
    skip_invalid: bool,
    #[command(flatten)]
    dialect: DialectArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let inputs = self.files.iter().map(|path| input(path)).collect::<Result<Vec<_>>>()?;
        let request = Ingest::default().skip_invalid(self.skip_invalid).dialect(self.dialect);
        let reply = context.open_or_create()?.perceive(inputs, &request)?;
        context.warn(&reply.ingested.warnings);
        context.print(&reply, |screen| {
            for row in &reply.ingested.skipped {
                screen
                    .line(format_args!("skipped {}, line {}: {}", row.file, row.line, row.reason));
            }
            screen.line(format_args!("{}.", count(reply.events.len(), "new event")));
            for (label, ids) in
                [("New", &reply.entities_created), ("Updated", &reply.entities_updated)]
            {
                if !ids.is_empty() {
                    screen.line(format_args!("{label} entities: {}", ids.join(", ")));
                }
            }
            for name in &reply.ambiguous {
                screen.line(format_args!(
                    "{} is ambiguous, and was joined to none of {}",
                    name.name,
                    name.entities.join(", ")
                ));
            }
            super::changes::lines(screen, &reply.changes);
            for conflict in &reply.conflicts {
                screen.line(format_args!(
                    "Conflict about {}. {}",
                    conflict.subject, conflict.suggestion
                ));
            }
            super::hypotheses::news(screen, &reply.hypotheses);
        })
    }
}
