//! How each write changed beliefs, found by judging a key's claims as they stood before and after it.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Fact, Name, Recorded, RecordedClaim, Standing, Time};

use super::{Change, ChangeCause};
use crate::Result;
use crate::knowledge::keys::{Judge, Key, Keys, Statement, statement_of};

/// A change, after the number of the write that made it. That number is for ordering only: its gaps
/// would tell of hidden writes.
pub(crate) type Logged = (i64, Change);

/// Who wrote what, and whether it was the claim's retraction.
type Act<'a> = (&'a Recorded, &'a RecordedClaim, bool);

impl Keys<'_> {
    /// What the writes from `first_write` on changed under `keys`, in the order of the writes.
    pub fn changes(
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

impl Judge<'_> {
    /// What the writes from `first_write` on changed, from all the `claims` of some keys and the `facts`
    /// that they give. It is in the order of subjects, then of writes.
    ///
    /// It goes back one write at a time, so a key that was written once is not judged at all, and one
    /// that was written n times is judged n - 1 times. Names are merged as they are now.
    pub fn replay(
        &self,
        claims: &[RecordedClaim],
        facts: &[Fact],
        first_write: i64,
    ) -> Result<Vec<Logged>> {
        let mut histories = BTreeMap::<Key, History>::new();
        for stored in claims {
            let history = histories
                .entry(self.of(&stored.claim.subject, &stored.claim.predicate))
                .or_default();
            history.claims.push(stored);
            history.acts.push((&stored.recorded, stored, false));
            history.acts.extend(stored.retraction.as_ref().map(|it| (&it.recorded, stored, true)));
        }
        histories.values_mut().for_each(|history| history.acts.sort_by_key(|act| act.0.write));

        let (mut log, mut after) = (Vec::new(), self.believed_by_key(facts.iter().cloned()));
        loop {
            // Each round takes the acts of one write from every history, so the loop ends.
            histories.retain(|_, history| {
                history.acts.last().is_some_and(|act| act.0.write >= first_write)
            });
            if histories.is_empty() {
                break;
            }
            let earlier =
                Vec::from_iter(histories.values().flat_map(History::claims_before_last_write));
            let before = self.believed_by_key(if earlier.is_empty() {
                Vec::new()
            } else {
                self.judge(&earlier)?.facts
            });
            for (key, history) in &mut histories {
                let write = history.acts.last().map_or(0, |act| act.0.write);
                let acts =
                    history.acts.split_off(history.acts.partition_point(|act| act.0.write < write));
                let sides =
                    [&before, &after].map(|facts| facts.get(key).map_or(&[][..], Vec::as_slice));
                log.extend(
                    self.describe(differences(sides), &acts)
                        .into_iter()
                        .rev()
                        .map(|change| (write, change)),
                );
            }
            after = before;
        }
        log.reverse();
        log.sort_by(|a, b| (&a.1.subject, a.0).cmp(&(&b.1.subject, b.0)));
        Ok(log)
    }

    fn believed_by_key(&self, facts: impl IntoIterator<Item = Fact>) -> BTreeMap<Key, Vec<Fact>> {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for fact in facts.into_iter().filter(|fact| fact.standing == Standing::Believed) {
            by_key.entry(self.of(&fact.subject, &fact.predicate)).or_default().push(fact);
        }
        by_key
    }

    /// Pairs what one write made believed with what it displaced, and finds the claim behind each.
    fn describe(&self, differences: Vec<Difference>, acts: &[Act]) -> Vec<Change> {
        let mut acts = acts.to_vec();
        acts.sort_by_key(|(_, stored, _)| {
            (stored.claim.valid_from, stored.claim.observed_at, stored.id)
        });
        let mut own_acts = BTreeMap::<_, Vec<&Act>>::new();
        acts.iter()
            .for_each(|act| own_acts.entry(self.statement(&act.1.claim)).or_default().push(act));

        // By predicate and start. Several that start together stay rows of their own.
        let mut lost = BTreeMap::<_, Vec<&Difference>>::new();
        for it in differences.iter().filter(|it| it.after.is_none()) {
            lost.entry((&it.statement.1, it.from)).or_default().push(it);
        }
        let mut changes = Vec::new();
        let mut add =
            |it: &Difference, field: &str, object: Option<String>, old_value, new_value| {
                let all = || {
                    acts.get(
                        acts.partition_point(|act| act.1.claim.valid_from <= it.from)
                            .saturating_sub(1),
                    )
                };
                let own = own_acts.get(&it.statement).and_then(|own| {
                    own.get(
                        own.partition_point(|act| act.1.claim.valid_from <= it.from)
                            .saturating_sub(1),
                    )
                    .copied()
                });
                if let Some(&act) = own.or_else(all) {
                    let what = (it.statement.0.clone(), it.statement.1.clone(), field, object);
                    changes.push(change(act, what, [old_value, new_value], [it.from, it.to]));
                }
            };
        for it in &differences {
            let object = value(&it.statement);
            match (it.before, it.after) {
                (None, Some((_, contested))) => {
                    let displaced = lost
                        .get_mut(&(&it.statement.1, it.from))
                        .filter(|_| self.are_rivals_in(&it.statement));
                    let displaced = displaced.and_then(|all| {
                        Some(all.remove(all.iter().position(|old| old.to <= it.to)?))
                    });
                    add(
                        it,
                        "value",
                        None,
                        displaced.map(|old| value(&old.statement)),
                        Some(object.clone()),
                    );
                    if contested {
                        add(
                            it,
                            "contested",
                            Some(object),
                            Some("false".to_owned()),
                            Some("true".to_owned()),
                        );
                    }
                }
                (Some(old), Some(new)) => {
                    if old.0 != new.0 {
                        add(
                            it,
                            "confidence",
                            Some(object.clone()),
                            Some(old.0.to_string()),
                            Some(new.0.to_string()),
                        );
                    }
                    if old.1 != new.1 {
                        add(
                            it,
                            "contested",
                            Some(object),
                            Some(old.1.to_string()),
                            Some(new.1.to_string()),
                        );
                    }
                }
                (_, None) => {}
            }
        }
        for it in lost.into_values().flatten() {
            add(it, "value", None, Some(value(&it.statement)), None);
        }
        changes
    }

    /// Whether a new value of this statement's predicate can be what displaced an old one.
    fn are_rivals_in(&self, (_, predicate, _, negated): &Statement) -> bool {
        *negated
            || self.ontology.predicate(predicate).cardinality() != lifeworld_core::Cardinality::Many
    }
}

#[derive(Default)]
struct History<'a> {
    claims: Vec<&'a RecordedClaim>,
    /// In the order of their writes.
    acts: Vec<Act<'a>>,
}

impl History<'_> {
    fn claims_before_last_write(&self) -> impl Iterator<Item = RecordedClaim> {
        let write = self.acts.last().map_or(0, |act| act.0.write);
        self.claims.iter().filter(move |stored| stored.recorded.write < write).map(move |&stored| {
            let retraction = stored.retraction.clone().filter(|it| it.recorded.write < write);
            RecordedClaim { retraction, ..stored.clone() }
        })
    }
}

/// An interval in which a statement's confidence or contest differs. None is not believed.
struct Difference {
    statement: Statement,
    from: Time,
    to: Time,
    before: Option<(f64, bool)>,
    after: Option<(f64, bool)>,
}

/// Between two lists of believed facts, each in the order of time.
fn differences(sides: [&[Fact]; 2]) -> Vec<Difference> {
    let mut by_statement = BTreeMap::<_, [Vec<&Fact>; 2]>::new();
    for (side, facts) in sides.into_iter().enumerate() {
        facts
            .iter()
            .for_each(|fact| by_statement.entry(statement_of(fact)).or_default()[side].push(fact));
    }
    let mut found = Vec::<Difference>::new();
    for (statement, sides) in by_statement {
        let edges = sides.iter().flatten().flat_map(|fact| [fact.valid_from, fact.valid_to]);
        let edges = Vec::from_iter(BTreeSet::from_iter(edges));
        for (&from, &to) in edges.iter().zip(edges.iter().skip(1)) {
            let [before, after] = [&sides[0], &sides[1]].map(|facts| {
                let fact = facts.get(facts.partition_point(|fact| fact.valid_to <= from));
                fact.filter(|fact| fact.covers(from)).map(|fact| (fact.confidence, fact.contested))
            });
            // Coming or going is one change, however the confidence varied on the way.
            let is_alike = |last: &Difference| match (before, after) {
                (None, Some((_, contested))) => {
                    last.before.is_none() && last.after.is_some_and(|it| it.1 == contested)
                }
                (Some(_), None) => last.after.is_none(),
                _ => (last.before, last.after) == (before, after),
            };
            match found.last_mut() {
                _ if before == after => {}
                Some(last) if last.to == from && last.statement == statement && is_alike(last) => {
                    last.to = to
                }
                _ => {
                    found.push(Difference { statement: statement.clone(), from, to, before, after })
                }
            }
        }
    }
    found.sort_by_key(|it| it.from);
    found
}

fn value((_, _, object, negated): &Statement) -> String {
    format!("{}{object}", if *negated { "not " } else { "" })
}

fn change(
    (recorded, stored, is_retraction): Act,
    (subject, predicate, field, object): (Name, Name, &str, Option<String>),
    [old_value, new_value]: [Option<String>; 2],
    [from, to]: [Time; 2],
) -> Change {
    let claim = &stored.claim;
    Change {
        predicate: Some(predicate.to_string()),
        object,
        valid_from: from.bounded(),
        valid_to: to.bounded(),
        cause: match (is_retraction, claim.confirmed) {
            (true, _) => ChangeCause::Retraction,
            (false, true) => ChangeCause::Confirmation,
            (false, false) => ChangeCause::Claim,
        },
        reason: stored
            .retraction
            .as_ref()
            .filter(|_| is_retraction)
            .and_then(|it| it.reason.clone()),
        ..Change::new(
            recorded,
            &subject,
            field,
            [old_value, new_value],
            (&claim.source, claim.event.as_ref()),
        )
    }
    .with_id()
}
