//! Holding the ledger that a folder has against the world's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use lifeworld_kernel::Session;
use lifeworld_storage::damaged_parquet_files;
use lifeworld_storage::snapshot::{
    Listing, Manifest, Tally, WorldRecord, Worlds, read_table, stored_rows,
};

use super::ledger_tables::Row;
use super::locate::is_own;
use super::{Found, Rewrite, find, rewrite};
use crate::{Error, Result, World};

/// The snapshots in which a table that is read across snapshots lacks rows or cannot be opened.
pub(super) fn broken_snapshots(folder: &Path) -> Result<BTreeSet<u64>> {
    let mut broken = BTreeSet::new();
    for number in Manifest::numbers(folder)? {
        let Listing { format_version, tables } = Listing::read(folder, number)?;
        let mut tables = tables.iter().filter(|it| !Manifest::holds_whole(format_version, it.0));
        if tables.any(|(table, &rows)| stored_rows(folder, table, number).ok() != Some(rows)) {
            broken.insert(number);
        }
    }
    Ok(broken)
}

/// The tallies of the ledger's rows as the Parquet files have them.
#[derive(Default)]
pub(super) struct ExportedLedgers {
    by_world: BTreeMap<String, BTreeMap<u64, Tally>>,
    unreadable: BTreeSet<u64>,
}

impl ExportedLedgers {
    pub fn read(folder: &Path, worlds: Worlds) -> Self {
        let mut ledgers = Self::default();
        for number in Manifest::numbers(folder).unwrap_or_default() {
            for table in ["claims", "retractions", "entries"] {
                let outcome = read_table(folder, table, number, worlds, |part| {
                    for (name, rows) in part.by_world() {
                        // A claim's id stands for it in a tally, and may no longer be its hash.
                        let is_altered = |cells| Row::new(cells).claim().is_none();
                        if table == "claims" && rows.to_table().rows().any(is_altered) {
                            continue;
                        }
                        let own = ledgers.by_world.entry(name.to_owned()).or_default();
                        *own.entry(number).or_default() += Tally::of(&rows);
                    }
                    Result::<(), Error>::Ok(())
                });
                ledgers.unreadable.extend(outcome.is_err().then_some(number));
            }
        }
        ledgers
    }

    /// Of all that a restore to `record` reads. None if that cannot be read.
    pub fn tally(&self, name: &str, record: &WorldRecord) -> Option<Tally> {
        let (range, mut tally) = (record.ledger_from..=record.snapshot, Tally::default());
        let own = self.by_world.get(name).into_iter().flatten();
        own.filter(|it| range.contains(it.0)).for_each(|it| tally += *it.1);
        (!self.unreadable.iter().any(|it| range.contains(it))).then_some(tally)
    }
}

/// The first snapshot from which a restore would not give the world's ledger.
struct Mismatch {
    snapshot: u64,
    /// The folder has more rows, so it may be the world that lost some.
    is_ahead: bool,
}

fn mismatch(session: &Session, folder: &Path, name: &str) -> Result<Option<Mismatch>> {
    let Some(last) = Manifest::latest(folder)?.and_then(|mut it| it.worlds.remove(name)) else {
        return Ok(None);
    };
    let ledger = session.store.read()?;
    let (own, exported) = (ledger.tallies()?, ExportedLedgers::read(folder, Worlds::Only(name)));
    for snapshot in last.ledger_from..=last.snapshot {
        let record = Manifest::read(folder, snapshot)?.worlds.remove(name);
        let Some(record) = record.filter(|it| it.snapshot == snapshot) else { continue };
        let expected = match record.last_write {
            Some(write) if is_own(&ledger, name, &record)? => Some(own.up_to(write)),
            _ => record.ledger,
        };
        let found = exported.tally(name, &record);
        if let Some(expected) = expected.filter(|&it| found != Some(it)) {
            let is_ahead = found.is_some_and(|it| it.rows > expected.rows);
            return Ok(Some(Mismatch { snapshot, is_ahead }));
        }
    }
    Ok(None)
}

/// What is wrong with the folders that the world keeps.
pub(crate) fn faults(session: &Session) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    for noted in session.store.read()?.noted_folders()? {
        let (folder, names) = match find(session, &noted) {
            Ok(Found::Kept(folder, names)) => (folder, names),
            Ok(Found::Originals { .. } | Found::Unused(_)) => continue,
            Ok(other) => {
                let reason = other.out_of_reach().unwrap_or_default();
                problems.push(format!("{}: {reason}", noted.path.display()));
                continue;
            }
            Err(error) => {
                problems.push(error.to_string());
                continue;
            }
        };
        let damaged = damaged_parquet_files(&folder)?;
        problems.extend(
            damaged.iter().map(|(path, cause)| format!("{} is damaged: {cause}", path.display())),
        );
        for name in names.iter().filter(|_| damaged.is_empty()) {
            if let Some(Mismatch { snapshot, is_ahead }) = mismatch(session, &folder, name)? {
                let how = if is_ahead {
                    "has rows that the world lacks"
                } else {
                    "lacks rows of the world's ledger"
                };
                problems.push(format!("snapshot {snapshot} in {} {how}", folder.display()));
            }
        }
    }
    problems.dedup();
    Ok(problems)
}

/// Writes the snapshots again that are damaged or lack rows. It takes no row out of a history.
pub(crate) fn heal(world: &World) -> Result<()> {
    let session = &world.session;
    let notes = session.store.read()?.noted_folders()?;
    for noted in notes {
        let Ok(Found::Kept(folder, names)) = find(session, &noted) else { continue };
        let mut snapshots = broken_snapshots(&folder)?;
        snapshots.extend(damaged_parquet_files(&folder)?.iter().filter_map(|(path, _)| {
            path.parent()?.file_name()?.to_str()?.strip_prefix("snapshot=")?.parse::<u64>().ok()
        }));
        for name in &names {
            let found = mismatch(session, &folder, name)?;
            if found.as_ref().is_none_or(|it| !it.is_ahead) {
                let snapshots = snapshots.iter().copied().chain(found.map(|it| it.snapshot));
                // What cannot be healed is still found by the check that follows.
                let _ = rewrite(world, &folder, name, &Rewrite::Damaged(snapshots.collect()));
            }
        }
    }
    Ok(())
}
