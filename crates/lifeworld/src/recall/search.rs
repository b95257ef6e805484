//! Gathering the items that may answer a question.
//!
//! Each look-up goes from the newest item back, and stops after a fixed number that the role may see.
//! So its cost does not grow with the world, and nothing that it counts depends on a hidden row.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use lifeworld_core::Time;
use lifeworld_kernel::view::View;
use lifeworld_storage::Shelf;

use super::item::{Item, Terms};
use super::question::Question;
use crate::Result;

/// A concept that is in this many items of a shelf is common, and no more of them are read.
const MOST_A_CONCEPT: usize = 150;
/// For every other look-up.
pub const MOST_A_LOOKUP: usize = 40;
/// Of the common concepts, this many are looked up in pairs.
const MOST_PAIRED: usize = 5;

pub const ALL_TIME: Range<Time> = Time::BEGINNING..Time::FOREVER;
const SHELVES: [Shelf; 2] = [Shelf::Statements, Shelf::Moments];

pub struct Found {
    pub item: Item,
    pub terms: Terms,
}

/// Narrows what a view may see further.
pub type Admits<'a> = &'a dyn Fn(&Item) -> Result<bool>;

pub struct Search<'a> {
    pub view: &'a View<'a>,
    /// Nothing outside it is wanted.
    pub during: Range<Time>,
    admits: Admits<'a>,
    /// How many items are read for one concept.
    most: usize,
    /// By id. None for what is hidden.
    items: BTreeMap<i64, Option<Found>>,
}

impl<'a> Search<'a> {
    pub fn new(view: &'a View<'a>, during: Range<Time>, admits: Admits<'a>) -> Self {
        Self { view, during, admits, most: MOST_A_CONCEPT, items: BTreeMap::new() }
    }

    /// So that a long list of results does not end where the usual look-ups do.
    pub fn make_room_for(&mut self, results: usize) {
        self.most = self.most.max(results.saturating_add(1));
    }

    pub fn found(&self) -> impl Iterator<Item = (i64, &Found)> {
        self.items.iter().filter_map(|(id, found)| Some((*id, found.as_ref()?)))
    }

    pub fn get(&self, id: i64) -> Option<&Found> {
        self.items.get(&id)?.as_ref()
    }

    pub fn load(&mut self, id: i64) -> Result<Option<&Found>> {
        if !self.items.contains_key(&id) {
            let source = self.view.unmasked_ledger().text_source(id)?;
            let item = source.map(|it| Item::load(self.view, &it)).transpose()?.flatten();
            let found = match item {
                Some(item) if (self.admits)(&item)? => {
                    item.terms(&self.view.setup.ontology).map(|terms| Found { item, terms })
                }
                _ => None,
            };
            self.items.insert(id, found);
        }
        Ok(self.get(id))
    }

    /// The ids of a shelf that are wanted. A statement may have begun at any earlier time.
    pub fn ids(&self, shelf: Shelf) -> RangeInclusive<i64> {
        let start = if shelf == Shelf::Moments { self.during.start } else { Time::BEGINNING };
        shelf.ids(start..self.during.end)
    }

    /// The newest `most` items within `ids` that match `expression`, or that are there at all.
    pub fn look_up(
        &mut self,
        expression: Option<&str>,
        ids: RangeInclusive<i64>,
        most: usize,
    ) -> Result<Vec<i64>> {
        let (ledger, mut shown) = (self.view.unmasked_ledger(), Vec::new());
        let visit = |id| {
            shown.extend(self.load(id)?.map(|_| id));
            Result::<_>::Ok(shown.len() < most)
        };
        match expression {
            Some(expression) => ledger.for_each_text_match(expression, ids, visit)?,
            None => ledger.for_each_text_item(ids, true, visit)?,
        }
        Ok(shown)
    }

    /// Returns for each concept how many items were seen to have it.
    pub fn gather(&mut self, question: &Question) -> Result<Vec<usize>> {
        let mut counts = vec![0; question.concepts.len()];
        for shelf in SHELVES {
            let (ids, mut common) = (self.ids(shelf), Vec::new());
            for (concept, count) in question.concepts.iter().zip(&mut counts) {
                let seen = self.look_up(Some(&concept.expression()), ids.clone(), self.most)?;
                *count += seen.len().min(MOST_A_CONCEPT);
                let hints = concept.hint_expression(0.0).filter(|_| shelf == Shelf::Statements);
                let hinted = hints.map(|it| self.look_up(Some(&it), ids.clone(), MOST_A_LOOKUP));
                let hinted = hinted.transpose()?.map_or(0, |it| it.len());
                if seen.len() >= MOST_A_CONCEPT || hinted == MOST_A_LOOKUP {
                    common.push(concept.wide_expression());
                } else if let Some(kin) = concept.kin_expression() {
                    self.look_up(Some(&kin), ids.clone(), seen.len() + MOST_A_LOOKUP)?;
                }
            }
            // An older item with a common concept may still be the best, if it has several.
            let paired = &common[..common.len().min(MOST_PAIRED)];
            let pairs = (0..paired.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
            let pairs = pairs.map(|(a, b)| format!("{} AND {}", paired[a], paired[b]));
            for together in pairs.chain((common.len() > 2).then(|| common.join(" AND "))) {
                self.look_up(Some(&together), ids.clone(), MOST_A_LOOKUP)?;
            }
            // Or if it is from the time that was asked about.
            let whole = (question.concepts.is_empty()).then(|| self.during.clone());
            if let Some(period) = question.period.clone().or(whole.filter(|it| *it != ALL_TIME)) {
                let then = shelf.ids(period.start..period.end);
                let then = *then.start().max(ids.start())..=*then.end().min(ids.end());
                self.look_up(None, then.clone(), MOST_A_LOOKUP)?;
                let by_then =
                    if shelf == Shelf::Moments { then } else { *ids.start()..=*then.end() };
                for expression in common
                    .iter()
                    .chain([&common.join(" AND ")].into_iter().filter(|_| common.len() > 1))
                {
                    self.look_up(Some(expression), by_then.clone(), MOST_A_LOOKUP)?;
                }
            }
        }
        Ok(counts)
    }

    /// The `most` moments before or after `id` that are from its channel and within `gap` of it,
    /// the nearest first.
    pub fn beside(&mut self, id: i64, before: bool, most: usize, gap: i64) -> Result<Vec<i64>> {
        /// Where other channels are busy, this many of their moments are passed over.
        const MOST_PASSED: usize = 8;
        let Some(Found { item, .. }) = self.get(id) else { return Ok(Vec::new()) };
        let (channel, at) = (item.channel().cloned(), item.place().1);
        let near = at.plus(-gap).max(self.during.start)..at.plus(gap).min(self.during.end);
        let near = Shelf::Moments.ids(near);
        let ids = if before { *near.start()..=id - 1 } else { id + 1..=*near.end() };
        let (mut beside, mut passed) = (Vec::new(), 0);
        self.view.unmasked_ledger().for_each_text_item(ids, before, |other| {
            match self.load(other)? {
                Some(found) if found.item.channel() == channel.as_ref() => beside.push(other),
                Some(_) => passed += 1,
                None => {}
            }
            Result::<_>::Ok(beside.len() < most && passed < MOST_PASSED)
        })?;
        Ok(beside)
    }
}
