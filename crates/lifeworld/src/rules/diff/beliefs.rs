//! The facts and conflicts that a change would bring and take away.

use std::collections::BTreeMap;

use lifeworld_core::{Beliefs, Fact, Name, Order as _, Standing, Time, Zone};
use lifeworld_kernel::Request;
use lifeworld_kernel::view::View;

use super::report::{RuleEffect, Tally};
use crate::{Result, Statement, WhyFact, World};

/// Subject, predicate, object and whether it is denied.
type Key = (Name, Name, Name, bool);

/// A stretch of time over which something is said of a statement, and how surely.
#[derive(Clone, Copy, PartialEq)]
struct Stretch {
    from: Time,
    to: Time,
    confidence: f64,
}

type Timelines = BTreeMap<Key, Vec<Stretch>>;

/// Over this stretch, a statement's confidence before the change and after it.
struct Shift {
    key: Key,
    from: Time,
    to: Time,
    confidences: [Option<f64>; 2],
}

/// The second view has `change` in force.
pub(super) fn compare(
    world: &World,
    change: &Request,
    views: [&View; 2],
    tally: &mut Tally,
) -> Result<()> {
    if views[0].setup.belief_digest()? == views[1].setup.belief_digest()? {
        return Ok(());
    }
    let (before, after) = (views[0].beliefs(None, None)?, views[1].beliefs(None, None)?);
    let describe = |_, shift: Shift| {
        Ok((shift.text(&views[1].setup.zone), reason(world, change, views[1], &after, &shift)?))
    };
    tally.add(("facts", "facts"), shifts([&before, &after].map(believed)), describe)?;
    tally.add(("conflicts", "conflicts"), shifts([&before, &after].map(contested)), describe)
}

fn key(fact: &Fact) -> Key {
    (fact.subject.clone(), fact.predicate.clone(), fact.object.clone(), fact.negated)
}

fn believed(beliefs: &Beliefs) -> Timelines {
    timelines(beliefs, |fact| (fact.standing == Standing::Believed).then_some(fact.confidence))
}

fn contested(beliefs: &Beliefs) -> Timelines {
    timelines(beliefs, |fact| {
        (fact.standing == Standing::Believed && fact.contested).then_some(1.0)
    })
}

fn timelines(beliefs: &Beliefs, confidence: fn(&Fact) -> Option<f64>) -> Timelines {
    let mut all = Timelines::new();
    for fact in &beliefs.facts {
        if let Some(confidence) = confidence(fact) {
            let stretch = Stretch { from: fact.valid_from, to: fact.valid_to, confidence };
            all.entry(key(fact)).or_default().push(stretch);
        }
    }
    all.values_mut().for_each(|stretches| stretches.order_by_key(|it| it.from));
    all
}

/// Only the time that differs counts, so a fact that would last longer comes for the time it gains.
fn shifts([before, after]: [Timelines; 2]) -> Vec<(RuleEffect, Shift)> {
    let mut keys = Vec::from_iter(before.keys().chain(after.keys()));
    keys.retain(|key| before.get(key) != after.get(key));
    keys.order();
    keys.dedup();
    let mut found: Vec<(RuleEffect, Shift)> = Vec::new();
    for key in keys {
        let sides = [&before, &after].map(|side| side.get(key).map_or(&[][..], Vec::as_slice));
        let mut edges = Vec::from_iter(sides.into_iter().flatten().flat_map(|it| [it.from, it.to]));
        edges.order();
        edges.dedup();
        for (&from, &to) in edges.iter().zip(&edges[1..]) {
            let confidences = sides.map(|side| {
                let last = side[..side.partition_point(|it| it.from <= from)].last();
                last.filter(|it| from < it.to).map(|it| it.confidence)
            });
            let effect = match confidences {
                [old, new] if old == new => continue,
                [None, _] => RuleEffect::Comes,
                [_, None] => RuleEffect::Goes,
                _ => RuleEffect::Changes,
            };
            let goes_on = |it: &Shift| {
                (&it.key, it.to) == (key, from)
                    && (effect != RuleEffect::Changes || it.confidences == confidences)
            };
            match found.last_mut() {
                Some((same, last)) if *same == effect && goes_on(last) => last.to = to,
                _ => found.push((effect, Shift { key: key.clone(), from, to, confidences })),
            }
        }
    }
    found
}

impl Shift {
    fn text(&self, zone: &Zone) -> String {
        let (subject, predicate, object, negated) = &self.key;
        let mut text =
            Statement::new(&**subject, &**predicate, &**object).negated(*negated).to_string();
        for (word, time) in [("from", self.from), ("until", self.to)] {
            text.extend(time.bounded().map(|time| format!(" {word} {}", zone.describe(time))));
        }
        if let [Some(old), Some(new)] = self.confidences {
            text += &format!(", confidence {old} to {new}");
        }
        text
    }
}

/// What `why` would say of the statement in that stretch, once the change is made.
fn reason(
    world: &World,
    change: &Request,
    view: &View,
    after: &Beliefs,
    shift: &Shift,
) -> Result<String> {
    let at = view.now.clamp(shift.from, shift.to.plus(-1).max(shift.from));
    let facts =
        after.facts.iter().filter(|fact| fact.subject == shift.key.0 && key(fact) == shift.key);
    let Some(fact) = facts.max_by_key(|fact| (fact.covers(at), fact.valid_from <= at)) else {
        return Ok("No claim would count for it under these names.".to_owned());
    };
    let mut question = match fact.negated {
        true => WhyFact::id(fact.id().hex()),
        false => WhyFact::statement(&*fact.subject, &*fact.predicate, &*fact.object),
    };
    (question.at, question.known_at) =
        (Some(at.to_string()), view.known_at.map(|it| it.to_string()));
    Ok(format!("With the change: {}", world.why_fact_for(change.clone(), &question)?.summary))
}
