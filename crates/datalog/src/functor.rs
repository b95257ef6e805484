//! Functors: the pure functions that expressions can call.

use crate::symbols::Symbols;
use crate::value::{Type, Word, from_float, to_float};

#[derive(Clone, Debug)]
pub enum Functor {
    Add,
    Subtract,
}

impl Functor {
    /// `ty` is the type of the first argument. `None` where the result is undefined.
    #[inline]
    pub fn apply(&self, ty: Type, args: &[Word], _symbols: &Symbols) -> Option<Word> {
        Some(match (self, ty, args) {
            (Self::Add, Type::Float, &[a, b]) => from_float(to_float(a) + to_float(b)),
            (Self::Subtract, Type::Float, &[a, b]) => from_float(to_float(a) - to_float(b)),
            (Self::Add, _, &[a, b]) => a.wrapping_add(b),
            (Self::Subtract, _, &[a, b]) => a.wrapping_sub(b),
            _ => return None,
        })
    }
}
