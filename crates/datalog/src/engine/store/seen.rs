//! The set of a relation's rows, which tells new ones from repeats.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Frame;
use super::packing::{Packed, Packing};
use super::slots::{Slot, Slots, shard_of};
use crate::engine::guard::{Flow, Guard};
use crate::value::Word;

/// Rows are packed into the smallest integer that holds them, so a lookup reads one cache line.
/// Workers share the set by locking one shard at a time for their part of a batch.
pub(crate) struct Seen {
    packing: Packing,
    shard_bits: u32,
    shards: Shards,
}

enum Shards {
    Bits32(Vec<Mutex<PackedSet<u32>>>),
    Bits64(Vec<Mutex<PackedSet<u64>>>),
    Bits128(Vec<Mutex<PackedSet<u128>>>),
    Wider(Vec<Mutex<RowSet>>),
}

/// One worker's buffers for [`Seen::insert`].
#[derive(Default)]
pub(crate) struct Sieve {
    keys32: Vec<u32>,
    keys64: Vec<u64>,
    keys128: Vec<u128>,
    routes: Routes,
    fresh: Vec<u32>,
}

#[derive(Default)]
struct Routes {
    hashes: Vec<u32>,
    /// Row numbers, shard by shard.
    rows: Vec<u32>,
    ends: Vec<u32>,
    is_fresh: Vec<bool>,
}

impl Seen {
    /// For rows whose columns fit in `bits`, inserted by up to `workers` threads at once.
    pub fn new(bits: &[u32], workers: usize) -> Self {
        fn shards<S>(shard_bits: u32, new: impl Fn(u32) -> S) -> Vec<Mutex<S>> {
            (0..1 << shard_bits).map(|_| Mutex::new(new(shard_bits))).collect()
        }
        let packing = Packing::new(bits.iter().copied());
        let shard_bits =
            if workers > 1 { (workers * 4).next_power_of_two().ilog2().min(7) } else { 0 };
        let shards = match packing.total() {
            ..=32 => Shards::Bits32(shards(shard_bits, PackedSet::new)),
            33..=64 => Shards::Bits64(shards(shard_bits, PackedSet::new)),
            65..=128 => Shards::Bits128(shards(shard_bits, PackedSet::new)),
            _ => Shards::Wider(shards(shard_bits, RowSet::new)),
        };
        Self { packing, shard_bits, shards }
    }

    pub fn is_shared(&self) -> bool {
        self.shard_bits > 0
    }

    /// Adds the `columns` of each row of `frame`, and lists, ascending, the rows that were new.
    pub fn insert<'s>(
        &self,
        frame: &Frame,
        columns: &[usize],
        sieve: &'s mut Sieve,
        guard: &Guard<'_>,
    ) -> Flow<&'s [u32]> {
        let Sieve { keys32, keys64, keys128, routes, fresh } = sieve;
        let batch = Batch { frame, columns, guard };
        match &self.shards {
            Shards::Bits32(shards) => {
                self.packing.pack(frame, columns, keys32);
                routes.insert(shards, keys32, &batch)?;
            }
            Shards::Bits64(shards) => {
                self.packing.pack(frame, columns, keys64);
                routes.insert(shards, keys64, &batch)?;
            }
            Shards::Bits128(shards) => {
                self.packing.pack(frame, columns, keys128);
                routes.insert(shards, keys128, &batch)?;
            }
            Shards::Wider(shards) => {
                self.packing.codes(frame, columns, keys64);
                routes.insert(shards, keys64, &batch)?;
            }
        }
        Frame::select(fresh, routes.is_fresh.iter().copied());
        Ok(fresh)
    }

    /// Makes room for `rows` in one step.
    pub fn reserve(&self, rows: usize, guard: &Guard<'_>) -> Flow {
        fn each<S: Set>(shards: &[Mutex<S>], rows: usize, guard: &Guard<'_>) -> Flow {
            shards.iter().try_for_each(|shard| lock(shard).reserve(rows / shards.len(), guard))
        }
        match &self.shards {
            Shards::Bits32(shards) => each(shards, rows, guard),
            Shards::Bits64(shards) => each(shards, rows, guard),
            Shards::Bits128(shards) => each(shards, rows, guard),
            Shards::Wider(shards) => each(shards, rows, guard),
        }
    }

    /// Forgets every row, and keeps the memory for the next ones.
    pub fn clear(&mut self, guard: &Guard<'_>) {
        fn clear<S: Set>(shards: &[Mutex<S>]) -> usize {
            shards.iter().map(|shard| lock(shard).clear()).sum()
        }
        guard.refund(match &self.shards {
            Shards::Bits32(shards) => clear(shards),
            Shards::Bits64(shards) => clear(shards),
            Shards::Bits128(shards) => clear(shards),
            Shards::Wider(shards) => clear(shards),
        });
    }
}

struct Batch<'a> {
    frame: &'a Frame,
    columns: &'a [usize],
    guard: &'a Guard<'a>,
}

fn lock<S>(shard: &Mutex<S>) -> MutexGuard<'_, S> {
    shard.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Routes {
    fn insert<S: Set>(&mut self, shards: &[Mutex<S>], keys: &[S::Key], batch: &Batch<'_>) -> Flow {
        self.hashes.clear();
        self.hashes.extend(keys.iter().map(|key| key.tag()));
        self.is_fresh.resize(keys.len(), false);
        if let [only] = shards {
            return lock(only).insert(0..keys.len(), keys, &self.hashes, &mut self.is_fresh, batch);
        }
        self.sort_by_shard(shards.len());
        // Shards that are busy are left for a second pass, which waits for them.
        let mut pending = u128::MAX >> (u128::BITS as usize - shards.len());
        for wait in [false, true] {
            for (number, shard) in shards.iter().enumerate() {
                let start = number.checked_sub(1).map_or(0, |before| self.ends[before]);
                let rows = &self.rows[start as usize..self.ends[number] as usize];
                if rows.is_empty() || pending & (1 << number) == 0 {
                    continue;
                }
                if let Some(mut set) = shard.try_lock().ok().or_else(|| wait.then(|| lock(shard))) {
                    let rows = rows.iter().map(|&row| row as usize);
                    set.insert(rows, keys, &self.hashes, &mut self.is_fresh, batch)?;
                    pending ^= 1 << number;
                }
            }
        }
        Ok(())
    }

    fn sort_by_shard(&mut self, shards: usize) {
        let shard_bits = shards.ilog2();
        self.ends.clear();
        self.ends.resize(shards, 0);
        self.rows.resize(self.hashes.len(), 0);
        let (cursors, rows) = (self.ends.as_mut_slice(), self.rows.as_mut_slice());
        self.hashes.iter().for_each(|&hash| cursors[shard_of(hash, shard_bits)] += 1);
        cursors.iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
        for (row, &hash) in self.hashes.iter().enumerate() {
            let cursor = &mut cursors[shard_of(hash, shard_bits)];
            rows[*cursor as usize] = row as u32;
            *cursor += 1;
        }
    }
}

/// One shard.
trait Set {
    type Key: Packed;

    /// Adds `rows` of a batch, noting for each whether it was new.
    fn insert(
        &mut self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        keys: &[Self::Key],
        hashes: &[u32],
        is_fresh: &mut [bool],
        batch: &Batch<'_>,
    ) -> Flow;

    fn reserve(&mut self, more: usize, guard: &Guard<'_>) -> Flow;

    /// Returns how many of the bytes it had charged are no longer in use.
    fn clear(&mut self) -> usize;
}

fn reserve<S: Slot>(slots: &mut Slots<S>, more: usize, guard: &Guard<'_>) -> Flow {
    if let growth @ 1.. = slots.growth(more) {
        guard.charge(growth)?;
        slots.reserve(more);
    }
    Ok(())
}

/// Rows that are their own keys.
struct PackedSet<P> {
    slots: Slots<P>,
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
    fn new(shard_bits: u32) -> Self {
        Self { slots: Slots::new(shard_bits), has_zero: false }
    }
}

impl<P: Packed> Set for PackedSet<P> {
    type Key = P;

    #[inline]
    fn insert(
        &mut self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        keys: &[P],
        hashes: &[u32],
        is_fresh: &mut [bool],
        batch: &Batch<'_>,
    ) -> Flow {
        reserve(&mut self.slots, rows.len(), batch.guard)?;
        self.slots.warm(rows.clone().map(|row| hashes[row]));
        let home = self.slots.home();
        let (slots, mut added) = (self.slots.slots.as_mut_slice(), 0);
        for row in rows {
            let key = keys[row];
            if key.is_free() {
                is_fresh[row] = !std::mem::replace(&mut self.has_zero, true);
                continue;
            }
            // New rows and repeats take the same path, so that only a collision mispredicts.
            let mut place = home(hashes[row]);
            while std::hint::select_unpredictable(slots[place].is_free(), key, slots[place]) != key
            {
                place = (place + 1) & (slots.len() - 1);
            }
            let fresh = std::mem::replace(&mut slots[place], key).is_free();
            is_fresh[row] = fresh;
            added += usize::from(fresh);
        }
        self.slots.len += added;
        Ok(())
    }

    fn reserve(&mut self, more: usize, guard: &Guard<'_>) -> Flow {
        reserve(&mut self.slots, more, guard)
    }

    fn clear(&mut self) -> usize {
        let before = self.slots.bytes();
        self.slots.clear();
        self.has_zero = false;
        before - self.slots.bytes()
    }
}

/// Rows too wide to pack, kept whole beside a table of their hashes.
struct RowSet {
    slots: Slots<RowSlot>,
    words: Vec<Word>,
}

#[derive(Clone, Copy, Default)]
struct RowSlot {
    hash: u32,
    /// Counts from one.
    row: u32,
}

impl Slot for RowSlot {
    #[inline(always)]
    fn is_free(&self) -> bool {
        self.row == 0
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        self.hash
    }
}

impl RowSet {
    fn new(shard_bits: u32) -> Self {
        Self { slots: Slots::new(shard_bits), words: Vec::new() }
    }
}

impl Set for RowSet {
    type Key = u64;

    fn insert(
        &mut self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        _: &[u64],
        hashes: &[u32],
        is_fresh: &mut [bool],
        batch: &Batch<'_>,
    ) -> Flow {
        let columns: smallvec::SmallVec<[&[Word]; 16]> =
            batch.columns.iter().map(|&column| batch.frame.column(column)).collect();
        let (columns, arity) = (columns.as_slice(), columns.len());
        reserve(&mut self.slots, rows.len(), batch.guard)?;
        let room = self.words.capacity();
        if let needed = self.words.len() + rows.len() * arity
            && needed > room
        {
            batch.guard.charge((needed * 2 - room) * size_of::<Word>())?;
            self.words.reserve_exact(needed * 2 - self.words.len());
        }
        self.slots.warm(rows.clone().map(|row| hashes[row]));
        for row in rows {
            let (hash, words) = (hashes[row], columns.iter().map(|column| column[row]));
            let stored = |slot: &RowSlot| &self.words[(slot.row as usize - 1) * arity..][..arity];
            let same = |slot: &RowSlot| {
                slot.hash == hash && stored(slot).iter().copied().eq(words.clone())
            };
            let place = self.slots.probe(hash, same);
            is_fresh[row] = self.slots.slots[place].is_free();
            if is_fresh[row] {
                self.slots.len += 1;
                self.slots.slots[place] = RowSlot { hash, row: self.slots.len as u32 };
                self.words.extend(words);
            }
        }
        Ok(())
    }

    fn reserve(&mut self, more: usize, guard: &Guard<'_>) -> Flow {
        reserve(&mut self.slots, more, guard)
    }

    fn clear(&mut self) -> usize {
        let before = self.slots.bytes();
        self.slots.clear();
        self.words.clear();
        before - self.slots.bytes()
    }
}
