//! Digests of what a step reads, by which it is skipped while that stays the same.

use lifeworld_core::Digest;
use lifeworld_rules::ONTOLOGY_RELATIONS;

use crate::Result;
use crate::feeds::{Feed, fed};
use crate::view::View;

impl View<'_> {
    /// Changes with the entries of `kinds`, with which of them are dated by now, and with all that
    /// says how they are read. It does not change merely because time has passed.
    pub fn digest_of_entries(&self, kinds: &[&str]) -> Result<Digest> {
        let mut digest = self.setup.digest()?.text(env!("CARGO_PKG_VERSION"));
        for (name, into) in self.merges()? {
            digest = digest.text(&name).text(&into);
        }
        for kind in kinds {
            let tally = self.unmasked_ledger().tally_entries(kind, self.now)?;
            digest = tally.into_iter().fold(digest, Digest::number);
        }
        Ok(digest)
    }

    /// Whether the rules behind `relations` read nothing but the ontology and what `feed` supplies. A user's rule
    /// can make that false.
    pub fn follows_from(&self, relations: &[&str], feed: &Feed) -> Result<bool> {
        let program = self.setup.pack()?.over_stored_beliefs();
        let wanted = relations.iter().filter_map(|name| program.library_relation(name));
        let needed = program.needs(&Vec::from_iter(wanted));
        let is_supplied = |id: usize| {
            let name = program.relations[id].name.as_str();
            feed.relations.contains(&name) || ONTOLOGY_RELATIONS.contains(&name)
        };
        Ok(fed(self.setup.topics, program).into_iter().all(|id| !needed[id] || is_supplied(id)))
    }
}
