//! Putting a plan together from the three tiers.

use lifeworld_datalog::value::Word;
use serde_json::Value;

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
    /// The steps that policy blocked for their arguments.
    blocked: Vec<Reason>,
}

/// What policy says of each action as such, and the means to ask it about particular steps.
struct Policy<'p> {
    permissions: Vec<Permission>,
    permit: &'p mut dyn FnMut(&Action, &[Value]) -> Permission,
}

impl Assessment<'_> {
    /// What to do about the violated goals. `permit` is asked about each action with no arguments,
    /// and again about each step that has some.
    pub fn plan(
        &self,
        budget: Budget,
        mut permit: impl FnMut(&Action, &[Value]) -> Permission,
    ) -> Result<Plan, Error> {
        let mut meter = Meter::start(budget);
        let mut violated: Vec<GoalStatus> =
            self.goals().into_iter().filter(|goal| goal.violated).collect();
        if violated.is_empty() {
            return Ok(Plan::new(Some(Vec::new()), None, &meter));
        }
        violated.sort_by_key(|goal| std::cmp::Reverse(goal.severity));
        let permissions =
            self.planner.workspace.actions.iter().map(|action| permit(action, &[])).collect();
        let mut policy = Policy { permissions, permit: &mut permit };
        let mut compiled = match self.compile(&policy.permissions, meter.time_left()) {
            Ok(compiled) => Some(compiled),
            Err(Error::Ground(_)) if meter.time_left().is_zero() => None,
            Err(error) => return Err(error),
        };
        let sequence = match &mut compiled {
            Some(compiled) => self.sequence(compiled, &mut policy, &mut meter)?,
            None => Sequence { stopped_by: Some(Limit::Time), ..Sequence::default() },
        };

        violated.retain(|goal| !sequence.met.contains(&goal.id));
        let mut explainer = compiled
            .as_ref()
            .map(|it| Explainer::new(self, it, &policy.permissions, sequence.stopped_by));
        let mut unmet = Vec::new();
        for goal in &violated {
            let reasons = match &mut explainer {
                Some(explainer) => explainer.goal(&goal.id, &sequence.blocked),
                None => vec![out_of_budget(Limit::Time)],
            };
            unmet.push(Unmet { goal: goal.id.clone(), severity: goal.severity, reasons });
        }
        let mut delegated = self.triggered(Tier::Delegated, &mut policy);
        delegated.retain_mut(|step| {
            let left =
                violated.iter().zip(&unmet).find(|(goal, _)| Some(&goal.id) == step.goal.as_ref());
            step.handoff =
                left.and_then(|(goal, unmet)| self.handoff(&step.action, goal, &unmet.reasons));
            step.handoff.is_some()
        });

        let Sequence { steps, met, stopped_by, warnings, .. } = sequence;
        let steps = [self.triggered(Tier::Reflex, &mut policy), steps, delegated].concat();
        let plan = Plan::new((!steps.is_empty()).then_some(steps), stopped_by, &meter);
        Ok(Plan { optimal: plan.optimal && warnings.is_empty(), met, unmet, warnings, ..plan })
    }

    fn sequence(
        &self,
        compiled: &mut Compiled,
        policy: &mut Policy,
        meter: &mut Meter,
    ) -> Result<Sequence, Error> {
        let mut sequence = Sequence { warnings: self.blind_spots(compiled), ..Sequence::default() };
        sequence.warnings.extend(compiled.unpriced.values().cloned());
        let Compiled { task, actions, steps, goals, .. } = compiled;
        let instance = |id: usize| (actions[steps[id].0].index, &steps[id].1[..]);
        // Asking policy about every instance would cost more than the search, so only those of a
        // plan are put to it. Each round that finds one blocked leaves fewer.
        let chosen: Vec<(usize, &[Word])> = loop {
            let outcome = search::solve(task.clone(), meter);
            let chosen: Vec<_> = outcome.plan.into_iter().flatten().map(instance).collect();
            let judged = chosen.iter().map(|&(index, args)| self.step(index, args, policy));
            match judged.enumerate().map(|(at, step)| step.map_err(|reason| (at, reason))).collect()
            {
                Ok(permitted) => {
                    (sequence.steps, sequence.stopped_by) = (permitted, outcome.stopped_by);
                    break chosen;
                }
                Err((at, reason)) => {
                    task.operators.retain(|operator| instance(operator.id) != chosen[at]);
                    sequence.blocked.push(reason);
                }
            }
        };
        if chosen.is_empty() {
            return Ok(sequence);
        }
        let rejection = match self.replay(&chosen, meter.budget().time) {
            Ok(None) => {
                return Ok(Sequence {
                    steps: Vec::new(),
                    stopped_by: Some(Limit::Time),
                    ..sequence
                });
            }
            Ok(Some(still_violated)) => {
                let is_met = |id: &&String| {
                    self.has("violated", id) && !still_violated.contains(&id.as_str())
                };
                sequence.met =
                    goals.iter().map(|(_, goal)| &goal.id).filter(is_met).cloned().collect();
                sequence.met.is_empty().then(|| "it meets no goal".to_owned())
            }
            Err(Error::Replay(cause)) => Some(cause),
            Err(error) => return Err(error),
        };
        if let Some(cause) = rejection {
            sequence
                .warnings
                .push(format!("the rules rejected the plan that search found: {cause}"));
            sequence.steps.clear();
        }
        Ok(sequence)
    }

    /// The steps that the rules trigger in one tier: by priority, then cost, then order in the file.
    fn triggered(&self, tier: Tier, policy: &mut Policy) -> Vec<Step> {
        let fires = |(_, action): &(usize, &Action)| {
            action.tier == tier && self.has("triggered", &action.id)
        };
        let mut instances = Vec::new();
        for (index, action) in self.planner.workspace.actions.iter().enumerate().filter(fires) {
            let price = self.pricing(index);
            let each = self.solutions(index).into_iter();
            instances.extend(each.map(|args| (action.priority, price(&args), index, args)));
        }
        instances.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        instances
            .iter()
            .filter_map(|(.., index, args)| self.step(*index, args, policy).ok())
            .collect()
    }

    /// The error says why it may not be taken.
    fn step(&self, index: usize, words: &[Word], policy: &mut Policy) -> Result<Step, Reason> {
        let (mut action, args) =
            (self.planner.workspace.actions[index].clone(), self.args(index, words));
        // Policy judges the cost of this step.
        action.cost = self.pricing(index)(words).ok_or_else(|| Reason {
            kind: ReasonKind::Condition,
            action: Some(action.id.clone()),
            message: self.unpriced(index, words),
            question: None,
        })?;
        let permission = match &policy.permissions[index] {
            general if args.is_empty() || general.refusal().is_some() => general.clone(),
            _ => (policy.permit)(&action, &args),
        };
        if let Some((kind, why)) = permission.refusal() {
            let message = format!("{} {} {why}", action.id, Value::from(args));
            return Err(Reason { kind, action: Some(action.id.clone()), message, question: None });
        }
        let (needs_consent, policy) = match permission {
            Permission::Warn(note) => (false, Some(note)),
            Permission::NeedsConsent(note) => (true, Some(note)),
            _ => (false, None),
        };
        Ok(Step {
            tier: action.tier,
            goal: action.goal_id.clone(),
            needs_consent,
            policy,
            ..Step::new(&action.id, args, action.cost)
        })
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
