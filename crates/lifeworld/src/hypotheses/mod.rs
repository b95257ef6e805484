//! Hypotheses: what may be so, and how sure that is.
//!
//! Those from conflicts and rules are derived from a view whenever they are asked for. So none is
//! ever duplicated, and none tells of anything that is masked or was erased.

pub(crate) mod disputes;
pub(crate) mod entries;
mod proposals;
mod update;

use std::collections::BTreeMap;

use easy_ext::ext;
use lifeworld_core::EntryKind;
use lifeworld_core::{Digest, Name, Order as _, Table, Time};
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::conclude::{Row, read, rows};
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::topic::{Kind, Topic};
use lifeworld_kernel::view::{self, View};
use lifeworld_storage::ClaimFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::proposals::ProposalsView;
pub(crate) use self::proposals::ProposalsWriter;
pub use self::update::{OpenHypothesis, UpdateHypothesis};
use crate::Statement;
use crate::{Error, Result, World};

pub(crate) const TOPIC: Topic = Topic {
    kinds: &[Kind {
        stated_predicates: Some(entries::stated_predicates),
        ..Kind::open(entries::Opening::KIND)
    }],
    feeds: &[disputes::FEED, entries::OPENINGS, entries::STEPS],
    ..Topic::EMPTY
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HypothesesQuery {
    /// Only those that affect this entity, by any of its names.
    pub entity: Option<String>,
    /// Only those that are neither confirmed nor rejected.
    pub pending: bool,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
}

setters!(HypothesesQuery { pending: bool; some entity: String, known_at: String });

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HypothesisStatus {
    Open,
    NeedsUserConfirmation,
    Confirmed,
    Rejected,
}

impl HypothesisStatus {
    pub fn as_str(self) -> &'static str {
        ["open", "needs_user_confirmation", "confirmed", "rejected"][self as usize]
    }

    pub fn is_pending(self) -> bool {
        matches!(self, Self::Open | Self::NeedsUserConfirmation)
    }

    fn read(text: &str) -> Self {
        [Self::NeedsUserConfirmation, Self::Confirmed, Self::Rejected]
            .into_iter()
            .find(|it| it.as_str() == text)
            .unwrap_or(Self::Open)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Hypothesis {
    pub id: String,
    pub description: String,
    pub status: HypothesisStatus,
    /// That of the evidence, whatever the user decided.
    pub confidence: f64,
    pub affected_entities: Vec<String>,
    pub life_area: Option<String>,
    pub opened_at: Option<Time>,
    /// What is true if it is.
    pub statements: Vec<Statement>,
    /// The ids of the conflicts that it is about.
    pub conflicts: Vec<String>,
    /// The evidence that it was opened on.
    pub basis: Vec<String>,
    /// What has moved it since, in order.
    pub evidence: Vec<HypothesisEvidence>,
    /// What to find out, while it is pending.
    pub clarification_goal: Option<String>,
    /// What the user's decision wrote as confirmed claims.
    pub settled: Vec<Statement>,
    /// The source of the language model that proposed it, if one did.
    pub proposed_by: Option<String>,
    /// The confident facts that such a proposal goes against. Confirming it then takes `override`.
    pub contradicts: Vec<Statement>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HypothesisEvidence {
    /// An event's id, or a few words.
    pub evidence: String,
    pub at: Option<Time>,
    /// Once this piece was counted.
    pub confidence: f64,
}

/// A hypothesis that appeared, changed its status, or is gone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct HypothesisChange {
    pub id: String,
    pub description: String,
    pub life_area: Option<String>,
    /// None if it is new.
    pub before: Option<HypothesisStatus>,
    /// None if what it rested on is no longer so.
    pub after: Option<HypothesisStatus>,
    pub confidence: f64,
}

/// Each hypothesis by its id, as if it were new.
pub(crate) type States = BTreeMap<String, HypothesisChange>;

/// From the rows of the relation `hypothesis`.
pub(crate) fn states(table: &Table) -> States {
    let states = rows(table).map(|row| HypothesisChange {
        id: row.text(0),
        description: row.text(1),
        life_area: row.optional(4),
        before: None,
        after: Some(HypothesisStatus::read(&row.name(2))),
        confidence: row.float(3),
    });
    states.map(|state| (state.id.clone(), state)).collect()
}

pub(crate) fn compare(old: &States, new: &States) -> Vec<HypothesisChange> {
    let moved = new.values().map(|it| HypothesisChange {
        before: old.get(&it.id).and_then(|old| old.after),
        ..it.clone()
    });
    let gone = old.values().filter(|it| !new.contains_key(&it.id));
    let gone = gone.map(|it| HypothesisChange { before: it.after, after: None, ..it.clone() });
    moved.chain(gone).filter(|change| change.before != change.after).collect()
}

/// What the claims that a decision writes have for an event. An id may tell too much to be it.
pub(crate) fn decision_event(id: &str) -> Name {
    Name::trusted(format!("hypothesis:{}", Digest::default().text(id).hex()))
}

impl World {
    /// The pending ones first, then the newest.
    pub fn hypotheses(&self, query: &HypothesesQuery) -> Result<Vec<Hypothesis>> {
        let mut view = self.view_known_at(query.known_at.as_deref())?;
        view.now = view.known_at.unwrap_or(view.now);
        let keys = Keys::new(&view)?;
        let entity = query
            .entity
            .as_deref()
            .map(|text| view::name("entity", text))
            .transpose()?
            .map(|it| keys.name(&it));
        let mut all = view.hypotheses()?;
        all.retain(|it| {
            let affects = |entity: &Name| {
                it.affected_entities
                    .iter()
                    .any(|name| keys.name(&Name::trusted(&**name)) == *entity)
            };
            (it.status.is_pending() || !query.pending) && entity.as_ref().is_none_or(affects)
        });
        Ok(all)
    }

    /// By its id, or by the start of its id if no other has that.
    pub fn hypothesis(&self, id: &str) -> Result<Hypothesis> {
        self.view()?.hypothesis(id)
    }

    /// How hypotheses differ from what they were at `since`, by what had been recorded then. To follow
    /// them, pass the time of the last call.
    pub fn hypothesis_changes(&self, since: &str) -> Result<Vec<HypothesisChange>> {
        let view = self.view()?;
        let mut then = self.view_known_at(Some(since))?;
        then.now = then.known_at.unwrap_or(then.now);
        Ok(compare(&then.hypothesis_states()?, &view.hypothesis_states()?))
    }
}

#[ext(HypothesesView)]
pub(crate) impl View<'_> {
    fn hypothesis_states(&self) -> Result<States> {
        Ok(states(&self.conclude(&["hypothesis"])?.stock_table("hypothesis")?))
    }

    fn hypothesis(&self, id: &str) -> Result<Hypothesis> {
        let (all, id) = (self.hypotheses()?, id.trim());
        let fitting =
            Vec::from_iter(all.iter().filter(|it| it.id.starts_with(id) && id.len() >= 4));
        match (all.iter().find(|it| it.id == id), &fitting[..]) {
            (Some(found), _) | (None, &[found]) => Ok(found.clone()),
            (None, []) => {
                let hint = did_you_mean(id, all.iter().map(|it| it.id.as_str()));
                Err(Error::not_found(format!("there is no hypothesis {}{hint}", quoted(id))))
            }
            (None, _) => Err(Error::input(format!(
                "{} hypotheses have an id that starts with {}",
                fitting.len(),
                quoted(id)
            ))),
        }
    }

    fn hypotheses(&self) -> Result<Vec<Hypothesis>> {
        type Detail = fn(&mut Hypothesis, Row);
        let details: [(&str, Detail); 8] = [
            ("hypothesis_about", |it, row| it.affected_entities.push(row.text(1))),
            ("hypothesis_statement", |it, row| it.statements.push(Statement::in_row(row))),
            ("proposed_claim", |it, row| it.proposed_by = row.optional(7)),
            ("proposal_rival", |it, row| it.contradicts.push(Statement::in_row(row))),
            ("hypothesis_conflict", |it, row| it.conflicts.push(row.text(1))),
            ("hypothesis_basis", |it, row| it.basis.push(row.text(1))),
            ("hypothesis_step", |it, row| {
                it.evidence.push(HypothesisEvidence {
                    evidence: row.text(2),
                    at: row.time(3),
                    confidence: row.float(4),
                })
            }),
            ("clarification_goal", |it, row| it.clarification_goal = row.optional(1)),
        ];
        let results = self.conclude(&Vec::from_iter(
            details.iter().map(|detail| detail.0).chain(["hypothesis"]),
        ))?;
        let listed = read(&results, "hypothesis", |row| {
            let (
                affected_entities,
                statements,
                conflicts,
                basis,
                evidence,
                clarification_goal,
                settled,
                proposed_by,
                contradicts,
            ) = Default::default();
            let (id, description, status) =
                (row.text(0), row.text(1), HypothesisStatus::read(&row.name(2)));
            let (confidence, life_area, opened_at) = (row.float(3), row.optional(4), row.time(5));
            #[rustfmt::skip]
            let hypothesis = Hypothesis {
                id, description, status, confidence, affected_entities, life_area, opened_at,
                statements, conflicts, basis, evidence, clarification_goal, settled, proposed_by, contradicts,
            };
            (row.name(0), hypothesis)
        })?;
        let mut by_id = BTreeMap::from_iter(listed);
        for (relation, add) in details {
            read(&results, relation, |row| by_id.get_mut(&row.name(0)).map(|it| add(it, row)))?;
        }
        let mut all = Vec::from_iter(by_id.into_values());
        for hypothesis in all.iter_mut().filter(|it| !it.status.is_pending()) {
            if hypothesis.status == HypothesisStatus::Confirmed {
                hypothesis.contradicts.clear();
            }
            self.for_each_claim(ClaimFilter::Event(&decision_event(&hypothesis.id)), |stored| {
                let claim = &stored.claim;
                let statement = Statement::new(&*claim.subject, &*claim.predicate, &*claim.object)
                    .negated(claim.negated);
                let stands = claim.confirmed && stored.retraction.is_none();
                hypothesis.settled.extend(stands.then_some(statement));
                Ok(())
            })?;
        }
        all.order_by_key(|it| (!it.status.is_pending(), std::cmp::Reverse(it.opened_at)));
        Ok(all)
    }
}
