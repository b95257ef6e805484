//! The nightly run over a folder of world files.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use lifeworld_core::{Name, Zone};
use lifeworld_formats::WorldZones;
use lifeworld_kernel::setup::Setup;
use lifeworld_storage::snapshot::{Part, WorldRecord};

use super::route::{NO_WORLD, Routed, escape, unescape};
use super::{Batch, BatchReport, WorldOutcome, side_by_side};
use crate::history::Publication;
use crate::{Consolidated, Error, Ingested, Input, Result, World};

impl Batch {
    /// Where a folder of worlds keeps one. Any name gives a file in that folder, and never a path.
    pub fn world_file(folder: &Path, world: &str) -> PathBuf {
        file(folder, world)
    }

    /// Adds each row to its world in the folder `worlds`, consolidates every world there, and
    /// writes them all as one snapshot. A world that fails is reported and left out.
    ///
    /// Each world is committed by itself and a replay adds nothing, so running this again after a
    /// failure or a crash does what is left. `progress` hears how many worlds are done, of how many.
    pub fn run(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        worlds: impl AsRef<Path>,
        snapshots: impl AsRef<Path>,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<BatchReport> {
        let (folder, mut report) = (worlds.as_ref(), BatchReport::default());
        let model = self.model(&mut report)?;
        let routed = Routed::read(
            self,
            inputs.into_iter().collect(),
            &model,
            Some(zones(folder)),
            &mut report.warnings,
        )?;
        lifeworld_storage::private::folder(folder)?;
        let mut names = existing(folder)?;
        names.extend(routed.spill.worlds().cloned());
        if names.remove(NO_WORLD) {
            report.worlds.push(routed.strays()?);
        }

        let names = Vec::from_iter(names);
        let ((), snapshot) =
            Publication::publish(&model, snapshots.as_ref(), |publication, writer| {
                side_by_side::run(
                    &names,
                    |name| {
                        routed.spill.bytes(name)
                            + file(folder, name).metadata().map_or(0, |file| file.len() / 8)
                    },
                    |name| (name.clone(), self.one_world(name, folder, &routed, publication)),
                    |(name, outcome)| {
                        let outcome = match outcome {
                            Ok((replies, record, parts)) => {
                                parts.iter().try_for_each(|part| writer.write(part))?;
                                writer.manifest.worlds.insert(name.to_string(), record);
                                Ok(replies)
                            }
                            Err(error) => Err(error),
                        };
                        report.worlds.push(WorldOutcome::new(&name, outcome));
                        progress(report.worlds.len().min(names.len()), names.len());
                        Ok(())
                    },
                )
            })?;
        Ok(BatchReport { snapshot, ..report })
    }

    fn one_world(
        &self,
        name: &str,
        folder: &Path,
        routed: &Routed,
        publication: &Publication,
    ) -> Result<((Ingested, Consolidated), WorldRecord, Vec<Part>)> {
        let path = file(folder, name);
        let is_new = !path.exists();
        let mut world = World::open_or_create(&path)?;
        let ingested = match routed.load(name, &mut world) {
            Err(error) if is_new => {
                // Left there, it would pass for an empty world the next night.
                drop(world);
                let _ = World::discard_if_blank(&path);
                return Err(error);
            }
            loaded => loaded?,
        };
        let mut parts = Vec::new();
        let (consolidated, record) = publication.add(&world, &self.consolidation(), |part| {
            parts.push(part);
            Ok(())
        })?;
        Ok(((ingested, consolidated), record, parts))
    }
}

fn file(folder: &Path, world: &str) -> PathBuf {
    folder.join(format!("{}.db", escape(world)))
}

fn existing(folder: &Path) -> Result<BTreeSet<Name>> {
    let unreadable = |cause| Error::input(format!("{}: {cause}", folder.display()));
    let mut names = BTreeSet::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let name = path
            .file_name()
            .and_then(|name| Name::new(&unescape(name.to_str()?.strip_suffix(".db")?)).ok());
        names.extend(name.filter(|name| file(folder, name) == path));
    }
    Ok(names)
}

/// The zone of each world that has been written to. One that cannot be opened fails in its turn.
fn zones(folder: &Path) -> WorldZones {
    let (folder, known) = (folder.to_owned(), Mutex::new(HashMap::<Name, Option<Zone>>::new()));
    let look_up = move |name: &Name| {
        let world = World::open(file(&folder, name)).ok()?;
        let ledger = world.session.store.read().ok()?;
        Setup::zone(&ledger).ok().filter(|_| ledger.last_write().is_ok_and(|write| write > 0))
    };
    Arc::new(move |name| {
        let known = || known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(zone) = known().get(name) {
            return zone.clone();
        }
        let zone = look_up(name);
        known().insert(name.clone(), zone.clone());
        zone
    })
}
