//! Goals and plans.
//!
//! A workspace and a world state are attached to a [`World`] as its role is, and are not in its ledger.
//! From then on every evaluation of rules sees them, so queries and proofs need no code of their own.

mod attached;
mod plan;

use std::sync::Arc;

use easy_ext::ext;
use lifeworld_core::Table;
use lifeworld_kernel::step::Step;
use lifeworld_kernel::topic::Topic;
use lifeworld_kernel::view::View;
use lifeworld_planner::{Assessment, Planner};
pub use lifeworld_planner::{
    Cost, GoalStatus, Handoff, Limit as SearchLimit, Plan, Reason as UnmetReason,
    ReasonKind as UnmetKind, Severity as GoalSeverity, Step as PlanStep, Tier, Unmet,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::attached::{SharedWorkspace, planner, state, workspace};
pub use self::plan::{PlanQuery, plan_pddl};
pub(crate) use self::plan::{plan_without, proposals};
use crate::{Error, ErrorKind, Result, World};

pub(crate) const TOPIC: Topic = Topic {
    feeds: &[attached::WORKSPACE, attached::HIDDEN_PREDICATES],
    rules: Some(attached::with_workspace_rules),
    steps: &[TABLES],
    ..Topic::EMPTY
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Goals {
    /// The enabled goals, in the order of their files.
    pub goals: Vec<GoalStatus>,
    /// One for each path that matches nothing.
    pub warnings: Vec<String>,
}

impl World {
    /// Judges the goals of the [workspace](Self::load_workspace), on the facts that hold now and
    /// the [world state](Self::set_state).
    pub fn goals(&self) -> Result<Goals> {
        self.view()?.goals()
    }

    /// Whether a step of an earlier plan could be taken now. Policy is not asked.
    pub fn is_applicable(&self, step: &PlanStep) -> Result<bool> {
        self.view()?.assess(|_, assessment| Ok(assessment.is_applicable(&step.action, &step.args)))
    }
}

#[ext(PlanningView)]
pub(crate) impl View<'_> {
    fn goals(&self) -> Result<Goals> {
        self.assess(|_, assessment| {
            Ok(Goals { goals: assessment.goals(), warnings: warnings(assessment) })
        })
    }

    /// None, if no workspace is loaded.
    fn goals_if_any(&self) -> Result<Vec<GoalStatus>> {
        planner(self.session).map_or(Ok(Vec::new()), |_| Ok(self.goals()?.goals))
    }

    fn planner(&self) -> Result<Arc<Planner>> {
        planner(self.session).ok_or_else(|| Error::input("no workspace is loaded"))
    }

    fn assess<T>(&self, read: impl FnOnce(&Planner, &Assessment) -> Result<T>) -> Result<T> {
        let planner = self.planner()?;
        let program = self.setup.pack()?.over_stored_beliefs();
        let run = self.inputs(program, self.now, &planner.reads(program))?;
        read(&planner, &planner.assess(run, attached::state(self.session)).map_err(failure)?)
    }
}

fn warnings(assessment: &Assessment) -> Vec<String> {
    assessment.warnings().iter().map(ToString::to_string).collect()
}

const TABLES: Step =
    Step::Tables { names: &["violated_goals", "applicable_actions"], derive: tables };

fn tables(view: &View) -> Result<Vec<Table>> {
    match planner(view.session) {
        Some(_) => view.assess(|_, assessment| Ok(assessment.tables())),
        None => Ok(Vec::new()),
    }
}

pub(crate) fn failure(error: lifeworld_planner::Error) -> Error {
    Error::new(ErrorKind::Rules, error)
}
