//! The zone in which each world's rows are read.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use lifeworld_core::{Name, Zone};
use lifeworld_formats::{Options, WorldZones};
use lifeworld_kernel::setup::Setup;
use lifeworld_storage::Store;

use super::Batch;
use super::route::{NO_WORLD, world_in_path};
use crate::{Error, Input, Result};

/// The zone of each world that has been written to. One that cannot be opened fails in its turn.
pub(super) fn of_files(folder: &Path) -> WorldZones {
    let (folder, known) = (folder.to_owned(), Mutex::new(HashMap::<Name, Option<Zone>>::new()));
    let look_up = move |name: &Name| {
        let store = Store::open(&Batch::world_file(&folder, name)).ok()?;
        let ledger = store.read().ok()?;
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

/// What the column of zones says of each new world, or why that world fails. This takes a pass of
/// its own, since a world's first row may come before any that names its zone.
pub(super) fn of_column(
    inputs: &mut [Input],
    options: &Options,
    existing: Option<&WorldZones>,
    warnings: &mut Vec<String>,
) -> BTreeMap<Name, Result<Zone>> {
    let (mut zones, mut kept) = (BTreeMap::<Name, Result<Zone>>::new(), BTreeMap::new());
    let Some((key, column)) = options.world_key.as_ref().zip(options.zone_key.as_ref()) else {
        return zones;
    };
    let mut is_named = false;
    for input in inputs.iter_mut() {
        // A pipe can be read only once.
        if let Some(path) = input.file().filter(|path| !path.is_file())
            && let Ok(pipe) = std::fs::File::open(path)
            && let Ok(drained) = Input::reader(&path.to_string_lossy(), pipe)
        {
            *input = drained;
        }
        let owner = input.file().and_then(|path| world_in_path(path, key));
        // Whatever is wrong with a file, the pass that reads its rows reports.
        let Ok((file, input)) = input.clone().open() else { continue };
        let _ = lifeworld_formats::stream(&input, options, |read| {
            for row in read.zones {
                is_named = true;
                let world = row.world.or(owner.clone()).unwrap_or(Name::trusted(NO_WORLD));
                let fault = |cause: String| {
                    Error::input(format!("{file}, line {}: {column}: {cause}", row.line))
                };
                let zone = Zone::named(&row.value).map_err(|cause| fault(cause.to_string()));
                if let Some(own) = existing.and_then(|zone_of| zone_of(&world)) {
                    kept.extend((zone.ok() != Some(own.clone())).then_some((world, own)));
                    continue;
                }
                let zone = match (zones.remove(&world), zone) {
                    (Some(Ok(first)), Ok(other)) if first != other => Err(fault(format!(
                        "an earlier row gave this world the zone {}, and this one gives it {}",
                        first.name(),
                        other.name()
                    ))),
                    (Some(Err(error)), _) => Err(error),
                    (_, zone) => zone,
                };
                zones.insert(world, zone);
            }
            Result::<()>::Ok(())
        });
    }
    if !is_named && !inputs.is_empty() {
        warnings.push(format!("no row has a zone in a column {column:?}"));
    }
    warnings.extend(kept.first_key_value().map(|(world, zone)| {
        format!(
            "{column:?} differs from the zone of worlds that exist ({}), which keep theirs, as \
             {world:?} keeps {}; `lifeworld init --timezone` changes one",
            kept.len(),
            zone.name()
        )
    }));
    zones
}
