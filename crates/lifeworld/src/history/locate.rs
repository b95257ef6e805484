//! Finding a world's folders of history, wherever they and it have been moved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lifeworld_kernel::Session;
use lifeworld_storage::Transaction;
use lifeworld_storage::snapshot::{Manifest, NotedFolder, WorldRecord};

use super::History;
use super::keepers::{Keepers, Tenure, moved_along, own_path, resolved};
use crate::{Error, Result, World};

/// What has become of a folder that a world noted.
pub(crate) enum Found {
    /// The world keeps it, under these names.
    Kept(PathBuf, BTreeSet<String>),
    /// It belongs to the file of which this world is a copy.
    Originals {
        original: PathBuf,
    },
    /// Its keeper is gone from that place.
    Orphaned {
        folder: PathBuf,
        place: PathBuf,
    },
    /// No committed snapshot there is this world's.
    Unused(PathBuf),
    Missing,
}

pub(crate) fn note(session: &Session, ledger: &Transaction, folder: &Path) -> Result<NotedFolder> {
    let noted = NotedFolder { path: resolved(folder), world: own_path(session) };
    ledger.note_folder(&noted)?;
    Ok(noted)
}

/// Returns the notes that led to `folder`.
pub(crate) fn forget(
    session: &Session,
    ledger: &Transaction,
    folder: &Path,
) -> Result<Vec<NotedFolder>> {
    let mut notes = ledger.noted_folders()?;
    notes.retain(|noted| places(session, noted).contains(&resolved(folder)));
    notes.iter().try_for_each(|noted| ledger.forget_folder(noted))?;
    Ok(notes)
}

/// Beside the world as it was, and then at its old path.
fn places(session: &Session, noted: &NotedFolder) -> Vec<PathBuf> {
    let mut places = Vec::new();
    match (own_path(session), &noted.world, noted.path.file_name()) {
        (Some(now), Some(then), _) => places.push(moved_along(&noted.path, then, &now)),
        (Some(now), None, Some(name)) => {
            places.extend(now.ancestors().skip(1).take(2).map(|above| above.join(name)));
        }
        _ => {}
    }
    places.push(resolved(&noted.path));
    places.dedup();
    places
}

pub(crate) fn find(session: &Session, noted: &NotedFolder) -> Result<Found> {
    let (mut best, old_path) = (Found::Missing, resolved(&noted.path));
    for folder in places(session, noted).into_iter().filter(|it| it.is_dir()) {
        match inspect(session, &folder)? {
            kept @ Found::Kept(..) => return Ok(kept),
            Found::Unused(_) if folder != old_path || !matches!(best, Found::Missing) => {}
            other => best = other,
        }
    }
    Ok(best)
}

/// `folder` is resolved.
pub(crate) fn inspect(session: &Session, folder: &Path) -> Result<Found> {
    let (keepers, mut kept) = (Keepers::read(folder)?, BTreeSet::new());
    let (mut otherwise, owned) = (Found::Unused(folder.to_owned()), folder.to_owned());
    for name in names(session, folder)? {
        match keepers.tenure(folder, &name, session)? {
            Tenure::Keeper => drop(kept.insert(name)),
            Tenure::Copy(original) => {
                otherwise = Found::Originals { original };
            }
            Tenure::Unsure(place) => otherwise = Found::Orphaned { folder: owned.clone(), place },
        }
    }
    Ok(if kept.is_empty() { otherwise } else { Found::Kept(owned, kept) })
}

/// The names under which the folder holds this world's past.
fn names(session: &Session, folder: &Path) -> Result<BTreeSet<String>> {
    let (ledger, mut names) = (session.store.read()?, BTreeSet::new());
    let id = Some(ledger.world_id()?);
    for number in Manifest::numbers(folder)?.into_iter().rev() {
        for (name, record) in Manifest::read(folder, number)?.worlds {
            let may_be = record.id.is_none() || record.id == id;
            if name == session.name && record.id == id || may_be && is_own(&ledger, &name, &record)?
            {
                names.insert(name);
            }
        }
        if !names.is_empty() {
            break;
        }
    }
    Ok(names)
}

/// Those that an erasure rewrites or looks for, each with the world's names there.
pub(crate) fn kept_folders(session: &Session) -> Result<BTreeMap<PathBuf, BTreeSet<String>>> {
    let mut folders = BTreeMap::new();
    let unnoted = neighbours(session).into_iter().map(|path| NotedFolder { path, world: None });
    for noted in session.store.read()?.noted_folders()?.into_iter().chain(unnoted) {
        match find(session, &noted) {
            Ok(Found::Kept(folder, names)) => drop(folders.insert(folder, names)),
            Ok(Found::Originals { .. } | Found::Unused(_)) => {}
            _ => drop(folders.insert(noted.path, BTreeSet::new())),
        }
    }
    Ok(folders)
}

/// Those that hold this world's past and are another file's, each with that file.
pub(crate) fn others_folders(session: &Session) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let notes = session.store.read()?.noted_folders()?.into_iter();
    let with_keeper = |noted: NotedFolder| match find(session, &noted) {
        Ok(Found::Originals { original }) => Some((noted.path, original)),
        _ => None,
    };
    Ok(notes.filter_map(with_keeper).collect())
}

/// The folders beside the world file, or beside its folder, that were written from its place. A
/// backup that was put back has no note of those that were begun after it was made.
pub(crate) fn neighbours(session: &Session) -> Vec<PathBuf> {
    let Some(own) = own_path(session) else { return Vec::new() };
    let entries = own.ancestors().skip(1).take(2).flat_map(Path::read_dir).flatten().flatten();
    let folders = entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()));
    let is_kept = |folder: &PathBuf| {
        let keepers = Keepers::read(folder).unwrap_or_default().0;
        keepers.values().any(|it| own == Path::new(&it.world) && folder == Path::new(&it.history))
            && matches!(inspect(session, folder), Ok(Found::Kept(..)))
    };
    folders.map(|it| it.path()).filter(is_kept).collect()
}

/// Notes that the export with this token, under this name, holds this world's ledger.
pub(super) fn own(ledger: &Transaction, token: &str, name: &str) -> Result<()> {
    Ok(ledger.set_meta(&format!("export:{token}"), name)?)
}

/// False also for what its file exported after this copy of it was made.
pub(super) fn is_own(ledger: &Transaction, name: &str, record: &WorldRecord) -> Result<bool> {
    knows_export(ledger, &record.token, name)
}

pub(crate) fn knows_export(ledger: &Transaction, token: &str, name: &str) -> Result<bool> {
    Ok(ledger.meta(&format!("export:{token}"))?.as_deref() == Some(name))
}

impl History {
    /// Hands the folder to `world`, a copy or a restoration of the world that wrote it. From then
    /// on that file adds to it and erases in it, and the other does not. Returns its name there.
    pub fn adopt(&self, world: &World) -> Result<String> {
        world.require_owner("adopt a history")?;
        let (session, folder) = (&world.session, resolved(&self.folder));
        let names = names(session, &folder)?;
        let Some(name) = names.get(&session.name).or(names.first()) else {
            return Err(Error::not_found(format!(
                "{} holds no past of this world, nor of one that it was copied or restored from",
                self.folder.display()
            )));
        };
        world.write(|writer| note(session, &writer.ledger, &folder))?;
        Keepers::appoint(&folder, name, session)?;
        Ok(name.clone())
    }
}

impl Found {
    /// Why an erasure can neither clean the folder nor leave it to another world.
    pub fn out_of_reach(&self) -> Option<String> {
        match self {
            Self::Missing => {
                Some("it was moved or deleted, or its drive is not mounted".to_owned())
            }
            Self::Orphaned { folder, place } => Some(format!(
                "it is the history of the file that was at {}; if this world has taken that one's \
                 place, run `lifeworld history adopt {}`",
                place.display(),
                folder.display()
            )),
            _ => None,
        }
    }
}
