//! Deals a batch's rows to the shards of a set.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::engine::guard::{Flow, Guard};
use crate::engine::store::Frame;
use crate::engine::store::packing::{Packed, Packing};
use crate::engine::store::slots::{Slot, Slots, shard_of};
use crate::value::Word;

/// Rows to insert.
pub(super) struct Batch<'a> {
    pub frame: &'a Frame,
    /// The column that a grouped set is split by.
    pub group: Option<&'a [Word]>,
    /// The frame's columns that hold the rest of each row.
    pub columns: &'a [usize],
    pub guard: &'a Guard<'a>,
}

/// One shard.
pub(super) trait Set: Send + 'static {
    type Key: Key;

    fn new(shard_bits: u32) -> Self;

    /// Replaces `out` by a key for each row.
    fn keys(batch: &Batch<'_>, packing: &Packing, out: &mut Vec<Self::Key>) {
        packing.pack(batch.frame, batch.columns, out);
    }

    /// Adds some `rows` of a batch, noting for each whether it was new.
    fn insert(
        &mut self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        keys: &[Self::Key],
        is_fresh: &mut [bool],
        batch: &Batch<'_>,
    ) -> Flow;

    fn reserve(&mut self, more: usize, guard: &Guard<'_>) -> Flow;

    /// Returns how many of the bytes it had charged are no longer in use.
    fn clear(&mut self) -> usize;
}

/// Makes room in `slots`, having charged for it.
#[inline(always)]
pub(super) fn reserve<S: Slot>(slots: &mut Slots<S>, more: usize, guard: &Guard<'_>) -> Flow {
    if !slots.has_room(more) {
        guard.charge(slots.growth(more))?;
        slots.reserve(more);
    }
    Ok(())
}

/// One worker's buffers for inserting.
#[derive(Default)]
pub(crate) struct Sieve {
    keys: Keys,
    /// The rows worth looking up.
    candidates: Vec<u32>,
    /// The same, shard by shard, and where each shard's end.
    sorted: Vec<u32>,
    ends: Vec<u32>,
    shard_of_row: Vec<u8>,
    is_fresh: Vec<bool>,
    fresh: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Keys(Vec<u32>, Vec<u64>, Vec<u128>);

pub(super) trait Key: Packed + 'static {
    fn buffer(keys: &mut Keys) -> &mut Vec<Self>;
}

macro_rules! keys {
    ($($integer:ty => $field:tt),*) => {$(
        impl Key for $integer {
            fn buffer(keys: &mut Keys) -> &mut Vec<Self> {
                &mut keys.$field
            }
        }
    )*};
}
keys!(u32 => 0, u64 => 1, u128 => 2);

pub(super) struct Shards<S>(Vec<Mutex<S>>);

/// [`Shards`] of whichever kind of set.
pub(super) trait AnyShards: Send + Sync {
    fn insert<'s>(
        &self,
        batch: &Batch<'_>,
        packing: &Packing,
        sieve: &'s mut Sieve,
    ) -> Flow<&'s [u32]>;
    fn reserve(&self, rows: usize, guard: &Guard<'_>) -> Flow;
    fn clear(&mut self) -> usize;
}

impl<S: Set> Shards<S> {
    /// At most 128 shards.
    pub fn boxed(shard_bits: u32) -> Box<dyn AnyShards> {
        Box::new(Self((0..1 << shard_bits).map(|_| Mutex::new(S::new(shard_bits))).collect()))
    }

    /// Shards that are busy are left for a second pass, which waits for them.
    fn visit(
        &self,
        sorted: &[u32],
        ends: &[u32],
        mut insert: impl FnMut(&mut S, &[u32]) -> Flow,
    ) -> Flow {
        let mut done = 0u128;
        for wait in [false, true] {
            let mut start = 0;
            for (number, (shard, &end)) in self.0.iter().zip(ends).enumerate() {
                let rows = &sorted[std::mem::replace(&mut start, end as usize)..end as usize];
                if !rows.is_empty()
                    && done & (1 << number) == 0
                    && let Some(mut set) =
                        shard.try_lock().ok().or_else(|| wait.then(|| lock(shard)))
                {
                    insert(&mut set, rows)?;
                    done |= 1 << number;
                }
            }
        }
        Ok(())
    }
}

fn lock<S>(shard: &Mutex<S>) -> MutexGuard<'_, S> {
    shard.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<S: Set> AnyShards for Shards<S> {
    fn insert<'s>(
        &self,
        batch: &Batch<'_>,
        packing: &Packing,
        sieve: &'s mut Sieve,
    ) -> Flow<&'s [u32]> {
        let Sieve { keys, candidates, sorted, ends, shard_of_row, is_fresh, fresh } = sieve;
        let keys = S::Key::buffer(keys);
        S::keys(batch, packing, keys);
        is_fresh.clear();
        is_fresh.resize(keys.len(), false);
        // Projecting a clustered relation gives runs of one row, of which only the first counts.
        let is_whole_row =
            batch.group.is_none() && packing.total() <= 8 * size_of::<S::Key>() as u32;
        let in_runs =
            is_whole_row && keys.windows(2).take(16).filter(|pair| pair[0] == pair[1]).count() > 4;
        if let ([only], false) = (&self.0[..], in_runs) {
            lock(only).insert(0..keys.len(), keys, is_fresh, batch)?;
        } else {
            if in_runs {
                Frame::select(
                    candidates,
                    (0..keys.len()).map(|row| row == 0 || keys[row] != keys[row - 1]),
                );
            } else {
                candidates.clear();
                candidates.extend(0..keys.len() as u32);
            }
            let (rows, bits) = (candidates.iter().map(|&row| row as usize), self.0.len().ilog2());
            shard_of_row.clear();
            match batch.group {
                Some(group) => {
                    shard_of_row.extend(rows.map(|row| shard_of(group[row].tag(), bits) as u8))
                }
                None => shard_of_row.extend(rows.map(|row| shard_of(keys[row].tag(), bits) as u8)),
            }
            sort_by_shard(candidates, shard_of_row, self.0.len(), sorted, ends);
            self.visit(sorted, ends, |set, rows| {
                set.insert(rows.iter().map(|&row| row as usize), keys, is_fresh, batch)
            })?;
        }
        Frame::select(fresh, is_fresh.iter().copied());
        Ok(fresh)
    }

    fn reserve(&self, rows: usize, guard: &Guard<'_>) -> Flow {
        // A shard's share is above the mean by a few standard deviations at most.
        let mean = rows / self.0.len();
        self.0.iter().try_for_each(|shard| lock(shard).reserve(mean + 4 * mean.isqrt(), guard))
    }

    fn clear(&mut self) -> usize {
        self.0.iter().map(|shard| lock(shard).clear()).sum()
    }
}

/// A counting sort.
fn sort_by_shard(
    rows: &[u32],
    shard_of_row: &[u8],
    shards: usize,
    sorted: &mut Vec<u32>,
    ends: &mut Vec<u32>,
) {
    let mut cursors = [0u32; 256];
    shard_of_row.iter().for_each(|&shard| cursors[usize::from(shard)] += 1);
    cursors[..shards].iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
    sorted.resize(rows.len(), 0);
    let places = sorted.as_mut_slice();
    for (&row, &shard) in rows.iter().zip(shard_of_row) {
        places[cursors[usize::from(shard)] as usize] = row;
        cursors[usize::from(shard)] += 1;
    }
    ends.clear();
    ends.extend_from_slice(&cursors[..shards]);
}
