use lifeworld::Source;

use crate::context::{Context, Result};

/// Show how much each source is trusted, and why
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld sources

State a source's trust in the ontology file. `consolidate` learns that of the others.")]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let sources = context.open()?.sources()?;
        context.print(&sources, |screen| {
            if sources.is_empty() {
                return screen.line("No source has made a claim.");
            }
            let row = |it: &Source| {
                let trust = format!("{:.2}", it.trust);
                [
                    it.source.clone(),
                    trust,
                    it.origin.clone(),
                    it.claims.to_string(),
                    it.agreed.to_string(),
                ]
            };
            screen.table(
                &["source", "trust", "origin", "claims checked", "agreed"],
                sources.iter().map(row),
            );
        })
    }
}
