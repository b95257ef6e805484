//! Judging the goals, and bringing the queue and the running plan into line with what is found.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld::{GoalStatus, Plan, PlanQuery, PlanStep, Tier, UnmetKind};
use lifeworld_core::Order as _;
use serde_json::{Value, json};

use super::{Footing, describe, merged};
use crate::saved::{Call, Sequence, Violation};
use crate::{Live, Result};

/// Nothing else happens while the planner searches.
const PLANNING_SECONDS: f64 = 5.0;
/// Each round plans around the steps that the one before had to escalate.
const MOST_ROUNDS: usize = 8;

fn call_of(step: &PlanStep) -> Call {
    Call::new(&step.action, &step.args)
}

impl Live {
    /// False if the goals cannot be judged yet.
    pub(super) fn review(&mut self) -> Result<bool> {
        // Until its first poll a domain counts as unavailable, which a goal must not take for news.
        let watches_awaited = self.workspace.enabled_goals().any(|goal| {
            let read = goal.selector().and_then(|path| self.domains.read_by(path));
            read.is_some_and(|(index, reads_data)| !reads_data && self.domains[index].is_awaited)
        });
        if watches_awaited || self.world.workspace().is_none() {
            return Ok(false);
        }
        self.world.set_state(self.state())?;
        let judged = self.world.goals()?;
        if self.domains.iter().all(|domain| domain.is_available) {
            judged.warnings.iter().for_each(|warning| self.warn(warning));
        }
        self.track(judged.goals);
        self.expire_records();
        self.end_needless_sequence();

        let is_violated = self.goals.iter().any(|goal| goal.violated);
        let plan = is_violated.then(|| self.plan_around_escalations()).transpose()?;
        let mut admitted = self.reconcile_queue(plan.as_ref().map_or(&[], |plan| &plan.steps));
        if let Some(plan) = plan {
            plan.warnings
                .iter()
                .filter(|it| !judged.warnings.contains(it))
                .for_each(|it| self.warn(it));
            admitted.extend(self.start_sequence(&plan));
            self.announce_plan(&plan, admitted);
            self.escalate_unserved(&plan);
        }
        Ok(true)
    }

    /// A goal whose domain is unavailable stays as it was.
    fn track(&mut self, goals: Vec<GoalStatus>) {
        self.saved.violations.retain(|id, _| goals.iter().any(|goal| goal.id == *id));
        for goal in goals.iter().filter(|goal| !goal.unknown) {
            let common =
                json!({"goalId": goal.id, "severity": goal.severity, "actual": goal.actual});
            if goal.violated {
                let fresh = Violation { since: self.now, escalated: BTreeSet::new() };
                let since = self.saved.violations.entry(goal.id.clone()).or_insert(fresh).since;
                if self.pending.announced.insert(goal.id.clone()) {
                    let details = json!({
                        "expected": goal.expected,
                        "reasons": goal.reasons,
                        "description": goal.description,
                        "since": since,
                    });
                    self.emit("world.goal.violated", merged(common, details));
                }
            } else if let Some(Violation { since, .. }) = self.saved.violations.remove(&goal.id) {
                self.pending.announced.remove(&goal.id);
                self.note_recovered(&goal.id);
                self.emit("world.goal.recovered", merged(common, json!({"since": since})));
            }
        }
        self.goals = goals;
    }

    /// One that has taken its last step, or whose goals are all met.
    fn end_needless_sequence(&mut self) {
        let Some(sequence) = &self.saved.sequence else { return };
        if self.sequence_is_waiting() {
            return;
        }
        if sequence.remaining.is_empty() {
            self.saved.sequence = None;
        } else if !sequence.goals.iter().any(|goal| self.saved.violations.contains_key(goal)) {
            self.abandon_sequence("recovered");
        }
    }

    /// Whether its last step has yet to be answered.
    pub(super) fn sequence_is_waiting(&self) -> bool {
        let last = self.saved.sequence.as_ref().and_then(|sequence| sequence.sent.last());
        last.is_some_and(|last| self.saved.calls_in_progress().any(|call| call == last))
    }

    /// Returns the steps that it had sent.
    pub(super) fn abandon_sequence(&mut self, reason: &str) -> Vec<Call> {
        let Some(sequence) = self.saved.sequence.take() else { return Vec::new() };
        sequence.remaining.iter().for_each(|call| self.announce_drop(call, reason));
        sequence.sent
    }

    pub(super) fn announce_drop(&mut self, call: &Call, reason: &str) {
        self.emit("world.action.dropped", merged(describe(call), json!({"reason": reason})));
    }

    fn plan_around_escalations(&mut self) -> Result<Plan> {
        let (workspace, mut unconsented) = (self.workspace.clone(), BTreeSet::new());
        let mut rounds_left = MOST_ROUNDS;
        loop {
            rounds_left -= 1;
            let (plan, mut is_sound) = (self.plan_without(&unconsented)?, true);
            for step in &plan.steps {
                let (call, is_planned) = (call_of(step), step.tier == Tier::Planned);
                let goals = if is_planned { &plan.met[..] } else { step.goal.as_slice() };
                let Some(action) = workspace.action(&step.action) else { continue };
                if (is_planned && self.saved.sequence.is_some())
                    || self.footing(action, goals) != Footing::Fresh
                    || self.restraint(&call).is_some()
                {
                    continue;
                }
                if step.needs_consent {
                    let details = merged(describe(&call), json!({"policy": step.policy}));
                    goals
                        .iter()
                        .for_each(|it| self.escalate_goal(it, "needs_consent", details.clone()));
                    unconsented.insert(call.key());
                } else if !self.give_up_if_ineffective(action, &call) {
                    continue;
                }
                is_sound &= !is_planned;
            }
            if is_sound || rounds_left == 0 {
                return Ok(plan);
            }
        }
    }

    fn plan_without(&self, unconsented: &BTreeSet<String>) -> Result<Plan> {
        let query = PlanQuery::default().timeout_seconds(PLANNING_SECONDS);
        let running = self.saved.sequence.as_ref().map_or(&[][..], |sequence| &sequence.sent);
        Ok(self.world.plan_without(&query, |action, args| {
            let call = Call::new(&action.id, args);
            // Steps of the other tiers stand alone, and are sifted afterwards.
            if action.tier != Tier::Planned || running.contains(&call) {
                return None;
            }
            if unconsented.contains(&call.key()) {
                return Some("needs consent".to_owned());
            }
            let is_blind = self.footing(action, &[]) == Footing::Unavailable;
            self.restraint(&call)
                .or_else(|| is_blind.then(|| "reads an unavailable domain".to_owned()))
        })?)
    }

    /// Returns the steps that are new in the queue.
    fn reconcile_queue(&mut self, steps: &[PlanStep]) -> Vec<PlanStep> {
        let workspace = self.workspace.clone();
        let in_hand = self.saved.sequence.as_ref().map_or(&[][..], |sequence| &sequence.goals);
        let is_offered = |step: &&PlanStep| match step.tier {
            Tier::Planned => false,
            Tier::Delegated if step.goal.as_ref().is_some_and(|it| in_hand.contains(it)) => false,
            _ => !step.needs_consent,
        };
        let offered =
            Vec::from_iter(steps.iter().filter(is_offered).map(|it| (call_of(it).key(), it)));
        let by_key = BTreeMap::from_iter(offered.iter().map(|(key, step)| (key.as_str(), *step)));

        let mut queue = Vec::new();
        for call in std::mem::take(&mut self.saved.queue) {
            let Some(action) = workspace.action(&call.action) else { continue };
            let goals = action.goal_id.as_slice();
            let is_violated = goals.iter().any(|goal| self.saved.violations.contains_key(goal));
            let is_in_doubt = is_violated && self.footing(action, goals) != Footing::Fresh;
            if is_in_doubt || by_key.contains_key(&*call.key()) {
                queue.push((self.urgency(action, goals), call));
            } else {
                self.announce_drop(&call, if is_violated { "inapplicable" } else { "recovered" });
            }
        }
        let known = BTreeSet::from_iter(queue.iter().map(|(_, call)| call.key()));
        for (_, step) in offered.iter().filter(|(key, _)| !known.contains(key)) {
            let (call, goals) = (call_of(step), step.goal.as_slice());
            let Some(action) = workspace.action(&step.action) else { continue };
            // What a poll is about to bring may yet make a plan possible.
            let is_early = step.tier == Tier::Delegated && self.domains.any_awaited();
            let is_fresh = !is_early && self.footing(action, goals) == Footing::Fresh;
            if is_fresh && self.restraint(&call).is_none() {
                queue.push((self.urgency(action, goals), call));
            }
        }
        queue.order_by(|(a, _), (b, _)| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        self.saved.queue = queue.into_iter().map(|(_, call)| call).collect();
        self.bound_queue();

        let kept = self.saved.queue.iter().filter_map(|call| by_key.get_key_value(&*call.key()));
        let kept = Vec::from_iter(kept.map(|(key, step)| ((*key).to_owned(), (*step).clone())));
        let new =
            kept.iter().filter(|(key, _)| !known.contains(key)).map(|it| it.1.clone()).collect();
        self.pending.offered = BTreeMap::from_iter(kept);
        self.pending.advice.retain(|key, _| self.pending.offered.contains_key(key));
        new
    }

    /// What does not fit is not lost: a later review finds it again.
    fn bound_queue(&mut self) {
        let limit = self.workspace.settings.most_queued;
        let left_out = self.saved.queue.split_off(limit.min(self.saved.queue.len()));
        let was_overflowing = self.pending.is_overflowing;
        // While a poll is awaited steps are not offered, which is no sign that they would fit.
        let may_be_more = was_overflowing && self.domains.any_awaited();
        self.pending.is_overflowing = !left_out.is_empty() || may_be_more;
        if self.pending.is_overflowing && !was_overflowing {
            let actions = BTreeSet::from_iter(left_out.iter().map(|call| &call.action));
            let payload = json!({"limit": limit, "leftOut": left_out.len(), "actionIds": actions});
            self.emit("world.action.queue_full", payload);
        }
    }

    /// Each is planned for the whole world, so it waits for all of that to be known, and one runs
    /// at a time. Returns its steps.
    fn start_sequence(&mut self, plan: &Plan) -> Vec<PlanStep> {
        let steps =
            Vec::from_iter(plan.steps.iter().filter(|it| it.tier == Tier::Planned).cloned());
        let is_ready = |step: &PlanStep| {
            let footing = self.workspace.action(&step.action).map(|it| self.footing(it, &plan.met));
            footing == Some(Footing::Fresh)
                && !step.needs_consent
                && self.restraint(&call_of(step)).is_none()
        };
        let must_wait = self.saved.sequence.is_some() || self.domains.any_awaited();
        if must_wait || steps.is_empty() || !steps.iter().all(is_ready) {
            return Vec::new();
        }
        let remaining = steps.iter().map(call_of).collect();
        self.saved.sequence =
            Some(Sequence { goals: plan.met.clone(), sent: Vec::new(), remaining });
        steps
    }

    fn announce_plan(&mut self, plan: &Plan, mut steps: Vec<PlanStep>) {
        if steps.is_empty() {
            return;
        }
        steps.order_by_key(|step| step.tier);
        let goals_of = |step: &PlanStep| match step.tier {
            Tier::Planned => plan.met.clone(),
            _ => Vec::from_iter(step.goal.clone()),
        };
        let goals = BTreeSet::from_iter(steps.iter().flat_map(goals_of));
        let describe = |step: &PlanStep| {
            let details = json!({"tier": step.tier, "cost": step.cost, "goalId": step.goal});
            merged(describe(&call_of(step)), details)
        };
        let steps = Value::from_iter(steps.iter().map(describe));
        self.emit(
            "world.action.plan",
            json!({"goals": goals, "steps": steps, "optimal": plan.optimal}),
        );
    }

    /// The goals for which there is nothing to do, and nothing to wait for.
    fn escalate_unserved(&mut self, plan: &Plan) {
        if self.saved.sequence.is_some() || self.domains.any_awaited() {
            return;
        }
        for unmet in &plan.unmet {
            let is_waited_for = |record: &crate::saved::Record| {
                record.goals.contains(&unmet.goal) && self.restraint(&record.call).is_some()
            };
            let is_served = plan
                .steps
                .iter()
                .any(|it| it.tier != Tier::Planned && it.goal.as_ref() == Some(&unmet.goal))
                || unmet.reasons.iter().any(|reason| reason.kind == UnmetKind::Withheld)
                || self.saved.records.values().any(is_waited_for);
            if !is_served {
                self.escalate_goal(&unmet.goal, "no_plan", json!({"reasons": unmet.reasons}));
            }
        }
    }
}
