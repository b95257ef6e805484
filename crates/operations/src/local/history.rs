//! Folders of snapshots.

use std::path::PathBuf;

use lifeworld::{FactDifference, History, Prune, Restore, RowDifference};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Access::{Adds, Reads, Removes};
use crate::{Call, Operation};

pub fn operations() -> Vec<Operation> {
    let operations = [
        Operation::new(
            Reads,
            "list_snapshots",
            "The snapshots in a folder of history, the oldest first.",
            |call, Folder { folder }| open(call, folder)?.snapshots(),
        )
        .under("snapshots"),
        Operation::new(
            Reads,
            "diff_snapshots",
            "The facts, drift, routines and rule outputs that differ between two snapshots.",
            |call, Pair { folder, before, after, world }| {
                let (history, world) = (open(call, folder)?, world.as_deref());
                let facts = history.diff(before, after, world)?;
                history.diff_rows(before, after, world).map(|rows| SnapshotDiff { facts, rows })
            },
        ),
        Operation::new(
            Removes,
            "prune_history",
            "Remove the derived tables of old snapshots, and keep their ledger.",
            |call, it: InFolder<Prune>| open(call, it.folder)?.prune(&it.request),
        )
        .under("pruned"),
        Operation::new(
            Adds,
            "restore",
            "Fill this world, which must be empty, from a folder of history.",
            |call, it: InFolder<Restore>| open(call, it.folder)?.restore(&it.request, call.world),
        ),
        Operation::new(
            Adds,
            "adopt_history",
            "Let this copied or restored world take over a folder of history.",
            |call, Folder { folder }| open(call, folder)?.adopt(call.world),
        )
        .under("world"),
    ];
    operations.into_iter().map(Operation::for_owner).collect()
}

/// History is not masked.
fn open(call: &Call, folder: PathBuf) -> lifeworld::Result<History> {
    super::require_owner(call, "work on a folder of history")?;
    History::open(folder)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Folder {
    /// The folder of history.
    folder: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct InFolder<T> {
    /// The folder of history.
    folder: PathBuf,
    #[serde(flatten)]
    request: T,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pair {
    /// The folder of history.
    folder: PathBuf,
    /// The number of one snapshot.
    before: u64,
    /// The number of the other.
    after: u64,
    /// Only this world, in a history of many.
    world: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct SnapshotDiff {
    facts: Vec<FactDifference>,
    /// Of drift, routines and the outputs of rules.
    rows: Vec<RowDifference>,
}
