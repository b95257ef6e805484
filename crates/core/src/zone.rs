//! A world's time zone: between instants and what its clocks show.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::{AmbiguousOffset, TimeZone, TimeZoneDatabase};

use crate::{Period, Time, TimeError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Zone(TimeZone);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown time zone {0:?}; use an IANA name such as Europe/Oslo, or UTC")]
pub struct UnknownZone(String);

impl Zone {
    pub const UTC: Self = Self(TimeZone::UTC);

    pub fn named(name: &str) -> Result<Self, UnknownZone> {
        // Not the default database, which is the host's if any other crate in the build asks for that.
        let zone =
            TimeZoneDatabase::bundled().get(name.trim()).ok().filter(|zone| !zone.is_unknown());
        zone.map(Self).ok_or_else(|| UnknownZone(name.to_owned()))
    }

    pub fn name(&self) -> &str {
        self.0.iana_name().unwrap_or("UTC")
    }

    /// When the clocks show `wall`: the first time if they show it twice, and as they would have
    /// without the change if they skip it.
    pub fn instant(&self, wall: DateTime) -> Time {
        let offset = match self.0.to_ambiguous_timestamp(wall).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        };
        Time::from_wall(wall, offset.seconds())
    }

    /// What the clocks show at `time`. An open end shows the first or last day of the calendar.
    pub fn wall(&self, time: Time) -> DateTime {
        let limit = if time.micros() < 0 { Timestamp::MIN } else { Timestamp::MAX };
        let instant = Timestamp::from_microsecond(time.micros()).unwrap_or(limit);
        time.to_wall(self.0.to_offset(instant).seconds())
    }

    /// The first instant of the year, month, date or time that `text` names.
    pub fn parse_time(&self, text: &str) -> Result<Time, TimeError> {
        Ok(Period::parse(text, self)?.start)
    }

    /// For people: the local date, with the time of day unless it is midnight.
    pub fn describe(&self, time: Time) -> String {
        if time.is_open() {
            return time.to_string();
        }
        let wall = self.wall(time);
        let date = iso_date(wall.date());
        match (wall.hour(), wall.minute(), wall.second()) {
            (0, 0, 0) => date,
            (hour, minute, 0) => format!("{date} {hour:02}:{minute:02}"),
            (hour, minute, second) => format!("{date} {hour:02}:{minute:02}:{second:02}"),
        }
    }
}

/// With four digits for years before 1 too, which is how they are read.
pub(crate) fn iso_date(date: Date) -> String {
    let sign = if date.year() < 0 { "-" } else { "" };
    format!("{sign}{:04}-{:02}-{:02}", date.year().abs(), date.month(), date.day())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clock_changes_resolve_to_one_instant() {
        let oslo = Zone::named("Europe/Oslo").unwrap();
        let utc = |text| oslo.parse_time(text).unwrap().to_string();
        assert_eq!(utc("2026-03-29T02:30"), "2026-03-29T01:30:00Z");
        assert_eq!(utc("2026-10-25T02:30"), "2026-10-25T00:30:00Z");
        assert_eq!(oslo.describe("2026-06-30T22:00:00Z".parse().unwrap()), "2026-07-01");
        assert_eq!(oslo.describe("2026-01-01T06:05:00Z".parse().unwrap()), "2026-01-01 07:05");
        assert!(Zone::named("Mars/Olympus").is_err());
    }
}
