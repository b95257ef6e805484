//! Many worlds, night after night: quiet ones, erased ones, and questions to all.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use crate::sandbox::Sandbox;

pub(super) const FOLDERS: &str = "--worlds worlds --snapshots history";
pub(super) const HEADER: &str = "world,subject,predicate,object,valid_from,valid_to\n";

/// Writes a file that has lain in the inbox for a while.
pub(super) fn deliver(folder: &Sandbox, name: &str, text: &str) {
    let name = format!("inbox/{name}");
    folder.write(&name, text);
    let file = File::options().write(true).open(folder.path(&name)).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
}

pub(super) fn two_people() -> Sandbox {
    let folder = Sandbox::new();
    let rows = "zelda,Zelda,knows,Quill,2026-05,\nzelda,Zelda,likes,tea,2026-05,\nbo,Bo,likes,jam,2026-05,\n";
    deliver(&folder, "a.csv", &format!("{HEADER}{rows}"));
    night(&folder, "06-01");
    folder
}

pub(super) fn night(folder: &Sandbox, day: &str) -> Vec<String> {
    folder.rows(&format!("batch inbox {FOLDERS} --now 2026-{day}"), &["world", "added", "quiet"])
}

fn objects(folder: &Sandbox, world: &str) -> Vec<String> {
    folder.rows(&format!("facts -w worlds/{world}.db"), &["object"])
}

fn batches(path: &Path) -> Vec<RecordBatch> {
    let reader = ParquetRecordBatchReader::try_new(File::open(path).unwrap(), 1 << 16);
    reader.unwrap().map(Result::unwrap).collect()
}

pub(super) fn has_trace(path: &Path, word: &str) -> bool {
    let Ok(mut entries) = fs::read_dir(path) else {
        let is_parquet = path.extension().is_some_and(|it| it == "parquet");
        let rows = if is_parquet { format!("{:?}", batches(path)) } else { String::new() };
        let bytes = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
        return [rows, bytes, path.display().to_string()].concat().to_lowercase().contains(word);
    };
    entries.any(|entry| has_trace(&entry.unwrap().path(), word))
}

#[test]
fn only_worlds_with_news_are_consolidated_and_only_new_files_read() {
    let folder = two_people();
    deliver(&folder, "b.csv", &format!("{HEADER}bo,Bo,likes,gin,2026-05,\n"));
    assert_eq!(night(&folder, "06-02"), ["bo 1 false", "zelda 0 true"]);
    let facts = folder.parquet("history/facts/snapshot=2/part-0.parquet", &["object"]);
    assert_eq!(facts, ["gin", "jam", "Quill", "tea"]);

    folder.ok("assert -w worlds/zelda.db Zelda likes rum");
    let third = format!("batch inbox {FOLDERS} --now 2026-06-02T06:00");
    assert_eq!(folder.rows(&third, &["duplicates", "quiet"]), ["0 true", "0 false"]);
    assert_eq!(folder.rows("facts -w history --world-name bo", &["object"]), ["gin", "jam"]);
    folder.ok("doctor -w worlds/bo.db");
}

#[test]
fn quiet_nights_write_what_full_ones_would() {
    let (spared, full) = (Sandbox::new(), Sandbox::new());
    let claims = "a,me,likes,tea,2026-04-20,\nb,me,works_at,Mill,2026-01,2026-06-05\nb,me,lives_in,Bath,2026-06-20,\n";
    let walks: String = (1..=31).map(|day| format!("c,me,walk,2026-05-{day:02}T07:00\n")).collect();
    let mut quiet = 0;
    for day in ["06-01", "06-02", "06-03", "06-05", "06-09", "06-21", "07-25", "07-26", "12-01"] {
        for folder in [&spared, &full] {
            if day == "06-01" {
                deliver(folder, "claims.csv", &format!("{HEADER}{claims}"));
                deliver(folder, "walks.csv", &format!("world,person,activity,start\n{walks}"));
            }
            quiet += night(folder, day).iter().filter(|it| it.ends_with("true")).count();
        }
        fs::remove_file(full.path("worlds/.batch.json")).unwrap();
    }
    assert!(quiet >= 6, "{quiet}");
    for table in fs::read_dir(full.path("history")).unwrap().map(|it| it.unwrap().file_name()) {
        for number in 1..=9 {
            let file = format!("history/{}/snapshot={number}/part-0.parquet", table.display());
            if full.path(&file).exists() {
                assert_eq!(batches(&spared.path(&file)), batches(&full.path(&file)), "{file}");
            }
        }
    }
}

#[test]
fn a_rule_that_reads_the_clock_keeps_its_worlds_due() {
    let folder = two_people();
    folder.write("late.dl", ".decl late()\n.output late\nlate() :- now(t), t > \"2030-01-01\".\n");
    for day in ["02", "03"] {
        let line = format!("batch {FOLDERS} --rules late.dl --now 2026-06-{day}");
        assert_eq!(folder.rows(&line, &["quiet"]), ["false", "false"]);
    }
}

#[test]
fn a_world_whose_backup_is_put_back_gets_its_rows_again() {
    let folder = two_people();
    folder.ok("backup -w worlds/bo.db older.db");
    deliver(&folder, "b.csv", &format!("{HEADER}bo,Bo,likes,gin,2026-05,\n"));
    night(&folder, "06-02");
    fs::rename(folder.path("older.db"), folder.path("worlds/bo.db")).unwrap();
    night(&folder, "06-03");
    assert_eq!(objects(&folder, "bo"), ["gin", "jam"]);
}

#[test]
fn a_reading_is_stored_once_and_withdrawn_when_it_is_corrected() {
    let world = Sandbox::new();
    for (day, value) in [(1, 10), (2, 20), (2, 25)] {
        world.write("log.csv", format!("entity,value,timestamp\nsteps,{value},2026-05-0{day}\n"));
        world.ok("ingest log.csv");
        world.ok("consolidate --snapshots history");
    }
    world.ok("history prune history --keep 1");
    let values = |number| {
        world.parquet(
            &format!("history/world_timeline/snapshot={number}/part-0.parquet"),
            &["value"],
        )
    };
    assert_eq!([1, 2, 3].map(|it| values(it).join(" ")), ["10", "20", "25 20"]);
}

#[test]
fn erased_rows_stay_out_until_they_are_readmitted() {
    let folder = two_people();
    let reading = |value| format!("world,entity,value,timestamp\nzelda,Quill,{value},2026-05-01\n");
    for (name, value) in [("m.csv", 3), ("n.csv", 4)] {
        deliver(&folder, name, &reading(value));
        night(&folder, "06-02");
    }
    folder.ok("erase -w worlds/zelda.db --entity Quill --yes");
    // Not even in a world that is restored from history.
    night(&folder, "06-03");
    fs::remove_file(folder.path("worlds/zelda.db")).unwrap();
    folder.ok("history restore history --world-name zelda -w worlds/zelda.db");
    fs::remove_file(folder.path("worlds/.batch.json")).unwrap();
    assert_eq!(folder.rows(&format!("batch inbox {FOLDERS}"), &["erased"]), ["0", "3"]);
    assert!(
        !has_trace(&folder.path("worlds"), "quill") && !has_trace(&folder.path("history"), "quill")
    );

    assert!(
        folder.refused("batch --readmit zelda --erasure 7 --worlds worlds").contains("these do: 1")
    );
    assert_eq!(folder.json("batch --readmit zelda --erasure 1 --worlds worlds")["rows"], 3);
    night(&folder, "06-05");
    assert_eq!(objects(&folder, "zelda"), ["Quill", "tea"]);
}

#[test]
fn nothing_is_kept_of_an_erased_row_that_no_batch_brought() {
    let folder = two_people();
    folder.ok("assert -w worlds/bo.db Bo likes gin");
    folder.ok("erase -w worlds/bo.db --entity gin --yes");
    assert!(folder.refused("batch --readmit bo --worlds worlds").contains("nothing of the world"));
}

#[test]
fn a_person_is_erased_everywhere_and_stays_out() {
    let folder = two_people();
    night(&folder, "06-02");
    folder.ok("consolidate -w worlds/zelda.db --snapshots other");
    let erase = format!("batch --erase-world zelda {FOLDERS}");
    assert!(folder.refused(&format!("{erase} --erase-world zleda --yes")).contains("zleda"));
    assert_eq!(folder.run_with_input(&erase, "no\n").status, 1);
    assert!(folder.path("worlds/zelda.db").exists());

    assert_eq!(folder.json(&format!("{erase} --yes"))["snapshots"], 3);
    fs::remove_file(folder.path("worlds/.batch.json")).unwrap();
    assert_eq!(night(&folder, "06-03"), ["bo 0 false"]);
    for place in ["worlds", "history", "other"] {
        assert!(!has_trace(&folder.path(place), "zelda"), "{place}");
    }
    folder.ok("doctor -w worlds/bo.db");

    folder.ok("batch --readmit zelda --worlds worlds");
    assert_eq!(night(&folder, "06-04"), ["bo 0 true", "zelda 2 false"]);
}

#[test]
fn an_ontology_reaches_every_world_and_reveals_nothing() {
    let folder = two_people();
    let roll_out = |predicates: &str| {
        folder.write("o.yaml", format!("predicates: {predicates}"));
        folder.run(&format!("batch {FOLDERS} --ontology o.yaml"))
    };
    let seen = || folder.rows("query --worlds worlds --as agent holds(_,_,x)", &["world", "x"]);
    assert_eq!(seen(), ["bo jam", "zelda Quill", "zelda tea"]);
    assert_eq!(roll_out("{knows: {sensitive: true}}").status, 0);
    assert_eq!(seen(), ["bo jam", "zelda tea"]);

    let second = roll_out("{mentor: {cardinality: one}}");
    assert!(second.status == 0 && second.stderr.contains("stay so: knows"), "{second:?}");
    assert_eq!(seen(), ["bo jam", "zelda tea"]);
}

#[test]
fn a_new_world_takes_its_zone_from_a_column() {
    let folder = Sandbox::new();
    let rows = "kim,,me,likes,tea,2026-05-01\nkim,Asia/Seoul,me,likes,jam,2026-05-01\n\
                bo,,me,likes,gin,2026-05-01\ncy,Mars/Olympus,me,likes,rum,2026-05-01\n";
    deliver(&folder, "a.csv", &format!("world,tz,subject,predicate,object,valid_from\n{rows}"));
    assert!(folder.refused(&format!("batch inbox {FOLDERS} --timezone-key tz")).contains("Mars"));
    let starts = |world| folder.rows(&format!("facts -w worlds/{world}.db"), &["valid_from"]);
    assert_eq!(starts("kim"), ["2026-04-30T15:00:00Z"; 2]);
    assert_eq!(starts("bo"), ["2026-05-01T00:00:00Z"]);
    assert!(!folder.path("worlds/cy.db").exists());
}

#[test]
fn one_question_goes_to_every_world() {
    let folder = two_people();
    let ask = r#"query --worlds worlds 'holds(world, "likes", x)'"#;
    assert_eq!(folder.rows(ask, &["world", "world_", "x"]), ["bo Bo jam", "zelda Zelda tea"]);
    assert_eq!(folder.rows(&format!("{ask} --limit 1"), &["x"]), ["jam"]);
    assert_eq!(folder.refused("query --worlds worlds hols(x)").matches("error").count(), 1);

    folder.write("worlds/cy.db", "not a world");
    let outcome = folder.run(ask);
    assert!(
        outcome.status == 2 && outcome.stdout.contains("jam") && outcome.stderr.contains("\"cy\"")
    );
}

#[test]
fn a_diff_covers_routines_drift_and_outputs() {
    let world = Sandbox::new();
    world.write(
        "fond.dl",
        ".decl fond(x: symbol)\n.output fond\nfond(x) :- holds(_, \"likes\", x).\n",
    );
    for (months, hour, liked, now) in [(1..=2, 7, "tea", "03-01"), (3..=4, 19, "jam", "05-01")] {
        let days = months.flat_map(|month| (1..=28).map(move |day| (month, day)));
        let walks: String = days
            .map(|(month, day)| format!("me,walk,2026-{month:02}-{day:02}T{hour:02}:00\n"))
            .collect();
        world.write("walks.csv", format!("person,activity,start\n{walks}"));
        world.ok(&format!("ingest walks.csv --now 2026-{now}"));
        world.ok(&format!("assert me likes {liked} --now 2026-{now}"));
        world.ok(&format!("consolidate --snapshots history --rules fond.dl --now 2026-{now}"));
    }
    let mut tables = world.rows("history diff history 1 2", &["table"]);
    tables.dedup();
    assert_eq!(tables, ["facts", "rule_fond", "wm_drift", "wm_routines"]);
    assert_eq!(
        world.rows("history diff history 1 2 --table rule_fond", &["after"]),
        [r#"{"x":"jam"}"#]
    );
}

#[test]
fn erased_rows_stay_out_however_their_export_is_dated() {
    let dates = ["", "--observed-at 2026-02", "--observed-at 2026-03"];
    for first in &dates[..2] {
        let folder = Sandbox::new();
        let claims = "subject,predicate,object,valid_from,valid_to,observed_at\nZed,knows,Quill,2020,,\n\
                      Zed,saw,Quill,,,\nZed,rang,Quill,,2021,\nZed,paid,Quill,,,2026-02\nZed,likes,tea,,,\n";
        let event = "BEGIN:VEVENT\nUID:1\nSUMMARY:Quill\nDTSTART:20260602T120000Z\nEND:VEVENT";
        for (name, text) in [
            ("claims.csv", claims),
            ("entities.csv", "entity_id,type,hair\nQuill,Person,red\n"),
            ("readings.csv", "entity,value,timestamp\nQuill,1.50,2026-01-01\n"),
            ("home.ics", &format!("BEGIN:VCALENDAR\n{event}\nEND:VCALENDAR\n")),
        ] {
            deliver(&folder, &format!("world=zed/{name}"), text);
        }
        folder.ok(&format!("batch inbox {FOLDERS} {first}"));
        folder.ok("erase -w worlds/zed.db --entity Quill --yes");
        for later in dates {
            fs::remove_file(folder.path("worlds/.batch.json")).unwrap();
            folder.ok(&format!("batch inbox {FOLDERS} {later}"));
            assert!(!has_trace(&folder.path("worlds"), "quill"), "{first:?}, then {later:?}");
        }
    }
}

#[test]
fn shares_carry_a_zone_that_another_machines_file_named() {
    let folder = Sandbox::new();
    let header = "world,tz,subject,predicate,object,valid_from";
    folder.write("a.csv", format!("{header}\nkim,Asia/Seoul,me,likes,jam,2026-05-01\n"));
    folder.write("b.csv", format!("{header}\nkim,,me,likes,tea,2026-05-01\n"));
    folder.ok("derive a.csv --timezone-key tz --list-zones --out zones");
    for name in ["a", "b"] {
        folder.ok(&format!("derive {name}.csv zones --timezone-key tz --split 2 --out in/{name}"));
    }
    folder.ok("derive in --out shared");
    folder.ok("derive a.csv b.csv --timezone-key tz --out single");
    for table in ["facts", "entries"] {
        let rows = |out| batches(&folder.path(&format!("{out}/{table}/part-0.parquet")));
        assert_eq!(rows("shared"), rows("single"));
    }
}

#[test]
fn the_file_of_an_erased_world_that_is_put_back_is_reported() {
    let folder = two_people();
    folder.ok("backup -w worlds/zelda.db zelda.db");
    folder.ok(&format!("batch --erase-world zelda {FOLDERS} --yes"));
    folder.copy(&folder.path("zelda.db"), "worlds/zelda.db");
    assert!(folder.refused(&format!("batch inbox {FOLDERS}")).contains("has a file again"));
}

#[test]
fn a_person_is_erased_without_naming_a_history() {
    let folder = two_people();
    folder.ok("assert -w worlds/cy.db cy likes tea");
    folder.ok("batch --erase-world zelda cy --worlds worlds --yes");
    assert!(!folder.path("worlds/cy.db").exists() && !has_trace(&folder.path("history"), "zelda"));
}
