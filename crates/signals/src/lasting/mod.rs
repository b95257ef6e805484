//! Lasting changes in a daily measure, such as steps, sleep or weight.
//!
//! The days are read in order, as a nightly run would meet them. Every few days, those since the
//! last change are tested for one more. A change that passes stays, so what was told one night is
//! still told the next, and later days only sharpen its date and its values.

mod window;

use std::ops::Range;

use self::window::{Split, Window};
use crate::routine::days::Day;
use crate::series::fit::Fits;
use crate::stats::{mean, median, rounded};

/// The days that the old way and the new must each have lasted. A fortnight's holiday is neither.
const SHORTEST_BEFORE: Day = 14;
const SHORTEST_AFTER: Day = 21;
const FEWEST_SAMPLES: usize = 6;
const TEST_EVERY: usize = 3;
/// How many samples before a test, or to either side of a change, are looked at.
const REACH: usize = 150;
/// What a step must gain, in units of the long-run variance: about a t of 4, since it is tried so
/// often. Slopes fit more shapes, so a change with one must gain more.
const LEAST_GAIN: f64 = 15.0;
const LEAST_SLOPED_GAIN: f64 = 20.0;
/// What a step must gain over a steady slope, which would else be cut into stairs.
const LEAST_LEAD: f64 = 1.5;
/// The level of a side that climbs or falls is that of so many samples next to the change.
const NEAREST: usize = 21;

/// One day's value. Days without one are left out.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub day: Day,
    pub value: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LastingChange {
    /// It is the slope that changed, and the sides' values are changes a day.
    pub is_trend: bool,
    pub before: Side,
    pub after: Side,
    pub confidence: f64,
    /// In units of the noise from day to day, up to 100.
    pub size: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Side {
    pub days: Range<Day>,
    pub count: usize,
    /// The level of its readings, or their slope.
    pub value: f64,
}

/// `readings` are in order. The last one may be of a day that is not over, and is not judged.
pub fn changes(readings: &[Reading]) -> Vec<LastingChange> {
    let (readings, scaled) = scaled(&readings[..readings.len().saturating_sub(1)]);
    let usual = window::running_medians(&readings, &scaled);
    let window = |range: Range<usize>| Window::new(&readings, &scaled, &usual, range);

    let mut found: Vec<Split> = Vec::new();
    for end in (2 * FEWEST_SAMPLES..=readings.len()).step_by(TEST_EVERY) {
        let start = found.last().map_or(0, |last| last.at).max(end.saturating_sub(REACH));
        let window = window(start..end);
        let split = window.best_split(start..end).filter(|it| is_clear(it) && window.lasts(it));
        found.extend(split);
    }

    let mut changes = Vec::new();
    let mut last_change = 0;
    for (index, first_seen) in found.iter().enumerate() {
        let next = found.get(index + 1).map_or(readings.len(), |next| next.at);
        let range =
            last_change.max(first_seen.at.saturating_sub(REACH))..next.min(first_seen.at + REACH);
        let near = first_seen.at.saturating_sub(NEAREST)..first_seen.at + NEAREST;
        // Only weeks of days that look like the old ones take a change back.
        let Some(split) = window(range.clone()).best_split(near) else { continue };
        let size = match split.size >= first_seen.size.min(1.0) / 2.0 && split.gain > 0.0 {
            true => split.size.max(first_seen.size),
            false => continue,
        };
        let sides = [&readings[range.start..split.at], &readings[split.at..range.end]];
        let [before, after] = describe(sides, &split);
        let odds = 19.0 * ((split.gain.max(first_seen.gain) - LEAST_GAIN) / 2.0).min(9.0).exp();
        let confidence = rounded((odds / (1.0 + odds)).min(0.999), 3);
        if before.value != after.value {
            last_change = split.at;
            changes.push(LastingChange {
                is_trend: split.is_trend,
                before,
                after,
                confidence,
                size,
            });
        }
    }
    changes
}

fn is_clear(split: &Split) -> bool {
    match split.is_sloped {
        [false, false] => split.gain >= LEAST_GAIN && split.lead >= LEAST_LEAD,
        _ => split.gain >= LEAST_SLOPED_GAIN,
    }
}

/// The readings that count, and their values on a scale on which noise is about the same at any level.
fn scaled(readings: &[Reading]) -> (Vec<Reading>, Vec<f64>) {
    let finite = || readings.iter().copied().filter(|it| it.value.is_finite());
    // The first weeks decide, so that later ones do not change how earlier ones were judged.
    let usual = median(finite().map(|it| it.value).filter(|it| *it != 0.0).take(28));
    let scale: fn(f64) -> f64 = if finite().any(|it| it.value < 0.0) {
        |value| value
    } else if usual >= 100.0 {
        // Among thousands of steps, none is a day without the device, and its logarithm is not finite.
        f64::ln
    } else {
        f64::sqrt
    };
    finite().map(|it| (it, scale(it.value))).filter(|it| it.1.is_finite()).unzip()
}

fn describe(sides: [&[Reading]; 2], split: &Split) -> [Side; 2] {
    let side = |index: usize| {
        let (mut own, is_sloped) = (sides[index], split.is_sloped[index]);
        if is_sloped && !split.is_trend {
            let count = own.len().min(NEAREST);
            own = if index == 0 { &own[own.len() - count..] } else { &own[..count] };
        }
        let value = match (split.is_trend, is_sloped) {
            (false, _) => level(own),
            (true, false) => 0.0,
            (true, true) => {
                let rows = Vec::from_iter(own.iter().map(|it| (it.day - own[0].day) as usize));
                let values = Vec::from_iter(own.iter().map(|it| it.value));
                Fits::new(&rows, &values).best(0, own.len(), 0.0).slope
            }
        };
        Side { days: own[0].day..own[own.len() - 1].day + 1, count: own.len(), value }
    };
    [side(0), side(1)]
}

/// The median. For ratings and small counts that would be too coarse, so theirs is the mean.
fn level(readings: &[Reading]) -> f64 {
    let values = || readings.iter().map(|it| it.value);
    let is_coarse = values().all(|it| it.fract() == 0.0 && it.abs() <= 10.0);
    if is_coarse { rounded(mean(values()), 1) } else { median(values()) }
}

#[cfg(test)]
mod tests;
