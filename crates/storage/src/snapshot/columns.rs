//! Building a table's Arrow columns straight from its rows.

use std::io;
use std::ops::Deref;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use lifeworld_core::{Name, Time};

use super::Part;
use super::part::STAMPS;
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
        let mut texts = Texts::new(self.rows.len());
        self.rows.iter().for_each(|row| texts.push(value(row).as_deref()));
        self.with(name, texts.finish())
    }

    /// An id as replies spell it.
    pub fn hash(self, name: &'static str, value: impl Fn(&'a T) -> i64) -> Self {
        let hashes = hashes(&Vec::from_iter(self.rows.iter().map(value)));
        self.with(name, hashes)
    }

    /// An open end is null.
    pub fn time(self, name: &'static str, value: impl Fn(&'a T) -> Time) -> Self {
        let times = times(&Vec::from_iter(self.rows.iter().map(value)));
        self.with(name, times)
    }

    pub fn integer(self, name: &'static str, value: impl Fn(&'a T) -> i64) -> Self {
        let integers = Int64Array::from_iter_values(self.rows.iter().map(value));
        self.with(name, Arc::new(integers))
    }

    pub fn float(self, name: &'static str, value: impl Fn(&'a T) -> f64) -> Self {
        let floats = self.rows.iter().map(value).collect();
        self.floats(name, floats)
    }

    /// One for each row.
    pub fn floats(self, name: &'static str, values: Vec<f64>) -> Self {
        self.with(name, Arc::new(Float64Array::from(values)))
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

// What follows is not generic, so that it is optimised with this crate whichever one calls it.

struct Texts(StringBuilder);

impl Texts {
    fn new(rows: usize) -> Self {
        Self(StringBuilder::with_capacity(rows, 12 * rows))
    }

    fn push(&mut self, text: Option<&str>) {
        self.0.append_option(text);
    }

    fn finish(mut self) -> ArrayRef {
        Arc::new(self.0.finish())
    }
}

fn hashes(hashes: &[i64]) -> ArrayRef {
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'a' - 10 };
    let bytes = Vec::from_iter(hashes.iter().map(|it| it.to_be_bytes()));
    let digits =
        Vec::from_iter(bytes.as_flattened().iter().map(|it| [it >> 4, it & 15].map(digit)));
    let offsets = OffsetBuffer::from_repeated_length(HASH_DIGITS, hashes.len());
    Arc::new(StringArray::new(offsets, Buffer::from_vec(digits.into_flattened()), None))
}

fn times(times: &[Time]) -> ArrayRef {
    let is_bounded = BooleanBuffer::collect_bool(times.len(), |row| !times[row].is_open());
    let nulls = Some(NullBuffer::new(is_bounded)).filter(|it| it.null_count() > 0);
    let micros = times.iter().map(|it| it.micros()).collect();
    Arc::new(TimestampMicrosecondArray::new(micros, nulls).with_timezone("UTC"))
}

/// `columns`, after the two that every row starts with.
pub(super) fn stamped(
    table: &str,
    world: &str,
    snapshot_at: Time,
    rows: usize,
    columns: Vec<(&str, ArrayRef)>,
) -> Result<Part> {
    let stamps: [ArrayRef; 2] =
        [Arc::new(StringArray::new_repeated(world, rows)), times(&vec![snapshot_at; rows])];
    let own = columns.into_iter().map(|(name, values)| {
        (format!("{name}{}", if STAMPS.contains(&name) { "_" } else { "" }), values)
    });
    let all = STAMPS.into_iter().map(str::to_owned).zip(stamps).chain(own);
    let batch =
        RecordBatch::try_from_iter_with_nullable(all.map(|(name, values)| (name, values, true)));
    Ok(Part { table: table.to_owned(), batch: batch.map_err(io::Error::other).at(table.as_ref())? })
}
