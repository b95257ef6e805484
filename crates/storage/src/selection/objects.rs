//! Finding facts by their object.
//!
//! The facts of a busy key are in the index `facts_by_object`. For all others, `fact_objects` lists
//! the keys that name each object, since an index entry for every fact would cost a large load more
//! than the facts themselves. It may also list a key that no longer does.

use std::collections::BTreeSet;

use lifeworld_core::{Fact, Name, Time};
use rusqlite::OptionalExtension;
use rusqlite::types::ValueRef;
use rustc_hash::FxHashMap;

use crate::columns::{self, text};
use crate::packed::{pack, unpack};
use crate::stored::Stored;
use crate::{Error, Result, Transaction, bulk};

/// A row of about this size stays within its page.
const BYTES_A_ROW: usize = 600;
const MOST_BYTES_WAITING: usize = 32 << 20;

/// Lists the keys of many facts, many to a row.
#[derive(Default)]
pub struct ObjectKeys {
    rows: FxHashMap<Name, Rows>,
    bytes: usize,
    /// Counts the keys so far.
    key: usize,
}

#[derive(Default)]
struct Rows {
    full: Vec<Vec<u8>>,
    open: Vec<u8>,
    last_key: usize,
}

impl ObjectKeys {
    pub fn add(&mut self, ledger: &Transaction, facts: &[&Fact]) -> Result<()> {
        for (key, facts) in by_key(facts) {
            self.key += 1;
            for fact in facts {
                let rows = self.rows.entry(fact.object.clone()).or_default();
                if std::mem::replace(&mut rows.last_key, self.key) == self.key {
                    continue;
                }
                if rows.open.len() >= BYTES_A_ROW {
                    rows.full.push(rows.open.clone());
                    rows.open.clear();
                }
                rows.open.extend_from_slice(&key);
                self.bytes += key.len();
            }
        }
        if self.bytes > MOST_BYTES_WAITING { std::mem::take(self).store(ledger) } else { Ok(()) }
    }

    pub fn store(self, ledger: &Transaction) -> Result<()> {
        let rows = self.rows.iter().flat_map(|(object, rows)| {
            rows.full.iter().chain([&rows.open]).map(move |it| (object, &**it))
        });
        ledger.insert_object_rows(rows.collect())
    }
}

/// Each key, packed, with its facts.
fn by_key<'a, 'f>(facts: &'a [&'f Fact]) -> impl Iterator<Item = (Vec<u8>, &'a [&'f Fact])> {
    let runs = facts.chunk_by(|a, b| a.subject == b.subject && a.predicate == b.predicate);
    runs.map(|run| (pack([(run[0].subject.as_str(), run[0].predicate.as_str())]), run))
}

impl Transaction<'_> {
    /// One key to a row, so that deriving a key again adds nothing.
    pub fn list_objects(&self, facts: &[&Fact]) -> Result<()> {
        let keys = Vec::from_iter(by_key(facts));
        let rows =
            keys.iter().flat_map(|(key, facts)| facts.iter().map(|it| (&it.object, &key[..])));
        self.insert_object_rows(rows.collect())
    }

    /// Lists them anew, so that no name is left which the facts have lost.
    pub(crate) fn list_all_objects(&self) -> Result<()> {
        const FACTS_A_PIECE: usize = 4096;
        self.connection.execute_batch("DELETE FROM fact_objects")?;
        let (mut objects, mut piece) = (ObjectKeys::default(), Vec::new());
        columns::for_each(
            self.connection,
            "SELECT * FROM facts WHERE place IS NULL",
            [],
            Fact::read,
            |fact| {
                piece.push(fact);
                if piece.len() >= FACTS_A_PIECE {
                    objects.add(self, &Vec::from_iter(&std::mem::take(&mut piece)))?;
                }
                Result::<()>::Ok(())
            },
        )?;
        objects.add(self, &Vec::from_iter(&piece))?;
        objects.store(self)
    }

    fn insert_object_rows(&self, mut rows: Vec<(&Name, &[u8])>) -> Result<()> {
        rows.sort_unstable();
        rows.dedup();
        let head = "INSERT OR IGNORE INTO fact_objects";
        bulk::insert(self.connection, head, 2, &rows, |row, &(object, keys)| {
            row.values([text(object), ValueRef::Blob(keys)])
        })?;
        Ok(())
    }

    /// Visits the facts of every standing that have this object, in the order of [`Fact::sort_key`].
    pub fn for_each_fact_naming<E: From<Error>>(
        &self,
        object: &str,
        mut visit: impl FnMut(Fact) -> Result<(), E>,
    ) -> Result<(), E> {
        self.keys_naming(object)?.iter().try_for_each(|(subject, predicate)| {
            self.for_each_fact_stating([subject, predicate, object], &mut visit)
        })
    }

    fn keys_naming(&self, object: &str) -> Result<BTreeSet<(Name, Name)>> {
        let (mut busy, mut rows) = (Vec::new(), Vec::<Vec<u8>>::new());
        let sql = "SELECT DISTINCT subject, predicate FROM facts INDEXED BY facts_by_object
                   WHERE place NOTNULL AND object = ?";
        columns::collect(
            self.connection,
            sql,
            [object],
            |it, row| Ok((it.name(row)?, it.name(row)?)),
            &mut busy,
        )?;
        let sql = "SELECT keys FROM fact_objects WHERE object = ?";
        columns::collect(self.connection, sql, [object], |_, row| row.get(0), &mut rows)?;
        let listed = rows.iter().flat_map(|row| unpack::<(&str, &str)>(row));
        let listed = listed.map(|key| key.map(|it| (Name::trusted(it.0), Name::trusted(it.1))));
        listed.chain(busy.into_iter().map(Ok)).collect()
    }

    /// The same for one statement.
    pub fn for_each_fact_stating<E: From<Error>>(
        &self,
        statement: [&str; 3],
        visit: impl FnMut(Fact) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = format!("SELECT * FROM facts {} ORDER BY 3, 5, 6", self.rows_stating(statement)?);
        columns::for_each(self.connection, &sql, statement, Fact::read, visit)
    }

    /// The same from the start of the last believed fact that ended by `at` with none to carry it
    /// on, or from the first if there is no such fact.
    pub fn for_each_late_fact_stating<E: From<Error>>(
        &self,
        statement @ [subject, predicate, object]: [&str; 3],
        at: Time,
        visit: impl FnMut(Fact) -> Result<(), E>,
    ) -> Result<(), E> {
        let rows = self.rows_stating(statement)?;
        let sql = format!(
            "SELECT * FROM facts {rows} AND valid_from >= coalesce((
                SELECT valid_from FROM facts AS ended {rows}
                AND negated = 0 AND standing = 0 AND valid_to <= ?4 AND NOT EXISTS (
                    SELECT 1 FROM facts WHERE subject = ?1 AND predicate = ?2 AND object = ?3
                    AND negated = 0 AND standing = 0 AND valid_from = ended.valid_to)
                ORDER BY valid_from DESC LIMIT 1), ?5)
            ORDER BY 3, 5, 6"
        );
        let parameters = (subject, predicate, object, at.micros(), i64::MIN);
        columns::for_each(self.connection, &sql, parameters, Fact::read, visit)
    }

    /// The part of a query that picks a statement's facts, given as its first three parameters.
    fn rows_stating(&self, [subject, predicate, _]: [&str; 3]) -> Result<&'static str> {
        let sql = "SELECT place NOTNULL FROM facts WHERE subject = ? AND predicate = ? LIMIT 1";
        let mut select = self.connection.prepare_cached(sql)?;
        Ok(match select.query_row([subject, predicate], |row| row.get(0)).optional()? {
            Some(true) => {
                "INDEXED BY facts_by_object
                 WHERE place NOTNULL AND subject = ?1 AND predicate = ?2 AND object = ?3"
            }
            _ => "WHERE subject = ?1 AND predicate = ?2 AND object = ?3",
        })
    }
}
