//! How far each name is from the seeds.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use datafrog::{Iteration, Relation};
use lifeworld_core::{Fact, Name, Order as _};
use lifeworld_kernel::view::View;

use crate::Result;

/// With more names than this, one pass over the world beats looking up each.
pub(super) const MOST_LOOKED_UP: usize = 256;

/// At least the edges among the names within `radius` of the seeds, in order. None if it is better to
/// read all.
pub(super) fn facts_near(
    view: &View,
    seeds: &BTreeSet<Name>,
    radius: usize,
    is_edge: impl Fn(&Fact) -> bool,
) -> Result<Option<Vec<Fact>>> {
    let (mut reached, mut newest, mut facts) = (seeds.clone(), seeds.clone(), Vec::new());
    for distance in 0..=radius {
        if reached.len() > MOST_LOOKED_UP || view.shared_beliefs()?.is_none() {
            return Ok(None);
        }
        for name in std::mem::take(&mut newest) {
            let mut own = view.beliefs(Some(&name), None)?.facts;
            if distance < radius {
                own.extend(view.facts_naming(&name)?);
            }
            for fact in own.into_iter().filter(&is_edge) {
                let ends = [fact.subject.clone(), fact.object.clone()];
                newest.extend(
                    ends.into_iter().filter(|it| distance < radius && reached.insert(it.clone())),
                );
                facts.push(fact);
            }
        }
        if newest.is_empty() {
            break;
        }
    }
    facts.order_by(|a, b| a.sort_key().cmp(&b.sort_key()));
    facts.dedup();
    Ok(Some(facts))
}

/// The names within `radius` edges, in either direction. Nothing is reached through the object of a
/// fact that `has_value`, unless that object is a seed.
pub(super) fn distances(
    facts: &[Fact],
    seeds: &BTreeSet<Name>,
    radius: usize,
    has_value: impl Fn(&Fact) -> bool,
) -> BTreeMap<Name, usize> {
    let (mut numbers, mut names) = (HashMap::new(), Vec::new());
    let mut number = |name: &Name| {
        *numbers.entry(name.clone()).or_insert_with(|| {
            names.push(name.clone());
            names.len() - 1
        })
    };
    // A step says whether one may go on from where it arrives.
    let mut steps = Vec::with_capacity(2 * facts.len());
    for fact in facts {
        let (subject, object, goes_on) =
            (number(&fact.subject), number(&fact.object), !has_value(fact));
        steps.push(((subject, true), (object, goes_on)));
        steps.extend(
            (goes_on || seeds.contains(&fact.object)).then_some(((object, true), (subject, true))),
        );
    }
    let steps = Relation::from_vec(steps);

    let mut iteration = Iteration::new();
    let reached = iteration.variable::<((usize, bool), ())>("reached");
    reached.extend(seeds.iter().map(|seed| ((number(seed), true), ())));
    // Each round's new tuples are one edge further out, so a name's first round is its distance.
    let mut distances = BTreeMap::new();
    for distance in (0..=radius).take_while(|_| iteration.changed()) {
        for &((node, _), ()) in reached.recent.borrow().iter() {
            distances.entry(names[node].clone()).or_insert(distance);
        }
        reached.from_join(&reached, &steps, |_, (), &next| (next, ()));
    }
    distances
}
