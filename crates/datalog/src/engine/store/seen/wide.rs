//! A set of rows too wide to pack, kept whole beside a table of their hashes.

use smallvec::SmallVec;

use super::shards::{Batch, Set, reserve};
use crate::engine::guard::{Flow, Guard};
use crate::engine::store::packing::{Packed, Packing};
use crate::engine::store::slots::{Slot, Slots};
use crate::value::Word;

pub(super) struct WideSet {
    slots: Slots<Stored>,
    /// Row after row.
    words: Vec<Word>,
}

#[derive(Clone, Copy, Default)]
struct Stored {
    hash: u32,
    /// Counts from one.
    row: u32,
}

impl Slot for Stored {
    #[inline(always)]
    fn is_free(&self) -> bool {
        self.row == 0
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        self.hash
    }
}

impl Set for WideSet {
    type Key = u64;

    fn new(shard_bits: u32) -> Self {
        Self { slots: Slots::new(shard_bits), words: Vec::new() }
    }

    fn keys(batch: &Batch<'_>, packing: &Packing, out: &mut Vec<u64>) {
        packing.codes(batch.frame, batch.columns, out);
    }

    fn insert(
        &mut self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        keys: &[u64],
        is_fresh: &mut [bool],
        batch: &Batch<'_>,
    ) -> Flow {
        let columns: SmallVec<[&[Word]; 16]> =
            batch.columns.iter().map(|&c| batch.frame.column(c)).collect();
        let (columns, arity) = (columns.as_slice(), columns.len());
        self.reserve(rows.len(), batch.guard)?;
        let (needed, room) = (self.words.len() + rows.len() * arity, self.words.capacity());
        if needed > room {
            batch.guard.charge((2 * needed - room) * size_of::<Word>())?;
            self.words.reserve_exact(2 * needed - self.words.len());
        }
        self.slots.warm(rows.clone().map(|row| keys[row].tag()));
        for row in rows {
            let (hash, words) = (keys[row].tag(), columns.iter().map(|column| column[row]));
            let place = self.slots.probe(hash, |slot| {
                let stored = || &self.words[(slot.row as usize - 1) * arity..][..arity];
                slot.hash == hash && stored().iter().copied().eq(words.clone())
            });
            is_fresh[row] = self.slots.slots[place].is_free();
            if is_fresh[row] {
                self.slots.len += 1;
                self.slots.slots[place] = Stored { hash, row: self.slots.len as u32 };
                self.words.extend(words);
            }
        }
        Ok(())
    }

    fn reserve(&mut self, more: usize, guard: &Guard<'_>) -> Flow {
        reserve(&mut self.slots, more, guard)
    }

    fn clear(&mut self) -> usize {
        self.words.clear();
        self.slots.clear()
    }
}
