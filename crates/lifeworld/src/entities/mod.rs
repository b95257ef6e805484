//! Entities: finding, listing and changing them.

pub(crate) mod catalogue;
mod lookup;
mod namesakes;
mod upsert;

use std::collections::BTreeMap;

use lifeworld_core::ColumnType::{Float, Integer, Text, Time as Timestamp};
use lifeworld_core::{Name, Ontology, Table, Time};
use lifeworld_formats::quoted;
use lifeworld_kernel::topic::Topic;
use lifeworld_kernel::view;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::catalogue::CatalogueView;
use self::catalogue::{Catalogue, Known, Stamp, declared_type, text};
pub(crate) use self::lookup::LookupView;
pub(crate) use self::namesakes::NamesakesView;
pub use self::upsert::{EntityRemoved, EntityUpserted, UpsertEntity};
pub(crate) use self::upsert::{UpsertView, UpsertWriter};
pub(crate) use self::upsert::{next_revision, next_update};
use crate::{Error, Result, World};

pub(crate) const TOPIC: Topic = Topic {
    feeds: &[catalogue::FEED, namesakes::FEED],
    indexes: &[lookup::MENTIONS, lookup::TYPES, namesakes::ALIASES],
    ..Topic::EMPTY
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EntitiesQuery {
    /// Only those of this type, or of a kind of it.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Only those with this text in their id, type, aliases or fields, in any case.
    pub search: Option<String>,
}

setters!(EntitiesQuery { ; some kind: String, search: String });

/// Something that was declared, or that an event names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Entity {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub aliases: Vec<String>,
    pub fields: BTreeMap<String, Value>,
    pub created_at: Time,
    pub created_by_component: String,
    pub last_updated_at: Time,
    pub last_updated_by_component: String,
    /// From 0 to 1: higher with more sources, events and memories behind it.
    pub provenance_score: f64,
}

impl Entity {
    fn new(id: &Name, known: &Known) -> Self {
        let time = |stamp: &Stamp| stamp.at.bounded().unwrap_or(stamp.recorded_at);
        Self {
            id: id.to_string(),
            kind: known.kind.as_ref().map(Name::to_string),
            aliases: known.aliases.iter().map(Name::to_string).collect(),
            fields: known
                .fields
                .iter()
                .map(|(name, value)| (name.to_string(), value.clone()))
                .collect(),
            created_at: time(&known.created).min(time(&known.updated)),
            created_by_component: known.created.source.to_string(),
            last_updated_at: time(&known.updated),
            last_updated_by_component: known.updated.source.to_string(),
            provenance_score: known.provenance_score(),
        }
    }
}

/// A name that fits several entities.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AmbiguousName {
    pub name: String,
    pub entities: Vec<String>,
}

impl AmbiguousName {
    fn into_error(self) -> Error {
        const SHOWN: usize = 10;
        let ids = Vec::from_iter(self.entities.iter().take(SHOWN).map(|id| quoted(id))).join(", ");
        let (name, count) = (quoted(&self.name), self.entities.len());
        Error::input(format!(
            "{name} is ambiguous: it fits {count} entities; use an id, such as {ids}"
        ))
    }
}

impl World {
    /// By id.
    pub fn entities(&self, query: &EntitiesQuery) -> Result<Vec<Entity>> {
        Ok(self.entities_page(query, 0..usize::MAX)?.0)
    }

    /// Only those at some places, with how many there are in all.
    pub fn entities_page(
        &self,
        query: &EntitiesQuery,
        places: std::ops::Range<usize>,
    ) -> Result<(Vec<Entity>, usize)> {
        let view = self.view()?;
        let search = query.search.as_deref().map(str::to_lowercase);
        let is_wanted = |(id, known): &(&Name, &Known)| {
            let names = known.aliases.iter().chain(&known.kind).chain([*id]).map(Name::to_string);
            let mut texts = names.chain(known.fields.values().map(text));
            query
                .kind
                .as_deref()
                .is_none_or(|kind| is_a(&view.setup.ontology, known.kind.as_deref(), kind))
                && search
                    .as_ref()
                    .is_none_or(|search| texts.any(|text| text.to_lowercase().contains(search)))
        };
        // A search reads titles, which any event may give.
        let is_in_brief = search.is_none() && places.end < usize::MAX;
        let catalogue = view.catalogue_of_type(query.kind.as_deref(), is_in_brief)?;
        let wanted = Vec::from_iter(catalogue.entities.iter().filter(is_wanted));
        let page = wanted.iter().skip(places.start).take(places.len());
        let in_full =
            is_in_brief.then(|| view.catalogue_of(page.clone().map(|it| it.0))).transpose()?;
        let entity = |&(id, known): &(&Name, &Known)| {
            Entity::new(id, in_full.as_ref().and_then(|it| it.get(id)).unwrap_or(known))
        };
        Ok((page.map(entity).collect(), wanted.len()))
    }

    /// By its id, an alias, or its title or name. It is an error if that fits several.
    pub fn entity(&self, name: &str) -> Result<Entity> {
        let name = view::name("name", name)?;
        self.view()?.catalogue_to_find(&name)?.find(&name).map(|(id, known)| Entity::new(id, known))
    }
}

fn is_a(ontology: &Ontology, own: Option<&str>, kind: &str) -> bool {
    let own = own.map(|own| declared_type(ontology, own));
    let lineage = std::iter::successors(own, |it| ontology.types.get(*it)?.as_deref());
    // A world's types can close a cycle with the stock ones.
    lineage
        .take(ontology.types.len() + 1)
        .any(|it| it.eq_ignore_ascii_case(declared_type(ontology, kind)))
}

pub(crate) fn table(catalogue: &Catalogue, ontology: &Ontology) -> Table {
    let columns = [
        ("entity_id", Text),
        ("type", Text),
        ("aliases", Text),
        ("fields", Text),
        ("created_at", Timestamp),
        ("created_by_component", Text),
        ("last_updated_at", Timestamp),
        ("last_updated_by_component", Text),
        ("events", Integer),
        ("provenance_score", Float),
    ];
    let mut table = Table::new("wm_entities", &columns);
    for (id, known) in &catalogue.entities {
        table.push([
            id.into(),
            known.kind.as_ref().map(|kind| declared_type(ontology, kind)).into(),
            serde_json::to_string(&known.aliases).ok().into(),
            serde_json::to_string(&known.fields).ok().into(),
            known.created.at.into(),
            (&known.created.source).into(),
            known.updated.at.into(),
            (&known.updated.source).into(),
            (known.events.len() as i64).into(),
            known.provenance_score().into(),
        ]);
    }
    table
}
