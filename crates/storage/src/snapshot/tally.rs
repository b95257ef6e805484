//! Telling whether two sets of rows are the same, wherever they are kept and in whatever order.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use arrow_array::cast::AsArray;
use arrow_array::types::Int64Type;
use lifeworld_core::{Digest, Entry};
use serde::{Deserialize, Serialize};

use super::Part;
use crate::{Result, Transaction};

/// How many rows there are, and the sum of their hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub rows: u64,
    sum: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.rows = self.rows.wrapping_add(other.rows);
        self.sum = self.sum.wrapping_add(other.sum);
    }
}

impl Tally {
    pub fn row(hash: i64) -> Self {
        Self { rows: 1, sum: hash as u64 }
    }

    /// A claim or an entry, by the hash of its content.
    fn written(hash: i64, write: i64) -> Self {
        Self::row(Digest::default().number(hash).number(write).finish())
    }

    fn retraction(claim: i64, write: i64, reason: Option<&str>) -> Self {
        Self::written(Digest::default().number(claim).text(reason.unwrap_or("")).finish(), write)
    }

    /// Of the claims, retractions or entries that `part` holds. Other tables count for nothing.
    pub fn of(part: &Part) -> Self {
        let column = |name| part.batch.column_by_name(name);
        let texts = |name| column(name).and_then(|it| it.as_string_opt::<i32>());
        let id = |hex| i64::from_str_radix(hex, 16).unwrap_or(-1);
        let mut tally = Self::default();
        let Some(writes) = column("write").and_then(|it| it.as_primitive_opt::<Int64Type>()) else {
            return tally;
        };
        let (first, second) = match part.table.as_str() {
            "claims" => ("id", "id"),
            "retractions" => ("claim_id", "reason"),
            "entries" => ("kind", "body"),
            _ => return tally,
        };
        let Some((firsts, seconds)) = texts(first).zip(texts(second)) else { return tally };
        for ((first, second), &write) in firsts.iter().zip(seconds).zip(writes.values()) {
            let first = first.unwrap_or_default();
            tally += match part.table.as_str() {
                "claims" => Self::written(id(first), write),
                "retractions" => Self::retraction(id(first), write, second),
                _ => Self::written(Entry::hash_of(first, second.unwrap_or_default()), write),
            };
        }
        tally
    }
}

/// A ledger's tally after each of its writes.
pub struct Tallies(BTreeMap<i64, Tally>);

impl Tallies {
    pub fn up_to(&self, write: i64) -> Tally {
        self.0.range(..=write).next_back().map_or_else(Tally::default, |(_, tally)| *tally)
    }
}

impl Transaction<'_> {
    pub fn tallies(&self) -> Result<Tallies> {
        let mut by_write = BTreeMap::<i64, Tally>::new();
        let mut select = self.connection.prepare_cached(
            "SELECT id, write, retracted_write, retraction_reason FROM claims
             UNION ALL SELECT hash, write, NULL, NULL FROM entries",
        )?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let (hash, write) = (row.get(0)?, row.get(1)?);
            *by_write.entry(write).or_default() += Tally::written(hash, write);
            if let Some(write) = row.get(2)? {
                let reason: Option<String> = row.get(3)?;
                *by_write.entry(write).or_default() +=
                    Tally::retraction(hash, write, reason.as_deref());
            }
        }
        let mut so_far = Tally::default();
        for tally in by_write.values_mut() {
            so_far += *tally;
            *tally = so_far;
        }
        Ok(Tallies(by_write))
    }
}
