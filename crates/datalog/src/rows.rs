//! A flat batch of tuples: how relations enter and leave the engine.

use crate::value::Word;

/// Tuples of one arity, row after row. Not necessarily sorted or distinct.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    arity: usize,
    /// Kept apart from `words` because a nullary tuple has none.
    len: usize,
    words: Vec<Word>,
}

impl Rows {
    pub fn new(arity: usize) -> Self {
        Self { arity, len: 0, words: Vec::new() }
    }

    /// `words` holds whole rows of a positive arity.
    pub fn from_words(arity: usize, words: Vec<Word>) -> Self {
        Self { arity, len: words.len().checked_div(arity).unwrap_or(0), words }
    }

    #[inline]
    pub fn push(&mut self, row: &[Word]) {
        debug_assert_eq!(row.len(), self.arity);
        self.words.extend_from_slice(row);
        self.len += 1;
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[Word] {
        &self.words[index * self.arity..][..self.arity]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[Word]> + Clone {
        (0..self.len).map(|index| self.row(index))
    }

    pub fn words(&self) -> &[Word] {
        &self.words
    }

    pub fn into_words(self) -> Vec<Word> {
        self.words
    }

    pub fn arity(&self) -> usize {
        self.arity
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }
}
