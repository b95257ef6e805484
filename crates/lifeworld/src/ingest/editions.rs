//! Revising and retracting observations and activities. `lifeworld_core::standing` reads the result.

use std::collections::{BTreeMap, HashMap};

use lifeworld_core::{Edition, Entry, RecordedEntry, Revisable, Slot, Time, standing};
use lifeworld_kernel::view::decode;
use lifeworld_kernel::write::Writer;

use super::corrections::{Place, Tally};
use crate::{Error, Result};

/// The rows of one kind that wait for the end of an ingest, since all its rows of a slot count together.
pub(super) struct Waiting<T> {
    slots: BTreeMap<Slot, Vec<(Place, T)>>,
    /// Whether an earlier write said anything of a key at a time.
    is_known: HashMap<(String, Time), bool>,
}

impl<T> Default for Waiting<T> {
    fn default() -> Self {
        Self { slots: BTreeMap::new(), is_known: HashMap::new() }
    }
}

/// Bounds the memory of the lookups that are remembered.
const MOMENTS_REMEMBERED: usize = 1 << 16;

impl<T: Revisable> Waiting<T> {
    /// False if `entry` corrects nothing, and can be stored as it is.
    pub fn take(&mut self, writer: &Writer, place: &Place, entry: &Entry) -> Result<bool> {
        let (key, at) = (&entry.envelope.key, entry.envelope.at.unwrap_or(Time::BEGINNING));
        if self.is_known.len() == MOMENTS_REMEMBERED {
            self.is_known.clear();
        }
        let is_known = match self.is_known.get(&(key.clone(), at)) {
            _ if writer.recorded.write == 1 => false,
            Some(&is_known) => is_known,
            None => {
                let stored = writer.ledger.entries_at(T::KIND, key, at)?;
                let is_known = stored.iter().any(|it| it.recorded.write < writer.recorded.write);
                self.is_known.insert((key.clone(), at), is_known);
                is_known
            }
        };
        // Most rows are new and retract nothing, and need not be decoded.
        if !is_known && !entry.body.contains("\"retracted\"") {
            return Ok(false);
        }
        let row: T = entry.read().map_err(Error::input)?;
        let waits = is_known || row.edition().retracted;
        if waits {
            self.slots.entry(row.slot()).or_default().push((place.clone(), row));
        }
        Ok(waits)
    }

    pub fn finish(self, writer: &mut Writer, tally: &mut Tally) -> Result<()> {
        for (slot, rows) in self.slots {
            let (retractions, said): (Vec<_>, Vec<_>) =
                rows.into_iter().partition(|(_, row)| row.edition().retracted);
            if !said.is_empty() {
                History::of(writer, &slot)?.revise(said, writer, tally)?;
            }
            for (place, row) in retractions {
                History::of(writer, &slot)?.retract(place, row, writer, tally)?;
            }
        }
        Ok(())
    }
}

/// What the writer may correct of one slot.
struct History<T> {
    own: Vec<T>,
    /// Without their editions.
    standing: Vec<T>,
    next_number: u32,
    last_export: Option<Time>,
}

fn content<T: Revisable>(row: &T) -> T {
    row.clone().with_edition(Edition::default())
}

fn is_sensitive<T: Revisable>(row: &T) -> bool {
    row.envelope().sensitive
}

impl<T: Revisable> History<T> {
    fn of(writer: &Writer, slot: &Slot) -> Result<Self> {
        let role = &writer.recorded.role;
        let mut rows: Vec<RecordedEntry<T>> = Vec::new();
        for stored in writer.ledger.entries_at(T::KIND, &slot.0, slot.2)? {
            if role.is_none() || stored.recorded.role == *role {
                rows.extend(Some(decode::<T>(stored)?).filter(|it| it.entry.slot() == *slot));
            }
        }
        let own = rows.iter().filter(|it| it.recorded.role == *role).map(|it| it.entry.clone());
        let own = Vec::from_iter(own);
        Ok(Self {
            next_number: rows.iter().map(|it| it.entry.edition().number + 1).max().unwrap_or(0),
            last_export: own.iter().filter_map(|it| it.edition().exported_at).max(),
            standing: standing(rows).iter().map(|it| content(&it.entry)).collect(),
            own,
        })
    }

    /// The writer's rows that a row exported at this time could be a duplicate of.
    fn of_export(&self, exported_at: Option<Time>) -> impl Iterator<Item = &T> {
        let is_of_it =
            move |it: &&T| exported_at.is_none() || it.edition().exported_at == exported_at;
        self.own.iter().filter(is_of_it)
    }

    /// A file with no date is as late as any before it.
    fn next(&self, exported_at: Option<Time>) -> Edition {
        let exported_at = exported_at.or(self.last_export);
        Edition { exported_at, number: self.next_number, retracted: false }
    }

    fn revise(self, said: Vec<(Place, T)>, writer: &mut Writer, tally: &mut Tally) -> Result<()> {
        let (place, exported_at) = (&said[0].0, said[0].1.edition().exported_at);
        let seen = Vec::from_iter(self.of_export(exported_at).map(content));
        // A file that marks nothing, or has no such column, reveals nothing by correcting a row.
        let is_marked = said.iter().any(|(_, row)| is_sensitive(row));
        let guard = self.standing.iter().find(|row| !is_marked && is_sensitive(*row));
        let guarded = |row: T| match guard {
            Some(guard) if !seen.contains(&row) => row.guarded_like(guard),
            _ => row,
        };
        let rows = Vec::from_iter(said.iter().map(|(_, row)| guarded(content(row))));
        if rows.iter().all(|row| seen.contains(row)) {
            tally.duplicates += said.len();
            return Ok(());
        }
        // A row that was corrected does not come back by arriving again beside a new one.
        // Nor does one stay beside its correction because its own file was read again.
        let news = said.iter().zip(&rows).filter(|(_, row)| !seen.contains(row));
        let files_with_news = Vec::from_iter(news.map(|((place, _), _)| &place.0));
        let is_kept = |((place, _), row): &(&(Place, T), _)| {
            !seen.contains(row)
                || self.standing.contains(row) && files_with_news.contains(&&place.0)
        };
        let rows = Vec::from_iter(said.iter().zip(rows).filter(is_kept).map(|it| it.1));
        let (edition, mut fresh) = (self.next(exported_at), 0);
        if rows.iter().all(is_sensitive) && edition.exported_at >= self.last_export {
            // Roles will not see this edition, and must not go on seeing the one before.
            for row in self.standing.iter().filter(|row| !is_sensitive(*row)) {
                writer.add(&row.clone().with_edition(Edition { retracted: true, ..edition }))?;
            }
        }
        for row in &rows {
            let is_new = writer.add(&row.clone().with_edition(edition))?;
            fresh += usize::from(is_new && !self.standing.contains(row));
        }
        if edition.exported_at < self.last_export {
            tally.outdated.note(place, fresh);
            tally.duplicates += said.len();
            return Ok(());
        }
        let gone = self.standing.iter().filter(|row| !rows.contains(row)).count();
        let revised = fresh.min(gone);
        tally.revised += revised;
        tally.added += fresh - revised;
        tally.retracted += gone - revised;
        tally.duplicates += said.len() - fresh;
        Ok(())
    }

    fn retract(self, place: Place, row: T, writer: &mut Writer, tally: &mut Tally) -> Result<()> {
        let exported_at = row.edition().exported_at;
        let is_same = |it: &T| it.edition().retracted && it.covers(&row) && row.covers(it);
        // A row that was only taken from the sight of roles has yet to be retracted.
        let is_hidden = self.standing.iter().any(|it| row.covers(it) && is_sensitive(it));
        if self.of_export(exported_at).any(|it| is_same(it) && (is_sensitive(it) || !is_hidden)) {
            tally.duplicates += 1;
            return Ok(());
        }
        let edition = Edition { number: self.next_number.max(1), ..self.next(exported_at) };
        let (gone, kept): (Vec<_>, Vec<_>) =
            self.standing.into_iter().partition(|it| row.covers(it));
        if edition.exported_at < self.last_export {
            tally.outdated.note(&place, 1);
            tally.duplicates += 1;
            return Ok(());
        } else if gone.is_empty() {
            tally.unmatched.note(&place, 1);
            // With a date it still outranks an older export that arrives late.
            if exported_at.is_none() || !kept.is_empty() {
                return Ok(());
            }
        }
        tally.retracted += gone.len();
        let row = gone.iter().fold(row, T::guarded_like);
        for row in gone.into_iter().chain([row]) {
            writer.add(&row.with_edition(Edition { retracted: true, ..edition }))?;
        }
        kept.into_iter().try_for_each(|row| writer.add(&row.with_edition(edition)).map(drop))
    }
}
