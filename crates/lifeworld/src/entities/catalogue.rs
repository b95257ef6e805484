//! Every entity as the sum of its updates and of the events that name it.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{EntityUpdate, Event, Name, Ontology, Order as _, RecordedEntry, Time};
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::names::standing;
use lifeworld_kernel::view::View;
use lifeworld_rules::{Merges, Run};
use serde_json::Value;

use super::AmbiguousName;
use super::lookup::LookupView;
use crate::{Error, Result};

pub(crate) const FEED: Feed = Feed {
    relations: &["entity", "entity_field", "entity_updated"],
    fill: |demand, run| {
        let read = ["entity", "entity_field", "entity_updated", "is_a", "_status", "_due"];
        let readers =
            ["is_a", "_status", "_due", "_closed", "_due_by", "_unfinished_task", "_acquainted"];
        let catalogue = match demand.is_read_only_by(&read, &readers) {
            true => demand.view.catalogue_of_loops()?,
            false => demand.view.catalogue()?,
        };
        catalogue.load(run, &demand.view.setup.ontology)
    },
};

/// The types that events give the names that they mention: none for an entity that they declare.
pub(super) const MENTIONED_AS: [Option<&str>; 4] =
    [Some("Person"), Some("Place"), Some("Habit"), None];

pub(super) fn mentions(event: &Event) -> impl Iterator<Item = (&Name, Option<&'static str>)> {
    let habit = event.habit.as_ref().map_or(&[][..], |it| std::slice::from_ref(&it.id));
    let lists = [&event.actors, event.location_ref.as_slice(), habit, &event.entities];
    lists
        .into_iter()
        .zip(MENTIONED_AS)
        .flat_map(|(names, kind)| names.iter().map(move |name| (name, kind)))
}

/// When something was said of an entity, and by which component.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp {
    /// The beginning of time if its file gave none.
    pub at: Time,
    pub revision: usize,
    pub source: Name,
    pub recorded_at: Time,
}

#[derive(Clone, Debug)]
pub(crate) struct Known {
    pub kind: Option<Name>,
    pub aliases: BTreeSet<Name>,
    pub fields: BTreeMap<Name, Value>,
    pub created: Stamp,
    pub updated: Stamp,
    pub sources: BTreeSet<Name>,
    pub events: BTreeSet<Name>,
    pub memories: BTreeSet<Name>,
}

impl Known {
    fn new(stamp: &Stamp) -> Self {
        let (aliases, fields, sources, events, memories) = Default::default();
        Self {
            kind: None,
            aliases,
            fields,
            created: stamp.clone(),
            updated: stamp.clone(),
            sources,
            events,
            memories,
        }
    }

    fn note(&mut self, stamp: &Stamp, event: Option<&Name>) {
        self.created = stamp.min(&self.created).clone();
        self.updated = stamp.max(&self.updated).clone();
        self.sources.insert(stamp.source.clone());
        self.events.extend(event.cloned());
    }

    /// Each source halves the doubt that it exists, and each event or memory takes off a tenth.
    pub fn provenance_score(&self) -> f64 {
        let items = (self.events.len() + self.memories.len()) as f64;
        ((1.0 - 0.5f64.powf(self.sources.len() as f64) * 0.9f64.powf(items)) * 1e4).round() / 1e4
    }

    pub fn title(&self) -> Option<&str> {
        ["title", "name"].iter().find_map(|field| self.fields.get(*field)?.as_str())
    }
}

pub(crate) struct Catalogue {
    /// By the name that stands for each.
    pub entities: BTreeMap<Name, Known>,
    pub merges: Merges,
    ambiguous: BTreeMap<Name, Vec<Name>>,
}

#[ext(CatalogueView)]
pub(crate) impl View<'_> {
    /// Reads every event. [`LookupView`] has the ways to ask about a few names.
    fn catalogue(&self) -> Result<Catalogue> {
        let mut updates = self.entries::<EntityUpdate>(None)?;
        self.drop_waiting_aliases(&mut updates)?;
        let has_aliases = updates.iter().any(|it| !it.entry.aliases.is_empty());
        let ambiguous = if has_aliases { self.ambiguous_names()? } else { BTreeMap::new() };
        Ok(Catalogue::new(self.merges()?, ambiguous, updates, self.entries(None)?, None))
    }

    /// Each alias of several entities, with them.
    fn ambiguous_names(&self) -> Result<BTreeMap<Name, Vec<Name>>> {
        let (results, mut all) =
            (self.conclude(&["ambiguous_name"])?, BTreeMap::<_, Vec<_>>::new());
        read(&results, "ambiguous_name", |row| {
            all.entry(row.name(0)).or_default().push(row.name(1))
        })?;
        Ok(all)
    }
}

impl Catalogue {
    /// With `only`, the other names that the events mention are left out.
    pub(super) fn new(
        merges: Merges,
        ambiguous: BTreeMap<Name, Vec<Name>>,
        mut updates: Vec<RecordedEntry<EntityUpdate>>,
        mut events: Vec<RecordedEntry<Event>>,
        only: Option<&BTreeSet<Name>>,
    ) -> Self {
        let mut catalogue = Self { entities: BTreeMap::new(), merges, ambiguous };
        updates.sort_by_cached_key(|it| {
            (it.entry.at, it.entry.revision, serde_json::to_string(&it.entry).ok())
        });
        standing(&updates).for_each(|update| catalogue.apply(update));

        let removals = updates.iter().filter(|it| it.entry.removed);
        let removed: BTreeMap<_, _> = removals.map(|it| (&it.entry.id, it.entry.at)).collect();
        events.order_by(|a, b| {
            (a.entry.timestamp, &a.entry.percept_id).cmp(&(b.entry.timestamp, &b.entry.percept_id))
        });
        for stored in &events {
            for (name, kind) in mentions(&stored.entry) {
                if only.is_none_or(|only| only.contains(name))
                    && removed.get(name).is_none_or(|&at| at < Some(stored.entry.timestamp))
                {
                    catalogue.mention(name, kind, stored);
                }
            }
        }
        catalogue
    }

    fn entry(&mut self, name: &Name, stamp: &Stamp) -> &mut Known {
        self.entities
            .entry(canonical(&self.merges, name).clone())
            .or_insert_with(|| Known::new(stamp))
    }

    fn apply(
        &mut self,
        RecordedEntry { entry: update, recorded, .. }: &RecordedEntry<EntityUpdate>,
    ) {
        let at = update.at.unwrap_or(Time::BEGINNING);
        let stamp = Stamp {
            at,
            revision: update.revision,
            source: update.source.clone(),
            recorded_at: recorded.at,
        };
        let own_id = (canonical(&self.merges, &update.id) != &update.id).then(|| update.id.clone());
        let known = self.entry(&update.id, &stamp);
        known.note(&stamp, update.event.as_ref());
        known.kind = update.kind.clone().or(known.kind.take());
        known.aliases.retain(|alias| !update.former_aliases.contains(alias));
        known.aliases.extend(update.aliases.iter().cloned().chain(own_id));
        known.fields.extend(update.fields.clone());
        known.fields.retain(|_, value| !value.is_null());
    }

    fn mention(&mut self, name: &Name, kind: Option<&str>, stored: &RecordedEntry<Event>) {
        if self.ambiguous.contains_key(name) {
            return;
        }
        let event = &stored.entry;
        let source = event.source_component.clone();
        let stamp =
            Stamp { at: event.timestamp, revision: 0, source, recorded_at: stored.recorded.at };
        let known = self.entry(name, &stamp);
        known.note(&stamp, Some(&event.percept_id));
        known.memories.extend(event.memories.iter().map(|memory| memory.memory_id.clone()));
        known.kind = known.kind.take().or(kind.map(Name::trusted));
        if kind == Some("Habit") && known.title().is_none() && !event.summary_text.is_empty() {
            known.fields.insert(Name::trusted("title"), event.summary_text.clone().into());
        }
    }

    /// By its id or any alias that is not ambiguous.
    pub fn get(&self, name: &Name) -> Option<&Known> {
        self.entities.get(canonical(&self.merges, name))
    }

    pub fn ambiguity(&self, name: &Name) -> Option<AmbiguousName> {
        let entities = self.ambiguous.get(name)?.iter().map(Name::to_string).collect();
        Some(AmbiguousName { name: name.to_string(), entities })
    }

    /// What stands for an id or an alias. Any other name stands for itself, since its entity may yet come.
    pub fn resolve(&self, name: &Name) -> Result<Name> {
        self.ambiguity(name)
            .map_or_else(|| Ok(canonical(&self.merges, name).clone()), |it| Err(it.into_error()))
    }

    /// An entity that is known, by its id, an alias or, failing those, its title or name.
    pub fn find(&self, name: &Name) -> Result<(&Name, &Known)> {
        if let Some(found) = self.entities.get_key_value(&self.resolve(name)?) {
            return Ok(found);
        }
        match &Vec::from_iter(self.entities.iter().filter(|(_, it)| it.title() == Some(name)))[..] {
            [found] => Ok(*found),
            [] => {
                let names = self.entities.iter().flat_map(|(id, it)| it.aliases.iter().chain([id]));
                Err(Error::not_found(format!(
                    "nothing is called {}{}",
                    quoted(name),
                    did_you_mean(name, names.map(Name::as_str))
                )))
            }
            several => {
                let entities = several.iter().map(|(id, _)| id.to_string()).collect();
                Err(AmbiguousName { name: name.to_string(), entities }.into_error())
            }
        }
    }

    fn load(&self, run: &mut Run, ontology: &Ontology) -> Result<()> {
        let all = || self.entities.iter();
        run.insert(
            "entity",
            all().map(|(id, it)| {
                [
                    id.into(),
                    it.kind.as_ref().map_or("", |kind| declared_type(ontology, kind)).into(),
                ]
            }),
        )?;
        run.insert("entity_updated", all().map(|(id, it)| [id.into(), it.updated.at.into()]))?;
        let fields = Vec::from_iter(all().flat_map(|(id, it)| {
            it.fields.iter().map(move |(name, value)| (id, name, text(value)))
        }));
        Ok(run.insert(
            "entity_field",
            fields.iter().map(|(id, name, value)| [(*id).into(), (*name).into(), value.into()]),
        )?)
    }
}

/// The ontology's spelling of a type, in whatever case it was written.
pub(crate) fn declared_type<'a>(ontology: &'a Ontology, written: &'a str) -> &'a str {
    let wanted =
        if written.eq_ignore_ascii_case("organization") { "Organisation" } else { written };
    let like_it = || {
        ontology
            .types
            .keys()
            .find(|name| name.eq_ignore_ascii_case(wanted))
            .map_or(written, Name::as_str)
    };
    if ontology.types.contains_key(written) { written } else { like_it() }
}

/// A field's value: text as it is, and anything else as JSON.
pub(crate) fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
