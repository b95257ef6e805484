//! Asking how tastes have moved.

use std::cmp::Reverse;

use lifeworld_core::{Order as _, Time};
use lifeworld_kernel::conclude::read;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AssistantView;
use super::within;
use crate::{Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct PreferencesQuery {
    /// Only this person's.
    pub user_id: Option<String>,
    /// How far back to look. 90, by default.
    pub days: Option<u32>,
}

setters!(PreferencesQuery { ; some user_id: String, days: u32 });

/// A taste that held at some time in the days that were asked about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PreferenceTrend {
    pub subject: String,
    pub predicate: String,
    pub object: String,
    /// `new`, `reversed`, `dropped`, `strengthening`, `fading` or `steady`.
    pub trend: String,
    /// When it came or went.
    pub at: Option<Time>,
    /// How often it was claimed in those days.
    pub mentions: usize,
    /// And in as many days before them.
    pub earlier_mentions: usize,
}

impl World {
    /// The latest shifts first, and what is steady last.
    pub fn preference_trends(&self, query: &PreferencesQuery) -> Result<Vec<PreferenceTrend>> {
        let view = self.view()?;
        let user = query.user_id.as_deref().map(|text| view.user(text)).transpose()?;
        query.days.map(|days| within("days", days.into(), 1.0..=36_500.0)).transpose()?;
        let results = view.conclude_with(view.now, &["preference_trend"], |run| {
            let length = query.days.map(|days| [(i64::from(days) * Time::DAY).into()]);
            Ok(run.insert("_asked_stretch", length)?)
        })?;
        let mut trends = read(&results, "preference_trend", |row| PreferenceTrend {
            subject: row.text(0),
            predicate: row.text(1),
            object: row.text(2),
            trend: row.text(3),
            at: row.time(4),
            mentions: row.count(5),
            earlier_mentions: row.count(6),
        })?;
        trends.retain(|it| user.as_ref().is_none_or(|user| it.subject == **user));
        trends.order_by_key(|it| (Reverse(it.at), it.trend == "steady"));
        Ok(trends)
    }
}
