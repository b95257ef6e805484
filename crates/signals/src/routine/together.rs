//! How often two of a person's habits come one after the other.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::Name;

use super::days::{DAY_MINUTES, part_of_day};
use super::slots::centre;
use super::track::Track;
use crate::stats::rounded;

/// Starts with more than so many others between them are not together.
const MOST_BETWEEN: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Pairing {
    pub subject: Name,
    /// `morning`, `daytime` or `evening`.
    pub part: &'static str,
    pub first: Name,
    pub then: Name,
    /// On how many days `then` started soon after `first`.
    pub days: usize,
    /// That, as a share of the days of the rarer one.
    pub share: f64,
}

pub(super) fn pairings(tracks: &[Track], near: f64) -> Vec<Pairing> {
    // What recurs all day long is near everything.
    let slots = tracks
        .iter()
        .filter(|track| !track.is_by_date)
        .flat_map(|track| track.slots.iter().map(move |slot| (track, slot)));
    let slots: Vec<_> = slots
        .map(|(track, slot)| (track.entries[0], slot, slot.chunk_by(|a, b| a.day == b.day).count()))
        .filter(|(_, slot, days)| 2 * slot.len() <= 3 * days && *days >= super::FEWEST_DAYS)
        .collect();
    let mut starts = Vec::new();
    for (index, (_, slot, _)) in slots.iter().enumerate() {
        starts
            .extend(slot.iter().map(|it| (it.day as f64 * DAY_MINUTES + it.minute, index, it.day)));
    }
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut shared: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (index, &(minute, first, day)) in starts.iter().enumerate() {
        let soon = starts[index + 1..].iter().take(MOST_BETWEEN);
        for &(_, then, _) in soon.take_while(|next| next.0 - minute <= near) {
            if slots[first].0.activity != slots[then].0.activity {
                shared.entry((first.min(then), first.max(then))).or_default().insert(day);
            }
        }
    }
    let centres: Vec<f64> = slots.iter().map(|slot| centre(slot.1)).collect();
    let pairing = |((a, b), days): ((usize, usize), BTreeSet<_>)| {
        let is_in_order = (centres[b] - centres[a]).rem_euclid(DAY_MINUTES) < DAY_MINUTES / 2.0;
        let (first, then) = if is_in_order { (a, b) } else { (b, a) };
        Pairing {
            subject: slots[first].0.subject.clone(),
            part: part_of_day(centres[first]),
            first: slots[first].0.activity.clone(),
            then: slots[then].0.activity.clone(),
            days: days.len(),
            share: rounded((days.len() as f64 / slots[a].2.min(slots[b].2) as f64).min(1.0), 2),
        }
    };
    shared.into_iter().map(pairing).collect()
}
