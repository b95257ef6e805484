//! Between serde structs and derived tables, matching fields with columns by name.

use lifeworld_core::{Cell, ColumnType, Table};
use lifeworld_rules::Results;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, ErrorKind, Result};

fn mismatch(table: &str, cause: serde_json::Error) -> Error {
    Error::new(ErrorKind::Rules, format!("`{table}` does not have its stock columns: {cause}"))
}

/// A list or a map in a text column is written as JSON.
pub fn table<T: Serialize>(
    name: &str,
    columns: &[(&str, ColumnType)],
    rows: &[T],
) -> Result<Table> {
    let mut table = Table::new(name, columns);
    for row in rows {
        let row = serde_json::to_value(row).map_err(|cause| mismatch(name, cause))?;
        table.push(columns.iter().map(|&(field, ty)| match (&row[field], ty) {
            (Value::Null, _) => Cell::Null,
            (value, ColumnType::Integer) => value.as_i64().into(),
            (value, ColumnType::Float) => value.as_f64().into(),
            (value, ColumnType::Boolean) => value.as_bool().into(),
            (Value::String(text), ColumnType::Time) => text.parse().map_or(Cell::Null, Cell::Time),
            (Value::String(text), _) => text.as_str().into(),
            (value, _) => value.to_string().into(),
        }));
    }
    Ok(table)
}

fn json(cell: &Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Text(text) => text.as_str().into(),
        &Cell::Integer(number) => number.into(),
        &Cell::Float(number) => number.into(),
        &Cell::Boolean(flag) => flag.into(),
        Cell::Time(time) => time.to_string().into(),
    }
}

/// Each row as a struct.
pub fn structs<T: DeserializeOwned>(table: &Table) -> Result<Vec<T>> {
    let names = || table.columns.iter().map(|column| column.name.clone());
    let read = |row: &[Cell]| serde_json::from_value(names().zip(row.iter().map(json)).collect());
    table.rows().map(read).collect::<Result<_, _>>().map_err(|cause| mismatch(&table.name, cause))
}

/// Each row of a stock relation as a tuple.
pub fn tuples<T: DeserializeOwned>(results: &Results, relation: &str) -> Result<Vec<T>> {
    let table = results.stock_table(relation)?;
    let read = |row: &[Cell]| serde_json::from_value(row.iter().map(json).collect());
    table.rows().map(read).collect::<Result<_, _>>().map_err(|cause| mismatch(relation, cause))
}
