//! The ontology: how each predicate behaves, which types of entity there are, and what the owner
//! says of sources and settings.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Digest, EntryKind, Envelope, Identity, Name, SettingValues};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ontology {
    /// Keyed by names from [`Name::predicate`].
    #[serde(default)]
    pub predicates: BTreeMap<Name, Predicate>,
    /// Each type of entity, with the type that it is a kind of.
    #[serde(default)]
    pub types: BTreeMap<Name, Option<Name>>,
    /// By life area: the words that make an undeclared predicate sensitive. Only the stock ontology has any.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sensitive_words: BTreeMap<Name, Vec<Name>>,
    #[serde(skip)]
    pub vocabulary: crate::vocabulary::Vocabulary,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sources: BTreeMap<Name, Source>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<Name, SettingValues>,
    /// Nobody declares this: the world fills it in, and it is no part of the digest.
    #[serde(skip)]
    pub learnt_trust: BTreeMap<Name, f64>,
}

/// What the owner says of a source of claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// How often it is right, from 0 to 1. If this is left out, it is learnt.
    pub trust: Option<f64>,
}

/// A declaration. What it leaves out comes from the ontology that it extends, or is the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Predicate {
    pub cardinality: Option<Cardinality>,
    pub impact: Option<Impact>,
    pub excludes: Option<Vec<Name>>,
    pub sensitive: Option<bool>,
    pub life_area: Option<Name>,
    pub half_life_days: Option<f64>,
    pub description: Option<String>,
    /// Other predicates that mean this one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aliases: Option<Vec<Name>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symmetric: Option<bool>,
    /// The predicate that holds with the subject and the object exchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inverse: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub between_people: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cardinality {
    #[default]
    Many,
    /// One value at a time.
    One,
    /// One value for all time.
    Fixed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    #[default]
    Low,
    High,
}

impl Predicate {
    pub fn cardinality(&self) -> Cardinality {
        self.cardinality.unwrap_or_default()
    }

    pub fn is_high_impact(&self) -> bool {
        self.impact == Some(Impact::High)
    }

    pub fn is_sensitive(&self) -> bool {
        self.sensitive == Some(true)
    }

    pub fn excludes(&self) -> &[Name] {
        self.excludes.as_deref().unwrap_or_default()
    }

    pub fn aliases(&self) -> &[Name] {
        self.aliases.as_deref().unwrap_or_default()
    }

    pub fn half_life_days(&self) -> f64 {
        self.half_life_days.unwrap_or(30.0)
    }
}

static UNDECLARED: Predicate = Predicate {
    cardinality: None,
    impact: None,
    excludes: None,
    sensitive: None,
    life_area: None,
    half_life_days: None,
    description: None,
    aliases: None,
    symmetric: None,
    inverse: None,
    between_people: None,
};

impl Ontology {
    /// The declaration of `name`, or of the predicate that it is an alias of. One that has
    /// neither is sensitive if one of its words is.
    pub fn predicate(&self, name: &str) -> &Predicate {
        let aliased = || self.predicates.get(self.alias_of(name)?);
        self.predicates
            .get(name)
            .or_else(aliased)
            .or_else(|| self.guard_by_words(name))
            .unwrap_or(&UNDECLARED)
    }

    /// Overrides field by field, so that changing a predicate's impact cannot unmask it.
    pub fn extend(&mut self, other: Self) {
        self.types.extend(other.types);
        self.sources.extend(other.sources);
        for (name, values) in other.settings {
            self.settings.entry(name).or_default().extend(values);
        }
        for (name, new) in other.predicates {
            self.make_way_for(&name, &new);
            let old = self.predicates.remove(&name).unwrap_or_default();
            let merged = Predicate {
                cardinality: new.cardinality.or(old.cardinality),
                impact: new.impact.or(old.impact),
                excludes: new.excludes.or(old.excludes),
                sensitive: new.sensitive.or(old.sensitive),
                life_area: new.life_area.or(old.life_area),
                half_life_days: new.half_life_days.or(old.half_life_days),
                description: new.description.or(old.description),
                aliases: [old.aliases, new.aliases]
                    .into_iter()
                    .flatten()
                    .reduce(|a, b| [a, b].concat()),
                symmetric: new.symmetric.or(old.symmetric),
                inverse: new.inverse.or(old.inverse),
                between_people: new.between_people.or(old.between_people),
            };
            self.predicates.insert(name, merged);
        }
        self.complete_inverses();
    }

    /// `predicate` and all that a chain of exclusions ties to it, whose claims are judged together.
    pub fn rival_group(&self, predicate: &Name) -> BTreeSet<Name> {
        let mut group = BTreeSet::new();
        let mut pending = vec![self.meant(predicate)];
        while let Some(next) = pending.pop() {
            if group.insert(next.clone()) {
                let excluding =
                    self.predicates.iter().filter(|(_, it)| it.excludes().contains(next));
                pending
                    .extend(excluding.map(|(name, _)| name).chain(self.predicate(next).excludes()));
            }
        }
        group
    }

    pub fn digest(&self) -> Digest {
        // Maps keyed by text always serialise.
        Digest::default().text(&serde_json::to_string(self).unwrap_or_default())
    }
}

/// The ledger holds the user's declarations alone, which extend the stock ontology of the day.
impl EntryKind for Ontology {
    const KIND: &'static str = "ontology";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ontology(json: &str) -> Ontology {
        serde_json::from_str(&format!(r#"{{"predicates": {json}}}"#)).unwrap()
    }

    #[test]
    fn an_override_keeps_what_it_does_not_mention() {
        let mut stock = ontology(r#"{"takes": {"sensitive": true, "impact": "high"}}"#);
        stock.extend(ontology(r#"{"takes": {"impact": "low"}}"#));
        assert!(stock.predicate("takes").is_sensitive());
        assert!(!stock.predicate("takes").is_high_impact());
    }

    #[test]
    fn exclusions_group_predicates_both_ways_and_through_chains() {
        let ontology = ontology(r#"{"a": {"excludes": ["b"]}, "c": {"excludes": ["b"]}, "d": {}}"#);
        let group = |name: &str| Vec::from_iter(ontology.rival_group(&Name::trusted(name)));
        assert_eq!(group("a"), ["a", "b", "c"]);
        assert_eq!(group("d"), ["d"]);
    }
}
