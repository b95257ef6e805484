//! One person's occurrences of one activity, placed on the days that they belong to.

use std::collections::BTreeMap;

use lifeworld_core::{Activity, Name, Time, Zone};

use super::days::{DAY_MINUTES, Day, local};
use super::{FEWEST_DAYS, slots};
use crate::stats::median;
use crate::tracker::has_word;

pub struct Track<'a> {
    /// Oldest first, and never empty.
    pub entries: Vec<&'a Activity>,
    pub counts: BTreeMap<Day, usize>,
    /// The times of day at which it recurs, earliest first.
    pub slots: Vec<Vec<Occurrence>>,
    /// It is mostly logged by date alone, and so has no time of day.
    pub is_by_date: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Occurrence {
    /// A bedtime at 00:20 belongs to the day before if most are before midnight.
    pub day: Day,
    /// Since that day's midnight: 1460 for that bedtime.
    pub minute: f64,
    pub minutes: Option<f64>,
}

/// A date alone is stored as its midnight, with no end or with another midnight. A bedtime that is
/// rounded to the hour may be there too, but less often.
pub fn is_by_date(log: &[&Activity], zone: &Zone) -> bool {
    let is_midnight = |time: Time| local(time, zone).1 == 0.0;
    2 * log.iter().filter(|it| is_midnight(it.start) && it.end.is_none_or(is_midnight)).count()
        > log.len()
}

impl<'a> Track<'a> {
    /// `None` if it happened on too few days.
    pub fn new(mut entries: Vec<&'a Activity>, zone: &Zone) -> Option<Self> {
        // Two sources that report one start saw one occurrence; the fuller report stays.
        entries.sort_by_key(|it| (it.start, std::cmp::Reverse((it.end, &it.place))));
        entries.dedup_by_key(|it| it.start);
        if entries.len() < FEWEST_DAYS {
            return None;
        }
        let place = |done: &&Activity| {
            let (day, minute) = local(done.start, zone);
            let length =
                done.end.and_then(Time::bounded).map(|end| end.micros() - done.start.micros());
            let minutes = length.filter(|&it| it > 0).map(|it| it as f64 / Time::MINUTE as f64);
            Occurrence { day, minute, minutes }
        };
        let mut occurrences: Vec<_> = entries.iter().map(place).collect();
        let is_by_date = is_by_date(&entries, zone);
        for occurrence in occurrences.iter_mut().filter(|_| is_by_date) {
            *occurrence = Occurrence { minute: DAY_MINUTES / 2.0, minutes: None, ..*occurrence };
        }

        let turn = slots::quietest_minute(&occurrences);
        let unwrapped =
            |it: &Occurrence| it.minute + if it.minute < turn { DAY_MINUTES } else { 0.0 };
        let is_mostly_after_midnight = median(occurrences.iter().map(unwrapped)) >= DAY_MINUTES;
        let mut counts = BTreeMap::new();
        for occurrence in &mut occurrences {
            let days_back =
                i64::from(occurrence.minute < turn) - i64::from(is_mostly_after_midnight);
            occurrence.day -= days_back;
            occurrence.minute += days_back as f64 * DAY_MINUTES;
            *counts.entry(occurrence.day).or_default() += 1;
        }
        (counts.len() >= FEWEST_DAYS).then(|| Self {
            entries,
            is_by_date,
            counts,
            slots: slots::sort(&occurrences),
        })
    }

    /// Nobody gives that up, or does it on fewer nights. A baby's many naps are another matter.
    pub fn is_nightly_sleep(&self) -> bool {
        let name = &self.entries[0].activity;
        let is_sleep =
            name.split([' ', '_']).all(|it| has_word(it, "sleep asleep sleeping night main"));
        is_sleep && !self.is_by_date && 2 * self.entries.len() <= 3 * self.counts.len()
    }

    /// The named source that all of it comes from, if there is one.
    pub fn only_source(&self) -> Option<&'a Name> {
        let first = self.entries[0].source.as_ref();
        first.filter(|_| self.entries.iter().all(|it| it.source.as_ref() == first))
    }

    pub fn occurrences_in(&self, days: std::ops::Range<Day>) -> usize {
        self.counts.range(days.start..days.end.max(days.start)).map(|pair| pair.1).sum()
    }
}
