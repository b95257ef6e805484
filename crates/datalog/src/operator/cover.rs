//! The kernel of `intersect` and `subtract`: when is each row beaten by some other?
//!
//! At any instant only two levels matter: the best among the others, and the best of any other side
//! than that one's. The sweep keeps the rows that hold in two sets, beaten and clear, ordered by
//! level, and after each change moves exactly those that are in the wrong set. Every move ends or
//! starts an output row, so the cost follows the output, however many pairs of rows overlap.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::groups::{self, Item};
use super::{Kind, Operator, keys, least};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

/// Up to this many others, scanning them for each row beats keeping ordered sets.
const FEW: usize = if cfg!(test) { 2 } else { 24 };

/// How many words of output go between two looks at the limits.
const STRIDE: usize = 1 << 14;

pub(super) fn cover<E: Send + Sync>(
    operator: &Operator,
    rows: &Rows,
    others: &Rows,
    symbols: &Symbols,
    allow: impl Fn(usize) -> Result<(), E> + Sync,
) -> Result<Vec<Word>, E> {
    let (items, others) = groups::paired(operator, rows, others, symbols);
    let wanted = operator.kind == Kind::Intersect;
    let order =
        (!operator.least.is_empty()).then(|| keys::of(&operator.least, rows, None, Some(symbols)));
    let (bytes, refusal) = (AtomicUsize::new(0), OnceLock::new());
    let goes_on = || refusal.get().is_none();
    let words = groups::each(&items, &others, |counted: &mut usize, group, others, out| {
        let mut part = |item: &Item, from: u64, to: u64, beaten: bool| {
            if beaten == wanted && from < to {
                let interval = [from, to].map(|end| operator.axis_word(end));
                operator.emit(out, rows.row(item.row), &interval);
            }
            if out.len() >= *counted + STRIDE {
                let more = (out.len() - std::mem::replace(counted, out.len())) * size_of::<Word>();
                if let Err(error) = allow(bytes.fetch_add(more, Relaxed) + more) {
                    refusal.get_or_init(|| error);
                }
            }
        };
        if let Some(order) = &order {
            let kept = |item: &Item, from, to| part(item, from, to, false);
            least::sweep(group, others, order, kept, goes_on);
        } else if others.len() <= FEW || group.len() == 1 {
            group.iter().take_while(|_| goes_on()).for_each(|item| scan(item, others, &mut part));
        } else {
            sweep(group, others, &mut part, goes_on);
        }
    });
    refusal.into_inner().map_or(Ok(words), Err)
}

/// Reports the maximal beaten and clear parts of one item, some of them empty.
fn scan(item: &Item, others: &[Item], part: &mut impl FnMut(&Item, u64, u64, bool)) {
    let (mut from, mut to) = (item.from, item.from);
    for other in others.iter().take_while(|other| other.from < item.to) {
        if other.to > to && other.beats(item) {
            if other.from > to {
                part(item, from, to, true);
                part(item, to, other.from, false);
                from = other.from;
            }
            to = other.to.min(item.to);
        }
    }
    part(item, from, to, true);
    part(item, to, item.to, false);
}

fn sweep(
    group: &[Item],
    others: &[Item],
    part: &mut impl FnMut(&Item, u64, u64, bool),
    goes_on: impl Fn() -> bool,
) {
    // The clear rows are filed under their level's complement, so that the weakest is on top.
    let (mut rivals, mut beaten, mut clear) =
        (Sides::default(), Sides::default(), Sides::default());
    let (mut own, mut theirs) = (Timeline::new(group), Timeline::new(others));
    // Since when each row has been where it is, and whether that is among the beaten.
    let mut state = vec![(0, false); group.len()];
    while let Some(own_change) = own.next_change().filter(|_| goes_on()) {
        let now = theirs.next_change().map_or(own_change, |change| change.min(own_change));
        rivals.follow(&mut theirs, now);
        while let Some((index, item)) = own.end(now) {
            let (since, was_beaten) = state[index];
            part(item, since, now, was_beaten);
            match was_beaten {
                true => beaten.remove(item.side, item.level, index),
                false => clear.remove(item.side, !item.level, index),
            }
        }
        while let Some((index, item)) = own.start(now) {
            state[index] = (now, false);
            clear.insert(item.side, !item.level, index);
        }

        let best = rivals.top(None).map(|index| &others[index]);
        let side = best.map(|best| best.side);
        let second = rivals.top(side).map(|index| &others[index]);
        let is_beaten =
            |&index: &usize| best.iter().chain(&second).any(|other| other.beats(&group[index]));
        while let Some(index) =
            clear.top(None).filter(is_beaten).or_else(|| clear.top(side).filter(is_beaten))
        {
            let item = &group[index];
            part(item, std::mem::replace(&mut state[index], (now, true)).0, now, false);
            clear.remove(item.side, !item.level, index);
            beaten.insert(item.side, item.level, index);
        }
        let is_clear = |index: &usize| !is_beaten(index);
        while let Some(index) =
            beaten.top(None).filter(is_clear).or_else(|| beaten.top_of(side?).filter(is_clear))
        {
            let item = &group[index];
            part(item, std::mem::replace(&mut state[index], (now, false)).0, now, true);
            beaten.remove(item.side, item.level, index);
            clear.insert(item.side, !item.level, index);
        }
    }
}

/// The starts and ends of items that are sorted by start, in order.
pub(super) struct Timeline<'a> {
    items: &'a [Item],
    started: usize,
    ends: BinaryHeap<Reverse<(u64, usize)>>,
}

impl<'a> Timeline<'a> {
    pub fn new(items: &'a [Item]) -> Self {
        Self { items, started: 0, ends: BinaryHeap::new() }
    }

    pub fn next_change(&self) -> Option<u64> {
        self.items
            .get(self.started)
            .map(|item| item.from)
            .into_iter()
            .chain(self.ends.peek().map(|end| end.0.0))
            .min()
    }

    pub fn start(&mut self, now: u64) -> Option<(usize, &'a Item)> {
        let index = self.started;
        let item = self.items.get(index).filter(|item| item.from == now)?;
        self.ends.push(Reverse((item.to, index)));
        self.started += 1;
        Some((index, item))
    }

    pub fn end(&mut self, now: u64) -> Option<(usize, &'a Item)> {
        let &Reverse((_, index)) = self.ends.peek().filter(|end| end.0.0 == now)?;
        self.ends.pop();
        Some((index, &self.items[index]))
    }
}

/// A set of items that finds the highest level overall, within a side, or outside one.
#[derive(Default)]
pub(super) struct Sides {
    /// (side, level, index) of every item.
    all: BTreeSet<(u64, u64, usize)>,
    /// (level, index, side) of each side's top item.
    tops: BTreeSet<(u64, usize, u64)>,
}

impl Sides {
    /// Takes in the items that start at `now`, and lets go of those that end then.
    pub fn follow(&mut self, timeline: &mut Timeline, now: u64) {
        while let Some((index, item)) = timeline.start(now) {
            self.insert(item.side, item.level, index);
        }
        while let Some((index, item)) = timeline.end(now) {
            self.remove(item.side, item.level, index);
        }
    }

    pub fn insert(&mut self, side: u64, level: u64, index: usize) {
        let (old, new) = (self.top_entry(side), (level, index, side));
        self.all.insert((side, level, index));
        if old < Some(new) {
            old.map(|old| self.tops.remove(&old));
            self.tops.insert(new);
        }
    }

    pub fn remove(&mut self, side: u64, level: u64, index: usize) {
        self.all.remove(&(side, level, index));
        if self.tops.remove(&(level, index, side)) {
            let successor = self.top_entry(side);
            self.tops.extend(successor);
        }
    }

    fn top_entry(&self, side: u64) -> Option<(u64, usize, u64)> {
        let &(found, level, index) = self.all.range(..=(side, u64::MAX, usize::MAX)).next_back()?;
        (found == side).then_some((level, index, side))
    }

    pub fn top_of(&self, side: u64) -> Option<usize> {
        self.top_entry(side).map(|entry| entry.1)
    }

    pub fn top(&self, except: Option<u64>) -> Option<usize> {
        self.tops.iter().rev().find(|entry| Some(entry.2) != except).map(|entry| entry.1)
    }
}
