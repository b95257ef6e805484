//! Inserting many rows with few statements.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, Statement};

use crate::Result;

/// Starting a statement costs SQLite about as much as storing a row, so rows share statements.
const ROWS_A_STATEMENT: usize = 64;

/// Binds one row's values, in the order of its columns.
pub(crate) struct Binder<'s, 'c> {
    statement: &'s mut Statement<'c>,
    bound: usize,
}

impl Binder<'_, '_> {
    #[inline]
    pub(crate) fn values<'v>(
        &mut self,
        values: impl IntoIterator<Item = ValueRef<'v>>,
    ) -> Result<()> {
        for value in values {
            self.bound += 1;
            self.statement.raw_bind_parameter(self.bound, value)?;
        }
        Ok(())
    }
}

/// Runs `head VALUES (…), …` over `rows`, and returns how many of them went in.
pub(crate) fn insert<T>(
    connection: &Connection,
    head: &str,
    width: usize,
    rows: &[T],
    bind: impl Fn(&mut Binder, &T) -> Result<()>,
) -> Result<usize> {
    let tuple = format!("({})", vec!["?"; width].join(","));
    let (shared, single) = rows.split_at(rows.len() - rows.len() % ROWS_A_STATEMENT);
    let mut inserted = 0;
    for (rows, at_once) in [(shared, ROWS_A_STATEMENT), (single, 1)] {
        if rows.is_empty() {
            continue;
        }
        let sql = format!("{head} VALUES {}", vec![tuple.as_str(); at_once].join(","));
        let mut statement = connection.prepare_cached(&sql)?;
        for group in rows.chunks(at_once) {
            let mut binder = Binder { statement: &mut statement, bound: 0 };
            group.iter().try_for_each(|row| bind(&mut binder, row))?;
            inserted += statement.raw_execute()?;
        }
    }
    Ok(inserted)
}
