//! A world's share in a new snapshot.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use lifeworld_core::Time;
use lifeworld_storage::Transaction;
use lifeworld_storage::snapshot::{LockedFolder, Manifest, Part, SnapshotWriter, WorldRecord};

use super::{Export, Snapshot};
use crate::{Consolidate, Consolidated, Error, Result, World};

/// One snapshot in the making, to which any number of worlds contribute.
pub(crate) struct Publication {
    folder: PathBuf,
    absolute: PathBuf,
    number: u64,
    at: Time,
    token: String,
    previous: BTreeMap<String, WorldRecord>,
}

impl Publication {
    /// Takes the hashes from `model`. `fill` writes the worlds' parts, and notes their records.
    /// If it notes none, nothing is committed.
    pub fn publish<T>(
        model: &World,
        folder: &Path,
        fill: impl FnOnce(&Self, &mut SnapshotWriter) -> Result<T>,
    ) -> Result<(T, Option<Snapshot>)> {
        let absolute = std::path::absolute(folder)
            .map_err(|cause| Error::field("snapshots", &folder.to_string_lossy(), cause))?;
        let [rules, ontology] = model.view()?.setup.hashes()?;
        let lock = LockedFolder::lock(folder)?;
        let mut writer = SnapshotWriter::begin(&lock, model.now(), rules, ontology)?;
        let Manifest { snapshot: number, snapshot_at: at, worlds: previous, .. } =
            writer.manifest.clone();
        let token = format!("{:016x}", RandomState::new().hash_one(number));
        let publication = Self { folder: folder.to_owned(), absolute, number, at, token, previous };
        let reply = fill(&publication, &mut writer)?;
        let has_worlds = writer.manifest.exported().next().is_some();
        let manifest = has_worlds.then(|| writer.commit()).transpose()?;
        Ok((reply, manifest.map(|manifest| Snapshot::new(&publication.folder, &manifest))))
    }

    /// Consolidates `world`, and only then exports it, so that no snapshot holds a write that was
    /// rolled back and no writer waits for the export.
    pub fn add(
        &self,
        world: &World,
        request: &Consolidate,
        sink: impl FnMut(Part) -> Result<()>,
    ) -> Result<(Consolidated, WorldRecord)> {
        let mut tables = Vec::new();
        let reply = world.run_consolidation(request, Some(&mut tables), |ledger| {
            // Before any file is written, so that no crash leaves history where erasure would not look.
            ledger.remember_snapshot_folder(&self.absolute)?;
            own(ledger, &self.token, &world.session.name)
        })?;

        let view = world.view()?;
        let ledger = view.unmasked_ledger();
        let (mut ledger_from, mut after_write) = (self.number, 0);
        // A role's ledger is always exported whole: consent may since have shown or hidden old rows.
        if let Some(previous @ WorldRecord { last_write: Some(last_write), .. }) =
            self.previous.get(&world.session.name)
            && world.session.role.is_none()
            && is_own(ledger, &world.session.name, previous)?
        {
            (ledger_from, after_write) = (previous.ledger_from, *last_write);
        }
        Export { world: &world.session.name, at: self.at, after_write, wants: &|_| true }
            .run(&view, &tables, sink)?;

        let [rules_hash, ontology_hash] = view.setup.hashes()?;
        let last_write = world.session.role.is_none().then_some(ledger.last_write()?);
        let (snapshot, token, role) = (self.number, self.token.clone(), world.session.role.clone());
        Ok((
            reply,
            WorldRecord {
                snapshot,
                token,
                role,
                ledger_from,
                after_write,
                last_write,
                rules_hash,
                ontology_hash,
            },
        ))
    }
}

/// Notes that the export with this token, under this name, holds this world's ledger.
pub(super) fn own(ledger: &Transaction, token: &str, name: &str) -> Result<()> {
    Ok(ledger.set_meta(&format!("export:{token}"), name)?)
}

pub(super) fn is_own(ledger: &Transaction, name: &str, record: &WorldRecord) -> Result<bool> {
    Ok(ledger.meta(&format!("export:{}", record.token))?.as_deref() == Some(name))
}
