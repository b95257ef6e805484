//! Many worlds in one run, with world files and without.

mod erasing;
mod nights;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const NIGHT: &str = "batch inbox --worlds worlds --snapshots history --world-key user";
const HEADER: &str = "user,subject,predicate,object,valid_from\n";

fn inbox(rows: &str) -> Sandbox {
    let folder = Sandbox::new();
    folder.write("inbox/claims.csv", format!("{HEADER}{rows}"));
    folder
}

fn facts(folder: &Sandbox, snapshot: u8) -> Vec<String> {
    folder
        .parquet(&format!("history/facts/snapshot={snapshot}/part-0.parquet"), &["world", "object"])
}

#[test]
fn rows_reach_their_own_worlds_in_their_own_zones() {
    let folder = inbox("kim,me,lives_in,Busan,2024-05-01\n../x,me,lives_in,Cork,2024-05-01\n");
    folder.write("inbox/user=kim/log.csv", "entity,value,timestamp\nweight,70,2026-05-01T07:00\n");
    folder.write("worlds/notes.txt", "");
    folder.ok("init -w worlds/kim.db --timezone Asia/Seoul");
    assert_eq!(folder.rows(NIGHT, &["world", "ok", "added"]), ["../x true 1", "kim true 2"]);
    assert_eq!(folder.rows("facts -w worlds/kim.db", &["valid_from"]), ["2024-04-30T15:00:00Z"]);
    assert_eq!(facts(&folder, 1), ["../x Cork", "kim Busan"]);
    assert!(folder.path("worlds/%2E.%2Fx.db").exists());
    assert_eq!(folder.rows("facts -w history --world-name kim", &["object"]), ["Busan"]);
    assert!(folder.refused("facts -w history").contains("--world-name"));
}

#[test]
fn a_bad_world_fails_alone_and_a_rerun_does_what_is_left() {
    let folder = inbox("a,me,likes,tea,2024\nb,me,likes,jam,2024-02-31\n,me,likes,gin,2024\n");
    let first = folder.run(&format!("--format json {NIGHT}"));
    let outcomes: Value = serde_json::from_str(&first.stdout).unwrap();
    assert_eq!([0, 1, 2].map(|index| outcomes[index]["ok"] == true), [false, true, false]);
    assert!(
        first.status == 2
            && first.stderr.contains("line 3")
            && first.stderr.contains("names no world"),
        "{first:?}"
    );

    folder.write(
        "inbox/claims.csv",
        format!("{HEADER}a,me,likes,tea,2024\nb,me,likes,jam,2024-02-29\n"),
    );
    assert_eq!(folder.rows(NIGHT, &["world", "added", "duplicates"]), ["a 0 1", "b 1 0"]);
    assert_eq!(folder.parquet("history/claims/snapshot=2/part-0.parquet", &["object"]), ["jam"]);
}

#[test]
fn an_erasure_in_one_world_leaves_the_rows_of_the_others() {
    let folder = inbox(
        "a,me,likes,tea,2024\nb,me,likes,tea,2024\nb,me,likes,jam,2024\nc,me,likes,tea,2024\n",
    );
    folder.ok(NIGHT);
    folder.ok("erase -w worlds/b.db --entity tea --yes");
    assert_eq!(facts(&folder, 1), ["a tea", "b jam", "c tea"]);
}

#[test]
fn derive_gives_the_same_facts_with_no_world_file() {
    let folder =
        inbox("b,me,lives_in,Cork,2020\na,me,lives_in,Bath,2021\nb,me,lives_in,Sligo,2022\n");
    folder.write(
        "moved.dl",
        ".decl home(x: symbol)\n.output home\nhome(x) :- holds(_, \"lives_in\", x).\n",
    );
    folder.ok("derive inbox --out out --world-key user --rules moved.dl");
    assert!(!folder.path("world.db").exists());
    assert_eq!(
        folder.parquet("out/rule_home/part-0.parquet", &["world", "x"]),
        ["a Bath", "b Sligo"]
    );

    folder.ok(NIGHT);
    let bytes = |path| std::fs::read(folder.path(path)).unwrap();
    let stream =
        folder.command("derive inbox --out - --world-key user --table claims").output().unwrap();
    folder.write("claims.arrow", stream.stdout);
    folder.ok("derive claims.arrow --out again -j 1");
    assert_eq!(
        bytes("again/facts/part-0.parquet"),
        bytes("history/facts/snapshot=1/part-0.parquet")
    );
}

#[test]
fn a_mistyped_key_merges_nobody_and_commits_nothing() {
    let folder = inbox("a,me,likes,tea,2024\nb,me,likes,jam,2024\n");
    for command in ["derive inbox --out out", "batch inbox --worlds worlds --snapshots history"] {
        let done = folder.run(&format!("{command} --world-key usr"));
        assert!(done.status == 2 && done.stderr.contains("names no world"), "{done:?}");
    }
    assert!(!folder.path("history/manifests/1.json").exists());
}

#[test]
fn a_world_that_misses_a_night_stands_as_it_did() {
    let folder = inbox("a,me,likes,tea,2024\nb,me,likes,jam,2024\n");
    folder.ok(NIGHT);
    folder.write("inbox/claims.csv", format!("{HEADER}a,me,likes,gin,2024\nb,me,likes,,2024\n"));
    assert_eq!(folder.run(NIGHT).status, 2);
    folder.ok("batch --worlds worlds --snapshots history");
    assert_eq!(folder.rows("history diff history 1 2", &["world", "object"]), ["a gin"]);
    assert!(folder.rows("history diff history 2 3", &["world"]).is_empty());
}

#[test]
fn keys_that_differ_only_in_case_never_share_a_file() {
    let folder = inbox("Cy,me,likes,tea,2024\n");
    folder.ok(NIGHT);
    // What a file system that ignores case would show.
    std::fs::rename(folder.path("worlds/Cy.db"), folder.path("worlds/cy.db")).unwrap();
    folder.write("inbox/claims.csv", format!("{HEADER}cy,me,likes,jam,2024\n"));
    assert!(folder.run(NIGHT).stderr.contains("holds the world \"Cy\""));
    assert_eq!(folder.rows("facts -w worlds/cy.db", &["object"]), ["tea"]);
}

#[test]
fn a_new_world_that_fails_is_not_an_empty_world_the_next_night() {
    let folder = inbox("a,me,likes,tea,2024\nb,me,likes,,2024\n");
    assert_eq!(folder.run(NIGHT).status, 2);
    assert!(!folder.path("worlds/b.db").exists());
    assert_eq!(folder.rows("batch --worlds worlds --snapshots history", &["world"]), ["a"]);
}

#[test]
fn pruning_the_night_that_stands_for_a_world_invents_no_difference() {
    let folder = inbox("a,me,likes,tea,2024\nb,me,likes,jam,2024\n");
    folder.ok(NIGHT);
    folder.write("inbox/claims.csv", format!("{HEADER}b,me,likes,,2024\n"));
    assert_eq!(folder.run(NIGHT).status, 2);
    folder.write("inbox/claims.csv", format!("{HEADER}a,me,likes,gin,2024\n"));
    folder.ok(NIGHT);
    folder.ok("history prune history --keep 2");
    assert_eq!(folder.rows("history diff history 2 3", &["world", "object"]), ["a gin"]);
    assert!(folder.refused("history diff history 2 3 --world-name b").contains("pruned"));
}

#[test]
fn derive_replaces_only_its_own_tables() {
    let folder = inbox("a,me,likes,tea,2024\n");
    let derive = |out: &str| format!("derive inbox --world-key user --out {out}");
    folder.ok(&derive("out"));
    folder.ok(&derive("out"));

    folder.write("lake/claims/part-0.parquet", "another's");
    assert!(folder.refused(&derive("lake")).contains("left untouched"));
    assert_eq!(std::fs::read(folder.path("lake/claims/part-0.parquet")).unwrap(), b"another's");
    assert!(!folder.path("lake/facts").exists());

    folder.ok(NIGHT);
    assert!(folder.refused(&derive("history")).contains("a folder of history"));
}

#[test]
fn a_workspace_is_judged_in_every_world() {
    let folder = inbox("a,me,likes,tea,2024\nb,me,likes,jam,2024\n");
    let goal = r#"goals: [{id: has_tea, type: Rule, when: 'holds("me", "likes", "tea")'}]"#;
    folder.write("plans/goals.yaml", goal);
    folder.ok(&format!("{NIGHT} --workspace plans"));
    folder.ok("derive inbox --out out --world-key user --workspace plans");
    for table in ["history/violated_goals/snapshot=1", "out/violated_goals"] {
        let rows = folder.parquet(&format!("{table}/part-0.parquet"), &["world", "goal"]);
        assert_eq!(rows, ["b has_tea"]);
    }
}

#[test]
fn a_refused_row_takes_no_other_on_its_line_with_it() {
    let folder = Sandbox::new();
    let event = |id: &str, liked: &str| {
        json!({
            "percept_id": id, "timestamp": "2024-01-01", "summary_text": liked,
            "claims": [{"subject": "me", "predicate": "likes", "object": liked}],
        })
    };
    let claim = json!({"subject": "me", "predicate": "likes", "object": "rum"});
    let rows = json!([event("e1", "tea"), event("e1", "gin"), event("e2", "jam"), claim]);
    folder.write("inbox/user=a/rows.json", rows.to_string());
    assert_eq!(
        folder.json("ingest inbox/user=a/rows.json --skip-invalid")["skipped"][0]["line"],
        1
    );
    folder.ok(&format!("{NIGHT} --skip-invalid"));
    for world in ["world.db", "worlds/a.db"] {
        let mut liked = folder.rows(&format!("facts -w {world} --predicate likes"), &["object"]);
        liked.sort();
        assert_eq!(liked, ["jam", "rum", "tea"]);
    }
}

#[test]
fn streamed_facts_equal_those_of_a_whole_derivation() {
    use arrow_ipc::reader::StreamReader;
    use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

    let rows = "Bob,same_as,Robert,,s\nBob,lives_in,Bath,2020,s\nRobert,lives_in,bath,2020,t\n\
                Bob,lives_in,Cork,2020,u\nBob,resides_in,Ely,2024,u\nBob,married_to,Cy,2021,t\n\
                Cy,lives_in,Ely,2021,u\nCy,lives_in,Hull,2021,s\nCy,lives_in,Hull,2021,s\n";
    let folder = Sandbox::new();
    folder.write("a.csv", format!("subject,predicate,object,valid_from,source\n{rows}"));
    folder.ok("derive a.csv --out out");
    let file = std::fs::File::open(folder.path("out/facts/part-0.parquet")).unwrap();
    let whole = ParquetRecordBatchReader::try_new(file, 1024).unwrap().next().unwrap().unwrap();
    let stream = folder.command("derive a.csv --out -").output().unwrap().stdout;
    let streamed = StreamReader::try_new(&stream[..], None).unwrap().next().unwrap().unwrap();
    assert_eq!(streamed.columns(), whole.columns());
}

#[test]
fn the_ontology_may_set_what_only_the_runs_rules_declare() {
    let folder = inbox("kim,me,likes,tea,2024\n");
    let rules = r#"declare_setting("cups", 1, 0, 9, "world", "How many cups are usual.").
        .decl usual(drink: symbol, cups: symbol)
        .output usual
        usual(drink, to_string(to_number(n))) :- holds(_, "likes", drink), setting("cups", n)."#;
    folder.write("cups.dl", rules);
    folder.write("o.yaml", "settings: {cups: 3}");
    assert!(folder.refused(&format!("{NIGHT} --ontology o.yaml")).contains("cups"));
    folder.ok(&format!("{NIGHT} --ontology o.yaml --rules cups.dl"));
    let usual = folder.parquet("history/rule_usual/snapshot=1/part-0.parquet", &["drink", "cups"]);
    assert_eq!(usual, ["tea 3"]);
}

#[test]
fn streamed_facts_read_a_rules_dates_in_the_zone_of_their_world() {
    let folder = Sandbox::new();
    let event = json!({"world": "w", "tz": "Asia/Tokyo", "percept_id": "e", "timestamp": "2026-01-05", "actors": ["Ada"]});
    folder.write("e.jsonl", event.to_string());
    let rule = r#"implied_claim(e, a, "member_of", "club", t, "2030-01-01") :- event(e, _, _, t, _, _), event_actor(e, a)."#;
    folder.write("club.dl", rule);
    let stream = folder
        .command("derive e.jsonl --timezone-key tz --rules club.dl --out -")
        .output()
        .unwrap();
    let mut batches = arrow_ipc::reader::StreamReader::try_new(&stream.stdout[..], None).unwrap();
    let ends = batches.next().unwrap().unwrap()["valid_to"].to_data();
    assert_eq!(
        ends.buffer::<i64>(0),
        ["2029-12-31T15:00:00Z".parse::<lifeworld::Time>().unwrap().micros()]
    );
}
