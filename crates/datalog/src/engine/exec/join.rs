//! Scans, joins and negations.

use std::hint::black_box;

use super::machine::{Buffers, Context, Rest};
use super::matches::Matches;
use crate::engine::guard::Flow;
use crate::engine::plan::{Check, Join, Reads, Side, Take};
use crate::engine::store::{Cell, Column, Frame, Order, Span, with_cells};
use crate::program::{Comparator, VariableId};

/// Only steps that keep at most one row come before a scan, so `frame` has exactly one.
pub(super) fn scan(
    rest: &mut Rest<'_>,
    reads: &Reads,
    carry: &[VariableId],
    frame: &Frame,
    buffers: &mut Buffers,
) -> Flow {
    let (context, Buffers { frame: out, matches, .. }) = (rest.context, buffers);
    for (chunk, rows) in context.table.pieces(context.rows.clone()) {
        if !reads.checks.is_empty() {
            let spans = &mut [Span { start: rows.start as u32, len: rows.len() as u32 }];
            follow(rest, (reads, chunk.columns()), carry, frame, spans, matches, out)?;
            continue;
        }
        let mut start = rows.start;
        while start < rows.end && rest.wants_more()? {
            out.len = context.batch.min(rows.end - start);
            for &(column, variable) in &reads.binds {
                chunk.columns()[column].load(start..start + out.len, &mut out.columns[variable]);
            }
            for &variable in carry {
                out.columns[variable].clear();
                out.columns[variable].resize(out.len, frame.columns[variable][0]);
            }
            start += out.len;
            rest.run(out)?;
        }
    }
    Ok(())
}

#[inline]
pub(super) fn multiplies(context: &Context<'_>, join: &Join) -> bool {
    join.take == Take::Each && context.index(join.side.index).longest() > 1
}

/// A join that goes on with every match.
pub(super) fn expand(
    rest: &mut Rest<'_>,
    join: &Join,
    carry: &[VariableId],
    frame: &Frame,
    buffers: &mut Buffers,
) -> Flow {
    let Buffers { frame: out, matches, codes, spans: [spans, ..], .. } = buffers;
    let columns = find(rest.context, &join.side, frame, codes, spans);
    follow(rest, (&join.reads, columns), carry, frame, spans, matches, out)
}

/// Runs the rest on each row of `frame` paired with each row of its span that passes the checks.
#[inline]
fn follow(
    rest: &mut Rest<'_>,
    (reads, columns): (&Reads, &[Column]),
    carry: &[VariableId],
    frame: &Frame,
    spans: &mut [Span],
    matches: &mut Matches,
    out: &mut Frame,
) -> Flow {
    let (batch, mut parent) = (rest.context.batch, 0);
    let pairs = || spans.iter().map(|span| span.len as usize).sum::<usize>();
    let long = reads.checks.first().filter(|_| pairs() > spans.len() * batch / 128);
    if let Some(first) = long {
        with_cells!(&columns[first.column], cells => warm(spans, cells));
    }
    let long = long.is_some();
    matches.reset(batch);
    while parent < spans.len() && rest.wants_more()? {
        let checked = matches.len();
        let unchecked = match &reads.checks[..] {
            [first, others @ ..] if long => {
                parent = matches.fill_checked(spans, parent, batch, first, (columns, frame));
                others
            }
            all => {
                parent = matches.fill(spans, parent, batch);
                all
            }
        };
        matches.check(checked, unchecked, columns, frame);
        // A batch that the checks have thinned is topped up before it goes on.
        if matches.len() * 2 > batch || parent == spans.len() {
            out.gather(frame, matches.parents(), carry);
            matches.bind(reads, columns, out);
            rest.run(out)?;
            matches.reset(batch);
        }
    }
    Ok(())
}

/// A join that goes on with at most one match for each row.
pub(super) fn pick(
    context: &Context<'_>,
    join: &Join,
    carry: &[VariableId],
    frame: &mut Frame,
    buffers: &mut Buffers,
) {
    let Buffers { matches, codes, spans: [spans, ..], rows, .. } = buffers;
    let columns = find(context, &join.side, frame, codes, spans);
    if join.take == Take::None {
        Frame::select(rows, spans.iter().map(|span| span.len == 0));
        return frame.keep(rows, carry);
    }
    let checks = &join.reads.checks[..];
    matches.reset(frame.len);
    if checks.is_empty() || context.index(join.side.index).longest() <= 1 {
        for (parent, span) in spans.iter().enumerate() {
            let last = span.range().end.wrapping_sub(1);
            let position = if join.take == Take::Last { last } else { span.start as usize };
            matches.push_if(span.len > 0, parent, position);
        }
        matches.check(0, checks, columns, frame);
    } else {
        for (parent, span) in spans.iter().enumerate() {
            let passes = |&position: &usize| {
                checks.iter().all(|check| {
                    let (value, operand) =
                        (columns[check.column].get(position), frame.columns[check.operand][parent]);
                    check
                        .comparator
                        .accepts(check.ty.sort_key(value).cmp(&check.ty.sort_key(operand)))
                })
            };
            let found = if join.take == Take::Last {
                span.range().rfind(passes)
            } else {
                span.range().find(passes)
            };
            matches.push_if(found.is_some(), parent, found.unwrap_or(0));
            // One batch of long searches can outlast the timeout. The next check will report it.
            if span.len as usize > context.batch && context.guard.check().is_err() {
                break;
            }
        }
    }
    frame.keep(matches.parents(), carry);
    matches.bind(&join.reads, columns, frame);
}

/// Replaces `spans` by each row's matches in an index, and returns the columns they refer to.
#[inline]
pub(super) fn find<'a>(
    context: &Context<'a>,
    side: &Side,
    frame: &Frame,
    codes: &mut Vec<u64>,
    spans: &mut Vec<Span>,
) -> &'a [Column] {
    let index = context.index(side.index);
    index.find(frame, &side.key, codes, spans);
    for bound in &side.bounds {
        with_cells!(&index.columns()[bound.column], cells => narrow(spans, cells, bound, frame));
    }
    index.columns()
}

/// Reads the middle of every span, so that the cache misses overlap.
#[inline]
fn warm<C: Cell>(spans: &[Span], cells: &[C]) {
    let middles = spans.iter().filter_map(|span| cells.get((span.start + span.len / 2) as usize));
    black_box(middles.fold(0, |bits, cell| bits ^ cell.word()));
}

/// Cuts from each span of sorted `cells` the part that fails `bound`.
fn narrow<C: Cell>(spans: &mut [Span], cells: &[C], bound: &Check, frame: &Frame) {
    let order = Order::of(bound.ty);
    let cuts_after_equal =
        matches!(bound.comparator, Comparator::LessOrEqual | Comparator::Greater);
    let keeps_low = matches!(bound.comparator, Comparator::Less | Comparator::LessOrEqual);
    warm(spans, cells);
    for (span, &operand) in spans.iter_mut().zip(frame.column(bound.operand)) {
        let limit = u128::from(order.key(operand)) + u128::from(cuts_after_equal);
        let is_low = |cell: &C| u128::from(order.key(cell.word())) < limit;
        let low = cells[span.range()].partition_point(is_low) as u32;
        *span = if keeps_low {
            Span { len: low, ..*span }
        } else {
            Span { start: span.start + low, len: span.len - low }
        };
    }
}
