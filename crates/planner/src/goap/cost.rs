//! Costs that are expressions over the variables of an action's `when`.

use lifeworld_datalog::program::{Column, Literal, Rule};
use lifeworld_datalog::value::{Type, Word, to_float};
use serde_json::Value;

use super::Assessment;
use crate::Cost;

/// The premise that works a cost out. Its variable cannot be a parameter, since it starts with `_`.
pub(super) fn premise(expression: &str) -> String {
    let end = if expression.contains("//") { "\n" } else { "" };
    format!("_cost = to_float({expression}{end})")
}

/// A question in which the expression is checked, with a value of its type for each parameter.
pub(super) fn question(expression: &str, parameters: &[Column]) -> String {
    let example = |column: &Column| match column.ty {
        Type::Symbol => "\"\"",
        Type::Number => "0",
        Type::Unsigned => "0u",
        Type::Float => "0.0",
    };
    let given = parameters.iter().map(|column| format!("{} = {}, ", column.name, example(column)));
    given.chain([premise(expression)]).collect()
}

/// Whether [`question`] became a plain function of some parameter.
pub(super) fn is_function(rules: &[Rule], parameters: usize) -> bool {
    let [rule] = rules else { return false };
    let is_comparison = |literal: &Literal| matches!(literal, Literal::Comparison(_));
    rule.body.len() == parameters + 1
        && rule.body.iter().all(is_comparison)
        && rule.body[parameters].variables().len() > 1
}

impl Assessment<'_> {
    /// What an action costs for each solution of its `when`: `None` if that has no value, or one out
    /// of range.
    pub(super) fn pricing(&self, action: usize) -> impl Fn(&[Word]) -> Option<Cost> {
        let (fixed, rule) =
            (self.planner.workspace.actions[action].cost, self.rules_of("cost", action).next());
        move |args| {
            let Some(Rule { head, body, variables, .. }) = &rule else { return Some(fixed) };
            let Some(Literal::Comparison(cost)) = body.last() else { return None };
            let bindings = head.matched(args, &vec![None; variables.len()])?;
            Cost::new(to_float(cost.right.value(&bindings, self.database().symbols())?))
        }
    }

    pub(super) fn unpriced(&self, action: usize, args: &[Word]) -> String {
        let (id, args) =
            (&self.planner.workspace.actions[action].id, Value::from(self.args(action, args)));
        format!("{id} {args} cannot be taken, since its `cost` is not {}", Cost::RANGE)
    }

    /// What an action costs with these values for the variables of its `when`, if it could be taken so.
    pub fn cost(&self, action: &str, args: &[Value]) -> Option<Cost> {
        let index = self.planner.workspace.actions.iter().position(|known| known.id == action)?;
        let row = self.solutions(index).into_iter().find(|row| self.args(index, row) == args)?;
        self.pricing(index)(&row)
    }
}
