//! The live loop's saved state, and the lock that keeps a world to one loop.

use std::fs::{File, TryLockError};
use std::path::PathBuf;

use rusqlite::OptionalExtension;

use crate::error::At;
use crate::{Result, Store, Transaction, private};

/// Held for as long as a loop runs. The system lets go of it if the process dies.
#[derive(Debug)]
pub struct LiveLock(Option<File>);

/// Closing it would not be enough while a forked process has it open too.
impl Drop for LiveLock {
    fn drop(&mut self) {
        drop(self.0.as_ref().map(File::unlock));
    }
}

impl Store {
    /// None if another loop has it.
    pub fn lock_live(&self) -> Result<Option<LiveLock>> {
        if self.connection.path().is_none_or(str::is_empty) {
            return Ok(Some(LiveLock(None)));
        }
        // A file of its own, since closing the world's would drop SQLite's locks on it.
        let mut path = self.path().as_os_str().to_owned();
        path.push("-live");
        let path = PathBuf::from(path);
        let file = private::file(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(LiveLock(Some(file)))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause).at(&path),
        }
    }
}

impl Transaction<'_> {
    /// What was last saved for `role`, or its impersonal part if there has been an erasure since.
    pub fn live_state(&self, role: &str) -> Result<Option<String>> {
        let sql = "SELECT coalesce(whole, impersonal) FROM live_state WHERE role = ?";
        Ok(self.connection.query_row(sql, [role], |row| row.get(0)).optional()?)
    }

    /// Whether there has been an erasure since the state of `role` was last saved.
    pub fn live_state_is_erased(&self, role: &str) -> Result<bool> {
        let sql = "SELECT count(*) FROM live_state WHERE role = ? AND whole IS NULL";
        Ok(self.connection.prepare_cached(sql)?.query_row([role], |row| row.get(0))?)
    }

    pub fn set_live_state(&self, role: &str, whole: &str, impersonal: &str) -> Result<()> {
        self.connection
            .prepare_cached("INSERT OR REPLACE INTO live_state VALUES (?, ?, ?)")?
            .execute([role, whole, impersonal])?;
        Ok(())
    }

    /// A rule can compute a step's arguments from anything, so no erasure can pick among them.
    pub fn erase_live_state(&self) -> Result<()> {
        Ok(self.connection.execute_batch("UPDATE live_state SET whole = NULL")?)
    }
}
