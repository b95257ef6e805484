//! Backups, which the world remembers so that an erasure can name them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lifeworld_storage::Transaction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, World};

/// The key of their paths among the world's notes about itself.
const BACKUPS: &str = "backups";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Backup {
    pub path: PathBuf,
    pub bytes: u64,
    pub warnings: Vec<String>,
}

impl World {
    /// Copies the world to a new file, which is itself a world. Others may go on using this one.
    pub fn backup(&self, to: impl AsRef<Path>) -> Result<Backup> {
        self.require_owner("make a backup")?;
        let path = to.as_ref().to_owned();
        let bytes = self.session.store.back_up(&path)?;
        // A world that can no longer be written to is the one that most needs its backup.
        let unnoted = self.remember_backup(&path).err();
        let warnings = unnoted.map(|cause| {
            format!("erasures will not name this backup, which the world could not note: {cause}")
        });
        Ok(Backup { path, bytes, warnings: Vec::from_iter(warnings) })
    }

    /// Moves recent writes from SQLite's log into the world file, so that the file alone is the whole
    /// world. It never waits, and costs next to nothing if there are none: a program that keeps a
    /// world open should call it whenever it is idle. Dropping the last `World` of a file does it too.
    pub fn checkpoint(&self) -> Result<()> {
        Ok(self.session.store.checkpoint()?)
    }

    fn remember_backup(&self, path: &Path) -> Result<()> {
        let ledger = self.session.store.write()?;
        let mut paths = remembered(&ledger)?;
        paths.insert(std::path::absolute(path).map_err(Error::input)?);
        ledger.set_meta(BACKUPS, &serde_json::to_string(&paths).map_err(Error::input)?)?;
        Ok(ledger.commit()?)
    }
}

pub(crate) fn existing_backups(ledger: &Transaction) -> Result<Vec<PathBuf>> {
    Ok(remembered(ledger)?.into_iter().filter(|path| path.exists()).collect())
}

fn remembered(ledger: &Transaction) -> Result<BTreeSet<PathBuf>> {
    Ok(ledger.meta(BACKUPS)?.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
}
