//! What a column's plain values say about how to read its ambiguous ones.

use std::collections::BTreeMap;

use crate::{DateOrder, DecimalMark};

/// The choices that some value could only have been written under.
#[derive(Clone, Debug)]
pub struct Evidence<T>(BTreeMap<String, Verdict<T>>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict<T> {
    Silent,
    Only(T),
    Mixed,
}

impl<T: Copy + PartialEq> Verdict<T> {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Silent, verdict) | (verdict, Self::Silent) => verdict,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }
}

impl<T> Default for Evidence<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Copy + PartialEq> Evidence<T> {
    pub fn note(&mut self, column: &str, choice: T) {
        self.add(column, Verdict::Only(choice));
    }

    fn add(&mut self, column: &str, verdict: Verdict<T>) {
        match self.0.get_mut(column) {
            Some(known) => *known = known.and(verdict),
            None => _ = self.0.insert(column.to_owned(), verdict),
        }
    }

    pub fn of_column(&self, column: &str) -> Verdict<T> {
        self.0.get(column).copied().unwrap_or(Verdict::Silent)
    }

    pub fn of_file(&self) -> Verdict<T> {
        self.0.values().copied().fold(Verdict::Silent, Verdict::and)
    }

    fn merge(&mut self, other: &Self) {
        for (column, verdict) in &other.0 {
            self.add(column, *verdict);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Conventions {
    pub date_orders: Evidence<DateOrder>,
    pub decimal_marks: Evidence<DecimalMark>,
    /// Whether any column of dates has one that is not ISO 8601.
    pub has_respelt_dates: bool,
}

impl Conventions {
    pub fn merge(&mut self, other: &Self) {
        self.has_respelt_dates |= other.has_respelt_dates;
        self.date_orders.merge(&other.date_orders);
        self.decimal_marks.merge(&other.decimal_marks);
    }
}
