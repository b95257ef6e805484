//! A world's share in a new snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use lifeworld_core::Time;
use lifeworld_kernel::Request;
use lifeworld_kernel::view::View;
use lifeworld_storage::Transaction;
use lifeworld_storage::snapshot::{
    LockedFolder, Manifest, Part, SnapshotWriter, WorldRecord, Worlds,
};

use super::keepers::{Keeper, Keepers, Tenure, resolved};
use super::locate::{is_own, note, own};
use super::verify::{ExportedLedgers, broken_snapshots};
use super::{Export, Given, Snapshot, logs};
use crate::{Consolidate, Consolidated, Error, Result, RuleSource, World};

/// One snapshot in the making, to which any number of worlds contribute.
pub(crate) struct Publication {
    /// As it was named, and resolved.
    shown: PathBuf,
    pub(super) folder: PathBuf,
    pub(super) number: u64,
    pub(super) at: Time,
    token: String,
    previous: BTreeMap<String, WorldRecord>,
    keepers: Keepers,
    /// The snapshots that have lost some of the rows that later ones build on.
    broken: BTreeSet<u64>,
    /// Read only for the records of format 1, which have no tally.
    exported: OnceLock<ExportedLedgers>,
}

/// What is written of a [`Publication`] so far.
pub(crate) struct Draft<'f> {
    writer: SnapshotWriter<'f>,
    keepers: Keepers,
}

/// What a folder notes of a world's export.
pub(crate) struct Exported {
    pub record: WorldRecord,
    keeper: Option<Keeper>,
}

impl Draft<'_> {
    pub fn write(&mut self, part: &Part) -> Result<()> {
        Ok(self.writer.write(part)?)
    }

    pub fn mark_as_batch(&mut self) {
        self.writer.manifest.batch = true;
    }

    pub fn note(&mut self, name: &str, Exported { record, keeper }: Exported) {
        self.writer.manifest.worlds.insert(name.to_owned(), record);
        self.keepers.0.extend(keeper.map(|it| (name.to_owned(), it)));
    }
}

impl World {
    /// Brings the derived tables up to date, and may add a snapshot of them to a folder of history.
    ///
    /// Under another role than the owner nothing is stored, and the snapshot is masked.
    pub fn consolidate(&self, request: &Consolidate) -> Result<Consolidated> {
        let Some(folder) = &request.snapshots else {
            return self.run_consolidation(request, None, |_| Ok(()));
        };
        let (reply, snapshot) =
            Publication::publish(self, &request.rules, folder, |publication, draft| {
                let name = publication.name_of(self)?;
                publication.admit(self, &name)?;
                let (reply, exported) =
                    publication.add(self, &name, request, |part| draft.write(&part))?;
                draft.note(&name, exported);
                Ok(reply)
            })?;
        Ok(Consolidated { snapshot, ..reply })
    }
}

impl Publication {
    /// Takes the hashes from `model`. `fill` writes the worlds' parts, and notes their exports.
    /// If it notes none, nothing is committed.
    pub fn publish<T>(
        model: &World,
        rules: &[RuleSource],
        folder: &Path,
        fill: impl FnOnce(&Self, &mut Draft) -> Result<T>,
    ) -> Result<(T, Option<Snapshot>)> {
        let [rules_hash, ontology_hash] =
            model.session.view_for(Request::with_rules(rules))?.setup.hashes()?;
        let lock = LockedFolder::lock(folder)?;
        let mut writer = SnapshotWriter::begin(&lock, model.now(), rules_hash, ontology_hash)?;
        writer.manifest.given = Given::new(&model.session, rules).to_json();
        let number = writer.manifest.snapshot;
        let publication = Self {
            shown: folder.to_owned(),
            folder: resolved(folder),
            number,
            at: writer.manifest.snapshot_at,
            token: format!("{:016x}", RandomState::new().hash_one(number)),
            previous: writer.manifest.worlds.clone(),
            keepers: Keepers::read(folder)?,
            broken: broken_snapshots(folder)?,
            exported: OnceLock::new(),
        };
        let mut draft = Draft { writer, keepers: publication.keepers.clone() };
        let reply = fill(&publication, &mut draft)?;
        if draft.writer.manifest.exported().next().is_none() {
            return Ok((reply, None));
        }
        if draft.keepers != publication.keepers {
            draft.keepers.write(&lock)?;
        }
        let manifest = draft.writer.commit()?;
        lock.write_views()?;
        Ok((reply, Some(Snapshot::new(folder, &manifest))))
    }

    /// The name of the world's file, unless the folder knows that file by an earlier one.
    pub fn name_of(&self, world: &World) -> Result<String> {
        let (session, ledger) = (&world.session, world.session.store.read()?);
        if !self.previous.contains_key(&session.name) {
            for (name, record) in
                self.previous.iter().filter(|it| self.keepers.0.contains_key(it.0))
            {
                if is_own(&ledger, name, record)?
                    && !matches!(self.keepers.tenure(&self.folder, name, session)?, Tenure::Copy(_))
                {
                    return Ok(name.clone());
                }
            }
        }
        Ok(session.name.clone())
    }

    /// Refuses a world that would take the place of another in the folder.
    pub fn admit(&self, world: &World, name: &str) -> Result<()> {
        let Some(previous) = self.previous.get(name) else { return Ok(()) };
        let (session, ledger, folder) =
            (&world.session, world.session.store.read()?, self.shown.display());
        let mut is_related =
            previous.id == Some(ledger.world_id()?) || is_own(&ledger, name, previous)?;
        let mut is_same_role = previous.role == session.role;
        if !is_related || !is_same_role && previous.id.is_none() {
            // Its last export may be one that this copy never knew of or, in format 1, a stranger's.
            for record in self.earlier_exports(&ledger, name)? {
                is_related = true;
                is_same_role |= record.role.is_none() && session.role.is_none();
            }
        }
        if !is_related {
            return Err(Error::input(format!(
                "{folder} holds the history of another world called {name:?}; write to another \
                 folder, give this world another name, or carry that one on with \
                 `lifeworld history restore`"
            )));
        }
        if !is_same_role {
            let role = previous.role.as_deref().unwrap_or("owner");
            return Err(Error::input(format!(
                "{folder} holds what {role:?} sees of this world; give each role a folder of its own"
            )));
        }
        match self.keepers.tenure(&self.folder, name, session)? {
            Tenure::Copy(original) => Err(Error::input(format!(
                "{folder} is the history of {}, and this world is a copy of that; write to another \
                 folder, or take this one over with `lifeworld history adopt`",
                original.display()
            ))),
            Tenure::Keeper | Tenure::Unsure(_) => Ok(()),
        }
    }

    fn earlier_exports(&self, ledger: &Transaction, name: &str) -> Result<Vec<WorldRecord>> {
        let mut records = Vec::new();
        // A world that was only just made has exported nothing.
        for number in Manifest::numbers(&self.folder)?
            .into_iter()
            .filter(|_| ledger.last_write().is_ok_and(|it| it > 0))
        {
            if let Some(record) = Manifest::read(&self.folder, number)?.worlds.remove(name)
                && is_own(ledger, name, &record)?
            {
                records.push(record);
            }
        }
        Ok(records)
    }

    /// Consolidates a world that was [admitted](Self::admit), and only then exports it, so that no
    /// snapshot holds a write that was rolled back and no writer waits for the export.
    pub fn add(
        &self,
        world: &World,
        name: &str,
        request: &Consolidate,
        sink: impl FnMut(Part) -> Result<()>,
    ) -> Result<(Consolidated, Exported)> {
        let (session, mut tables) = (&world.session, Vec::new());
        let reply = world.run_consolidation(request, Some(&mut tables), |ledger| {
            // Before any file is written, so that no crash leaves history where erasure would not look.
            note(session, ledger, &self.folder)?;
            if session.role.is_some() {
                ledger
                    .set_meta(&masked_write_key(&self.token), &ledger.last_write()?.to_string())?;
            }
            own(ledger, &self.token, name)
        })?;

        let view = session.view_for(Request::with_rules(&request.rules))?;
        let ledger = view.unmasked_ledger();
        let previous = self.carried_on(&view, name)?;
        let after_write = previous.as_ref().and_then(|it| it.last_write).unwrap_or(0);
        let logs = logs::keep_changes(world, &mut tables, self.number, previous.as_ref())?;
        let export = Export { at: self.at, after_write, ..Export::new(&view, name, &|_| true) };
        let mut tally = export.run(&view, &tables, sink)?;
        tally += previous.as_ref().and_then(|it| it.ledger).unwrap_or_default();

        let [rules_hash, ontology_hash] = view.setup.hashes()?;
        let record = WorldRecord {
            snapshot: self.number,
            token: self.token.clone(),
            role: session.role.clone(),
            ledger_from: previous.map_or(self.number, |it| it.ledger_from),
            after_write,
            last_write: session.role.is_none().then_some(ledger.last_write()?),
            rules_hash,
            ontology_hash,
            id: Some(ledger.world_id()?),
            ledger: Some(tally),
            logs: Some(logs),
        };
        Ok((reply, Exported { record, keeper: Keeper::new(session, &self.folder) }))
    }

    /// The last export, if the folder holds just what the ledger did then. Otherwise the ledger is
    /// exported afresh, as a role's always is: consent may since have shown or hidden old rows.
    fn carried_on(&self, view: &View, name: &str) -> Result<Option<WorldRecord>> {
        let ledger = view.unmasked_ledger();
        let Some(record @ WorldRecord { last_write: Some(write), .. }) = self.intact(name) else {
            return Ok(None);
        };
        if view.session.role.is_some() || !is_own(ledger, name, record)? {
            return Ok(None);
        }
        let exported = record.ledger.or_else(|| {
            let read = || ExportedLedgers::read(&self.folder, Worlds::All);
            self.exported.get_or_init(read).tally(name, record)
        });
        let is_same = exported == Some(ledger.tallies()?.up_to(*write));
        Ok(is_same.then(|| WorldRecord { ledger: exported, ..record.clone() }))
    }

    fn intact(&self, name: &str) -> Option<&WorldRecord> {
        self.previous.get(name).filter(|it| self.broken.range(it.ledger_from..).next().is_none())
    }

    /// The export of a world that is just as the last snapshot has it, from the export `token`.
    pub fn unchanged(&self, name: &str, token: &str) -> Option<Exported> {
        let last =
            self.intact(name).filter(|it| it.snapshot + 1 == self.number && it.token == token)?;
        let record =
            WorldRecord { snapshot: self.number, after_write: last.last_write?, ..last.clone() };
        Some(Exported { record, keeper: None })
    }
}

/// Where a world notes the last write of a role's export, which the role must not learn.
pub(super) fn masked_write_key(token: &str) -> String {
    format!("export_write:{token}")
}
