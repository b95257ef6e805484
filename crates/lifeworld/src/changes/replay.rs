//! How each write changed beliefs, found by judging a key's claims as they stood before and after it.

use std::collections::BTreeMap;

use easy_ext::ext;
use lifeworld_core::{Cardinality, Fact, Recorded, RecordedClaim, Standing, Time};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::keys::{Judge, Key, Keys};

use super::differences::{Difference, Step, differences};
use super::{Change, ChangeCause};
use crate::Result;

/// A change, after the number of the write that made it. That number is for ordering only: its gaps
/// would tell of hidden writes.
pub(crate) type Logged = (i64, Change);

/// The writing of a claim, or its retraction.
#[derive(Clone, Copy)]
struct Act<'a> {
    recorded: &'a Recorded,
    stored: &'a RecordedClaim,
    is_retraction: bool,
}

#[ext(ReplayKeys)]
pub(crate) impl Keys<'_> {
    /// What the writes from `first_write` on changed under `keys`, in the order of the writes.
    fn changes(
        &self,
        keys: impl IntoIterator<Item = Key>,
        first_write: i64,
    ) -> Result<Vec<Logged>> {
        let mut log = Vec::new();
        self.in_chunks(keys, |chunk| {
            let claims = Vec::from_iter(chunk.into_iter().flat_map(|(_, claims)| claims));
            log.extend(self.replay(&claims, &self.judge(&claims)?.facts, first_write)?);
            Ok(())
        })?;
        log.sort_by_key(|logged| logged.0);
        Ok(log)
    }
}

#[ext(ReplayJudge)]
pub(crate) impl Judge<'_> {
    /// What the writes from `first_write` on changed, from all the `claims` of some keys and the `facts`
    /// that they give. It is in the order of subjects, then of writes.
    ///
    /// It goes back one write at a time, so a key that was written once is not judged at all, and one
    /// that was written n times is judged n - 1 times. Names are merged as they are now.
    fn replay(
        &self,
        claims: &[RecordedClaim],
        facts: &[Fact],
        first_write: i64,
    ) -> Result<Vec<Logged>> {
        let mut histories = self.histories(claims);
        let (mut log, mut later) = (Vec::with_capacity(facts.len()), None::<Vec<Fact>>);
        loop {
            // Each round takes the acts of one write from every history, so the loop ends.
            histories
                .retain(|_, acts| acts.last().is_some_and(|act| act.recorded.write >= first_write));
            if histories.is_empty() {
                break;
            }
            let claims =
                Vec::from_iter(histories.values().flat_map(|acts| claims_before_last_write(acts)));
            let earlier = if claims.is_empty() { Vec::new() } else { self.judge(&claims)?.facts };
            let sides = [&earlier, later.as_deref().unwrap_or(facts)]
                .map(|facts| self.believed_by_key(facts));
            for (key, acts) in &mut histories {
                let [before, after] =
                    [0, 1].map(|side| sides[side].get(key).map_or(&[][..], Vec::as_slice));
                let start = start_of_last_write(acts);
                self.describe(&differences(before, after), &mut acts[start..], &mut log);
                acts.truncate(start);
            }
            later = Some(earlier);
        }
        log.sort_by(|a, b| (&a.1.subject, a.0).cmp(&(&b.1.subject, b.0)));
        Ok(log)
    }
}

#[ext]
impl Judge<'_> {
    /// Each key's acts, in the order of their writes.
    fn histories<'c>(&self, claims: &'c [RecordedClaim]) -> BTreeMap<Key, Vec<Act<'c>>> {
        let mut histories = BTreeMap::<_, Vec<_>>::new();
        for run in claims.chunk_by(|a, b| {
            a.claim.subject == b.claim.subject && a.claim.predicate == b.claim.predicate
        }) {
            let acts = histories
                .entry(self.of(&run[0].claim.subject, &run[0].claim.predicate))
                .or_default();
            for stored in run {
                acts.push(Act { recorded: &stored.recorded, stored, is_retraction: false });
                acts.extend(stored.retraction.as_ref().map(|it| Act {
                    recorded: &it.recorded,
                    stored,
                    is_retraction: true,
                }));
            }
        }
        histories.values_mut().for_each(|acts| acts.sort_by_key(|act| act.recorded.write));
        histories
    }

    fn believed_by_key<'f>(&self, facts: &'f [Fact]) -> BTreeMap<Key, Vec<&'f Fact>> {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for run in facts.chunk_by(|a, b| a.subject == b.subject && a.predicate == b.predicate) {
            let believed = run.iter().filter(|fact| fact.standing == Standing::Believed);
            by_key.entry(self.of(&run[0].subject, &run[0].predicate)).or_default().extend(believed);
        }
        by_key
    }

    /// Pairs what one write made believed with what it displaced, and finds the act behind each change.
    fn describe<'c>(
        &self,
        differences: &[Difference],
        acts: &mut [Act<'c>],
        log: &mut Vec<Logged>,
    ) {
        let start = |act: &Act| act.stored.claim.valid_from;
        acts.sort_unstable_by_key(|act| {
            (start(act), act.stored.claim.observed_at, act.stored.id, act.is_retraction)
        });
        let statement = |act: &Act<'c>| {
            let claim = &act.stored.claim;
            (&claim.predicate, canonical(&self.merges, &claim.object), claim.negated)
        };
        let mut by_statement = Vec::from_iter(acts.iter().map(|act| (statement(act), *act)));
        by_statement.sort_by_key(|it| it.0);

        // The last to start by then of the statement's own acts, or failing those of any.
        let mut add = |it: &Difference, values: [Option<String>; 2]| {
            let own = (&it.fact.predicate, &it.fact.object, it.fact.negated);
            let place =
                by_statement.partition_point(|(other, act)| (*other, start(act)) <= (own, it.from));
            let nearest = [place.wrapping_sub(1), place]
                .into_iter()
                .filter_map(|place| by_statement.get(place));
            let any =
                || acts.get(acts.partition_point(|act| start(act) <= it.from).saturating_sub(1));
            let act = nearest.filter(|it| it.0 == own).map(|it| &it.1).next().or_else(any);
            log.extend(act.map(|act| (act.recorded.write, change(act, it, values))));
        };

        // By predicate and start. Several that start together stay changes of their own.
        let mut dropped = BTreeMap::<_, Vec<&Difference>>::new();
        for it in differences.iter().filter(|it| it.step == Step::Dropped) {
            dropped.entry((&it.fact.predicate, it.from)).or_default().push(it);
        }
        for it in differences {
            match it.step {
                Step::Believed => {
                    let has_rivals = || {
                        it.fact.negated
                            || self.ontology.predicate(&it.fact.predicate).cardinality()
                                != Cardinality::Many
                    };
                    let rivals =
                        dropped.get_mut(&(&it.fact.predicate, it.from)).filter(|_| has_rivals());
                    let displaced = rivals.and_then(|all| {
                        Some(all.remove(all.iter().position(|old| old.to <= it.to)?))
                    });
                    add(it, [displaced.map(|old| value(old.fact)), Some(value(it.fact))]);
                }
                Step::Confidence(old, new) => add(it, [old, new].map(|it| Some(it.to_string()))),
                Step::Contested(now) => add(it, [!now, now].map(|it| Some(it.to_string()))),
                Step::Dropped => {}
            }
        }
        dropped.into_values().flatten().for_each(|it| add(it, [Some(value(it.fact)), None]));
    }
}

fn start_of_last_write(acts: &[Act]) -> usize {
    acts.last()
        .map_or(0, |last| acts.partition_point(|act| act.recorded.write < last.recorded.write))
}

fn claims_before_last_write(acts: &[Act]) -> impl Iterator<Item = RecordedClaim> {
    let write = acts.last().map_or(0, |act| act.recorded.write);
    acts[..start_of_last_write(acts)].iter().filter(|act| !act.is_retraction).map(move |act| {
        let retraction = act.stored.retraction.clone().filter(|it| it.recorded.write < write);
        RecordedClaim { retraction, ..act.stored.clone() }
    })
}

fn value(fact: &Fact) -> String {
    [if fact.negated { "not " } else { "" }, fact.object.as_str()].concat()
}

fn change(act: &Act, difference: &Difference, values: [Option<String>; 2]) -> Change {
    let (Difference { fact, step, from, to }, claim) = (difference, &act.stored.claim);
    let field = match step {
        Step::Believed | Step::Dropped => "value",
        Step::Confidence(..) => "confidence",
        Step::Contested(_) => "contested",
    };
    let retraction = act.stored.retraction.as_ref().filter(|_| act.is_retraction);
    Change {
        predicate: Some(fact.predicate.as_str().to_owned()),
        object: (field != "value").then(|| value(fact)),
        valid_from: Time::bounded(*from),
        valid_to: Time::bounded(*to),
        cause: match (act.is_retraction, claim.confirmed) {
            (true, _) => ChangeCause::Retraction,
            (false, true) => ChangeCause::Confirmation,
            (false, false) => ChangeCause::Claim,
        },
        reason: retraction.and_then(|it| it.reason.clone()),
        ..Change::new(
            act.recorded,
            &fact.subject,
            field,
            values,
            (&claim.source, claim.event.as_ref()),
        )
    }
    .with_id()
}
