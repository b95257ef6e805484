//! Turning what a file says into changes to the stored calendars.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Digest, Entry, EntryKind, Time};

use super::CalendarEntry;
use super::entry::Event;
use super::export::{Export, UNNAMED};
use super::zones::Clocks;
use crate::{Batch, Located};

pub fn located<T: EntryKind>(value: &T, line: u64) -> Result<Located<Entry>, serde_json::Error> {
    Ok(Located { line, turn: 0, world: None, value: Entry::new(value)? })
}

pub fn has_export(batch: &Batch) -> bool {
    batch.entries.iter().any(|entry| entry.value.kind == Export::KIND)
}

/// Turns all that one ingest has read into what to store. `stored` holds the latest entry under each key.
/// Returns how many events are cancelled, in whole or in part.
pub fn reconcile(batch: &mut Batch, stored: &[CalendarEntry]) -> Result<usize, serde_json::Error> {
    let mut files: Vec<(Export, Vec<(u64, CalendarEntry)>)> = Vec::new();
    for read in std::mem::take(&mut batch.entries) {
        match files.last_mut() {
            last if read.value.kind == Export::KIND => {
                let export: Export = read.value.read()?;
                match last.filter(|last| last.0.is_part_with(&export)) {
                    Some((whole, _)) => whole.uids.extend(export.uids),
                    None => files.push((export, Vec::new())),
                }
            }
            Some((_, entries)) if read.value.kind == CalendarEntry::KIND => {
                entries.push((read.line, read.value.read()?));
            }
            _ => batch.entries.push(read),
        }
    }

    let mut calendars = Calendars::default();
    stored.iter().for_each(|entry| calendars.put(entry.clone(), None));
    let unknown = files.iter().filter(|it| it.0.id.is_none() && !it.0.is_message);
    let listed = BTreeSet::from_iter(unknown.flat_map(|it| it.0.uids.iter().cloned()));
    files.into_iter().for_each(|(export, entries)| calendars.import(&export, entries, &listed));

    let mut cancelled = 0;
    for old in stored {
        let Some(copies) = calendars.0.get(&old.uid) else { continue };
        let Some((new, Some(line))) = copies.get(&old.calendar) else { continue };
        let has_moved =
            old.subject == UNNAMED && new.removed && copies.values().any(|it| !it.0.removed);
        cancelled += usize::from(!has_moved && has_lost_occurrences(old, new));
        if new.sensitive && !old.sensitive && !old.removed {
            // Roles will not see the new version, and must not go on seeing the old one.
            batch.entries.push(located(&CalendarEntry { removed: true, ..old.clone() }, *line)?);
        }
    }
    for (entry, line) in calendars.0.values().flat_map(BTreeMap::values) {
        batch.entries.extend(line.map(|line| located(entry, line)).transpose()?);
    }
    Ok(cancelled)
}

/// By UID and then by calendar, each with the line that last spoke of it, if any has.
#[derive(Default)]
struct Calendars(BTreeMap<String, BTreeMap<String, (CalendarEntry, Option<u64>)>>);

impl Calendars {
    fn put(&mut self, entry: CalendarEntry, line: Option<u64>) {
        let copies = self.0.entry(entry.uid.clone()).or_default();
        copies.insert(entry.calendar.clone(), (entry, line));
    }

    fn all(&self) -> impl Iterator<Item = &CalendarEntry> {
        self.0.values().flat_map(BTreeMap::values).map(|it| &it.0)
    }

    /// `listed` are the UIDs in all of the ingest's exports that have no id.
    fn import(
        &mut self,
        export: &Export,
        entries: Vec<(u64, CalendarEntry)>,
        listed: &BTreeSet<String>,
    ) {
        let known = export.calendar(self.all());
        let mut calendar = known.clone();
        for (line, new) in entries {
            let copies = self.0.get(&new.uid).into_iter().flat_map(BTreeMap::values);
            let (mut own, others): (Vec<_>, Vec<_>) =
                copies.map(|it| it.0.clone()).partition(|old| match &export.id {
                    _ if export.is_message => true,
                    Some(_) => Some(&old.calendar) == known.as_ref(),
                    None => export.subject == UNNAMED || old.subject == export.subject,
                });
            if own.iter().any(|old| !old.removed) {
                own.retain(|old| !old.removed);
            }
            if own.is_empty() {
                let fresh = || Digest::default().text(&export.subject).text(&new.uid).hex();
                let (calendar, subject) =
                    (calendar.get_or_insert_with(fresh).clone(), new.subject.clone());
                // What came as an invitation moves into the calendar that turns out to hold it.
                let loose = others.into_iter().find(|old| old.subject == UNNAMED && !old.removed);
                own.push(CalendarEntry {
                    calendar,
                    subject,
                    ..loose.as_ref().unwrap_or(&new).clone()
                });
                loose
                    .into_iter()
                    .for_each(|old| self.put(CalendarEntry { removed: true, ..old }, Some(line)));
            }
            own.iter().for_each(|old| self.put(revised(old, &new, export), Some(line)));
        }

        let is_gone = |old: &&CalendarEntry| {
            Some(&old.calendar) == known.as_ref()
                && !export.uids.contains(&old.uid)
                // Without an id, it may be another calendar that has much in common with this one.
                && (export.id.is_some() || !listed.contains(&old.uid))
                && export.covers(old)
        };
        let gone = Vec::from_iter(self.all().filter(is_gone).map(|old| dropped(old, export)));
        gone.into_iter().for_each(|entry| self.put(entry, Some(1)));
    }
}

fn has_lost_occurrences(old: &CalendarEntry, new: &CalendarEntry) -> bool {
    let was_off =
        |event: &Event| old.events.iter().any(|it| it.cancelled && it.replaces == event.replaces);
    !old.removed
        && (new.removed
            || new.gaps.iter().any(|gap| !old.gaps.contains(gap))
            || new.events.iter().any(|event| event.cancelled && !was_off(event)))
}

/// `old`, without the occurrences that the export would have had.
fn dropped(old: &CalendarEntry, export: &Export) -> CalendarEntry {
    let mut entry = CalendarEntry { revised: export.made.or(old.revised), ..old.clone() };
    entry.gaps.extend(export.clip.clone());
    entry.removed =
        export.clip.is_none() || !entry.occurs_in(Time::BEGINNING..Time::FOREVER, &export.zone());
    entry
}

/// Of two versions of a part, the one with the higher `SEQUENCE` counts, and then the one with the
/// later `DTSTAMP`. Where neither tells, the new one does.
fn revised(old: &CalendarEntry, new: &CalendarEntry, export: &Export) -> CalendarEntry {
    let age = new.revised.zip(old.revised).map(|(new, old)| new.cmp(&old));
    let (is_older, is_newer) = (age.is_some_and(|it| it.is_lt()), age.is_some_and(|it| it.is_gt()));
    let outranks = |kept: &Event, given: &Event| {
        kept.replaces == given.replaces && (kept.sequence, is_older) > (given.sequence, false)
    };
    let stands = |given: &&Event| !old.events.iter().any(|kept| outranks(kept, given));
    let mut events = Vec::from_iter(new.events.iter().filter(stands).cloned());
    let series = events.iter().filter(|it| it.replaces.is_none()).map(|it| it.sequence).max();
    let has_series = |entry: &CalendarEntry| entry.masters().next().is_some();
    if series.is_none() && has_series(new) {
        // The exceptions of an outdated series are outdated too.
        events.retain(|it| old.masters().all(|master| it.sequence > master.sequence));
    }

    let (zone, newest) = (export.zone(), new.events.iter().map(|it| it.sequence).max());
    let clocks = Clocks { world: &zone, defined: &old.zones };
    // A series comes with all its exceptions, apart from later ones and those of other dates.
    let survives = |kept: &Event| match series {
        _ if events.iter().any(|given| given.replaces == kept.replaces) => false,
        None => true,
        Some(sequence) if export.is_message => kept.sequence >= sequence,
        Some(_) => {
            let at = clocks.instant(&kept.start);
            export.clip.as_ref().is_some_and(|clip| !clip.contains(&at))
                || (Some(kept.sequence) > newest && !is_newer)
        }
    };
    let kept = Vec::from_iter(old.events.iter().filter(|it| survives(it)).cloned());
    let is_news = |given: &Event| old.masters().all(|master| given.sequence > master.sequence);
    let is_back = !events.is_empty() && (!export.is_message || events.iter().any(is_news));

    let mut entry = old.clone();
    entry.events = [events, kept].concat();
    entry.sort();
    entry.zones.extend(new.zones.clone());
    entry.sensitive = new.sensitive || (old.sensitive && (export.is_message || series.is_none()));
    if export.id.is_some() && !export.is_message {
        entry.subject.clone_from(&new.subject);
    }
    if is_back {
        let window = export.window();
        entry.removed = false;
        entry.gaps.retain(|gap| gap.end <= window.start || window.end <= gap.start);
    }
    // A new export stamps every event anew, which alone is no change.
    if entry != *old {
        entry.revised = new.revised.max(old.revised);
    }
    entry
}
