//! Subsumption, rewritten into plain rules so that tables can stay append-only.
//!
//! A dominated tuple is copied to its relation's *grave*. Recursive rules skip tuples that are in
//! the grave, and when the stratum is done they are left out for good.

use std::borrow::Cow;

use super::evaluation::{Clause, Evaluation};
use super::target::Target;
use crate::engine::guard::Flow;
use crate::program::{
    Atom, Comparator, Comparison, Expr, Literal, RelationId, Rule, Span, Term, Variable,
};
use crate::value::Type;

#[derive(Default)]
pub(super) struct Dominance {
    /// Each subsumed relation, and its grave.
    graves: Vec<(RelationId, RelationId)>,
    /// The rules that fill the graves.
    pub clauses: Vec<Clause<'static>>,
}

impl Dominance {
    pub fn graves(&self) -> impl Iterator<Item = RelationId> {
        self.graves.iter().map(|&(_, grave)| grave)
    }

    fn grave_of(&self, relation: RelationId) -> Option<RelationId> {
        self.graves.iter().find(|&&(own, _)| own == relation).map(|&(_, grave)| grave)
    }

    /// Makes every atom of a subsumed relation in the rule's body match only living tuples.
    fn skip_the_dead(&self, rule: &mut Rule) {
        for place in 0..rule.body.len() {
            if let Literal::Positive(atom) = &mut rule.body[place]
                && let Some(grave) = self.grave_of(atom.relation)
            {
                name_wildcards(atom, &mut rule.variables);
                let dead = Atom { relation: grave, ..atom.clone() };
                rule.body.push(Literal::Negative(dead));
            }
        }
    }
}

impl Evaluation<'_> {
    /// The subsumptions of `relations`, as rules. Makes `recursive` respect them.
    pub fn dominance(
        &mut self,
        relations: &[RelationId],
        recursive: &mut [Clause<'_>],
    ) -> Dominance {
        let mut dominance = Dominance::default();
        for subsumption in &self.program.subsumptions {
            let relation = subsumption.dominated.relation;
            if !relations.contains(&relation) {
                continue;
            }
            let grave = dominance.grave_of(relation).unwrap_or_else(|| {
                let grave = self.helper(subsumption.dominated.args.len());
                dominance.graves.push((relation, grave));
                grave
            });
            let mut variables = subsumption.variables.clone();
            let mut pair = [subsumption.dominated.clone(), subsumption.dominating.clone()];
            pair.iter_mut().for_each(|atom| name_wildcards(atom, &mut variables));
            let differences = pair[0].args.iter().zip(&pair[1].args).filter(|(a, b)| a != b);
            let differences: Vec<_> = differences.map(|(&a, &b)| (expr(a), expr(b))).collect();
            // No tuple dominates itself: unless the body sees to that, one rule for each column in
            // which the two can differ.
            let apart = subsumption.body.iter().any(|literal| tells_apart(literal, &differences));
            let tests = differences.into_iter().map(|(left, right)| {
                let (comparator, ty, span) =
                    (Comparator::NotEqual, Type::Unsigned, subsumption.span);
                Some(Literal::Comparison(Comparison { comparator, ty, left, right, span }))
            });
            for test in if apart { vec![None] } else { tests.collect() } {
                let atoms = pair.iter().cloned().map(Literal::Positive);
                let rule = Rule {
                    head: Atom { relation: grave, ..pair[0].clone() },
                    body: atoms.chain(subsumption.body.iter().cloned()).chain(test).collect(),
                    variables: variables.clone(),
                    span: subsumption.span,
                };
                dominance.clauses.push(Clause { rule: Cow::Owned(rule), origin: None });
            }
        }
        if !dominance.graves.is_empty() && !recursive.is_empty() {
            recursive.iter_mut().for_each(|clause| dominance.skip_the_dead(clause.rule.to_mut()));
            let mut clauses = std::mem::take(&mut dominance.clauses);
            clauses.iter_mut().for_each(|clause| dominance.skip_the_dead(clause.rule.to_mut()));
            dominance.clauses = clauses;
        }
        dominance
    }

    /// Takes the dead out of their relations.
    pub fn bury(&mut self, dominance: &Dominance) -> Flow {
        for &(relation, grave) in &dominance.graves {
            if self.catalog[grave].table.is_empty() {
                continue;
            }
            let arity = self.catalog[relation].arity;
            let (living, span) = (self.helper(arity), Span::default());
            let mut variables = Vec::new();
            let mut head = Atom { relation: living, args: vec![Term::Any; arity], span };
            name_wildcards(&mut head, &mut variables);
            let atom = |relation| Atom { relation, ..head.clone() };
            let body = vec![Literal::Positive(atom(relation)), Literal::Negative(atom(grave))];
            let clause =
                Clause { rule: Cow::Owned(Rule { head, body, variables, span }), origin: None };
            let bits = (0..arity).map(|column| self.catalog[relation].table.bits(column)).collect();
            self.run_once(&clause, &mut [Target::new(living, bits, self.tuning)])?;
            self.catalog.swap(relation, living);
        }
        Ok(())
    }
}

/// The new variables are only ever compared for equality, so their type does not matter.
fn name_wildcards(atom: &mut Atom, variables: &mut Vec<Variable>) {
    for term in atom.args.iter_mut().filter(|term| **term == Term::Any) {
        *term = Term::Variable(variables.len());
        variables.push(Variable { name: None, ty: Type::Unsigned });
    }
}

fn expr(term: Term) -> Expr {
    match term {
        Term::Variable(variable) => Expr::Variable(variable),
        Term::Constant(word) => Expr::Constant(word),
        Term::Any => Expr::Constant(0),
    }
}

/// Whether a literal is false unless the two variables of one of the `differences` differ.
fn tells_apart(literal: &Literal, differences: &[(Expr, Expr)]) -> bool {
    use Expr::Variable as V;
    let Literal::Comparison(Comparison { comparator, left: V(a), right: V(b), .. }) = literal
    else {
        return false;
    };
    let same =
        |pair: &(Expr, Expr)| matches!(pair, (V(x), V(y)) if [x, y] == [a, b] || [y, x] == [a, b]);
    !comparator.accepts(std::cmp::Ordering::Equal) && differences.iter().any(same)
}
