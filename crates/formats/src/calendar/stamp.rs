//! Dates, times and lengths as iCalendar writes them.

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};

pub const UTC: &str = "UTC";

/// What a clock shows. It is stored as written, followed by its zone: `20260301T070000 Asia/Tokyo`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Stamp {
    pub wall: DateTime,
    pub is_date: bool,
    /// `None` for a date or a floating time, which are in the world's zone.
    pub zone: Option<String>,
}

impl Stamp {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const FORM: &str = "expected a date such as 20260301, or a time such as 20260301T070000";
        let text = text.trim().to_uppercase().replace(['-', ':'], "");
        let (text, is_utc) = text.strip_suffix('Z').map_or((&*text, false), |rest| (rest, true));
        let (date, time) = text.split_once('T').unwrap_or((text, "000000"));
        let digits = format!("{date}{time:0<6}");
        let fits = date.len() == 8 && matches!(time.len(), 4 | 6);
        if !fits || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(FORM);
        }
        let pair = |at: usize| digits[at..at + 2].parse::<i8>().map_err(|_| FORM);
        let year = digits[..4].parse().map_err(|_| FORM)?;
        let date = Date::new(year, pair(4)?, pair(6)?).map_err(|_| "there is no such date")?;
        let second = pair(12)? - i8::from(pair(12)? == 60);
        let time = jiff::civil::Time::new(pair(8)?, pair(10)?, second, 0);
        let wall = date.to_datetime(time.map_err(|_| "there is no such time of day")?);
        let is_date = !text.contains('T');
        Ok(Self { wall, is_date, zone: (is_utc && !is_date).then(|| UTC.to_owned()) })
    }

    /// The same clock, showing something else.
    pub fn showing(&self, wall: DateTime) -> Self {
        Self { wall, ..self.clone() }
    }
}

pub fn days_later(wall: DateTime, days: i64) -> DateTime {
    wall.saturating_add(SignedDuration::from_hours(24 * days))
}

impl From<Stamp> for String {
    fn from(stamp: Stamp) -> Self {
        let wall = stamp.wall;
        let date = format!("{:04}{:02}{:02}", wall.year(), wall.month(), wall.day());
        let time = format!("{date}T{:02}{:02}{:02}", wall.hour(), wall.minute(), wall.second());
        match stamp.zone {
            _ if stamp.is_date => date,
            Some(zone) => format!("{time} {zone}"),
            None => time,
        }
    }
}

impl TryFrom<String> for Stamp {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.split_once(' ') {
            Some((wall, zone)) => Ok(Self { zone: Some(zone.to_owned()), ..Self::parse(wall)? }),
            None => Self::parse(&text),
        }
    }
}

/// Days keep the time on the clock, and seconds are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Length {
    pub days: i64,
    pub seconds: i64,
}

impl Length {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        const FORM: &str = "expected a duration such as PT1H30M or P2D";
        let text = text.trim().trim_start_matches('+').to_uppercase();
        if text.starts_with('-') {
            return Err("an event cannot last a negative time");
        }
        let rest = text.strip_prefix('P').filter(|rest| !rest.is_empty()).ok_or(FORM)?;
        let (days, time) = rest.split_once('T').unwrap_or((rest, ""));
        let total = |text: &str, units: &[(char, i64)]| {
            text.split_inclusive(|letter: char| letter.is_ascii_alphabetic()).try_fold(
                0,
                |sum, part| {
                    let size =
                        |&(unit, size)| Some((part.strip_suffix(unit)?.parse::<u32>().ok()?, size));
                    let (count, size): (u32, i64) = units.iter().find_map(size).ok_or(FORM)?;
                    let sum = sum + i64::from(count) * size;
                    if sum > i64::from(u32::MAX) { Err("it is too long") } else { Ok(sum) }
                },
            )
        };
        Ok(Self {
            days: total(days, &[('W', 7), ('D', 1)])?,
            seconds: total(time, &[('H', 3600), ('M', 60), ('S', 1)])?,
        })
    }

    /// In days, rounded up.
    pub fn reach(self) -> i64 {
        self.days + self.seconds / 86_400 + 1
    }
}
