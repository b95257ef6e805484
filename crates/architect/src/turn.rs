//! The ledger's record of an intent that went ahead.

use lifeworld_core::scene::ARCHITECT;
use lifeworld_core::{EntryKind, Envelope, Identity, Name, Order as _, Time};
use serde::{Deserialize, Serialize};

use crate::Intent;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// From 1.
    pub number: u64,
    /// The scene's time once it was done.
    pub at: Time,
    /// As it was performed.
    pub intent: Intent,
    pub witnesses: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub noise: Vec<String>,
}

impl Turn {
    /// What its claims cite, telling enough to explain them: `turn-3:wren:take`.
    pub fn event(&self) -> Name {
        let what = self.intent.verb.as_deref().unwrap_or(self.intent.kind.as_str());
        Name::trusted(format!("turn-{}:{}:{what}", self.number, self.intent.actor_id))
    }
}

impl EntryKind for Turn {
    const KIND: &'static str = "turn";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        let named = [&self.intent.actor_id]
            .into_iter()
            .chain(&self.intent.target_ids)
            .chain(&self.witnesses);
        let mut entities = Vec::from_iter(named.filter_map(|id| Name::new(id).ok()));
        entities.order();
        entities.dedup();
        Envelope {
            key: self.event().to_string(),
            at: Some(self.at),
            source: Some(Name::trusted(ARCHITECT)),
            event: Some(self.event()),
            entities,
            ..Envelope::default()
        }
    }
}
