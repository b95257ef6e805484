//! The kernel of `next`: for each row, the first later other that beats it.

use super::Operator;
use super::groups::{self, Item};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

/// How many others to try one by one before asking the tree. The very next one usually fits.
const NEAR: usize = if cfg!(test) { 1 } else { 16 };

pub(super) fn next(
    operator: &Operator,
    rows: &Rows,
    others: &Rows,
    symbols: &Symbols,
) -> Vec<Word> {
    let (items, others) = groups::paired(operator, rows, others, symbols);
    groups::each(&items, &others, |(): &mut (), group, others, out| {
        let mut tree = None;
        let mut later = 0;
        for item in group {
            later += others[later..].iter().take_while(|other| other.from <= item.from).count();
            let far = others.len().min(later + NEAR);
            let found = (later..far).find(|&index| others[index].beats(item)).or_else(|| {
                (far < others.len())
                    .then(|| tree.get_or_insert_with(|| Tree::new(others)).first(far, item))?
            });
            if let Some(index) = found {
                operator.emit(out, rows.row(item.row), &[operator.axis_word(others[index].from)]);
            }
        }
    })
}

/// Enough about a run of others to tell whether any of them beats a given item.
#[derive(Clone, Copy, Default)]
struct Best {
    level: u64,
    side: u64,
    /// The highest level among the other sides.
    runner_up: u64,
}

impl Best {
    fn against(self, side: u64) -> u64 {
        if side == self.side { self.runner_up } else { self.level }
    }

    fn merge(self, other: Self) -> Self {
        let (high, low) = if self.level >= other.level { (self, other) } else { (other, self) };
        Self { runner_up: high.runner_up.max(low.against(high.side)), ..high }
    }
}

/// A complete binary tree in an array: node `i` covers `2i` and `2i + 1`, and the leaves come last.
struct Tree(Vec<Best>);

impl Tree {
    fn new(others: &[Item]) -> Self {
        let leaves = others.len().next_power_of_two();
        let mut nodes = vec![Best::default(); 2 * leaves];
        for (leaf, other) in nodes[leaves..].iter_mut().zip(others) {
            *leaf = Best { level: other.level, side: other.side, runner_up: 0 };
        }
        for node in (1..leaves).rev() {
            nodes[node] = nodes[2 * node].merge(nodes[2 * node + 1]);
        }
        Self(nodes)
    }

    /// The first other from `start` on that beats `item`.
    fn first(&self, start: usize, item: &Item) -> Option<usize> {
        let leaves = self.0.len() / 2;
        let beats = |node: usize| self.0[node].against(item.side) > item.level;
        let mut node = leaves + start;
        while !beats(node) {
            // On to the largest subtree that begins where this one ends.
            node += 1;
            if node.is_power_of_two() {
                return None;
            }
            node >>= node.trailing_zeros();
        }
        while node < leaves {
            node = if beats(2 * node) { 2 * node } else { 2 * node + 1 };
        }
        Some(node - leaves)
    }
}
