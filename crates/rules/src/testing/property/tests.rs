use std::fs;
use std::path::Path;

use serde_json::json;

use super::*;
use crate::testing::RuleTests;
use crate::testing::tests::{folder, shown};

fn check(rules: &str, change: impl FnOnce(&mut RuleProperty)) -> PropertyOutcome {
    let folder = folder(&[("rules.dl", rules)]);
    let mut property = RuleProperty {
        cases: Some(200),
        seed: 0,
        save: true,
        ..RuleProperty::never(folder.path().join("rules.dl"), "bad")
    };
    change(&mut property);
    let mut outcome = property.check().unwrap().properties.remove(0);
    if outcome.counterexample.is_some() {
        let replay = RuleTests::new(folder.path()).run().unwrap();
        assert!(
            replay.tests[0].failures[0].contains("unexpected: bad("),
            "the saved scenario must fail too:\n{replay}"
        );
    }
    outcome.warnings = outcome.warnings.iter().map(|warning| shown(&folder, warning)).collect();
    outcome
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(ToString::to_string).collect()
}

#[test]
fn the_stock_properties_hold() {
    let stock = RuleProperty::written_in(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rules"));
    let report = RuleProperty { cases: Some(24), seed: 0, ..stock }
        .check()
        .unwrap_or_else(|error| panic!("\n{error}"));
    assert!(report.passed, "\n{report}");
}

#[test]
fn a_counterexample_shrinks_to_its_cause_whatever_the_seed() {
    let rules = ".decl shift(who: symbol, start: number, end: number)\n.decl bad(who: symbol)
        bad(who) :- shift(who, a, b), shift(who, b, c), a < b, b < c.";
    for seed in 0..4 {
        let found = check(rules, |property| (property.seed, property.cases) = (seed, Some(2000)))
            .counterexample
            .unwrap();
        let smallest = [json!([["a", 0, 1], ["a", 1, 2]]), json!([["a", 0, 1], ["a", -1, 0]])];
        assert!(smallest.contains(&json!(found.input["shift"])), "{:?}", found.input);
    }
}

#[test]
fn the_rules_own_constants_are_tried() {
    let rules = r#".decl order(kind: symbol, total: number, rate: float) .decl big(total: number) .decl bad(total: number)
        big(total) :- order("bulk", total, rate), rate > 17.5.
        bad(total) :- big(total), total = 5000 + 0."#;
    let found = check(rules, |property| property.cases = Some(2000)).counterexample.unwrap();
    assert_eq!(json!(found.input), json!({"order": [["bulk", 5000, 17.6]]}));
}

#[test]
fn stock_relations_come_from_generated_claims_unless_named() {
    let rules = r#".decl bad(who: symbol) bad(x) :- holds(x, "lives_in", a), holds(x, "lives_in", b), a != b."#;
    assert!(check(rules, |property| property.cases = Some(60)).passed);
    assert_eq!(
        check(rules, |it| it.generate = names(&["holds"])).counterexample.unwrap().input["holds"]
            .len(),
        2
    );

    let ontology = folder(&[("ontology.yaml", "predicates: {livesIn: {cardinality: many}}")]);
    let found = check(rules, |it| it.ontology = Some(ontology.path().join("ontology.yaml")))
        .counterexample
        .unwrap();
    assert_eq!(found.input["claim"].len(), 2);
}

#[test]
fn weights_follow_from_the_generated_claims() {
    let rules = r#".decl bad(weight: float) bad(w) :- weight(_, "likes", _, w), w < 1.0."#;
    assert_eq!(
        Vec::from_iter(check(rules, |_| ()).counterexample.unwrap().input.into_keys()),
        ["claim"]
    );
}

#[test]
fn assumptions_keep_inputs_out() {
    let rules = ".decl span(a: number, b: number) .decl backwards(a: number, b: number) .decl bad(a: number) .decl odd()
        backwards(a, b) :- span(a, b), b < a.
        bad(a) :- span(a, b), b - a < 0.
        odd() :- span(a, _), a != a.";
    assert!(!check(rules, |_| ()).passed);
    let assumed = check(rules, |property| property.assume_no = names(&["backwards"]));
    assert_eq!((assumed.passed, assumed.discarded), (true, 0));
    let impossible = check(rules, |property| property.assume = names(&["odd"]));
    assert_eq!(
        (impossible.passed, impossible.warnings),
        (false, names(&["no case met the assumptions, so nothing was checked"]))
    );
}

#[test]
fn pairs_of_inputs_are_compared() {
    let rules = ".decl task(hours: number) .decl rest(hours: number)
        .decl risk(level: number) .decl before_risk(level: number) .decl bad(level: number)
        risk(work - off) :- work = count : { task(_) }, off = count : { rest(_) }.
        bad(new) :- before_risk(old), risk(new), new < old.";
    assert!(check(rules, |property| property.grow = names(&["task"])).passed);
    let found = check(rules, |_| ()).counterexample.unwrap();
    assert_eq!(json!([found.before, Some(found.input)]), json!([{}, {"rest": [[0]]}]));
    let found = check(rules, |property| property.vary = names(&["task"])).counterexample.unwrap();
    assert_eq!(json!([found.before, Some(found.input)]), json!([{"task": [[0]]}, {}]));
}

#[test]
fn a_property_that_holds_for_no_reason_is_flagged() {
    let rules = ".decl n(x: number)\n.decl rare(x: number)\nrare(x) :- n(x), x > x.\n.decl bad(x: number)\nbad(x) :- rare(x).";
    assert_eq!(check(rules, |_| ()).warnings, ["no case fired the rule at rules.dl:3: rare"]);
}

#[test]
fn a_written_property_saves_its_counterexample_once() {
    let text = "rules\n  .decl n(x: number) .decl limit(x: number) .decl bad(x: number)\n  bad(x) :- n(x), limit(x).\n
property nothing reaches the limit\n  never bad\n  given limit(3)\n  cases 100\n";
    let folder = folder(&[("a.test", text)]);
    for _ in 0..2 {
        assert!(
            !RuleProperty { save: true, seed: 0, ..RuleProperty::written_in(folder.path()) }
                .check()
                .unwrap()
                .passed
        );
    }
    let added =
        "\ntest nothing reaches the limit\n    given limit(3)\n    given n(3)\n    expect no bad\n";
    assert_eq!(fs::read_to_string(folder.path().join("a.test")).unwrap(), format!("{text}{added}"));
}

#[test]
fn a_property_that_cannot_be_checked_is_refused() {
    let folder = folder(&[(
        "a.dl",
        ".decl n(x: number) .decl other(x: number) .decl bad(x: number) bad(x) :- n(x).",
    )]);
    let property = |never| RuleProperty::never(folder.path().join("a.dl"), never);
    let error = |property: RuleProperty| property.check().unwrap_err().to_string();
    assert_eq!(error(property("badd")), "there is no relation `badd`; did you mean `bad`?");
    assert_eq!(error(property("n")), "no rule derives `n`, so there is nothing to check");
    assert_eq!(
        error(RuleProperty { generate: names(&["other"]), ..property("bad") }),
        "the property does not depend on `other`"
    );
    assert!(error(RuleProperty { grow: names(&["n"]), ..property("bad") }).contains("before_x"));
    assert!(!RuleProperty::written_in(folder.path()).check().unwrap().passed);
}

const MIRROR: &str = r#".decl pair(who: symbol) .decl bad(who: symbol)
pair(who) :- holds(who, "owns", x), strlen(x) = 9, holds(x, "owns", who).
"#;

#[test]
fn the_scenarios_inputs_are_tried_and_so_are_small_changes_to_them() {
    let test =
        "test both ways\n claim ana owns ninechars\n claim ninechars owns ana\n expect pair(_)\n";
    let outcome = |bad: &str| {
        let folder = folder(&[("a.dl", &format!("{MIRROR}{bad}")), ("a.test", test)]);
        let property = RuleProperty::never(folder.path().join("a.dl"), "bad");
        RuleProperty { seed: 0, cases: Some(400), ..property }.check().unwrap().properties.remove(0)
    };
    let as_written = outcome("bad(who) :- pair(who).");
    assert_eq!((as_written.passed, as_written.cases), (false, 1));
    let changed = outcome(r#"bad(who) :- pair(who), claim(subject: who, confidence: c), c < 1.0."#);
    assert!(!changed.passed && changed.cases > 1);
    let held = outcome("bad(who) :- pair(who), who != who.");
    assert!(
        held.passed && held.from_scenarios == 1 && (2..400).contains(&held.fired["pair"]),
        "{held}"
    );
}

#[test]
fn each_run_has_a_new_seed() {
    let seeds =
        std::collections::BTreeSet::from_iter((0..3).map(|_| RuleProperty::written_in(".").seed));
    assert!(seeds.len() > 1);
}
