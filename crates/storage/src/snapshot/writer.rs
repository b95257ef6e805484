//! Publishing a snapshot: all of it, or none.

use std::collections::BTreeMap;

use lifeworld_core::Time;

use super::dataset::parquet_files;
use super::folder::partition;
use super::{Dataset, LockedFolder, Manifest, Part, SNAPSHOT_FORMAT_VERSION};
use crate::Result;

pub struct SnapshotWriter<'f> {
    folder: &'f LockedFolder,
    /// Its `worlds` are the caller's to update.
    pub manifest: Manifest,
    dataset: Dataset,
    lost: BTreeMap<String, usize>,
}

impl<'f> SnapshotWriter<'f> {
    /// Starts the folder's next snapshot.
    pub fn begin(
        folder: &'f LockedFolder,
        at: Time,
        rules_hash: String,
        ontology_hash: String,
    ) -> Result<Self> {
        let last = Manifest::latest(&folder.path)?;
        let manifest = Manifest {
            format_version: SNAPSHOT_FORMAT_VERSION,
            snapshot: last.as_ref().map_or(1, |last| last.snapshot + 1),
            snapshot_at: at,
            rules_hash,
            ontology_hash,
            pruned: false,
            tables: BTreeMap::new(),
            batch: false,
            given: serde_json::Value::Null,
            worlds: last.map(|last| last.worlds).unwrap_or_default(),
        };
        folder.remove_unlisted(manifest.snapshot, None)?;
        Self::replacing(folder, manifest)
    }

    /// Starts to write a committed snapshot again. Its files are replaced one at a time, each whole.
    pub fn replacing(folder: &'f LockedFolder, manifest: Manifest) -> Result<Self> {
        let dataset = Dataset::begin(
            &folder.path,
            manifest.format_version,
            manifest.snapshot_at,
            &manifest.rules_hash,
            &manifest.ontology_hash,
        )?;
        Ok(Self { folder, manifest, dataset, lost: BTreeMap::new() })
    }

    /// Whether the files of a listed table are gone. It then stays listed, so that its loss still shows.
    pub fn has_lost(&mut self, table: &str) -> Result<bool> {
        let files = parquet_files(&partition(&self.folder.path, table, self.manifest.snapshot))?;
        let rows = self.manifest.tables.get(table).filter(|_| files.is_empty());
        self.lost.extend(rows.map(|&rows| (table.to_owned(), rows)));
        Ok(rows.is_some())
    }

    pub fn write(&mut self, part: &Part) -> Result<()> {
        self.dataset.write(part)
    }

    /// The views stay as they are until [`LockedFolder::write_views`].
    pub fn commit(mut self) -> Result<Manifest> {
        let (history, snapshot) = (&self.folder.path, self.manifest.snapshot);
        let published =
            self.dataset.publish(|table| partition(history, table, snapshot)).and_then(|tables| {
                self.manifest.tables = tables;
                self.manifest.tables.append(&mut self.lost);
                self.folder.commit(&self.manifest)
            });
        if published.is_err() && !Manifest::path(history, snapshot).exists() {
            // If this fails too, the next writer tries again.
            let _ = self.folder.remove_unlisted(snapshot, None);
        }
        published?;
        self.folder.remove_unlisted(snapshot, Some(&self.manifest.tables))?;
        Ok(self.manifest)
    }
}
