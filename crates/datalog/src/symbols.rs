//! The symbol table: text to dense ids and back.
//!
//! It only grows, and a text never moves once stored. So reading a text takes no lock, and adding
//! one locks only a shard of the dictionary.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::value::Word;

const SHARDS: usize = 32;
/// What a symbol costs beyond its text: its cell, its dictionary entry and their slack.
const OVERHEAD_BYTES: usize = 80;

/// Shared by the workers of an evaluation, since string functors make new symbols.
#[derive(Debug, Default)]
pub struct Symbols {
    shards: [Mutex<Dictionary>; SHARDS],
    texts: Texts,
}

/// Each symbol's hash and id.
type Dictionary = HashTable<(u64, Word)>;

impl Symbols {
    /// A table in which `texts[i]` has the id `i`, as a program's constants expect.
    pub fn seeded(texts: &[String]) -> Self {
        let mut symbols = Self::default();
        for text in texts {
            symbols.intern_mut(text);
        }
        symbols
    }

    pub fn intern(&self, text: &str) -> Word {
        let hash = hash(text);
        self.texts.intern(&mut self.shard(hash), hash, text)
    }

    /// [`Symbols::intern`] without its lock.
    pub fn intern_mut(&mut self, text: &str) -> Word {
        let hash = hash(text);
        let shard = self.shards[shard_of(hash)].get_mut().unwrap_or_else(PoisonError::into_inner);
        self.texts.intern(shard, hash, text)
    }

    pub fn find(&self, text: &str) -> Option<Word> {
        let hash = hash(text);
        self.texts.find(&self.shard(hash), hash, text)
    }

    /// Empty for an id that this table never gave out.
    #[inline]
    pub fn text(&self, id: Word) -> &str {
        self.texts.get(id).unwrap_or_default()
    }

    pub fn len(&self) -> usize {
        self.texts.len.load(Relaxed) as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Roughly the memory held.
    pub fn bytes(&self) -> usize {
        self.texts.bytes.load(Relaxed)
    }

    fn shard(&self, hash: u64) -> MutexGuard<'_, Dictionary> {
        self.shards[shard_of(hash)].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hash(text: &str) -> u64 {
    FxBuildHasher.hash_one(text)
}

/// From the middle bits, since a dictionary uses both ends of the hash.
fn shard_of(hash: u64) -> usize {
    (hash >> 32) as usize % SHARDS
}

/// Texts by id, in segments that double in size and are allocated on first use.
#[derive(Debug, Default)]
struct Texts {
    segments: [OnceLock<Segment>; 32],
    len: AtomicU64,
    bytes: AtomicUsize,
}

type Segment = Box<[OnceLock<Box<str>>]>;

impl Texts {
    const FIRST_SEGMENT: u64 = 64;

    /// The segment of an id, and its place there.
    #[inline]
    fn locate(id: Word) -> (usize, usize) {
        let shifted = id.saturating_add(Self::FIRST_SEGMENT);
        let bit = shifted.ilog2();
        ((bit - Self::FIRST_SEGMENT.ilog2()) as usize, (shifted - (1 << bit)) as usize)
    }

    #[inline]
    fn get(&self, id: Word) -> Option<&str> {
        let (segment, place) = Self::locate(id);
        Some(self.segments.get(segment)?.get()?[place].get()?)
    }

    #[inline]
    fn find(&self, dictionary: &Dictionary, hash: u64, text: &str) -> Option<Word> {
        let same = |&(other, id): &(u64, Word)| other == hash && self.get(id) == Some(text);
        dictionary.find(hash, same).map(|&(_, id)| id)
    }

    fn intern(&self, dictionary: &mut Dictionary, hash: u64, text: &str) -> Word {
        if let Some(id) = self.find(dictionary, hash, text) {
            return id;
        }
        let id = self.len.fetch_add(1, Relaxed);
        let (segment, place) = Self::locate(id);
        let cells = self.segments[segment]
            .get_or_init(|| (0..Self::FIRST_SEGMENT << segment).map(|_| OnceLock::new()).collect());
        cells[place].get_or_init(|| text.into());
        self.bytes.fetch_add(text.len() + OVERHEAD_BYTES, Relaxed);
        dictionary.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn seeds_keep_their_positions() {
        let mut symbols = Symbols::seeded(&["b".into(), String::new(), "a".into()]);
        assert_eq!([symbols.intern("a"), symbols.intern_mut("b"), symbols.intern("c")], [2, 0, 3]);
        assert_eq!((symbols.find(""), symbols.find("d")), (Some(1), None));
        assert_eq!((symbols.text(3), symbols.text(Word::MAX)), ("c", ""));
    }

    #[test]
    fn threads_agree_on_dense_ids() {
        let symbols = Symbols::default();
        (0..20_000).into_par_iter().for_each(|n| {
            let text = (n % 5_000).to_string();
            assert_eq!(symbols.text(symbols.intern(&text)), text);
        });
        assert_eq!(symbols.len(), 5_000);
        assert!((0..5_000).all(|id| symbols.find(symbols.text(id)) == Some(id)));
    }
}
