//! Many short lists of numbers in one allocation, for the inner loops.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Debug)]
pub struct Lists {
    /// List `i` is `items[starts[i]..starts[i + 1]]`.
    starts: Vec<usize>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

impl Lists {
    /// Returns the new list's index.
    pub fn push(&mut self, list: &[u32]) -> u32 {
        self.items.extend_from_slice(list);
        self.starts.push(self.items.len());
        self.len() as u32 - 1
    }

    /// The index of `list`, which is pushed unless `known` has an equal one.
    pub fn intern(&mut self, known: &mut HashTable<u32>, list: &[u32]) -> u32 {
        let hash = FxBuildHasher.hash_one(list);
        if let Some(&index) = known.find(hash, |&index| &self[index] == list) {
            return index;
        }
        let index = self.push(list);
        known.insert_unique(hash, index, |&index| FxBuildHasher.hash_one(&self[index]));
        index
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.starts[..]) + size_of_val(&self.items[..])
    }

    /// For each number below `numbers`, the indices of the lists that hold it.
    pub fn inverse(&self, numbers: usize) -> Self {
        let mut inverse = vec![Vec::new(); numbers];
        for index in 0..self.len() as u32 {
            self[index].iter().for_each(|&item| inverse[item as usize].push(index));
        }
        inverse.iter().collect()
    }
}

impl Index<u32> for Lists {
    type Output = [u32];

    #[inline]
    fn index(&self, index: u32) -> &[u32] {
        &self.items[self.starts[index as usize]..self.starts[index as usize + 1]]
    }
}

impl<L: AsRef<[u32]>> FromIterator<L> for Lists {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Self::default();
        for list in lists {
            all.push(list.as_ref());
        }
        all
    }
}
