//! Finding what past writes changed, by judging their keys as they stood before and after each.
//!
//! It goes back from the present, one write of every key at a time. Of a busy key it judges only the
//! stretch that each write could affect, so the cost is linear in the number of writes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{BeliefChange, Fact, Recorded, RecordedClaim, Time};
use lifeworld_rules::ClaimSpan;

use super::past::{Epoch, Past};
use super::{Act, Behind, describe};
use crate::Result;
use crate::beliefs::{Axis, Stretch, spans_of};
use crate::keys::{Judge, Judged, Key};

/// What one write changed under one key.
pub(crate) struct Told {
    pub key: Key,
    pub recorded: Recorded,
    pub changes: Vec<BeliefChange>,
}

/// A key as it stood after the last of its acts that has yet to be undone.
#[derive(Default)]
struct History<'a> {
    /// In the order of their writes.
    acts: Vec<Act<'a>>,
    /// None once only a stretch was judged.
    facts: Option<Vec<Cow<'a, Fact>>>,
    /// While the key is busy, the places of its claims, each by the index of the act that wrote it.
    places: Option<(Axis, BTreeSet<(i64, usize)>)>,
    /// Likewise, when its confirmed claims were observed.
    confirmed: BTreeSet<(Time, usize)>,
    /// It lends claims to other keys, or is lent theirs.
    is_tied: bool,
}

type Histories<'a> = BTreeMap<Key, History<'a>>;

impl Past {
    /// What the writes from its first on changed, from all the `claims` of some keys, in the order
    /// of subject and write. `judged` is what `judge` made of them, if that is known.
    pub fn replay(
        &self,
        judge: &Judge,
        claims: &[RecordedClaim],
        judged: Option<&Judged>,
    ) -> Result<Vec<Told>> {
        let (mut then, mut log, fresh) = (judge.under(&self.latest)?, Vec::new(), &mut None);
        let judged = match judged {
            Some(judged) => judged,
            None => fresh.insert(then.judge_with_spans(claims)?),
        };
        let mut histories = Histories::new();
        for (key, claims) in judge.by_key(claims, |it| (&it.claim.subject, &it.claim.predicate)) {
            let history = histories.entry(key).or_default();
            history.acts.extend(claims.into_iter().flat_map(Act::of));
            history.acts.sort_by_key(|act| act.recorded.write);
        }
        let mut facts = judge.by_key(&judged.beliefs.facts, |it| (&it.subject, &it.predicate));
        for (key, history) in &mut histories {
            let facts = facts.remove(key).unwrap_or_default();
            history.facts = Some(facts.into_iter().map(Cow::Borrowed).collect());
            history.is_tied = judge.is_tied(key);
            history.place_all(&then, key, &judged.spans, self.first_write);
        }

        for epoch in self.epochs.iter().rev() {
            let first_write = epoch.recorded.write + 1;
            while self.undo(judge, [&then; 2], &mut histories, first_write, None, &mut log)? {}
            if histories.values().all(|history| history.acts.is_empty()) {
                break;
            }
            let earlier = judge.under(&epoch.before)?;
            self.undo(judge, [&earlier, &then], &mut histories, 0, Some(epoch), &mut log)?;
            then = earlier;
        }
        while self.undo(judge, [&then; 2], &mut histories, self.first_write, None, &mut log)? {}
        log.sort_by(|a, b| {
            (&a.key.0, a.recorded.write, &a.key.1).cmp(&(&b.key.0, b.recorded.write, &b.key.1))
        });
        Ok(log)
    }

    /// Undoes `epoch` in every key, or else each key's last write from `first_write` on. False if
    /// there was nothing to undo. `judges` are those of before and of after.
    fn undo(
        &self,
        judge: &Judge,
        judges: [&Judge; 2],
        histories: &mut Histories,
        first_write: i64,
        epoch: Option<&Epoch>,
        log: &mut Vec<Told>,
    ) -> Result<bool> {
        let (mut steps, mut claims) = (Vec::new(), [Vec::new(), Vec::new()]);
        // The keys are judged in one run, where those that share claims must stand at the same write.
        let last_of_tied =
            histories.values().filter(|it| it.is_tied).filter_map(History::last_write).max();
        for (key, history) in histories.iter_mut() {
            let Some(last) = history.last_write() else { continue };
            if epoch.is_none() && history.is_tied && Some(last) < last_of_tied {
                continue;
            }
            let is_spared = |epoch: &Epoch| {
                last < epoch.recorded.write
                    && !history.acts.iter().any(|it| epoch.bears_on(it.stored))
            };
            if last < first_write || epoch.is_some_and(is_spared) {
                continue;
            }
            let write = epoch.map_or(last, |epoch| epoch.recorded.write);
            let start = history.acts.partition_point(|act| act.recorded.write < write);
            let stretch = epoch.is_none().then(|| history.take_stretch(judge, start)).flatten();
            let chosen = stretch.clone().unwrap_or_else(|| history.writings().collect());
            claims[0].extend(chosen.iter().filter_map(|&it| history.claim_before(it, write)));
            if stretch.is_some() || history.facts.is_none() {
                claims[1]
                    .extend(chosen.iter().filter_map(|&it| history.claim_before(it, write + 1)));
            }
            history.facts.take_if(|_| stretch.is_some());
            steps.push((key, history, start, stretch));
        }
        if steps.is_empty() {
            return Ok(false);
        }

        let earlier = judges[0].judge_with_spans(&claims[0])?;
        let later = judges[1].judge_with_spans(&claims[1])?;
        let [mut before, mut after] = [&earlier, &later]
            .map(|it| judge.by_key(&it.beliefs.facts, |it| (&it.subject, &it.predicate)));
        for (key, history, start, stretch) in steps {
            let (before, known) = (before.remove(key).unwrap_or_default(), history.facts.take());
            let after = match &known {
                Some(facts) => facts.iter().map(AsRef::as_ref).collect(),
                None => after.remove(key).unwrap_or_default(),
            };
            let (recorded, behind) = match (&mut history.acts[start..], epoch) {
                ([], Some(Epoch { recorded, cause, .. })) => {
                    (recorded, Behind::Setup(recorded, *cause))
                }
                (acts, _) => (acts[0].recorded, Behind::Acts(acts)),
            };
            let changes = describe(judges[1], before.iter().copied(), after, behind)?;
            if start < history.acts.len() || !changes.is_empty() {
                log.push(Told { key: key.clone(), recorded: recorded.clone(), changes });
            }

            history.acts.truncate(start);
            match stretch {
                Some(chosen) => history.place(judges[0], chosen, &earlier.spans),
                None => {
                    history.facts = Some(before.into_iter().cloned().map(Cow::Owned).collect());
                    history.place_all(judges[0], key, &earlier.spans, self.first_write);
                }
            }
        }
        Ok(true)
    }
}

impl History<'_> {
    fn last_write(&self) -> Option<i64> {
        self.acts.last().map(|act| act.recorded.write)
    }

    /// The indices of the acts that wrote a claim.
    fn writings(&self) -> impl Iterator<Item = usize> {
        (0..self.acts.len()).filter(|&index| !self.acts[index].is_retraction)
    }

    /// The claim of an act as it stood before `write`, if it had been written.
    fn claim_before(&self, act: usize, write: i64) -> Option<RecordedClaim> {
        let stored = Some(self.acts[act].stored).filter(|it| it.recorded.write < write)?;
        let retraction = stored.retraction.clone().filter(|it| it.recorded.write < write);
        Some(RecordedClaim { retraction, ..stored.clone() })
    }

    /// Places are worth keeping only while several writes remain to be undone.
    fn place_all(&mut self, judge: &Judge, key: &Key, spans: &[ClaimSpan], first_write: i64) {
        let left = &self.acts[self.acts.partition_point(|act| act.recorded.write < first_write)..];
        let several =
            left.first().map(|it| it.recorded.write) != left.last().map(|it| it.recorded.write);
        let claims = self.acts.iter().map(|act| act.stored);
        let axis = several.then(|| Axis::if_busy(judge, key, claims)).flatten();
        self.places = axis.map(|axis| (axis, BTreeSet::new()));
        if self.places.is_some() {
            self.place(judge, self.writings().collect(), spans);
            let claims = self.writings().map(|index| (&self.acts[index].stored.claim, index));
            self.confirmed =
                claims.filter(|it| it.0.confirmed).map(|it| (it.0.observed_at, it.1)).collect();
        }
    }

    fn place(&mut self, judge: &Judge, acts: Vec<usize>, spans: &[ClaimSpan]) {
        let Some((axis, places)) = &mut self.places else { return };
        places.extend(acts.into_iter().filter_map(|index| {
            let stored = self.acts.get(index)?.stored;
            Some((axis.place_of_claim(judge, stored, spans_of(stored, spans)), index))
        }));
    }

    /// Takes out of its places the claims that bear on the acts from `start` on, theirs included.
    fn take_stretch(&mut self, judge: &Judge, start: usize) -> Option<Vec<usize>> {
        let (axis, places) = self.places.as_mut()?;
        let stretch =
            Stretch::touched_by(judge, *axis, self.acts[start..].iter().map(|it| it.stored));
        let mut chosen = BTreeSet::new();
        for range in &stretch.places {
            let range = (*range.start(), 0)..=(*range.end(), usize::MAX);
            chosen.extend(places.extract_if(range, |_| true).map(|(_, index)| index));
        }
        chosen.extend((start..self.acts.len()).filter(|&index| !self.acts[index].is_retraction));
        let claims = chosen.iter().map(|&index| self.acts[index].stored);
        let since =
            stretch.overrulable_from(judge, claims.clone(), self.acts[start].recorded.write);
        let is_enough = !stretch.has_late_import(claims)
            && since.is_none_or(|since| {
                self.confirmed.range((since, 0)..).all(|(_, index)| chosen.contains(index))
            });
        for index in start..self.acts.len() {
            self.confirmed.remove(&(self.acts[index].stored.claim.observed_at, index));
        }
        is_enough.then(|| chosen.into_iter().collect())
    }
}
