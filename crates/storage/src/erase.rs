//! Taking rows out of the ledger, and their bytes out of its files.

use std::time::Duration;

use lifeworld_core::RecordedClaim;
use rusqlite::params;

use crate::{Result, Store, Transaction};

/// A read takes moments, so one that lasts longer than this was probably left open.
const PATIENCE_WITH_READERS: Duration = Duration::from_secs(5);

impl Transaction<'_> {
    pub fn delete_claim(&self, stored: &RecordedClaim) -> Result<()> {
        self.change_claim("DELETE FROM claims", stored)?;
        self.forget_if_empty(&stored.claim)
    }

    pub fn delete_retraction_reason(&self, stored: &RecordedClaim) -> Result<()> {
        self.change_claim("UPDATE claims SET retraction_reason = NULL", stored)
    }

    /// The lists of keys and of objects outlast their facts, and have their names.
    pub fn drop_unused_names(&self) -> Result<()> {
        self.list_all_objects()?;
        Ok(self.connection.execute_batch(
        "DELETE FROM fact_keys WHERE NOT EXISTS (
             SELECT 1 FROM facts WHERE subject = fact_keys.subject AND predicate = fact_keys.predicate)",
    )?)
    }

    pub fn delete_entry(&self, sequence: i64) -> Result<()> {
        self.connection
            .prepare_cached("DELETE FROM entries WHERE sequence = ?")?
            .execute([sequence])?;
        Ok(())
    }

    fn change_claim(
        &self,
        change: &str,
        RecordedClaim { id, claim, .. }: &RecordedClaim,
    ) -> Result<()> {
        let sql = format!("{change} WHERE subject = ? AND predicate = ? AND id = ?");
        self.connection.prepare_cached(&sql)?.execute(params![
            claim.subject.as_str(),
            claim.predicate.as_str(),
            id.0
        ])?;
        Ok(())
    }
}

impl Store {
    /// Writes the file anew from its live rows, and empties its log. Zeroing only what was just
    /// deleted would miss the copies that earlier updates and page splits left behind.
    ///
    /// False if a reader still holds an older moment, whose pages must then stay.
    pub fn scrub(&self) -> Result<bool> {
        // The copy holds nothing that was erased, and may be larger than memory.
        self.connection.execute_batch("PRAGMA temp_store = FILE")?;
        let rewritten = self.connection.execute_batch("VACUUM");
        self.connection.execute_batch("PRAGMA temp_store = MEMORY")?;
        rewritten?;

        self.empty_log(PATIENCE_WITH_READERS)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn scrubbing_clears_the_file_and_its_log_while_others_have_it_open() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.db");
        let (store, _other) = (Store::open_or_create(&path).unwrap(), Store::open(&path).unwrap());
        for value in ["marmalade".repeat(5000), "toast".to_owned()] {
            let transaction = store.write().unwrap();
            transaction.set_meta("breakfast", &value).unwrap();
            transaction.commit().unwrap();
        }
        let is_left = || {
            let mut files = fs::read_dir(folder.path())
                .unwrap()
                .map(|file| fs::read(file.unwrap().path()).unwrap());
            files.any(|bytes| bytes.windows(9).any(|window| window == b"marmalade"))
        };
        assert!(is_left());
        assert!(store.scrub().unwrap());
        assert!(!is_left());
        assert_eq!(store.read().unwrap().meta("breakfast").unwrap().as_deref(), Some("toast"));
    }
}
