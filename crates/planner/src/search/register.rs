//! Registers: the values at paths of the world state, as search sees them.
//!
//! Search never evaluates a goal or a precondition. The rules are asked beforehand what each test
//! says of every listed value, and of one number from each piece of the number line between the
//! constants that the tests mention. Search only looks those answers up.

use std::sync::Arc;

use super::task::Fact;
use crate::decimal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    /// An index into [`Test::listed`].
    Listed(u32),
}

#[derive(Clone, Debug)]
pub struct Register {
    pub initial: Value,
    /// Ascending. With `n` breaks there are `2n + 1` pieces: below the first, the first, and so on.
    pub breaks: Vec<f64>,
    pub tests: Vec<Test>,
}

/// Keeps `fact` true exactly while the register's value passes.
#[derive(Clone, Debug)]
pub struct Test {
    pub fact: Fact,
    pub listed: Vec<bool>,
    pub pieces: Vec<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Set(Value),
    /// A listed value counts as 0.
    Add(f64),
    /// The successor of each listed value, for a register that holds no others. `None` where the
    /// list of values had to stop.
    Map(Arc<[Option<u32>]>),
}

/// Listed values are packed among the NaNs, which no register holds.
const LISTED: u64 = 0xFFFF_FFFF_0000_0000;

impl Value {
    pub(super) fn pack(self) -> u64 {
        match self {
            Self::Number(number) => (number + 0.0).to_bits(),
            Self::Listed(index) => LISTED | u64::from(index),
        }
    }

    pub(super) fn unpack(word: u64) -> Self {
        if word & LISTED == LISTED {
            Self::Listed(word as u32)
        } else {
            Self::Number(f64::from_bits(word))
        }
    }

    fn number(self) -> f64 {
        if let Self::Number(number) = self { number } else { 0.0 }
    }
}

impl Change {
    /// `None` if the result is a value that was never listed.
    pub(super) fn apply(&self, value: Value) -> Option<Value> {
        match (self, value) {
            (Self::Set(new), _) => Some(*new),
            (Self::Add(step), _) => Some(Value::Number(decimal::add(value.number(), *step))),
            (Self::Map(next), Value::Listed(index)) => next[index as usize].map(Value::Listed),
            (Self::Map(_), Value::Number(_)) => None,
        }
    }
}

impl Register {
    /// One number from each piece that `breaks` cut the number line into.
    pub fn samples(breaks: &[f64]) -> Vec<f64> {
        let below = breaks.first().map_or(0.0, |first| first.next_down().max(f64::MIN));
        let others = breaks.iter().flat_map(|&at| [at, at.next_up().min(f64::MAX)]);
        std::iter::once(below).chain(others).collect()
    }

    pub(super) fn passes(&self, test: &Test, value: Value) -> bool {
        match value {
            Value::Listed(index) => test.listed[index as usize],
            Value::Number(number) => {
                let below = self.breaks.partition_point(|&at| at < number);
                test.pieces[2 * below + usize::from(self.breaks.get(below) == Some(&number))]
            }
        }
    }

    /// Whether `change` could take a value that fails `test` to one that passes.
    pub(super) fn may_fix(&self, test: &Test, change: &Change) -> bool {
        match change {
            Change::Set(value) => self.passes(test, *value),
            Change::Add(step) => {
                let entered = if *step > 0.0 { [false, true] } else { [true, false] };
                test.pieces.windows(2).any(|pair| pair == entered)
                    || (test.listed.contains(&false) && self.passes(test, Value::Number(*step)))
            }
            Change::Map(next) => next.iter().any(|to| to.is_none_or(|to| test.listed[to as usize])),
        }
    }

    pub fn may_pass(&self, change: &Change) -> impl Iterator<Item = Fact> {
        self.tests.iter().filter(|test| self.may_fix(test, change)).map(|test| test.fact)
    }

    /// How far `value` has to move to pass `test`; infinite if no number does.
    pub(super) fn gap(&self, test: &Test, value: Value) -> f64 {
        if self.passes(test, value) {
            return 0.0;
        }
        let number = value.number();
        let distance = |piece: usize| {
            let low =
                piece.checked_sub(1).map_or(f64::NEG_INFINITY, |piece| self.breaks[piece / 2]);
            let high = self.breaks.get(piece / 2).copied().unwrap_or(f64::INFINITY);
            (low - number).max(number - high).max(0.0)
        };
        (0..test.pieces.len())
            .filter(|&piece| test.pieces[piece])
            .map(distance)
            .fold(f64::INFINITY, f64::min)
    }
}
