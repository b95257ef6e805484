use lifeworld::{Evidence, Fact, FactsQuery, Statement};

use crate::context::{Context, Result};
use crate::output::Screen;

/// List the facts that are true now or at another time
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld facts --subject Maren
  lifeworld facts --predicate lives_in --at 2021-06 --known-at 2024
  lifeworld facts --from 2020 --to 2023 --evidence")]
pub struct Args {
    /// Only about this subject, by any of its names
    #[arg(long)]
    subject: Option<String>,
    /// Only with this predicate
    #[arg(long)]
    predicate: Option<String>,
    /// Show what was true at this time [default: now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    at: Option<String>,
    /// Show what was true at any point from this time on
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, conflicts_with = "at")]
    from: Option<String>,
    /// Show what was true at any point before this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, conflicts_with = "at")]
    to: Option<String>,
    /// Use only what had been recorded by this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    known_at: Option<String>,
    /// Only facts with at least this confidence
    #[arg(long, value_name = "CONFIDENCE")]
    min_confidence: Option<f64>,
    /// Only facts whose weight has not faded below this
    #[arg(long, value_name = "WEIGHT")]
    min_weight: Option<f64>,
    /// Show each fact's id, weight, last update and evidence too, as JSON and CSV always do
    #[arg(long)]
    evidence: bool,
    /// Add past, upcoming, denied, superseded, doubted and retracted statements
    #[arg(long)]
    history: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = FactsQuery::default().history(self.history);
        query.subject = self.subject;
        query.predicate = self.predicate;
        query.at = self.at;
        (query.from, query.to, query.min_weight) = (self.from, self.to, self.min_weight);
        query.known_at = self.known_at;
        query.min_confidence = self.min_confidence;
        let facts = context.open()?.facts(&query)?;
        context.print(&facts, |screen| match (facts.is_empty(), self.history) {
            (true, true) => screen.line("No facts match."),
            (true, false) => screen
                .line("Nothing that matches is believed at that time. --history lists every time."),
            (false, _) if self.evidence => evidence_table(screen, &facts),
            (false, _) => table(screen, &facts),
        })
    }
}

pub fn table(screen: &mut Screen, facts: &[Fact]) {
    let row = |fact: &Fact| {
        [
            fact.subject.clone(),
            format!("{}{}", if fact.negated { "not " } else { "" }, fact.predicate),
            fact.object.clone(),
            screen.time(fact.valid_from),
            screen.time(fact.valid_to),
            format!("{:.2}", fact.confidence),
            format!("{}{}", fact.status.as_str(), if fact.contested { ", contested" } else { "" }),
        ]
    };
    let rows: Vec<_> = facts.iter().map(row).collect();
    screen.table(&["subject", "predicate", "object", "from", "to", "confidence", "status"], rows);
}

fn evidence_table(screen: &mut Screen, facts: &[Fact]) {
    let row = |fact: &Fact| {
        let cited = |it: &Evidence| {
            it.event.as_ref().map_or(it.source.clone(), |event| format!("{} ({event})", it.source))
        };
        let mut sources = Vec::from_iter(fact.evidence.iter().map(cited));
        sources.dedup();
        sources.extend(
            (fact.claims > fact.evidence.len())
                .then(|| format!("{} more", fact.claims - fact.evidence.len())),
        );
        let statement =
            Statement::new(&fact.subject, &fact.predicate, &fact.object).negated(fact.negated);
        let (status, weight) = (fact.status.as_str().to_owned(), format!("{:.2}", fact.weight));
        [
            fact.id.clone(),
            statement.to_string(),
            status,
            weight,
            screen.time(fact.last_updated_at),
            sources.join(", "),
        ]
    };
    let rows: Vec<_> = facts.iter().map(row).collect();
    screen.table(&["id", "fact", "status", "weight", "updated", "evidence"], rows);
}
