//! Entities: what is declared about a name, apart from the claims that mention it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{EntryKind, Envelope, Identity, Name, Time};

/// The predicate of free text about an entity, which the MCP memory server calls an observation.
pub const NOTE: &str = "note";

/// One upsert. An entity is the sum of its updates, taken in the order of `at` and `revision`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntityUpdate {
    pub id: Name,
    #[serde(rename = "type", default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<Name>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<Name>,
    /// Aliases that it no longer goes by.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub former_aliases: Vec<Name>,
    /// A null clears the field.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<Name, serde_json::Value>,
    /// Undoes every earlier update.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    /// A role's removal undoes only the updates that it could see, of which these are the marks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<Vec<i64>>,
    /// None is earlier than any date.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub at: Option<Time>,
    /// Orders the updates of one instant: how many of them its writer had seen.
    #[serde(default)]
    pub revision: usize,
    /// A digest of the path of the file whose undated row revised the entity. It tells a file that
    /// was edited back from an old one that is read again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<i64>,
    pub source: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<Name>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub life_area: Option<Name>,
}

impl EntityUpdate {
    /// One that only says that `id` exists.
    pub fn new(id: Name, source: Name) -> Self {
        Self {
            id,
            kind: None,
            aliases: Vec::new(),
            former_aliases: Vec::new(),
            fields: BTreeMap::new(),
            removed: false,
            undoes: None,
            at: None,
            revision: 0,
            file: None,
            source,
            event: None,
            sensitive: false,
            life_area: None,
        }
    }
}

impl EntryKind for EntityUpdate {
    const KIND: &'static str = "entity";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        let names = [&self.id].into_iter().chain(&self.aliases).chain(&self.former_aliases);
        Envelope {
            key: self.id.to_string(),
            at: self.at,
            source: Some(self.source.clone()),
            event: self.event.clone(),
            entities: names.cloned().collect(),
            sensitive: self.sensitive,
            life_area: self.life_area.clone(),
            ..Envelope::default()
        }
    }
}
