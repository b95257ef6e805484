//! Packed states: a bit for each fact, then a word for each register.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::lists::Lists;
use super::register::{Change, Value};
use super::task::{Fact, Task};

#[inline]
pub fn has(bits: &[u64], fact: Fact) -> bool {
    bits[fact as usize / 64] >> (fact % 64) & 1 == 1
}

#[inline]
pub fn put(bits: &mut [u64], fact: Fact, truth: bool) {
    let word = &mut bits[fact as usize / 64];
    *word = *word & !(1 << (fact % 64)) | u64::from(truth) << (fact % 64);
}

/// The true facts of a state of a task with `facts` facts.
#[inline]
pub fn true_facts(state: &[u64], facts: usize) -> impl Iterator<Item = Fact> {
    (0..).zip(&state[..facts.div_ceil(64)]).flat_map(|(index, &word)| {
        let rest = |word: &u64| Some(word & (word - 1)).filter(|&rest| rest != 0);
        std::iter::successors((word != 0).then_some(word), rest)
            .map(move |word| index * 64 + word.trailing_zeros())
    })
}

pub fn register_value(task: &Task, state: &[u64], register: usize) -> Value {
    Value::unpack(state[task.facts.div_ceil(64) + register])
}

/// The states of a task and the moves between them.
pub struct Space<'a> {
    task: &'a Task,
    needs: Lists,
    /// Each operator is listed under one of its preconditions, or last if it has none.
    watchers: Lists,
    /// For each register, whether some step raises it, and whether some step lowers it.
    moves: Vec<(bool, bool)>,
}

impl<'a> Space<'a> {
    pub fn new(task: &'a Task) -> Self {
        let needs: Lists = task.operators.iter().map(|operator| &operator.needs).collect();
        let (consumers, initially) = (needs.inverse(task.facts), task.initially_true());
        let mut watchers = vec![Vec::new(); task.facts + 1];
        let mut moves = vec![(false, false); task.registers.len()];
        for (index, operator) in (0..).zip(&task.operators) {
            // A guess at the precondition that is true least often.
            let rarest = operator
                .needs
                .iter()
                .min_by_key(|&&fact| (initially[fact as usize], consumers[fact].len()));
            watchers[rarest.map_or(task.facts, |&fact| fact as usize)].push(index);
            for (at, change) in &operator.changes {
                if let Change::Add(step) = change {
                    moves[*at] = (moves[*at].0 || *step > 0.0, moves[*at].1 || *step < 0.0);
                }
            }
        }
        Self { task, needs, watchers: watchers.iter().collect(), moves }
    }

    pub fn initial(&self) -> Vec<u64> {
        let mut state = vec![0; self.task.facts.div_ceil(64) + self.task.registers.len()];
        self.task.initial.iter().for_each(|&fact| put(&mut state, fact, true));
        for (at, register) in self.task.registers.iter().enumerate() {
            self.store(&mut state, at, register.initial);
        }
        state
    }

    pub fn applicable(&self, state: &[u64], operators: &mut Vec<u32>) {
        operators.clear();
        for fact in true_facts(state, self.task.facts).chain([self.task.facts as Fact]) {
            let applies =
                |&&operator: &&u32| self.needs[operator].iter().all(|&need| has(state, need));
            operators.extend(self.watchers[fact].iter().filter(applies));
        }
    }

    /// `None` if a register would take a value that was never listed.
    pub fn apply(&self, operator: u32, state: &mut [u64]) -> Option<()> {
        let operator = &self.task.operators[operator as usize];
        operator.deletes.iter().for_each(|&fact| put(state, fact, false));
        operator.adds.iter().for_each(|&fact| put(state, fact, true));
        for (at, change) in &operator.changes {
            self.store(state, *at, change.apply(register_value(self.task, state, *at))?);
        }
        Some(())
    }

    /// The penalty for stopping here; `None` if a required goal is unmet.
    pub fn penalty(&self, state: &[u64]) -> Option<u128> {
        let holds = |way: &Vec<Fact>| way.iter().all(|&fact| has(state, fact));
        self.task
            .goals
            .iter()
            .filter(|goal| !goal.ways.iter().any(holds))
            .map(|goal| goal.penalty)
            .sum()
    }

    fn store(&self, state: &mut [u64], at: usize, mut value: Value) {
        let (register, (rises, falls)) = (&self.task.registers[at], self.moves[at]);
        // Past the last break with no step back, all numbers are alike. Making them one keeps the
        // space finite, so that "no plan" can be proved.
        if let Value::Number(number) = &mut value {
            if !falls && register.breaks.last().is_none_or(|last| *number > *last) {
                *number = f64::INFINITY;
            } else if !rises && register.breaks.first().is_none_or(|first| *number < *first) {
                *number = f64::NEG_INFINITY;
            }
        }
        state[self.task.facts.div_ceil(64) + at] = value.pack();
        register.tests.iter().for_each(|test| put(state, test.fact, register.passes(test, value)));
    }
}

/// The distinct states seen, numbered in order of arrival.
pub struct Seen {
    width: usize,
    words: Vec<u64>,
    /// A state's number and part of its hash, so that growing the table reads no states.
    table: HashTable<(u32, u32)>,
}

impl Seen {
    pub fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), table: HashTable::new() }
    }

    pub fn get(&self, id: u32) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    /// The state's number, and whether it is new.
    pub fn insert(&mut self, state: &[u64]) -> (u32, bool) {
        let spread = |short: u32| u64::from(short).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let hash = FxBuildHasher.hash_one(state);
        let short = (hash ^ hash >> 32) as u32;
        if let Some(&(id, _)) =
            self.table.find(spread(short), |&(id, other)| other == short && self.get(id) == state)
        {
            return (id, false);
        }
        let id = self.table.len() as u32;
        self.words.extend_from_slice(state);
        self.table.insert_unique(spread(short), (id, short), |&(_, short)| spread(short));
        (id, true)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + self.table.allocation_size()
    }
}
