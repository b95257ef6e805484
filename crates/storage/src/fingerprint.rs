//! Telling cheaply that some entries are still the same.

use rusqlite::{Row, params_from_iter};

use crate::{Result, Transaction};

impl Transaction<'_> {
    /// How many entries of these kinds there are, the number of the last, and a sum of their hashes.
    /// The sum tells them from those of a write that was rolled back, whose numbers are used again.
    pub fn fingerprint_of_entries(&self, kinds: &[&str]) -> Result<[i64; 3]> {
        let sql = format!(
            "SELECT count(*), coalesce(max(sequence), 0), coalesce(sum(hash >> 24), 0)
             FROM entries INDEXED BY entries_by_key WHERE kind IN ({})",
            vec!["?"; kinds.len()].join(",")
        );
        let read = |row: &Row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]);
        Ok(self.connection.prepare_cached(&sql)?.query_row(params_from_iter(kinds), read)?)
    }
}
