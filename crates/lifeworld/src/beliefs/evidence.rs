//! The claims behind facts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

use easy_ext::ext;
use lifeworld_core::{Cardinality, Fact, Order as _, RecordedClaim, Standing, Time};
use lifeworld_kernel::keys::{Key, Keys, Statement, statement_of};

use crate::Result;

/// A claim, with the time for which it applies.
type Span<'a> = (Time, Time, &'a RecordedClaim);

#[ext(EvidenceKeys)]
pub(crate) impl Keys<'_> {
    /// Calls `found` once for each fact, with its index, the number of its claims, and those claims,
    /// the last observed first.
    fn evidence(
        &self,
        facts: &[Fact],
        mut found: impl FnMut(usize, usize, &mut dyn Iterator<Item = &RecordedClaim>),
    ) -> Result<()> {
        let mut by_key = BTreeMap::<_, Vec<usize>>::new();
        for (index, fact) in facts.iter().enumerate() {
            by_key.entry(self.of(&fact.subject, &fact.predicate)).or_default().push(index);
        }
        let claims =
            |key: &Key| self.claims_behind(key, by_key[key].iter().map(|&index| &facts[index]));
        self.in_chunks_of(by_key.keys().cloned(), claims, |chunk| {
            let spans = self.spans(chunk.iter().map(|(_, claims)| claims.as_slice()))?;
            let mut wanted = HashMap::<_, Vec<usize>>::new();
            for &index in chunk.iter().filter_map(|(key, _)| by_key.get(key)).flatten() {
                let fact = &facts[index];
                wanted
                    .entry((statement_of(fact), fact.standing == Standing::Retracted))
                    .or_default()
                    .push(index);
            }
            for (statement, mut indices) in wanted {
                indices.order_by_key(|&index| facts[index].valid_from);
                let asked = indices.into_iter().map(|index| (index, &facts[index]));
                sweep(asked, spans.get(&statement).map_or(&[], Vec::as_slice), &mut found);
            }
            Ok(())
        })
    }
}

#[ext]
impl Keys<'_> {
    /// By statement and whether they were retracted, in the order of their starts.
    fn spans<'c>(
        &self,
        keys: impl Iterator<Item = &'c [RecordedClaim]> + Clone,
    ) -> Result<HashMap<(Statement, bool), Vec<Span<'c>>>> {
        // Nothing can have ended a claim that is alone in its key.
        let crowded = keys.clone().filter(|claims| claims.len() > 1).flatten();
        let ended = self.pack.spans(crowded, &self.context())?;
        let by_rule = self.pack.retracted_by_rules(keys.clone().flatten(), &self.context())?;
        let mut spans = HashMap::<_, Vec<Span>>::new();
        for stored in keys.flatten() {
            let claim = &stored.claim;
            let (from, to) = match ended.binary_search_by_key(&stored.id, |span| span.claim) {
                Ok(index) => (ended[index].valid_from, ended[index].valid_to),
                _ if self.view.setup.ontology.predicate(&claim.predicate).cardinality()
                    == Cardinality::Fixed =>
                {
                    (Time::BEGINNING, Time::FOREVER)
                }
                _ => (claim.valid_from, claim.valid_to),
            };
            let is_retracted = stored.retraction.is_some() || by_rule.contains(&stored.id);
            spans
                .entry((self.statement(claim), is_retracted))
                .or_default()
                .push((from, to, stored));
        }
        spans.values_mut().for_each(|spans| spans.order_by_key(|span| span.0));
        Ok(spans)
    }
}

/// The facts of one statement do not overlap, so each claim enters and leaves once.
fn sweep<'a>(
    facts: impl Iterator<Item = (usize, &'a Fact)>,
    spans: &[Span],
    found: &mut impl FnMut(usize, usize, &mut dyn Iterator<Item = &RecordedClaim>),
) {
    let rank = |place: usize| (Reverse(spans[place].2.claim.observed_at), spans[place].2.id, place);
    let (mut waiting, mut ends, mut covering) =
        ((0..spans.len()).peekable(), BinaryHeap::new(), BTreeSet::new());
    for (index, fact) in facts {
        while let Some(place) = waiting.next_if(|&place| spans[place].0 < fact.valid_to) {
            ends.push((Reverse(spans[place].1), place));
            covering.insert(rank(place));
        }
        while let Some(&(_, place)) =
            ends.peek().filter(|(Reverse(end), _)| *end <= fact.valid_from)
        {
            ends.pop();
            covering.remove(&rank(place));
        }
        found(index, covering.len(), &mut covering.iter().map(|rank| spans[rank.2].2));
    }
}
