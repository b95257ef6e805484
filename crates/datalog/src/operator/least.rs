//! The kernel of `subtract` with `least`: of each side's rows that are clear, only the first in order.
//!
//! Two rows a side decide when that changes: the one that is kept, which may come to be beaten, and
//! the highest of those before it, which may come clear. Only those are watched, so the cost follows
//! the output, however often the other rows are beaten and let back in.

use std::ops::Range;

use super::cover::{Sides, Timeline};
use super::groups::Item;

struct Side {
    /// Where its rows stand in order.
    places: Range<usize>,
    /// With the instant since which it has been.
    kept: Option<(usize, u64)>,
    waiting: Option<usize>,
}

/// Reports each longest part in which an item is kept. `order` has a distinct key for each row.
pub(super) fn sweep(
    group: &[Item],
    others: &[Item],
    order: &[u64],
    mut part: impl FnMut(&Item, u64, u64),
    goes_on: impl Fn() -> bool,
) {
    let mut in_order = Vec::from_iter(0..group.len());
    in_order.sort_unstable_by_key(|&index| (group[index].side, order[group[index].row]));
    // For each item, its place in order and the number of its side.
    let (mut homes, mut sides) = (vec![(0, 0); group.len()], Vec::<Side>::new());
    for run in in_order.chunk_by(|&a, &b| group[a].side == group[b].side) {
        let start = sides.last().map_or(0, |side| side.places.end);
        run.iter().zip(start..).for_each(|(&index, place)| homes[index] = (place, sides.len()));
        sides.push(Side { places: start..start + run.len(), kept: None, waiting: None });
    }

    let mut holding = Levels::new(group.len());
    // The kept rows are filed under their level's complement, so that the weakest is on top.
    let (mut rivals, mut kept, mut waiting) =
        (Sides::default(), Sides::default(), Sides::default());
    let (mut own, mut theirs) = (Timeline::new(group), Timeline::new(others));
    let mut changed = Vec::new();
    while let Some(own_change) = own.next_change().filter(|_| goes_on()) {
        let now = theirs.next_change().map_or(own_change, |change| change.min(own_change));
        rivals.follow(&mut theirs, now);
        while let Some((index, _)) = own.end(now) {
            holding.set(homes[index].0, None);
            changed.push(index);
        }
        while let Some((index, item)) = own.start(now) {
            holding.set(homes[index].0, Some((item.level, index)));
            changed.push(index);
        }

        let best = rivals.top(None).map(|index| &others[index]);
        let leading = best.map(|best| best.side);
        let second = rivals.top(leading).map(|index| &others[index]);
        let is_beaten =
            |&index: &usize| best.iter().chain(&second).any(|other| other.beats(&group[index]));
        let is_clear = |index: &usize| !is_beaten(index);
        while let Some(index) = (changed.pop())
            .or_else(|| kept.top(None).filter(is_beaten))
            .or_else(|| kept.top(leading).filter(is_beaten))
            .or_else(|| waiting.top(None).filter(is_clear))
            .or_else(|| waiting.top_of(leading?).filter(is_clear))
        {
            let (side, name) = (&mut sides[homes[index].1], group[index].side);
            let first = holding.first(&side.places, is_clear);
            if first != side.kept.map(|(old, _)| old) {
                if let Some((old, since)) = side.kept {
                    part(&group[old], since, now);
                    kept.remove(name, !group[old].level, old);
                }
                side.kept = first.map(|new| (new, now));
                first.into_iter().for_each(|new| kept.insert(name, !group[new].level, new));
            }
            side.waiting.into_iter().for_each(|old| waiting.remove(name, group[old].level, old));
            let end = first.map_or(side.places.end, |index| homes[index].0);
            side.waiting = holding.highest(&(side.places.start..end));
            side.waiting.into_iter().for_each(|new| waiting.insert(name, group[new].level, new));
        }
    }
}

/// A segment tree over places in order. Each node has the level and the index of its highest item.
struct Levels(Vec<Option<(u64, usize)>>);

impl Levels {
    fn new(places: usize) -> Self {
        Self(vec![None; 2 * places.next_power_of_two()])
    }

    fn leaves(&self) -> usize {
        self.0.len() / 2
    }

    fn set(&mut self, place: usize, item: Option<(u64, usize)>) {
        let mut node = self.leaves() + place;
        self.0[node] = item;
        while node > 1 {
            node /= 2;
            self.0[node] = self.0[2 * node].max(self.0[2 * node + 1]);
        }
    }

    /// The fewest nodes that cover `places`, from left to right.
    fn nodes(&self, places: &Range<usize>) -> impl Iterator<Item = usize> + use<> {
        let (mut start, end) = (self.leaves() + places.start, self.leaves() + places.end);
        std::iter::from_fn(move || {
            let height = (end - start).checked_ilog2()?.min(start.trailing_zeros());
            let node = start >> height;
            start += 1 << height;
            Some(node)
        })
    }

    fn highest(&self, places: &Range<usize>) -> Option<usize> {
        self.nodes(places).filter_map(|node| self.0[node]).max().map(|(_, index)| index)
    }

    /// `passes` must hold of any item of these places that is as high as one of which it holds.
    fn first(&self, places: &Range<usize>, passes: impl Fn(&usize) -> bool) -> Option<usize> {
        let has_one = |&node: &usize| self.0[node].is_some_and(|(_, index)| passes(&index));
        let mut node = self.nodes(places).find(has_one)?;
        while node < self.leaves() {
            node = if has_one(&(2 * node)) { 2 * node } else { 2 * node + 1 };
        }
        self.0[node].map(|(_, index)| index)
    }
}
