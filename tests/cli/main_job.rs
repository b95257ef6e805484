//! Claims in; facts, conflicts and history out.

use std::fs::File;

use arrow_array::cast::AsArray;
use arrow_array::types::TimestampMicrosecondType;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use serde_json::json;

use crate::sandbox::Sandbox;

fn maren() -> Sandbox {
    Sandbox::with_dataset("maren.csv")
}

fn homes(world: &Sandbox, options: &str) -> Vec<String> {
    world.rows(
        &format!("facts --subject Maren --predicate livesIn {options}"),
        &["object", "status"],
    )
}

#[test]
fn a_first_file_needs_no_set_up() {
    let world = maren();
    assert_eq!(homes(&world, ""), ["Ghent current"]);
    assert_eq!(homes(&world, "--at 2020"), ["Malmö current"]);
    assert_eq!(
        homes(&world, "--history"),
        ["Leeds past", "Malmö past", "Ghent current", "Lisbon hypothesis"]
    );
    assert_eq!(
        world.rows("facts --predicate likes", &["object", "confidence"]),
        ["swimming 0.88", "olives 0.8"]
    );
    assert_eq!(
        world.rows("facts --predicate likes --min-confidence 0.85", &["object"]),
        ["swimming"]
    );
    assert_eq!(
        world.rows("facts --subject 'Jonas Aerts'", &["subject", "object"]),
        ["Jonas Maren", "Jonas Ghent"]
    );
    assert_eq!(world.json("ingest maren.csv")["added"], 0);
}

#[test]
fn a_serious_conflict_stays_open_until_the_user_settles_it() {
    let world = maren();
    let over_work = |at: &str| world.json(&format!("conflicts --predicate works_at {at}"));
    let conflicts = over_work("");
    assert_eq!(conflicts.as_array().unwrap().len(), 1);
    assert_eq!(conflicts[0]["facts"][0]["object"], "Tidewater");
    assert_eq!(conflicts[0]["facts"][1]["contested"], true);
    assert_eq!(over_work("--at 2024"), json!([]));

    world.ok("assert Maren works_at Tidewater --valid-from 2025-09 --confirmed");
    assert_eq!(over_work(""), json!([]));
    assert_eq!(world.rows("facts --predicate works_at", &["object"]), ["Tidewater"]);
}

#[test]
fn a_retraction_changes_the_facts_but_not_what_was_known() {
    let world = maren();
    assert_eq!(
        world.json("retract --event chat-12 --reason misheard --now 2026-07")["retracted"],
        2
    );
    world.ok("ingest maren.csv --now 2026-08");
    assert_eq!(homes(&world, ""), ["Malmö current"]);
    assert!(homes(&world, "--history").contains(&"Ghent retracted".to_owned()));
    assert_eq!(homes(&world, "--known-at 2026-06-15"), ["Ghent current"]);
    assert_eq!(homes(&world, "--known-at 2026-01"), [""; 0]);
}

#[test]
fn a_statement_can_be_given_an_end() {
    let world = maren();
    assert_eq!(
        world.json("retract Maren works_at 'Fennel Books' --from 2025-08 --reason left")["ended"],
        1
    );
    assert_eq!(
        world.rows("facts --predicate works_at --at 2025-07", &["object", "valid_to"]),
        ["Fennel Books 2025-08-01T00:00:00Z"]
    );
    assert_eq!(
        world.rows("facts --predicate works_at", &["object", "contested"]),
        ["Tidewater false"]
    );
    assert!(
        world.refused("retract Maren born_on 1991-12-04 --from 2025").contains("without --from")
    );
}

#[test]
fn a_new_ontology_judges_old_claims_again() {
    let world = maren();
    world.write("own.yaml", "predicates:\n  works_at: {impact: low}\n");
    world.ok("init --ontology own.yaml");
    assert_eq!(world.rows("facts --predicate works_at", &["object"]), ["Tidewater"]);
}

#[test]
fn dates_are_read_and_shown_in_the_worlds_zone() {
    let world = Sandbox::new();
    world.ok("init --timezone Asia/Tokyo");
    let row = r#"{"subject": "Aiko", "predicate": "lives_in", "object": "Nara", "valid_from": "2024-04-01"}"#;
    assert_eq!(world.run_with_input("ingest -", row).status, 0);
    assert_eq!(world.rows("facts", &["valid_from", "valid_to"]), ["2024-03-31T15:00:00Z null"]);
    assert!(world.ok("facts").contains("Nara    2024-04-01"));
    assert!(
        world
            .ok("facts --format csv")
            .starts_with("id,subject,predicate,object,valid_from,valid_to,confidence,")
    );
}

#[test]
fn a_snapshot_holds_every_fact_and_is_numbered() {
    let world = maren();
    world.ok("consolidate --snapshots history");
    assert_eq!(world.json("consolidate --snapshots history")["snapshot"]["number"], 2);

    let file = File::open(world.path("history/facts/snapshot=2/part-0.parquet")).unwrap();
    let facts = ParquetRecordBatchReaderBuilder::try_new(file)
        .unwrap()
        .build()
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    let objects: Vec<_> = facts["object"].as_string::<i32>().iter().flatten().collect();
    assert_eq!(objects, world.rows("facts --history", &["object"]));
    let leeds = objects.iter().position(|&object| object == "Leeds").unwrap();
    assert_eq!(
        facts["valid_to"].as_primitive::<TimestampMicrosecondType>().value(leeds),
        1_551_398_400_000_000
    );
}
