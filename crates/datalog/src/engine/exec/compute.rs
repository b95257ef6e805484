//! Comparisons, assignments and ranges: the steps that read no relation.

use smallvec::SmallVec;

use super::machine::{Buffers, Context, Rest};
use super::matches::with_comparator;
use crate::engine::guard::Flow;
use crate::engine::store::{Frame, Order, whole};
use crate::meaning::range_values;
use crate::program::{Comparator, Comparison, Expr, Range, VariableId};
use crate::value::{Type, Word};

/// `None` where it is undefined.
#[inline]
fn value(context: &Context<'_>, expr: &Expr, frame: &Frame, row: usize) -> Option<Word> {
    match expr {
        Expr::Variable(variable) => Some(frame.columns[*variable][row]),
        Expr::Constant(word) => Some(*word),
        Expr::Call(..) => call(context, expr, frame, row),
    }
}

fn call(context: &Context<'_>, expr: &Expr, frame: &Frame, row: usize) -> Option<Word> {
    let Expr::Call(functor, ty, args) = expr else { return None };
    // One batch of new strings could overshoot the memory limit by any amount. The step's own check
    // then reports it.
    if *ty == Type::Symbol {
        context.guard.afford(0).ok()?;
    }
    let value = |arg| value(context, arg, frame, row);
    match &args[..] {
        [a] => functor.apply(*ty, &[value(a)?], context.symbols),
        [a, b] => functor.apply(*ty, &[value(a)?, value(b)?], context.symbols),
        _ => functor.apply(
            *ty,
            &args.iter().map(value).collect::<Option<SmallVec<[_; 8]>>>()?,
            context.symbols,
        ),
    }
}

pub(super) fn filter(
    context: &Context<'_>,
    comparison: &Comparison,
    carry: &[VariableId],
    frame: &mut Frame,
    Buffers { rows, .. }: &mut Buffers,
) -> Flow {
    let Comparison { comparator, ty, ref left, ref right, .. } = *comparison;
    let by_text =
        ty == Type::Symbol && !matches!(comparator, Comparator::Equal | Comparator::NotEqual);
    if let (&Expr::Variable(left), &Expr::Variable(right), false) = (left, right, by_text) {
        let (pairs, order) = (frame.column(left).iter().zip(frame.column(right)), Order::of(ty));
        with_comparator!(comparator, holds => {
            Frame::select(rows, pairs.map(|(&a, &b)| holds(order.key(a), order.key(b))));
        });
    } else {
        let sides =
            |row| Some((value(context, left, frame, row)?, value(context, right, frame, row)?));
        let holds = |(a, b)| comparator.holds(ty, a, b, context.symbols);
        Frame::select(rows, (0..frame.len).map(|row| sides(row).is_some_and(holds)));
    }
    frame.keep(rows, carry);
    context.guard.afford(0)
}

pub(super) fn bind(
    context: &Context<'_>,
    variable: VariableId,
    expr: &Expr,
    carry: &[VariableId],
    frame: &mut Frame,
    Buffers { rows, .. }: &mut Buffers,
) -> Flow {
    let mut words = std::mem::take(&mut frame.columns[variable]);
    words.clear();
    match *expr {
        Expr::Constant(word) => words.resize(frame.len, word),
        Expr::Variable(other) => words.extend_from_slice(frame.column(other)),
        Expr::Call(..) => {
            let values = (0..frame.len).map(|row| call(context, expr, frame, row));
            Frame::select(rows, values.map(|value| value.map(|word| words.push(word)).is_some()));
            frame.keep(rows, carry);
        }
    }
    frame.columns[variable] = words;
    context.guard.afford(0)
}

/// From, to and step.
fn ends(
    context: &Context<'_>,
    range: &Range,
    frame: &Frame,
    row: usize,
) -> Option<(Word, Word, Option<Word>)> {
    let value = |expr| value(context, expr, frame, row);
    let step = match &range.step {
        Some(step) => Some(value(step)?),
        None => None,
    };
    Some((value(&range.from)?, value(&range.to)?, step))
}

pub(super) fn range(
    rest: &mut Rest<'_>,
    range: &Range,
    carry: &[VariableId],
    frame: &Frame,
    Buffers { frame: out, rows: parents, .. }: &mut Buffers,
) -> Flow {
    let context = rest.context;
    let mut pairs = (0..frame.len)
        .filter_map(|row| Some((row as u32, ends(context, range, frame, row)?)))
        .flat_map(|(row, (from, to, step))| {
            range_values(range.ty, from, to, step).map(move |v| (row, v))
        });
    while rest.wants_more()? {
        let values = &mut out.columns[range.result];
        parents.clear();
        values.clear();
        for (parent, value) in pairs.by_ref().take(context.batch) {
            parents.push(parent);
            values.push(value);
        }
        if parents.is_empty() {
            break;
        }
        out.gather(frame, parents, carry);
        rest.run(out)?;
    }
    context.guard.afford(0)
}

pub(super) fn in_range(
    context: &Context<'_>,
    range: &Range,
    carry: &[VariableId],
    frame: &mut Frame,
    Buffers { rows, .. }: &mut Buffers,
) -> Flow {
    rows.clear();
    for (row, &word) in frame.column(range.result).iter().enumerate() {
        if let Some(ends) = ends(context, range, frame, row)
            && contains(context, range.ty, ends, word)?
        {
            rows.push(row as u32);
        }
    }
    frame.keep(rows, carry);
    context.guard.afford(0)
}

fn contains(
    context: &Context<'_>,
    ty: Type,
    (from, to, step): (Word, Word, Option<Word>),
    word: Word,
) -> Flow<bool> {
    let mut values = range_values(ty, from, to, step);
    let [start, end, key] = [from, to, word].map(|word| ty.sort_key(word));
    if key == end || !(start.min(end)..=start.max(end)).contains(&key) {
        return Ok(false);
    }
    if ty == Type::Float {
        // Each step rounds, so there is no way to the value but to walk.
        for (steps, value) in values.enumerate() {
            if ty.sort_key(value).abs_diff(start) >= key.abs_diff(start) {
                return Ok(value == word);
            }
            if steps % context.batch == 0 {
                context.guard.check()?;
            }
        }
        return Ok(false);
    }
    let distance = whole(ty, word) - whole(ty, from);
    Ok(match (values.next(), values.next()) {
        (Some(first), Some(second)) => distance % (whole(ty, second) - whole(ty, first)) == 0,
        (first, _) => first == Some(word),
    })
}
