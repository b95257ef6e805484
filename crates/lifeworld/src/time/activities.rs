//! What was done, and what calendars intend.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use easy_ext::ext;
use lifeworld_core::ColumnType::{Float, Text, Time as Timestamp};
use lifeworld_core::{EntryKind, Name, Order as _, RecordedEntry, Table, Time, standing};
use lifeworld_formats::calendar::{self, CalendarEntry, Occurrence};
use lifeworld_formats::{Batch, quoted};
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::readings::ReadingsView;
use crate::{Error, Result, World};

/// How many occurrences calendars may have in one window.
const MOST_PLANNED: usize = 1_000_000;
const WEEK: i64 = 7 * Time::DAY;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ActivitiesQuery {
    /// The start of the window. By default, a week before its end or before now.
    pub from: Option<String>,
    /// Its end, which is excluded. By default, a week after its start or after now.
    pub to: Option<String>,
    /// Only this person's, or this calendar's.
    pub subject: Option<String>,
}

setters!(ActivitiesQuery { ; some from: String, to: String, subject: String });

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Activity {
    /// The person, or the calendar's name.
    pub subject: String,
    pub activity: String,
    pub start: Time,
    pub end: Option<Time>,
    pub place: Option<String>,
    pub kind: ActivityKind,
    pub all_day: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ActivityKind {
    /// From a log.
    Observed,
    /// From a calendar, which does not say that it happened.
    Planned,
}

impl World {
    /// Those that overlap a window, by their start.
    pub fn activities(&self, query: &ActivitiesQuery) -> Result<Vec<Activity>> {
        let view = self.view()?;
        let from = view.setup.time("from", query.from.as_deref())?;
        let to = view.setup.time("to", query.to.as_deref())?;
        let window = from.unwrap_or(to.unwrap_or(view.now).plus(-WEEK))
            ..to.unwrap_or(from.unwrap_or(view.now).plus(WEEK));
        if window.end < window.start {
            return Err(Error::field(
                "to",
                query.to.as_deref().unwrap_or(""),
                "it is before `from`",
            ));
        }
        let overlaps = |done: &lifeworld_core::Activity| {
            done.start < window.end
                && (done.start >= window.start || done.end.is_some_and(|end| end > window.start))
        };
        let near = view.activities_among(view.activities_near(&window)?)?;
        let observed = near.into_iter().filter(overlaps).map(|done| Activity {
            subject: done.subject.to_string(),
            activity: done.activity.to_string(),
            start: done.start,
            end: done.end,
            place: done.place.as_ref().map(Name::to_string),
            kind: ActivityKind::Observed,
            all_day: false,
        });
        let planned = view.planned(window.clone())?.into_iter().map(|(calendar, it)| Activity {
            subject: calendar.to_string(),
            activity: it.title.to_string(),
            start: it.start,
            end: it.end.bounded(),
            place: it.place.as_ref().map(Name::to_string),
            kind: ActivityKind::Planned,
            all_day: it.all_day,
        });
        let subject = view.subject(query.subject.as_deref())?;
        let is_wanted = |it: &Activity| subject.as_ref().is_none_or(|name| *name == &*it.subject);
        let mut all: Vec<_> = observed.chain(planned).filter(is_wanted).collect();
        all.order_by(|a, b| (a.start, a).cmp(&(b.start, b)));
        Ok(all)
    }
}

#[ext(ActivitiesView)]
pub(crate) impl View<'_> {
    /// A request's `subject`, by the name that stands for it.
    fn subject(&self, text: Option<&str>) -> Result<Option<Name>> {
        let Some(text) = text else { return Ok(None) };
        let name = view::name("subject", text)?;
        Ok(Some(self.merges()?.remove(&name).unwrap_or(name)))
    }

    /// The entries of `rows`, with each of their `names` replaced by the one that stands for it.
    fn renamed<T>(
        &self,
        rows: Vec<RecordedEntry<T>>,
        names: impl Fn(&mut T) -> Vec<&mut Name>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::from_iter(rows.into_iter().map(|stored| stored.entry));
        if all.is_empty() {
            return Ok(all);
        }
        let merges = self.merges()?;
        for name in all.iter_mut().flat_map(names) {
            if let Some(into) = merges.get(name) {
                name.clone_from(into);
            }
        }
        Ok(all)
    }

    fn activities(&self) -> Result<Vec<lifeworld_core::Activity>> {
        self.activities_among(self.entries(None)?)
    }

    /// Those of `rows` that stand, under merged names.
    fn activities_among(
        &self,
        rows: Vec<RecordedEntry<lifeworld_core::Activity>>,
    ) -> Result<Vec<lifeworld_core::Activity>> {
        self.renamed(standing(rows), |done| vec![&mut done.subject, &mut done.activity])
    }

    /// What overlaps `window`, each with its calendar's name.
    fn planned(&self, window: Range<Time>) -> Result<Vec<(Name, Occurrence)>> {
        let (entries, mut all) = (self.calendar_entries()?, Vec::new());
        let merges = if entries.is_empty() { BTreeMap::new() } else { self.merges()? };
        // A meeting can be in two calendars of one name.
        let mut listed = BTreeSet::new();
        for entry in entries {
            let found = entry.occurrences(window.clone(), &self.setup.zone).ok();
            let Some(found) = found.filter(|found| all.len() + found.len() <= MOST_PLANNED) else {
                let calendar = quoted(&entry.subject);
                return Err(Error::input(format!(
                    "the calendar {calendar} has too many occurrences in this window; ask for a shorter one"
                )));
            };
            let name = merges.get(&entry.subject).unwrap_or(&entry.subject);
            let is_new =
                |it: &Occurrence| listed.insert((name.clone(), entry.uid.clone(), it.clone()));
            all.extend(
                found.into_iter().filter(is_new).map(|occurrence| (name.clone(), occurrence)),
            );
        }
        Ok(all)
    }
}

#[ext]
impl View<'_> {
    /// The latest version of each event or series.
    fn calendar_entries(&self) -> Result<Vec<CalendarEntry>> {
        let all = self.entries::<CalendarEntry>(None)?.into_iter();
        let latest: BTreeMap<_, _> = all.map(|it| (it.entry.envelope().key, it.entry)).collect();
        Ok(latest.into_values().collect())
    }
}

/// What was done, as it stands after corrections.
pub fn table(log: &[lifeworld_core::Activity]) -> Table {
    let columns = [
        ("subject", Text),
        ("activity", Text),
        ("started_at", Timestamp),
        ("ended_at", Timestamp),
        ("minutes", Float),
        ("place", Text),
        ("source", Text),
        ("life_area", Text),
    ];
    let mut table = Table::new("activities", &columns);
    for done in log {
        let minutes = |end: Time| (end.micros() - done.start.micros()) as f64 / Time::MINUTE as f64;
        table.push([
            (&done.subject).into(),
            (&done.activity).into(),
            done.start.into(),
            done.end.into(),
            done.end.map(minutes).into(),
            done.place.as_ref().into(),
            done.source.as_ref().into(),
            done.life_area.as_ref().into(),
        ]);
    }
    table.sort();
    table
}

/// Makes what was read from a calendar an update of what the ledger holds of it.
/// Returns how many events are cancelled.
pub(crate) fn reconcile_calendars(writer: &mut Writer, batch: &mut Batch) -> Result<usize> {
    if !calendar::has_export(batch) {
        return Ok(0);
    }
    calendar::reconcile(batch, &writer.view()?.calendar_entries()?).map_err(Error::input)
}
