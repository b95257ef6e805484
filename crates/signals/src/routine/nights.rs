//! How a change looked on earlier nights, so that what was told once is told again.
//!
//! The search over a whole log changes its mind from night to night: a holiday looks like a change
//! until it ends, and a weak change is sure one night and unsure the next. So a change counts only
//! once it has outlasted a holiday, and from then on is as sure and as large as it has ever looked.
//! Both follow from the log alone, so no record is kept of what was told.

use super::days::{Day, weekday};
use super::shifts::{LONGEST_EXCURSION, Sample, Shifts, level};
use crate::partition::Cut;
use crate::stats::{mean, rounded};

/// The log is searched as it stood on every so-manyth day.
const EVERY: usize = 4;
/// How many samples such a search sees, and for how many days after a change one is made.
const REACH: usize = 240;
/// No search is surer.
const SURE: f64 = 0.999;
/// Of a change that has not lasted yet.
const UNSURE: f64 = 0.5;
/// A cut within so many days of another that goes the same way is that one, dated anew.
const SAME_CHANGE: Day = 42;
/// Later weeks that undo more than half of a change take it back.
const MOST_FADED: f64 = 2.0;

/// Gives each cut of `found` its highest confidence on any night on which it had lasted. A cut
/// goes only once four weeks of nights have not seen it. `search` is what found them in `samples`.
pub fn recall(found: &mut Shifts, samples: &[Sample], search: impl Fn(Vec<Sample>) -> Shifts) {
    let Some(last) = samples.last().map(|it| it.day) else { return };
    // The last day may not be over, so it has no say.
    let nights = |from: Day, to: Day| {
        let days = (from.div_euclid(EVERY as Day) * EVERY as Day..=to.min(last)).step_by(EVERY);
        let mut ends = Vec::from_iter(days.map(|it| samples.partition_point(|own| own.day < it)));
        ends.dedup();
        ends.retain(|&end| end > 0 && samples[end - 1].day - samples[0].day >= LONGEST_EXCURSION);
        ends.into_iter().map(|end| search(samples[end.saturating_sub(REACH)..end].to_vec()))
    };
    for night in nights(last - LONGEST_EXCURSION, last).rev() {
        for cut in (0..night.cuts.len()).filter(|&cut| has_lasted(&night, cut)) {
            restore(found, &night, cut);
        }
    }

    let steps = steps(found);
    for (index, &(day, rises)) in steps.iter().enumerate() {
        // Later days may have moved the cut, though not halfway to its neighbour.
        let from = index.checked_sub(1).map_or(Day::MIN, |it| steps[it].0.midpoint(day));
        let to = steps.get(index + 1).map_or(Day::MAX, |next| next.0.midpoint(day));
        let mut confidence = UNSURE;
        for night in nights(day + LONGEST_EXCURSION / 2, day + REACH as Day) {
            let parts = night.segments();
            for (at, step) in self::steps(&night).into_iter().enumerate() {
                // How long a silence must be to count as a stop is for the rules to say.
                let counts = level(parts[at + 1]) == 0.0 || has_lasted(&night, at);
                if (from..to).contains(&step.0) && step.1 == rises && counts {
                    confidence = confidence.max(night.cuts[at].confidence);
                }
            }
            if confidence >= SURE {
                break;
            }
        }
        found.cuts[index].confidence = confidence;
    }
}

/// Puts back a cut of a recent night that tonight's search has lost, with the days that showed it.
fn restore(found: &mut Shifts, night: &Shifts, cut: usize) {
    let ((day, rises), known) = (steps(night)[cut], steps(found));
    let is_near = |&(other, way): &(Day, bool)| {
        (other - day).abs() < if way == rises { SAME_CHANGE } else { LONGEST_EXCURSION / 2 }
    };
    if known.iter().any(is_near) || found.samples.first().is_none_or(|it| it.day >= day) {
        return;
    }
    found.samples.extend(night.segments()[cut + 1]);
    found.samples.sort_by_key(|it| it.day);
    found.samples.dedup_by_key(|it| it.day);
    let days = known.iter().map(|it| it.0).chain([day]);
    let places = days.map(|day| found.samples.partition_point(|it| it.day < day));
    found.cuts = places.map(|index| Cut { index, confidence: UNSURE }).collect();
    found.cuts.sort_by_key(|it| it.index);
}

/// Each cut's day, and whether it is a rise.
fn steps(shifts: &Shifts) -> Vec<(Day, bool)> {
    let step = |pair: &[&[Sample]]| (pair[1][0].day, level(pair[1]) > level(pair[0]));
    shifts.segments().windows(2).map(step).collect()
}

/// Whether the way that a cut began is older than a holiday, and still holds in its last quarter.
fn has_lasted(night: &Shifts, cut: usize) -> bool {
    let parts = night.segments();
    let (before, after) = (parts[cut], parts[cut + 1]);
    let is_old =
        night.samples.last().is_some_and(|it| it.day - after[0].day + 1 >= LONGEST_EXCURSION);
    let usual: [f64; 7] = std::array::from_fn(|day| {
        let own = Vec::from_iter(before.iter().copied().filter(|it| weekday(it.day) == day));
        level(if own.is_empty() { before } else { &own })
    });
    let shift = |part: &[Sample]| mean(part.iter().map(|it| it.value - usual[weekday(it.day)]));
    let holds = shift(&after[after.len() * 3 / 4..]) / shift(after) >= 0.5;
    is_old && (holds || cut + 2 < parts.len())
}

/// How many times as large as now a change has looked, from 1 to 2. `size` measures it from the
/// first samples of `after`.
pub fn peak(after: &[Sample], size: impl Fn(&[Sample]) -> f64) -> f64 {
    let lasted = after.partition_point(|it| it.day - after[0].day + 1 < LONGEST_EXCURSION) + 1;
    let now = size(after);
    let ratios = (lasted..after.len().min(REACH)).map(|end| size(&after[..end]) / now);
    rounded(ratios.fold(1.0, f64::max).min(MOST_FADED), 6)
}
