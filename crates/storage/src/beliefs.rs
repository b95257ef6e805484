//! Stored beliefs: merged names, facts and conflicts.

use std::ops::RangeInclusive;

use lifeworld_core::{Beliefs, ConflictMember, Fact, Name, Rivalry, Standing, Time};
use rusqlite::types::{FromSqlError, ValueRef};
use rusqlite::{Row, params_from_iter};

use crate::columns::{self, Reader, boolean, text, time};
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

/// In the order of their stored codes.
const STANDINGS: [Standing; 4] =
    [Standing::Believed, Standing::Superseded, Standing::Hypothesis, Standing::Retracted];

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

    /// Deletes the facts, conflicts and spans at some places, or at all. Returns how many facts went.
    pub fn clear_beliefs_at(
        &self,
        subject: &str,
        predicate: &str,
        places: Option<&RangeInclusive<i64>>,
    ) -> Result<usize> {
        let delete = |table: &str| {
            let (rows, values) = rows_at(table, subject, predicate, places);
            self.connection.prepare_cached(&format!("DELETE FROM {rows}"))?.execute(values)
        };
        let (mut old, (rows, values)) = (Vec::new(), rows_at("facts", subject, predicate, places));
        columns::collect(
            self.connection,
            &format!("SELECT * FROM {rows}"),
            values,
            read_fact,
            &mut old,
        )?;
        self.count_facts(&old, -1)?;
        delete("conflict_members")?;
        delete("key_spans")?;
        Ok(delete("facts")?)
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
        columns::collect(self.connection, &sql, values, read_fact, facts)?;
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
            12,
            &beliefs.facts,
            |row, fact| {
                row.values([
                    text(&fact.subject),
                    text(&fact.predicate),
                    time(fact.valid_from),
                    text(&fact.object),
                    boolean(fact.negated),
                    ValueRef::Integer(fact.standing as i64),
                    time(fact.valid_to),
                    ValueRef::Real(fact.confidence),
                    boolean(fact.contested),
                    time(fact.last_observed),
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
        columns::for_each(self.connection, &sql, parameters, read_fact, visit)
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

pub(crate) fn read_fact(reader: &mut Reader, row: &Row) -> rusqlite::Result<Fact> {
    let standing =
        |code: i64| STANDINGS.get(code as usize).copied().ok_or(FromSqlError::OutOfRange(code));
    Ok(Fact {
        subject: reader.name(row)?,
        predicate: reader.name(row)?,
        valid_from: reader.time(row)?,
        object: reader.name(row)?,
        negated: reader.boolean(row)?,
        standing: standing(reader.integer(row)?)?,
        valid_to: reader.time(row)?,
        confidence: reader.float(row)?,
        contested: reader.boolean(row)?,
        last_observed: reader.time(row)?,
    })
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
