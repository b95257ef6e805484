//! The habits that rules accept as routines.

use std::collections::BTreeMap;

use easy_ext::ext;
use lifeworld_core::ColumnType::{Float, Integer, Text, Time as Timestamp};
use lifeworld_core::{Name, Table, Time};
use lifeworld_kernel::view::{self, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activities::ActivitiesView;
use super::measure::MeasureView;
use super::rows;
use crate::{Result, World};

/// Narrows routines, or drift.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RoutinesQuery {
    /// Only this person's, by any of their names.
    pub subject: Option<String>,
    /// Only this activity, in any case.
    pub activity: Option<String>,
}

setters!(RoutinesQuery { ; some subject: String, activity: String });

impl RoutinesQuery {
    /// A test of a subject and an activity.
    pub(super) fn matcher(&self, view: &View) -> Result<impl Fn(&str, &str) -> bool + use<>> {
        let subject = view.subject(self.subject.as_deref())?;
        let activity =
            self.activity.as_deref().map(|text| view::name("activity", text)).transpose()?;
        Ok(move |who: &str, what: &str| {
            subject.as_ref().is_none_or(|subject| *subject == who)
                && activity.as_ref().is_none_or(|it| it.to_lowercase() == what.to_lowercase())
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Routine {
    /// `subject/activity`.
    pub routine_id: String,
    pub subject: String,
    pub activity: String,
    /// As it was last kept, such as `Mon, Wed, Fri around 07:00, 40 min`.
    pub schedule: String,
    /// From 0 to 1: how well its days and times are kept.
    pub stability: f64,
    /// `active`, `stopped`, or `unlogged` if nothing shows whether it goes on.
    pub status: String,
    pub per_week: f64,
    pub occurrences: usize,
    pub first_seen: Time,
    pub last_seen: Time,
    pub place: Option<String>,
    pub life_areas: Vec<String>,
    /// The groups of habits that it goes together with, such as `ada/morning`.
    pub part_of: Vec<String>,
    /// Oldest first.
    pub timeline: Vec<RoutinePhase>,
}

/// The time between two changes of a routine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RoutinePhase {
    pub from: Time,
    pub to: Time,
    /// None while it was not kept.
    pub schedule: Option<String>,
    pub occurrences: usize,
}

impl World {
    /// By subject and activity, as of the last consolidation.
    pub fn routines(&self, query: &RoutinesQuery) -> Result<Vec<Routine>> {
        let view = self.view()?;
        let (matches, mut all) = (query.matcher(&view)?, view.routines()?);
        all.retain(|routine| matches(&routine.subject, &routine.activity));
        Ok(all)
    }
}

fn by_habit<T>(rows: impl IntoIterator<Item = (Name, Name, T)>) -> BTreeMap<(Name, Name), Vec<T>> {
    let mut groups: BTreeMap<_, Vec<T>> = BTreeMap::new();
    for (subject, activity, value) in rows {
        groups.entry((subject, activity)).or_default().push(value);
    }
    groups
}

#[ext(RoutinesView)]
pub(crate) impl View<'_> {
    fn routines(&self) -> Result<Vec<Routine>> {
        let found = self.measurements()?;
        if found.habits.is_empty() {
            return Ok(Vec::new());
        }
        let results =
            self.evaluate(self.now, &["routine_status", "routine_area", "routine_group"])?;
        let mut statuses = by_habit(rows::tuples(&results, "routine_status")?);
        let mut areas = by_habit(rows::tuples(&results, "routine_area")?);
        let groups = rows::tuples(&results, "routine_group")?.into_iter();
        let mut groups = by_habit(groups.map(|(id, subject, activity)| (subject, activity, id)));
        let mut phases = by_habit(found.phases.into_iter().map(|it| {
            let (from, to, occurrences) = (it.valid_from, it.valid_to, it.occurrences);
            (it.subject, it.activity, RoutinePhase { from, to, schedule: it.schedule, occurrences })
        }));
        let routines = found.habits.into_iter().filter_map(|habit| {
            let key = (habit.subject, habit.activity);
            Some(Routine {
                status: statuses.remove(&key)?.pop()?,
                routine_id: format!("{}/{}", key.0, key.1),
                subject: key.0.to_string(),
                activity: key.1.to_string(),
                schedule: habit.schedule,
                stability: habit.stability,
                per_week: habit.per_week,
                occurrences: habit.occurrences,
                first_seen: habit.first_seen,
                last_seen: habit.last_seen,
                place: habit.place.as_ref().map(Name::to_string),
                life_areas: areas.remove(&key).unwrap_or_default(),
                part_of: groups.remove(&key).unwrap_or_default(),
                timeline: phases.remove(&key).unwrap_or_default(),
            })
        });
        Ok(routines.collect())
    }
}

pub fn tables(view: &View) -> Result<Vec<Table>> {
    let routines = view.routines()?;
    let mut groups = Table::new("wm_routine_groups", &[("group_id", Text), ("routine_id", Text)]);
    for routine in &routines {
        for group in &routine.part_of {
            groups.push([group.as_str().into(), routine.routine_id.as_str().into()]);
        }
    }
    let columns = [
        ("routine_id", Text),
        ("subject", Text),
        ("activity", Text),
        ("schedule", Text),
        ("stability", Float),
        ("status", Text),
        ("per_week", Float),
        ("occurrences", Integer),
        ("first_seen", Timestamp),
        ("last_seen", Timestamp),
        ("place", Text),
        ("life_areas", Text),
    ];
    Ok(vec![rows::table("wm_routines", &columns, &routines)?, groups])
}
