//! Bringing the stored beliefs level with a ledger that has lost claims, so that nothing is left of them.

use std::collections::BTreeSet;

use lifeworld_core::RecordedClaim;
use lifeworld_rules::Merges;

use super::distrust;
use super::update::retell;
use crate::Result;
use crate::changes::Past;
use crate::keys::Keys;
use crate::setup::JUDGED_BY;
use crate::write::Writer;

/// With more claims than this, one pass over the ledger costs about the same as finding their keys.
const MANY_CLAIMS: usize = 1024;

impl Writer<'_> {
    /// Runs `erase`, which deletes `claims` or the reasons for their retraction, and any entries. The
    /// keys of those claims are then derived again with their whole past. So are all others, if names
    /// or the way that claims are judged have changed.
    pub fn erasing(
        &mut self,
        claims: &[&RecordedClaim],
        erase: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let was_stored = self.view()?.stored_beliefs()?.is_some();
        let judged_by = |it: &Self| it.ledger.fingerprint_of_entries(&JUDGED_BY.map(|it| it.0));
        let (before, merges) = (judged_by(self)?, Merges::from_iter(self.ledger.merged_names()?));
        erase(self)?;
        if !was_stored || claims.len() > MANY_CLAIMS || judged_by(self)? != before {
            return distrust(&self.ledger);
        }
        let view = self.view()?;
        if !view.setup.pack()?.is_key_local() || view.derive_merges()? != merges {
            return distrust(&self.ledger);
        }
        let (keys, mut touched) = (Keys::new(&view)?, BTreeSet::new());
        for RecordedClaim { claim, .. } in claims.iter().copied() {
            touched.extend(
                keys.ends(&claim.subject, &claim.predicate, &claim.object)
                    .map(|it| keys.of(it.0, it.1)),
            );
        }
        let touched = keys.with_borrowers(touched)?;
        retell(&keys, &self.ledger, touched, &Past::of(&view, 0)?)?;
        Ok(self.ledger.drop_unused_names()?)
    }
}
