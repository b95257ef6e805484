//! Telling times and durations from other numbers, so that they print as what they are.

use crate::functor::Functor;
use crate::program::{AggregateFunction, Column, Expr, Literal, Program, Term};
use crate::value::{Type, Word};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Plain,
    /// Microseconds since 1970, UTC.
    Time,
    /// Microseconds.
    Duration,
}

impl Unit {
    fn named(name: &str) -> Self {
        [Self::Time, Self::Duration]
            .into_iter()
            .find(|u| u.name() == Some(name))
            .unwrap_or_default()
    }

    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Plain => None,
            Self::Time => Some("Time"),
            Self::Duration => Some("Duration"),
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self == Self::Plain { other } else { self }
    }
}

impl Column {
    pub fn unit(&self) -> Unit {
        if self.ty == Type::Number { Unit::named(&self.type_name) } else { Unit::Plain }
    }
}

impl Expr {
    /// Given the unit of each variable and constant.
    pub(crate) fn unit(&self, units: &[Unit], constants: Constants<'_>) -> Unit {
        let (functor, args) = match self {
            Self::Variable(variable) => return units[*variable],
            Self::Constant(word) => return constants(*word),
            Self::Call(functor, _, args) => (functor, args),
        };
        let args: Vec<Unit> = args.iter().map(|arg| arg.unit(units, constants)).collect();
        match (functor, &args[..]) {
            (Functor::Host(host), _) => {
                host.result_name.as_deref().map_or(Unit::Plain, Unit::named)
            }
            (Functor::Subtract, [_, Unit::Time]) => Unit::Duration,
            (Functor::Add, [_, Unit::Time]) => Unit::Time,
            (Functor::Add | Functor::Subtract | Functor::Min | Functor::Max, _)
            | (Functor::Abs | Functor::Negate, _) => args.into_iter().fold(Unit::Plain, Unit::or),
            _ => Unit::Plain,
        }
    }
}

/// The unit of each of the `count` variables of a rule, as far as its body shows.
pub fn variable_units(program: &Program, body: &[Literal], count: usize) -> Vec<Unit> {
    units_with(program, body, count, &|_| Unit::Plain)
}

/// The unit of a constant, which only the compiler knows.
type Constants<'c> = &'c dyn Fn(Word) -> Unit;

pub(crate) fn units_with(
    program: &Program,
    body: &[Literal],
    count: usize,
    constants: Constants<'_>,
) -> Vec<Unit> {
    let mut units = vec![Unit::Plain; count];
    // A unit is only ever set once, so this ends.
    while learn(program, body, constants, &mut units) {}
    units
}

fn learn(
    program: &Program,
    body: &[Literal],
    constants: Constants<'_>,
    units: &mut [Unit],
) -> bool {
    let before = units.to_vec();
    let atoms = body.iter().filter_map(Literal::positive);
    for atom in atoms {
        for (term, column) in atom.args.iter().zip(&program.relations[atom.relation].columns) {
            if let Term::Variable(variable) = *term {
                units[variable] = units[variable].or(column.unit());
            }
        }
    }
    for literal in body {
        match literal {
            Literal::Comparison(one) => {
                for (side, value) in [(&one.left, &one.right), (&one.right, &one.left)] {
                    if let Expr::Variable(variable) = *side {
                        units[variable] = units[variable].or(value.unit(units, constants));
                    }
                }
            }
            Literal::Range(range) => {
                units[range.result] = units[range.result].or(range.from.unit(units, constants))
            }
            Literal::Aggregate(one) => {
                learn(program, &one.body, constants, units);
                if let Some(target) =
                    one.target.as_ref().filter(|_| one.function != AggregateFunction::Mean)
                {
                    units[one.result] = units[one.result].or(target.unit(units, constants));
                }
            }
            Literal::Positive(_) | Literal::Negative(_) => {}
        }
    }
    units != before
}
