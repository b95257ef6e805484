//! Which claims and entries a role may see. Every read goes through here, by way of a `View`.
//!
//! This is code and not rules, so that no installed or replaced rule can widen it. A [`Mask`]
//! judges a claim or an entry by its own marks, and `links` adds what it is tied to.

mod links;
mod withheld;

use std::collections::BTreeMap;

use lifeworld_core::policy::{Consent, ConsentScope, ConsentValue, topic};
use lifeworld_core::{Claim, EntityUpdate, Entry, EntryKind, FOLLOWS_EVENT, Name, Ontology};
use serde_json::Value;

pub use self::withheld::Withheld;
use crate::setup::Setup;

/// A flag such as `life_area:health` says whose consent reveals a claim.
const AREA_FLAG: &str = "life_area:";

#[derive(Clone, Debug)]
pub struct Mask {
    /// None for the owner.
    role: Option<Name>,
    /// The role's global consents, by subject.
    consents: BTreeMap<Name, ConsentValue>,
    events: links::EventCache,
    updates: links::UpdateCache,
}

impl Mask {
    pub fn owner() -> Self {
        Self {
            role: None,
            consents: BTreeMap::new(),
            events: Default::default(),
            updates: Default::default(),
        }
    }

    /// `in_force` may hold other roles' consents too.
    pub fn new(role: &Name, in_force: Vec<Consent>) -> Self {
        let own =
            in_force.into_iter().filter(|it| it.role == *role && it.scope == ConsentScope::Global);
        Self {
            role: Some(role.clone()),
            consents: own.map(|it| (it.subject, it.value)).collect(),
            ..Self::owner()
        }
    }

    pub fn role(&self) -> Option<&Name> {
        self.role.as_ref()
    }

    pub fn hides_nothing(&self) -> bool {
        self.role.is_none()
    }

    /// False if every claim under it is hidden, whether or not there are any.
    pub fn shows_predicate(&self, predicate: &str, ontology: &Ontology) -> bool {
        let declared = ontology.predicate(predicate);
        !declared.is_sensitive() || self.reveals(declared.life_area.as_deref())
    }

    /// By its content alone, so that no reply to a write can depend on what the ledger hides.
    fn shows_claim(&self, claim: &Claim, ontology: &Ontology) -> bool {
        self.hides_nothing()
            || claim_areas(claim, ontology).into_iter().all(|area| self.reveals(area))
    }

    fn shows_entry(&self, entry: &Entry, setup: &Setup) -> bool {
        !setup.topics.kind(&entry.kind).only_owner_reads
            && entry_areas(entry, setup).into_iter().all(|area| self.reveals(area))
    }

    fn reveals(&self, area: Option<&str>) -> bool {
        self.hides_nothing() || self.consent(area) == Some(ConsentValue::Granted)
    }

    fn consent(&self, area: Option<&str>) -> Option<ConsentValue> {
        let own = area.and_then(|area| {
            self.consents.get(area).or_else(|| self.consents.get(&topic(area).ok()?))
        });
        own.or_else(|| self.consents.get(Consent::ALL_AREAS)).copied()
    }
}

/// The life areas that a role needs consent to, all of them, to see the claim. `None` is no area.
fn claim_areas<'a>(claim: &'a Claim, ontology: &'a Ontology) -> Vec<Option<&'a str>> {
    let declared = ontology.predicate(&claim.predicate);
    let mut areas: Vec<_> =
        claim.flags.iter().filter_map(|flag| flag.strip_prefix(AREA_FLAG)).map(Some).collect();
    // Any flag counts, since one that we do not know is likelier to ask for care than not.
    let is_flagged = claim.flags.iter().any(|flag| *flag != FOLLOWS_EVENT);
    if declared.is_sensitive() || (is_flagged && areas.is_empty()) {
        areas.push(declared.life_area.as_deref());
    }
    areas
}

/// Likewise for an entry. An entity's field counts as a claim under the predicate of its name, and
/// so does what a hypothesis states.
fn entry_areas<'a>(entry: &'a Entry, setup: &'a Setup) -> Vec<Option<&'a str>> {
    let ontology = &setup.ontology;
    let mut areas =
        Vec::from_iter(entry.envelope.sensitive.then_some(entry.envelope.life_area.as_deref()));
    if entry.kind == EntityUpdate::KIND
        && let Ok(EntityUpdate { fields, .. }) = entry.read()
    {
        for (name, value) in &fields {
            areas.extend(field_areas(name, value, ontology));
        }
    }
    let stated =
        setup.topics.kind(&entry.kind).stated_predicates.map_or(Vec::new(), |of| of(entry));
    let declared = stated.iter().map(|predicate| ontology.predicate(predicate));
    areas.extend(declared.filter(|it| it.is_sensitive()).map(|it| it.life_area.as_deref()));
    areas
}

/// The area of each sensitive predicate that a field, or any key inside its value, is named like.
pub fn field_areas<'a>(name: &str, value: &Value, ontology: &'a Ontology) -> Vec<Option<&'a str>> {
    let (mut keys, mut unseen) = (vec![name], vec![value]);
    while let Some(value) = unseen.pop() {
        match value {
            Value::Array(items) => unseen.extend(items),
            Value::Object(map) => {
                keys.extend(map.keys().map(String::as_str));
                unseen.extend(map.values());
            }
            _ => {}
        }
    }
    let declared =
        keys.into_iter().filter_map(|key| Some(ontology.predicate(&Name::predicate(key).ok()?)));
    declared.filter(|it| it.is_sensitive()).map(|it| it.life_area.as_deref()).collect()
}
