//! The entries of an index's hash table: where each key's rows are.

use std::ops::Range;

use super::packing::Packed;
use super::slots::{Slot, Slots};

/// Consecutive positions in an index's columns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// One key. A free entry has an empty span, which is also the right answer for a missing key.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// The key, packed or hashed.
    pub code: u64,
    pub span: Span,
}

impl Slot for Entry {
    #[inline(always)]
    fn is_free(&self) -> bool {
        self.span.len == 0
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        self.code.tag()
    }
}

pub(super) type Directory = Slots<Entry>;
