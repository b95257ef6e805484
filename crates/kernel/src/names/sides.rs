//! Relations such as marriage, whose rivals may be on either party's side.
//!
//! If Ines is married to Tomas, a claim that Tomas married Eva is in his key and bears on hers. So
//! her key is lent the claims of his, and the rules believe only what stands on both sides.

use std::collections::BTreeSet;

use lifeworld_core::{Name, RecordedClaim};
use lifeworld_rules::Merges;

use crate::Result;
use crate::beliefs::canonical;
use crate::keys::{Key, Keys};
use crate::view::View;

impl View<'_> {
    /// Adds to the readings of whole keys the claims that those keys are lent.
    pub(crate) fn with_lent(
        &self,
        merges: &Merges,
        mut claims: Vec<RecordedClaim>,
    ) -> Result<Vec<RecordedClaim>> {
        let (ontology, mut sides) = (&self.setup.ontology, BTreeSet::new());
        for run in claims.chunk_by(|a, b| a.claim.predicate == b.claim.predicate) {
            let predicate = &run[0].claim.predicate;
            if let Some(inverse) =
                ontology.inverse(predicate).filter(|_| ontology.needs_other_side(predicate))
            {
                let merged = |name| canonical(merges, name).clone();
                sides.extend(run.iter().filter(|it| !it.claim.is_lent()).map(|it| {
                    (
                        merged(&it.claim.subject),
                        predicate.clone(),
                        merged(&it.claim.object),
                        inverse,
                    )
                }));
            }
        }
        for (subject, predicate, other, inverse) in sides {
            for mut lent in self.readings_of(merges, &other, inverse)? {
                lent.claim.lend_to(&subject, &predicate);
                claims.push(lent);
            }
        }
        Ok(claims)
    }

    /// Those of one key, where `subject` is a merged name.
    fn readings_of(
        &self,
        merges: &Merges,
        subject: &Name,
        predicate: &Name,
    ) -> Result<Vec<RecordedClaim>> {
        let ontology = &self.setup.ontology;
        let mut readings =
            ontology.readings(self.claims_about(merges, subject, Some(predicate))?);
        let group = ontology.rival_group(predicate);
        readings.retain(|it| {
            canonical(merges, &it.claim.subject) == subject && group.contains(&it.claim.predicate)
        });
        Ok(readings)
    }
}

impl Keys<'_> {
    /// The keys that are lent the claims of this one.
    pub(crate) fn borrowers(&self, key: &Key) -> Result<BTreeSet<Key>> {
        let borrower = |predicate: &Name| {
            self.ontology.inverse(predicate).filter(|it| self.ontology.needs_other_side(it))
        };
        if self.group(&key.1).iter().all(|it| borrower(it).is_none()) {
            return Ok(BTreeSet::new());
        }
        let readings = self.view.readings_of(&self.merges, &key.0, &key.1)?;
        Ok(readings
            .iter()
            .filter_map(|it| Some(self.of(&it.claim.object, borrower(&it.claim.predicate)?)))
            .collect())
    }
}
