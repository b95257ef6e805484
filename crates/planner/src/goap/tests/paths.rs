//! Plans over the world state.

use serde_json::{Value, json};

use super::{Case, reasons, steps};
use crate::{Budget, Limit, Permission, ReasonKind, Tier};

/// Paths are written `$name`, and actions are tier_1 unless they say otherwise.
fn with<T>(goals: &str, actions: &str, data: Value, read: impl FnOnce(Case) -> T) -> T {
    let tiered = |line: &str| {
        if line.contains("tier:") {
            line.to_owned()
        } else {
            line.replacen("{id:", "{tier: tier_1, id:", 1)
        }
    };
    let actions = actions.lines().map(tiered).collect::<Vec<_>>().join("\n");
    let [goals, actions] = [goals, &actions].map(|text| text.replace('$', "domains.d.data."));
    read(Case {
        goals: &goals,
        actions: &actions,
        state: json!({"domains": {"d": {"data": data}}}),
        rules: "",
    })
}

fn plan(goals: &str, actions: &str, data: Value) -> crate::Plan {
    with(goals, actions, data, |case| case.plan())
}

#[test]
fn equal_costs_go_to_the_fewest_steps() {
    let actions = "
- {id: half, cost: 0.1, effects: [{path: $ready, op: set, value: true}]}
- {id: rest, cost: 0.7, preconditions: [{path: $ready, operator: exists}], effects: [{path: $done, op: set, value: 1}]}
- {id: whole, cost: 0.8, effects: [{path: $done, op: set, value: 1}]}";
    let plan = plan("- {id: g, type: Invariant, selector: $done}", actions, json!({}));
    assert_eq!(
        (steps(&plan).as_str(), plan.optimal, plan.met),
        ("whole", true, vec!["g".to_owned()])
    );
}

#[test]
fn a_long_count_is_not_searched_blindly() {
    let goals = "- {id: a, type: Threshold, selector: $a, max: 0}\n- {id: b, type: Threshold, selector: $b, min: 0.9}";
    let actions = "
- {id: idle, effects: [{path: $a, op: increment}]}
- {id: down, cost: 1, effects: [{path: $a, op: decrement}, {path: $b, op: increment, value: 0}]}
- {id: up, cost: 1, effects: [{path: $b, op: increment, value: 0.1}]}";
    let plan = plan(goals, actions, json!({"a": 60, "b": 0.1}));
    assert_eq!((plan.steps.len(), plan.optimal), (68, true));
    assert!(plan.expanded < 200, "{}", plan.expanded);
}

#[test]
fn a_counter_that_skips_its_target_is_proved_hopeless() {
    let actions = "- {id: two, effects: [{path: $n, op: increment, value: 2}]}";
    let plan = plan(
        "- {id: g, type: Invariant, selector: $n, operator: eq, expected: 5}",
        actions,
        json!({"n": 0}),
    );
    assert_eq!(
        (plan.found(), plan.stopped_by, plan.unmet[0].reasons[0].kind),
        (false, None, ReasonKind::Conflict)
    );
}

#[test]
fn effects_reach_into_and_around_what_is_read() {
    let goals = "
- {id: mix, type: Distribution, selector: $hours, distribution: {rest: 0.5}}
- {id: queue, type: Threshold, selector: $queue.length, max: 0}";
    let actions = "
- {id: nap, cost: 1, effects: [{path: $hours.rest, op: increment, value: 2}]}
- {id: flush, cost: 1, effects: [{path: $queue, op: set, value: []}]}";
    let plan = plan(goals, actions, json!({"hours": {"work": 9, "rest": 1}, "queue": [1, 2]}));
    assert_eq!((steps(&plan).matches("nap").count(), plan.steps.len(), plan.optimal), (3, 4, true));
}

#[test]
fn satisfied_goals_stay_satisfied_and_the_gravest_goal_wins() {
    let goals = "
- {id: keep, type: Invariant, selector: $kept, severity: low}
- {id: left, type: Invariant, selector: $side, operator: eq, expected: left, severity: high}
- {id: right, type: Invariant, selector: $side, operator: eq, expected: right}
- {id: also, type: Invariant, selector: $side, operator: in, expected: [right]}";
    let actions = "
- {id: rash, effects: [{path: $side, op: set, value: left}, {path: $kept, op: delete}]}
- {id: careful, cost: 50, effects: [{path: $side, op: set, value: left}]}
- {id: other, effects: [{path: $side, op: set, value: right}]}";
    let plan = plan(goals, actions, json!({"kept": true}));
    assert_eq!((steps(&plan).as_str(), plan.optimal), ("careful", true));
    assert_eq!(Vec::from_iter(plan.unmet.iter().map(|it| it.goal.as_str())), ["right", "also"]);
}

#[test]
fn tiers_fire_in_order_and_hand_over_what_is_left() {
    let goals =
        "- {id: up, type: Invariant, selector: $up}\n- {id: odd, type: Invariant, selector: $sane}";
    let actions = "
- {id: ask, tier: tier_2, goalId: odd, meta: {agentId: quinn}}
- {id: needless, tier: tier_2, goalId: up}
- {id: restart, cost: 1, effects: [{path: $up, op: set, value: true}]}
- {id: dear, tier: tier_0, goalId: up, cost: 2}
- {id: cheap, tier: tier_0, goalId: up, cost: 1}
- {id: urgent, tier: tier_0, goalId: odd, cost: 9, priority: 5}
- {id: shy, tier: tier_0, goalId: odd, preconditions: [{path: $up, operator: eq, value: true}]}";
    let plan = plan(goals, actions, json!({"up": false, "sane": 0}));
    assert_eq!(steps(&plan), "urgent, cheap, dear, restart, ask");
    let handoff = plan.steps[4].handoff.as_ref().unwrap();
    assert_eq!(
        (plan.steps[4].tier, handoff.agent_id.as_deref(), &handoff.domain["data"]["sane"]),
        (Tier::Delegated, Some("quinn"), &json!(0))
    );
    assert_eq!(
        reasons(&plan),
        [
            "no tier_1 action brings domains.d.data.sane to what the goal asks",
            "shy needs domains.d.data.up eq true, but it is false"
        ]
    );
}

#[test]
fn policy_blocks_a_step_or_asks_for_consent() {
    let actions = "
- {id: wipe, effects: [{path: $clean, op: set, value: true}]}
- {id: tidy, cost: 3, effects: [{path: $clean, op: set, value: true}]}";
    let under = |tidy: Permission| {
        let permit = |action: &crate::workspace::Action, _: &[Value]| {
            if action.id == "tidy" { tidy.clone() } else { Permission::Block("no wiping".into()) }
        };
        with("- {id: g, type: Invariant, selector: $clean}", actions, json!({}), |case| {
            case.assess(|it| it.plan(Budget::default(), permit).unwrap())
        })
    };
    let plan = under(Permission::NeedsConsent("ask first".into()));
    assert_eq!((steps(&plan).as_str(), plan.steps[0].needs_consent), ("tidy", true));
    let plan = under(Permission::Block("never".into()));
    assert_eq!(
        reasons(&plan),
        ["wipe is blocked by policy: no wiping", "tidy is blocked by policy: never"]
    );
}

#[test]
fn an_endless_search_stops_and_says_so() {
    let actions = "
- {id: up, effects: [{path: $n, op: increment, value: 2}]}
- {id: down, effects: [{path: $n, op: decrement, value: 2}]}
- {id: pay, cost: 1, effects: [{path: $m, op: set, value: 1}]}";
    let goals = "- {id: odd, type: Threshold, selector: $n, min: 5, max: 5}\n- {id: easy, type: Invariant, selector: $m}";
    let budget = Budget { nodes: 500, ..Budget::default() };
    let plan = with(goals, actions, json!({"n": 0}), |case| {
        case.assess(|it| it.plan(budget, |_, _| Permission::Allow).unwrap())
    });
    assert_eq!(
        (steps(&plan).as_str(), plan.optimal, plan.stopped_by),
        ("pay", false, Some(Limit::Nodes))
    );
    assert_eq!(plan.unmet[0].reasons[0].kind, ReasonKind::Budget);
}

#[test]
fn making_a_domain_unavailable_meets_none_of_its_goals() {
    let goals =
        "- {id: a, type: Invariant, selector: $a}\n- {id: b, type: Invariant, selector: $b}";
    let actions = "- {id: stop, effects: [{path: $a, op: set, value: 1}, {path: d_available, op: set, value: false}]}";
    let plan = plan(goals, actions, json!({"a": 0, "b": 0}));
    assert_eq!(plan.met, ["a"]);
    assert_eq!(plan.unmet[0].goal, "b");
}

#[test]
fn a_free_counter_does_not_keep_a_plan_from_being_found() {
    let actions = "
- {id: earn, effects: [{path: $coins, op: increment}]}
- {id: buy, cost: 1, preconditions: [{path: $coins, operator: gte, value: 1}], effects: [{path: $parts, op: increment}, {path: $coins, op: decrement}]}
- {id: build, cost: 1, preconditions: [{path: $parts, operator: gte, value: 3}], effects: [{path: $built, op: set, value: true}]}";
    let goals = "- {id: g, type: Invariant, selector: $built}";
    let budget = Budget { nodes: 6000, ..Budget::default() };
    let plan = with(goals, actions, json!({"coins": 0, "parts": 0}), |case| {
        case.assess(|it| it.plan(budget, |_, _| Permission::Allow).unwrap())
    });
    assert_eq!(plan.cost.map(|cost| cost.to_f64()), Some(4.0));
    assert_eq!(plan.met, ["g"]);
}

#[test]
fn nothing_to_do_is_a_plan() {
    let plan = plan("- {id: g, type: Invariant, selector: $ok}", "", json!({"ok": 1}));
    assert_eq!(
        (plan.cost.map(|cost| cost.to_f64()), plan.steps.len(), plan.optimal),
        (Some(0.0), 0, true)
    );
}
