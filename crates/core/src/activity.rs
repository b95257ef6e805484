//! Logged activities and observed values: the entries that time series are made of.

use serde::{Deserialize, Serialize};

use crate::{Edition, EntryKind, Envelope, Identity, Name, Revisable, Slot, Time};

/// The methods of [`Revisable`] over the fields that both kinds have.
macro_rules! shared_methods {
    () => {
        fn edition(&self) -> Edition {
            self.edition
        }

        fn with_edition(self, edition: Edition) -> Self {
            Self { edition, ..self }
        }

        fn guarded_like(self, other: &Self) -> Self {
            let life_area = other.life_area.clone().or(self.life_area);
            Self { sensitive: self.sensitive || other.sensitive, life_area, ..self }
        }
    };
}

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
    #[serde(default, skip_serializing_if = "Edition::is_plain")]
    pub edition: Edition,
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

impl Revisable for Activity {
    fn slot(&self) -> Slot {
        (self.subject.clone(), Some(self.activity.clone()), self.start, self.source.clone())
    }

    fn covers(&self, other: &Self) -> bool {
        (self.end.is_none() || self.end == other.end)
            && (self.place.is_none() || self.place == other.place)
    }

    shared_methods!();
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
    #[serde(default, skip_serializing_if = "Edition::is_plain")]
    pub edition: Edition,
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

impl Revisable for Observation {
    fn slot(&self) -> Slot {
        (self.entity.clone(), self.observation_type.clone(), self.timestamp, self.source.clone())
    }

    fn covers(&self, other: &Self) -> bool {
        // A data frame writes 9800 as 9800.0.
        let number = |row: &Self| row.value.parse::<f64>().ok();
        self.value.is_empty()
            || self.value == other.value
            || number(self).is_some_and(|own| Some(own) == number(other))
    }

    shared_methods!();
}
