//! An index: a copy of some columns in which the rows of each key lie side by side.

use std::hint::select_unpredictable;
use std::ops::Range;

use smallvec::SmallVec;

use super::directory::{Directory, Entry};
use super::grouping::{Grouping, group};
use super::packing::{Packed, Packing};
use super::sketch::Sketch;
use super::slots::shard_of;
use super::{Cell, Column, Frame, Order, Span, Table, with_cells};
use crate::engine::guard::{Flow, Guard};
use crate::engine::{Limit, Tuning, tasks};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub key: SmallVec<[usize; 4]>,
    /// The column by which each key's rows are sorted.
    pub order: Option<(usize, Order)>,
}

#[derive(Debug)]
pub(crate) struct Index {
    shape: Shape,
    packing: Packing,
    /// A power of two of them.
    directories: Vec<Directory>,
    /// By the table's columns. One that no plan reads stays empty.
    columns: Vec<Column>,
    layout: Layout,
    /// Of the sorted column, once an intersection has asked for it.
    sketch: Option<Sketch>,
}

#[derive(Debug)]
enum Layout {
    /// Over a finished table, with no gaps.
    Fixed { rows: Option<Vec<u32>>, longest: usize },
    /// Over the first `covered` rows of a growing table. Each key has room for the next power of
    /// two of rows, and moves when it is full; `vacated` lists the places so freed, by their size.
    Growing { covered: usize, end: usize, vacated: Vec<Vec<u32>> },
}

impl Index {
    /// The table must have fewer than 2³² rows.
    pub fn fixed(table: &Table, arity: usize, shape: Shape, tuning: Tuning) -> Self {
        let packing = key_packing(&shape, |column| table.bits(column));
        let Grouping { directories, rows, longest } = group(table, &shape, &packing, tuning);
        let (columns, layout) = (vec![Column::default(); arity], Layout::Fixed { rows, longest });
        let mut index = Self { shape, packing, directories, columns, layout, sketch: None };
        if !index.packing.is_exact() {
            index.cover(table, &index.shape.key.clone(), tuning);
        }
        index
    }

    /// An empty index for rows whose columns fit in `bits`. It cannot keep an order.
    pub fn growing(bits: &[u32], shape: Shape) -> Self {
        let mut directory = Directory::new(0);
        directory.reserve(0);
        let column = |&bits| if bits > 32 { Column::Wide(Vec::new()) } else { Column::default() };
        Self {
            packing: key_packing(&shape, |column| bits[column]),
            shape,
            directories: vec![directory],
            columns: bits.iter().map(column).collect(),
            layout: Layout::Growing { covered: 0, end: 0, vacated: Vec::new() },
            sketch: None,
        }
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The most rows that any key has, or ever will.
    pub fn longest(&self) -> usize {
        match self.layout {
            Layout::Fixed { longest, .. } => longest,
            Layout::Growing { .. } if self.shape.key.len() == self.columns.len() => 1,
            Layout::Growing { .. } => usize::MAX,
        }
    }

    pub fn bytes(&self) -> usize {
        let rows = match &self.layout {
            Layout::Fixed { rows: Some(rows), .. } => size_of_val(&rows[..]),
            _ => 0,
        };
        let columns =
            self.columns.iter().map(Column::bytes).chain(self.sketch.iter().map(Sketch::bytes));
        self.directories.iter().map(Directory::bytes).chain(columns).sum::<usize>() + rows
    }

    /// Makes `columns` readable. A growing index has all but its key's from the start.
    pub fn cover(&mut self, table: &Table, columns: &[usize], tuning: Tuning) {
        let Layout::Fixed { rows, .. } = &self.layout else { return };
        let missing = (self.columns.iter_mut().enumerate())
            .filter(|(place, column)| column.len() == 0 && columns.contains(place));
        tasks::map(table.len() >= tuning.parallel, missing, |(place, column)| {
            let flat = table.flatten(place);
            *column = match rows {
                Some(rows) => flat.select(rows),
                None => flat.into_owned(),
            };
        });
    }

    pub fn sketch(&self) -> Option<&Sketch> {
        self.sketch.as_ref()
    }

    /// Sketches the sorted column, if there is one. It must be covered.
    pub fn add_sketch(&mut self) {
        if let (None, Some((column, _))) = (&self.sketch, self.shape.order) {
            let entries = self.directories.iter().flat_map(|directory| &directory.slots);
            self.sketch = Some(Sketch::new(&self.columns[column], entries.map(|entry| entry.span)));
        }
    }

    /// Replaces `spans` by the rows that match each row of `frame`, whose columns `key` hold the
    /// key. `codes` is a buffer.
    pub fn find(&self, frame: &Frame, key: &[usize], codes: &mut Vec<u64>, spans: &mut Vec<Span>) {
        self.packing.codes(frame, key, codes);
        let shard_bits = self.directories.len().ilog2();
        let directory = |hash| &self.directories[shard_of(hash, shard_bits)];
        match &self.directories[..] {
            [only] => first_entries(codes, spans, |_| only),
            _ => first_entries(codes, spans, directory),
        }
        let exact = self.packing.is_exact();
        for (row, (span, &code)) in spans.iter_mut().zip(&*codes).enumerate() {
            if span.len == COLLIDED.len || (!exact && span.len > 0) {
                let same = |entry: &Entry| {
                    entry.code == code && (exact || self.holds(entry, frame, key, row))
                };
                let directory = directory(code.tag());
                *span = directory.slots[directory.probe(code.tag(), same)].span;
            }
        }
        // A value too large for its field has spilled into the next, and belongs to no key.
        for (&column, spare) in key.iter().zip(self.packing.spare_bits()) {
            let words = frame.column(column);
            if spare != 0 && words.iter().fold(0, |mask, word| mask | word) & spare != 0 {
                let spilled = spans.iter_mut().zip(words).filter(|(_, word)| *word & spare != 0);
                spilled.for_each(|(span, _)| span.len = 0);
            }
        }
    }

    /// Whether an entry's key is that of a frame's row. Only for hashed keys.
    #[inline]
    fn holds(&self, entry: &Entry, frame: &Frame, key: &[usize], row: usize) -> bool {
        self.shape.key.iter().zip(key).all(|(&column, &from)| {
            self.columns[column].get(entry.span.start as usize) == frame.columns[from][row]
        })
    }

    /// Extends a growing index to the first `rows` of its table.
    pub fn catch_up(&mut self, table: &Table, rows: usize, guard: &Guard<'_>) -> Flow {
        let Layout::Growing { covered, .. } = &mut self.layout else { return Ok(()) };
        if rows <= *covered {
            return Ok(());
        }
        let new = std::mem::replace(covered, rows)..rows;
        let (mut frame, mut codes) = (Frame::default(), Vec::new());
        let exact = self.packing.is_exact();
        let stored: SmallVec<[usize; 8]> = (0..self.columns.len())
            .filter(|column| !exact || !self.shape.key.contains(column))
            .collect();
        for (chunk, rows) in table.batches(new, 1024) {
            let before = self.bytes();
            // Vectors double, and for a moment the old one is there too.
            guard.afford(before)?;
            chunk.load(rows, &mut frame);
            self.packing.codes(&frame, &self.shape.key, &mut codes);
            self.directories[0].reserve(codes.len());
            self.directories[0].warm(codes.iter().map(|code| code.tag()));
            let mut row = 0;
            for run in codes.chunk_by(|a, b| a == b && exact) {
                self.add(&frame, row..row + run.len(), run[0], &stored)?;
                row += run.len();
            }
            guard.charge(self.bytes() - before)?;
        }
        Ok(())
    }

    /// Adds `rows` of `frame`, which share a key.
    #[inline]
    fn add(&mut self, frame: &Frame, rows: Range<usize>, code: u64, stored: &[usize]) -> Flow {
        let place = self.directories[0].probe(code.tag(), |entry| {
            entry.code == code
                && (self.packing.is_exact()
                    || self.holds(entry, frame, &self.shape.key, rows.start))
        });
        let Layout::Growing { end, vacated, .. } = &mut self.layout else { return Ok(()) };
        let directory = &mut self.directories[0];
        let old = directory.slots[place].span.range();
        let room = if old.is_empty() { 0 } else { old.len().next_power_of_two() };
        let (len, mut start) = (old.len() + rows.len(), old.start);
        if len > room {
            let class = len.next_power_of_two().ilog2() as usize;
            if vacated.len() <= class {
                vacated.resize_with(class + 1, Vec::new);
            }
            start = vacated[class].pop().map_or(*end, |start| start as usize);
            *end = (*end).max(start + (1 << class));
            u32::try_from(*end).map_err(|_| Limit::IndexSize)?;
            match room.checked_ilog2() {
                Some(class) => vacated[class as usize].push(old.start as u32),
                None => directory.len += 1,
            }
        }
        for &column in stored {
            with_cells!(&mut self.columns[column], cells => {
                if start != old.start || old.is_empty() {
                    if cells.len() < *end {
                        cells.resize(end.next_multiple_of(64), 0);
                    }
                    cells.copy_within(old.clone(), start);
                }
                let places = cells[start + old.len()..].iter_mut();
                places.zip(&frame.columns[column][rows.clone()]).for_each(|(c, &w)| *c = Cell::of(w));
            });
        }
        directory.slots[place] =
            Entry { code, span: Span { start: start as u32, len: len as u32 } };
        Ok(())
    }
}

/// Stands for an answer that the first entry could not give.
const COLLIDED: Span = Span { start: 0, len: u32::MAX };

/// Replaces `spans` by what each code's first entry says, without a branch, so that the cache
/// misses overlap.
#[inline(always)]
fn first_entries<'a>(
    codes: &[u64],
    spans: &mut Vec<Span>,
    directory: impl Fn(u32) -> &'a Directory,
) {
    spans.clear();
    spans.extend(codes.iter().map(|&code| {
        let directory = directory(code.tag());
        let Entry { code: found, span } = directory.slots[directory.home(code.tag())];
        let if_other = 0u32.wrapping_sub(u32::from(span.len > 0));
        Span { len: select_unpredictable(found == code, span.len, if_other), ..span }
    }));
}

/// A lone column takes the whole word, so that no probe can spill.
fn key_packing(shape: &Shape, bits: impl Fn(usize) -> u32) -> Packing {
    Packing::new(shape.key.iter().map(|&c| if shape.key.len() == 1 { 64 } else { bits(c) }))
}
