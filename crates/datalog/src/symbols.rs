//! The symbol table: text to dense ids and back.
//!
//! It only grows, and a text never moves once stored. So reading a text takes no lock, and adding
//! one locks only a shard of the dictionary. [Records](crate::record) take their ids from it too.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use crate::record::{self, Quotes, Record, Shape};
use crate::value::Word;

const SHARDS: usize = 32;
/// What a symbol costs beyond its text: its cell, its dictionary entry and their slack.
const OVERHEAD_BYTES: usize = 80;

/// Shared by the workers of an evaluation, since string functors make new symbols.
#[derive(Debug, Default)]
pub struct Symbols {
    shards: [Mutex<Dictionary>; SHARDS],
    texts: Texts,
    records: OnceLock<Box<Records>>,
}

#[derive(Debug, Default)]
struct Records {
    shards: [Mutex<Dictionary>; SHARDS],
    cells: Cells<Record>,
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
        self.texts.get(id).unwrap_or_else(|| self.record_text(id))
    }

    #[cold]
    fn record_text(&self, id: Word) -> &str {
        if self.record(id).is_none() {
            return "";
        }
        self.texts.cells.cell(id).get_or_init(|| {
            let text = record::write(id, self, Quotes::Always);
            self.texts.bytes.fetch_add(text.len(), Relaxed);
            text.into()
        })
    }

    /// The id of the record with this shape and these fields.
    pub(crate) fn pack(&self, shape: &Arc<Shape>, fields: &[Word]) -> Word {
        let Records { shards, cells } = &**self.records.get_or_init(Box::default);
        let hash = FxBuildHasher.hash_one((&shape.form, fields));
        let mut dictionary = shards[shard_of(hash)].lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |it: &Record| *it.fields == *fields && it.shape == *shape;
        let same = |&(other, id): &(u64, Word)| other == hash && cells.get(id).is_some_and(is_same);
        if let Some(&(_, id)) = dictionary.find(hash, same) {
            return id;
        }
        let id = self.texts.len.fetch_add(1, Relaxed);
        cells.cell(id).get_or_init(|| Record { shape: shape.clone(), fields: fields.into() });
        self.texts.bytes.fetch_add(size_of_val(fields) + OVERHEAD_BYTES, Relaxed);
        dictionary.insert_unique(hash, (hash, id), |&(hash, _)| hash);
        id
    }

    /// `None` for a plain symbol.
    #[inline]
    pub(crate) fn record(&self, id: Word) -> Option<&Record> {
        self.records.get()?.cells.get(id)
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

/// Values by id, in segments that double in size and are allocated on first use.
#[derive(Debug)]
struct Cells<T>([OnceLock<Box<[OnceLock<T>]>>; 32]);

impl<T> Default for Cells<T> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<T> Cells<T> {
    const FIRST_SEGMENT: u64 = 64;

    /// The segment of an id, and its place there.
    #[inline]
    fn locate(id: Word) -> (usize, usize) {
        let shifted = id.saturating_add(Self::FIRST_SEGMENT);
        let bit = shifted.ilog2();
        ((bit - Self::FIRST_SEGMENT.ilog2()) as usize, (shifted - (1 << bit)) as usize)
    }

    #[inline]
    fn get(&self, id: Word) -> Option<&T> {
        let (segment, place) = Self::locate(id);
        self.0.get(segment)?.get()?[place].get()
    }

    fn cell(&self, id: Word) -> &OnceLock<T> {
        let (segment, place) = Self::locate(id);
        let empty = || (0..Self::FIRST_SEGMENT << segment).map(|_| OnceLock::new()).collect();
        &self.0[segment].get_or_init(empty)[place]
    }
}

#[derive(Debug, Default)]
struct Texts {
    cells: Cells<Box<str>>,
    len: AtomicU64,
    bytes: AtomicUsize,
}

impl Texts {
    #[inline]
    fn get(&self, id: Word) -> Option<&str> {
        Some(self.cells.get(id)?)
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
        self.cells.cell(id).get_or_init(|| text.into());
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
