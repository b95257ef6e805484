//! The rows of a relation, in the order they arrived.

use std::borrow::Cow;
use std::ops::Range;

use super::{Cell, Chunk, Column, bits_of, with_cells};
use crate::engine::{Tuning, tasks};
use crate::rows::Rows;
use crate::value::Word;

/// Append-only, so the rows that are new since some moment are a range of row numbers.
#[derive(Debug, Default)]
pub(crate) struct Table {
    chunks: Vec<Chunk>,
    /// The number of the row after each chunk.
    ends: Vec<usize>,
    /// By column, at least every bit that is set in any value. Empty while there are no rows.
    masks: Vec<Word>,
}

impl Table {
    #[inline]
    pub fn len(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn mask(&self, column: usize) -> Word {
        self.masks.get(column).copied().unwrap_or(0)
    }

    /// Every value in the column fits in this many bits.
    pub fn bits(&self, column: usize) -> u32 {
        bits_of(self.mask(column))
    }

    pub fn bytes(&self) -> usize {
        self.chunks.iter().map(Chunk::bytes).sum()
    }

    pub fn into_chunks(self) -> Vec<Chunk> {
        self.chunks
    }

    /// The chunks, less the spare capacity that appending left in them.
    pub fn into_trimmed_chunks(self) -> impl Iterator<Item = Chunk> {
        self.chunks.into_iter().map(Chunk::trimmed)
    }

    /// Takes a chunk as it is.
    pub fn push(&mut self, chunk: Chunk) {
        if chunk.len() > 0 {
            self.note_masks(&chunk);
            self.ends.push(self.len() + chunk.len());
            self.chunks.push(chunk);
        }
    }

    /// Copies a chunk, into the last one if that has fewer than `full` rows.
    pub fn append(&mut self, chunk: &Chunk, full: usize) {
        match (self.chunks.last_mut(), self.ends.last_mut()) {
            (Some(last), Some(end)) if last.len() < full => {
                last.append(chunk);
                *end += chunk.len();
                self.note_masks(chunk);
            }
            _ => self.push(chunk.clone()),
        }
    }

    /// Keeps a chunk as it is, unless it is too small to be worth a place of its own.
    pub fn adopt(&mut self, chunk: Chunk, tuning: Tuning) {
        if chunk.len() >= tuning.batch {
            self.push(chunk)
        } else {
            self.append(&chunk, tuning.chunk)
        }
    }

    fn note_masks(&mut self, chunk: &Chunk) {
        self.masks.resize(chunk.masks().len(), 0);
        self.masks.iter_mut().zip(chunk.masks()).for_each(|(mask, more)| *mask |= more);
    }

    /// The chunks that hold `rows`, each with its share of them.
    #[inline]
    pub fn pieces(&self, rows: Range<usize>) -> impl Iterator<Item = (&Chunk, Range<usize>)> {
        let first = self.ends.partition_point(|&end| end <= rows.start);
        self.chunks[first..].iter().zip(&self.ends[first..]).map_while(move |(chunk, &end)| {
            let start = end - chunk.len();
            let share = rows.start.max(start) - start..rows.end.min(end).saturating_sub(start);
            (!share.is_empty()).then_some((chunk, share))
        })
    }

    /// [`Table::pieces`] of at most `size` rows.
    pub fn batches(
        &self,
        rows: Range<usize>,
        size: usize,
    ) -> impl Iterator<Item = (&Chunk, Range<usize>)> {
        self.pieces(rows)
            .flat_map(move |(chunk, rows)| tasks::split(rows, size).map(move |rows| (chunk, rows)))
    }

    /// The chunk that holds a row, and the row's place in it.
    pub fn locate(&self, row: usize) -> (&Chunk, usize) {
        let chunk = self.ends.partition_point(|&end| end <= row);
        (&self.chunks[chunk], row + self.chunks[chunk].len() - self.ends[chunk])
    }

    /// One whole column in one piece.
    pub fn flatten(&self, column: usize) -> Cow<'_, Column> {
        if let [only] = &self.chunks[..] {
            return Cow::Borrowed(&only.columns()[column]);
        }
        let mut flat = Column::with_capacity(self.mask(column), self.len());
        for chunk in &self.chunks {
            flat.append(&chunk.columns()[column], self.mask(column));
        }
        Cow::Owned(flat)
    }

    /// Whether a column rises from each row to the next, which proves that it is a key. Serial ids
    /// do, and almost any other column shows within a few rows that it does not.
    pub fn rises(&self, column: usize) -> bool {
        let mut last = None;
        self.chunks.iter().all(|chunk| {
            with_cells!(&chunk.columns()[column], cells => {
                let follows = last < cells.first().map(|cell| cell.word());
                last = cells.last().map(|cell| cell.word());
                follows && cells.is_sorted_by(|a, b| a < b)
            })
        })
    }

    pub fn to_rows(&self, arity: usize) -> Rows {
        if arity == 0 {
            let mut rows = Rows::new(0);
            (0..self.len()).for_each(|_| rows.push(&[]));
            return rows;
        }
        let mut words = Vec::with_capacity(self.len() * arity);
        for (chunk, rows) in self.batches(0..self.len(), 256) {
            let start = words.len();
            words.resize(start + rows.len() * arity, 0);
            for (place, column) in chunk.columns().iter().enumerate() {
                let out = words[start..].chunks_exact_mut(arity);
                with_cells!(column, cells => {
                    out.zip(&cells[rows.clone()]).for_each(|(row, cell)| row[place] = cell.word());
                });
            }
        }
        Rows::from_words(arity, words)
    }
}
