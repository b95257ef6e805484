//! The folders of history that a folder of worlds has written, and whose rows each one holds.
//!
//! A world's file notes its own histories, but an erasure must also find them once that file is gone.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lifeworld_kernel::Session;
use lifeworld_storage::snapshot::Manifest;
use serde::{Deserialize, Serialize};

use super::Batch;
use crate::Result;
use crate::history::{Found, Keepers, inspect, moved_along, resolved};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Histories {
    known: Vec<Known>,
    /// Those that the owner says are gone for good, and that world files may still note.
    forgotten: BTreeSet<PathBuf>,
    /// The paths at which a history was moved or deleted, and a new one begun.
    pub displaced: BTreeSet<PathBuf>,
    /// Everywhere that the folder of worlds has been.
    homes: BTreeSet<PathBuf>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    /// Where it and the folder of worlds then were.
    path: PathBuf,
    worlds: PathBuf,
    /// For one that no batch wrote: the digest of the erased world that it may still hold.
    only: Option<u64>,
}

impl Histories {
    /// With `only`, it is looked for on behalf of that erased world alone.
    pub fn note(&mut self, history: &Path, worlds: &Path, only: Option<u64>) {
        let (path, worlds) = (resolved(history), resolved(worlds));
        let covers = |it: &Known| it.places(&worlds).contains(&path) && it.is_for(only);
        if only.is_some() && self.known.iter().any(covers) {
            return;
        }
        // One that was moved along with the worlds is no longer at its old path.
        self.known.retain(|it| it.only != only || it.places(&worlds)[0] != path);
        self.forgotten.remove(&path);
        self.homes.insert(worlds.clone());
        self.known.push(Known { path, worlds, only });
    }

    /// Says that a new history has begun at `history`.
    pub fn displace(&mut self, history: &Path) {
        let path = resolved(history);
        self.displaced.extend(self.known.iter().any(|it| it.path == path).then_some(path));
    }

    /// Every path that the file of the world `name` has or had, its own first. A former folder that
    /// still exists is the original of which `worlds` is a copy.
    pub fn files_of(&self, name: &str, worlds: &Path) -> Vec<PathBuf> {
        let own = Batch::world_file(&resolved(worlds), name);
        let former = self.homes.iter().filter(|it| !it.exists());
        let former = former.map(|home| Batch::world_file(home, name));
        [own.clone(), resolved(&own)].into_iter().chain(former).collect()
    }

    pub fn forget(&mut self, history: &Path, worlds: &Path) {
        let (path, worlds) = (resolved(history), resolved(worlds));
        let lost = self.known.extract_if(.., |it| it.places(&worlds).contains(&path));
        self.forgotten.extend(lost.filter(|it| it.only.is_none()).map(|it| it.path));
    }

    pub fn is_forgotten(&self, history: &Path) -> bool {
        self.forgotten.contains(history)
    }

    /// Drops those that were noted for this erased world alone.
    pub fn settle(&mut self, world: u64) {
        self.known.retain(|it| it.only != Some(world));
    }

    /// Each that may hold the world with this digest: its noted path, and where it may be now.
    pub fn of(&self, world: u64, worlds: &Path) -> Vec<(PathBuf, [PathBuf; 2])> {
        let (known, worlds) = (self.known.iter(), resolved(worlds));
        let known = known.filter(|it| it.is_for(Some(world)));
        known.map(|it| (it.path.clone(), it.places(&worlds))).collect()
    }
}

impl Known {
    fn is_for(&self, world: Option<u64>) -> bool {
        self.only.is_none() || self.only == world
    }

    /// Beside the worlds as it was, and at its old path.
    fn places(&self, worlds: &Path) -> [PathBuf; 2] {
        [moved_along(&self.path, &self.worlds, worlds), self.path.clone()]
    }
}

/// What a folder of history has of a world. Other folders of worlds may use the same names.
pub(super) enum Holding {
    /// Its past, under these names.
    Own(BTreeSet<String>),
    /// The past of a namesake, which has or had this file.
    Others(PathBuf),
    /// That of a world whose file has become this one, in the same folder.
    Renamed(PathBuf),
    /// A past that is likely its own, though nothing says that its file wrote it.
    Unsure,
    Nothing,
}

impl Holding {
    /// `history` is resolved, and `files` are from [`Histories::files_of`]. There is no `session` if
    /// the world's file is gone or damaged.
    pub fn of(
        history: &Path,
        name: &str,
        files: &[PathBuf],
        session: Option<&Session>,
    ) -> Result<Self> {
        let keepers = Keepers::read(history)?;
        if let Some(renamed) = keepers.renamed(name, &files[0]) {
            return Ok(Self::Renamed(renamed));
        }
        let mut names = keepers.kept_by(history, files);
        let found = session.map(|session| inspect(session, history)).transpose()?;
        if let Some(Found::Kept(_, kept)) = &found {
            names.extend(kept.iter().cloned());
        }
        if !names.is_empty() {
            return Ok(Self::Own(names));
        }
        match found {
            Some(Found::Originals { original }) => return Ok(Self::Others(original)),
            Some(Found::Orphaned { .. }) => return Ok(Self::Unsure),
            _ => {}
        }
        if !is_listed(history, name)? {
            return Ok(Self::Nothing);
        }
        let places = keepers.places(history, name, &files[0]);
        if places.iter().any(|it| files.contains(it)) {
            return Ok(Self::Own(BTreeSet::from([name.to_owned()])));
        }
        let other = places.iter().find(|it| it.is_file()).or(places.last());
        Ok(other.cloned().map_or(Self::Unsure, Self::Others))
    }
}

/// An erasure that met damage leaves the name in that snapshot alone, which need not be the last.
fn is_listed(history: &Path, name: &str) -> Result<bool> {
    for number in Manifest::numbers(history)?.into_iter().rev() {
        if Manifest::read(history, number)?.worlds.contains_key(name) {
            return Ok(true);
        }
    }
    Ok(false)
}
