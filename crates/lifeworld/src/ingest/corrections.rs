//! The rows of an ingest that change what earlier ones said.

use std::collections::BTreeMap;
use std::sync::Arc;

use lifeworld_core::{Activity, EntityUpdate, Entry, EntryKind, Name, Observation, RecordedClaim};
use lifeworld_formats::{Located, Retracting, Target};
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use lifeworld_storage::ClaimFilter;

use super::Ingested;
use super::editions::Waiting;
use crate::beliefs::claims_stating;
use crate::{Error, Result};

/// A file and a line.
pub(super) type Place = (Arc<str>, u64);

#[derive(Default)]
pub(super) struct Corrections {
    observations: Waiting<Observation>,
    activities: Waiting<Activity>,
    entities: BTreeMap<Name, Vec<(Place, EntityUpdate)>>,
    claims: Vec<(Place, Retracting)>,
}

#[derive(Default)]
pub(super) struct Tally {
    pub added: usize,
    pub duplicates: usize,
    pub revised: usize,
    pub retracted: usize,
    pub outdated: Rows,
    pub unmatched: Rows,
    /// Marked sensitive, where the ledger has the same unmarked.
    pub still_shown: Rows,
}

/// The first of some rows, and how many there are.
#[derive(Default)]
pub(super) struct Rows(Option<Place>, usize);

impl Rows {
    pub fn note(&mut self, place: &Place, count: usize) {
        if count > 0 {
            self.0 = self.0.take().into_iter().chain([place.clone()]).min();
            self.1 += count;
        }
    }

    fn warning(&self, cause: &str) -> Option<String> {
        let (file, line) = self.0.as_ref()?;
        let others =
            if self.1 > 1 { format!(", and {} more like it", self.1 - 1) } else { String::new() };
        Some(format!("{file}:{line}: {cause}{others}"))
    }
}

impl Corrections {
    /// False if `entry` corrects nothing, and can be stored as it is.
    pub fn take(&mut self, writer: &Writer, file: &Arc<str>, row: &Located<Entry>) -> Result<bool> {
        let (place, entry) = ((Arc::clone(file), row.line), &row.value);
        match entry.kind.as_str() {
            Observation::KIND => return self.observations.take(writer, &place, entry),
            Activity::KIND => return self.activities.take(writer, &place, entry),
            Retracting::KIND => self.claims.push((place, entry.read().map_err(Error::input)?)),
            EntityUpdate::KIND => {
                let update: EntityUpdate = entry.read().map_err(Error::input)?;
                if update.event.is_some() {
                    return Ok(false);
                }
                self.entities.entry(update.id.clone()).or_default().push((place, update));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Comes before the claims of the ingest are stored, since an entity's aliases bear on them.
    pub fn store_entries(&mut self, writer: &mut Writer, tally: &mut Tally) -> Result<()> {
        std::mem::take(&mut self.observations).finish(writer, tally)?;
        std::mem::take(&mut self.activities).finish(writer, tally)?;
        if self.entities.is_empty() {
            return Ok(());
        }
        let view = writer.view()?;
        let mut entities = std::mem::take(&mut self.entities).into_values();
        entities.try_for_each(|rows| super::entities::store(writer, &view, &rows, tally))
    }

    /// Comes after them, so that a row can retract another of the same ingest.
    pub fn finish(self, writer: &mut Writer, mut tally: Tally, reply: &mut Ingested) -> Result<()> {
        if !self.claims.is_empty() {
            let view = writer.view()?;
            for (place, row) in &self.claims {
                retract_claims(writer, &view, place, row, &mut tally)?;
            }
        }
        reply.added += tally.added;
        reply.duplicates += tally.duplicates;
        (reply.revised, reply.retracted) = (tally.revised, tally.retracted);
        let whose = if writer.recorded.role.is_some() { " that this role wrote" } else { "" };
        reply.warnings.extend(
            tally
                .unmatched
                .warning(&format!("this row retracts nothing, since it matches no row{whose}")),
        );
        reply
            .warnings
            .extend(tally.outdated.warning("a later export has already replaced this row"));
        reply.warnings.extend(tally.still_shown.warning(
            "roles can still read this row, which came unmarked before; erase it and load it again",
        ));
        Ok(())
    }
}

fn retract_claims(
    writer: &mut Writer,
    view: &View,
    place: &Place,
    row: &Retracting,
    tally: &mut Tally,
) -> Result<()> {
    let mut claims = match &row.target {
        Target::Event(id) => view.claims(ClaimFilter::Event(id))?,
        Target::Claims { subject, predicate, object, negated, .. } => {
            claims_stating(view, subject, predicate, object, *negated)?
        }
    };
    let role = writer.recorded.role.clone();
    claims.retain(|it| row.covers(&it.claim) && (role.is_none() || it.recorded.role == role));
    // The reason names the row, so that the row is a duplicate next time and spares newer claims.
    let id = Entry::new(row).map_err(Error::input)?.hash();
    let reason = format!("retracted by the input row {id:016x}");
    let is_by_it = |it: &RecordedClaim| {
        it.retraction.as_ref().is_some_and(|it| it.reason.as_ref() == Some(&reason))
    };
    if claims.is_empty() {
        tally.unmatched.note(place, 1);
    } else if claims.iter().any(is_by_it) || claims.iter().all(|it| it.retraction.is_some()) {
        tally.duplicates += 1;
    } else {
        for claim in &claims {
            tally.retracted += usize::from(writer.retract(claim, Some(&reason))?);
        }
    }
    Ok(())
}
