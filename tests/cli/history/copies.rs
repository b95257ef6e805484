//! Whose history a folder is, when worlds are copied, moved, restored and put back.

use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, project};

const SNAPSHOT: &str = "consolidate --snapshots history";

fn with_history() -> Sandbox {
    let world = Sandbox::new();
    world.ok("assert Ada knows Quill");
    world.ok("assert Ada likes tea");
    world.ok(SNAPSHOT);
    world
}

/// The objects of a table in every snapshot, sorted.
fn objects(world: &Sandbox, table: &str) -> Vec<String> {
    let snapshots = fs::read_dir(world.path(&format!("history/{table}"))).unwrap();
    let file = |it: fs::DirEntry| it.path().join("part-0.parquet").display().to_string();
    let mut all: Vec<_> =
        snapshots.flat_map(|it| world.parquet(&file(it.unwrap()), &["object"])).collect();
    all.sort();
    all
}

fn rename(world: &Sandbox, from: &str, to: &str) {
    fs::create_dir_all(world.path(to).parent().unwrap()).unwrap();
    fs::rename(world.path(from), world.path(to)).unwrap();
}

#[test]
fn a_backup_or_a_copy_leaves_the_originals_history_alone() {
    let world = with_history();
    world.ok("backup trial.db");
    world.copy(&world.path("world.db"), "elsewhere/world.db");
    world.ok("history restore history -w restored.db");
    for copy in ["trial.db", "elsewhere/world.db", "restored.db"] {
        let reply = world.json(&format!("erase -w {copy} --entity Ada --yes"));
        assert_eq!(reply["snapshot_folders"], serde_json::json!([]), "{copy}");
        assert_eq!(objects(&world, "claims"), ["Quill", "tea"], "{copy}");
    }
    assert!(world.refused(&format!("{SNAPSHOT} -w elsewhere/world.db")).contains("a copy"));
    world.ok("doctor");

    world.ok("history adopt history -w elsewhere/world.db");
    world.ok(&format!("{SNAPSHOT} -w elsewhere/world.db"));
    assert!(world.refused(SNAPSHOT).contains("a copy"));
}

#[test]
fn a_copied_folder_erases_in_its_own_history() {
    let (world, copy) = (with_history(), Sandbox::new());
    copy.copy(&world.path(""), "");
    copy.ok("erase --entity Quill --yes");
    assert_eq!(objects(&world, "facts"), ["Quill", "tea"]);
    assert_eq!(objects(&copy, "facts"), ["tea"]);
    let views = fs::read_to_string(copy.path("history/views.sql")).unwrap();
    assert!(!views.contains(world.path("history").to_str().unwrap()));
}

#[test]
fn a_world_that_moved_keeps_its_history_and_its_name_there() {
    let world = with_history();
    rename(&world, "world.db", "people/ada.db");
    world.copy(&world.path("people/ada.db"), "copy.db");
    assert!(world.refused("erase -w copy.db --entity tea --yes").contains("history adopt"));

    world.ok("erase -w people/ada.db --entity Quill --yes");
    world.ok("assert -w people/ada.db Ada likes jam");
    world.ok(&format!("{SNAPSHOT} -w people/ada.db"));
    assert_eq!(objects(&world, "claims"), ["jam", "tea"]);
    assert_eq!(world.rows("facts -w history", &["object"]), ["jam", "tea"]);
}

#[test]
fn erasure_reaches_what_was_written_after_a_backup_that_is_put_back() {
    let world = with_history();
    world.ok("backup older.db");
    world.ok("assert Bo knows Quill");
    world.ok("assert Bo likes jam");
    world.ok("assert Bo likes gin");
    world.ok(SNAPSHOT);
    rename(&world, "older.db", "world.db");
    world.ok(SNAPSHOT);

    world.ok("erase --entity Quill --yes");
    // Only the history has this one.
    assert_eq!(world.json("erase --entity gin --yes")["claims"], 1);
    assert_eq!(objects(&world, "claims"), ["jam", "tea", "tea"]);
    assert_eq!(objects(&world, "facts"), ["jam", "tea", "tea", "tea"]);
    world.ok("doctor");
}

#[test]
fn a_backup_from_before_the_first_snapshot_finds_the_history_beside_it() {
    let world = Sandbox::new();
    world.ok("assert Ada knows Quill");
    world.ok("backup older.db");
    world.ok(SNAPSHOT);
    rename(&world, "older.db", "world.db");
    world.ok("erase --entity Quill --yes");
    assert_eq!(objects(&world, "facts"), [""; 0]);
}

#[test]
fn neither_a_namesake_nor_a_role_takes_a_folder_over() {
    let world = with_history();
    assert!(world.refused(&format!("{SNAPSHOT} --as agent")).contains("a folder of its own"));
    world.ok("consolidate --as agent --snapshots masked");
    assert!(world.refused("consolidate --snapshots masked").contains("a folder of its own"));

    fs::remove_file(world.path("world.db")).unwrap();
    world.ok("assert Bo likes jazz");
    assert!(world.refused(SNAPSHOT).contains("another world"));
    assert_eq!(world.rows("facts -w history", &["object"]), ["Quill", "tea"]);
}

#[test]
fn rows_that_a_history_has_lost_are_found_and_exported_again() {
    let lose_rows = || {
        let (world, other) = (with_history(), Sandbox::new());
        other.ok("assert Ada likes tea");
        other.ok(SNAPSHOT);
        let file = "history/claims/snapshot=1/part-0.parquet";
        world.copy(&other.path(file), file);
        assert!(world.run("doctor").stdout.contains("lacks rows"));
        world
    };
    for remedy in ["doctor --repair", SNAPSHOT] {
        let world = lose_rows();
        world.ok(remedy);
        world.ok("doctor");
        assert_eq!(world.rows("facts -w history", &["object"]), ["Quill", "tea"], "{remedy}");
    }
}

#[test]
fn an_erasure_removes_what_a_killed_backup_left() {
    let world = with_history();
    world.ok("backup june.db");
    rename(&world, "june.db", "june.db.4242.partial");
    world.ok("erase --entity Quill --yes");
    assert!(!world.path("june.db.4242.partial").exists());
}

#[test]
fn a_snapshot_keeps_its_rules_through_an_erasure_and_answers_by_them() {
    let world = Sandbox::new();
    let rule = |predicate| {
        format!(".decl near(x: symbol)\n.output near\nnear(x) :- holds(_, \"{predicate}\", x).\n")
    };
    for known in ["knows Quill", "knows Bo", "likes tea"] {
        world.ok(&format!("assert Ada {known}"));
    }
    world.write("near.dl", rule("knows"));
    world.write(
        "plans/goals.yaml",
        r#"goals: [{id: jam, type: Rule, when: 'holds(_, "likes", "jam")'}]"#,
    );
    world.ok(&format!("{SNAPSHOT} --rules near.dl --workspace plans"));
    world.ok("rules install near.dl");
    world.ok(SNAPSHOT);
    world.write("near.dl", rule("likes"));
    world.ok("rules install near.dl");

    world.ok("erase --entity Quill --yes");
    for snapshot in [1, 2] {
        let file = format!("history/rule_near/snapshot={snapshot}/part-0.parquet");
        assert_eq!(world.parquet(&file, &["x"]), ["Bo"]);
        let question = format!("query -w history --snapshot {snapshot} near(x)");
        assert_eq!(world.rows(&question, &["x"]), ["Bo"]);
    }
    assert_eq!(
        world.parquet("history/violated_goals/snapshot=1/part-0.parquet", &["goal"]),
        ["jam"]
    );
}

#[test]
fn an_erasure_leaves_earlier_snapshots_alone_in_either_format() {
    let world = Sandbox::new();
    world.copy(&project("tests/fixtures/format-3"), "");
    for day in ["02", "03"] {
        world.ok(&format!("assert Zoë visited town{day} --now 2026-02-{day}"));
        world.ok(&format!("{SNAPSHOT} --now 2026-02-{day}"));
    }
    let written = || {
        [2, 3, 4].map(|number| {
            let file = world.path(&format!("history/facts/snapshot={number}/part-0.parquet"));
            file.metadata().unwrap().modified().unwrap()
        })
    };
    let before = written();
    world.ok("erase --entity town03 --yes");
    assert!(written()[..2] == before[..2] && !objects(&world, "facts").contains(&"town03".into()));

    assert!(objects(&world, "facts").contains(&"figs".into()));
    world.ok("erase --entity figs --yes");
    assert!(!objects(&world, "facts").contains(&"figs".into()));
    assert_eq!(world.json("facts -w history"), world.json("facts"));
}

#[test]
fn goals_that_were_judged_on_a_state_survive_an_erasure_without_the_name() {
    let world = Sandbox::new();
    world.ok("assert Ada knows Quill");
    let goal = "{id: alone, type: Threshold, selector: domains.house.data.guests.length, max: 0}";
    world.write("plans/goals.yaml", format!("goals: [{goal}]"));
    let guests = r#"[{"name": "Quill"}, {"name": "Bo"}]"#;
    world.write(
        "now.json",
        format!(r#"{{"domains": {{"house": {{"data": {{"guests": {guests}}}}}}}}}"#),
    );
    world.ok(&format!("{SNAPSHOT} --workspace plans --state now.json"));
    world.ok("erase --entity Quill --yes");
    let violated = "history/violated_goals/snapshot=1/part-0.parquet";
    assert_eq!(world.parquet(violated, &["goal", "actual"]), ["alone 1"]);
    assert!(!fs::read_to_string(world.path("history/manifests/1.json")).unwrap().contains("Quill"));
    assert_eq!(world.rows("query -w history violated(goal)", &["goal"]), ["alone"]);
}

#[test]
fn a_table_of_rules_that_format_1_did_not_keep_loses_only_what_the_erasure_touched() {
    let world = Sandbox::new();
    for known in ["knows Quill", "knows Bo", "knows Cy", "visited Cy"] {
        world.ok(&format!("assert Ada {known} --source '{known}'"));
    }
    let rule = "near(a, b) :- holds(a, \"knows\", b).";
    world.write("near.dl", format!(".decl near(a: symbol, b: symbol)\n.output near\n{rule}\n"));
    let files = [1, 2].map(|number| {
        world.ok(&format!("{SNAPSHOT} --rules near.dl"));
        format!("history/rule_near/snapshot={number}/part-0.parquet")
    });
    for file in ["history/manifests/1.json", "history/manifests/2.json"] {
        let mut manifest: Value =
            serde_json::from_slice(&fs::read(world.path(file)).unwrap()).unwrap();
        (manifest["format_version"], manifest["given"]) = (1.into(), Value::Null);
        world.write(file, manifest.to_string());
    }
    for (target, left) in [("--entity Quill", &["Bo", "Cy"][..]), ("--source 'knows Cy'", &["Bo"])]
    {
        world.ok(&format!("erase {target} --yes"));
        files.iter().for_each(|file| assert_eq!(world.parquet(file, &["b"]), left, "{target}"));
    }
}

#[test]
fn a_file_that_was_set_aside_for_a_backup_leaves_the_history_alone_and_says_so() {
    let world = with_history();
    world.ok("backup june.db");
    rename(&world, "world.db", "broken.db");
    world.copy(&world.path("june.db"), "world.db");
    let said = world.ok("erase -w broken.db --entity Quill --yes");
    assert!(said.contains("history is left as it is") && said.contains("world.db"), "{said}");
    assert_eq!(objects(&world, "claims"), ["Quill", "tea"]);
}

#[test]
fn a_history_whose_rows_were_altered_or_lost_is_not_restored_and_is_healed() {
    use parquet::arrow::{ArrowWriter, arrow_reader::ParquetRecordBatchReader};

    for is_altered in [true, false] {
        let world = with_history();
        let path = world.path("history/claims/snapshot=1/part-0.parquet");
        let mut reader =
            ParquetRecordBatchReader::try_new(fs::File::open(&path).unwrap(), 9).unwrap();
        let (schema, mut columns, _) = reader.next().unwrap().unwrap().into_parts();
        let [subject, object] = ["subject", "object"].map(|it| schema.index_of(it).unwrap());
        if is_altered {
            columns.swap(subject, object);
        }
        let rows = arrow_array::RecordBatch::try_new(schema.clone(), columns).unwrap();
        let mut writer =
            ArrowWriter::try_new(fs::File::create(&path).unwrap(), schema, None).unwrap();
        writer.write(&rows.slice(0, if is_altered { 2 } else { 1 })).unwrap();
        writer.close().unwrap();

        world.refused("history restore history -w restored.db");
        assert!(world.run("doctor").stdout.contains("lacks rows"));
        world.ok("doctor --repair");
        assert_eq!(world.rows("facts -w history", &["object"]), ["Quill", "tea"]);
    }
}
