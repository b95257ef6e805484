//! The part of the catalogue that is about a few names, found through indexes.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{EntityUpdate, EntryKind, Event, Name, RecordedEntry, Time};
use lifeworld_kernel::index::{Index, Order, label_each};
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::mask::ALIASES;
use lifeworld_kernel::view::{View, decode};

use super::catalogue::{Catalogue, CatalogueView, MENTIONED_AS, mentions};
use super::is_a;
use crate::Result;

/// With so many events behind an entity, its provenance score has reached 1.
const EVENTS_COUNTED: usize = 100;
/// The fields by which `entities.dl` tells whether something is closed or due.
const LOOP_FIELDS: [&str; 2] = ["status", "due_on"];

/// Events, by each name that they mention and what they mention it as.
pub(super) const MENTIONS: Index = Index::of("mentions", &[Event::KIND], |_, entries| {
    label_each(entries, |event: Event| {
        Vec::from_iter(mentions(&event).map(|(name, kind)| mention_label(name, kind)))
    })
});

/// The updates of entities, by the type and the [`LOOP_FIELDS`] that they set.
pub(super) const TYPES: Index = Index::of("types", &[EntityUpdate::KIND], |_, entries| {
    label_each(entries, |update: EntityUpdate| {
        let has_field = LOOP_FIELDS.iter().any(|field| update.fields.contains_key(*field));
        update
            .kind
            .map(|kind| format!("type {kind}"))
            .into_iter()
            .chain(has_field.then(|| "field".into()))
    })
});

fn mention_label(name: &str, kind: Option<&str>) -> String {
    format!("{} {name}", kind.unwrap_or_default())
}

#[ext(LookupView)]
pub(crate) impl View<'_> {
    /// Answers for `names` as the whole catalogue does, but for the lists of their events and sources.
    fn catalogue_of<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> Result<Catalogue> {
        self.look_up(names, EVENTS_COUNTED, i64::MAX)
    }

    /// Only says which of `names` were known, or ambiguous, by the end of a write.
    fn known_by<'n>(
        &self,
        write: i64,
        names: impl IntoIterator<Item = &'n Name>,
    ) -> Result<Catalogue> {
        self.look_up(names, 1, write)
    }

    /// A catalogue in which to find `name`. Finding it by its title, or a name like it, takes them all.
    fn catalogue_to_find(&self, name: &Name) -> Result<Catalogue> {
        let part = self.catalogue_of([name])?;
        if part.get(name).is_some() || part.ambiguity(name).is_some() {
            Ok(part)
        } else {
            self.catalogue()
        }
    }

    /// At least the entities of a type or of a kind of it, or else all. In brief it only says which
    /// there are, and reads few of their events.
    fn catalogue_of_type(&self, kind: Option<&str>, is_in_brief: bool) -> Result<Catalogue> {
        let typed = kind.map(|kind| self.once_typed(&[kind], false)).transpose()?.flatten();
        match (typed, is_in_brief) {
            (Some(ids), true) => self.known_by(i64::MAX, &ids),
            (Some(ids), false) => self.catalogue_of(&ids),
            (None, true) => {
                let labels = self.labels(&MENTIONS, "")?;
                let mentioned =
                    labels.iter().filter_map(|it| Some(Name::trusted(it.split_once(' ')?.1)));
                let declared =
                    self.entries::<EntityUpdate>(None)?.into_iter().map(|it| it.entry.id);
                self.known_by(i64::MAX, &BTreeSet::from_iter(mentioned.chain(declared)))
            }
            (None, false) => self.catalogue(),
        }
    }

    /// The tasks and the users, and whatever else has a status or a due date among its fields.
    fn catalogue_of_loops(&self) -> Result<Catalogue> {
        self.once_typed(&["Task", "User"], true)?
            .map_or_else(|| self.catalogue(), |ids| self.known_by(i64::MAX, &ids))
    }
}

#[ext]
impl View<'_> {
    /// The entities that were ever given one of `kinds`, or if so asked, one of the [`LOOP_FIELDS`].
    /// None if events give such a type too.
    fn once_typed(&self, kinds: &[&str], with_fields: bool) -> Result<Option<BTreeSet<Name>>> {
        let is_wanted =
            |own: &str| kinds.iter().any(|kind| is_a(&self.setup.ontology, Some(own), kind));
        if MENTIONED_AS.into_iter().flatten().any(is_wanted) {
            return Ok(None);
        }
        let mut ids = BTreeSet::new();
        for label in self.labels(&TYPES, "")? {
            if label.strip_prefix("type ").map_or(with_fields, is_wanted) {
                ids.extend(
                    self.labelled::<EntityUpdate>(&TYPES, &label)?
                        .into_iter()
                        .map(|it| it.entry.id),
                );
            }
        }
        Ok(Some(ids))
    }

    /// Reads the first `most` mentions of each name, and its last.
    fn look_up<'n>(
        &self,
        asked: impl IntoIterator<Item = &'n Name>,
        most: usize,
        last_write: i64,
    ) -> Result<Catalogue> {
        if self.ignores_stored() && last_write == i64::MAX {
            return self.catalogue();
        }
        let keys = Keys::new(self)?;
        let names = BTreeSet::from_iter(asked.into_iter().flat_map(|name| keys.names(name)));
        let (mut updates, mut events, mut is_shared) = (Vec::new(), BTreeMap::new(), false);
        for name in &names {
            let mut own = self.entries::<EntityUpdate>(Some(name))?;
            own.retain(|it| it.recorded.write <= last_write);
            let removed =
                own.iter().filter(|it| it.entry.removed).filter_map(|it| it.entry.at).max();
            let from = removed.map_or(Time::BEGINNING, |at| at.plus(1));
            updates.extend(own);
            for label in MENTIONED_AS.map(|kind| mention_label(name, kind)) {
                let first = self.mentions(&label, from, (Order::OldestFirst, most), last_write)?;
                if first.len() >= most {
                    events.extend(self.mentions(
                        &label,
                        from,
                        (Order::NewestFirst, 1),
                        last_write,
                    )?);
                }
                events.extend(first);
            }
            let bearers = self.labelled::<EntityUpdate>(&ALIASES, name)?;
            is_shared |= bearers.iter().any(|it| it.entry.id != bearers[0].entry.id);
        }
        self.drop_waiting_aliases(&mut updates)?;
        let ambiguous = if is_shared { self.ambiguous_names()? } else { BTreeMap::new() };
        let merges = keys.merges.clone().into_owned();
        Ok(Catalogue::new(merges, ambiguous, updates, events.into_values().collect(), Some(&names)))
    }

    /// So many events from one end, and those at the same instant as the last of them.
    fn mentions(
        &self,
        label: &str,
        from: Time,
        (order, count): (Order, usize),
        last_write: i64,
    ) -> Result<BTreeMap<i64, RecordedEntry<Event>>> {
        let (mut found, mut last) = (BTreeMap::new(), None);
        self.for_each_labelled(&MENTIONS, label, from..=Time::FOREVER, order, |stored| {
            let goes_on = found.len() < count || stored.entry.envelope.at == last;
            if goes_on && stored.recorded.write <= last_write {
                last = stored.entry.envelope.at;
                found.insert(stored.sequence, decode(stored)?);
            }
            Ok(goes_on)
        })?;
        Ok(found)
    }
}
