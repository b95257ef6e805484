//! Values: 64 untagged bits, read according to the type of their column.

use std::cmp::Ordering;

/// A number's two's complement, an unsigned, a float's bits or a symbol's id.
///
/// Equal values have equal words, so joins never need the type.
pub type Word = u64;

/// The four primitive types. Declared subtypes and unions reduce to these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Number,
    Unsigned,
    Float,
    Symbol,
}

#[inline]
pub fn from_number(number: i64) -> Word {
    number as Word
}

#[inline]
pub fn to_number(word: Word) -> i64 {
    word as i64
}

/// Both zeros become one word, as does every NaN.
#[inline]
pub fn from_float(float: f64) -> Word {
    if float.is_nan() { f64::NAN.to_bits() } else { (float + 0.0).to_bits() }
}

#[inline]
pub fn to_float(word: Word) -> f64 {
    f64::from_bits(word)
}

impl Type {
    /// A key whose unsigned order is the values' order. Symbols order by id here, which groups
    /// them but must never show in a result; [`Type::compare`] orders them by text.
    #[inline]
    pub fn sort_key(self, word: Word) -> u64 {
        const SIGN: u64 = 1 << 63;
        match self {
            Type::Unsigned | Type::Symbol => word,
            Type::Number => word ^ SIGN,
            Type::Float if word & SIGN == 0 => word ^ SIGN,
            Type::Float => !word,
        }
    }

    /// The order that rules see.
    #[inline]
    pub fn compare(self, a: Word, b: Word, symbols: &crate::symbols::Symbols) -> Ordering {
        match self {
            Type::Symbol if a != b => symbols.text(a).cmp(&symbols.text(b)),
            _ => self.sort_key(a).cmp(&self.sort_key(b)),
        }
    }
}
