//! F1 and covering, the two measures of the Turing Change Point Dataset (van den Burg and Williams).

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use lifeworld_signals::stats::mean;

use super::Annotated;

/// A change point this many rows from a marked one is a hit.
const MARGIN: usize = 5;

#[derive(Clone, Copy)]
pub struct Score {
    f1: f64,
    covering: f64,
}

impl Score {
    pub fn of(found: &[usize], series: &Annotated) -> Self {
        // Row 0 starts a segment for everyone, so finding nothing where nothing is marked is right.
        let starts = |rows: &[usize]| BTreeSet::from_iter(rows.iter().copied().chain([0]));
        let found = starts(found);
        let marked = Vec::from_iter(series.annotators.iter().map(|it| starts(it)));

        let by_anyone = marked.iter().flatten().copied().collect();
        let precision = hits(&by_anyone, &found) / found.len() as f64;
        let recall = mean(marked.iter().map(|own| hits(own, &found) / own.len() as f64));
        let covering = mean(marked.iter().map(|own| covering(own, &found, series.values.len())));
        Self { f1: 2.0 * precision * recall / (precision + recall), covering }
    }

    pub fn mean(all: impl IntoIterator<Item = Self>) -> Self {
        let (f1, covering): (Vec<_>, Vec<_>) =
            all.into_iter().map(|it| (it.f1, it.covering)).unzip();
        Self { f1: mean(f1), covering: mean(covering) }
    }

    pub fn sum(self) -> f64 {
        self.f1 + self.covering
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "F1 {:.3}, covering {:.3}", self.f1, self.covering)
    }
}

/// Each found row answers for one marked row at most.
fn hits(marked: &BTreeSet<usize>, found: &BTreeSet<usize>) -> f64 {
    let mut unused = found.clone();
    for &row in marked {
        let near = unused.range(row.saturating_sub(MARGIN)..=row + MARGIN).copied();
        if let Some(nearest) = near.min_by_key(|it| it.abs_diff(row)) {
            unused.remove(&nearest);
        }
    }
    (found.len() - unused.len()) as f64
}

/// The mean, over rows, of how well the best found segment overlaps the row's marked one.
fn covering(marked: &BTreeSet<usize>, found: &BTreeSet<usize>, length: usize) -> f64 {
    let segments = |starts: &BTreeSet<usize>| {
        let ends = starts.iter().skip(1).copied().chain([length]);
        Vec::from_iter(starts.iter().zip(ends).map(|(&start, end)| start..end))
    };
    let found = segments(found);
    let covered = |own: &Range<usize>| {
        let overlap = |it: &Range<usize>| {
            let shared = own.end.min(it.end).saturating_sub(own.start.max(it.start));
            shared as f64 / (own.len() + it.len() - shared) as f64
        };
        own.len() as f64 * found.iter().map(overlap).fold(0.0, f64::max)
    };
    segments(marked).iter().map(covered).sum::<f64>() / length as f64
}
