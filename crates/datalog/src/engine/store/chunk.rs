//! A run of stored rows.

use std::ops::Range;

use super::{Column, Frame};
use crate::value::Word;

/// Columns of one length. Workers fill chunks of their own, which a table then adopts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Chunk {
    len: usize,
    columns: Vec<Column>,
    /// By column, every bit that is set in any value.
    masks: Vec<Word>,
}

impl Chunk {
    pub fn new(arity: usize) -> Self {
        Self { len: 0, columns: vec![Column::default(); arity], masks: vec![0; arity] }
    }

    /// Transposes `len` rows that lie one after another.
    pub fn from_row_major(arity: usize, len: usize, words: &[Word]) -> Self {
        /// Rows transposed at a time, so that they stay in cache from the first column to the last.
        const TILE: usize = 256;
        let mut masks = vec![0; arity];
        for row in words.chunks_exact(arity.max(1)) {
            masks.iter_mut().zip(row).for_each(|(mask, word)| *mask |= word);
        }
        let mut columns: Vec<_> = masks.iter().map(|&m| Column::with_capacity(m, len)).collect();
        for tile in words.chunks(TILE * arity.max(1)) {
            for (place, column) in columns.iter_mut().enumerate() {
                column.extend(tile.chunks_exact(arity).map(|row| row[place]), masks[place]);
            }
        }
        Self { len, columns, masks }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    pub fn masks(&self) -> &[Word] {
        &self.masks
    }

    pub fn row_bytes(&self) -> usize {
        self.columns.iter().map(Column::cell_bytes).sum()
    }

    pub fn bytes(&self) -> usize {
        self.len * self.row_bytes()
    }

    /// Appends the columns `from` of a frame: its `rows`, or else all of it.
    pub fn push(&mut self, frame: &Frame, from: &[usize], rows: Option<&[u32]>) {
        let rows = rows.filter(|rows| rows.len() < frame.len);
        for ((column, mask), &from) in self.columns.iter_mut().zip(&mut self.masks).zip(from) {
            let words = frame.column(from);
            *mask |= words.iter().fold(0, |mask, word| mask | word);
            match rows {
                Some(rows) => column.extend(rows.iter().map(|&row| words[row as usize]), *mask),
                None => column.extend(words.iter().copied(), *mask),
            }
        }
        self.len += rows.map_or(frame.len, <[u32]>::len);
    }

    pub fn append(&mut self, other: &Self) {
        for (place, column) in self.columns.iter_mut().enumerate() {
            self.masks[place] |= other.masks[place];
            column.append(&other.columns[place], self.masks[place]);
        }
        self.len += other.len;
    }

    pub fn trimmed(mut self) -> Self {
        self.columns.iter_mut().for_each(|column| super::with_cells!(column, c => *c = c.to_vec()));
        self
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        let columns = self.columns.iter().map(|column| column.select(rows)).collect();
        Self { len: rows.len(), columns, masks: self.masks.clone() }
    }

    /// Puts `rows` in the first columns of `frame`.
    pub fn load(&self, rows: Range<usize>, frame: &mut Frame) {
        frame.widen(self.columns.len());
        frame.len = rows.len();
        for (column, out) in self.columns.iter().zip(&mut frame.columns) {
            column.load(rows.clone(), out);
        }
    }

    /// Keeps the allocations.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(|column| super::with_cells!(column, c => c.clear()));
        self.masks.fill(0);
        self.len = 0;
    }
}
