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
            Type::Symbol if a != b => symbols.text(a).cmp(symbols.text(b)),
            _ => self.sort_key(a).cmp(&self.sort_key(b)),
        }
    }
}

impl Type {
    pub const ALL: [Type; 4] = [Type::Number, Type::Unsigned, Type::Float, Type::Symbol];

    pub fn name(self) -> &'static str {
        match self {
            Type::Number => "number",
            Type::Unsigned => "unsigned",
            Type::Float => "float",
            Type::Symbol => "symbol",
        }
    }
}

/// The types that an expression could still have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TypeSet(u8);

impl TypeSet {
    pub const ANY: Self = Self::of(&Type::ALL);
    /// Records and algebraic data types, which are symbols only to the engine.
    pub const RECORD: Self = Self(1 << Type::ALL.len());
    pub const ANY_OR_RECORD: Self = Self(Self::ANY.0 | Self::RECORD.0);
    pub const NUMERIC: Self = Self::of(&[Type::Number, Type::Unsigned, Type::Float]);
    pub const SIGNED: Self = Self::of(&[Type::Number, Type::Float]);
    pub const WHOLE: Self = Self::of(&[Type::Number, Type::Unsigned]);

    pub const fn of(types: &[Type]) -> Self {
        match types {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    /// `None` if they have no type in common.
    pub fn meet(self, other: Self) -> Option<Self> {
        Some(Self(self.0 & other.0)).filter(|common| common.0 != 0)
    }

    pub fn members(self) -> impl Iterator<Item = Type> {
        Type::ALL.into_iter().filter(move |&ty| self.0 & 1 << ty as u8 != 0)
    }
}
