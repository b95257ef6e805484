//! Change points in a numeric series: where its level or its trend changes.
//!
//! Each segment is a constant or a line, and each cut and slope has a price. What a fit gains is
//! measured against the *long-run* variance of what is left over, so a series that merely wanders
//! needs a larger change than one with independent noise. That variance depends on the cuts, so the
//! two are found in turn.

mod clean;
pub(crate) mod fit;

use std::ops::Range;

use self::fit::Fits;
use crate::partition::{Cut, Search, segments};
use crate::stats::{autocorrelation, mean, median, prefix_sums, redundancy, rounded};

/// The choices that were left to cross-validation, which `cargo xtask series` runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Method {
    /// What a cut and a slope cost, in multiples of `ln n`.
    pub cut_price: f64,
    pub slope_price: f64,
    /// A cut must explain this share of the series' variance, so that a smooth curve is not cut at
    /// every bend. In a long series that would ask too much, so the noise that it implies has a bound.
    pub least_share: f64,
    pub most_assumed_noise: f64,
    /// Wandering counts as no more noise than this share of the series' variance, or three times
    /// that of what is left.
    pub most_wandering: f64,
    /// Where nothing else is found, one bend counts if it leaves this share of a straight line's misfit.
    pub bend_share: f64,
}

impl Default for Method {
    fn default() -> Self {
        Self {
            cut_price: 3.0,
            slope_price: 2.0,
            least_share: 0.012,
            most_assumed_noise: 0.1,
            most_wandering: 1.0,
            bend_share: 0.5,
        }
    }
}

const MOST_REDUNDANCY: f64 = 3.0;
/// The share of the series' variance that a lone bend must explain.
const LEAST_BEND: f64 = 0.002;
/// The level at the end of a slope is that of so many values.
const NEAREST: usize = 5;
const SHORTEST_SEGMENT: usize = 3;
/// A longer series is first searched on a grid.
const MOST_PLACES: usize = 1000;
/// How far beyond the segments at a cut its noise is measured.
const MARGIN: usize = 10;
const MOST_ROUNDS: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct ChangePoint {
    /// The first value of the new segment, counting missing ones.
    pub index: usize,
    /// From 0.5 to 0.999.
    pub confidence: f64,
    pub before: Segment,
    pub after: Segment,
}

/// A stretch without a change, and the line fitted to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    /// From its first value to just after its last, counting missing ones.
    pub rows: Range<usize>,
    pub count: usize,
    /// The fit at the first and last values. They are equal if no slope is worth its cost.
    pub first: f64,
    pub last: f64,
    /// What the values show at either end: their median or, on a slope, that of the nearest ones.
    pub opening: f64,
    pub closing: f64,
}

impl Segment {
    /// From one row to the next.
    pub fn slope(&self) -> f64 {
        (self.last - self.first) / (self.rows.len() - 1).max(1) as f64
    }
}

impl ChangePoint {
    /// The jump at the change, and how far the two lines part over half the shorter segment.
    fn moves(&self) -> (f64, f64) {
        let (before, after) = (&self.before, &self.after);
        let reach = before.rows.len().min(after.rows.len()) as f64 / 2.0;
        ((after.first - before.last).abs(), (after.slope() - before.slope()).abs() * reach)
    }

    /// What changed more, from what and to what: the `level`, or the `trend` from row to row.
    pub fn summary(&self) -> (&'static str, f64, f64) {
        let (jump, parting) = self.moves();
        let (aspect, before, after) = if jump >= parting {
            ("level", self.before.closing, self.after.opening)
        } else {
            ("trend", self.before.slope(), self.after.slope())
        };
        // As many digits as tell the two apart, and three more.
        let decimals = (3.0 - (after - before).abs().log10().floor()).clamp(0.0, 300.0) as i32;
        (aspect, rounded(before, decimals), rounded(after, decimals))
    }
}

/// Values are evenly spaced, and one that is not finite is missing.
pub fn change_points(values: &[f64], method: &Method) -> Vec<ChangePoint> {
    let Some(series) = clean::prepare(values) else { return Vec::new() };
    let fits = Fits::new(&series.rows, &series.values);
    let length = series.values.len();
    // The criterion is asymptotic, and too lenient with a few dozen values.
    let parameter = (length.max(50) as f64).ln();

    let jitter = jitter(&series.values);
    let step = length.div_ceil(MOST_PLACES);
    let (penalty, price) = (method.cut_price * parameter, method.slope_price * parameter);
    let mut noise = (method.least_share * length as f64 / penalty).min(method.most_assumed_noise);
    let mut cuts = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let cost = |from, to| fits.best(from, to, price * noise).cost / noise;
        // Where the series is noisier than elsewhere, a change must be larger.
        let local_noise = |around: &[usize]| {
            let (from, to) = (around[0].saturating_sub(MARGIN), (around[2] + MARGIN).min(length));
            ((jitter[to - 1] - jitter[from]) / (to - 1 - from) as f64 / noise).max(1.0)
        };
        let search = Search { length, shortest: SHORTEST_SEGMENT, penalty, step, cost };
        cuts = search.cuts_discounted(local_noise);
        let left_over = long_run_variance(&series, &fits, &cuts, method.most_wandering);
        if left_over <= noise * 1.01 {
            break;
        }
        noise = left_over;
    }

    let mut slope_price = price * noise;
    if let Some(bend) = cuts.is_empty().then(|| bend(&fits, length, method.bend_share)).flatten() {
        (cuts, slope_price) = (vec![bend], 0.0);
    }

    let describe = |part: &Range<usize>| {
        let line = fits.best(part.start, part.end, slope_price);
        let (first, last) = (series.rows[part.start], series.rows[part.end - 1]);
        let [first_value, last_value] = [first, last].map(|row| series.restore(line.at(row)));
        let rows = first..last + 1;
        let own = &series.rows[part.clone()];
        let near = if line.slope == 0.0 { own.len() } else { own.len().min(NEAREST) };
        let [opening, closing] = [&own[..near], &own[own.len() - near..]]
            .map(|rows| median(rows.iter().map(|&row| values[row])));
        Segment { rows, count: part.len(), first: first_value, last: last_value, opening, closing }
    };
    let parts: Vec<_> = segments(&cuts, length).iter().map(describe).collect();
    let point = |(cut, pair): (&Cut, &[Segment])| {
        let (before, after) = (pair[0].clone(), pair[1].clone());
        ChangePoint {
            index: after.rows.start,
            confidence: rounded(cut.confidence, 3),
            before,
            after,
        }
    };
    cuts.iter().zip(parts.windows(2)).map(point).collect()
}

/// The one place where a smooth series turns, which its wandering would otherwise hide.
fn bend(fits: &Fits, length: usize, share: f64) -> Option<Cut> {
    let misfit = |from, to| fits.best(from, to, 0.0).squares;
    let margin = (length / 10).max(SHORTEST_SEGMENT);
    let splits = (margin..=length - margin).map(|at| (misfit(0, at) + misfit(at, length), at));
    let ((left, index), whole) = (splits.min_by(|a, b| a.0.total_cmp(&b.0))?, misfit(0, length));
    // Among a few values, any cut halves the misfit.
    let counts = length >= 30 && left < share * whole && whole - left > LEAST_BEND * length as f64;
    counts.then(|| Cut { index, confidence: (1.0 - left / whole).min(0.999) })
}

/// Running totals of the variance from one value to the next. Each term is the lesser of two
/// neighbouring ones, so that a step does not count as noise; for normal noise that keeps 45%.
fn jitter(values: &[f64]) -> Vec<f64> {
    let halves: Vec<f64> =
        values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2) / 2.0).collect();
    prefix_sums((0..halves.len()).map(|at| halves[at].min(halves[at.max(1) - 1]) / 0.45))
}

/// Of the residuals, taken as an AR(1) process.
fn long_run_variance(series: &clean::Series, fits: &Fits, cuts: &[Cut], most: f64) -> f64 {
    let length = series.values.len();
    let mut residuals = Vec::with_capacity(length);
    for part in segments(cuts, length) {
        let line = fits.best(part.start, part.end, 0.0);
        residuals.extend(part.map(|index| series.values[index] - line.at(series.rows[index])));
    }
    let freedom = length.saturating_sub(3 * cuts.len() + 2).max(1) as f64 / length as f64;
    let variance = mean(residuals.iter().map(|residual| residual * residual)) / freedom;
    // Every fitted segment lowers the sample correlation by about (1 + 3r) / n (Kendall's bias).
    let seen = autocorrelation(&residuals).max(0.0);
    let correlation = seen + (1.0 + 3.0 * seen) * (cuts.len() + 1) as f64 / length as f64;
    (variance * redundancy(correlation.min(0.98))).min((MOST_REDUNDANCY * variance).max(most))
}

#[cfg(test)]
mod tests;
