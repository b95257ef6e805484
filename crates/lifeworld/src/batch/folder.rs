//! A folder of world files, and what batches note in it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use lifeworld_core::{Digest, Name, Time, spelling};
use lifeworld_storage::Store;
use lifeworld_storage::snapshot::{read_json, write_json};
use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher24;

use super::Batch;
use super::histories::Histories;
use super::keys::bare_number;
use super::route::{escape, unescape};
use crate::{Error, ErrorKind, Result};

const PROGRESS: &str = ".batch.json";
const ERASED: &str = ".erased.json";
const HISTORIES: &str = ".histories.json";

impl Batch {
    /// The file of the world `name` in a folder of worlds. No name leads out of the folder.
    pub fn world_file(folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{}.db", escape(name)))
    }

    /// Whether the world `name` was erased from a folder of worlds, and not readmitted.
    pub fn is_erased(folder: &Path, name: &str) -> Result<bool> {
        Ok(read_json::<ErasedNames>(&folder.join(ERASED))?.is_some_and(|it| it.has(name)))
    }
}

pub(super) fn world_names(folder: &Path) -> Result<BTreeSet<Name>> {
    let unreadable = |cause| Error::input(format!("{}: {cause}", folder.display()));
    let mut names = BTreeSet::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        let name = path
            .file_name()
            .and_then(|name| Name::new(&unescape(name.to_str()?.strip_suffix(".db")?)).ok());
        names.extend(name.filter(|name| Batch::world_file(folder, name) == path));
    }
    Ok(names)
}

/// Locked against other batches, before any folder of history is.
pub(super) struct WorldsFolder {
    pub path: PathBuf,
    _lock: File,
}

/// What spares a night its work. Losing it costs only time.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// Digests of the stamps of the files whose rows are all in their worlds.
    pub files: BTreeSet<i64>,
    pub worlds: BTreeMap<String, Settled>,
    /// Those that failed on the last night. A new one has no file, and can be erased all the same.
    #[serde(default)]
    pub failed: BTreeSet<String>,
}

/// A world as a night left it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Settled {
    /// Of its export.
    pub token: String,
    /// Of its file. None if that cannot tell whether the world has changed.
    pub stamp: Option<i64>,
    /// A digest of the run's rules, workspace, ontology and folder of history.
    pub settings: i64,
    /// Its tables stay as they are from the one to the other.
    pub quiet: (Time, Time),
    pub last_changed: Time,
    pub facts: usize,
    pub conflicts: usize,
}

/// The names of the worlds that were erased, as keyed digests.
#[derive(Serialize, Deserialize)]
pub(super) struct ErasedNames {
    key: [u8; 16],
    digests: BTreeSet<u64>,
    /// For those of names such as `007`, that of the bare number.
    #[serde(default)]
    padded: BTreeMap<u64, u64>,
}

impl ErasedNames {
    pub fn digest(&self, name: &str) -> u64 {
        SipHasher24::new_with_key(&self.key).hash(spelling::without_fraction(name).as_bytes())
    }

    pub fn is_empty(&self) -> bool {
        self.digests.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.digests.contains(&self.digest(name))
    }

    /// Whether a name was erased that is `number` in some spelling.
    pub fn has_number(&self, number: &str) -> bool {
        let digest = self.digest(number);
        self.digests.contains(&digest) || self.padded.values().any(|it| *it == digest)
    }

    pub fn add(&mut self, name: &str) {
        let (own, bare) = (self.digest(name), self.digest(&bare_number(name)));
        self.digests.insert(own);
        self.padded.extend((own != bare).then_some((own, bare)));
    }

    /// False if it was not there.
    pub fn remove(&mut self, name: &str) -> bool {
        self.padded.remove(&self.digest(name));
        self.digests.remove(&self.digest(name))
    }
}

impl WorldsFolder {
    /// Creates the folder if need be, and waits for any other batch to finish.
    pub fn lock(path: &Path) -> Result<Self> {
        lifeworld_storage::private::folder(path)?;
        // Not `.lock`, since one folder may hold both the worlds and their history.
        let lock = lifeworld_storage::snapshot::lock_file(&path.join(".batch.lock"))?;
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    pub fn file(&self, world: &str) -> PathBuf {
        Batch::world_file(&self.path, world)
    }

    pub fn progress(&self) -> Progress {
        read_json(&self.path.join(PROGRESS)).ok().flatten().unwrap_or_default()
    }

    pub fn keep_progress(&self, progress: &Progress) -> Result<()> {
        Ok(write_json(&self.path.join(PROGRESS), progress)?)
    }

    pub fn erased(&self) -> Result<ErasedNames> {
        match read_json(&self.path.join(ERASED))? {
            Some(erased) => Ok(erased),
            None => Ok(ErasedNames {
                key: Store::in_memory()?.read()?.random_key()?,
                digests: BTreeSet::new(),
                padded: BTreeMap::new(),
            }),
        }
    }

    pub fn keep_erased(&self, erased: &ErasedNames) -> Result<()> {
        Ok(write_json(&self.path.join(ERASED), erased)?)
    }

    pub fn histories(&self) -> Result<Histories> {
        Ok(read_json(&self.path.join(HISTORIES))?.unwrap_or_default())
    }

    pub fn keep_histories(&self, histories: &Histories) -> Result<()> {
        Ok(write_json(&self.path.join(HISTORIES), histories)?)
    }

    /// None while its log has writes, which the file does not show.
    pub fn stamp(&self, world: &str) -> Option<i64> {
        let file = self.file(world);
        let has_log = file.with_extension("db-wal").metadata().is_ok_and(|log| log.len() > 0);
        stamp(&file).filter(|_| !has_log).map(|it| it.0.finish())
    }
}

/// Changes with a file's content. None for one so new that it could change again unnoticed,
/// within the same tick of the file system's clock.
pub(super) fn input_stamp(path: &Path) -> Option<Digest> {
    let (digest, modified) = stamp(path)?;
    let tick = Duration::from_millis(if modified.subsec_nanos() == 0 { 2000 } else { 20 });
    let is_settled = SystemTime::UNIX_EPOCH.elapsed().ok()?.abs_diff(modified) > tick;
    is_settled.then(|| digest.text(&crate::history::resolved(path).to_string_lossy()))
}

fn stamp(path: &Path) -> Option<(Digest, Duration)> {
    let file = path.metadata().ok().filter(|it| it.is_file())?;
    let modified = file.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    let digest = Digest::default().number(file.len() as i64).number(modified.as_nanos() as i64);
    // Tools that copy files set the time of modification, but cannot set these.
    #[cfg(unix)]
    let digest = {
        use std::os::unix::fs::MetadataExt;
        digest.number(file.ino() as i64).number(file.ctime()).number(file.ctime_nsec())
    };
    Some((digest, modified))
}

pub(super) fn failed(path: &Path, cause: std::io::Error) -> Error {
    Error::new(ErrorKind::Storage, format!("{}: {cause}", path.display()))
}
