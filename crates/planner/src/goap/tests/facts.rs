//! Plans over believed facts.

use serde_json::json;

use super::{Case, STOCK, reasons, steps};
use crate::{Plan, Planner, Workspace};

const DINNER: &str = r#"
- {id: book, tier: tier_1, cost: 2, when: 'holds("ada", "likes", place), !holds(place, "door", "closed")',
   add: ['holds(place, "booked_for", "ada")']}
- {id: go, tier: tier_1, cost: 1, when: 'holds(place, "booked_for", who)', add: ['holds(who, "is_in", place)']}"#;

fn plan(goal: &str, actions: &str, rules: &str) -> Plan {
    Case {
        goals: &format!("- {{id: g, type: Rule, when: '{goal}'}}"),
        actions,
        rules,
        state: json!({}),
    }
    .plan()
}

const FED: &str = r#"holds("ada", "is_in", _)"#;

#[test]
fn variables_are_parameters() {
    let facts = r#"holds("ada", "likes", "Alba"). holds("ada", "likes", "Brio"). holds("Alba", "door", "closed")."#;
    assert_eq!(steps(&plan(FED, DINNER, facts)), "book Brio, go Brio ada");
}

#[test]
fn a_contested_fact_fails_affirmed_or_negated() {
    let facts = r#"cardinality("likes", "one"). contested("ada", "likes", "Alba"). contested("ada", "likes", "Brio")."#;
    let expected = r#"book depends on holds("ada", "likes", _), which is contested. Which is true: ada likes Alba, or ada likes Brio?"#;
    assert_eq!(reasons(&plan(FED, DINNER, facts)), [expected]);

    let facts = r#"holds("ada", "likes", "Alba"). contested("Alba", "door", "closed")."#;
    let expected = r#"book depends on holds("Alba", "door", "closed"), which is contested. Is it true that Alba door closed?"#;
    let negation = r#"!holds(place, "door", "closed")"#;
    for spelling in [
        negation,
        r#"!(holds(place, "door", "closed") ; 1 = 2)"#,
        r#"0 = count : { holds(place, "door", _) }"#,
    ] {
        let plan = plan(FED, &DINNER.replace(negation, spelling), facts);
        assert!(!plan.found(), "{spelling}");
        assert_eq!(reasons(&plan)[0].replace("_)", "\"closed\")"), expected, "{spelling}");
    }
}

#[test]
fn a_contested_fact_is_no_better_read_from_history() {
    let facts = r#"fact("ada", "likes", "Alba", 0, 1, 1.0). contested("ada", "likes", "Alba")."#;
    let actions = DINNER
        .replace(r#"holds("ada", "likes", place)"#, r#"fact("ada", "likes", place, _, _, _)"#);
    assert!(reasons(&plan(FED, &actions, facts))[0].contains("which is contested"));
}

#[test]
fn a_hidden_predicate_fails_affirmed_or_negated() {
    for hidden in ["likes", "door", "booked_for"] {
        let plan = plan(
            FED,
            DINNER,
            &format!(r#"holds("ada", "likes", "Alba"). hidden_predicate("{hidden}")."#),
        );
        assert!(
            !plan.found()
                && reasons(&plan)[0].contains(&format!("{hidden}, whose facts are hidden")),
            "{plan:?}"
        );
    }
}

#[test]
fn a_missing_fact_is_traced_through_the_actions_that_need_it() {
    let plan =
        plan(r#"holds("ada", "is_in", "Cleo")"#, DINNER, r#"holds("ada", "likes", "Alba")."#);
    assert_eq!(
        reasons(&plan),
        [
            r#"book needs holds("ada", "likes", "Cleo"), which is missing. Is it true that ada likes Cleo?"#
        ]
    );
}

#[test]
fn an_added_fact_displaces_its_rivals() {
    let actions = r#"- {id: move, tier: tier_1, when: 'holds("ada", "knows", town)', add: 'holds("ada", "lives_in", town)'}"#;
    let facts = r#"holds("ada", "knows", "Bath"). holds("ada", "lives_in", "York")."#;
    let single = &format!(r#"{facts} cardinality("lives_in", "one")."#);
    let (left, both) = (
        r#"!holds("ada", "lives_in", "York")"#,
        r#"holds("ada", "lives_in", "York"), holds("ada", "lives_in", "Bath")"#,
    );
    assert_eq!(
        [plan(left, actions, single), plan(left, actions, facts)].map(|it| it.found()),
        [true, false]
    );
    assert_eq!(
        [plan(both, actions, single), plan(both, actions, facts)].map(|it| it.found()),
        [false, true]
    );
}

#[test]
fn a_wildcard_is_negated_and_removed_for_every_match() {
    let actions = r#"
- {id: pay, tier: tier_1, cost: 1, when: 'holds("ada", "owes", whom)', remove: ['holds("ada", "owes", whom)']}
- {id: default, tier: tier_1, cost: 2.5, remove: ['holds("ada", "owes", _)']}"#;
    let debts = |names: &[&str]| {
        names.iter().map(|name| format!(r#"holds("ada", "owes", "{name}"). "#)).collect::<String>()
    };
    assert_eq!(
        steps(&plan(r#"!holds("ada", "owes", _)"#, actions, &debts(&["Bo", "Cy"]))),
        "pay Bo, pay Cy"
    );
    assert_eq!(
        steps(&plan(r#"!holds("ada", "owes", _)"#, actions, &debts(&["Bo", "Cy", "Di"]))),
        "default"
    );
}

#[test]
fn the_rules_reject_a_plan_that_search_could_not_see_through() {
    let rules =
        r#".decl has_key() has_key() :- holds("ada", "has", "key"). holds("ada", "has", "key")."#;
    let actions = r#"
- {id: sell, tier: tier_1, add: ['holds("ada", "has", "cash")'], remove: ['holds("ada", "has", "key")']}
- {id: enter, tier: tier_1, when: 'has_key(), holds("ada", "has", "cash")', add: ['holds("ada", "is_in", "club")']}"#;
    let plan = plan(FED, actions, rules);
    assert!(!plan.found());
    assert!(
        plan.warnings[0].starts_with("actions.yaml:3: actions can change `has_key()`"),
        "{:?}",
        plan.warnings
    );
    assert!(plan.warnings[1].ends_with(r#"step 2, "enter", is not applicable by then"#));
}

#[test]
fn mistakes_in_datalog_are_placed_in_the_yaml() {
    let actions = r#"
- {id: a, when: 'hold(x, "p", y)'}
- {id: b, when: 'holds(x, "p", _)', add: ['holds(x, "p", y)', 'holds(x, "p", _)', 'now(1)']}
- {id: c, when: 'holds(x, "p", _). .output holds'}"#;
    let mistakes =
        Planner::new(Workspace::from_yaml("", actions).unwrap(), STOCK.program()).unwrap_err().0;
    assert_eq!(Vec::from_iter(mistakes.iter().map(|it| it.line.unwrap())), [2, 3, 3, 3, 4]);
    assert!(mistakes[0].message.contains("did you mean `holds`"), "{mistakes:?}");
    assert_eq!(mistakes[1].message, "in `add`: the variable `y` is not bound by `when`");
}

#[test]
fn policy_may_block_an_action_for_some_arguments_only() {
    let goals = &format!("- {{id: g, type: Rule, when: '{FED}'}}");
    let under = |rules| {
        let permit = |_: &crate::workspace::Action, args: &[serde_json::Value]| match args
            .contains(&json!("Alba"))
        {
            true => crate::Permission::Block("not there".into()),
            false => crate::Permission::Allow,
        };
        Case { goals, actions: DINNER, rules, state: json!({}) }
            .assess(|world| world.plan(Default::default(), permit).unwrap())
    };
    let plan = under(r#"holds("ada", "likes", "Alba"). holds("ada", "likes", "Brio")."#);
    assert_eq!(steps(&plan), "book Brio, go Brio ada");
    let plan = under(r#"holds("ada", "likes", "Alba")."#);
    assert_eq!(reasons(&plan), [r#"book ["Alba"] is blocked by policy: not there"#]);
}
