use lifeworld::{ErrorKind, FactExplanation, TracedClaim, Vote, WhyFact};

use super::graph::in_brackets;
use super::why_not::ExplainOptions;
use crate::context::{Answer, Context, Result};
use crate::output::{Screen, notice};

/// Show the evidence for a fact, or the proof of a derived row
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    override_usage = "lifeworld why [OPTIONS] <SUBJECT PREDICATE OBJECT | FACT_ID | ATOM>",
    after_help = "Examples:
  lifeworld why Maren lives_in Ghent
  lifeworld why 'holds(\"Maren\", \"lives_in\", \"Ghent\")'

The exit status is 1 if there is nothing to explain."
)]
pub struct Args {
    /// A subject, a predicate and an object; or a fact's id; or an atom
    #[arg(required = true, num_args = 1..=3, value_name = "WHAT")]
    what: Vec<String>,
    #[command(flatten)]
    options: ExplainOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = match &self.what[..] {
            [subject, predicate, object] => WhyFact::statement(subject, predicate, object),
            [atom] if atom.contains('(') => return self.options.explain(context, atom, true),
            [id] => WhyFact::id(id),
            _ => return Err(
                "give a subject, a predicate and an object; or a fact's id; or an atom in quotes"
                    .into(),
            ),
        };
        let ExplainOptions { setting, full } = self.options;
        if full || !setting.rules.is_empty() {
            return Err(
                "--rules and --full go with an atom, such as 'holds(\"Maren\", \"lives_in\", _)'"
                    .into(),
            );
        }
        (query.at, query.known_at) = (setting.at, setting.known_at);
        match context.open()?.why_fact(&query) {
            Ok(explanation) => context.print(&explanation, |screen| trace(screen, &explanation)),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                notice("note", &error.to_string());
                Ok(Answer::No)
            }
            Err(error) => Err(error.into()),
        }
    }
}

fn trace(screen: &mut Screen, explanation: &FactExplanation) {
    let FactExplanation {
        summary, fact, rivals, tally, claims, events, hypotheses, changes, ..
    } = explanation;
    screen.line(summary);
    screen.line("");
    screen.line(format_args!("fact {}", fact.id));
    let mut traced = Vec::new();
    for claim in claims {
        screen.line(describe(screen, claim));
        let Some(id) = &claim.event else { continue };
        match events.iter().find(|event| event.percept_id == *id).filter(|_| !traced.contains(&id))
        {
            None => screen.line(format_args!("    event {id}")),
            Some(event) => {
                let (kind, source, time) =
                    (&event.percept_type, &event.source_component, screen.time(event.timestamp));
                screen.line(format_args!(
                    "    event {id}, {kind} from {source} on {time}: {}",
                    event.summary_text
                ));
                for memory in &event.memories {
                    let kind = in_brackets(memory.kind.as_deref().unwrap_or_default());
                    screen.line(format_args!(
                        "      memory {}: {}",
                        format!("{} {kind}", memory.memory_id).trim_end(),
                        memory.summary_text
                    ));
                }
                event
                    .raw_observation_ids
                    .iter()
                    .for_each(|raw| screen.line(format_args!("      raw observation {raw}")));
            }
        }
        traced.push(id);
    }
    if fact.claims > claims.len() {
        screen.line(format_args!("  and {} earlier claims", fact.claims - claims.len()));
    }
    for rival in rivals {
        let verb = if rival.result == "lost" { "lost to" } else { &rival.result };
        let since =
            rival.since.map_or(String::new(), |time| format!(" from {}", screen.time(time)));
        screen.line(format_args!(
            "  {verb} {}{since} ({}, in {})",
            rival.statement, rival.rule, rival.rule_file
        ));
    }
    if !tally.is_empty() {
        let row = |it: &Vote| {
            let source = if it.confirmed { "the user".to_owned() } else { it.source.clone() };
            let [sure, trust, weight] =
                [it.confidence, it.trust, it.weight].map(|it| format!("{it:.2}"));
            [source, it.statement.to_string(), screen.time(it.observed_at), sure, trust, weight]
        };
        let rows = Vec::from_iter(tally.iter().map(row));
        screen.line("");
        screen.table(&["source", "says", "observed", "confidence", "trust", "weight"], rows);
    }
    if !hypotheses.is_empty() {
        screen.line("");
        super::hypotheses::table(screen, hypotheses);
    }
    if !changes.is_empty() {
        screen.line("");
        super::changes::table(screen, changes);
    }
}

fn describe(screen: &Screen, claim: &TracedClaim) -> String {
    let mut parts = vec![format!("{:.2} sure", claim.confidence)];
    parts.extend(claim.confirmed.then(|| "confirmed".to_owned()));
    let times = [
        ("observed", claim.observed_at),
        ("recorded", Some(claim.recorded_at)),
        ("retracted", claim.retracted_at),
    ];
    parts.extend(
        times
            .into_iter()
            .filter_map(|(label, time)| Some(format!("{label} {}", screen.time(time?)))),
    );
    parts.extend(
        claim.role.as_ref().filter(|it| **it != claim.source).map(|it| format!("written by {it}")),
    );
    format!("  claim {} from {}: {}", claim.id, claim.source, parts.join(", "))
}
