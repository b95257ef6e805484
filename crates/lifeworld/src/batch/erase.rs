//! Erasing whole people from a folder of worlds, and letting what was erased back in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lifeworld_kernel::view;
use lifeworld_storage::snapshot::Manifest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Batch;
use super::folder::{WorldsFolder, failed};
use crate::erase::Barred;
use crate::history::{Found, find, remove_worlds, resolved};
use crate::{Error, Result, Unreached, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ErasedWorlds {
    pub worlds: Vec<String>,
    /// The folders of history that held them.
    pub snapshot_folders: Vec<PathBuf>,
    /// How many snapshots had rows of theirs. A preview does not count them.
    pub snapshots: usize,
    /// The backups that they made and that still exist. They are left as they are.
    pub backups: Vec<PathBuf>,
    /// Other folders that they wrote history to, and that could not be cleaned.
    pub unreached: Vec<Unreached>,
}

/// What [`Batch::readmit`] lifted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Readmitted {
    /// The world itself had been erased.
    pub world: bool,
    pub rows: usize,
}

/// For each folder of history, the names to remove from it.
type Removals = BTreeMap<PathBuf, BTreeSet<String>>;

impl Batch {
    /// What [`Self::erase_worlds`] would take. Nothing is changed.
    pub fn preview_erasing_worlds(
        names: &[impl AsRef<str>],
        worlds: impl AsRef<Path>,
        snapshots: Option<&Path>,
    ) -> Result<ErasedWorlds> {
        Ok(survey(names, &existing(worlds.as_ref())?, snapshots)?.0)
    }

    /// Removes people for good: their world files, their rows in every snapshot and their names in
    /// the manifests. Later runs leave their rows out. After a crash, call it again.
    ///
    /// It cleans `snapshots`, and each folder of history that their files know of.
    pub fn erase_worlds(
        names: &[impl AsRef<str>],
        worlds: impl AsRef<Path>,
        snapshots: Option<&Path>,
    ) -> Result<ErasedWorlds> {
        let folder = existing(worlds.as_ref())?;
        let (mut reply, removals) = survey(names, &folder, snapshots)?;
        let (mut erased, mut progress) = (folder.erased()?, folder.progress());
        for name in &reply.worlds {
            erased.add(name);
            progress.worlds.remove(name);
        }
        folder.keep_erased(&erased)?;
        folder.keep_progress(&progress)?;
        for (history, names) in &removals {
            reply.snapshots += remove_worlds(history, names)?;
        }
        // Last, since only a world's file knows of its other histories.
        remove_files(&folder, &reply.worlds)?;
        Ok(reply)
    }

    /// Lets batches bring back what was erased: the world `name` if that was, and else its rows.
    /// `erasure` limits that to the rows of one erasure, by its number in the policy log.
    pub fn readmit(
        name: &str,
        erasure: Option<usize>,
        worlds: impl AsRef<Path>,
    ) -> Result<Readmitted> {
        let (name, folder) = (view::name("world", name)?, existing(worlds.as_ref())?);
        let (mut erased, mut progress) = (folder.erased()?, folder.progress());
        progress.files.clear();
        folder.keep_progress(&progress)?;
        if erased.remove(&name) {
            folder.keep_erased(&erased)?;
            return Ok(Readmitted { world: true, rows: 0 });
        }
        let file = folder.file(&name);
        let lift = || World::open(&file)?.write(|writer| Barred::lift(writer, erasure));
        match file.exists().then(lift).transpose()? {
            Some(rows @ 1..) => Ok(Readmitted { world: false, rows }),
            _ => Err(Error::not_found(format!(
                "nothing of the world {name:?} is kept out of {}",
                folder.path.display()
            ))),
        }
    }
}

fn existing(worlds: &Path) -> Result<WorldsFolder> {
    if !worlds.is_dir() {
        return Err(Error::not_found(format!("there is no folder {}", worlds.display())));
    }
    WorldsFolder::lock(worlds)
}

fn survey(
    names: &[impl AsRef<str>],
    folder: &WorldsFolder,
    snapshots: Option<&Path>,
) -> Result<(ErasedWorlds, Removals)> {
    // A slip in its name must not leave the real history behind.
    let missing = |it: &Path| {
        let advice = "correct its name, or leave it out if these worlds have no history";
        Error::not_found(format!("there is no snapshot in {}; {advice}", it.display()))
    };
    let latest =
        snapshots.map(|it| Manifest::latest(it)?.ok_or_else(|| missing(it))).transpose()?;
    let named = snapshots.map(resolved);
    let names = names.iter().map(|name| Ok(view::name("world", name.as_ref())?.to_string()));
    let (names, erased) = (names.collect::<Result<BTreeSet<_>>>()?, folder.erased()?);
    let mut reply =
        ErasedWorlds { worlds: Vec::from_iter(names.clone()), ..ErasedWorlds::default() };
    let mut removals = Removals::from_iter(named.clone().map(|it| (it, names.clone())));
    for name in &names {
        let file = folder.file(name);
        if !(file.exists()
            || latest.as_ref().is_some_and(|it| it.worlds.contains_key(name))
            || erased.has(name))
        {
            return Err(Error::not_found(format!(
                "there is no world {name:?} in {}{}, so nothing was erased",
                folder.path.display(),
                snapshots.map_or(String::new(), |it| format!(" or {}", it.display()))
            )));
        }
        let mut world = match World::open(&file) {
            Ok(world) => world,
            Err(error) if named.is_none() && file.exists() => {
                let advice = "name its history with --snapshots, or delete the file if it has none";
                return Err(Error::input(format!("nothing was erased, since {error}; {advice}")));
            }
            // A damaged file is erased all the same.
            Err(_) => continue,
        };
        world.session.name.clone_from(name);
        let ledger = world.session.store.read()?;
        super::route::require_own_file(&ledger, name)?;
        reply.backups.extend(crate::history::existing_backups(&world.session)?);
        for noted in ledger.noted_folders()?.iter().filter(|it| Some(&it.path) != named.as_ref()) {
            let reason = match find(&world.session, noted) {
                Ok(Found::Kept(history, names)) => {
                    removals.entry(history).or_default().extend(names);
                    None
                }
                Ok(other) => other.out_of_reach(),
                Err(error) => Some(error.to_string()),
            };
            reply.unreached.extend(reason.map(|it| Unreached::new(&noted.path, it)));
        }
    }
    reply.unreached.dedup();
    reply.snapshot_folders = removals.keys().cloned().collect();
    Ok((reply, removals))
}

/// Each world's file, with its log and whatever else was saved beside it under its name.
fn remove_files(folder: &WorldsFolder, worlds: &[String]) -> Result<()> {
    let files: BTreeSet<_> = worlds.iter().map(|name| folder.file(name)).collect();
    let mut companions = Vec::new();
    for entry in folder.path.read_dir().map_err(|cause| failed(&folder.path, cause))? {
        let path = entry.map_err(|cause| failed(&folder.path, cause))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if let Some((stem, rest)) = name.rsplit_once(".db")
            && (rest.starts_with('-') || rest.starts_with(".rescued-"))
            && files.contains(&folder.path.join(format!("{stem}.db")))
        {
            companions.push(path);
        }
    }
    // The log first, so that a program which has the world open saves no copy of it.
    for path in companions.iter().chain(&files).filter(|it| it.is_file()) {
        std::fs::remove_file(path).map_err(|cause| failed(path, cause))?;
    }
    Ok(())
}
