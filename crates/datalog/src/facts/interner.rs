//! One thread's memory of the short symbols that it has read.

use crate::engine::{Slot, Slots, mix};
use crate::symbols::Symbols;
use crate::value::Word;

/// The most symbols remembered, and the most that wait to be looked up.
const REMEMBERED: usize = 1 << 18;
const WAITING: usize = 256;

/// Up to 23 bytes, padded with zeros, and one more than their number.
type Key = [u64; 3];

/// Symbols are looked up many at a time, so that the cache misses overlap. The key is the text
/// itself, so a hit takes no lock and follows no pointer.
pub(super) struct Interner<'a> {
    symbols: &'a Symbols,
    known: Slots<Known>,
    waiting: Vec<Waiting>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Known {
    key: Key,
    id: Word,
}

struct Waiting {
    key: Key,
    hash: u32,
    /// Where its text starts, and where its id belongs.
    start: usize,
    word: usize,
}

impl Slot for Known {
    #[inline(always)]
    fn is_free(&self) -> bool {
        self.key[2] == 0
    }

    fn hash(&self) -> u32 {
        hash(self.key)
    }
}

#[inline(always)]
fn hash(key: Key) -> u32 {
    (key.into_iter().fold(0, mix) >> 32) as u32
}

impl<'a> Interner<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, known: Slots::new(0), waiting: Vec::new() }
    }

    /// The id of `text[start..end]`, or a placeholder that [`Interner::flush`] will replace, at the
    /// place `word`.
    #[inline(always)]
    pub fn request(&mut self, text: &str, start: usize, end: usize, word: usize) -> Word {
        let len = end - start;
        let (Some(bytes), ..24) = (text.as_bytes()[start..].first_chunk::<24>(), len) else {
            return self.symbols.intern(&text[start..end]);
        };
        // A window on this shows `len` bytes of ones.
        const MASKS: &[u8] = [[u8::MAX; 24], [0; 24]].as_flattened();
        let (parts, masks) = (bytes.as_chunks().0, MASKS[24 - len..][..24].as_chunks().0);
        let mut key: Key =
            std::array::from_fn(|i| u64::from_le_bytes(parts[i]) & u64::from_le_bytes(masks[i]));
        key[2] |= (len as u64 + 1) << 56;
        self.waiting.push(Waiting { key, hash: hash(key), start, word });
        0
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.waiting.len() >= WAITING
    }

    /// Fills in the ids requested. Requests for places past the end of `words` are dropped.
    pub fn flush(&mut self, text: &str, words: &mut [Word]) {
        if self.known.len >= REMEMBERED {
            self.known.clear();
        }
        self.known.reserve(self.waiting.len());
        self.known.warm(self.waiting.iter().map(|waiting| waiting.hash));
        for Waiting { key, hash, start, word } in self.waiting.drain(..) {
            let Some(word) = words.get_mut(word) else { continue };
            let place = self.known.probe(hash, |known| known.key == key);
            if self.known.slots[place].is_free() {
                let len = (key[2] >> 56) as usize - 1;
                self.known.slots[place] =
                    Known { key, id: self.symbols.intern(&text[start..][..len]) };
                self.known.len += 1;
            }
            *word = self.known.slots[place].id;
        }
    }
}
