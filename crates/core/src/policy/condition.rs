//! When a policy rule applies.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{finite, respell, topic};
use crate::Name;

/// Every key that is given must hold. A list holds if any of its values does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PolicyCondition {
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub role: Vec<String>,
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub life_area: Vec<String>,
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub predicate: Vec<String>,
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub entity: Vec<String>,
    /// The proposal's own tags, and those that classifiers give it.
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub tag: Vec<String>,
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub contact: Vec<String>,
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub context: Vec<String>,
    /// Local times of day, such as `22:00-07:00`.
    #[serde(deserialize_with = "one_or_more", skip_serializing_if = "Vec::is_empty")]
    pub hours: Vec<String>,
    /// Each of these scores of the proposal is above its threshold.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub above: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub below: BTreeMap<String, f64>,
    /// Each of these traits of the active value profile is above its threshold.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub trait_above: BTreeMap<String, f64>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub trait_below: BTreeMap<String, f64>,
}

impl PolicyCondition {
    /// The keys that list names, with those names.
    #[doc(hidden)]
    pub fn lists(&self) -> [(&'static str, &[String]); 7] {
        [
            ("role", &self.role),
            ("life_area", &self.life_area),
            ("predicate", &self.predicate),
            ("entity", &self.entity),
            ("tag", &self.tag),
            ("contact", &self.contact),
            ("context", &self.context),
        ]
    }

    /// The keys that hold thresholds, with those thresholds.
    #[doc(hidden)]
    pub fn thresholds(&self) -> [(&'static str, &BTreeMap<String, f64>); 4] {
        [
            ("above", &self.above),
            ("below", &self.below),
            ("trait_above", &self.trait_above),
            ("trait_below", &self.trait_below),
        ]
    }

    pub(super) fn normalise(&mut self) -> Result<(), String> {
        let topics = [&mut self.life_area, &mut self.predicate, &mut self.tag, &mut self.context];
        topics.into_iter().flatten().try_for_each(|text| respell("condition", text, topic))?;
        let names = [&mut self.role, &mut self.entity, &mut self.contact];
        names.into_iter().flatten().try_for_each(|text| respell("condition", text, Name::new))?;
        self.hours.iter().try_for_each(|hours| hours_of_day(hours).map(drop))?;
        self.thresholds()
            .into_iter()
            .flat_map(|it| it.1)
            .try_for_each(|(name, &bar)| finite(name, bar))
    }
}

/// `22:00-07:00` as the minutes after midnight at which it starts and ends.
pub fn hours_of_day(text: &str) -> Result<(i64, i64), String> {
    let minute = |clock: &str| {
        let (hour, minute) = clock.trim().split_once(':')?;
        let (hour, minute) =
            (hour.parse::<u8>().ok()?, minute.parse::<u8>().ok().filter(|&it| it < 60)?);
        Some(i64::from(hour) * 60 + i64::from(minute)).filter(|&it| it <= 24 * 60)
    };
    let span = text.split_once('-').and_then(|(from, to)| Some((minute(from)?, minute(to)?)));
    span.filter(|(from, to)| from != to).ok_or_else(|| {
        format!("hours {text:?}: write two different times of day, such as 22:00-07:00")
    })
}

fn one_or_more<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "a condition takes a name or a list of names; put a number in quotes"
    )]
    enum Names {
        One(String),
        More(Vec<String>),
    }

    match Names::deserialize(deserializer)? {
        Names::One(name) => Ok(vec![name]),
        // It would read as "never", and be stored as "always".
        Names::More(names) if names.is_empty() => {
            Err(serde::de::Error::custom("a condition's list is empty"))
        }
        Names::More(names) => Ok(names),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_are_two_times_of_day() {
        assert_eq!(hours_of_day("22:00 - 7:30"), Ok((1320, 450)));
        assert_eq!(hours_of_day("00:00-24:00"), Ok((0, 1440)));
        for bad in ["22-7", "24:01-07:00", "10:60-11:00", "09:00-09:00", ""] {
            assert!(hours_of_day(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn a_key_that_would_never_be_checked_is_an_error() {
        let read =
            |json| serde_json::from_str::<PolicyCondition>(json).map_err(|error| error.to_string());
        assert_eq!(read(r#"{"tag": "a"}"#), read(r#"{"tag": ["a"]}"#));
        assert!(read(r#"{"tags": "a"}"#).unwrap_err().contains("unknown field `tags`"));
        assert!(read(r#"{"tag": []}"#).unwrap_err().contains("empty"));
    }
}
