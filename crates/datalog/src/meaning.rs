//! What comparisons, ranges and aggregates compute, stated once for every evaluator.

use std::cmp::Ordering;

use smallvec::SmallVec;

use crate::program::{AggregateFunction, Comparator, Expr, Range, VariableId};
use crate::symbols::Symbols;
use crate::value::{Type, Word, from_float, from_number, to_float, to_number};

impl Comparator {
    #[inline]
    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Self::Equal => ordering.is_eq(),
            Self::NotEqual => ordering.is_ne(),
            Self::Less => ordering.is_lt(),
            Self::LessOrEqual => ordering.is_le(),
            Self::Greater => ordering.is_gt(),
            Self::GreaterOrEqual => ordering.is_ge(),
        }
    }

    #[inline]
    pub fn holds(self, ty: Type, a: Word, b: Word, symbols: &Symbols) -> bool {
        self.accepts(ty.compare(a, b, symbols))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }
}

impl Expr {
    /// `None` if a variable is unbound or a functor has no value.
    pub fn value(&self, bindings: &[Option<Word>], symbols: &Symbols) -> Option<Word> {
        match self {
            Self::Variable(variable) => bindings[*variable],
            Self::Constant(word) => Some(*word),
            Self::Call(functor, ty, args) => {
                let args = args.iter().map(|arg| arg.value(bindings, symbols));
                functor.apply(*ty, &args.collect::<Option<SmallVec<[Word; 4]>>>()?, symbols)
            }
        }
    }

    /// Whether `test` holds of every variable in it.
    pub fn all_variables(&self, test: &mut impl FnMut(VariableId) -> bool) -> bool {
        match self {
            Self::Variable(variable) => test(*variable),
            Self::Constant(_) => true,
            Self::Call(_, _, args) => args.iter().all(|arg| arg.all_variables(test)),
        }
    }
}

impl Range {
    /// None if a bound has no value.
    pub fn values(
        &self,
        bindings: &[Option<Word>],
        symbols: &Symbols,
    ) -> impl Iterator<Item = Word> {
        let value = |expr: &Expr| expr.value(bindings, symbols);
        let step = self.step.as_ref().map(value);
        let ends = value(&self.from).zip(value(&self.to)).filter(|_| step != Some(None));
        ends.into_iter().flat_map(move |(from, to)| range_values(self.ty, from, to, step.flatten()))
    }
}

/// The values of `range(from, to, step)`: from `from` up or down to `to`, which is left out.
///
/// With no step, it goes by one toward `to`. A step of zero gives `from` alone.
pub fn range_values(
    ty: Type,
    from: Word,
    to: Word,
    step: Option<Word>,
) -> impl Iterator<Item = Word> {
    let order = move |a, b| ty.sort_key(a).cmp(&ty.sort_key(b));
    let side = order(from, to);
    let leads_away = step.is_some_and(|step| order(step, 0) == side);
    let first = (side.is_ne() && !leads_away).then_some(from);
    let unit: i64 = if side.is_lt() { 1 } else { -1 };
    std::iter::successors(first, move |&value| {
        let next = match (ty, step) {
            (Type::Float, _) => from_float(to_float(value) + step.map_or(unit as f64, to_float)),
            (Type::Number, _) => {
                from_number(to_number(value).checked_add(step.map_or(unit, to_number))?)
            }
            (_, Some(step)) => value.checked_add(step)?,
            (_, None) => value.checked_add_signed(unit)?,
        };
        // A step too small to move a float ends the range too.
        (order(value, next) == side && order(next, to) == side).then_some(next)
    })
}

impl AggregateFunction {
    /// Folds one value of type `ty` for each match. The order of `values` does not matter.
    pub fn fold(self, ty: Type, values: &mut [Word], symbols: &Symbols) -> Option<Word> {
        let order = |a: &Word, b: &Word| ty.compare(*a, *b, symbols);
        let count = values.len();
        let whole_sum = |values: &[Word]| -> i128 {
            let signed = ty == Type::Number;
            values.iter().map(|&v| if signed { to_number(v).into() } else { i128::from(v) }).sum()
        };
        let float = |value: f64| (!value.is_nan()).then(|| from_float(value));
        match (self, ty) {
            (Self::Count, _) => Some(count as Word),
            (Self::Min, _) => values.iter().copied().min_by(order),
            (Self::Max, _) => values.iter().copied().max_by(order),
            (Self::Sum, Type::Float) => float(ascending_sum(values)),
            (Self::Sum, Type::Number) => {
                Some(whole_sum(values).clamp(i64::MIN.into(), i64::MAX.into()) as Word)
            }
            (Self::Sum, _) => Some(whole_sum(values) as Word),
            (Self::Mean, Type::Float) => float(ascending_sum(values) / count as f64),
            (Self::Mean, _) => float(whole_sum(values) as f64 / count as f64),
        }
    }
}

fn ascending_sum(floats: &mut [Word]) -> f64 {
    floats.sort_unstable_by_key(|&word| Type::Float.sort_key(word));
    floats.iter().map(|&word| to_float(word)).sum()
}
