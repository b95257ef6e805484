//! What a consolidation learnt about the sources of claims.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{EntryKind, Envelope, Identity, Name};

/// It is kept in the ledger, so that the past is judged by the trust of its time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LearntTrust {
    /// How many claims were compared. A consolidation whose polls were all ties thus leaves an
    /// entry too, which matters if an erasure later breaks a tie.
    pub answers: usize,
    pub sources: BTreeMap<Name, SourceRecord>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceRecord {
    /// Those that could be checked against other sources.
    pub claims: usize,
    pub agreed: usize,
    pub trust: f64,
}

impl LearntTrust {
    pub fn by_source(&self) -> BTreeMap<Name, f64> {
        self.sources.iter().map(|(name, record)| (name.clone(), record.trust)).collect()
    }
}

impl EntryKind for LearntTrust {
    const KIND: &'static str = "learnt_trust";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope::default()
    }
}
