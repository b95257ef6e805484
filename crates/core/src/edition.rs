//! Corrections to logs.
//!
//! A *slot* is what a row is about: one measure of one entity at one time, from one source. A write
//! that changes a slot stores all that the slot then holds, as a new edition, and the last edition
//! stands. So the ledger keeps every version, and what stands follows from the slot's rows alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{EntryKind, Name, RecordedEntry, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edition {
    /// When its file was exported, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exported_at: Option<Time>,
    /// 0 for the first rows of a slot.
    pub number: u32,
    /// The row is kept only so that it is known for a duplicate if it comes again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub retracted: bool,
}

impl Edition {
    pub fn is_plain(&self) -> bool {
        *self == Self::default()
    }
}

/// Whom a row is about, what and when, and its source.
pub type Slot = (Name, Option<Name>, Time, Option<Name>);

/// A kind of entry that a later ingest can correct.
pub trait Revisable: EntryKind + Clone + PartialEq {
    fn slot(&self) -> Slot;
    fn edition(&self) -> Edition;
    fn with_edition(self, edition: Edition) -> Self;
    /// Whether retracting this row retracts `other` of its slot. What it leaves out matches anything.
    fn covers(&self, other: &Self) -> bool;
    /// The same row, hidden from whoever may not see `other`.
    fn guarded_like(self, other: &Self) -> Self;
}

/// Those of `rows` that are neither revised nor retracted. Each slot must be there whole.
///
/// A role's edition replaces only its own rows. The owner's replaces all that came before it.
pub fn standing<T: Revisable>(mut rows: Vec<RecordedEntry<T>>) -> Vec<RecordedEntry<T>> {
    let rank = |row: &T| (row.edition().exported_at, row.edition().number);
    let mut last = BTreeMap::new();
    for row in rows.iter().filter(|row| row.entry.edition().number > 0) {
        let own = (rank(&row.entry), row.recorded.write);
        let known = last.entry((row.entry.slot(), row.recorded.role.clone())).or_insert(own);
        *known = own.max(*known);
    }
    if last.is_empty() {
        return rows;
    }
    // A first edition outranks a later one that was exported before it.
    for row in &rows {
        if let Some(known) = last.get_mut(&(row.entry.slot(), row.recorded.role.clone())) {
            *known = (rank(&row.entry), row.recorded.write).max(*known);
        }
    }
    rows.retain(|RecordedEntry { entry, recorded, .. }| {
        let last_of = |role| last.get(&(entry.slot(), role));
        let is_overruled = || last_of(None).is_some_and(|owners| owners.1 > recorded.write);
        !entry.edition().retracted
            && last_of(recorded.role.clone()).is_none_or(|own| own.0 == rank(entry))
            && !(recorded.role.is_some() && is_overruled())
    });
    rows
}
