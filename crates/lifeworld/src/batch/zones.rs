//! The zone in which each world's rows are read.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use lifeworld_core::{Name, Zone};
use lifeworld_formats::{Options, WorldZones};
use lifeworld_kernel::setup::Setup;
use lifeworld_kernel::view::View;
use lifeworld_storage::Store;

use super::keys::WorldKeys;
use super::route::{NO_WORLD, expand, world_in_path};
use super::{Batch, BatchReport};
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
    keys: &WorldKeys,
    existing: Option<&WorldZones>,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<Name, Result<Zone>>> {
    let (mut zones, mut kept) = (BTreeMap::<Name, Result<Zone>>::new(), BTreeMap::new());
    let Some((key, column)) = options.world_key.as_ref().zip(options.zone_key.as_ref()) else {
        return Ok(zones);
    };
    let mut is_named = false;
    for input in inputs.iter_mut() {
        if let Some(path) = input.file().filter(|path| is_list(path)) {
            for (world, zone) in read_list(path)? {
                is_named = true;
                let world = Name::trusted(world);
                let zone = zone.and_then(|it| Zone::named(&it).map_err(|cause| cause.to_string()));
                let fault = |cause: String| Error::input(format!("{column}: {cause}"));
                let zone = agreed(zones.remove(&world), zone.map_err(Error::input), fault);
                zones.insert(world, zone);
            }
            continue;
        }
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
                let world = keys.world(&world);
                let fault = |cause: String| {
                    Error::input(format!("{file}, line {}: {column}: {cause}", row.line))
                };
                let zone = Zone::named(&row.value).map_err(|cause| fault(cause.to_string()));
                if let Some(own) = existing.and_then(|zone_of| zone_of(&world)) {
                    kept.extend((zone.ok() != Some(own.clone())).then_some((world, own)));
                    continue;
                }
                let zone = agreed(zones.remove(&world), zone, fault);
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
    Ok(zones)
}

fn agreed(
    first: Option<Result<Zone>>,
    next: Result<Zone>,
    fault: impl Fn(String) -> Error,
) -> Result<Zone> {
    match (first, next) {
        (Some(Ok(first)), Ok(other)) if first != other => Err(fault(format!(
            "one row gives this world the zone {}, and another gives it {}",
            first.name(),
            other.name()
        ))),
        (Some(Err(error)), _) => Err(error),
        (_, zone) => zone,
    }
}

const LIST: &str = "zones.lifeworld-zones";

/// One line of a list: a world, and its zone or why it fails.
type Listed = (String, std::result::Result<String, String>);

pub(super) fn is_list(path: &Path) -> bool {
    path.extension() == Path::new(LIST).extension()
}

fn read_list(path: &Path) -> Result<Vec<Listed>> {
    let failed = |cause: &dyn Display| Error::input(format!("{}: {cause}", path.display()));
    let text = std::fs::read_to_string(path).map_err(|cause| failed(&cause))?;
    text.lines().map(|line| serde_json::from_str(line).map_err(|cause| failed(&cause))).collect()
}

impl Batch {
    /// `model` is a view of the [model](Self::model).
    pub(super) fn reading(&self, model: &View) -> Options {
        let mut options = Options::new(model.setup.zone.clone(), model.now);
        options.dialect = self.dialect.clone();
        options.world_key = Some(self.key().to_owned());
        options.zone_key.clone_from(&self.timezone_key);
        options
    }

    /// Writes what the column `timezone_key` says of each world to `<out>/zones.lifeworld-zones`, one
    /// line a world. As an input of [`split`](Self::split), such a list gives the zones that only
    /// other machines' files name.
    pub fn list_zones(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        out: impl AsRef<Path>,
    ) -> Result<BatchReport> {
        let mut report = BatchReport::default();
        let options = self.reading(&self.model(&mut report)?.view()?);
        let (mut inputs, mut text) = (expand(inputs.into_iter().collect())?, String::new());
        for (world, zone) in
            of_column(&mut inputs, &options, &WorldKeys::default(), None, &mut Vec::new())?
        {
            let zone = zone.map(|it| it.name().to_owned()).map_err(|it| it.to_string());
            text += &serde_json::json!((world, zone)).to_string();
            text.push('\n');
        }
        lifeworld_storage::private::folder(out.as_ref())?;
        let path = out.as_ref().join(LIST);
        std::fs::write(&path, text)
            .map_err(|cause| Error::input(format!("{}: {cause}", path.display())))?;
        Ok(report)
    }
}
