//! From claims to facts and conflicts: writing claims, and asking for their results.

mod assert;
mod cautions;
mod conflicts;
mod evidence;
mod facts;
mod inconsistent;
mod near_misses;
#[cfg(test)]
mod promises;
mod retract;

pub(crate) use self::cautions::Cautions;
pub(crate) use self::conflicts::ConflictsView;
pub(crate) use self::facts::FactsView;
pub(crate) use self::retract::claims_stating;
pub use conflicts::{Conflict, ConflictKind, ConflictsQuery};
pub(crate) use evidence::EvidenceKeys;
pub use facts::{Evidence, Fact, FactsQuery};
pub(crate) use inconsistent::ConsistencyView;
pub(crate) use near_misses::near_miss;
pub use retract::{Retract, Retracted};
