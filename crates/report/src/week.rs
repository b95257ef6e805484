//! Where in the week a habit usually falls.

use std::collections::BTreeSet;

use lifeworld_core::{Activity, Order as _, Zone};
use lifeworld_signals::routine::days::{DAY_MINUTES, local};
use lifeworld_signals::stats::median;

pub const WEEK_MINUTES: f64 = 7.0 * DAY_MINUTES;
/// Starts that lie further apart in the week than this many minutes are different slots.
const WIDEST_GAP: f64 = 100.0;
/// A slot that is filled in fewer of the weeks is not usual.
const LEAST_SHARE: f64 = 0.2;
/// From 1970-01-01, a Thursday, back to its Monday.
const DAYS_AFTER_MONDAY: i64 = 3;

#[derive(Debug, PartialEq)]
pub struct Slot {
    /// In minutes after the start of Monday.
    pub start: f64,
    pub minutes: f64,
    /// Of the weeks.
    pub share: f64,
}

/// `log` is in order of time. The week is a circle, so a bedtime around midnight stays one slot.
pub fn usual_slots(log: &[Activity], zone: &Zone) -> Vec<Slot> {
    let minute_of = |done: &Activity| {
        let (day, minute) = local(done.start, zone);
        (day + DAYS_AFTER_MONDAY) as f64 * DAY_MINUTES + minute
    };
    let (Some(first), Some(last)) = (log.first(), log.last()) else { return Vec::new() };
    let weeks = ((minute_of(last) - minute_of(first)) / WEEK_MINUTES).round().max(1.0);

    let mut starts =
        Vec::from_iter(log.iter().map(|done| (minute_of(done).rem_euclid(WEEK_MINUTES), done)));
    starts.order_by(|a, b| a.0.total_cmp(&b.0));
    let gap_before = |index: usize| {
        let previous = starts[(index + starts.len() - 1) % starts.len()].0;
        (starts[index].0 - previous).rem_euclid(WEEK_MINUTES)
    };
    let cut = (0..starts.len()).max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b)));
    let cut = cut.unwrap_or(0);
    starts[..cut].iter_mut().for_each(|start| start.0 += WEEK_MINUTES);
    starts.rotate_left(cut);

    let slot = |together: &[(f64, &Activity)]| {
        let week_of = |it: &(f64, &Activity)| ((minute_of(it.1) - it.0) / WEEK_MINUTES).round();
        let filled = BTreeSet::from_iter(together.iter().map(|it| week_of(it) as i64));
        Slot {
            start: median(together.iter().map(|it| it.0)).rem_euclid(WEEK_MINUTES),
            minutes: median(together.iter().filter_map(|it| minutes(it.1))),
            share: (filled.len() as f64 / weeks).min(1.0),
        }
    };
    let slots = starts.chunk_by(|a, b| b.0 - a.0 <= WIDEST_GAP).map(slot);
    slots.filter(|slot| slot.share >= LEAST_SHARE).collect()
}

/// How long it lasted, if that was logged.
pub fn minutes(done: &Activity) -> Option<f64> {
    Some(done.end?.micros().saturating_sub(done.start.micros()) as f64 / 60e6)
}

#[cfg(test)]
mod tests {
    use lifeworld_core::{Name, Time};

    use super::*;

    #[test]
    fn a_slot_around_sunday_midnight_is_one_and_a_stray_is_none() {
        let monday = Zone::UTC.parse_time("2026-01-05").unwrap();
        let done = |minute: i64| Activity {
            subject: Name::trusted("ada"),
            activity: Name::trusted("sleep"),
            start: monday.plus(minute * Time::MINUTE),
            end: Some(monday.plus((minute + 480) * Time::MINUTE)),
            place: None,
            source: None,
            sensitive: false,
            life_area: None,
            edition: Default::default(),
        };
        let offsets = [-20, 15, -10, 5, -10, -30, 20, -10, -15];
        let mut log = Vec::from_iter((0..).zip(offsets).map(|(week, it)| done(week * 10_080 + it)));
        log.insert(1, done(3000));
        let expected = Slot { start: WEEK_MINUTES - 10.0, minutes: 480.0, share: 1.0 };
        assert_eq!(usual_slots(&log, &Zone::UTC), [expected]);
    }
}
