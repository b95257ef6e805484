//! Putting a plan together from the three tiers.

use lifeworld_datalog::value::Word;

use super::Assessment;
use super::compile::Compiled;
use super::explain::Explainer;
use crate::search::{self, Meter};
use crate::workspace::Action;
use crate::{
    Budget, Error, GoalStatus, Handoff, Limit, Path, Permission, Plan, Reason, ReasonKind, Step,
    Tier, Unmet,
};

/// What search and replay made of the tier_1 actions.
#[derive(Default)]
struct Sequence {
    steps: Vec<Step>,
    met: Vec<String>,
    stopped_by: Option<Limit>,
    warnings: Vec<String>,
}

impl Assessment<'_> {
    /// What to do about the violated goals. `permit` is asked once about each action.
    pub fn plan(
        &self,
        budget: Budget,
        permit: impl FnMut(&Action) -> Permission,
    ) -> Result<Plan, Error> {
        let mut meter = Meter::start(budget);
        let mut violated: Vec<GoalStatus> =
            self.goals().into_iter().filter(|goal| goal.violated).collect();
        if violated.is_empty() {
            return Ok(Plan::new(Some(Vec::new()), None, &meter));
        }
        violated.sort_by_key(|goal| std::cmp::Reverse(goal.severity));
        let permissions: Vec<Permission> =
            self.planner.workspace.actions.iter().map(permit).collect();
        let compiled = match self.compile(&permissions, meter.time_left()) {
            Ok(compiled) => Some(compiled),
            Err(Error::Ground(_)) if meter.time_left().is_zero() => None,
            Err(error) => return Err(error),
        };
        let Sequence { steps, met, stopped_by, warnings } = match &compiled {
            Some(compiled) => self.sequence(compiled, &permissions, &mut meter)?,
            None => Sequence { stopped_by: Some(Limit::Time), ..Sequence::default() },
        };

        violated.retain(|goal| !met.contains(&goal.id));
        let mut explainer = compiled
            .as_ref()
            .map(|compiled| Explainer::new(self, compiled, &permissions, stopped_by));
        let mut unmet = Vec::new();
        for goal in &violated {
            let reasons = explainer.as_mut().map_or_else(
                || vec![out_of_budget(Limit::Time)],
                |explainer| explainer.goal(&goal.id),
            );
            unmet.push(Unmet { goal: goal.id.clone(), severity: goal.severity, reasons });
        }
        let mut delegated = self.triggered(Tier::Delegated, &permissions);
        delegated.retain_mut(|step| {
            let left =
                violated.iter().zip(&unmet).find(|(goal, _)| Some(&goal.id) == step.goal.as_ref());
            step.handoff =
                left.and_then(|(goal, unmet)| self.handoff(&step.action, goal, &unmet.reasons));
            step.handoff.is_some()
        });

        let steps = [self.triggered(Tier::Reflex, &permissions), steps, delegated].concat();
        let plan = Plan::new((!steps.is_empty()).then_some(steps), stopped_by, &meter);
        Ok(Plan { optimal: plan.optimal && warnings.is_empty(), met, unmet, warnings, ..plan })
    }

    fn sequence(
        &self,
        compiled: &Compiled,
        permissions: &[Permission],
        meter: &mut Meter,
    ) -> Result<Sequence, Error> {
        let outcome = search::solve(compiled.task.clone(), meter);
        let mut sequence = Sequence {
            stopped_by: outcome.stopped_by,
            warnings: self.blind_spots(compiled),
            ..Sequence::default()
        };
        let chosen = outcome.plan.iter().flatten().map(|&id| &compiled.steps[id]);
        let chosen: Vec<(usize, &[Word])> =
            chosen.map(|(owner, args)| (compiled.actions[*owner].index, &args[..])).collect();
        if chosen.is_empty() {
            return Ok(sequence);
        }
        let rejection = match self.replay(&chosen) {
            Ok(still_violated) => {
                let ids = compiled.goals.iter().map(|(_, goal)| &goal.id);
                sequence.met = ids
                    .filter(|id| self.has("violated", id) && !still_violated.contains(&id.as_str()))
                    .cloned()
                    .collect();
                sequence.met.is_empty().then(|| "it meets no goal".to_owned())
            }
            Err(Error::Replay(cause)) => Some(cause),
            Err(error) => return Err(error),
        };
        match rejection {
            Some(cause) => sequence
                .warnings
                .push(format!("the rules rejected the plan that search found: {cause}")),
            None => {
                sequence.steps = chosen
                    .iter()
                    .map(|&(index, args)| self.step(index, self.args(index, args), permissions))
                    .collect()
            }
        }
        Ok(sequence)
    }

    /// The steps that the rules trigger in one tier: by priority, then cost, then order in the file.
    fn triggered(&self, tier: Tier, permissions: &[Permission]) -> Vec<Step> {
        let fires = |&(index, action): &(usize, &Action)| {
            action.tier == tier
                && self.has("triggered", &action.id)
                && !matches!(permissions[index], Permission::Block(_))
        };
        let mut actions: Vec<_> =
            self.planner.workspace.actions.iter().enumerate().filter(fires).collect();
        actions
            .sort_by(|(_, a), (_, b)| b.priority.total_cmp(&a.priority).then(a.cost.cmp(&b.cost)));
        let steps = |(index, _)| {
            self.bindings(index).into_iter().map(move |args| self.step(index, args, permissions))
        };
        actions.into_iter().flat_map(steps).collect()
    }

    fn step(&self, index: usize, args: Vec<serde_json::Value>, permissions: &[Permission]) -> Step {
        let action = &self.planner.workspace.actions[index];
        let (needs_consent, policy) = match &permissions[index] {
            Permission::NeedsConsent(note) => (true, Some(note.clone())),
            Permission::Warn(note) => (false, Some(note.clone())),
            Permission::Allow | Permission::Block(_) => (false, None),
        };
        Step {
            tier: action.tier,
            goal: action.goal_id.clone(),
            needs_consent,
            policy,
            ..Step::new(&action.id, args, action.cost)
        }
    }

    fn handoff(&self, action: &str, goal: &GoalStatus, reasons: &[Reason]) -> Option<Handoff> {
        let workspace = &self.planner.workspace;
        let meta = &workspace.action(action)?.meta;
        let selector = workspace.goals.iter().find(|known| known.id == goal.id)?.selector();
        let domain = selector.and_then(|path| Path::of(path.keys().get(..2)?).get(self.state));
        let others = workspace
            .actions
            .iter()
            .map(|other| &other.id)
            .filter(|id| *id != action && self.has("applicable", id));
        Some(Handoff {
            agent_id: meta.agent_id.clone(),
            skill_hint: meta.skill_hint.clone(),
            goal: goal.clone(),
            domain: domain.unwrap_or_default(),
            reasons: reasons.to_vec(),
            applicable: others.cloned().collect(),
        })
    }
}

pub(super) fn out_of_budget(limit: Limit) -> Reason {
    let message = format!("the {limit} budget ran out before a way to meet it was found");
    Reason { kind: ReasonKind::Budget, action: None, message, question: None }
}
