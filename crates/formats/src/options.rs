//! What the caller knows about a file that its content may not tell.

use std::str::FromStr;
use std::sync::Arc;

use lifeworld_core::{Name, Time, Zone};
use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::de::value::Error;
use serde::{Deserialize, Serialize};

use crate::mapping::Map;
use crate::{Input, Problem, quoted, read_time};

/// The zone of each world that a file's rows are routed to. `None` falls back on [`Options::zone`].
pub type WorldZones = Arc<dyn Fn(&Name) -> Option<Zone> + Send + Sync>;

#[derive(Clone)]
pub struct Options {
    /// For dates, and for times that name no offset.
    pub zone: Zone,
    /// What recurring calendar events are expanded around.
    pub now: Time,
    pub dialect: Dialect,
    /// The column that says which world a row belongs to. A row may lack it.
    pub world_key: Option<String>,
    pub world_zones: Option<WorldZones>,
    /// The column that names the zone of a row's world. Its cells are listed in [`Batch::zones`](crate::Batch::zones).
    pub zone_key: Option<String>,
}

impl Options {
    pub fn new(zone: Zone, now: Time) -> Self {
        Self {
            zone,
            now,
            dialect: Dialect::default(),
            world_key: None,
            world_zones: None,
            zone_key: None,
        }
    }

    pub(crate) fn exported_at(&self, zone: &Zone) -> Result<Option<Time>, String> {
        let read = |text: &str| {
            read_time(text, zone)
                .map_err(|cause| format!("--observed-at {}: {cause}", quoted(text)))
        };
        self.dialect.observed_at.as_deref().map(read).transpose()
    }
}

/// How a file is written. Whatever is left out is told from its content.
// Messages name these fields as flags: `date_order` is `--date-order`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Dialect {
    /// What the rows are.
    pub kind: Option<Kind>,
    /// The text encoding, such as windows-1252 or shift_jis. UTF-8, by default.
    pub encoding: Option<String>,
    /// What separates the cells of a table.
    pub separator: Option<char>,
    /// How to read a date such as 03/04/2024.
    pub date_order: Option<DateOrder>,
    /// What a date written as one long number counts.
    pub date_numbers: Option<DateNumbers>,
    /// The first of the hundred years that a two-digit year can mean, such as 1950.
    pub century_from: Option<i16>,
    /// How to read a number such as 1,234.
    pub decimal_mark: Option<DecimalMark>,
    /// When the file was exported. It dates the rows that do not say when they were observed, and
    /// of two exports the later one wins.
    pub observed_at: Option<String>,
    /// Whom the rows are about, where they do not say.
    pub subject: Option<String>,
    /// Templates that turn the file's own columns into rows.
    pub map: Option<MapFile>,
}

/// A map in YAML or JSON, with the name that messages should call it by.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MapFile {
    pub name: String,
    pub text: String,
}

impl MapFile {
    /// Fails for a mistake that shows without the file that it is for.
    pub fn new(name: &str, text: &str) -> Result<Self, Problem> {
        Map::parse(name, text)?;
        Ok(Self { name: name.to_owned(), text: text.to_owned() })
    }

    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Problem> {
        let input = Input::open(path)?;
        Self::new(input.name(), &input.text(None)?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    Claims,
    Activities,
    Observations,
    Events,
    Entities,
    /// The MCP memory server's file.
    Memory,
    Calendar,
    Scenario,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateOrder {
    #[serde(alias = "day-first")]
    Dmy,
    #[serde(alias = "month-first")]
    Mdy,
    #[serde(alias = "year-first")]
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateNumbers {
    /// Seconds since 1970.
    Unix,
    /// Milliseconds since 1970.
    UnixMs,
    /// Days, as spreadsheets count them.
    Excel,
    /// 20240315.
    Yyyymmdd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DecimalMark {
    #[serde(alias = ".")]
    Point,
    #[serde(alias = ",")]
    Comma,
}

/// So that a flag takes the same words as JSON.
macro_rules! parse_as_in_json {
    ($($choice:ty),*) => {$(
        impl FromStr for $choice {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self, Error> {
                Self::deserialize(text.to_lowercase().into_deserializer())
            }
        }
    )*};
}

parse_as_in_json!(Kind, DateOrder, DateNumbers, DecimalMark);
