//! Value profiles, and the lessons by which an agent suggests changes to them and to policy.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{finite, respell};
use crate::{EntryKind, Envelope, Identity, Name};

/// How much the owner cares about things such as caution or privacy. Policy rules can test these.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ValueProfile {
    /// A profile replaces any earlier one with its id.
    pub id: String,
    #[serde(default = "default_type")]
    pub profile_type: String,
    pub traits: BTreeMap<String, f64>,
    /// Making one profile active makes the others inactive.
    #[serde(default = "yes")]
    pub is_active: bool,
}

fn default_type() -> String {
    "default".to_owned()
}

fn yes() -> bool {
    true
}

impl ValueProfile {
    /// An active profile.
    pub fn new(id: impl Into<String>, traits: BTreeMap<String, f64>) -> Self {
        Self { id: id.into(), profile_type: default_type(), traits, is_active: true }
    }

    #[doc(hidden)]
    pub fn checked(mut self) -> Result<Self, String> {
        respell("id", &mut self.id, Name::new)?;
        self.traits.iter().try_for_each(|(name, &weight)| finite(name, weight))?;
        Ok(self)
    }
}

impl EntryKind for ValueProfile {
    const KIND: &'static str = "value_profile";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope { key: self.id.clone(), ..Envelope::default() }
    }
}

words! {
    #[derive(Default)]
    LessonMode {
        /// Lessons are kept for the owner to read.
        #[default]
        ObserveOnly = "observe_only",
        /// Lessons that arrive from now on may adjust thresholds and weights.
        AllowAmend = "allow_amend",
    }
}

impl EntryKind for LessonMode {
    const KIND: &'static str = "lesson_mode";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope::default()
    }
}

/// What an agent concluded from reflecting on its own conduct.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Lesson {
    /// Such as `policy_suggestion`.
    pub lesson_type: String,
    /// Such as `policy_rule` or `value_profile`.
    pub target_kind: String,
    pub target_id: String,
    pub confidence: f64,
    pub proposed_change: ProposedChange,
    /// The memory of the reflection that it came from.
    #[serde(default)]
    pub memory_id: Option<String>,
    #[serde(default)]
    pub summary_text: Option<String>,
    /// The id of the event that it came with, and is erased with.
    #[serde(default)]
    pub event: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProposedChange {
    /// Such as `threshold_tweak` or `weight_tweak`.
    pub change_type: String,
    /// A path such as `condition.above.risk`, or enough of its end to tell which.
    #[serde(default)]
    pub field: String,
    #[serde(default)]
    pub old: Value,
    #[serde(default)]
    pub new: Value,
}

impl Lesson {
    #[doc(hidden)]
    pub fn checked(mut self) -> Result<Self, String> {
        respell("target_id", &mut self.target_id, Name::new)?;
        self.event.iter_mut().try_for_each(|event| respell("event", event, Name::new))?;
        if (0.0..=1.0).contains(&self.confidence) {
            Ok(self)
        } else {
            Err(format!("confidence {}: a confidence is between 0 and 1", self.confidence))
        }
    }
}

impl EntryKind for Lesson {
    const KIND: &'static str = "lesson";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        // Plain data always serialises.
        let key =
            crate::Digest::default().text(&serde_json::to_string(self).unwrap_or_default()).hex();
        Envelope { key, event: self.event.as_deref().map(Name::trusted), ..Envelope::default() }
    }
}
