//! Reading parts of the logs: the end of each series, one series, or the activities in a window.

use std::collections::{BTreeSet, HashSet};
use std::ops::{Range, RangeInclusive};

use easy_ext::ext;
use lifeworld_core::{
    Activity, EntryKind, Name, Observation, Order as _, RecordedEntry, Time, standing,
};
use lifeworld_kernel::index::{ALL_TIME, Index, Labels, Order, label_each, on_ontology};
use lifeworld_kernel::mask::guards;
use lifeworld_kernel::setup::Setup;
use lifeworld_kernel::view::{View, decode};
use lifeworld_signals::timeline;

use crate::Result;

/// Observations by entity, measure and what guards them, so that a hidden series is never read.
pub(super) const SERIES: Index =
    Index { name: "series", kinds: &[Observation::KIND], labels: series, depends_on: on_ontology };

/// The activities that last over a day, and so may reach into a window from far before it.
pub(super) const LASTING: Index = Index::of("lasting", &[Activity::KIND], |_, entries| {
    label_each(entries, |it: Activity| (it.end > Some(it.start.plus(Time::DAY))).then(String::new))
});

/// An entity as it was written, and a measure.
pub(super) type Series = (Name, String);

fn series(setup: &Setup, entries: &[RecordedEntry]) -> Result<Labels> {
    let mut labels = label_each(entries, |seen: Observation| {
        [serde_json::json!([seen.entity, timeline::measure(&seen)]).to_string()]
    })?;
    labels.iter_mut().for_each(|(place, label)| *label += &guards(&entries[*place], setup));
    Ok(labels)
}

fn series_of(label: &str) -> Option<Series> {
    serde_json::Deserializer::from_str(label).into_iter().next()?.ok()
}

#[ext(ReadingsView)]
pub(crate) impl View<'_> {
    /// Each series that may have a visible reading, with its labels.
    fn series(&self) -> Result<Vec<(Series, Vec<String>)>> {
        let mut all = Vec::<(Series, Vec<String>)>::new();
        for label in self.labels(&SERIES, "")? {
            let mut is_hidden = false;
            self.for_each_labelled_unmasked(&SERIES, &label, ALL_TIME, Order::OldestFirst, |it| {
                is_hidden = self.hides_all_like(&it);
                Ok(false)
            })?;
            let Some(series) = series_of(&label).filter(|_| !is_hidden) else { continue };
            match all.last_mut().filter(|last| last.0 == series) {
                Some(last) => last.1.push(label),
                None => all.push((series, vec![label])),
            }
        }
        Ok(all)
    }

    /// Every version of the readings of a series at some times.
    fn readings(
        &self,
        labels: &[String],
        during: RangeInclusive<Time>,
    ) -> Result<Vec<RecordedEntry<Observation>>> {
        let mut rows = Vec::new();
        for label in labels {
            self.for_each_labelled(&SERIES, label, during.clone(), Order::OldestFirst, |stored| {
                rows.push(stored);
                Ok(true)
            })?;
        }
        // A role's copy of a reading that was hidden from it counts once.
        rows.order_by_key(|it| it.sequence);
        let mut seen = HashSet::new();
        rows.into_iter().filter(|it| seen.insert(it.entry.hash())).map(decode).collect()
    }

    /// At least the last `count` standing readings of a series by `until`, if it has so many.
    fn last_readings(
        &self,
        labels: &[String],
        until: Time,
        count: usize,
    ) -> Result<Vec<RecordedEntry<Observation>>> {
        let mut wanted = count;
        loop {
            let mut moments = BTreeSet::new();
            for label in labels {
                let mut own = BTreeSet::new();
                self.for_each_labelled(
                    &SERIES,
                    label,
                    Time::BEGINNING..=until,
                    Order::NewestFirst,
                    |it| {
                        own.extend(it.entry.envelope.at);
                        Ok(own.len() < wanted)
                    },
                )?;
                moments.append(&mut own);
            }
            let first = moments.iter().nth_back(wanted - 1).copied();
            let rows = standing(self.readings(labels, first.unwrap_or(Time::BEGINNING)..=until)?);
            if first.is_none() || rows.len() >= count {
                return Ok(rows);
            }
            // Some of them were retracted.
            wanted *= 4;
        }
    }

    /// Every version of the activities that may overlap `window`.
    fn activities_near(&self, window: &Range<Time>) -> Result<Vec<RecordedEntry<Activity>>> {
        let from = window.start.plus(-Time::DAY);
        let lasting = self.labelled::<Activity>(&LASTING, "")?.into_iter().map(|it| it.entry);
        let reaching = lasting.filter(|it| it.start < from && it.end > Some(window.start));
        let mut rows = Vec::new();
        for start in BTreeSet::from_iter(reaching.map(|it| it.start)) {
            rows.extend(self.entries_during(start, start)?);
        }
        rows.extend(self.entries_during(from, window.end)?);
        Ok(rows)
    }
}
