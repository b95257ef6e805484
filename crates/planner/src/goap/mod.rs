//! Goal-oriented planning for a workspace.
//!
//! The stock rules in `rules/workspace/` decide which goals are violated and which actions apply.
//! Search runs on a form compiled from them: facts by grounding each `when`, and paths by asking
//! the rules about each value that a path could take. The plan is then replayed through the rules.

mod assessment;
mod bodies;
mod compile;
mod cost;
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

use self::bodies::{Arg, Bodies, Statement};
use self::inputs::Inputs;
use crate::{Error, Mistakes, Workspace};

/// The stock relations whose every row matters.
const CONCLUSIONS: [&str; 10] = [
    "violated",
    "violation",
    "goal_unknown",
    "goal_share",
    "applicable",
    "failed_precondition",
    "triggered",
    "hidden_predicate",
    "_displaces_objects",
    "_displaces_predicate",
];

/// The stock relations of which only those rows matter that some `when` can read.
const FACTS: [&str; 2] = ["holds", "contested"];

/// The stock relations that hold the world state.
const STATE: [&str; 3] = ["state_value", "state_number", "state_member"];

/// A subject, a predicate and an object, in which `None` stands for any.
type Pattern<'a> = (Option<&'a str>, &'a str, Option<&'a str>);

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

    /// The relations whose inputs [`Self::assess`] must be given.
    pub fn reads(&self, program: &Program) -> Vec<RelationId> {
        let stock = CONCLUSIONS.iter().filter_map(|name| program.library_relation(name));
        let bodies = self.bodies.relations.iter().filter_map(|name| program.relation_named(name));
        stock.chain(bodies).collect()
    }

    /// Those and all beneath them, which grounding reads and the engine would free after use.
    fn wanted(&self, program: &Program) -> Vec<RelationId> {
        let mut roots = self.reads(program);
        roots.extend(FACTS.iter().filter_map(|name| program.library_relation(name)));
        let needed = program.needs(&roots);
        (0..needed.len()).filter(|&relation| needed[relation]).collect()
    }

    /// Evaluates the goals and actions. `run` has the facts, and has been through
    /// [`Workspace::feed`] with this same `state`.
    pub fn assess<'a>(&'a self, run: Run<'a>, state: &'a Value) -> Result<Assessment<'a>, Error> {
        Assessment::new(self, run, state)
    }

    /// The predicates that an action's `when` names or its effects change.
    pub fn predicates(&self, action: &str) -> &[String] {
        let index = self.workspace.actions.iter().position(|known| known.id == action);
        index.map_or(&[], |index| &self.bodies.effects[index].predicates)
    }

    /// The facts that a step removes, and those that it adds.
    pub fn fact_effects<'a>(&'a self, action: &str, args: &'a [Value]) -> [Vec<Pattern<'a>>; 2] {
        let index = self.workspace.actions.iter().position(|known| known.id == action);
        let Some(effects) = index.map(|index| &self.bodies.effects[index]) else {
            return Default::default();
        };
        let fill = |arg: &'a Arg| match arg {
            Arg::Parameter(at) => args.get(*at)?.as_str().map(Some),
            Arg::Text(text) => Some(Some(text.as_str())),
            Arg::Any => Some(None),
        };
        let pattern =
            |it: &'a Statement| Some((fill(&it.subject)?, &*it.predicate, fill(&it.object)?));
        [&effects.removes, &effects.adds].map(|all| all.iter().filter_map(pattern).collect())
    }
}

impl Workspace {
    /// The stock relations that [`Self::feed`] fills.
    pub const FED: &[&str] = &[
        "state_value",
        "state_number",
        "state_member",
        "workspace_goal",
        "workspace_action",
        "action_goal",
        "_goal_selector",
        "_goal_domain",
        "_goal_condition",
        "_goal_target",
        "_goal_pattern",
        "action_precondition",
        "action_when_holds",
        "_condition",
        "_operand",
        "_operand_number",
    ];

    /// Gives the rules the goals, the actions and the world state.
    pub fn feed(&self, run: &mut Run<'_>, state: &Value) -> Result<(), Error> {
        let mut inputs = Inputs::new(run.program(), run.symbols());
        inputs.workspace(self);
        inputs.state(state);
        for (relation, rows) in inputs.finish()? {
            run.insert_words(relation, rows);
        }
        Ok(())
    }
}
