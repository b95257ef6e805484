//! Checking that every variable gets a value.

use super::lower::{Block, Lowering};
use crate::binding::bind_all;
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::limits;
use crate::program::{Atom, Comparator, Expr, Literal, Term, VariableId};

impl Lowering<'_, '_> {
    pub fn check_grounding(&mut self, block: &Block<'_>, given: &[&Atom]) {
        if self.premises > limits::PREMISES {
            return;
        }
        let mut bound = vec![false; self.variables.len()];
        for variable in given.iter().flat_map(|atom| atom.variables()) {
            bound[variable] = true;
        }
        self.check_body(&block.body, bound, block.names.values().copied().collect());
    }

    fn check_body(&mut self, body: &[Literal], mut bound: Vec<bool>, mut used: Vec<VariableId>) {
        bind_all(body, &mut bound);
        used.extend(body.iter().flat_map(Literal::variables));
        used.sort_unstable();
        used.dedup();
        let mut unbound = used.clone();
        unbound.retain(|&variable| !bound[variable] && self.variables[variable].name.is_some());
        // The `y` of `y = x + 1` is unbound only because `x` is.
        if !unbound.iter().all(|&variable| is_defined(body, variable)) {
            unbound.retain(|&variable| !is_defined(body, variable));
        }
        for variable in unbound.into_iter().take(limits::ERRORS) {
            let slot = &self.variables[variable];
            let name = slot.name.as_deref().unwrap_or_default();
            let others = used.iter().filter(|&&other| bound[other]);
            let similar = nearest(name, others.filter_map(|&v| self.variables[v].name.as_deref()));
            let hint = match similar {
                Some(similar) if name.len() > 2 => format!("did you mean `{similar}`?"),
                _ => advice(body, variable, name),
            };
            let message = format!("nothing gives `{name}` a value");
            self.report(Diagnostic::new(Code::Unbound, slot.span, message).hint(hint));
        }
        for literal in body {
            let Literal::Aggregate(aggregate) = literal else { continue };
            let mut inside = vec![false; bound.len()];
            aggregate.outer.iter().for_each(|&variable| inside[variable] = true);
            let target = aggregate.target.iter().flat_map(Expr::variables).collect();
            self.check_body(&aggregate.body, inside, target);
        }
    }
}

/// Whether some literal would bind `variable`, given the others.
fn is_defined(body: &[Literal], variable: VariableId) -> bool {
    let is_it = |side: &Expr| matches!(side, Expr::Variable(v) if *v == variable);
    body.iter().any(|literal| match literal {
        Literal::Comparison(one) => {
            one.comparator == Comparator::Equal && (is_it(&one.left) || is_it(&one.right))
        }
        Literal::Range(range) => range.result == variable,
        Literal::Aggregate(aggregate) => aggregate.result == variable,
        _ => false,
    })
}

fn advice(body: &[Literal], variable: VariableId, name: &str) -> String {
    if name == "_" {
        return "`_` stands for a whole column that does not matter, or a field of a record that is matched".into();
    }
    for literal in body {
        match literal {
            Literal::Aggregate(aggregate) if aggregate.outer.contains(&variable) => {
                return format!(
                    "to group by `{name}`, also put it in a premise outside the braces"
                );
            }
            Literal::Negative(atom) if atom.args.contains(&Term::Variable(variable)) => {
                return format!(
                    "`!` only tests: put `{name}` in a positive premise too, or write `_` for \"any\""
                );
            }
            _ => {}
        }
    }
    format!("use it in a premise such as `relation({name})`; if it is text, quote it: \"{name}\"")
}
