//! The parts of a scenario as they are written, before their references are checked.

use std::collections::BTreeMap;

use lifeworld_core::Name;
use lifeworld_core::scene::SceneFact;

use crate::rows::{Column, Fault, Field, Reader, Row, Schema};
use crate::values::cell::Cell;
use crate::values::numbers;

pub struct Cast {
    pub world: Vec<Attribute>,
    pub locations: Vec<Location>,
    pub entities: Vec<Entity>,
    /// From an id to the index of the first that has it.
    location_ids: BTreeMap<Name, usize>,
    entity_ids: BTreeMap<Name, usize>,
}

pub struct Attribute {
    pub name: Name,
    pub value: Option<String>,
    pub is_public: bool,
    pub viewers: Vec<Name>,
}

pub struct Location {
    pub id: Name,
    pub parent: Option<Name>,
    pub attributes: Vec<Attribute>,
    pub connections: Vec<Connection>,
}

pub struct Connection {
    pub target: Name,
    pub is_two_way: bool,
    pub is_locked: bool,
    pub name: Option<Name>,
    pub state: Option<Name>,
    pub vision: f64,
    pub sound: f64,
}

pub struct Entity {
    pub id: Name,
    pub place: Option<Name>,
    pub owner: Option<Name>,
    pub is_agent: bool,
    pub attributes: Vec<Attribute>,
    pub aliases: Vec<(Name, Name)>,
    pub memories: Vec<String>,
}

impl Cast {
    pub fn read(
        world: Field,
        locations: Field,
        entities: Field,
        reader: &mut Reader,
    ) -> Result<Self, Fault> {
        static WORLD: Schema =
            Schema { noun: "a scenario's world", columns: &[Column::optional(&["attributes"])] };
        let world = reader.nested(world, &WORLD, |row, reader| {
            let [list] = row.fields();
            attributes(list, reader)
        })?;
        let locations = reader.each_nested(locations, &LOCATION, location)?;
        let entities = reader.each_nested(entities, &ENTITY, entity)?;
        Ok(Self {
            world: world.unwrap_or_default(),
            location_ids: locations
                .iter()
                .enumerate()
                .rev()
                .map(|(at, it)| (it.id.clone(), at))
                .collect(),
            entity_ids: entities
                .iter()
                .enumerate()
                .rev()
                .map(|(at, it)| (it.id.clone(), at))
                .collect(),
            locations,
            entities,
        })
    }

    pub fn location(&self, id: &str) -> Option<&Location> {
        self.locations.get(*self.location_ids.get(id)?)
    }

    pub fn entity(&self, id: &str) -> Option<&Entity> {
        self.entities.get(*self.entity_ids.get(id)?)
    }

    /// The same two-way connection, where its other end describes it too.
    pub fn mirror(&self, from: &Location, connection: &Connection) -> Option<&Connection> {
        let mut returning = self.location(&connection.target)?.connections.iter();
        returning.find(|it| it.target == from.id && it.is_two_way && connection.is_two_way)
    }
}

/// An id or an attribute's name.
pub fn key(field: Field, reader: &mut Reader) -> Result<Name, Fault> {
    let name = reader.name(field)?;
    if SceneFact::is_key(&name) { Ok(name) } else { Err(field.fault("it may not contain = or ->")) }
}

static ATTRIBUTE: Schema = Schema {
    noun: "an attribute",
    columns: &[
        Column::required(&["name"]),
        Column::required(&["value"]),
        Column::optional(&["visibility"]),
        Column::optional(&["allowedEntities"]),
    ],
};

fn attributes(list: Field, reader: &mut Reader) -> Result<Vec<Attribute>, Fault> {
    reader.each_nested(list, &ATTRIBUTE, |row, reader| {
        let [name, value, visibility, viewers] = row.fields();
        let value = match value.cell {
            Cell::List(_) | Cell::Map(_) => Some(value.cell.to_json().to_string()),
            _ => value.text()?.map(Into::into),
        };
        let is_public = match visibility.text()?.map(|text| text.to_lowercase()).as_deref() {
            Some("public") => true,
            Some("private") | None => false,
            Some(_) => return Err(visibility.fault("expected PUBLIC or PRIVATE")),
        };
        Ok(Attribute {
            name: key(name, reader)?,
            value,
            is_public,
            viewers: reader.names(viewers)?,
        })
    })
}

static LOCATION: Schema = Schema {
    noun: "a location",
    columns: &[
        Column::required(&["id"]),
        Column::optional(&["parentId"]),
        Column::optional(&["attributes"]),
        Column::optional(&["connections"]),
    ],
};

fn location(row: &Row, reader: &mut Reader) -> Result<Location, Fault> {
    let [id, parent, list, connections] = row.fields();
    Ok(Location {
        id: key(id, reader)?,
        parent: reader.optional_name(parent)?,
        attributes: attributes(list, reader)?,
        connections: reader.each_nested(connections, &CONNECTION, connection)?,
    })
}

static CONNECTION: Schema = Schema {
    noun: "a connection",
    columns: &[
        Column::required(&["targetId"]),
        Column::optional(&["bidirectional"]),
        Column::optional(&["locked"]),
        Column::optional(&["portalName"]),
        Column::optional(&["portalStateDescriptor"]),
        Column::optional(&["visionProp"]),
        Column::optional(&["soundProp"]),
    ],
};

fn connection(row: &Row, reader: &mut Reader) -> Result<Connection, Fault> {
    let [target, two_way, locked, name, state, vision, sound] = row.fields();
    let level = |field: Field| {
        let level = field.text()?.map_or(Some(0.0), |text| numbers::plain(&text));
        level
            .filter(|it| (0.0..=10.0).contains(it))
            .ok_or_else(|| field.fault("expected a number from 0 to 10"))
    };
    Ok(Connection {
        target: reader.name(target)?,
        is_two_way: two_way.boolean()?.unwrap_or(true),
        is_locked: locked.boolean()?.unwrap_or(false),
        name: reader.optional_name(name)?,
        state: reader.optional_name(state)?,
        vision: level(vision)?,
        sound: level(sound)?,
    })
}

static ENTITY: Schema = Schema {
    noun: "a scenario's entity",
    columns: &[
        Column::required(&["id"]),
        Column::optional(&["locationId"]),
        Column::optional(&["ownerId"]),
        Column::optional(&["isAgent"]),
        Column::optional(&["attributes"]),
        Column::optional(&["aliases"]),
        Column::optional(&["initialMemories"]),
    ],
};

fn entity(row: &Row, reader: &mut Reader) -> Result<Entity, Fault> {
    let [id, place, owner, is_agent, list, aliases, memories] = row.fields();
    let mut alias = |(target, cell): &(std::borrow::Cow<str>, Cell)| {
        let field = Field { column: target, cell };
        Ok((reader.shared_name(target, field)?, reader.name(field)?))
    };
    let aliases = match aliases.cell {
        Cell::Map(entries) => {
            let all: Result<_, Fault> = entries.iter().map(&mut alias).collect();
            all.map_err(|fault| fault.within(aliases.column))?
        }
        cell if cell.is_empty() => Vec::new(),
        _ => return Err(aliases.fault("expected a map from ids to what this entity calls them")),
    };
    Ok(Entity {
        id: key(id, reader)?,
        place: reader.optional_name(place)?,
        owner: reader.optional_name(owner)?,
        is_agent: is_agent.boolean()?.unwrap_or(true),
        attributes: attributes(list, reader)?,
        aliases,
        memories: memories.items().map(|it| memory(it, reader)).collect::<Result<_, _>>()?,
    })
}

/// Text, or a map that holds it.
fn memory(field: Field, reader: &mut Reader) -> Result<String, Fault> {
    static MEMORY: Schema = Schema {
        noun: "a memory",
        columns: &[Column::required(&["content", "text", "summary_text"])],
    };
    let text = |field: Field| field.required(field.text()?).map(Into::into);
    if !matches!(field.cell, Cell::Map(_)) {
        return text(field);
    }
    let content = reader.nested(field, &MEMORY, |row, _| {
        let [content] = row.fields();
        text(content)
    });
    field.required(content?)
}
