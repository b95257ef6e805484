//! The nine operations of the MCP reference memory server, over entities and facts.
//!
//! An observation is a fact with the predicate `note`, and a relation is any other current fact.
//! Deleting retracts, so the ledger keeps what was said. The JSON is that server's.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Claim, ClaimDraft, EntityUpdate, NOTE, Name, Order as _};
use lifeworld_formats::quoted;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view;
use lifeworld_kernel::write::Writer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::claims_stating;
use crate::entities::catalogue::Catalogue;
use crate::entities::next_update;
use crate::entities::{CatalogueView, LookupView};
use crate::entities::{NamesakesView, UpsertView, UpsertWriter};
use crate::{Error, Result, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "MemoryEntity")]
pub struct Entity {
    pub name: String,
    pub entity_type: String,
    #[serde(default)]
    pub observations: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Relation {
    pub from: String,
    pub to: String,
    /// It becomes a predicate, in lower snake case.
    pub relation_type: String,
}

/// Observations to add to an entity, or to delete from it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Observations {
    pub entity_name: String,
    #[serde(alias = "observations")]
    pub contents: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Added {
    pub entity_name: String,
    pub added_observations: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "MemoryGraph")]
pub struct Graph {
    pub entities: Vec<Entity>,
    pub relations: Vec<Relation>,
}

/// What a deletion did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Deleted {
    /// How many of the things that were named are gone from the graph.
    pub deleted: usize,
    /// Those that were not in it, as far as the role can see.
    pub not_found: Vec<String>,
}

impl Deleted {
    fn count(&mut self, was_there: bool, what: String) {
        self.deleted += usize::from(was_there);
        self.not_found.extend((!was_there).then_some(what));
    }
}

/// From [`World::memory`]. Each call is one transaction.
#[derive(Clone, Copy, Debug)]
pub struct Memory<'w>(&'w World);

impl World {
    /// The world as the MCP reference memory server would show it.
    pub fn memory(&self) -> Memory<'_> {
        Memory(self)
    }
}

type Triple = (Name, Name, Name);

impl Relation {
    fn read(&self) -> Result<Triple> {
        Ok((
            view::name("from", &self.from)?,
            view::predicate(&self.relation_type)?,
            view::name("to", &self.to)?,
        ))
    }
}

fn notes(entity: &str, texts: &[String]) -> Result<Vec<Triple>> {
    let entity = view::name("entityName", entity)?;
    texts
        .iter()
        .map(|text| Ok((entity.clone(), Name::trusted(NOTE), view::name("observation", text)?)))
        .collect()
}

impl Memory<'_> {
    /// Returns those that were new. One whose name is known already is left as it is.
    pub fn create_entities(self, entities: &[Entity]) -> Result<Vec<Entity>> {
        self.0.write(|writer| {
            let view = writer.view()?;
            let mut names = BTreeSet::new();
            let (mut created, mut said) = (Vec::new(), Vec::new());
            for entity in entities {
                let name = view::name("name", &entity.name)?;
                let catalogue = view.known_by(i64::MAX, [&name])?;
                let name = catalogue.resolve(&name)?;
                if catalogue.get(&name).is_none() && names.insert(name.clone()) {
                    let kind = Name::new(&entity.entity_type).ok();
                    writer.add(&EntityUpdate { kind, ..next_update(&view, name, None)? })?;
                    said.extend(notes(&entity.name, &entity.observations)?);
                    created.push(entity.clone());
                }
            }
            state(writer, &said)?;
            Ok(created)
        })
    }

    /// Returns those that were not believed already. Their ends need not exist yet.
    pub fn create_relations(self, relations: &[Relation]) -> Result<Vec<Relation>> {
        let triples = relations.iter().map(Relation::read).collect::<Result<Vec<_>>>()?;
        let added = self.0.write(|writer| state(writer, &triples))?;
        Ok(relations.iter().zip(added).filter(|pair| pair.1).map(|pair| pair.0.clone()).collect())
    }

    /// It is an error if an entity is not known.
    pub fn add_observations(self, additions: &[Observations]) -> Result<Vec<Added>> {
        self.0.write(|writer| {
            let add = |Observations { entity_name, contents }: &Observations| {
                let name = view::name("entityName", entity_name)?;
                let catalogue = writer.view()?.known_by(i64::MAX, [&name])?;
                if catalogue.get(&catalogue.resolve(&name)?).is_none() {
                    return Err(Error::not_found(format!(
                        "there is no entity {}; create it first",
                        quoted(entity_name)
                    )));
                }
                let added = contents
                    .iter()
                    .zip(state(writer, &notes(entity_name, contents)?)?)
                    .filter(|pair| pair.1);
                Ok(Added {
                    entity_name: entity_name.clone(),
                    added_observations: added.map(|pair| pair.0.clone()).collect(),
                })
            };
            additions.iter().map(add).collect()
        })
    }

    /// With their observations and relations.
    pub fn delete_entities(self, names: &[String]) -> Result<Deleted> {
        self.0.write(|writer| {
            let mut reply = Deleted::default();
            for name in names {
                let id = view::name("entityNames", name)?;
                let catalogue = writer.view()?.known_by(i64::MAX, [&id])?;
                let id = catalogue.resolve(&id)?;
                let is_declared = catalogue.get(&id).is_some();
                reply.count(writer.remove_entities(&[id])? > 0 || is_declared, name.clone());
            }
            Ok(reply)
        })
    }

    pub fn delete_observations(self, deletions: &[Observations]) -> Result<Deleted> {
        let triples = deletions
            .iter()
            .map(|it| notes(&it.entity_name, &it.contents))
            .collect::<Result<Vec<_>>>()?;
        self.0.write(|writer| withdraw(writer, &triples.concat()))
    }

    pub fn delete_relations(self, relations: &[Relation]) -> Result<Deleted> {
        let triples = relations.iter().map(Relation::read).collect::<Result<Vec<_>>>()?;
        self.0.write(|writer| withdraw(writer, &triples))
    }

    pub fn read_graph(self) -> Result<Graph> {
        let (view, mut facts) = (self.0.view()?, Vec::new());
        view.for_each_fact(None, None, |fact| {
            facts.extend(fact.is_current(view.now).then_some(fact));
            Ok(())
        })?;
        Ok(graph(&view.catalogue()?, Keys::new(&view)?.each_once(facts)?))
    }

    /// The entities with `query` in their name, type or observations, in any case, and their relations.
    pub fn search_nodes(self, query: &str) -> Result<Graph> {
        let query = query.to_lowercase();
        let fits = |text: &String| text.to_lowercase().contains(&query);
        Ok(self.read_graph()?.around(|it| {
            fits(&it.name) || fits(&it.entity_type) || it.observations.iter().any(fits)
        }))
    }

    /// The entities of these ids or aliases, and their relations.
    pub fn open_nodes(self, names: &[String]) -> Result<Graph> {
        let view = self.0.view()?;
        let names =
            names.iter().map(|name| view::name("names", name)).collect::<Result<Vec<_>>>()?;
        let catalogue = view.known_by(i64::MAX, &names)?;
        let ids =
            names.iter().map(|name| catalogue.resolve(name)).collect::<Result<BTreeSet<_>>>()?;
        let mut facts = Vec::new();
        for id in &ids {
            facts.extend(view.current_facts(Some(id), None, view.now, usize::MAX)?);
            facts.extend(view.facts_naming(id)?.into_iter().filter(|it| it.is_current(view.now)));
        }
        facts.order_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        facts.dedup();
        Ok(graph(&catalogue, Keys::new(&view)?.each_once(facts)?)
            .around(|entity| ids.contains(entity.name.as_str())))
    }
}

impl Graph {
    fn around(mut self, is_wanted: impl FnMut(&Entity) -> bool) -> Self {
        self.entities.retain(is_wanted);
        let names = BTreeSet::from_iter(self.entities.iter().map(|entity| &entity.name));
        self.relations
            .retain(|relation| names.contains(&relation.from) || names.contains(&relation.to));
        self
    }
}

fn graph(catalogue: &Catalogue, current: Vec<lifeworld_core::Fact>) -> Graph {
    let entity = |name: &Name, kind: Option<&Name>| Entity {
        name: name.to_string(),
        entity_type: kind.map_or_else(String::new, Name::to_string),
        observations: Vec::new(),
    };
    let known =
        catalogue.entities.iter().map(|(id, known)| (id.clone(), entity(id, known.kind.as_ref())));
    let (mut entities, mut relations) = (BTreeMap::from_iter(known), Vec::new());
    for fact in current {
        // A subject that only claims tell of can be searched for too.
        let subject =
            entities.entry(fact.subject.clone()).or_insert_with(|| entity(&fact.subject, None));
        if fact.predicate == NOTE {
            subject.observations.push(fact.object.to_string());
        } else {
            let [from, relation_type, to] =
                [fact.subject, fact.predicate, fact.object].map(|name| name.to_string());
            relations.push(Relation { from, to, relation_type });
        }
    }
    Graph { entities: entities.into_values().collect(), relations }
}

/// Claims each triple that is not believed yet, and says for each whether it did.
fn state(writer: &mut Writer, triples: &[Triple]) -> Result<Vec<bool>> {
    let view = writer.view()?;
    let (keys, source) = (Keys::new(&view)?, view::name("role", view.session.role())?);
    let (mut claims, mut added, mut stated) = (Vec::<Claim>::new(), Vec::new(), BTreeSet::new());
    for (subject, predicate, object) in triples.iter().cloned() {
        let statement = keys.statement_meant(&subject, &predicate, &object, false)?;
        added.push(!view.believes(&statement)? && stated.insert(statement));
        if added.last() == Some(&true) {
            let draft = ClaimDraft {
                observed_at: Some(view.now),
                source: Some(source.clone()),
                ..ClaimDraft::new(subject, predicate, object)
            };
            let mut claim = view.signed(draft.resolve().map_err(Error::input)?);
            view.refuse_ambiguous(&claim)?;
            // Under a stopped clock, it would be a replay of what was deleted.
            while view.claim(&claim.subject, &claim.predicate, claim.id())?.is_some() {
                claim.observed_at = claim.observed_at.plus(1);
            }
            claims.push(claim);
        }
    }
    writer.add_claims(&claims)?;
    Ok(added)
}

fn withdraw(writer: &mut Writer, triples: &[Triple]) -> Result<Deleted> {
    let (view, mut reply) = (writer.view()?, Deleted::default());
    for (subject, predicate, object) in triples {
        let mut was_there = false;
        for stored in claims_stating(&view, subject, predicate, object, false)? {
            was_there |= writer.retract(&stored, Some("deleted from memory"))?;
        }
        reply.count(was_there, format!("{subject} {predicate} {object}"));
    }
    Ok(reply)
}
