//! What is told of a snapshot.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lifeworld_core::Time;
use lifeworld_storage::snapshot::Manifest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Snapshot {
    pub folder: PathBuf,
    /// Each table is in `<folder>/<table>/snapshot=<number>/`.
    pub number: u64,
    pub snapshot_at: Time,
    /// How many worlds have rows in it.
    pub worlds: usize,
    /// Only the tables that hold each row once are left.
    pub pruned: bool,
    /// The number of rows in each table.
    pub tables: BTreeMap<String, usize>,
}

impl Snapshot {
    pub(crate) fn new(folder: &Path, manifest: &Manifest) -> Self {
        Self {
            folder: folder.to_owned(),
            number: manifest.snapshot,
            snapshot_at: manifest.snapshot_at,
            worlds: manifest.exported().count(),
            pruned: manifest.pruned,
            tables: manifest.tables.clone(),
        }
    }
}
