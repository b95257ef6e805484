//! Keeping an event hidden when what hid it is erased. Its words still say the same.

use std::collections::BTreeSet;

use lifeworld_core::{
    Entry, EntryKind, Envelope, Event, Identity, Name, Recorded, RecordedClaim, RecordedEntry,
};
use lifeworld_storage::EntryFilter;
use serde::{Deserialize, Serialize};

use super::areas::{Areas, claim_areas, entry_areas};
use crate::view::{View, collect};
use crate::{Error, Result};

/// All that is kept of something sensitive that cited an event: its life area.
#[derive(Serialize, Deserialize)]
pub struct EventMark {
    event: Name,
    life_area: Option<Name>,
}

impl EntryKind for EventMark {
    const KIND: &'static str = "event_mark";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.event.to_string(),
            event: Some(self.event.clone()),
            sensitive: true,
            life_area: self.life_area.clone(),
            ..Envelope::default()
        }
    }
}

impl View<'_> {
    /// Marks the events that stay while `claims` and `entries` go. Call it inside the write that
    /// deletes them.
    pub fn keep_events_hidden<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        entries: impl IntoIterator<Item = &'a RecordedEntry>,
    ) -> Result<()> {
        let (ledger, entries) = (self.unmasked_ledger(), Vec::from_iter(entries));
        let gone = BTreeSet::from_iter(entries.iter().map(|it| it.sequence));
        let mark = |event: &Option<Name>, areas: Areas, recorded: &Recorded| {
            let Some(event) = event.as_ref().filter(|_| !areas.is_empty()) else { return Ok(()) };
            let filter = EntryFilter::Key { kind: Event::KIND, key: event };
            let stored = collect(|keep| ledger.for_each_entry(filter, keep))?;
            if stored.iter().all(|it| gone.contains(&it.sequence)) {
                return Ok(());
            }
            for area in areas {
                let mark = EventMark { event: event.clone(), life_area: area.map(Name::trusted) };
                // With the stamp of what it stands for, so that it is in the same snapshots.
                ledger.append_entry(&Entry::new(&mark).map_err(Error::input)?, recorded)?;
            }
            Result::<()>::Ok(())
        };
        for RecordedClaim { claim, recorded, .. } in claims {
            mark(&claim.event, claim_areas(claim, &self.setup.ontology), recorded)?;
        }
        entries.into_iter().try_for_each(|RecordedEntry { entry, recorded, .. }| {
            mark(&entry.envelope.event, entry_areas(entry, &self.setup), recorded)
        })
    }
}
