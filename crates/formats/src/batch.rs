//! What reading a file yields.

use std::fmt;

use lifeworld_core::{Claim, Entry, Name};

use crate::Problem;

/// All of a file or a stretch of it, in the file's order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    pub claims: Vec<Located<Claim>>,
    pub entries: Vec<Located<Entry>>,
    /// A bad row adds nothing to `claims` or `entries`.
    pub bad_rows: Vec<BadRow>,
    /// What rows say of their worlds' zones, wherever that differs from the row before.
    pub zones: Vec<Located<String>>,
    /// Each is given once a file.
    pub warnings: Vec<Problem>,
    /// How much of the file has been read so far, from 0 to 1.
    pub progress: f64,
}

impl Batch {
    pub fn append(&mut self, mut later: Self) {
        self.claims.append(&mut later.claims);
        self.entries.append(&mut later.entries);
        self.bad_rows.append(&mut later.bad_rows);
        self.zones.append(&mut later.zones);
        self.warnings.append(&mut later.warnings);
        self.progress = later.progress;
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Located<T> {
    /// The line on which its row starts, or the row's number in Parquet and Arrow. From 1.
    pub line: u64,
    /// Tells apart the rows that share a line, as those of a JSON array may.
    pub turn: u32,
    /// The row's value for [`Options::world_key`](crate::Options::world_key), if it has one.
    pub world: Option<Name>,
    pub value: T,
}

impl<T> Located<T> {
    /// Within a batch, equal for all that one row gave, and for nothing else.
    pub fn row(&self) -> (u64, u32) {
        (self.line, self.turn)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct BadRow {
    /// As in [`Located::line`].
    pub line: u64,
    pub world: Option<Name>,
    /// As the file spells it; a path such as `claims[2].valid_to` inside a nested row.
    pub column: Option<String>,
    /// Cut short, and with control characters escaped.
    pub value: Option<String>,
    pub cause: String,
}

impl BadRow {
    /// Everything but the line: `valid_to "2023-02-30": there is no such date`.
    pub fn reason(&self) -> String {
        match (&self.column, &self.value) {
            (Some(column), Some(value)) => format!("{column} \"{value}\": {}", self.cause),
            (Some(column), None) => format!("{column}: {}", self.cause),
            (None, Some(value)) => format!("\"{value}\": {}", self.cause),
            (None, None) => self.cause.clone(),
        }
    }
}

impl fmt::Display for BadRow {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.reason())
    }
}
