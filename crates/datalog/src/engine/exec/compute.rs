//! Comparisons, assignments and ranges: the steps that read no relation.

use smallvec::SmallVec;

use super::machine::{Buffers, Context, Rest};
use super::matches::with_comparator;
use crate::engine::guard::Flow;
use crate::engine::store::{Frame, Order, whole};
use crate::functor::Functor;
use crate::meaning::range_values;
use crate::program::{Comparator, Comparison, Expr, Range, VariableId};
use crate::value::{Type, Word};

/// A frame that holds less than one such part of a batch is computed row by row.
const WORTH_A_LOOP: usize = 64;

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

/// Replaces `words` by the value of `expr` in each row, and clears `defined` where it has none.
fn values(
    context: &Context<'_>,
    expr: &Expr,
    frame: &Frame,
    words: &mut Vec<Word>,
    defined: &mut [bool],
) {
    // A loop for each common functor, so that choosing it is paid for once a batch.
    macro_rules! binary {
        ($($ty:ident: $($functor:ident)*;)*) => {
            match expr {
                $($(Expr::Call(Functor::$functor, Type::$ty, args) if args.len() == 2 => {
                    let mut others = Vec::new();
                    values(context, &args[0], frame, words, defined);
                    values(context, &args[1], frame, &mut others, defined);
                    for ((word, other), defined) in words.iter_mut().zip(others).zip(defined) {
                        let value = Functor::$functor.apply(Type::$ty, &[*word, other], context.symbols);
                        *word = value.unwrap_or(0);
                        *defined &= value.is_some();
                    }
                    return;
                })*)*
                _ => {}
            }
        };
    }
    if frame.len * WORTH_A_LOOP >= context.batch {
        binary! {
            Number: Add Subtract Multiply Min Max;
            Float: Add Subtract Multiply Divide Min Max Round;
        }
    }
    words.clear();
    match *expr {
        Expr::Constant(word) => words.resize(frame.len, word),
        Expr::Variable(variable) => words.extend_from_slice(frame.column(variable)),
        Expr::Call(..) => words.extend(defined.iter_mut().enumerate().map(|(row, defined)| {
            let value = defined.then(|| call(context, expr, frame, row)).flatten();
            *defined = value.is_some();
            value.unwrap_or(0)
        })),
    }
}

pub(super) fn filter(
    context: &Context<'_>,
    comparison: &Comparison,
    carry: &[VariableId],
    frame: &mut Frame,
    Buffers { rows, codes, words, defined, .. }: &mut Buffers,
) -> Flow {
    let Comparison { comparator, ty, ref left, ref right, .. } = *comparison;
    let by_text =
        ty == Type::Symbol && !matches!(comparator, Comparator::Equal | Comparator::NotEqual);
    if let (&Expr::Variable(left), &Expr::Variable(right), false) = (left, right, by_text) {
        let (pairs, order) = (frame.column(left).iter().zip(frame.column(right)), Order::of(ty));
        with_comparator!(comparator, holds => {
            Frame::select(rows, pairs.map(|(&a, &b)| holds(order.key(a), order.key(b))));
        });
    } else if !by_text {
        defined.clear();
        defined.resize(frame.len, true);
        values(context, left, frame, words, defined);
        values(context, right, frame, codes, defined);
        let (pairs, order) = (words.iter().zip(&*codes).zip(&*defined), Order::of(ty));
        with_comparator!(comparator, holds => {
            Frame::select(rows, pairs.map(|((&a, &b), &it)| it & holds(order.key(a), order.key(b))));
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
    Buffers { rows, defined, .. }: &mut Buffers,
) -> Flow {
    let mut words = std::mem::take(&mut frame.columns[variable]);
    defined.clear();
    defined.resize(frame.len, true);
    values(context, expr, frame, &mut words, defined);
    if defined.contains(&false) {
        Frame::select(rows, defined.iter().copied());
        frame.keep(rows, carry);
        let mut defined = defined.iter();
        words.retain(|_| defined.next() == Some(&true));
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
