//! Building a table's Arrow columns straight from its rows.

use std::io;
use std::ops::Deref;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, TimestampMicrosecondArray,
};
use lifeworld_core::{Cell, ColumnType, Name, Time};

use super::Part;
use super::part::{STAMPS, array};
use crate::Result;
use crate::error::At;

const HASH_DIGITS: usize = 16;

/// Each method adds a column, with its name, its type and how a row gives its value.
pub struct Columns<'a, T> {
    rows: &'a [T],
    columns: Vec<(&'static str, ArrayRef)>,
}

impl<'a, T> Columns<'a, T> {
    pub fn of(rows: &'a [T]) -> Self {
        Self { rows, columns: Vec::new() }
    }

    pub fn name(self, name: &'static str, value: impl Fn(&'a T) -> &'a Name) -> Self {
        self.text(name, |row| Some(value(row).as_str()))
    }

    pub fn text<S: Deref<Target = str>>(
        self,
        name: &'static str,
        value: impl Fn(&'a T) -> Option<S>,
    ) -> Self {
        let mut texts = StringBuilder::with_capacity(self.rows.len(), 8 * self.rows.len());
        self.rows.iter().for_each(|row| texts.append_option(value(row).as_deref()));
        self.with(name, Arc::new(texts.finish()))
    }

    /// An id as replies spell it.
    pub fn hash(self, name: &'static str, value: impl Fn(&'a T) -> i64) -> Self {
        let mut texts =
            StringBuilder::with_capacity(self.rows.len(), HASH_DIGITS * self.rows.len());
        for hash in self.rows.iter().map(|row| value(row) as u64) {
            let digit = |index| b"0123456789abcdef"[(hash >> (60 - 4 * index)) as usize & 15];
            texts.append_option(
                str::from_utf8(&std::array::from_fn::<_, HASH_DIGITS, _>(digit)).ok(),
            );
        }
        self.with(name, Arc::new(texts.finish()))
    }

    /// An open end is null.
    pub fn time(self, name: &'static str, value: impl Fn(&'a T) -> Time) -> Self {
        let micros = self.rows.iter().map(|row| value(row).bounded().map(Time::micros));
        let times = TimestampMicrosecondArray::from_iter(micros).with_timezone("UTC");
        self.with(name, Arc::new(times))
    }

    pub fn integer(self, name: &'static str, value: impl Fn(&'a T) -> i64) -> Self {
        let integers = Int64Array::from_iter_values(self.rows.iter().map(value));
        self.with(name, Arc::new(integers))
    }

    pub fn float(self, name: &'static str, value: impl Fn(&'a T) -> f64) -> Self {
        let floats = Float64Array::from_iter_values(self.rows.iter().map(value));
        self.with(name, Arc::new(floats))
    }

    pub fn boolean(self, name: &'static str, value: impl Fn(&'a T) -> bool) -> Self {
        let booleans = BooleanArray::from(Vec::from_iter(self.rows.iter().map(value)));
        self.with(name, Arc::new(booleans))
    }

    fn with(mut self, name: &'static str, values: ArrayRef) -> Self {
        self.columns.push((name, values));
        self
    }

    pub fn finish(self, table: &str, world: &str, snapshot_at: Time) -> Result<Part> {
        stamped(table, world, snapshot_at, self.rows.len(), self.columns)
    }
}

/// `columns`, after the two that every row starts with.
pub(super) fn stamped<'a>(
    table: &str,
    world: &str,
    snapshot_at: Time,
    rows: usize,
    columns: impl IntoIterator<Item = (&'a str, ArrayRef)>,
) -> Result<Part> {
    let stamp = |ty, cell: Cell| array(ty, std::iter::repeat_n(&cell, rows));
    let stamps =
        [stamp(ColumnType::Text, world.into()), stamp(ColumnType::Time, snapshot_at.into())];
    let own = columns.into_iter().map(|(name, values)| {
        (format!("{name}{}", if STAMPS.contains(&name) { "_" } else { "" }), values)
    });
    let all = STAMPS.into_iter().map(str::to_owned).zip(stamps).chain(own);
    let batch =
        RecordBatch::try_from_iter_with_nullable(all.map(|(name, values)| (name, values, true)));
    Ok(Part { table: table.to_owned(), batch: batch.map_err(io::Error::other).at(table.as_ref())? })
}
