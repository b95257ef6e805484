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

use crate::Result;
use crate::error::At;

/// Every row starts with the first two, and readers take the third from its folder's name.
const STAMPS: [&str; 3] = ["world", "snapshot_at", "snapshot"];

/// Made on any thread, so that the one that writes files has only to encode it.
#[derive(Clone, Debug)]
pub struct Part {
    pub table: String,
    pub(super) batch: RecordBatch,
}

impl Part {
    pub fn new(table: &Table, world: &str, snapshot_at: Time) -> Result<Self> {
        let (world, snapshot_at) = (Cell::from(world), Cell::from(snapshot_at));
        let stamp = |ty, cell| array(ty, std::iter::repeat_n(cell, table.rows().len()));
        let stamps = [stamp(ColumnType::Text, &world), stamp(ColumnType::Time, &snapshot_at)];
        let own = table.columns.iter().enumerate().map(|(index, column)| {
            let suffix = if STAMPS.contains(&column.name.as_str()) { "_" } else { "" };
            (
                format!("{}{suffix}", column.name),
                array(column.ty, table.rows().map(|row| &row[index])),
            )
        });
        let columns = STAMPS.into_iter().map(str::to_owned).zip(stamps).chain(own);
        let batch = RecordBatch::try_from_iter_with_nullable(
            columns.map(|(name, array)| (name, array, true)),
        );
        Ok(Self {
            table: table.name.clone(),
            batch: batch.map_err(io::Error::other).at(table.name.as_ref())?,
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

fn array<'a>(ty: ColumnType, cells: impl Iterator<Item = &'a Cell>) -> ArrayRef {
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
