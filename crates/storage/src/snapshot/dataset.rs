//! Tables as Parquet files, `<table>/part-<n>.parquet`, written out of sight and then moved.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use arrow_schema::{DataType, SchemaRef};
use lifeworld_core::Time;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::file::metadata::{KeyValue, ParquetMetaDataReader};
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use super::Part;
use super::encoder::{Encoder, to_io};
use super::manifest::is_table_name;
use crate::error::At;
use crate::{Error, Result, private};

/// Small enough that a filter on the sorted columns skips most of a large file.
const ROWS_A_GROUP: usize = 64 * 1024;

/// The least and greatest of any other text would let a reader skip nothing, and are slow to find.
const SORTED_BY: [&str; 4] = ["world", "subject", "predicate", "kind"];

/// Takes tables in parts, so that none need be in memory whole, and encodes them side by side.
/// Dropped, it leaves nothing.
pub struct Dataset {
    staging: PathBuf,
    metadata: Vec<KeyValue>,
    /// More than one file only where worlds give a table of one name different columns.
    files: BTreeMap<String, Vec<TableFile>>,
}

struct TableFile {
    path: PathBuf,
    schema: SchemaRef,
    encoder: Encoder,
    rows: usize,
}

impl Dataset {
    /// Every file repeats the last four, so that it explains itself when copied elsewhere.
    pub fn begin(
        folder: &Path,
        format_version: u32,
        at: Time,
        rules_hash: &str,
        ontology_hash: &str,
    ) -> Result<Self> {
        let staging = staging(folder);
        remove_folder(&staging)?;
        private::folder(&staging)?;
        let metadata = [
            ("format_version", format_version.to_string()),
            ("snapshot_at", at.to_string()),
            ("rules_hash", rules_hash.to_owned()),
            ("ontology_hash", ontology_hash.to_owned()),
        ];
        let metadata =
            metadata.map(|(key, value)| KeyValue::new(format!("lifeworld.{key}"), value)).into();
        Ok(Self { staging, metadata, files: BTreeMap::new() })
    }

    /// A file in a table's `folder` that [`Self::publish`] would replace, and that no dataset wrote.
    /// Other tools name their files as we do.
    pub fn foreign_file(folder: &Path) -> Result<Option<PathBuf>> {
        for path in parquet_files(folder)? {
            let footer =
                ParquetMetaDataReader::new().parse_and_finish(&File::open(&path).at(&path)?);
            let is_ours = footer.is_ok_and(|footer| {
                let mut pairs = footer.file_metadata().key_value_metadata().into_iter().flatten();
                pairs.any(|pair| pair.key == "lifeworld.format_version")
            });
            if !is_ours {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// Even a part with no rows makes its table exist.
    pub fn write(&mut self, part: &Part) -> Result<()> {
        if !is_table_name(&part.table) {
            return Err(Error::TableNameTaken(part.table.clone()));
        }
        let (files, schema) =
            (self.files.entry(part.table.clone()).or_default(), part.batch.schema());
        let index = files
            .iter()
            .position(|file| file.schema.fields() == schema.fields())
            .unwrap_or(files.len());
        if index == files.len() {
            let folder = self.staging.join(&part.table);
            private::folder(&folder)?;
            let path = folder.join(format!("part-{index}.parquet"));
            let properties = Some(properties(&schema, self.metadata.clone()));
            let writer = ArrowWriter::try_new(private::file(&path)?, schema.clone(), properties)
                .map_err(to_io)
                .at(&path)?;
            files.push(TableFile { path, schema, encoder: Encoder::new(writer), rows: 0 });
        }
        let file = &mut files[index];
        file.rows += part.rows();
        file.encoder.write(&part.batch).at(&file.path)
    }

    /// Moves each table's files to the folder that `destination` gives for it, in place of any
    /// that an earlier dataset left there. Returns the number of rows in each table.
    pub fn publish(
        &mut self,
        destination: impl Fn(&str) -> PathBuf,
    ) -> Result<BTreeMap<String, usize>> {
        for file in self.files.values_mut().flatten() {
            file.encoder.close().at(&file.path)?;
        }
        let mut counts = BTreeMap::new();
        for (table, files) in std::mem::take(&mut self.files) {
            counts.insert(table, files.iter().map(|file| file.rows).sum());
            for mut file in files {
                file.encoder.wait().at(&file.path)?;
            }
        }
        for table in counts.keys() {
            let (staged, folder) = (self.staging.join(table), destination(table));
            private::folder(&folder)?;
            let (new, old) = (parquet_files(&staged)?, parquet_files(&folder)?);
            for path in &new {
                fs::rename(path, folder.join(path.file_name().unwrap_or_default())).at(&folder)?;
            }
            for path in
                old.iter().filter(|old| !new.iter().any(|new| new.file_name() == old.file_name()))
            {
                fs::remove_file(path).at(path)?;
            }
            folder.ancestors().take(2).try_for_each(sync)?;
        }
        Ok(counts)
    }
}

impl Drop for Dataset {
    fn drop(&mut self) {
        // If this fails, the next dataset in the folder tries again.
        let _ = remove_folder(&self.staging);
    }
}

fn properties(schema: &SchemaRef, metadata: Vec<KeyValue>) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_max_row_group_row_count(Some(ROWS_A_GROUP))
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_key_value_metadata(Some(metadata));
    for field in schema.fields() {
        // Hashes and times seldom repeat, so a dictionary of them costs time and saves nothing.
        let is_hash = field.name() == "id" || field.name().ends_with("_id");
        let is_time =
            matches!(field.data_type(), DataType::Timestamp(..)) && field.name() != "snapshot_at";
        let column = || field.name().as_str().into();
        if is_hash || is_time {
            properties = properties.set_column_dictionary_enabled(column(), false);
        }
        // With no lengths between their digits, they are compressed faster and further.
        if is_hash && *field.data_type() == DataType::Utf8 {
            properties =
                properties.set_column_encoding(column(), Encoding::DELTA_LENGTH_BYTE_ARRAY);
        }
        if *field.data_type() == DataType::Utf8 && !SORTED_BY.contains(&field.name().as_str()) {
            properties =
                properties.set_column_statistics_enabled(column(), EnabledStatistics::None);
        }
    }
    properties.build()
}

pub(super) fn staging(folder: &Path) -> PathBuf {
    folder.join(".staging")
}

/// The files of ours in a table's folder, in order.
pub(super) fn parquet_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = (0..).map(|index| folder.join(format!("part-{index}.parquet")));
    let mut found = Vec::new();
    for path in paths {
        if !path.try_exists().at(&path)? {
            break;
        }
        found.push(path);
    }
    Ok(found)
}

pub(super) fn remove_folder(path: &Path) -> Result<()> {
    if path.is_dir() { fs::remove_dir_all(path).at(path) } else { Ok(()) }
}

pub(super) fn sync(folder: &Path) -> Result<()> {
    // Elsewhere a folder cannot be opened, and its entries need no flush.
    let is_possible = cfg!(unix) && !folder.as_os_str().is_empty();
    if is_possible {
        File::open(folder).and_then(|file| file.sync_all()).at(folder)
    } else {
        Ok(())
    }
}
