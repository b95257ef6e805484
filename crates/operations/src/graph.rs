//! Entities, the graph among them, and life areas.

use lifeworld::{AreasQuery, EntitiesQuery, GraphQuery, NewClaim, UpsertEntity};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Access::{Adds, Reads, Removes};
use super::Operation;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "upsert_entity",
            "Create or update a person, project, place or other entity: its type, aliases and fields.",
            |call, request: UpsertEntity| call.world.upsert_entity(&request),
        )
        .everyday(),
        Operation::new(
            Adds,
            "upsert_relation",
            "Relate two entities, unless the same source has already. Either may be declared later.",
            |call, relation: NewClaim| call.world.relate(&relation),
        ),
        Operation::new(
            Removes,
            "remove_entity",
            "Take an entity out of the graph, and retract every claim that mentions it.",
            |call, Named { id }| call.world.remove_entity(&id),
        ),
        Operation::new(
            Reads,
            "get_entity",
            "One entity, with its fields and provenance.",
            |call, Named { id }| call.world.entity(&id),
        ),
        Operation::paged(
            "entities",
            "get_entities",
            "The entities of a type, or those that have some text in them.",
            |call, query: EntitiesQuery, places| call.world.entities_page(&query, places),
        ),
        Operation::new(
            Reads,
            "get_neighbourhood",
            "The nodes and edges around some entities, within a radius, and narrowed by relation \
             and time.",
            |call, query: GraphQuery| call.world.graph(&query),
        )
        .grouping(&["from", "to"], "time_range"),
        Operation::new(
            Reads,
            "get_egonet",
            "A person's contacts, the ties among them, and the activities and goals that they share.",
            |call, Named { id }| call.world.egonet(&id),
        )
        .calling("id", "person_id"),
        Operation::new(
            Reads,
            "get_life_area_overview",
            "For each area of the user's life: projects, habits, goals, recent facts, and signals \
             of risk and opportunity.",
            |call, query: AreasQuery| call.world.areas(&query),
        )
        .under("life_areas"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    /// An entity's id or alias.
    id: String,
}
