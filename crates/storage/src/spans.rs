//! When each claim applies, by key.
//!
//! A small key has one row. A busy one has a row for each *place*: a number that the kernel gives
//! its claims and facts so that it can find those that a write may affect.

use std::ops::RangeInclusive;

use lifeworld_core::{ClaimId, Name, Time};
use rusqlite::types::ValueRef;
use rusqlite::{OptionalExtension, Row, params};

use crate::columns::{self, Reader, boolean, text};
use crate::packed::{pack, unpack};
use crate::{Result, Transaction, bulk};

/// The place of a small key's one row, which lies before every other.
const NO_PLACE: i64 = i64::MIN;

/// A claim with a time for which it applies, or with none.
pub type Applied = (ClaimId, Option<(Time, Time)>);

#[derive(Clone, Debug, PartialEq)]
pub struct KeySpans {
    pub key: (Name, Name),
    pub place: Option<i64>,
    /// False only if no two witnesses answer the same question in this key.
    pub is_polled: bool,
    packed: Vec<u8>,
}

impl KeySpans {
    pub fn new(
        key: (Name, Name),
        place: Option<i64>,
        spans: impl IntoIterator<Item = Applied>,
    ) -> Self {
        let short =
            |(from, to): (Time, Time)| (from.micros(), to.micros().wrapping_sub(from.micros()));
        let records = spans.into_iter().map(|(id, span)| (id.0.to_le_bytes(), span.map(short)));
        Self { key, place, is_polled: true, packed: pack(records) }
    }

    pub fn unpack(&self) -> impl Iterator<Item = Result<Applied>> {
        let long = |(from, length): (i64, i64)| {
            (Time::from_micros(from), Time::from_micros(from.wrapping_add(length)))
        };
        unpack::<([u8; 8], Option<_>)>(&self.packed)
            .map(move |it| it.map(|(id, span)| (ClaimId(i64::from_le_bytes(id)), span.map(long))))
    }
}

impl Transaction<'_> {
    pub fn insert_spans(&self, rows: &[KeySpans]) -> Result<()> {
        bulk::insert(self.connection, "INSERT OR FAIL INTO key_spans", 5, rows, |row, it| {
            let place = ValueRef::Integer(it.place.unwrap_or(NO_PLACE));
            row.values([text(&it.key.0), text(&it.key.1), place])?;
            row.values([boolean(it.is_polled), ValueRef::Blob(&it.packed)])
        })?;
        Ok(())
    }

    /// Whether anything is stored of a key whose subject is `first` or a later one, up to `last`.
    pub fn has_keys_between(&self, first: &str, last: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM key_spans WHERE subject BETWEEN ? AND ?";
        Ok(self.connection.prepare_cached(sql)?.exists([first, last])?)
    }

    pub fn has_key(&self, subject: &str, predicate: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM key_spans WHERE subject = ? AND predicate = ?";
        Ok(self.connection.prepare_cached(sql)?.exists([subject, predicate])?)
    }

    /// Whether the key's claims and facts have places.
    pub fn is_busy_key(&self, subject: &str, predicate: &str) -> Result<bool> {
        let sql = "SELECT place FROM key_spans WHERE subject = ? AND predicate = ? ORDER BY place LIMIT 1";
        let mut select = self.connection.prepare_cached(sql)?;
        let first = select.query_row([subject, predicate], |row| row.get::<_, i64>(0));
        Ok(first.optional()?.is_some_and(|place| place != NO_PLACE))
    }

    /// The keys from which trust may be learnt, in order.
    pub fn polled_keys(&self) -> Result<Vec<(Name, Name)>> {
        let sql = "SELECT DISTINCT subject, predicate FROM key_spans WHERE polled ORDER BY 1, 2";
        let mut keys = Vec::new();
        columns::collect(
            self.connection,
            sql,
            [],
            |it, row| Ok((it.name(row)?, it.name(row)?)),
            &mut keys,
        )?;
        Ok(keys)
    }

    /// The rows of a busy key at some places.
    pub fn spans_at(
        &self,
        (subject, predicate): (&str, &str),
        places: &RangeInclusive<i64>,
    ) -> Result<Vec<KeySpans>> {
        let condition = "subject = ? AND predicate = ? AND place BETWEEN ? AND ?";
        self.select_spans(condition, params![subject, predicate, places.start(), places.end()])
    }

    /// The rows of every key from `first` to `last`.
    pub fn spans_of_keys(&self, first: (&str, &str), last: (&str, &str)) -> Result<Vec<KeySpans>> {
        let condition = "(subject, predicate) >= (?, ?) AND (subject, predicate) <= (?, ?)";
        self.select_spans(condition, [first.0, first.1, last.0, last.1])
    }

    fn select_spans(
        &self,
        condition: &str,
        values: impl rusqlite::Params,
    ) -> Result<Vec<KeySpans>> {
        let (sql, mut rows) = (format!("SELECT * FROM key_spans WHERE {condition}"), Vec::new());
        columns::collect(self.connection, &sql, values, read_row, &mut rows)?;
        Ok(rows)
    }
}

fn read_row(reader: &mut Reader, row: &Row) -> rusqlite::Result<KeySpans> {
    Ok(KeySpans {
        key: (reader.name(row)?, reader.name(row)?),
        place: Some(reader.integer(row)?).filter(|place| *place != NO_PLACE),
        is_polled: reader.boolean(row)?,
        packed: reader.value(row)?.as_blob()?.to_vec(),
    })
}
