//! The open-addressed array under every hash table here.

use std::hint::black_box;

/// What a slot holds. The default value marks a free one.
pub(super) trait Slot: Copy + Default {
    fn is_free(&self) -> bool;
    /// The hash that placed it.
    fn hash(&self) -> u32;
}

/// Linear probing in a power of two of slots, of which at least one is always free.
///
/// A large table is split into shards by the top bits of the hash, and the next bits choose the
/// slot. Slots thus lie in the order of their hashes, and growing is one sequential pass.
#[derive(Debug)]
pub(super) struct Slots<S> {
    pub slots: Vec<S>,
    /// The slots in use. Whoever fills one counts it.
    pub len: usize,
    shard_bits: u32,
}

/// The shard of a hash, among `1 << shard_bits`.
#[inline(always)]
pub(super) fn shard_of(hash: u32, shard_bits: u32) -> usize {
    ((u64::from(hash) << shard_bits) >> 32) as usize
}

/// A table up to this size is kept sparse, which costs little and makes collisions rare.
const SPARSE_BYTES: usize = 1 << 17;

impl<S: Slot> Slots<S> {
    /// Has no slots until [`Slots::reserve`] is called.
    pub fn new(shard_bits: u32) -> Self {
        Self { slots: Vec::new(), len: 0, shard_bits }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// Maps a hash to the first slot to try.
    #[inline(always)]
    pub fn home(&self) -> impl Fn(u32) -> usize + use<S> {
        let (shard_bits, slots) = (self.shard_bits, self.slots.len() as u64);
        move |hash| ((u64::from(hash << shard_bits) * slots) >> 32) as usize
    }

    /// The first slot on a hash's path that is free or is `wanted`.
    #[inline(always)]
    pub fn probe(&self, hash: u32, wanted: impl Fn(&S) -> bool) -> usize {
        let mut place = self.home()(hash);
        while !(self.slots[place].is_free() || wanted(&self.slots[place])) {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }

    /// Reads each hash's first slot in a loop with no branch to mispredict, so that the cache
    /// misses overlap instead of stalling the probes that follow one by one.
    #[inline]
    pub fn warm(&self, hashes: impl Iterator<Item = u32>) {
        if self.bytes() > SPARSE_BYTES {
            let home = self.home();
            black_box(hashes.filter(|&hash| self.slots[home(hash)].is_free()).count());
        }
    }

    /// The bytes that [`Slots::reserve`] would add.
    #[inline]
    pub fn growth(&self, more: usize) -> usize {
        let needed = Self::slots_for(self.len + more);
        if needed <= self.slots.len() {
            0
        } else {
            needed.next_power_of_two() * size_of::<S>() - self.bytes()
        }
    }

    #[inline]
    fn slots_for(entries: usize) -> usize {
        (entries + entries / 2 + 1).max((entries * 4).min(SPARSE_BYTES / size_of::<S>()))
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) {
        let needed = Self::slots_for(self.len + more);
        if needed > self.slots.len() {
            self.grow(needed.next_power_of_two());
        }
    }

    fn grow(&mut self, slots: usize) {
        let mut old = std::mem::replace(&mut self.slots, vec![S::default(); slots]);
        // Closing the gaps first spares the second loop a branch that no predictor could learn.
        let mut used = 0;
        for place in 0..old.len() {
            old[used] = old[place];
            used += usize::from(!old[place].is_free());
        }
        for slot in &old[..used] {
            let place = self.probe(slot.hash(), |_| false);
            self.slots[place] = *slot;
        }
    }

    /// Empties it, keeping the slots unless they were mostly unused.
    pub fn clear(&mut self) {
        let enough = Self::slots_for(self.len).next_power_of_two();
        if self.slots.len() > 8 * enough {
            self.slots.truncate(enough);
        }
        self.slots.fill(S::default());
        self.len = 0;
    }
}
