//! The changes of belief that each write made, packed into one row for each key that it wrote to.

use lifeworld_core::{BeliefChange, ChangeCause, Name, Recorded, Shift, Time};
use rusqlite::types::ValueRef;
use rusqlite::{Row, params, params_from_iter};
use serde::{Deserialize, Serialize};

use crate::columns::{self, Reader, text};
use crate::packed::{pack, unpack};
use crate::{Error, Result, Transaction, bulk};

/// What one write changed under one key, which may be nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct KeyChanges {
    pub key: (Name, Name),
    pub recorded: Recorded,
    packed: Vec<u8>,
}

/// A change without what its row says.
#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    /// None for the key's own.
    predicate: Option<&'a str>,
    #[serde(borrow)]
    shift: Shift<&'a str>,
    valid_from: i64,
    /// Mostly a smaller number than the end, and so shorter.
    length: i64,
    cause: ChangeCause,
    source: &'a str,
    event: Option<&'a str>,
    reason: Option<&'a str>,
}

impl KeyChanges {
    pub fn new(key: (Name, Name), recorded: Recorded, changes: &[BeliefChange]) -> Self {
        let packed = pack(changes.iter().map(|it| Packed {
            predicate: (it.predicate != key.1).then_some(it.predicate.as_str()),
            shift: it.shift.map(Name::as_str),
            valid_from: it.valid_from.micros(),
            length: it.valid_to.micros().wrapping_sub(it.valid_from.micros()),
            cause: it.cause,
            source: &it.source,
            event: it.event.as_deref(),
            reason: it.reason.as_deref(),
        }));
        Self { key, recorded, packed }
    }

    /// Roughly what it takes to unpack.
    pub fn bytes(&self) -> usize {
        self.packed.len()
    }

    pub fn unpack(&self) -> impl Iterator<Item = Result<BeliefChange>> {
        unpack::<Packed>(&self.packed).map(|packed| {
            packed.map(|it| BeliefChange {
                recorded: self.recorded.clone(),
                subject: self.key.0.clone(),
                predicate: it.predicate.map_or_else(|| self.key.1.clone(), Name::trusted),
                shift: it.shift.map(|text| Name::trusted(*text)),
                valid_from: Time::from_micros(it.valid_from),
                valid_to: Time::from_micros(it.valid_from.wrapping_add(it.length)),
                cause: it.cause,
                source: Name::trusted(it.source),
                event: it.event.map(Name::trusted),
                reason: it.reason.map(str::to_owned),
            })
        })
    }
}

/// Which rows to read. The names are a key's.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChangeFilter<'a> {
    pub subject: Option<&'a str>,
    pub predicate: Option<&'a str>,
    pub first_write: i64,
}

impl Transaction<'_> {
    /// In place of any rows of the same keys and writes.
    pub fn insert_changes(&self, rows: &[KeyChanges]) -> Result<()> {
        let head = "INSERT OR REPLACE INTO key_changes";
        bulk::insert(self.connection, head, 6, rows, |row, it| {
            row.values([text(&it.key.0), text(&it.key.1)])?;
            row.values(columns::recorded(&it.recorded))?;
            row.values([ValueRef::Blob(&it.packed)])
        })?;
        Ok(())
    }

    pub fn clear_changes(&self) -> Result<()> {
        Ok(self.connection.execute_batch("DELETE FROM key_changes")?)
    }

    pub fn clear_changes_of(&self, subject: &str, predicate: &str, first_write: i64) -> Result<()> {
        let sql = "DELETE FROM key_changes WHERE subject = ? AND predicate = ? AND write >= ?";
        self.connection.prepare_cached(sql)?.execute(params![subject, predicate, first_write])?;
        Ok(())
    }

    pub fn has_changes_of(&self, subject: &str, predicate: &str, write: i64) -> Result<bool> {
        let sql = "SELECT 1 FROM key_changes WHERE subject = ? AND predicate = ? AND write = ?";
        Ok(self.connection.prepare_cached(sql)?.exists(params![subject, predicate, write])?)
    }

    /// The first write to any key that was recorded at `since` or later.
    pub fn first_write_since(&self, since: Time) -> Result<Option<i64>> {
        let sql = "SELECT min(write) FROM key_changes INDEXED BY key_changes_by_time
                   WHERE recorded_at >= ?";
        Ok(self.connection.prepare_cached(sql)?.query_row([since.micros()], |row| row.get(0))?)
    }

    /// The last `limit` rows in the order of write and key, the last first.
    pub fn latest_changes(&self, filter: ChangeFilter, limit: usize) -> Result<Vec<KeyChanges>> {
        let names = match (filter.subject, filter.predicate) {
            (None, None) => "",
            (None, Some(_)) => "AND +predicate = ?4",
            (Some(_), None) => "AND subject = ?3",
            (Some(_), Some(_)) => "AND subject = ?3 AND predicate = ?4",
        };
        let sql = format!(
            "SELECT * FROM key_changes WHERE write >= ?1 {names}
             ORDER BY write DESC, subject DESC, predicate DESC LIMIT ?2"
        );
        let numbers = [filter.first_write, i64::try_from(limit).unwrap_or(i64::MAX)];
        let named = [filter.subject, filter.predicate];
        let bound = named.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let named = named.into_iter().take(bound).map(columns::optional_text);
        let values = numbers.map(ValueRef::Integer).into_iter().chain(named);
        let mut rows = Vec::new();
        columns::collect(self.connection, &sql, params_from_iter(values), read_row, &mut rows)?;
        Ok(rows)
    }

    /// Visits the rows from `first_write` on, in the order of subject, write and predicate.
    pub fn for_each_key_changes<E: From<Error>>(
        &self,
        first_write: i64,
        visit: impl FnMut(KeyChanges) -> Result<(), E>,
    ) -> Result<(), E> {
        // All of them are read in the table's own order, and a few are found by their writes.
        let rows =
            if first_write > 1 { "INDEXED BY key_changes_by_write WHERE" } else { "WHERE +" };
        let sql = format!(
            "SELECT * FROM key_changes {rows} write >= ? ORDER BY subject, write, predicate"
        );
        columns::for_each(self.connection, &sql, [first_write], read_row, visit)
    }
}

fn read_row(reader: &mut Reader, row: &Row) -> rusqlite::Result<KeyChanges> {
    Ok(KeyChanges {
        key: (reader.name(row)?, reader.name(row)?),
        recorded: reader.required_recorded(row)?,
        packed: reader.value(row)?.as_blob()?.to_vec(),
    })
}
