//! Which file a history belongs to.
//!
//! A world's id is in its copies too, so a folder also notes, for each world, the file that last
//! wrote to it: its keeper. That follows a move, and a backup that is put back in its place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use lifeworld_kernel::Session;
use lifeworld_storage::Store;
use lifeworld_storage::snapshot::{LockedFolder, read_json, write_json};
use serde::{Deserialize, Serialize};

use crate::Result;

const FILE: &str = "keepers.json";

/// By the names of their worlds.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Keepers(pub(super) BTreeMap<String, Keeper>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Keeper {
    /// Where the file and the folder then were.
    pub world: String,
    pub history: String,
    file: Option<FileId>,
}

/// What a rename keeps and a copy does not. Inodes are used again, so the birth counts too.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct FileId {
    device: u64,
    inode: u64,
    born: Option<SystemTime>,
}

/// What a world is to a folder that holds its past.
pub(super) enum Tenure {
    Keeper,
    /// The keeper is this other file.
    Copy(PathBuf),
    /// The keeper is gone from this place, and the world may be it or a copy.
    Unsure(PathBuf),
}

impl Keepers {
    pub fn read(folder: &Path) -> Result<Self> {
        Ok(read_json(&folder.join(FILE))?.unwrap_or_default())
    }

    pub fn write(&self, folder: &LockedFolder) -> Result<()> {
        Ok(write_json(&folder.path().join(FILE), self)?)
    }

    /// Makes the session's file the keeper of the world `name`.
    pub fn appoint(folder: &Path, name: &str, session: &Session) -> Result<()> {
        let lock = LockedFolder::lock(folder)?;
        let mut keepers = Self::read(folder)?;
        keepers.0.extend(Keeper::new(session, folder).map(|it| (name.to_owned(), it)));
        keepers.write(&lock)?;
        Ok(lock.write_views()?)
    }

    /// The names of the worlds that were last written from one of `files`.
    pub fn kept_by(&self, folder: &Path, files: &[PathBuf]) -> BTreeSet<String> {
        let kept =
            self.0.iter().filter(|it| it.1.places(folder).iter().any(|it| files.contains(it)));
        kept.map(|it| it.0.clone()).collect()
    }

    /// The keeper of the world `name`, if it is no longer `file` and has another name beside that.
    pub fn renamed(&self, name: &str, file: &Path) -> Option<PathBuf> {
        // Without its birth, it could be a new file that was given the inode of a deleted one.
        let id = self.0.get(name)?.file.filter(|it| it.born.is_some() && !file.exists())?;
        let beside = file.parent()?.read_dir().ok()?.flatten().map(|it| it.path());
        beside.into_iter().find(|it| FileId::of(it) == Some(id))
    }

    /// Where the keeper of the world `name` may be, judging by the file `own` if none is noted.
    pub fn places(&self, folder: &Path, name: &str, own: &Path) -> Vec<PathBuf> {
        match self.0.get(name) {
            Some(keeper) => keeper.places(folder).into(),
            None => Vec::from_iter(likely_keeper(folder, name, own)),
        }
    }

    /// `folder` is [`resolved`].
    pub(super) fn tenure(&self, folder: &Path, name: &str, session: &Session) -> Result<Tenure> {
        let own = own_path(session);
        let Some(keeper) = self.0.get(name) else {
            return Ok(match own.as_deref().and_then(|own| likely_keeper(folder, name, own)) {
                Some(other) if Some(&other) != own.as_ref() => Tenure::Copy(other),
                _ => Tenure::Keeper,
            });
        };
        let (then, file) = (PathBuf::from(&keeper.world), own.as_deref().and_then(FileId::of));
        let places = keeper.places(folder);
        let is_in_place = own.as_ref().is_some_and(|own| places.contains(own));
        if is_in_place {
            return Ok(Tenure::Keeper);
        }
        if file.is_some() && file == keeper.file {
            // It was renamed, unless it was set aside for a backup that has taken its place.
            let id = session.store.read()?.world_id()?;
            let id_at = |path: &Path| Store::open(path).ok()?.read().ok()?.world_id().ok();
            let heir = places.into_iter().take(1).find(|it| id_at(it).as_ref() == Some(&id));
            return Ok(heir.map_or(Tenure::Keeper, Tenure::Copy));
        }
        if let Some(other) = places.into_iter().find(|it| it.is_file()) {
            return Ok(Tenure::Copy(other));
        }
        // Only a move to another disk makes a new file of it.
        let crossed = file.zip(keeper.file).is_none_or(|(now, then)| now.device != then.device);
        let backups = crate::history::noted_backups(session)?;
        let is_backup = backups.iter().any(|it| Some(resolved(it)) == own);
        Ok(if crossed && !is_backup { Tenure::Keeper } else { Tenure::Unsure(then) })
    }
}

impl Keeper {
    /// None for a world in memory.
    pub fn new(session: &Session, folder: &Path) -> Option<Self> {
        let path = own_path(session)?;
        let [world, history] =
            [&path, &resolved(folder)].map(|it| it.to_string_lossy().into_owned());
        Some(Self { world, history, file: FileId::of(&path) })
    }

    /// Beside `folder` as it was, and at its old path.
    fn places(&self, folder: &Path) -> [PathBuf; 2] {
        [moved_along(self.world.as_ref(), self.history.as_ref(), folder), self.world.clone().into()]
    }
}

impl FileId {
    #[cfg(unix)]
    fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;

        let file = path.metadata().ok()?;
        Some(Self { device: file.dev(), inode: file.ino(), born: file.created().ok() })
    }

    #[cfg(not(unix))]
    fn of(_: &Path) -> Option<Self> {
        None
    }
}

/// Snapshot format 1 noted no keeper, but it named a world after its file.
fn likely_keeper(folder: &Path, name: &str, own: &Path) -> Option<PathBuf> {
    let (above, beside) = (folder.parent()?, own.parent()?);
    let mut file = PathBuf::from(name).into_os_string();
    file.push(".");
    file.push(own.extension().unwrap_or("db".as_ref()));
    let places = [above.join(beside.file_name().unwrap_or_default()), above.into(), beside.into()];
    places.into_iter().map(|it| it.join(&file)).find(|it| it.is_file()).map(|it| resolved(&it))
}

/// None for a world in memory.
pub(super) fn own_path(session: &Session) -> Option<PathBuf> {
    let path = session.store.path();
    path.is_file().then(|| resolved(path))
}

/// Absolute and without links, as far as it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    absolute.canonicalize().unwrap_or_else(|_| match absolute.parent().zip(absolute.file_name()) {
        Some((parent, name)) => resolved(parent).join(name),
        None => absolute,
    })
}

/// Where `path` is now, if it was moved or copied along with what was at `then` and is at `now`.
pub(crate) fn moved_along(path: &Path, then: &Path, now: &Path) -> PathBuf {
    let mut moved = now.to_owned();
    for step in pathdiff::diff_paths(path, then).unwrap_or_default().components() {
        if step == Component::ParentDir { _ = moved.pop() } else { moved.push(step) }
    }
    moved
}
