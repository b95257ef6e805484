//! The inputs of the scenarios as cases, and small changes to them.
//!
//! An author's examples reach places that values drawn from small sets never will.

use lifeworld_datalog::program::{Program, RelationId};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::space::{Case, Change, Draw, Input};
use crate::testing::scenario::{Action, Scenario};
use crate::testing::step::Step;

/// The input at each `expect` of a scenario file, which may have been compiled apart from `program`.
///
/// Only rows of `inputs` are taken: whatever else a test sets up is outside the property. Their
/// values are added to the inputs' domains.
pub fn cases(
    scenario: &Scenario,
    with_setup: bool,
    program: &Program,
    inputs: &mut [Input],
) -> Vec<Case> {
    let source = scenario.pack.program();
    let namesake = |id: RelationId| {
        let (relation, own) =
            (&source.relations[id], program.relation_named(&source.relations[id].name)?);
        let types = program.relations[own].columns.iter().map(|column| column.ty);
        types.eq(relation.columns.iter().map(|column| column.ty)).then_some(own)
    };
    let mut found = Vec::new();
    for test in &scenario.tests {
        let (mut case, mut is_later) = (Case::new(), false);
        let setup = scenario.setup.iter().filter(|_| with_setup).map(Some);
        let steps = test
            .actions
            .iter()
            .map(|it| if let Action::Step(step) = it { Some(step) } else { None });
        for step in setup.chain(steps) {
            let relation = match step {
                None => {
                    found.push(case.clone());
                    continue;
                }
                Some(Step::Then) => {
                    is_later = true;
                    continue;
                }
                Some(Step::Given(id, _) | Step::Forget(id)) => namesake(*id),
                Some(Step::Claim { .. }) => program.library_relation("claim"),
                Some(Step::At(_)) => program.library_relation("now"),
                Some(_) => None,
            };
            let Some(input) = inputs.iter().position(|it| Some(it.relation) == relation) else {
                continue;
            };
            let later = is_later && inputs[input].change != Change::Same;
            if matches!(step, Some(Step::Forget(_) | Step::At(_))) {
                case.retain(|draw| (draw.input, draw.later) != (input, later));
            }
            let choices = step.and_then(|step| inputs[input].admit(step));
            case.extend(choices.map(|choices| Draw { later, input, choices }));
        }
    }
    found
}

/// One of `examples` with a few rows dropped, changed, repeated with a change, or taken from `spare`.
pub fn varied(examples: &[Case], spare: &Case, inputs: &[Input], runner: &mut TestRunner) -> Case {
    let mut below =
        |count: usize| (0..count.max(1)).new_tree(runner).map_or(0, |tree| tree.current());
    let mut case = examples[below(examples.len())].clone();
    for _ in 0..=below(3) {
        let (change, row) = (below(5), below(case.len()));
        if change == 0 || case.is_empty() {
            case.extend(spare.get(below(spare.len())).cloned());
        } else if change == 1 {
            case.remove(row);
        } else {
            case.extend((change == 2).then(|| case[row].clone()));
            let Draw { input, choices, .. } = &mut case[row];
            let column = below(choices.len());
            if let Some(choice) = choices.get_mut(column) {
                *choice = below(inputs[*input].domains[column].len());
            }
        }
    }
    case
}
