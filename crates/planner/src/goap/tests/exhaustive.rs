//! Whole plans, from YAML to steps, held against exhaustive search over a model of their own.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::Case;

/// Three counters, each of which may be missing.
type State = [Option<i64>; 3];
/// Unmet goals from critical to low, then the cost in quarters, then the steps.
type Score = ([usize; 4], u64, usize);

/// A counter, an operator or operation, and a value.
type Triple = (usize, &'static str, i64);

#[derive(Clone, Debug)]
struct Action {
    quarters: u64,
    conditions: Vec<Triple>,
    effects: Vec<Triple>,
}

fn passes(state: &State, &(at, operator, limit): &Triple, is_goal: bool) -> bool {
    match (state[at], operator) {
        (None, _) => operator == "not_exists" || (operator == "neq" && !is_goal),
        (Some(value), "eq") => value == limit,
        (Some(value), "neq") => value != limit,
        (Some(value), "lt") => value < limit,
        (Some(value), "gte") => value >= limit,
        (Some(_), _) => operator == "exists",
    }
}

fn after(mut state: State, action: &Action) -> Option<State> {
    action.conditions.iter().all(|condition| passes(&state, condition, false)).then(|| {
        for &(at, operation, value) in &action.effects {
            state[at] = match operation {
                "set" => Some(value),
                "increment" => Some(state[at].unwrap_or(0) + value),
                "decrement" => Some(state[at].unwrap_or(0) - value),
                _ => None,
            };
        }
        state
    })
}

/// `None` if a goal that `start` met is unmet.
fn unmet(goals: &[(Triple, usize)], start: &State, end: &State) -> Option<[usize; 4]> {
    let mut counts = [0; 4];
    for (goal, severity) in goals.iter().filter(|(goal, _)| !passes(end, goal, true)) {
        counts[*severity] += (!passes(start, goal, true)).then_some(1)?;
    }
    Some(counts)
}

/// The best over all plans whose counters stay within ±12.
fn exhaustive(start: State, goals: &[(Triple, usize)], actions: &[Action]) -> Score {
    let (mut queue, mut seen, mut scores) =
        (BinaryHeap::from([Reverse((0, 0, start))]), BTreeSet::new(), Vec::new());
    while let Some(Reverse((cost, steps, state))) = queue.pop() {
        if state.iter().flatten().all(|value| value.abs() <= 12) && seen.insert(state) {
            scores.extend(unmet(goals, &start, &state).map(|counts| (counts, cost, steps)));
            queue.extend(actions.iter().filter_map(|it| {
                Some(Reverse((cost + it.quarters, steps + 1, after(state, it)?)))
            }));
        }
    }
    scores.into_iter().min().unwrap()
}

fn triples(words: &'static [&'static str]) -> impl Strategy<Value = Triple> {
    (0..3usize, prop::sample::select(words), -1..5i64)
}

fn conditions() -> impl Strategy<Value = Triple> {
    triples(&["eq", "neq", "lt", "lt", "gte", "gte", "exists", "not_exists"])
}

fn actions() -> impl Strategy<Value = Action> {
    let effects = vec(
        triples(&["set", "set", "increment", "increment", "decrement", "decrement", "delete"]),
        1..3,
    );
    (0..6u64, vec(conditions(), 0..2), effects).prop_map(|(quarters, conditions, effects)| Action {
        quarters,
        conditions,
        effects,
    })
}

fn written(goals: &[(Triple, usize)], actions: &[Action]) -> [String; 2] {
    let path = |at: usize| format!("extensions.n{at}");
    let goal = |(id, &((at, operator, value), severity)): (usize, &(Triple, usize))| {
        let severity = ["critical", "high", "medium", "low"][severity];
        json!({"id": id, "type": "Invariant", "selector": path(at), "operator": operator, "expected": value, "severity": severity})
    };
    let list = |triples: &[Triple], key: &str| -> Value {
        triples
            .iter()
            .map(|&(at, word, value)| json!({"path": path(at), key: word, "value": value}))
            .collect()
    };
    let action = |(id, it): (usize, &Action)| {
        let (preconditions, effects) =
            (list(&it.conditions, "operator"), list(&it.effects, "operation"));
        json!({"id": id, "tier": "tier_1", "cost": it.quarters as f64 / 4.0, "preconditions": preconditions, "effects": effects})
    };
    [goals.iter().enumerate().map(goal).collect(), actions.iter().enumerate().map(action).collect()]
        .map(|all: Value| all.to_string())
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(ProptestConfig::default().cases / 4))]

    #[test]
    fn no_plan_is_better_than_one_called_optimal(
        start in prop::array::uniform3(prop::option::weighted(0.8, -2..8i64)),
        goals in vec((conditions(), 0..4usize), 1..5),
        actions in vec(actions(), 1..7),
    ) {
        let present = start.iter().enumerate().filter_map(|(at, value)| Some((format!("n{at}"), (*value)?)));
        let [goals_text, actions_text] = written(&goals, &actions);
        let case = Case { goals: &goals_text, actions: &actions_text, state: json!({"extensions": Value::from_iter(present)}), rules: "" };
        let budget = crate::Budget { nodes: 3000, ..Default::default() };
        let plan = case.assess(|world| world.plan(budget, |_, _| crate::Permission::Allow).unwrap());
        prop_assert_eq!(&plan.warnings, &[""; 0]);

        let taken = || plan.steps.iter().map(|step| &actions[step.action.parse::<usize>().unwrap()]);
        let end = taken().try_fold(start, after).expect("a step is not applicable");
        let left = unmet(&goals, &start, &end).expect("a satisfied goal is broken");
        let score = (left, taken().map(|action| action.quarters).sum(), plan.steps.len());
        prop_assert_eq!(left.iter().sum::<usize>(), plan.unmet.len());
        prop_assert_eq!(plan.cost.unwrap_or_default().to_f64(), score.1 as f64 / 4.0);
        // The planner may do better, by going beyond the bounds of the exhaustive search.
        prop_assert!(plan.stopped_by.is_some() || score <= exhaustive(start, &goals, &actions), "{score:?}");
    }
}
