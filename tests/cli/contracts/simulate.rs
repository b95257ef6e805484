use std::fs;

use serde_json::{Value, json};

use super::{WORKSPACE, ada, household};

fn changes(reply: &Value) -> Vec<String> {
    let state = |it: &Value| format!("{} {}", it["valid_to"].is_string(), it["contested"]);
    let line = |it: &Value| format!("{}: {}", it["object"].as_str().unwrap(), state(&it["after"]));
    reply["facts"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn it_tells_what_a_write_would_do_and_writes_nothing() {
    let sandbox = ada();
    let before = fs::read(sandbox.path("world.db")).unwrap();
    sandbox.write("if.csv", "subject,predicate,object\nAda,lives_in,Oslo\nAda,works_at,Nordvik\n");
    let reply = sandbox.json("simulate if.csv");
    assert_eq!(fs::read(sandbox.path("world.db")).unwrap(), before);
    // Each with whether it would have an end, and whether it would be contested.
    assert_eq!(
        changes(&reply),
        [
            "Leeds: true false",
            "Oslo: false false",
            "Acme: true false",
            "Acme: false true",
            "Nordvik: false true"
        ]
    );

    sandbox.ok("assert Ada lives_in Oslo");
    sandbox.ok("assert Ada works_at Nordvik");
    let opened = json!([{"before": null, "after": sandbox.json("conflicts")[0]}]);
    assert_eq!(reply["conflicts"], opened);
    assert!(sandbox.ok("simulate if.csv").starts_with("No fact would change."));
}

#[test]
fn claims_alone_change_what_they_would_in_a_file() {
    let sandbox = ada();
    sandbox.write(
        "more.csv",
        "subject,predicate,object,observed_at\n\
         Addy,same_as,Ada,2024\nBo,knows,Ada,2024\nBo,works_at,Kiln,2024\nBo,works_at,Mill,2024\n",
    );
    sandbox.ok("ingest more.csv");
    sandbox.write(
        "rivals.dl",
        r#"inconsistent("rivals", "Bo", "knows", "Ada", "Ask Bo.") :- holds("Ada", "works_at", "Nordvik")."#,
    );
    sandbox.ok("rules install rivals.dl");
    for claim in ["Addy lives_in Oslo", "Ada works_at Nordvik", "Ada same_as Bo"] {
        sandbox.write("if.csv", format!("subject,predicate,object\n{}\n", claim.replace(' ', ",")));
        for role in ["owner", "agent"] {
            let alone = sandbox.json(&format!("--as {role} simulate --claim {claim}"));
            assert_ne!(alone["facts"], json!([]));
            assert_eq!(alone, sandbox.json(&format!("--as {role} simulate if.csv")), "{claim}");
        }
    }
}

#[test]
fn goals_and_plans_follow() {
    let sandbox = household();
    let booked = sandbox.ok(&format!("simulate --claim Tasca booked_for Noor {WORKSPACE}"));
    assert!(booked.contains("Goal dinner_booked: violated (its `when` has no solution) -> met"));

    let closed = format!("simulate --claim 'Osteria Verde' closed_for holidays {WORKSPACE}");
    let reply = sandbox.json(&closed);
    let books = |side: &str| {
        reply["plan"][side]["steps"].as_array().unwrap().iter().any(|it| it["action"] == "book")
    };
    assert_eq!((books("before"), books("after"), &reply["goals"]), (true, false, &json!([])));
    let idle = sandbox.json(&format!("simulate --claim Noor speaks Dutch {WORKSPACE}"));
    assert_eq!(idle["plan"], Value::Null);
}

#[test]
fn it_keeps_to_the_mask_and_names_bad_rows() {
    let sandbox = ada();
    sandbox.write("no.csv", "subject,predicate,object,negated\nAda,allergic_to,zebranuts,true\n");
    assert_eq!(sandbox.json("simulate no.csv")["conflicts"].as_array().unwrap().len(), 1);
    let masked = sandbox.json("--as agent simulate no.csv");
    // The role sees its own denial, and not what that goes against.
    assert_eq!((masked["facts"].as_array().unwrap().len(), &masked["conflicts"]), (1, &json!([])));

    sandbox.write("bad.csv", "subject,predicate,object,valid_from\nAda,likes,tea,2023-02-30\n");
    assert!(sandbox.refused("simulate bad.csv").contains("bad.csv, line 2"));
    sandbox.refused("-w other.db simulate no.csv");
    assert!(!sandbox.path("other.db").exists());
}
