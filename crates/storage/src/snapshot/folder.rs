//! A folder of history, locked against other writers.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::dataset::{remove_folder, staging, sync};
use super::{LEDGER_TABLES, Manifest, views};
use crate::error::At;
use crate::{Result, private};

/// Taken before any world's lock, never after, so that two writers cannot wait for each other.
pub struct LockedFolder {
    pub(super) path: PathBuf,
    _lock: File,
}

impl LockedFolder {
    /// Creates the folder if need be, and waits for any other writer to finish.
    pub fn lock(path: &Path) -> Result<Self> {
        private::folder(&Manifest::folder(path))?;
        let lock = private::file(&path.join(".lock"))?;
        lock.lock().at(path)?;
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Removes every table of a snapshot but the ledger's.
    pub fn prune(&self, snapshot: u64) -> Result<()> {
        let mut manifest = Manifest::read(&self.path, snapshot)?;
        if !manifest.pruned {
            manifest.pruned = true;
            manifest.tables.retain(|name, _| LEDGER_TABLES.contains(&name.as_str()));
            self.commit(&manifest)?;
        }
        self.remove_unlisted(snapshot, Some(&manifest))
    }

    /// Removes whatever a crash left behind without a manifest to list it.
    pub fn tidy(&self) -> Result<()> {
        let numbers = Manifest::numbers(&self.path)?;
        for &number in &numbers {
            self.remove_unlisted(number, Some(&Manifest::read(&self.path, number)?))?;
        }
        self.remove_unlisted(numbers.last().map_or(1, |last| last + 1), None)?;
        remove_folder(&staging(&self.path))
    }

    pub(super) fn remove_unlisted(&self, snapshot: u64, manifest: Option<&Manifest>) -> Result<()> {
        for entry in fs::read_dir(&self.path).at(&self.path)? {
            let table = entry.at(&self.path)?.file_name().to_string_lossy().into_owned();
            if manifest.is_none_or(|manifest| !manifest.tables.contains_key(&table)) {
                remove_folder(&partition(&self.path, &table, snapshot))?;
            }
        }
        Ok(())
    }

    pub(super) fn commit(&self, manifest: &Manifest) -> Result<()> {
        let path = Manifest::path(&self.path, manifest.snapshot);
        let json = serde_json::to_string_pretty(manifest).map_err(io::Error::other).at(&path)?;
        sync(&self.path)?;
        self.replace_file(&path, &json)?;
        self.replace_file(&self.path.join("views.sql"), &views::sql(&self.path)?)
    }

    fn replace_file(&self, path: &Path, text: &str) -> Result<()> {
        let draft = self.path.join(".draft");
        let mut file = private::file(&draft)?;
        file.set_len(0)
            .and_then(|()| writeln!(file, "{text}"))
            .and_then(|()| file.sync_all())
            .at(path)?;
        fs::rename(&draft, path).at(path)?;
        path.parent().map_or(Ok(()), sync)
    }
}

pub(super) fn partition(history: &Path, table: &str, snapshot: u64) -> PathBuf {
    history.join(table).join(format!("snapshot={snapshot}"))
}
