use lifeworld::{
    HypothesesQuery, Hypothesis, HypothesisChange, HypothesisStatus, OpenHypothesis, Statement,
    UpdateHypothesis,
};

use super::changes::{LISTED, rest};
use crate::context::{Context, Result};
use crate::output::Screen;

pub const STATEMENT: [&str; 3] = ["SUBJECT", "PREDICATE", "OBJECT"];

/// List hypotheses, or open, confirm or reject one
#[derive(clap::Args)]
#[command(
    visible_alias = "hypothesis",
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  lifeworld hypotheses --pending
  lifeworld hypothesis open 'Maren sleeps better' --id sleep --entity Maren
  lifeworld hypothesis evidence sleep ev-41
  lifeworld hypothesis confirm sleep"
)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only those that affect this entity
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Only those that are neither confirmed nor rejected
    #[arg(long)]
    pending: bool,
    /// Use only what had been recorded by this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    known_at: Option<String>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show a hypothesis and its evidence, by its id or a prefix of it
    #[command(after_help = "Example:\n  lifeworld hypothesis show 5f18")]
    Show { id: String },
    /// Open a new hypothesis
    #[command(
        after_help = "Example:\n  lifeworld hypothesis open 'Maren sleeps better' --id sleep --entity Maren"
    )]
    Open(Open),
    /// Add evidence; each new piece doubles the odds
    #[command(after_help = "Example:\n  lifeworld hypothesis evidence sleep ev-41")]
    Evidence {
        id: String,
        /// The id of an event or a fact, or any text that names the piece
        #[arg(required = true)]
        evidence: Vec<String>,
        /// Halve the odds instead
        #[arg(long)]
        against: bool,
        /// Add this to the confidence instead, from -1 to 1
        #[arg(long, allow_negative_numbers = true, conflicts_with = "against")]
        delta: Option<f64>,
    },
    /// Confirm a hypothesis, which settles the facts that it is about
    #[command(after_help = "Example:\n  lifeworld hypothesis confirm sleep")]
    Confirm {
        #[command(flatten)]
        decision: Decision,
        /// Confirm a model's proposal although it goes against a confident fact
        #[arg(long = "override")]
        override_facts: bool,
    },
    /// Reject a hypothesis, which settles the facts that it is about
    #[command(after_help = "Example:\n  lifeworld hypothesis reject sleep")]
    Reject(Decision),
    /// Undo a confirmation or a rejection, and retract its claims
    #[command(after_help = "Example:\n  lifeworld hypothesis reopen sleep")]
    Reopen { id: String },
    /// List the hypotheses that were opened or changed status since a time
    #[command(after_help = "Example:\n  lifeworld hypothesis changes --since 2026-05-01")]
    Changes {
        /// List the changes after this time
        #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
        since: String,
    },
}

#[derive(clap::Args)]
struct Open {
    description: String,
    /// [default: made from the description]
    #[arg(long)]
    id: Option<String>,
    /// An entity that it affects; may be repeated
    #[arg(long = "entity", value_name = "NAME")]
    entities: Vec<String>,
    /// An event that supports it; may be repeated
    #[arg(long, value_name = "ID")]
    evidence: Vec<String>,
    /// A fact that is true if the hypothesis is; may be repeated
    #[arg(long = "fact", num_args = 3, value_names = STATEMENT)]
    facts: Vec<String>,
    /// Its life area
    #[arg(long, value_name = "AREA")]
    life_area: Option<String>,
    /// Hide it from roles without consent for the life area
    #[arg(long)]
    sensitive: bool,
}

#[derive(clap::Args)]
struct Decision {
    id: String,
    /// A further fact that the user confirms with it; may be repeated
    #[arg(long = "fact", num_args = 3, value_names = STATEMENT)]
    facts: Vec<String>,
}

fn statements(words: &[String]) -> Vec<Statement> {
    words
        .as_chunks()
        .0
        .iter()
        .map(|[subject, predicate, object]| Statement::new(subject, predicate, object))
        .collect()
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let Some(action) = self.action else {
            let mut query = HypothesesQuery::default().pending(self.pending);
            (query.entity, query.known_at) = (self.entity, self.known_at);
            let all = context.open()?.hypotheses(&query)?;
            return context.print(&all, |screen| {
                if all.is_empty() {
                    screen.line("No hypotheses match.")
                } else {
                    table(screen, &all)
                }
            });
        };
        let update = |request: UpdateHypothesis| -> Result<Hypothesis> {
            Ok(context.open()?.update_hypothesis(&request)?)
        };
        let decide = |it: Decision, status: HypothesisStatus| {
            UpdateHypothesis::new(it.id).status(status).facts(statements(&it.facts))
        };
        let hypothesis = match action {
            Action::Show { id } => context.open()?.hypothesis(&id)?,
            Action::Open(it) => {
                let mut request = OpenHypothesis::new(it.description)
                    .statements(statements(&it.facts))
                    .sensitive(it.sensitive);
                (request.id, request.life_area) = (it.id, it.life_area);
                context.open_or_create()?.open_hypothesis(
                    &request.affected_entities(it.entities).initial_evidence(it.evidence),
                )?
            }
            Action::Evidence { id, evidence, against, delta } => {
                let mut request = UpdateHypothesis::new(id).new_evidence(evidence).against(against);
                request.confidence_delta = delta;
                update(request)?
            }
            Action::Confirm { decision, override_facts } => update(
                decide(decision, HypothesisStatus::Confirmed).override_facts(override_facts),
            )?,
            Action::Reject(decision) => update(decide(decision, HypothesisStatus::Rejected))?,
            Action::Reopen { id } => {
                update(UpdateHypothesis::new(id).status(HypothesisStatus::Open))?
            }
            Action::Changes { since } => {
                let changes = context.open()?.hypothesis_changes(&since)?;
                return context.print(&changes, |screen| {
                    if changes.is_empty() {
                        screen.line("No hypothesis has changed.");
                    }
                    changes.iter().for_each(|it| screen.line(change(it)));
                });
            }
        };
        context.print(&hypothesis, |screen| show(screen, &hypothesis))
    }
}

fn words(status: HypothesisStatus) -> String {
    status.as_str().replace('_', " ")
}

pub fn table(screen: &mut Screen, hypotheses: &[Hypothesis]) {
    let row = |it: &Hypothesis| {
        [
            it.id.clone(),
            it.description.clone(),
            words(it.status),
            format!("{:.2}", it.confidence),
            screen.time(it.opened_at),
        ]
    };
    let rows: Vec<_> = hypotheses.iter().map(row).collect();
    screen.table(&["id", "description", "status", "confidence", "opened"], rows);
}

fn show(screen: &mut Screen, it: &Hypothesis) {
    screen.line(format_args!("{}: {}", it.id, it.description));
    screen.line(format_args!(
        "  {}; the evidence makes it {:.2} sure",
        words(it.status),
        it.confidence
    ));
    let texts =
        |statements: &[Statement]| Vec::from_iter(statements.iter().map(Statement::to_string));
    let (stated, settled) = (texts(&it.statements), texts(&it.settled));
    let (proposer, rivals) = (Vec::from_iter(it.proposed_by.clone()), texts(&it.contradicts));
    for (label, items) in [
        ("affects", &it.affected_entities),
        ("if true", &stated),
        ("proposed by", &proposer),
        ("goes against", &rivals),
        ("opened on", &it.basis),
        ("settled", &settled),
    ] {
        if !items.is_empty() {
            screen.line(format_args!("  {label}: {}", items.join(", ")));
        }
    }
    for piece in &it.evidence {
        screen.line(
            format!(
                "  evidence: {} made it {:.2} {}",
                piece.evidence,
                piece.confidence,
                super::graph::in_brackets(&screen.time(piece.at))
            )
            .trim_end(),
        );
    }
    it.clarification_goal.iter().for_each(|goal| screen.line(format_args!("  next: {goal}")));
}

fn change(it: &HypothesisChange) -> String {
    let step = match (it.before, it.after) {
        (None, Some(HypothesisStatus::Open)) => "was opened".to_owned(),
        (_, Some(HypothesisStatus::NeedsUserConfirmation)) => {
            "needs the user's confirmation".to_owned()
        }
        (_, Some(status)) => format!("is now {}", words(status)),
        (_, None) => "no longer applies".to_owned(),
    };
    format!("Hypothesis {} {step}: {}", it.id, it.description)
}

/// A line each, for a summary.
pub fn news(screen: &mut Screen, changes: &[HypothesisChange]) {
    changes.iter().take(LISTED).for_each(|it| screen.line(change(it)));
    rest(screen, changes.len(), "hypotheses");
}
