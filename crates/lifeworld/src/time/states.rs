//! The timeline, and each measure's current value and trend.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::ColumnType::{Boolean, Float, Text, Time as Timestamp};
use lifeworld_core::{Digest, EntryKind, Name, Observation, RecordedEntry, Table, Time, standing};
use lifeworld_kernel::view::View;
use lifeworld_rules::Results;
use lifeworld_signals::Quantity;
use lifeworld_signals::timeline::{self, Latest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activities::ActivitiesView;
use super::feeds::load_observations;
use super::readings::ReadingsView;
use super::rows;
use super::settings::SettingsView;
use crate::{Result, World};

pub const TABLES: &[&str] = &["world_timeline", "entity_states"];
const JUDGED: &[&str] = &["measure_trend", "measure_alert", "partial_reading"];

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
    /// It is a price that moved sharply, or a value that is unusual for its series.
    pub alert: bool,
    /// What the value measures, if its type names that, such as `weight`.
    pub measure: Option<String>,
    /// Why the value is not compared with those before it: `partial` for the low total of a day
    /// that may not be over, `unworn` for a day without the device, or `nap`.
    #[serde(default)]
    pub caveat: Option<String>,
}

impl EntityState {
    /// The entity, with the measure if there is one.
    pub fn label(&self) -> String {
        let entity = &self.entity;
        self.measure
            .as_ref()
            .map_or_else(|| entity.clone(), |measure| format!("{entity} ({measure})"))
    }

    /// The caveat, for people.
    pub fn caveat_text(&self) -> Option<&str> {
        self.caveat.as_deref().map(|caveat| match caveat {
            "partial" => "the day may not be complete",
            "unworn" => "device not worn",
            "nap" => "a nap",
            other => other,
        })
    }
}

impl World {
    /// The latest value of each measure, by entity and measure. Observations dated after now are left out.
    pub fn states(&self) -> Result<Vec<EntityState>> {
        self.view()?.states()
    }
}

#[ext(StatesView)]
pub(crate) impl View<'_> {
    fn observations(&self, until: Time) -> Result<Vec<Observation>> {
        let mut all = self.observations_among(standing(self.entries(None)?))?;
        all.retain(|seen| seen.timestamp <= until);
        Ok(all)
    }

    /// Under merged names.
    fn observations_among(
        &self,
        rows: Vec<RecordedEntry<Observation>>,
    ) -> Result<Vec<Observation>> {
        self.renamed(rows, |seen| vec![&mut seen.entity])
    }

    /// The readings that the state of each measure at `until` depends on.
    fn recent_observations(&self, until: Time) -> Result<Vec<Observation>> {
        let (series, mut rows) = (self.series()?, Vec::new());
        if series.is_empty() && !self.ignores_stored() {
            return Ok(Vec::new());
        }
        let window = self.usual_window()?;
        for (_, labels) in series {
            rows.extend(self.last_readings(&labels, until, window + 1)?);
        }
        let all = if self.ignores_stored() {
            self.observations(until)?
        } else {
            self.observations_among(rows)?
        };
        Ok(timeline::recent(&all, window).into_iter().flatten().cloned().collect())
    }

    fn states(&self) -> Result<Vec<EntityState>> {
        let recent = self.recent_observations(self.now)?;
        if recent.is_empty() {
            return Ok(Vec::new());
        }
        let results = self.judge(&recent)?;
        let trends = rows::tuples::<(Name, String, String)>(&results, "measure_trend")?;
        let trends = BTreeMap::from_iter(trends.iter().map(|it| ((&it.0, &*it.1), &*it.2)));
        let alerts = rows::tuples::<(Name, String, Time)>(&results, "measure_alert")?;
        let alerts = BTreeSet::from_iter(alerts.iter().map(|it| (&it.0, &*it.1, it.2)));
        let partial = rows::tuples::<(Name, String, Time)>(&results, "partial_reading")?;
        let partial = BTreeSet::from_iter(partial.iter().map(|it| (&it.0, &*it.1, it.2)));
        let (window, mut states) = (self.usual_window()?, Vec::new());
        for Latest { measure, seen, series } in timeline::latest(&recent, window, &self.setup.zone)
        {
            let reading = (&seen.entity, measure, seen.timestamp);
            let aside = series.as_ref().and_then(|it| *it.asides.last()?);
            let caveat =
                aside.map(|it| it.name()).or(partial.contains(&reading).then_some("partial"));
            let trend = trends.get(&(&seen.entity, measure)).copied().unwrap_or("unknown");
            states.push(EntityState {
                entity: seen.entity.to_string(),
                current_value: seen.value.clone(),
                trend: trend.to_owned(),
                change_pct: series
                    .filter(|_| caveat.is_none())
                    .and_then(|it| it.last(window)?.change()),
                measure: (!measure.is_empty()).then(|| measure.to_owned()),
                updated_at: seen.timestamp,
                alert: alerts.contains(&reading),
                caveat: caveat.map(str::to_owned),
            });
        }
        Ok(states)
    }

    /// The stock rules need only the recent readings. A user's may read anything.
    fn judge(&self, recent: &[Observation]) -> Result<Results<'_>> {
        if !self.setup.installed.is_empty() {
            return self.evaluate(self.now, JUDGED);
        }
        let program = self.setup.pack()?.over_stored_beliefs();
        let wanted =
            Vec::from_iter(JUDGED.iter().filter_map(|name| program.library_relation(name)));
        let mut run =
            self.inputs_except(program, self.now, &wanted, super::OBSERVATIONS.relations)?;
        load_observations(self, recent, |_| true, &mut run)?;
        Ok(run.evaluate(&wanted)?)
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
            ("measure", Text),
            ("life_area", Text),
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
            Some(timeline::measure(seen)).filter(|it| !it.is_empty()).into(),
            seen.life_area.as_ref().into(),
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
