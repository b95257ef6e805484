//! How an operator's columns flow, for analyses of a program.

use super::{Operator, Origin};

impl Operator {
    /// The columns within whose equal values it works: each of the first input, with its
    /// counterpart in the last.
    pub fn grouping(&self) -> impl Iterator<Item = (usize, usize)> {
        self.by.iter().map(|pair| (pair.own, pair.other))
    }

    /// For each output column, the column of the first input that it copies, if any.
    pub fn carried(&self) -> impl Iterator<Item = Option<usize>> {
        self.output.iter().map(|origin| match *origin {
            Origin::Carried(column) => Some(column),
            Origin::Made(_) => None,
        })
    }
}
