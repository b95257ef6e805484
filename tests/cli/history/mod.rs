//! Snapshots: what they hold, and asking, comparing, pruning and restoring them.

mod copies;

use crate::sandbox::Sandbox;

fn moved() -> Sandbox {
    let world = Sandbox::new();
    world.ok("assert Ada lives_in Bath --from 2020 --now 2026-01");
    world.ok("assert Ada diagnosed_with gout --from 2020 --now 2026-01");
    world.ok("consolidate --snapshots history --now 2026-02");
    world.ok("assert Ada lives_in Quimper --from 2025 --event move --now 2026-03");
    world.ok("consolidate --snapshots history --now 2026-04");
    world
}

fn part(table: &str, snapshot: u8) -> String {
    format!("history/{table}/snapshot={snapshot}/part-0.parquet")
}

#[test]
fn the_ledger_and_its_changes_are_exported_once() {
    let world = moved();
    assert_eq!(world.parquet(&part("claims", 1), &["object"]), ["gout", "Bath"]);
    assert_eq!(world.parquet(&part("claims", 2), &["object"]), ["Quimper"]);
    assert_eq!(
        world.parquet(&part("belief_changes", 2), &["before", "after", "event"]),
        ["Bath Quimper move"]
    );
    let statements = |table| {
        std::collections::BTreeSet::from_iter(world.parquet(&part(table, 2), &["statement_id"]))
    };
    assert_eq!(statements("facts"), statements("fact_evidence"));
}

#[test]
fn a_diff_shows_what_came_and_what_changed() {
    let diff = moved().json("history diff history 1 2");
    assert_eq!(diff.as_array().unwrap().len(), 2);
    assert_eq!(diff[0]["after"]["valid_to"], "2025-01-01T00:00:00Z");
    assert!(diff[1]["object"] == "Quimper" && diff[1]["before"].is_null());
}

#[test]
fn even_a_pruned_snapshot_can_be_asked_but_not_changed() {
    let world = moved();
    world.ok("history prune history --keep 1");
    assert_eq!(world.rows("history list history", &["number", "pruned"]), ["1 true", "2 false"]);
    assert_eq!(
        world.rows("facts -w history --snapshot 1 --predicate lives_in", &["object"]),
        ["Bath"]
    );
    assert_eq!(
        world.rows(r#"query -w history 'holds("Ada", "lives_in", x)'"#, &["x"]),
        ["Quimper"]
    );
    assert!(world.refused("retract -w history --event move").contains("cannot be changed"));
    assert!(world.refused("history diff history 1 2").contains("pruned"));
}

#[test]
fn a_restored_world_carries_the_history_on() {
    let world = moved();
    assert!(world.refused("history restore history").contains("not empty"));
    world.ok("history restore history -w restored.db");
    assert_eq!(world.json("facts --history -w restored.db"), world.json("facts --history"));

    std::fs::rename(world.path("restored.db"), world.path("world.db")).unwrap();
    world.ok("assert Ada likes cider");
    world.ok("consolidate --snapshots history");
    assert_eq!(world.parquet(&part("claims", 3), &["object"]), ["cider"]);
}

#[test]
fn a_snapshot_under_a_role_is_masked() {
    let world = moved();
    world.ok("consolidate --as agent --snapshots masked");
    for (table, column) in [("facts", "object"), ("claims", "object"), ("belief_changes", "after")]
    {
        let mut values =
            world.parquet(&format!("masked/{table}/snapshot=1/part-0.parquet"), &[column]);
        values.sort();
        assert_eq!(values, ["Bath", "Quimper"], "{table}");
    }
}

#[test]
fn an_erasure_undoes_what_the_erased_claim_did_to_old_snapshots() {
    let world = moved();
    world.ok("erase --event move --yes");
    assert_eq!(world.json("history diff history 1 2"), serde_json::json!([]));
    assert_eq!(world.parquet(&part("claims", 1), &["object"]), ["gout", "Bath"]);
    assert_eq!(world.parquet(&part("claims", 2), &["object"]), [""; 0]);
}

#[test]
fn a_hypothesis_leaves_a_roles_snapshots_once_its_predicate_is_sensitive() {
    let world = Sandbox::new();
    world.ok("hypothesis open 'Ada may collect stamps' --fact Ada collects stamps");
    let exported = |folder: &str| {
        world.ok(&format!("consolidate --as agent --snapshots {folder}"));
        let file = format!("{folder}/entries/snapshot=1/part-0.parquet");
        world.parquet(&file, &["body"]).concat().contains("stamps")
    };
    assert!(exported("before"));
    world.write("ontology.yaml", "predicates: {collects: {sensitive: true}}");
    world.ok("init --ontology ontology.yaml");
    assert!(!exported("after"));
}
