//! A scene's state as claims, and the entries that come with a scenario.

use serde::{Deserialize, Serialize};

use crate::{Claim, EntryKind, Envelope, Identity, Name, NameError, Time};

/// The predicates that hold a scene. Rules see each as a relation of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ScenePredicate {
    /// `world`, `location`, `way`, `agent` or `object`.
    Kind,
    Clock,
    Parent,
    Place,
    Owner,
    /// Keyed by the location that it leaves.
    Way,
    /// Keyed by a sense.
    Carries,
    /// Keyed by the attribute's name.
    Attribute,
    /// The name of an attribute that anyone present can see.
    Public,
    /// Keyed by the name of the attribute that the value, a viewer, may see.
    Shown,
    /// Keyed by what the thing, a viewer, calls so.
    Alias,
}

impl ScenePredicate {
    pub const ALL: [Self; 11] = [
        Self::Kind,
        Self::Clock,
        Self::Parent,
        Self::Place,
        Self::Owner,
        Self::Way,
        Self::Carries,
        Self::Attribute,
        Self::Public,
        Self::Shown,
        Self::Alias,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Kind => "scene_kind",
            Self::Clock => "scene_clock",
            Self::Parent => "scene_parent",
            Self::Place => "scene_place",
            Self::Owner => "scene_owner",
            Self::Way => "scene_way",
            Self::Carries => "scene_carries",
            Self::Attribute => "scene_attribute",
            Self::Public => "scene_public",
            Self::Shown => "scene_shown",
            Self::Alias => "scene_alias",
        }
    }

    /// What stands between the key and the value in a claim's object, if it has a key.
    pub fn separator(self) -> Option<&'static str> {
        match self {
            Self::Carries | Self::Attribute | Self::Alias => Some("="),
            Self::Way | Self::Shown => Some("->"),
            _ => None,
        }
    }
}

/// One thing that is so in a scene.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SceneFact {
    pub predicate: ScenePredicate,
    pub thing: String,
    /// Empty where the predicate has none.
    pub key: String,
    pub value: String,
}

impl SceneFact {
    pub fn new(predicate: ScenePredicate, thing: &str, key: &str, value: &str) -> Self {
        Self { predicate, thing: thing.to_owned(), key: key.to_owned(), value: value.to_owned() }
    }

    /// Whether `text` can be an id or an attribute's name, and so a key.
    pub fn is_key(text: &str) -> bool {
        !text.contains('=') && !text.contains("->")
    }

    /// `None` for a statement that is no part of a scene.
    pub fn from_statement(subject: &str, predicate: &str, object: &str) -> Option<Self> {
        let predicate = ScenePredicate::ALL.into_iter().find(|it| it.name() == predicate)?;
        let (key, value) = match predicate.separator() {
            Some(separator) => object.split_once(separator)?,
            None => ("", object),
        };
        Some(Self::new(predicate, subject, key.trim(), value.trim()))
    }

    /// The claim that it is so from the scene's time `from`, on the evidence of `event`.
    pub fn claim(&self, from: Time, event: &Name) -> Result<Claim, NameError> {
        let object = match self.predicate.separator() {
            Some(separator) => Name::new(&format!("{} {separator} {}", self.key, self.value)),
            None => Name::new(&self.value),
        };
        Ok(Claim {
            subject: Name::new(&self.thing)?,
            predicate: Name::trusted(self.predicate.name()),
            object: object?,
            valid_from: from,
            start_assumed: false,
            precision: Default::default(),
            lent: None,
            valid_to: Time::FOREVER,
            observed_at: from,
            confidence: 1.0,
            source: Name::trusted(ARCHITECT),
            negated: false,
            confirmed: false,
            event: Some(event.clone()),
            flags: Vec::new(),
        })
    }
}

/// The source of everything in a scene.
pub const ARCHITECT: &str = "architect";

/// What a scenario says beyond its claims. A world holds one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub id: Name,
    pub name: Option<String>,
    pub description: Option<String>,
    pub start: Time,
    /// Of its claims and memories, so that a changed file is not taken for a replay.
    pub digest: String,
}

impl Scenario {
    /// The event that the opening state cites, and the thing that has the clock.
    pub fn event(&self) -> Name {
        Name::trusted(format!("scene:{}", self.id))
    }
}

impl EntryKind for Scenario {
    const KIND: &'static str = "scenario";
    const IDENTITY: Identity = Identity::Key;

    fn envelope(&self) -> Envelope {
        let (source, event) = (Some(Name::trusted(ARCHITECT)), Some(self.event()));
        Envelope { at: Some(self.start), source, event, ..Envelope::default() }
    }
}

/// What an entity remembers from before the scene began.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Backstory {
    pub entity: Name,
    pub memories: Vec<String>,
    pub event: Name,
}

impl EntryKind for Backstory {
    const KIND: &'static str = "backstory";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.entity.to_string(),
            source: Some(Name::trusted(ARCHITECT)),
            event: Some(self.event.clone()),
            entities: vec![self.entity.clone()],
            ..Envelope::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fact_survives_being_a_claim() {
        for predicate in ScenePredicate::ALL {
            let key = if predicate.separator().is_some() { "Hair-" } else { "" };
            let fact = SceneFact::new(predicate, "wren", key, "a = b -> c");
            let claim = fact.claim(Time::from_micros(0), &Name::trusted("e")).unwrap();
            assert_eq!(Name::predicate(&claim.predicate).unwrap(), claim.predicate);
            assert_eq!(
                SceneFact::from_statement(&claim.subject, &claim.predicate, &claim.object),
                Some(fact)
            );
        }
    }
}
