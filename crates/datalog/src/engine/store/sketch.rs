//! A Bloom filter for each key of an index, which rules out most searches with one read.

use super::packing::scatter;
use super::{Cell, Column, Span, with_cells};
use crate::value::Word;

/// Sixteen bits for each position of a column, so a key's span is also the span of its filter. A
/// value sets three bits in one of its span's cells; about one absent value in fifty finds them set.
#[derive(Debug)]
pub(crate) struct Sketch(Vec<u16>);

impl Sketch {
    pub(super) fn new(column: &Column, spans: impl Iterator<Item = Span>) -> Self {
        let mut filter = vec![0; column.len()];
        with_cells!(column, cells => for span in spans {
            for cell in &cells[span.range()] {
                let (place, bits) = locate(span, cell.word());
                filter[place] |= bits;
            }
        });
        Self(filter)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }

    /// `span` must be all the rows of a key.
    #[inline(always)]
    pub fn may_hold(&self, span: Span, word: Word) -> bool {
        let (place, bits) = locate(span, word);
        self.0[place] & bits == bits
    }
}

#[inline(always)]
fn locate(span: Span, word: Word) -> (usize, u16) {
    let hash = scatter(word);
    let place = u64::from(span.start) + (((hash >> 32) * u64::from(span.len)) >> 32);
    let bit = |shift: u32| 1 << ((hash >> shift) & 15);
    (place as usize, bit(20) | bit(24) | bit(28))
}
