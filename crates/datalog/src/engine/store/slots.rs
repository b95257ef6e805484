//! The open-addressed array under every hash table here.

use std::hint::black_box;

/// What a slot holds. The default value marks a free one.
pub(crate) trait Slot: Copy + Default {
    fn is_free(&self) -> bool;
    /// The hash that placed it.
    fn hash(&self) -> u32;
}

/// Linear probing in an array of any length, of which at least one slot is always free.
///
/// A large table is split into shards by the top bits of the hash, and the next bits choose the
/// slot. Slots thus lie in the order of their hashes, and growing is one sequential pass.
#[derive(Debug)]
pub(crate) struct Slots<S> {
    pub slots: Box<[S]>,
    /// The slots in use. Whoever fills one counts it.
    pub len: usize,
    /// How many may be in use before it must grow.
    room: usize,
    shard_bits: u32,
    /// Up to this many slots, it is kept a quarter full rather than two thirds.
    sparse_slots: u32,
}

/// The shard of a hash, among `1 << shard_bits`.
#[inline(always)]
pub(super) fn shard_of(hash: u32, shard_bits: u32) -> usize {
    ((u64::from(hash) << shard_bits) >> 32) as usize
}

/// A table of this size stays in cache, where it costs little to keep collisions rare.
const CACHED_BYTES: usize = 1 << 17;

impl<S: Slot> Slots<S> {
    /// Has no slots until [`Slots::reserve`] is called.
    pub fn new(shard_bits: u32) -> Self {
        let sparse_slots = ((CACHED_BYTES / size_of::<S>()) >> shard_bits) as u32;
        Self { slots: Box::default(), len: 0, room: 0, shard_bits, sparse_slots }
    }

    /// One of many, which together are too large for any to be sparse.
    pub fn compact() -> Self {
        Self { sparse_slots: 0, ..Self::new(0) }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    /// The first slot to try for a hash.
    #[inline(always)]
    pub fn home(&self, hash: u32) -> usize {
        ((u64::from(hash << self.shard_bits) * self.slots.len() as u64) >> 32) as usize
    }

    /// The first slot on a hash's path for which `ends` holds, as it must for a free one.
    #[inline(always)]
    pub fn walk(&self, hash: u32, ends: impl Fn(&S) -> bool) -> usize {
        let mut place = self.home(hash);
        while !ends(&self.slots[place]) {
            place = if place + 1 == self.slots.len() { 0 } else { place + 1 };
        }
        place
    }

    /// The first slot on a hash's path that is free or is `wanted`.
    #[inline(always)]
    pub fn probe(&self, hash: u32, wanted: impl Fn(&S) -> bool) -> usize {
        self.walk(hash, |slot| slot.is_free() || wanted(slot))
    }

    /// Reads each hash's first slot in a loop with no branch to mispredict, so that the cache
    /// misses overlap instead of stalling the probes that follow one by one.
    #[inline]
    pub fn warm(&self, hashes: impl Iterator<Item = u32>) {
        if self.bytes() << self.shard_bits > 2 * CACHED_BYTES {
            black_box(hashes.filter(|&hash| self.slots[self.home(hash)].is_free()).count());
        }
    }

    #[inline(always)]
    pub fn has_room(&self, more: usize) -> bool {
        self.len + more < self.room
    }

    /// The bytes that [`Slots::reserve`] would add if there is no room.
    pub fn growth(&self, more: usize) -> usize {
        self.next_size(more) * size_of::<S>() - self.bytes()
    }

    fn next_size(&self, more: usize) -> usize {
        self.slots_for(self.len + more + 1).max(2 * self.slots.len())
    }

    fn slots_for(&self, entries: usize) -> usize {
        (entries * 3 / 2 + 2).max((entries * 4).min(self.sparse_slots as usize))
    }

    #[inline]
    pub fn reserve(&mut self, more: usize) {
        if !self.has_room(more) {
            self.resize(self.next_size(more));
        }
    }

    #[inline(never)]
    fn resize(&mut self, slots: usize) {
        let mut old = std::mem::replace(&mut self.slots, vec![S::default(); slots].into());
        self.room = if slots < self.sparse_slots as usize { slots / 4 } else { slots * 2 / 3 };
        // Closing the gaps first spares the second loop a branch that no predictor could learn.
        let mut used = 0;
        for place in 0..old.len() {
            let slot = old[place];
            old[used] = slot;
            used += usize::from(!slot.is_free());
        }
        for slot in &old[..used] {
            let place = self.walk(slot.hash(), S::is_free);
            self.slots[place] = *slot;
        }
    }

    /// Empties it, keeping the slots unless they were mostly unused. Returns the bytes freed.
    pub fn clear(&mut self) -> usize {
        let used = std::mem::take(&mut self.len);
        if self.room > 4 * used + 2048 {
            self.room = 0;
            return size_of_val(&*std::mem::take(&mut self.slots));
        }
        self.slots.fill(S::default());
        0
    }
}
