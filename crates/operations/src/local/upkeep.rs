//! Erasing, copying and checking a world.

use std::path::PathBuf;

use lifeworld::Erase;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Access::{Adds, Reads, Removes};
use crate::Operation;

pub fn operations() -> Vec<Operation> {
    let operations = [
        Operation::new(
            Removes,
            "erase",
            "Permanently erase an entity, an event, a source, a claim or what a role wrote, from \
             the world and its snapshots.",
            |call, request: Erase| call.world.erase(&request),
        ),
        Operation::new(
            Reads,
            "preview_erasure",
            "What `erase` would remove. Nothing is changed.",
            |call, request: Erase| call.world.preview_erasure(&request),
        ),
        Operation::new(
            Removes,
            "resume_erasure",
            "Finish erasures that were interrupted, or could not reach every folder of history.",
            |call, Resumption { snapshots, forget }| {
                forget.iter().try_for_each(|folder| call.world.forget_snapshot_folder(folder))?;
                snapshots.iter().try_for_each(|folder| call.world.add_snapshot_folder(folder))?;
                call.world.resume_erasure()
            },
        )
        .under("unreached"),
        Operation::new(
            Adds,
            "backup",
            "Copy the world to a new file, even while it is in use.",
            |call, Destination { to }| call.world.backup(to),
        ),
        Operation::new(
            Adds,
            "doctor",
            "Check the world file and its snapshots for damage.",
            |call, Doctor { repair }| match repair {
                true => call.world.repair(),
                false => call.world.checkup(),
            },
        ),
    ];
    operations.into_iter().map(Operation::for_owner).collect()
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Resumption {
    /// Folders of history that were moved or copied, to clean now and from now on.
    snapshots: Vec<PathBuf>,
    /// Folders of history that no longer exist, to stop looking for.
    forget: Vec<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Destination {
    /// The file to write, which must not exist yet.
    to: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Doctor {
    /// Derive the stored facts and tables again from the ledger, and finish any erasure.
    #[serde(default)]
    repair: bool,
}
