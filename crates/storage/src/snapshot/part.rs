//! Some rows of one table, in Arrow's form.

use std::io;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use arrow_schema::{DataType, TimeUnit};
use lifeworld_core::{Cell, ColumnType, Name, Table, Time};

use super::columns::stamped;
use crate::Result;
use crate::error::At;

/// Every row starts with the first two, and readers take the third from its folder's name.
pub(super) const STAMPS: [&str; 3] = ["world", "snapshot_at", "snapshot"];

/// Made on any thread, so that the one that writes files has only to encode it.
#[derive(Clone, Debug)]
pub struct Part {
    pub table: String,
    pub(super) batch: RecordBatch,
}

impl Part {
    pub fn new(table: &Table, world: &str, snapshot_at: Time) -> Result<Self> {
        let columns = table.columns.iter().enumerate().map(|(index, column)| {
            (column.name.as_str(), array(column.ty, table.rows().map(|row| &row[index])))
        });
        stamped(&table.name, world, snapshot_at, table.rows().len(), columns.collect())
    }

    pub fn into_batch(self) -> RecordBatch {
        self.batch
    }

    /// The values of one column, if it has that.
    pub fn column(&self, name: &str) -> Option<Box<dyn Iterator<Item = Cell> + '_>> {
        self.batch.column_by_name(name).map(|values| cells(values).1)
    }

    /// With other values in a column that it has.
    pub fn with_column(self, name: &str, values: &[Cell]) -> Result<Self> {
        let (schema, mut columns, _) = self.batch.into_parts();
        if let Ok(index) = schema.index_of(name) {
            let ty = cells(&columns[index]).0;
            columns[index] = array(ty, values.iter());
        }
        let batch = RecordBatch::try_new(schema, columns).map_err(io::Error::other);
        Ok(Self { batch: batch.at(self.table.as_ref())?, table: self.table })
    }

    /// Each world's rows, in order.
    pub fn by_world(&self) -> impl Iterator<Item = (&str, Self)> {
        let names = self.batch.columns().first().and_then(|it| it.as_string_opt::<i32>());
        let mut start = 0;
        std::iter::from_fn(move || {
            let names = names.filter(|names| start < names.len())?;
            let (name, first) = (names.value(start), start);
            start += (first..names.len()).take_while(|&row| names.value(row) == name).count();
            let batch = self.batch.slice(first, start - first);
            Some((name, Self { table: self.table.clone(), batch }))
        })
    }

    /// Its columns alone.
    pub fn emptied(&self) -> Self {
        Self { table: self.table.clone(), batch: self.batch.slice(0, 0) }
    }

    pub fn rows(&self) -> usize {
        self.batch.num_rows()
    }

    /// With its stamps. A column of a type that we never write is all null.
    pub fn to_table(&self) -> Table {
        let schema = self.batch.schema();
        let (types, mut columns): (Vec<_>, Vec<_>) = self.batch.columns().iter().map(cells).unzip();
        let names = schema.fields().iter().map(|field| field.name().as_str());
        let mut table = Table::new(&self.table, &names.zip(types).collect::<Vec<_>>());
        for _ in 0..self.rows() {
            table.push(columns.iter_mut().map(|column| column.next().unwrap_or(Cell::Null)));
        }
        table
    }
}

pub(super) fn array<'a>(ty: ColumnType, cells: impl Iterator<Item = &'a Cell>) -> ArrayRef {
    macro_rules! values {
        ($variant:ident, $value:expr) => {
            cells.map(
                |cell| if let Cell::$variant(inner) = cell { Some($value(inner)) } else { None },
            )
        };
    }
    match ty {
        ColumnType::Text => Arc::new(StringArray::from_iter(values!(Text, Name::as_str))),
        ColumnType::Integer => Arc::new(Int64Array::from_iter(values!(Integer, i64::clone))),
        ColumnType::Float => Arc::new(Float64Array::from_iter(values!(Float, f64::clone))),
        ColumnType::Boolean => Arc::new(BooleanArray::from_iter(values!(Boolean, bool::clone))),
        ColumnType::Time => {
            let micros = values!(Time, |time: &Time| time.micros());
            Arc::new(TimestampMicrosecondArray::from_iter(micros).with_timezone("UTC"))
        }
    }
}

fn cells(array: &ArrayRef) -> (ColumnType, Box<dyn Iterator<Item = Cell> + '_>) {
    match array.data_type() {
        DataType::Utf8 => {
            (ColumnType::Text, Box::new(array.as_string::<i32>().iter().map(Cell::from)))
        }
        DataType::Int64 => (
            ColumnType::Integer,
            Box::new(array.as_primitive::<Int64Type>().iter().map(Cell::from)),
        ),
        DataType::Float64 => (
            ColumnType::Float,
            Box::new(array.as_primitive::<Float64Type>().iter().map(Cell::from)),
        ),
        DataType::Boolean => {
            (ColumnType::Boolean, Box::new(array.as_boolean().iter().map(Cell::from)))
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            let micros = array.as_primitive::<TimestampMicrosecondType>().iter();
            (ColumnType::Time, Box::new(micros.map(|micros| micros.map(Time::from_micros).into())))
        }
        _ => (ColumnType::Text, Box::new(std::iter::empty())),
    }
}
