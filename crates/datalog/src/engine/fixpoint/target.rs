//! A relation that is being derived.

use smallvec::SmallVec;

use super::collector::Harvest;
use crate::engine::guard::{Flow, Guard};
use crate::engine::store::{Chunk, Frame, Seen, Sieve, Stored, Table};
use crate::engine::{Tuning, tasks};
use crate::program::RelationId;

pub(super) struct Target {
    pub relation: RelationId,
    /// The bits that each column can ever need.
    pub bits: Vec<u32>,
    /// Made when it is first possible for a row to repeat. From then on it holds every row.
    pub seen: Option<Seen>,
    pub harvest: Harvest,
    /// A column with many rows for each value, looked for when `seen` outgrows the cache.
    group_by: Option<usize>,
    /// The rows it must have before that is looked for again.
    studied: usize,
}

impl Target {
    pub fn new(relation: RelationId, bits: Vec<u32>, tuning: Tuning) -> Self {
        Self {
            relation,
            harvest: Harvest::new(bits.len(), tuning.chunk),
            bits,
            seen: None,
            group_by: None,
            studied: 0,
        }
    }

    /// Where a relation's target is among its stratum's, which must have it.
    pub fn place(targets: &[Self], relation: RelationId) -> usize {
        targets.iter().take_while(|target| target.relation != relation).count()
    }

    /// Makes sure that `seen` exists, can be shared if it is to be, and suits the rows so far. A new
    /// one has room for `expected` more.
    pub fn prepare(
        &mut self,
        stored: &mut Stored,
        shared: bool,
        expected: usize,
        sieve: &mut Sieve,
        guard: &Guard<'_>,
        tuning: Tuning,
    ) -> Flow {
        let mut suits = self.seen.as_ref().is_some_and(|seen| seen.is_shared() || !shared);
        if self.group_by.is_none() && stored.table.len() > self.studied.max(tuning.parallel) {
            self.studied = 4 * stored.table.len();
            self.group_by = (0..stored.arity)
                .filter(|_| self.bits.len() > 1)
                .find(|&column| stored.rows_per_key(&[column], tuning) >= 2.0 * tuning.few as f64);
            suits &= self.group_by.is_none();
        }
        if suits {
            return Ok(());
        }
        let table = &stored.table;
        let parallel = table.len() >= tuning.parallel;
        let workers = if shared || parallel { rayon::current_num_threads() } else { 1 };
        self.seen = None;
        let seen = &*self.seen.insert(Seen::new(&self.bits, workers, self.group_by));
        seen.reserve(table.len() + expected, guard)?;
        let columns = all_columns(self.bits.len());
        let fill = |rows, sieve: &mut Sieve| {
            let mut frame = Frame::default();
            table.batches(rows, tuning.batch).try_for_each(|(chunk, rows)| {
                chunk.load(rows, &mut frame);
                seen.insert(&frame, &columns, sieve, guard).map(drop)
            })
        };
        if !parallel {
            return fill(0..table.len(), sieve);
        }
        let pieces = tasks::split(0..table.len(), tuning.chunk);
        tasks::map(true, pieces, |rows| fill(rows, &mut Sieve::default())).into_iter().collect()
    }

    /// Drops the repeats from `table`, which came from outside. Chunks that have none stay as they are.
    pub fn admit(&mut self, table: &mut Table, guard: &Guard<'_>, tuning: Tuning) -> Flow {
        let arity = self.bits.len();
        if table.len() <= 1 || (0..arity).any(|column| table.rises(column)) {
            return Ok(());
        }
        let parallel = table.len() >= tuning.parallel;
        let workers = if parallel { rayon::current_num_threads() } else { 1 };
        let (seen, columns) =
            (&*self.seen.insert(Seen::new(&self.bits, workers, None)), all_columns(arity));
        seen.reserve(table.len(), guard)?;
        let sift = |chunk: Chunk| {
            let (mut frame, mut sieve, mut fresh) =
                (Frame::default(), Sieve::default(), Vec::new());
            for rows in tasks::split(0..chunk.len(), tuning.batch) {
                guard.check()?;
                chunk.load(rows.clone(), &mut frame);
                let kept = seen.insert(&frame, &columns, &mut sieve, guard)?;
                fresh.extend(kept.iter().map(|&row| rows.start as u32 + row));
            }
            Ok(if fresh.len() == chunk.len() { chunk } else { chunk.select(&fresh) })
        };
        let chunks = tasks::map(parallel, std::mem::take(table).into_chunks(), sift);
        chunks.into_iter().try_for_each(|chunk: Flow<Chunk>| chunk.map(|chunk| table.push(chunk)))
    }
}

pub(super) fn all_columns(arity: usize) -> SmallVec<[usize; 16]> {
    (0..arity).collect()
}
