//! Groups a finished table's rows by key: the hard part of building an index.
//!
//! Runs of rows with one key are dealt to shards by hash, and each shard is then grouped on its
//! own, in cache and in parallel. A table whose keys are unique or already adjacent keeps its order.

use std::ops::Range;

use rayon::slice::ParallelSliceMut;

use super::directory::{Directory, Entry};
use super::packing::{Packed, Packing};
use super::slots::{Slot, shard_of};
use super::{Cell, Column, Frame, Order, Shape, Span, Table, with_cells};
use crate::engine::{Tuning, tasks};

pub(super) struct Grouping {
    pub directories: Vec<Directory>,
    /// The table's row at each position, unless that is the position itself.
    pub rows: Option<Vec<u32>>,
    /// The most rows that any key has.
    pub longest: usize,
}

pub(super) fn group(table: &Table, shape: &Shape, packing: &Packing, tuning: Tuning) -> Grouping {
    let parallel = table.len() >= tuning.parallel;
    let shards =
        if parallel && !shape.key.is_empty() { table.len() / (2 * tuning.cached) } else { 1 };
    let shard_bits = shards.clamp(1, 256).ilog2();
    let hashed = shape.key.iter().filter(|_| !packing.is_exact());
    let hashed: Vec<_> = hashed.map(|&column| table.flatten(column)).collect();
    let same_key = |a: u32, b: u32| hashed.iter().all(|c| c.get(a as usize) == c.get(b as usize));

    let size = if parallel { tuning.chunk } else { table.len().max(1) };
    let runs = tasks::map(parallel, tasks::split(0..table.len(), size), |rows| {
        find_runs(table, rows, shape, packing, shard_bits, &same_key)
    });
    let runs_of = |shard: usize| runs.iter().flat_map(move |runs: &Runs| runs.of(shard));
    let mut shards = tasks::map(parallel, 0..1 << shard_bits, |shard| {
        Shard::new(runs_of(shard), shard_bits, &same_key)
    });

    let longest = shards.iter().flat_map(|shard| &shard.groups).map(|group| group.len).max();
    let longest = longest.unwrap_or(0) as usize;
    let order = shape.order.filter(|_| longest > 1);
    let moved = order.is_some() || shards.iter().any(|shard| shard.scattered);
    let rows = moved.then(|| {
        let order = order.map(|(column, order)| (table.flatten(column), order));
        let mut rows = vec![0; table.len()];
        let (mut rest, mut start) = (rows.as_mut_slice(), 0);
        let shares = shards.iter_mut().enumerate().map(|(number, shard)| {
            let len = shard.groups.iter().map(|group| group.len).sum::<u32>();
            let share = rest.split_off_mut(..len as usize).unwrap_or_default();
            start += len;
            (number, shard, share, start - len)
        });
        tasks::map(parallel, shares, |(number, shard, share, start)| {
            shard.arrange(runs_of(number), share);
            if let Some((column, order)) = &order {
                shard.sort(share, column, *order, tuning);
            }
            shard.groups.iter_mut().for_each(|group| group.start += start);
        });
        rows
    });
    Grouping { directories: tasks::map(parallel, shards, Shard::finish), rows, longest }
}

/// Runs of rows with equal keys, shard by shard.
struct Runs {
    runs: Vec<Entry>,
    ends: Vec<usize>,
}

impl Runs {
    /// A counting sort, which keeps each shard's runs in the order of their rows.
    fn by_shard(found: Vec<Entry>, shard_bits: u32) -> Self {
        if shard_bits == 0 {
            return Self { ends: vec![found.len()], runs: found };
        }
        let (mut runs, mut ends) = (vec![Entry::default(); found.len()], vec![0; 1 << shard_bits]);
        found.iter().for_each(|run| ends[shard_of(run.hash(), shard_bits)] += 1);
        ends.iter_mut().fold(0, |start, cursor| start + std::mem::replace(cursor, start));
        for run in found {
            let cursor = &mut ends[shard_of(run.hash(), shard_bits)];
            runs[*cursor] = run;
            *cursor += 1;
        }
        Self { runs, ends }
    }

    fn of(&self, shard: usize) -> &[Entry] {
        &self.runs[shard.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[shard]]
    }
}

fn find_runs(
    table: &Table,
    rows: Range<usize>,
    shape: &Shape,
    packing: &Packing,
    shard_bits: u32,
    same_key: &impl Fn(u32, u32) -> bool,
) -> Runs {
    let mut runs = Vec::with_capacity(if shape.key.is_empty() { 1 } else { rows.len() });
    let (mut frame, mut codes) = (Frame::default(), Vec::new());
    let mut run = Entry { code: 0, span: Span { start: rows.start as u32, len: 0 } };
    for (chunk, rows) in table.batches(rows, 1024) {
        frame.len = rows.len();
        for &column in &shape.key {
            frame.widen(column + 1);
            chunk.columns()[column].load(rows.clone(), &mut frame.columns[column]);
        }
        packing.codes(&frame, &shape.key, &mut codes);
        for &code in &codes {
            let row = run.span.start + run.span.len;
            if code != run.code || !same_key(run.span.start, row) {
                if !run.is_free() {
                    runs.push(run);
                }
                run = Entry { code, span: Span { start: row, len: 0 } };
            }
            run.span.len += 1;
        }
    }
    runs.push(run);
    Runs::by_shard(runs, shard_bits)
}

struct Shard {
    /// Until [`Shard::finish`], an entry's `start` is an index into `groups`.
    directory: Directory,
    /// Until [`Shard::arrange`], a group's `start` is its first row in the table.
    groups: Vec<Span>,
    group_of_run: Vec<u32>,
    /// Whether the rows of some key lie apart.
    scattered: bool,
}

impl Shard {
    fn new<'a>(
        runs: impl Iterator<Item = &'a Entry> + Clone,
        shard_bits: u32,
        same_key: &impl Fn(u32, u32) -> bool,
    ) -> Self {
        let count = runs.clone().count();
        let (mut directory, mut groups) = (Directory::new(shard_bits), Vec::<Span>::new());
        let (mut group_of_run, mut scattered) = (Vec::with_capacity(count), false);
        directory.reserve(if shard_bits == 0 { count.min(4096) } else { count / 8 });
        runs.for_each(|run| {
            directory.reserve(1);
            let place = directory.probe(run.code.tag(), |entry| {
                entry.code == run.code
                    && same_key(groups[entry.span.start as usize].start, run.span.start)
            });
            let entry = &mut directory.slots[place];
            if entry.is_free() {
                *entry =
                    Entry { code: run.code, span: Span { start: groups.len() as u32, len: 1 } };
                directory.len += 1;
                groups.push(run.span);
            } else {
                let group = &mut groups[entry.span.start as usize];
                scattered |= group.start + group.len != run.span.start;
                group.len += run.span.len;
            }
            group_of_run.push(entry.span.start);
        });
        Self { directory, groups, group_of_run, scattered }
    }

    /// Lists this shard's rows in `rows`, group by group.
    fn arrange<'a>(&mut self, runs: impl Iterator<Item = &'a Entry>, rows: &mut [u32]) {
        let mut start = 0;
        for group in &mut self.groups {
            *group = Span { start, len: std::mem::take(&mut group.len) };
            start += std::mem::take(&mut group.len);
        }
        runs.zip(&self.group_of_run).for_each(|(run, &group)| {
            let group = &mut self.groups[group as usize];
            for row in run.span.range() {
                rows[(group.start + group.len) as usize] = row as u32;
                group.len += 1;
            }
        });
    }

    fn sort(&self, rows: &mut [u32], column: &Column, order: Order, tuning: Tuning) {
        let mut keyed: Vec<(u64, u32)> = with_cells!(column, cells => {
            rows.iter().map(|&row| (order.key(cells[row as usize].word()), row)).collect()
        });
        for group in self.groups.iter().filter(|group| group.len > 1) {
            let group = &mut keyed[group.range()];
            if group.len() >= tuning.parallel {
                group.par_sort_unstable_by_key(|&(key, _)| key);
            } else {
                group.sort_unstable_by_key(|&(key, _)| key);
            }
        }
        rows.iter_mut().zip(keyed).for_each(|(place, (_, row))| *place = row);
    }

    fn finish(mut self) -> Directory {
        if !self.groups.is_empty() {
            for entry in &mut self.directory.slots {
                let group = self.groups[entry.span.start as usize];
                entry.span = Span { start: group.start, len: group.len * entry.span.len };
            }
        }
        self.directory
    }
}
