//! What would change if some claims were true. They are written as any are, and then rolled back.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{Claim, Fact, Name, SAME_AS, Standing, Time};
use lifeworld_formats::Options;
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::ConflictsView;
use crate::beliefs::ConsistencyView;
use crate::ingest::Loader;
use crate::planning::PlanningView;
use crate::{
    Conflict, ConflictKind, Error, FactDifference, FactState, GoalStatus, Ingest, Input, NewClaim,
    Plan, PlanQuery, Result, World,
};

/// Past this many subjects, one pass over all facts is no slower than asking about each.
const FEW_SUBJECTS: usize = 32;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Simulate {
    /// Each is weighed as if it were asserted now.
    pub claims: Vec<NewClaim>,
    /// The budgets of each of the two searches for a plan.
    pub plan: PlanQuery,
}

setters!(Simulate { claims: Vec<NewClaim>, plan: PlanQuery });

/// Only what would differ is listed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Simulation {
    /// At any time: past, present or to come.
    pub facts: Vec<FactDifference>,
    /// Those that are open now.
    pub conflicts: Vec<Simulated<Conflict>>,
    /// Those of the loaded workspace.
    pub goals: Vec<Simulated<GoalStatus>>,
    /// None if it would stay the same.
    pub plan: Option<Simulated<Plan>>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Simulated{T}")]
#[non_exhaustive]
pub struct Simulated<T> {
    /// None if it would be new.
    pub before: Option<T>,
    /// None if it would be gone.
    pub after: Option<T>,
}

/// Subjects, each with some of its predicates.
type Reach = BTreeMap<Name, BTreeSet<Name>>;

/// What a simulation compares.
struct Outlook {
    /// By subject, predicate, start, object and whether it is denied.
    facts: BTreeMap<(Name, Name, Time, Name, bool), FactState>,
    conflicts: BTreeMap<(String, String), Conflict>,
    goals: BTreeMap<usize, GoalStatus>,
    plan: Option<Plan>,
}

impl World {
    /// The facts, conflicts, goals and plan that would change. Nothing is kept, and no reader sees
    /// any of it, but other writers wait until it is done.
    pub fn simulate(&self, request: &Simulate) -> Result<Simulation> {
        self.simulate_files([], &Ingest::default(), request)
    }

    /// The same, with files as for [`World::ingest`]. A claim with no date at all counts as made now.
    pub fn simulate_files(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        reading: &Ingest,
        request: &Simulate,
    ) -> Result<Simulation> {
        self.simulate_in(self.session.begin_write()?, inputs, reading, request)
    }

    /// `writer` is rolled back.
    pub(crate) fn simulate_in(
        &self,
        mut writer: Writer,
        inputs: impl IntoIterator<Item = Input>,
        reading: &Ingest,
        request: &Simulate,
    ) -> Result<Simulation> {
        let (view, inputs) = (writer.view()?, Vec::from_iter(inputs));
        // What a file is about is not known until it has been loaded.
        let reach = match inputs.is_empty() {
            true => view.reach(&view.supposed(&request.claims)?)?,
            false => None,
        };
        let before = view.outlook(reach.as_ref(), &request.plan)?;
        drop(view);
        let warnings = writer.suppose_files(inputs, reading)?;
        let after = writer.suppose(&request.claims)?.outlook(reach.as_ref(), &request.plan)?;

        let facts = differences(before.facts, after.facts, |old, new| old == new);
        let facts = facts.map(|((subject, predicate, from, object, negated), it)| FactDifference {
            world: self.session.name.clone(),
            subject: subject.to_string(),
            predicate: predicate.to_string(),
            object: object.to_string(),
            negated,
            valid_from: from.bounded(),
            before: it.before,
            after: it.after,
        });
        let sides = |conflict: &Conflict| {
            let facts = conflict.facts.iter();
            BTreeSet::from_iter(
                facts.map(|it| (it.predicate.clone(), it.object.clone(), it.negated)),
            )
        };
        let conflicts =
            differences(before.conflicts, after.conflicts, |old, new| sides(old) == sides(new));
        let goals = differences(before.goals, after.goals, |old, new| old == new);
        let is_same_plan = before.plan.as_ref().map(gist) == after.plan.as_ref().map(gist);
        Ok(Simulation {
            facts: facts.collect(),
            conflicts: conflicts.map(|it| it.1).collect(),
            goals: goals.map(|it| it.1).collect(),
            plan: (!is_same_plan).then_some(Simulated { before: before.plan, after: after.plan }),
            warnings,
        })
    }
}

#[ext(SimulationWriter)]
pub(crate) impl<'w> Writer<'w> {
    /// The world with `claims` in it. Only for a write that is then dropped.
    fn suppose(&mut self, claims: &[NewClaim]) -> Result<View<'w>> {
        let resolved = self.view()?.supposed(claims)?;
        self.add_claims(&resolved)?;
        self.view()
    }
}

#[ext]
impl<'w> Writer<'w> {
    /// Returns warnings.
    fn suppose_files(
        &mut self,
        inputs: impl IntoIterator<Item = Input>,
        reading: &Ingest,
    ) -> Result<Vec<String>> {
        let now = self.recorded.at;
        let mut options = Options::new(self.view()?.setup.zone.clone(), now);
        options.dialect = reading.dialect.clone();
        let role = self.recorded.role.clone();
        let mut loader = Loader::new(self, reading.skip_invalid);
        for input in inputs {
            let (file, input) = input.open()?;
            lifeworld_formats::stream(&input, &options, |mut batch| {
                // As the oldest of all claims it would lose to any rival, and so show nothing.
                for claim in batch.claims.iter_mut().map(|it| &mut it.value) {
                    if claim.observed_at == Time::BEGINNING && claim.valid_to == Time::FOREVER {
                        (claim.observed_at, claim.valid_from) = (now, now);
                        claim.start_assumed = true;
                        if let Some(role) = role.as_ref().filter(|_| claim.source == "import") {
                            claim.source = role.clone();
                        }
                    }
                }
                loader.load(&file, batch)
            })?;
        }
        let loaded = loader.finish()?;
        let skipped = loaded.skipped.iter();
        let skipped =
            skipped.map(|it| format!("skipped {}, line {}: {}", it.file, it.line, it.reason));
        Ok(skipped.chain(loaded.warnings).collect())
    }
}

#[ext]
impl View<'_> {
    fn supposed(&self, claims: &[NewClaim]) -> Result<Vec<Claim>> {
        let mut resolved = Vec::new();
        for (number, claim) in (1..).zip(claims) {
            let placed = |cause| Error::input(format!("claim {number}: {cause}"));
            resolved.extend(claim.resolve(self).map_err(placed)?);
        }
        Ok(resolved)
    }

    /// The few keys whose facts `claims` can change. None if it may be any.
    fn reach(&self, claims: &[Claim]) -> Result<Option<Reach>> {
        // A merge renames others' objects, and a hidden claim hides what followed from its event.
        let spreads = |it: &Claim| it.predicate == SAME_AS || it.event.is_some();
        if !self.setup.pack()?.is_key_local() || claims.iter().any(spreads) {
            return Ok(None);
        }
        let merges = self.merges()?;
        let mut reach = Reach::new();
        for claim in claims {
            let rivals =
                self.setup.ontology.rival_group(self.setup.ontology.meant(&claim.predicate));
            reach.entry(canonical(&merges, &claim.subject).clone()).or_default().extend(rivals);
        }
        Ok(Some(reach).filter(|it| it.len() <= FEW_SUBJECTS))
    }

    fn outlook(&self, reach: Option<&Reach>, budgets: &PlanQuery) -> Result<Outlook> {
        let subjects = reach.map_or(vec![None], |names| names.keys().map(Some).collect());
        let mut facts = BTreeMap::new();
        let mut keep = |fact: Fact| {
            let standing = match fact.standing {
                Standing::Retracted => return Ok(()),
                Standing::Believed => "believed",
                _ => fact.status(self.now).as_str(),
            };
            let state = FactState {
                standing: standing.to_owned(),
                valid_to: fact.valid_to.bounded(),
                confidence: fact.confidence,
                contested: fact.contested,
            };
            let key = (fact.subject, fact.predicate, fact.valid_from, fact.object, fact.negated);
            facts.insert(key, state);
            Ok(())
        };
        if reach.is_none() {
            self.for_each_fact(None, None, &mut keep)?;
        }
        for (subject, predicates) in reach.into_iter().flatten() {
            predicates
                .iter()
                .try_for_each(|it| self.for_each_fact(Some(subject), Some(it), &mut keep))?;
        }

        // A rule may find a conflict about anyone.
        let by_subject = reach.is_some() && self.inconsistent_statements(self.now)?.is_empty();
        let mut conflicts = Vec::new();
        for subject in if by_subject { subjects } else { vec![None] } {
            conflicts.extend(self.conflicts(subject, self.now)?);
        }
        let conflicts = conflicts.into_iter().filter(|it| {
            it.kind == ConflictKind::Rule
                || reach.is_none_or(|names| names.contains_key(it.subject.as_str()))
        });
        Ok(Outlook {
            facts,
            conflicts: conflicts.map(|it| ((it.subject.clone(), it.id.clone()), it)).collect(),
            goals: self.goals_if_any()?.into_iter().enumerate().collect(),
            plan: crate::planning::planner(self.session)
                .map(|_| crate::planning::plan_without(self, budgets, |_, _| None))
                .transpose()?,
        })
    }
}

/// A plan without how it was found, or the wording of why it falls short.
fn gist(plan: &Plan) -> impl PartialEq {
    let steps = plan.steps.iter().map(|it| (it.action.clone(), it.args.clone(), it.needs_consent));
    let unmet = plan.unmet.iter().map(|it| it.goal.clone());
    (plan.cost, Vec::from_iter(steps), plan.met.clone(), Vec::from_iter(unmet))
}

/// In the order of their keys.
fn differences<K: Ord, T>(
    mut before: BTreeMap<K, T>,
    after: BTreeMap<K, T>,
    is_same: impl Fn(&T, &T) -> bool,
) -> impl Iterator<Item = (K, Simulated<T>)> {
    let mut changed = BTreeMap::new();
    for (key, new) in after {
        let old = before.remove(&key);
        if old.as_ref().is_none_or(|old| !is_same(old, &new)) {
            changed.insert(key, Simulated { before: old, after: Some(new) });
        }
    }
    let gone = before.into_iter();
    changed.extend(gone.map(|(key, old)| (key, Simulated { before: Some(old), after: None })));
    changed.into_iter()
}
