//! Finding the entries that are hidden from a role without reading those that never are.

use lifeworld_core::{Activity, EntityUpdate, EntryKind, Observation, RecordedEntry};
use lifeworld_storage::{ClaimFilter, EntryFilter};

use super::entry_areas;
use crate::Result;
use crate::index::{ALL_TIME, Index, Labels, Order, label_each, on_ontology};
use crate::setup::Setup;
use crate::view::{View, collect};

/// Of the kinds that stored results come from, the entries that some role may not see. Those under
/// one label are hidden from the same roles.
pub(crate) const GUARDED: Index = Index {
    name: "guarded",
    kinds: &[Activity::KIND, EntityUpdate::KIND, Observation::KIND],
    labels: guarded,
    depends_on: on_ontology,
};

/// The updates of entities, by each alias that they give.
pub const ALIASES: Index = Index::of("aliases", &[EntityUpdate::KIND], |_, entries| {
    label_each(entries, |it: EntityUpdate| it.aliases.into_iter().map(|alias| alias.to_string()))
});

fn guarded(setup: &Setup, entries: &[RecordedEntry]) -> Result<Labels> {
    let label = |RecordedEntry { entry, recorded, .. }: &RecordedEntry| {
        let (areas, envelope) = (entry_areas(entry, setup), &entry.envelope);
        if areas.is_empty() && envelope.event.is_none() && envelope.basis.is_empty() {
            return None;
        }
        // Of the updates of entities, only those that change names go into stored results.
        let renames =
            |it: EntityUpdate| it.removed || it.aliases.len() + it.former_aliases.len() > 0;
        if entry.kind == EntityUpdate::KIND && !entry.read().is_ok_and(renames) {
            return None;
        }
        let measure = entry.read::<Observation>().ok().and_then(|it| it.observation_type);
        let guards =
            serde_json::json!([measure, areas, recorded.role, envelope.event, envelope.basis]);
        Some(format!("{}\t{}\t{guards}", entry.kind, envelope.key))
    };
    Ok(entries.iter().enumerate().filter_map(|(place, it)| Some((place, label(it)?))).collect())
}

/// The same for entries whose own content hides them from the same roles. Empty if it hides nothing.
pub fn guards(stored: &RecordedEntry, setup: &Setup) -> String {
    match entry_areas(&stored.entry, setup) {
        areas if areas.is_empty() => String::new(),
        areas => serde_json::json!([areas, stored.recorded.role]).to_string(),
    }
}

impl View<'_> {
    /// Whether every entry of its kind with the same [`guards`] is hidden.
    pub fn hides_all_like(&self, stored: &RecordedEntry) -> bool {
        let (mask, setup) = (&self.mask, &self.setup);
        !mask.hides_nothing()
            && !mask.shows_entry(&stored.entry, mask.wrote(&stored.recorded), setup)
    }

    /// Past the mask: a hidden entry for each person or series that has any, to say which stored
    /// results this view may not use.
    pub fn hidden_samples(&self, kind: &str) -> Result<Vec<RecordedEntry>> {
        collect(|keep| self.visit_hidden(kind, i64::MAX, &mut |_, it| keep(it)))
    }

    /// The same for any two views that hide the same entries of `kinds`, of those up to the one
    /// numbered `last`. None if this one hides none of them.
    pub fn digest_of_hidden(
        &self,
        kinds: &[&str],
        last: i64,
    ) -> Result<Option<lifeworld_core::Digest>> {
        let mut digest = None::<lifeworld_core::Digest>;
        for kind in kinds {
            self.visit_hidden(kind, last, &mut |label, _| {
                digest = Some(digest.take().unwrap_or_default().text(label));
                Ok(())
            })?;
        }
        Ok(digest)
    }

    /// Visits each label of [`GUARDED`] whose entries up to the one numbered `last` are hidden, with
    /// the oldest of them.
    fn visit_hidden(
        &self,
        kind: &str,
        last: i64,
        visit: &mut dyn FnMut(&str, RecordedEntry) -> Result<()>,
    ) -> Result<()> {
        if self.mask.hides_nothing() {
            return Ok(());
        }
        for label in self.labels(&GUARDED, &format!("{kind}\t"))? {
            self.for_each_labelled_unmasked(
                &GUARDED,
                &label,
                ALL_TIME,
                Order::OldestFirst,
                |it| {
                    let is_later = it.sequence > last;
                    if !is_later && !self.shows_entry(&it)? {
                        visit(&label, it)?;
                    }
                    Ok(is_later)
                },
            )?;
        }
        Ok(())
    }

    /// Whether a claim or an entry that may merge names, or keep them apart, is hidden.
    pub fn hides_names(&self) -> Result<bool> {
        if self.mask.hides_nothing() {
            return Ok(false);
        }
        struct Hides(bool);
        Ok(self.once(|| Ok(Hides(self.hides_spellings()? || self.hides_links()?)))?.0)
    }

    fn hides_links(&self) -> Result<bool> {
        let ledger = self.unmasked_ledger();
        let mut hides = !self.hidden_samples(EntityUpdate::KIND)?.is_empty();
        ledger.for_each_claim(ClaimFilter::SameAs, |stored| {
            hides = hides || !self.mask.admits_claim(&stored, ledger, &self.setup)?;
            Result::<()>::Ok(())
        })?;
        for kind in crate::names::waiting::KINDS {
            hides = hides || self.hides_any(EntryFilter::Kind(kind))?;
        }
        // An entity's own id is nobody's alias.
        for key in &self.labels(&ALIASES, "")? {
            hides = hides || self.hides_any(EntryFilter::Key { kind: EntityUpdate::KIND, key })?;
        }
        Ok(hides)
    }

    pub(crate) fn hides_any(&self, entries: EntryFilter) -> Result<bool> {
        let mut hides = false;
        self.unmasked_ledger().for_each_entry(entries, |stored| {
            hides = hides || !self.shows_entry(&stored)?;
            Result::<()>::Ok(())
        })?;
        Ok(hides)
    }
}
