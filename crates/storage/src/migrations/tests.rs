//! A migration that is killed leaves the older file or the newer, and never anything between.

use std::fs;

use super::*;
use crate::Store;

const PAGE: usize = 4096;
/// The sizes of the headers of SQLite's log and of each page in it.
const HEADERS: (usize, usize) = (32, 24);

fn contents(connection: &Connection) -> Vec<String> {
    let sql = "SELECT name || coalesce(sql, '') FROM sqlite_schema
               UNION ALL SELECT subject || object FROM claims
               UNION ALL SELECT body FROM entries ORDER BY 1";
    let mut select = connection.prepare(sql).unwrap();
    select.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_migration_may_be_killed_after_any_page() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let old = Connection::open(file("old.db")).unwrap();
    old.execute_batch(&format!(
        "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; PRAGMA synchronous = OFF; {}
         INSERT INTO claims VALUES ('Ada', 'likes', 1, 'tea', 0, 9, 0, 1, 'me', 0, 0, NULL, NULL,
                                    1, 0, NULL, NULL, NULL, NULL, NULL);
         INSERT INTO entries VALUES (1, 'note', 'k', 1, 'key', 0, NULL, NULL, NULL, 0, NULL, NULL,
                                     '{{}}', 1, 0, NULL);
         PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 3;
         PRAGMA wal_checkpoint(TRUNCATE);",
        STEPS[..3].concat()
    ))
    .unwrap();
    let before = contents(&old);
    upgrade(&old, &file("old.db")).unwrap();
    let after = contents(&old);

    // A process writes only to the end of the log, so a kill leaves some start of it.
    let log = fs::read(file("old.db-wal")).unwrap();
    let ends = (HEADERS.0..=log.len()).step_by(HEADERS.1 + PAGE);
    for end in ends.chain([log.len() - PAGE / 2]) {
        let path = file(&format!("{end}.db"));
        fs::copy(file("old.db"), &path).unwrap();
        fs::write(file(&format!("{end}.db-wal")), &log[..end]).unwrap();
        let left = contents(&Connection::open(&path).unwrap());
        assert_eq!(&left, if end == log.len() { &after } else { &before }, "after {end} bytes");
        assert_eq!(contents(&Store::open(&path).unwrap().connection), after);
    }
}
