//! The world files and snapshots of every released format still open whole, and answer as they did.
//!
//! `tests/fixtures/story` makes a small world with every kind of entry. [`freeze`] keeps that world,
//! its history and its answers in `tests/fixtures/format-N`, which then never changes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::sandbox::{Sandbox, project};
use crate::walkthroughs::sql;

/// Fields for people, which a later release may word better.
const PROSE: [&str; 4] = ["summary", "suggestion", "clarification_goal", "rule_file"];
/// What readers hand on to the loader, and no ledger holds.
const NEVER_STORED: [&str; 2] = ["calendar_export", "retracting"];
/// A release adds its format here, once that is frozen.
const RELEASED: [u32; 2] = [3, 4];

fn story(file: &str) -> Vec<String> {
    let text = fs::read_to_string(project("tests/fixtures/story").join(file)).unwrap();
    text.lines().map(str::to_owned).collect()
}

fn fixture(version: impl std::fmt::Display) -> PathBuf {
    project(&format!("tests/fixtures/format-{version}"))
}

fn format_version(world: &Sandbox) -> u32 {
    sql(world, "PRAGMA user_version")[0].parse().unwrap()
}

fn answer(world: &Sandbox, question: &str) -> Value {
    let outcome = world.run(&format!("--format json {question}"));
    assert!(outcome.status < 2, "`{question}`: {}", outcome.stderr);
    serde_json::from_str(&outcome.stdout).unwrap()
}

/// How many claims, and entries of each kind, the ledger in `world.db` has.
fn inventory(world: &Sandbox) -> Value {
    let entries = sql(world, "SELECT kind, count(*) FROM entries GROUP BY kind ORDER BY kind");
    json!({"claims": world.json("doctor")["claims"], "entries": entries})
}

/// Plays the story, and returns a folder with only what a fixture holds.
fn play() -> Sandbox {
    let (world, kept) = (Sandbox::new(), Sandbox::new());
    world.copy(&project("tests/fixtures/story"), "");
    story("commands.txt").iter().for_each(|line| _ = world.ok(line));
    let answers = story("questions.txt").into_iter().map(|it| (it.clone(), answer(&world, &it)));
    let recorded = json!({"inventory": inventory(&world), "answers": Map::from_iter(answers)});
    kept.write("recorded.json", format!("{recorded:#}\n"));

    // Neither the world nor the history may name the folder in which they were made.
    world.ok("erase --resume --forget history");
    world.ok("erase --resume --forget nights");
    world.ok("backup copy.db");
    for file in ["views.sql", "keepers.json", ".lock"] {
        fs::remove_file(world.path("history").join(file)).unwrap();
    }
    kept.copy(&world.path("copy.db"), "world.db");
    sql(&kept, "DELETE FROM meta WHERE key = 'backups'");
    sql(&kept, "VACUUM");
    kept.copy(&world.path("history"), "history");
    kept
}

/// A later release may add fields, and nothing else.
#[track_caller]
fn assert_still_says(actual: &Value, recorded: &Value, place: &str) {
    match (actual, recorded) {
        (Value::Object(actual), Value::Object(recorded)) => {
            for (key, value) in recorded.iter().filter(|(key, _)| !PROSE.contains(&key.as_str())) {
                let found = actual.get(key).unwrap_or_else(|| panic!("{place}.{key} is gone"));
                assert_still_says(found, value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(actual), Value::Array(recorded)) if actual.len() == recorded.len() => {
            for (index, (found, value)) in actual.iter().zip(recorded).enumerate() {
                assert_still_says(found, value, &format!("{place}[{index}]"));
            }
        }
        _ => assert_eq!(actual, recorded, "{place}"),
    }
}

/// `world.db` has all of the ledger, gives the recorded answers, and can be carried on.
fn assert_whole(world: &Sandbox, recorded: &Value, name: &str) {
    assert_eq!(inventory(world), recorded["inventory"], "{name}");
    for (question, expected) in recorded["answers"].as_object().unwrap() {
        assert_still_says(&answer(world, question), expected, &format!("{name}: `{question}`"));
    }
    // A replay is recognised only if claims keep their identity.
    let replay = "assert Zoë likes figs --as agent --source import --now 2026-01-13";
    assert_eq!(
        [replay, "assert Zoë likes dates"].map(|it| world.json(it)["added"].clone()),
        [0, 1]
    );
    world.ok("consolidate --snapshots history");
    assert_eq!(world.parquet("history/claims/snapshot=3/part-0.parquet", &["object"]), ["dates"]);
    world.ok("doctor");
}

fn assert_opens(folder: &Path) {
    let recorded =
        serde_json::from_slice(&fs::read(folder.join("recorded.json")).unwrap()).unwrap();
    let (opened, restored) = (Sandbox::new(), Sandbox::new());
    opened.copy(folder, "");
    // Git keeps no permissions, and `doctor` minds them.
    #[cfg(unix)]
    fs::set_permissions(
        opened.path("world.db"),
        std::os::unix::fs::PermissionsExt::from_mode(0o600),
    )
    .unwrap();
    assert_whole(&opened, &recorded, "the world file");

    restored.copy(&folder.join("history"), "history");
    restored.ok("history restore history");
    assert_whole(&restored, &recorded, "the world restored from history");
}

#[test]
fn every_released_format_opens_whole() {
    for folder in RELEASED.map(fixture) {
        assert!(folder.is_dir(), "{folder:?} is missing; docs/architecture.md says how to make it");
        assert_opens(&folder);
    }
}

/// The `KIND` of each `EntryKind` in the sources under `folder`.
fn declared_kinds(folder: &Path) -> BTreeSet<String> {
    let Ok(entries) = fs::read_dir(folder) else {
        let text = fs::read_to_string(folder).unwrap_or_default();
        let values = text.split("const KIND: &'static str = \"").skip(1);
        return values.map(|rest| rest.split('"').next().unwrap().to_owned()).collect();
    };
    entries.flat_map(|entry| declared_kinds(&entry.unwrap().path())).collect()
}

#[test]
fn what_this_build_writes_opens_whole() {
    let made = play();
    assert_opens(&made.path(""));
}

#[test]
#[ignore = "run once for each new format version"]
fn freeze() {
    let made = play();
    assert_opens(&made.path(""));

    let probe = Sandbox::new();
    probe.copy(&made.path("world.db"), "world.db");
    let mut kinds = BTreeSet::from_iter(sql(&probe, "SELECT kind FROM entries"));
    kinds.extend(NEVER_STORED.map(str::to_owned));
    assert_eq!(kinds, declared_kinds(&project("crates")), "the story must write every kind");

    let folder = fixture(format_version(&probe));
    assert!(!folder.exists(), "{folder:?} is frozen already");
    crate::sandbox::copy(&made.path(""), &folder);
}
