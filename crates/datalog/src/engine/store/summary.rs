//! The least, greatest or total value of any span of a column, in logarithmic time.

use std::ops::Range;

use super::{Cell, Column, Order, with_cells};
use crate::value::{Type, Word, to_number};

const FAN_OUT: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Combine {
    /// Gives a sort key, as does `Greatest`.
    Least(Order),
    Greatest(Order),
    /// Of whole numbers, exactly.
    Total(Type),
}

/// A `number` or an `unsigned`, with room to add up any relation's worth of them.
#[inline]
pub(crate) fn whole(ty: Type, word: Word) -> i128 {
    if ty == Type::Number { to_number(word).into() } else { word.into() }
}

impl Combine {
    #[inline]
    fn cells<C: Cell>(self, cells: &[C]) -> i128 {
        let words = cells.iter().map(|cell| cell.word());
        match self {
            Self::Least(order) => words.fold(u64::MAX, |key, word| key.min(order.key(word))).into(),
            Self::Greatest(order) => words.fold(0, |key, word| key.max(order.key(word))).into(),
            Self::Total(ty) => words.map(|word| whole(ty, word)).sum(),
        }
    }

    fn merge(self, first: i128, rest: &[i128]) -> i128 {
        let rest = rest.iter().copied();
        match self {
            Self::Least(_) => rest.fold(first, i128::min),
            Self::Greatest(_) => rest.fold(first, i128::max),
            Self::Total(_) => first + rest.sum::<i128>(),
        }
    }
}

/// A tree over a column: each value of a level combines a full block of the level below.
#[derive(Debug)]
pub(crate) struct Summary {
    combine: Combine,
    levels: Vec<Vec<i128>>,
}

impl Summary {
    /// For spans of up to `longest` rows.
    pub fn new(combine: Combine, column: &Column, longest: usize) -> Self {
        let mut levels: Vec<Vec<i128>> = Vec::new();
        for _ in 0..longest.max(1).ilog(FAN_OUT) {
            levels.push(match levels.last() {
                None => with_cells!(column, cells => {
                    cells.chunks_exact(FAN_OUT).map(|block| combine.cells(block)).collect()
                }),
                Some(below) => {
                    below.chunks_exact(FAN_OUT).map(|b| combine.merge(b[0], &b[1..])).collect()
                }
            });
        }
        Self { combine, levels }
    }

    #[inline]
    pub fn of(&self, column: &Column, rows: Range<usize>) -> i128 {
        let cells = |rows: Range<usize>| with_cells!(column, c => self.combine.cells(&c[rows]));
        let Some([before, mut blocks, after]) = around_blocks(&rows) else { return cells(rows) };
        let mut value = self.combine.merge(cells(before), &[cells(after)]);
        for level in &self.levels {
            let Some([before, inner, after]) = around_blocks(&blocks) else {
                return self.combine.merge(value, &level[blocks]);
            };
            value = self.combine.merge(self.combine.merge(value, &level[before]), &level[after]);
            blocks = inner;
        }
        value
    }
}

/// What comes before the full blocks of a range, their numbers, and what comes after.
fn around_blocks(range: &Range<usize>) -> Option<[Range<usize>; 3]> {
    let (first, end) = (range.start.div_ceil(FAN_OUT), range.end / FAN_OUT);
    (first < end).then(|| [range.start..first * FAN_OUT, first..end, end * FAN_OUT..range.end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_plain_fold_on_spans_of_every_depth() {
        let cells: Vec<u64> =
            (0..40_000u64).map(|n| n.wrapping_mul(0x9E37_79B9_7F4A_7C15)).collect();
        let (column, order) = (Column::Wide(cells.clone()), Order::of(Type::Number));
        for combine in
            [Combine::Least(order), Combine::Greatest(order), Combine::Total(Type::Number)]
        {
            let summary = Summary::new(combine, &column, cells.len());
            for rows in [0..40_000, 0..32, 31..65, 5..6, 1_000..3_100, 1_024..2_048, 7..39_999] {
                assert_eq!(summary.of(&column, rows.clone()), combine.cells(&cells[rows]));
            }
        }
    }
}
