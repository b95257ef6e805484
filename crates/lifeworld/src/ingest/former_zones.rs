//! Knowing a file again after the world's zone has changed.
//!
//! Its dates and local times are then read as other instants, which would make every row a new one
//! and bring back what was retracted. So a row that differs from a stored one by no more than that
//! is replaced by the stored one.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Claim, Entry, EntryKind, Identity, Recorded, Time, Zone};
use lifeworld_formats::Batch;
use lifeworld_kernel::setup::ZoneSetting;
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_storage::{ClaimFilter, EntryFilter};
use serde_json::Value;

use crate::{Error, Result};

pub(super) fn recognise(writer: &mut Writer, batch: &mut Batch) -> Result<()> {
    let (mut former, mut zone) = (Vec::new(), Zone::UTC);
    writer.ledger.for_each_entry(EntryFilter::Kind(ZoneSetting::KIND), |stored| {
        let setting = view::decode::<ZoneSetting>(stored)?;
        let next = Zone::named(&setting.entry.timezone).map_err(Error::input)?;
        former.push((setting.recorded.write, std::mem::replace(&mut zone, next)));
        Result::<()>::Ok(())
    })?;
    // Nothing was read before the first write.
    if former.iter().all(|(until, old)| *until == 1 || *old == zone) {
        return Ok(());
    }
    let (zones, view) = (Zones { former, present: zone }, writer.view()?);
    zones.recognise_claims(&view, batch)?;
    zones.recognise_entries(&view, batch)
}

struct Zones {
    /// Each with the write that replaced it.
    former: Vec<(i64, Zone)>,
    present: Zone,
}

impl Zones {
    /// The zone in which a write was read, unless that is the present one.
    fn of(&self, recorded: &Recorded) -> Option<&Zone> {
        let then = self.former.iter().find(|(until, _)| recorded.write < *until);
        then.map(|it| &it.1).filter(|zone| **zone != self.present)
    }

    /// What a time that was read in `then` would be read as now. It stays if it named its offset.
    fn readings(&self, then: &Zone, time: Time) -> [Time; 2] {
        [time, time.bounded().map_or(time, |time| self.present.instant(then.wall(time)))]
    }

    fn recognise_claims(&self, view: &View, batch: &mut Batch) -> Result<()> {
        let keys =
            batch.claims.iter().map(|it| (it.value.subject.clone(), it.value.predicate.clone()));
        let mut stored = BTreeMap::new();
        for (subject, predicate) in &BTreeSet::from_iter(keys) {
            view.for_each_claim(ClaimFilter::Key { subject, predicate }, |old| {
                let Some(then) = self.of(&old.recorded) else { return Ok(()) };
                let old = old.claim;
                for valid_from in self.readings(then, old.valid_from) {
                    for valid_to in self.readings(then, old.valid_to) {
                        for observed_at in self.readings(then, old.observed_at) {
                            let reread = Claim { valid_from, valid_to, observed_at, ..old.clone() };
                            stored.entry(reread.id()).or_insert_with(|| old.clone());
                        }
                    }
                }
                Ok(())
            })?;
        }
        for read in &mut batch.claims {
            if let Some(old) = stored.get(&read.value.id()) {
                read.value.clone_from(old);
            }
        }
        Ok(())
    }

    fn recognise_entries(&self, view: &View, batch: &mut Batch) -> Result<()> {
        let place = |entry: &Entry, at| (entry.kind.clone(), entry.envelope.key.clone(), at);
        let read = batch.entries.iter().filter(|it| it.value.identity != Identity::Latest);
        let mut stored = BTreeMap::<_, Vec<_>>::new();
        for (kind, key, _) in &BTreeSet::from_iter(read.map(|it| place(&it.value, None))) {
            view.for_each_entry(EntryFilter::Key { kind, key }, |old| {
                let Some(then) = self.of(&old.recorded) else { return Ok(()) };
                let at = old.entry.envelope.at;
                for at in at.map_or([None; 2], |at| self.readings(then, at).map(Some)) {
                    stored
                        .entry(place(&old.entry, at))
                        .or_default()
                        .push((then, old.entry.clone()));
                }
                Ok(())
            })?;
        }
        for read in &mut batch.entries {
            let near = stored.get(&place(&read.value, read.value.envelope.at));
            let is_same =
                |(then, old): &&(&Zone, Entry)| match (old.body.parse(), read.value.body.parse()) {
                    (Ok(old), Ok(new)) => self.is_reread(then, &old, &new),
                    _ => false,
                };
            if let Some((_, old)) = near.into_iter().flatten().find(is_same) {
                read.value.clone_from(old);
            }
        }
        Ok(())
    }

    fn is_reread(&self, then: &Zone, old: &Value, new: &Value) -> bool {
        match (old, new) {
            (Value::String(old), Value::String(new)) if old != new => {
                let instant =
                    |text: &str| text.parse::<Time>().ok().filter(|_| text.ends_with('Z'));
                instant(old)
                    .zip(instant(new))
                    .is_some_and(|it| self.readings(then, it.0)[1] == it.1)
            }
            (Value::Array(old), Value::Array(new)) => {
                old.len() == new.len()
                    && old.iter().zip(new).all(|it| self.is_reread(then, it.0, it.1))
            }
            (Value::Object(old), Value::Object(new)) => {
                // An event's digest of its claims, and its schedule in words, change with their times.
                let is_derived = |name: &str| matches!(name, "nested" | "schedule");
                let is_same = |(name, old): (&String, &Value)| {
                    new.get(name)
                        .is_some_and(|new| is_derived(name) || self.is_reread(then, old, new))
                };
                old.len() == new.len() && old.iter().all(is_same)
            }
            _ => old == new,
        }
    }
}
