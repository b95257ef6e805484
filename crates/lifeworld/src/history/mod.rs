//! History: snapshots of a world in a folder of Parquet, and what can be done with them.
//!
//! Each snapshot holds the derived tables whole and the ledger's new rows. Since everything else
//! follows from the ledger, a folder is enough to rebuild a world as it was at any snapshot.

mod backup;
mod carry;
mod diff;
mod diff_rows;
mod export;
mod folder;
mod given;
mod keepers;
mod ledger_tables;
mod locate;
mod logs;
mod publish;
mod remove;
mod restore;
mod rewrite;
mod tables;
#[cfg(test)]
mod tests;
mod underived;
mod verify;

pub use backup::Backup;
pub(crate) use backup::{existing_backups, noted_backups, remove_partial_backups};
pub(crate) use carry::Carrier;
pub use diff::{FactDifference, FactState};
pub use diff_rows::RowDifference;
pub(crate) use export::Export;
pub use folder::{History, Prune};
pub(crate) use given::Given;
pub(crate) use keepers::{Keepers, moved_along, resolved};
pub(crate) use locate::{
    Found, find, forget, inspect, kept_folders, knows_export, neighbours, note, others_folders,
};
pub(crate) use publish::{Exported, Publication};
pub(crate) use remove::remove_worlds;
pub use restore::{Restore, Restored};
pub(crate) use rewrite::{Rewrite, Target, forks, rewrite};
pub(crate) use verify::{faults, heal};

use crate::Snapshot;
