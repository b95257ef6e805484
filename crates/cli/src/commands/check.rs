use lifeworld::CheckScope;

use crate::context::{Answer, Context, Result};

/// Look for conflicts, sudden changes of confidence, ambiguous names and cycles
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lifeworld check --life-area work\n\nThe exit status is 1 if anything is found."
)]
pub struct Args {
    /// Only this subject, by any of its names
    #[arg(long)]
    subject: Option<String>,
    /// Only this predicate
    #[arg(long)]
    predicate: Option<String>,
    /// Only the predicates and members of this life area
    #[arg(long, value_name = "AREA")]
    life_area: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut scope = CheckScope::default();
        (scope.subject, scope.predicate, scope.life_area) =
            (self.subject, self.predicate, self.life_area);
        let found = context.open()?.check_consistency(&scope)?;
        context.print(&found, |screen| {
            if found.is_empty() {
                screen.line("Nothing is inconsistent.");
            }
            for it in &found {
                screen.line(format_args!("{}: {}", it.kind.replace('_', " "), it.detail));
                screen.line(format_args!("  {}", it.suggestion));
                if let Some(id) = &it.hypothesis {
                    screen.line(format_args!(
                        "  Then run `lifeworld hypothesis confirm {id}`, or `reject`."
                    ));
                }
            }
        })?;
        Ok(if found.is_empty() { Answer::Done } else { Answer::No })
    }
}
