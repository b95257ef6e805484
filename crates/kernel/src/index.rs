//! Indexes of entries: a topic gives entries labels, and later reads those under one label.
//!
//! An index holds every entry, whoever may see it, and the mask is applied as it is read. Each write
//! brings the indexes up to date. A read never writes, so where one is out of date, as after an
//! upgrade, the view labels the entries itself.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use lifeworld_core::{Digest, EntryKind, RecordedEntry, Time};
use lifeworld_storage::EntryFilter;

use crate::setup::Setup;
use crate::view::{View, decode};
use crate::{ErrorKind, Result};

/// Says, in one read, that every index is current.
const ALL_INDEXED: &str = "entries_indexed";
const ENTRIES_A_BATCH: usize = 4096;

pub const ALL_TIME: RangeInclusive<Time> = Time::BEGINNING..=Time::FOREVER;

/// Each label with the place of its entry in the batch.
pub type Labels = Vec<(usize, String)>;

/// A label, with its entry's date and number.
type Label = (String, Time, i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

pub struct Index {
    pub name: &'static str,
    pub kinds: &'static [&'static str],
    /// An entry may have any number of labels. They must not depend on other entries.
    pub labels: fn(&Setup, &[RecordedEntry]) -> Result<Labels>,
    /// Changes whenever the same entries might get other labels.
    pub depends_on: fn(&Setup) -> Result<Digest>,
}

impl Index {
    /// For labels that depend on the entry alone.
    pub const fn of(
        name: &'static str,
        kinds: &'static [&'static str],
        labels: fn(&Setup, &[RecordedEntry]) -> Result<Labels>,
    ) -> Self {
        Self { name, kinds, labels, depends_on: |_| Ok(Digest::default()) }
    }

    fn digest(&self, setup: &Setup) -> Result<String> {
        Ok((self.depends_on)(setup)?.text(env!("CARGO_PKG_VERSION")).hex())
    }

    /// The last entry that the stored index has seen, unless it came from another setup.
    fn reach(&self, view: &View) -> Result<Option<i64>> {
        let (noted, digest) =
            (view.unmasked_ledger().meta(&self.note())?, self.digest(&view.setup)?);
        Ok(noted.and_then(|it| it.strip_prefix(&digest)?.trim().parse().ok()))
    }

    fn note(&self) -> String {
        format!("{ALL_INDEXED}:{}", self.name)
    }

    /// Labels the entries after the one numbered `after`, a batch at a time.
    fn label(
        &self,
        view: &View,
        after: i64,
        mut take: impl FnMut(Vec<Label>) -> Result<()>,
    ) -> Result<()> {
        let mut batch = Vec::new();
        let mut flush = |batch: Vec<RecordedEntry>| {
            let label = |(place, text): (usize, String)| {
                let RecordedEntry { sequence, entry, .. } = &batch[place];
                (text, entry.envelope.at.unwrap_or(Time::BEGINNING), *sequence)
            };
            take((self.labels)(&view.setup, &batch)?.into_iter().map(label).collect())
        };
        for kind in self.kinds {
            let filter = match after {
                0 => EntryFilter::Kind(kind),
                sequence => EntryFilter::After { kind, sequence },
            };
            view.unmasked_ledger().for_each_entry(filter, |stored| {
                batch.push(stored);
                if batch.len() < ENTRIES_A_BATCH {
                    Ok(())
                } else {
                    flush(std::mem::take(&mut batch))
                }
            })?;
        }
        if batch.is_empty() { Ok(()) } else { flush(batch) }
    }
}

/// For labels that depend on the ontology.
pub fn on_ontology(setup: &Setup) -> Result<Digest> {
    Ok(Digest::default().text(&setup.hashes()?[1]))
}

/// The labels of each entry of a batch, read as its own type.
pub fn label_each<T: EntryKind, L: IntoIterator<Item = String>>(
    entries: &[RecordedEntry],
    labels: impl Fn(T) -> L,
) -> Result<Labels> {
    let mut all = Labels::new();
    for (place, stored) in entries.iter().enumerate().filter(|(_, it)| it.entry.kind == T::KIND) {
        // `doctor` reports a damaged entry. It must not stop every write.
        all.extend(stored.entry.read().into_iter().flat_map(&labels).map(|it| (place, it)));
    }
    Ok(all)
}

fn all_indexed(view: &View) -> Result<String> {
    let digest = view.setup.digest()?.text(env!("CARGO_PKG_VERSION"));
    let digest = view.setup.topics.indexes().fold(digest, |digest, it| digest.text(it.name));
    Ok(digest.number(view.unmasked_ledger().last_entry()?).hex())
}

/// Only inside a write.
pub(crate) fn refresh(view: &View) -> Result<()> {
    let (ledger, current) = (view.unmasked_ledger(), all_indexed(view)?);
    if ledger.meta(ALL_INDEXED)?.as_ref() == Some(&current) {
        return Ok(());
    }
    ledger.count_facts_from(view.now)?;
    let (last, mut is_whole) = (ledger.last_entry()?, true);
    for index in view.setup.topics.indexes() {
        let reach = index.reach(view)?;
        if reach.is_none() {
            ledger.clear_index(index.name)?;
        }
        let store = |labels: Vec<Label>| Ok(ledger.insert_labels(index.name, labels)?);
        let note = match index.label(view, reach.unwrap_or(0), store) {
            Ok(()) => format!("{} {last}", index.digest(&view.setup)?),
            // A user's rule that fails is reported to whoever asks what it derives.
            Err(error) if error.kind() == ErrorKind::Rules => String::new(),
            Err(error) => return Err(error),
        };
        is_whole &= !note.is_empty();
        ledger.set_meta(&index.note(), &note)?;
    }
    Ok(ledger.set_meta(ALL_INDEXED, if is_whole { &current } else { "" })?)
}

/// What a view labelled itself, by index. None where the stored index is current.
#[derive(Default)]
struct Unstored(RefCell<BTreeMap<&'static str, Option<Rc<Labelled>>>>);

type Labelled = BTreeMap<String, BTreeSet<(Time, i64)>>;

impl View<'_> {
    /// Visits the entries under `label` that are dated `during`, in the order of their dates and
    /// then of arrival, until `visit` returns false.
    pub fn for_each_labelled(
        &self,
        index: &Index,
        label: &str,
        during: RangeInclusive<Time>,
        order: Order,
        mut visit: impl FnMut(RecordedEntry) -> Result<bool>,
    ) -> Result<()> {
        let visit = |stored| if self.shows_entry(&stored)? { visit(stored) } else { Ok(true) };
        self.for_each_labelled_unmasked(index, label, during, order, visit)
    }

    /// The entries of one kind under `label`, oldest first.
    pub fn labelled<T: EntryKind>(
        &self,
        index: &Index,
        label: &str,
    ) -> Result<Vec<RecordedEntry<T>>> {
        let mut all = Vec::new();
        self.for_each_labelled(index, label, ALL_TIME, Order::OldestFirst, |stored| {
            if stored.entry.kind == T::KIND {
                all.push(decode(stored)?);
            }
            Ok(true)
        })?;
        Ok(all)
    }

    /// Past the mask: only for finding out what is hidden.
    pub fn for_each_labelled_unmasked(
        &self,
        index: &Index,
        label: &str,
        during: RangeInclusive<Time>,
        order: Order,
        mut visit: impl FnMut(RecordedEntry) -> Result<bool>,
    ) -> Result<()> {
        self.visit_labelled(index, label, during, order, &mut visit)
    }

    fn visit_labelled(
        &self,
        index: &Index,
        label: &str,
        during: RangeInclusive<Time>,
        order: Order,
        mut visit: &mut dyn FnMut(RecordedEntry) -> Result<bool>,
    ) -> Result<()> {
        let (ledger, newest_first) = (self.unmasked_ledger(), order == Order::NewestFirst);
        let Some(labelled) = self.unstored_index(index)? else {
            return ledger.for_each_labelled(index.name, label, during, newest_first, visit);
        };
        let all = labelled.get(label).into_iter().flatten();
        let mut found = Vec::from_iter(all.filter(|it| during.contains(&it.0)));
        if newest_first {
            found.reverse();
        }
        for &(_, sequence) in found {
            if !ledger.entry(sequence)?.map_or(Ok(true), &mut visit)? {
                break;
            }
        }
        Ok(())
    }

    /// The labels that start with `prefix`, in order. Those of hidden entries are among them, so
    /// a label only says where to look.
    pub fn labels(&self, index: &Index, prefix: &str) -> Result<Vec<String>> {
        Ok(match self.unstored_index(index)? {
            Some(labelled) => {
                labelled.keys().filter(|it| it.starts_with(prefix)).cloned().collect()
            }
            None => self.unmasked_ledger().labels(index.name, prefix)?,
        })
    }

    fn unstored_index(&self, index: &Index) -> Result<Option<Rc<Labelled>>> {
        let (ledger, known) = (self.unmasked_ledger(), self.once(|| Ok(Unstored::default()))?);
        if let Some(known) = known.0.borrow().get(index.name) {
            return Ok(known.clone());
        }
        let is_current = ledger.meta(ALL_INDEXED)? == Some(all_indexed(self)?)
            || index.reach(self)? == Some(ledger.last_entry()?);
        let mut labelled = (!is_current || self.ignores_stored()).then(Labelled::new);
        if let Some(labelled) = &mut labelled {
            index.label(self, 0, |labels| {
                for (text, at, sequence) in labels {
                    labelled.entry(text).or_default().insert((at, sequence));
                }
                Ok(())
            })?;
        }
        Ok(known.0.borrow_mut().entry(index.name).or_insert(labelled.map(Rc::new)).clone())
    }
}
