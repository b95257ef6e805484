//! What makes a claim or an entry sensitive by its own content, and whose consent reveals it.

use lifeworld_core::{
    Claim, EntityUpdate, Entry, EntryKind, FOLLOWS_EVENT, Name, Observation, Ontology,
};
use serde_json::Value;

use super::own::is_signature;
use crate::setup::Setup;

/// A flag such as `life_area:health` says whose consent reveals a claim.
const AREA_FLAG: &str = "life_area:";

/// The life areas that a role needs consent to, all of them. `None` is no area.
pub type Areas<'a> = Vec<Option<&'a str>>;

pub fn claim_areas<'a>(claim: &'a Claim, ontology: &'a Ontology) -> Areas<'a> {
    let declared = ontology.predicate(&claim.predicate);
    let mut areas: Areas =
        claim.flags.iter().filter_map(|flag| flag.strip_prefix(AREA_FLAG)).map(Some).collect();
    // Any flag counts, since one that we do not know is likelier to ask for care than not.
    let is_flagged = claim.flags.iter().any(|flag| *flag != FOLLOWS_EVENT && !is_signature(flag));
    if declared.is_sensitive() || (is_flagged && areas.is_empty()) {
        areas.push(declared.life_area.as_deref());
    }
    areas
}

pub fn entry_areas<'a>(entry: &'a Entry, setup: &'a Setup) -> Areas<'a> {
    let marked = entry.envelope.sensitive.then_some(entry.envelope.life_area.as_deref());
    let stated = stated_predicates(entry, setup);
    marked.into_iter().chain(sensitive_areas(&stated, &setup.ontology)).collect()
}

/// An entry is as sensitive as claims under these would be: an entity's fields, what an
/// observation is called, and what a hypothesis states.
pub(super) fn stated_predicates(entry: &Entry, setup: &Setup) -> Vec<Name> {
    match entry.kind.as_str() {
        EntityUpdate::KIND => {
            let fields = entry.read::<EntityUpdate>().into_iter().flat_map(|it| it.fields);
            fields.flat_map(|(name, value)| field_names(&name, &value)).collect()
        }
        Observation::KIND => {
            let seen = entry.read::<Observation>().into_iter();
            let names = seen.flat_map(|it| [Some(it.entity), it.observation_type]).flatten();
            names.filter_map(|name| Name::predicate(&name).ok()).collect()
        }
        kind => setup.topics.kind(kind).stated_predicates.map_or(Vec::new(), |of| of(entry)),
    }
}

/// The area of each sensitive predicate that a field, or any key inside its value, is named like.
pub fn field_areas<'a>(name: &str, value: &Value, ontology: &'a Ontology) -> Areas<'a> {
    sensitive_areas(&field_names(name, value), ontology)
}

fn field_names(name: &str, value: &Value) -> Vec<Name> {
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
    keys.into_iter().filter_map(|key| Name::predicate(key).ok()).collect()
}

fn sensitive_areas<'a>(predicates: &[Name], ontology: &'a Ontology) -> Areas<'a> {
    let declared = predicates.iter().map(|predicate| ontology.predicate(predicate));
    declared.filter(|it| it.is_sensitive()).map(|it| it.life_area.as_deref()).collect()
}
