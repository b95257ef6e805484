//! Erasure, down to the bytes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::json;

use crate::sandbox::Sandbox;

const SECRET: &str = "Quillhaven";

fn with_a_secret() -> Sandbox {
    let world = Sandbox::new();
    world.ok("assert Ada lives_in Leeds --valid-from 2018 --source diary");
    world.ok(&format!(
        "assert Ada lives_in {SECRET} --valid-from 2024 --event chat-7 --source chat"
    ));
    world
}

/// The files that hold the secret, as bytes or in compressed rows.
fn traces(folder: &Path) -> Vec<PathBuf> {
    let holds_it = |path: &PathBuf| {
        let in_rows = || {
            let mut batches = ParquetRecordBatchReaderBuilder::try_new(File::open(path).unwrap())
                .unwrap()
                .with_batch_size(10)
                .build()
                .unwrap();
            batches.any(|batch| format!("{:?}", batch.unwrap()).contains(SECRET))
        };
        String::from_utf8_lossy(&fs::read(path).unwrap()).contains(SECRET)
            || (path.extension().is_some_and(|it| it == "parquet") && in_rows())
    };
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() { traces(&path) } else { Vec::from_iter(Some(path).filter(holds_it)) }
        })
        .collect()
}

fn homes(world: &Sandbox) -> Vec<String> {
    world.rows("facts --history", &["object", "valid_to"])
}

#[test]
fn it_shows_what_will_go_and_asks_first() {
    let world = with_a_secret();
    assert_eq!(
        world.json("erase --event chat-7 --dry-run")["examples"],
        json!([format!("Ada lives_in {SECRET}")])
    );
    for answer in ["", "no\n"] {
        let outcome = world.run_with_input("erase --event chat-7", answer);
        assert!(outcome.status == 1 && outcome.stderr.contains(SECRET), "{outcome:?}");
        assert_eq!(homes(&world).len(), 2);
    }
    assert_eq!(world.run_with_input("erase --event chat-7", "yes\n").stdout, "Erased 1 claim.\n");
    assert_eq!(homes(&world), ["Leeds null"]);
    assert_eq!(
        world.json("policy log"),
        json!([{"at": crate::sandbox::NOW, "kind": "erasure", "old": null, "new": {"number": 1}}])
    );
    assert!(world.refused("erase --event chat-7 --yes").contains("nothing in this world"));
}

#[test]
fn no_byte_is_left_by_event_entity_or_source_even_while_the_world_is_open() {
    for target in ["--event chat-7", &format!("--entity {SECRET}"), "--source chat"] {
        let world = with_a_secret();
        // An open connection keeps the log from being removed.
        let other = rusqlite::Connection::open(world.path("world.db")).unwrap();
        other.execute_batch("SELECT count(*) FROM claims").unwrap();
        world.ok(&format!("retract Ada lives_in {SECRET} --from 2025 --reason 'left {SECRET}'"));
        world.ok("consolidate");
        world.ok(&format!("erase {target} --yes"));
        assert_eq!(homes(&world), ["Leeds null"], "{target}");
        assert_eq!(traces(&world.path("")), [] as [PathBuf; 0], "{target}");
    }
}

#[test]
fn mentions_are_counted_and_go_only_when_asked() {
    let world = with_a_secret();
    world.ok(&format!("assert Bo visited '{SECRET} Road'"));
    world.ok(&format!("retract Ada lives_in Leeds --reason 'it was {SECRET}'"));
    assert_eq!(world.json(&format!("erase --entity {SECRET} --yes"))["mentions_kept"], 2);
    assert!(world.refused(&format!("erase --entity {SECRET} --yes")).contains("--mentions"));
    world.ok(&format!("erase --entity {SECRET} --mentions --yes"));
    assert_eq!(world.rows("facts --history", &["object", "status"]), ["Leeds retracted"]);
    assert_eq!(traces(&world.path("")), [] as [PathBuf; 0]);
}

#[test]
fn a_reader_that_keeps_old_pages_is_named_and_the_erasure_resumed() {
    let world = with_a_secret();
    let reader = rusqlite::Connection::open(world.path("world.db")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM claims").unwrap();
    assert!(world.refused("erase --event chat-7 --yes").contains("world.db: another program"));
    assert!(world.run("doctor").stdout.contains("erase --resume"));
    reader.execute_batch("COMMIT").unwrap();
    world.ok("erase --event chat-7 --yes");
    assert_eq!(traces(&world.path("")), [] as [PathBuf; 0]);
}

#[test]
fn backups_are_named_and_left_alone() {
    let world = with_a_secret();
    world.ok("backup june.db");
    assert!(world.ok("erase --source chat --yes").contains("june.db is left as it is"));
    assert_eq!(traces(&world.path("")), [world.path("june.db")]);
}

#[test]
fn every_snapshot_is_derived_again_and_history_survives() {
    let world = with_a_secret();
    world.ok("consolidate --snapshots history");
    world.ok("assert Ada likes tea");
    world.ok("consolidate --snapshots history");
    world.ok("--as agent consolidate --snapshots shared");
    world.ok("erase --event chat-7 --yes");
    assert_eq!(traces(&world.path("")), [] as [PathBuf; 0]);

    for (snapshot, rows) in [
        ("history/facts/snapshot=1", 1),
        ("history/facts/snapshot=2", 2),
        ("shared/facts/snapshot=1", 2),
    ] {
        let file = fs::read_dir(world.path(snapshot)).unwrap().next().unwrap().unwrap().path();
        let facts = ParquetRecordBatchReaderBuilder::try_new(File::open(file).unwrap())
            .unwrap()
            .build()
            .unwrap()
            .next()
            .unwrap()
            .unwrap();
        // The erased move had ended the stay in Leeds, in a row that never named it.
        assert_eq!((facts.num_rows(), facts["valid_to"].null_count()), (rows, rows), "{snapshot}");
    }
}

#[test]
fn a_folder_that_moved_is_named_until_it_is_found_or_forgotten() {
    let world = with_a_secret();
    world.ok("consolidate --snapshots history");
    fs::rename(world.path("history"), world.path("moved")).unwrap();
    assert!(
        world.refused("erase --event chat-7 --yes").contains("history: it was moved or deleted")
    );
    assert!(traces(&world.path("")).iter().all(|path| path.starts_with(world.path("moved"))));
    assert!(world.refused("erase --resume").contains("history: it was moved"));
    world.ok("erase --resume --snapshots moved --forget history/");
    assert_eq!(traces(&world.path("")), [] as [PathBuf; 0]);
    world.ok("doctor");
}
