//! The timeline, and each entity's current value and trend.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::ColumnType::{Boolean, Float, Text, Time as Timestamp};
use lifeworld_core::{Digest, EntryKind, Name, Observation, Table, Time};
use lifeworld_kernel::view::View;
use lifeworld_signals::Quantity;
use lifeworld_signals::timeline::{self, Series};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activities::ActivitiesView;
use super::rows;
use crate::{Result, World};

pub const TABLES: &[&str] = &["world_timeline", "entity_states"];
const JUDGED: &[&str] = &["trend", "alert"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EntityState {
    pub entity: String,
    /// The latest value, as written.
    pub current_value: String,
    /// `rising`, `falling`, `stable` or `unknown`, against the mean of the three values before it.
    pub trend: String,
    /// The percentage by which it differs from the value before it.
    pub change_pct: Option<f64>,
    /// When it was observed.
    pub updated_at: Time,
    /// That change is large enough to raise an alert.
    pub alert: bool,
    /// What the value measures, if its type names that, such as `weight`.
    pub measure: Option<String>,
}

impl EntityState {
    /// The entity, with the measure if there is one.
    pub fn label(&self) -> String {
        let entity = &self.entity;
        self.measure
            .as_ref()
            .map_or_else(|| entity.clone(), |measure| format!("{entity} ({measure})"))
    }
}

impl World {
    /// Each observed entity's latest value, by name. Observations dated after now are left out.
    pub fn states(&self) -> Result<Vec<EntityState>> {
        self.view()?.states()
    }
}

/// An entity's latest observation and, if that is a number, the series that it ends.
pub(super) type Latest<'a> = (&'a Observation, Option<&'a Series<'a>>);

pub(super) fn latest<'a>(all: &'a [Observation], series: &'a [Series<'a>]) -> Vec<Latest<'a>> {
    let by_entity = timeline::in_order(all).into_iter().map(|it| (&it.entity, (it, None)));
    let mut latest: BTreeMap<&Name, Latest> = by_entity.collect();
    for one in series {
        let ends_with = |it: &&mut Latest| one.points.last().is_some_and(|last| last.0 == it.0);
        if let Some(found) = latest.get_mut(one.entity).filter(ends_with) {
            found.1 = Some(one);
        }
    }
    latest.into_values().collect()
}

#[ext(StatesView)]
pub(crate) impl View<'_> {
    fn observations(&self, until: Time) -> Result<Vec<Observation>> {
        let mut all = self.renamed(|seen: &mut Observation| vec![&mut seen.entity])?;
        all.retain(|seen| seen.timestamp <= until);
        Ok(all)
    }

    fn states(&self) -> Result<Vec<EntityState>> {
        let all = self.observations(self.now)?;
        if all.is_empty() {
            return Ok(Vec::new());
        }
        let results = self.evaluate(self.now, JUDGED)?;
        let trends: BTreeMap<String, String> =
            rows::tuples(&results, "trend")?.into_iter().collect();
        let alerts = rows::tuples::<(Name, Time, f64)>(&results, "alert")?;
        let alerts: BTreeSet<_> = alerts.iter().map(|it| (&it.0, it.1, it.2.to_bits())).collect();
        let state = |(seen, series): Latest| {
            let change = series.and_then(|series| series.change(series.points.len() - 1));
            EntityState {
                entity: seen.entity.to_string(),
                current_value: seen.value.clone(),
                trend: trends.get(seen.entity.as_str()).map_or("unknown", |trend| trend).to_owned(),
                change_pct: change,
                measure: series.map(|it| it.measure.to_owned()).filter(|it| !it.is_empty()),
                updated_at: seen.timestamp,
                alert: change.is_some_and(|it| {
                    alerts.contains(&(&seen.entity, seen.timestamp, it.to_bits()))
                }),
            }
        };
        Ok(latest(&all, &timeline::series(&all)).into_iter().map(state).collect())
    }
}

pub fn inputs(view: &View) -> Result<Option<Digest>> {
    let is_known = view.follows_from(JUDGED, &super::OBSERVATIONS)?;
    is_known.then(|| view.digest_of_entries(&[Observation::KIND])).transpose()
}

pub fn tables(view: &View) -> Result<Vec<Table>> {
    let mut history = Table::new(
        "world_timeline",
        &[
            ("entity", Text),
            ("value", Text),
            ("observation_type", Text),
            ("source", Text),
            ("timestamp", Timestamp),
            ("number", Float),
            ("unit", Text),
        ],
    );
    for seen in timeline::in_order(&view.observations(Time::FOREVER)?) {
        let quantity = Quantity::parse(&seen.value);
        history.push([
            (&seen.entity).into(),
            seen.value.as_str().into(),
            seen.observation_type.as_ref().into(),
            seen.source.as_ref().into(),
            seen.timestamp.into(),
            quantity.as_ref().map(|it| it.value).into(),
            quantity.map(|it| it.unit).into(),
        ]);
    }
    let columns = [
        ("entity", Text),
        ("current_value", Text),
        ("trend", Text),
        ("change_pct", Float),
        ("updated_at", Timestamp),
        ("alert", Boolean),
        ("measure", Text),
    ];
    Ok(vec![history, rows::table("entity_states", &columns, &view.states()?)?])
}
