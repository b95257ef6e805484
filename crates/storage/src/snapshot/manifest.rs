//! The record that commits a snapshot.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use lifeworld_core::Time;
use serde::{Deserialize, Serialize};

use crate::error::At;
use crate::{Error, Result};

pub const SNAPSHOT_FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    pub snapshot: u64,
    pub snapshot_at: Time,
    pub world: String,
    pub rules_hash: String,
    pub ontology_hash: String,
    /// The number of rows in each table.
    pub tables: BTreeMap<String, usize>,
}

impl Manifest {
    pub(super) fn folder(history: &Path) -> PathBuf {
        history.join("manifests")
    }

    pub(super) fn path(history: &Path, snapshot: u64) -> PathBuf {
        Self::folder(history).join(format!("{snapshot}.json"))
    }

    /// The committed snapshots, oldest first.
    pub fn numbers(history: &Path) -> Result<Vec<u64>> {
        let folder = Self::folder(history);
        let mut numbers = Vec::new();
        for entry in fs::read_dir(&folder).at(&folder)? {
            let name = entry.at(&folder)?.file_name();
            numbers.extend(
                name.to_str().and_then(|name| name.strip_suffix(".json")?.parse::<u64>().ok()),
            );
        }
        numbers.sort_unstable();
        Ok(numbers)
    }

    pub fn read(history: &Path, snapshot: u64) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }

        let path = Self::path(history, snapshot);
        let json = fs::read(&path).at(&path)?;
        let damaged = |error: serde_json::Error| Error::Damaged {
            path: path.clone(),
            cause: error.to_string(),
        };
        // The version first, since a newer manifest may have any other shape.
        match serde_json::from_slice::<Version>(&json).map_err(damaged)?.format_version {
            ..=SNAPSHOT_FORMAT_VERSION => serde_json::from_slice(&json).map_err(damaged),
            found => Err(Error::Newer { path, found, supported: SNAPSHOT_FORMAT_VERSION }),
        }
    }

    /// What every Parquet file repeats, so that it explains itself when copied elsewhere.
    pub(super) fn file_metadata(&self) -> Vec<(&'static str, String)> {
        vec![
            ("lifeworld.format_version", self.format_version.to_string()),
            ("lifeworld.snapshot_at", self.snapshot_at.to_string()),
            ("lifeworld.rules_hash", self.rules_hash.clone()),
            ("lifeworld.ontology_hash", self.ontology_hash.clone()),
        ]
    }
}
