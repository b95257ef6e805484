//! What the kernels work on: rows reduced to a few integers, sorted into their groups.

use rayon::prelude::*;

use super::{Operator, Pair, keys};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

/// About what a kernel appends for each item, so that its output seldom has to move.
const USUAL_WORDS: usize = 8;

/// An input row, as far as the operator's roles look at it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub group: u64,
    /// The axis, as sort keys. An item on a one-column axis has only `from`.
    pub from: u64,
    pub to: u64,
    /// Without `unlike`, the first input is all one side and the second all another.
    pub side: u64,
    /// Positive for an item of the second input.
    pub level: u64,
    pub row: usize,
}

impl Item {
    /// Whether this item, of the second input, counts against one of the first in its group.
    #[inline]
    pub fn beats(&self, own: &Item) -> bool {
        self.side != own.side && self.level > own.level
    }
}

/// The items of an operator's only input, by group and then along the axis.
pub(super) fn items(operator: &Operator, rows: &Rows) -> Vec<Item> {
    let groups = keys::of(&operator.by, rows, None, None);
    sorted(operator, rows, |pair| pair.own, &groups, 0, |_| 0)
}

/// The items of both inputs, with keys that are comparable between them.
pub(super) fn paired(
    operator: &Operator,
    rows: &Rows,
    others: &Rows,
    symbols: &Symbols,
) -> (Vec<Item>, Vec<Item>) {
    let groups = keys::of(&operator.by, rows, Some(others), None);
    let ranks = keys::of(&operator.rank.columns, rows, Some(others), Some(symbols));
    let level = |index: usize| {
        if operator.rank.lower_wins { (1 << keys::BITS) - ranks[index] } else { ranks[index] + 1 }
    };
    let ties_win = u64::from(!operator.rank.strict);
    let (own_groups, other_groups) = groups.split_at(rows.len());
    (
        sorted(operator, rows, |pair| pair.own, own_groups, 0, |index| level(index) - ties_win),
        sorted(
            operator,
            others,
            |pair| pair.other,
            other_groups,
            1,
            |index| level(rows.len() + index),
        ),
    )
}

fn sorted(
    operator: &Operator,
    rows: &Rows,
    column: impl Fn(&Pair) -> usize,
    groups: &[u64],
    default_side: u64,
    level: impl Fn(usize) -> u64,
) -> Vec<Item> {
    let mut items = Vec::with_capacity(rows.len());
    for (index, row) in rows.iter().enumerate() {
        let axis = |end: usize| {
            operator.axis.get(end).map_or(0, |pair| pair.ty.sort_key(row[column(pair)]))
        };
        let (from, to) = (axis(0), axis(1));
        if operator.axis.len() < 2 || from < to {
            let side = operator.unlike.map_or(default_side, |pair| row[column(&pair)]);
            items.push(Item {
                group: groups[index],
                from,
                to,
                side,
                level: level(index),
                row: index,
            });
        }
    }
    keys::sort_by_key(&mut items, |item| (item.group, item.from));
    items
}

/// Runs `kernel` on each group of `items` with the same group of `others`, and gathers the words it
/// appends. Its first argument is scratch space that lasts from group to group.
pub(super) fn each<S: Default>(
    items: &[Item],
    others: &[Item],
    kernel: impl Fn(&mut S, &[Item], &[Item], &mut Vec<Word>) + Sync,
) -> Vec<Word> {
    let run = |items: &[Item]| {
        let (mut scratch, mut out) = (S::default(), Vec::with_capacity(USUAL_WORDS * items.len()));
        let mut rest = &others
            [items.first().map_or(0, |first| others.partition_point(|o| o.group < first.group))..];
        for group in items.chunk_by(|a, b| a.group == b.group) {
            let key = group[0].group;
            rest = &rest[rest.iter().take_while(|other| other.group < key).count()..];
            let (matching, later) =
                rest.split_at(rest.iter().take_while(|other| other.group == key).count());
            kernel(&mut scratch, group, matching, &mut out);
            rest = later;
        }
        out
    };
    if items.len() < keys::PARALLEL {
        return run(items);
    }
    let mut shares = Vec::new();
    let mut rest = items;
    while let Some(last) = rest.get(keys::PARALLEL / 4).or(rest.last()) {
        let (share, later) = rest.split_at(rest.partition_point(|item| item.group <= last.group));
        shares.push(share);
        rest = later;
    }
    shares.into_par_iter().map(run).collect::<Vec<_>>().concat()
}
