//! What the ledger holds of a calendar: intent, kept apart from what was observed.

use std::collections::BTreeSet;

use lifeworld_core::{Digest, EntryKind, Envelope, Identity, Name};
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
