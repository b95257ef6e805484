//! The relations of one evaluation, as its caller sees them.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::slice::ParallelSliceMut;

use super::store::{Catalog, Chunk, Frame, Index, Shape, Stored};
use super::{Tuning, tasks};
use crate::program::{Program, RelationId};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::{Type, Word};

/// Takes rows, is [evaluated](super::evaluate) once, and then answers questions.
#[derive(Debug)]
pub struct Database {
    pub(super) symbols: Arc<Symbols>,
    pub(super) catalog: Catalog,
    /// By relation, inserted rows that evaluation has yet to take in. They may repeat.
    pub(super) given: Vec<Vec<Chunk>>,
    /// The types of every relation's columns, end to end, and where each relation's begin.
    types: Vec<Type>,
    type_starts: Vec<usize>,
    lookups: Mutex<Vec<(RelationId, Arc<Index>)>>,
}

impl Database {
    pub fn new(program: &Program) -> Self {
        Self::with_symbols(program, Arc::new(Symbols::seeded(&program.symbols)))
    }

    /// Shares a symbol table, which must have been [seeded](Symbols::seeded) from the program.
    pub fn with_symbols(program: &Program, symbols: Arc<Symbols>) -> Self {
        let (mut types, mut type_starts) = (Vec::new(), Vec::new());
        for relation in &program.relations {
            type_starts.push(types.len());
            types.extend(relation.columns.iter().map(|column| column.ty));
        }
        let catalog = program.relations.iter().map(|r| Stored::new(r.columns.len())).collect();
        let given = vec![Vec::new(); program.relations.len()];
        Self { symbols, catalog, given, types, type_starts, lookups: Mutex::default() }
    }

    pub fn symbols(&self) -> &Arc<Symbols> {
        &self.symbols
    }

    /// Adds rows to any relation, before evaluation. They may repeat.
    ///
    /// # Panics
    ///
    /// If there are rows, and their arity is not the relation's.
    pub fn insert(&mut self, relation: RelationId, rows: Rows) {
        assert!(rows.is_empty() || rows.arity() == self.catalog[relation].arity, "wrong arity");
        self.given[relation].extend(chunks_of(&rows, Tuning::default()));
    }

    pub(crate) fn insert_chunks(&mut self, relation: RelationId, chunks: Vec<Chunk>) {
        self.given[relation].extend(chunks);
    }

    /// The memory held by symbols, and by the rows that wait for evaluation.
    pub fn inserted_bytes(&self) -> usize {
        self.given.iter().flatten().map(Chunk::bytes).sum::<usize>() + self.symbols.bytes()
    }

    pub fn len(&self, relation: RelationId) -> usize {
        self.catalog[relation].table.len()
    }

    /// Distinct, and in no particular order.
    pub fn rows(&self, relation: RelationId) -> Rows {
        self.catalog[relation].table.to_rows(self.catalog[relation].arity)
    }

    /// In the order of their values, symbols by their text.
    pub fn sorted_rows(&self, relation: RelationId) -> Rows {
        let (rows, types) = (self.rows(relation), self.types(relation));
        let Some(&first) = types.first() else { return rows };
        // The first column decides most comparisons, so a prefix of it travels with the row number.
        let prefix = |word| match first {
            Type::Symbol => {
                let text = self.symbols.text(word).as_bytes();
                u64::from_be_bytes(std::array::from_fn(|i| text.get(i).copied().unwrap_or(0)))
            }
            _ => first.sort_key(word),
        };
        let mut order: Vec<_> = rows.iter().map(|row| (prefix(row[0]), row)).collect();
        let compare = |a: &(u64, &[Word]), b: &(u64, &[Word])| {
            a.0.cmp(&b.0).then_with(|| {
                let differing = (0..types.len()).find(|&column| a.1[column] != b.1[column]);
                differing.map_or(std::cmp::Ordering::Equal, |c| {
                    types[c].compare(a.1[c], b.1[c], &self.symbols)
                })
            })
        };
        if order.len() >= Tuning::default().cached {
            order.par_sort_unstable_by(compare);
        } else {
            order.sort_unstable_by(compare);
        }
        let mut words = Vec::with_capacity(rows.words().len());
        order.iter().for_each(|(_, row)| words.extend_from_slice(row));
        Rows::from_words(types.len(), words)
    }

    pub fn contains(&self, relation: RelationId, row: &[Word]) -> bool {
        !self.lookup(relation, &row.iter().copied().map(Some).collect::<Vec<_>>()).is_empty()
    }

    /// The rows that have the values given, in no particular order. The first question about some
    /// columns builds an index on them.
    pub fn lookup(&self, relation: RelationId, pattern: &[Option<Word>]) -> Rows {
        let (stored, mut rows) = (&self.catalog[relation], Rows::new(pattern.len()));
        if stored.table.is_empty() || pattern.len() != stored.arity {
            return rows;
        }
        let key = (0..pattern.len()).filter(|&column| pattern[column].is_some()).collect();
        let index = self.index(relation, Shape { key, order: None });
        let frame =
            Frame { len: 1, columns: pattern.iter().map(|word| Vec::from_iter(*word)).collect() };
        let mut spans = Vec::new();
        index.find(&frame, &index.shape().key, &mut Vec::new(), &mut spans);
        let mut row = Vec::new();
        for position in spans[0].range() {
            row.clear();
            let columns = pattern.iter().zip(index.columns());
            row.extend(
                columns.map(|(given, column)| given.unwrap_or_else(|| column.get(position))),
            );
            rows.push(&row);
        }
        rows
    }

    fn index(&self, relation: RelationId, shape: Shape) -> Arc<Index> {
        let lookups = || self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, index)) =
            lookups().iter().find(|(r, i)| *r == relation && *i.shape() == shape)
        {
            return index.clone();
        }
        // Built outside the lock: while it waits for the pool, this thread may run another lookup.
        let Stored { table, arity, .. } = &self.catalog[relation];
        let others: Vec<_> = (0..*arity).filter(|column| !shape.key.contains(column)).collect();
        let mut index = Index::fixed(table, *arity, shape, Tuning::default());
        index.cover(table, &others, Tuning::default());
        let index = Arc::new(index);
        lookups().push((relation, index.clone()));
        index
    }

    pub(super) fn types(&self, relation: RelationId) -> &[Type] {
        &self.types[self.type_starts[relation]..][..self.catalog[relation].arity]
    }
}

pub(super) fn chunks_of(rows: &Rows, tuning: Tuning) -> Vec<Chunk> {
    let arity = rows.arity();
    tasks::map(rows.len() > tuning.chunk, tasks::split(0..rows.len(), tuning.chunk), |piece| {
        Chunk::from_row_major(
            arity,
            piece.len(),
            &rows.words()[piece.start * arity..piece.end * arity],
        )
    })
}
