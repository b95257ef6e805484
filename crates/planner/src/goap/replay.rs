//! Replaying a plan through the rules, which have the last word on it.

use std::time::{Duration, Instant};

use lifeworld_datalog::engine::{Database, Options, evaluate};
use lifeworld_datalog::program::{Program, RelationId, Term};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::value::Word;
use lifeworld_formats::quoted;
use serde_json::Value;

use super::Assessment;
use super::assessment::rows_with;
use super::inputs::{Inputs, stock};
use crate::Error;

/// The world as it would be after some steps.
struct Future<'s, 'a> {
    present: &'s Assessment<'a>,
    /// Takes `holds` as given, and has no rules beyond those that the planner reads.
    program: Program,
    holds: RelationId,
    /// The inputs that no step changes.
    fixed: Vec<(RelationId, Rows)>,
    facts: Vec<Word>,
    state: Value,
}

impl Assessment<'_> {
    /// Takes each step, an action's index with its arguments, and returns the goals that are then
    /// violated. It is an error if a step is not applicable, or a satisfied goal is left violated.
    /// `None` if it takes longer than `time`.
    pub(super) fn replay(
        &self,
        steps: &[(usize, &[Word])],
        time: Duration,
    ) -> Result<Option<Vec<&str>>, Error> {
        let (started, applicable) = (Instant::now(), stock(self.program(), "applicable")?);
        let workspace = &self.planner.workspace;
        let mut future = Future::new(self)?;
        for (number, &(index, args)) in (1..).zip(steps) {
            if started.elapsed() > time {
                return Ok(None);
            }
            let wanted = self.body("action", index).into_iter().chain([applicable]).collect();
            let (database, id) = (future.evaluate(wanted)?, &workspace.actions[index].id);
            let is_solution =
                self.body("action", index).is_none_or(|relation| database.contains(relation, args));
            if !is_solution || rows_with(&future.program, &database, "applicable", &[id]).is_empty()
            {
                return Err(Error::Replay(format!(
                    "step {number}, {}, is not applicable by then",
                    quoted(id)
                )));
            }
            future.take(index, args);
        }
        let wanted =
            vec![stock(self.program(), "violated")?, stock(self.program(), "_goal_fault")?];
        let database = future.evaluate(wanted)?;
        let ends_with = |relation: &str, id: &str| {
            !rows_with(&future.program, &database, relation, &[id]).is_empty()
        };
        // A step that makes a goal's domain unavailable hides its violation, and does not mend it.
        let is_violated = |id: &str| {
            ends_with("violated", id) || (self.has("violated", id) && ends_with("_goal_fault", id))
        };
        let goals = workspace.enabled_goals().map(|goal| goal.id.as_str());
        let violated: Vec<&str> = goals.filter(|&id| is_violated(id)).collect();
        match violated.iter().find(|id| !self.has("violated", id) && !self.has("goal_unknown", id))
        {
            Some(id) => Err(Error::Replay(format!("it breaks the goal {}", quoted(id)))),
            None => Ok(Some(violated)),
        }
    }
}

impl<'s, 'a> Future<'s, 'a> {
    fn new(present: &'s Assessment<'a>) -> Result<Self, Error> {
        let (source, database) = (present.program(), present.database());
        let (holds, contested) = (stock(source, "holds")?, stock(source, "contested")?);
        let program = source.given(&[holds, contested]);
        let wanted = present.planner.wanted(&program);
        let changes = |id: RelationId| {
            id == holds || super::STATE.iter().any(|name| source.library_relation(name) == Some(id))
        };
        let unchanged = wanted.iter().filter(|&&id| !changes(id) && !present.given[id].is_empty());
        let mut fixed: Vec<_> = unchanged.map(|&id| (id, present.given[id].clone())).collect();
        fixed.push((contested, database.rows(contested)));
        let (facts, state) = (database.rows(holds).into_words(), present.state.clone());
        Ok(Self { present, program: program.sliced(&wanted), holds, fixed, facts, state })
    }

    fn evaluate(&self, wanted: Vec<RelationId>) -> Result<Database, Error> {
        let symbols = self.present.database().symbols();
        let mut inputs = Inputs::new(&self.program, symbols);
        inputs.state(&self.state);
        let mut database = Database::with_symbols(&self.program, symbols.clone());
        for (relation, rows) in inputs.finish()?.into_iter().chain(self.fixed.iter().cloned()) {
            database.insert(relation, rows);
        }
        database.insert(self.holds, Rows::from_words(3, self.facts.clone()));
        evaluate(
            &self.program,
            &mut database,
            &Options { wanted: Some(wanted), ..Options::default() },
        )?;
        Ok(database)
    }

    fn take(&mut self, action: usize, args: &[Word]) {
        for effect in &self.present.planner.workspace.actions[action].effects {
            effect.apply(&mut self.state);
        }
        let parameters: Vec<Term> = args.iter().copied().map(Term::Constant).collect();
        let [adds, removes] = self.present.fact_effects(action, self.holds, &parameters);
        let kept = self
            .facts
            .chunks(3)
            .filter(|row| removes.iter().all(|atom| atom.matched(row, &[]).is_none()));
        let added = adds.iter().flat_map(|atom| &atom.args).filter_map(|term| term.constant());
        self.facts = kept.flatten().copied().chain(added).collect();
    }
}
