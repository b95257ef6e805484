//! Relations such as marriage, whose rivals may be on either party's side.
//!
//! If Ines is married to Tomas, a claim that Tomas married Eva is in his key and bears on hers. So
//! her key is lent the claims of his, and the rules believe only what stands on both sides. Whether
//! that rival itself still stands depends on Eva's key, so that is lent too, and nothing further is.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{ConflictMember, Name, RecordedClaim, Rivalry};
use lifeworld_rules::Merges;

use crate::Result;
use crate::keys::{Judge, Key, Keys, Statement};
use crate::view::View;

impl View<'_> {
    /// The same statement from its object's end, if its predicate has an inverse.
    pub fn turned(&self, (subject, predicate, object, negated): &Statement) -> Option<Statement> {
        let inverse = self.setup.ontology.inverse(predicate)?;
        Some((object.clone(), inverse.clone(), subject.clone(), *negated))
    }

    /// An affirmed statement as the other party's key has it, if it may have rivals there.
    pub fn other_side(&self, statement: &Statement) -> Option<Statement> {
        let (_, predicate, _, negated) = statement;
        self.turned(statement)
            .filter(|_| !negated && self.setup.ontology.needs_other_side(predicate))
    }

    /// A denial or an exclusion of a relation is a dispute in both parties' keys. This is true of the
    /// one that a list of all leaves out.
    pub fn is_mirror_image(&self, member: &ConflictMember) -> bool {
        let ontology = &self.setup.ontology;
        let Some(inverse) = ontology.inverse(&member.predicate) else { return false };
        let excludes = |a: &Name, b: &Name| ontology.predicate(a).excludes().contains(b);
        member.subject > member.object
            && match &member.rivalry {
                Rivalry::Values => false,
                Rivalry::Denial => true,
                Rivalry::Exclusion(other) => ontology
                    .inverse(other)
                    .is_some_and(|other| excludes(inverse, other) || excludes(other, inverse)),
            }
    }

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
    pub fn is_tied(&self, key: &Key) -> bool {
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
        let mut sides = BTreeMap::<_, BTreeSet<Key>>::new();
        for run in by_predicate(&claims) {
            for it in run.iter().filter(|it| !it.claim.is_lent()) {
                let Some(other) = self.lender(it) else { break };
                let borrower = (self.name(&it.claim.subject), it.claim.predicate.clone());
                sides.entry(borrower).or_default().insert(other);
            }
        }
        for ((subject, predicate), near) in sides {
            let mut lent = self.own_claims_of(&near)?;
            let mut far = BTreeSet::from_iter(lent.iter().filter_map(|it| self.lender(it)));
            far.retain(|it| !near.contains(it));
            far.remove(&self.of(&subject, &predicate));
            lent.append(&mut self.own_claims_of(&far)?);
            lent.iter_mut().for_each(|it| it.claim.lend_to(&subject, &predicate));
            claims.append(&mut lent);
        }
        Ok(claims)
    }

    /// The key that is needed to judge a reading, besides its own.
    fn lender(&self, RecordedClaim { claim, .. }: &RecordedClaim) -> Option<Key> {
        let inverse = self.ontology.inverse(&claim.predicate)?;
        self.ontology.needs_other_side(&claim.predicate).then(|| self.of(&claim.object, inverse))
    }

    fn own_claims_of(&self, keys: &BTreeSet<Key>) -> Result<Vec<RecordedClaim>> {
        let mut claims = Vec::new();
        for key in keys {
            claims.append(&mut self.own_claims(key)?);
        }
        Ok(claims)
    }

    /// Each subject and predicate under which a statement counts: its own, and that of its other end.
    pub fn ends<'n>(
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
        let mut keys = self.near_borrowers(key)?;
        for near in keys.clone() {
            keys.extend(self.near_borrowers(&near)?.into_iter().filter(|it| it != key));
        }
        Ok(keys)
    }

    fn near_borrowers(&self, key: &Key) -> Result<BTreeSet<Key>> {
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
