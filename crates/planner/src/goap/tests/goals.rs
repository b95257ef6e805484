//! When the stock rules find a goal violated, and an action applicable.

use serde_json::json;

use super::Case;

fn state() -> serde_json::Value {
    let data = json!({
        "load": 0.4, "count": 3.0, "code": "3", "none": null, "zero": 0, "empty": [], "blank": "",
        "tags": ["a", "a", "a", "ab", 7], "hours": {"work": 6, "rest": 4}, "owners": {"x": "kim", "y": "kim"},
        "pair": {"b": [1.0], "a": 2},
    });
    json!({"domains": {"home": {"data": data}, "shed": {"data": {}}}, "extensions": {"shed_available": false}})
}

#[test]
fn goals_are_violated_as_documented() {
    let cases = [
        (false, "Threshold", "load", "min: 0.4, max: 0.4"),
        (true, "Threshold", "load", "max: 0.39"),
        (true, "Threshold", "code", "min: 0"),
        (true, "Threshold", "absent", "min: 0"),
        (false, "Threshold", "tags.length", "min: 5"),
        (false, "Invariant", "empty", ""),
        (true, "Invariant", "zero", ""),
        (true, "Invariant", "blank", ""),
        (false, "Invariant", "none", "operator: falsy"),
        (false, "Invariant", "absent", "operator: falsy"),
        (false, "Invariant", "count", "operator: eq, expected: 3"),
        (true, "Invariant", "code", "operator: eq, expected: 3"),
        (false, "Invariant", "none", "operator: eq, expected: null"),
        (false, "Invariant", "pair", "operator: eq, expected: {a: 2, b: [1]}"),
        (false, "Invariant", "code", "operator: neq, expected: 3"),
        (true, "Invariant", "absent", "operator: neq, expected: 3"),
        (false, "Invariant", "tags.4", "operator: in, expected: [6, 7]"),
        (true, "Invariant", "tags.4", "operator: not_in, expected: [6, 7]"),
        (true, "Invariant", "absent", "operator: not_in, expected: []"),
        (false, "Invariant", "zero", "operator: exists"),
        (true, "Invariant", "none", "operator: exists"),
        (false, "Invariant", "absent.deeper", "operator: not_exists"),
        (false, "Distribution", "tags", "distribution: {a: 0.7, 7: 0.3}"),
        (true, "Distribution", "tags", "distribution: {a: 0.71}"),
        (true, "Distribution", "tags", "distribution: {unseen: 0.2}"),
        (false, "Distribution", "hours", "distribution: {work: 0.6}, tolerance: 0"),
        (true, "Distribution", "hours", "distribution: {work: 0.4}"),
        (false, "Distribution", "owners", "distribution: {kim: 1}, pattern: im"),
        (true, "Distribution", "tags", "pattern: '^a'"),
        (false, "Distribution", "tags", r"pattern: '^a|\d$'"),
        (true, "Distribution", "empty", "distribution: {a: 0.5}"),
        (false, "Distribution", "empty", "pattern: a"),
        (true, "Distribution", "load", "pattern: a"),
    ];
    let line = |(id, (_, kind, path, more)): (usize, &(bool, &str, &str, &str))| {
        format!("- {{id: {id}, type: {kind}, selector: domains.home.data.{path}, {more}}}\n")
    };
    let goals: String = cases.iter().enumerate().map(line).collect();
    let statuses =
        Case { goals: &goals, state: state(), ..Case::default() }.assess(|world| world.goals());
    for (case, status) in cases.iter().zip(statuses) {
        assert_eq!(status.violated, case.0, "{case:?}: {:?}", status.reasons);
    }
}

#[test]
fn a_missing_selector_is_reported_with_the_nearest_path() {
    let goals = "- {id: g, type: Threshold, selector: domains.home.data.hours.wrok, max: 8}
- {id: off, type: Invariant, selector: nothing, enabled: false}";
    let (statuses, warnings) = Case { goals, state: state(), ..Case::default() }
        .assess(|world| (world.goals(), world.warnings()));
    let ([status], [warning]) = (&statuses[..], &warnings[..]) else {
        panic!("{statuses:?} {warnings:?}")
    };
    assert_eq!(status.nearest_path.as_deref(), Some("domains.home.data.hours.work"));
    assert_eq!(status.reasons, ["domains.home.data.hours.wrok is missing"]);
    assert!(
        warning.to_string().starts_with("goals.yaml:1:38: ")
            && warning.message.ends_with("hours.work\"")
    );
}

#[test]
fn an_unavailable_domain_violates_nothing() {
    let goals = "- {id: locked, type: Invariant, selector: domains.shed.data.locked}
- {id: reachable, type: Invariant, selector: extensions.shed_available}";
    let statuses = Case { goals, state: state(), ..Case::default() }.assess(|world| world.goals());
    assert_eq!(
        Vec::from_iter(statuses.iter().map(|it| (it.violated, it.unknown))),
        [(false, true), (true, false)]
    );
}

#[test]
fn preconditions_differ_from_goals_on_a_missing_path() {
    let cases = [
        (true, "absent", "neq", 1),
        (false, "absent", "lt", 1),
        (false, "code", "gte", 1),
        (true, "count", "gte", 3),
        (false, "count", "gt", 3),
    ];
    for (applicable, path, operator, value) in cases {
        let actions = &format!(
            "- {{id: a, preconditions: [{{path: domains.home.data.{path}, operator: {operator}, value: {value}}}]}}"
        );
        let found = Case { actions, state: state(), ..Case::default() }
            .assess(|world| world.is_applicable("a", &[]));
        assert_eq!(found, applicable, "{path} {operator} {value}");
    }
}

#[test]
fn users_rules_see_the_state_and_can_add_violations() {
    let case = Case {
        goals: "- {id: calm, type: Threshold, selector: domains.home.data.load, max: 1}",
        rules: r#"violation("calm", "overworked") :- state_number("domains.home.data.hours.work", hours), hours > 5."#,
        state: state(),
        ..Case::default()
    };
    assert_eq!(case.assess(|world| world.goals())[0].reasons, ["overworked"]);
}
