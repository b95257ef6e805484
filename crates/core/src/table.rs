//! Derived tables: typed rows on their way to SQLite, Parquet or a report.

use crate::{Name, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: String,
    pub columns: Vec<TableColumn>,
    /// Row after row.
    cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableColumn {
    pub name: String,
    pub ty: ColumnType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    Text,
    Integer,
    Float,
    Boolean,
    Time,
}

/// A value of its column's type, or nothing. An open end is [`Cell::Null`].
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Cell {
    Null,
    /// Any text, even empty: a [`Name`] only to share its allocation.
    Text(Name),
    Integer(i64),
    Float(f64),
    Boolean(bool),
    Time(Time),
}

impl Table {
    pub fn new(name: &str, columns: &[(&str, ColumnType)]) -> Self {
        let column = |&(name, ty): &(&str, ColumnType)| TableColumn { name: name.to_owned(), ty };
        Self {
            name: name.to_owned(),
            columns: columns.iter().map(column).collect(),
            cells: Vec::new(),
        }
    }

    pub fn reserve(&mut self, rows: usize) {
        self.cells.reserve(rows * self.columns.len());
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        let before = self.cells.len();
        self.cells.extend(row);
        debug_assert_eq!(self.cells.len() - before, self.columns.len(), "a row of {}", self.name);
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, Cell> {
        self.cells.chunks_exact(self.columns.len().max(1))
    }

    /// Puts the rows in the order of their values, whatever order they were derived in.
    pub fn sort(&mut self) {
        let mut rows: Vec<_> = self.rows().collect();
        rows.sort_by(|a, b| {
            let mut orders = a.iter().zip(*b).map(|pair| match pair {
                (Cell::Float(a), Cell::Float(b)) => a.total_cmp(b),
                (a, b) => a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal),
            });
            orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        self.cells = rows.concat();
    }
}

impl Cell {
    /// An id as replies spell it. Written out by hand, since a snapshot makes millions.
    pub fn hash(hash: i64) -> Self {
        let digit =
            |index: usize| b"0123456789abcdef"[(hash as u64 >> (60 - 4 * index)) as usize & 15];
        str::from_utf8(&std::array::from_fn::<_, 16, _>(digit)).ok().into()
    }

    pub fn as_text(&self) -> Option<&Name> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Self::Integer(integer) = *self { Some(integer) } else { None }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(float) = *self { Some(float) } else { None }
    }

    pub fn as_boolean(&self) -> Option<bool> {
        if let Self::Boolean(boolean) = *self { Some(boolean) } else { None }
    }

    pub fn as_time(&self) -> Option<Time> {
        if let Self::Time(time) = *self { Some(time) } else { None }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(Name::trusted(text))
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(Name::trusted(text))
    }
}

impl From<&Name> for Cell {
    fn from(name: &Name) -> Self {
        Self::Text(name.clone())
    }
}

impl From<i64> for Cell {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<f64> for Cell {
    fn from(float: f64) -> Self {
        Self::Float(float)
    }
}

impl From<bool> for Cell {
    fn from(boolean: bool) -> Self {
        Self::Boolean(boolean)
    }
}

impl From<Time> for Cell {
    fn from(time: Time) -> Self {
        time.bounded().map_or(Self::Null, Self::Time)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
