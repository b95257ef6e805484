//! Derived tables, stored under their own names for anyone to read with plain SQL.

use lifeworld_core::{Cell, ColumnType, Digest, Table, Time};
use rusqlite::OptionalExtension;
use rusqlite::types::ValueRef;

use crate::columns::{boolean, text};
use crate::{Error, Result, Transaction, bulk};

/// Times are RFC 3339 text, which SQLite's date functions read.
const SQL_TYPES: [(ColumnType, &str); 5] = [
    (ColumnType::Text, "TEXT"),
    (ColumnType::Integer, "INTEGER"),
    (ColumnType::Float, "REAL"),
    (ColumnType::Boolean, "BOOLEAN"),
    (ColumnType::Time, "TIMESTAMP"),
];

/// No derived table knows of a later write than this one.
const STORED_BY: &str = "tables_stored_by";

impl Transaction<'_> {
    /// False if every derived table is older than `write`.
    pub fn may_tables_reflect(&self, write: i64) -> Result<bool> {
        Ok(self.meta_number(STORED_BY)?.is_none_or(|last| write <= last))
    }

    /// Stores `table` in place of the last one of its name. False if that had the same content.
    pub fn replace_table(&self, table: &Table) -> Result<bool> {
        self.set_meta(STORED_BY, &(self.last_write()? + 1).to_string())?;
        let hash = digest(table).finish();
        match self.table_hash(&table.name)? {
            Some(stored) if stored == hash => return Ok(false),
            Some(_) => self.drop_table(&table.name)?,
            None if self.name_is_taken(&table.name)? => {
                return Err(Error::TableNameTaken(table.name.clone()));
            }
            None => {}
        }
        let name = quoted(&table.name);
        let columns: Vec<_> = table
            .columns
            .iter()
            .map(|it| format!("{} {}", quoted(&it.name), sql_type(it.ty)))
            .collect();
        self.connection.execute_batch(&format!("CREATE TABLE {name} ({})", columns.join(", ")))?;
        let rows: Vec<_> = table.rows().collect();
        bulk::insert(
            self.connection,
            &format!("INSERT OR FAIL INTO {name}"),
            columns.len(),
            &rows,
            |row, cells| {
                cells.iter().try_for_each(|cell| match cell {
                    Cell::Null => row.values([ValueRef::Null]),
                    Cell::Text(value) => row.values([text(value)]),
                    Cell::Integer(value) => row.values([ValueRef::Integer(*value)]),
                    Cell::Float(value) => row.values([ValueRef::Real(*value)]),
                    Cell::Boolean(value) => row.values([boolean(*value)]),
                    Cell::Time(value) => row.values([text(&value.to_string())]),
                })
            },
        )?;
        self.connection
            .prepare_cached("INSERT OR REPLACE INTO derived_tables VALUES (?, ?, NULL)")?
            .execute((&table.name, hash))?;
        Ok(true)
    }

    /// Notes what a stored table was derived from, until it is next replaced or dropped.
    pub fn set_table_inputs(&self, name: &str, inputs: i64) -> Result<()> {
        let sql = "UPDATE derived_tables SET inputs = ? WHERE name = ?";
        self.connection.prepare_cached(sql)?.execute((inputs, name))?;
        Ok(())
    }

    pub fn table_inputs(&self, name: &str) -> Result<Option<i64>> {
        self.noted("SELECT inputs FROM derived_tables WHERE name = ?", name)
    }

    /// Does nothing unless `name` is a derived table.
    pub fn drop_table(&self, name: &str) -> Result<()> {
        if self.connection.execute("DELETE FROM derived_tables WHERE name = ?", [name])? > 0 {
            self.connection.execute_batch(&format!("DROP TABLE IF EXISTS {}", quoted(name)))?;
        }
        Ok(())
    }

    pub fn table_names(&self) -> Result<Vec<String>> {
        let mut select =
            self.connection.prepare("SELECT name FROM derived_tables ORDER BY name")?;
        Ok(select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// The derived table as it was stored, if there is one.
    pub fn table(&self, name: &str) -> Result<Option<Table>> {
        if self.table_hash(name)?.is_none() {
            return Ok(None);
        }
        let mut describe =
            self.connection.prepare_cached("SELECT name, type FROM pragma_table_info(?)")?;
        let described = describe
            .query_map([name], |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)))?;
        let described = described.collect::<Result<Vec<_>, _>>()?;
        let type_of =
            |sql: &str| SQL_TYPES.iter().find(|it| it.1 == sql).map_or(ColumnType::Text, |it| it.0);
        let columns: Vec<_> =
            described.iter().map(|(name, sql)| (name.as_str(), type_of(sql))).collect();

        let mut table = Table::new(name, &columns);
        let mut select =
            self.connection.prepare(&format!("SELECT * FROM {} ORDER BY rowid", quoted(name)))?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let cells = columns
                .iter()
                .enumerate()
                .map(|(index, column)| Ok(cell(row.get_ref(index)?, column.1)));
            table.push(cells.collect::<Result<Vec<_>>>()?);
        }
        Ok(Some(table))
    }

    fn table_hash(&self, name: &str) -> Result<Option<i64>> {
        self.noted("SELECT hash FROM derived_tables WHERE name = ?", name)
    }

    /// None also when someone dropped the table by hand, so that it is made again.
    fn noted(&self, sql: &str, name: &str) -> Result<Option<i64>> {
        let mut select = self.connection.prepare_cached(sql)?;
        let noted = select.query_row([name], |row| row.get(0)).optional()?.flatten();
        Ok(if self.name_is_taken(name)? { noted } else { None })
    }

    fn name_is_taken(&self, name: &str) -> Result<bool> {
        Ok(self
            .connection
            .prepare_cached("SELECT 1 FROM sqlite_schema WHERE name = ? COLLATE NOCASE")?
            .exists([name])?)
    }
}

fn sql_type(ty: ColumnType) -> &'static str {
    SQL_TYPES.iter().find(|it| it.0 == ty).map_or("TEXT", |it| it.1)
}

pub(crate) fn quoted(identifier: &str) -> String {
    format!("\"{}\"", identifier.replace('"', "\"\""))
}

fn cell(value: ValueRef, ty: ColumnType) -> Cell {
    match (value, ty) {
        (ValueRef::Integer(value), ColumnType::Boolean) => Cell::Boolean(value != 0),
        (ValueRef::Integer(value), _) => Cell::Integer(value),
        (ValueRef::Real(value), _) => Cell::Float(value),
        (_, ColumnType::Time) => {
            value.as_str().ok().and_then(|text| text.parse::<Time>().ok()).into()
        }
        _ => value.as_str().ok().into(),
    }
}

fn digest(table: &Table) -> Digest {
    let shape = table
        .columns
        .iter()
        .fold(Digest::default(), |digest, it| digest.text(&it.name).text(sql_type(it.ty)));
    table.rows().flatten().fold(shape, |digest, cell| match cell {
        Cell::Null => digest.text("\0"),
        Cell::Text(value) => digest.text(value),
        Cell::Integer(value) => digest.number(*value),
        Cell::Float(value) => digest.number(value.to_bits() as i64),
        Cell::Boolean(value) => digest.number((*value).into()),
        Cell::Time(value) => digest.number(value.micros()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Store;

    #[test]
    fn a_table_reads_back_and_is_rewritten_only_when_it_differs() {
        let store = Store::in_memory().unwrap();
        let transaction = store.write().unwrap();
        let names = ["select", "n", "x", "ok", "a\"t"];
        let columns: Vec<_> = names.into_iter().zip(SQL_TYPES.map(|it| it.0)).collect();
        let mut table = Table::new("odd name", &columns);
        table.push(["007".into(), 7.into(), 2.0.into(), true.into(), Time::from_micros(1).into()]);
        assert!(transaction.replace_table(&table).unwrap());
        assert!(!transaction.replace_table(&table).unwrap());
        table.push(vec![Cell::Null; 5]);
        assert!(transaction.replace_table(&table).unwrap());
        transaction.connection.execute_batch("DROP TABLE \"odd name\"").unwrap();
        assert!(transaction.replace_table(&table).unwrap());
        assert_eq!(transaction.table("odd name").unwrap(), Some(table));
    }

    #[test]
    fn the_ledger_cannot_be_replaced() {
        let store = Store::in_memory().unwrap();
        let outcome =
            store.write().unwrap().replace_table(&Table::new("Claims", &[("x", ColumnType::Text)]));
        assert!(matches!(outcome, Err(Error::TableNameTaken(_))));
    }
}
