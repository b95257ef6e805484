//! Remembering that a second writer has made a role's claim too.
//!
//! The ledger stores a claim once, under its first writer. A role may erase what it alone has said.

use lifeworld_core::{Basis, Claim, ClaimId, Entry, EntryKind, Envelope, Identity, Name};
use lifeworld_storage::{Appended, EntryFilter};
use serde::{Deserialize, Serialize};

use crate::view::View;
use crate::write::Writer;
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct Repeat {
    claim: String,
    basis: Basis,
    /// None for the owner.
    role: Option<Name>,
}

impl EntryKind for Repeat {
    const KIND: &'static str = "repeat";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope { key: self.claim.clone(), basis: vec![self.basis.clone()], ..Envelope::default() }
    }
}

impl Writer<'_> {
    /// Call it after appending `claims`, if some were in the ledger already.
    pub(crate) fn note_repeats(&mut self, claims: &[(ClaimId, &Claim)]) -> Result<()> {
        if !self.ledger.has_claims_of_roles()? {
            return Ok(());
        }
        for &(id, claim) in claims {
            let first = self.ledger.role_that_wrote(id, claim)?;
            if first.is_some() && first != self.recorded.role {
                let (subject, predicate) = (claim.subject.clone(), claim.predicate.clone());
                let basis = Basis::Claim { subject, predicate, id: id.0 };
                let repeat =
                    Repeat { claim: id.to_string(), basis, role: self.recorded.role.clone() };
                let entry = Entry::new(&repeat).map_err(Error::input)?;
                self.changed_ledger |=
                    self.ledger.append_entry(&entry, &self.recorded)? == Appended::New;
            }
        }
        Ok(())
    }
}

impl View<'_> {
    /// Whether another writer has made this claim of a role's too.
    pub fn is_repeated(&self, id: ClaimId) -> Result<bool> {
        let (key, mut is_repeated) = (&id.to_string(), false);
        self.unmasked_ledger().for_each_entry(
            EntryFilter::Key { kind: Repeat::KIND, key },
            |_| {
                is_repeated = true;
                Result::<()>::Ok(())
            },
        )?;
        Ok(is_repeated)
    }
}
