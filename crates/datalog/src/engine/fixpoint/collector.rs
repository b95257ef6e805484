//! The end of a plan: keeps the head tuples that are new.

use crate::engine::exec::{Context, Machine, Sink};
use crate::engine::guard::{Flow, Guard};
use crate::engine::store::{Chunk, Frame, Seen, Sieve, Table};

/// The buffers that one thread reuses from plan to plan.
#[derive(Default)]
pub(super) struct Worker {
    pub machine: Machine,
    pub sieve: Sieve,
}

/// New rows on their way to a table, which cannot take them while a plan may be reading it.
pub(super) struct Harvest {
    full: Vec<Chunk>,
    open: Chunk,
    chunk_rows: usize,
    /// Head tuples produced, repeats included.
    pub produced: u64,
}

impl Harvest {
    pub fn new(arity: usize, chunk_rows: usize) -> Self {
        Self { full: Vec::new(), open: Chunk::new(arity), chunk_rows, produced: 0 }
    }

    /// Keeps the `columns` of those rows of `frame` that are not in `seen`, or of all without one.
    #[inline]
    pub fn keep(
        &mut self,
        frame: &Frame,
        columns: &[usize],
        seen: Option<&Seen>,
        sieve: &mut Sieve,
        guard: &Guard<'_>,
    ) -> Flow {
        self.produced += frame.len as u64;
        let fresh = seen.map(|seen| seen.insert(frame, columns, sieve, guard)).transpose()?;
        if fresh.is_some_and(<[u32]>::is_empty) {
            return Ok(());
        }
        self.open.push(frame, columns, fresh);
        let bytes = fresh.map_or(frame.len, <[u32]>::len) * self.open.row_bytes();
        if self.open.len() >= self.chunk_rows {
            self.seal();
        }
        guard.charge(bytes)
    }

    /// A copy has no spare capacity, and the original stays warm for the next rows.
    fn seal(&mut self) {
        self.full.push(self.open.clone());
        self.open.clear();
    }

    pub fn take_chunks(&mut self) -> Vec<Chunk> {
        if self.open.len() > 0 {
            self.seal();
        }
        std::mem::take(&mut self.full)
    }

    #[inline]
    pub fn store(&mut self, table: &mut Table) {
        self.full.drain(..).for_each(|chunk| table.push(chunk));
        if self.open.len() > 0 {
            table.append(&self.open, self.chunk_rows);
            self.open.clear();
        }
    }
}

impl Worker {
    #[inline]
    pub fn run(
        &mut self,
        context: &Context<'_>,
        seen: Option<&Seen>,
        harvest: &mut Harvest,
    ) -> Flow {
        self.machine.run(context, &mut Collector { context, seen, harvest, sieve: &mut self.sieve })
    }
}

/// Stops a plan at its first row.
pub(super) struct Probe(pub bool);

impl Sink for Probe {
    fn take(&mut self, _: &Frame) -> Flow {
        self.0 = true;
        Ok(())
    }

    fn is_satisfied(&self) -> bool {
        self.0
    }
}

struct Collector<'a> {
    context: &'a Context<'a>,
    seen: Option<&'a Seen>,
    harvest: &'a mut Harvest,
    sieve: &'a mut Sieve,
}

impl Sink for Collector<'_> {
    fn take(&mut self, frame: &Frame) -> Flow {
        self.harvest.keep(frame, &self.context.plan.head, self.seen, self.sieve, self.context.guard)
    }

    fn is_satisfied(&self) -> bool {
        self.context.plan.head.is_empty() && self.harvest.produced > 0
    }
}
