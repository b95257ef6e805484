//! Mining the ledger for habits and changes, and keeping the measurements for rules to judge.

use std::collections::BTreeSet;

use easy_ext::ext;
use lifeworld_core::ColumnType::{Float, Integer, Text, Time as Timestamp};
use lifeworld_core::{Activity, EntryKind, Name, Observation, Table, Time, Zone, standing};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::view::{View, decode};
use lifeworld_signals::routine::{self, Aspect, Change, Habit};
use lifeworld_signals::wording::possessive;
use lifeworld_signals::{timeline, tracker};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::activities::ActivitiesView;
use super::readings::ReadingsView;
use super::settings::SettingsView;
use super::states::StatesView;
use super::{rows, series};
use crate::Result;

pub const TABLES: &[&str] = &[
    "measured_habits",
    "measured_changes",
    "measured_pairings",
    "wm_routine_timelines",
    "measured_until",
];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Measurements {
    pub habits: Vec<HabitRow>,
    pub changes: Vec<ChangeRow>,
    pub pairings: Vec<PairingRow>,
    pub phases: Vec<PhaseRow>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct HabitRow {
    pub subject: Name,
    pub activity: Name,
    pub schedule: String,
    pub stability: f64,
    pub per_week: f64,
    pub days: i64,
    pub occurrences: usize,
    pub first_seen: Time,
    pub last_seen: Time,
    pub place: Option<Name>,
    /// The life areas that its entries name, one a line.
    pub logged_areas: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ChangeRow {
    pub subject: Name,
    pub activity: Name,
    pub aspect: String,
    pub at: Time,
    pub until: Option<Time>,
    pub scope: Option<String>,
    pub before: f64,
    pub after: f64,
    pub before_text: String,
    pub after_text: String,
    pub description: String,
    pub confidence: f64,
    /// For a series, in units of its noise. For a habit, how many times as large it once looked.
    pub size: f64,
    pub evidence_from: Time,
    pub evidence_to: Time,
    pub days_before: i64,
    pub days_after: i64,
    pub count_before: usize,
    pub count_after: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PairingRow {
    pub subject: Name,
    pub part: String,
    pub first: Name,
    pub then: Name,
    pub days: i64,
    pub share: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct PhaseRow {
    pub subject: Name,
    pub activity: Name,
    pub valid_from: Time,
    pub valid_to: Time,
    pub schedule: Option<String>,
    pub occurrences: usize,
}

/// How much of the logs the stored measurements are of.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Until {
    /// The number of the last one.
    pub entry: i64,
    pub at: Time,
}

impl Until {
    /// None before the first consolidation.
    pub(super) fn stored(view: &View) -> Result<Option<Self>> {
        let table = view.unmasked_ledger().table(TABLES[4])?;
        Ok(table.as_ref().map(rows::structs).transpose()?.and_then(|mut it| it.pop()))
    }
}

#[ext(MeasureView)]
pub(crate) impl View<'_> {
    /// As of the last consolidation, or made now if there was none.
    fn measurements(&self) -> Result<Measurements> {
        let work = || stored(self)?.map_or_else(|| measure(self).map(|it| it.0), Ok);
        Ok(Measurements::clone(&*self.once(work)?))
    }
}

/// What something hidden went into is measured again, from the logs as they then were. So a role
/// cannot tell which parts those are.
fn stored(view: &View) -> Result<Option<Measurements>> {
    if view.known_at.is_some() || view.up_to_write.is_some() {
        return Ok(None);
    }
    let tables = TABLES.iter().filter_map(|name| view.unmasked_ledger().table(name).transpose());
    let [habits, changes, pairings, phases, until] = &tables.collect::<Result<Vec<_>, _>>()?[..]
    else {
        return Ok(None);
    };
    let Some(until) = rows::structs::<Until>(until)?.pop() else { return Ok(None) };
    if let Some(own) = super::measured_for_roles::stored(view, until)? {
        return Ok(Some(own));
    }
    let mut found = Measurements {
        habits: rows::structs(habits)?,
        changes: rows::structs(changes)?,
        pairings: rows::structs(pairings)?,
        phases: rows::structs(phases)?,
    };
    let redoes_all = view.ignores_stored() || view.hides_names()?;
    let mut of_series =
        Vec::from_iter(found.changes.extract_if(.., |it| series::is_of_a_series(it)));
    // One person's habits are told from how much everyone logged.
    if redoes_all || !view.hidden_samples(Activity::KIND)?.is_empty() {
        let mut log = view.entries::<Activity>(None)?;
        log.retain(|it| it.sequence <= until.entry);
        found = habits_in(&view.activities_among(log)?, view, until.at)?;
    }

    let (merges, mut hidden) = (view.merges()?, BTreeSet::new());
    for sample in view.hidden_samples(Observation::KIND)? {
        let seen = decode::<Observation>(sample)?.entry;
        hidden.insert((
            canonical(&merges, &seen.entity).clone(),
            timeline::measure(&seen).to_owned(),
        ));
    }
    // An entity's steps and sleep tell which readings of its other series count.
    let is_redone = |entity: &Name, measure: &str| {
        let mut own = hidden.iter().filter(|it| it.0 == *entity).map(|it| series::named(&it.1));
        redoes_all || own.any(|it| it == measure || tracker::tells_of_others(it))
    };
    if redoes_all || !hidden.is_empty() {
        let mut all = view.series()?;
        all.iter_mut().for_each(|((entity, _), _)| *entity = canonical(&merges, entity).clone());
        let redone = all.iter().map(|it| &it.0).filter(|it| is_redone(&it.0, series::named(&it.1)));
        let (entities, mut rows) = (BTreeSet::from_iter(redone.map(|it| &it.0)), Vec::new());
        for ((entity, measure), labels) in all.iter().filter(|it| entities.contains(&it.0.0)) {
            if is_redone(entity, series::named(measure)) || tracker::tells_of_others(measure) {
                rows.extend(view.readings(labels, Time::BEGINNING..=until.at)?);
            }
        }
        rows.retain(|it| it.sequence <= until.entry);
        let again = changes_in(&view.observations_among(standing(rows))?, &view.setup.zone);
        of_series.retain(|it| !is_redone(&it.subject, &it.activity));
        of_series.extend(again.into_iter().filter(|it| is_redone(&it.subject, &it.activity)));
    }
    found.changes.extend(of_series);
    Ok(Some(found))
}

fn measure(view: &View) -> Result<(Measurements, Until)> {
    let (log, observations) = (view.activities()?, view.observations(view.now)?);
    let mut found = habits_in(&log, view, view.now)?;
    found.changes.extend(changes_in(&observations, &view.setup.zone));

    // From the logs alone, so that it stays the same while they do.
    let times = log.iter().map(|it| it.start).chain(observations.iter().map(|it| it.timestamp));
    let at = times.filter(|&it| it <= view.now).max().unwrap_or(Time::from_micros(0));
    let mut entry = 0;
    for kind in [Activity::KIND, Observation::KIND] {
        let [_, last, _] = view.unmasked_ledger().tally_entries(kind, view.now)?;
        entry = last.max(entry);
    }
    Ok((found, Until { entry, at }))
}

fn habits_in(log: &[Activity], view: &View, now: Time) -> Result<Measurements> {
    if log.is_empty() {
        return Ok(Measurements::default());
    }
    let mined = routine::mine(log, &view.setup.zone, now, view.group_minutes()?);
    let areas: BTreeSet<_> = log
        .iter()
        .filter_map(|it| Some((&it.subject, &it.activity, it.life_area.as_deref()?)))
        .collect();

    let mut found = Measurements::default();
    for habit in &mined.habits {
        let (subject, activity) = (&habit.subject, &habit.activity);
        let own = areas
            .range((subject, activity, "")..)
            .take_while(|it| (it.0, it.1) == (subject, activity));
        found.habits.push(HabitRow {
            subject: subject.clone(),
            activity: activity.clone(),
            schedule: habit.schedule.to_string(),
            stability: habit.schedule.stability,
            per_week: habit.schedule.per_week,
            days: habit.days as i64,
            occurrences: habit.occurrences,
            first_seen: habit.first_seen,
            last_seen: habit.last_seen,
            place: habit.place.clone(),
            logged_areas: own.map(|it| it.2).collect::<Vec<_>>().join("\n"),
        });
        found.changes.extend(habit.changes.iter().map(|change| change_row(habit, change)));
        found.phases.extend(habit.phases.iter().map(|phase| PhaseRow {
            subject: subject.clone(),
            activity: activity.clone(),
            valid_from: phase.from,
            valid_to: phase.to,
            schedule: phase.schedule.as_ref().map(ToString::to_string),
            occurrences: phase.occurrences,
        }));
    }
    found.pairings.extend(mined.pairings.into_iter().map(|it| PairingRow {
        subject: it.subject,
        part: it.part.to_owned(),
        first: it.first,
        then: it.then,
        days: it.days as i64,
        share: it.share,
    }));
    Ok(found)
}

fn changes_in(observations: &[Observation], zone: &Zone) -> Vec<ChangeRow> {
    let all = timeline::series(observations, zone);
    all.par_iter().flat_map_iter(|one| series::changes(one, zone)).collect()
}

fn change_row(habit: &Habit, change: &Change) -> ChangeRow {
    let (before, after) = (&change.before, &change.after);
    let [from, to] = [before, after].map(|side| change.aspect.describe(side.value));
    let slowly = if change.until.is_some() { "gradually " } else { "" };
    let happened = match change.aspect {
        Aspect::Time => format!("{slowly}moved from {from} to {to}"),
        Aspect::Duration | Aspect::Frequency => format!("{slowly}went from {from} to {to}"),
        Aspect::Started => format!("started ({to})"),
        Aspect::Stopped => "stopped".to_owned(),
    };
    let scope = change.scope.as_ref().map_or_else(String::new, |scope| format!(" ({scope})"));
    ChangeRow {
        subject: habit.subject.clone(),
        activity: habit.activity.clone(),
        aspect: change.aspect.name().to_owned(),
        at: change.at,
        until: change.until,
        scope: change.scope.clone(),
        before: before.value,
        after: after.value,
        before_text: from,
        after_text: to,
        description: format!("{} {}{scope} {happened}", possessive(&habit.subject), habit.activity),
        confidence: change.confidence,
        size: change.peak,
        evidence_from: before.from,
        evidence_to: after.to,
        days_before: before.days,
        days_after: after.days,
        count_before: before.occurrences,
        count_after: after.occurrences,
    }
}

pub fn tables(view: &View) -> Result<Vec<Table>> {
    let (found, until) = measure(view)?;
    let habits = [
        ("subject", Text),
        ("activity", Text),
        ("schedule", Text),
        ("stability", Float),
        ("per_week", Float),
        ("days", Integer),
        ("occurrences", Integer),
        ("first_seen", Timestamp),
        ("last_seen", Timestamp),
        ("place", Text),
        ("logged_areas", Text),
    ];
    let changes = [
        ("subject", Text),
        ("activity", Text),
        ("aspect", Text),
        ("at", Timestamp),
        ("until", Timestamp),
        ("scope", Text),
        ("before", Float),
        ("after", Float),
        ("before_text", Text),
        ("after_text", Text),
        ("description", Text),
        ("confidence", Float),
        ("size", Float),
        ("evidence_from", Timestamp),
        ("evidence_to", Timestamp),
        ("days_before", Integer),
        ("days_after", Integer),
        ("count_before", Integer),
        ("count_after", Integer),
    ];
    let pairings = [
        ("subject", Text),
        ("part", Text),
        ("first", Text),
        ("then", Text),
        ("days", Integer),
        ("share", Float),
    ];
    let phases = [
        ("subject", Text),
        ("activity", Text),
        ("valid_from", Timestamp),
        ("valid_to", Timestamp),
        ("schedule", Text),
        ("occurrences", Integer),
    ];
    Ok(vec![
        rows::table(TABLES[0], &habits, &found.habits)?,
        rows::table(TABLES[1], &changes, &found.changes)?,
        rows::table(TABLES[2], &pairings, &found.pairings)?,
        rows::table(TABLES[3], &phases, &found.phases)?,
        rows::table(TABLES[4], &[("entry", Integer), ("at", Timestamp)], &[until])?,
    ])
}
