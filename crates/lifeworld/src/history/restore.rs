//! A world, rebuilt from the ledger that its snapshots hold.

use std::collections::HashMap;

use lifeworld_core::{RecordedClaim, Time};
use lifeworld_storage::Transaction;
use lifeworld_storage::snapshot::{Manifest, Tally, Worlds, read_table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::keepers::{Keepers, resolved};
use super::ledger_tables::Row;
use super::locate::{Found, inspect, note, own};
use super::{Given, History};
use crate::{Consolidate, Error, ErrorKind, Result, World};

/// Which world of a history, as of which snapshot.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Restore {
    /// The newest, by default.
    pub snapshot: Option<u64>,
    /// Needed where the folder holds more than one.
    pub world: Option<String>,
}

setters!(Restore { ; some snapshot: u64, world: String });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Restored {
    pub world: String,
    pub snapshot: u64,
    pub snapshot_at: Time,
    pub claims: usize,
    pub entries: usize,
    /// The role that the snapshot was masked for, if it was.
    pub role: Option<String>,
}

impl History {
    /// The world as it was at a snapshot, in memory, with its clock stopped there. It can be asked
    /// anything, and takes no writes.
    pub fn world(&self, request: &Restore) -> Result<World> {
        let mut world = World::in_memory()?;
        let (restored, given) = world.write(|writer| {
            let restored = self.load_whole(request, &writer.ledger)?;
            let given = Given::of(&self.manifest(Some(restored.snapshot))?)?;
            writer.recorded.write = writer.ledger.last_write()? + 1;
            writer.recorded.at = restored.snapshot_at;
            given.install_rules(writer)?;
            Ok((restored, given))
        })?;
        given.attach_to(&mut world)?;
        world.set_now(Some(restored.snapshot_at));
        world.session.name = restored.world;
        world.session.store.freeze();
        Ok(world)
    }

    /// Fills an empty `world`, which then answers as the original did, about its past too.
    pub fn restore(&self, request: &Restore, world: &mut World) -> Result<Restored> {
        world.require_owner("restore a world")?;
        let restored = world.write(|writer| {
            if writer.ledger.last_write()? > 0 {
                return Err(Error::input(
                    "that world is not empty; restore into a new one, named with -w",
                ));
            }
            // So that an erasure in the restored world reaches the history that it came from.
            note(writer.session, &writer.ledger, &self.folder)?;
            self.load_whole(request, &writer.ledger)
        })?;
        let folder = resolved(&self.folder);
        if let Ok(Found::Orphaned { .. }) = inspect(&world.session, &folder) {
            // A folder that cannot be written to is still one to restore from.
            let _ = Keepers::appoint(&folder, &restored.world, &world.session);
        }
        let clock = world.session.fixed_now.replace(restored.snapshot_at);
        let consolidated = world.consolidate(&Consolidate::default());
        world.session.fixed_now = clock;
        consolidated.map(|_| restored)
    }

    /// Refuses a ledger that is not the one that was exported.
    fn load_whole(&self, request: &Restore, ledger: &Transaction) -> Result<Restored> {
        let (restored, is_whole) = self.load(request, ledger)?;
        if !is_whole {
            let (folder, number) = (self.folder.display(), restored.snapshot);
            return Err(Error::new(
                ErrorKind::Storage,
                format!(
                    "{folder} does not hold the ledger that was exported up to snapshot {number}; run \
                     `lifeworld doctor --repair` on its world, use a backup, or try an earlier --snapshot"
                ),
            ));
        }
        Ok(restored)
    }

    /// Also tells whether the rows add up to the tally in the manifest, if that has one.
    pub(super) fn load(&self, request: &Restore, ledger: &Transaction) -> Result<(Restored, bool)> {
        let (name, manifests) = self.exports(request)?;
        let (mut claims, mut entries, mut last_write) = (0, 0, 0);
        let mut retractions = HashMap::new();
        let mut tally = self.read(
            &name,
            &manifests,
            "retractions",
            |row| row.retraction(),
            |rows| {
                last_write =
                    rows.iter().map(|(_, it)| it.recorded.write).fold(last_write, i64::max);
                retractions.extend(rows);
                Ok(())
            },
        )?;
        tally += self.read(
            &name,
            &manifests,
            "claims",
            |row| row.claim(),
            |rows| {
                let stored = |(id, claim, recorded)| {
                    let retraction = retractions.get(&id).cloned().map(Box::new);
                    RecordedClaim { id, claim, recorded, retraction }
                };
                let rows = Vec::from_iter(rows.into_iter().map(stored));
                last_write = rows.iter().map(|it| it.recorded.write).fold(last_write, i64::max);
                claims += put_claims(ledger, &rows)?;
                Ok(())
            },
        )?;
        tally += self.read(
            &name,
            &manifests,
            "entries",
            |row| row.entry(),
            |rows| {
                entries += rows.len();
                last_write =
                    rows.iter().map(|(_, recorded)| recorded.write).fold(last_write, i64::max);
                rows.iter()
                    .try_for_each(|(entry, recorded)| Ok(ledger.restore_entry(entry, recorded)?))
            },
        )?;

        for record in manifests.iter().filter_map(|manifest| manifest.worlds.get(&name)) {
            // A masked ledger is not the one that the exports were numbered by.
            if let Some(write) = record.last_write {
                last_write = last_write.max(write);
                own(ledger, &record.token, &name)?;
                record.id.iter().try_for_each(|id| ledger.set_world_id(id))?;
            }
        }
        finish_filling(ledger, last_write)?;
        if manifests.iter().any(|it| it.batch) {
            // History does not say which rows a batch brought.
            ledger.set_batch_rows_since(last_write)?;
        }
        let last = manifests.last();
        let (snapshot, snapshot_at) =
            last.map_or((0, Time::BEGINNING), |it| (it.snapshot, it.snapshot_at));
        let role = last.and_then(|it| Some(it.worlds.get(&name)?.role.as_ref()?.to_string()));
        let is_whole =
            last.and_then(|it| it.worlds.get(&name)?.ledger).is_none_or(|it| it == tally);
        Ok((Restored { world: name, snapshot, snapshot_at, claims, entries, role }, is_whole))
    }

    /// The world's name, and the snapshots that hold its ledger between them, each with its record alone.
    fn exports(&self, request: &Restore) -> Result<(String, Vec<Manifest>)> {
        let (last, folder) = (self.manifest(request.snapshot)?, self.folder.display());
        let chosen = match &request.world {
            Some(name) => last.worlds.get_key_value(name),
            None => last.worlds.first_key_value().filter(|_| last.worlds.len() == 1),
        };
        let Some((name, record)) = chosen else {
            let some = last
                .worlds
                .keys()
                .take(5)
                .map(|name| format!("{name:?}"))
                .collect::<Vec<_>>()
                .join(", ");
            let (number, count) = (last.snapshot, last.worlds.len());
            return Err(Error::not_found(format!(
                "name one of the worlds in snapshot {number} of {folder} with --world-name; it has {count}, such as {some}"
            )));
        };
        let mut record = record.clone();
        // Format 1 let a role write into the owner's folder. Its masked view is not the world.
        if record.role.is_some() && request.snapshot.is_none() {
            for &number in self.numbers.iter().rev() {
                let earlier = self.manifest(Some(number))?.worlds.remove(name);
                if let Some(owners) = earlier.filter(|it| it.role.is_none()) {
                    record = owners;
                    break;
                }
            }
        }
        let mut manifests = Vec::new();
        for number in record.ledger_from..=record.snapshot {
            let mut manifest = self.manifest(Some(number))?;
            manifest.worlds.retain(|other, record| other == name && record.snapshot == number);
            if !manifest.worlds.is_empty() {
                manifests.push(manifest);
            }
        }
        Ok((name.clone(), manifests))
    }

    fn read<T>(
        &self,
        world: &str,
        manifests: &[Manifest],
        table: &str,
        parse: fn(Row) -> Option<T>,
        mut visit: impl FnMut(Vec<T>) -> Result<()>,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        manifests.iter().try_for_each(|&Manifest { snapshot, .. }| {
            read_table(&self.folder, table, snapshot, Worlds::Only(world), |part| {
                tally += Tally::of(&part);
                let rows = part
                    .to_table()
                    .rows()
                    .map(|cells| parse(Row::new(cells)))
                    .collect::<Option<_>>();
                visit(rows.ok_or_else(|| {
                    let place = format!("{}/{table}/snapshot={snapshot}", self.folder.display());
                    Error::new(
                        ErrorKind::Storage,
                        format!("{place} is not as lifeworld wrote it; restore it from a backup"),
                    )
                })?)
            })
        })?;
        Ok(tally)
    }
}

/// Adds claims as they were recorded and retracted elsewhere. Returns how many were new.
pub(super) fn put_claims(ledger: &Transaction, claims: &[RecordedClaim]) -> Result<usize> {
    let mut added = 0;
    for together in claims.chunk_by(|a, b| a.recorded == b.recorded) {
        let keyed = Vec::from_iter(together.iter().map(|it| (it.id, &it.claim)));
        added += ledger.append_claims(&keyed, &together[0].recorded)?;
    }
    for claim in claims {
        if let Some(retraction) = &claim.retraction {
            ledger.retract_claim(claim, retraction)?;
        }
    }
    Ok(added)
}

/// Has everything derived from a ledger that was filled past the writer.
pub(super) fn finish_filling(ledger: &Transaction, last_write: i64) -> Result<()> {
    ledger.set_last_write(last_write)?;
    lifeworld_kernel::policy::project(ledger)?;
    lifeworld_kernel::beliefs::distrust(ledger)
}
