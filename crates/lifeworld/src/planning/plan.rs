//! Asking for a plan: for a world's workspace, under its policy, or for a task in PDDL.

use std::path::Path;
use std::time::Duration;

use lifeworld_core::Name;
use lifeworld_core::policy::{Autonomy, Effect, PolicyScope};
use lifeworld_kernel::view::View;
use lifeworld_planner::workspace::Action;
use lifeworld_planner::{Budget, Pddl, Permission, Plan, Planner};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::PlanningView;
use crate::policy::DecideView;
use crate::{Error, Proposal, Result, World};

/// The budgets of a search. When one runs out, the plan says so and is not called optimal.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanQuery {
    /// By default 10 for a workspace, and 300 for PDDL.
    pub timeout_seconds: Option<f64>,
    /// How many states may be generated. By default a million for a workspace, and 50 million for PDDL.
    pub max_nodes: Option<u64>,
}

setters!(PlanQuery { ; some timeout_seconds: f64, max_nodes: u64 });

impl PlanQuery {
    fn budget(&self, seconds: f64, nodes: u64) -> Result<Budget> {
        let seconds = self.timeout_seconds.unwrap_or(seconds);
        let time = Duration::try_from_secs_f64(seconds).ok().filter(|_| seconds <= 1e9);
        let time = time.ok_or_else(|| {
            Error::field("timeout", &seconds.to_string(), "it must be from 0 to 1e9 seconds")
        })?;
        Ok(Budget { time, nodes: self.max_nodes.unwrap_or(nodes), ..Budget::default() })
    }
}

/// A cheapest plan for a STRIPS task with typing, constants, equality, negative preconditions and
/// action costs. Anything else in PDDL is refused by name.
pub fn plan_pddl(
    domain: impl AsRef<Path>,
    problem: impl AsRef<Path>,
    query: &PlanQuery,
) -> Result<Plan> {
    let read = |path: &Path| -> Result<(String, String)> {
        let input = lifeworld_formats::Input::open(path)?;
        Ok((input.name().to_owned(), input.text(None)?))
    };
    let (domain, problem) = (read(domain.as_ref())?, read(problem.as_ref())?);
    let task = Pddl::read((&domain.0, &domain.1), (&problem.0, &problem.1))?;
    task.plan(query.budget(300.0, 50_000_000)?).map_err(super::failure)
}

impl World {
    /// What to do about the violated goals of the [workspace](Self::load_workspace). Nothing is done.
    ///
    /// Steps that policy blocks are planned around, and those that need consent are marked.
    pub fn plan(&self, query: &PlanQuery) -> Result<Plan> {
        self.plan_without(query, |_, _| None)
    }

    /// For the live loop: also plans around the steps of which `withheld` says why they must wait.
    /// It is asked about each action with no arguments, and again about each step that has some.
    #[doc(hidden)]
    pub fn plan_without(
        &self,
        query: &PlanQuery,
        withheld: impl Fn(&Action, &[Value]) -> Option<String>,
    ) -> Result<Plan> {
        plan_without(&self.view()?, query, withheld)
    }
}

pub(crate) fn plan_without(
    view: &View,
    query: &PlanQuery,
    withheld: impl Fn(&Action, &[Value]) -> Option<String>,
) -> Result<Plan> {
    let budget = query.budget(10.0, 1_000_000)?;
    view.assess(|planner, assessment| {
        let actions = &planner.workspace().actions;
        let general =
            permissions(view, actions.iter().map(|action| proposals(planner, action, &[])))?;
        let mut failure = None;
        let mut plan = assessment
            .plan(budget, |action, args| {
                if let Some(why) = withheld(action, args) {
                    return Permission::Withhold(why);
                }
                let known = actions
                    .iter()
                    .position(|known| known.id == action.id)
                    .filter(|_| args.is_empty());
                let asked = match known {
                    Some(index) => Ok(general[index].clone()),
                    None => permissions(view, [proposals(planner, action, args)])
                        .map(|mut one| one.swap_remove(0)),
                };
                asked.map_err(|error| failure = Some(error)).unwrap_or_default()
            })
            .map_err(super::failure)?;
        plan.warnings.extend(super::warnings(assessment));
        failure.map_or(Ok(plan), Err)
    })
}

/// A step as policy sees it: as part of a plan, as serving its goal, and as the use of its skill.
pub(crate) fn proposals(planner: &Planner, action: &Action, args: &[Value]) -> Vec<Proposal> {
    let entities = args.iter().filter_map(Value::as_str).filter(|text| Name::new(text).is_ok());
    let predicates =
        planner.predicates(&action.id).iter().filter(|text| Name::predicate(text).is_ok());
    let step = Proposal::new(PolicyScope::Plan, &action.id)
        .autonomy(Autonomy::Act)
        .entities(Vec::from_iter(entities.map(str::to_owned)))
        .predicates(Vec::from_iter(predicates.cloned()))
        .scores([("cost".to_owned(), action.cost.to_f64())]);
    let others =
        [(PolicyScope::Goal, &action.goal_id), (PolicyScope::Skill, &action.meta.skill_hint)];
    let others = others.into_iter().filter_map(|(scope, target)| {
        Some(Proposal { scope, target: target.clone()?, ..step.clone() })
    });
    others.chain([step.clone()]).collect()
}

/// For each group of proposals, the strictest of its decisions.
fn permissions(
    view: &View,
    groups: impl IntoIterator<Item = Vec<Proposal>>,
) -> Result<Vec<Permission>> {
    let groups: Vec<_> = groups.into_iter().collect();
    let mut decisions = view.decide_all(&groups.concat())?.into_iter();
    let strictest = |group: &Vec<Proposal>| {
        let decision = decisions.by_ref().take(group.len()).max_by_key(|decision| decision.effect);
        decision.map_or(Permission::Allow, |decision| match decision.effect {
            Effect::Allow => Permission::Allow,
            Effect::AllowWithWarning => Permission::Warn(decision.summary()),
            Effect::NeedsConsent => Permission::NeedsConsent(decision.summary()),
            _ => Permission::Block(decision.summary()),
        })
    };
    Ok(groups.iter().map(strictest).collect())
}
