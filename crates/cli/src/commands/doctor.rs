use crate::context::{Answer, Context, Result};
use crate::output::count;

/// Check the world and its snapshots for damage; exit with 1 if there is any
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifeworld doctor\n  lifeworld doctor --repair")]
pub struct Args {
    /// Derive the stored facts and tables again from the ledger, and finish any erasure
    #[arg(long, alias = "rebuild")]
    repair: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let world = context.open()?;
        let checkup = if self.repair { world.repair()? } else { world.checkup()? };
        context.print(&checkup, |screen| {
            checkup
                .repaired
                .iter()
                .for_each(|it| screen.line(format_args!("Repaired: {}.", it.problem)));
            if !checkup.dropped_tables.is_empty() {
                screen.line(format_args!(
                    "Consolidate as before to get these tables back: {}.",
                    checkup.dropped_tables.join(", ")
                ));
            }
            for finding in &checkup.findings {
                screen.line(format_args!("{}: {}", finding.check, finding.problem));
                screen.line(format_args!("  To put it right, {}.", finding.remedy));
            }
            if checkup.findings.is_empty() {
                screen.line(format_args!(
                    "The world is sound, with {} and {}.",
                    count(checkup.claims, "claim"),
                    count(checkup.facts, "fact")
                ));
            }
        })?;
        Ok(if checkup.findings.is_empty() { Answer::Done } else { Answer::No })
    }
}
