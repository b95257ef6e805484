//! What the ledger holds of a calendar: intent, kept apart from what was observed.

use std::collections::BTreeSet;
use std::ops::Range;

use lifeworld_core::{Digest, EntryKind, Envelope, Identity, Name, Time};
use serde::{Deserialize, Serialize};

use super::Recurrence;
use super::stamp::{Length, Stamp};
use super::zones::Definitions;

/// One event or series with its overrides. A later entry under the same key replaces it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalendarEntry {
    /// Tells apart calendars that have one name.
    pub(super) calendar: String,
    /// The calendar's name.
    pub subject: Name,
    pub uid: String,
    pub(super) events: Vec<Event>,
    #[serde(default, skip_serializing_if = "Definitions::is_empty")]
    pub(super) zones: Definitions,
    /// It was missing from a later export of its calendar.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) removed: bool,
    /// The dates of exports from which it was missing, while it goes on at others.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) gaps: Vec<Range<Time>>,
    /// The `DTSTAMP` of the file that last changed it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(super) revised: Option<Time>,
    /// Its `CLASS` is private or confidential.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sensitive: bool,
}

/// A `VEVENT`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub title: Option<Name>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: Option<Name>,
    pub start: Stamp,
    pub length: Length,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Vec<Recurrence>,
    /// `RDATE`s, with a length if they have their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub added: Vec<(Stamp, Option<Length>)>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub excluded: Vec<Stamp>,
    /// The occurrence that this overrides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replaces: Option<Stamp>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub and_future: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cancelled: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sequence: i64,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Event {
    pub fn stamps(&self) -> impl Iterator<Item = &Stamp> {
        let added = self.added.iter().map(|pair| &pair.0);
        [&self.start].into_iter().chain(added).chain(&self.excluded).chain(&self.replaces)
    }
}

impl CalendarEntry {
    /// The latest version of the event itself. Some programs give several events one UID.
    pub(super) fn masters(&self) -> impl Iterator<Item = &Event> {
        let all = self.events.iter().filter(|event| event.replaces.is_none());
        let latest = all.clone().map(|event| event.sequence).max();
        all.filter(move |event| Some(event.sequence) == latest)
    }

    /// Exports list the parts in any order, and that must not look like a change.
    pub(super) fn sort(&mut self) {
        self.events.sort_by_cached_key(|it| {
            (it.sequence, it.replaces.as_ref().map(|it| it.wall), it.start.wall, it.title.clone())
        });
        self.events.dedup();
    }
}

impl EntryKind for CalendarEntry {
    const KIND: &'static str = "calendar";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        let named = self.events.iter().flat_map(|event| event.title.iter().chain(&event.place));
        let entities: BTreeSet<_> = named.chain([&self.subject]).cloned().collect();
        Envelope {
            key: Digest::default().text(&self.calendar).text(&self.uid).hex(),
            source: Some(Name::trusted("calendar")),
            entities: entities.into_iter().collect(),
            sensitive: self.sensitive,
            ..Envelope::default()
        }
    }
}
