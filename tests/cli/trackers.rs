//! Logs that are exported again and again, with corrections.

use crate::sandbox::Sandbox;

const READING: &str = "entity,observation_type,timestamp,value,retracted";

/// Ingests rows under a header, and returns how many were added, revised, retracted and duplicates.
#[track_caller]
fn ingest(sandbox: &Sandbox, flags: &str, header: &str, rows: &[&str]) -> [u64; 4] {
    sandbox.write("in.csv", format!("{header}\n{}\n", rows.join("\n")));
    let reply = sandbox.json(&format!("ingest in.csv {flags}"));
    ["added", "revised", "retracted", "duplicates"].map(|count| reply[count].as_u64().unwrap())
}

/// Ingests readings of one moment. One with a minus is retracted.
#[track_caller]
fn spend(sandbox: &Sandbox, flags: &str, values: &[&str]) -> [u64; 4] {
    let row = |it: &&str| {
        format!("ana,spent,2020-05-12,{},{}", it.trim_start_matches('-'), it.starts_with('-'))
    };
    let rows = Vec::from_iter(values.iter().map(row));
    ingest(sandbox, flags, READING, &Vec::from_iter(rows.iter().map(String::as_str)))
}

#[track_caller]
fn standing(sandbox: &Sandbox) -> String {
    let found = sandbox.run("--format csv query 'observation_text(_, text, _, _, _)'").stdout;
    Vec::from_iter(found.lines().skip(1)).join(" ")
}

#[test]
fn a_later_ingest_revises_and_a_replay_does_not() {
    let sandbox = Sandbox::new();
    for (values, counts, stands) in [
        (&["4"][..], [1, 0, 0, 0], "4"),
        (&["5"], [0, 1, 0, 0], "5"),
        (&["4"], [0, 0, 0, 1], "5"),
        (&["4", "5", "9"], [1, 0, 0, 2], "5 9"),
        (&["-5"], [0, 0, 1, 0], "9"),
        (&["5", "9"], [0, 0, 0, 2], "9"),
        (&["-"], [0, 0, 1, 0], ""),
        (&["7"], [1, 0, 0, 0], "7"),
        (&["-"], [0, 0, 0, 1], "7"),
    ] {
        assert_eq!(
            (spend(&sandbox, "", values), &*standing(&sandbox)),
            (counts, stands),
            "{values:?}"
        );
    }
}

#[test]
fn an_old_file_that_is_read_again_beside_its_correction_gives_way() {
    for files in ["old.csv new.csv", "new.csv old.csv"] {
        let sandbox = Sandbox::new();
        sandbox.write("old.csv", format!("{READING}\nana,spent,2020-05-12,4,\n"));
        sandbox.write("new.csv", format!("{READING}\nana,spent,2020-05-12,5,\n"));
        sandbox.ok("ingest old.csv");
        for revised in [1, 0] {
            assert_eq!(sandbox.json(&format!("ingest {files}"))["revised"], revised, "{files}");
            assert_eq!(standing(&sandbox), "5", "{files}");
        }
    }
}

#[test]
fn the_later_export_wins_in_any_order() {
    for order in [[0, 1, 2], [0, 2, 1], [2, 0, 1]] {
        let sandbox = Sandbox::new();
        for day in order {
            spend(&sandbox, &format!("--observed-at 2020-06-1{day}"), &[["4", "5", "4"][day]]);
        }
        assert_eq!(standing(&sandbox), "4", "{order:?}");
    }
}

#[test]
fn a_role_corrects_only_its_own_rows() {
    let sandbox = Sandbox::new();
    spend(&sandbox, "", &["4"]);
    assert_eq!(spend(&sandbox, "--as agent", &["5"]), [1, 0, 0, 0]);
    assert_eq!(spend(&sandbox, "--as agent", &["6"]), [0, 1, 0, 0]);
    assert_eq!(spend(&sandbox, "--as agent", &["-4"]), [0; 4]);
    assert_eq!(standing(&sandbox), "4 6");
    spend(&sandbox, "", &["7"]);
    assert_eq!(standing(&sandbox), "7");

    let header = "subject,predicate,object,retracted";
    ingest(&sandbox, "", header, &["ana,likes,tea,"]);
    assert_eq!(ingest(&sandbox, "--as agent", header, &["ana,likes,tea,true"]), [0; 4]);
}

#[test]
fn a_row_retracts_claims_once_and_may_come_with_them() {
    let (sandbox, header) = (Sandbox::new(), "subject,predicate,object,valid_from,retracted");
    let rows = [
        "ana,likes,tea,,true",
        "ana,likes,tea,2019,",
        "ana,likes,jam,2019,",
        "ana,likes,jam,2018,true",
    ];
    assert_eq!(ingest(&sandbox, "", header, &rows), [2, 0, 1, 0]);
    assert_eq!(sandbox.rows("facts", &["object"]), ["jam"]);
    ingest(&sandbox, "", header, &["ana,likes,tea,2021,"]);
    assert_eq!(ingest(&sandbox, "", header, &rows), [0, 0, 0, 3]);
    assert_eq!(sandbox.rows("facts", &["object"]), ["jam", "tea"]);
}

#[test]
fn an_edited_file_of_entities_is_a_later_write() {
    let (sandbox, header) = (Sandbox::new(), "entity_id,type,status,retracted");
    let (added, revised, duplicate) = ([1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]);
    let edits = ["paused", "done", "paused", "paused", "done"];
    for (status, counts) in edits.into_iter().zip([added, revised, revised, duplicate, revised]) {
        assert_eq!(ingest(&sandbox, "", header, &[&format!("Shed,Project,{status},")]), counts);
        assert!(sandbox.ok("entity show Shed").contains(status));
    }
    sandbox.write("old.csv", format!("{header}\nShed,Project,paused,\n"));
    assert_eq!(sandbox.json("ingest old.csv")["duplicates"], 1);
    assert!(sandbox.ok("entity show Shed").contains("done"));
    assert_eq!(ingest(&sandbox, "", header, &["Shed,Project,,true"]), [0, 0, 1, 0]);
    assert_ne!(sandbox.run("entity show Shed").status, 0);
}

/// A month of a wearable's totals and of weight, whose last day is given.
fn worn_until(last: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let day = |day: i64| match day {
        12 | 13 | 27 => format!("2020-05-{day:02},0,1500,1440,70\n"),
        _ => format!(
            "2020-05-{day:02},{},{},{},70\n",
            9000 + day % 5 * 400,
            2300 + day % 5 * 30,
            700 - day % 5 * 9
        ),
    };
    let days = String::from_iter((1..31).map(day));
    sandbox.write(
        "days.csv",
        format!("date,steps,calories,sedentary,weight\n{days}2020-05-31,{last}\n"),
    );
    sandbox
}

#[test]
fn a_day_off_the_wrist_and_a_partial_day_raise_no_alert() {
    for (last, flags, expected) in [
        ("0,1500,1440,70", "", "me (steps): 0, device not worn ("),
        ("800,900,200,70", "", "me (steps): 800, the day may not be complete ("),
        ("800,900,200,70", "--observed-at 2020-06-02", "ALERT me (steps): 800, falling"),
        ("30000,2300,700,70", "", "ALERT me (steps): 30000, rising"),
    ] {
        let sandbox = worn_until(last);
        sandbox.ok(&format!("ingest days.csv --subject me {flags}"));
        let text = sandbox.ok("insights");
        assert!(text.contains(expected) && text.contains("me (weight): 70, stable"), "{text}");
        if !expected.starts_with("ALERT") {
            assert_eq!(
                sandbox.json("query 'measure_alert(_, m, t)'").as_array().map(Vec::len),
                Some(0)
            );
        }
    }
}

#[test]
fn a_nap_is_no_short_night_and_an_ended_log_no_neglect() {
    let sandbox = Sandbox::new();
    let night =
        |day: i64| format!("2020-05-{day:02} 00:10,2020-05-{day:02} 07:30,{}\n", 400 + day % 4);
    let nights = String::from_iter((1..=31).map(night));
    let nap = "2020-05-31 14:00,2020-05-31 15:10,65";
    sandbox.write("sleep.csv", format!("Start Time,End Time,Minutes Asleep\n{nights}{nap}\n"));
    sandbox.ok("ingest sleep.csv");
    assert!(sandbox.ok("insights").contains("- me (minutes_asleep): 65, a nap ("));
    let areas = sandbox.ok("areas");
    assert!(areas.contains("HEALTH") && !areas.contains("neglected"), "{areas}");
}

#[test]
fn settings_say_what_is_usual_and_what_goes_together() {
    let sandbox = Sandbox::new();
    let day = |day| format!("me,tea,2020-05-{day:02}T07:00\nme,walk,2020-05-{day:02}T09:00\n");
    sandbox.write(
        "log.csv",
        format!("person,activity,start\n{}", String::from_iter((1..=31).map(day))),
    );
    let day = |day| format!("2020-05-{day:02},{}\n", if day < 20 { 70 } else { 90 });
    sandbox.write(
        "wide.csv",
        format!("date,weight\n{}2020-05-31,70\n", String::from_iter((1..31).map(day))),
    );
    sandbox.ok("ingest log.csv wide.csv --subject me");
    let found = || {
        sandbox.ok("consolidate");
        let groups = sandbox.run("--format csv query 'routine_group(id, _, _)'").stdout;
        [groups.contains("me/morning"), sandbox.ok("insights").contains("ALERT")]
    };
    assert_eq!(found(), [false; 2]);
    sandbox.write("ontology.yaml", "settings: {group_minutes: 150, usual_window: 10}");
    sandbox.ok("init --ontology ontology.yaml");
    assert_eq!(found(), [true; 2]);
}

#[test]
fn a_dry_run_shows_rows_and_makes_no_world() {
    let sandbox = Sandbox::new();
    sandbox.write("wide.csv", "Date,Steps\n2020-03-13,9100\n");
    let shown = sandbox.ok("ingest wide.csv --subject ana --dry-run");
    assert!(
        shown.starts_with("wide.csv:2: observation: ") && shown.contains("\"9100\""),
        "{shown}"
    );
    assert!(!sandbox.path("world.db").exists());
}
