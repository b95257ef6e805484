//! Pairs of a batch's row and a stored row: a join's result before any value is copied.

use crate::engine::plan::{Check, Reads};
use crate::engine::store::{Cell, Column, Frame, Order, Span, with_cells};
use crate::program::Comparator;

/// Short spans are written this many pairs at a time, whatever their length, so that the loop's
/// branches do not depend on it. What is written past the end is overwritten or ignored.
const STRIDE: usize = 8;

/// Evaluates an expression with `$holds` as a comparator's test on sort keys, compiled for each.
macro_rules! with_comparator {
    ($comparator:expr, $holds:ident => $body:expr) => {
        with_comparator!($comparator, $holds => $body;
            Equal ==, NotEqual !=, Less <, LessOrEqual <=, Greater >, GreaterOrEqual >=)
    };
    ($comparator:expr, $holds:ident => $body:expr; $($name:ident $operator:tt),*) => {
        match $comparator {
            $(Comparator::$name => {
                let $holds = |a: u64, b: u64| a $operator b;
                $body
            })*
        }
    };
}
pub(super) use with_comparator;

#[derive(Default)]
pub(super) struct Matches {
    parents: Vec<u32>,
    positions: Vec<u32>,
    len: usize,
}

impl Matches {
    /// Empties it, with room for `capacity` pairs.
    #[inline]
    pub fn reset(&mut self, capacity: usize) {
        if self.parents.len() < capacity + STRIDE {
            self.parents.resize(capacity + STRIDE, 0);
            self.positions.resize(capacity + STRIDE, 0);
        }
        self.len = 0;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The batch's rows, in ascending order.
    pub fn parents(&self) -> &[u32] {
        &self.parents[..self.len]
    }

    pub fn positions(&self) -> &[u32] {
        &self.positions[..self.len]
    }

    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, parent: usize, position: usize) {
        self.parents[self.len] = parent as u32;
        self.positions[self.len] = position as u32;
        self.len += usize::from(wanted);
    }

    /// Pairs each span from `parent` on with its positions, until there are `capacity` pairs. Takes
    /// what it pairs out of the spans, and returns the first that may have more.
    #[inline]
    pub fn fill(&mut self, spans: &mut [Span], mut parent: usize, capacity: usize) -> usize {
        let (parents, positions) = (self.parents.as_mut_slice(), self.positions.as_mut_slice());
        let mut len = self.len;
        while let Some(span) = spans.get_mut(parent) {
            let taken = (span.len as usize).min(capacity - len);
            let mut done = 0;
            loop {
                let first = span.start.wrapping_add(done as u32);
                let next: [u32; STRIDE] = std::array::from_fn(|i| first.wrapping_add(i as u32));
                parents[len + done..][..STRIDE].fill(parent as u32);
                positions[len + done..][..STRIDE].copy_from_slice(&next);
                done += STRIDE;
                if done >= taken {
                    break;
                }
            }
            len += taken;
            if taken < span.len as usize {
                *span = Span { start: span.start + taken as u32, len: span.len - taken as u32 };
                break;
            }
            parent += 1;
        }
        self.len = len;
        parent
    }

    /// [`Matches::fill`] with only the pairs that pass a check, which is quicker than a second pass
    /// when spans are long. It looks at no more than a few times `capacity` rows.
    pub fn fill_checked(
        &mut self,
        spans: &mut [Span],
        mut parent: usize,
        capacity: usize,
        check: &Check,
        (columns, frame): (&[Column], &Frame),
    ) -> usize {
        let (operands, order) = (frame.column(check.operand), Order::of(check.ty));
        let mut patience = 16 * capacity;
        while let Some(span) = spans.get_mut(parent)
            && self.len * 8 < capacity * 7
            && patience > 0
        {
            let taken = (span.len as usize).min(capacity - self.len);
            let (start, operand) = (span.start, order.key(operands[parent]));
            let positions = &mut self.positions[self.len..][..taken];
            let kept = with_cells!(&columns[check.column], cells => {
                let keys = cells[start as usize..][..taken].iter().map(|cell| order.key(cell.word()));
                with_comparator!(check.comparator, holds => keys.zip(start..).fold(0, |kept, (key, position)| {
                    positions[kept] = position;
                    kept + usize::from(holds(key, operand))
                }))
            });
            self.parents[self.len..][..kept].fill(parent as u32);
            self.len += kept;
            patience = patience.saturating_sub(taken);
            *span = Span { start: start + taken as u32, len: span.len - taken as u32 };
            parent += usize::from(span.len == 0);
        }
        parent
    }

    /// Drops the pairs from `from` on that fail any check.
    pub fn check(&mut self, from: usize, checks: &[Check], columns: &[Column], frame: &Frame) {
        for check in checks {
            let (operands, order) = (frame.column(check.operand), Order::of(check.ty));
            with_cells!(&columns[check.column], cells => with_comparator!(check.comparator, holds => {
                let cells = cells.as_slice();
                self.retain(from, |parent, position| {
                    holds(order.key(cells[position].word()), order.key(operands[parent]))
                })
            }));
        }
    }

    /// Drops the pairs from `from` on, of a row and a position, that fail a test.
    #[inline(always)]
    pub fn retain(&mut self, from: usize, keep: impl Fn(usize, usize) -> bool) {
        let (parents, positions) = (&mut self.parents[..self.len], &mut self.positions[..self.len]);
        let mut kept = from;
        for pair in from..parents.len() {
            let (parent, position) = (parents[pair], positions[pair]);
            (parents[kept], positions[kept]) = (parent, position);
            kept += usize::from(keep(parent as usize, position as usize));
        }
        self.len = kept;
    }

    /// Binds the variables that `reads` takes from the stored rows.
    #[inline]
    pub fn bind(&self, reads: &Reads, columns: &[Column], frame: &mut Frame) {
        for &(column, variable) in &reads.binds {
            columns[column].gather(self.positions(), &mut frame.columns[variable]);
        }
    }
}
