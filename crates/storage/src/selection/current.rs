//! The facts that are current at a time: read a key at a time, and counted without being read.

use std::collections::BTreeMap;

use lifeworld_core::{Fact, Name, Standing, Time};
use rusqlite::OptionalExtension;

use crate::columns::Reader;
use crate::stored::Stored;
use crate::{Error, Result, Scope, Transaction};

/// `fact_turns` holds the starts and ends after this time, which is that of the world's first write.
/// A large load of history therefore adds almost nothing to it.
const COUNTED_FROM: &str = "facts_counted_from";

impl Transaction<'_> {
    /// Visits what is affirmed and believed at `at`, in the order of [`Fact::sort_key`], until `visit`
    /// returns false. It reads no key under a predicate that `is_wanted` refuses.
    pub fn for_each_current_fact<E: From<Error>>(
        &self,
        scope: Scope,
        at: Time,
        is_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(Fact) -> Result<bool, E>,
    ) -> Result<(), E> {
        let mut key = (scope.subject.unwrap_or_default().to_owned(), String::new());
        while let Some((subject, predicate, is_placed_by_end)) = self.next_fact_key(scope, &key)? {
            key = (subject, predicate);
            if !scope.contains(&key.0, &key.1) || !is_wanted(&key.1) {
                continue;
            }
            let source = match is_placed_by_end {
                true => "INDEXED BY facts_by_place WHERE place NOTNULL AND place > ?3",
                false => "WHERE valid_to > ?3",
            };
            let sql = format!(
                "SELECT * FROM facts {source} AND subject = ?1 AND predicate = ?2 AND valid_from <= ?3
                 AND standing = 0 AND NOT negated ORDER BY 3, 4"
            );
            let mut select = self.connection.prepare_cached(&sql).map_err(Error::from)?;
            let mut reader = Reader::default();
            let facts = select
                .query_map((&key.0, &key.1, at.micros()), |row| Fact::read(reader.restart(), row));
            let mut goes_on = true;
            for fact in facts.map_err(Error::from)? {
                goes_on = visit(fact.map_err(Error::from)?)?;
                if !goes_on {
                    break;
                }
            }
            super::steps::note(&select);
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    /// Visits the facts of a subject and a predicate that end at `since` or later, in the order of
    /// [`Fact::sort_key`].
    pub fn for_each_fact_since<E: From<Error>>(
        &self,
        [subject, predicate]: [&str; 2],
        since: Time,
        visit: impl FnMut(Fact) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = "SELECT place IS valid_to FROM facts WHERE subject = ? AND predicate = ? LIMIT 1";
        let mut select = self.connection.prepare_cached(sql).map_err(Error::from)?;
        let is_placed_by_end = select.query_row([subject, predicate], |row| row.get(0)).optional();
        let source = match is_placed_by_end.map_err(Error::from)? {
            Some(true) => "INDEXED BY facts_by_place WHERE place NOTNULL AND place >= ?3",
            _ => "WHERE valid_to >= ?3",
        };
        let sql = format!(
            "SELECT * FROM facts {source} AND subject = ?1 AND predicate = ?2 ORDER BY 3, 4, 5, 6"
        );
        crate::columns::for_each(
            self.connection,
            &sql,
            (subject, predicate, since.micros()),
            Fact::read,
            visit,
        )
    }

    /// With whether its facts are placed by their ends.
    fn next_fact_key(
        &self,
        scope: Scope,
        after: &(String, String),
    ) -> Result<Option<(String, String, bool)>> {
        let (source, last) = match scope {
            Scope { subject: Some(_), .. } => {
                ("facts WHERE subject = ?1 AND predicate > ?2 ORDER BY 2", &*after.1)
            }
            Scope { predicate: Some(predicate), .. } => (
                "fact_keys AS keys CROSS JOIN facts USING (subject, predicate)
                 WHERE keys.subject > ?1 AND keys.predicate = ?2 ORDER BY keys.subject",
                predicate,
            ),
            // To compare both names as one row value, SQLite would read through the last key's facts.
            _ => match self.next_fact_key(Scope { subject: Some(&after.0), ..scope }, after)? {
                None => ("facts WHERE subject > ?1 AND ?2 NOTNULL ORDER BY 1, 2", ""),
                same_subject => return Ok(same_subject),
            },
        };
        let sql = format!("SELECT subject, predicate, place IS valid_to FROM {source} LIMIT 1");
        let mut select = self.connection.prepare_cached(&sql)?;
        let next = select.query_row([&*after.0, last], |row| row.try_into()).optional()?;
        super::steps::note(&select);
        Ok(next)
    }

    /// How many facts are current at `at`, by predicate. None before the time that they are counted from.
    pub fn count_current_facts(&self, at: Time) -> Result<Option<Vec<(Name, usize)>>> {
        if self.meta_number(COUNTED_FROM)?.is_none_or(|from| at.micros() < from) {
            return Ok(None);
        }
        let mut select = self.connection.prepare_cached(
            "SELECT predicate, sum(-change) FROM fact_turns WHERE at > ? GROUP BY predicate",
        )?;
        let counts = select.query_map([at.micros()], |row| {
            Ok((Reader::default().name(row)?, row.get::<_, i64>(1)? as usize))
        })?;
        Ok(Some(counts.collect::<Result<_, _>>()?))
    }

    /// Does nothing if they are counted already.
    pub fn count_facts_from(&self, now: Time) -> Result<()> {
        if self.meta(COUNTED_FROM)?.is_some() {
            return Ok(());
        }
        self.set_meta(COUNTED_FROM, &now.micros().to_string())?;
        let mut facts = Vec::new();
        self.for_each_fact(Scope::default(), |fact| {
            facts.extend((fact.valid_to > now).then_some(fact));
            Result::<()>::Ok(())
        })?;
        self.count_facts(&facts, 1)
    }

    /// With a `sign` of 1 for facts that are stored, and -1 for those that are deleted.
    pub(crate) fn count_facts(&self, facts: &[Fact], sign: i64) -> Result<()> {
        let Some(from) = self.meta_number(COUNTED_FROM)? else { return Ok(()) };
        let mut turns = BTreeMap::<_, i64>::new();
        for fact in facts.iter().filter(|it| it.standing == Standing::Believed && !it.negated) {
            for (at, change) in [(fact.valid_from, sign), (fact.valid_to, -sign)] {
                if at.micros() > from {
                    *turns.entry((at.micros(), fact.predicate.as_str())).or_default() += change;
                }
            }
        }
        let mut add = self.connection.prepare_cached(
            "INSERT INTO fact_turns VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET change = change + ?3",
        )?;
        let mut tidy = self.connection.prepare_cached(
            "DELETE FROM fact_turns WHERE at = ? AND predicate = ? AND change = 0",
        )?;
        for ((at, predicate), change) in turns.into_iter().filter(|it| it.1 != 0) {
            add.execute((at, predicate, change))?;
            tidy.execute((at, predicate))?;
        }
        Ok(())
    }
}
