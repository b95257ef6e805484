//! A set of rows that are their own keys.

use std::hint::{black_box, select_unpredictable};

use super::shards::{Batch, Key, Set, reserve};
use crate::engine::guard::{Flow, Guard};
use crate::engine::store::packing::Packed;
use crate::engine::store::slots::{Slot, Slots};

pub(super) struct PackedSet<P> {
    pub slots: Slots<P>,
    /// Zero marks a free slot, so it is kept apart.
    has_zero: bool,
}

impl<P: Packed> Slot for P {
    #[inline(always)]
    fn is_free(&self) -> bool {
        *self == P::default()
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        self.tag()
    }
}

impl<P: Packed> PackedSet<P> {
    pub fn of(slots: Slots<P>) -> Self {
        Self { slots, has_zero: false }
    }

    /// Whether it was new. There must be room.
    #[inline(always)]
    pub fn add(&mut self, key: P) -> bool {
        if key.is_free() {
            return !std::mem::replace(&mut self.has_zero, true);
        }
        // New rows and repeats take the same path, so that only a collision mispredicts. Without
        // `black_box` the compiler makes two branches of it again.
        let ends = |&slot: &P| black_box(select_unpredictable(slot.is_free(), key, slot)) == key;
        let place = self.slots.walk(key.tag(), ends);
        let fresh = std::mem::replace(&mut self.slots.slots[place], key).is_free();
        self.slots.len += usize::from(fresh);
        fresh
    }
}

impl<P: Key> Set for PackedSet<P> {
    type Key = P;

    fn new(shard_bits: u32) -> Self {
        Self::of(Slots::new(shard_bits))
    }

    #[inline(never)]
    fn insert(
        &mut self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        keys: &[P],
        is_fresh: &mut [bool],
        batch: &Batch<'_>,
    ) -> Flow {
        self.reserve(rows.len(), batch.guard)?;
        self.slots.warm(rows.clone().map(|row| keys[row].tag()));
        // Moved to the stack, where its fields can stay in registers.
        let mut set = std::mem::replace(self, Self::new(0));
        rows.for_each(|row| is_fresh[row] = set.add(keys[row]));
        *self = set;
        Ok(())
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize, guard: &Guard<'_>) -> Flow {
        reserve(&mut self.slots, more, guard)
    }

    fn clear(&mut self) -> usize {
        self.has_zero = false;
        self.slots.clear()
    }
}
