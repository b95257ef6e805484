//! Which claims and entries a role may see.

use lifeworld_core::{Claim, Entry, Name, Ontology};

#[derive(Clone, Debug)]
pub(crate) struct Mask {
    is_owner: bool,
}

impl Mask {
    pub fn new(role: Option<&Name>) -> Self {
        Self { is_owner: role.is_none() }
    }

    pub fn hides_nothing(&self) -> bool {
        self.is_owner
    }

    pub fn shows_claim(&self, claim: &Claim, ontology: &Ontology) -> bool {
        self.is_owner
            || (claim.flags.is_empty() && !ontology.predicate(&claim.predicate).is_sensitive())
    }

    pub fn shows_entry(&self, entry: &Entry) -> bool {
        self.is_owner || !entry.envelope.sensitive
    }
}
