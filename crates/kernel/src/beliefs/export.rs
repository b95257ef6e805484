//! All that a view knows of beliefs, a portion at a time, for a snapshot.

use std::collections::{HashMap, HashSet};

use lifeworld_core::{BeliefChange, Beliefs, ClaimId, Name, RecordedClaim};
use lifeworld_rules::ClaimSpan;
use lifeworld_storage::{KeyChanges, KeySpans, Transaction};

use super::spans_of;
use crate::Result;
use crate::changes::Past;
use crate::keys::Keys;
use crate::pool::side_by_side;
use crate::view::View;

const FACTS_A_PORTION: usize = 8192;
const PACKED_BYTES_A_PORTION: usize = 1 << 18;

/// Any of its parts may be empty.
#[derive(Default)]
pub struct Portion {
    /// As they were written.
    pub claims: Vec<RecordedClaim>,
    /// The readings that are not simply a claim as it was written.
    readings: Vec<RecordedClaim>,
    /// Those of these claims and perhaps of others, in the order of their claims' ids.
    pub spans: Vec<ClaimSpan>,
    pub beliefs: Beliefs,
    /// In the order of subject and write.
    pub changes: Vec<BeliefChange>,
}

/// The predicates that claims were written with, where those are aliases.
type Aliased = HashMap<ClaimId, Name>;

impl Portion {
    /// Each reading of its claims, with each time for which that applies.
    pub fn evidence(&self) -> impl Iterator<Item = (&RecordedClaim, &ClaimSpan)> {
        let read_otherwise = HashSet::<_>::from_iter(self.readings.iter().map(|it| it.id));
        let plain = self.claims.iter().filter(move |it| !read_otherwise.contains(&it.id));
        plain
            .chain(&self.readings)
            .flat_map(|it| spans_of(it, &self.spans).iter().map(move |span| (it, span)))
    }

    /// Takes its `claims`, which came as readings, back to how they were written.
    fn into_written(mut self, aliased: &Aliased) -> Self {
        self.claims.retain(|it| !it.claim.is_lent());
        self.readings.extend(self.claims.extract_if(.., |it| it.id.is_mirrored()));
        for stored in self.claims.iter_mut().filter(|_| !aliased.is_empty()) {
            if let Some(written) = aliased.get(&stored.id) {
                self.readings.push(stored.clone());
                stored.claim.predicate = written.clone();
            }
        }
        self
    }
}

/// A portion as it is stored, which the pool unpacks.
#[derive(Default)]
struct Packed {
    portion: Portion,
    spans: Vec<KeySpans>,
    changes: Vec<KeyChanges>,
}

impl Packed {
    fn unpack(self) -> Result<Portion> {
        let Self { mut portion, spans, changes } = self;
        for applied in spans.iter().flat_map(KeySpans::unpack) {
            if let (claim, Some((valid_from, valid_to))) = applied? {
                portion.spans.push(ClaimSpan { claim, valid_from, valid_to });
            }
        }
        portion.spans.sort_unstable();
        portion.changes = changes.iter().flat_map(KeyChanges::unpack).collect::<Result<_, _>>()?;
        Ok(portion)
    }
}

impl View<'_> {
    /// Runs `work` on the pool for each of at least one portion, and `sink` here on the results, in
    /// order. The changes are those of the writes after `after_write`.
    ///
    /// What is stored is only read. A view that may not read it derives its own.
    pub fn export<T: Send>(
        &self,
        after_write: i64,
        work: impl Fn(Portion) -> Result<T> + Sync,
        sink: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let (keys, aliased) = (Keys::new(self)?, self.aliased_claims()?);
        let work = |portion: Portion| work(portion.into_written(&aliased));
        if let Some(ledger) = self.stored_beliefs()? {
            let feed = |start: &mut dyn FnMut(_) -> _| read(&keys, ledger, after_write, start);
            return side_by_side(feed, |packed: Packed| work(packed.unpack()?), sink);
        }
        let (past, judges) = (Past::of(self, after_write + 1)?, keys.judges());
        let derive = |claims: Vec<RecordedClaim>| {
            let judge = judges()?;
            let judged = judge.judge_with_spans(&claims)?;
            let told = past.replay(&judge, &claims, past.ends_with(&judge).then_some(&judged))?;
            let changes = told.into_iter().flat_map(|it| it.changes).collect();
            work(Portion {
                claims,
                spans: judged.spans,
                beliefs: judged.beliefs,
                changes,
                ..Portion::default()
            })
        };
        let feed = |start: &mut dyn FnMut(_) -> _| self.all_in_chunks(&keys.merges, start);
        side_by_side(feed, derive, sink)
    }
}

/// One table after another, each in the order in which it is stored.
fn read(
    keys: &Keys,
    ledger: &Transaction,
    after_write: i64,
    start: &mut dyn FnMut(Packed) -> Result<()>,
) -> Result<Packed> {
    let mut with_spans = |claims: Vec<RecordedClaim>| {
        let runs = claims.chunk_by(|a, b| {
            a.claim.subject == b.claim.subject && a.claim.predicate == b.claim.predicate
        });
        let all =
            Vec::from_iter(runs.map(|run| keys.of(&run[0].claim.subject, &run[0].claim.predicate)));
        let spans = match (all.iter().min(), all.iter().max()) {
            (Some(first), Some(last)) => {
                ledger.spans_of_keys((&first.0, &first.1), (&last.0, &last.1))?
            }
            _ => Vec::new(),
        };
        start(Packed {
            portion: Portion { claims, ..Portion::default() },
            spans,
            ..Packed::default()
        })
    };
    let last = keys.view.all_in_chunks(&keys.merges, &mut with_spans)?;
    with_spans(last)?;

    let (mut next, mut bytes) = (Packed::default(), 0);
    ledger.for_each_key_changes(after_write + 1, |row| {
        bytes += row.bytes();
        next.changes.push(row);
        if bytes < PACKED_BYTES_A_PORTION {
            return Ok(());
        }
        bytes = 0;
        start(std::mem::take(&mut next))
    })?;
    keys.view.for_each_fact(None, None, |fact| {
        let facts = &mut next.portion.beliefs.facts;
        facts.push(fact);
        if facts.len() < FACTS_A_PORTION { Ok(()) } else { start(std::mem::take(&mut next)) }
    })?;
    next.portion.beliefs.conflicts = keys.view.conflict_members(None, None)?;
    Ok(next)
}
