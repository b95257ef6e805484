//! The full-text index: FTS5 over terms that the caller has made, without its ranking.
//!
//! A world has none until it is first searched, so one that never is pays nothing for it. From then
//! on, triggers note each claim that comes and each row that goes.

use std::ops::{Range, RangeInclusive};
use std::time::Duration;

use lifeworld_core::{ClaimId, Name, Time};
use rusqlite::{OptionalExtension, params};

use crate::store::PATIENCE;
use crate::{Error, Result, Store, Transaction, columns};

const TABLES: &str = "
    CREATE TABLE {}.text_state (version TEXT NOT NULL, last_entry INTEGER NOT NULL, lost_rows INTEGER NOT NULL);
    CREATE TABLE {}.text_items (id INTEGER PRIMARY KEY, subject TEXT, predicate TEXT, row INTEGER NOT NULL);
    CREATE TABLE {}.text_pending (subject TEXT NOT NULL, predicate TEXT NOT NULL, id INTEGER NOT NULL);
    CREATE TABLE {}.text_vectors (id INTEGER PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);
    CREATE VIRTUAL TABLE {}.text_terms USING fts5(
        terms, content = '', contentless_delete = 1, detail = none, tokenize = \"ascii tokenchars '_'\");";

const TRIGGERS: &str = "
    CREATE TRIGGER text_claim_came AFTER INSERT ON claims BEGIN
        INSERT INTO text_pending VALUES (new.subject, new.predicate, new.id); END;
    CREATE TRIGGER text_claim_went AFTER DELETE ON claims BEGIN UPDATE text_state SET lost_rows = 1; END;
    CREATE TRIGGER text_entry_went AFTER DELETE ON entries BEGIN UPDATE text_state SET lost_rows = 1; END;";

const DROP: &str = "
    DROP TRIGGER IF EXISTS text_claim_came; DROP TRIGGER IF EXISTS text_claim_went;
    DROP TRIGGER IF EXISTS text_entry_went; DROP TABLE IF EXISTS text_terms;
    DROP TABLE IF EXISTS text_state; DROP TABLE IF EXISTS text_items;
    DROP TABLE IF EXISTS text_pending; DROP TABLE IF EXISTS text_vectors;";

/// An item's id is its shelf, its second and a count within that second. So a range of ids is a
/// range of time, FTS5 gives the newest first, and the turns of a conversation lie side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    /// What holds for a while, under its start.
    Statements,
    /// What happened at a moment.
    Moments,
}

const COUNT_BITS: u32 = 24;
const SECOND_BITS: u32 = 38;

impl Shelf {
    fn first_id(self, time: Time) -> i64 {
        let second = time.micros().div_euclid(Time::SECOND) + (1 << (SECOND_BITS - 1));
        ((self as i64) << SECOND_BITS | second.clamp(0, (1 << SECOND_BITS) - 1)) << COUNT_BITS
    }

    /// The ids of the items in `during`, to the second.
    pub fn ids(self, during: Range<Time>) -> RangeInclusive<i64> {
        self.first_id(during.start)..=self.first_id(during.end.plus(-1)) | ((1 << COUNT_BITS) - 1)
    }
}

/// The row of the ledger that an item stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextSource {
    Claim { subject: Name, predicate: Name, id: ClaimId },
    Entry(i64),
}

#[derive(Clone, Debug)]
pub struct TextState {
    /// Of the way in which terms were made.
    pub version: String,
    pub last_entry: i64,
    /// Rows were erased whose terms are still here.
    pub lost_rows: bool,
    /// How many claims wait to be indexed.
    pub pending: i64,
}

impl Store {
    /// A write, unless it would have to wait or the world cannot be written.
    pub fn write_if_free(&self) -> Result<Option<Transaction<'_>>> {
        if !self.connection.is_autocommit() {
            return Ok(None);
        }
        self.connection.busy_timeout(Duration::ZERO)?;
        let write = self.write();
        self.connection.busy_timeout(PATIENCE)?;
        Ok(write.ok())
    }
}

impl Transaction<'_> {
    /// None if there is no index.
    pub fn text_state(&self) -> Result<Option<TextState>> {
        if !self.connection.table_exists(None, "text_state")? {
            return Ok(None);
        }
        let sql = "SELECT *, (SELECT coalesce(max(rowid), 0) FROM text_pending) FROM text_state";
        let state = self.connection.prepare_cached(sql)?.query_row([], |row| {
            let (version, last_entry) = (row.get(0)?, row.get(1)?);
            Ok(TextState { version, last_entry, lost_rows: row.get(2)?, pending: row.get(3)? })
        });
        Ok(state.optional()?)
    }

    /// An empty index in place of any other. A `temporary` one hides the stored one and needs no
    /// write: it goes when the transaction is rolled back.
    pub fn create_text_index(&self, version: &str, temporary: bool) -> Result<()> {
        let sql = match temporary {
            true => TABLES.replace("{}", "temp"),
            false => [DROP, &TABLES.replace("{}", "main"), TRIGGERS].concat(),
        };
        self.connection.execute_batch(&sql)?;
        self.connection.execute("INSERT INTO text_state VALUES (?, 0, 0)", [version])?;
        Ok(())
    }

    /// Visits the source, object and start of `all` claims or of the pending ones, oldest first.
    pub fn for_each_claim_to_index<E: From<Error>>(
        &self,
        all: bool,
        mut visit: impl FnMut(TextSource, Name, Time) -> Result<(), E>,
    ) -> Result<(), E> {
        let rows = match all {
            true => "claims",
            false => "text_pending CROSS JOIN claims USING (subject, predicate, id)",
        };
        let sql = format!(
            "SELECT subject, predicate, id, object, valid_from FROM {rows}
             ORDER BY valid_from / 1000000, write, subject, predicate, id"
        );
        let read = |reader: &mut columns::Reader, row: &rusqlite::Row| {
            let (subject, predicate) = (reader.name(row)?, reader.name(row)?);
            let claim = TextSource::Claim { subject, predicate, id: ClaimId(reader.integer(row)?) };
            Ok((claim, reader.name(row)?, reader.time(row)?))
        };
        columns::for_each(self.connection, &sql, [], read, |it| visit(it.0, it.1, it.2))
    }

    /// The numbers of the entries of `kind` after the one numbered `after`, oldest first.
    pub fn entries_to_index(&self, kind: &str, after: i64) -> Result<Vec<i64>> {
        let mut select = self.connection.prepare_cached(
            "SELECT sequence FROM entries NOT INDEXED WHERE sequence > ? AND kind = ?
             ORDER BY at / 1000000, sequence",
        )?;
        Ok(select.query_map(params![after, kind], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The distinct keys of the entries of `kind`, found without reading the entries.
    pub fn entry_keys(&self, kind: &str) -> Result<Vec<Name>> {
        let sql = "SELECT key FROM entries WHERE kind = ? AND key > ? ORDER BY key LIMIT 1";
        let (mut select, mut keys) = (self.connection.prepare_cached(sql)?, Vec::<Name>::new());
        while let Some(key) = select
            .query_row([kind, keys.last().map_or("", Name::as_str)], |row| row.get::<_, String>(0))
            .optional()?
        {
            keys.push(Name::trusted(key));
        }
        Ok(keys)
    }

    /// `terms` are separated by spaces. Fastest in the order of time.
    pub fn index_text(
        &self,
        shelf: Shelf,
        at: Time,
        source: &TextSource,
        terms: &str,
    ) -> Result<()> {
        let second = shelf.ids(at..at.plus(1));
        let sql = "SELECT id + 1 FROM text_items WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1";
        let mut next = self.connection.prepare_cached(sql)?;
        let next = next.query_row([second.start(), second.end()], |row| row.get(0)).optional()?;
        let id: i64 = next.unwrap_or(*second.start());
        let (subject, predicate, row) = match source {
            TextSource::Claim { subject, predicate, id } => {
                (Some(&**subject), Some(&**predicate), id.0)
            }
            TextSource::Entry(sequence) => (None, None, *sequence),
        };
        self.connection
            .prepare_cached("INSERT INTO text_items VALUES (?, ?, ?, ?)")?
            .execute(params![id, subject, predicate, row])?;
        self.connection
            .prepare_cached("INSERT INTO text_terms (rowid, terms) VALUES (?, ?)")?
            .execute(params![id, terms])?;
        Ok(())
    }

    pub fn mark_text_indexed(&self, last_entry: i64) -> Result<()> {
        self.connection.prepare_cached("DELETE FROM text_pending")?.execute([])?;
        self.connection
            .prepare_cached("UPDATE text_state SET last_entry = ?")?
            .execute([last_entry])?;
        Ok(())
    }

    /// Takes out all that was made from rows which the ledger no longer has. FTS5 only marks a
    /// deletion, so its segments are then merged, which leaves the terms behind.
    pub fn prune_text_index(&self) -> Result<()> {
        let lost = "SELECT id FROM text_items AS item WHERE CASE WHEN subject IS NULL
            THEN NOT EXISTS (SELECT 1 FROM entries WHERE sequence = item.row)
            ELSE NOT EXISTS (SELECT 1 FROM claims
                WHERE (subject, predicate, claims.id) = (item.subject, item.predicate, item.row)) END";
        Ok(self.connection.execute_batch(&format!(
            "CREATE TEMP TABLE text_lost AS {lost};
             DELETE FROM text_terms WHERE rowid IN text_lost;
             DELETE FROM text_vectors WHERE id IN text_lost;
             DELETE FROM text_items WHERE id IN text_lost;
             DROP TABLE text_lost;
             DELETE FROM text_pending WHERE NOT EXISTS (SELECT 1 FROM claims WHERE (subject, predicate, id)
                 = (text_pending.subject, text_pending.predicate, text_pending.id));
             INSERT INTO text_terms (text_terms) VALUES ('optimize');
             UPDATE text_state SET lost_rows = 0;"
        ))?)
    }

    /// Visits the ids within `ids` that match an FTS5 expression, newest first, while `visit` says so.
    pub fn for_each_text_match<E: From<Error>>(
        &self,
        expression: &str,
        ids: RangeInclusive<i64>,
        visit: impl FnMut(i64) -> Result<bool, E>,
    ) -> Result<(), E> {
        let sql = "SELECT rowid FROM text_terms WHERE text_terms MATCH ? AND rowid BETWEEN ? AND ?
                   ORDER BY rowid DESC";
        self.for_each_id(sql, params![expression, ids.start(), ids.end()], visit)
    }

    /// Visits the ids within `ids`, while `visit` says so.
    pub fn for_each_text_item<E: From<Error>>(
        &self,
        ids: RangeInclusive<i64>,
        newest_first: bool,
        visit: impl FnMut(i64) -> Result<bool, E>,
    ) -> Result<(), E> {
        let sql = match newest_first {
            true => "SELECT id FROM text_items WHERE id BETWEEN ? AND ? ORDER BY id DESC",
            false => "SELECT id FROM text_items WHERE id BETWEEN ? AND ? ORDER BY id",
        };
        self.for_each_id(sql, [ids.start(), ids.end()], visit)
    }

    fn for_each_id<E: From<Error>>(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
        mut visit: impl FnMut(i64) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut select = self.connection.prepare_cached(sql).map_err(Error::from)?;
        for id in select.query_map(parameters, |row| row.get(0)).map_err(Error::from)? {
            if !visit(id.map_err(Error::from)?)? {
                break;
            }
        }
        Ok(())
    }

    pub fn text_source(&self, id: i64) -> Result<Option<TextSource>> {
        let sql = "SELECT subject, predicate, row FROM text_items WHERE id = ?";
        let source = self.connection.prepare_cached(sql)?.query_row([id], |row| {
            let mut reader = columns::Reader::default();
            let key = reader.optional_name(row)?.zip(reader.optional_name(row)?);
            let row = reader.integer(row)?;
            Ok(key.map_or(TextSource::Entry(row), |(subject, predicate)| TextSource::Claim {
                subject,
                predicate,
                id: ClaimId(row),
            }))
        });
        Ok(source.optional()?)
    }

    /// Visits every item, with its vector if `model` has made one.
    pub fn for_each_text_vector(
        &self,
        model: &str,
        mut visit: impl FnMut(i64, Option<&[f32]>),
    ) -> Result<()> {
        let mut select = self.connection.prepare_cached(
            "SELECT item.id, vector FROM text_items AS item
             LEFT JOIN text_vectors ON text_vectors.id = item.id AND model = ?",
        )?;
        let (mut rows, mut vector) = (select.query([model])?, Vec::new());
        while let Some(row) = rows.next()? {
            let bytes = row.get_ref(1)?.as_blob_or_null().map_err(rusqlite::Error::from)?;
            vector.clear();
            vector.extend(
                bytes.unwrap_or_default().as_chunks().0.iter().map(|it| f32::from_le_bytes(*it)),
            );
            visit(row.get(0)?, bytes.map(|_| &vector[..]));
        }
        Ok(())
    }

    /// Does nothing unless `id` still stands for `source`.
    pub fn set_text_vector(
        &self,
        id: i64,
        source: &TextSource,
        model: &str,
        vector: &[f32],
    ) -> Result<()> {
        if self.text_source(id)?.as_ref() == Some(source) {
            let bytes = Vec::from_iter(vector.iter().flat_map(|it| it.to_le_bytes()));
            self.connection
                .prepare_cached("INSERT OR REPLACE INTO text_vectors VALUES (?, ?, ?)")?
                .execute(params![id, model, bytes])?;
        }
        Ok(())
    }
}
