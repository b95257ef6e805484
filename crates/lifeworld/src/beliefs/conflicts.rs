//! Asking what is in dispute.

use std::collections::{BTreeMap, HashMap};

use lifeworld_core::{ConflictMember, Name, Rivalry, Standing, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Fact;
use crate::view::{self, View};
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
        let view = self.view_known_at(query.known_at.as_deref())?;
        let subject =
            query.subject.as_deref().map(|text| view::name("subject", text)).transpose()?;
        let predicate = query.predicate.as_deref().map(view::predicate).transpose()?;
        let mut conflicts = view.conflicts(subject.as_ref(), view.at(query.at.as_deref())?)?;
        if let Some(predicate) = predicate {
            conflicts
                .retain(|conflict| conflict.facts.iter().any(|fact| fact.predicate == *predicate));
        }
        Ok(conflicts)
    }
}

impl View<'_> {
    pub fn conflicts(&self, subject: Option<&Name>, at: Time) -> Result<Vec<Conflict>> {
        let mut members = self.conflict_members(subject, None)?;
        members.retain(|member| member.valid_from <= at && at < member.valid_to);

        let mut contested = HashMap::new();
        if !members.is_empty() {
            self.for_each_fact(subject, None, |fact| {
                if fact.contested && fact.standing == Standing::Believed && fact.covers(at) {
                    contested.insert(
                        (
                            fact.subject.clone(),
                            fact.predicate.clone(),
                            fact.object.clone(),
                            fact.negated,
                        ),
                        fact,
                    );
                }
                Ok(())
            })?;
        }

        let mut groups = BTreeMap::<_, (&ConflictMember, Vec<_>)>::new();
        for member in &members {
            let statement = (
                member.subject.clone(),
                member.predicate.clone(),
                member.object.clone(),
                member.negated,
            );
            let (_, facts) = groups
                .entry((&member.subject, member.group().finish()))
                .or_insert((member, Vec::new()));
            facts.extend(contested.get(&statement));
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|&(first, _)| first);
        Ok(groups.into_iter().map(|(first, facts)| self.conflict(first, facts, at)).collect())
    }

    fn conflict(
        &self,
        member: &ConflictMember,
        mut facts: Vec<&lifeworld_core::Fact>,
        at: Time,
    ) -> Conflict {
        facts.sort_by_key(|fact| {
            (std::cmp::Reverse(fact.last_observed), &fact.predicate, &fact.object, fact.negated)
        });
        let suggestion = match facts[..] {
            [newest, next, ..] if newest.last_observed > next.last_observed => format!(
                "Ask the user whether {:?} is right: it is the newest, from {}. A confirmed claim settles it.",
                format!("{} {}{} {}", newest.subject, if newest.negated { "not " } else { "" }, newest.predicate, newest.object),
                self.setup.zone.describe(newest.last_observed),
            ),
            _ => "Ask the user which is right: none is newer than the rest. A confirmed claim settles it.".to_owned(),
        };
        Conflict {
            id: member.group().hex(),
            subject: member.subject.to_string(),
            kind: (&member.rivalry).into(),
            high_impact: member.high_impact,
            facts: facts
                .into_iter()
                .map(|fact| Fact::seen_at(fact, at, &self.setup.ontology))
                .collect(),
            suggestion,
        }
    }
}
