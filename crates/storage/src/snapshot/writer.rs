//! Publishing a snapshot: all of it, or none.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use lifeworld_core::{Table, Time};

use super::{Manifest, SNAPSHOT_FORMAT_VERSION, TableFile};
use crate::error::At;
use crate::{Result, private};

/// Holds the folder's lock. Dropped before [`SnapshotWriter::commit`], it leaves nothing.
pub struct SnapshotWriter {
    history: PathBuf,
    manifest: Manifest,
    files: BTreeMap<String, TableFile>,
    _lock: File,
}

impl SnapshotWriter {
    /// Starts the folder's next snapshot, after any other writer has finished.
    pub fn begin(
        history: &Path,
        world: &str,
        at: Time,
        rules_hash: String,
        ontology_hash: String,
    ) -> Result<Self> {
        private::folder(&Manifest::folder(history))?;
        let lock = private::file(&history.join(".lock"))?;
        lock.lock().at(history)?;
        let last = Manifest::numbers(history)?.pop();
        if let Some(last) = last {
            // Refuses a folder that a newer release has written to.
            Manifest::read(history, last)?;
        }
        let manifest = Manifest {
            format_version: SNAPSHOT_FORMAT_VERSION,
            snapshot: last.map_or(1, |last| last + 1),
            snapshot_at: at,
            world: world.to_owned(),
            rules_hash,
            ontology_hash,
            tables: BTreeMap::new(),
        };
        let writer =
            Self { history: history.to_owned(), manifest, files: BTreeMap::new(), _lock: lock };
        writer.remove_uncommitted()?;
        private::folder(&writer.staging())?;
        Ok(writer)
    }

    /// Adds rows to the table of that name. Even a part with no rows makes the table exist.
    pub fn write(&mut self, part: &Table) -> Result<()> {
        let folder = self.staging().join(&part.name);
        let file = match self.files.entry(part.name.clone()) {
            std::collections::btree_map::Entry::Occupied(open) => open.into_mut(),
            std::collections::btree_map::Entry::Vacant(new) => {
                private::folder(&folder)?;
                new.insert(TableFile::create(
                    &folder.join("part-0.parquet"),
                    part,
                    self.manifest.file_metadata(),
                )?)
            }
        };
        file.write(part, &self.manifest.world, self.manifest.snapshot_at)
    }

    pub fn commit(mut self) -> Result<Manifest> {
        for (name, file) in std::mem::take(&mut self.files) {
            self.manifest.tables.insert(name, file.finish()?);
        }
        for name in self.manifest.tables.keys() {
            let table = self.history.join(name);
            private::folder(&table)?;
            move_into_place(&self.staging().join(name), &self.partition(&table))?;
        }
        let staged = self.staging().join("manifest.json");
        let json =
            serde_json::to_string_pretty(&self.manifest).map_err(io::Error::other).at(&staged)?;
        writeln!(private::file(&staged)?, "{json}").at(&staged)?;
        sync(&self.history)?;
        move_into_place(&staged, &Manifest::path(&self.history, self.manifest.snapshot))?;
        Ok(self.manifest.clone())
    }

    fn staging(&self) -> PathBuf {
        self.history.join(".staging")
    }

    fn partition(&self, table: &Path) -> PathBuf {
        table.join(format!("snapshot={}", self.manifest.snapshot))
    }

    /// Removes what this snapshot's number has on disk without a manifest. Staging outlives every
    /// such attempt, so without it there is nothing of ours to remove.
    fn remove_uncommitted(&self) -> Result<()> {
        if !self.staging().exists() {
            return Ok(());
        }
        if !Manifest::path(&self.history, self.manifest.snapshot).exists() {
            for table in fs::read_dir(&self.history).at(&self.history)? {
                let partition = self.partition(&table.at(&self.history)?.path());
                if partition.is_dir() {
                    fs::remove_dir_all(&partition).at(&partition)?;
                }
            }
        }
        fs::remove_dir_all(self.staging()).at(&self.staging())
    }
}

impl Drop for SnapshotWriter {
    fn drop(&mut self) {
        // If this fails, the next writer tries again.
        let _ = self.remove_uncommitted();
    }
}

fn move_into_place(from: &Path, to: &Path) -> Result<()> {
    sync(from)?;
    fs::rename(from, to).at(to)?;
    to.parent().map_or(Ok(()), sync)
}

fn sync(path: &Path) -> Result<()> {
    // Elsewhere a folder cannot be opened, and its entries need no flush.
    if cfg!(unix) { File::open(path).and_then(|file| file.sync_all()).at(path) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use arrow_schema::{DataType, TimeUnit};
    use lifeworld_core::ColumnType;
    use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

    use super::*;

    fn started(history: &Path) -> SnapshotWriter {
        let mut writer =
            SnapshotWriter::begin(history, "w", Time::from_micros(0), "r".into(), "o".into())
                .unwrap();
        let mut table = Table::new("facts", &[("valid_to", ColumnType::Time)]);
        table.push([Time::FOREVER.into()]);
        writer.write(&table).unwrap();
        writer.write(&table).unwrap();
        writer
    }

    #[test]
    fn a_snapshot_has_real_types_and_says_how_it_was_made() {
        let history = tempfile::tempdir().unwrap();
        let manifest = started(history.path()).commit().unwrap();
        assert_eq!(manifest.tables["facts"], 2);
        assert_eq!(Manifest::read(history.path(), 1).unwrap(), manifest);

        let file = File::open(history.path().join("facts/snapshot=1/part-0.parquet")).unwrap();
        let reader = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        assert_eq!(reader.schema().metadata()["lifeworld.rules_hash"], "r");
        let batch = reader.build().unwrap().next().unwrap().unwrap();
        assert_eq!(
            batch["valid_to"].data_type(),
            &DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
        );
        assert_eq!(batch["valid_to"].null_count(), 2);
    }

    #[test]
    fn an_unfinished_snapshot_leaves_nothing_and_takes_no_number() {
        let history = tempfile::tempdir().unwrap();
        drop(started(history.path()));
        assert!(!history.path().join("facts").exists());

        // As after a kill between moving a table and writing the manifest.
        for left in [".staging", "other/snapshot=1"] {
            fs::create_dir_all(history.path().join(left)).unwrap();
        }
        assert_eq!(started(history.path()).commit().unwrap().snapshot, 1);
        assert!(!history.path().join("other/snapshot=1").exists());
        assert_eq!(started(history.path()).commit().unwrap().snapshot, 2);
    }
}
