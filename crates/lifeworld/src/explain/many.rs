//! Many facts explained at once, for the report. None of this is part of the public interface.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use lifeworld_core::Name;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view;

use super::{FactExplanation, MOST_LISTED, explanation, rivals};
use crate::beliefs::EvidenceKeys;
use crate::{Fact, Result, World};

/// Finding one fact's rivals judges all the claims of its key again. One call judges this many.
const MOST_JUDGED: usize = 50_000;

impl World {
    /// How many facts each subject has, of every standing and time.
    #[doc(hidden)]
    pub fn fact_counts(&self) -> Result<BTreeMap<Name, usize>> {
        let mut counts = BTreeMap::new();
        self.view()?.for_each_fact(None, None, |fact| {
            *counts.entry(fact.subject).or_default() += 1;
            Ok(())
        })?;
        Ok(counts)
    }

    /// Explains those of a subject's facts that `choose` keeps, in its order, with no hypotheses or
    /// changes. In a very long history, the later ones get no rivals either.
    #[doc(hidden)]
    pub fn why_chosen(
        &self,
        subject: &str,
        choose: &mut dyn FnMut(&mut Vec<lifeworld_core::Fact>),
    ) -> Result<Vec<FactExplanation>> {
        let view = self.view()?;
        let keys = Keys::new(&view)?;
        let mut facts = view.beliefs(Some(&view::name("subject", subject)?), None)?.facts;
        choose(&mut facts);

        let mut evidence = vec![(0, Vec::new()); facts.len()];
        keys.evidence(&facts, |index, count, claims| {
            evidence[index] = (count, claims.take(MOST_LISTED).cloned().collect());
        })?;
        let (mut key_sizes, mut budget) = (HashMap::new(), MOST_JUDGED);
        let mut explained = Vec::new();
        for (fact, (claims, stored)) in facts.iter().zip(evidence) {
            let key_size = match key_sizes.entry(keys.of(&fact.subject, &fact.predicate)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(unknown) => {
                    let size = keys.claims(unknown.key())?.len();
                    *unknown.insert(size)
                }
            };
            let mut met = Default::default();
            if (2..=budget).contains(&key_size) {
                budget -= key_size;
                met = rivals(&keys, fact, view.now)?;
            }
            let seen = Fact { claims, ..Fact::seen_at(fact, view.now, &view.setup.ontology) };
            explained.push(explanation(&view, seen, &stored, met)?);
        }
        Ok(explained)
    }
}
