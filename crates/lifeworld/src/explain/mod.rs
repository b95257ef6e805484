//! Why a fact is believed, or is not: from the fact to its claims, events, memories and raw observations.

mod many;
mod tally;
mod wording;

use std::collections::BTreeSet;

use lifeworld_core::{Event, Name, Order as _, RecordedClaim, SAME_AS, Standing, Time};
use lifeworld_formats::quoted;
use lifeworld_kernel::Request;
use lifeworld_kernel::changes::ChangeScope;
use lifeworld_kernel::conclude::{ids, read};
use lifeworld_kernel::keys::{Keys, statement_of};
use lifeworld_kernel::view::View;
use lifeworld_rules::Run;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::tally::Vote;
use crate::beliefs::EvidenceKeys;
use crate::beliefs::FactsView;
use crate::changes::LogKeys;
use crate::events::EventsView;
use crate::hypotheses::HypothesesView;
use crate::hypotheses::decision_event;
use crate::recall::Words;
use crate::{Change, Hypothesis, Statement};
use crate::{Error, Fact, Result, World};

/// A trace lists this many of the latest claims, rivals and changes.
const MOST_LISTED: usize = 200;
const CHANGES_LISTED: usize = 20;

/// Names either a fact's id, or a subject, predicate and object.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct WhyFact {
    pub fact_id: Option<String>,
    pub subject: Option<String>,
    pub predicate: Option<String>,
    pub object: Option<String>,
    /// How the statement stood then, instead of now.
    pub at: Option<String>,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
}

setters!(WhyFact { ; some at: String, known_at: String });

impl WhyFact {
    pub fn id(fact_id: impl Into<String>) -> Self {
        Self { fact_id: Some(fact_id.into()), ..Self::default() }
    }

    pub fn statement(
        subject: impl Into<String>,
        predicate: impl Into<String>,
        object: impl Into<String>,
    ) -> Self {
        Self {
            subject: Some(subject.into()),
            predicate: Some(predicate.into()),
            object: Some(object.into()),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactExplanation {
    /// A sentence or two for a person.
    pub summary: String,
    pub fact: Fact,
    pub rivals: Vec<Rival>,
    /// Who said what where the fact meets a rival, the heaviest first. Of a relation, the rivals on
    /// the other party's side follow.
    #[serde(default)]
    pub tally: Vec<Vote>,
    /// The last observed first, and 200 at most.
    pub claims: Vec<TracedClaim>,
    /// Those that the claims cite and that the ledger has.
    pub events: Vec<TracedEvent>,
    /// Those about the statement, and those whose decision claimed it.
    pub hypotheses: Vec<Hypothesis>,
    /// The latest changes to what is believed of the subject and predicate.
    pub changes: Vec<Change>,
}

/// A statement that the fact met.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rival {
    pub statement: Statement,
    /// What the fact did: `beat`, `lost` or `contests`.
    pub result: String,
    /// The step of the belief rules: `ending`, `settling`, `doubt`, `recency`, `vote`, `news`, `date` or `contest`.
    pub rule: String,
    /// The stock file that has the step.
    pub rule_file: String,
    pub since: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TracedClaim {
    pub id: String,
    /// As it was written, before any merge.
    pub statement: Statement,
    pub valid_from: Option<Time>,
    pub valid_to: Option<Time>,
    pub observed_at: Option<Time>,
    pub recorded_at: Time,
    pub confidence: f64,
    pub source: String,
    /// The role that wrote it, unless the owner did. The claim then counts as that role's word.
    #[serde(default)]
    pub role: Option<String>,
    pub confirmed: bool,
    pub event: Option<String>,
    pub flags: Vec<String>,
    pub retracted_at: Option<Time>,
    pub retraction_reason: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TracedEvent {
    pub percept_id: String,
    pub percept_type: String,
    pub timestamp: Time,
    pub source_component: String,
    pub summary_text: String,
    pub memories: Vec<TracedMemory>,
    pub raw_observation_ids: Vec<String>,
    /// What else it came with, such as `interpretation_chain` and `metadata`.
    pub details: std::collections::BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TracedMemory {
    pub memory_id: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub summary_text: String,
}

impl World {
    /// Of a statement's facts, it explains the one that covers the time, or else the nearest before it.
    pub fn why_fact(&self, query: &WhyFact) -> Result<FactExplanation> {
        self.why_fact_for(Request::default(), query)
    }

    pub(crate) fn why_fact_for(
        &self,
        request: Request,
        query: &WhyFact,
    ) -> Result<FactExplanation> {
        let view = self.session.view_known_at(request, query.known_at.as_deref())?;
        let (keys, at) = (Keys::new(&view)?, view.at(query.at.as_deref())?);
        let found = find(&keys, query, at)?;

        let mut stored = Vec::new();
        keys.evidence(std::slice::from_ref(&found), |_, _, claims| {
            stored.extend(claims.take(MOST_LISTED).cloned())
        })?;
        let fact = view.with_evidence(std::slice::from_ref(&found), at)?.remove(0);
        let explanation = explanation(&view, fact, &stored, rivals(&keys, &found, at)?)?;

        let own = statement_of(&found);
        let ends = view.turned(&own).into_iter().chain([own]);
        let ends =
            Vec::from_iter(ends.map(|it| Statement::new(&*it.0, &*it.1, &*it.2).negated(it.3)));
        let is_about = |it: &Statement| ends.contains(it);
        let cited = BTreeSet::from_iter(stored.iter().filter_map(|it| it.claim.event.as_ref()));
        let mut hypotheses = view.hypotheses()?;
        hypotheses.retain(|it| {
            it.statements.iter().any(is_about) || cited.contains(&decision_event(&it.id))
        });
        let (subject, predicate) = (Some(&found.subject), Some(&found.predicate));
        let changes =
            keys.log(ChangeScope { subject, predicate, ..ChangeScope::default() }, CHANGES_LISTED)?;
        Ok(FactExplanation { hypotheses, changes, ..explanation })
    }
}

/// Without hypotheses and changes, which cost far more than the rest.
fn explanation(
    view: &View,
    fact: Fact,
    stored: &[RecordedClaim],
    (rivals, tally): (Vec<Rival>, Vec<Vote>),
) -> Result<FactExplanation> {
    let (mut events, mut cited) = (Vec::new(), BTreeSet::new());
    for id in stored.iter().filter_map(|it| it.claim.event.as_ref()).filter(|id| cited.insert(*id))
    {
        events.extend(view.event(id)?.map(traced_event));
        events
            .extend(view.entries::<Words>(Some(id))?.into_iter().map(|it| traced_words(it.entry)));
    }
    let mut explanation = FactExplanation {
        summary: String::new(),
        fact,
        rivals,
        tally,
        claims: stored.iter().map(traced_claim).collect(),
        events,
        hypotheses: Vec::new(),
        changes: Vec::new(),
    };
    explanation.summary = wording::summary(&explanation, &view.setup.zone);
    Ok(explanation)
}

fn find(keys: &Keys, query: &WhyFact, at: Time) -> Result<lifeworld_core::Fact> {
    match (&query.fact_id, &query.subject, &query.predicate, &query.object) {
        (Some(id), None, None, None) => by_id(keys.view, id),
        (None, Some(subject), Some(predicate), Some(object)) => {
            let asked = Statement::new(subject, predicate, object);
            let (subject, predicate, object, _) = asked.read()?;
            if predicate == SAME_AS {
                return Err(Error::input(
                    "same_as claims merge names and give no facts; ask why 'merged(name, into)'",
                ));
            }
            let (subject, predicate, object, _) =
                keys.statement_meant(&subject, &predicate, &object, false)?;
            let facts = keys.view.beliefs(Some(&subject), Some(&predicate))?.facts;
            let rank = |it: &&lifeworld_core::Fact| {
                let distance = std::cmp::Reverse(it.valid_from.micros().abs_diff(at.micros()));
                (
                    it.standing != Standing::Retracted,
                    !it.negated,
                    it.covers(at),
                    it.valid_from <= at,
                    distance,
                )
            };
            facts.iter().filter(|it| it.object == object).max_by_key(rank).cloned().ok_or_else(
                || {
                    let known = BTreeSet::from_iter(facts.iter().map(|it| it.object.as_str()));
                    let hint = match Vec::from_iter(known.iter().take(5).map(|it| quoted(it))) {
                        others if others.is_empty() => String::new(),
                        others => format!("; there are claims for {}", others.join(", ")),
                    };
                    Error::not_found(format!("no claim says {}{hint}", quoted(&asked.to_string())))
                },
            )
        }
        _ => Err(Error::input("name either a fact's id, or a subject, a predicate and an object")),
    }
}

fn by_id(view: &View, id: &str) -> Result<lifeworld_core::Fact> {
    let number = i64::from_str_radix(id.trim(), 16)
        .map_err(|_| Error::field("fact_id", id, "an id is 16 hexadecimal digits"))?;
    let mut found = None;
    view.for_each_fact(None, None, |fact| {
        found = found.take().or((fact.id().finish() == number).then_some(fact));
        Ok(())
    })?;
    found.ok_or_else(|| {
        Error::not_found(format!(
            "no fact has the id {}; `lifeworld --format json facts --history` lists them",
            quoted(id)
        ))
    })
}

/// Of a relation, those on either party's side. The latest come first.
fn rivals(keys: &Keys, fact: &lifeworld_core::Fact, at: Time) -> Result<(Vec<Rival>, Vec<Vote>)> {
    let (mut rivals, mut tally) = rivals_in_key(keys, fact, at)?;
    if let Some((subject, predicate, object, _)) = keys.view.other_side(&statement_of(fact)) {
        let turned = lifeworld_core::Fact { subject, predicate, object, ..fact.clone() };
        let (mut theirs, mut their_tally) = rivals_in_key(keys, &turned, at)?;
        // What denies or excludes the statement itself was met on its own side too.
        theirs.retain(|it| *turned.object != *it.statement.object && !rivals.contains(it));
        let has_own = !tally.is_empty();
        their_tally.retain(|it| {
            let is_rival = *turned.object != *it.statement.object;
            !theirs.is_empty() && (is_rival || !has_own) && !tally.contains(it)
        });
        tally.append(&mut their_tally);
        rivals.extend(theirs);
        rivals.order_by_key(|it| std::cmp::Reverse(it.since));
        rivals.truncate(MOST_LISTED);
    }
    Ok((rivals, tally))
}

/// Asks the belief rules themselves, over the claims of the fact's key.
fn rivals_in_key(
    keys: &Keys,
    fact: &lifeworld_core::Fact,
    at: Time,
) -> Result<(Vec<Rival>, Vec<Vote>)> {
    let setup = &keys.view.setup;
    let whole = setup.pack()?.program();
    let program = whole.given(&ids(whole, &["merged"])?);
    let mut run = Run::new(&program);
    run.load_claims(&keys.claims(&keys.of(&fact.subject, &fact.predicate))?)?;
    run.load_merges(&keys.merges)?;
    run.load_ontology(&setup.ontology)?;
    run.load_vetoes(&setup.vetoed)?;
    let (subject, predicate, object, negated) = &statement_of(fact);
    let asked = [
        subject.into(),
        predicate.into(),
        object.into(),
        (*negated).into(),
        fact.valid_from.into(),
        fact.valid_to.into(),
    ];
    run.insert("_explained", [asked])?;
    run.insert("_explained_at", [[at.into()]])?;
    let results = run.evaluate(&ids(&program, &["_outcome", "_tally_line"])?)?;
    let mut rivals = read(&results, "_outcome", |row| {
        let rule = row.text(2);
        let file = match rule.as_str() {
            "ending" | "settling" => &rule,
            "recency" => "revising",
            "date" => "undated",
            _ => "judging",
        };
        Rival {
            statement: Statement::new(&**subject, row.text(3), row.text(4)).negated(row.flag(5)),
            result: row.text(1),
            rule_file: format!("stock/beliefs/{file}.dl"),
            rule,
            since: row.time(0),
        }
    })?;
    rivals.reverse();
    rivals.truncate(MOST_LISTED);
    Ok((rivals, tally::read_tally(&results, subject)?))
}

fn traced_claim(RecordedClaim { id, claim, recorded, retraction }: &RecordedClaim) -> TracedClaim {
    TracedClaim {
        id: id.to_string(),
        statement: Statement::new(&*claim.subject, &*claim.predicate, &*claim.object)
            .negated(claim.negated),
        valid_from: claim.valid_from.bounded(),
        valid_to: claim.valid_to.bounded(),
        observed_at: claim.observed_at.bounded(),
        recorded_at: recorded.at,
        confidence: claim.confidence,
        source: claim.source.to_string(),
        role: recorded.role.as_ref().map(Name::to_string),
        confirmed: claim.confirmed,
        event: claim.event.as_ref().map(Name::to_string),
        flags: claim.flags.iter().map(Name::to_string).collect(),
        retracted_at: retraction.as_ref().map(|it| it.recorded.at),
        retraction_reason: retraction.as_ref().and_then(|it| it.reason.clone()),
    }
}

fn traced_words(words: Words) -> TracedEvent {
    TracedEvent {
        percept_id: words.id.to_string(),
        percept_type: "words".to_owned(),
        timestamp: words.at,
        source_component: words.source.to_string(),
        summary_text: words.text,
        memories: Vec::new(),
        raw_observation_ids: Vec::new(),
        details: Default::default(),
    }
}

fn traced_event(event: Event) -> TracedEvent {
    let memory = |it: lifeworld_core::Memory| TracedMemory {
        memory_id: it.memory_id.to_string(),
        kind: it.kind.as_ref().map(Name::to_string),
        summary_text: it.summary_text,
    };
    TracedEvent {
        percept_id: event.percept_id.to_string(),
        percept_type: event.percept_type.to_string(),
        timestamp: event.timestamp,
        source_component: event.source_component.to_string(),
        summary_text: event.summary_text,
        memories: event.memories.into_iter().map(memory).collect(),
        raw_observation_ids: event.raw_observation_ids.iter().map(Name::to_string).collect(),
        details: event.details,
    }
}
