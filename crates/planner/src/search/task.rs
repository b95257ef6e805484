//! The compiled form that search runs on: facts, operators and goals, with no names left.

use super::register::{Change, Register};

/// Something true or false in a state. Conditions only ever ask that facts be true: the absence of
/// an atom is a fact of its own (see [`fact`]), and is pruned where nothing asks for it.
pub type Fact = u32;

/// What search minimises. An integer, so that sums are exact and ties are real.
pub type Weight = u128;

/// The fact that atom number `atom` has the given truth value.
pub fn fact(atom: u32, truth: bool) -> Fact {
    atom * 2 + u32::from(!truth)
}

#[derive(Clone, Debug, Default)]
pub struct Task {
    /// Facts are numbered from 0 up to this.
    pub facts: usize,
    pub initial: Vec<Fact>,
    pub registers: Vec<Register>,
    pub operators: Vec<Operator>,
    pub goals: Vec<Goal>,
}

#[derive(Clone, Debug, Default)]
pub struct Operator {
    /// The caller's number for it, which survives pruning.
    pub id: usize,
    pub needs: Vec<Fact>,
    pub adds: Vec<Fact>,
    /// Disjoint from `adds`.
    pub deletes: Vec<Fact>,
    /// At most one for each register.
    pub changes: Vec<(usize, Change)>,
    pub weight: Weight,
}

#[derive(Clone, Debug)]
pub struct Goal {
    /// The goal is met when all the facts of any one way are true.
    pub ways: Vec<Vec<Fact>>,
    /// What leaving it unmet costs, which outranks any weight. Absent if it is required.
    pub penalty: Option<u128>,
}

impl Operator {
    /// An operator that makes atoms true and false. An atom in both lists ends up true.
    pub fn on_atoms(id: usize, mut needs: Vec<Fact>, set: &[u32], cleared: &[u32]) -> Self {
        let cleared = cleared.iter().filter(|atom| !set.contains(atom));
        let mut adds: Vec<Fact> = set.iter().map(|&atom| fact(atom, true)).collect();
        adds.extend(cleared.map(|&atom| fact(atom, false)));
        for facts in [&mut needs, &mut adds] {
            facts.sort_unstable();
            facts.dedup();
        }
        let deletes = adds.iter().map(|fact| fact ^ 1).collect();
        adds.retain(|fact| needs.binary_search(fact).is_err());
        Self { id, needs, adds, deletes, changes: Vec::new(), weight: 0 }
    }
}

impl Task {
    /// A task over atoms with these initial values, and as yet no operators or goals.
    pub fn over_atoms(initial: impl IntoIterator<Item = bool>) -> Self {
        let initial: Vec<Fact> =
            (0..).zip(initial).map(|(atom, truth)| fact(atom, truth)).collect();
        Self { facts: initial.len() * 2, initial, ..Self::default() }
    }

    /// The facts that `operator` could turn from false to true, in some state.
    pub(super) fn may_add(&self, operator: &Operator) -> Vec<Fact> {
        let tests =
            operator.changes.iter().flat_map(|(at, change)| self.registers[*at].may_pass(change));
        operator.adds.iter().copied().chain(tests).collect()
    }

    /// The facts true at the start, the tests that registers pass among them.
    pub(super) fn initially_true(&self) -> Vec<bool> {
        let mut truth = vec![false; self.facts];
        for &fact in &self.initial {
            truth[fact as usize] = true;
        }
        for register in &self.registers {
            for test in &register.tests {
                truth[test.fact as usize] = register.passes(test, register.initial);
            }
        }
        truth
    }

    /// Keeps only the facts that `keep` marks, renumbered, and the registers that one of them
    /// tests. Conditions lose the other facts, so those must be true wherever they are asked for.
    pub(super) fn restrict(&mut self, keep: &[bool]) {
        let numbers = renumbering(keep.iter().copied());
        let rename = |facts: &mut Vec<Fact>| {
            facts.retain_mut(|fact| numbers[*fact as usize].map(|new| *fact = new).is_some());
        };
        self.facts = numbers.iter().flatten().count();
        rename(&mut self.initial);
        self.goals.iter_mut().flat_map(|goal| &mut goal.ways).for_each(rename);
        for register in &mut self.registers {
            register.tests.retain_mut(|test| {
                numbers[test.fact as usize].map(|new| test.fact = new).is_some()
            });
        }
        let places = renumbering(self.registers.iter().map(|register| !register.tests.is_empty()));
        self.registers.retain(|register| !register.tests.is_empty());
        for operator in &mut self.operators {
            [&mut operator.needs, &mut operator.adds, &mut operator.deletes]
                .into_iter()
                .for_each(rename);
            operator
                .changes
                .retain_mut(|(at, _)| places[*at].map(|new| *at = new as usize).is_some());
        }
    }
}

fn renumbering(keep: impl Iterator<Item = bool>) -> Vec<Option<u32>> {
    let mut numbers = 0..;
    keep.map(|kept| if kept { numbers.next() } else { None }).collect()
}
