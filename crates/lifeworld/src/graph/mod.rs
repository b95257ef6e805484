//! Parts of the graph whose nodes are names and whose edges are believed facts.

mod drawing;
mod reach;

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Name, Order as _, Standing, Time};
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::{self, View, collect};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::FactsView;
use crate::entities::catalogue::Catalogue;
use crate::entities::{CatalogueView, LookupView};
use crate::{Error, Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GraphQuery {
    /// The names to start from.
    pub seeds: Vec<String>,
    /// How many edges to follow, in either direction. 1 by default.
    pub radius: Option<usize>,
    /// Only edges with these predicates.
    pub predicates: Vec<String>,
    /// The edges that were true then, instead of now.
    pub at: Option<String>,
    /// In place of `at`: the edges that were true at some time from this one on.
    pub from: Option<String>,
    /// In place of `at`: the edges that were true at some time before this one.
    pub to: Option<String>,
    /// Answer from only what had been recorded by then.
    pub known_at: Option<String>,
}

setters!(GraphQuery {
    seeds: Vec<String>, predicates: Vec<String>;
    some radius: usize, at: String, from: String, to: String, known_at: String
});

impl GraphQuery {
    pub fn around(name: impl Into<String>) -> Self {
        Self { seeds: vec![name.into()], ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Graph {
    /// The nearest first.
    pub nodes: Vec<Node>,
    /// All that join two of the nodes.
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Node {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// The fewest edges from a seed.
    pub distance: usize,
    pub fields: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Edge {
    pub fact_id: String,
    pub subject: String,
    pub predicate: String,
    pub object: String,
    pub valid_from: Option<Time>,
    pub valid_to: Option<Time>,
    pub confidence: f64,
    pub contested: bool,
}

impl World {
    /// The neighbourhood of some names. It does not go on from a value, such as a status.
    pub fn graph(&self, query: &GraphQuery) -> Result<Graph> {
        let view = self.view_known_at(query.known_at.as_deref())?;
        let (from, to) =
            view.window(query.at.as_deref(), query.from.as_deref(), query.to.as_deref())?;
        let predicates = query
            .predicates
            .iter()
            .map(|text| view::predicate(text).map(|it| view.setup.ontology.meant(&it).clone()))
            .collect::<Result<BTreeSet<_>>>()?;
        let is_edge = |fact: &lifeworld_core::Fact| {
            let is_believed = fact.standing == Standing::Believed && !fact.negated;
            is_believed
                && fact.valid_from < to
                && from < fact.valid_to
                && (predicates.is_empty() || predicates.contains(&fact.predicate))
        };
        let (seeds, radius) = (seeds(&view, &query.seeds)?, query.radius.unwrap_or(1));
        let facts = match reach::facts_near(&view, &seeds, radius, is_edge)? {
            Some(near) => near,
            None => edges(&view, is_edge)?,
        };
        let values = listed(&view, "value_predicate")?;
        let distances =
            reach::distances(&facts, &seeds, radius, |fact| values.contains(&fact.predicate));
        let catalogue = match distances.len() > reach::MOST_LOOKED_UP {
            true => view.catalogue()?,
            false => view.known_by(i64::MAX, distances.keys())?,
        };
        // A filter on one direction of a relation has left out the other already.
        let is_one_way =
            |it: &Name| view.setup.ontology.inverse(it).is_some_and(|it| !predicates.contains(it));
        let facts = if predicates.iter().any(is_one_way) {
            facts
        } else {
            Keys::new(&view)?.each_once(facts)?
        };
        Ok(Graph::of(&distances, &facts, &catalogue))
    }

    /// A person, those they are tied to now, the ties among those, and the activities and goals that
    /// the person shares with any of them.
    pub fn egonet(&self, person: &str) -> Result<Graph> {
        let view = self.view()?;
        let seeds = seeds(&view, &[person.to_owned()])?;
        let ties = read(&view.conclude(&["tie"])?, "tie", |row| (row.name(0), row.name(1)))?;
        let contacts = BTreeSet::from_iter(
            ties.into_iter().filter(|tie| seeds.contains(&tie.0)).map(|tie| tie.1),
        );

        let naming = |name: &Name| {
            let mut facts = view.facts_naming(name)?;
            facts.retain(|fact| fact.is_current(view.now));
            Result::<_>::Ok(facts)
        };
        let shareable = listed(&view, "shared_predicate")?;
        let linked_to = |people: &BTreeSet<Name>| {
            let mut linked = BTreeSet::new();
            for person in people {
                for predicate in &shareable {
                    let own =
                        view.current_facts(Some(person), Some(predicate), view.now, usize::MAX)?;
                    linked.extend(own.into_iter().map(|it| it.object));
                }
                let others =
                    naming(person)?.into_iter().filter(|it| shareable.contains(&it.predicate));
                linked.extend(others.map(|it| it.subject));
            }
            Result::<_>::Ok(linked)
        };
        let shared = &linked_to(&seeds)? & &linked_to(&contacts)?;
        let near = contacts.into_iter().chain(shared).map(|name| (name, 1));
        let distances = BTreeMap::from_iter(near.chain(seeds.into_iter().map(|name| (name, 0))));
        let mut facts = Vec::new();
        for name in distances.keys() {
            facts
                .extend(naming(name)?.into_iter().filter(|it| distances.contains_key(&it.subject)));
        }
        facts.order_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        let catalogue = view.known_by(i64::MAX, distances.keys())?;
        Ok(Graph::of(&distances, &Keys::new(&view)?.each_once(facts)?, &catalogue))
    }
}

fn listed(view: &View, relation: &str) -> Result<BTreeSet<Name>> {
    Ok(read(&view.conclude(&[relation])?, relation, |row| row.name(0))?.into_iter().collect())
}

/// What `names` stand for. Each must be an entity, or have a part in some fact.
fn seeds(view: &View, names: &[String]) -> Result<BTreeSet<Name>> {
    if names.is_empty() {
        return Err(Error::input("name at least one entity to start from"));
    }
    let seed = |name: &String| {
        let name = view.name_meant(&view.merges()?, &view::name("name", name)?)?;
        let known = view.known_by(i64::MAX, [&name])?;
        let name = known.resolve(&name)?;
        if known.get(&name).is_some()
            || !view.facts_naming(&name)?.is_empty()
            || !view.beliefs(Some(&name), None)?.facts.is_empty()
        {
            return Ok(name);
        }
        Ok(view.catalogue()?.find(&name)?.0.clone())
    };
    names.iter().map(seed).collect()
}

fn edges(
    view: &View,
    is_edge: impl Fn(&lifeworld_core::Fact) -> bool,
) -> Result<Vec<lifeworld_core::Fact>> {
    collect(|keep| {
        view.for_each_fact(None, None, |fact| if is_edge(&fact) { keep(fact) } else { Ok(()) })
    })
}

impl Graph {
    fn of(
        distances: &BTreeMap<Name, usize>,
        facts: &[lifeworld_core::Fact],
        catalogue: &Catalogue,
    ) -> Self {
        let node = |(id, &distance): (&Name, &usize)| {
            let known = catalogue.get(id);
            let fields = known
                .iter()
                .flat_map(|it| &it.fields)
                .map(|(name, value)| (name.to_string(), value.clone()))
                .collect();
            Node {
                id: id.to_string(),
                kind: known.and_then(|it| it.kind.as_ref()).map(Name::to_string),
                distance,
                fields,
            }
        };
        let edge = |fact: &lifeworld_core::Fact| Edge {
            fact_id: fact.id().hex(),
            subject: fact.subject.to_string(),
            predicate: fact.predicate.to_string(),
            object: fact.object.to_string(),
            valid_from: fact.valid_from.bounded(),
            valid_to: fact.valid_to.bounded(),
            confidence: fact.confidence,
            contested: fact.contested,
        };
        let mut nodes = Vec::from_iter(distances.iter().map(node));
        nodes.order_by_key(|node| node.distance);
        let inside = facts
            .iter()
            .filter(|it| distances.contains_key(&it.subject) && distances.contains_key(&it.object));
        Self { nodes, edges: inside.map(edge).collect() }
    }
}
