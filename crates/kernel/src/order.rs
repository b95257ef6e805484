//! The order in which the ledger keeps claims.

use lifeworld_core::{Claim, ClaimId};
use rayon::prelude::*;

/// By subject, predicate and id.
pub fn in_ledger_order<'c>(claims: &[&'c Claim]) -> Vec<(ClaimId, &'c Claim)> {
    // With the names' first bytes at hand, most comparisons need not follow a pointer.
    let keyed = |&claim: &&'c Claim| (Start::of(claim), claim.id(), claim);
    let mut keyed: Vec<_> = claims.par_iter().with_min_len(1024).map(keyed).collect();
    keyed.par_sort_unstable_by(|a, b| {
        let in_full = || (&a.2.subject, &a.2.predicate).cmp(&(&b.2.subject, &b.2.predicate));
        let names = a.0.cmp(&b.0);
        if a.0.is_whole() { names } else { names.then_with(in_full) }.then(a.1.cmp(&b.1))
    });
    keyed.into_iter().map(|(_, id, claim)| (id, claim)).collect()
}

/// The first bytes of a subject, a NUL and a predicate. Names hold no NUL, so these sort as the
/// pair does.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Start([u64; 4]);

impl Start {
    fn of(claim: &Claim) -> Self {
        let mut bytes = [[0; 8]; 4];
        let key = claim.subject.bytes().chain([0]).chain(claim.predicate.bytes());
        bytes.as_flattened_mut().iter_mut().zip(key).for_each(|(place, byte)| *place = byte);
        Self(bytes.map(u64::from_be_bytes))
    }

    /// Two NULs together can only be padding.
    fn is_whole(&self) -> bool {
        self.0[3] as u16 == 0
    }
}
