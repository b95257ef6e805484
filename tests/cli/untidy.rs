//! Files as people save them give what clean ones do, and users' text stays text.
//!
//! The spellings of tables are tested in `lifeworld-formats`. These are the other kinds of file.

use serde_json::json;

use crate::sandbox::Sandbox;

/// `text` as editors and shells leave it.
fn saved_forms(text: &str) -> [Vec<u8>; 3] {
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    [utf16, windows.into(), text.replace('\n', "\r").into()]
}

const POLICY: &str = "rules:
  - id: quiet
    type: hard_rule
    expires_at: 2030-04-15
    action: {effect: block, message: Zoë sleeps.}
";

#[test]
fn a_policy_file_is_the_same_policy_however_it_was_saved() {
    let world = Sandbox::new();
    world.write("policy.yaml", POLICY);
    world.ok("policy add policy.yaml");
    let dates = ["15.04.2030", "4/15/2030", "15 Apr 2030"];
    let respelt = dates.map(|date| POLICY.replace("2030-04-15", date).into_bytes());
    for form in saved_forms(POLICY).into_iter().chain(respelt) {
        world.write("policy.yaml", &form);
        let changed = &world.json("policy add policy.yaml")["changed"];
        assert_eq!(*changed, json!([]), "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn a_policy_file_that_cannot_be_trusted_is_refused_with_the_cause() {
    let world = Sandbox::new();
    for (content, cause) in [
        (POLICY.replace("2030-04-15", "03/04/2030"), "\"03/04/2030\": the day or the month"),
        (POLICY.replace("block", "BLOCK"), "at `action.effect`"),
        ("{\"rules\": [".to_owned(), "not valid JSON"),
        (String::new(), "it is empty"),
    ] {
        world.write("policy.json", content);
        let error = world.refused("policy add policy.json");
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_scenario_is_the_same_scenario_however_it_was_saved() {
    let world = Sandbox::new();
    let text = "id: café\nstartTime: 2020-01-01T09:00:00Z\nlocations:\n  - id: hall\n\
                entities:\n  - {id: zoë, locationId: hall}\n";
    world.write("story.yaml", text);
    world.ok("ingest story.yaml");
    for form in saved_forms(text) {
        world.write("story.yaml", form);
        assert_eq!(world.json("ingest story.yaml")["added"], 0);
    }
}

#[test]
fn rules_and_their_tests_may_end_lines_in_any_way() {
    for end in ["\n", "\r\n", "\r"] {
        let world = Sandbox::new();
        world.write("one.dl", "// One.\n.decl one(x: number)\none(1).\n".replace('\n', end));
        world.write("one.test", "test it\n  expect one\n    1\n".replace('\n', end));
        assert!(world.ok("rules test one.test").starts_with("1 test passed"), "{end:?}");
    }
}

#[test]
fn an_unknown_confidence_is_not_certainty() {
    let world = Sandbox::new();
    let rows = "Ada,likes,tea,\nAda,likes,gin,NULL\nAda,likes,jam,n/a\nAda,likes,rum,#N/A\n";
    world.write("a.csv", format!("subject,predicate,object,confidence\n{rows}"));
    assert!(world.refused("ingest a.csv").contains(r#"line 4: confidence "n/a": expected"#));
    world.ok("ingest a.csv --skip-invalid");
    assert_eq!(world.rows("facts", &["object", "confidence"]), ["gin 1.0", "tea 1.0"]);
}

#[test]
fn a_sensitive_key_is_hidden_however_deep_in_a_field() {
    let world = Sandbox::new();
    let job = json!({"roles": [{"title": "cook", "Salary": 41_250}]});
    world.write(
        "e.json",
        json!({"entity_id": "Ada", "type": "Person", "fields": {"job": job}}).to_string(),
    );
    world.ok("ingest e.json");
    world.ok(&format!("entity set Bo --field 'job={job}'"));
    let told =
        |role| world.ok(&format!("--as {role} --format json entities")).matches("41250").count();
    assert_eq!([told("owner"), told("agent")], [2, 0]);
    world.ok("consent grant agent finance");
    assert_eq!(told("agent"), 2);
}

#[test]
fn a_name_stays_text_in_rules_sql_drawings_spreadsheets_and_terminals() {
    const NAME: &str = "=a\"), x(\"\\'; DROP TABLE claims; -- \u{1b}[2J\n</b>";
    let world = Sandbox::new();
    let ask = |before: &str| {
        let done = world.command(before).args(["Ada", "knows", NAME]).output().unwrap();
        (done.status.code(), String::from_utf8(done.stdout).unwrap())
    };
    assert_eq!(ask("assert").0, Some(0));
    world.ok("consolidate");
    assert_eq!(world.rows("facts", &["object"]), [NAME]);
    assert_eq!(crate::walkthroughs::sql(&world, "SELECT object FROM wm_world_facts_index"), [NAME]);

    let (status, proof) = ask("why-not");
    assert!(status == Some(1) && proof.starts_with("It does hold."), "{proof}");
    let listings = ["facts", "changes", "graph Ada", "graph Ada --dot", "query 'holds(s, p, o)'"];
    for shown in listings.map(|line| world.ok(line)).into_iter().chain([proof, ask("why").1]) {
        assert!(shown.contains("DROP TABLE") && !shown.contains('\u{1b}'), "{shown}");
    }
    assert!(!world.ok("graph Ada --dot").contains("=a\")"));
    for line in ["facts", "query 'holds(s, p, o)'"] {
        assert!(world.ok(&format!("{line} --format csv")).contains(",\"'=a"), "{line}");
    }
}
