//! Folds whose result depends only on the multiset of values, floats included.
//!
//! Float addition and multiplication are not associative, so the order of a fold must be fixed.
//! Here it is the shape of a binary trie over the values' bits, with equal values taken together.
//! That shape ignores values that are absent, so a [`Running`] fold, which adds and removes values
//! in logarithmic time, gives the very bits that folding the present values afresh would.

use super::keys::word_of;
use crate::value::{Type, Word, from_float, from_number, to_float, to_number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Function {
    Min,
    Max,
    Sum,
    Product,
    /// The logarithm of the sum of the exponentials, for terms too large or small to be floats.
    LogSum,
    Count,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fold {
    pub function: Function,
    /// Of the input; `Count` has none.
    pub column: usize,
    pub ty: Type,
}

impl Fold {
    /// The sort key of what `row` contributes.
    #[inline]
    pub fn key(&self, row: &[Word]) -> u64 {
        self.ty.sort_key(if self.function == Function::Count { 1 } else { row[self.column] })
    }

    /// The fold of one row.
    #[inline]
    pub fn of_row(&self, row: &[Word]) -> Word {
        word_of(self.ty, self.key(row))
    }

    /// The fold of at least one key, in ascending order.
    pub fn of_sorted(&self, keys: &[u64]) -> Word {
        match fork(keys) {
            Some(middle) => {
                self.combine(self.of_sorted(&keys[..middle]), self.of_sorted(&keys[middle..]))
            }
            None => self.repeat(keys[0], keys.len()),
        }
    }

    fn combine(&self, low: Word, high: Word) -> Word {
        match (self.function, self.ty) {
            (Function::Min, _) => low,
            (Function::Max, _) => high,
            (Function::LogSum, _) => {
                let (a, b) = (to_float(low), to_float(high));
                from_float(a.max(b) + (-(a - b).abs()).exp().ln_1p())
            }
            (Function::Sum, Type::Float) => from_float(to_float(low) + to_float(high)),
            (Function::Product, Type::Float) => from_float(to_float(low) * to_float(high)),
            (Function::Sum, Type::Number) => {
                from_number(to_number(low).saturating_add(to_number(high)))
            }
            (Function::Product, Type::Number) => {
                from_number(to_number(low).saturating_mul(to_number(high)))
            }
            (Function::Sum | Function::Count, _) => low.wrapping_add(high),
            (Function::Product, _) => low.wrapping_mul(high),
        }
    }

    /// The fold of `count` copies of a value, by doubling.
    fn repeat(&self, key: u64, count: usize) -> Word {
        let value = word_of(self.ty, key);
        if count == 1 || matches!(self.function, Function::Min | Function::Max) {
            return value;
        }
        let half = self.repeat(key, count / 2);
        let even = self.combine(half, half);
        if count.is_multiple_of(2) { even } else { self.combine(even, value) }
    }
}

/// Where sorted keys part at their highest differing bit; `None` if they are all equal.
fn fork(keys: &[u64]) -> Option<usize> {
    let bit = (keys.first()? ^ keys.last()?).checked_ilog2()?;
    Some(keys.partition_point(|key| key >> bit & 1 == 0))
}

/// A fold over those of a known set of keys that are present just now.
#[derive(Default)]
pub(super) struct Running {
    keys: Vec<u64>,
    counts: Vec<usize>,
    /// A leaf for each of `keys`, then the forks, with the root last.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<usize>,
    children: [usize; 2],
    value: Option<Word>,
}

impl Running {
    /// Starts again, with none of `keys` present.
    pub fn reset(&mut self, keys: impl Iterator<Item = u64>) {
        self.keys.clear();
        self.keys.extend(keys);
        self.keys.sort_unstable();
        self.keys.dedup();
        self.counts.clear();
        self.counts.resize(self.keys.len(), 0);
        self.nodes.clear();
        self.nodes.resize(self.keys.len(), Node::default());
        self.build(0, self.keys.len());
    }

    /// Each level parts the keys at a lower bit, so the depth is at most 64.
    fn build(&mut self, start: usize, end: usize) -> usize {
        let Some(middle) = fork(&self.keys[start..end]) else { return start };
        let children = [self.build(start, start + middle), self.build(start + middle, end)];
        let id = self.nodes.len();
        children.iter().for_each(|&child| self.nodes[child].parent = Some(id));
        self.nodes.push(Node { children, ..Node::default() });
        id
    }

    /// Adds one copy of `key` for a `change` of 1, and removes one for -1.
    pub fn change(&mut self, fold: &Fold, key: u64, change: isize) {
        let mut node = self.keys.partition_point(|&smaller| smaller < key);
        let count = self.counts[node].wrapping_add_signed(change);
        self.counts[node] = count;
        let mut value = (count > 0).then(|| fold.repeat(key, count));
        while std::mem::replace(&mut self.nodes[node].value, value) != value
            && let Some(parent) = self.nodes[node].parent
        {
            node = parent;
            value = match self.nodes[node].children.map(|child| self.nodes[child].value) {
                [Some(low), Some(high)] => Some(fold.combine(low, high)),
                [low, high] => low.or(high),
            };
        }
    }

    pub fn value(&self) -> Option<Word> {
        self.nodes.last()?.value
    }
}
