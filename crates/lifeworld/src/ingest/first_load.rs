//! Deriving a world's first claims while they are being stored, instead of reading them back.

use easy_ext::ext;
use lifeworld_core::{Claim, RecordedClaim};
use lifeworld_kernel::beliefs::Pipeline;
use lifeworld_kernel::order::in_ledger_order;
use lifeworld_kernel::write::Writer;
use lifeworld_rules::Merges;

use super::Sorter;
use crate::Result;

/// So many are stored before the pool is given them.
const CLAIMS_A_PIECE: usize = 2048;

#[ext(FirstLoadWriter)]
pub(crate) impl Writer<'_> {
    /// Whether `claims` would be all that is known of their keys, under the names they were written with.
    fn is_first_load(&mut self, claims: &Sorter) -> Result<bool> {
        if self.recorded.role.is_some() || claims.may_merge_names() || claims.is_empty() {
            return Ok(false);
        }
        let view = self.view()?;
        Ok(!self.ledger.has_claims()?
            && view.merges()?.is_empty()
            && view.setup.pack()?.is_key_local())
    }

    /// Only if [`Self::is_first_load`]. Returns how many of the claims were distinct.
    fn add_first_claims(&mut self, claims: Sorter) -> Result<usize> {
        let (view, ledger, recorded) = (self.view()?, &self.ledger, &self.recorded);
        let (count, mut added, mut facts, mut subject) = (claims.len(), 0, 0, None);
        let feed = |pipeline: &mut Pipeline| {
            claims.finish(|batch: &[Claim], _| {
                for piece in in_ledger_order(&Vec::from_iter(batch)).chunks(CLAIMS_A_PIECE) {
                    view.session.report("storing claims", added as f64 / count as f64);
                    added += ledger.append_claims(piece, recorded)?;
                    // A repeated claim does no harm, since relations are sets.
                    for &(id, claim) in piece {
                        if subject.as_ref() != Some(&claim.subject) {
                            pipeline.boundary()?;
                            subject = Some(claim.subject.clone());
                        }
                        let (claim, recorded) = (claim.clone(), recorded.clone());
                        pipeline.push(RecordedClaim { id, claim, recorded, retraction: None })?;
                    }
                }
                Ok(())
            })
        };
        view.derive(&Merges::new(), feed, |beliefs| {
            facts += beliefs.facts.len();
            Ok(ledger.insert_beliefs(&beliefs)?)
        })?;
        ledger.set_fact_count(facts)?;
        lifeworld_kernel::beliefs::distrust(ledger)?;
        self.changed_ledger = true;
        Ok(added)
    }
}
