//! ISO 8601 text as the stretch of time that it names.

use jiff::ToSpan;
use jiff::civil::{self, Date};

use crate::{Time, Zone};

/// A whole year, month or day, or the single microsecond of a time. The end is excluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub start: Time,
    pub end: Time,
    /// As written, since an end in the year 9999 means "no end" in any zone.
    pub(crate) in_last_year: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TimeError {
    #[error("not a date; write 2024, 2024-03, 2024-03-15 or 2024-03-15T09:30:00Z")]
    Unreadable,
    #[error("a bare number must be a year of up to four digits")]
    BareNumber,
    #[error("there is no such date")]
    NoSuchDate,
    #[error("there is no such time of day")]
    NoSuchTime,
}

/// How finely a date was written. "2022" and "2022-01-01" start at the same instant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// There was no date, or the world's file is from before this was recorded.
    #[default]
    Unknown,
    Year,
    Month,
    Day,
    Instant,
}

impl Precision {
    const ALL: [Self; 5] = [Self::Unknown, Self::Year, Self::Month, Self::Day, Self::Instant];

    pub fn name(self) -> Option<&'static str> {
        [None, Some("year"), Some("month"), Some("day"), Some("instant")][self as usize]
    }

    pub fn named(name: Option<&str>) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name() == name)
    }

    /// That of a start and an end as one small number, which is a stored format.
    pub fn pack([from, to]: [Self; 2]) -> i64 {
        from as i64 | (to as i64) << 3
    }

    pub fn unpack(packed: i64) -> [Self; 2] {
        [packed, packed >> 3].map(|it| Self::ALL.get(it as usize & 7).copied().unwrap_or_default())
    }
}

impl Period {
    pub fn precision(self) -> Precision {
        // Clock changes make days and months a little longer or shorter.
        match self.end.micros().saturating_sub(self.start.micros()) {
            ..=1 => Precision::Instant,
            length if length <= 2 * Time::DAY => Precision::Day,
            length if length <= 32 * Time::DAY => Precision::Month,
            _ => Precision::Year,
        }
    }

    pub fn instant(time: Time) -> Self {
        const YEAR_9999: Time = Time::from_micros(253_370_764_800 * Time::SECOND);
        Self { start: time, end: time.plus(1), in_last_year: time >= YEAR_9999 }
    }

    pub fn day(date: Date, zone: &Zone) -> Self {
        Self::starting(date, 1.day(), zone)
    }

    fn starting(first: Date, length: jiff::Span, zone: &Zone) -> Self {
        let midnight = |date: Date| zone.instant(date.at(0, 0, 0, 0));
        Self {
            start: midnight(first),
            end: first.checked_add(length).map_or(Time::FOREVER, midnight),
            in_last_year: first.year() == 9999,
        }
    }

    /// Text that names no offset is read in `zone`.
    pub fn parse(text: &str, zone: &Zone) -> Result<Self, TimeError> {
        let mut rest = Cursor(text.trim().as_bytes());
        let sign = if rest.eat(b"-") { -1 } else { 1 };
        let year_digits = rest.digits();
        if rest.is_done() && year_digits.len() > 4 {
            return Err(TimeError::BareNumber);
        }
        // A short year before a month would read 15-03-24 as the year 15.
        let shortest = if rest.is_done() { 1 } else { 3 };
        if !(shortest..=4).contains(&year_digits.len()) {
            return Err(TimeError::Unreadable);
        }
        let year = (sign * value(year_digits)) as i16;
        let date = |month, day| Date::new(year, month, day).map_err(|_| TimeError::NoSuchDate);
        if rest.is_done() {
            return Ok(Self::starting(date(1, 1)?, 1.year(), zone));
        }
        let month = rest.field_after(b"-")?;
        if rest.is_done() {
            return Ok(Self::starting(date(month, 1)?, 1.month(), zone));
        }
        let day = rest.field_after(b"-")?;
        if rest.is_done() {
            return Ok(Self::day(date(month, day)?, zone));
        }
        let (clock, offset) = (rest.clock()?, rest.offset()?);
        let wall = date(month, day)?.to_datetime(clock);
        let time =
            offset.map_or_else(|| zone.instant(wall), |offset| Time::from_wall(wall, offset));
        Ok(Self { in_last_year: year == 9999, ..Self::instant(time) })
    }
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn is_done(&self) -> bool {
        self.0.is_empty()
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.0.first().is_some_and(|byte| any_of.contains(byte));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    fn digits(&mut self) -> &'a [u8] {
        let count = self.0.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.0.split_at(count);
        self.0 = rest;
        digits
    }

    fn field_after(&mut self, separators: &[u8]) -> Result<i8, TimeError> {
        match (self.eat(separators), self.digits()) {
            (true, digits @ ([_] | [_, _])) => Ok(value(digits) as i8),
            _ => Err(TimeError::Unreadable),
        }
    }

    fn clock(&mut self) -> Result<civil::Time, TimeError> {
        let (hour, minute) = (self.field_after(b"Tt ")?, self.field_after(b":")?);
        let (mut second, mut micros) = (0, 0);
        if self.0.starts_with(b":") {
            second = self.field_after(b":")?;
            if self.eat(b".,") {
                let digits = self.digits();
                let kept = &digits[..digits.len().min(6)];
                micros = value(kept) * 10_i32.pow(6 - kept.len() as u32);
            }
        }
        let second = if second == 60 { 59 } else { second }; // a leap second
        civil::Time::new(hour, minute, second, micros * 1000).map_err(|_| TimeError::NoSuchTime)
    }

    /// Seconds ahead of UTC, which must end the text.
    fn offset(&mut self) -> Result<Option<i32>, TimeError> {
        let sign = match self.0.trim_ascii_start() {
            [] => return Ok(None),
            b"Z" | b"z" | b"UTC" | b"GMT" => return Ok(Some(0)),
            [sign @ (b'+' | b'-'), rest @ ..] => {
                self.0 = rest;
                if *sign == b'+' { 1 } else { -1 }
            }
            _ => return Err(TimeError::Unreadable),
        };
        let (hours, minutes) = match self.digits() {
            hours @ [_, _] if self.is_done() => (value(hours), 0),
            hours @ [_, _] => (value(hours), self.field_after(b":")?.into()),
            both @ [_, _, _, _] => (value(&both[..2]), value(&both[2..])),
            _ => return Err(TimeError::Unreadable),
        };
        let valid = self.is_done() && hours < 24 && minutes < 60;
        valid.then_some(Some(sign * (hours * 3600 + minutes * 60))).ok_or(TimeError::Unreadable)
    }
}

fn value(digits: &[u8]) -> i32 {
    digits.iter().fold(0, |sum, digit| sum * 10 + i32::from(digit - b'0'))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[track_caller]
    fn check(text: &str, start: &str, end: &str) {
        let period = Period::parse(text, &Zone::UTC).unwrap();
        assert_eq!((period.start.to_string(), period.end.to_string()), (start.into(), end.into()));
    }

    #[test]
    fn text_names_a_period() {
        check("1990", "1990-01-01T00:00:00Z", "1991-01-01T00:00:00Z");
        check("-44", "-0044-01-01T00:00:00Z", "-0043-01-01T00:00:00Z");
        check("2024-12", "2024-12-01T00:00:00Z", "2025-01-01T00:00:00Z");
        check("2024-2-29", "2024-02-29T00:00:00Z", "2024-03-01T00:00:00Z");
        check("9999", "9999-01-01T00:00:00Z", "forever");
        check("2024-03-15 09:30+0130", "2024-03-15T08:00:00Z", "2024-03-15T08:00:00.000001Z");
        check(
            "1969-12-31T23:00:00.25-01:00",
            "1970-01-01T00:00:00.25Z",
            "1970-01-01T00:00:00.250001Z",
        );
    }

    #[test]
    fn each_refusal_has_its_cause() {
        for (text, cause) in [
            ("1717200000", TimeError::BareNumber),
            ("2023-02-29", TimeError::NoSuchDate),
            ("2023-00", TimeError::NoSuchDate),
            ("2023-01-01T25:00", TimeError::NoSuchTime),
            ("15-03-24", TimeError::Unreadable),
            ("2023-01-01T10:00+25:00", TimeError::Unreadable),
            ("soon", TimeError::Unreadable),
            ("", TimeError::Unreadable),
        ] {
            assert_eq!(Period::parse(text, &Zone::UTC), Err(cause), "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_period_is_never_empty(text in "-?[0-9]{0,5}(-[01]?[0-9](-[0-3][0-9]([T ][0-9:.,Z+é-]{0,16})?)?)?") {
            if let Ok(period) = Period::parse(&text, &Zone::named("America/Lima").unwrap()) {
                prop_assert!(period.start < period.end);
            }
        }
    }
}
