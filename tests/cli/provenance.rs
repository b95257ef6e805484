//! Evidence, explanations, the audit log and consistency checks.

use serde_json::json;

use crate::sandbox::Sandbox;

fn moves() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("--now 2010 assert ada lives_in Leeds --source deed --event e1");
    sandbox
        .ok("--now 2015 --as agent assert ada lives_in Bath --from 2015 --source mail --event e2");
    sandbox.ok("--now 2020 assert ada lives_in Leeds --from 2020 --source diary --confidence 0.8");
    sandbox
}

#[test]
fn facts_take_a_range_and_cite_only_the_claims_that_apply() {
    let sandbox = moves();
    assert_eq!(sandbox.rows("facts --from 2014 --to 2020", &["object"]), ["Leeds", "Bath"]);
    assert_eq!(sandbox.rows("facts --from 2016 --to 2016", &["object"]), ["Bath"]);
    assert!(sandbox.refused("facts --from 2016 --to 2012").contains("ends before it starts"));
    let now = &sandbox.json("facts")[0];
    assert_eq!((&now["claims"], &now["evidence"][0]["source"]), (&json!(1), &json!("diary")));
    assert_eq!(now["last_updated_at"], "2020-01-01T00:00:00Z");
    assert_eq!(sandbox.json("facts --min-weight 0.5"), json!([]));
}

#[test]
fn why_says_what_a_fact_beat_and_by_which_rule() {
    let sandbox = moves();
    let summary =
        |line: &str| sandbox.json(&format!("why {line}"))["summary"].as_str().unwrap().to_owned();
    assert_eq!(
        summary("ada lives_in Leeds"),
        "\"ada lives_in Leeds\" is believed from 2020-01-01 on, 80% sure, on the word of diary. \
         It replaced \"Bath\" by the ending rule: what starts later ends what came before."
    );
    assert!(summary("ada lives_in Leeds --at 2012").contains("It was replaced by \"Bath\""));
    sandbox.ok("assert ada lives_in York --from 2021 --confidence 0.1");
    assert!(
        summary("ada lives_in York")
            .contains("10% sure, on the word of import. It lost to \"Leeds\" by the doubt rule")
    );
    sandbox.ok("retract ada lives_in York --reason typo");
    assert!(summary("ada lives_in York").contains("was retracted"));

    assert!(summary("ada lives_in Bath").contains("on the word of agent"));
    let ahead = "--as agent assert ada lives_in Ely --from 2021 --observed-at 2099";
    assert!(sandbox.refused(ahead).contains("observed_at is in the future"));

    let unknown = sandbox.run("why ada lives_in Hull");
    assert_eq!(unknown.status, 1);
    assert!(unknown.stderr.contains("there are claims for \"Bath\", \"Leeds\", \"York\""));
    assert!(sandbox.refused("why nonsense").contains("hexadecimal"));
}

#[test]
fn the_log_has_old_and_new_values_with_actor_and_event() {
    let sandbox = moves();
    sandbox.ok("--now 2021 assert ada lives_in Leeds --from 2020 --source post --confidence 0.5");
    sandbox.ok("--now 2022 retract --event e2 --reason misread");
    let log = |line: &str| {
        sandbox.rows(line, &["field", "old_value", "new_value", "actor", "event", "cause"])
    };
    let all = log("changes");
    assert_eq!(
        all,
        [
            "value null Leeds owner e1 claim",
            "value Leeds Bath agent e2 claim",
            "value Bath Leeds owner null claim",
            "confidence 0.8 0.9 owner null claim",
            "value Bath Leeds owner e2 retraction",
            "confidence 0.9 1 owner e2 retraction",
        ]
    );
    for limit in 1..=5 {
        assert_eq!(log(&format!("changes --limit {limit}")), all[all.len() - limit..]);
    }
    assert_eq!(log("changes --since 2021 --subject ada --predicate lives_in"), all[3..]);
}

#[test]
fn a_check_reports_conflicts_and_sharp_shifts_within_its_scope() {
    let sandbox = Sandbox::new();
    sandbox.ok("--now 2020 assert ada owns boat --confidence 0.3 --source rumour");
    sandbox.ok("--now 2020 assert ada owns boat --confidence 0.9 --source registry --event e1");
    assert_eq!(sandbox.ok("check"), "Nothing is inconsistent.\n");
    sandbox.ok("retract --event e1 --reason namesake");
    sandbox.ok("--now 2020 assert bo works_at Harbour");
    sandbox.ok("assert bo works_at Tidewater");

    let kinds =
        |scope: &str| {
            let outcome = sandbox.run(&format!("--format json check {scope}"));
            let found: Vec<serde_json::Value> = serde_json::from_str(&outcome.stdout).unwrap();
            assert_eq!(outcome.status, i32::from(!found.is_empty()));
            Vec::from_iter(found.iter().map(|it| {
                format!("{} {}", it["kind"].as_str().unwrap(), it["hypothesis"].is_string())
            }))
        };
    assert_eq!(kinds(""), ["conflict true", "confidence_shift false"]);
    assert_eq!(kinds("--life-area work"), ["conflict true"]);
    assert_eq!(kinds("--subject ada"), ["confidence_shift false"]);
    assert!(kinds("--predicate likes").is_empty());
    assert!(sandbox.refused("check --life-area wrok").contains("did you mean \"work\""));
}

#[test]
fn consolidation_says_what_is_new_and_then_nothing() {
    let sandbox = moves();
    assert_eq!(sandbox.json("--now 2020-02 consolidate")["news"]["claims_added"], 3);
    sandbox.ok("assert ada likes tea");
    let text = sandbox.ok("consolidate");
    assert!(text.contains("1 claim added, 1 fact gone stale.\n+ ada likes tea\n"), "{text}");
    let again = sandbox.ok("consolidate");
    assert!(again.ends_with("Nothing is new since the last consolidation.\n"), "{again}");
}

#[test]
fn a_fact_that_is_contested_for_part_of_its_time_is_added_once() {
    let sandbox = Sandbox::new();
    sandbox.write("jobs.csv", "subject,predicate,object,valid_from\nbo,works_at,Harbour,2020\nbo,works_at,Tidewater,2024\n");
    sandbox.ok("ingest jobs.csv");
    assert_eq!(
        sandbox.rows("changes", &["field", "object", "new_value"]),
        [
            "value null Harbour",
            "contested Harbour true",
            "value null Tidewater",
            "contested Tidewater true"
        ]
    );
}

#[test]
fn installed_rules_add_conflicts_hypotheses_and_signals() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "diet.dl",
        r#"inconsistent("diet", who, p, o, "Ask about the ham.") :-
               holds(who, "follows_diet", "vegan"), holds(who, "likes", "ham"),
               (p = "follows_diet", o = "vegan" ; p = "likes", o = "ham").
           hypothesis_opened(cat("lapse:", who), "The diet is over", "health", from) :-
               inconsistent("diet", who, _, _, _), fact(who, "likes", "ham", from, _, _).
           life_area_signal("health", "lapse", "risk", who, "ham") :- inconsistent("diet", who, _, _, _)."#,
    );
    sandbox.ok("assert ada follows_diet vegan");
    sandbox.ok("assert ada likes ham");
    sandbox.ok("rules install diet.dl");
    assert_eq!(sandbox.rows("conflicts", &["kind", "suggestion"]), ["rule Ask about the ham."]);
    assert_eq!(sandbox.json("areas health")[0]["signals"][0]["kind"], "lapse");

    sandbox.ok("hypothesis reject lapse:ada");
    sandbox.ok("retract ada likes ham --reason joke");
    assert_eq!(sandbox.rows("hypotheses", &["id", "status"]), ["lapse:ada rejected"]);
    assert_eq!(sandbox.json("conflicts"), json!([]));
}
