//! The inputs of `rules/time/`.

use lifeworld_core::{Name, Observation, Time, standing};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::feeds::{Demand, Feed};
use lifeworld_kernel::view::View;
use lifeworld_rules::{Datum, Run};
use lifeworld_signals::timeline::{self, Latest, Series};

use super::activities::ActivitiesView;
use super::measure::MeasureView;
use super::measure::{ChangeRow, HabitRow, PairingRow};
use super::readings::ReadingsView;
use super::settings::SettingsView;
use super::states::StatesView;
use crate::Result;

/// How far to either side of now rules see calendars.
const PLANNED_REACH: i64 = 366 * Time::DAY;

/// The stock rules count no feeling, and no turn, for as long as this.
pub(crate) const FEELINGS_REACH: i64 = Time::DAY;

pub(crate) const ACTIVITIES: Feed = Feed { relations: &["activity", "planned"], fill: activities };

pub(crate) const OBSERVATIONS: Feed = Feed {
    relations: &[
        "observation",
        "observation_text",
        "observed_move",
        "observed_surprise",
        "priced",
        "latest_reading",
        "latest_lead",
        "open_total",
        "reading_area",
        "reading_source",
        "measure_word",
    ],
    fill: observations,
};

pub(crate) const MEASUREMENTS: Feed = Feed {
    relations: &[
        "measured_habit",
        "measured_change",
        "measured_change_text",
        "measured_pairing",
        "logged_area",
        "activity_word",
    ],
    fill: measurements,
};

fn span<'a>(who: &'a Name, what: &'a Name, start: Time, end: Time) -> [Datum<'a>; 5] {
    let minutes = end.micros().saturating_sub(start.micros()) as f64 / Time::MINUTE as f64;
    [who.into(), what.into(), start.into(), end.into(), minutes.into()]
}

fn activities(demand: &Demand, run: &mut Run) -> Result<()> {
    if demand.needs("activity") {
        let log = demand.view.activities()?;
        let begun = log.iter().filter(|it| it.start <= demand.at);
        run.insert(
            "activity",
            begun.map(|it| span(&it.subject, &it.activity, it.start, it.end.unwrap_or(it.start))),
        )?;
    }
    if demand.needs("planned") {
        let all =
            demand.view.planned(demand.at.plus(-PLANNED_REACH)..demand.at.plus(PLANNED_REACH))?;
        run.insert(
            "planned",
            all.iter().map(|(name, it)| span(name, &it.title, it.start, it.end)),
        )?;
    }
    Ok(())
}

/// The relations that hold a row for every reading.
const WHOLE_LOG: [&str; 4] =
    ["observation", "observation_text", "observed_move", "observed_surprise"];

/// The entity whose readings `conversation.dl` takes for feelings.
const FELT: &str = "user_state";

fn observations(demand: &Demand, run: &mut Run) -> Result<()> {
    let all = if demand.is_read_only_by(OBSERVATIONS.relations, &["_feeling"]) {
        let (view, mut rows) = (demand.view, Vec::new());
        let merges = view.merges()?;
        for (_, labels) in view.series()?.iter().filter(|it| *canonical(&merges, &it.0.0) == FELT) {
            rows.extend(view.readings(labels, demand.at.plus(-FEELINGS_REACH)..=demand.at)?);
        }
        view.observations_among(standing(rows))?
    } else if WHOLE_LOG.iter().any(|name| demand.needs(name)) {
        demand.view.observations(demand.at)?
    } else {
        demand.view.recent_observations(demand.at)?
    };
    load_observations(demand.view, &all, |name| demand.needs(name), run)
}

pub(super) fn load_observations(
    view: &View,
    all: &[Observation],
    needs: impl Fn(&str) -> bool,
    run: &mut Run,
) -> Result<()> {
    if all.is_empty() {
        return Ok(());
    }
    let (zone, window) = (&view.setup.zone, view.usual_window()?);
    let series = timeline::series(all, zone);
    let points =
        || series.iter().flat_map(|one| (0..one.points.len()).map(move |index| (one, index)));
    if needs("observation") {
        let rows = points().map(|(one, index)| -> [Datum; 5] {
            let [entity, measure, unit, time] = point(one, index);
            [entity, one.points[index].1.into(), unit, time, measure]
        });
        run.insert("observation", rows)?;
    }
    if needs("observed_move") {
        let rows = points().filter_map(|(one, index)| {
            let [entity, measure, unit, time] = point(one, index);
            Some([entity, measure, unit, time, one.at(index, window)?.change()?.into()])
        });
        run.insert("observed_move", rows)?;
    }
    if needs("observed_surprise") {
        let rows = points().filter_map(|(one, index)| {
            let ([entity, measure, unit, time], it) =
                (point(one, index), one.at(index, window)?.surprise());
            let [earlier, as_far] = [it.earlier, it.as_far].map(|count| (count as i64).into());
            Some([entity, measure, unit, time, earlier, it.deviations.into(), as_far])
        });
        run.insert("observed_surprise", rows)?;
    }
    if needs("observation_text") {
        let rows = all.iter().map(|it| -> [Datum; 5] {
            let [ty, source] =
                [&it.observation_type, &it.source].map(|name| name.as_deref().unwrap_or(""));
            [(&it.entity).into(), (&it.value).into(), it.timestamp.into(), ty.into(), source.into()]
        });
        run.insert("observation_text", rows)?;
    }
    let priced = series.iter().filter(|one| one.is_of_prices());
    run.insert(
        "priced",
        priced.map(|one| [one.entity.into(), one.measure.into(), (&one.unit).into()]),
    )?;
    for Latest { measure, seen, series } in timeline::latest(all, window, zone) {
        let (entity, name) = (Datum::from(&seen.entity), Datum::from(measure));
        run.insert(
            "latest_reading",
            [[entity, name, (&seen.value).into(), seen.timestamp.into()]],
        )?;
        run.insert("reading_area", seen.life_area.iter().map(|area| [entity, name, area.into()]))?;
        run.insert("measure_word", words(measure).iter().map(|word| [name, word.into()]))?;
        run.insert("reading_source", seen.source.iter().map(|it| [entity, name, it.into()]))?;
        let Some(one) = series else { continue };
        let Some(last) = one.last(window) else { continue };
        let earlier = Datum::from(last.earlier.len() as i64);
        let lead = |percent: f64| {
            [entity, name, (&one.unit).into(), percent.into(), earlier, last.lead_in_noise().into()]
        };
        run.insert("latest_lead", last.lead().map(lead))?;
        let total = || [entity, name, seen.timestamp.into(), earlier, last.shortfall().into()];
        run.insert("open_total", one.may_end_early(zone).then(total))?;
    }
    Ok(())
}

fn point<'a>(one: &'a Series, index: usize) -> [Datum<'a>; 4] {
    [
        one.entity.into(),
        one.measure.into(),
        (&one.unit).into(),
        one.points[index].0.timestamp.into(),
    ]
}

fn words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase).collect()
}

fn measurements(demand: &Demand, run: &mut Run) -> Result<()> {
    let found = demand.view.measurements()?;
    run.insert("measured_habit", found.habits.iter().map(habit))?;
    run.insert("measured_change", found.changes.iter().map(change))?;
    run.insert("measured_pairing", found.pairings.iter().map(pairing))?;
    let texts =
        found.changes.iter().map(|it| [&change(it)[..4], &[(&it.description).into()]].concat());
    run.insert("measured_change_text", texts)?;
    for it in &found.habits {
        let areas = it.logged_areas.lines();
        run.insert(
            "logged_area",
            areas.map(|area| [(&it.subject).into(), (&it.activity).into(), area.into()]),
        )?;
        let words = words(&it.activity);
        run.insert("activity_word", words.iter().map(|word| [(&it.activity).into(), word.into()]))?;
    }
    Ok(())
}

fn habit(it: &HabitRow) -> [Datum<'_>; 7] {
    [
        (&it.subject).into(),
        (&it.activity).into(),
        (&it.schedule).into(),
        it.stability.into(),
        it.per_week.into(),
        it.days.into(),
        it.last_seen.into(),
    ]
}

fn change(it: &ChangeRow) -> [Datum<'_>; 10] {
    [
        (&it.subject).into(),
        (&it.activity).into(),
        (&it.aspect).into(),
        it.at.into(),
        it.before.into(),
        it.after.into(),
        it.confidence.into(),
        it.days_before.into(),
        it.days_after.into(),
        it.size.into(),
    ]
}

fn pairing(it: &PairingRow) -> [Datum<'_>; 6] {
    let (subject, first, then) = (&it.subject, &it.first, &it.then);
    [subject.into(), (&it.part).into(), first.into(), then.into(), it.days.into(), it.share.into()]
}
