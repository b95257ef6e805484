//! Opening a world file.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::backup::Backup;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::discard::unless_discarded;
use crate::error::At;
use crate::log::{self, Files};
use crate::{Error, FORMAT_VERSION, Result, Transaction, migrations, private};

/// Long enough to queue behind another process's large ingest.
pub(crate) const PATIENCE: Duration = Duration::from_secs(600);

/// No SQLite file is shorter, and SQLite would take one of a single byte for a blank.
const SMALLEST_DATABASE: u64 = 512;

#[derive(Debug)]
pub struct Store {
    pub(crate) connection: Connection,
    /// As it was given, for messages.
    pub(crate) path: PathBuf,
    /// None in memory.
    pub(crate) files: Option<Files>,
    /// Set once the file is found to have moved, to the copy of it that was then made, if any.
    pub(crate) moved: OnceCell<Option<PathBuf>>,
    /// Why it could be opened only for reading.
    unwritable: Option<&'static str>,
    is_frozen: bool,
}

pub(crate) struct Opened {
    pub connection: Connection,
    /// The file's format version.
    version: u32,
    unwritable: Option<&'static str>,
    is_unlocked: bool,
}

impl Store {
    /// Opens a world that exists, and never creates one.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.try_exists().at(path)? {
            return Err(Error::NoWorld(path.to_owned()));
        }
        match unless_discarded(path, connect)? {
            None | Some(Opened { version: 0, .. }) => Err(Error::NoWorld(path.to_owned())),
            Some(opened) => Self::ready(opened, path),
        }
    }

    pub fn open_or_create(path: &Path) -> Result<Self> {
        if !path.metadata().is_ok_and(|file| file.len() > 0) {
            // Closing a file drops every lock that the process has on it, so no other thread may
            // find this one and lock it while it is still open here.
            static CREATING: Mutex<()> = Mutex::new(());
            let _turn = CREATING.lock();
            // SQLite gives the log the permissions of this file.
            log::with_no_log(path, || (!path.exists()).then(|| private::file(path)).transpose())?;
        }
        let Some(opened) = unless_discarded(path, connect)? else {
            return Self::open_or_create(path);
        };
        if opened.version == 0 {
            enter_wal_mode(&opened.connection)?;
        }
        Self::ready(opened, path)
    }

    /// Absolute and without links as of its opening, whatever the working folder has become since.
    pub fn path(&self) -> &Path {
        self.files.as_ref().map_or(&self.path, |files| &files.path)
    }

    pub fn in_memory() -> Result<Self> {
        Self::new(Connection::open_in_memory()?, Path::new(":memory:"), 0)
    }

    fn ready(opened: Opened, path: &Path) -> Result<Self> {
        let Opened { mut connection, version, unwritable, is_unlocked } = opened;
        if unwritable.is_some() && version < FORMAT_VERSION {
            // An older file must be upgraded to be read, so a copy of it is.
            let mut copy = Connection::open_in_memory()?;
            Backup::new(&connection, &mut copy)?.step(-1)?;
            connection = copy;
        }
        let mut store = Self::new(connection, path, version)?;
        (store.files, store.unwritable) = (Some(Files::at(path, is_unlocked)), unwritable);
        Ok(store)
    }

    fn new(connection: Connection, path: &Path, version: u32) -> Result<Self> {
        // FULL, because a write that was acknowledged must survive a power cut too. On macOS,
        // only `fullfsync` gets it past the drive's own cache.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;
             PRAGMA fullfsync = ON; PRAGMA cache_size = -65536; PRAGMA temp_store = MEMORY;",
        )?;
        // Otherwise a partial index has a statement parsed again for every value that is bound.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(64);
        if version < FORMAT_VERSION {
            migrations::upgrade(&connection, path)?;
        }
        let (path, moved) = (path.to_owned(), OnceCell::new());
        Ok(Self { connection, path, files: None, moved, unwritable: None, is_frozen: false })
    }

    /// One consistent moment. Inside another transaction, it is that one's moment.
    pub fn read(&self) -> Result<Transaction<'_>> {
        if !self.connection.is_autocommit() {
            return Transaction::begin(&self.connection, None);
        }
        self.check_files()?;
        Transaction::begin(&self.connection, Some("BEGIN"))
    }

    /// Refuses writes from here on, for a copy in which they would be lost.
    pub fn freeze(&mut self) {
        self.is_frozen = true;
    }

    /// Waits for its turn to write. Nothing is kept unless it is committed.
    pub fn write(&self) -> Result<Transaction<'_>> {
        if self.is_frozen {
            return Err(Error::Frozen);
        }
        if let Some(cause) = self.unwritable {
            return Err(Error::Unwritable { path: self.path.clone(), cause });
        }
        self.check_files()?;
        Transaction::begin(&self.connection, Some("BEGIN IMMEDIATE"))
    }

    pub(crate) fn can_write(&self) -> bool {
        self.unwritable.is_none()
    }
}

pub(crate) fn connect(path: &Path) -> Result<Opened> {
    let file = path.metadata().at(path)?;
    if !file.is_file() || (1..SMALLEST_DATABASE).contains(&file.len()) {
        return Err(Error::NotAWorld(path.to_owned()));
    }
    let open = |name: &Path, flags| {
        let connection =
            Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
        connection.busy_timeout(PATIENCE)?;
        Result::<_>::Ok(connection)
    };
    let opened = |connection: Connection, unwritable, is_unlocked| {
        let version = migrations::version(&connection, path)?;
        Ok(Opened { connection, version, unwritable, is_unlocked })
    };
    // With a folder in front, names such as `:memory:` and `file:x` are only file names.
    let usual = || open(&Path::new(".").join(path), OpenFlags::SQLITE_OPEN_READ_WRITE);
    let connection = usual()?;
    let is_read_only = connection.is_readonly(rusqlite::MAIN_DB)?;
    // Even a reader makes a log and its index. Those of a read-only file would be read-only too,
    // and stay behind to block later writes.
    let cause = if is_read_only && !log::log_of(path).exists() {
        NOT_ALLOWED
    } else {
        match opened(connection, is_read_only.then_some(NOT_ALLOWED), false) {
            Err(Error::Sqlite { cause }) => why_no_log(&cause).ok_or(cause)?,
            outcome => return outcome,
        }
    };
    if log::has_writes(path) {
        // A connection that has the file to itself keeps the log's index in memory.
        let connection = usual()?;
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        return opened(connection, Some(cause), false);
    }
    // Nobody else has the world open, so the file alone is the whole of it.
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    opened(open(Path::new(&immutable_uri(path)?), flags)?, Some(cause), true)
}

const NOT_ALLOWED: &str = "check that you may write to it and to its folder";
const NO_SPACE: &str = "free some space on its disk and run the command again";

/// What to do about a failure to set the log up. None for any other failure.
fn why_no_log(cause: &rusqlite::Error) -> Option<&'static str> {
    use rusqlite::ffi::{SQLITE_IOERR_SHMOPEN, SQLITE_IOERR_SHMSIZE};
    let cause = cause.sqlite_error()?;
    match (cause.code, cause.extended_code.get()) {
        (ErrorCode::ReadOnly | ErrorCode::CannotOpen, _) => Some(NOT_ALLOWED),
        (ErrorCode::DiskFull, _) | (_, SQLITE_IOERR_SHMOPEN | SQLITE_IOERR_SHMSIZE) => {
            Some(NO_SPACE)
        }
        _ => None,
    }
}

fn immutable_uri(path: &Path) -> Result<String> {
    let absolute = std::path::absolute(path).at(path)?;
    let escaped: String =
        absolute.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Ok(format!("file:{escaped}?immutable=1"))
}

/// SQLite does not wait for the lock that this needs, so processes racing to create a world retry.
pub(crate) fn enter_wal_mode(connection: &Connection) -> Result<()> {
    let mut tries_left = 1000;
    loop {
        match connection.execute_batch("PRAGMA page_size = 4096; PRAGMA journal_mode = WAL") {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && tries_left > 0 =>
            {
                tries_left -= 1;
                std::thread::sleep(Duration::from_millis(10));
            }
            outcome => return Ok(outcome?),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_read_creates_nothing() {
        let folder = tempfile::tempdir().unwrap();
        assert!(matches!(Store::open(&folder.path().join("w.db")), Err(Error::NoWorld(_))));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_new_world_is_private_and_in_wal_mode() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.db");
        drop(Store::open_or_create(&path).unwrap());
        let store = Store::open(&path).unwrap();
        let mode: String =
            store.connection.query_row("PRAGMA journal_mode", [], |row| row.get(0)).unwrap();
        assert_eq!(mode, "wal");
        let flushes = "SELECT * FROM pragma_fullfsync, pragma_synchronous";
        let flushes = store.connection.query_row(flushes, [], |row| Ok((row.get(0)?, row.get(1)?)));
        assert_eq!(flushes.unwrap(), (true, 2));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    }

    #[test]
    fn a_newer_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.db");
        Store::open_or_create(&path)
            .unwrap()
            .connection
            .pragma_update(None, "user_version", 99)
            .unwrap();
        assert!(matches!(Store::open_or_create(&path), Err(Error::Newer { found: 99, .. })));
    }

    #[test]
    fn other_files_are_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let (text, database) = (folder.path().join("notes.txt"), folder.path().join("other.db"));
        fs::write(&text, "a shopping list, long enough to be mistaken for a header".repeat(9))
            .unwrap();
        Connection::open(&database).unwrap().execute_batch("CREATE TABLE t(x)").unwrap();
        for path in [text, database] {
            let before = fs::read(&path).unwrap();
            assert!(matches!(Store::open_or_create(&path), Err(Error::NotAWorld(_))));
            assert_eq!(fs::read(&path).unwrap(), before);
        }
    }
}
