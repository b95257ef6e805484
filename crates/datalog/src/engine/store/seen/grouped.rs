//! A small set for each value of one column, holding the rest of its rows.

use std::hint::black_box;

use super::packed::PackedSet;
use super::shards::{Batch, Key, Set, reserve};
use crate::engine::guard::{Flow, Guard};
use crate::engine::store::packing::Packed;
use crate::engine::store::slots::{Slot, Slots};
use crate::value::Word;

/// An unshared set's first few groups may be sparse, as they are often all that it has.
const SPARSE_GROUPS: usize = 4;

pub(super) struct GroupedSet<P> {
    directory: Slots<Group>,
    /// Those past the directory's length are empty, and wait to be used again.
    sets: Vec<PackedSet<P>>,
    shared: bool,
    /// For each row being inserted, its place in `sets`.
    set_of_row: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    value: Word,
    /// Counts from one.
    set: u32,
}

impl Slot for Group {
    #[inline(always)]
    fn is_free(&self) -> bool {
        self.set == 0
    }

    #[inline(always)]
    fn hash(&self) -> u32 {
        self.value.tag()
    }
}

impl<P: Key> GroupedSet<P> {
    /// The place of a value's set, which has at least one slot.
    #[inline(always)]
    fn find(&mut self, value: Word, guard: &Guard<'_>) -> Flow<u32> {
        let group =
            self.directory.slots[self.directory.probe(value.tag(), |group| group.value == value)];
        if group.is_free() { self.open(value, guard) } else { Ok(group.set - 1) }
    }

    #[inline(never)]
    fn open(&mut self, value: Word, guard: &Guard<'_>) -> Flow<u32> {
        reserve(&mut self.directory, 1, guard)?;
        let set = self.directory.len;
        if set == self.sets.len() {
            guard.charge(2 * size_of::<PackedSet<P>>())?;
            let sparse = !self.shared && set < SPARSE_GROUPS;
            self.sets.push(PackedSet::of(if sparse { Slots::new(0) } else { Slots::compact() }));
        }
        self.sets[set].reserve(8, guard)?;
        let place = self.directory.walk(value.tag(), Group::is_free);
        self.directory.slots[place] = Group { value, set: set as u32 + 1 };
        self.directory.len += 1;
        Ok(set as u32)
    }
}

impl<P: Key> Set for GroupedSet<P> {
    type Key = P;

    fn new(shard_bits: u32) -> Self {
        Self {
            directory: Slots::new(shard_bits),
            sets: Vec::new(),
            shared: shard_bits > 0,
            set_of_row: Vec::new(),
        }
    }

    fn insert(
        &mut self,
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        keys: &[P],
        is_fresh: &mut [bool],
        batch: &Batch<'_>,
    ) -> Flow {
        let (Some(values), Some(first)) = (batch.group, rows.clone().next()) else { return Ok(()) };
        reserve(&mut self.directory, 0, batch.guard)?;
        if !self.shared && rows.clone().all(|row| values[row] == values[first]) {
            let set = self.find(values[first], batch.guard)?;
            return self.sets[set as usize].insert(rows, keys, is_fresh, batch);
        }
        self.directory.warm(rows.clone().map(|row| values[row].tag()));
        let mut set_of_row = std::mem::take(&mut self.set_of_row);
        set_of_row.resize(rows.len(), 0);
        for (row, set) in rows.clone().zip(&mut set_of_row) {
            *set = self.find(values[row], batch.guard)?;
        }
        let (sets, rows) = (self.sets.as_mut_slice(), rows.zip(&set_of_row));
        // As in `Slots::warm`.
        let first_slots = rows.clone().map(|(row, &set)| {
            let slots = &sets[set as usize].slots;
            slots.slots[slots.home(keys[row].tag())]
        });
        black_box(first_slots.filter(P::is_free).count());
        for (row, &set) in rows {
            let set = &mut sets[set as usize];
            set.reserve(1, batch.guard)?;
            is_fresh[row] = set.add(keys[row]);
        }
        self.set_of_row = set_of_row;
        Ok(())
    }

    /// There is no telling which groups will need the room.
    fn reserve(&mut self, _: usize, _: &Guard<'_>) -> Flow {
        Ok(())
    }

    fn clear(&mut self) -> usize {
        self.sets[..self.directory.len].iter_mut().map(Set::clear).sum::<usize>()
            + self.directory.clear()
    }
}
