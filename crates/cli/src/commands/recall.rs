use lifeworld::{Recall, Recalled};

use crate::context::{Context, Result};

/// Search facts, notes, events, messages, routines and commitments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld recall 'Where did Maren use to live?'
  lifeworld recall cello --from 'last month' --limit 3")]
pub struct Args {
    /// A question, or a few words
    #[arg(required_unless_present_any = ["from", "to"])]
    query: Vec<String>,
    /// The number of results to show [default: 10]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// The number of results to skip
    #[arg(long, value_name = "N")]
    offset: Option<usize>,
    /// Only what happened or held from then on
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<String>,
    /// Only what happened or held before then
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<String>,
    /// The person that "I" and "my" refer to
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut request = Recall::new(self.query.join(" "));
        (request.limit, request.offset, request.user_id) = (self.limit, self.offset, self.user);
        (request.from, request.to) = (self.from, self.to);
        let results = context.open()?.recall(&request)?;
        context.print(&results, |screen| match results.is_empty() {
            true => screen.line("Nothing matches."),
            false => screen
                .table(&["kind", "text", "time", "standing", "why", "id"], results.iter().map(row)),
        })
    }
}

fn row(result: &Recalled) -> [String; 6] {
    let text = match &result.people[..] {
        [] => result.text.clone(),
        people => format!("{}: {}", people.join(", "), result.text),
    };
    let until = result.until.iter().map(|until| format!("until {until}"));
    let standing = match result.status {
        _ if result.disputed => "disputed",
        Some(status) => status.as_str(),
        None if result.ended => "past",
        None => "",
    };
    let time = Vec::from_iter(result.time.iter().cloned().chain(until)).join(" ");
    [
        result.kind.as_str().to_owned(),
        text,
        time,
        standing.to_owned(),
        result.reason.clone(),
        result.id.clone(),
    ]
}
