//! The record that commits a snapshot.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use lifeworld_core::{Name, Time};
use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::Tally;
use crate::error::At;
use crate::{Error, Result};

pub const SNAPSHOT_FORMAT_VERSION: u32 = 2;

/// A snapshot holds only their new rows, so they are read across snapshots and never pruned.
pub const LEDGER_TABLES: [&str; 4] = ["claims", "retractions", "entries", "belief_changes"];

/// Derived tables that mostly grow. Since format 2, a snapshot holds only the rows that came or
/// went, so these too are read across snapshots and never pruned.
pub const LOG_TABLES: [&str; 2] = ["world_timeline", "activities"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub format_version: u32,
    pub snapshot: u64,
    pub snapshot_at: Time,
    /// In a batch, those of a new world; each world's own are in its record.
    pub rules_hash: String,
    pub ontology_hash: String,
    /// Only the tables that are read across snapshots are left.
    pub pruned: bool,
    /// The number of rows in each table.
    pub tables: BTreeMap<String, usize>,
    /// A batch wrote it. Format 1 does not say.
    #[serde(default)]
    pub batch: bool,
    /// What the run was given beside the worlds' ledgers, such as rule files.
    #[serde(default, skip_serializing_if = "serde_json::Value::is_null")]
    pub given: serde_json::Value,
    /// Every world that the folder has seen, so that the next writer reads only this manifest.
    pub worlds: BTreeMap<String, WorldRecord>,
}

/// The last time, up to some snapshot, that a world was exported.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WorldRecord {
    pub snapshot: u64,
    /// Kept in the world too. It tells this world's exports from those of a namesake or a fork.
    pub token: String,
    /// None for the owner.
    pub role: Option<Name>,
    /// The snapshots from this one on hold the whole ledger between them.
    pub ledger_from: u64,
    /// The export holds the writes after the one, up to the other.
    pub after_write: i64,
    /// None under a role, which must not learn how many writes it cannot see.
    pub last_write: Option<i64>,
    pub rules_hash: String,
    pub ontology_hash: String,
    /// The world's id. Format 1 has none of these three.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Of the claims, retractions and entries from `ledger_from` up to this snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ledger: Option<Tally>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logs: Option<Logs>,
}

/// How a world's rows of the [`LOG_TABLES`] stand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logs {
    /// The snapshots from this one on hold them between them.
    pub from: u64,
    pub standing: Tally,
}

/// The start of a manifest, which spares parsing the worlds of every night.
pub struct Listing {
    pub format_version: u32,
    pub tables: BTreeMap<String, usize>,
}

impl Listing {
    pub fn read(history: &Path, snapshot: u64) -> Result<Self> {
        let path = Manifest::path(history, snapshot);
        let reader = BufReader::new(File::open(&path).at(&path)?);
        let mut found = None;
        // The parser objects to the part that is left unread. Any real fault is reported below.
        let _ = serde_json::Deserializer::from_reader(reader).deserialize_map(Head(&mut found));
        let is_sound = |it: &Self| {
            it.format_version <= SNAPSHOT_FORMAT_VERSION
                && it.tables.keys().all(|name| is_table_name(name))
        };
        match found.filter(is_sound) {
            Some(listing) => Ok(listing),
            None => Manifest::read(history, snapshot)
                .map(|it| Self { format_version: it.format_version, tables: it.tables }),
        }
    }
}

struct Head<'a>(&'a mut Option<Listing>);

impl<'de> Visitor<'de> for Head<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a manifest")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut version = None;
        while let Some(key) = fields.next_key::<String>()? {
            match (key.as_str(), version) {
                ("format_version", _) => version = Some(fields.next_value()?),
                ("tables", Some(format_version)) => {
                    *self.0 = Some(Listing { format_version, tables: fields.next_value()? });
                    return Ok(());
                }
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        Err(de::Error::missing_field("tables"))
    }
}

impl Manifest {
    /// Whether a snapshot of that format holds all of a table's rows, and not just the new ones.
    pub fn holds_whole(format_version: u32, table: &str) -> bool {
        !(LEDGER_TABLES.contains(&table) || format_version > 1 && LOG_TABLES.contains(&table))
    }

    pub(super) fn folder(history: &Path) -> PathBuf {
        history.join("manifests")
    }

    pub(super) fn path(history: &Path, snapshot: u64) -> PathBuf {
        Self::folder(history).join(format!("{snapshot}.json"))
    }

    /// The committed snapshots, oldest first.
    pub fn numbers(history: &Path) -> Result<Vec<u64>> {
        let folder = Self::folder(history);
        if !folder.try_exists().at(&folder)? {
            return Ok(Vec::new());
        }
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

    pub fn latest(history: &Path) -> Result<Option<Self>> {
        Self::numbers(history)?.pop().map(|last| Self::read(history, last)).transpose()
    }

    pub fn read(history: &Path, snapshot: u64) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u32,
        }

        let path = Self::path(history, snapshot);
        let json = fs::read(&path).at(&path)?;
        let damaged =
            |cause: &dyn ToString| Error::Damaged { path: path.clone(), cause: cause.to_string() };
        // The version first, since a newer manifest may have any other shape.
        let found = serde_json::from_slice::<Version>(&json)
            .map_err(|cause| damaged(&cause))?
            .format_version;
        if found > SNAPSHOT_FORMAT_VERSION {
            return Err(Error::Newer { path, found, supported: SNAPSHOT_FORMAT_VERSION });
        }
        let manifest: Self = serde_json::from_slice(&json).map_err(|cause| damaged(&cause))?;
        // Its numbers and names become paths that are written to and removed.
        if manifest.snapshot != snapshot || !manifest.tables.keys().all(|name| is_table_name(name))
        {
            return Err(damaged(&"it names another snapshot, or a table that cannot be"));
        }
        Ok(manifest)
    }

    /// The worlds that have rows in this snapshot.
    pub fn exported(&self) -> impl Iterator<Item = (&String, &WorldRecord)> {
        self.worlds.iter().filter(|(_, record)| record.snapshot == self.snapshot)
    }

    /// The others, such as one that failed that night, by the last snapshot that has them.
    pub fn left_behind(&self) -> BTreeMap<u64, Vec<&str>> {
        let mut behind = BTreeMap::<_, Vec<_>>::new();
        for (name, record) in self.worlds.iter().filter(|it| it.1.snapshot != self.snapshot) {
            behind.entry(record.snapshot).or_default().push(name.as_str());
        }
        behind
    }
}

/// Whether it can be a folder beside `manifests`.
pub(super) fn is_table_name(name: &str) -> bool {
    !(name.is_empty() || name == "manifests" || name.starts_with('.') || name.contains(['/', '\\']))
}
