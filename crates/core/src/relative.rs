//! Dates that are relative to the clock, such as "yesterday" and "3 days ago". The words are English.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::zone::iso_date;
use crate::{Period, Time, Zone};

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const MONTHS: &str =
    "january february march april may june july august september october november december";
const NUMBERS: &str = "one two three four five six seven eight nine ten eleven twelve";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RelativeDate {
    /// All of the time that it names.
    pub period: Period,
    /// As precise as it was said: "last year" is a year. A week is given by its first day.
    pub iso: String,
}

fn place(list: &str, word: &str) -> Option<i64> {
    list.split(' ').position(|it| it == word).map(|place| place as i64)
}

impl RelativeDate {
    /// None for any other text. Weeks start on Monday.
    pub fn parse(text: &str, zone: &Zone, now: Time) -> Option<Self> {
        let text = text.to_lowercase();
        let count = |word: &str| match word {
            "a" | "an" => Some(1),
            _ => place(NUMBERS, word).map(|it| it + 1).or(word.parse::<u16>().ok().map(i64::from)),
        };
        let (steps, unit) = match Vec::from_iter(text.split_whitespace())[..] {
            ["now"] => (0, "minute"),
            ["today" | "tonight"] | ["this", "morning" | "afternoon" | "evening"] => (0, "day"),
            ["yesterday"] | ["last", "night"] => (-1, "day"),
            ["tomorrow"] => (1, "day"),
            ["the", "day", "before", "yesterday"] => (-2, "day"),
            ["the", "day", "after", "tomorrow"] => (2, "day"),
            [number, unit, "ago"] => (-count(number)?, unit.strip_suffix('s').unwrap_or(unit)),
            ["in", number, unit] => (count(number)?, unit.strip_suffix('s').unwrap_or(unit)),
            ["on", day] if place(WEEKDAYS, day).is_some() => (0, day),
            ["last", unit] => (-1, unit),
            ["this", unit] => (0, unit),
            ["next", unit] => (1, unit),
            _ => return None,
        };
        let is_counted = text.ends_with("ago") || text.starts_with("in ");
        let today = zone.wall(now).date();
        let weekday = i64::from(today.weekday().to_monday_zero_offset());
        let days = |from: i64, length: i64| {
            let first = today.checked_add(from.days()).ok()?;
            let end = Period::day(first.checked_add((length - 1).days()).ok()?, zone).end;
            Some(Self { period: Period { end, ..Period::day(first, zone) }, iso: iso_date(first) })
        };
        let written = |iso: String| Some(Self { period: Period::parse(&iso, zone).ok()?, iso });
        let month = |from: i64| {
            let first: Date = today.first_of_month().checked_add(from.months()).ok()?;
            written(iso_date(first).strip_suffix("-01")?.to_owned())
        };
        // The nearest one on that side of today, or with "this", the one in this week or year.
        let nearest = |ahead: i64, cycle: i64| match steps {
            0 => ahead,
            1.. => (ahead - 1).rem_euclid(cycle) + 1,
            _ => ahead.rem_euclid(cycle) - cycle,
        };
        match unit {
            "minute" => written(now.plus(steps * Time::MINUTE).to_string()),
            "hour" => written(now.plus(steps * Time::HOUR).to_string()),
            "day" => days(steps, 1),
            "week" if is_counted => days(7 * steps, 1),
            "week" => days(7 * steps - weekday, 7),
            "weekend" => days(7 * steps - weekday + 5, 2),
            "month" => month(steps),
            "year" => written((i64::from(today.year()) + steps).to_string()),
            _ if is_counted => None,
            _ => match place(WEEKDAYS, unit) {
                Some(day) => days(nearest(day - weekday, 7), 1),
                None => month(nearest(place(MONTHS, unit)? + 1 - i64::from(today.month()), 12)),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_date_is_as_precise_as_its_words_and_follows_the_zone() {
        // It is already Wednesday the 1st in Auckland.
        let (zone, now) = (Zone::named("Pacific/Auckland").unwrap(), "2026-03-31T20:00:00Z");
        let read = |text| RelativeDate::parse(text, &zone, now.parse().unwrap());
        for (text, iso) in [
            ("Yesterday", "2026-03-31"),
            ("3 days ago", "2026-03-29"),
            ("in two weeks", "2026-04-15"),
            ("last week", "2026-03-23"),
            ("last Wednesday", "2026-03-25"),
            ("next Wednesday", "2026-04-08"),
            ("next Friday", "2026-04-03"),
            ("last month", "2026-03"),
            ("last May", "2025-05"),
            ("a year ago", "2025"),
            ("2 hours ago", "2026-03-31T18:00:00Z"),
        ] {
            assert_eq!(read(text).unwrap().iso, iso, "{text}");
        }
        assert_eq!(zone.describe(read("last week").unwrap().period.end), "2026-03-30");
        for text in ["last orders", "in 2 minds", "65535 years ago", "2026", ""] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
