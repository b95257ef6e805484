use clap::builder::{PossibleValuesParser, TypedValueParser};
use lifeworld::{Similar, SimilarKind, SimilarQuery};

use crate::context::{Context, Result};

/// Find similar days, projects, people, hobbies or routines
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld similar day 2026-03-14
  lifeworld similar routine Maren/run --limit 3")]
pub struct Args {
    /// What to compare
    #[arg(value_parser = PossibleValuesParser::new(["day", "project", "person", "hobby", "routine"])
        .try_map(|kind| serde_json::from_value::<SimilarKind>(kind.into())))]
    kind: SimilarKind,
    /// A date or `today`, a name, or a routine as SUBJECT/ACTIVITY or by its activity
    id: String,
    /// For days and routines: only this person's
    #[arg(long)]
    subject: Option<String>,
    /// How many to list [default: 5]
    #[arg(long, short = 'k', value_name = "COUNT")]
    limit: Option<usize>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = SimilarQuery::new(self.kind, self.id);
        query.subject = self.subject;
        query.limit = self.limit;
        let found = context.open()?.similar(&query)?;
        context.print(&found, |screen| {
            if found.is_empty() {
                return screen.line(format_args!(
                    "No other {} shares anything with it.",
                    self.kind.as_str()
                ));
            }
            let row = |it: &Similar| {
                let status =
                    it.status.as_ref().map_or_else(String::new, |status| format!(" ({status})"));
                [format!("{}{status}", it.id), format!("{:.2}", it.score), it.shared.join(", ")]
            };
            screen.table(&[self.kind.as_str(), "score", "shares"], found.iter().map(row));
        })
    }
}
