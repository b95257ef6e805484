//! A row that is a whole scenario: the opening state of a scene.

mod parts;
mod references;
#[cfg(test)]
mod tests;

use lifeworld_core::scene::ScenePredicate::{self, *};
use lifeworld_core::scene::{Backstory, Scenario, SceneFact};
use lifeworld_core::{Digest, Name, Order as _};

use self::parts::{Attribute, Cast, Connection, Entity, Location};
use crate::rows::{Column, Fault, Reader, Row, RowKind, Schema};

pub static SCENARIOS: RowKind = RowKind { kind: crate::Kind::Scenario, schema: &SCENARIO, read };

static SCENARIO: Schema = Schema {
    noun: "a scenario",
    columns: &[
        Column::required(&["id"]),
        Column::optional(&["name"]),
        Column::optional(&["description"]),
        Column::required(&["startTime"]),
        Column::optional(&["world"]),
        Column::required(&["locations"]),
        Column::required(&["entities"]),
    ],
};

fn read(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [id, name, description, start, world, locations, entities] = row.fields();
    let mut scenario = Scenario {
        id: parts::key(id, reader)?,
        name: name.text()?.map(Into::into),
        description: description.text()?.map(Into::into),
        start: start.required(reader.time(start)?)?,
        digest: String::new(),
    };
    let cast = Cast::read(world, locations, entities, reader)?;
    let (event, mut faults) = (scenario.event(), Vec::new());
    references::check(&cast, &event, &mut faults);
    if let Some(last) = faults.pop() {
        faults.into_iter().for_each(|fault| reader.refuse(fault));
        return Err(last);
    }

    let mut state = State(Vec::new());
    state.thing(&event, "world", &cast.world);
    state.add(Clock, &event, "", &scenario.start.to_string());
    for location in &cast.locations {
        state.location(location, &cast);
    }
    for entity in &cast.entities {
        state.entity(entity, &cast);
    }
    state.0.order();
    state.0.dedup();
    let mut digest = Digest::default();
    for fact in &state.0 {
        let claim = fact.claim(scenario.start, &event).map_err(|error| {
            Fault::of_row(format!("something said of {}: {error}", crate::quoted(&fact.thing)))
        })?;
        digest = digest.number(claim.id().0);
        reader.claim(claim);
    }
    let memories = cast.entities.iter().flat_map(|entity| &entity.memories);
    scenario.digest = memories.fold(digest, |digest, memory| digest.text(memory)).hex();
    reader.entry(&scenario)?;
    for Entity { id, memories, .. } in
        cast.entities.into_iter().filter(|it| !it.memories.is_empty())
    {
        reader.entry(&Backstory { entity: id, memories, event: event.clone() })?;
    }
    Ok(())
}

struct State(Vec<SceneFact>);

impl State {
    fn add(&mut self, predicate: ScenePredicate, thing: &str, key: &str, value: &str) {
        self.0.push(SceneFact::new(predicate, thing, key, value));
    }

    fn thing(&mut self, id: &str, kind: &str, attributes: &[Attribute]) {
        self.add(Kind, id, "", kind);
        for attribute in attributes {
            let Some(value) = &attribute.value else { continue };
            self.add(ScenePredicate::Attribute, id, &attribute.name, value);
            if attribute.is_public {
                self.add(Public, id, "", &attribute.name);
            }
            for viewer in &attribute.viewers {
                self.add(Shown, id, &attribute.name, viewer);
            }
        }
    }

    fn location(&mut self, location: &Location, cast: &Cast) {
        self.thing(&location.id, "location", &location.attributes);
        if let Some(parent) = &location.parent {
            self.add(Parent, &location.id, "", parent);
        }
        for connection in &location.connections {
            // One door described from both sides is one way, so that either side's lock holds.
            match cast.mirror(location, connection) {
                Some(_) if connection.target < location.id => {}
                mirror => self.way(&location.id, connection, mirror.unwrap_or(connection)),
            }
        }
    }

    fn way(&mut self, from: &Name, near: &Connection, far: &Connection) {
        let way = references::way_id(from, &near.target);
        self.add(Kind, &way, "", "way");
        self.add(Way, &way, from, &near.target);
        if near.is_two_way {
            self.add(Way, &way, &near.target, from);
        }
        self.add(Carries, &way, "vision", &near.vision.max(far.vision).to_string());
        self.add(Carries, &way, "sound", &near.sound.max(far.sound).to_string());
        let locked = (near.is_locked || far.is_locked).then_some("true");
        let name = near.name.as_deref().or(far.name.as_deref());
        let state = near.state.as_deref().or(far.state.as_deref());
        for (attribute, value) in [("name", name), ("state", state), ("locked", locked)] {
            if let Some(value) = value {
                self.add(ScenePredicate::Attribute, &way, attribute, value);
                self.add(Public, &way, "", attribute);
            }
        }
    }

    fn entity(&mut self, entity: &Entity, cast: &Cast) {
        let id = &entity.id;
        self.thing(id, if entity.is_agent { "agent" } else { "object" }, &entity.attributes);
        let owners_place = || cast.entity(entity.owner.as_ref()?)?.place.as_ref();
        if let Some(place) = entity.place.as_ref().or_else(owners_place) {
            self.add(Place, id, "", place);
        }
        if let Some(owner) = &entity.owner {
            self.add(Owner, id, "", owner);
        }
        for (target, alias) in &entity.aliases {
            self.add(Alias, id, target, alias);
        }
    }
}
