//! One column of values, in the narrowest cells that hold them.

use std::ops::Range;

use crate::value::{Type, Word};

/// Starts narrow, and widens for good when it is given a value of more than 32 bits.
#[derive(Clone, Debug)]
pub(crate) enum Column {
    Narrow(Vec<u32>),
    Wide(Vec<u64>),
}

/// Evaluates an expression on a column's vector, compiling it once for each width.
macro_rules! with_cells {
    ($column:expr, $cells:ident => $body:expr) => {
        match $column {
            Column::Narrow($cells) => $body,
            Column::Wide($cells) => $body,
        }
    };
}
pub(crate) use with_cells;

pub(crate) trait Cell: Copy + Default + Send + Sync {
    fn word(self) -> Word;
    /// `word` must fit.
    fn of(word: Word) -> Self;
}

impl Cell for u32 {
    #[inline(always)]
    fn word(self) -> Word {
        self.into()
    }

    #[inline(always)]
    fn of(word: Word) -> Self {
        word as u32
    }
}

impl Cell for u64 {
    #[inline(always)]
    fn word(self) -> Word {
        self
    }

    #[inline(always)]
    fn of(word: Word) -> Self {
        word
    }
}

impl Default for Column {
    fn default() -> Self {
        Self::Narrow(Vec::new())
    }
}

impl Column {
    /// An empty column for values whose set bits are all in `mask`.
    pub fn with_capacity(mask: Word, rows: usize) -> Self {
        match u32::try_from(mask) {
            Ok(_) => Self::Narrow(Vec::with_capacity(rows)),
            Err(_) => Self::Wide(Vec::with_capacity(rows)),
        }
    }

    pub fn len(&self) -> usize {
        with_cells!(self, cells => cells.len())
    }

    pub fn cell_bytes(&self) -> usize {
        match self {
            Self::Narrow(_) => 4,
            Self::Wide(_) => 8,
        }
    }

    pub fn bytes(&self) -> usize {
        self.len() * self.cell_bytes()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Word {
        with_cells!(self, cells => cells[row].word())
    }

    /// Appends `words`, whose set bits are all in `mask`.
    #[inline]
    pub fn extend(&mut self, words: impl Iterator<Item = Word>, mask: Word) {
        if mask > u32::MAX.into() {
            self.widen();
        }
        match self {
            Self::Narrow(cells) => cells.extend(words.map(u32::of)),
            Self::Wide(cells) => cells.extend(words),
        }
    }

    /// Appends `other`, whose set bits are all in `mask`.
    pub fn append(&mut self, other: &Self, mask: Word) {
        with_cells!(other, cells => self.extend(cells.iter().map(|cell| cell.word()), mask));
    }

    fn widen(&mut self) {
        if let Self::Narrow(cells) = self {
            let mut wide = Vec::with_capacity(cells.capacity());
            wide.extend(cells.iter().map(|cell| cell.word()));
            *self = Self::Wide(wide);
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Narrow(cells) => {
                Self::Narrow(rows.iter().map(|&row| cells[row as usize]).collect())
            }
            Self::Wide(cells) => Self::Wide(rows.iter().map(|&row| cells[row as usize]).collect()),
        }
    }

    /// Replaces `out` by a run of this column.
    #[inline]
    pub fn load(&self, rows: Range<usize>, out: &mut Vec<Word>) {
        out.clear();
        with_cells!(self, cells => out.extend(cells[rows].iter().map(|cell| cell.word())));
    }

    /// Replaces `out` by the values at `rows`.
    #[inline]
    pub fn gather(&self, rows: &[u32], out: &mut Vec<Word>) {
        out.clear();
        with_cells!(self, cells => {
            let cells = cells.as_slice();
            out.extend(rows.iter().map(|&row| cells[row as usize].word()));
        });
    }
}

/// [`Type::sort_key`] without its branches, for inner loops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Order {
    flip: u64,
    flip_if_negative: u64,
}

impl Order {
    /// The order of the bits themselves.
    pub const RAW: Self = Self { flip: 0, flip_if_negative: 0 };

    pub fn of(ty: Type) -> Self {
        const SIGN: u64 = 1 << 63;
        match ty {
            Type::Unsigned | Type::Symbol => Self::RAW,
            Type::Number => Self { flip: SIGN, flip_if_negative: 0 },
            Type::Float => Self { flip: SIGN, flip_if_negative: !SIGN },
        }
    }

    #[inline(always)]
    pub fn key(self, word: Word) -> u64 {
        word ^ self.flip ^ ((word as i64 >> 63) as u64 & self.flip_if_negative)
    }

    /// The inverse of [`Order::key`].
    pub fn word(self, key: u64) -> Word {
        self.key(key ^ self.flip) ^ self.flip
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::from_float;

    #[test]
    fn order_is_the_sort_key_and_can_be_undone() {
        for ty in [Type::Number, Type::Unsigned, Type::Float] {
            for word in [0, 1, u64::MAX, 1 << 63, from_float(-2.5), from_float(2.5)] {
                assert_eq!(Order::of(ty).key(word), ty.sort_key(word));
                assert_eq!(Order::of(ty).word(ty.sort_key(word)), word);
            }
        }
    }
}
