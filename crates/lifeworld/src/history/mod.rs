//! History: snapshots of a world in a folder of Parquet, and what can be done with them.
//!
//! Each snapshot holds the derived tables whole and the ledger's new rows. Since everything else
//! follows from the ledger, a folder is enough to rebuild a world as it was at any snapshot.

mod diff;
mod export;
mod folder;
mod ledger_tables;
mod publish;
mod restore;
mod rewrite;
mod tables;
#[cfg(test)]
mod tests;

pub use diff::{FactDifference, FactState};
pub(crate) use export::Export;
pub use folder::{History, Prune, Snapshot};
pub(crate) use publish::Publication;
pub use restore::{Restore, Restored};
pub(crate) use rewrite::rewrite;
