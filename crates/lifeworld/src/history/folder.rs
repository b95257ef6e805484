//! Listing and pruning a folder of history.

use std::path::{Path, PathBuf};

use lifeworld_core::{Time, Zone};
use lifeworld_storage::snapshot::{LockedFolder, Manifest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::{Error, Result};

/// A folder that snapshots were written to. It needs no world.
#[derive(Clone, Debug)]
pub struct History {
    pub(super) folder: PathBuf,
    /// Never empty.
    pub(super) numbers: Vec<u64>,
}

/// A snapshot is pruned only if all that is set allows it. The newest never is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Prune {
    /// Keep this many of the newest.
    pub keep: Option<usize>,
    /// Keep those taken at or after this time, which is in UTC unless it says otherwise.
    pub before: Option<String>,
}

setters!(Prune { ; some keep: usize, before: String });

impl History {
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref().to_owned();
        let numbers = Manifest::numbers(&folder)?;
        if numbers.is_empty() {
            let advice = "`lifeworld consolidate --snapshots DIR` writes one";
            return Err(Error::not_found(format!(
                "there is no snapshot in {}; {advice}",
                folder.display()
            )));
        }
        Ok(Self { folder, numbers })
    }

    /// The committed snapshots, oldest first.
    pub fn snapshots(&self) -> Result<Vec<Snapshot>> {
        self.numbers
            .iter()
            .map(|&number| Ok(Snapshot::new(&self.folder, &self.manifest(Some(number))?)))
            .collect()
    }

    /// Removes the derived tables of old snapshots, and returns the numbers of those. The ledger
    /// stays, so a world can still be restored to any of them.
    pub fn prune(&self, request: &Prune) -> Result<Vec<u64>> {
        if request.keep.is_none() && request.before.is_none() {
            return Err(Error::input(
                "say how many snapshots to keep, or before which time to prune",
            ));
        }
        let parse = |text: &String| {
            Zone::UTC.parse_time(text).map_err(|cause| Error::field("before", text, cause))
        };
        let before = request.before.as_ref().map(parse).transpose()?.unwrap_or(Time::FOREVER);
        let lock = LockedFolder::lock(&self.folder)?;
        let old = self.numbers.len().saturating_sub(request.keep.unwrap_or(1).max(1));
        let mut pruned = Vec::new();
        for &number in &self.numbers[..old] {
            let manifest = self.manifest(Some(number))?;
            if manifest.snapshot_at < before {
                lock.prune(number)?;
                pruned.extend((!manifest.pruned).then_some(number));
            }
        }
        lock.write_views()?;
        Ok(pruned)
    }

    /// The newest, unless one is named.
    pub(super) fn manifest(&self, number: Option<u64>) -> Result<Manifest> {
        let (first, last) = (self.numbers[0], self.numbers[self.numbers.len() - 1]);
        match number.unwrap_or(last) {
            number if self.numbers.contains(&number) => Ok(Manifest::read(&self.folder, number)?),
            number => {
                let folder = self.folder.display();
                Err(Error::not_found(format!(
                    "there is no snapshot {number} in {folder}, which has {first} to {last}"
                )))
            }
        }
    }
}
