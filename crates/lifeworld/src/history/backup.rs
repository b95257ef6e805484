//! Backups, which the world remembers so that an erasure can name them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lifeworld_kernel::Session;
use lifeworld_storage::Transaction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, ErrorKind, Result, World};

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
        // Noted first, so that erasure knows of what a kill leaves. A world that can no longer be
        // written to is the one that most needs its backup.
        let is_free = path.symlink_metadata().is_err();
        let unnoted = is_free.then(|| self.remember_backup(&path).err()).flatten();
        let bytes = self.session.store.back_up(&path)?;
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

    /// False once its file has been renamed, replaced or deleted, after which every call fails.
    pub fn is_in_place(&self) -> bool {
        self.session.store.read().is_ok()
    }

    fn remember_backup(&self, path: &Path) -> Result<()> {
        let ledger = self.session.store.write()?;
        let mut paths = remembered(&ledger)?;
        paths.insert(std::path::absolute(path).map_err(Error::input)?);
        ledger.set_meta(BACKUPS, &serde_json::to_string(&paths).map_err(Error::input)?)?;
        Ok(ledger.commit()?)
    }
}

/// With the copies that were saved when the world's file was replaced in use.
pub(crate) fn existing_backups(session: &Session) -> Result<Vec<PathBuf>> {
    let own = crate::history::resolved(session.store.path());
    let mut backups = noted_backups(session)?;
    backups.retain(|path| path.exists() && crate::history::resolved(path) != own);
    backups.extend(beside(&own, |rest| rest.starts_with("rescued-") && !rest.ends_with("-wal")));
    Ok(backups)
}

/// A backup has its own path among them.
pub(crate) fn noted_backups(session: &Session) -> Result<Vec<PathBuf>> {
    Ok(Vec::from_iter(remembered(&session.store.read()?)?))
}

/// Removes what backups that were killed have left. One that is under way then fails.
pub(crate) fn remove_partial_backups(session: &Session) -> Result<()> {
    let is_partial = |rest: &str| {
        rest.split_once(".partial").is_some_and(|(process, _)| process.parse::<u32>().is_ok())
    };
    for path in noted_backups(session)?.iter().flat_map(|backup| beside(backup, is_partial)) {
        std::fs::remove_file(&path).map_err(|cause| {
            Error::new(
                ErrorKind::Storage,
                format!("{} is part of a backup: {cause}", path.display()),
            )
        })?;
    }
    Ok(())
}

/// The files whose names are that of `file`, a dot, and a rest that is `wanted`.
fn beside(file: &Path, wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let start = format!("{}.", file.file_name().unwrap_or_default().to_string_lossy());
    let entries = file.parent().into_iter().flat_map(Path::read_dir).flatten().flatten();
    let found = entries
        .filter(|it| it.file_name().to_string_lossy().strip_prefix(&start).is_some_and(&wanted));
    found.map(|it| it.path()).collect()
}

fn remembered(ledger: &Transaction) -> Result<BTreeSet<PathBuf>> {
    Ok(ledger.meta(BACKUPS)?.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
}
