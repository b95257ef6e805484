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
    for (status, counts) in
        [("paused", [1, 0, 0, 0]), ("done", [0, 1, 0, 0]), ("paused", [0, 0, 0, 1])]
    {
        assert_eq!(ingest(&sandbox, "", header, &[&format!("Shed,Project,{status},")]), counts);
    }
    assert!(sandbox.ok("entity show Shed").contains("done"));
    assert_eq!(ingest(&sandbox, "", header, &["Shed,Project,,true"]), [0, 0, 1, 0]);
    assert_ne!(sandbox.run("entity show Shed").status, 0);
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
