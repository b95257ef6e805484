//! The ledger's other entries.

mod labels;

use lifeworld_core::{Entry, Envelope, Identity, Recorded, RecordedEntry, Time};
use rusqlite::types::{FromSqlError, ValueRef};
use rusqlite::{OptionalExtension, Row, ToSql, params};

use crate::columns::{self, Reader, boolean, optional_text, text, time};
use crate::{Error, Result, Transaction, bulk};

const WRITTEN: &str = "kind, key, hash, identity, at, source, event, entities, sensitive, life_area, basis, body, write, recorded_at, role";

#[derive(Clone, Copy, Debug)]
pub enum EntryFilter<'a> {
    All,
    Kind(&'a str),
    Key {
        kind: &'a str,
        key: &'a str,
    },
    /// The event itself, and all that came with it.
    Event(&'a str),
    /// Those that arrived after the entry with this number.
    After {
        kind: &'a str,
        sequence: i64,
    },
    /// Those dated from one time to another, both included.
    During {
        kind: &'a str,
        from: Time,
        to: Time,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Appended {
    New,
    Duplicate,
    /// Its key already names other content.
    KeyTaken,
}

impl Transaction<'_> {
    pub fn append_entry(&self, entry: &Entry, recorded: &Recorded) -> Result<Appended> {
        let hash = entry.hash();
        let outcome = self.compare_with_ledger(entry, hash)?;
        if outcome == Appended::New {
            self.insert_entry(entry, hash, recorded)?;
        }
        Ok(outcome)
    }

    /// Answers as if the ledger held only the entries that the writer may see. So a key may
    /// come to name a second content, and a role may store its own copy of a hidden entry.
    pub fn append_entry_unaware<E: From<Error>>(
        &self,
        entry: &Entry,
        recorded: &Recorded,
        mut may_see: impl FnMut(&RecordedEntry) -> Result<bool, E>,
    ) -> Result<Appended, E> {
        let hash = entry.hash();
        let (mut seen, mut is_own) = (Vec::new(), false);
        let same_hash =
            if entry.identity == Identity::Content { "AND hash = ?3" } else { "AND ?3 NOTNULL" };
        let sql = format!(
            "SELECT sequence, {WRITTEN} FROM entries WHERE kind = ?1 AND key = ?2 {same_hash} ORDER BY sequence"
        );
        let parameters = params![entry.kind.as_str(), entry.envelope.key, hash];
        columns::for_each(self.connection, &sql, parameters, read_entry, |stored| {
            seen.extend(may_see(&stored)?.then(|| stored.entry.hash()));
            is_own |= stored.recorded.role == recorded.role && stored.entry.hash() == hash;
            Ok::<_, E>(())
        })?;
        let outcome = match entry.identity {
            Identity::Latest if seen.last() == Some(&hash) => Appended::Duplicate,
            Identity::Content | Identity::Key if seen.contains(&hash) => Appended::Duplicate,
            Identity::Key if !seen.is_empty() => Appended::KeyTaken,
            _ => Appended::New,
        };
        if outcome == Appended::New
            && !(is_own && self.compare_with_ledger(entry, hash)? == Appended::Duplicate)
        {
            self.insert_entry(entry, hash, recorded)?;
        }
        Ok(outcome)
    }

    /// Adds it whatever the ledger holds, as a restore must.
    pub fn restore_entry(&self, entry: &Entry, recorded: &Recorded) -> Result<()> {
        self.insert_entry(entry, entry.hash(), recorded)
    }

    fn insert_entry(&self, entry: &Entry, hash: i64, recorded: &Recorded) -> Result<()> {
        let envelope = &entry.envelope;
        let basis =
            (!envelope.basis.is_empty()).then(|| serde_json::json!(envelope.basis).to_string());
        let head = format!("INSERT INTO entries ({WRITTEN})");
        bulk::insert(self.connection, &head, 15, &[()], |row, ()| {
            row.values([
                text(&entry.kind),
                text(&envelope.key),
                ValueRef::Integer(hash),
                text(entry.identity.name()),
                envelope.at.map_or(ValueRef::Null, time),
                optional_text(envelope.source.as_deref()),
                optional_text(envelope.event.as_deref()),
                optional_text(columns::name_list(&envelope.entities).as_deref()),
                boolean(envelope.sensitive),
                optional_text(envelope.life_area.as_deref()),
                optional_text(basis.as_deref()),
                text(&entry.body),
            ])?;
            row.values(columns::recorded(recorded))
        })?;
        Ok(())
    }

    fn compare_with_ledger(&self, entry: &Entry, hash: i64) -> Result<Appended> {
        let mut same = self.connection.prepare_cached(match entry.identity {
            Identity::Content => "SELECT 1 FROM entries WHERE kind = ?1 AND key = ?2 AND hash = ?3",
            Identity::Key => "SELECT hash = ?3 FROM entries WHERE kind = ?1 AND key = ?2 ORDER BY 1 DESC LIMIT 1",
            Identity::Latest => {
                "SELECT hash = ?3 FROM entries WHERE kind = ?1 AND key = ?2 ORDER BY +sequence DESC LIMIT 1"
            }
        })?;
        let parameters = params![entry.kind.as_str(), entry.envelope.key, hash];
        Ok(match same.query_row(parameters, |row| row.get(0)).optional()? {
            Some(true) => Appended::Duplicate,
            Some(false) if entry.identity == Identity::Key => Appended::KeyTaken,
            _ => Appended::New,
        })
    }

    /// How many entries of a kind there are, the number of the last, and how many are dated by
    /// `now`. Numbers are never used twice, so equal tallies mean the same entries.
    pub fn tally_entries(&self, kind: &str, now: Time) -> Result<[i64; 3]> {
        let mut select = self.connection.prepare_cached(
            "SELECT count(*), coalesce(max(sequence), 0), count(*) FILTER (WHERE at <= ?)
             FROM entries WHERE kind = ?",
        )?;
        let tally = |row: &Row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]);
        Ok(select.query_row(params![now.micros(), kind], tally)?)
    }

    /// Visits in the order of arrival.
    pub fn for_each_entry<E: From<Error>>(
        &self,
        filter: EntryFilter,
        mut visit: impl FnMut(RecordedEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        self.visit_entries(filter, &mut visit)
    }

    fn visit_entries<E: From<Error>>(
        &self,
        filter: EntryFilter,
        visit: &mut dyn FnMut(RecordedEntry) -> Result<(), E>,
    ) -> Result<(), E> {
        let (condition, parameters): (_, &[&dyn ToSql]) = match &filter {
            EntryFilter::All => ("", &[]),
            EntryFilter::Kind(kind) => {
                ("WHERE sequence IN (SELECT sequence FROM entries WHERE kind = ?)", &[kind])
            }
            EntryFilter::Key { kind, key } => ("WHERE kind = ? AND key = ?", &[kind, key]),
            EntryFilter::Event(event) => ("INDEXED BY entries_by_event WHERE event = ?", &[event]),
            EntryFilter::After { kind, sequence } => {
                ("NOT INDEXED WHERE sequence > ? AND kind = ?", &[sequence, kind])
            }
            EntryFilter::During { kind, from, to } => (
                "INDEXED BY entries_by_date WHERE kind = ? AND at BETWEEN ? AND ?",
                &[kind, &from.micros(), &to.micros()],
            ),
        };
        let sql = format!("SELECT sequence, {WRITTEN} FROM entries {condition} ORDER BY sequence");
        columns::for_each(self.connection, &sql, parameters, read_entry, visit)
    }

    /// The entries under one key that are about one moment, in the order of arrival.
    pub fn entries_at(&self, kind: &str, key: &str, at: Time) -> Result<Vec<RecordedEntry>> {
        let sql = format!(
            "SELECT sequence, {WRITTEN} FROM entries INDEXED BY entries_by_date
             WHERE kind = ? AND at = ? AND key = ? ORDER BY sequence"
        );
        let mut found = Vec::new();
        columns::for_each(
            self.connection,
            &sql,
            params![kind, at.micros(), key],
            read_entry,
            |it| {
                found.push(it);
                Ok::<_, Error>(())
            },
        )?;
        Ok(found)
    }

    /// The write and the id of the last `most` updates of entities from `first_write` on and recorded
    /// at `since` or later, the last first.
    pub fn latest_entity_updates(
        &self,
        first_write: i64,
        since: Time,
        most: usize,
    ) -> Result<Vec<(i64, lifeworld_core::Name)>> {
        let sql = "SELECT write, key FROM entries INDEXED BY entries_of_entities
                   WHERE kind = 'entity' AND write >= ? AND recorded_at >= ? ORDER BY write DESC LIMIT ?";
        let (values, mut found) =
            ([first_write, since.micros(), i64::try_from(most).unwrap_or(i64::MAX)], Vec::new());
        columns::collect(
            self.connection,
            sql,
            values,
            |reader, row| Ok((reader.integer(row)?, reader.name(row)?)),
            &mut found,
        )?;
        Ok(found)
    }

    /// The last entry of a kind that was recorded by a write and by a time.
    pub fn latest_entry(&self, kind: &str, write: i64, at: Time) -> Result<Option<RecordedEntry>> {
        let sql =
            "SELECT max(sequence) FROM entries WHERE kind = ? AND write <= ? AND recorded_at <= ?";
        let mut select = self.connection.prepare_cached(sql)?;
        let sequence: Option<i64> =
            select.query_row((kind, write, at.micros()), |row| row.get(0))?;
        sequence.map_or(Ok(None), |sequence| self.entry(sequence))
    }

    pub fn entry(&self, sequence: i64) -> Result<Option<RecordedEntry>> {
        let sql = format!("SELECT sequence, {WRITTEN} FROM entries WHERE sequence = ?");
        let read = |row: &Row| read_entry(&mut Reader::default(), row);
        Ok(self.connection.prepare_cached(&sql)?.query_row([sequence], read).optional()?)
    }

    /// The number of the last entry that arrived, even if it was erased since. 0 before the first.
    pub fn last_entry(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'entries'";
        Ok(self.connection.prepare_cached(sql)?.query_row([], |row| row.get(0))?)
    }
}

fn read_entry(reader: &mut Reader, row: &Row) -> rusqlite::Result<RecordedEntry> {
    let (sequence, kind, key) =
        (reader.integer(row)?, reader.name(row)?, reader.text(row)?.to_owned());
    let _hash = reader.integer(row)?;
    let identity = Identity::named(reader.text(row)?).ok_or(FromSqlError::InvalidType)?;
    let envelope = Envelope {
        key,
        at: reader.value(row)?.as_i64_or_null()?.map(Time::from_micros),
        source: reader.optional_name(row)?,
        event: reader.optional_name(row)?,
        entities: reader.name_list(row)?,
        sensitive: reader.boolean(row)?,
        life_area: reader.optional_name(row)?,
        basis: match reader.value(row)?.as_str_or_null()? {
            Some(json) => serde_json::from_str(json).map_err(FromSqlError::other)?,
            None => Vec::new(),
        },
    };
    let entry = Entry { kind, identity, envelope, body: reader.text(row)?.to_owned() };
    Ok(RecordedEntry { sequence, recorded: reader.required_recorded(row)?, entry })
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Name;

    use super::Appended::*;
    use super::*;
    use crate::Store;

    #[test]
    fn identity_decides_what_is_a_replay() {
        for (identity, expected) in [
            (Identity::Content, [New, Duplicate, New, Duplicate]),
            (Identity::Key, [New, Duplicate, KeyTaken, Duplicate]),
            (Identity::Latest, [New, Duplicate, New, New]),
        ] {
            let store = Store::in_memory().unwrap();
            let transaction = store.write().unwrap();
            let recorded =
                Recorded { write: 1, at: Time::from_micros(0), role: Some(Name::trusted("agent")) };
            let envelope = Envelope {
                key: "k".into(),
                entities: vec![Name::trusted("ada")],
                basis: vec![lifeworld_core::Basis::Event(Name::trusted("e1"))],
                ..Envelope::default()
            };
            let entry = |body: &str| Entry {
                kind: Name::trusted("note"),
                identity,
                envelope: envelope.clone(),
                body: body.into(),
            };
            let outcomes = ["1", "1", "2", "1"]
                .map(|body| transaction.append_entry(&entry(body), &recorded).unwrap());
            assert_eq!(outcomes, expected);

            let mut first = None;
            let keep_first = |stored| {
                first.get_or_insert(stored);
                Result::<()>::Ok(())
            };
            transaction.for_each_entry(EntryFilter::Kind("note"), keep_first).unwrap();
            assert_eq!(first, Some(RecordedEntry { sequence: 1, recorded, entry: entry("1") }));
        }
    }
}
