//! The set of a relation's rows, which tells new ones from repeats.
//!
//! Rows are packed into the smallest integer that holds them, so a lookup reads one cache line.
//! Workers share a set by locking one shard at a time for their part of a batch.

mod grouped;
mod packed;
mod shards;
mod wide;

use self::grouped::GroupedSet;
use self::packed::PackedSet;
pub(crate) use self::shards::Sieve;
use self::shards::{AnyShards, Batch, Shards};
use self::wide::WideSet;
use super::Frame;
use super::packing::Packing;
use crate::engine::guard::{Flow, Guard};

pub(crate) struct Seen {
    /// The column by whose values it is split into small sets, if any.
    group_by: Option<usize>,
    /// Of the other columns.
    packing: Packing,
    shards: Box<dyn AnyShards>,
    shared: bool,
}

impl Seen {
    /// For rows whose columns fit in `bits`, inserted by up to `workers` threads at once.
    ///
    /// With `group_by`, each value of that column has a small set of its own, if the other columns
    /// fit in a word. Rows that are derived together tend to share it, and then meet in cache.
    pub fn new(bits: &[u32], workers: usize, group_by: Option<usize>) -> Self {
        let without =
            |left_out| (0..bits.len()).filter(move |&c| Some(c) != left_out).map(|c| bits[c]);
        let group_by = group_by.filter(|_| Packing::new(without(group_by)).is_exact());
        let packing = Packing::new(without(group_by));
        let shard_bits =
            if workers > 1 { (workers * 4).next_power_of_two().ilog2().min(7) } else { 0 };
        let shards = match (group_by, packing.total()) {
            (Some(_), ..=32) => Shards::<GroupedSet<u32>>::boxed(shard_bits),
            (Some(_), _) => Shards::<GroupedSet<u64>>::boxed(shard_bits),
            (None, ..=32) => Shards::<PackedSet<u32>>::boxed(shard_bits),
            (None, ..=64) => Shards::<PackedSet<u64>>::boxed(shard_bits),
            (None, ..=128) => Shards::<PackedSet<u128>>::boxed(shard_bits),
            (None, _) => Shards::<WideSet>::boxed(shard_bits),
        };
        Self { group_by, packing, shards, shared: workers > 1 }
    }

    pub fn is_shared(&self) -> bool {
        self.shared
    }

    /// Adds the `columns` of each row of `frame`, and lists, ascending, the rows that were new.
    pub fn insert<'s>(
        &self,
        frame: &Frame,
        columns: &[usize],
        sieve: &'s mut Sieve,
        guard: &Guard<'_>,
    ) -> Flow<&'s [u32]> {
        let mut others = smallvec::SmallVec::<[usize; 16]>::from_slice(columns);
        let group = self.group_by.map(|column| frame.column(others.remove(column)));
        let batch = Batch { frame, group, columns: &others, guard };
        self.shards.insert(&batch, &self.packing, sieve)
    }

    /// Makes room for `rows` in one step.
    pub fn reserve(&self, rows: usize, guard: &Guard<'_>) -> Flow {
        self.shards.reserve(rows, guard)
    }

    /// Forgets every row, and keeps the memory for the next ones.
    pub fn clear(&mut self, guard: &Guard<'_>) {
        guard.refund(self.shards.clear());
    }
}
