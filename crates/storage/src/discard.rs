//! Taking back a world file that was created for a write which was then refused.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::error::At;
use crate::store::connect;
use crate::{Result, Store, Transaction, migrations};

impl Store {
    /// Removes the world at `path` if nothing was ever written to it. Fails, and leaves it, while
    /// any other connection has it open.
    pub fn discard_if_blank(path: &Path) -> Result<()> {
        if path.metadata().at(path)?.len() == 0 {
            // SQLite would not notice that a file of no pages is gone from under another process.
            // Every command takes it for no world.
            return Ok(());
        }
        let connection = connect(path)?.connection;
        connection.busy_timeout(Duration::ZERO)?;
        // This lock is granted only to the sole connection, and is kept until it closes.
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")?;
        let has_tables = migrations::version(&connection, path)? > 0;
        if has_tables && Transaction::begin(&connection, None)?.last_write()? > 0 {
            return Ok(());
        }
        // Without the log, SQLite refuses to write to a file that has lost its name. So a process
        // that is just now waiting for the lock cannot acknowledge a write that nobody will find.
        connection.execute_batch("PRAGMA journal_mode = DELETE")?;
        fs::remove_file(path).at(path)
    }
}

/// None if `path` stopped naming the same file while `open` waited for its lock.
pub(crate) fn unless_discarded<T>(
    path: &Path,
    open: impl FnOnce(&Path) -> Result<T>,
) -> Result<Option<T>> {
    let before = inode(path);
    let opened = open(path);
    if before.is_some() && inode(path) == before { opened.map(Some) } else { Ok(None) }
}

#[cfg(unix)]
pub(crate) fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|file| std::os::unix::fs::MetadataExt::ino(&file))
}

/// Elsewhere an open file cannot be removed.
#[cfg(not(unix))]
pub(crate) fn inode(path: &Path) -> Option<u64> {
    path.exists().then_some(0)
}
