//! A batch of rows in flight.

use crate::value::Word;

/// Columns of whole words: one for each variable of a plan, or for each column of a relation.
///
/// Only the columns in use hold `len` values. The others keep stale ones, and their allocation.
#[derive(Debug, Default)]
pub(crate) struct Frame {
    pub len: usize,
    pub columns: Vec<Vec<Word>>,
}

impl Frame {
    /// Makes sure that there are at least `width` columns.
    #[inline]
    pub fn widen(&mut self, width: usize) {
        if self.columns.len() < width {
            self.columns.resize_with(width, Vec::new);
        }
    }

    #[inline]
    pub fn column(&self, column: usize) -> &[Word] {
        &self.columns[column][..self.len]
    }

    /// Keeps only `rows`, which must ascend, in the columns `live`.
    pub fn keep(&mut self, rows: &[u32], live: &[usize]) {
        if rows.len() == self.len {
            return;
        }
        for &column in live {
            let words = self.columns[column].as_mut_slice();
            for (to, &from) in rows.iter().enumerate() {
                words[to] = words[from as usize];
            }
        }
        self.len = rows.len();
    }

    /// Becomes the `rows` of `source`, in the columns `live`.
    #[inline]
    pub fn gather(&mut self, source: &Self, rows: &[u32], live: &[usize]) {
        for &column in live {
            let (from, to) = (source.column(column), &mut self.columns[column]);
            to.clear();
            match from {
                &[only] => to.resize(rows.len(), only),
                _ => to.extend(rows.iter().map(|&row| from[row as usize])),
            }
        }
        self.len = rows.len();
    }

    /// Becomes `rows`, each of `arity` words.
    pub fn fill<'a>(
        &mut self,
        arity: usize,
        rows: impl ExactSizeIterator<Item = &'a [Word]> + Clone,
    ) {
        self.widen(arity);
        self.len = rows.len();
        for (column, words) in self.columns[..arity].iter_mut().enumerate() {
            words.clear();
            words.extend(rows.clone().map(|row| row[column]));
        }
    }

    /// Replaces `rows` by the numbers of the rows whose test is true, without branching on it.
    #[inline]
    pub fn select(rows: &mut Vec<u32>, tests: impl ExactSizeIterator<Item = bool>) {
        rows.resize(tests.len(), 0);
        let (slots, mut kept) = (rows.as_mut_slice(), 0);
        for (row, passed) in tests.enumerate() {
            slots[kept] = row as u32;
            kept += usize::from(passed);
        }
        rows.truncate(kept);
    }
}
