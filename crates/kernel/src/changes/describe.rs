//! The differences that one write made under one key, as changes with their causes.

use std::collections::BTreeMap;

use lifeworld_core::{
    BeliefChange, ChangeCause, Fact, Name, Recorded, RecordedClaim, Shift, Signed, Standing,
};

use super::differences::{Difference, Step, differences};
use crate::Result;
use crate::keys::Judge;

/// The writing of a claim, or its retraction.
#[derive(Clone, Copy)]
pub(crate) struct Act<'a> {
    pub recorded: &'a Recorded,
    pub stored: &'a RecordedClaim,
    pub is_retraction: bool,
}

impl<'a> Act<'a> {
    pub fn of(stored: &'a RecordedClaim) -> impl Iterator<Item = Self> {
        let retraction = stored.retraction.as_ref().map(|it| (&it.recorded, true));
        let act = move |(recorded, is_retraction)| Self { recorded, stored, is_retraction };
        [(&stored.recorded, false)].into_iter().chain(retraction).map(act)
    }
}

/// What a write did that bears on a key.
pub(crate) enum Behind<'a, 'c> {
    Acts(&'a mut [Act<'c>]),
    /// It changed what claims are judged by.
    Setup(&'a Recorded, ChangeCause),
}

/// From the key's facts `before` the write to those `after` it, in the order of time.
pub(crate) fn describe<'f>(
    judge: &Judge,
    before: impl IntoIterator<Item = &'f Fact>,
    after: impl IntoIterator<Item = &'f Fact>,
    behind: Behind,
) -> Result<Vec<BeliefChange>> {
    let is_believed = |fact: &&Fact| fact.standing == Standing::Believed;
    let before = Vec::from_iter(before.into_iter().filter(is_believed));
    let differences = differences(&before, &Vec::from_iter(after.into_iter().filter(is_believed)));
    let shifts = shifts(judge, &differences)?;
    Ok(match behind {
        Behind::Acts(acts) => blame(judge, shifts, acts),
        Behind::Setup(recorded, cause) => {
            let source = Name::trusted(cause.as_str());
            let change = |(it, shift)| change(it, shift, recorded, cause, &source);
            shifts.into_iter().map(change).collect()
        }
    })
}

/// Pairs what came to be believed with what it displaced.
fn shifts<'d, 'f>(
    judge: &Judge,
    differences: &'d [Difference<'f>],
) -> Result<Vec<(&'d Difference<'f>, Shift)>> {
    // By predicate and start. Several that start together stay changes of their own.
    let mut dropped = BTreeMap::<_, Vec<&Difference>>::new();
    for it in differences.iter().filter(|it| it.step == Step::Dropped) {
        dropped.entry((&it.fact.predicate, it.from)).or_default().push(it);
    }
    let mut shifts = Vec::with_capacity(differences.len());
    for it in differences {
        let shift = match it.step {
            Step::Believed => {
                let others = match dropped.get_mut(&(&it.fact.predicate, it.from)) {
                    Some(all) if it.fact.negated => Some(all),
                    Some(all) => judge.single_valued()?.contains(&it.fact.predicate).then_some(all),
                    None => None,
                };
                let displaced = others
                    .and_then(|all| Some(all.remove(all.iter().position(|old| old.to <= it.to)?)));
                Shift::Value(displaced.map(signed), Some(signed(it)))
            }
            Step::Confidence(old, new) => Shift::Confidence(signed(it), old, new),
            Step::Contested(now) => Shift::Contested(signed(it), now),
            Step::Dropped => continue,
        };
        shifts.push((it, shift));
    }
    let ended = dropped.into_values().flatten();
    shifts.extend(ended.map(|it| (it, Shift::Value(Some(signed(it)), None))));
    Ok(shifts)
}

/// Each goes to the last to start by then of its statement's own acts, or failing those of any.
fn blame<'c>(
    judge: &Judge,
    shifts: Vec<(&Difference, Shift)>,
    acts: &mut [Act<'c>],
) -> Vec<BeliefChange> {
    let start = |act: &Act| act.stored.claim.valid_from;
    acts.sort_unstable_by_key(|act| {
        (start(act), act.stored.claim.observed_at, act.stored.id, act.is_retraction)
    });
    let statement = |act: &Act<'c>| {
        let claim = &act.stored.claim;
        (judge.object(&claim.predicate, &claim.object), &claim.predicate, claim.negated)
    };
    let mut by_statement = Vec::from_iter(acts.iter().map(|act| (statement(act), *act)));
    by_statement.sort_by_key(|it| it.0);

    let blamed = |(it, shift): (&Difference, Shift)| {
        let own = (&it.fact.object, &it.fact.predicate, it.fact.negated);
        let place =
            by_statement.partition_point(|(other, act)| (*other, start(act)) <= (own, it.from));
        let nearest =
            [place.wrapping_sub(1), place].into_iter().filter_map(|place| by_statement.get(place));
        // Of what the key was lent, only the claims of this statement's other party bear on it.
        let bears = |act: &&Act| {
            let claim = &act.stored.claim;
            !claim.is_lent() || judge.name(&Name::trusted(claim.own_names()[0])) == it.fact.object
        };
        let any = || {
            let (begun, later) = acts.split_at(acts.partition_point(|act| start(act) <= it.from));
            begun.iter().rev().chain(later).find(bears).or(acts.first())
        };
        let act = nearest.filter(|it| it.0 == own).map(|it| &it.1).next().or_else(any)?;

        let claim = &act.stored.claim;
        let retraction = act.stored.retraction.as_ref().filter(|_| act.is_retraction);
        let cause = match (act.is_retraction, claim.confirmed) {
            (true, _) => ChangeCause::Retraction,
            (false, true) => ChangeCause::Confirmation,
            (false, false) => ChangeCause::Claim,
        };
        Some(BeliefChange {
            event: claim.event.clone(),
            reason: retraction.and_then(|it| it.reason.clone()),
            ..change(it, shift, act.recorded, cause, &claim.source)
        })
    };
    shifts.into_iter().filter_map(blamed).collect()
}

fn signed(difference: &Difference) -> Signed {
    (difference.fact.object.clone(), difference.fact.negated)
}

fn change(
    difference: &Difference,
    shift: Shift,
    recorded: &Recorded,
    cause: ChangeCause,
    source: &Name,
) -> BeliefChange {
    BeliefChange {
        recorded: recorded.clone(),
        subject: difference.fact.subject.clone(),
        predicate: difference.fact.predicate.clone(),
        shift,
        valid_from: difference.from,
        valid_to: difference.to,
        cause,
        source: source.clone(),
        event: None,
        reason: None,
    }
}
