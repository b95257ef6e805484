//! Finding the premise at which a rule body stops, in every world that actions could bring about.

use std::time::Duration;

use lifeworld_datalog::program::{Atom, Comparator, Comparison, Expr, Literal, Rule, Term};
use lifeworld_datalog::value::Word;

use super::Assessment;
use crate::ground::Schema;

/// An explanation is not worth a long wait.
const PATIENCE: Duration = Duration::from_secs(2);

/// The first premise that nothing gets past.
pub struct Obstacle {
    pub literal: Literal,
    /// The ways to get that far, as values of the rule's variables.
    pub bindings: Vec<Vec<Option<Word>>>,
}

impl Assessment<'_> {
    /// `None` if the body can hold, with its parameters as `given`, on facts that are `reachable`.
    ///
    /// Ever longer beginnings of the body are grounded beside `actions`, which numbers the atoms as
    /// they were for search: first the positive atoms, then the arithmetic, then the negations.
    pub(super) fn obstacle(
        &self,
        rule: &Rule,
        given: &[Option<Word>],
        actions: &[Schema],
        reachable: &[bool],
    ) -> Option<Obstacle> {
        let mut start = vec![None; rule.variables.len()];
        let mut body = Vec::new();
        for (id, word) in
            rule.head.variables().zip(given).filter_map(|(id, word)| Some((id, (*word)?)))
        {
            let (ty, left, right) =
                (rule.variables[id].ty, Expr::Variable(id), Expr::Constant(word));
            body.push(Literal::Comparison(Comparison {
                comparator: Comparator::Equal,
                ty,
                left,
                right,
                span: rule.span,
            }));
            start[id] = Some(word);
        }
        let mut bound: Vec<bool> = start.iter().map(Option::is_some).collect();
        let mut waiting: Vec<&Literal> = rule.body.iter().collect();
        waiting.sort_by_key(|literal| {
            (literal.positive().is_none(), matches!(literal, Literal::Negative(_)))
        });
        let mut schemas = actions.to_vec();
        while let Some(at) = waiting.iter().position(|literal| literal.is_ready(|id| bound[id])) {
            let literal = waiting.remove(at);
            literal.variables().into_iter().for_each(|id| bound[id] = true);
            body.push(literal.clone());
            let args = (0..bound.len()).filter(|&id| bound[id]).map(Term::Variable).collect();
            schemas.push(Schema::without_effects(Rule {
                head: Atom { args, ..rule.head },
                body: body.clone(),
                ..rule.clone()
            }));
        }

        let mut instances = self.ground(&schemas, PATIENCE).ok()?.instances;
        instances.retain(|it| {
            it.schema >= actions.len() && it.needs.iter().all(|&fact| reachable[fact as usize])
        });
        let furthest = instances.last().map(|instance| instance.schema);
        let literal = schemas
            .get(furthest.map_or(actions.len(), |schema| schema + 1))?
            .rule
            .body
            .last()?
            .clone();
        let Some(furthest) = furthest else {
            return Some(Obstacle { literal, bindings: vec![start] });
        };
        let matches = instances.iter().filter(|instance| instance.schema == furthest);
        let bindings = matches
            .filter_map(|instance| schemas[furthest].rule.head.matched(&instance.args, &start))
            .collect();
        Some(Obstacle { literal, bindings })
    }
}
