//! Checking a world's files, and copying them safely.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use rusqlite::types::Value;

use crate::error::At;
use crate::snapshot::read_through;
use crate::store::enter_wal_mode;
use crate::{Error, Result, Store, Transaction, log, private};

impl Transaction<'_> {
    /// What SQLite finds wrong with the file's structure: the first few things.
    pub fn structural_damage(&self) -> Result<Vec<String>> {
        let mut check = self.connection.prepare("PRAGMA integrity_check(5)")?;
        let lines =
            check.query_map([], |row| row.get::<_, String>(0))?.collect::<Result<Vec<_>, _>>()?;
        let found = lines.iter().flat_map(|text| text.lines());
        Ok(found
            .filter(|line| *line != "ok" && !line.starts_with("***"))
            .map(str::to_owned)
            .collect())
    }

    /// How many entries no longer have the content that they were written with.
    pub fn altered_entries(&self) -> Result<usize> {
        let mut select = self.connection.prepare("SELECT kind, body, hash FROM entries")?;
        let (mut rows, mut altered) = (select.query([])?, 0);
        while let Some(row) = rows.next()? {
            let hash = lifeworld_core::Entry::hash_of(
                &row.get::<_, String>(0)?,
                &row.get::<_, String>(1)?,
            );
            altered += usize::from(hash != row.get::<_, i64>(2)?);
        }
        Ok(altered)
    }

    /// Whether the tables of policy hold the same rows here as in `other`.
    pub fn has_policy_tables_of(&self, other: &Transaction) -> Result<bool> {
        for table in ["value_profiles", "policy_rules", "consents"] {
            if rows(self.connection, table)? != rows(other.connection, table)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn rows(connection: &Connection, table: &str) -> Result<Vec<Vec<Value>>> {
    let mut select = connection.prepare(&format!("SELECT * FROM {table} ORDER BY uuid"))?;
    let width = select.column_count();
    Ok(select
        .query_map([], |row| (0..width).map(|column| row.get(column)).collect())?
        .collect::<Result<_, _>>()?)
}

impl Store {
    /// Copies one committed moment to a new file, which appears whole or not at all, while others
    /// go on writing. Returns its size.
    pub fn back_up(&self, to: &Path) -> Result<u64> {
        self.check_files()?;
        self.write_copy(to)
    }

    pub(crate) fn write_copy(&self, to: &Path) -> Result<u64> {
        if to.symlink_metadata().is_ok() {
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, "it exists already")).at(to);
        }
        let mut partial = Path::new(".").join(to).into_os_string();
        partial.push(format!(".{}.partial", std::process::id()));
        let partial = PathBuf::from(partial);
        let put_in_place = |()| log::with_no_log(to, || fs::rename(&partial, to).at(to));
        let outcome = self.copy_to(&partial).and_then(put_in_place);
        if outcome.is_err() {
            // The first error is the one to report.
            let _ = fs::remove_file(&partial);
        }
        outcome.map_err(|error| match error {
            // The user never named the partial file.
            Error::Io { cause, .. } => Error::Io { path: to.to_owned(), cause },
            other => other,
        })?;
        if let Some(folder) = partial.parent().filter(|_| cfg!(unix)) {
            File::open(folder).and_then(|folder| folder.sync_all()).at(folder)?;
        }
        Ok(to.metadata().at(to)?.len())
    }

    fn copy_to(&self, path: &Path) -> Result<()> {
        private::file(path)?.set_len(0).at(path)?;
        // Only live rows are copied, so nothing that was deleted comes along in a free page.
        let name = rusqlite::types::ValueRef::Text(path.as_os_str().as_encoded_bytes());
        let copied = self.connection.execute("VACUUM INTO ?", [name]);
        copied
            .map_err(|cause| {
                io::Error::other(format!(
                    "{cause}; check the disk's space, and run `lifeworld doctor`"
                ))
            })
            .at(path)?;
        enter_wal_mode(&Connection::open(path)?)?;
        private::file(path)?.sync_all().at(path)
    }
}

/// Each Parquet file of a folder of history that cannot be read to its end, with why not.
pub fn damaged_parquet_files(folder: &Path) -> Result<Vec<(PathBuf, String)>> {
    let mut damaged = Vec::new();
    for entry in fs::read_dir(folder).at(folder)? {
        let entry = entry.at(folder)?;
        let path = entry.path();
        // What is still being written is kept under such names.
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        }
        if entry.file_type().at(&path)?.is_dir() {
            damaged.extend(damaged_parquet_files(&path)?);
        } else if path.extension().is_some_and(|it| it == "parquet") {
            damaged.extend(read_through(&path).err().map(|cause| (path, cause.to_string())));
        }
    }
    damaged.sort();
    Ok(damaged)
}
