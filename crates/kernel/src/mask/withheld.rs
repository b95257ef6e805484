//! What limited consent gives: counts by life area, and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::policy::{Consent, ConsentValue, topic};
use lifeworld_core::{Name, Recorded};
use lifeworld_storage::{ClaimFilter, EntryFilter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{claim_areas, entry_areas};
use crate::Result;
use crate::view::View;

/// How much is hidden in one life area for which the role has limited consent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Withheld {
    /// `other` for what is in no life area.
    pub life_area: String,
    /// Sensitive claims that are not retracted.
    pub claims: usize,
    /// Sensitive activities, observations, events and so on.
    pub entries: usize,
}

impl View<'_> {
    pub fn withheld(&self) -> Result<Vec<Withheld>> {
        let (mask, ontology) = (&self.mask, &self.setup.ontology);
        let limited =
            mask.consents.iter().filter(|it| *it.1 == ConsentValue::Limited).map(|it| it.0);
        let limited: Vec<_> = limited.filter(|&subject| *subject != Consent::AUTONOMY).collect();
        if limited.is_empty() {
            return Ok(Vec::new());
        }
        let named = limited.into_iter().filter(|&area| *area != Consent::ALL_AREAS);
        let mut counts: BTreeMap<Name, [usize; 2]> =
            named.map(|area| (area.clone(), [0; 2])).collect();
        let mut count = |column: usize, needs: Vec<Option<&str>>, recorded: &Recorded| {
            let needs: Vec<_> = needs.into_iter().filter(|&area| !mask.reveals(area)).collect();
            // If its own writes counted, a role could test a guess by writing it and counting again.
            if self.knows(recorded)
                && !mask.wrote(recorded)
                && needs.iter().all(|&it| mask.consent(it) == Some(ConsentValue::Limited))
            {
                let areas: BTreeSet<_> = needs
                    .into_iter()
                    .filter_map(|area| topic(area.unwrap_or("other")).ok())
                    .collect();
                areas.into_iter().for_each(|area| counts.entry(area).or_default()[column] += 1);
            }
            Result::<()>::Ok(())
        };
        self.unmasked_ledger().for_each_claim(ClaimFilter::All, |stored| {
            match &stored.retraction {
                Some(retraction) if self.knows(&retraction.recorded) => Ok(()),
                _ => count(0, claim_areas(&stored.claim, ontology), &stored.recorded),
            }
        })?;
        self.unmasked_ledger().for_each_entry(EntryFilter::All, |it| {
            // No consent would show the others.
            let kind = self.setup.topics.kind(&it.entry.kind);
            let counts = !kind.only_owner_reads && !kind.only_writer_reads;
            if counts {
                count(1, entry_areas(&it.entry, &self.setup), &it.recorded)
            } else {
                Ok(())
            }
        })?;
        let row = |(area, [claims, entries]): (Name, [usize; 2])| Withheld {
            life_area: area.to_string(),
            claims,
            entries,
        };
        Ok(counts.into_iter().map(row).collect())
    }
}
