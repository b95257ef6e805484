//! Creating, updating and removing entities, and relating them.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{EntityUpdate, NOTE, Name, RecordedEntry, Time, spelling};
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::names::undone_by;
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::LookupView;
use super::catalogue::{Known, declared_type};
use super::namesakes::NamesakesWriter;
use super::{Entity, NamesakesView};
use crate::{Error, Ingested, NewClaim, Result, World};

/// Deeper than this, a stored field could not be read back.
const DEEPEST_FIELD: usize = 32;

/// What it leaves out stays as it is.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UpsertEntity {
    /// A new id, or the id or an alias of an entity that exists.
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// Further names. Claims that use one are about this entity, unless another has it too.
    #[serde(default)]
    pub aliases: Vec<String>,
    #[serde(default)]
    pub remove_aliases: Vec<String>,
    /// A null clears the field.
    #[serde(default)]
    pub fields: BTreeMap<String, Value>,
    /// The component that says so. The role, by default.
    pub source: Option<String>,
    /// The id of the event that is its evidence.
    pub event: Option<String>,
    /// Hides this update from roles that have no consent for `life_area`.
    #[serde(default)]
    pub sensitive: bool,
    pub life_area: Option<String>,
}

setters!(UpsertEntity {
    aliases: Vec<String>, remove_aliases: Vec<String>, sensitive: bool;
    some kind: String, source: String, event: String, life_area: String
});

impl UpsertEntity {
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    /// Sets one of `fields`.
    #[must_use]
    pub fn field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.fields.insert(name.into(), value.into());
        self
    }

    fn read(&self, id: Name, view: &View) -> Result<EntityUpdate> {
        let optional = |field, text: &Option<String>| {
            text.as_deref().map(|text| view::name(field, text)).transpose()
        };
        let names = |field, texts: &[String]| {
            texts.iter().map(|text| view::name(field, text)).collect::<Result<Vec<_>>>()
        };
        let mut update = EntityUpdate {
            kind: optional("type", &self.kind)?,
            aliases: names("aliases", &self.aliases)?,
            former_aliases: names("remove_aliases", &self.remove_aliases)?,
            event: optional("event", &self.event)?,
            sensitive: self.sensitive,
            life_area: optional("life_area", &self.life_area)?,
            ..next_update(view, id, self.source.as_deref())?
        };
        for (name, value) in &self.fields {
            let name = Name::predicate(name).map_err(|cause| Error::field("field", name, cause))?;
            if is_deeper(value, DEEPEST_FIELD) {
                return Err(Error::field(
                    "field",
                    &name,
                    format!("it is nested more than {DEEPEST_FIELD} deep"),
                ));
            }
            for area in lifeworld_kernel::mask::field_areas(&name, value, &view.setup.ontology) {
                (update.sensitive, update.life_area) =
                    (true, update.life_area.or(area.map(Name::trusted)));
            }
            update.fields.insert(name, value.clone());
        }
        // An entity that only sensitive updates tell of must not come to light through the next one.
        let earlier = view.entries::<EntityUpdate>(Some(&update.id))?;
        if let Some(last) = earlier.last().filter(|_| earlier.iter().all(|it| it.entry.sensitive)) {
            (update.sensitive, update.life_area) =
                (true, update.life_area.or(last.entry.life_area.clone()));
        }
        Ok(update)
    }
}

fn is_deeper(value: &Value, limit: usize) -> bool {
    let goes_on = |item| limit == 0 || is_deeper(item, limit - 1);
    match value {
        Value::Array(items) => items.iter().any(goes_on),
        Value::Object(map) => map.values().any(goes_on),
        _ => false,
    }
}

/// The revision that follows every one of `earlier` that is dated `at`.
pub(crate) fn next_revision(earlier: &[RecordedEntry<EntityUpdate>], at: Option<Time>) -> usize {
    let same = earlier.iter().filter(|it| it.entry.at == at);
    same.map(|it| it.entry.revision + 1).max().unwrap_or(0)
}

/// An empty update of `id` that comes after every one that was made by now.
pub(crate) fn next_update(view: &View, id: Name, source: Option<&str>) -> Result<EntityUpdate> {
    let earlier = view.entries::<EntityUpdate>(Some(&id))?;
    // One that was written by a clock that ran ahead would otherwise stay the latest until then.
    let written = earlier.iter().filter(|_| view.session.follows_system());
    let written = written.filter_map(|it| {
        it.entry.at.map(|at| if it.entry.removed { at } else { at.min(it.recorded.at) })
    });
    let at = Some(written.fold(view.now, Time::max));
    let revision = next_revision(&earlier, at);
    let source = view::name("source", source.unwrap_or(view.session.role()))?;
    Ok(EntityUpdate { at, revision, ..EntityUpdate::new(id, source) })
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EntityUpserted {
    #[serde(flatten)]
    pub entity: Entity,
    pub created: bool,
    /// False if it said nothing new, in which case nothing was written.
    pub changed: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EntityRemoved {
    pub id: String,
    /// The claims that mentioned it.
    pub retracted: usize,
}

impl World {
    pub fn upsert_entity(&self, request: &UpsertEntity) -> Result<EntityUpserted> {
        self.write(|writer| {
            let view = writer.view()?;
            let name = view::name("id", &request.id)?;
            let before = view.catalogue_of([&name])?;
            view.refuse_ambiguous_name(&view::name("id", &request.id)?)?;
            let id = before.resolve(&name)?;
            let id = if before.get(&id).is_some() { id } else { new_id(&view, name, id)? };
            let mut update = request.read(id, &view)?;
            let shared = view.shared_aliases(&mut update)?;
            let adopted = view.adoption_warnings(&update)?;
            let known = before.get(&update.id);
            let changed = known.is_none_or(|known| says_more(&update, known));
            if changed {
                writer.add(&update)?;
            }
            let changed = writer.note_namesakes(&update, &shared)? || changed;
            let after = writer.view()?.catalogue_of(update.aliases.iter().chain([&update.id]))?;
            let (id, now_known) = after.find(&update.id)?;

            let ontology = &view.setup.ontology;
            let undeclared = update
                .kind
                .iter()
                .filter(|kind| !ontology.types.contains_key(declared_type(ontology, kind)));
            let hint = |kind| did_you_mean(kind, ontology.types.keys().map(Name::as_str));
            let mut warnings =
                Vec::from_iter(undeclared.map(|kind| {
                    format!("the ontology has no type {}{}", quoted(kind), hint(kind))
                }));
            warnings.extend(update.aliases.iter().filter_map(|alias| {
                match after.resolve(alias) {
                    Err(ambiguous) => Some(ambiguous.to_string()),
                    Ok(meant) => (meant != *id)
                        .then(|| format!("{} goes on meaning {}", quoted(alias), quoted(&meant))),
                }
            }));
            warnings.extend(view.alias_warnings(&update, &shared));
            // A role's alias may have to wait for the owner.
            let counts = |alias: &Name| after.resolve(alias).is_ok_and(|meant| meant == *id);
            warnings.extend(adopted.into_iter().filter(|it| counts(&it.0)).map(|it| it.1));
            Ok(EntityUpserted {
                entity: Entity::new(id, now_known),
                created: known.is_none(),
                changed,
                warnings,
            })
        })
    }

    /// Asserts a claim between two entities, either of which may be declared later. It refuses an
    /// ambiguous name, and adds nothing if the same source already stands behind it as surely.
    pub fn relate(&self, relation: &NewClaim) -> Result<Ingested> {
        self.write(|writer| {
            let view = writer.view()?;
            let (keys, mut reply) = (Keys::new(&view)?, Ingested::default());
            for claim in relation.resolve(&view)? {
                let catalogue = view.known_by(i64::MAX, [&claim.subject, &claim.object])?;
                view.refuse_ambiguous(&claim)?;
                [&claim.subject, &claim.object]
                    .into_iter()
                    .try_for_each(|it| catalogue.resolve(it).map(drop))?;
                let (subject, predicate, object, _) = keys.statement(&claim);
                let is_dated = relation.valid_from.is_some() || relation.valid_to.is_some();
                let said_before =
                    keys.claims_stating(&subject, &predicate, &object)?.into_iter().any(|old| {
                        let trust = |it: &lifeworld_core::Claim| {
                            (
                                it.source.clone(),
                                it.confidence,
                                it.confirmed,
                                it.event.clone(),
                                it.flags.clone(),
                            )
                        };
                        old.retraction.is_none()
                            && old.claim.negated == claim.negated
                            && trust(&old.claim) == trust(&claim)
                    });
                let stands = !is_dated && said_before && view.believes(&keys.statement(&claim))?;
                let added = if stands { 0 } else { writer.add_claims([&claim])? };
                (reply.added, reply.duplicates) =
                    (reply.added + added, reply.duplicates + 1 - added);
            }
            Ok(reply)
        })
    }

    /// Takes an entity out of the graph, and retracts every claim that mentions it. The ledger keeps
    /// both; only an erasure removes them.
    pub fn remove_entity(&self, name: &str) -> Result<EntityRemoved> {
        self.write(|writer| {
            let name = view::name("name", name)?;
            let id = writer.view()?.catalogue_to_find(&name)?.find(&name)?.0.clone();
            Ok(EntityRemoved {
                retracted: writer.remove_entities(std::slice::from_ref(&id))?,
                id: id.to_string(),
            })
        })
    }
}

/// An entity's id sets how its name is spelt everywhere, so the owner's is kept as it was `written`
/// and a role's follows the ledger. `resolved` is what stands for it now.
fn new_id(view: &View, written: Name, resolved: Name) -> Result<Name> {
    let is_respelt =
        |it: &Name| spelling::form(it).is_some_and(|it| Some(it) == spelling::form(&written));
    let chosen = match view.session.role {
        None => written.clone(),
        Some(_) => view.name_meant(&view.merges()?, &written)?,
    };
    let is_free = view.known_by(i64::MAX, [&chosen])?.get(&chosen).is_none();
    Ok(if is_free && is_respelt(&resolved) && is_respelt(&chosen) { chosen } else { resolved })
}

fn says_more(update: &EntityUpdate, known: &Known) -> bool {
    update.kind.as_ref().is_some_and(|kind| known.kind.as_ref() != Some(kind))
        || update.aliases.iter().any(|alias| !known.aliases.contains(alias))
        || update.former_aliases.iter().any(|alias| known.aliases.contains(alias))
        || update
            .fields
            .iter()
            .any(|(name, value)| known.fields.get(name).unwrap_or(&Value::Null) != value)
        || update.event.as_ref().is_some_and(|event| !known.events.contains(event))
        || !known.sources.contains(&update.source)
}

#[ext(UpsertWriter)]
pub(crate) impl Writer<'_> {
    /// Returns how many claims were retracted.
    fn remove_entities(&mut self, ids: &[Name]) -> Result<usize> {
        let view = self.view()?;
        let (keys, catalogue) = (Keys::new(&view)?, view.catalogue_of(ids)?);
        let names = BTreeSet::from_iter(ids.iter().flat_map(|id| keys.names(id)));
        let mut mentions = BTreeMap::new();
        for id in ids {
            mentions.extend(keys.claims_mentioning(id)?.into_iter().map(|it| (it.id, it)));
        }
        // A note is text, even if it reads like a name.
        mentions.retain(|_, it| {
            it.retraction.is_none()
                && (it.claim.predicate != NOTE || names.contains(&it.claim.subject))
        });
        for stored in mentions.values() {
            self.retract(stored, Some("the entity was removed"))?;
        }
        for name in names.into_iter().filter(|name| catalogue.get(name).is_some()) {
            let earlier = view.entries::<EntityUpdate>(Some(&name))?;
            let sensitive = !earlier.is_empty() && earlier.iter().all(|it| it.entry.sensitive);
            let life_area = earlier.last().and_then(|it| it.entry.life_area.clone());
            // It must come last, even after an update that is dated ahead.
            let ahead = catalogue
                .get(&name)
                .map(|known| known.updated.at.plus(1))
                .filter(|&at| at > view.now.plus(1));
            let update = next_update(&view, name, None)?;
            self.add(&EntityUpdate {
                removed: true,
                undoes: undone_by(view.session.role.as_ref(), &earlier),
                sensitive,
                life_area,
                at: ahead.or(update.at),
                ..update
            })?;
        }
        Ok(mentions.len())
    }
}

#[ext(UpsertView)]
pub(crate) impl View<'_> {
    /// Whether a statement is believed now.
    fn believes(&self, statement: &lifeworld_kernel::keys::Statement) -> Result<bool> {
        let (subject, predicate, object, negated) = statement;
        let facts =
            self.facts_of_since(subject, predicate, object, (!negated).then_some(self.now))?;
        let is_it = |fact: &&lifeworld_core::Fact| fact.negated == *negated;
        Ok(facts
            .iter()
            .filter(is_it)
            .any(|fact| fact.status(self.now) == lifeworld_core::Status::Current))
    }
}
