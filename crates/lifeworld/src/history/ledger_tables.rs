//! The ledger as tables, and back, with nothing lost. Their columns are a stored format.

use lifeworld_core::{
    Cell, Claim, ClaimId, Entry, Envelope, Identity, Name, Recorded, RecordedClaim, RecordedEntry,
    Retraction, Time,
};
use lifeworld_storage::snapshot::{Columns, Part};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Export;
use crate::Result;

impl Export<'_> {
    pub(super) fn claims(&self, claims: &[RecordedClaim]) -> Result<Part> {
        let rows = Vec::from_iter(claims.iter().filter(|it| self.is_new(&it.recorded)));
        let columns = Columns::of(&rows)
            .hash("id", |it| it.id.0)
            .name("subject", |it| &it.claim.subject)
            .name("predicate", |it| &it.claim.predicate)
            .name("object", |it| &it.claim.object)
            .time("valid_from", |it| it.claim.valid_from)
            .time("valid_to", |it| it.claim.valid_to)
            .time("observed_at", |it| it.claim.observed_at)
            .float("confidence", |it| it.claim.confidence)
            .name("source", |it| &it.claim.source)
            .boolean("negated", |it| it.claim.negated)
            .boolean("confirmed", |it| it.claim.confirmed)
            .text("event", |it| it.claim.event.as_deref())
            .text("flags", |it| json_list(&it.claim.flags))
            .boolean("start_assumed", |it| it.claim.start_assumed)
            .text("valid_from_precision", |it| it.claim.precision[0].name())
            .text("valid_to_precision", |it| it.claim.precision[1].name());
        self.recorded("claims", columns, |it| &it.recorded)
    }

    pub(super) fn retractions(&self, claims: &[RecordedClaim]) -> Result<Part> {
        let retracted = claims.iter().filter_map(|it| Some((it.id, it.retraction.as_deref()?)));
        let rows = Vec::from_iter(retracted.filter(|(_, it)| self.is_new(&it.recorded)));
        let columns = Columns::of(&rows)
            .hash("claim_id", |(id, _)| id.0)
            .text("reason", |(_, it)| it.reason.as_deref());
        self.recorded("retractions", columns, |(_, it)| &it.recorded)
    }

    /// In the order of arrival, which is all that records it.
    pub(super) fn entries(&self, entries: &[RecordedEntry]) -> Result<Part> {
        let columns = Columns::of(entries)
            .name("kind", |it| &it.entry.kind)
            .text("key", |it| Some(it.entry.envelope.key.as_str()))
            .text("identity", |it| Some(it.entry.identity.name()))
            .time("at", |it| it.entry.envelope.at.unwrap_or(Time::FOREVER))
            .text("source", |it| it.entry.envelope.source.as_deref())
            .text("event", |it| it.entry.envelope.event.as_deref())
            .text("entities", |it| json_list(&it.entry.envelope.entities))
            .boolean("sensitive", |it| it.entry.envelope.sensitive)
            .text("life_area", |it| it.entry.envelope.life_area.as_deref())
            .text("basis", |it| json_list(&it.entry.envelope.basis))
            .text("body", |it| Some(it.entry.body.as_str()));
        self.recorded("entries", columns, |it| &it.recorded)
    }

    pub(super) fn is_new(&self, recorded: &Recorded) -> bool {
        recorded.write > self.after_write
    }

    /// Adds the columns that every table of the ledger ends with.
    fn recorded<'a, T>(
        &self,
        table: &str,
        columns: Columns<'a, T>,
        of: impl Fn(&'a T) -> &'a Recorded,
    ) -> Result<Part> {
        let write = |it: &Recorded| if self.is_masked { it.at.micros().max(1) } else { it.write };
        Ok(columns
            .integer("write", |it| write(of(it)))
            .time("recorded_at", |it| of(it).at)
            .text("role", |it| of(it).role.as_deref())
            .finish(table, self.world, self.at)?)
    }
}

fn json_list(items: &[impl Serialize]) -> Option<String> {
    if items.is_empty() { None } else { serde_json::to_string(items).ok() }
}

/// Reads a row from left to right. Every method gives None for a cell of the wrong type.
pub(super) struct Row<'a>(std::slice::Iter<'a, Cell>);

impl<'a> Row<'a> {
    /// Skips the `world` and `snapshot_at` that every row starts with.
    pub fn new(cells: &'a [Cell]) -> Self {
        Self(cells.get(2..).unwrap_or_default().iter())
    }

    pub fn claim(mut self) -> Option<(ClaimId, Claim, Recorded)> {
        let id = self.id()?;
        let mut claim = Claim {
            subject: self.text()??,
            predicate: self.text()??,
            object: self.text()??,
            valid_from: self.time()?.unwrap_or(Time::BEGINNING),
            valid_to: self.time()?.unwrap_or(Time::FOREVER),
            observed_at: self.time()?.unwrap_or(Time::BEGINNING),
            confidence: self.0.next()?.as_float()?,
            source: self.text()??,
            negated: self.0.next()?.as_boolean()?,
            confirmed: self.0.next()?.as_boolean()?,
            event: self.text()?,
            flags: self.list()?,
            start_assumed: false,
            precision: Default::default(),
            lent: None,
        };
        // Snapshot 1 lacks these columns.
        if self.0.as_slice().first()?.as_boolean().is_some() {
            claim.start_assumed = self.0.next()?.as_boolean()?;
            for precision in &mut claim.precision {
                *precision = lifeworld_core::Precision::named(self.text()?.as_deref())?;
            }
        }
        // The id is a hash of the rest, so it doubles as a check that the row is as it was written.
        (claim.id() == id).then_some((id, claim, self.recorded()?))
    }

    pub fn retraction(mut self) -> Option<(ClaimId, Retraction)> {
        let (id, reason) = (self.id()?, self.text()?.map(|text| text.to_string()));
        Some((id, Retraction { reason, recorded: self.recorded()? }))
    }

    pub fn entry(mut self) -> Option<(Entry, Recorded)> {
        let (kind, key, identity) = (self.text()??, self.text()??.to_string(), self.text()??);
        let identity = Identity::named(&identity)?;
        let envelope = Envelope {
            key,
            at: self.time()?,
            source: self.text()?,
            event: self.text()?,
            entities: self.list()?,
            sensitive: self.0.next()?.as_boolean()?,
            life_area: self.text()?,
            basis: self.list()?,
        };
        Some((
            Entry { kind, identity, envelope, body: self.text()??.to_string() },
            self.recorded()?,
        ))
    }

    fn recorded(&mut self) -> Option<Recorded> {
        Some(Recorded {
            write: self.0.next()?.as_integer()?,
            at: self.time()??,
            role: self.text()?,
        })
    }

    fn id(&mut self) -> Option<ClaimId> {
        i64::from_str_radix(&self.text()??, 16).ok().map(ClaimId)
    }

    fn list<T: DeserializeOwned>(&mut self) -> Option<Vec<T>> {
        self.text()?.map_or(Some(Vec::new()), |json| serde_json::from_str(&json).ok())
    }

    fn text(&mut self) -> Option<Option<Name>> {
        match self.0.next()? {
            Cell::Null => Some(None),
            cell => cell.as_text().cloned().map(Some),
        }
    }

    fn time(&mut self) -> Option<Option<Time>> {
        match self.0.next()? {
            Cell::Null => Some(None),
            cell => cell.as_time().map(Some),
        }
    }
}
