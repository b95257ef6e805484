//! Erasing whole people from a folder of worlds, and letting what was erased back in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use lifeworld_kernel::view;
use lifeworld_storage::snapshot::Manifest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Batch;
use super::folder::{ErasedNames, WorldsFolder, failed};
use super::histories::{Histories, Holding};
use super::survey::Survey;
use crate::erase::Barred;
use crate::history::{remove_worlds, resolved};
use crate::{Error, Result, Unreached, World};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct EraseWorlds {
    /// The worlds to erase.
    pub names: Vec<String>,
    /// The folder of world files.
    pub worlds: PathBuf,
    /// A folder of history to clean, beside those that the worlds are known to have written.
    pub snapshots: Option<PathBuf>,
    /// Paths that a history has left for good, where it need not be looked for again.
    #[serde(default)]
    pub forget: Vec<PathBuf>,
}

setters!(EraseWorlds { forget: Vec<PathBuf>; some snapshots: PathBuf });

impl EraseWorlds {
    pub fn new(names: Vec<String>, worlds: impl Into<PathBuf>) -> Self {
        Self { names, worlds: worlds.into(), snapshots: None, forget: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ErasedWorlds {
    pub worlds: Vec<String>,
    /// The folders of history that it cleans.
    pub snapshot_folders: Vec<PathBuf>,
    /// How many snapshots had rows of theirs. A preview does not count them.
    pub snapshots: usize,
    /// The backups that they made and that still exist. They are left as they are.
    pub backups: Vec<PathBuf>,
    /// The folders of history that may still hold them. Erasing them again tries those again.
    pub unreached: Vec<Unreached>,
    pub warnings: Vec<String>,
}

/// What [`Batch::readmit`] lifted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Readmitted {
    /// The world itself had been erased.
    pub world: bool,
    pub rows: usize,
}

impl Batch {
    /// What [`Self::erase_worlds`] would take. Nothing is changed.
    pub fn preview_erasing_worlds(request: &EraseWorlds) -> Result<ErasedWorlds> {
        Ok(Survey::new(request, &existing(&request.worlds)?)?.reply)
    }

    /// Removes people for good: their world files, their rows in every snapshot and their names in
    /// the manifests. Later runs leave their rows out. After a crash, call it again.
    ///
    /// It cleans each folder of history that they, or batches over their folder, have written.
    pub fn erase_worlds(request: &EraseWorlds) -> Result<ErasedWorlds> {
        let folder = existing(&request.worlds)?;
        let (mut survey, mut progress) = (Survey::new(request, &folder)?, folder.progress());
        let removals = std::mem::take(&mut survey.removals);
        // The inbox knows a world whose file was renamed by the name that its history has.
        let former = removals.values().flatten().filter(|name| !folder.file(name).exists());
        for name in survey.reply.worlds.iter().chain(former) {
            survey.erased.add(name);
            progress.worlds.remove(name);
            progress.failed.remove(name);
        }
        folder.keep_erased(&survey.erased)?;
        folder.keep_progress(&progress)?;
        for (history, names) in removals {
            match remove_worlds(&history, &names) {
                Ok(snapshots) => survey.reply.snapshots += snapshots,
                Err(error) => {
                    for name in survey.reply.worlds.clone() {
                        survey.miss(history.clone(), &name, error.to_string());
                    }
                }
            }
        }
        let Survey { reply, erased, mut histories, unreached, .. } = survey;
        reply.worlds.iter().for_each(|name| histories.settle(erased.digest(name)));
        for (history, world) in unreached {
            histories.note(&history, &folder.path, Some(world));
        }
        folder.keep_histories(&histories)?;
        // Last, since until now only a world's file knew of its other histories.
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
        if erasure.is_some() && erased.has(&name) {
            return Err(Error::input(format!(
                "the whole world {name:?} was erased, so it can only be readmitted whole"
            )));
        }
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

/// Takes erased worlds out of a history that their erasure did not reach. Returns how many it had.
pub(super) fn finish_in(
    history: &Path,
    folder: &WorldsFolder,
    erased: &ErasedNames,
    histories: &Histories,
) -> Result<usize> {
    if erased.is_empty() || !history.is_dir() {
        return Ok(0);
    }
    let (history, mut left) = (resolved(history), BTreeSet::new());
    let names = Manifest::latest(&history)?.into_iter().flat_map(|it| it.worlds.into_keys());
    for name in names.filter(|name| erased.has(name) && !folder.file(name).exists()) {
        let files = histories.files_of(&name, &folder.path);
        if let Holding::Own(names) = Holding::of(&history, &name, &files, None)? {
            left.extend(names);
        }
    }
    if !left.is_empty() {
        remove_worlds(&history, &left)?;
    }
    Ok(left.len())
}

/// Each world's file, with its log and whatever else was saved beside it under its name. Of a link,
/// also the file that it leads to.
fn remove_files(folder: &WorldsFolder, worlds: &[String]) -> Result<()> {
    let named = worlds.iter().map(|name| Batch::world_file(&resolved(&folder.path), name));
    let files = BTreeSet::from_iter(named.flat_map(|file| [resolved(&file), file]));
    let mut companions = Vec::new();
    for place in BTreeSet::from_iter(files.iter().filter_map(|it| it.parent())) {
        for entry in place.read_dir().map_err(|cause| failed(place, cause))? {
            let path = entry.map_err(|cause| failed(place, cause))?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if let Some((stem, rest)) = name.rsplit_once(".db")
                && (rest.starts_with('-') || rest.starts_with(".rescued-"))
                && files.contains(&place.join(format!("{stem}.db")))
            {
                companions.push(path);
            }
        }
    }
    // The log first, so that a program which has the world open saves no copy of it.
    for path in companions.iter().chain(&files).filter(|it| it.is_file() || it.is_symlink()) {
        std::fs::remove_file(path).map_err(|cause| failed(path, cause))?;
    }
    Ok(())
}
