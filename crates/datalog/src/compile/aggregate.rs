//! Lowering aggregates, with Soufflé's rules of scope.
//!
//! A name inside an aggregate is *outer* if the enclosing body binds it, unless it stands in the
//! target, which hides it. It is a *witness* if the enclosing body uses it without binding it: that
//! body then gets a copy of the aggregate's, restricted to the matches that attain the result. Every
//! other name is local.

use rustc_hash::FxHashSet;

use super::alternatives::{Premise, alternatives};
use super::builder::Builder;
use super::expression::Receiver;
use super::infer::Node;
use super::lower::{Block, Lowering, UNKNOWN};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::{
    Aggregate, AggregateFunction, Atom, Comparator, Comparison, Expr, Literal, Relation, Rule,
    Term, Variable,
};
use crate::syntax::ast::{self, ExprKind, Test};
use crate::value::{Type, TypeSet};

type Names<'a> = FxHashSet<&'a str>;

/// The names that an aggregate shares with the enclosing body.
#[derive(Default)]
struct Shared<'a> {
    outer: Vec<&'a str>,
    witnesses: Vec<&'a str>,
}

impl Lowering<'_, '_> {
    pub fn aggregate<'a>(
        &mut self,
        block: &mut Block<'a>,
        aggregate: &'a ast::Aggregate,
        whole: &'a ast::Expr,
        receiver: Receiver,
    ) -> (Expr, Node) {
        let function = aggregate.function;
        let premises = match alternatives(&aggregate.body, limits::ALTERNATIVES, whole.span) {
            _ if !self.has_room() => return self.mistaken(whole.span),
            Ok(mut bodies) if bodies.len() == 1 => bodies.remove(0),
            _ => {
                let message = "disjunctions inside an aggregate are not supported";
                let error = Diagnostic::new(Code::Unsupported, whole.span, message);
                self.report(error.hint("give the alternatives a relation of their own"));
                return self.mistaken(whole.span);
            }
        };
        let shared = self.shared_names(block, aggregate, whole, &premises);
        let (mut inner, target) = self.inside(block, &shared.outer, &[], aggregate, &premises);
        if !function.picks() {
            self.merge_under_wildcards(&mut inner.body, function);
        }
        let node = match (function, &target) {
            (AggregateFunction::Mean, _) => {
                self.types.node(TypeSet::of(&[Type::Float]), whole.span)
            }
            (_, Some((_, node))) => *node,
            (_, None) => self.types.node(TypeSet::of(&[Type::Number]), whole.span),
        };
        let (result, span) = self.receiver(receiver, node, whole.span);
        let mut outer: Vec<_> = shared.outer.iter().map(|name| block.names[name]).collect();
        outer.sort_unstable();
        let (target, body) = (target.map(|(value, _)| value), inner.body);
        let lowered = Aggregate { result, function, ty: UNKNOWN, target, body, outer, span };
        block.body.push(Literal::Aggregate(lowered));

        if !shared.witnesses.is_empty() {
            let (copy, target) =
                self.inside(block, &shared.outer, &shared.witnesses, aggregate, &premises);
            block.body.extend(copy.body);
            if let (Some((left, own)), Some(written), true) =
                (target, &aggregate.target, function.picks())
            {
                self.types.unify(own, node);
                let (comparator, right) = (Comparator::Equal, Expr::Variable(result));
                let attains =
                    Comparison { comparator, ty: UNKNOWN, left, right, span: written.span };
                block.body.push(Literal::Comparison(attains));
            }
        }
        (Expr::Variable(result), node)
    }

    /// Lowers the body and the target, with variables of their own but for the names given.
    fn inside<'a>(
        &mut self,
        block: &Block<'a>,
        outer: &[&'a str],
        witnesses: &[&'a str],
        aggregate: &'a ast::Aggregate,
        premises: &[Premise<'a>],
    ) -> (Block<'a>, Option<(Expr, Node)>) {
        let mut inner = Block {
            names: outer.iter().chain(witnesses).map(|&name| (name, block.names[name])).collect(),
            bound: outer.iter().copied().collect(),
            body: Vec::new(),
        };
        self.premises(&mut inner, premises, &aggregate.target);
        let target = aggregate.target.as_ref().map(|target| {
            let (value, node) = self.expression(&mut inner, target, None);
            if !aggregate.function.picks() {
                let numeric = self.types.node(TypeSet::NUMERIC, target.span);
                self.agree(target, node, numeric, |_| {
                    format!("`{}` takes", aggregate.function.name())
                });
            }
            (value, node)
        });
        (inner, target)
    }

    fn shared_names<'a>(
        &mut self,
        block: &Block<'a>,
        aggregate: &'a ast::Aggregate,
        whole: &'a ast::Expr,
        premises: &[Premise<'a>],
    ) -> Shared<'a> {
        let in_target = names_in(&aggregate.target);
        let direct = names_in(premises.iter().flat_map(|premise| premise.test.expressions()));
        let mut binds: Names<'a> = block.bound.difference(&in_target).copied().collect();
        bind_names(premises, &mut binds);

        let (mut shared, mut seen) = (Shared::default(), Names::default());
        whole.walk_deep(&mut |expr| {
            let is_new = |name: &&'a str| block.names.contains_key(name) && seen.insert(name);
            let Some(name) = expr.variable().filter(is_new) else { return };
            let own = binds.contains(name);
            if !block.bound.contains(name) {
                let nested = !direct.contains(name) && !in_target.contains(name);
                let witness = nested || own && aggregate.function.picks();
                if witness { &mut shared.witnesses } else { &mut shared.outer }.push(name);
            } else if !(own && in_target.contains(name)) {
                shared.outer.push(name);
            } else if !is_result(block, name) {
                let message = format!("this `{name}` is not the `{name}` outside the aggregate");
                let hint = "what an aggregate ranges over is local to it; give it another name";
                self.report(Diagnostic::new(Code::Shadowed, expr.span, message).hint(hint));
            }
        });
        shared
    }

    /// Soufflé stores the matches of a join as a set of its named variables before it folds them, so
    /// tuples that differ only under a `_` count once.
    fn merge_under_wildcards(&mut self, body: &mut [Literal], function: AggregateFunction) {
        let atoms: Vec<&Atom> = body.iter().filter_map(Literal::positive).collect();
        let repeats = |atom: &&Atom| {
            let is_repeat = |(at, term): (usize, &Term)| atom.args[..at].contains(term);
            atom.args
                .iter()
                .enumerate()
                .filter(|(_, t)| matches!(t, Term::Variable(_)))
                .any(is_repeat)
        };
        let nests = body.iter().any(|literal| matches!(literal, Literal::Aggregate(_)));
        if self.failed || !(atoms.len() > 1 || nests || atoms.iter().any(repeats)) {
            return;
        }
        for literal in body {
            let Literal::Positive(atom) = literal else { continue };
            if atom.args.contains(&Term::Any) {
                let name = function.name();
                let message = format!("tuples that differ only under `_` enter this `{name}` once");
                let hint =
                    "in an aggregate over a join, name a column (`_id`) to tell its tuples apart";
                self.report(Diagnostic::new(Code::MergedRows, atom.span, message).hint(hint));
                *atom = self.builder.project(atom);
            }
        }
    }
}

/// Whether `name` is the harmless `x` of `x = max x : { … }`, which no atom outside binds.
fn is_result(block: &Block<'_>, name: &str) -> bool {
    let term = Term::Variable(block.names[name]);
    !block.body.iter().filter_map(Literal::positive).any(|atom| atom.args.contains(&term))
}

impl Builder<'_> {
    /// The atom, over a new relation that lacks its `_` columns.
    fn project(&mut self, atom: &Atom) -> Atom {
        let kept: Vec<usize> =
            (0..atom.args.len()).filter(|&at| atom.args[at] != Term::Any).collect();
        let source = &self.program.relations[atom.relation];
        let columns: Vec<_> = kept.iter().map(|&at| source.columns[at].clone()).collect();
        let variables =
            columns.iter().map(|c| Variable { name: Some(c.name.clone()), ty: c.ty }).collect();
        let name = format!("_{}#{}", source.name, self.program.relations.len());
        let relation = self.add_relation(Relation::new(name, columns, atom.span), Vec::new());

        let place = |at| kept.binary_search(&at).map_or(Term::Any, Term::Variable);
        let from = Atom { args: (0..atom.args.len()).map(place).collect(), ..*atom };
        let head = Atom { relation, args: (0..kept.len()).map(Term::Variable).collect(), ..*atom };
        let body = vec![Literal::Positive(from)];
        self.program.rules.push(Rule { head, body, variables, span: atom.span });
        Atom { relation, args: kept.iter().map(|&at| atom.args[at]).collect(), ..*atom }
    }
}

fn names_in<'a>(roots: impl IntoIterator<Item = &'a ast::Expr>) -> Names<'a> {
    let mut names = Names::default();
    for root in roots {
        root.walk(&mut |expr| names.extend(expr.variable()));
    }
    names
}

/// The names that get a value when `expr` is matched against one.
pub(super) fn matched_names(expr: &ast::Expr) -> Vec<&str> {
    match &expr.kind {
        ExprKind::Variable(name) => vec![name],
        ExprKind::Call(call) if call.name.text != "as" => Vec::new(),
        ExprKind::Call(_) | ExprKind::Record(_) => {
            expr.operands().iter().flat_map(matched_names).collect()
        }
        _ => Vec::new(),
    }
}

/// Adds to `bound` the names that `premises` bind, taking every aggregate to have a value.
pub(super) fn bind_names<'a>(premises: &[Premise<'a>], bound: &mut Names<'a>) {
    // Each pass but the last binds a name.
    loop {
        let before = bound.len();
        for premise in premises {
            match premise.test {
                Test::Atom(call) if !premise.negated => {
                    bound.extend(call.args.iter().flat_map(matched_names))
                }
                Test::Compare(Comparator::Equal, left, right) if !premise.negated => {
                    for (side, value) in [(left, right), (right, left)] {
                        if names_in([value]).is_subset(bound) {
                            bound.extend(matched_names(side));
                        }
                    }
                }
                _ => {}
            }
        }
        if bound.len() == before {
            return;
        }
    }
}
