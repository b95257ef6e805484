//! Finding every folder of history that holds the people whom an erasure names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lifeworld_kernel::view;
use lifeworld_storage::snapshot::Manifest;

use super::folder::{ErasedNames, WorldsFolder, world_names};
use super::histories::{Histories, Holding};
use super::keys::WorldKeys;
use super::{EraseWorlds, ErasedWorlds};
use crate::history::{Found, find, resolved};
use crate::{Error, Result, Unreached, World};

pub(super) struct Survey {
    pub reply: ErasedWorlds,
    /// For each folder of history, the names to remove from it.
    pub removals: BTreeMap<PathBuf, BTreeSet<String>>,
    /// Folders of history, each with the digest of a world that it may go on holding.
    pub unreached: Vec<(PathBuf, u64)>,
    pub erased: ErasedNames,
    pub histories: Histories,
}

impl Survey {
    pub fn new(request: &EraseWorlds, folder: &WorldsFolder) -> Result<Self> {
        // A slip in its name must not leave the real history behind.
        let latest = request.snapshots.as_deref().map(Manifest::latest).transpose()?.flatten();
        if let Some(named) = &request.snapshots
            && latest.is_none()
        {
            let advice = "correct its name, or leave it out if these worlds have no history";
            let named = named.display();
            return Err(Error::not_found(format!("there is no snapshot in {named}; {advice}")));
        }
        let mut histories = folder.histories()?;
        for lost in &request.forget {
            let was_displaced = histories.displaced.remove(&resolved(lost));
            if !has_snapshots(lost) {
                histories.forget(lost, &folder.path);
            } else if !was_displaced {
                let lost = lost.display();
                return Err(Error::input(format!("{lost} still has snapshots, so it is not gone")));
            }
        }
        let (reply, removals, unreached) = Default::default();
        let mut survey = Self { reply, removals, unreached, erased: folder.erased()?, histories };
        let keys = WorldKeys(world_names(&folder.path)?.into());
        let meant = |name: &String| Ok(keys.world(&view::name("world", name)?).to_string());
        let names = request.names.iter().map(meant);
        let progress = folder.progress();
        for name in names.collect::<Result<BTreeSet<_>>>()? {
            let is_known = folder.file(&name).exists()
                || progress.worlds.contains_key(&name)
                || progress.failed.contains(&name)
                || survey.erased.has(&name);
            if !survey.add(&name, request, folder)? && !is_known {
                let named = request.snapshots.as_ref().map(|it| format!(" or {}", it.display()));
                let unsearched = survey.reply.unreached.first().map(|it| {
                    format!("; {} was not searched, since {}", it.path.display(), it.reason)
                });
                return Err(Error::not_found(format!(
                    "there is no world {name:?} in {}{}, so nothing was erased{}",
                    folder.path.display(),
                    named.unwrap_or_default(),
                    unsearched.unwrap_or_default()
                )));
            }
            survey.reply.worlds.push(name);
        }
        for path in &survey.histories.displaced {
            let reason = "the history there is clean, but an earlier history at this path was moved or deleted";
            survey.reply.unreached.push(Unreached::new(path, reason));
        }
        // Later erasures must find a moved or copied history without being told again.
        if let Some(named) = request.snapshots.as_deref().map(resolved)
            && survey.removals.get(&named).is_some_and(|names| !names.is_empty())
            && latest.is_some_and(|it| it.batch)
        {
            survey.histories.note(&named, &folder.path, None);
        }
        survey.reply.snapshot_folders = survey.removals.keys().cloned().collect();
        Ok(survey)
    }

    /// Returns whether a history holds the world.
    fn add(&mut self, name: &str, request: &EraseWorlds, folder: &WorldsFolder) -> Result<bool> {
        let (file, named) = (folder.file(name), request.snapshots.as_deref().map(resolved));
        let known = self.histories.of(self.erased.digest(name), &folder.path);
        let mut world = match World::open(&file) {
            Err(error) if named.is_none() && known.is_empty() && file.exists() => {
                let advice = "name its history with --snapshots, or delete the file if it has none";
                return Err(Error::input(format!("nothing was erased, since {error}; {advice}")));
            }
            Err(error) if file.exists() => {
                self.reply.warnings.push(format!(
                    "the backups of {name:?}, and any history that no batch wrote, are unknown and \
                     left as they are, since {error}"
                ));
                None
            }
            opened => opened.ok(),
        };
        world.iter_mut().for_each(|world| name.clone_into(&mut world.session.name));
        let session = world.as_ref().map(|world| &world.session);
        let files = self.histories.files_of(name, &folder.path);
        let holding = |history: &Path| Holding::of(history, name, &files, session);
        let renamed = |now: PathBuf| {
            Error::input(format!(
                "the file of {name:?} is now {}, so nothing was erased; erase it by that name",
                now.display()
            ))
        };
        let (mut held, mut missed) = (Vec::new(), Vec::new());

        if let Some(history) = &named {
            match holding(history)? {
                Holding::Own(names) => held.push((history.clone(), names)),
                Holding::Unsure => held.push((history.clone(), BTreeSet::from([name.to_owned()]))),
                Holding::Nothing => held.push((history.clone(), BTreeSet::new())),
                Holding::Renamed(now) => return Err(renamed(now)),
                Holding::Others(other) => {
                    return Err(Error::input(format!(
                        "the world {name:?} in {} is that of {}, and not of {}, so nothing was erased",
                        history.display(),
                        other.display(),
                        file.display()
                    )));
                }
            }
        }
        for (noted, places) in known {
            if named.as_ref().is_some_and(|it| places.contains(it)) {
                continue;
            }
            let Some(history) = places.iter().find(|it| has_snapshots(it)) else {
                missed.extend(Found::Missing.out_of_reach().map(|reason| (noted, reason)));
                continue;
            };
            match holding(history) {
                Ok(Holding::Own(names)) => held.push((history.clone(), names)),
                Ok(Holding::Renamed(now)) => return Err(renamed(now)),
                // Beside a folder of worlds that was moved, there may be another's history.
                Ok(Holding::Nothing | Holding::Others(_))
                    if *history != noted && has_snapshots(&noted) =>
                {
                    if let Holding::Own(names) = holding(&noted)? {
                        held.push((noted, names));
                    }
                }
                Ok(Holding::Nothing | Holding::Others(_)) => {}
                Ok(Holding::Unsure) => {
                    missed
                        .push((history.clone(), "its world of that name had another file".into()));
                }
                Err(error) => missed.push((history.clone(), error.to_string())),
            }
        }
        if let Some(session) = session {
            let ledger = session.store.read()?;
            super::route::require_own_file(&ledger, name)?;
            self.reply.backups.extend(crate::history::existing_backups(session)?);
            for noted in ledger.noted_folders()? {
                let is_gone = self.histories.is_forgotten(&noted.path)
                    || request.forget.iter().any(|it| resolved(it) == noted.path);
                match find(session, &noted) {
                    Ok(Found::Kept(history, names)) => held.push((history, names)),
                    // A first snapshot that was cut short may have left files.
                    Ok(Found::Unused(history)) => held.push((history, BTreeSet::new())),
                    Ok(Found::Missing) if is_gone => {}
                    Ok(Found::Orphaned { folder, .. }) if held.iter().any(|it| it.0 == folder) => {}
                    Ok(other) => missed.extend(other.out_of_reach().map(|it| (noted.path, it))),
                    Err(error) => missed.push((noted.path, error.to_string())),
                }
            }
        }

        missed.into_iter().for_each(|(history, reason)| self.miss(history, name, reason));
        let is_held = held.iter().any(|(_, names)| !names.is_empty());
        for (history, names) in held {
            self.removals.entry(history).or_default().extend(names);
        }
        Ok(is_held)
    }

    /// Notes that `history` may go on holding the world `name`.
    pub fn miss(&mut self, history: PathBuf, name: &str, reason: String) {
        if self.reply.unreached.iter().all(|it| it.path != history) {
            self.reply.unreached.push(Unreached::new(&history, reason));
        }
        self.unreached.push((history, self.erased.digest(name)));
    }
}

fn has_snapshots(history: &Path) -> bool {
    Manifest::numbers(history).is_ok_and(|it| !it.is_empty())
}
