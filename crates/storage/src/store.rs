//! Opening a world file.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::{Error, FORMAT_VERSION, Result, Transaction, migrations, private};

/// Long enough to queue behind another process's large ingest.
pub(crate) const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Debug)]
pub struct Store {
    pub(crate) connection: Connection,
}

impl Store {
    /// Opens a world that exists, and never creates one.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Err(Error::NoWorld(path.to_owned()));
        }
        let connection = connect(path)?;
        match migrations::version(&connection, path)? {
            0 => Err(Error::NoWorld(path.to_owned())),
            version => Self::ready(connection, path, version),
        }
    }

    pub fn open_or_create(path: &Path) -> Result<Self> {
        if !path.exists() {
            // SQLite gives the journal the permissions of this file.
            private::file(path)?;
        }
        let connection = connect(path)?;
        let version = migrations::version(&connection, path)?;
        if version == 0 {
            enter_wal_mode(&connection)?;
        }
        Self::ready(connection, path, version)
    }

    pub fn in_memory() -> Result<Self> {
        Self::ready(Connection::open_in_memory()?, Path::new(":memory:"), 0)
    }

    /// Takes a world back to an older format version. Opening it again upgrades it again.
    pub fn roll_back(path: &Path, version: u32) -> Result<()> {
        migrations::roll_back(&Self::open(path)?.connection, path, version)
    }

    fn ready(connection: Connection, path: &Path, version: u32) -> Result<Self> {
        // FULL, because a write that was acknowledged must survive a power cut too.
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;
             PRAGMA cache_size = -262144; PRAGMA temp_store = MEMORY;",
        )?;
        connection.set_prepared_statement_cache_capacity(64);
        if version < FORMAT_VERSION {
            migrations::upgrade(&connection, path)?;
        }
        Ok(Self { connection })
    }

    /// One consistent moment. Inside another transaction, it is that one's moment.
    pub fn read(&self) -> Result<Transaction<'_>> {
        Transaction::begin(&self.connection, self.connection.is_autocommit().then_some("BEGIN"))
    }

    /// Waits for its turn to write. Nothing is kept unless it is committed.
    pub fn write(&self) -> Result<Transaction<'_>> {
        Transaction::begin(&self.connection, Some("BEGIN IMMEDIATE"))
    }
}

fn connect(path: &Path) -> Result<Connection> {
    if path.is_dir() {
        return Err(Error::NotAWorld(path.to_owned()));
    }
    // With a folder in front, names such as `:memory:` and `file:x` are only file names.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(Path::new(".").join(path), flags)?;
    connection.busy_timeout(PATIENCE)?;
    Ok(connection)
}

/// SQLite does not wait for the lock that this needs, so processes racing to create a world retry.
fn enter_wal_mode(connection: &Connection) -> Result<()> {
    let mut tries_left = 1000;
    loop {
        match connection.execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL") {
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
