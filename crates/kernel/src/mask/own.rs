//! Keeping a role's sensitive claims apart from others' identical ones.
//!
//! The ledger stores a claim once, under its first writer. A role that repeated a hidden claim
//! would not see its own write, and would so learn that its guess was right.

use lifeworld_core::{Claim, Name, Order as _};

use crate::view::View;

const SIGNATURE: &str = "written_by:";

pub(super) fn is_signature(flag: &str) -> bool {
    flag.starts_with(SIGNATURE)
}

impl View<'_> {
    /// The claim as the ledger will hold it. If its content is hidden from the writing role, it
    /// gets a flag that names the role, whether or not anyone else has said the same.
    pub fn signed(&self, mut claim: Claim) -> Claim {
        let Some(role) = &self.session.role else { return claim };
        claim.flags.retain(|flag| !is_signature(flag));
        if !self.mask.shows_claim(&claim, false, &self.setup.ontology) {
            claim.flags.push(Name::trusted(format!("{SIGNATURE}{role}")));
            claim.flags.order();
        }
        claim
    }
}
