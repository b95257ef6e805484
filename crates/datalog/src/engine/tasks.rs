//! Running independent tasks on the ambient rayon pool, or inline when they are small.

use std::ops::Range;

use rayon::prelude::*;

/// The results of `task` on each item, in order.
pub(crate) fn map<T: Send, R: Send>(
    parallel: bool,
    items: impl IntoIterator<Item = T>,
    task: impl Fn(T) -> R + Sync + Send,
) -> Vec<R> {
    if parallel {
        Vec::from_iter(items).into_par_iter().map(task).collect()
    } else {
        items.into_iter().map(task).collect()
    }
}

/// `range` in consecutive pieces of at most `size`.
pub(crate) fn split(range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range.step_by(size).map(move |start| start..end.min(start + size))
}
