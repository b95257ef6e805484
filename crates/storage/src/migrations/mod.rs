//! The world file's format versions, and the steps between them.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::{Error, Result};

/// Step `n` takes a file from version `n` to `n + 1`. A released step never changes.
const STEPS: &[&str] = &[
    include_str!("001_ledger.sql"),
    include_str!("002_policy.sql"),
    include_str!("003_live.sql"),
    concat!(
        include_str!("004/ledger.sql"),
        include_str!("004/names.sql"),
        include_str!("004/beliefs.sql"),
        include_str!("004/trust.sql"),
        include_str!("004/views.sql"),
        include_str!("004/recall.sql"),
        include_str!("004/history.sql"),
    ),
];

pub const FORMAT_VERSION: u32 = STEPS.len() as u32;

/// "LIFE", which tells a world from any other SQLite file.
const APPLICATION_ID: u32 = 0x4C49_4645;

/// The file's version, which is 0 while it is blank. Changes nothing.
pub(crate) fn version(connection: &Connection, path: &Path) -> Result<u32> {
    let header = connection.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| Ok((row.get::<_, i64>(0)?, row.get::<_, i64>(1)?, row.get::<_, i64>(2)?)),
    );
    match header {
        Ok((0, 0, 0)) => Ok(0),
        Ok((id, found @ 1.., _)) if id == i64::from(APPLICATION_ID) => match found as u32 {
            found @ ..=FORMAT_VERSION => Ok(found),
            found => Err(Error::Newer { path: path.to_owned(), found, supported: FORMAT_VERSION }),
        },
        Err(error) if error.sqlite_error_code() != Some(ErrorCode::NotADatabase) => {
            Err(error.into())
        }
        _ => Err(Error::NotAWorld(path.to_owned())),
    }
}

pub(crate) fn upgrade(connection: &Connection, path: &Path) -> Result<()> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    // Asked again under the lock, since another process may have just done this.
    for step in &STEPS[version(connection, path)? as usize..] {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests;
