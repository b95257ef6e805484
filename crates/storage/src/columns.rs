//! Our values as SQLite's, and back.

use lifeworld_core::{Name, Recorded, Time};
use rusqlite::Row;
use rusqlite::types::{FromSqlError, ValueRef};

pub(crate) fn text(text: &str) -> ValueRef<'_> {
    ValueRef::Text(text.as_bytes())
}

pub(crate) fn optional_text(value: Option<&str>) -> ValueRef<'_> {
    value.map_or(ValueRef::Null, text)
}

pub(crate) fn time(time: Time) -> ValueRef<'static> {
    ValueRef::Integer(time.micros())
}

pub(crate) fn boolean(value: bool) -> ValueRef<'static> {
    ValueRef::Integer(value.into())
}

pub(crate) fn recorded(recorded: &Recorded) -> [ValueRef<'_>; 3] {
    [ValueRef::Integer(recorded.write), time(recorded.at), optional_text(recorded.role.as_deref())]
}

/// A JSON list, or nothing for no names.
pub(crate) fn name_list(names: &[Name]) -> Option<String> {
    (!names.is_empty())
        .then(|| serde_json::Value::from_iter(names.iter().map(Name::as_str)).to_string())
}

/// Reads the columns of successive rows from left to right.
#[derive(Default)]
pub(crate) struct Reader {
    column: usize,
    /// Neighbouring rows mostly repeat a column's name, and then share its allocation.
    previous: Vec<Option<Name>>,
}

impl Reader {
    pub(crate) fn restart(&mut self) -> &mut Self {
        self.column = 0;
        self
    }

    #[inline]
    pub(crate) fn value<'r>(&mut self, row: &'r Row) -> rusqlite::Result<ValueRef<'r>> {
        self.column += 1;
        row.get_ref(self.column - 1)
    }

    #[inline]
    pub(crate) fn integer(&mut self, row: &Row) -> rusqlite::Result<i64> {
        Ok(self.value(row)?.as_i64()?)
    }

    #[inline]
    pub(crate) fn float(&mut self, row: &Row) -> rusqlite::Result<f64> {
        Ok(self.value(row)?.as_f64()?)
    }

    #[inline]
    pub(crate) fn boolean(&mut self, row: &Row) -> rusqlite::Result<bool> {
        Ok(self.integer(row)? != 0)
    }

    #[inline]
    pub(crate) fn time(&mut self, row: &Row) -> rusqlite::Result<Time> {
        Ok(Time::from_micros(self.integer(row)?))
    }

    pub(crate) fn text<'r>(&mut self, row: &'r Row) -> rusqlite::Result<&'r str> {
        Ok(self.value(row)?.as_str()?)
    }

    #[inline]
    pub(crate) fn name(&mut self, row: &Row) -> rusqlite::Result<Name> {
        Ok(self.optional_name(row)?.ok_or(FromSqlError::InvalidType)?)
    }

    pub(crate) fn optional_name(&mut self, row: &Row) -> rusqlite::Result<Option<Name>> {
        let value = self.value(row)?;
        let Some(bytes) = value.as_bytes_or_null()? else { return Ok(None) };
        if self.previous.len() < self.column {
            self.previous.resize(self.column, None);
        }
        let previous = &mut self.previous[self.column - 1];
        if previous.as_ref().is_none_or(|name| name.as_bytes() != bytes) {
            *previous = Some(Name::trusted(value.as_str()?));
        }
        Ok(previous.clone())
    }

    pub(crate) fn name_list(&mut self, row: &Row) -> rusqlite::Result<Vec<Name>> {
        let Some(json) = self.value(row)?.as_str_or_null()? else { return Ok(Vec::new()) };
        Ok(serde_json::from_str(json).map_err(FromSqlError::other)?)
    }

    /// Three columns, of which the first may be null.
    pub(crate) fn recorded(&mut self, row: &Row) -> rusqlite::Result<Option<Recorded>> {
        let Some(write) = self.value(row)?.as_i64_or_null()? else { return Ok(None) };
        Ok(Some(Recorded { write, at: self.time(row)?, role: self.optional_name(row)? }))
    }

    pub(crate) fn required_recorded(&mut self, row: &Row) -> rusqlite::Result<Recorded> {
        Ok(self.recorded(row)?.ok_or(FromSqlError::InvalidType)?)
    }
}

/// Hands each row of a query to `visit`, which may fail with an error of the caller's own.
pub(crate) fn for_each<T, E: From<crate::Error>>(
    connection: &rusqlite::Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    read: impl Fn(&mut Reader, &Row) -> rusqlite::Result<T>,
    mut visit: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let mut statement = connection.prepare_cached(sql).map_err(crate::Error::from)?;
    let mut outcome = Ok(());
    let rows = statement.query(parameters).map_err(crate::Error::from)?;
    while_rows(rows, &mut |reader, row| {
        outcome = visit(read(reader, row)?);
        Ok(outcome.is_ok())
    })?;
    crate::selection::steps::note(&statement);
    outcome
}

/// Not generic, so that it is compiled once and not for each of some hundred callers.
fn while_rows(
    mut rows: rusqlite::Rows,
    take: &mut dyn FnMut(&mut Reader, &Row) -> rusqlite::Result<bool>,
) -> crate::Result<()> {
    let mut reader = Reader::default();
    while let Some(row) = rows.next()?
        && take(reader.restart(), row)?
    {}
    Ok(())
}

/// Adds each row of a query to `rows`.
pub(crate) fn collect<T>(
    connection: &rusqlite::Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    read: impl Fn(&mut Reader, &Row) -> rusqlite::Result<T>,
    rows: &mut Vec<T>,
) -> crate::Result<()> {
    for_each(connection, sql, parameters, read, |row| {
        rows.push(row);
        Ok(())
    })
}
