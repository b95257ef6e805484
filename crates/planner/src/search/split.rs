//! Cutting a task into parts that share no fact, whose best plans add up to the best plan.
//!
//! Goals about unrelated things are the rule in a workspace, and searching them together would
//! multiply their state spaces.

use super::task::{Fact, Operator, Task};

/// The parts, those with fewer operators first. `task` must be pruned.
pub fn independent_parts(task: Task) -> Vec<Task> {
    let mut groups = Groups((0..task.facts as Fact).collect());
    task.goals.iter().for_each(|goal| groups.unite(goal.ways.iter().flatten().copied()));
    task.registers
        .iter()
        .for_each(|register| groups.unite(register.tests.iter().map(|test| test.fact)));
    task.operators.iter().for_each(|operator| groups.unite(touched(&task, operator)));

    let roots: Vec<Fact> = (0..task.facts as Fact).map(|fact| groups.root(fact)).collect();
    if roots.iter().all(|&root| root == roots[0]) {
        return vec![task];
    }
    let mut parts = vec![Task::default(); task.facts];
    for operator in &task.operators {
        if let Some(fact) = touched(&task, operator).next() {
            parts[roots[fact as usize] as usize].operators.push(operator.clone());
        }
    }
    for goal in task.goals {
        parts[roots[goal.ways[0][0] as usize] as usize].goals.push(goal);
    }
    for (root, part) in (0..).zip(&mut parts).filter(|(_, part)| !part.goals.is_empty()) {
        (part.facts, part.initial, part.registers) =
            (task.facts, task.initial.clone(), task.registers.clone());
        part.restrict(&roots.iter().map(|&other| other == root).collect::<Vec<_>>());
    }
    parts.retain(|part| !part.goals.is_empty());
    parts.sort_by_key(|part| part.operators.len());
    parts
}

fn touched<'a>(task: &'a Task, operator: &'a Operator) -> impl Iterator<Item = Fact> + 'a {
    let tests = operator.changes.iter().map(|(at, _)| task.registers[*at].tests[0].fact);
    operator.needs.iter().chain(&operator.adds).chain(&operator.deletes).copied().chain(tests)
}

/// Union-find: each fact points toward the one that stands for its group.
struct Groups(Vec<Fact>);

impl Groups {
    fn root(&mut self, mut fact: Fact) -> Fact {
        while self.0[fact as usize] != fact {
            self.0[fact as usize] = self.0[self.0[fact as usize] as usize];
            fact = self.0[fact as usize];
        }
        fact
    }

    fn unite(&mut self, mut facts: impl Iterator<Item = Fact>) {
        let Some(first) = facts.next() else { return };
        let root = self.root(first);
        for fact in facts {
            let other = self.root(fact);
            self.0[other as usize] = root;
        }
    }
}
