//! Mistakes are named, and leave the world as it was.

use serde_json::json;

use crate::sandbox::Sandbox;

fn with_bad_rows() -> Sandbox {
    let world = Sandbox::new();
    world.write("good.csv", "subject,predicate,object\nAda,likes,tea\n");
    let bad_rows = "Ada,visited,Bath,2023-02-30\n".repeat(23);
    world.write(
        "bad.csv",
        format!("subject,predicate,object,valid_from\nAda,visited,York,2022\n{bad_rows}"),
    );
    world.ok("init");
    world
}

#[test]
fn bad_rows_refuse_every_file_and_the_first_twenty_are_listed() {
    let world = with_bad_rows();
    let error = world.refused("ingest good.csv bad.csv");
    assert!(
        error.contains("bad.csv, line 3: valid_from \"2023-02-30\": there is no such date"),
        "{error}"
    );
    assert!(
        error.contains("line 22:") && !error.contains("line 23:") && error.contains("and 3 more"),
        "{error}"
    );
    assert_eq!(world.json("facts --history"), json!([]));
}

#[test]
fn skipping_loads_the_rest_and_reports_every_row() {
    let reply = with_bad_rows().json("ingest good.csv bad.csv --skip-invalid");
    assert_eq!((&reply["added"], &reply["skipped"][22]["line"]), (&json!(2), &json!(25)));
}

#[test]
fn reads_and_early_mistakes_create_no_world() {
    let world = Sandbox::new();
    for line in ["facts", "conflicts", "retract --event e"] {
        assert!(world.refused(line).contains("there is no world at world.db"));
    }
    assert!(world.refused("ingest missing.csv").contains("missing.csv"));
    assert!(world.refused("init --timezone Atlantis").contains("Atlantis"));
    assert!(world.refused("assert a b c --now soon").contains("--now \"soon\""));
    assert!(!world.path("world.db").exists());
}

#[test]
fn a_first_write_that_is_refused_leaves_no_file() {
    let world = Sandbox::new();
    world.write("bad.csv", "subject,predicate,object,confidence\nAda,likes,tea,high\n");
    for line in ["ingest bad.csv", "assert Ada likes tea --from soon", "policy add bad.csv"] {
        world.refused(line);
        assert_eq!(std::fs::read_dir(world.path("")).unwrap().count(), 1, "{line}");
    }
    world.ok("init");
    world.refused("ingest bad.csv");
    assert_eq!(world.json("facts"), json!([]));
}

#[test]
fn a_blank_world_is_kept_while_another_program_has_it_open() {
    let world = Sandbox::new();
    let other = lifeworld::World::open_or_create(world.path("world.db")).unwrap();
    assert!(lifeworld::World::discard_if_blank(&world.path("world.db")).is_err());
    other.assert(&lifeworld::NewClaim::new("Ada", "likes", "tea").valid_from("2020")).unwrap();
    drop(other);
    lifeworld::World::discard_if_blank(&world.path("world.db")).unwrap();
    assert_eq!(world.rows("facts", &["object"]), ["tea"]);
}

#[test]
fn a_wrong_argument_is_quoted() {
    let world = with_bad_rows();
    for (line, quoted) in [
        ("facts --at someday", "at \"someday\""),
        ("facts --min-confidence 80", "\"80\""),
        ("assert Ada likes tea --confidence 1.5", "1.5"),
        ("assert Ada likes tea --confidence nan", "NaN"),
        ("assert Ada likes tea --valid-from 2020 --valid-to 2019", "ends before it starts"),
        ("retract Ada likes coffee", "\"Ada likes coffee\""),
    ] {
        let error = world.refused(line);
        assert!(error.contains(quoted), "{line}: {error}");
    }
}

#[test]
fn a_world_from_a_newer_release_is_refused() {
    let world = with_bad_rows();
    rusqlite::Connection::open(world.path("world.db"))
        .unwrap()
        .pragma_update(None, "user_version", 400)
        .unwrap();
    assert!(world.refused("ingest good.csv").contains("format version 400"));
}
