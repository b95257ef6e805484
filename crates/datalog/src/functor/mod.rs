//! Functors: the pure functions that expressions can call.
//!
//! None of them panics. `number` arithmetic saturates, so that the open end of an interval stays
//! open when a duration is added to it; `unsigned` arithmetic wraps. A division by zero, or a float
//! that would be NaN, has no value.

mod host;
mod round;
pub(crate) mod signature;
mod text;

use std::sync::Arc;

use crate::record::Shape;
use crate::symbols::Symbols;
use crate::value::{Type, Word, from_float, from_number, to_float, to_number};
pub use host::{HostFunctor, Value};
pub use round::round;
pub use text::pattern_error;
pub(crate) use text::{read_float, read_whole};

#[derive(Clone, Debug, PartialEq)]
pub enum Functor {
    /// On symbols, joins them.
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Negate,
    Abs,
    BitAnd,
    BitOr,
    BitXor,
    BitNot,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    And,
    Or,
    Xor,
    Not,
    /// Of one or more arguments.
    Min,
    Max,
    Floor,
    Ceil,
    /// With or without a number of digits.
    Round,
    Sqrt,
    Exp,
    Log,
    ToNumber,
    ToUnsigned,
    ToFloat,
    ToString,
    /// Of any number of arguments.
    Cat,
    Strlen,
    Substr,
    Lower,
    Upper,
    Ord,
    /// `match(pattern, text)`, as 1 or 0.
    Match,
    /// `contains(part, text)`, as 1 or 0.
    Contains,
    /// The record of its arguments.
    Pack(Arc<Shape>),
    /// One field of a record, which has no value for a record of another form.
    Field(Arc<Shape>, u32),
    Host(Arc<HostFunctor>),
}

impl Functor {
    /// `ty` is the type of the first argument. `None` where the result is undefined.
    #[inline(always)]
    pub fn apply(&self, ty: Type, args: &[Word], symbols: &Symbols) -> Option<Word> {
        match (self, ty) {
            (Self::Host(host), _) => host.call(args, symbols),
            (Self::Pack(shape), _) => Some(symbols.pack(shape, args)),
            (Self::Field(shape, at), _) => {
                let record = symbols.record(*args.first()?)?;
                record.fields.get(*at as usize).copied().filter(|_| record.shape == *shape)
            }
            (Self::Min, _) => args.iter().copied().min_by(|&a, &b| ty.compare(a, b, symbols)),
            (Self::Max, _) => args.iter().copied().max_by(|&a, &b| ty.compare(a, b, symbols)),
            (Self::ToString, _) => Some(text::spell(ty, *args.first()?, symbols)),
            (_, Type::Number) => self.on_numbers(args),
            (_, Type::Unsigned) => self.on_unsigned(args),
            (_, Type::Float) => self.on_floats(args),
            (_, Type::Symbol) => text::apply(self, args, symbols),
        }
    }

    #[inline(always)]
    fn on_numbers(&self, args: &[Word]) -> Option<Word> {
        let a = to_number(*args.first()?);
        let b = args.get(1).map_or(0, |&word| to_number(word));
        Some(from_number(match self {
            Self::Add => a.saturating_add(b),
            Self::Subtract => a.saturating_sub(b),
            Self::Multiply => a.saturating_mul(b),
            Self::Divide | Self::Remainder if b == 0 => return None,
            Self::Divide => a.saturating_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::Power => whole_power(a, b)?,
            Self::Negate => a.saturating_neg(),
            Self::Abs => a.saturating_abs(),
            Self::ShiftRight => a >> (b & 63),
            Self::ToFloat => return Some(from_float(a as f64)),
            _ => return self.on_unsigned(args),
        }))
    }

    /// Also everything that treats a `number` as mere bits.
    #[inline]
    fn on_unsigned(&self, args: &[Word]) -> Option<Word> {
        let (a, b) = (*args.first()?, args.get(1).copied().unwrap_or(0));
        Some(match self {
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide => a.checked_div(b)?,
            Self::Remainder => a.checked_rem(b)?,
            Self::Power => wrapping_power(a, b),
            Self::BitAnd => a & b,
            Self::BitOr => a | b,
            Self::BitXor => a ^ b,
            Self::BitNot => !a,
            Self::ShiftLeft => a << (b & 63),
            Self::ShiftRight | Self::ShiftRightUnsigned => a >> (b & 63),
            Self::And => Word::from(a != 0 && b != 0),
            Self::Or => Word::from(a != 0 || b != 0),
            Self::Xor => Word::from((a != 0) != (b != 0)),
            Self::Not => Word::from(a == 0),
            Self::Abs | Self::ToNumber | Self::ToUnsigned | Self::Ord => a,
            Self::ToFloat => from_float(a as f64),
            _ => return None,
        })
    }

    #[inline(always)]
    fn on_floats(&self, args: &[Word]) -> Option<Word> {
        let (first, second) = (*args.first()?, args.get(1).copied().unwrap_or(0));
        let (a, b) = (to_float(first), to_float(second));
        let result = match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide if b == 0.0 => return None,
            Self::Divide => a / b,
            Self::Remainder => a % b,
            Self::Power => a.powf(b),
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Floor => a.floor(),
            Self::Ceil => a.ceil(),
            Self::Round => round(a, u32::try_from(to_number(second)).ok()?),
            Self::Sqrt => a.sqrt(),
            Self::Exp => a.exp(),
            Self::Log if a == 0.0 => return None,
            Self::Log => a.ln(),
            Self::ToFloat => a,
            Self::ToNumber => return (!a.is_nan()).then_some(from_number(a as i64)),
            Self::ToUnsigned => return (!a.is_nan()).then_some(a as u64),
            Self::Ord => return Some(first),
            _ => return None,
        };
        (!result.is_nan()).then(|| from_float(result))
    }
}

/// `base ^ exponent`, cut toward zero.
fn whole_power(base: i64, exponent: i64) -> Option<i64> {
    match (base, exponent) {
        (0, ..0) => None,
        (1 | -1, ..0) => Some(if exponent % 2 == 0 { 1 } else { base }),
        (_, ..0) => Some(0),
        // Past 64, only the exponent's parity can still change the result.
        _ => Some(base.saturating_pow(exponent.min(64 + exponent % 2) as u32)),
    }
}

fn wrapping_power(base: u64, exponent: u64) -> u64 {
    let high = base.wrapping_pow(1 << 16).wrapping_pow(1 << 16);
    high.wrapping_pow((exponent >> 32) as u32).wrapping_mul(base.wrapping_pow(exponent as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(functor: Functor, a: i64, b: i64) -> Option<i64> {
        let args = [from_number(a), from_number(b)];
        functor.apply(Type::Number, &args, &Symbols::default()).map(to_number)
    }

    #[test]
    fn numbers_saturate() {
        assert_eq!(numbers(Functor::Add, i64::MAX, 1), Some(i64::MAX));
        assert_eq!(numbers(Functor::Subtract, i64::MIN, 1), Some(i64::MIN));
        assert_eq!(numbers(Functor::Divide, i64::MIN, -1), Some(i64::MAX));
        assert_eq!(numbers(Functor::Remainder, i64::MIN, -1), Some(0));
        assert_eq!(numbers(Functor::Power, -2, i64::MAX), Some(i64::MIN));
        assert_eq!(numbers(Functor::Power, -1, -3), Some(-1));
    }

    #[test]
    fn division_by_zero_has_no_value() {
        for ty in [Type::Number, Type::Unsigned, Type::Float] {
            for functor in [Functor::Divide, Functor::Remainder] {
                assert_eq!(functor.apply(ty, &[1, 0], &Symbols::default()), None);
            }
        }
    }
}
