//! Erasing in the snapshots that a world's file wrote before a backup was put back in its place.
//!
//! They hold writes that the world never had, so each such ledger is searched as a world of its own.

use super::{Erase, Erased, Erasure, sweep};
use crate::history::{forks, kept_folders};
use crate::{Error, ErrorKind, Result, World};

impl World {
    /// What the erasure would take from a fork, where the world itself has none of it.
    pub(super) fn preview_in_forks(&self, request: &Erase, otherwise: Error) -> Result<Erasure> {
        if otherwise.kind() != ErrorKind::NotFound {
            return Err(otherwise);
        }
        let kept = kept_folders(&self.session)?;
        for (folder, name) in
            kept.iter().flat_map(|(it, names)| names.iter().map(move |name| (it, name)))
        {
            for fork in forks(&self.session, folder, name)?.values() {
                if let Ok(erasure) = fork.preview_erasure(request) {
                    let backups = crate::history::existing_backups(&self.session)?;
                    return Ok(Erasure {
                        snapshot_folders: kept.keys().cloned().collect(),
                        backups,
                        ..erasure
                    });
                }
            }
        }
        Err(otherwise)
    }

    /// Leaves to the sweep an erasure that only forks have anything for.
    pub(super) fn schedule_for_forks(&self, request: &Erase, otherwise: Error) -> Result<Erased> {
        let erasure = self.preview_in_forks(request, otherwise)?;
        self.write(|writer| sweep::schedule(writer))?;
        Ok(Erased { erasure, ..Erased::default() })
    }
}

/// `names` are those that the world knew the entity by, which the fork may not have merged.
pub(super) fn erase_in(fork: &World, request: &Erase, names: &[String]) -> Result<()> {
    let request = Erase { previewed: None, ..request.clone() };
    let by_name = |name: &String| Erase { entity: Some(name.clone()), ..request.clone() };
    for request in names.iter().map(by_name).chain([request.clone()]) {
        match fork.erase_from_ledger(&request) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
