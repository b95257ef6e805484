//! Rows that take claims back.

use lifeworld_core::{Claim, EntryKind, Envelope, Identity, Name, Time};
use serde::{Deserialize, Serialize};

/// What a row of claims or events with `retracted` asks for. It travels among a batch's entries,
/// and is carried out and not stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Retracting {
    pub target: Target,
    /// Spares what was observed after the file was exported.
    pub exported_at: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// What the row leaves out matches anything.
    Claims {
        subject: Name,
        predicate: Name,
        object: Name,
        negated: bool,
        source: Option<Name>,
        event: Option<Name>,
        valid_from: Option<Time>,
        valid_to: Option<Time>,
    },
    /// Every claim that cites it.
    Event(Name),
}

impl Target {
    pub(crate) fn like(claim: Claim) -> Self {
        Self::Claims {
            subject: claim.subject,
            predicate: claim.predicate,
            object: claim.object,
            negated: claim.negated,
            source: Some(claim.source).filter(|source| *source != "import"),
            event: claim.event,
            valid_from: claim.valid_from.bounded(),
            valid_to: claim.valid_to.bounded(),
        }
    }
}

impl Retracting {
    /// Whether it means this one of the claims that make its statement, or cite its event.
    pub fn covers(&self, claim: &Claim) -> bool {
        let is_meant = match &self.target {
            Target::Event(_) => true,
            Target::Claims { source, event, valid_from, valid_to, .. } => {
                source.as_ref().is_none_or(|it| *it == claim.source)
                    && (event.is_none() || *event == claim.event)
                    && valid_from.is_none_or(|it| it == claim.valid_from)
                    && valid_to.is_none_or(|it| it == claim.valid_to)
            }
        };
        is_meant && self.exported_at.is_none_or(|exported| claim.observed_at <= exported)
    }
}

impl EntryKind for Retracting {
    const KIND: &'static str = "retracting";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope::default()
    }
}
