//! Policy, consent, vetoes and lessons.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const POLICY: &str = "
rules:
  - id: quiet_hours
    type: hard_rule
    scope: message
    condition: {hours: '22:00-07:00'}
    action: {effect: block, message: It is night.}
  - id: costly
    type: classifier
    condition: {above: {cost: 100}}
    action: {tags: [costly]}
  - id: ask_first
    type: consent_gate
    scope: plan
    condition: {tag: costly, trait_above: {thrift: 0.5}}
    action: {consent: purchases}
  - id: few_messages
    type: rate_limit
    scope: message
    action: {max: 2, per: 1h}
    expires_at: 2026-07
profiles:
  - {id: usual, traits: {thrift: 0.8}}
";

fn governed() -> Sandbox {
    let world = Sandbox::new();
    world.write("policy.yaml", POLICY);
    world.ok("init --timezone Europe/Oslo");
    world.ok("policy add policy.yaml");
    world
}

#[track_caller]
fn decision(world: &Sandbox, proposal: &str) -> Value {
    let outcome = world.run(&format!("--as agent --format json policy check {proposal}"));
    let decision: Value = serde_json::from_str(&outcome.stdout).expect(&outcome.stderr);
    assert_eq!(outcome.status == 0, decision["effect"].as_str().unwrap().starts_with("allow"));
    decision
}

fn sql(world: &Sandbox, query: &str) -> String {
    let connection = rusqlite::Connection::open(world.path("world.db")).unwrap();
    connection.query_row(query, [], |row| row.get(0)).unwrap()
}

#[test]
fn a_gate_follows_consent_as_it_is_given_expires_and_is_revoked() {
    let world = governed();
    let effect = |more: &str| {
        decision(&world, &format!("plan book --score cost=420 {more}"))["effect"].clone()
    };
    assert_eq!(decision(&world, "plan book --score cost=42")["effect"], "allow");
    assert_eq!(effect(""), "needs_consent");
    world.ok("consent grant agent purchases --expires 2026-06-02");
    world.ok("consent deny agent purchases --contact Bram");
    assert_eq!(
        [effect(""), effect("--contact Bram"), effect("--now 2026-06-02")],
        ["allow", "block", "needs_consent"]
    );
    world.ok("consent revoke agent purchases");
    assert_eq!(effect(""), "needs_consent");
    assert_eq!(
        sql(&world, "SELECT group_concat(value) FROM consents WHERE subject = 'purchases'"),
        "denied,denied"
    );

    world.write("lavish.yaml", "profiles: [{id: holiday, traits: {thrift: 0.1}}]");
    world.ok("policy add lavish.yaml");
    assert_eq!(effect(""), "allow");
    assert_eq!(
        sql(&world, "SELECT group_concat(uuid) FROM value_profiles WHERE is_active"),
        "holiday"
    );
}

#[test]
fn hours_are_local_and_only_an_active_rule_counts() {
    let world = governed();
    let late = "message check_in --now 2026-06-01T20:30:00Z";
    assert_eq!(decision(&world, late)["reasons"][0]["message"], "It is night.");
    world.ok("policy status quiet_hours draft");
    assert_eq!(
        decision(&world, late),
        json!({"effect": "allow", "reasons": [], "drafts": [], "retry_at": null})
    );
    assert!(
        world
            .ok(&format!("policy check {late}"))
            .contains("quiet_hours is a draft, and would say block")
    );
}

#[test]
fn parallel_callers_cannot_pass_a_rate_limit() {
    let world = governed();
    let effects: Vec<_> = std::thread::scope(|scope| {
        let callers = [(); 4]
            .map(|()| scope.spawn(|| decision(&world, "message hello --record")["effect"].clone()));
        callers.map(|caller| caller.join().unwrap()).into()
    });
    assert_eq!(effects.iter().filter(|it| *it == "allow").count(), 2);
    assert_eq!(decision(&world, "message hello")["retry_at"], "2026-06-01T13:00:00Z");
    assert_eq!(decision(&world, "message hello --now 2026-06-01T13:00:00Z")["effect"], "allow");
}

#[test]
fn a_wrong_file_changes_nothing_and_every_mistake_has_its_line() {
    let world = governed();
    world.write(
        "wrong.yaml",
        "- {id: fine, type: hard_rule, action: {effect: block}}
- {id: a, type: hard_rule, condition: {lifearea: health}, action: {effect: block}}
- {id: b, type: rate_limit, action: {max: 3}}",
    );
    let error = world.refused("policy add wrong.yaml");
    let lines: Vec<_> = error.lines().collect();
    assert!(
        lines[0].contains("wrong.yaml:2:") && lines[0].contains("unknown field `lifearea`"),
        "{error}"
    );
    assert!(lines[1].contains("wrong.yaml:3:") && lines[1].contains("needs `per`"), "{error}");
    assert_eq!(sql(&world, "SELECT count(*) || '' FROM policy_rules"), "4");
    assert_eq!(world.json("policy add policy.yaml")["changed"], json!([]));
}

#[test]
fn only_the_owner_governs() {
    let world = governed();
    world.write("confirmed.csv", "subject,predicate,object,confirmed\nAda,likes,tea,true\n");
    for line in [
        "consent grant agent health",
        "policy add policy.yaml",
        "policy status quiet_hours disabled",
        "policy mode allow_amend",
        "policy list",
        "policy log",
        "policy check plan --role coach",
        "erase --entity Ada --yes",
        "erase --entity Ada --dry-run",
        "assert Ada likes tea --confirmed",
        "ingest confirmed.csv",
        "backup copy.db",
        "doctor",
    ] {
        assert!(
            world.refused(&format!("--as agent {line}")).contains("only the owner may"),
            "{line}"
        );
    }
}

#[test]
fn consent_reveals_one_life_area_to_one_role() {
    let world = Sandbox::new();
    world.write(
        "claims.csv",
        "subject,predicate,object\nAda,likes,tea\nAda,allergic_to,nuts\nAda,salary,plenty\n",
    );
    world.ok("ingest claims.csv");
    let seen = |how: &str| world.rows(&format!("facts {how}"), &["object"]).join(" ");
    world.ok("consent grant agent Health --expires 2026-07");
    world.ok("consent limit agent finance");
    world.ok("consent grant agent finance --context work");
    assert_eq!(
        [seen("--as agent"), seen("--as coach"), seen("--as agent --now 2026-07")],
        ["nuts tea", "tea", "tea"]
    );
    assert_eq!(
        world.json("--as agent consent counts"),
        json!([{"life_area": "finance", "claims": 1, "entries": 0}])
    );

    world.ok("consent grant agent all");
    world.ok("consent revoke agent health --now 2026-06-03");
    assert_eq!(seen("--as agent --now 2026-06-04 --known-at 2026-06-02"), "tea");
    assert!(world.run("consent revoke agent helth").stderr.contains("did you mean \"health\""));
}

#[test]
fn a_veto_leaves_rivals_contested_without_changing_the_past() {
    let world = Sandbox::new();
    world.write(
        "moves.csv",
        "subject,predicate,object,valid_from\nAda,lives_in,Leeds,2018\nAda,lives_in,York,2023\n",
    );
    world.ok("ingest moves.csv --now 2024");
    world.ok("policy veto livesIn --now 2025");
    let seen = |how: &str| world.rows(&format!("facts {how}"), &["object", "contested"]);
    assert_eq!(seen(""), ["Leeds true", "York true"]);
    assert_eq!(seen("--known-at 2024-06"), ["York false"]);
    world.ok("policy status veto_livesIn deprecated");
    assert_eq!(seen(""), ["York false"]);
    assert_eq!(seen("--known-at 2025-06"), ["Leeds true", "York true"]);

    world.write("home.yaml", "{id: home, type: veto, condition: {life_area: home}}");
    world.ok("policy add home.yaml");
    assert_eq!(seen("").len(), 2);
}

fn write_lessons(world: &Sandbox, olds: std::ops::Range<i32>) {
    let lesson = |old: i32| {
        json!({
            "lesson_type": "policy_suggestion", "target_kind": "policy_rule", "target_id": "costly", "confidence": 0.8,
            "memory_id": format!("mem-{old}"),
            "proposed_change": {"change_type": "threshold_tweak", "field": "above.cost", "old": old, "new": old + 1},
        })
    };
    world.write("lessons.json", Value::from_iter(olds.map(lesson)).to_string());
}

fn threshold(world: &Sandbox) -> String {
    sql(
        world,
        "SELECT (condition_json ->> '$.above.cost') || ' ' || source FROM policy_rules WHERE uuid = 'costly'",
    )
}

#[test]
fn lessons_change_nothing_unless_they_come_after_the_owner_allows_it() {
    let world = governed();
    write_lessons(&world, 100..101);
    assert_eq!(world.rows("policy learn lessons.json", &["status"]), ["observed"]);
    world.ok("policy mode allow_amend");
    world.ok("consolidate");
    assert_eq!(threshold(&world), "100.0 human");
}

#[test]
fn an_agents_lessons_are_applied_by_the_owners_consolidation_five_a_day() {
    let world = governed();
    world.ok("policy mode allow_amend");
    write_lessons(&world, 100..106);
    assert_eq!(world.rows("--as agent policy learn lessons.json", &["status"]), ["received"; 6]);
    world.ok("--as agent consolidate");
    assert_eq!(threshold(&world), "100.0 human");
    world.ok("consolidate");
    assert_eq!(threshold(&world), "105.0 self_reflection");
    assert_eq!(world.rows("policy lessons", &["status"])[4..], ["applied", "waiting"]);
    world.ok("consolidate --now 2026-06-02T12:00:00Z");
    assert_eq!(threshold(&world), "106.0 self_reflection");

    let log = world.json("policy log");
    let last = log.as_array().unwrap().last().unwrap();
    assert_eq!([&last["kind"], &last["new"]["memory_id"]], ["policy_amendment", "mem-105"]);
}
