//! What a wearable's readings mean: totals of a day, days off the wrist, and naps.
//!
//! Exports do not mark these, so they are told from the names of the measures and from what else
//! the same source read on the same day.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Observation, Zone};

use crate::routine::days::{local, start_of};
use crate::timeline::Series;

/// Why a reading says nothing of how its measure is going.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aside {
    /// Its source counted not one step on that day.
    Unworn,
    /// Its source has a longer sleep on that day.
    Nap,
}

impl Aside {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unworn => "unworn",
            Self::Nap => "nap",
        }
    }
}

pub(crate) fn has_word(name: &str, words: &str) -> bool {
    let mut own = name.split(|it: char| !it.is_alphanumeric());
    own.any(|it| words.split(' ').any(|word| word.eq_ignore_ascii_case(it)))
}

fn counts_steps(measure: &str) -> bool {
    has_word(measure, "steps step stepcount")
}

fn is_time_asleep(measure: &str) -> bool {
    has_word(measure, "asleep")
}

/// Whether this measure's readings can set those of other measures aside.
pub fn tells_of_others(measure: &str) -> bool {
    counts_steps(measure) || is_time_asleep(measure)
}

/// It adds up through the day.
fn is_total(measure: &str) -> bool {
    counts_steps(measure) || has_word(measure, "distance floors calories active activity sedentary")
}

/// A device in a drawer still writes totals, and 0 for what it could not sense. A scale or a food
/// log that shares its account is not affected.
fn needs_wearing(measure: &str, value: f64) -> bool {
    is_total(measure) && !has_word(measure, "in intake eaten consumed food")
        || value == 0.0 && has_word(measure, "sleep asleep heart hr pulse")
}

/// Fills in the `asides` of each series.
pub(crate) fn set_aside(all: &mut [Series], zone: &Zone) {
    let day = |seen: &Observation| {
        (seen.entity.clone(), seen.source.clone(), local(seen.timestamp, zone).0)
    };
    let (mut steps, mut naps) = (BTreeMap::new(), BTreeSet::new());
    for one in all.iter() {
        if counts_steps(one.measure) {
            for (seen, count) in &one.points {
                *steps.entry(day(seen)).or_insert(0.0) += count;
            }
        } else if is_time_asleep(one.measure) {
            let mut longest = BTreeMap::new();
            for &(seen, length) in &one.points {
                let known = longest.entry(day(seen)).or_insert((length, seen.timestamp));
                if length > known.0 {
                    *known = (length, seen.timestamp);
                }
            }
            let sleeps = one.points.iter().map(|it| (day(it.0), it.0.timestamp));
            naps.extend(
                sleeps.filter(|(day, end)| longest.get(day).is_some_and(|it| it.1 != *end)),
            );
        }
    }
    steps.retain(|_, count| *count == 0.0);
    if steps.is_empty() && naps.is_empty() {
        return;
    }
    for one in all {
        for (&(seen, value), aside) in one.points.iter().zip(&mut one.asides) {
            let day = day(seen);
            if steps.contains_key(&day) && needs_wearing(one.measure, value) {
                *aside = Some(Aside::Unworn);
            } else if naps.contains(&(day, seen.timestamp)) {
                *aside = Some(Aside::Nap);
            }
        }
    }
}

impl Series<'_> {
    /// Whether its last reading is the total of a day that may not have been over: an export runs
    /// up to the moment at which it was made.
    pub fn may_end_early(&self, zone: &Zone) -> bool {
        let Some((last, _)) = self.points.last() else { return false };
        let (day, minute) = local(last.timestamp, zone);
        let is_over = last.edition.exported_at.is_some_and(|it| it >= start_of(day + 1, zone));
        is_total(self.measure) && minute == 0.0 && !is_over
    }
}
