//! One table as one Parquet file, with real types.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray,
};
use lifeworld_core::{Cell, ColumnType, Table, Time};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use crate::error::At;
use crate::{Result, private};

/// Small enough that a filter on the sorted columns skips most of a large file.
const ROWS_A_GROUP: usize = 128 * 1024;

/// Takes a table in parts, so that it need never be in memory whole.
pub struct TableFile {
    path: PathBuf,
    writer: ArrowWriter<File>,
    rows: usize,
}

impl TableFile {
    /// Takes the columns from `shape`, and none of its rows.
    pub fn create(path: &Path, shape: &Table, metadata: Vec<(&str, String)>) -> Result<Self> {
        let metadata =
            metadata.into_iter().map(|(key, value)| KeyValue::new(key.to_owned(), value)).collect();
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_max_row_group_row_count(Some(ROWS_A_GROUP))
            .set_key_value_metadata(Some(metadata))
            .build();
        let schema = batch(shape, "", Time::FOREVER, 0).at(path)?.schema();
        let writer = ArrowWriter::try_new(private::file(path)?, schema, Some(properties))
            .map_err(to_io)
            .at(path)?;
        Ok(Self { path: path.to_owned(), writer, rows: 0 })
    }

    /// Every row starts with its `world` and `snapshot_at`.
    pub fn write(&mut self, part: &Table, world: &str, snapshot_at: Time) -> Result<()> {
        let batch = batch(part, world, snapshot_at, part.rows().len()).at(&self.path)?;
        self.rows += batch.num_rows();
        self.writer.write(&batch).map_err(to_io).at(&self.path)
    }

    /// Returns the number of rows, once they are safely on disk.
    pub fn finish(self) -> Result<usize> {
        self.writer.into_inner().map_err(to_io).and_then(|file| file.sync_all()).at(&self.path)?;
        Ok(self.rows)
    }
}

/// Unwraps the cause, so that a full disk is still recognised as one.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}

fn batch(table: &Table, world: &str, snapshot_at: Time, rows: usize) -> io::Result<RecordBatch> {
    let (world, snapshot_at) = (Cell::from(world), Cell::from(snapshot_at));
    let stamps =
        [("world", ColumnType::Text, &world), ("snapshot_at", ColumnType::Time, &snapshot_at)];
    let stamps =
        stamps.map(|(name, ty, cell)| (name, array(ty, std::iter::repeat_n(cell, rows)), true));
    let own = table.columns.iter().enumerate().map(|(index, column)| {
        (
            column.name.as_str(),
            array(column.ty, table.rows().take(rows).map(|row| &row[index])),
            true,
        )
    });
    RecordBatch::try_from_iter_with_nullable(stamps.into_iter().chain(own))
        .map_err(io::Error::other)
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
        ColumnType::Text => {
            Arc::new(StringArray::from_iter(values!(Text, lifeworld_core::Name::as_str)))
        }
        ColumnType::Integer => Arc::new(Int64Array::from_iter(values!(Integer, i64::clone))),
        ColumnType::Float => Arc::new(Float64Array::from_iter(values!(Float, f64::clone))),
        ColumnType::Boolean => Arc::new(BooleanArray::from_iter(values!(Boolean, bool::clone))),
        ColumnType::Time => {
            let micros = values!(Time, |time: &Time| time.micros());
            Arc::new(TimestampMicrosecondArray::from_iter(micros).with_timezone("UTC"))
        }
    }
}
