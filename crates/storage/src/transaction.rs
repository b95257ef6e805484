//! Transactions, and the few settings that a world keeps about itself.

use rusqlite::{Connection, OptionalExtension};

use crate::Result;

/// Rolls back when dropped. Its other methods are in the module of the tables that they touch.
#[derive(Debug)]
pub struct Transaction<'a> {
    pub(crate) connection: &'a Connection,
    /// False when this only joins a transaction that is already open.
    outermost: bool,
}

impl<'a> Transaction<'a> {
    pub(crate) fn begin(connection: &'a Connection, statement: Option<&str>) -> Result<Self> {
        if let Some(statement) = statement {
            connection.execute_batch(statement)?;
        }
        Ok(Self { connection, outermost: statement.is_some() })
    }

    pub fn commit(self) -> Result<()> {
        if self.outermost {
            self.connection.execute_batch("COMMIT")?;
        }
        Ok(())
    }

    pub fn meta(&self, key: &str) -> Result<Option<String>> {
        let mut select = self.connection.prepare_cached("SELECT value FROM meta WHERE key = ?")?;
        Ok(select.query_row([key], |row| row.get(0)).optional()?)
    }

    pub(crate) fn meta_number(&self, key: &str) -> Result<Option<i64>> {
        Ok(self.meta(key)?.and_then(|text| text.parse().ok()))
    }

    pub fn set_meta(&self, key: &str, value: &str) -> Result<()> {
        self.connection
            .prepare_cached("INSERT OR REPLACE INTO meta VALUES (?, ?)")?
            .execute([key, value])?;
        Ok(())
    }

    /// The number of the last write that changed the ledger; 0 before the first.
    pub fn last_write(&self) -> Result<i64> {
        Ok(self.meta_number("last_write")?.unwrap_or(0))
    }

    pub fn set_last_write(&self, write: i64) -> Result<()> {
        self.set_meta("last_write", &write.to_string())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.outermost && !self.connection.is_autocommit() {
            // If even this fails, closing the connection rolls back.
            let _ = self.connection.execute_batch("ROLLBACK");
        }
    }
}
