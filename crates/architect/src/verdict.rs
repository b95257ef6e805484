//! The answer to an intent.

use lifeworld_core::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Delta, Intent, Validator};

/// The answer to an intent. One that is not valid has changed nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verdict {
    pub is_valid: bool,
    /// Every reason in one text.
    pub reason: String,
    pub deltas: Vec<Delta>,
    /// What the hard validators hold against it.
    pub refusals: Vec<String>,
    /// What the soft validators hold against it, whether or not that was overridden.
    pub objections: Vec<String>,
    /// Only objections stand in its way, so an override would pass it.
    pub needs_confirmation: bool,
    /// The scene's time afterwards.
    pub clock: Time,
    /// The id that its claims cite as their evidence.
    pub event: Option<String>,
    /// The agents who remember it.
    pub witnesses: Vec<String>,
    /// What was done instead, on a whim.
    pub performed: Option<Intent>,
    /// What noise did to it.
    pub noise: Vec<String>,
    /// Validators that the judge would add. They have been checked, and are not loaded.
    pub proposed_validators: Vec<Validator>,
    pub warnings: Vec<String>,
}

impl Verdict {
    pub(crate) fn pending(clock: Time) -> Self {
        Self {
            is_valid: false,
            reason: String::new(),
            deltas: Vec::new(),
            refusals: Vec::new(),
            objections: Vec::new(),
            needs_confirmation: false,
            clock,
            event: None,
            witnesses: Vec::new(),
            performed: None,
            noise: Vec::new(),
            proposed_validators: Vec::new(),
            warnings: Vec::new(),
        }
    }
}
