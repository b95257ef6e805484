//! The landmarks found so far, and which of them each evaluated state has.
//!
//! A landmark is a set of operators of which every plan from a state uses one, with the share of
//! their weight that it claims. Neighbouring states have most of theirs in common.

use hashbrown::HashTable;

use super::lists::Lists;

#[derive(Default)]
pub struct Landmarks {
    /// The two halves of the share, then the operators in ascending order.
    entries: Lists,
    known: HashTable<u32>,
    scratch: Vec<u32>,
    /// Lists of indices into `entries`.
    pub sets: Lists,
}

impl Landmarks {
    pub fn intern(&mut self, share: u64, operators: &[u32]) -> u32 {
        self.scratch.clear();
        self.scratch.extend([share as u32, (share >> 32) as u32]);
        self.scratch.extend_from_slice(operators);
        self.scratch[2..].sort_unstable();
        self.entries.intern(&mut self.known, &self.scratch)
    }

    /// Each landmark of a set: its index, share and operators.
    #[inline]
    pub fn of(&self, set: u32) -> impl Iterator<Item = (u32, u64, &[u32])> {
        self.sets[set].iter().map(|&index| {
            let entry = &self.entries[index];
            (index, u64::from(entry[0]) | u64::from(entry[1]) << 32, &entry[2..])
        })
    }

    pub fn bytes(&self) -> usize {
        self.entries.bytes() + self.sets.bytes() + self.known.allocation_size()
    }
}
