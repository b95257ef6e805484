//! Which variables a literal needs, and which it gives.

use crate::functor::Functor;
use crate::program::{Atom, Comparator, Expr, Literal, Term, VariableId};
use crate::value::Word;

impl Term {
    pub fn constant(self) -> Option<Word> {
        if let Self::Constant(word) = self { Some(word) } else { None }
    }

    /// `None` for `_` and for an unbound variable.
    pub fn value(self, bindings: &[Option<Word>]) -> Option<Word> {
        if let Self::Variable(variable) = self { bindings[variable] } else { self.constant() }
    }
}

impl Atom {
    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.args.iter().filter_map(|term| match term {
            Term::Variable(variable) => Some(*variable),
            _ => None,
        })
    }

    /// The known value of each column.
    pub fn pattern(&self, bindings: &[Option<Word>]) -> Vec<Option<Word>> {
        self.args.iter().map(|term| term.value(bindings)).collect()
    }

    /// `bindings`, extended so that this atom is `row`, if they can be.
    pub fn matched(&self, row: &[Word], bindings: &[Option<Word>]) -> Option<Vec<Option<Word>>> {
        let pairs = || self.args.iter().zip(row);
        if pairs().any(|(term, word)| term.value(bindings).is_some_and(|known| known != *word)) {
            return None;
        }
        let mut extended = bindings.to_vec();
        let agrees = pairs().all(|(term, &word)| match term {
            Term::Variable(variable) => *extended[*variable].get_or_insert(word) == word,
            _ => true,
        });
        agrees.then_some(extended)
    }
}

impl Expr {
    pub fn variables(&self) -> Vec<VariableId> {
        let mut variables = Vec::new();
        self.all_variables(&mut |variable| {
            variables.push(variable);
            true
        });
        variables
    }
}

impl Literal {
    pub fn positive(&self) -> Option<&Atom> {
        if let Self::Positive(atom) = self { Some(atom) } else { None }
    }

    /// The variable that stands for a record, if this only builds that or takes it apart.
    pub fn record_part(&self, is_named: impl Fn(VariableId) -> bool) -> Option<VariableId> {
        let Self::Comparison(one) = self else { return None };
        match (&one.left, &one.right) {
            (Expr::Call(Functor::Field(..), _, whole), _) => whole.first()?.variables().pop(),
            (&Expr::Variable(whole), Expr::Call(Functor::Pack(_), ..)) => {
                (one.comparator == Comparator::Equal && !is_named(whole)).then_some(whole)
            }
            _ => None,
        }
    }

    /// With repeats, and without those local to an aggregate. All are bound once it has run.
    pub fn variables(&self) -> Vec<VariableId> {
        match self {
            Self::Positive(atom) | Self::Negative(atom) => atom.variables().collect(),
            Self::Comparison(one) => [one.left.variables(), one.right.variables()].concat(),
            Self::Range(range) => {
                let bounds = [&range.from, &range.to].into_iter().chain(&range.step);
                bounds.flat_map(Expr::variables).chain([range.result]).collect()
            }
            Self::Aggregate(aggregate) => [&aggregate.outer[..], &[aggregate.result]].concat(),
        }
    }

    /// Whether it can run once the variables that pass `bound` have values.
    pub fn is_ready(&self, mut bound: impl FnMut(VariableId) -> bool) -> bool {
        let mut known = |expr: &Expr| expr.all_variables(&mut bound);
        match self {
            Self::Positive(_) => true,
            Self::Negative(atom) => atom.variables().all(bound),
            Self::Comparison(one) => {
                let takes = |side: &Expr| {
                    one.comparator == Comparator::Equal && matches!(side, Expr::Variable(_))
                };
                match (known(&one.left), known(&one.right)) {
                    (true, true) => true,
                    (true, false) => takes(&one.right),
                    (false, true) => takes(&one.left),
                    (false, false) => false,
                }
            }
            Self::Range(range) => {
                [&range.from, &range.to].into_iter().chain(&range.step).all(known)
            }
            Self::Aggregate(aggregate) => aggregate.outer.iter().copied().all(bound),
        }
    }
}

/// Marks in `bound` every variable that `body` can bind.
pub fn bind_all(body: &[Literal], bound: &mut [bool]) {
    let mut waiting: Vec<&Literal> = body.iter().collect();
    while let Some(at) = waiting.iter().position(|literal| literal.is_ready(|v| bound[v])) {
        for variable in waiting.remove(at).variables() {
            bound[variable] = true;
        }
    }
}

/// For each of `count` variables, the constant that a premise such as `x = 3` holds it to.
pub fn constants(body: &[Literal], count: usize) -> Vec<Option<Word>> {
    let mut constants = vec![None; count];
    for literal in body {
        if let Literal::Comparison(one) = literal
            && one.comparator == Comparator::Equal
            && let (Expr::Variable(variable), Expr::Constant(word))
            | (Expr::Constant(word), Expr::Variable(variable)) = (&one.left, &one.right)
        {
            constants[*variable] = Some(*word);
        }
    }
    constants
}
