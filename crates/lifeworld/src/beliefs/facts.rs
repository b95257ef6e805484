//! Asking what is true.

use std::ops::Range;

use easy_ext::ext;
use lifeworld_core::{Name, Ontology, Period, Standing, Status, Time};
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::{self, View, collect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::EvidenceKeys;
use crate::{Error, Result, World};

/// A fact lists this many of its claims.
const EVIDENCE_LISTED: usize = 10;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FactsQuery {
    /// Only facts about this subject, by any of its names.
    pub subject: Option<String>,
    pub predicate: Option<String>,
    /// What was true then, instead of now.
    pub at: Option<String>,
    /// In place of `at`: what was true at some time from this one on.
    pub from: Option<String>,
    /// In place of `at`: what was true at some time before this one.
    pub to: Option<String>,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
    pub min_confidence: Option<f64>,
    /// Only facts whose weight has not faded below this.
    pub min_weight: Option<f64>,
    /// Add everything else: past, upcoming, denied, superseded, doubted and retracted statements.
    /// With `from` or `to`, only those in that range.
    pub history: bool,
}

setters!(FactsQuery {
    history: bool;
    some subject: String, predicate: String, at: String, from: String, to: String, known_at: String,
    min_confidence: f64, min_weight: f64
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
    /// When it was last observed. None if no claim for it has a date.
    pub last_updated_at: Option<Time>,
    /// How many claims are behind it.
    pub claims: usize,
    /// The last observed of them, ten at most.
    pub evidence: Vec<Evidence>,
}

/// A claim behind a fact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    pub source: String,
    /// The id of the perceptual event that it cites.
    pub event: Option<String>,
    pub observed_at: Option<Time>,
    pub confidence: f64,
    pub confirmed: bool,
}

impl Fact {
    /// Without its evidence, which [`View::with_evidence`] adds.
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
            last_updated_at: fact.last_observed.bounded(),
            claims: 0,
            evidence: Vec::new(),
        }
    }
}

impl World {
    /// The affirmed statements that are believed, by subject, predicate and start.
    pub fn facts(&self, query: &FactsQuery) -> Result<Vec<Fact>> {
        Ok(self.facts_page(query, 0..usize::MAX)?.0)
    }

    /// Those of [`World::facts`] at some places in its order, and how many there are in all.
    pub fn facts_page(
        &self,
        query: &FactsQuery,
        places: Range<usize>,
    ) -> Result<(Vec<Fact>, usize)> {
        let view = self.view_known_at(query.known_at.as_deref())?;
        let at = view.at(query.at.as_deref())?;
        let subject =
            query.subject.as_deref().map(|text| view::name("subject", text)).transpose()?;
        let predicate = query.predicate.as_deref().map(view::predicate).transpose()?;
        let (from, to) =
            view.window(query.at.as_deref(), query.from.as_deref(), query.to.as_deref())?;
        let any_time = query.history && query.from.is_none() && query.to.is_none();
        let (least, lightest) = (
            share("min_confidence", query.min_confidence)?,
            share("min_weight", query.min_weight)?,
        );
        let page = |facts: &[lifeworld_core::Fact], total| {
            let [start, end] =
                [places.start, places.end.max(places.start)].map(|it| it.min(facts.len()));
            Ok((view.with_evidence(&facts[start..end], at)?, total))
        };
        // Without a subject or a direction to go by, the list would have a relation from both ends.
        let ontology = &view.setup.ontology;
        let is_listed_twice = |it: &Name| match predicate.as_ref().map(|it| ontology.meant(it)) {
            Some(asked) => asked == it && ontology.inverse(it) == Some(it),
            None => ontology.inverse(it).is_some(),
        };
        let twice =
            ontology.predicates.keys().filter(|it| subject.is_none() && is_listed_twice(it));
        let twice = Vec::from_iter(twice);
        let once = |facts: Vec<lifeworld_core::Fact>| {
            let has_images = facts.iter().any(|it| twice.contains(&&it.predicate));
            if has_images { Keys::new(&view)?.each_once(facts) } else { Ok(facts) }
        };
        if !query.history && (from, to, least, lightest) == (at, at.plus(1), 0.0, 0.0) {
            let current =
                |limit| view.current_facts(subject.as_ref(), predicate.as_ref(), at, limit);
            if subject.is_some() {
                return current(usize::MAX).and_then(|all| page(&all, all.len()));
            }
            // One pass over the table beats looking up most of its keys.
            let total = view.count_current_facts(predicate.as_ref(), at)?;
            if let Some(total) = total.filter(|&total| places.end < total) {
                let mut relations = Vec::new();
                for predicate in &twice {
                    relations.extend(view.current_facts(None, Some(predicate), at, usize::MAX)?);
                }
                let images = relations.len() - once(relations)?.len();
                return page(&once(current(places.end + images)?)?, total - images);
            }
        }
        let facts = collect(|keep| {
            view.for_each_fact(subject.as_ref(), predicate.as_ref(), |fact| {
                let listed = (query.history
                    || fact.standing == Standing::Believed && !fact.negated)
                    && (any_time || fact.valid_from < to && from < fact.valid_to)
                    && fact.confidence >= least
                    && (lightest == 0.0 || fact.weight(at, &view.setup.ontology) >= lightest);
                if listed { keep(fact) } else { Ok(()) }
            })
        })?;
        let facts = once(facts)?;
        page(&facts, facts.len())
    }
}

fn share(field: &str, value: Option<f64>) -> Result<f64> {
    match value.unwrap_or(0.0) {
        share @ 0.0..=1.0 => Ok(share),
        other => Err(Error::field(field, &other.to_string(), "a confidence is between 0 and 1")),
    }
}

#[ext(FactsView)]
pub(crate) impl View<'_> {
    /// The interval that a request asks about: its range, or else the instant `at`.
    fn window(
        &self,
        at: Option<&str>,
        from: Option<&str>,
        to: Option<&str>,
    ) -> Result<(Time, Time)> {
        if from.is_none() && to.is_none() {
            return self.at(at).map(|at| (at, at.plus(1)));
        }
        if at.is_some() {
            return Err(Error::input("give either `at`, or a range with `from` and `to`"));
        }
        let start = self.time("from", from)?.unwrap_or(Time::BEGINNING);
        let Some(text) = to else { return Ok((start, Time::FOREVER)) };
        // As in a claim, an end that contains the start lasts to its own end.
        match Period::parse(&self.absolute(text), &self.setup.zone)
            .map_err(|cause| Error::field("to", text, cause))?
        {
            end if end.start > start => Ok((start, end.start)),
            end if end.end > start => Ok((start, end.end)),
            _ => Err(Error::field("to", text, "the range ends before it starts")),
        }
    }

    /// `facts` as they are seen from `at`, each with the claims behind it.
    fn with_evidence(&self, facts: &[lifeworld_core::Fact], at: Time) -> Result<Vec<Fact>> {
        let mut seen =
            Vec::from_iter(facts.iter().map(|fact| Fact::seen_at(fact, at, &self.setup.ontology)));
        if facts.is_empty() {
            return Ok(seen);
        }
        Keys::new(self)?.evidence(facts, |index, count, claims| {
            let evidence = claims.take(EVIDENCE_LISTED).map(|stored| Evidence {
                source: stored.claim.source.to_string(),
                event: stored.claim.event.as_ref().map(ToString::to_string),
                observed_at: stored.claim.observed_at.bounded(),
                confidence: stored.claim.confidence,
                confirmed: stored.claim.confirmed,
            });
            (seen[index].claims, seen[index].evidence) = (count, evidence.collect());
        })?;
        Ok(seen)
    }
}
