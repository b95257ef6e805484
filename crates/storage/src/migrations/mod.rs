//! The world file's format versions, and the steps between them.

use std::path::Path;

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::{Error, Result};

struct Step {
    apply: &'static str,
    /// Takes the file back a version with its ledger whole. None where that cannot be done.
    undo: Option<&'static str>,
}

/// Step `n` takes a file from version `n` to `n + 1`. A released step never changes.
const STEPS: &[Step] = &[
    Step { apply: include_str!("001_ledger.sql"), undo: None },
    Step { apply: include_str!("002_policy.sql"), undo: Some(include_str!("002_policy_undo.sql")) },
    Step { apply: include_str!("003_live.sql"), undo: Some(include_str!("003_live_undo.sql")) },
    Step {
        apply: concat!(
            include_str!("004/ledger.sql"),
            include_str!("004/beliefs.sql"),
            include_str!("004/trust.sql"),
            include_str!("004/views.sql"),
            include_str!("004/recall.sql"),
            include_str!("004/history.sql"),
        ),
        undo: Some(""),
    },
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
        transaction.execute_batch(step.apply)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", FORMAT_VERSION)?;
    Ok(transaction.commit()?)
}

/// Undoes the steps after version `wanted`, all or none.
pub(crate) fn roll_back(connection: &Connection, path: &Path, wanted: u32) -> Result<()> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    let found = version(connection, path)?;
    let impossible = || Error::NoWayBack { path: path.to_owned(), found, wanted };
    for step in STEPS.get(wanted as usize..found as usize).ok_or_else(impossible)?.iter().rev() {
        transaction.execute_batch(step.undo.ok_or_else(impossible)?)?;
    }
    transaction.pragma_update(None, "user_version", wanted)?;
    Ok(transaction.commit()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Store;

    fn schema(connection: &Connection) -> Vec<String> {
        let mut select = connection
            .prepare("SELECT name || coalesce(sql, '') FROM sqlite_schema ORDER BY name")
            .unwrap();
        select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    #[test]
    fn a_rollback_gives_the_older_schema_and_an_upgrade_the_newer_again() {
        let older = Connection::open_in_memory().unwrap();
        older.execute_batch(STEPS[0].apply).unwrap();
        let (connection, path) = (Store::in_memory().unwrap().connection, Path::new("w.db"));
        let newer = schema(&connection);

        roll_back(&connection, path, 1).unwrap();
        assert_eq!((schema(&connection), version(&connection, path).unwrap()), (schema(&older), 1));
        upgrade(&connection, path).unwrap();
        assert_eq!(schema(&connection), newer);
    }

    #[test]
    fn a_rollback_that_would_lose_the_ledger_changes_nothing() {
        let (connection, path) = (Store::in_memory().unwrap().connection, Path::new("w.db"));
        let before = schema(&connection);
        for wanted in [0, FORMAT_VERSION + 1] {
            assert!(matches!(roll_back(&connection, path, wanted), Err(Error::NoWayBack { .. })));
            assert_eq!(schema(&connection), before);
        }
    }
}
