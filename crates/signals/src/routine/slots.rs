//! Sorting occurrences into times of day, such as a morning and an evening dose.
//!
//! Two peaks in the density of start times are two slots only if they turn up on the same days.
//! If not, they are one habit that moved, or that is later at weekends.

use std::collections::BTreeSet;

use super::days::{DAY_MINUTES, Day};
use super::track::Occurrence;
use crate::stats::median;

const BIN_MINUTES: f64 = 10.0;
const BINS: usize = (DAY_MINUTES / BIN_MINUTES) as usize;
/// Where a day turns over, if the occurrences leave the choice open.
const SMALL_HOURS: usize = 4 * 6;
/// A valley parts two peaks if it is lower than this share of both.
const VALLEY: f64 = 0.4;
/// Two peaks are one slot if they share less than this part of the rarer one's days.
const TOGETHER: f64 = 0.3;

/// Counts under a triangular kernel that reaches `reach` bins, round the clock from `origin`.
fn density(occurrences: &[Occurrence], origin: f64, reach: usize) -> [f64; BINS] {
    let mut counts = [0.0; BINS];
    occurrences.iter().for_each(|it| counts[bin(it.minute, origin)] += 1.0);
    std::array::from_fn(|centre| {
        let near = |step: usize| counts[(centre + BINS + step - reach) % BINS];
        (1..2 * reach).map(|step| near(step) * (reach - step.abs_diff(reach)) as f64).sum()
    })
}

fn bin(minute: f64, origin: f64) -> usize {
    ((minute - origin).rem_euclid(DAY_MINUTES) / BIN_MINUTES) as usize % BINS
}

/// Where one day of the habit ends and the next begins.
pub fn quietest_minute(occurrences: &[Occurrence]) -> f64 {
    let density = density(occurrences, 0.0, BINS / 4);
    let (least, most) = density.iter().fold((f64::MAX, 0.0), |(a, b), &d| (d.min(a), d.max(b)));
    let quiet = (0..BINS).filter(|&bin| density[bin] <= least + 0.02 * most);
    // A habit that moved lately has few entries at its new time, and they must not be split.
    let close = self::density(occurrences, 0.0, BINS / 16);
    let distance = |bin: usize| bin.abs_diff(SMALL_HOURS).min(BINS - bin.abs_diff(SMALL_HOURS));
    let best = quiet.min_by_key(|&bin| ((close[bin] / (BINS / 4) as f64) as u64, distance(bin)));
    best.unwrap_or(SMALL_HOURS) as f64 * BIN_MINUTES
}

/// `occurrences` lie within one turn of the clock. Each slot keeps their order.
pub fn sort(occurrences: &[Occurrence]) -> Vec<Vec<Occurrence>> {
    let origin = occurrences.iter().map(|it| it.minute).fold(f64::MAX, f64::min);
    let valleys = valleys(&density(occurrences, origin, 5));
    let mut slots = vec![Vec::new(); valleys.len() + 1];
    for occurrence in occurrences {
        slots[valleys.partition_point(|&at| at < bin(occurrence.minute, origin))].push(*occurrence);
    }
    slots.retain(|slot| !slot.is_empty());
    // Every round leaves one slot fewer.
    while let Some((first, second)) = nearest_alternatives(&slots) {
        let merged = slots.remove(second);
        slots[first].extend(merged);
        slots[first].sort_by_key(|it| it.day);
    }
    slots.sort_by(|a, b| centre(a).total_cmp(&centre(b)));
    slots
}

pub fn centre(slot: &[Occurrence]) -> f64 {
    median(slot.iter().map(|it| it.minute))
}

fn valleys(density: &[f64; BINS]) -> Vec<usize> {
    let mut found = Vec::new();
    // The highest point since the last valley, and the lowest since that.
    let (mut peak, mut low) = (0, 0);
    for (bin, &height) in density.iter().enumerate() {
        if density[low] < VALLEY * density[peak].min(height) {
            found.push(low);
            (peak, low) = (bin, bin);
        } else if height > density[peak] {
            (peak, low) = (bin, bin);
        } else if height < density[low] {
            low = bin;
        }
    }
    found
}

/// Of the pairs of slots that seldom share a day, the closest in time.
fn nearest_alternatives(slots: &[Vec<Occurrence>]) -> Option<(usize, usize)> {
    let days: Vec<BTreeSet<Day>> =
        slots.iter().map(|slot| slot.iter().map(|it| it.day).collect()).collect();
    let centres: Vec<f64> = slots.iter().map(|slot| centre(slot)).collect();
    let pairs = (0..slots.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    let distance = |&(a, b): &(usize, usize)| (centres[a] - centres[b]).abs();
    pairs
        .filter(|&(a, b)| {
            let shared = days[a].intersection(&days[b]).count();
            (shared as f64) < TOGETHER * days[a].len().min(days[b].len()) as f64
        })
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
}
