//! Cutting a sequence where it changes: the partition of least total cost.
//!
//! A cost is minus twice a log-likelihood, and every cut pays a penalty. The search is quadratic
//! in the places that it tries, so it can try a grid first and then move each cut to the best item.

use std::ops::Range;

pub struct Search<Cost> {
    pub length: usize,
    /// The fewest items in a segment.
    pub shortest: usize,
    pub penalty: f64,
    /// The spacing of the grid. With 1, the search is exact.
    pub step: usize,
    /// Of the items from one index up to another.
    pub cost: Cost,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// The first item of the new segment.
    pub index: usize,
    /// The cut's odds against none between its neighbours, as a probability: 0.5 or more.
    pub confidence: f64,
}

/// The segments that `cuts` make of `length` items.
pub fn segments(cuts: &[Cut], length: usize) -> Vec<Range<usize>> {
    let inner = || cuts.iter().map(|cut| cut.index);
    std::iter::once(0).chain(inner()).zip(inner().chain([length])).map(|(a, b)| a..b).collect()
}

impl<Cost: Fn(usize, usize) -> f64> Search<Cost> {
    pub fn cuts(&self) -> Vec<Cut> {
        self.cuts_discounted(|_| 1.0)
    }

    /// Only the cuts that still pay when their gain is divided by `discount`, which is given each
    /// cut between its neighbours.
    pub fn cuts_discounted(&self, discount: impl Fn(&[usize]) -> f64) -> Vec<Cut> {
        if self.length < 2 * self.shortest {
            return Vec::new();
        }
        let mut bounds = self.cheapest_on_grid(self.step.max(1));
        let profit = |around: &[usize]| self.gain(around) / discount(around) - self.penalty;
        // Every round but the last removes a cut.
        loop {
            self.refine(&mut bounds);
            let worst = bounds.windows(3).map(profit).zip(1..).min_by(|a, b| a.0.total_cmp(&b.0));
            match worst {
                Some((profit, middle)) if profit < 0.0 => bounds.remove(middle),
                _ => break,
            };
        }
        let cut = |around: &[usize]| {
            let confidence = 1.0 / (1.0 + (-profit(around) / 2.0).exp());
            Cut { index: around[1], confidence: confidence.min(0.999) }
        };
        bounds.windows(3).map(cut).collect()
    }

    /// What the middle one of three bounds saves.
    fn gain(&self, around: &[usize]) -> f64 {
        let cost = &self.cost;
        cost(around[0], around[2]) - cost(around[0], around[1]) - cost(around[1], around[2])
    }

    /// Optimal partitioning. The result includes both ends.
    fn cheapest_on_grid(&self, step: usize) -> Vec<usize> {
        let grid: Vec<usize> = (0..self.length).step_by(step).chain([self.length]).collect();
        // For each place: the least cost of all before it, and where its last segment starts.
        let mut best = vec![(f64::INFINITY, 0); grid.len()];
        best[0].0 = 0.0;
        for end in 1..grid.len() {
            for start in 0..end {
                if grid[end] - grid[start] < self.shortest {
                    break;
                }
                if best[start].0.is_finite() {
                    let total = best[start].0 + (self.cost)(grid[start], grid[end]) + self.penalty;
                    if total < best[end].0 {
                        best[end] = (total, start);
                    }
                }
            }
        }
        let places =
            std::iter::successors(Some(grid.len() - 1), |&end| (end > 0).then_some(best[end].1));
        let mut bounds: Vec<usize> = places.map(|place| grid[place]).collect();
        bounds.reverse();
        bounds
    }

    /// Moves each cut off the grid. A change between two grid lines can draw a cut on either side,
    /// so two close cuts become one where that is cheaper.
    fn refine(&self, bounds: &mut Vec<usize>) {
        let best_within = |from: usize, near: Range<usize>, to: usize| {
            let first = near.start.saturating_sub(self.step).max(from + self.shortest);
            let last = (near.end + self.step).min(to - self.shortest);
            let gains = (first..=last).map(|at| (self.gain(&[from, at, to]), at));
            gains.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, near.start))
        };
        let mut middle = 1;
        while self.step > 1 && middle + 1 < bounds.len() {
            let (from, cut, next) = (bounds[middle - 1], bounds[middle], bounds[middle + 1]);
            let is_close = next - cut <= self.shortest + 2 * self.step;
            if let Some(&to) = bounds.get(middle + 2).filter(|_| is_close) {
                let (gain, single) = best_within(from, cut..next, to);
                let both = self.gain(&[from, next, to]) + self.gain(&[from, cut, next]);
                if gain + self.penalty >= both {
                    bounds.splice(middle..middle + 2, [single]);
                    continue;
                }
            }
            bounds[middle] = best_within(from, cut..cut, next).1;
            middle += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::stats::mean;

    proptest! {
        #[test]
        fn no_partition_is_cheaper(values in prop::collection::vec(-9.0..9.0f64, 2..10)) {
            let cost = |from: usize, to: usize| {
                let level = mean(values[from..to].iter().copied());
                values[from..to].iter().map(|value| (value - level).powi(2)).sum::<f64>()
            };
            let (length, penalty) = (values.len(), 20.0);
            let total = |cuts: &[Cut]| -> f64 {
                segments(cuts, length).iter().map(|part| cost(part.start, part.end) + penalty).sum()
            };
            let found = total(&Search { length, shortest: 1, step: 1, penalty, cost }.cuts());
            for chosen in 0..1 << (length - 1) {
                let indices = (1..length).filter(|index| chosen >> (index - 1) & 1 == 1);
                let cuts: Vec<_> = indices.map(|index| Cut { index, confidence: 1.0 }).collect();
                prop_assert!(found <= total(&cuts) + 1e-9);
            }
        }
    }
}
