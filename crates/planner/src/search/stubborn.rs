//! Strong stubborn sets: where the order of steps does not matter, try only one order.
//!
//! Take the achievers of one unmet goal. For each member that cannot apply, add the achievers of
//! one precondition that it lacks; for each that can, add whatever it could disable or disagree
//! with. Some best plan starts with a member (Wehrle and Helmert 2014). The closure is taken over
//! facts, not pairs of operators (Röger and others 2020).

use super::lists::Lists;
use super::states::has;
use super::task::{Fact, Task};

/// Expansions after which pruning must have paid for itself to go on.
const TRIAL: u64 = 200;

#[derive(Clone, Copy)]
enum Role {
    Adds,
    Deletes,
    Needs,
}

pub struct Stubborn<'a> {
    task: &'a Task,
    /// By [`Role`], the operators that have it for each fact.
    operators: [Lists; 3],
    taken: [Vec<bool>; 3],
    members: Vec<bool>,
    pending: Vec<u32>,
    calls: u64,
    offered: usize,
    kept: usize,
}

impl<'a> Stubborn<'a> {
    /// `None` unless the task is plain: no registers, and goals that are required conjunctions.
    pub fn new(task: &'a Task) -> Option<Self> {
        let plain = task.goals.iter().all(|goal| goal.penalty.is_none() && goal.ways.len() == 1);
        (plain && task.registers.is_empty()).then(|| {
            let adds: Lists = task.operators.iter().map(|operator| &operator.adds).collect();
            let deletes: Lists = task.operators.iter().map(|operator| &operator.deletes).collect();
            let needs: Lists = task.operators.iter().map(|operator| &operator.needs).collect();
            Self {
                task,
                operators: [adds, deletes, needs].map(|lists| lists.inverse(task.facts)),
                taken: [(); 3].map(|()| vec![false; task.facts]),
                members: vec![false; task.operators.len()],
                pending: Vec::new(),
                calls: 0,
                offered: 0,
                kept: 0,
            }
        })
    }

    pub fn prune(&mut self, state: &[u64], applicable: &mut Vec<u32>) {
        if self.calls >= TRIAL && self.kept * 5 > self.offered * 4 {
            return;
        }
        let task = self.task;
        let Some(&goal) =
            task.goals.iter().flat_map(|goal| &goal.ways[0]).find(|&&fact| !has(state, fact))
        else {
            return;
        };
        self.members.fill(false);
        self.taken.iter_mut().for_each(|taken| taken.fill(false));
        self.take(Role::Adds, goal);
        while let Some(member) = self.pending.pop() {
            let operator = &task.operators[member as usize];
            let lacking = operator.needs.iter().copied().filter(|&fact| !has(state, fact));
            if let Some(fact) =
                lacking.min_by_key(|&fact| !self.taken[Role::Adds as usize][fact as usize])
            {
                self.take(Role::Adds, fact);
                continue;
            }
            operator.adds.iter().for_each(|&fact| self.take(Role::Deletes, fact));
            for &fact in &operator.deletes {
                self.take(Role::Needs, fact);
                self.take(Role::Adds, fact);
            }
        }
        self.calls += 1;
        self.offered += applicable.len();
        applicable.retain(|&operator| self.members[operator as usize]);
        self.kept += applicable.len();
    }

    fn take(&mut self, role: Role, fact: Fact) {
        if !std::mem::replace(&mut self.taken[role as usize][fact as usize], true) {
            for &operator in &self.operators[role as usize][fact] {
                if !std::mem::replace(&mut self.members[operator as usize], true) {
                    self.pending.push(operator);
                }
            }
        }
    }
}
