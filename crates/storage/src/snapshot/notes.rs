//! What a world file notes about its history and its batches.

use std::path::{Path, PathBuf};

use lifeworld_core::Time;
use rusqlite::params;
use rusqlite::types::ValueRef;

use crate::{Result, Transaction, bulk};

/// A folder that a world wrote history to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotedFolder {
    pub path: PathBuf,
    /// Where the world file then was. World file 3 did not note it.
    pub world: Option<PathBuf>,
}

impl Transaction<'_> {
    /// Shared with the world's backups, copies and restorations, and with no other world.
    pub fn world_id(&self) -> Result<String> {
        Ok(self.meta("world_id")?.unwrap_or_default())
    }

    pub fn set_world_id(&self, id: &str) -> Result<()> {
        self.set_meta("world_id", id)
    }

    /// 128 bits from SQLite's cryptographic generator.
    pub fn random_key(&self) -> Result<[u8; 16]> {
        Ok(self.connection.query_row("SELECT randomblob(16)", [], |row| row.get(0))?)
    }

    pub fn note_folder(&self, NotedFolder { path, world }: &NotedFolder) -> Result<()> {
        self.connection
            .prepare_cached("INSERT OR REPLACE INTO snapshot_folders VALUES (?, ?)")?
            .execute(params![
                path.to_string_lossy(),
                world.as_deref().map(Path::to_string_lossy)
            ])?;
        Ok(())
    }

    pub fn noted_folders(&self) -> Result<Vec<NotedFolder>> {
        let mut select = self.connection.prepare("SELECT path, world FROM snapshot_folders")?;
        let folders = select.query_map([], |row| {
            let (path, world): (String, Option<String>) = (row.get(0)?, row.get(1)?);
            Ok(NotedFolder { path: path.into(), world: world.map(PathBuf::from) })
        })?;
        Ok(folders.collect::<Result<_, _>>()?)
    }

    pub fn forget_folder(&self, folder: &NotedFolder) -> Result<()> {
        let sql = "DELETE FROM snapshot_folders WHERE path = ?";
        self.connection.execute(sql, [folder.path.to_string_lossy()])?;
        Ok(())
    }

    /// Notes claims by their ids, and entries by their hashes.
    pub fn note_batch_rows(&self, hashes: &[i64]) -> Result<()> {
        let head = "INSERT OR IGNORE INTO batch_rows";
        bulk::insert(self.connection, head, 1, hashes, |row, &hash| {
            row.values([ValueRef::Integer(hash)])
        })?;
        Ok(())
    }

    /// False if it was not noted.
    pub fn forget_batch_row(&self, hash: i64) -> Result<bool> {
        let mut delete = self.connection.prepare_cached("DELETE FROM batch_rows WHERE hash = ?")?;
        Ok(delete.execute([hash])? > 0)
    }

    /// Any row of the writes up to this one may have come through a batch without being noted.
    pub fn batch_rows_since(&self) -> Result<i64> {
        Ok(self.meta_number("batch_rows_since")?.unwrap_or(0))
    }

    pub fn set_batch_rows_since(&self, write: i64) -> Result<()> {
        self.set_meta("batch_rows_since", &write.to_string())
    }

    /// The first time after `now` at which a fact starts or ends, or that an entry is dated.
    pub fn next_date(&self, now: Time) -> Result<Time> {
        let mut select = self.connection.prepare_cached(
            "SELECT min(time) FROM (
                 SELECT min(iif(valid_from > ?1, valid_from, valid_to)) AS time
                 FROM facts WHERE valid_to > ?1
                 UNION ALL SELECT min(at) FROM entries WHERE at > ?1
             )",
        )?;
        let next: Option<i64> = select.query_row([now.micros()], |row| row.get(0))?;
        Ok(next.map_or(Time::FOREVER, Time::from_micros))
    }
}
