//! Every relation of an evaluation, with its indexes and what is known about it.

use smallvec::SmallVec;

use super::{Index, Order, Shape, Table, sample};
use crate::engine::guard::{Flow, Guard};
use crate::engine::{Limit, Tuning};
use crate::program::RelationId;

/// By [`RelationId`]. While a stratum runs, its helper relations follow the program's own.
pub(crate) type Catalog = Vec<Stored>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexId {
    pub relation: RelationId,
    pub slot: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Stored {
    pub arity: usize,
    /// Holds no row twice.
    pub table: Table,
    /// While rules that read it may still add to it: the bits that each column can ever need.
    pub growing: Option<Vec<u32>>,
    pub indexes: Vec<Index>,
    estimates: Vec<Estimate>,
    /// By column, once asked.
    rises: Vec<Option<bool>>,
}

#[derive(Debug)]
struct Estimate {
    columns: SmallVec<[usize; 4]>,
    rows_per_key: f64,
    table_len: usize,
}

impl Stored {
    pub fn new(arity: usize) -> Self {
        Self { arity, ..Self::default() }
    }

    /// Drops everything but the rows.
    pub fn forget(&mut self) {
        *self = Self { table: std::mem::take(&mut self.table), ..Self::new(self.arity) };
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + self.indexes.iter().map(Index::bytes).sum::<usize>()
    }

    pub fn has_index(&self, key: &[usize]) -> bool {
        self.indexes.iter().any(|index| index.shape().key[..] == *key)
    }

    /// The slot of an index of that shape in which `columns` can be read, built if need be.
    pub fn index(
        &mut self,
        mut shape: Shape,
        columns: &[usize],
        tuning: Tuning,
        guard: &Guard<'_>,
    ) -> Flow<usize> {
        /// The most that grouping holds for each row: its run, group, entry and position.
        const GROUPING_BYTES: usize = 48;
        // With no sign bit in the column, every type sorts it alike, and can share the index.
        if let Some((column, order)) = &mut shape.order
            && self.table.bits(*column) < 64
        {
            *order = Order::RAW;
        }
        let fits = |index: &Index| {
            let sorted = shape.order.is_none() || index.longest() <= 1;
            index.shape().key == shape.key && (sorted || index.shape().order == shape.order)
        };
        let found = self.indexes.iter().position(fits);
        let slot = found.unwrap_or(self.indexes.len());
        let before = found.map_or(0, |slot| self.indexes[slot].bytes());
        if found.is_none() {
            self.indexes.push(match &self.growing {
                Some(bits) => Index::growing(bits, shape),
                None => {
                    u32::try_from(self.table.len()).map_err(|_| Limit::IndexSize)?;
                    guard.afford(self.table.len() * GROUPING_BYTES)?;
                    Index::fixed(&self.table, self.arity, shape, tuning)
                }
            });
        }
        self.indexes[slot].cover(&self.table, columns, tuning);
        guard.charge(self.indexes[slot].bytes() - before)?;
        Ok(slot)
    }

    /// An estimate of how many rows share the `columns` of a typical row.
    pub fn rows_per_key(&mut self, columns: &[usize], tuning: Tuning) -> f64 {
        let len = self.table.len();
        if columns.is_empty() {
            return len.max(1) as f64;
        }
        if columns.len() == self.arity || len <= tuning.few {
            return 1.0;
        }
        self.estimates.retain(|estimate| estimate.table_len * 2 > len);
        if let Some(known) = self.estimates.iter().find(|known| known.columns[..] == *columns) {
            return known.rows_per_key;
        }
        let rows_per_key = sample::rows_per_key(&self.table, columns);
        self.estimates.push(Estimate { columns: columns.into(), rows_per_key, table_len: len });
        rows_per_key
    }

    /// Whether it is certain that no two rows agree on all the columns that are `known`.
    pub fn is_identified_by(&mut self, known: impl Fn(usize) -> bool) -> bool {
        let unique =
            |index: &Index| index.longest() <= 1 && index.shape().key.iter().all(|&c| known(c));
        if (0..self.arity).all(&known) || self.indexes.iter().any(unique) {
            return true;
        }
        self.rises.resize(self.arity, None);
        let mut columns = (0..self.arity).filter(|&column| self.growing.is_none() && known(column));
        columns.any(|column| *self.rises[column].get_or_insert_with(|| self.table.rises(column)))
    }
}
