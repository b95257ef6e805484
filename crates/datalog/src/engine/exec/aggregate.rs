//! Aggregates. Each group is folded once, however many rows ask for it.

use std::sync::PoisonError;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::join::find;
use super::machine::{Buffers, Context, Machine, Sink};
use crate::engine::guard::Flow;
use crate::engine::plan::{Aggregation, Fold, Memo};
use crate::engine::store::{Frame, Order, whole};
use crate::program::{AggregateFunction, VariableId};
use crate::value::{Type, Word, from_float};

pub(super) fn run(
    machine: &mut Machine,
    context: &Context<'_>,
    step: &Aggregation,
    carry: &[VariableId],
    frame: &mut Frame,
    Buffers { frame: groups, rows, .. }: &mut Buffers,
) -> Flow {
    let mut evaluate = |rows: &[u32]| {
        groups.gather(frame, rows, &step.outer);
        groups.columns[step.group].clear();
        groups.columns[step.group].extend(0..rows.len() as Word);
        let mut totals = Totals {
            context,
            step,
            groups: vec![Total::default(); rows.len()],
            floats: Vec::new(),
        };
        machine.run_steps(context, &step.steps, groups, &mut totals)?;
        // A search that the timeout cut short must not be taken for an answer.
        context.guard.check()?;
        Ok(totals.finish())
    };
    rows.clear();
    let answers = match &step.memo {
        Some(memo) => recall(memo, context, &step.outer, frame, evaluate)?,
        None => {
            rows.extend(0..frame.len as u32);
            evaluate(rows)?
        }
    };
    Frame::select(rows, answers.iter().map(Option::is_some));
    frame.keep(rows, carry);
    frame.columns[step.result].clear();
    frame.columns[step.result].extend(answers.into_iter().flatten());
    Ok(())
}

/// Each row's answer, having `evaluate` work out those of one row for each group not seen before.
fn recall(
    memo: &Memo,
    context: &Context<'_>,
    outer: &[VariableId],
    frame: &Frame,
    evaluate: impl FnOnce(&[u32]) -> Flow<Vec<Option<Word>>>,
) -> Flow<Vec<Option<Word>>> {
    let mut answers = vec![None; frame.len];
    let (mut unknown, mut askers, mut waiting) = (FxHashMap::default(), Vec::new(), Vec::new());
    let known = memo.read().unwrap_or_else(PoisonError::into_inner);
    for (row, answer) in answers.iter_mut().enumerate() {
        let key: SmallVec<[Word; 2]> =
            outer.iter().map(|&variable| frame.columns[variable][row]).collect();
        if let Some(&known) = known.get(&key) {
            *answer = known;
        } else {
            let group = *unknown.entry(key).or_insert_with(|| {
                askers.push(row as u32);
                askers.len() - 1
            });
            waiting.push((row, group));
        }
    }
    drop(known);
    if !askers.is_empty() {
        let found = evaluate(&askers)?;
        waiting.into_iter().for_each(|(row, group)| answers[row] = found[group]);
        context.guard.charge(askers.len() * (80 + outer.len() * size_of::<Word>()))?;
        let mut memo = memo.write().unwrap_or_else(PoisonError::into_inner);
        memo.extend(unknown.into_iter().map(|(key, group)| (key, found[group])));
    }
    Ok(answers)
}

/// Folds matches into their groups as they come.
struct Totals<'a> {
    context: &'a Context<'a>,
    step: &'a Aggregation,
    groups: Vec<Total>,
    /// Groups and values. Floats must be added in ascending order, so they wait for the end.
    floats: Vec<(usize, Word)>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    count: u64,
    /// The extreme so far, or the finished answer.
    best: Word,
    sum: i128,
}

impl Sink for Totals<'_> {
    fn take(&mut self, frame: &Frame) -> Flow {
        let Aggregation { function, ty, group, value, folded, .. } = *self.step;
        let values = frame.column(value.unwrap_or(group));
        let waiting = self.floats.len();
        for (&group, &value) in frame.column(group).iter().zip(values) {
            let total = &mut self.groups[group as usize];
            let order = || ty.compare(value, total.best, self.context.symbols);
            match function {
                _ if folded => total.best = value,
                AggregateFunction::Min if total.count == 0 || order().is_lt() => total.best = value,
                AggregateFunction::Max if total.count == 0 || order().is_gt() => total.best = value,
                AggregateFunction::Min | AggregateFunction::Max | AggregateFunction::Count => {}
                _ if ty == Type::Float => self.floats.push((group as usize, value)),
                _ => total.sum += whole(ty, value),
            }
            total.count += 1;
        }
        self.context.guard.charge((self.floats.len() - waiting) * FLOAT_BYTES)
    }
}

/// What a waiting float costs, with the slack of a growing vector.
const FLOAT_BYTES: usize = 32;

impl Totals<'_> {
    fn finish(mut self) -> Vec<Option<Word>> {
        let Aggregation { function, ty, folded, .. } = *self.step;
        let answer = |total: &Total| match function {
            _ if total.count == 0 => function.fold(ty, &mut [], self.context.symbols),
            _ if folded => Some(total.best),
            AggregateFunction::Min | AggregateFunction::Max => Some(total.best),
            _ => Some(from_sum(function, ty, total.sum, total.count)),
        };
        let mut answers: Vec<_> = self.groups.iter().map(answer).collect();
        self.floats.sort_unstable_by_key(|&(group, _)| group);
        let mut values = Vec::new();
        for run in self.floats.chunk_by(|a, b| a.0 == b.0) {
            values.clear();
            values.extend(run.iter().map(|&(_, value)| value));
            answers[run[0].0] = function.fold(ty, &mut values, self.context.symbols);
        }
        self.context.guard.refund(self.floats.len() * FLOAT_BYTES);
        answers
    }
}

/// The count, sum or mean of `count` whole numbers, at least one, that add up to `sum`.
fn from_sum(function: AggregateFunction, ty: Type, sum: i128, count: u64) -> Word {
    match (function, ty) {
        (AggregateFunction::Count, _) => count,
        (AggregateFunction::Mean, _) => from_float(sum as f64 / count as f64),
        (_, Type::Number) => sum.clamp(i64::MIN.into(), i64::MAX.into()) as Word,
        _ => sum as Word,
    }
}

pub(super) fn fold(
    context: &Context<'_>,
    fold: &Fold,
    carry: &[VariableId],
    frame: &mut Frame,
    Buffers { codes, spans: [spans, ..], rows, .. }: &mut Buffers,
) {
    let columns = find(context, &fold.side, frame, codes, spans);
    Frame::select(rows, spans.iter().map(|span| span.len > 0));
    frame.keep(rows, carry);
    let answers = rows.iter().map(|&row| {
        let span = spans[row as usize];
        let Some((column, summary)) = &fold.target else { return span.len.into() };
        let value = summary.of(&columns[*column], span.range());
        match fold.function {
            AggregateFunction::Min | AggregateFunction::Max => {
                Order::of(fold.ty).word(value as u64)
            }
            function => from_sum(function, fold.ty, value, span.len.into()),
        }
    });
    frame.columns[fold.result].clear();
    frame.columns[fold.result].extend(answers);
}
