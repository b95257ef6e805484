//! A rule's or an aggregate's body while it is being put in order.

use smallvec::SmallVec;

use super::step::{each_variable, range_ends};
use crate::program::{Atom, Comparator, Comparison, Expr, Literal, Term, VariableId};

/// Which literals are placed, and so which variables are bound and which are still needed.
#[derive(Clone)]
pub(super) struct Body<'a> {
    pub literals: &'a [Literal],
    placed: SmallVec<[bool; 16]>,
    bound: SmallVec<[bool; 32]>,
    /// By variable, its mentions in the outputs and in the literals not yet placed.
    mentions: SmallVec<[u32; 32]>,
}

impl<'a> Body<'a> {
    pub fn new(literals: &'a [Literal], variables: usize, outputs: &[VariableId]) -> Self {
        let mut mentions = SmallVec::from_elem(0, variables);
        outputs.iter().for_each(|&variable| mentions[variable] += 1);
        for literal in literals {
            each_mention(literal, &mut |variable| mentions[variable] += 1);
        }
        let placed = SmallVec::from_elem(false, literals.len());
        Self { literals, placed, bound: SmallVec::from_elem(false, variables), mentions }
    }

    pub fn unplaced(&self) -> impl Iterator<Item = (usize, &'a Literal)> {
        self.literals.iter().enumerate().filter(|&(literal, _)| !self.placed[literal])
    }

    pub fn is_placed(&self, literal: usize) -> bool {
        self.placed[literal]
    }

    /// Marks a literal as placed. What it binds is for the caller to say.
    pub fn place(&mut self, literal: usize) {
        self.placed[literal] = true;
        each_mention(&self.literals[literal], &mut |variable| self.mentions[variable] -= 1);
    }

    pub fn bind(&mut self, variable: VariableId) {
        self.bound[variable] = true;
    }

    pub fn is_bound(&self, variable: VariableId) -> bool {
        self.bound[variable]
    }

    pub fn mentions(&self, variable: VariableId) -> u32 {
        self.mentions[variable]
    }

    pub fn knows(&self, term: Term) -> bool {
        match term {
            Term::Variable(variable) => self.bound[variable],
            Term::Constant(_) => true,
            Term::Any => false,
        }
    }

    pub fn can_compute(&self, expr: &Expr) -> bool {
        expr.all_variables(&mut |variable| self.bound[variable])
    }

    /// The columns of an atom whose values are known.
    pub fn key(&self, atom: &Atom) -> SmallVec<[usize; 4]> {
        (0..atom.args.len()).filter(|&column| self.knows(atom.args[column])).collect()
    }

    /// The variable that an equality can bind now, and its value.
    pub fn assignment<'c>(&self, comparison: &'c Comparison) -> Option<(VariableId, &'c Expr)> {
        let Comparison { comparator: Comparator::Equal, left, right, .. } = comparison else {
            return None;
        };
        [(left, right), (right, left)].into_iter().find_map(|sides| match sides {
            (&Expr::Variable(variable), value)
                if !self.bound[variable] && self.can_compute(value) =>
            {
                Some((variable, value))
            }
            _ => None,
        })
    }

    /// Whether everything that a literal reads is bound.
    pub fn is_ready(&self, literal: &Literal) -> bool {
        match literal {
            Literal::Positive(_) => true,
            Literal::Negative(atom) => variables_of(atom).all(|variable| self.bound[variable]),
            Literal::Comparison(c) => {
                (self.can_compute(&c.left) && self.can_compute(&c.right))
                    || self.assignment(c).is_some()
            }
            Literal::Range(range) => range_ends(range).all(|end| self.can_compute(end)),
            Literal::Aggregate(aggregate) => aggregate.outer.iter().all(|&v| self.bound[v]),
        }
    }

    /// The next literal that is ready and cannot multiply rows, so is best placed at once: tests
    /// first, then assignments, then negations.
    pub fn next_filter(&self) -> Option<usize> {
        let rank = |literal: &Literal| match literal {
            Literal::Comparison(comparison) => {
                Some(u8::from(self.assignment(comparison).is_some()))
            }
            Literal::Range(range) if self.bound[range.result] => Some(0),
            Literal::Negative(_) => Some(2),
            _ => None,
        };
        let ready = self.unplaced().filter(|(_, literal)| self.is_ready(literal));
        ready.filter_map(|(place, literal)| Some((rank(literal)?, place))).min().map(|(_, p)| p)
    }
}

pub(crate) fn variables_of(atom: &Atom) -> impl Iterator<Item = VariableId> + Clone {
    atom.args.iter().filter_map(|term| match *term {
        Term::Variable(variable) => Some(variable),
        _ => None,
    })
}

/// Visits each mention of a variable of the enclosing scope.
pub(crate) fn each_mention(literal: &Literal, visit: &mut impl FnMut(VariableId)) {
    match literal {
        Literal::Positive(atom) | Literal::Negative(atom) => variables_of(atom).for_each(visit),
        Literal::Comparison(comparison) => {
            each_variable(&comparison.left, visit);
            each_variable(&comparison.right, visit);
        }
        Literal::Range(range) => {
            range_ends(range).for_each(|end| each_variable(end, visit));
            visit(range.result);
        }
        Literal::Aggregate(aggregate) => {
            aggregate.outer.iter().copied().chain([aggregate.result]).for_each(visit);
        }
    }
}
