//! A world, rebuilt from the ledger that its snapshots hold.

use std::collections::HashMap;

use lifeworld_core::{RecordedClaim, Time};
use lifeworld_storage::Transaction;
use lifeworld_storage::snapshot::{Manifest, Worlds, read_table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::History;
use super::ledger_tables::Row;
use super::publish::own;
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
}

impl History {
    /// The world as it was at a snapshot, in memory, with its clock stopped there. It can be asked
    /// anything, and takes no writes.
    pub fn world(&self, request: &Restore) -> Result<World> {
        let mut world = World::in_memory()?;
        let restored = world.write(|writer| self.load(request, &writer.ledger))?;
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
            writer.ledger.remember_snapshot_folder(
                &std::path::absolute(&self.folder).map_err(Error::input)?,
            )?;
            self.load(request, &writer.ledger)
        })?;
        let clock = world.session.fixed_now.replace(restored.snapshot_at);
        let consolidated = world.consolidate(&Consolidate::default());
        world.session.fixed_now = clock;
        consolidated.map(|_| restored)
    }

    fn load(&self, request: &Restore, ledger: &Transaction) -> Result<Restored> {
        let (name, manifests) = self.exports(request)?;
        let (mut claims, mut entries, mut last_write) = (0, 0, 0);
        let mut retractions = HashMap::new();
        self.read(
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
        self.read(
            &name,
            &manifests,
            "claims",
            |row| row.claim(),
            |rows| {
                for written_together in rows.chunk_by(|a, b| a.2 == b.2) {
                    let keyed: Vec<_> =
                        written_together.iter().map(|(id, claim, _)| (*id, claim)).collect();
                    claims += ledger.append_claims(&keyed, &written_together[0].2)?;
                }
                for (id, claim, recorded) in rows {
                    last_write = last_write.max(recorded.write);
                    if let Some(retraction) = retractions.get(&id) {
                        ledger.retract_claim(
                            &RecordedClaim { id, claim, recorded, retraction: None },
                            retraction,
                        )?;
                    }
                }
                Ok(())
            },
        )?;
        self.read(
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
            }
        }
        ledger.set_last_write(last_write)?;
        lifeworld_kernel::policy::project(ledger)?;
        lifeworld_kernel::beliefs::distrust(ledger)?;
        let (snapshot, snapshot_at) =
            manifests.last().map_or((0, Time::BEGINNING), |last| (last.snapshot, last.snapshot_at));
        Ok(Restored { world: name, snapshot, snapshot_at, claims, entries })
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
    ) -> Result<()> {
        manifests.iter().try_for_each(|&Manifest { snapshot, .. }| {
            read_table(&self.folder, table, snapshot, Worlds::Only(world), |part| {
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
        })
    }
}
