//! Cleaning the files that still hold the bytes of what the ledger has lost.

use std::path::{Path, PathBuf};

use lifeworld_core::Name;
use lifeworld_kernel::write::Writer;
use lifeworld_storage::Transaction;
use lifeworld_storage::snapshot::LockedFolder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Erase;
use super::mentions::Mentions;
use crate::history::{self, Found, Rewrite};
use crate::{Error, ErrorKind, Result, World};

/// The key of [`Pending`] among the world's notes about itself.
const PENDING: &str = "erasure_pending";

/// A file or folder that may still hold erased content.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Unreached {
    pub path: PathBuf,
    pub reason: String,
}

impl Unreached {
    pub(crate) fn new(path: &Path, reason: impl ToString) -> Self {
        Self { path: path.to_owned(), reason: reason.to_string() }
    }
}

/// What an erasure is of, while that is still known: its request and the entity's names.
type Target<'a> = Option<(&'a Erase, &'a [String])>;

#[derive(Default, Serialize, Deserialize)]
struct Pending {
    /// Of the last erasure, so that a sweep for an earlier one crosses nothing off for it.
    write: i64,
    world_file: bool,
    folders: Vec<PathBuf>,
}

impl Pending {
    fn read(ledger: &Transaction) -> Result<Self> {
        let Some(json) = ledger.meta(PENDING)? else { return Ok(Self::default()) };
        // Doing it all again is always safe.
        serde_json::from_str(&json).or_else(|_| Self::everything(ledger, 0))
    }

    fn everything(ledger: &Transaction, write: i64) -> Result<Self> {
        let folders = ledger.noted_folders()?.into_iter().map(|it| it.path).collect();
        Ok(Self { write, world_file: true, folders })
    }

    fn store(&self, ledger: &Transaction) -> Result<()> {
        Ok(ledger.set_meta(PENDING, &serde_json::to_string(self).map_err(Error::input)?)?)
    }
}

/// In the erasure's own transaction, so that no crash can come between the two.
pub(super) fn schedule(writer: &Writer) -> Result<()> {
    for folder in history::neighbours(writer.session) {
        history::note(writer.session, &writer.ledger, &folder)?;
    }
    Pending::everything(&writer.ledger, writer.recorded.write)?.store(&writer.ledger)
}

pub(crate) fn unfinished(session: &lifeworld_kernel::Session) -> Result<Vec<PathBuf>> {
    let Pending { world_file, folders, .. } = Pending::read(&session.store.read()?)?;
    Ok(world_file.then(|| session.store.path().to_owned()).into_iter().chain(folders).collect())
}

impl World {
    /// The files and folders that an erasure has yet to clean.
    pub fn unfinished_erasure(&self) -> Result<Vec<PathBuf>> {
        self.require_owner("erase")?;
        unfinished(&self.session)
    }

    /// Finishes the erasures that were cut short, and returns what it still cannot reach.
    pub fn resume_erasure(&self) -> Result<Vec<Unreached>> {
        self.require_owner("erase")?;
        self.sweep(None)
    }

    pub(super) fn sweep(&self, target: Target) -> Result<Vec<Unreached>> {
        let Pending { write, world_file, folders } = Pending::read(&self.session.store.read()?)?;
        let mut unreached = Vec::new();
        let mut settle = |path: &Path, outcome: Result<()>, cross_off: &dyn Fn(&mut Pending)| {
            let crossed_off = outcome.and_then(|()| {
                self.update_pending(|it| {
                    if it.write == write {
                        cross_off(it)
                    }
                })
            });
            unreached.extend(crossed_off.err().map(|error| Unreached::new(path, error)));
        };
        if world_file {
            self.session.report("rewriting the world file", 0.0);
            settle(self.session.store.path(), self.scrub(), &|pending| pending.world_file = false);
        }
        for (index, folder) in folders.iter().enumerate() {
            self.session.report("rewriting history", index as f64 / folders.len() as f64);
            settle(folder, self.clean_folder(folder, target), &|pending| {
                pending.folders.retain(|it| it != folder)
            });
        }
        Ok(unreached)
    }

    /// Tells the world of a moved or copied folder of its history, for
    /// [`Self::resume_erasure`] to clean and later erasures to follow.
    pub fn add_snapshot_folder(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.require_owner("erase")?;
        let folder = history::resolved(folder.as_ref());
        if !folder.is_dir() {
            return Err(Error::not_found(format!("there is no folder {}", folder.display())));
        }
        match history::inspect(&self.session, &folder)? {
            Found::Orphaned { .. } => drop(crate::History::open(&folder)?.adopt(self)?),
            Found::Originals { original, .. } => {
                return Err(Error::input(format!(
                    "{} is the history of {}, and this world is a copy of that; erase there",
                    folder.display(),
                    original.display()
                )));
            }
            Found::Unused(_) => {
                return Err(Error::not_found(format!(
                    "{} holds no snapshot of this world",
                    folder.display()
                )));
            }
            Found::Kept(..) | Found::Missing => {}
        }
        self.write(|writer| {
            history::note(&self.session, &writer.ledger, &folder)?;
            let mut pending = Pending::read(&writer.ledger)?;
            pending.folders.retain(|it| *it != folder);
            pending.folders.push(folder.clone());
            pending.store(&writer.ledger)
        })
    }

    /// Stops erasures from looking for a folder of history that is gone for good.
    pub fn forget_snapshot_folder(&self, folder: impl AsRef<Path>) -> Result<()> {
        self.require_owner("erase")?;
        let folder = folder.as_ref();
        self.write(|writer| {
            let forgotten = history::forget(&self.session, &writer.ledger, folder)?;
            if forgotten.is_empty() {
                return Err(Error::not_found(format!(
                    "this world knows of no history at {}",
                    folder.display()
                )));
            }
            let mut pending = Pending::read(&writer.ledger)?;
            pending.folders.retain(|it| forgotten.iter().all(|noted| noted.path != *it));
            pending.store(&writer.ledger)
        })
    }

    fn scrub(&self) -> Result<()> {
        crate::history::remove_partial_backups(&self.session)?;
        let in_use = "another program is in the middle of reading it, and keeps its old pages; let that finish or close it";
        if self.session.store.scrub()? {
            Ok(())
        } else {
            Err(Error::new(ErrorKind::Storage, in_use))
        }
    }

    fn clean_folder(&self, noted_as: &Path, target: Target) -> Result<()> {
        let notes = self.session.store.read()?.noted_folders()?;
        let Some(noted) = notes.iter().find(|it| it.path == noted_as) else { return Ok(()) };
        let erase = target.map(|(request, names)| {
            move |fork: &World| super::forks::erase_in(fork, request, names)
        });
        let names = target.iter().flat_map(|it| it.1).map(|name| Name::trusted(name.as_str()));
        let names = Mentions::new(&Vec::from_iter(names));
        let mentions = |text: &str| names.in_text(text);
        let which = Rewrite::Erased(
            erase.as_ref().map(|erase| history::Target { erase, mentions: &mentions }),
        );
        match history::find(&self.session, noted)? {
            Found::Kept(folder, names) => {
                names.iter().try_for_each(|name| history::rewrite(self, &folder, name, &which))
            }
            // A first snapshot that was cut short may have left files.
            Found::Unused(folder) => Ok(LockedFolder::lock(&folder)?.tidy()?),
            other => other.out_of_reach().map_or(Ok(()), |reason| Err(Error::not_found(reason))),
        }
    }

    fn update_pending(&self, change: impl FnOnce(&mut Pending)) -> Result<()> {
        self.write(|writer| {
            let mut pending = Pending::read(&writer.ledger)?;
            change(&mut pending);
            pending.store(&writer.ledger)
        })
    }
}
