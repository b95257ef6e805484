//! Checks that everything a scenario mentions exists, once, and is the right kind of thing.

use std::collections::BTreeSet;

use lifeworld_core::Name;

use super::parts::{Attribute, Cast, Entity, Location};
use crate::problem::excerpt;
use crate::rows::Fault;
use crate::{did_you_mean, limits};

/// No id may contain the arrow, so this is never one.
pub fn way_id(from: &str, to: &str) -> String {
    format!("{from}->{to}")
}

/// `world` is the id of the scene itself.
pub fn check(cast: &Cast, world: &Name, faults: &mut Vec<Fault>) {
    let mut checker = Checker { cast, faults, ids: BTreeSet::from([world]) };
    checker.attributes("world", &cast.world);
    for (index, location) in cast.locations.iter().enumerate() {
        checker.location(&format!("locations[{index}]"), location);
    }
    for (index, entity) in cast.entities.iter().enumerate() {
        checker.entity(&format!("entities[{index}]"), entity);
    }
}

struct Checker<'a> {
    cast: &'a Cast,
    faults: &'a mut Vec<Fault>,
    ids: BTreeSet<&'a Name>,
}

impl<'a> Checker<'a> {
    fn require(&mut self, holds: bool, path: (&str, &str), value: &str, cause: &str) {
        if !holds {
            let column = Some(format!("{}.{}", path.0, path.1));
            self.faults.push(Fault {
                column,
                value: Some(excerpt(value)),
                cause: cause.to_owned(),
            });
        }
    }

    fn missing(
        &mut self,
        path: (&str, &str),
        id: &str,
        noun: &str,
        known: impl Iterator<Item = &'a Name>,
    ) {
        // Each suggestion searches the whole cast, and only the first few are ever shown.
        const SUGGESTIONS: usize = 20;
        let known = known.map(Name::as_str).take_while(|_| self.faults.len() < SUGGESTIONS);
        let cause = format!("there is no such {noun}{}", did_you_mean(id, known));
        self.require(false, path, id, &cause);
    }

    fn is_location(&mut self, path: (&str, &str), id: &str) {
        if self.cast.location(id).is_none() {
            self.missing(path, id, "location", self.cast.locations.iter().map(|it| &it.id));
        }
    }

    fn is_entity(&mut self, path: (&str, &str), id: &str) {
        if self.cast.entity(id).is_none() {
            self.missing(path, id, "entity", self.cast.entities.iter().map(|it| &it.id));
        }
    }

    fn thing(&mut self, path: &str, id: &'a Name, attributes: &[Attribute]) {
        let is_new = self.ids.insert(id);
        self.require(is_new, (path, "id"), id, "another location or entity has this id");
        self.attributes(path, attributes);
    }

    fn attributes(&mut self, path: &str, attributes: &[Attribute]) {
        let mut names = BTreeSet::new();
        for (index, Attribute { name, viewers, .. }) in attributes.iter().enumerate() {
            let path = &format!("{path}.attributes[{index}]");
            self.require(names.insert(name), (path, "name"), name, "it is given twice");
            viewers.iter().for_each(|viewer| self.is_entity((path, "allowedEntities"), viewer));
        }
    }

    fn location(&mut self, path: &str, location: &'a Location) {
        self.thing(path, &location.id, &location.attributes);
        if let Some(parent) = &location.parent {
            self.is_location((path, "parentId"), parent);
            let mut around =
                std::iter::successors(Some(parent), |id| self.cast.location(id)?.parent.as_ref());
            let ends = around.nth(limits::NESTING).is_none();
            let cause =
                format!("locations may not be inside themselves, or over {} deep", limits::NESTING);
            self.require(ends, (path, "parentId"), parent, &cause);
        }
        let mut targets = BTreeSet::new();
        for (index, connection) in location.connections.iter().enumerate() {
            let (path, target) =
                ((&*format!("{path}.connections[{index}]"), "targetId"), &connection.target);
            self.is_location(path, target);
            self.require(
                *target != location.id,
                path,
                target,
                "a connection leads to another location",
            );
            self.require(
                targets.insert(target),
                path,
                target,
                "this location is connected to it already",
            );
        }
    }

    fn entity(&mut self, path: &str, entity: &'a Entity) {
        self.thing(path, &entity.id, &entity.attributes);
        if let Some(place) = &entity.place {
            self.is_location((path, "locationId"), place);
        }
        if let Some(owner) = &entity.owner {
            let path = (path, "ownerId");
            self.is_entity(path, owner);
            self.require(
                !entity.is_agent,
                path,
                owner,
                "only an object (isAgent: false) can be owned",
            );
            let is_agent = self.cast.entity(owner).is_none_or(|owner| owner.is_agent);
            self.require(is_agent, path, owner, "only an agent can own things");
        }
        let mut targets = BTreeSet::new();
        for (target, _) in &entity.aliases {
            self.require(targets.insert(target), (path, "aliases"), target, "it is given twice");
            if self.cast.location(target).is_none() {
                self.is_entity((path, "aliases"), target);
            }
        }
    }
}
