//! Gives part of a recursive rule a relation of its own, where no join order would be good.
//!
//! Take `d(y, z), r(x, y), f(x, z)`, with `d` and `r` recursive. A new row of `d` must be joined
//! with one of the others on half of what they share, only for most of that to be thrown away. With
//! the join of `r` and `f` kept as a relation, it is one lookup. This is done only when `f` is
//! finished and has few rows for each key, so that the helper is about as large as `r`.

use std::borrow::Cow;

use super::evaluation::{Clause, Evaluation};
use super::stratum::atoms;
use crate::engine::plan::{each_mention, variables_of};
use crate::program::{Atom, Literal, RelationId, Rule, Term};

const MOST_ROWS_PER_KEY: f64 = 8.0;

impl Evaluation<'_> {
    /// Adds any helpers' rules to `clauses`, and the helpers to the stratum's `relations`.
    pub fn factor(&mut self, clauses: &mut Vec<Clause<'_>>, relations: &mut Vec<RelationId>) {
        for number in 0..clauses.len() {
            // Each pass leaves the rule with one atom fewer.
            while let Some(pair) = self.pair_to_factor(&clauses[number].rule, relations) {
                let helper = self.extract(clauses[number].rule.to_mut(), pair);
                relations.push(helper.head.relation);
                clauses.push(Clause { rule: Cow::Owned(helper), origin: clauses[number].origin });
            }
        }
    }

    fn pair_to_factor(&mut self, rule: &Rule, own: &[RelationId]) -> Option<[usize; 2]> {
        let has = |atom: &Atom, variable| atom.args.contains(&Term::Variable(variable));
        let recursive = || atoms(rule).filter(|(_, atom)| own.contains(&atom.relation));
        let mut best = (MOST_ROWS_PER_KEY, None);
        for (f_place, f) in atoms(rule).filter(|(_, atom)| !own.contains(&atom.relation)) {
            for (r_place, r) in recursive() {
                let straddles = |(_, d): (usize, &Atom)| {
                    variables_of(d).any(|v| has(r, v) && !has(f, v))
                        && variables_of(d).any(|v| has(f, v) && !has(r, v))
                };
                let is_shared = |&c: &usize| matches!(f.args[c], Term::Variable(v) if has(r, v));
                let key: Vec<_> = (0..f.args.len()).filter(is_shared).collect();
                // It must also project a shared variable away, or the third atom could bind it.
                let hides =
                    |(_, d): (usize, &Atom)| variables_of(f).any(|v| has(r, v) && !has(d, v));
                if !key.is_empty() && recursive().any(|d| straddles(d) && hides(d)) {
                    let rows = self.catalog[f.relation].rows_per_key(&key, self.tuning);
                    if rows <= best.0 {
                        best = (rows, Some([r_place, f_place]));
                    }
                }
            }
        }
        best.1
    }

    /// Replaces two atoms of `rule` by one of a new relation, and returns the rule that defines it.
    fn extract(&mut self, rule: &mut Rule, [a, b]: [usize; 2]) -> Rule {
        let body = vec![rule.body.remove(a.max(b)), rule.body.remove(a.min(b))];
        let mut needed = vec![false; rule.variables.len()];
        variables_of(&rule.head).for_each(|variable| needed[variable] = true);
        rule.body.iter().for_each(|literal| each_mention(literal, &mut |v| needed[v] = true));
        let mut args = Vec::new();
        for literal in &body {
            each_mention(literal, &mut |variable| {
                args.extend(
                    std::mem::take(&mut needed[variable]).then_some(Term::Variable(variable)),
                );
            });
        }
        let head = Atom { relation: self.helper(args.len()), args, span: rule.span };
        rule.body.push(Literal::Positive(head.clone()));
        Rule { head, body, variables: rule.variables.clone(), span: rule.span }
    }
}
