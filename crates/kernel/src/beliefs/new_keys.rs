//! Deriving the keys that a large write begins, from the claims in hand.
//!
//! The pool derives them while this thread stores later claims, and nothing is read back. They are
//! stored as any other key is, so that a merge or another claim in the same write simply has
//! [`refresh`](super::refresh) derive them again.

use std::borrow::Cow;
use std::hint::black_box;

use lifeworld_core::{Claim, ClaimId, Name, Recorded, RecordedClaim, SAME_AS};
use lifeworld_rules::Merges;
use lifeworld_storage::{ObjectKeys, Transaction};
use rustc_hash::FxHashSet;

use super::derive::Pipeline;
use super::refresh::DERIVED_WITH;
use super::rows::Rows;
use crate::Result;
use crate::changes::Past;
use crate::keys::Keys;
use crate::pool::side_by_side;
use crate::view::View;

/// So many stay in the cache from being stored to being handed to the pool.
const CLAIMS_A_PIECE: usize = 1024;

/// The writer's part.
pub(crate) trait Arrival {
    /// Says whether any of them was new.
    fn store(&mut self, claims: &[(ClaimId, &Claim)]) -> Result<bool>;

    /// Its key is left for the next refresh.
    fn touch(&mut self, id: ClaimId, claim: &Claim);
}

/// Has `arrival` store `claims`, which are in the ledger's order, and derives the new keys among
/// them. `view` is opened only if there are enough claims for that to pay.
pub(crate) fn store_and_derive<'w>(
    view: impl FnOnce() -> Result<Option<View<'w>>>,
    claims: &[(ClaimId, &Claim)],
    recorded: &Recorded,
    objects: &mut ObjectKeys,
    arrival: &mut dyn Arrival,
) -> Result<()> {
    if claims.len() > CLAIMS_A_PIECE
        && let Some(view) = view()?
        && view.setup.pack()?.is_key_local()
        && view.unmasked_ledger().meta(DERIVED_WITH)? == Some(view.setup.belief_digest()?)
    {
        return side_by_side_with_storing(&view, claims, recorded, objects, arrival);
    }
    if arrival.store(claims)? {
        claims.iter().for_each(|&(id, claim)| arrival.touch(id, claim));
    }
    Ok(())
}

fn side_by_side_with_storing(
    view: &View,
    claims: &[(ClaimId, &Claim)],
    recorded: &Recorded,
    objects: &mut ObjectKeys,
    arrival: &mut dyn Arrival,
) -> Result<()> {
    let ledger = view.unmasked_ledger();
    // The names as the stored beliefs have them. The next refresh finds what has been merged since.
    let merges = Merges::from_iter(ledger.merged_names()?);
    let keys = Keys::with_merges(view, Cow::Borrowed(&merges))?;
    let merged = FxHashSet::from_iter(merges.iter().flat_map(|(name, into)| [name, into]));
    let (judges, past, mut stored) = (keys.judges(), Past::of(view, recorded.write)?, 0);

    let feed = |pipeline: &mut Pipeline| {
        let (mut last, mut is_new) = (None::<(Name, Name, ClaimId)>, false);
        for piece in claims.chunks(CLAIMS_A_PIECE) {
            // Sorted claims lie all over memory. Fetched in a tight loop, their cache misses overlap.
            black_box(piece.iter().fold(0, |sum, (_, it)| {
                sum + it.subject.len() + it.source.len() + it.flags.len() + usize::from(it.negated)
            }));
            let piece = Vec::from_iter(piece.iter().map(|&(id, claim)| RecordedClaim {
                id,
                claim: claim.clone(),
                recorded: recorded.clone(),
                retraction: None,
            }));
            let has_added =
                arrival.store(&Vec::from_iter(piece.iter().map(|it| (it.id, &it.claim))))?;
            let [first, end] = [0, piece.len() - 1].map(|it| &piece[it].claim.subject);
            let knows_some = ledger.has_keys_between(first, end)?;
            for it in piece {
                let Claim { subject, predicate, .. } = &it.claim;
                match &mut last {
                    Some(last) if (&last.0, &last.1) == (subject, predicate) => {
                        if std::mem::replace(&mut last.2, it.id) == it.id {
                            continue;
                        }
                    }
                    _ => {
                        if last.as_ref().is_some_and(|last| last.0 != *subject) {
                            pipeline.boundary()?;
                        }
                        last = Some((subject.clone(), predicate.clone(), it.id));
                        is_new = !merged.contains(subject)
                            && stands_alone(&keys, predicate)
                            && !(knows_some && is_stored(&keys, ledger, &it.claim)?);
                    }
                }
                if is_new {
                    pipeline.push(it)?;
                } else if has_added {
                    arrival.touch(it.id, &it.claim);
                }
            }
        }
        Ok(())
    };
    side_by_side(
        |start| view.in_chunks(&merges, feed, start),
        |claims: Vec<_>| Rows::of(&judges()?, &claims, &past),
        |rows| rows.insert_among(ledger, objects).map(|facts| stored += facts),
    )?;
    Ok(ledger.set_fact_count(ledger.fact_count()? + stored)?)
}

/// Whether claims under it count as they are written, in a key that no other is tied to.
fn stands_alone(keys: &Keys, predicate: &Name) -> bool {
    *predicate != SAME_AS
        && keys.ontology.alias_of(predicate).is_none()
        && keys.group(predicate).iter().all(|it| keys.ontology.inverse(it).is_none())
}

fn is_stored(keys: &Keys, ledger: &Transaction, claim: &Claim) -> Result<bool> {
    let (subject, predicate) = keys.of(&claim.subject, &claim.predicate);
    Ok(ledger.has_key(&subject, &predicate)?)
}
