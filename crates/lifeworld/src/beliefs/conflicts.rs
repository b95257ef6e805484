//! Asking what is in dispute.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use easy_ext::ext;
use lifeworld_core::{ConflictMember, Digest, Name, Order as _, Rivalry, Time};
use lifeworld_kernel::keys::statement_of;
use lifeworld_kernel::view::{self, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Fact;
use super::facts::FactsView;
use super::inconsistent::ConsistencyView;
use crate::Statement;
use crate::{Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ConflictsQuery {
    pub subject: Option<String>,
    /// Only conflicts in which a statement has this predicate.
    pub predicate: Option<String>,
    /// What was in dispute then, instead of now.
    pub at: Option<String>,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
}

setters!(ConflictsQuery { ; some subject: String, predicate: String, at: String, known_at: String });

/// Statements that are all believed and cannot all be true.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Conflict {
    pub id: String,
    pub subject: String,
    pub kind: ConflictKind,
    pub high_impact: bool,
    /// The most recently observed first.
    pub facts: Vec<Fact>,
    /// How to settle it.
    pub suggestion: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ConflictKind {
    /// Several objects for a predicate that takes one.
    Values,
    /// A statement and its denial.
    Denial,
    /// One object under predicates that exclude each other.
    Exclusion,
    /// Statements that a user's rule adds to `inconsistent`. They are not marked as contested.
    Rule,
}

impl From<&Rivalry> for ConflictKind {
    fn from(rivalry: &Rivalry) -> Self {
        match rivalry {
            Rivalry::Values => Self::Values,
            Rivalry::Denial => Self::Denial,
            Rivalry::Exclusion(_) => Self::Exclusion,
        }
    }
}

impl World {
    /// By subject and predicate.
    pub fn conflicts(&self, query: &ConflictsQuery) -> Result<Vec<Conflict>> {
        Ok(self.conflicts_page(query, 0..usize::MAX)?.0)
    }

    /// Only those at some places, with how many there are in all.
    pub fn conflicts_page(
        &self,
        query: &ConflictsQuery,
        places: Range<usize>,
    ) -> Result<(Vec<Conflict>, usize)> {
        let view = self.view_known_at(query.known_at.as_deref())?;
        let subject =
            query.subject.as_deref().map(|text| view::name("subject", text)).transpose()?;
        let predicate = query.predicate.as_deref().map(view::predicate).transpose()?;
        let at = view.at(query.at.as_deref())?;
        let mut all = view.outlines(subject.as_ref(), at)?;
        if let Some(predicate) = &predicate {
            let predicate = view.setup.ontology.meant(predicate);
            let asked = [Some(predicate), view.setup.ontology.inverse(predicate)];
            all.retain(|it| it.sides.iter().any(|side| asked.contains(&Some(&side.1))));
        }
        let total = all.len();
        let page = all.into_iter().skip(places.start).take(places.len()).collect();
        Ok((view.filled_in(page, subject.as_ref(), at)?, total))
    }
}

/// A conflict before its facts and their evidence have been read.
struct Outline {
    id: Digest,
    kind: ConflictKind,
    high_impact: bool,
    /// Empty unless a rule gave one.
    suggestion: String,
    /// At least one.
    sides: Vec<Side>,
}

type Side = lifeworld_kernel::keys::Statement;

#[ext(ConflictsView)]
pub(crate) impl View<'_> {
    fn conflicts(&self, subject: Option<&Name>, at: Time) -> Result<Vec<Conflict>> {
        self.filled_in(self.outlines(subject, at)?, subject, at)
    }
}

#[ext]
impl View<'_> {
    fn outlines(&self, subject: Option<&Name>, at: Time) -> Result<Vec<Outline>> {
        let mut members = self.conflict_members(subject, None)?;
        members.retain(|member| member.valid_from <= at && at < member.valid_to);
        self.as_seen_from(subject, at, &mut members)?;
        members.order();
        let mut by_rule = self.inconsistent_statements(at)?;
        if let Some(subject) = subject.filter(|_| !by_rule.is_empty()) {
            let merges = self.merges()?;
            by_rule.retain(|(_, statement, _)| {
                statement.0 == *lifeworld_kernel::beliefs::canonical(&merges, subject)
            });
        }

        // Users' rules may name a statement that is not believed.
        let side = |it: &ConflictMember| {
            (it.subject.clone(), it.predicate.clone(), it.object.clone(), it.negated)
        };
        let is_stock = self.setup.pack()?.keeps_stretches();
        let doubtful = members
            .iter()
            .filter(|_| !is_stock)
            .map(side)
            .chain(by_rule.iter().map(|row| row.1.clone()));
        let believed = self.believed(&doubtful.collect(), subject, at)?;
        let believed = HashSet::<_>::from_iter(believed.iter().map(statement_of));
        by_rule.retain(|row| believed.contains(&row.1));
        members.retain(|it| is_stock || believed.contains(&side(it)));

        // Each conflict takes the place of its first member.
        let (mut outlines, mut places) = (Vec::<Outline>::new(), HashMap::new());
        let mut add = |id: Digest, side, kind, high_impact, suggestion| {
            let place = *places.entry(id.finish()).or_insert(outlines.len());
            if place == outlines.len() {
                outlines.push(Outline { id, kind, high_impact, suggestion, sides: Vec::new() });
            }
            outlines[place].sides.push(side);
        };
        for it in &members {
            add(it.group(), side(it), (&it.rivalry).into(), it.high_impact, String::new());
        }
        for (check, side, suggestion) in by_rule {
            let id = Digest::default().text("rule").text(&check).text(&side.0);
            add(id, side, ConflictKind::Rule, false, suggestion.to_string());
        }
        outlines.order_by(|a, b| a.sides[0].0.cmp(&b.sides[0].0));
        Ok(outlines)
    }

    fn filled_in(
        &self,
        outlines: Vec<Outline>,
        subject: Option<&Name>,
        at: Time,
    ) -> Result<Vec<Conflict>> {
        let sides =
            HashSet::<_>::from_iter(outlines.iter().flat_map(|it| it.sides.iter().cloned()));
        let facts = self.believed(&sides, subject, at)?;
        let facts = HashMap::<_, _>::from_iter(
            facts.iter().map(statement_of).zip(self.with_evidence(&facts, at)?),
        );
        let fill = |Outline { id, kind, high_impact, suggestion, sides }| {
            let mut facts: Vec<Fact> =
                sides.iter().filter_map(|it| facts.get(it)).cloned().collect();
            facts.sort_by_cached_key(|it| {
                (Reverse(it.last_updated_at), it.predicate.clone(), it.object.clone(), it.negated)
            });
            facts.dedup_by(|a, b| a.id == b.id);
            let subject = facts.first()?.subject.clone();
            let suggestion =
                if suggestion.is_empty() { self.suggestion(&facts) } else { suggestion };
            Some(Conflict { id: id.hex(), subject, kind, high_impact, facts, suggestion })
        };
        Ok(outlines.into_iter().filter_map(fill).collect())
    }

    /// A dispute about a relation is stored under both its parties, or under one if it involves a
    /// third. A list of all has it once, and a question about either party has it too.
    fn as_seen_from(
        &self,
        subject: Option<&Name>,
        at: Time,
        members: &mut Vec<ConflictMember>,
    ) -> Result<()> {
        let ontology = &self.setup.ontology;
        let Some(subject) = subject else {
            members.retain(|it| !self.is_mirror_image(it));
            return Ok(());
        };
        for predicate in ontology.predicates.keys().filter(|it| ontology.needs_other_side(it)) {
            let facts = self.beliefs(Some(subject), Some(predicate))?.facts;
            for fact in facts.iter().filter(|it| it.contested && it.covers(at)) {
                let mut theirs =
                    self.conflict_members(Some(&fact.object), ontology.inverse(predicate))?;
                theirs.retain(|it| {
                    it.rivalry == Rivalry::Values && it.valid_from <= at && at < it.valid_to
                });
                if theirs.iter().any(|it| it.object == fact.subject) {
                    members.append(&mut theirs);
                }
            }
        }
        Ok(())
    }

    /// The fact by which each of `statements` is believed at `at`, if it is.
    fn believed(
        &self,
        statements: &HashSet<Side>,
        subject: Option<&Name>,
        at: Time,
    ) -> Result<Vec<lifeworld_core::Fact>> {
        let mut facts = Vec::new();
        let mut keep = |fact: lifeworld_core::Fact| {
            let is_believed = fact.is_believed_at(at);
            facts
                .extend((is_believed && statements.contains(&statement_of(&fact))).then_some(fact));
            Ok(())
        };
        if self.shared_beliefs()?.is_some() {
            for (subject, predicate, object) in
                HashSet::<_>::from_iter(statements.iter().map(|it| (&it.0, &it.1, &it.2)))
            {
                self.facts_of(subject, predicate, object)?.into_iter().try_for_each(&mut keep)?;
            }
        } else if !statements.is_empty() {
            // A dispute about a relation may be the other party's.
            let subject = subject.filter(|_| {
                statements.iter().all(|it| self.setup.ontology.inverse(&it.1).is_none())
            });
            self.for_each_fact(subject, None, keep)?;
        }
        Ok(facts)
    }

    /// `facts` are in conflict, the most recently observed first.
    fn suggestion(&self, facts: &[Fact]) -> String {
        let question = match facts {
            [newest @ Fact { last_updated_at: Some(time), .. }, next, ..]
                if next.last_updated_at < Some(*time) =>
            {
                let statement = Statement::new(&newest.subject, &newest.predicate, &newest.object)
                    .negated(newest.negated);
                format!(
                    "whether {:?} is right: it is the newest, from {}",
                    statement.to_string(),
                    self.setup.zone.describe(*time)
                )
            }
            _ => "which is right: none is newer than the rest".to_owned(),
        };
        format!("Ask the user {question}. A confirmed claim settles it.")
    }
}
