//! Changes in numeric series: those on the timeline, and one in a file.

use lifeworld_core::{Name, Time, Zone};
use lifeworld_formats::{Dialect, Options};
use lifeworld_signals::Quantity;
use lifeworld_signals::lasting::{self, LastingChange};
use lifeworld_signals::routine::days::start_of;
use lifeworld_signals::series::{ChangePoint, Method, change_points};
use lifeworld_signals::stats::rounded;
use lifeworld_signals::timeline::Series;
use lifeworld_signals::wording::possessive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::ChangeRow;
use crate::{Input, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SeriesChanges {
    /// The first row of each new segment, from 0.
    pub change_points: Vec<usize>,
    /// What happened at each.
    pub changes: Vec<SeriesChange>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SeriesChange {
    pub row: usize,
    /// `level`, or `trend`, for which `before` and `after` are changes from one row to the next.
    pub aspect: String,
    pub before: f64,
    pub after: f64,
    pub confidence: f64,
}

/// Where the `value` column of a table changes its level or trend. This needs no world.
pub fn series_changes(file: Input, dialect: &Dialect) -> Result<SeriesChanges> {
    let mut options = Options::new(Zone::UTC, Time::from_micros(0));
    options.dialect = dialect.clone();
    let (values, warnings) = lifeworld_formats::read_series(&file.open()?.1, &options)?;
    let points = change_points(&values, &Method::default());
    let change = |point: &ChangePoint| {
        let (aspect, before, after) = point.summary();
        SeriesChange {
            row: point.index,
            aspect: aspect.into(),
            before,
            after,
            confidence: point.confidence,
        }
    };
    Ok(SeriesChanges {
        change_points: points.iter().map(|point| point.index).collect(),
        changes: points.iter().map(change).collect(),
        warnings: warnings.iter().map(ToString::to_string).collect(),
    })
}

/// The changes in a series' daily values. A trend is per week.
pub(super) fn changes(series: &Series, zone: &Zone) -> Vec<ChangeRow> {
    let row = |change: LastingChange| {
        let LastingChange { is_trend, before: old, after: new, confidence, size } = change;
        let [before, after] =
            [old.value, new.value].map(|it| if is_trend { significant(7.0 * it) } else { it });
        let [from, to] =
            [before, after].map(|value| match Quantity::describe(value, &series.unit) {
                text if !is_trend => text,
                _ if value == 0.0 => "steady".to_owned(),
                text => format!("{}{text} a week", if value > 0.0 { "+" } else { "" }),
            });
        let activity = named(series.measure);
        let name = match series.measure {
            "" => series.entity.to_string(),
            measure => format!("{} {}", possessive(series.entity), measure.replace('_', " ")),
        };
        ChangeRow {
            subject: series.entity.clone(),
            activity: Name::trusted(activity),
            aspect: if is_trend { "trend" } else { "level" }.to_owned(),
            at: start_of(new.days.start, zone),
            until: None,
            scope: None,
            before,
            after,
            description: format!("{name} went from {from} to {to}"),
            before_text: from,
            after_text: to,
            confidence,
            size,
            evidence_from: start_of(old.days.start, zone),
            evidence_to: start_of(new.days.end, zone),
            days_before: old.days.end - old.days.start,
            days_after: new.days.end - new.days.start,
            count_before: old.count,
            count_after: new.count,
        }
    };
    lasting::changes(&series.daily(zone))
        .into_iter()
        .map(row)
        .filter(|it| (it.before - it.after).is_finite())
        .collect()
}

/// Two digits are all that a fitted slope is sure of.
fn significant(slope: f64) -> f64 {
    rounded(slope, (1.0 - slope.abs().log10().floor()).clamp(0.0, 300.0) as i32)
}

/// What a change calls the measure of its series.
pub(super) fn named(measure: &str) -> &str {
    if measure.is_empty() { "value" } else { measure }
}

pub(super) fn is_of_a_series(change: &ChangeRow) -> bool {
    matches!(change.aspect.as_str(), "level" | "trend")
}
