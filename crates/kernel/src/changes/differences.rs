//! How what is believed under one key differs between two moments of the ledger.

use lifeworld_core::{Fact, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Believed,
    Dropped,
    Confidence(f64, f64),
    /// Whether it is contested now.
    Contested(bool),
}

/// A step that holds over a longest interval.
pub(super) struct Difference<'a> {
    /// Any fact of the statement.
    pub fact: &'a Fact,
    pub step: Step,
    pub from: Time,
    pub to: Time,
}

/// Between two lists of believed facts, in the order of time.
pub(super) fn differences<'a>(before: &[&'a Fact], after: &[&'a Fact]) -> Vec<Difference<'a>> {
    let statement = |fact: &'a Fact| (&fact.predicate, &fact.object, fact.negated);
    let mut all = Vec::from_iter(
        before.iter().map(|&it| (it, false)).chain(after.iter().map(|&it| (it, true))),
    );
    all.sort_by_key(|&(fact, is_after)| (statement(fact), is_after, fact.valid_from));

    let (mut found, mut edges) = (Vec::<Difference>::with_capacity(all.len()), Vec::new());
    for facts in all.chunk_by(|a, b| statement(a.0) == statement(b.0)) {
        let sides: [&[_]; 2] = facts.split_at(facts.partition_point(|it| !it.1)).into();
        edges.clear();
        edges.extend(facts.iter().flat_map(|(fact, _)| [fact.valid_from, fact.valid_to]));
        edges.sort_unstable();
        edges.dedup();
        // The places of the statement's last step of belief, and of contest.
        let mut latest = [usize::MAX; 2];
        for (&from, &to) in edges.iter().zip(&edges[1..]) {
            let [old, new] = sides.map(|side| {
                side.get(side.partition_point(|it| it.0.valid_to <= from))
                    .map(|it| it.0)
                    .filter(|it| it.covers(from))
            });
            for step in steps(old, new) {
                let place = &mut latest[usize::from(matches!(step, Step::Contested(_)))];
                match found.get_mut(*place).filter(|it| it.step == step && it.to == from) {
                    Some(ongoing) => ongoing.to = to,
                    None => {
                        *place = found.len();
                        found.push(Difference { fact: facts[0].0, step, from, to });
                    }
                }
            }
        }
    }
    found.sort_by_key(|it| it.from);
    found
}

fn steps(old: Option<&Fact>, new: Option<&Fact>) -> impl Iterator<Item = Step> {
    let belief = match (old, new) {
        (None, Some(_)) => Some(Step::Believed),
        (Some(_), None) => Some(Step::Dropped),
        (Some(old), Some(new)) if old.confidence != new.confidence => {
            Some(Step::Confidence(old.confidence, new.confidence))
        }
        _ => None,
    };
    let contest = new.filter(|new| new.contested != old.is_some_and(|old| old.contested));
    belief.into_iter().chain(contest.map(|new| Step::Contested(new.contested)))
}
