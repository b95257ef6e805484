//! Inserting many rows with few statements.

use rusqlite::types::{Type, ValueRef};
use rusqlite::{Connection, Statement};

use crate::Result;

/// Starting a statement costs SQLite about as much as storing a row, so rows share statements.
const ROWS_A_STATEMENT: usize = 32;

/// Binds one row's values, in the order of its columns.
pub(crate) struct Binder<'s, 'c> {
    statement: &'s mut Statement<'c>,
    /// What each parameter holds. Most columns repeat, and a statement keeps its values.
    held: &'s mut [Held],
    bound: usize,
}

#[derive(Default)]
struct Held {
    kind: Option<Type>,
    integer: i64,
    text: Vec<u8>,
}

impl Held {
    /// False if it held that already.
    fn change_to(&mut self, value: ValueRef) -> bool {
        let kind = self.kind.replace(value.data_type());
        match value {
            ValueRef::Null => kind != Some(Type::Null),
            ValueRef::Integer(new) => {
                std::mem::replace(&mut self.integer, new) != new || kind != Some(Type::Integer)
            }
            ValueRef::Text(new) if kind == Some(Type::Text) && self.text == new => false,
            ValueRef::Text(new) => {
                new.clone_into(&mut self.text);
                true
            }
            ValueRef::Real(_) | ValueRef::Blob(_) => true,
        }
    }
}

impl Binder<'_, '_> {
    pub(crate) fn values<'v>(
        &mut self,
        values: impl IntoIterator<Item = ValueRef<'v>>,
    ) -> Result<()> {
        for value in values {
            self.bound += 1;
            if self.held.get_mut(self.bound - 1).is_none_or(|it| it.change_to(value)) {
                self.statement.raw_bind_parameter(self.bound, value)?;
            }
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
        let mut held = Vec::new();
        held.resize_with(if rows.len() > at_once { at_once * width } else { 0 }, Held::default);
        for group in rows.chunks(at_once) {
            let mut binder = Binder { statement: &mut statement, held: &mut held, bound: 0 };
            group.iter().try_for_each(|row| bind(&mut binder, row))?;
            inserted += statement.raw_execute()?;
        }
    }
    Ok(inserted)
}
