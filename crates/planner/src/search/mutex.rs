//! Pairwise reachability (h²): which two facts can ever be true together.
//!
//! Relaxed reachability keeps operators that need, say, one robot in two places. They never apply,
//! but they slow the heuristic down and give it short cuts that do not exist.

use super::budget::Meter;
use super::states::{has, put};
use super::task::{Fact, Operator, Task};

/// Word operations after which the analysis is given up as not worth its time.
const EFFORT: usize = 400_000_000;
/// The table is quadratic in the number of facts.
const MOST_FACTS: usize = 16_384;

/// Drops the operators and ways to a goal that need two facts which exclude each other. Returns
/// whether there were any.
pub fn drop_impossible(task: &mut Task, meter: &Meter) -> bool {
    if !task.registers.is_empty() || task.facts > MOST_FACTS {
        return false;
    }
    let Some(pairs) = Pairs::reachable(task, meter) else { return false };
    let size = |task: &Task| {
        task.operators.len() + task.goals.iter().map(|goal| goal.ways.len()).sum::<usize>()
    };
    let before = size(task);
    task.operators.retain(|operator| pairs.allow(&operator.needs));
    let required = task.goals.iter().filter(|goal| goal.penalty.is_none() && goal.ways.len() == 1);
    let required: Vec<Fact> = required.flat_map(|goal| goal.ways[0].clone()).collect();
    for goal in &mut task.goals {
        goal.ways.retain(|way| pairs.allow(way) && pairs.all_between(way, &required));
    }
    size(task) < before
}

/// A symmetric bit matrix. Its diagonal is kept in `single` too.
struct Pairs {
    words: usize,
    rows: Vec<u64>,
    single: Vec<u64>,
    /// For each row, the last round in which it grew.
    grown: Vec<u32>,
    round: u32,
}

impl Pairs {
    fn reachable(task: &Task, meter: &Meter) -> Option<Self> {
        let words = task.facts.div_ceil(64);
        let mut single = vec![0; words];
        task.initial.iter().for_each(|&fact| put(&mut single, fact, true));
        let mut rows = vec![0; words * task.facts];
        for &fact in &task.initial {
            rows[fact as usize * words..][..words].copy_from_slice(&single);
        }
        let mut pairs = Self { words, rows, single, grown: vec![0; task.facts], round: 0 };
        let (mut effort, mut companions) = (0, vec![0; words]);
        // Rows only grow, so some round changes nothing.
        while pairs.grown.contains(&pairs.round) {
            pairs.round += 1;
            for operator in &task.operators {
                let is_news = |&fact: &Fact| pairs.grown[fact as usize] + 1 >= pairs.round;
                effort += operator.needs.len();
                if (operator.needs.is_empty() || operator.needs.iter().any(is_news))
                    && pairs.allow(&operator.needs)
                {
                    pairs.apply(operator, &mut companions);
                    effort += words * (operator.needs.len() + operator.adds.len());
                }
            }
            if effort > EFFORT || meter.time_left().is_zero() {
                return None;
            }
        }
        Some(pairs)
    }

    /// What an operator adds can be true with all that can be true before it and is not deleted.
    fn apply(&mut self, operator: &Operator, companions: &mut [u64]) {
        companions.copy_from_slice(&self.single);
        for &need in &operator.needs {
            companions.iter_mut().zip(self.row(need)).for_each(|(word, row)| *word &= row);
        }
        operator.deletes.iter().for_each(|&fact| put(companions, fact, false));
        operator.adds.iter().for_each(|&fact| put(companions, fact, true));
        for &added in &operator.adds {
            put(&mut self.single, added, true);
            for (index, &word) in companions.iter().enumerate() {
                let mut fresh = word & !self.row(added)[index];
                while fresh != 0 {
                    let other = index as Fact * 64 + fresh.trailing_zeros();
                    self.join(added, other);
                    self.join(other, added);
                    fresh &= fresh - 1;
                }
            }
        }
    }

    fn join(&mut self, fact: Fact, other: Fact) {
        put(&mut self.rows[fact as usize * self.words..], other, true);
        self.grown[fact as usize] = self.round;
    }

    fn row(&self, fact: Fact) -> &[u64] {
        &self.rows[fact as usize * self.words..][..self.words]
    }

    fn allow(&self, facts: &[Fact]) -> bool {
        self.all_between(facts, facts)
    }

    fn all_between(&self, some: &[Fact], others: &[Fact]) -> bool {
        some.iter().all(|&fact| others.iter().all(|&other| has(self.row(fact), other)))
    }
}
