//! Taking whole worlds out of a folder of history.

use std::collections::BTreeSet;
use std::path::Path;

use lifeworld_storage::snapshot::{LockedFolder, Manifest, SnapshotWriter, Worlds, read_table};

use super::keepers::Keepers;
use crate::Result;

/// Removes their rows and their names, in one pass over the snapshots. Safe to repeat, since a
/// manifest loses a name only after its files have. Returns how many snapshots had rows of theirs.
pub(crate) fn remove_worlds(folder: &Path, names: &BTreeSet<String>) -> Result<usize> {
    let lock = LockedFolder::lock(folder)?;
    lock.tidy()?;
    // One damaged snapshot must not keep the others from being cleaned.
    let clean = |number| remove_from(&lock, number, names);
    let outcomes = Vec::from_iter(Manifest::numbers(folder)?.into_iter().map(clean));
    let rewritten = outcomes.into_iter().map(|it| it.map(usize::from)).sum::<Result<usize>>()?;
    let mut keepers = Keepers::read(folder)?;
    keepers.0.retain(|name, _| !names.contains(name));
    keepers.write(&lock)?;
    lock.write_views()?;
    Ok(rewritten)
}

/// Returns whether the snapshot had rows of theirs.
fn remove_from(lock: &LockedFolder, number: u64, names: &BTreeSet<String>) -> Result<bool> {
    let mut manifest = Manifest::read(lock.path(), number)?;
    let has_rows = manifest.exported().any(|(name, _)| names.contains(name));
    let has_names = manifest.worlds.extract_if(.., |name, _| names.contains(name)).count() > 0;
    if has_rows {
        // A world state is that of the one world that it was given with.
        if manifest.exported().next().is_none() {
            manifest.given = serde_json::Value::Null;
        }
        let mut writer = SnapshotWriter::replacing(lock, manifest.clone())?;
        for table in manifest.tables.keys() {
            if writer.has_lost(table)? {
                continue;
            }
            read_table(lock.path(), table, number, Worlds::All, |part| {
                writer.write(&part.emptied())?;
                let mut kept = part.by_world().filter(|it| !names.contains(it.0));
                kept.try_for_each(|(_, rows)| writer.write(&rows))
            })?;
        }
        writer.commit()?;
    } else if has_names {
        lock.commit(&manifest)?;
    }
    Ok(has_rows)
}
