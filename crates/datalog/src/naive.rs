//! The naive evaluator: the meaning of a program, written to be read and not to be fast.
//!
//! Stratum by stratum, it applies every rule to everything known until nothing changes. It does not
//! return if the program has no finite result.

use std::collections::BTreeSet;

use crate::program::{Expr, Literal, Program, RelationId, RelationKind, Stratum, VariableId};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

type Tuples = BTreeSet<Vec<Word>>;
/// The value of each variable of a rule, so far.
type Bindings = Vec<Option<Word>>;

/// Every relation's tuples, distinct and in the order of their words.
///
/// `inputs` has the given tuples by relation, and may stop short. `symbols` must have been seeded
/// with the program's.
pub fn evaluate(program: &Program, inputs: Vec<Rows>, symbols: &Symbols) -> Vec<Rows> {
    let relations = vec![Tuples::new(); program.relations.len()];
    let mut model = Model { program, symbols, relations };
    for (tuples, rows) in model.relations.iter_mut().zip(&inputs) {
        tuples.extend(rows.iter().map(<[Word]>::to_vec));
    }
    for stratum in &program.strata {
        model.saturate(stratum);
    }
    (0..program.relations.len()).map(|relation| model.rows(relation)).collect()
}

struct Model<'a> {
    program: &'a Program,
    symbols: &'a Symbols,
    relations: Vec<Tuples>,
}

impl Model<'_> {
    fn saturate(&mut self, stratum: &Stratum) {
        // A subsumed tuple never comes back, so each round adds or removes one for good.
        let mut subsumed = BTreeSet::new();
        loop {
            let mut changed = false;
            for (relation, tuple) in self.consequences(stratum) {
                if !subsumed.contains(&(relation, tuple.clone())) {
                    changed |= self.relations[relation].insert(tuple);
                }
            }
            for (relation, tuple) in self.dominated(stratum) {
                changed |= self.relations[relation].remove(&tuple);
                subsumed.insert((relation, tuple));
            }
            if !changed {
                return;
            }
        }
    }

    /// Everything that follows in one step.
    fn consequences(&self, stratum: &Stratum) -> Vec<(RelationId, Vec<Word>)> {
        let mut found = Vec::new();
        for rule in stratum.rules.iter().map(|&index| &self.program.rules[index]) {
            for bindings in self.matches(&rule.body, vec![None; rule.variables.len()]) {
                let tuple = rule.head.pattern(&bindings).into_iter().flatten().collect();
                found.push((rule.head.relation, tuple));
            }
        }
        for &relation in &stratum.relations {
            let tuples = &self.relations[relation];
            match &self.program.relations[relation].kind {
                RelationKind::Plain => {}
                RelationKind::Equivalence => {
                    for pair in tuples {
                        found.push((relation, vec![pair[1], pair[0]]));
                        let onward = tuples.iter().filter(|next| next[0] == pair[1]);
                        found.extend(onward.map(|next| (relation, vec![pair[0], next[1]])));
                    }
                }
                RelationKind::Computed(operator) => {
                    let inputs: Vec<Rows> =
                        operator.inputs.iter().map(|&id| self.rows(id)).collect();
                    let output = operator.naive(&inputs.iter().collect::<Vec<_>>(), self.symbols);
                    found.extend(output.iter().map(|row| (relation, row.to_vec())));
                }
            }
        }
        found
    }

    /// The tuples that another subsumes.
    fn dominated(&self, stratum: &Stratum) -> Vec<(RelationId, Vec<Word>)> {
        let mut found = Vec::new();
        for rule in &self.program.subsumptions {
            let relation = rule.dominated.relation;
            if !stratum.relations.contains(&relation) {
                continue;
            }
            let (tuples, unbound) = (&self.relations[relation], vec![None; rule.variables.len()]);
            for loser in tuples {
                let Some(bindings) = rule.dominated.matched(loser, &unbound) else { continue };
                let rivals = tuples.iter().filter(|&rival| rival != loser);
                let mut pairs =
                    rivals.filter_map(|rival| rule.dominating.matched(rival, &bindings));
                if pairs.any(|both| !self.matches(&rule.body, both).is_empty()) {
                    found.push((relation, loser.clone()));
                }
            }
        }
        found
    }

    /// Every way to extend `start` so that all of `body` holds.
    fn matches(&self, body: &[Literal], start: Bindings) -> Vec<Bindings> {
        let mut waiting: Vec<&Literal> = body.iter().collect();
        let mut matches = vec![start];
        // All matches bind the same variables, so the first speaks for them all.
        while let Some(sample) = matches.first()
            && let Some(next) = waiting.iter().position(|one| one.is_ready(|v| sample[v].is_some()))
        {
            let literal = waiting.remove(next);
            matches = matches.iter().flat_map(|bindings| self.extend(literal, bindings)).collect();
        }
        matches
    }

    fn extend(&self, literal: &Literal, bindings: &Bindings) -> Vec<Bindings> {
        let value = |expr: &Expr| expr.value(bindings, self.symbols);
        let keep_if = |holds: bool| if holds { vec![bindings.clone()] } else { Vec::new() };
        match literal {
            Literal::Positive(atom) => {
                let tuples = self.relations[atom.relation].iter();
                tuples.filter_map(|tuple| atom.matched(tuple, bindings)).collect()
            }
            Literal::Negative(atom) => {
                let mut tuples = self.relations[atom.relation].iter();
                keep_if(tuples.all(|tuple| atom.matched(tuple, bindings).is_none()))
            }
            Literal::Comparison(one) => {
                match (&one.left, value(&one.left), &one.right, value(&one.right)) {
                    (_, Some(a), _, Some(b)) => {
                        keep_if(one.comparator.holds(one.ty, a, b, self.symbols))
                    }
                    (Expr::Variable(variable), None, _, other)
                    | (_, other, Expr::Variable(variable), None) => {
                        assign(bindings, *variable, other)
                    }
                    _ => Vec::new(),
                }
            }
            Literal::Range(range) => {
                assign(bindings, range.result, range.values(bindings, self.symbols))
            }
            Literal::Aggregate(aggregate) => {
                let target = |inner: &Bindings| match &aggregate.target {
                    Some(target) => target.value(inner, self.symbols),
                    None => Some(0),
                };
                let matches = self.matches(&aggregate.body, bindings.clone());
                let mut values: Vec<Word> = matches.iter().filter_map(target).collect();
                let result = aggregate.function.fold(aggregate.ty, &mut values, self.symbols);
                assign(bindings, aggregate.result, result)
            }
        }
    }

    fn rows(&self, relation: RelationId) -> Rows {
        let mut rows = Rows::new(self.program.relations[relation].columns.len());
        self.relations[relation].iter().for_each(|tuple| rows.push(tuple));
        rows
    }
}

/// Gives `variable` each of `values` in turn, or, if it has a value, checks it against them.
fn assign(
    bindings: &Bindings,
    variable: VariableId,
    values: impl IntoIterator<Item = Word>,
) -> Vec<Bindings> {
    let fitting =
        values.into_iter().filter(|&value| bindings[variable].is_none_or(|own| own == value));
    let with = |value| {
        let mut extended = bindings.clone();
        extended[variable] = Some(value);
        extended
    };
    fitting.map(with).collect()
}
