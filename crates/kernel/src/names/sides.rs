//! Relations such as marriage, whose rivals may be on either party's side.
//!
//! If Ines is married to Tomas, a claim that Tomas married Eva is in his key and bears on hers. So
//! her key is lent the claims of his, and the rules believe only what stands on both sides.

use std::borrow::Cow;
use std::collections::BTreeSet;

use lifeworld_core::{Name, RecordedClaim};
use lifeworld_rules::Merges;

use crate::Result;
use crate::keys::{Judge, Key, Keys};
use crate::view::View;

impl View<'_> {
    /// [`Keys::with_lent`], without sorting out the merges where nothing is to be lent.
    pub(crate) fn with_lent(
        &self,
        merges: &Merges,
        claims: Vec<RecordedClaim>,
    ) -> Result<Vec<RecordedClaim>> {
        let borrows =
            |run: &[RecordedClaim]| self.setup.ontology.needs_other_side(&run[0].claim.predicate);
        if by_predicate(&claims).any(borrows) {
            Keys::with_merges(self, Cow::Borrowed(merges))?.with_lent(claims)
        } else {
            Ok(claims)
        }
    }
}

fn by_predicate(claims: &[RecordedClaim]) -> impl Iterator<Item = &[RecordedClaim]> {
    claims.chunk_by(|a, b| a.claim.predicate == b.claim.predicate)
}

impl Judge<'_> {
    /// Whether the key may lend its claims to others, or be lent theirs.
    pub(crate) fn is_tied(&self, key: &Key) -> bool {
        let ontology = self.ontology;
        self.group(&key.1).iter().any(|it| {
            ontology.needs_other_side(it)
                || ontology.inverse(it).is_some_and(|it| ontology.needs_other_side(it))
        })
    }
}

impl Keys<'_> {
    /// Adds to the readings of whole keys the claims that those keys are lent.
    pub(crate) fn with_lent(&self, mut claims: Vec<RecordedClaim>) -> Result<Vec<RecordedClaim>> {
        let mut sides = BTreeSet::new();
        for run in by_predicate(&claims) {
            let predicate = &run[0].claim.predicate;
            let inverse = self.ontology.inverse(predicate);
            if let Some(inverse) = inverse.filter(|_| self.ontology.needs_other_side(predicate)) {
                sides.extend(run.iter().filter(|it| !it.claim.is_lent()).map(|it| {
                    let other = self.of(&it.claim.object, inverse);
                    (self.name(&it.claim.subject), predicate.clone(), other)
                }));
            }
        }
        for (subject, predicate, other) in sides {
            for mut lent in self.own_claims(&other)? {
                lent.claim.lend_to(&subject, &predicate);
                claims.push(lent);
            }
        }
        Ok(claims)
    }

    /// Each subject and predicate under which a statement counts: its own, and that of its other end.
    pub(crate) fn ends<'n>(
        &'n self,
        subject: &'n Name,
        predicate: &'n Name,
        object: &'n Name,
    ) -> impl Iterator<Item = (&'n Name, &'n Name)> {
        [(subject, predicate)]
            .into_iter()
            .chain(self.ontology.inverse(predicate).map(|it| (object, it)))
    }

    pub(crate) fn with_borrowers(&self, mut keys: BTreeSet<Key>) -> Result<BTreeSet<Key>> {
        for key in keys.clone() {
            keys.extend(self.borrowers(&key)?);
        }
        Ok(keys)
    }

    /// The keys that are lent the claims of this one.
    pub(crate) fn borrowers(&self, key: &Key) -> Result<BTreeSet<Key>> {
        let borrower = |predicate: &Name| {
            self.ontology.inverse(predicate).filter(|it| self.ontology.needs_other_side(it))
        };
        if self.group(&key.1).iter().all(|it| borrower(it).is_none()) {
            return Ok(BTreeSet::new());
        }
        let readings = self.own_claims(key)?;
        Ok(readings
            .iter()
            .filter_map(|it| Some(self.of(&it.claim.object, borrower(&it.claim.predicate)?)))
            .collect())
    }
}
