//! Optimal search on a ground task.
//!
//! A [`Task`] is first made smaller (reachability, relevance, pairs of facts that never hold
//! together) and cut into parts that share nothing. Each part is solved by A* with LM-cut, whose
//! landmarks are handed from a state to its successors.

mod astar;
mod budget;
mod landmarks;
mod lists;
mod lmcut;
mod mutex;
mod prune;
mod queue;
mod register;
mod repeats;
mod split;
mod states;
mod stubborn;
mod task;
#[cfg(test)]
mod tests;

pub use budget::{Budget, Limit, Meter};
pub use register::{Change, Register, Test, Value};
pub use task::{Fact, Goal, Operator, Task, fact};

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The [`Operator::id`] of each step. Absent if no plan meeting the required goals was found.
    pub plan: Option<Vec<usize>>,
    /// Set if the search was cut short: then a plan may not be the best, and no plan proves nothing.
    pub stopped_by: Option<Limit>,
}

/// Finds the plan with the lowest penalty for unmet goals, and among those the lowest weight.
pub fn solve(task: Task, meter: &mut Meter) -> Outcome {
    let impossible = Outcome { plan: None, stopped_by: None };
    let Some(task) = simplify(task, meter) else { return impossible };
    let parts = split::independent_parts(task);
    let mut whole = Outcome { plan: Some(Vec::new()), stopped_by: None };
    for (index, part) in parts.iter().enumerate() {
        let outcome = astar::search(part, meter, parts.len() - index);
        if outcome == impossible {
            return impossible;
        }
        whole.stopped_by = whole.stopped_by.or(outcome.stopped_by);
        whole.plan = whole.plan.zip(outcome.plan).map(|(before, after)| [before, after].concat());
    }
    whole
}

/// The facts that some sequence of operators could make true, if nothing were ever undone.
pub fn reachable_facts(task: &Task) -> Vec<bool> {
    prune::reachable(task).facts
}

/// `None` if a required goal is out of reach.
fn simplify(task: Task, meter: &Meter) -> Option<Task> {
    let mut task = prune::prune(task)?;
    if mutex::drop_impossible(&mut task, meter) {
        task = prune::prune(task)?;
    }
    Some(task)
}
