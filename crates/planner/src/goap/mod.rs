//! Goal-oriented planning for a workspace.
//!
//! The stock rules in `rules/workspace/` decide which goals are violated and which actions apply.
//! Search runs on a form compiled from them: facts by grounding each `when`, and paths by asking
//! the rules about each value that a path could take. The plan is then replayed through the rules.

mod assessment;
mod bodies;
mod compile;
mod explain;
mod inputs;
mod obstacle;
mod registers;
mod replay;
#[cfg(test)]
mod tests;
mod tiers;

pub use assessment::Assessment;
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_rules::{RuleFile, Run};
use serde_json::Value;

use self::bodies::Bodies;
use self::inputs::Inputs;
use crate::{Error, Mistakes, Workspace};

/// The stock relations that the planner reads.
const CONCLUSIONS: [&str; 13] = [
    "violated",
    "violation",
    "goal_unknown",
    "goal_share",
    "applicable",
    "failed_precondition",
    "triggered",
    "workspace_action",
    "holds",
    "contested",
    "hidden_predicate",
    "_displaces_objects",
    "_displaces_predicate",
];

/// A workspace whose Datalog has been checked.
#[derive(Clone, Debug)]
pub struct Planner {
    workspace: Workspace,
    bodies: Bodies,
}

impl Planner {
    /// Checks each `when`, `add` and `remove` against `rules`: the stock pack and the user's own.
    pub fn new(workspace: Workspace, rules: &Program) -> Result<Self, Mistakes> {
        Ok(Self { bodies: Bodies::check(&workspace, rules)?, workspace })
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Each `when` as a rule, at its line of its YAML file. The programs given to the other methods
    /// must have been compiled with these after the user's files.
    pub fn rule_files(&self) -> &[RuleFile] {
        &self.bodies.files
    }

    /// The relations that [`Self::assess`] evaluates, so that the caller can load what they need.
    pub fn wanted(&self, program: &Program) -> Vec<RelationId> {
        let stock = CONCLUSIONS.iter().filter_map(|name| program.library_relation(name));
        let bodies = self.bodies.relations.iter().filter_map(|name| program.relation_named(name));
        // Grounding reads what the bodies read, which the engine would otherwise free after use.
        let needed = program.needs(&stock.chain(bodies).collect::<Vec<_>>());
        (0..needed.len()).filter(|&relation| needed[relation]).collect()
    }

    /// Gives the rules the goals, the actions and the world state.
    pub fn load(&self, run: &mut Run<'_>, state: &Value) -> Result<(), Error> {
        let mut inputs = Inputs::new(run.program(), run.symbols());
        inputs.workspace(&self.workspace);
        inputs.state(state);
        for (relation, rows) in inputs.finish()? {
            run.insert_words(relation, rows);
        }
        Ok(())
    }

    /// Evaluates the goals and actions over `state` and the facts that `run` has been given.
    pub fn assess<'a>(&'a self, run: Run<'a>, state: &'a Value) -> Result<Assessment<'a>, Error> {
        Assessment::new(self, run, state)
    }
}
