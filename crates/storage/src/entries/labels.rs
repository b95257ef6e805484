//! The indexes that topics keep over entries.

use std::ops::RangeInclusive;

use lifeworld_core::{RecordedEntry, Time};
use rusqlite::OptionalExtension;
use rusqlite::types::ValueRef;

use crate::columns::{text, time};
use crate::{Error, Result, Transaction, bulk};

impl Transaction<'_> {
    /// Each label comes with its entry's date and number.
    pub fn insert_labels(&self, index: &str, mut labels: Vec<(String, Time, i64)>) -> Result<()> {
        labels.sort_unstable();
        let head = "INSERT OR IGNORE INTO entry_labels";
        bulk::insert(self.connection, head, 4, &labels, |row, (label, at, sequence)| {
            row.values([text(index), text(label), time(*at), ValueRef::Integer(*sequence)])
        })?;
        Ok(())
    }

    pub fn clear_index(&self, index: &str) -> Result<()> {
        self.connection
            .prepare_cached("DELETE FROM entry_labels WHERE name = ?")?
            .execute([index])?;
        Ok(())
    }

    /// Visits until `visit` returns false.
    pub fn for_each_labelled<E: From<Error>>(
        &self,
        index: &str,
        label: &str,
        during: RangeInclusive<Time>,
        newest_first: bool,
        mut visit: impl FnMut(RecordedEntry) -> Result<bool, E>,
    ) -> Result<(), E> {
        let direction = if newest_first { "DESC" } else { "" };
        let sql = format!(
            "SELECT sequence FROM entry_labels WHERE name = ? AND label = ? AND at BETWEEN ? AND ?
             ORDER BY at {direction}, sequence {direction}"
        );
        let mut select = self.connection.prepare_cached(&sql).map_err(Error::from)?;
        let parameters = (index, label, during.start().micros(), during.end().micros());
        for sequence in select.query_map(parameters, |row| row.get(0)).map_err(Error::from)? {
            if !self.entry(sequence.map_err(Error::from)?)?.map_or(Ok(true), &mut visit)? {
                break;
            }
        }
        crate::selection::steps::note(&select);
        Ok(())
    }

    /// The distinct labels that start with `prefix`. Each costs one seek, however many entries it has.
    pub fn labels(&self, index: &str, prefix: &str) -> Result<Vec<String>> {
        let seek = |comparison: &str, from: &str| {
            let sql = format!(
                "SELECT label FROM entry_labels WHERE name = ? AND label {comparison} ?
                 ORDER BY label LIMIT 1"
            );
            let mut select = self.connection.prepare_cached(&sql)?;
            select.query_row([index, from], |row| row.get::<_, String>(0)).optional()
        };
        let (mut labels, mut next) = (Vec::new(), seek(">=", prefix)?);
        while let Some(label) = next.filter(|label| label.starts_with(prefix)) {
            next = seek(">", &label)?;
            labels.push(label);
        }
        Ok(labels)
    }

    /// Grows with every row that this connection inserts, updates or deletes.
    pub fn rows_changed(&self) -> u64 {
        self.connection.total_changes()
    }
}
