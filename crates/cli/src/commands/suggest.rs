use lifeworld::{SuggestQuery, Suggestion};

use crate::context::{Context, Result};

/// Suggest hobbies and routines for a person
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld suggest Maren")]
pub struct Args {
    /// By any of their names
    person: String,
    /// How many to list [default: 5]
    #[arg(long, short = 'k', value_name = "COUNT")]
    limit: Option<usize>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = SuggestQuery::new(self.person);
        query.limit = self.limit;
        let found = context.open()?.suggest(&query)?;
        context.print(&found, |screen| {
            if found.is_empty() {
                return screen.line("No other hobby or routine is related to theirs.");
            }
            let row = |it: &Suggestion| {
                let (kind, score) = (it.kind.as_str().to_owned(), format!("{:.2}", it.score));
                [it.id.clone(), kind, score, it.because_of.clone(), it.shared.join(", ")]
            };
            screen.table(
                &["suggestion", "kind", "score", "because of", "shares"],
                found.iter().map(row),
            );
        })
    }
}
