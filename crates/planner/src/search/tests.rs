//! Search held against an exhaustive one that shares none of its code.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use proptest::collection::vec;
use proptest::prelude::*;

use super::task::Weight;
use super::*;

type Facts = BTreeSet<Fact>;

fn after(state: &Facts, operator: &Operator) -> Option<Facts> {
    let kept = state.iter().filter(|fact| !operator.deletes.contains(fact));
    let applies = operator.needs.iter().all(|fact| state.contains(fact));
    applies.then(|| kept.chain(&operator.adds).copied().collect())
}

fn penalty(task: &Task, state: &Facts) -> Option<u128> {
    let is_met =
        |goal: &&Goal| goal.ways.iter().any(|way| way.iter().all(|fact| state.contains(fact)));
    task.goals.iter().filter(|goal| !is_met(goal)).map(|goal| goal.penalty).sum()
}

/// Dijkstra's algorithm over every reachable state.
fn exhaustive(task: &Task) -> Option<(u128, Weight)> {
    let mut queue =
        BinaryHeap::from([(Reverse(0), Facts::from_iter(task.initial.iter().copied()))]);
    let (mut seen, mut scores) = (BTreeSet::new(), Vec::new());
    while let Some((Reverse(weight), state)) = queue.pop() {
        if seen.insert(state.clone()) {
            scores.extend(penalty(task, &state).map(|penalty| (penalty, weight)));
            queue.extend(
                task.operators
                    .iter()
                    .filter_map(|it| Some((Reverse(weight + it.weight), after(&state, it)?))),
            );
        }
    }
    scores.into_iter().min()
}

fn score(task: &Task, plan: &[usize]) -> (u128, Weight) {
    let steps = || plan.iter().map(|&id| &task.operators[id]);
    let start = task.initial.iter().copied().collect();
    let end =
        steps().fold(start, |state, step| after(&state, step).expect("a step is not applicable"));
    (penalty(task, &end).expect("a required goal is unmet"), steps().map(|step| step.weight).sum())
}

fn tasks(atoms: u32, soft: bool) -> impl Strategy<Value = Task> {
    let facts = move |sizes| {
        vec(
            (0..atoms, prop::bool::weighted(0.8)).prop_map(|(atom, truth)| fact(atom, truth)),
            sizes,
        )
    };
    let weights = prop_oneof![4 => 0..4u128, 4 => 0..50u128, 1 => Just(1 << 80)];
    let operator = (facts(0..3), vec(0..atoms, 1..3), vec(0..atoms, 0..4), weights);
    let penalties = prop::option::weighted(if soft { 0.8 } else { 1e-9 }, 1..4u128);
    let goal = (vec(facts(1..3), 1..if soft { 3 } else { 2 }), penalties)
        .prop_map(|(ways, penalty)| Goal { ways, penalty });
    (vec(prop::bool::weighted(0.25), atoms as usize), vec(operator, 0..24), vec(goal, 1..5))
        .prop_map(|(initial, operators, goals)| {
            let operator =
                |(id, (needs, set, cleared, weight)): (usize, (_, Vec<_>, Vec<_>, _))| Operator {
                    weight,
                    ..Operator::on_atoms(id, needs, &set, &cleared)
                };
            Task {
                operators: operators.into_iter().enumerate().map(operator).collect(),
                goals,
                ..Task::over_atoms(initial)
            }
        })
}

fn solved(task: &Task, budget: Budget) -> Outcome {
    solve(task.clone(), &mut Meter::start(budget))
}

proptest! {
    #[test]
    fn plans_are_as_good_as_exhaustive_search_finds(task in prop_oneof![tasks(7, false), tasks(7, true), tasks(4, true)]) {
        let outcome = solved(&task, Budget::default());
        prop_assert_eq!(outcome.stopped_by, None);
        prop_assert_eq!(outcome.plan.map(|plan| score(&task, &plan)), exhaustive(&task));
    }

    #[test]
    fn a_search_that_is_not_cut_short_is_right(task in tasks(7, true), nodes in 0..30u64) {
        let outcome = solved(&task, Budget { nodes, ..Budget::default() });
        let (found, best) = (outcome.plan.map(|plan| score(&task, &plan)), exhaustive(&task));
        prop_assert!(found == best || outcome.stopped_by == Some(Limit::Nodes));
    }
}

/// A binary counter, which takes 2ⁿ − 1 steps to fill.
fn counter(bits: u32) -> Task {
    let carry = |bit: u32| {
        let needs = (0..=bit).map(|lower| fact(lower, lower < bit)).collect();
        Operator {
            weight: 1,
            ..Operator::on_atoms(bit as usize, needs, &[bit], &Vec::from_iter(0..bit))
        }
    };
    let goals =
        (0..bits).map(|bit| Goal { ways: vec![vec![fact(bit, true)]], penalty: None }).collect();
    Task {
        operators: (0..bits).map(carry).collect(),
        goals,
        ..Task::over_atoms(vec![false; bits as usize])
    }
}

#[test]
fn each_budget_is_named_when_it_runs_out() {
    let (task, ample) = (counter(8), Budget::default());
    assert_eq!(solved(&task, ample).plan.unwrap().len(), 255);
    for (budget, limit) in [
        (Budget { nodes: 100, ..ample }, Limit::Nodes),
        (Budget { memory: 1000, ..ample }, Limit::Memory),
        (Budget { time: std::time::Duration::ZERO, ..ample }, Limit::Time),
    ] {
        assert_eq!(solved(&task, budget), Outcome { plan: None, stopped_by: Some(limit) });
    }
}

#[test]
fn unrelated_conflicts_do_not_multiply() {
    // Forty switches, each wanted both on and, less badly, off.
    let flip = |atom: u32| Operator {
        weight: 1,
        ..Operator::on_atoms(atom as usize, Vec::new(), &[atom], &[])
    };
    let wishes = |atom| {
        [(true, 2), (false, 1)].map(|(truth, penalty)| Goal {
            ways: vec![vec![fact(atom, truth)]],
            penalty: Some(penalty),
        })
    };
    let task = Task {
        operators: (0..40).map(flip).collect(),
        goals: (0..40).flat_map(wishes).collect(),
        ..Task::over_atoms([false; 40])
    };
    let outcome = solved(&task, Budget { nodes: 1000, ..Budget::default() });
    assert_eq!((score(&task, &outcome.plan.unwrap()), outcome.stopped_by), ((40, 40), None));
}
