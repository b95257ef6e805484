//! From an entry to its occurrences in a window.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use lifeworld_core::{Name, Order as _, Time, Zone};

use super::entry::Event;
use super::stamp::{Length, Stamp, UTC, days_later};
use super::zones::{Clocks, Definitions};
use super::{CalendarEntry, Recurrence};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub start: Time,
    pub end: Time,
    pub title: Name,
    pub place: Option<Name>,
    pub all_day: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooMany;

impl fmt::Display for TooMany {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("it repeats too often to list")
    }
}

impl std::error::Error for TooMany {}

/// How an `EXDATE` or `RECURRENCE-ID` picks an occurrence out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Day(Date),
    Instant(Time),
}

impl CalendarEntry {
    /// Those that overlap `window`, in order. Dates and floating times are taken in `zone`.
    pub fn occurrences(
        &self,
        window: Range<Time>,
        zone: &Zone,
    ) -> Result<Vec<Occurrence>, TooMany> {
        let mut masters = Vec::from_iter(self.masters());
        // Overrides belong to the one that recurs.
        masters.order_by_key(|master| !master.rules.is_empty());
        let mut found = self.series(masters.pop(), &self.events, &window, zone)?;
        for master in masters {
            found.extend(self.series(Some(master), &[], &window, zone)?);
        }
        found.retain(|it| {
            let is_in_window =
                it.start < window.end && (it.end > window.start || it.start >= window.start);
            is_in_window && !self.gaps.iter().any(|gap| gap.contains(&it.start))
        });
        found.order();
        found.dedup();
        Ok(found)
    }

    /// Whether it starts in `window`, which may be endless.
    pub(super) fn occurs_in(&self, window: Range<Time>, zone: &Zone) -> bool {
        let is_endless = |rule: &Recurrence| rule.count.is_none() && rule.until.is_none();
        let goes_on = self.masters().any(|it| !it.cancelled && it.rules.iter().any(is_endless));
        let starts_there = |all: Vec<Occurrence>| all.iter().any(|it| it.start >= window.start);
        !self.removed
            && ((goes_on && window.end == Time::FOREVER)
                || self.occurrences(window.clone(), zone).map_or(true, starts_there))
    }

    /// At least those in `window`, of one event with the overrides among `parts`.
    fn series(
        &self,
        master: Option<&Event>,
        parts: &[Event],
        window: &Range<Time>,
        zone: &Zone,
    ) -> Result<Vec<Occurrence>, TooMany> {
        if self.removed || master.is_some_and(|master| master.cancelled) {
            return Ok(Vec::new());
        }
        let series = Series { master, clocks: Clocks { world: zone, defined: &self.zones } };
        // Events are in order of revision, so of two for one occurrence the later stays.
        let keyed = parts.iter().filter_map(|it| Some((series.key(it.replaces.as_ref()?), it)));
        let overrides: BTreeMap<Key, &Event> = keyed.collect();
        let excluded = master.iter().flat_map(|master| &master.excluded);
        let excluded: BTreeSet<Key> = excluded.map(|stamp| series.key(stamp)).collect();
        let keys = |stamp: &Stamp| match series.key(stamp) {
            day @ Key::Day(_) => [day; 2],
            instant => [instant, Key::Day(stamp.wall.date())],
        };
        let is_excluded = |stamp: &Stamp| keys(stamp).iter().any(|key| excluded.contains(key));

        let mut found = Vec::new();
        for event in overrides.values().filter(|it| !it.replaces.as_ref().is_some_and(is_excluded))
        {
            found.extend(series.occurrence(event, &event.start, event.length));
        }
        if let Some(master) = master {
            let onward = overrides.values().filter(|event| event.and_future);
            let onward: BTreeMap<_, _> =
                onward.filter_map(|it| series.onward(it, master)).collect();
            let moves =
                onward.values().map(|(it, by)| it.length.reach() + by.as_hours().abs() / 24);
            let reach = moves.chain([master.length.reach()]).max().unwrap_or(0) + 2;
            for (at, (start, length)) in series.starts(master, window, reach)? {
                if is_excluded(&start) || keys(&start).iter().any(|key| overrides.contains_key(key))
                {
                    continue;
                }
                found.extend(match onward.range(..=at).next_back() {
                    Some((_, (event, by))) => {
                        let moved = event.start.showing(start.wall.saturating_add(*by));
                        series.occurrence(event, &moved, event.length)
                    }
                    None => series.occurrence(master, &start, length),
                });
            }
        }
        Ok(found)
    }
}

impl Recurrence {
    /// Just after the last occurrence starts. `None` if the rule is endless, or too long to follow.
    pub fn ends(&self, start: Time, zone: &Zone) -> Option<Time> {
        if self.count.is_none() && self.until.is_none() {
            return None;
        }
        let first = Stamp { wall: zone.wall(start), is_date: false, zone: None };
        let until = Clocks { world: zone, defined: &Definitions::new() }.until(self, &first);
        let walls = self.within(first.wall, first.wall..=DateTime::MAX).ok()?;
        let last = walls.into_iter().map(|wall| zone.instant(wall)).rfind(|&at| at <= until);
        Some(last.unwrap_or(start).plus(1))
    }
}

struct Series<'a> {
    master: Option<&'a Event>,
    clocks: Clocks<'a>,
}

impl Series<'_> {
    fn key(&self, stamp: &Stamp) -> Key {
        let start = self.master.map_or(stamp, |master| &master.start);
        match (start.is_date || stamp.is_date, stamp.zone.as_deref()) {
            (true, Some(UTC)) => Key::Day(self.clocks.day_meant(stamp.wall)),
            (true, _) => Key::Day(stamp.wall.date()),
            (false, Some(_)) => Key::Instant(self.clocks.instant(stamp)),
            (false, None) => Key::Instant(self.clocks.instant(&start.showing(stamp.wall))),
        }
    }

    /// From when an override for this and future occurrences applies, and how far it moves them
    /// from the master's clock to its own.
    fn onward<'e>(
        &self,
        event: &'e Event,
        master: &Event,
    ) -> Option<(Time, (&'e Event, SignedDuration))> {
        let replaces = event.replaces.as_ref()?;
        let on_masters_clock = self.clocks.instant(&master.start.showing(replaces.wall));
        let from = match self.key(replaces) {
            Key::Instant(instant) => instant,
            Key::Day(_) => on_masters_clock,
        };
        let ahead = SignedDuration::from_micros(from.micros() - on_masters_clock.micros());
        Some((from, (event, event.start.wall.duration_since(replaces.wall) - ahead)))
    }

    /// The master's own starts, at least those within `reach` days of the window.
    fn starts(
        &self,
        master: &Event,
        window: &Range<Time>,
        reach: i64,
    ) -> Result<BTreeMap<Time, (Stamp, Length)>, TooMany> {
        let [from, to] = [window.start, window.end].map(|time| Zone::UTC.wall(time));
        let mut starts = BTreeMap::new();
        let mut add = |at: Time, start: Stamp, length| starts.insert(at, (start, length));
        let first = self.clocks.instant(&master.start);
        // A series that is deleted from its first occurrence on is written as ending before it.
        if master.rules.is_empty()
            || master.rules.iter().any(|rule| self.clocks.until(rule, &master.start) >= first)
        {
            add(first, master.start.clone(), master.length);
        }
        for rule in &master.rules {
            let until = self.clocks.until(rule, &master.start);
            let to = days_later(to.min(Zone::UTC.wall(until)), reach);
            for wall in rule.within(master.start.wall, days_later(from, -reach)..=to)? {
                let start = master.start.showing(wall);
                let at = self.clocks.instant(&start);
                if at <= until {
                    add(at, start, master.length);
                }
            }
        }
        for (stamp, length) in &master.added {
            let start = match stamp.zone {
                _ if stamp.is_date => {
                    master.start.showing(stamp.wall.date().to_datetime(master.start.wall.time()))
                }
                None if !master.start.is_date => master.start.showing(stamp.wall),
                _ => stamp.clone(),
            };
            add(self.clocks.instant(&start), start, length.unwrap_or(master.length));
        }
        Ok(starts)
    }

    fn occurrence(&self, event: &Event, start: &Stamp, length: Length) -> Option<Occurrence> {
        let title = event.title.as_ref().or(self.master.and_then(|master| master.title.as_ref()));
        let last_day = self.clocks.instant(&start.showing(days_later(start.wall, length.days)));
        (!event.cancelled).then(|| Occurrence {
            start: self.clocks.instant(start),
            end: last_day.plus(length.seconds * Time::SECOND),
            title: title.cloned().unwrap_or_else(|| Name::trusted("(no title)")),
            place: event.place.clone(),
            all_day: start.is_date,
        })
    }
}
