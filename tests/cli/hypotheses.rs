//! Hypotheses from conflicts and by hand.

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::walkthroughs::{event, says, write_rows};

/// A world with two employers for one person, and the id of the hypothesis about the newer.
fn disputed() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.ok("--now 2020 assert ada works_at Harbour --source cv");
    sandbox.ok("--now 2025 assert ada works_at Tidewater --source mail");
    assert_eq!(
        sandbox.rows("hypotheses", &["description", "status"]),
        ["ada works_at Tidewater open"]
    );
    let id = sandbox.rows("hypotheses", &["id"]).remove(0);
    (sandbox, id)
}

fn employers(sandbox: &Sandbox) -> Vec<String> {
    sandbox.rows("facts", &["object", "contested"])
}

#[test]
fn further_sources_move_it_but_never_confirm_it() {
    let (sandbox, _) = disputed();
    let after = |source: &str| {
        sandbox.ok(&format!("assert ada works_at Tidewater --source {source}"));
        sandbox.rows("hypotheses", &["status", "confidence"]).join(", ")
    };
    assert_eq!(
        ["mail", "chat", "bank"].map(after),
        ["open 0.5", "open 0.6667", "needs_user_confirmation 0.8"]
    );
    let changes = sandbox.rows("hypothesis changes --since 2026-01", &["before", "after"]);
    assert_eq!(changes, ["open needs_user_confirmation"]);
}

#[test]
fn a_decision_settles_the_facts_and_can_be_changed() {
    let (sandbox, id) = disputed();
    let decide =
        |verb: &str| sandbox.json(&format!("hypothesis {verb} {}", &id[..6]))["status"].clone();
    assert_eq!(
        (decide("reject"), employers(&sandbox)),
        (json!("rejected"), vec!["Harbour false".to_owned()])
    );
    assert_eq!(
        (decide("confirm"), employers(&sandbox)),
        (json!("confirmed"), vec!["Tidewater false".to_owned()])
    );
    let log = sandbox.json("changes");
    assert_eq!((decide("confirm"), sandbox.json("changes")), (json!("confirmed"), log));
    assert_eq!(decide("reopen"), "open");
    assert_eq!(employers(&sandbox), ["Harbour true", "Tidewater true"]);
    assert_eq!(decide("reject"), "rejected");
}

#[test]
fn any_ruling_settles_it_and_newer_evidence_reopens_it() {
    for (ruling, status) in [
        ("assert ada works_at Tidewater --confirmed", "confirmed"),
        ("assert ada works_at Harbour --confirmed", "rejected"),
        ("retract ada works_at Harbour --from 2025", "confirmed"),
        ("retract ada works_at Harbour --reason wrong", "confirmed"),
        ("retract ada works_at Tidewater --reason wrong", "rejected"),
    ] {
        let (sandbox, id) = disputed();
        sandbox.ok(ruling);
        assert_eq!(
            sandbox.rows("hypotheses", &["id", "status"]),
            [format!("{id} {status}")],
            "{ruling}"
        );
    }
    let (sandbox, id) = disputed();
    sandbox.ok(&format!("hypothesis reject {id}"));
    sandbox.ok("--now 2026-09 assert ada works_at Tidewater --source bank");
    assert_eq!(sandbox.rows("--now 2026-10 hypotheses", &["id", "status"]), [format!("{id} open")]);
}

#[test]
fn one_opened_by_hand_counts_each_piece_once() {
    let sandbox = Sandbox::new();
    let open =
        "hypothesis open 'Ada took up chess' --id chess --evidence e0 --fact ada has_hobby chess";
    assert_eq!(sandbox.json(open), sandbox.json(open));
    assert!(sandbox.refused("hypothesis open other --id chess").contains("it is taken"));
    let after = |evidence: &str| {
        let reply = sandbox.json(&format!("hypothesis evidence chess {evidence}"));
        format!("{} {}", reply["status"].as_str().unwrap(), reply["confidence"])
    };
    assert_eq!(
        ["e0", "z --delta 0.1", "a", "a --against", "b", "c d --against"].map(after),
        [
            "open 0.5",
            "open 0.6",
            "needs_user_confirmation 0.75",
            "needs_user_confirmation 0.75",
            "confirmed 0.8571",
            "open 0.6"
        ]
    );
    assert!(sandbox.refused("hypothesis evidence chess e9 --delta 2").contains("from -1 to 1"));
    assert_eq!(sandbox.json("facts"), json!([]));
    sandbox.ok("hypothesis confirm chess --fact ada member_of club");
    assert_eq!(sandbox.rows("facts", &["object"]), ["chess", "club"]);
}

#[test]
fn what_rests_on_hidden_claims_is_hidden_with_them() {
    let sandbox = Sandbox::new();
    sandbox.ok("--now 2020 assert ada works_at Harbour");
    sandbox.ok("--now 2025 assert ada works_at Quietco --flag is_sensitive_domain");
    let id = sandbox.rows("hypotheses", &["id"]).remove(0);
    sandbox.ok(&format!("hypothesis evidence {id} 'a Quietco badge'"));
    sandbox.ok(&format!("hypothesis confirm {id}"));
    assert_eq!(sandbox.json("--as agent hypotheses"), json!([]));
    for line in [
        "facts --history",
        "changes",
        "curiosity",
        "areas",
        "graph ada",
        "why ada works_at Harbour",
        "check",
    ] {
        assert!(
            !sandbox.ok(&format!("--as agent --format json {line}")).contains("Quietco"),
            "{line}"
        );
    }
}

#[test]
fn nothing_derived_depends_on_the_order_of_arrival() {
    let mut rows = vec![
        event(
            "e1",
            "2026-03-01",
            "Read a job board",
            json!({"claims": [says("Mar", "works_at", "Harbour")]}),
        ),
        event(
            "e2",
            "2026-03-09",
            "Fed up with work",
            json!({"entities": [{"id": "maren", "aliases": ["Mar"], "mood": "low"}]}),
        ),
        event(
            "e3",
            "2026-03-20",
            "A recruiter called",
            json!({"entities": [{"id": "maren", "type": "User", "mood": "high"}]}),
        ),
        event(
            "e4",
            "2026-04-02",
            "New desk",
            json!({"source_component": "calendar", "claims": [says("maren", "works_at", "Tidewater")]}),
        ),
        json!({"subject": "Mar", "predicate": "works_at", "object": "Harbour", "observed_at": "2026-05", "confirmed": true}),
    ];
    let mut answers = || {
        let sandbox = Sandbox::new();
        rows.reverse();
        for row in &rows {
            write_rows(&sandbox, std::slice::from_ref(row));
            sandbox.ok("ingest rows.jsonl");
            sandbox.ok("consolidate");
        }
        ["hypotheses", "entities", "areas", "curiosity", "facts --history"]
            .map(|line| sandbox.json(line))
    };
    let backwards = answers();
    assert_eq!(backwards[0].as_array().unwrap().len(), 2);
    assert_eq!(backwards, answers());
}
