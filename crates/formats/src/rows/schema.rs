//! The columns that a kind of row has.

use super::{Fault, Reader, Row};
use crate::Kind;

#[derive(Debug)]
pub struct Schema {
    /// For messages: `a claim`.
    pub noun: &'static str,
    pub columns: &'static [Column],
}

#[derive(Debug)]
pub struct Column {
    /// Its own name, then its aliases. Case, spacing and punctuation never matter.
    pub names: &'static [&'static str],
    /// A row is of this kind when it has all the required columns.
    pub required: bool,
    /// `--subject` can take its place.
    pub is_subject: bool,
    /// The required column whose place it can take, as a day can that of a time.
    pub stands_for: Option<usize>,
}

impl Column {
    pub const fn required(names: &'static [&'static str]) -> Self {
        Self { required: true, ..Self::optional(names) }
    }

    pub const fn optional(names: &'static [&'static str]) -> Self {
        Self { names, required: false, is_subject: false, stands_for: None }
    }

    pub const fn subject(names: &'static [&'static str]) -> Self {
        Self { is_subject: true, ..Self::required(names) }
    }

    /// The day of the time in the column at `slot`.
    pub const fn day_of(slot: usize, names: &'static [&'static str]) -> Self {
        Self { stands_for: Some(slot), ..Self::optional(names) }
    }

    pub fn name(&self) -> &'static str {
        self.names.first().copied().unwrap_or_default()
    }
}

impl Schema {
    /// Whether a column that it does not know is one more of its `fields`.
    pub fn keeps_others(&self) -> bool {
        self.columns.iter().any(|it| it.name() == "fields")
    }

    /// The column that a folded name stands for, and which of its names that is.
    pub fn find(&self, folded: &str) -> Option<(usize, usize)> {
        let is_it = |name: &&str| {
            let letters = name.bytes().filter(u8::is_ascii_alphanumeric);
            letters.map(|byte| byte.to_ascii_lowercase()).eq(folded.bytes())
        };
        let mut columns = self.columns.iter().enumerate();
        columns.find_map(|(slot, column)| Some((slot, column.names.iter().position(is_it)?)))
    }
}

/// A kind of row that a file may hold.
pub struct RowKind {
    pub kind: Kind,
    pub schema: &'static Schema,
    /// What it has added is taken back if it fails.
    pub read: fn(&Row, &mut Reader) -> Result<(), Fault>,
}
