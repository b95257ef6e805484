//! Stored beliefs: merged names, facts and conflicts.

use std::ops::RangeInclusive;

use lifeworld_core::{Beliefs, ConflictMember, Fact, Name, Rivalry, Time};
use rusqlite::types::ValueRef;
use rusqlite::{Row, params_from_iter};

use crate::columns::{self, Reader, boolean, text, time};
use crate::stored::{Stored, stored};
use crate::{Error, Result, Transaction, bulk};

/// A part of the stored beliefs. The subject is a merged name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scope<'a> {
    pub subject: Option<&'a str>,
    pub predicate: Option<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn contains(&self, subject: &str, predicate: &str) -> bool {
        self.subject.is_none_or(|it| it == subject)
            && self.predicate.is_none_or(|it| it == predicate)
    }

    fn condition(self) -> (&'static str, impl rusqlite::Params + 'a) {
        let condition = match (self.subject, self.predicate) {
            (None, None) => "",
            (Some(_), None) => "WHERE subject = ?",
            (None, Some(_)) => "WHERE predicate = ?",
            (Some(_), Some(_)) => "WHERE subject = ? AND predicate = ?",
        };
        (condition, params_from_iter(self.subject.into_iter().chain(self.predicate)))
    }
}

const FACT_COUNT: &str = "fact_count";

// In the order of the table's columns, so that `SELECT *` reads one.
stored!(Fact {
    subject,
    predicate,
    valid_from,
    object,
    negated,
    standing,
    valid_to,
    confidence,
    contested,
    last_observed
});

impl Transaction<'_> {
    /// Each name that another stands for, with that other.
    pub fn merged_names(&self) -> Result<Vec<(Name, Name)>> {
        let mut select =
            self.connection.prepare_cached("SELECT name, canonical FROM merged_names")?;
        let mut reader = Reader::default();
        let pairs =
            select.query_map([], |row| Ok((reader.restart().name(row)?, reader.name(row)?)))?;
        Ok(pairs.collect::<Result<_, _>>()?)
    }

    pub fn set_merged_name(&self, name: &str, canonical: &str) -> Result<()> {
        self.connection
            .prepare_cached("DELETE FROM merged_names WHERE name = ?")?
            .execute([name])?;
        if name != canonical {
            self.connection
                .prepare_cached("INSERT INTO merged_names VALUES (?, ?)")?
                .execute([name, canonical])?;
        }
        Ok(())
    }

    pub fn clear_beliefs(&self) -> Result<()> {
        let sql = "DELETE FROM facts; DELETE FROM fact_keys; DELETE FROM conflict_members;
                   DELETE FROM key_spans; DELETE FROM fact_turns; DELETE FROM fact_objects";
        Ok(self.connection.execute_batch(sql)?)
    }

    /// Deletes all that is stored under a subject and a predicate. Returns how many facts went.
    pub fn clear_beliefs_of(&self, subject: &str, predicate: &str) -> Result<usize> {
        let mut old = Beliefs::default();
        self.read_beliefs_at(subject, predicate, None, &mut old)?;
        self.count_facts(&old.facts, -1)?;
        self.clear_conflicts_at(subject, predicate, None)?;
        self.clear_spans_at(subject, predicate, None)?;
        self.delete_rows("facts", subject, predicate, None)
    }

    /// At some places, or at all.
    pub fn clear_conflicts_at(
        &self,
        subject: &str,
        predicate: &str,
        places: Option<&RangeInclusive<i64>>,
    ) -> Result<()> {
        self.delete_rows("conflict_members", subject, predicate, places).map(drop)
    }

    pub fn clear_spans_at(
        &self,
        subject: &str,
        predicate: &str,
        places: Option<&RangeInclusive<i64>>,
    ) -> Result<()> {
        self.delete_rows("key_spans", subject, predicate, places).map(drop)
    }

    fn delete_rows(
        &self,
        table: &str,
        subject: &str,
        predicate: &str,
        places: Option<&RangeInclusive<i64>>,
    ) -> Result<usize> {
        let (rows, values) = rows_at(table, subject, predicate, places);
        Ok(self.connection.prepare_cached(&format!("DELETE FROM {rows}"))?.execute(values)?)
    }

    /// They must be stored.
    pub fn delete_facts(&self, facts: &[Fact]) -> Result<()> {
        self.count_facts(facts, -1)?;
        let mut delete = self.connection.prepare_cached(
            "DELETE FROM facts WHERE (subject, predicate, valid_from, object, negated, standing) = (?, ?, ?, ?, ?, ?)",
        )?;
        for (subject, predicate, from, object, negated, standing) in
            facts.iter().map(Fact::sort_key)
        {
            delete.execute((
                subject,
                predicate,
                from.micros(),
                object,
                negated,
                standing as i64,
            ))?;
        }
        Ok(())
    }

    /// Adds those at some places, or at all, to `beliefs`.
    pub fn read_beliefs_at(
        &self,
        subject: &str,
        predicate: &str,
        places: Option<&RangeInclusive<i64>>,
        Beliefs { facts, conflicts }: &mut Beliefs,
    ) -> Result<()> {
        let select = |table| {
            let (rows, values) = rows_at(table, subject, predicate, places);
            (format!("SELECT * FROM {rows}"), values)
        };
        let (sql, values) = select("facts");
        columns::collect(self.connection, &sql, values, Fact::read, facts)?;
        let (sql, values) = select("conflict_members");
        columns::collect(self.connection, &sql, values, read_member, conflicts)
    }

    /// Fastest in the order of [`Fact::sort_key`]. `place` is given a subject, a predicate, an object
    /// and an end.
    pub fn insert_beliefs(
        &self,
        beliefs: &Beliefs,
        place: impl Fn(&Name, &Name, &Name, Time) -> Option<i64>,
    ) -> Result<()> {
        let place = |subject: &Name, predicate: &Name, object: &Name, end| {
            place(subject, predicate, object, end).map_or(ValueRef::Null, ValueRef::Integer)
        };
        self.count_facts(&beliefs.facts, 1)?;
        let mut keys = Vec::from_iter(beliefs.facts.iter().map(|it| [&it.predicate, &it.subject]));
        keys.dedup();
        bulk::insert(self.connection, "INSERT OR IGNORE INTO fact_keys", 2, &keys, |row, key| {
            row.values(key.map(|name| text(name)))
        })?;
        // OR FAIL spares SQLite a journal for each statement; a failure ends the transaction anyway.
        bulk::insert(
            self.connection,
            "INSERT OR FAIL INTO facts",
            Fact::COLUMNS.len() + 2,
            &beliefs.facts,
            |row, fact| {
                fact.bind(row)?;
                row.values([
                    ValueRef::Integer(fact.id().finish()),
                    place(&fact.subject, &fact.predicate, &fact.object, fact.valid_to),
                ])
            },
        )?;
        bulk::insert(
            self.connection,
            "INSERT OR FAIL INTO conflict_members",
            10,
            &beliefs.conflicts,
            |row, member| {
                let (rivalry, excluded) = match &member.rivalry {
                    Rivalry::Values => ("values", ""),
                    Rivalry::Denial => ("denial", ""),
                    Rivalry::Exclusion(other) => ("exclusion", other.as_str()),
                };
                row.values([
                    text(&member.subject),
                    text(&member.predicate),
                    time(member.valid_from),
                    text(&member.object),
                    boolean(member.negated),
                    text(rivalry),
                    text(excluded),
                    time(member.valid_to),
                    boolean(member.high_impact),
                    place(&member.subject, &member.predicate, &member.object, member.valid_to),
                ])
            },
        )?;
        Ok(())
    }

    /// Visits in the order of [`Fact::sort_key`].
    pub fn for_each_fact<E: From<Error>>(
        &self,
        scope: Scope,
        visit: impl FnMut(Fact) -> Result<(), E>,
    ) -> Result<(), E> {
        let (condition, parameters) = scope.condition();
        let condition = match scope {
            Scope { subject: None, predicate: Some(_) } => {
                "WHERE predicate = ?1 AND subject IN (SELECT subject FROM fact_keys WHERE predicate = ?1)"
            }
            _ => condition,
        };
        let sql = format!("SELECT * FROM facts {condition} ORDER BY 1, 2, 3, 4, 5, 6");
        columns::for_each(self.connection, &sql, parameters, Fact::read, visit)
    }

    pub fn for_each_conflict_member<E: From<Error>>(
        &self,
        scope: Scope,
        visit: impl FnMut(ConflictMember) -> Result<(), E>,
    ) -> Result<(), E> {
        let (condition, parameters) = scope.condition();
        let sql =
            format!("SELECT * FROM conflict_members {condition} ORDER BY 1, 2, 3, 4, 5, 6, 7");
        columns::for_each(self.connection, &sql, parameters, read_member, visit)
    }

    /// As it was last set, since counting would read every page.
    pub fn fact_count(&self) -> Result<usize> {
        Ok(self.meta_number(FACT_COUNT)?.unwrap_or(0) as usize)
    }

    pub fn set_fact_count(&self, count: usize) -> Result<()> {
        self.set_meta(FACT_COUNT, &count.to_string())
    }
}

/// A table with a condition, and its values.
fn rows_at<'a>(
    table: &str,
    subject: &'a str,
    predicate: &'a str,
    places: Option<&RangeInclusive<i64>>,
) -> (String, impl rusqlite::Params + use<'a>) {
    let key = "WHERE subject = ? AND predicate = ?";
    let rows = match (table, places) {
        (_, None) => format!("{table} {key}"),
        ("key_spans", _) => format!("{table} {key} AND place BETWEEN ? AND ?"),
        _ => format!(
            "{table} INDEXED BY {table}_by_place {key} AND place NOTNULL AND place BETWEEN ? AND ?"
        ),
    };
    let ends = places.map(|it| [*it.start(), *it.end()].map(ValueRef::Integer));
    (
        rows,
        params_from_iter(
            [text(subject), text(predicate)].into_iter().chain(ends.into_iter().flatten()),
        ),
    )
}

fn read_member(reader: &mut Reader, row: &Row) -> rusqlite::Result<ConflictMember> {
    Ok(ConflictMember {
        subject: reader.name(row)?,
        predicate: reader.name(row)?,
        valid_from: reader.time(row)?,
        object: reader.name(row)?,
        negated: reader.boolean(row)?,
        rivalry: match (reader.text(row)?, reader.name(row)?) {
            ("values", _) => Rivalry::Values,
            ("denial", _) => Rivalry::Denial,
            (_, excluded) => Rivalry::Exclusion(excluded),
        },
        valid_to: reader.time(row)?,
        high_impact: reader.boolean(row)?,
    })
}
