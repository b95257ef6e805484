//! Erasing people and rows, where files have been moved, copied, damaged or saved again.

use std::fs;

use super::nights::{FOLDERS, HEADER, deliver, has_trace, night, two_people};
use crate::sandbox::Sandbox;

#[test]
fn an_erasure_reaches_a_copied_history_in_which_the_person_was_only_ever_quiet() {
    for erase in
        ["batch --erase-world zelda --worlds worlds", "erase -w worlds/zelda.db --entity Quill"]
    {
        let folder = two_people();
        folder.copy(&folder.path("history"), "second");
        folder.ok("batch inbox --worlds worlds --snapshots second --now 2026-06-02");
        folder.ok(&format!("{erase} --yes"));
        assert!(["history", "second"].iter().all(|it| !has_trace(&folder.path(it), "quill")));
    }
}

#[test]
fn every_history_is_cleaned_though_the_world_file_is_gone() {
    let folder = two_people();
    folder.ok("batch inbox --worlds worlds --snapshots second --now 2026-06-02");
    fs::remove_file(folder.path("worlds/zelda.db")).unwrap();
    assert_eq!(folder.json("batch --erase-world zelda --worlds worlds --yes")["snapshots"], 2);
    assert!(["history", "second"].iter().all(|it| !has_trace(&folder.path(it), "zelda")));
}

#[test]
fn a_namesake_in_another_folder_of_worlds_is_not_erased() {
    let folder = two_people();
    folder.ok("batch inbox --worlds other/worlds --snapshots other/history");
    let erase = "batch --erase-world zelda --worlds worlds --snapshots other/history --yes";
    assert!(folder.refused(erase).contains("nothing was erased"));
    assert!(folder.path("worlds/zelda.db").exists());
    folder.ok("batch --erase-world zelda --worlds worlds --yes");
    fs::rename(folder.path("other/worlds"), folder.path("other/renamed")).unwrap();
    assert!(folder.refused(erase).contains("nothing was erased"));
    assert!(has_trace(&folder.path("other/history"), "quill"));
}

#[test]
fn a_copy_of_worlds_and_history_is_erased_apart_from_the_original() {
    let folder = two_people();
    for place in ["worlds", "history"] {
        folder.copy(&folder.path(place), &format!("copy/{place}"));
    }
    fs::remove_file(folder.path("copy/worlds/zelda.db")).unwrap();
    folder.ok("batch --erase-world zelda --worlds copy/worlds --yes");
    assert!(
        !has_trace(&folder.path("copy"), "zelda") && has_trace(&folder.path("history"), "quill")
    );
}

#[test]
fn an_erasure_fails_for_as_long_as_a_history_is_missing() {
    for lost in ["history", "own"] {
        let folder = two_people();
        folder.ok("consolidate -w worlds/zelda.db --snapshots own");
        fs::rename(folder.path(lost), folder.path("moved")).unwrap();
        let erase = "batch --erase-world zelda --worlds worlds --yes";
        for options in ["", "", "--snapshots moved"] {
            assert!(folder.refused(&format!("{erase} {options}")).contains("rows may remain"));
        }
        assert!(!has_trace(&folder.path("moved"), "zelda"));
        assert!(folder.refused(&format!("{erase} --forget moved")).contains("still has snapshots"));
        folder.ok(&format!("{erase} --forget {lost}"));
        folder.ok("batch --erase-world zelda bo --worlds worlds --yes");
    }
}

#[test]
fn a_night_cleans_a_history_that_an_erasure_missed() {
    let folder = two_people();
    folder.copy(&folder.path("history"), "second");
    folder.ok("batch --erase-world zelda --worlds worlds --yes");
    folder.ok("batch inbox --worlds worlds --snapshots second");
    assert!(!has_trace(&folder.path("second"), "zelda"));
}

#[test]
fn what_was_erased_stays_out_in_any_spelling() {
    let folder = Sandbox::new();
    let save = |[user, salary, born, taste, weight, age]: [&str; 6]| {
        let claims =
            format!("bo,Quill,earns,{salary},,\nbo,Quill,born,{born},,\nbo,Quill,likes,{taste},,");
        deliver(
            &folder,
            "a.csv",
            &format!("{HEADER}{user},Zed,knows,Quill,,\n{claims}\nbo,Bo,likes,jam,,\n"),
        );
        deliver(
            &folder,
            "b.csv",
            &format!("world,entity,value,timestamp\nbo,Quill,{weight},2026-01-01\n"),
        );
        deliver(&folder, "c.csv", &format!("world,entity_id,type,age\nbo,Quill,Person,{age}\n"));
    };
    save(["1001", "52000", "1990-04-12", "Jazz", "71.50", "3"]);
    night(&folder, "06-01");
    folder.ok("erase -w worlds/bo.db --entity Quill --yes");
    folder.ok("batch --erase-world 1001 --worlds worlds --yes");
    save(["1001.0", "52000.0", "12 April 1990", "jazz", "71.5", "3.0"]);
    assert_eq!(night(&folder, "06-02"), ["bo 0 false"]);
    assert!(!has_trace(&folder.path("worlds"), "quill"));

    save(["1001", "53000", "1990-04-12", "Jazz", "71.50", "3"]);
    assert_eq!(night(&folder, "06-03"), ["bo 1 false"]);
}

#[test]
fn a_person_whose_rows_never_loaded_can_be_erased() {
    let folder = two_people();
    deliver(&folder, "b.csv", &format!("{HEADER}cyrus,Cy,likes,gin,someday,\n"));
    folder.refused(&format!("batch inbox {FOLDERS}"));
    folder.ok("batch --erase-world cyrus --worlds worlds --yes");
    deliver(&folder, "b.csv", &format!("{HEADER}cyrus,Cy,likes,gin,2026,\n"));
    folder.ok(&format!("batch inbox {FOLDERS}"));
    assert!(!has_trace(&folder.path("worlds"), "cyrus"));
}

#[test]
fn a_moved_history_is_remembered_once_it_is_named() {
    let folder = two_people();
    fs::rename(folder.path("history"), folder.path("moved")).unwrap();
    folder.ok("batch --erase-world bo --worlds worlds --yes --snapshots moved --forget history");
    folder.ok("batch --erase-world zelda --worlds worlds --yes");
    assert!(!has_trace(&folder.path("moved"), "zelda"));
}

#[test]
fn a_history_that_a_new_one_has_displaced_is_still_looked_for() {
    let folder = two_people();
    fs::rename(folder.path("history"), folder.path("archive")).unwrap();
    night(&folder, "06-02");
    let erase = "batch --erase-world zelda --worlds worlds --yes";
    assert!(folder.refused(erase).contains("an earlier history"));
    folder.ok(&format!("{erase} --snapshots archive --forget history"));
    assert!(!has_trace(&folder.path("archive"), "zelda"));
}

#[test]
fn a_folder_of_worlds_that_has_moved_keeps_its_history() {
    let folder = two_people();
    folder.copy(&folder.path("worlds"), "moved");
    fs::remove_dir_all(folder.path("worlds")).unwrap();
    fs::remove_file(folder.path("moved/bo.db")).unwrap();
    folder.ok("batch --erase-world zelda bo --worlds moved --yes");
    assert!(["quill", "jam"].iter().all(|it| !has_trace(&folder.path("history"), it)));
}

#[test]
fn a_world_whose_file_was_renamed_is_erased_under_both_names() {
    let folder = two_people();
    fs::rename(folder.path("worlds/zelda.db"), folder.path("worlds/zed.db")).unwrap();
    folder.ok("batch --erase-world zed --worlds worlds --yes");
    fs::remove_file(folder.path("worlds/.batch.json")).unwrap();
    assert_eq!(night(&folder, "06-02"), ["bo 0 false"]);
    assert!(!has_trace(&folder.path("history"), "zelda"));
}

#[cfg(unix)]
#[test]
fn the_file_behind_a_link_is_erased() {
    let folder = two_people();
    fs::rename(folder.path("worlds/zelda.db"), folder.path("real.db")).unwrap();
    std::os::unix::fs::symlink("../real.db", folder.path("worlds/zelda.db")).unwrap();
    folder.ok("batch --erase-world zelda --worlds worlds --yes");
    assert!(!folder.path("real.db").exists() && !folder.path("worlds/zelda.db").is_symlink());
    assert!(!has_trace(&folder.path("history"), "zelda"));
}

#[test]
fn damage_is_reported_and_all_else_is_erased() {
    let folder = two_people();
    night(&folder, "06-02");
    let damaged = "history/facts/snapshot=1/part-0.parquet";
    folder.write(damaged, "junk");
    folder.write("worlds/zelda.db", "junk");
    let erase = "batch --erase-world zelda --worlds worlds --yes";
    let told = folder.refused(erase);
    assert!(told.contains("rows may remain") && told.contains("backups of \"zelda\""), "{told}");
    assert!(!folder.path("worlds/zelda.db").exists());
    assert!(!has_trace(&folder.path("history/facts/snapshot=2"), "zelda"));
    fs::remove_file(folder.path(damaged)).unwrap();
    folder.ok(erase);
    assert!(!has_trace(&folder.path("history"), "zelda"));
}

#[test]
fn erased_rows_stay_out_after_a_spreadsheet_has_cut_them_short() {
    let folder = Sandbox::new();
    let save = |objects: [&str; 4], time: &str, weight: &str| {
        let rows = objects.map(|object| format!("bo,Quill,has,{object},{time},\n")).concat();
        deliver(&folder, "a.csv", &format!("{HEADER}{rows}bo,Bo,likes,jam,,\n"));
        deliver(
            &folder,
            "b.csv",
            &format!("world,entity,value,timestamp\nbo,Quill,{weight},{time}\n"),
        );
    };
    let (time, weight) = ("2026-03-13 08:10:33", "70.123456789012");
    save(["01234", "+351912345678", "07:30", "4111111111111111"], time, weight);
    night(&folder, "06-01");
    folder.ok("erase -w worlds/bo.db --entity Quill --yes");
    save(["1234", "351912345678", "7:30", "4111111111111111"], time, weight);
    assert_eq!(night(&folder, "06-02"), ["bo 0 false"]);
    save(["1234", "3.51912E+11", "7:30", "4.11111E+15"], "2026-03-13 08:10", "70.12345679");
    assert!(night(&folder, "06-03")[0].starts_with("bo 0 "));
    save(["1234", "+351912345679", "7:30", "4111111111111112"], time, weight);
    assert_eq!(night(&folder, "06-04"), ["bo 2 false"]);
}

#[test]
fn a_key_that_was_respelt_makes_no_second_world() {
    let folder = Sandbox::new();
    let save = |keys: &[&str]| {
        let rows = String::from_iter(keys.iter().map(|key| format!("{key},me,likes,tea,,\n")));
        deliver(&folder, "a.csv", &format!("{HEADER}{rows}"));
    };
    fs::create_dir(folder.path("worlds")).unwrap();
    folder.ok("assert -w worlds/2.0.db me likes gin");
    save(&["1", "2.0", "007", "+44"]);
    night(&folder, "06-01");
    folder.ok("batch --erase-world +44 --worlds worlds --yes");
    save(&["1.0", "2", "7", "44"]);
    let told = folder.refused(&format!("batch inbox {FOLDERS}"));
    assert!(told.contains("the world \"007\"") && told.contains("an erased world"), "{told}");
    assert!(
        ["1.0", "2", "7", "44"].iter().all(|it| !folder.path(&format!("worlds/{it}.db")).exists())
    );

    save(&["1001"]);
    night(&folder, "06-02");
    save(&["\"1,001\""]);
    assert!(folder.refused(&format!("batch inbox {FOLDERS}")).contains("the world \"1001\""));

    save(&["7", "44"]);
    ["7", "44"].iter().for_each(|it| drop(folder.ok(&format!("init -w worlds/{it}.db"))));
    folder.ok(&format!("batch inbox {FOLDERS}"));
}

#[test]
fn a_retry_finds_the_snapshot_that_was_damaged_where_no_keeper_is_noted() {
    let folder = two_people();
    night(&folder, "06-02");
    // As in a history that the last release wrote.
    fs::remove_file(folder.path("history/keepers.json")).unwrap();
    let damaged = "history/facts/snapshot=1/part-0.parquet";
    folder.write(damaged, "junk");
    let erase = "batch --erase-world zelda --worlds worlds --yes";
    folder.refused(erase);
    fs::remove_file(folder.path(damaged)).unwrap();
    assert!(folder.refused(erase).contains("rows may remain"));
    folder.ok(&format!("{erase} --snapshots history"));
    assert!(!has_trace(&folder.path("history"), "zelda"));
}
