//! Recurrence rules, expanded on the wall clock.

use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::{SignedDuration, Span};
use serde::{Deserialize, Serialize};

use super::TooMany;
use super::stamp::{Stamp, days_later};
use crate::quoted;

/// The days and times that one expansion may try.
const MOST_STEPS: usize = 3_000_000;
const MOST_COUNT: i64 = 1_000_000;
const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Frequency {
    Secondly,
    Minutely,
    Hourly,
    #[default]
    Daily,
    Weekly,
    Monthly,
    Yearly,
}

/// An `RRULE`, stored as its text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Recurrence {
    text: String,
    frequency: Frequency,
    interval: i64,
    pub(super) count: Option<i64>,
    pub(super) until: Option<Stamp>,
    /// Weekdays count from Monday, 0.
    week_start: i64,
    /// Each with its place in the month or year, or 0 for every one.
    weekdays: Vec<(i64, i64)>,
    months: Vec<i64>,
    weeks: Vec<i64>,
    year_days: Vec<i64>,
    month_days: Vec<i64>,
    hours: Vec<i64>,
    minutes: Vec<i64>,
    seconds: Vec<i64>,
    positions: Vec<i64>,
}

impl FromStr for Recurrence {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_uppercase().trim_start_matches("RRULE:").to_owned();
        let mut rule = Self { text: text.clone(), interval: 1, ..Self::default() };
        for part in text.split(';').map(str::trim).filter(|part| !part.is_empty()) {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            rule.set(name, value).ok_or_else(|| format!("cannot use {}", quoted(part)))?;
        }
        if text.contains("FREQ=") { Ok(rule) } else { Err("it has no FREQ".to_owned()) }
    }
}

impl TryFrom<String> for Recurrence {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Recurrence> for String {
    fn from(rule: Recurrence) -> Self {
        rule.text
    }
}

/// Sorted. Where negative numbers count from the end, 0 means nothing.
fn numbers(list: &str, range: RangeInclusive<i64>) -> Option<Vec<i64>> {
    let fits = |number: &i64| range.contains(number) && (*number != 0 || *range.start() == 0);
    let parsed = list.split(',').map(|item| item.trim().parse().ok().filter(fits));
    Some(parsed.collect::<Option<std::collections::BTreeSet<_>>>()?.into_iter().collect())
}

fn weekday(text: &str) -> Option<(i64, i64)> {
    let named = |(name, day)| Some((text.trim().strip_suffix(name)?, day));
    let (place, day) = WEEKDAYS.into_iter().zip(0..).find_map(named)?;
    Some((if place.is_empty() { 0 } else { numbers(place, -53..=53)?[0] }, day))
}

/// Whether a list allows the item at `place` of `length`, counted from either end.
fn allows(list: &[i64], place: i64, length: i64) -> bool {
    list.is_empty() || list.contains(&place) || list.contains(&(place - length - 1))
}

fn day_of_week(date: Date) -> i64 {
    date.weekday().since(Weekday::Monday).into()
}

impl Recurrence {
    fn set(&mut self, name: &str, value: &str) -> Option<()> {
        use Frequency::*;
        match name {
            "FREQ" => {
                let all = [Secondly, Minutely, Hourly, Daily, Weekly, Monthly, Yearly];
                let is_it = |it: &Frequency| format!("{it:?}").eq_ignore_ascii_case(value);
                self.frequency = all.into_iter().find(is_it)?;
            }
            "INTERVAL" => self.interval = numbers(value, 1..=MOST_COUNT)?[0],
            // Some programs write a count of 0 or -1 for none.
            "COUNT" if matches!(value, "0" | "-1") => {}
            "COUNT" => self.count = Some(numbers(value, 1..=MOST_COUNT)?[0]),
            "UNTIL" => self.until = Some(Stamp::parse(value).ok()?),
            "WKST" => self.week_start = weekday(value)?.1,
            "BYDAY" => {
                self.weekdays = value.split(',').map(weekday).collect::<Option<_>>()?;
                self.weekdays.sort_unstable();
                self.weekdays.dedup();
            }
            "BYMONTH" => self.months = numbers(value, 1..=12)?,
            "BYWEEKNO" => self.weeks = numbers(value, -53..=53)?,
            "BYYEARDAY" => self.year_days = numbers(value, -366..=366)?,
            "BYMONTHDAY" => self.month_days = numbers(value, -31..=31)?,
            "BYHOUR" => self.hours = numbers(value, 0..=23)?,
            "BYMINUTE" => self.minutes = numbers(value, 0..=59)?,
            "BYSECOND" => self.seconds = numbers(value, 0..=59)?,
            "BYSETPOS" => self.positions = numbers(value, -366..=366)?,
            _ if name.starts_with("X-") => {}
            _ => {
                return matches!((name, value), ("RSCALE", "GREGORIAN") | ("SKIP", "OMIT"))
                    .then_some(());
            }
        }
        Some(())
    }

    /// What the rule gives from `start` that lies in `window`, in order. `UNTIL` is applied only
    /// to within a day, since its exact meaning depends on the zone.
    pub(super) fn within(
        &self,
        start: DateTime,
        window: RangeInclusive<DateTime>,
    ) -> Result<Vec<DateTime>, TooMany> {
        let until = self.until.as_ref().map_or(DateTime::MAX, |until| days_later(until.wall, 2));
        let last = until.min(*window.end());
        // Without a count, nothing depends on the periods before the window.
        let skipped = if self.count.is_some() { 0 } else { self.periods(start, *window.start()) };
        let (mut found, mut left, mut steps) = (Vec::new(), self.count.unwrap_or(i64::MAX), 0);
        for index in (skipped / self.interval - 1).max(0).. {
            let Some((first, days)) = self.period(start, index * self.interval) else { break };
            if first > last {
                break;
            }
            let dates = std::iter::successors(Some(first.date()), |date| date.tomorrow().ok());
            let dates: Vec<_> =
                dates.take(days).filter(|&date| self.has(date, start.date())).collect();
            let times = if dates.is_empty() { Vec::new() } else { self.times(start, first) };
            let size = dates.len() * times.len();
            steps += days + size;
            if steps > MOST_STEPS {
                return Err(TooMany);
            }
            for place in (0..size).filter(|&at| allows(&self.positions, at as i64 + 1, size as i64))
            {
                let wall = dates[place / times.len()].to_datetime(times[place % times.len()]);
                if wall > last || left == 0 {
                    return Ok(found);
                }
                left -= i64::from(wall >= start);
                found.extend((wall >= start.max(*window.start())).then_some(wall));
            }
        }
        Ok(found)
    }

    fn period_seconds(&self) -> i64 {
        [1, 60, 3600, 86_400, 7 * 86_400, 0, 0][self.frequency as usize]
    }

    /// About how many periods lie between two times.
    fn periods(&self, from: DateTime, to: DateTime) -> i64 {
        let years = i64::from(to.year()) - i64::from(from.year());
        match self.frequency {
            Frequency::Yearly => years,
            Frequency::Monthly => 12 * years + i64::from(to.month() - from.month()),
            _ => to.duration_since(from).as_secs() / self.period_seconds(),
        }
    }

    /// Where the period so many after the first begins, and how many days it touches.
    fn period(&self, start: DateTime, number: i64) -> Option<(DateTime, usize)> {
        let midnight = start.start_of_day();
        let later = |from: DateTime| {
            from.checked_add(SignedDuration::from_secs(number * self.period_seconds())).ok()
        };
        Some(match self.frequency {
            Frequency::Yearly => {
                let years = Span::new().try_years(number).ok()?;
                let first = midnight.first_of_year().checked_add(years).ok()?;
                (first, first.days_in_year() as usize)
            }
            Frequency::Monthly => {
                let months = Span::new().try_months(number).ok()?;
                let first = midnight.first_of_month().checked_add(months).ok()?;
                (first, first.days_in_month() as usize)
            }
            Frequency::Weekly => {
                (later(days_later(midnight, -self.days_since_week_start(start.date())))?, 7)
            }
            _ => {
                let elapsed = start.duration_since(midnight).as_secs();
                let whole = SignedDuration::from_secs(elapsed - elapsed % self.period_seconds());
                (later(midnight.saturating_add(whole))?, 1)
            }
        })
    }

    fn days_since_week_start(&self, date: Date) -> i64 {
        (day_of_week(date) - self.week_start).rem_euclid(7)
    }

    fn has(&self, date: Date, start: Date) -> bool {
        let in_month = (i64::from(date.day()), i64::from(date.days_in_month()));
        let in_year = (i64::from(date.day_of_year()), i64::from(date.days_in_year()));
        let counts_in_month = self.frequency == Frequency::Monthly || !self.months.is_empty();
        let (day, days) = if counts_in_month { in_month } else { in_year };
        let is_weekday = |&(place, weekday): &(i64, i64)| {
            let places = [0, (day - 1) / 7 + 1, -((days - day) / 7 + 1)];
            weekday == day_of_week(date)
                && (places.contains(&place) || self.frequency < Frequency::Monthly)
        };
        // What the rule leaves unsaid is as on the first day.
        let names_days =
            !(self.weekdays.is_empty() && self.month_days.is_empty() && self.year_days.is_empty());
        let is_like_start = match self.frequency {
            Frequency::Weekly => date.weekday() == start.weekday(),
            Frequency::Yearly if !self.weeks.is_empty() => date.weekday() == start.weekday(),
            Frequency::Yearly if self.months.is_empty() => {
                (date.month(), date.day()) == (start.month(), start.day())
            }
            Frequency::Yearly | Frequency::Monthly => date.day() == start.day(),
            _ => true,
        };
        (names_days || is_like_start)
            && allows(&self.months, date.month().into(), 12)
            && allows(&self.month_days, in_month.0, in_month.1)
            && allows(&self.year_days, in_year.0, in_year.1)
            && (self.weekdays.is_empty() || self.weekdays.iter().any(is_weekday))
            && (self.weeks.is_empty() || self.has_week_of(date))
    }

    /// A week belongs to the year that holds its fourth day.
    fn has_week_of(&self, date: Date) -> bool {
        let fourth = days_later(date.into(), 3 - self.days_since_week_start(date));
        let (day, days) = (i64::from(fourth.day_of_year()), i64::from(fourth.days_in_year()));
        let week = (day - 1) / 7 + 1;
        allows(&self.weeks, week, week + (days - day) / 7)
    }

    /// A list picks among periods as short as its unit, and multiplies longer ones.
    fn times(&self, start: DateTime, period: DateTime) -> Vec<Time> {
        let values = |list: &[i64], unit: Frequency, of: fn(DateTime) -> i8| match list {
            _ if self.frequency <= unit => {
                let is_allowed = list.is_empty() || list.contains(&of(period).into());
                is_allowed.then(|| of(period)).into_iter().collect()
            }
            [] => vec![of(start)],
            _ => list.iter().map(|&value| value as i8).collect::<Vec<_>>(),
        };
        let minutes = values(&self.minutes, Frequency::Minutely, DateTime::minute);
        let seconds = values(&self.seconds, Frequency::Secondly, DateTime::second);
        let mut times = Vec::new();
        for hour in values(&self.hours, Frequency::Hourly, DateTime::hour) {
            for &minute in &minutes {
                times.extend(seconds.iter().filter_map(|&it| Time::new(hour, minute, it, 0).ok()));
            }
        }
        times
    }
}
