//! The nine tools of the MCP reference memory server, with its arguments and replies.
//!
//! Like that server, they pass over arguments that they do not know.

use lifeworld::memory::{Entity, Observations, Relation};
use lifeworld_formats::quoted;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Access::{Adds, Reads, Removes};
use super::Operation;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "create_entities",
            "Add entities to the knowledge graph, each with a type and notes about it. A name \
             that is known already is left as it is.",
            |call, Entities { entities }| call.world.memory().create_entities(&entities),
        )
        .under("entities"),
        Operation::new(
            Adds,
            "create_relations",
            "Link entities in the knowledge graph. Word a relation actively, as in works_at.",
            |call, Relations { relations }| call.world.memory().create_relations(&relations),
        )
        .under("relations"),
        Operation::new(
            Adds,
            "add_observations",
            "Add notes to entities that are in the knowledge graph.",
            |call, Additions { observations }| call.world.memory().add_observations(&observations),
        )
        .under("results"),
        Operation::new(
            Removes,
            "delete_entities",
            "Take entities out of the knowledge graph, with their notes and relations.",
            |call, EntityNames { entity_names }| {
                call.world.memory().delete_entities(&entity_names).map(|it| deleted("entities", it))
            },
        ),
        Operation::new(
            Removes,
            "delete_observations",
            "Take notes off entities in the knowledge graph.",
            |call, Deletions { deletions }| {
                let deletions = Vec::from_iter(deletions.into_iter().map(|it| Observations {
                    entity_name: it.entity_name,
                    contents: it.observations,
                }));
                let done = call.world.memory().delete_observations(&deletions);
                done.map(|it| deleted("observations", it))
            },
        ),
        Operation::new(
            Removes,
            "delete_relations",
            "Take relations out of the knowledge graph.",
            |call, Relations { relations }| {
                call.world.memory().delete_relations(&relations).map(|it| deleted("relations", it))
            },
        ),
        Operation::new(
            Reads,
            "read_graph",
            "Every entity and relation in the knowledge graph.",
            |call, Everything {}| call.world.memory().read_graph(),
        ),
        Operation::new(
            Reads,
            "search_nodes",
            "The entities with some text in their name, type or notes, and their relations.",
            |call, Search { query }| call.world.memory().search_nodes(&query),
        ),
        Operation::new(
            Reads,
            "open_nodes",
            "The entities of these names, and their relations.",
            |call, Names { names }| call.world.memory().open_nodes(&names),
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Entities {
    entities: Vec<Entity>,
}

#[derive(Deserialize, JsonSchema)]
struct Relations {
    relations: Vec<Relation>,
}

#[derive(Deserialize, JsonSchema)]
struct Additions {
    observations: Vec<Observations>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct EntityNames {
    entity_names: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Deletions {
    deletions: Vec<Deletion>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Deletion {
    entity_name: String,
    observations: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Everything {}

#[derive(Deserialize, JsonSchema)]
struct Search {
    query: String,
}

#[derive(Deserialize, JsonSchema)]
struct Names {
    names: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    success: bool,
    message: String,
}

/// It is a success only if everything that was named is gone.
fn deleted(what: &str, done: lifeworld::memory::Deleted) -> Deleted {
    let missing = Vec::from_iter(done.not_found.iter().map(|it| quoted(it)));
    let mut message = match done.deleted {
        0 => "Nothing was deleted.".to_owned(),
        count => format!("Deleted {count} of {} {what} from the graph.", count + missing.len()),
    };
    if !missing.is_empty() {
        message += &format!(" Not found: {}.", missing.join(", "));
    }
    Deleted { success: done.deleted > 0 && missing.is_empty(), message }
}
