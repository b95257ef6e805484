//! Logged activities and observed values: the entries that time series are made of.

use serde::{Deserialize, Serialize};

use crate::{EntryKind, Envelope, Identity, Name, Time};

/// Something that a person was seen to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub subject: Name,
    pub activity: Name,
    pub start: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<Time>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Name>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub life_area: Option<Name>,
}

impl EntryKind for Activity {
    const KIND: &'static str = "activity";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        let named = [&self.subject, &self.activity].into_iter().chain(&self.place);
        Envelope {
            key: self.subject.to_string(),
            at: Some(self.start),
            source: self.source.clone(),
            entities: named.cloned().collect(),
            sensitive: self.sensitive,
            life_area: self.life_area.clone(),
            ..Envelope::default()
        }
    }
}

/// The value of something at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub entity: Name,
    /// As written, such as `$67,663`.
    pub value: String,
    pub timestamp: Time,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observation_type: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<Name>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub life_area: Option<Name>,
}

impl EntryKind for Observation {
    const KIND: &'static str = "observation";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.entity.to_string(),
            at: Some(self.timestamp),
            source: self.source.clone(),
            entities: vec![self.entity.clone()],
            sensitive: self.sensitive,
            life_area: self.life_area.clone(),
            ..Envelope::default()
        }
    }
}
