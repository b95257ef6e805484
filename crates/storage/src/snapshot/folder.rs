//! A folder of history, locked against other writers.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use super::dataset::{remove_folder, staging, sync};
use super::{Listing, Manifest, sidecar, views};
use crate::error::At;
use crate::{Result, private};

/// Starts the name of the empty file by which the views recognise their folder. Each change
/// of the folder replaces it.
const MARKER: &str = ".history-";

/// Taken before any world's lock, never after, so that two writers cannot wait for each other.
pub struct LockedFolder {
    pub(super) path: PathBuf,
    _lock: File,
}

impl LockedFolder {
    /// Creates the folder if need be, and waits for any other writer to finish.
    pub fn lock(path: &Path) -> Result<Self> {
        private::folder(&Manifest::folder(path))?;
        Ok(Self { path: path.to_owned(), _lock: lock_file(&path.join(".lock"))? })
    }

    /// Removes every table of a snapshot but those that are read across snapshots.
    pub fn prune(&self, snapshot: u64) -> Result<()> {
        let mut manifest = Manifest::read(&self.path, snapshot)?;
        if !manifest.pruned {
            manifest.pruned = true;
            let version = manifest.format_version;
            manifest.tables.retain(|name, _| !Manifest::holds_whole(version, name));
            self.commit(&manifest)?;
        }
        self.remove_unlisted(snapshot, Some(&manifest.tables))
    }

    /// Removes whatever a crash left behind without a manifest to list it.
    pub fn tidy(&self) -> Result<()> {
        let numbers = Manifest::numbers(&self.path)?;
        for &number in &numbers {
            self.remove_unlisted(number, Some(&Listing::read(&self.path, number)?.tables))?;
        }
        self.remove_unlisted(numbers.last().map_or(1, |last| last + 1), None)?;
        remove_folder(&staging(&self.path))
    }

    pub(super) fn remove_unlisted(
        &self,
        snapshot: u64,
        listed: Option<&BTreeMap<String, usize>>,
    ) -> Result<()> {
        for entry in fs::read_dir(&self.path).at(&self.path)? {
            let table = entry.at(&self.path)?.file_name().to_string_lossy().into_owned();
            if listed.is_none_or(|listed| !listed.contains_key(&table)) {
                remove_folder(&partition(&self.path, &table, snapshot))?;
            }
        }
        Ok(())
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn commit(&self, manifest: &Manifest) -> Result<()> {
        let path = Manifest::path(&self.path, manifest.snapshot);
        let json = serde_json::to_string_pretty(manifest).map_err(io::Error::other).at(&path)?;
        sync(&self.path)?;
        sidecar::replace(&path, &self.path.join(".draft"), &json)
    }

    pub fn write_views(&self) -> Result<()> {
        let marker = format!("{MARKER}{:016x}", RandomState::new().hash_one(&self.path));
        let sql = views::sql(&self.path, &marker)?;
        private::file(&self.path.join(&marker))?;
        sidecar::replace(&self.path.join("views.sql"), &self.path.join(".draft"), &sql)?;
        for entry in fs::read_dir(&self.path).at(&self.path)? {
            let name = entry.at(&self.path)?.file_name().to_string_lossy().into_owned();
            if name.starts_with(MARKER) && name != marker {
                let old = self.path.join(name);
                fs::remove_file(&old).at(&old)?;
            }
        }
        Ok(())
    }
}

/// Waits for its turn, which lasts until the file is dropped.
pub fn lock_file(path: &Path) -> Result<File> {
    let file = private::file(path)?;
    file.lock().at(path).map(|()| file)
}

pub(super) fn partition(history: &Path, table: &str, snapshot: u64) -> PathBuf {
    history.join(table).join(format!("snapshot={snapshot}"))
}
