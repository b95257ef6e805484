//! Instants.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{TimeError, Zone};

/// An instant in the years -9999 to 9999, to the microsecond, or an open end.
///
/// In JSON it is RFC 3339 in UTC, and an open end is `null`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

impl Time {
    /// Earlier than any date.
    pub const BEGINNING: Self = Self(i64::MIN);
    /// Later than any date.
    pub const FOREVER: Self = Self(i64::MAX);

    /// Lengths of time, in microseconds.
    pub const SECOND: i64 = 1_000_000;
    pub const MINUTE: i64 = 60 * Self::SECOND;
    pub const HOUR: i64 = 60 * Self::MINUTE;
    pub const DAY: i64 = 24 * Self::HOUR;

    const FIRST: i64 = -377_705_116_800 * Self::SECOND;
    const LAST: i64 = 253_402_300_800 * Self::SECOND - 1;

    /// Microseconds since 1970 in UTC. Anything outside the range of years is an open end.
    pub const fn from_micros(micros: i64) -> Self {
        match micros {
            ..Self::FIRST => Self::BEGINNING,
            Self::FIRST..=Self::LAST => Self(micros),
            _ => Self::FOREVER,
        }
    }

    /// Open ends are `i64::MIN` and `i64::MAX`.
    pub const fn micros(self) -> i64 {
        self.0
    }

    pub fn is_open(self) -> bool {
        self == Self::BEGINNING || self == Self::FOREVER
    }

    /// `None` for an open end.
    pub fn bounded(self) -> Option<Self> {
        (!self.is_open()).then_some(self)
    }

    /// So many microseconds later. An open end stays where it is.
    pub fn plus(self, micros: i64) -> Self {
        if self.is_open() { self } else { Self::from_micros(self.0.saturating_add(micros)) }
    }

    /// The instant at which a clock `offset_seconds` ahead of UTC shows `wall`.
    pub(crate) fn from_wall(wall: DateTime, offset_seconds: i32) -> Self {
        let since = wall.duration_since(EPOCH);
        let micros = since.as_nanos().div_euclid(1000) as i64;
        Self((micros - i64::from(offset_seconds) * Self::SECOND).clamp(Self::FIRST, Self::LAST))
    }

    pub(crate) fn to_wall(self, offset_seconds: i32) -> DateTime {
        let micros = self.0.saturating_add(i64::from(offset_seconds) * Self::SECOND);
        EPOCH.saturating_add(SignedDuration::from_micros(micros.clamp(Self::FIRST, Self::LAST)))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::BEGINNING => formatter.write_str("always"),
            Self::FOREVER => formatter.write_str("forever"),
            _ => {
                let wall = self.to_wall(0);
                write!(formatter, "{}T{}Z", crate::zone::iso_date(wall.date()), wall.time())
            }
        }
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// Reads a year, month, date or time, taking UTC where the text names no offset.
impl FromStr for Time {
    type Err = TimeError;

    fn from_str(text: &str) -> Result<Self, TimeError> {
        Zone::UTC.parse_time(text)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.is_open() { serializer.serialize_none() } else { serializer.collect_str(self) }
    }
}

/// `null` does not say which end is open, so a field that may be open is an `Option<Time>`.
impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Cow::<str>::deserialize(deserializer)?;
        text.parse().map_err(|error| serde::de::Error::custom(format!("{text:?}: {error}")))
    }
}

impl JsonSchema for Time {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Time".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "format": "date-time" })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_range_is_whole_years() {
        assert_eq!(Time(Time::FIRST).to_string(), "-9999-01-01T00:00:00Z");
        assert_eq!(Time(Time::LAST).to_string(), "9999-12-31T23:59:59.999999Z");
        assert_eq!(Time(Time::LAST).plus(1), Time::FOREVER);
        assert_eq!(serde_json::to_string(&Time::FOREVER).unwrap(), "null");
    }

    proptest! {
        #[test]
        fn what_is_printed_reads_back(micros in Time::FIRST..=Time::LAST) {
            prop_assert_eq!(Time(micros).to_string().parse(), Ok(Time(micros)));
        }
    }
}
