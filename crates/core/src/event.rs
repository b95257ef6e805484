//! Perceptual events: the interpreted happenings that claims cite as their evidence.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{EntryKind, Envelope, Identity, Name, Time};

/// The claims and entities that came with it are in the ledger on their own, and cite its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub percept_id: Name,
    pub timestamp: Time,
    pub source_component: Name,
    pub percept_type: Name,
    pub confidence: f64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub summary_text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub actors: Vec<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topic_tags: Vec<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time_window: Option<TimeWindow>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub location_ref: Option<Name>,
    /// Those given of `salience`, `urgency`, `risk` and `opportunity`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scores: BTreeMap<String, f64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raw_observation_ids: Vec<Name>,
    /// Kept inside the event, so that they are masked and erased with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub memories: Vec<Memory>,
    /// The ids of the entities that it declared.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entities: Vec<Name>,
    /// A digest of its claims and entities, which tells a replay from other content under its id.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub nested: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub habit: Option<Habit>,
    /// What only the host reads, such as `metadata` and `interpretation_chain`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub details: BTreeMap<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub life_area: Option<Name>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimeWindow {
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub granularity: Option<Name>,
    pub rrule: Option<String>,
}

/// An item in the host's own memory store.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memory {
    pub memory_id: Name,
    #[serde(rename = "type")]
    pub kind: Option<Name>,
    #[serde(default)]
    pub summary_text: String,
}

/// What a recurring event is an instance of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Habit {
    pub id: Name,
    /// For people, in the zone in which the event was read: `Mon, Wed, Fri at 07:00, 40 min`.
    pub schedule: Name,
    pub from: Time,
    pub until: Option<Time>,
}

impl EntryKind for Event {
    const KIND: &'static str = "event";
    const IDENTITY: Identity = Identity::Key;

    fn envelope(&self) -> Envelope {
        let named = self.actors.iter().chain(&self.location_ref).chain(&self.entities);
        Envelope {
            key: self.percept_id.to_string(),
            at: Some(self.timestamp),
            source: Some(self.source_component.clone()),
            event: Some(self.percept_id.clone()),
            entities: named.chain(self.habit.as_ref().map(|habit| &habit.id)).cloned().collect(),
            sensitive: self.sensitive,
            life_area: self.life_area.clone(),
            ..Envelope::default()
        }
    }
}
