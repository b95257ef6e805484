//! Reading a snapshot's tables back.

use std::cmp::Ordering;
use std::fs::File;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::errors::ParquetError;
use parquet::file::metadata::{ParquetMetaDataReader, RowGroupMetaData};

use super::Part;
use super::dataset::parquet_files;
use super::folder::partition;
use crate::error::At;
use crate::{Error, Result};

/// Whose rows to read. Every file is in the order of its worlds' names.
#[derive(Clone, Copy, Debug)]
pub enum Worlds<'a> {
    All,
    Before(&'a str),
    Only(&'a str),
    After(&'a str),
}

impl Worlds<'_> {
    /// Whether a wanted name could lie from `least` to `greatest`.
    fn overlaps(self, least: &[u8], greatest: &[u8]) -> bool {
        match self {
            Self::All => true,
            Self::Before(name) => least < name.as_bytes(),
            Self::Only(name) => (least..=greatest).contains(&name.as_bytes()),
            Self::After(name) => greatest.cmp(name.as_bytes()) == Ordering::Greater,
        }
    }
}

/// Visits at least one part of each file, so that a table with no rows still shows its columns.
pub fn read_table<E: From<Error>>(
    history: &Path,
    table: &str,
    snapshot: u64,
    worlds: Worlds,
    mut visit: impl FnMut(Part) -> Result<(), E>,
) -> Result<(), E> {
    table_files(history, table, snapshot, worlds)?
        .into_iter()
        .flatten()
        .try_for_each(|part| visit(part?))
}

/// The parts of each of a table's files. The first of each has no rows.
pub fn table_files<'a>(
    history: &Path,
    table: &str,
    snapshot: u64,
    worlds: Worlds<'a>,
) -> Result<Vec<impl Iterator<Item = Result<Part>> + Send + use<'a>>> {
    let parts = |path: PathBuf| {
        let reader =
            open(File::open(&path).at(&path)?, worlds).map_err(|it| damaged(&path, &it))?;
        let shape = RecordBatch::new_empty(arrow_array::RecordBatchReader::schema(&reader));
        let table = table.to_owned();
        Ok(std::iter::once(Ok(shape)).chain(reader).map(move |batch| {
            let batch = batch.map_err(|cause| damaged(&path, &cause))?;
            let names = batch.columns().first().and_then(|column| column.as_string_opt::<i32>());
            let names =
                names.ok_or_else(|| damaged(&path, &"it does not start with a world column"))?;
            let is_wanted = |&row: &usize| {
                worlds.overlaps(names.value(row).as_bytes(), names.value(row).as_bytes())
            };
            let first = (0..batch.num_rows()).find(is_wanted).unwrap_or(0);
            let count = (first..batch.num_rows()).take_while(is_wanted).count();
            Ok(Part { table: table.clone(), batch: batch.slice(first, count) })
        }))
    };
    paths(history, table, snapshot)?.into_iter().map(parts).collect()
}

/// How many rows a table's files say that they have.
pub fn stored_rows(history: &Path, table: &str, snapshot: u64) -> Result<usize> {
    let rows = |path: PathBuf| {
        let footer = ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).at(&path)?);
        Ok(footer.map_err(|cause| damaged(&path, &cause))?.file_metadata().num_rows() as usize)
    };
    paths(history, table, snapshot)?.into_iter().map(rows).sum()
}

/// Decodes every row of a file, to find damage.
pub(crate) fn read_through(path: &Path) -> Result<(), ParquetError> {
    Ok(open(File::open(path)?, Worlds::All)?.try_for_each(|batch| batch.map(drop))?)
}

fn paths(history: &Path, table: &str, snapshot: u64) -> Result<Vec<PathBuf>> {
    let folder = partition(history, table, snapshot);
    let files = parquet_files(&folder)?;
    if files.is_empty() { Err(damaged(&folder, &"its Parquet file is missing")) } else { Ok(files) }
}

fn damaged(path: &Path, cause: &dyn ToString) -> Error {
    Error::Damaged { path: path.to_owned(), cause: cause.to_string() }
}

fn open(file: File, worlds: Worlds) -> Result<ParquetRecordBatchReader, ParquetError> {
    let builder = ParquetRecordBatchReaderBuilder::try_new(file)?;
    let may_matter = |group: &RowGroupMetaData| {
        let statistics = group.columns().first().and_then(|column| column.statistics());
        let bounds = statistics.and_then(|it| it.min_bytes_opt().zip(it.max_bytes_opt()));
        bounds.is_none_or(|(least, greatest)| worlds.overlaps(least, greatest))
    };
    let groups = builder.metadata().row_groups().iter().enumerate();
    let groups = groups.filter(|(_, group)| may_matter(group)).map(|(index, _)| index).collect();
    builder.with_row_groups(groups).with_batch_size(8192).build()
}
