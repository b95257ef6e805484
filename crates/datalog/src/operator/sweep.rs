//! The kernels of `fold`, `coalesce` and `sweep`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Operator;
use super::fold::Running;
use super::groups::{self, Item};
use crate::rows::Rows;
use crate::value::Word;

#[derive(Default)]
struct Scratch {
    keys: Vec<u64>,
    made: Vec<Word>,
    running: Vec<Running>,
    /// The ends and rows of the items that hold just now.
    open: BinaryHeap<Reverse<(u64, usize)>>,
}

pub(super) fn fold(operator: &Operator, rows: &Rows) -> Vec<Word> {
    groups::each(&groups::items(operator, rows), &[], |scratch: &mut Scratch, group, _, out| {
        scratch.emit_fold(operator, rows, group, &[], out);
    })
}

pub(super) fn coalesce(operator: &Operator, rows: &Rows) -> Vec<Word> {
    groups::each(&groups::items(operator, rows), &[], |scratch: &mut Scratch, mut group, _, out| {
        while let Some(first) = group.first() {
            let (mut to, mut length) = (first.to, 1);
            while let Some(item) = group.get(length).filter(|item| item.from <= to) {
                to = to.max(item.to);
                length += 1;
            }
            let interval = [first.from, to].map(|end| operator.axis_word(end));
            scratch.emit_fold(operator, rows, &group[..length], &interval, out);
            group = &group[length..];
        }
    })
}

pub(super) fn sweep(operator: &Operator, rows: &Rows) -> Vec<Word> {
    groups::each(&groups::items(operator, rows), &[], |scratch: &mut Scratch, group, _, out| {
        match group {
            [only] => scratch.emit_fold(
                operator,
                rows,
                group,
                &[only.from, only.to].map(|end| operator.axis_word(end)),
                out,
            ),
            _ => scratch.sweep(operator, rows, group, out),
        }
    })
}

impl Scratch {
    fn emit_fold(
        &mut self,
        operator: &Operator,
        rows: &Rows,
        items: &[Item],
        interval: &[Word],
        out: &mut Vec<Word>,
    ) {
        let first = rows.row(items[0].row);
        self.made.clear();
        self.made.extend_from_slice(interval);
        for fold in &operator.folds {
            self.made.push(if items.len() == 1 {
                fold.of_row(first)
            } else {
                self.keys.clear();
                self.keys.extend(items.iter().map(|item| fold.key(rows.row(item.row))));
                self.keys.sort_unstable();
                fold.of_sorted(&self.keys)
            });
        }
        operator.emit(out, first, &self.made);
    }

    fn sweep(&mut self, operator: &Operator, rows: &Rows, group: &[Item], out: &mut Vec<Word>) {
        self.running.resize_with(operator.folds.len(), Running::default);
        for (running, fold) in self.running.iter_mut().zip(&operator.folds) {
            running.reset(group.iter().map(|item| fold.key(rows.row(item.row))));
        }
        // `made` holds the segment under way, and is empty between segments.
        self.made.clear();
        let mut waiting = group.iter().peekable();
        while let Some(now) = waiting
            .peek()
            .map(|item| item.from)
            .into_iter()
            .chain(self.open.peek().map(|end| end.0.0))
            .min()
        {
            while let Some(item) = waiting.next_if(|item| item.from == now) {
                self.open.push(Reverse((item.to, item.row)));
                self.change(operator, rows.row(item.row), 1);
            }
            while let Some(&Reverse((_, row))) = self.open.peek().filter(|end| end.0.0 == now) {
                self.open.pop();
                self.change(operator, rows.row(row), -1);
            }
            let values = self.running.iter().filter_map(Running::value);
            let now = operator.axis_word(now);
            if let [_, to, before @ ..] = &mut self.made[..] {
                if !self.open.is_empty() && values.clone().eq(before.iter().copied()) {
                    continue;
                }
                *to = now;
                operator.emit(out, rows.row(group[0].row), &self.made);
                self.made.clear();
            }
            if !self.open.is_empty() {
                self.made.extend([now, now].into_iter().chain(values));
            }
        }
    }

    fn change(&mut self, operator: &Operator, row: &[Word], change: isize) {
        for (running, fold) in self.running.iter_mut().zip(&operator.folds) {
            running.change(fold, fold.key(row), change);
        }
    }
}
