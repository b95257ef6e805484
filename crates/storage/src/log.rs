//! The write-ahead log, which belongs to a world file only by its name.
//!
//! Until a checkpoint, acknowledged writes are in the log alone. SQLite applies a log to whichever
//! file has the matching name, so moving, replacing or creating a file beside one needs care.

use std::cell::Cell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rusqlite::ErrorCode;

use crate::discard::inode;
use crate::store::PATIENCE;
use crate::{Error, Result, Store, Transaction};

/// For other connections to finish their reads, when this is the last chance to empty the log.
const LAST_PATIENCE: Duration = Duration::from_secs(5);

/// What a world's names led to when it was opened.
#[derive(Debug)]
pub(crate) struct Files {
    pub path: PathBuf,
    file: Option<u64>,
    log: Option<u64>,
    /// Only for a connection that takes no locks, and so cannot follow another's writes.
    modified: Option<SystemTime>,
    /// When the file had last changed, and the number of the last write, as of the last look.
    seen: Cell<(Option<SystemTime>, i64)>,
}

impl Files {
    pub(crate) fn at(path: &Path, is_unlocked: bool) -> Self {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let modified = modified(&path).filter(|_| is_unlocked);
        let (file, log) = (inode(&path), inode(&beside(&path, "-wal")));
        Self { file, log, modified, path, seen: Cell::default() }
    }

    fn has_its_log(&self) -> bool {
        self.log.is_some() && inode(&beside(&self.path, "-wal")) == self.log
    }

    fn have_moved(&self) -> bool {
        inode(&self.path) != self.file || (self.log.is_some() && !self.has_its_log())
    }

    /// Whether the open file still has some name, under which no other program has begun a log of
    /// its own. Opening it to ask would drop SQLite's locks on it.
    fn can_take_its_log(&self) -> bool {
        let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten().map(|it| it.path());
        let mut named = open.filter(|it| inode(it) == self.file && links(it) > 0);
        named.any(|it| inode(&log_of(&it)).is_none_or(|log| Some(log) == self.log))
    }
}

impl Store {
    /// Moves what is in the log into the world file, as far as that can be done without waiting.
    /// Fails, once the writes are safe, if the file has been moved.
    pub fn checkpoint(&self) -> Result<()> {
        self.check_files()?;
        if self.files.as_ref().is_some_and(|files| has_writes(&files.path)) && self.can_write() {
            self.empty_log(Duration::ZERO)?;
            self.check_files()?;
        }
        Ok(())
    }

    /// Refuses to go on with a file that the world's name no longer leads to.
    pub(crate) fn check_files(&self) -> Result<()> {
        let Some(files) = &self.files else { return Ok(()) };
        if self.moved.get().is_none() && files.have_moved() {
            let copy = self.part_from_log(files)?;
            self.moved.get_or_init(|| copy);
        }
        if self.moved.get().is_none() && self.can_write() && self.is_overwritten(files)? {
            self.moved.get_or_init(|| None);
        }
        if let Some(copy) = self.moved.get() {
            return Err(Error::Moved { path: self.path.clone(), copy: copy.clone() });
        }
        if files.modified.is_some()
            && (modified(&files.path) != files.modified || has_writes(&files.path))
        {
            return Err(Error::Overtaken(self.path.clone()));
        }
        Ok(())
    }

    /// `cp` keeps the inode, and SQLite would go on to mix the pages that it has cached with those
    /// of the other file. A checkpoint changes the file too, but never takes a write back.
    fn is_overwritten(&self, files: &Files) -> Result<bool> {
        let ((then, known), now) = (files.seen.get(), modified(&files.path));
        if now == then || !self.connection.is_autocommit() {
            return Ok(false);
        }
        if then.is_some() {
            self.connection.execute_batch("PRAGMA shrink_memory")?;
        }
        let is_garbled =
            |code| matches!(code, ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase);
        match Transaction::begin(&self.connection, None)?.last_write() {
            Ok(write) => {
                files.seen.set((now, write));
                Ok(write < known)
            }
            Err(Error::Sqlite { cause }) if cause.sqlite_error_code().is_some_and(is_garbled) => {
                Ok(then.is_some())
            }
            Err(error) => Err(error),
        }
    }

    /// Saves the log's writes, and takes it away from whatever file has the name now. Returns the
    /// copy that had to be made, if the old file is gone or in use under its new name.
    fn part_from_log(&self, files: &Files) -> Result<Option<PathBuf>> {
        if !self.can_write() {
            return Ok(None);
        }
        let mut copy = None;
        if files.has_its_log() && has_writes(&files.path) && !files.can_take_its_log() {
            let names = (1..).map(|number| beside(&files.path, &format!(".rescued-{number}")));
            copy = names.into_iter().find(|name| name.symlink_metadata().is_err());
            copy.as_deref().map(|to| self.write_copy(to)).transpose()?;
        }
        if (copy.is_some() || self.empty_log(LAST_PATIENCE)?) && files.has_its_log() {
            remove_log(&files.path);
        }
        Ok(copy)
    }

    /// False if another connection was in the way.
    pub(crate) fn empty_log(&self, patience: Duration) -> Result<bool> {
        self.connection.busy_timeout(patience)?;
        let started = Instant::now();
        // SQLite waits for readers and writers, but not for another connection's checkpoint.
        let is_blocked = loop {
            let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
            match self.connection.query_row(sql, [], |row| row.get::<_, bool>(0)) {
                Ok(true) if started.elapsed() < patience => {
                    std::thread::sleep(Duration::from_millis(10));
                }
                outcome => break outcome,
            }
        };
        self.connection.busy_timeout(PATIENCE)?;
        Ok(!is_blocked?)
    }
}

/// SQLite empties the log when the last connection closes, but not if the file has moved.
impl Drop for Store {
    fn drop(&mut self) {
        drop(self.check_files());
    }
}

/// Runs `create`, which may give a new world file the name `path`, unless another file's writes
/// would then be applied to it.
pub(crate) fn with_no_log<T>(path: &Path, create: impl FnOnce() -> Result<T>) -> Result<T> {
    // Creators take turns, so that none removes the log of a world that another has just made.
    let folder = File::open(Path::new(".").join(path).with_file_name("."));
    let has_turn = folder.as_ref().is_ok_and(|folder| folder.lock().is_ok());
    let is_blank = || !path.metadata().is_ok_and(|file| file.len() > 0);
    if is_blank() && has_writes(path) && is_blank() {
        return Err(Error::LeftoverLog { path: path.to_owned(), log: log_of(path) });
    }
    if has_turn && !path.exists() {
        // Even an empty one may be in use, for a file that was renamed.
        remove_log(path);
    }
    create()
}

pub(crate) fn log_of(path: &Path) -> PathBuf {
    beside(&path.canonicalize().unwrap_or_else(|_| path.to_owned()), "-wal")
}

pub(crate) fn has_writes(path: &Path) -> bool {
    log_of(path).metadata().is_ok_and(|log| log.len() > 0)
}

fn remove_log(path: &Path) {
    for suffix in ["-wal", "-shm"] {
        // Most often there is none.
        let _ = fs::remove_file(beside(path, suffix));
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

#[cfg(unix)]
fn links(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| std::os::unix::fs::MetadataExt::nlink(&file))
}

#[cfg(not(unix))]
fn links(_: &Path) -> u64 {
    1
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn note(store: &Store, value: &str) -> Result<()> {
        let transaction = store.write()?;
        transaction.set_meta("note", value)?;
        transaction.commit()
    }

    fn noted(path: &Path) -> String {
        let store = Store::open(path).unwrap();
        let transaction = store.read().unwrap();
        assert_eq!(transaction.structural_damage().unwrap(), [""; 0]);
        transaction.meta("note").unwrap().unwrap()
    }

    fn names(folder: &Path) -> Vec<String> {
        let names = fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name());
        let mut names = Vec::from_iter(names.map(|it| it.into_string().unwrap()));
        names.sort();
        names
    }

    #[test]
    fn after_a_checkpoint_the_file_alone_is_the_world() {
        let folder = tempfile::tempdir().unwrap();
        let [path, copy] = ["w.db", "copy.db"].map(|name| folder.path().join(name));
        let store = Store::open_or_create(&path).unwrap();
        note(&store, "kept").unwrap();
        store.checkpoint().unwrap();
        fs::copy(&path, &copy).unwrap();
        assert_eq!(noted(&copy), "kept");
    }

    #[test]
    fn a_renamed_file_gets_its_writes_and_no_more() {
        for is_used_again in [true, false] {
            let folder = tempfile::tempdir().unwrap();
            let [path, renamed] = ["w.db", "ada.db"].map(|name| folder.path().join(name));
            let stores = [(); 2].map(|()| Store::open_or_create(&path).unwrap());
            note(&stores[0], "kept").unwrap();
            fs::rename(&path, &renamed).unwrap();
            for store in stores.iter().filter(|_| is_used_again) {
                assert!(matches!(note(store, "late"), Err(Error::Moved { copy: None, .. })));
            }
            drop(stores);
            assert_eq!(names(folder.path()), ["ada.db"]);
            assert_eq!(noted(&renamed), "kept");
        }
    }

    #[test]
    fn a_replaced_file_leaves_its_writes_in_a_copy_and_the_new_one_whole() {
        let folder = tempfile::tempdir().unwrap();
        let [path, backup] = ["w.db", "june.db"].map(|name| folder.path().join(name));
        let store = Store::open_or_create(&path).unwrap();
        note(&store, "june").unwrap();
        store.back_up(&backup).unwrap();
        note(&store, "july").unwrap();
        fs::rename(&backup, &path).unwrap();
        let Err(Error::Moved { copy: Some(copy), .. }) = note(&store, "late") else {
            panic!("the write was not refused, or nothing was saved")
        };
        assert_eq!([noted(&path), noted(&copy)], ["june", "july"]);
        drop(store);
        assert_eq!(names(folder.path()), ["w.db", "w.db.rescued-1"]);
    }

    #[test]
    fn a_file_that_is_copied_over_takes_no_more_writes() {
        let folder = tempfile::tempdir().unwrap();
        let [path, backup] = ["w.db", "june.db"].map(|name| folder.path().join(name));
        let store = Store::open_or_create(&path).unwrap();
        note(&store, "june").unwrap();
        store.back_up(&backup).unwrap();
        let transaction = store.write().unwrap();
        transaction.set_last_write(1).unwrap();
        transaction.commit().unwrap();
        store.checkpoint().unwrap();
        fs::copy(&backup, &path).unwrap();
        File::open(&path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert!(matches!(note(&store, "late"), Err(Error::Moved { .. })));
        drop(store);
        assert_eq!(noted(&path), "june");
    }

    #[test]
    fn nothing_is_created_beside_the_writes_of_another_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.db");
        fs::write(log_of(&path), "writes").unwrap();
        assert!(matches!(Store::open_or_create(&path), Err(Error::LeftoverLog { .. })));
        let backup = Store::in_memory().unwrap().back_up(&path);
        assert!(matches!(backup, Err(Error::LeftoverLog { .. })));
        assert_eq!(names(folder.path()), ["w.db-wal"]);

        fs::write(log_of(&path), "").unwrap();
        note(&Store::open_or_create(&path).unwrap(), "new").unwrap();
        assert_eq!(noted(&path), "new");
    }

    #[test]
    fn reading_a_read_only_file_leaves_nothing_behind() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("w.db");
        note(&Store::open_or_create(&path).unwrap(), "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o400)).unwrap();
        assert_eq!(noted(&path), "old");
        assert_eq!(names(folder.path()), ["w.db"]);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        note(&Store::open(&path).unwrap(), "new").unwrap();
    }
}
