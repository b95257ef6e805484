//! Asking what is true.

use lifeworld_core::{Ontology, Standing, Status, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::view::{self, collect};
use crate::{Error, Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FactsQuery {
    /// Only facts about this subject, by any of its names.
    pub subject: Option<String>,
    pub predicate: Option<String>,
    /// What was true then, instead of now.
    pub at: Option<String>,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
    pub min_confidence: Option<f64>,
    /// Add everything else: past, upcoming, denied, superseded, doubted and retracted statements.
    pub history: bool,
}

setters!(FactsQuery {
    history: bool;
    some subject: String, predicate: String, at: String, known_at: String, min_confidence: f64
});

/// A statement over an interval in which it stands the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fact {
    pub id: String,
    pub subject: String,
    pub predicate: String,
    pub object: String,
    /// None: since always.
    pub valid_from: Option<Time>,
    /// Excluded. None: no end is known.
    pub valid_to: Option<Time>,
    pub confidence: f64,
    /// Seen from the time that was asked about.
    pub status: Status,
    /// A rival statement is believed as well.
    pub contested: bool,
    /// The statement is denied.
    pub negated: bool,
    /// The confidence, faded by the time since it was last observed unless it is high-impact.
    pub weight: f64,
}

impl Fact {
    pub(crate) fn seen_at(fact: &lifeworld_core::Fact, at: Time, ontology: &Ontology) -> Self {
        Self {
            id: fact.id().hex(),
            subject: fact.subject.to_string(),
            predicate: fact.predicate.to_string(),
            object: fact.object.to_string(),
            valid_from: fact.valid_from.bounded(),
            valid_to: fact.valid_to.bounded(),
            confidence: fact.confidence,
            status: fact.status(at),
            contested: fact.contested,
            negated: fact.negated,
            weight: fact.weight(at, ontology),
        }
    }
}

impl World {
    /// The affirmed statements that are believed, by subject, predicate and start.
    pub fn facts(&self, query: &FactsQuery) -> Result<Vec<Fact>> {
        let view = self.view_known_at(query.known_at.as_deref())?;
        let at = view.at(query.at.as_deref())?;
        let subject =
            query.subject.as_deref().map(|text| view::name("subject", text)).transpose()?;
        let predicate = query.predicate.as_deref().map(view::predicate).transpose()?;
        let least = query.min_confidence.unwrap_or(0.0);
        if !(0.0..=1.0).contains(&least) {
            return Err(Error::field(
                "min_confidence",
                &least.to_string(),
                "a confidence is between 0 and 1",
            ));
        }
        collect(|keep| {
            view.for_each_fact(subject.as_ref(), predicate.as_ref(), |fact| {
                let holds = fact.standing == Standing::Believed && !fact.negated && fact.covers(at);
                let listed = (holds || query.history) && fact.confidence >= least;
                if listed { keep(Fact::seen_at(&fact, at, &view.setup.ontology)) } else { Ok(()) }
            })
        })
    }
}
