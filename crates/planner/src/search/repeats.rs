//! A bound for numeric goals, which LM-cut would think one step away however far they are.
//!
//! Measured in the smallest useful step, a goal is `n` units away and each operator covers at most
//! `k` of them. So every plan pays at least `n` times the lowest price per unit. That price is
//! taken out of the operators' weights, and LM-cut goes on with what remains.

use super::register::{Change, Register, Test, Value};
use super::states::register_value;
use super::task::Task;

/// A test on a counter that a goal cannot be met without.
pub struct Repeats<'a> {
    pub goal: usize,
    task: &'a Task,
    at: usize,
    register: &'a Register,
    test: &'a Test,
    unit: f64,
    movers: Vec<(u32, &'a Change)>,
}

/// Farther than any plan could go, and small enough for the bound not to overflow.
const MOST_UNITS: f64 = (1 << 20) as f64;

impl<'a> Repeats<'a> {
    pub fn all(task: &'a Task) -> Vec<Self> {
        let mut all = Vec::new();
        for (at, register) in task.registers.iter().enumerate() {
            for test in &register.tests {
                let needs_it =
                    |goal: &super::Goal| goal.ways.iter().all(|way| way.contains(&test.fact));
                let Some(goal) = task.goals.iter().position(needs_it) else { continue };
                let changes = (0..).zip(&task.operators).filter_map(|(index, operator)| {
                    Some((index, &operator.changes.iter().find(|(other, _)| *other == at)?.1))
                });
                let helps = |change: &Change| {
                    matches!(change, Change::Set(_)) || register.may_fix(test, change)
                };
                let movers: Vec<_> = changes.filter(|(_, change)| helps(change)).collect();
                let steps = movers.iter().filter_map(|(_, change)| match change {
                    Change::Add(step) if *step != 0.0 => Some(step.abs()),
                    _ => None,
                });
                if let Some(unit) = steps.reduce(f64::min) {
                    all.push(Self { goal, task, at, register, test, unit, movers });
                }
            }
        }
        all
    }

    /// Takes this goal's share out of `weights`, and returns the bound that it buys.
    pub fn charge(&self, state: &[u64], weights: &mut [u64]) -> u64 {
        let needed = self.units_from(register_value(self.task, state, self.at));
        let covers = |change: &Change| match change {
            Change::Add(step) => self.units(step.abs()).min(needed),
            Change::Set(value) => needed.saturating_sub(self.units_from(*value)),
            Change::Map(_) => needed,
        };
        let prices = self
            .movers
            .iter()
            .filter_map(|(index, change)| weights[*index as usize].checked_div(covers(change)));
        let Some(price) = prices.min().filter(|_| needed > 1) else { return 0 };
        for (index, change) in &self.movers {
            weights[*index as usize] -= price * covers(change);
        }
        price.saturating_mul(needed)
    }

    fn units_from(&self, value: Value) -> u64 {
        self.units(self.register.gap(self.test, value))
    }

    /// Rounds up, but not for the last bits of a division such as 0.3 / 0.1.
    fn units(&self, distance: f64) -> u64 {
        (distance / self.unit - 1e-7).ceil().min(MOST_UNITS) as u64
    }
}
