//! What a file says of itself, and so which of the stored events it speaks for.
//!
//! A name is not enough, since Outlook calls every calendar "Calendar". Without an id, a file is
//! taken for a stored calendar of its name only if the two have most of their events in common.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use lifeworld_core::{Digest, EntryKind, Envelope, Identity, Name, Time, Zone};
use serde::{Deserialize, Serialize};

use super::CalendarEntry;

/// What a calendar with no name is called.
pub const UNNAMED: &str = "calendar";

/// Precedes a calendar's entries in a batch. It is never stored.
#[derive(Serialize, Deserialize)]
pub struct Export {
    pub file: String,
    pub subject: Name,
    pub id: Option<String>,
    /// An invitation or a cancellation, which says nothing of other events.
    pub is_message: bool,
    /// Those that could not be read too, which must not be taken as gone.
    pub uids: BTreeSet<String>,
    /// The dates that were exported, if the file says.
    pub clip: Option<Range<Time>>,
    /// When it was exported, if that can be told.
    pub made: Option<Time>,
    /// When its earliest event starts.
    pub first: Option<Time>,
    /// The world's.
    pub zone: String,
}

impl EntryKind for Export {
    const KIND: &'static str = "calendar_export";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope::default()
    }
}

impl Export {
    pub fn zone(&self) -> Zone {
        Zone::named(&self.zone).unwrap_or(Zone::UTC)
    }

    /// One file may hold a calendar in several parts.
    pub fn is_part_with(&self, other: &Self) -> bool {
        !self.is_message
            && !other.is_message
            && self.file == other.file
            && (&self.subject, &self.id, &self.clip) == (&other.subject, &other.id, &other.clip)
    }

    /// The time of which it would have every event. A feed drops old events as it goes, so their
    /// absence says nothing.
    pub fn window(&self) -> Range<Time> {
        let start = self.made.zip(self.first).map_or(Time::BEGINNING, |it| it.0.min(it.1));
        self.clip.clone().unwrap_or(start..Time::FOREVER)
    }

    /// Whether it would have `entry`, if that were still in its calendar.
    pub fn covers(&self, entry: &CalendarEntry) -> bool {
        let is_later = self.made.zip(entry.revised).is_some_and(|(made, revised)| made < revised);
        !is_later && entry.occurs_in(self.window(), &self.zone())
    }

    /// The stored calendar that it is an export of, if any.
    pub fn calendar<'e>(&self, stored: impl Iterator<Item = &'e CalendarEntry>) -> Option<String> {
        match &self.id {
            _ if self.is_message => return None,
            Some(id) => return Some(Digest::default().text(id).hex()),
            // One event that was saved alone looks just like a calendar that has lost all others.
            None if self.uids.len() < 2 => return None,
            None => {}
        }
        let mut counts = BTreeMap::<&String, (usize, usize)>::new();
        for old in stored.filter(|old| old.subject == self.subject && !old.removed) {
            let (shared, missing) = counts.entry(&old.calendar).or_default();
            match self.uids.contains(&old.uid) {
                true => *shared += 1,
                false => *missing += usize::from(self.covers(old)),
            }
        }
        let is_alike = |&(shared, missing): &(usize, usize)| {
            (shared > missing || (shared == missing && shared > 1)) && 2 * shared >= self.uids.len()
        };
        let best = counts.into_iter().filter(|it| is_alike(&it.1)).max_by_key(|it| it.1.0);
        best.map(|it| it.0.clone())
    }
}
