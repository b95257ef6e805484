//! What a derivation leaves to be stored. It is made on the pool, and inserted by the writer.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Beliefs, Fact, Name, RecordedClaim, Time};
use lifeworld_rules::ClaimSpan;
use lifeworld_storage::{KeyChanges, KeySpans, ObjectKeys, Transaction};

use super::{Axis, spans_of};
use crate::Result;
use crate::changes::{Past, Told};
use crate::keys::{Judge, Key};

#[derive(Default)]
pub(super) struct Rows {
    pub beliefs: Beliefs,
    /// By subject and predicate, for those of busy keys.
    axes: BTreeMap<Name, BTreeMap<Name, Axis>>,
    spans: Vec<KeySpans>,
    changes: Vec<KeyChanges>,
}

impl Rows {
    /// Of whole keys, with the changes that the writes of `past` made to them.
    pub fn of(judge: &Judge, claims: &[RecordedClaim], past: &Past) -> Result<Self> {
        let (judged, mut rows) = (judge.judge_with_spans(claims)?, Self::default());
        for (key, claims) in judge.by_key(claims, |it| (&it.claim.subject, &it.claim.predicate)) {
            let axis = Axis::if_busy(judge, &key, claims.iter().copied());
            rows.add_spans(judge, key, axis, claims, &judged.spans);
        }
        rows.note_polls(judge, &judged.polled);
        past.replay(judge, claims, Some(&judged))?.into_iter().for_each(|it| rows.add_changes(it));
        Ok(Self { beliefs: judged.beliefs, ..rows })
    }

    /// Those of `claims`, among `spans`. `axis` is the key's if it is busy.
    pub fn add_spans<'c>(
        &mut self,
        judge: &Judge,
        key: Key,
        axis: Option<Axis>,
        claims: impl IntoIterator<Item = &'c RecordedClaim>,
        spans: &[ClaimSpan],
    ) {
        let applied = |span: &ClaimSpan| (span.claim, Some((span.valid_from, span.valid_to)));
        let Some(axis) = axis else {
            // What it was lent has its spans in the lender's key.
            let own = claims.into_iter().filter(|it| !it.claim.is_lent());
            let own = own.flat_map(|stored| spans_of(stored, spans));
            return self.spans.push(KeySpans::new(key, None, own.map(applied)));
        };
        let mut placed = Vec::new();
        for stored in claims {
            let own = spans_of(stored, spans);
            let place = axis.place_of_claim(judge, stored, own);
            let all = own.iter().map(applied).chain(own.is_empty().then_some((stored.id, None)));
            placed.extend(all.map(|it| (place, it)));
        }
        placed.sort_unstable();
        for run in placed.chunk_by(|a, b| a.0 == b.0) {
            self.spans.push(KeySpans::new(key.clone(), Some(run[0].0), run.iter().map(|it| it.1)));
        }
        let predicates = Vec::from_iter(judge.group(&key.1).iter().map(|it| (it.clone(), axis)));
        self.axes.entry(key.0).or_default().extend(predicates);
    }

    /// Marks the small keys that are not among those `polled`. Of a busy key only a stretch may
    /// have been judged.
    pub fn note_polls(&mut self, judge: &Judge, polled: &[(Name, Name)]) {
        let polled = BTreeSet::from_iter(polled.iter().map(|it| judge.of(&it.0, &it.1)));
        for row in self.spans.iter_mut().filter(|it| it.place.is_none()) {
            row.is_polled = !judge.pack.has_stock_beliefs() || polled.contains(&row.key);
        }
    }

    pub fn add_changes(&mut self, Told { key, recorded, changes }: Told) {
        self.changes.push(KeyChanges::new(key, recorded, &changes));
    }

    /// Returns the number of facts.
    pub fn insert(&self, ledger: &Transaction) -> Result<usize> {
        ledger.list_objects(&self.unplaced_facts())?;
        self.insert_unlisted(ledger)
    }

    /// The same, as part of all beliefs.
    pub fn insert_among(&self, ledger: &Transaction, objects: &mut ObjectKeys) -> Result<usize> {
        objects.add(ledger, &self.unplaced_facts())?;
        self.insert_unlisted(ledger)
    }

    fn unplaced_facts(&self) -> Vec<&Fact> {
        let is_placed = |fact: &Fact| {
            self.axes.get(&fact.subject).is_some_and(|it| it.contains_key(&fact.predicate))
        };
        self.beliefs.facts.iter().filter(|it| !is_placed(it)).collect()
    }

    fn insert_unlisted(&self, ledger: &Transaction) -> Result<usize> {
        let place = |subject: &Name, predicate: &Name, object: &Name, end: Time| {
            Some(self.axes.get(subject)?.get(predicate)?.place(object, end))
        };
        ledger.insert_beliefs(&self.beliefs, place)?;
        ledger.insert_spans(&self.spans)?;
        ledger.insert_changes(&self.changes)?;
        Ok(self.beliefs.facts.len())
    }
}
