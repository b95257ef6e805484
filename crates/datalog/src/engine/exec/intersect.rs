//! The values that two sorted lists share, at a cost that follows the shorter list.
//!
//! This is what keeps a cyclic join from enumerating the paths through a hub that never close.

use super::join::{find, warm};
use super::machine::{Buffers, Rest};
use super::matches::Matches;
use crate::engine::guard::Flow;
use crate::engine::plan::Intersect;
use crate::engine::store::{Cell, Column, Frame, with_cells};
use crate::program::VariableId;

pub(super) fn run(
    rest: &mut Rest<'_>,
    step: &Intersect,
    carry: &[VariableId],
    frame: &Frame,
    buffers: &mut Buffers,
) -> Flow {
    let Buffers { frame: out, matches, codes, spans: [left_spans, right_spans], .. } = buffers;
    let [(left, left_column), (right, right_column)] = &step.sides;
    let left = &find(rest.context, left, frame, codes, left_spans)[*left_column];
    let right = &find(rest.context, right, frame, codes, right_spans)[*right_column];
    with_cells!(left, cells => warm(left_spans, cells));
    with_cells!(right, cells => warm(right_spans, cells));

    let (batch, mut parent) = (rest.context.batch, 0);
    while parent < frame.len && rest.wants_more()? {
        matches.reset(batch);
        with_cells!(left, left => with_cells!(right, right => {
            while parent < frame.len && matches.len() < batch {
                let (a, b) = (left_spans[parent].range(), right_spans[parent].range());
                let mut lists = Lists { left, a, right, b };
                if lists.intersect(parent, matches, batch) {
                    parent += 1;
                } else {
                    for (span, rest) in [(&mut left_spans[parent], lists.a), (&mut right_spans[parent], lists.b)] {
                        (span.start, span.len) = (rest.start as u32, rest.len() as u32);
                    }
                }
            }
        }));
        out.gather(frame, matches.parents(), carry);
        left.gather(matches.positions(), &mut out.columns[step.variable]);
        rest.run(out)?;
    }
    Ok(())
}

/// What is left of two strictly ascending lists.
struct Lists<'a, L, R> {
    left: &'a [L],
    a: std::ops::Range<usize>,
    right: &'a [R],
    b: std::ops::Range<usize>,
}

impl<L: Cell, R: Cell> Lists<'_, L, R> {
    /// Adds the left positions of shared values. False if `matches` filled up first.
    #[inline]
    fn intersect(&mut self, parent: usize, matches: &mut Matches, capacity: usize) -> bool {
        // Each search starts afresh instead of where the last one ended, which lets the processor
        // overlap them.
        if self.a.len() <= self.b.len() {
            let long = &self.right[self.b.clone()];
            while matches.len() < capacity
                && let Some(a) = self.a.next()
            {
                matches.push_if(search(long, self.left[a].word()).0, parent, a);
            }
            self.a.is_empty()
        } else {
            let long = &self.left[self.a.clone()];
            while matches.len() < capacity
                && let Some(b) = self.b.next()
            {
                let (found, place) = search(long, self.right[b].word());
                matches.push_if(found, parent, self.a.start + place);
            }
            self.b.is_empty()
        }
    }
}

/// Whether a list that is not empty holds `word`, and if so where.
#[inline(always)]
fn search<C: Cell>(cells: &[C], word: u64) -> (bool, usize) {
    let place = cells.partition_point(|cell| cell.word() < word).min(cells.len() - 1);
    (cells[place].word() == word, place)
}
