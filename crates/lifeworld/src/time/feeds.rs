//! The inputs of `rules/time/`.

use lifeworld_core::{Name, Time};
use lifeworld_kernel::feeds::{Demand, Feed};
use lifeworld_rules::{Datum, Run};
use lifeworld_signals::timeline;

use super::activities::ActivitiesView;
use super::measure::MeasureView;
use super::measure::{ChangeRow, HabitRow, PairingRow};
use super::states::StatesView;
use super::states::latest;
use crate::Result;

/// How far to either side of now rules see calendars.
const PLANNED_REACH: i64 = 366 * Time::DAY;

pub(crate) const ACTIVITIES: Feed = Feed { relations: &["activity", "planned"], fill: activities };

pub(crate) const OBSERVATIONS: Feed = Feed {
    relations: &[
        "observation",
        "observation_text",
        "observed_move",
        "latest_observation",
        "latest_lead",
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

fn observations(demand: &Demand, run: &mut Run) -> Result<()> {
    let all = demand.view.observations(demand.at)?;
    let series = timeline::series(&all);
    let points =
        || series.iter().flat_map(|one| (0..one.points.len()).map(move |index| (one, index)));
    if demand.needs("observation") {
        let rows = points().map(|(one, index)| -> [Datum; 5] {
            let (seen, value) = one.points[index];
            [
                one.entity.into(),
                value.into(),
                (&one.unit).into(),
                seen.timestamp.into(),
                one.measure.into(),
            ]
        });
        run.insert("observation", rows)?;
    }
    if demand.needs("observed_move") {
        let rows = points().filter_map(|(one, index)| -> Option<[Datum; 5]> {
            let (time, percent) = (one.points[index].0.timestamp, one.change(index)?);
            Some([
                one.entity.into(),
                one.measure.into(),
                (&one.unit).into(),
                time.into(),
                percent.into(),
            ])
        });
        run.insert("observed_move", rows)?;
    }
    if demand.needs("observation_text") {
        let rows = all.iter().map(|it| -> [Datum; 5] {
            let [ty, source] =
                [&it.observation_type, &it.source].map(|name| name.as_deref().unwrap_or(""));
            [(&it.entity).into(), (&it.value).into(), it.timestamp.into(), ty.into(), source.into()]
        });
        run.insert("observation_text", rows)?;
    }
    let latest = latest(&all, &series);
    let rows =
        latest.iter().map(|(it, _)| [(&it.entity).into(), (&it.value).into(), it.timestamp.into()]);
    run.insert("latest_observation", rows)?;
    let leads = latest
        .iter()
        .filter_map(|it| it.1)
        .filter_map(|one| Some([one.entity.into(), one.lead(one.points.len() - 1)?.into()]));
    Ok(run.insert("latest_lead", leads)?)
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
        let name = it.activity.to_lowercase();
        let words = name.split(|letter: char| !letter.is_alphanumeric());
        run.insert("activity_word", words.map(|word| [(&it.activity).into(), word.into()]))?;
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
