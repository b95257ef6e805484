//! Taking out of a series what is not a change: missing values, stray ones, seasons and scale.

use crate::stats::{mean, prefix_sums, quantile, running_median, spread};

const FEWEST_VALUES: usize = 6;
const FEWEST_CYCLES: usize = 4;
/// The share of the short-term variance that a cycle must explain.
const WEAKEST_SEASON: f64 = 0.3;

/// The values that are present, with mean 0 and variance 1.
pub struct Series {
    pub rows: Vec<usize>,
    pub values: Vec<f64>,
    magnitude: f64,
    centre: f64,
    deviation: f64,
}

impl Series {
    /// Back in the input's units.
    pub fn restore(&self, value: f64) -> f64 {
        (self.centre + value * self.deviation) * self.magnitude
    }
}

/// `None` if it is too short or too constant to change.
pub fn prepare(input: &[f64]) -> Option<Series> {
    let rows: Vec<usize> = (0..input.len()).filter(|&row| input[row].is_finite()).collect();
    let magnitude = rows.iter().map(|&row| input[row].abs()).fold(0.0, f64::max);
    if rows.len() < FEWEST_VALUES || magnitude == 0.0 {
        return None;
    }
    // Within ±1, no square overflows.
    let mut values: Vec<f64> = rows.iter().map(|&row| input[row] / magnitude).collect();
    remove_season(&rows, &mut values);
    remove_strays(&mut values);

    let centre = mean(values.iter().copied());
    let deviation = mean(values.iter().map(|value| (value - centre).powi(2))).sqrt();
    let size = mean(values.iter().map(|value| value.abs()));
    if deviation <= 1e-11 * size || deviation == 0.0 {
        return None;
    }
    values.iter_mut().for_each(|value| *value = (*value - centre) / deviation);
    Some(Series { rows, values, magnitude, centre, deviation })
}

/// A stray is far from its neighbours, both for the noise and for the series as a whole.
fn remove_strays(values: &mut [f64]) {
    let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    // The percentile serves where most values are equal, as ratings are, and so have no spread.
    let step = spread(&steps).max(quantile(steps.iter().map(|step| step.abs()), 0.75) / 1.15);
    let limit = (4.0 * step / 2f64.sqrt()).max(spread(values));
    let usual = running_median(values);
    let far = (0..values.len()).filter(|&index| (values[index] - usual[index]).abs() > limit);
    let strays: Vec<usize> = far.collect();
    // What is common is not a stray.
    if strays.len() <= (values.len() / 20).max(2) {
        strays.into_iter().for_each(|index| values[index] = usual[index]);
    }
}

/// Only periods that a calendar could cause are tried: up to a month of days, and a year of weeks
/// or days. Any other long rise and fall is taken as a run of changes.
fn remove_season(rows: &[usize], values: &mut [f64]) {
    let totals = prefix_sums(values.iter().copied());
    let periods = (2..=31).chain([52, 365]).filter(|period| period * FEWEST_CYCLES <= rows.len());
    let seasons = periods.filter_map(|period| season(rows, values, &totals, period));
    if let Some((_, effects)) = seasons.max_by(|a, b| a.0.total_cmp(&b.0)) {
        for (value, row) in values.iter_mut().zip(rows) {
            *value -= effects[row % effects.len()];
        }
    }
}

/// Classical decomposition: the mean distance of each phase from a moving average of one period.
/// Returns what the cycle gains by the Bayesian information criterion, and its effects.
fn season(
    rows: &[usize],
    values: &[f64],
    totals: &[f64],
    period: usize,
) -> Option<(f64, Vec<f64>)> {
    let half = period / 2;
    let window = |from: usize| (totals[from + period] - totals[from]) / period as f64;
    let mut phases = vec![(0.0, 0.0); period];
    let mut squares = 0.0;
    for index in half..values.len() - half {
        // An even window has no middle, so two are averaged.
        let trend = window(index - half).midpoint(window(index + half + 1 - period));
        let distance = values[index] - trend;
        let (count, sum) = &mut phases[rows[index] % period];
        *count += 1.0;
        *sum += distance;
        squares += distance * distance;
    }
    let count = (values.len() - 2 * half) as f64;
    let offset = phases.iter().map(|phase| phase.1).sum::<f64>() / count;
    let effect = |&(count, sum): &(f64, f64)| if count > 0.0 { sum / count - offset } else { 0.0 };
    let effects: Vec<f64> = phases.iter().map(effect).collect();
    let explained: f64 = phases.iter().zip(&effects).map(|(phase, by)| phase.0 * by * by).sum();
    let share = (explained / (squares - count * offset * offset)).clamp(0.0, 1.0 - 1e-9);
    let gain = -count * (1.0 - share).ln() - period as f64 * count.ln();
    (share >= WEAKEST_SEASON && gain > 0.0).then_some((gain, effects))
}
