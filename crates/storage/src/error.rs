//! What can go wrong on disk, each with what to do about it.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(
        "there is no world at {}; start one with `lifeworld ingest` or `lifeworld init`, or name another with -w",
        .0.display()
    )]
    NoWorld(PathBuf),
    #[error("{} is not a lifeworld world, and was left untouched; check the path", .0.display())]
    NotAWorld(PathBuf),
    #[error(
        "{} has format version {found}, and this lifeworld reads up to {supported}; upgrade lifeworld to open it",
        path.display()
    )]
    Newer { path: PathBuf, found: u32, supported: u32 },
    #[error(
        "{} was moved, replaced or deleted while it was in use, so this program must be started again{}",
        path.display(),
        copy.as_ref().map_or(String::new(), |it| format!("; what it had written is in {}", it.display()))
    )]
    Moved { path: PathBuf, copy: Option<PathBuf> },
    #[error("another program wrote to {} while it was open only for reading; open it again", .0.display())]
    Overtaken(PathBuf),
    #[error("{} can only be read, so nothing was changed; {cause}", path.display())]
    Unwritable { path: PathBuf, cause: &'static str },
    #[error(
        "{} holds the last writes to a world that was called {}; to keep them, give that file its name back and run any command on it, or else delete the log",
        log.display(),
        path.display()
    )]
    LeftoverLog { path: PathBuf, log: PathBuf },
    #[error("the world file: {cause}{}", sqlite_advice(.cause))]
    Sqlite {
        #[from]
        cause: rusqlite::Error,
    },
    #[error("{}: {cause}{}", path.display(), io_advice(.cause))]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is damaged: {cause}; restore it from a backup, or remove it", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("a snapshot cannot be changed; `lifeworld history restore` makes a world of it")]
    Frozen,
    #[error("the table name {0:?} is taken; choose another")]
    TableNameTaken(String),
}

const FULL: &str = "; nothing was changed, so free some space and run the command again";
const READ_ONLY: &str = "; check that you may write to it and to its folder";

fn sqlite_advice(cause: &rusqlite::Error) -> &'static str {
    match cause.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => FULL,
        Some(ErrorCode::SystemIoFailure) => {
            "; nothing was changed, so check the disk's space and run the command again"
        }
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            READ_ONLY
        }
        Some(ErrorCode::DatabaseBusy) => {
            "; another program has long been writing to it, so try again when that is done"
        }
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            "; restore it from a backup, or from history with `lifeworld history restore`"
        }
        _ => "",
    }
}

fn io_advice(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        StorageFull | QuotaExceeded | FileTooLarge => FULL,
        PermissionDenied | ReadOnlyFilesystem => READ_ONLY,
        AlreadyExists => "; choose another name, or move it away",
        NotFound => "; check that its folder exists",
        _ => "",
    }
}

/// Adds the path to an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}
