//! The nightly run over a folder of world files.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use lifeworld_core::{Digest, Ontology};
use lifeworld_storage::Store;
use lifeworld_storage::snapshot::Part;

use super::folder::{Progress, Settled, WorldsFolder, input_stamp, world_names};
use super::keys::WorldKeys;
use super::route::{NO_WORLD, Routed, expand};
use super::{Batch, BatchReport, WorldOutcome, side_by_side};
use crate::history::{Carrier, Exported, Given, Publication, resolved};
use crate::{Error, Ingested, Input, Result, World};

/// What one run knows.
struct Night<'a> {
    batch: &'a Batch,
    folder: &'a WorldsFolder,
    routed: &'a Routed<'a>,
    publication: &'a Publication,
    settled: &'a BTreeMap<String, Settled>,
    settings: i64,
    /// Whether the last snapshot can give the rows of quiet worlds.
    can_carry: bool,
    /// By their hashes, so that few quiet worlds are opened for theirs.
    ontologies: Mutex<HashMap<String, Arc<Ontology>>>,
}

/// One world's share of a night.
struct Done {
    outcome: WorldOutcome,
    exported: Exported,
    settled: Settled,
    rows: Rows,
}

enum Rows {
    Derived(Vec<Part>),
    /// Those of the last snapshot, with facts weighed by this.
    Carried(Arc<Ontology>),
}

impl Batch {
    /// Adds each row to its world in the folder `worlds`, and writes every world there as one
    /// snapshot. Only those are consolidated that have changed, or in which something falls due.
    /// Files that an earlier run has read are skipped. A world that fails is reported and left out.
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
        let mut report = BatchReport::default();
        let model = self.model(&mut report)?;
        let inputs = expand(inputs.into_iter().collect())?;
        let folder = WorldsFolder::lock(worlds.as_ref())?;
        let (erased, mut before) = (folder.erased()?, folder.progress());
        if before.worlds.iter().any(|(name, settled)| has_lost_writes(&folder, name, settled)) {
            before.files.clear();
        }
        let (inputs, stamps, mut files) = self.unread(inputs, &before.files, &mut report);
        let mut names = world_names(&folder.path)?;
        let keys = WorldKeys(names.clone().into());
        let existing = Some((folder.path.as_path(), &keys));
        let mut routed = Routed::read(self, inputs, &model, existing, &mut report.warnings)?;
        routed.unreadable.extend(keys.ambiguous(routed.spill.worlds(), &erased));

        names.extend(routed.spill.worlds().cloned());
        let barred = Vec::from_iter(names.extract_if(.., |name| erased.has(name)));
        report.warnings.extend((!barred.is_empty()).then(|| {
            let count = barred.len();
            format!(
                "erased worlds whose rows were left out: {count}; --readmit NAME lets one back in"
            )
        }));
        let is_back = Error::input(
            "it was erased, and has a file again; pass its name to --erase-world or --readmit",
        );
        let back = barred.iter().filter(|name| folder.file(name).exists());
        report.worlds.extend(back.map(|name| WorldOutcome::failed(name, &is_back)));
        if names.remove(NO_WORLD) {
            report.worlds.push(routed.strays()?);
        }

        let (names, mut settled) = (Vec::from_iter(names), BTreeMap::new());
        let (snapshots, mut histories) = (snapshots.as_ref(), folder.histories()?);
        let settings = self.settings(&model, snapshots)?;
        let left = super::erase::finish_in(snapshots, &folder, &erased, &histories)?;
        report.warnings.extend((left > 0).then(|| {
            format!(
                "erased worlds that were still in {}, and now are not: {left}",
                snapshots.display()
            )
        }));
        let ((), snapshot) =
            Publication::publish(&model, &self.rules, snapshots, |publication, draft| {
                draft.mark_as_batch();
                let mut carrier =
                    (!before.worlds.is_empty()).then(|| Carrier::new(publication)).flatten();
                let night = Night {
                    batch: self,
                    folder: &folder,
                    routed: &routed,
                    publication,
                    settled: &before.worlds,
                    settings,
                    can_carry: carrier.is_some(),
                    ontologies: Mutex::default(),
                };
                side_by_side::run(
                    &names,
                    |name| {
                        routed.spill.bytes(name)
                            + folder.file(name).metadata().map_or(0, |file| file.len() / 8)
                    },
                    |name| (name.clone(), night.one_world(name)),
                    |(name, done)| {
                        report.worlds.push(match done {
                            Ok(done) => {
                                let parts = match (done.rows, &mut carrier) {
                                    (Rows::Carried(ontology), Some(last)) => {
                                        last.take(&name, &ontology)?
                                    }
                                    (Rows::Derived(parts), _) => parts,
                                    (Rows::Carried(_), None) => Vec::new(),
                                };
                                parts.iter().try_for_each(|part| draft.write(part))?;
                                draft.note(&name, done.exported);
                                settled.insert(name.to_string(), done.settled);
                                done.outcome
                            }
                            Err(error) => WorldOutcome::failed(&name, &error),
                        });
                        progress(report.worlds.len().min(names.len()), names.len());
                        Ok(())
                    },
                )
            })?;

        if let Some(snapshot) = &snapshot {
            if snapshot.number == 1 {
                histories.displace(snapshots);
            }
            histories.note(snapshots, &folder.path, None);
            folder.keep_histories(&histories)?;
        }

        let failed = report.worlds.iter().filter(|it| !it.ok).map(|it| it.world.as_str());
        let unfinished = routed.files_to_read_again(failed.clone())?;
        let failed = failed.filter(|name| !erased.has(name)).map(str::to_owned).collect();
        let stamps = stamps
            .into_iter()
            .enumerate()
            .filter(|(file, _)| !routed.has_shares && !unfinished.contains(file));
        files.extend(stamps.filter_map(|(_, stamp)| stamp));
        // A world that failed is not quiet, but may still turn out to have lost writes.
        let mut worlds = before.worlds;
        worlds.retain(|name, _| folder.file(name).exists());
        worlds.values_mut().for_each(|it| it.stamp = None);
        worlds.append(&mut settled);
        folder.keep_progress(&Progress { files, worlds, failed })?;
        Ok(BatchReport { snapshot, ..report })
    }

    /// The inputs that are not among those `read`, their stamps, and the stamps still worth keeping.
    fn unread(
        &self,
        inputs: Vec<Input>,
        read: &BTreeSet<i64>,
        report: &mut BatchReport,
    ) -> (Vec<Input>, Vec<Option<i64>>, BTreeSet<i64>) {
        let reading =
            serde_json::json!([self.key(), self.skip_invalid, self.dialect, self.timezone_key])
                .to_string();
        let mut kept = if inputs.is_empty() { read.clone() } else { BTreeSet::new() };
        let (mut unread, mut stamps) = (Vec::new(), Vec::new());
        for input in inputs {
            match input.file().and_then(input_stamp).map(|it| it.text(&reading).finish()) {
                Some(stamp) if read.contains(&stamp) => {
                    report.files_skipped += 1;
                    kept.insert(stamp);
                }
                stamp => {
                    unread.push(input);
                    stamps.push(stamp);
                }
            }
        }
        (unread, stamps, kept)
    }

    /// Changes with whatever of the run could change a world's tables, and with the folder of
    /// history, which a world must be opened to note.
    fn settings(&self, model: &World, history: &Path) -> Result<i64> {
        let given = Given::new(&model.session, &self.rules).to_json().to_string();
        let digest: Digest = model.view()?.setup.digest()?;
        Ok(digest
            .text(env!("CARGO_PKG_VERSION"))
            .text(&given)
            .text(&resolved(history).to_string_lossy())
            .number(self.ontology.is_some().into())
            .finish())
    }
}

impl Night<'_> {
    fn one_world(&self, name: &str) -> Result<Done> {
        let (path, now) = (self.folder.file(name), self.routed.now);
        let before = self.settled.get(name);
        let is_untouched =
            before.is_some_and(|it| it.stamp.is_some() && it.stamp == self.folder.stamp(name));
        let quiet = before
            .filter(|it| is_untouched && self.can_carry && it.settings == self.settings)
            .filter(|it| (it.quiet.0..=it.quiet.1).contains(&now))
            .and_then(|it| Some((it.clone(), self.publication.unchanged(name, &it.token)?)));
        let mut quiet = match quiet {
            Some(quiet) if !self.routed.has_input(name) => {
                return self.carried(name, quiet, (Ingested::default(), 0));
            }
            other => other,
        };

        let is_new = !path.exists();
        let mut world = World::open_or_create(&path)?;
        let last_write = |world: &World| Result::<_>::Ok(world.session.store.read()?.last_write()?);
        let written = last_write(&world)?;
        let loaded = self
            .publication
            .admit(&world, name)
            .and_then(|()| self.routed.load(name, &mut world, super::route::Fate::Kept));
        let loaded = match loaded {
            Err(error) if is_new => {
                // Left there, it would pass for an empty world the next night.
                drop(world);
                let _ = World::discard_if_blank(&path);
                return Err(error);
            }
            loaded => loaded?,
        };
        let has_changed = !is_untouched || last_write(&world)? != written;
        if let Some((mut settled, exported)) = quiet.take_if(|_| !has_changed) {
            settled.stamp = self.close(name, world, &exported);
            return self.carried(name, (settled, exported), loaded);
        }

        let (request, mut parts) = (self.batch.consolidation(), Vec::new());
        let (consolidated, exported) = self.publication.add(&world, name, &request, |part| {
            parts.push(part);
            Ok(())
        })?;
        let last_changed = before.map_or(now, |it| it.last_changed);
        // A trial that fails only makes the world due.
        let until =
            world.quiet_until(&request, now.micros() - last_changed.micros()).unwrap_or(now);
        let settled = Settled {
            token: exported.record.token.clone(),
            stamp: self.close(name, world, &exported),
            settings: self.settings,
            quiet: (now, until),
            last_changed: if has_changed { now } else { last_changed },
            facts: consolidated.facts,
            conflicts: consolidated.conflicts,
        };
        let outcome = WorldOutcome::done(name, loaded, settled.facts, settled.conflicts);
        Ok(Done { outcome, exported, settled, rows: Rows::Derived(parts) })
    }

    /// The stamp of its file, unless another program has written to it since the export.
    fn close(&self, name: &str, world: World, exported: &Exported) -> Option<i64> {
        drop(world);
        let stamp = self.folder.stamp(name);
        let last_write = Store::open(&self.folder.file(name)).ok()?.read().ok()?.last_write().ok();
        stamp.filter(|_| last_write == exported.record.last_write)
    }

    fn carried(
        &self,
        name: &str,
        (settled, exported): (Settled, Exported),
        loaded: (Ingested, usize),
    ) -> Result<Done> {
        let known = || self.ontologies.lock().unwrap_or_else(PoisonError::into_inner);
        let hash = &exported.record.ontology_hash;
        let found = known().get(hash).cloned();
        let ontology = match found {
            Some(ontology) => ontology,
            None => Arc::new(World::open(self.folder.file(name))?.view()?.setup.ontology.clone()),
        };
        known().insert(hash.clone(), ontology.clone());
        let outcome = WorldOutcome::done(name, loaded, settled.facts, settled.conflicts);
        Ok(Done {
            outcome: WorldOutcome { quiet: true, ..outcome },
            exported,
            settled,
            rows: Rows::Carried(ontology),
        })
    }
}

/// Whether its file was removed, or replaced by an older one, and so lacks rows that were read.
fn has_lost_writes(folder: &WorldsFolder, name: &str, settled: &Settled) -> bool {
    let knows_its_export = || {
        let store = Store::open(&folder.file(name)).ok()?;
        crate::history::knows_export(&store.read().ok()?, &settled.token, name).ok()
    };
    (settled.stamp.is_none() || folder.stamp(name) != settled.stamp)
        && knows_its_export() != Some(true)
}
