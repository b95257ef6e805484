//! Writing a world's old snapshots again from its ledger, which is how an erasure reaches them.
//!
//! A snapshot is stale when its tally is no longer that of the ledger up to its last write. That
//! finds those that hold or follow what was erased, without knowing what it was. Searching the rows
//! would miss those that it only shaped, such as a fact that it ended.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use lifeworld_core::{Recorded, Table};
use lifeworld_kernel::Session;
use lifeworld_storage::snapshot::{
    Listing, LockedFolder, Manifest, Part, SnapshotWriter, Tally, WorldRecord, Worlds, read_table,
};
use lifeworld_storage::{ClaimFilter, EntryFilter};

use super::export::derived_tables;
use super::locate::is_own;
use super::publish::masked_write_key;
use super::restore::{finish_filling, put_claims};
use super::underived::{self, Taken};
use super::verify::ExportedLedgers;
use super::{Export, Given, History, Restore, logs};
use crate::{Error, ErrorKind, Result, World};

const CLAIMS_AT_ONCE: usize = 8192;

/// What an erasure is of.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    /// Erases the same in one of the [`forks`].
    pub erase: &'a dyn Fn(&World) -> Result<()>,
    /// Whether a text has a name of the erased entity in it.
    pub mentions: &'a dyn Fn(&str) -> bool,
}

/// Which snapshots to write again. Those that follow one go with it.
pub(crate) enum Rewrite<'a> {
    /// The stale ones. The target is no longer known when an erasure is resumed.
    Erased(Option<Target<'a>>),
    Damaged(BTreeSet<u64>),
}

/// Safe to repeat.
pub(crate) fn rewrite(world: &World, folder: &Path, name: &str, which: &Rewrite) -> Result<()> {
    let lock = LockedFolder::lock(folder)?;
    lock.tidy()?;
    add_tallies(&lock, name)?;
    let mentions: &dyn Fn(&str) -> bool = match which {
        Rewrite::Erased(Some(target)) => target.mentions,
        _ => &|_| false,
    };
    let (forks, mut is_unsearched) = match which {
        Rewrite::Erased(target) => {
            let mut forks = forks(&world.session, folder, name)?;
            let is_unsearched = target.is_none() && !std::mem::take(&mut forks).is_empty();
            target.iter().try_for_each(|it| forks.values().try_for_each(it.erase))?;
            (forks, is_unsearched)
        }
        Rewrite::Damaged(_) => (BTreeMap::new(), false),
    };
    let tallies = world.session.store.read()?.tallies()?;

    // The world's last export so far, and whether it was written again.
    let mut previous: Option<(WorldRecord, bool)> = None;
    let mut taken = None;
    for number in Manifest::numbers(folder)? {
        let mut manifest = Manifest::read(folder, number)?;
        let Some(record) = manifest.worlds.get(name).cloned() else { continue };
        if record.snapshot != number {
            // The record that stands in for it must not keep a tally of what was erased.
            if let Some((last, _)) =
                previous.as_ref().filter(|it| it.0 != record && it.0.snapshot == record.snapshot)
            {
                manifest.worlds.insert(name.to_owned(), last.clone());
                lock.commit(&manifest)?;
            }
            continue;
        }
        let is_own = is_own(&world.session.store.read()?, name, &record)?;
        let source = if is_own { Some(world) } else { forks.get(&record.ledger_from) };
        let before = previous.take().filter(|it| it.0.ledger_from == record.ledger_from);
        let Some(source) = source else {
            previous = Some((record, false));
            continue;
        };
        let mut given = Given::of(&manifest)?;
        is_unsearched |= given.state.is_some() && matches!(which, Rewrite::Erased(None));
        let was_in_state = given.erase_in_state(mentions)?;
        if was_in_state {
            manifest.given = given.to_json();
        }
        let then = || as_it_was(source, is_own, &manifest, &record);
        let follows_stale = before.as_ref().is_some_and(|it| it.1);
        let is_stale = follows_stale
            || was_in_state
            || match (which, record.last_write) {
                (Rewrite::Damaged(numbers), _) => numbers.contains(&number),
                (_, Some(write)) if is_own => record.ledger != Some(tallies.up_to(write)),
                _ => record.ledger != Some(ledger_tally(&then()?)?),
            };
        previous = Some(if is_stale {
            if !follows_stale {
                taken = taken_from(source, is_own, folder, name, &record)?;
            }
            // One that cannot be read goes, as in any other snapshot that is repaired.
            let spared = underived::tables(&manifest).filter_map(|table| {
                taken.as_ref()?.spared((folder, number), table, name, mentions).ok()?
            });
            let (spared, before) = (Vec::from_iter(spared), before.map(|it| it.0));
            let record =
                rewrite_snapshot(&then()?, &lock, manifest.clone(), name, before.as_ref(), spared)?;
            (record, true)
        } else {
            (record, false)
        });
    }
    lock.write_views()?;
    if is_unsearched {
        return Err(Error::not_found(
            "some snapshots there hold a world state, or writes that this file never had since a \
             backup was put back; run the erasure again with its target, so that they can be searched",
        ));
    }
    Ok(())
}

/// What has gone from the ledger of the [`underived`] tables from `first` on. None if there are
/// none, or if the folder no longer has that ledger whole, as after a crash in the middle of this.
fn taken_from(
    source: &World,
    is_own: bool,
    folder: &Path,
    name: &str,
    first: &WorldRecord,
) -> Result<Option<Taken>> {
    let (history, mut last) = (History::open(folder)?, None);
    for &number in history.numbers.iter().filter(|&&number| number >= first.snapshot) {
        if Listing::read(folder, number)?.format_version > 1 {
            break;
        }
        let manifest = Manifest::read(folder, number)?;
        let is_of_it =
            |it: &WorldRecord| it.snapshot == number && it.ledger_from == first.ledger_from;
        if manifest.worlds.get(name).is_some_and(is_of_it)
            && underived::tables(&manifest).count() > 0
        {
            last = Some(manifest);
        }
    }
    let Some(manifest) = last else { return Ok(None) };
    let record = &manifest.worlds[name];
    if ExportedLedgers::read(folder, Worlds::Only(name)).tally(name, record) != record.ledger {
        return Ok(None);
    }
    let (old, request) = (World::in_memory()?, Restore::default().snapshot(record.snapshot));
    old.write(|writer| history.load(&request.world(name), &writer.ledger))?;
    let new = as_it_was(source, is_own, &manifest, record)?;
    let taken = Taken::between(&old.view()?, &new.view()?)?;
    Ok(Some(taken))
}

/// Gives the records of format 1 their tallies, before any of the files that they come from changes.
fn add_tallies(lock: &LockedFolder, name: &str) -> Result<()> {
    let (folder, mut exported) = (lock.path(), None);
    for number in Manifest::numbers(folder)? {
        let mut manifest = Manifest::read(folder, number)?;
        if let Some(record) = manifest.worlds.get_mut(name).filter(|it| it.ledger.is_none()) {
            let exported =
                exported.get_or_insert_with(|| ExportedLedgers::read(folder, Worlds::Only(name)));
            record.ledger = Some(exported.tally(name, record).unwrap_or(Tally::row(0)));
            lock.commit(&manifest)?;
        }
    }
    Ok(())
}

/// The ledgers that the folder holds under `name` and the world does not: those that its file had
/// before a backup was put back. Each is in memory, by the snapshot that it starts from.
pub(crate) fn forks(session: &Session, folder: &Path, name: &str) -> Result<BTreeMap<u64, World>> {
    let (history, mut ends) = (History::open(folder)?, BTreeMap::new());
    for &number in &history.numbers {
        if let Some(record) = Manifest::read(folder, number)?.worlds.get(name)
            && record.snapshot == number
            && !is_own(&session.store.read()?, name, record)?
        {
            ends.insert(record.ledger_from, number);
        }
    }
    let load = |(start, end): (u64, u64)| {
        let (fork, request) = (World::in_memory()?, Restore::default().snapshot(end).world(name));
        fork.write(|writer| history.load(&request, &writer.ledger))?;
        Ok((start, fork))
    };
    ends.into_iter().map(load).collect()
}

/// A world in memory with the ledger of `source` as it stood at a snapshot. So it has the ontology,
/// the rules and the consents of that time too.
fn as_it_was(
    source: &World,
    is_own: bool,
    manifest: &Manifest,
    record: &WorldRecord,
) -> Result<World> {
    let from = source.session.store.read()?;
    let noted = from.meta(&masked_write_key(&record.token))?.and_then(|it| it.parse().ok());
    let last_write = record.last_write.or(noted);
    let knows = |recorded: &Recorded| match last_write {
        Some(write) => recorded.write <= write,
        None if is_own => recorded.at <= manifest.snapshot_at,
        // In a masked fork, times number the writes, except for those of its erasure.
        None => recorded.write == recorded.at.micros().max(1),
    };
    let mut world = World::in_memory()?;
    world.set_now(Some(manifest.snapshot_at));
    let given = Given::of(manifest)?;
    given.attach_to(&mut world)?;
    world.session.rules = given.rules;
    world.write(|writer| {
        let (ledger, mut claims) = (&writer.ledger, Vec::new());
        from.for_each_claim(ClaimFilter::All, |mut stored| {
            stored.retraction.take_if(|it| !knows(&it.recorded));
            claims.extend(knows(&stored.recorded).then_some(stored));
            if claims.len() == CLAIMS_AT_ONCE {
                put_claims(ledger, &std::mem::take(&mut claims))?;
            }
            Result::<()>::Ok(())
        })?;
        put_claims(ledger, &claims)?;
        from.for_each_entry(EntryFilter::All, |it| {
            if knows(&it.recorded) { ledger.restore_entry(&it.entry, &it.recorded) } else { Ok(()) }
        })?;
        finish_filling(ledger, last_write.unwrap_or(from.last_write()?))
    })?;
    // A fork of a role's is masked already.
    world.session.role = record.role.clone().filter(|_| is_own);
    Ok(world)
}

fn ledger_tally(world: &World) -> Result<Tally> {
    let (view, wants) =
        (world.view()?, &|it: &str| ["claims", "retractions", "entries"].contains(&it));
    Export::new(&view, "", wants).run(&view, &[], |_| Ok(()))
}

/// Returns the world's new record. Of a table that can no longer be derived, it keeps the `spared` rows.
fn rewrite_snapshot(
    world: &World,
    lock: &LockedFolder,
    manifest: Manifest,
    name: &str,
    previous: Option<&WorldRecord>,
    mut spared: Vec<Table>,
) -> Result<WorldRecord> {
    let (view, mut record) = (world.view()?, manifest.worlds[name].clone());
    let wants = &|table: &str| manifest.tables.contains_key(table);
    let mut derived: Vec<Table> = derived_tables(&view, wants)?;
    if !manifest.pruned {
        // A user's rule that runs past a limit must not stand in the way of an erasure.
        match crate::outputs::output_tables(&view) {
            Err(error) if error.kind() == ErrorKind::Rules => {}
            outputs => derived.extend(outputs?),
        }
    }
    spared.retain(|table| derived.iter().all(|it| it.name != table.name));
    derived.append(&mut spared);
    if let Some(old) = record.logs {
        let previous = previous.filter(|_| old.from < record.snapshot);
        record.logs = Some(logs::keep_changes(world, &mut derived, record.snapshot, previous)?);
    }

    let mut writer = SnapshotWriter::replacing(lock, manifest.clone())?;
    // A folder that holds this world alone is not even read, so a damaged file is simply replaced.
    let is_shared = manifest.exported().count() > 1;
    let copy = |writer: &mut SnapshotWriter, worlds| {
        let mut tables = manifest.tables.keys().filter(|_| is_shared);
        tables.try_for_each(|table| {
            read_table(lock.path(), table, manifest.snapshot, worlds, |part: Part| {
                writer.write(&part)
            })
        })
    };
    copy(&mut writer, Worlds::Before(name))?;
    let export = Export { after_write: record.after_write, ..Export::new(&view, name, wants) };
    let mut tally = export.run(&view, &derived, |part| Ok(writer.write(&part)?))?;
    copy(&mut writer, Worlds::After(name))?;

    tally += previous.and_then(|it| it.ledger).unwrap_or_default();
    record.ledger = Some(tally);
    [record.rules_hash, record.ontology_hash] = view.setup.hashes()?;
    writer.manifest.worlds.insert(name.to_owned(), record.clone());
    writer.commit()?;
    Ok(record)
}
