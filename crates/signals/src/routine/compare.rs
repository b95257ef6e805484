//! Comparing segments of daily values, weekday by weekday.

use super::days::{Day, is_weekend, weekday};
use super::shifts::{Sample, level};
use crate::stats::{mean, median};

/// The median of each weekday that has samples, else that of all.
fn weekday_medians(samples: &[Sample]) -> [f64; 7] {
    let overall = median(samples.iter().map(|it| it.value));
    std::array::from_fn(|day| {
        let mut own =
            samples.iter().filter(|it| weekday(it.day) == day).map(|it| it.value).peekable();
        if own.peek().is_some() { median(own) } else { overall }
    })
}

/// The days that changed, if not all did, and their typical value before and after. Like weekdays
/// are compared, so that a different mix of days is not taken for a shift.
pub fn compare(before: &[Sample], after: &[Sample]) -> (Option<&'static str>, f64, f64) {
    let usual = weekday_medians(before);
    let measure = |wanted: &dyn Fn(&&Sample) -> bool| {
        let old: Vec<_> = before.iter().filter(wanted).map(|it| it.value).collect();
        let moves = after.iter().filter(wanted).map(|it| it.value - usual[weekday(it.day)]);
        let moves: Vec<_> = moves.collect();
        (old.len().min(moves.len()), median(old), median(moves))
    };
    let (week, end) = (measure(&|it| !is_weekend(it.day)), measure(&|it| is_weekend(it.day)));
    let (days, (_, old, shift)) = match week.0.min(end.0) {
        0..4 => (None, measure(&|_| true)),
        _ if 3.0 * end.2.abs() < week.2.abs() => (Some("weekdays"), week),
        _ if 3.0 * week.2.abs() < end.2.abs() => (Some("weekends"), end),
        _ => (None, if week.0 >= end.0 { week } else { end }),
    };
    (days, old, old + shift)
}

/// How many cuts after the first belong to one gradual change with it.
pub fn further_steps(parts: &[&[Sample]]) -> usize {
    let rises: Vec<bool> = parts.windows(2).map(|pair| level(pair[1]) > level(pair[0])).collect();
    let alike = rises.iter().take_while(|&&rise| rise == rises[0]).count();
    (1..alike).rev().find(|&steps| is_ramp(&parts[..steps + 2])).unwrap_or(0)
}

/// Whether one straight climb between two levels fits as well as the steps, at what cuts cost.
fn is_ramp(parts: &[&[Sample]]) -> bool {
    let mut residuals = Vec::new();
    for part in parts {
        let level = level(part);
        residuals.extend(part.iter().map(|it| (it, it.value - level)));
    }
    let offsets: [f64; 7] = std::array::from_fn(|day| {
        mean(residuals.iter().filter(|it| weekday(it.0.day) == day).map(|it| it.1))
    });
    let offset = |sample: &Sample| offsets[weekday(sample.day)];
    let steps = mean(residuals.iter().map(|(sample, rest)| (rest - offset(sample)).powi(2)));
    let values: Vec<f64> = residuals.iter().map(|it| it.0.value - offset(it.0)).collect();
    let centre = mean(values.iter().copied());
    let variance = mean(values.iter().map(|value| (value - centre).powi(2)));

    let unexplained = |from: f64, to: f64| {
        let progress = |day: Day| ((day as f64 - from) / (to - from)).clamp(0.0, 1.0);
        let shape: Vec<f64> = residuals.iter().map(|it| progress(it.0.day)).collect();
        let middle = mean(shape.iter().copied());
        let shared = mean(shape.iter().zip(&values).map(|(x, y)| (x - middle) * (y - centre)));
        variance - shared * shared / mean(shape.iter().map(|x| (x - middle).powi(2)))
    };
    // The climb starts up to one step's length before the first cut, and ends likewise.
    let (first, last) = (parts[1][0].day as f64, parts[parts.len() - 1][0].day as f64);
    let step = (last - first) / (parts.len() - 2) as f64;
    let margins = [0.25, 0.5, 0.75, 1.0].map(|share| share * step);
    let count = values.len() as f64;
    let allowance = 2.0 * (parts.len() - 2) as f64 * count.ln() / count;
    let fits = |before: f64, after: f64| {
        unexplained(first - before, last + after) <= steps * (1.0 + allowance)
    };
    margins.iter().any(|&before| margins.iter().any(|&after| fits(before, after)))
}
