//! What `remember` keeps beside claims.

use lifeworld_core::{Basis, EntryKind, Envelope, Identity, Name, Time};
use serde::{Deserialize, Serialize};

/// Something that was said. The claims that it gave cite its id as their event.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Words {
    pub id: Name,
    pub at: Time,
    pub text: String,
    pub source: Name,
    /// Who said it, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<Name>,
    /// The claims that it gave. It is hidden and erased with any of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Basis>,
    /// Their subjects and objects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub entities: Vec<Name>,
}

impl EntryKind for Words {
    const KIND: &'static str = "words";
    const IDENTITY: Identity = Identity::Key;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.id.to_string(),
            at: Some(self.at),
            source: Some(self.source.clone()),
            event: Some(self.id.clone()),
            entities: self.user.iter().chain(&self.entities).cloned().collect(),
            basis: self.claims.clone(),
            ..Envelope::default()
        }
    }
}

/// Someone on whose behalf a role has remembered something.
#[derive(Serialize, Deserialize)]
pub(crate) struct Speaker {
    pub user: Name,
}

impl EntryKind for Speaker {
    const KIND: &'static str = "speaker";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        let (key, entities) = (self.user.to_string(), vec![self.user.clone()]);
        Envelope { key, entities, ..Envelope::default() }
    }
}
