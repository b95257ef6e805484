//! Consent: the owner's word on what one role may see or do.

use serde::{Deserialize, Serialize};

use crate::{Digest, EntryKind, Envelope, Identity, Name, Time};

words! {
    ConsentValue {
        Granted = "granted",
        /// Of a life area, only counts are shown. Anything else is allowed with a warning.
        Limited = "limited",
        /// It was asked for, and the owner has not decided.
        Pending = "pending",
        Denied = "denied",
        /// Withdrawn, so it must be asked for again.
        Revoked = "revoked",
    }
}

words! {
    /// Only a global consent reveals data. The others decide proposals, in place of the global one.
    ConsentScope {
        Global = "global",
        PerContext = "per_context",
        PerContact = "per_contact",
    }
}

words! {
    /// How much a role does without being asked.
    #[derive(Default)]
    Autonomy {
        /// It only answers.
        #[default]
        Passive = "passive",
        /// It may also speak first.
        Suggest = "suggest",
        /// It may also act.
        Act = "act",
    }
}

/// Replaces the earlier one with the same role, subject, scope and `only_for`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Consent {
    pub role: Name,
    /// A life area, [`Self::ALL_AREAS`], [`Self::AUTONOMY`], or any feature that a gate names.
    pub subject: Name,
    pub scope: ConsentScope,
    /// The contact or the context, unless the scope is global.
    pub only_for: Option<Name>,
    pub value: ConsentValue,
    /// The most that a limited consent to [`Self::AUTONOMY`] allows.
    pub level: Option<Autonomy>,
    pub expires_at: Option<Time>,
    pub note: Option<String>,
}

impl Consent {
    /// Stands for each life area that has no consent of its own, and for what is in no area.
    pub const ALL_AREAS: &str = "all";
    pub const AUTONOMY: &str = "autonomy_level";

    pub fn id(&self) -> String {
        let parts = [
            &self.role,
            &self.subject,
            self.scope.as_str(),
            self.only_for.as_deref().unwrap_or(""),
        ];
        parts.into_iter().fold(Digest::default(), Digest::text).hex()
    }

    pub fn has_expired(&self, now: Time) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }
}

impl EntryKind for Consent {
    const KIND: &'static str = "consent";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        let contact = self.only_for.iter().filter(|_| self.scope == ConsentScope::PerContact);
        Envelope { key: self.id(), entities: contact.cloned().collect(), ..Envelope::default() }
    }
}
