//! Writing a world's old snapshots again from its ledger, which is how an erasure reaches them.
//!
//! Nothing here knows what was erased. Searching the rows for it would miss those that it only
//! shaped, such as a fact that it ended.

use std::path::Path;

use lifeworld_core::Table;
use lifeworld_storage::snapshot::{
    LockedFolder, Manifest, Part, SnapshotWriter, WorldRecord, Worlds, read_table,
};

use super::Export;
use super::publish::is_own;
use crate::consolidate::{STEPS, Step};
use crate::{Consolidate, Error, Result, World};

/// Safe to repeat. The world's rows go from any table that the ledger alone cannot give again.
pub(crate) fn rewrite(world: &World, folder: &Path) -> Result<()> {
    let lock = LockedFolder::lock(folder)?;
    lock.tidy()?;
    let mut namesakes = Vec::new();
    for number in Manifest::numbers(folder)? {
        let manifest = Manifest::read(folder, number)?;
        for (name, record) in manifest.exported() {
            if is_own(&world.session.store.read()?, name, record)? {
                rewrite_snapshot(world, &lock, folder, &manifest, (name, record))?;
            } else if *name == world.session.name {
                namesakes.push(number.to_string());
            }
        }
    }
    if namesakes.is_empty() {
        return Ok(());
    }
    Err(Error::not_found(format!(
        "snapshots {} there come from a copy or a namesake of this world, and were left as they are",
        namesakes.join(", ")
    )))
}

fn rewrite_snapshot(
    world: &World,
    lock: &LockedFolder,
    folder: &Path,
    manifest: &Manifest,
    (name, record): (&str, &WorldRecord),
) -> Result<()> {
    let mut view = world.view()?;
    if record.last_write.is_none() {
        view.known_at = Some(manifest.snapshot_at);
    }
    let view = view.rewound(
        record.role.as_ref(),
        record.last_write.unwrap_or(i64::MAX),
        manifest.snapshot_at,
    )?;
    let wants = &|table: &str| manifest.tables.contains_key(table);

    let mut derived: Vec<Table> = Vec::new();
    if !manifest.pruned {
        for (_, derive) in STEPS.iter().filter_map(Step::tables) {
            derived.extend(derive(&view, &Consolidate::default())?);
        }
        derived.extend(crate::rules::output_tables(&view)?);
    }

    let mut writer = SnapshotWriter::replacing(lock, manifest.clone())?;
    // A folder that holds this world alone is not even read, so a damaged file is simply replaced.
    let is_shared = manifest.exported().count() > 1;
    let copy = |writer: &mut SnapshotWriter, worlds| {
        let mut tables = manifest.tables.keys().filter(|_| is_shared);
        tables.try_for_each(|table| {
            read_table(folder, table, manifest.snapshot, worlds, |part: Part| writer.write(&part))
        })
    };
    copy(&mut writer, Worlds::Before(name))?;
    let export =
        Export { world: name, at: manifest.snapshot_at, after_write: record.after_write, wants };
    export.run(&view, &derived, |part| Ok(writer.write(&part)?))?;
    copy(&mut writer, Worlds::After(name))?;

    let [rules_hash, ontology_hash] = view.setup.hashes()?;
    writer
        .manifest
        .worlds
        .insert(name.to_owned(), WorldRecord { rules_hash, ontology_hash, ..record.clone() });
    writer.commit()?;
    Ok(())
}
