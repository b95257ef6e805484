//! The days on which a person's log was kept, so that a missing entry means that it did not happen.

use std::collections::BTreeSet;

use lifeworld_core::{Activity, Time, Zone};

use super::FEWEST_DAYS;
use super::days::{Day, local, weekday};

/// How far to either side of a silence the usual rate of logging is measured.
const CONTEXT: i64 = 56;
/// A silence less likely than this is a gap in the log.
const GAP_CHANCE: f64 = 0.003;
/// A longer one always is.
const LONGEST_SILENCE: i64 = 120;

pub struct Logbook {
    pub kept: BTreeSet<Day>,
}

impl Logbook {
    /// `latest` is the last entry that anybody made.
    pub fn new<'a>(
        activities: impl Iterator<Item = &'a Vec<&'a Activity>>,
        zone: &Zone,
        latest: Time,
    ) -> Self {
        let days_of = |all: &Vec<&Activity>| all.iter().map(|it| local(it.start, zone).0).collect();
        let by_activity: Vec<BTreeSet<Day>> = activities.map(days_of).collect();
        let logged: BTreeSet<Day> = by_activity.iter().flatten().copied().collect();
        let mut kept = logged.clone();
        let (Some(&first), Some(&last)) = (logged.first(), logged.last()) else {
            return Self { kept };
        };

        for (&before, &after) in logged.iter().zip(logged.iter().skip(1)) {
            let silence = before + 1..after;
            if silence.is_empty() || after - before > LONGEST_SILENCE {
                continue;
            }
            // By the quieter side, so that doing less from now on is not taken for a gap.
            let sides =
                [(before - CONTEXT).max(first)..=before, after..=(after + CONTEXT).min(last)];
            let is_plausible = |side| {
                let rates = weekday_rates(&logged, side);
                silence.clone().map(|day| 1.0 - rates[weekday(day)]).product::<f64>() >= GAP_CHANCE
            };
            if sides.into_iter().any(is_plausible) {
                kept.extend(silence);
            }
        }

        // Several habits that fall silent at once mean that the logging ended. A single one that
        // does, while others' entries go on, has stopped.
        let is_recent_habit = |days: &&BTreeSet<Day>| {
            days.len() >= FEWEST_DAYS && days.range(last - CONTEXT..).next().is_some()
        };
        if by_activity.iter().filter(is_recent_habit).count() == 1 {
            kept.extend(last..=local(latest, zone).0.min(last + LONGEST_SILENCE));
        }
        Self { kept }
    }
}

/// Each weekday's share of days with an entry, drawn a little towards the share of all days.
fn weekday_rates(logged: &BTreeSet<Day>, window: std::ops::RangeInclusive<Day>) -> [f64; 7] {
    let (mut hits, mut days) = ([0.0; 7], [0.0; 7]);
    logged.range(window.clone()).for_each(|&day| hits[weekday(day)] += 1.0);
    window.for_each(|day| days[weekday(day)] += 1.0);
    let overall = (hits.iter().sum::<f64>() + 0.5) / (days.iter().sum::<f64>() + 1.0);
    std::array::from_fn(|day| (hits[day] + overall) / (days[day] + 1.0))
}
