//! The kernel of `overlap`: each pair of a row and an other that hold at the same time.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Operator;
use super::groups::{self, Item};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

pub(super) fn overlap<E: Send + Sync>(
    operator: &Operator,
    rows: &Rows,
    others: &Rows,
    symbols: &Symbols,
    allow: impl Fn(usize) -> Result<(), E> + Sync,
) -> Result<Vec<Word>, E> {
    /// How many words of output go by between two questions to `allow`.
    const STRIDE: usize = 1 << 14;
    let (items, other_items) = groups::paired(operator, rows, others, symbols);
    let (bytes, refusal) = (AtomicUsize::new(0), OnceLock::new());
    let kernel = |(counted, made): &mut (usize, Vec<Word>),
                  mut own: &[Item],
                  mut theirs: &[Item],
                  out: &mut Vec<Word>| {
        // Whichever starts first meets all of the other side that start before it ends.
        while let (Some(item), Some(other), None) = (own.first(), theirs.first(), refusal.get()) {
            let mut emit = |item: &Item, other: &Item| {
                made.clear();
                made.extend(
                    [item.from.max(other.from), item.to.min(other.to)]
                        .map(|end| operator.axis_word(end)),
                );
                made.extend_from_slice(others.row(other.row));
                operator.emit(out, rows.row(item.row), made);
            };
            if item.from <= other.from {
                theirs.iter().take_while(|it| it.from < item.to).for_each(|it| emit(item, it));
                own = &own[1..];
            } else {
                own.iter().take_while(|it| it.from < other.to).for_each(|it| emit(it, other));
                theirs = &theirs[1..];
            }
            if out.len() >= *counted + STRIDE {
                let more = (out.len() - std::mem::replace(counted, out.len())) * size_of::<Word>();
                if let Err(error) = allow(bytes.fetch_add(more, Relaxed) + more) {
                    refusal.get_or_init(|| error);
                }
            }
        }
    };
    let words = groups::each(&items, &other_items, kernel);
    refusal.into_inner().map_or(Ok(words), Err)
}
