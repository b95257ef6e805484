//! Files into the ledger.

mod corrections;
mod editions;
mod entities;
mod former_zones;
mod preview;
mod sorter;

use std::fmt::Write;

use easy_ext::ext;
use lifeworld_core::{Claim, Order as _};
pub use lifeworld_formats::MapFile;
use lifeworld_formats::{BadRow, Batch, Dialect, Options, calendar};
use lifeworld_kernel::write::{Writer, key_taken};
use lifeworld_storage::Appended;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::corrections::{Corrections, Tally};
pub use self::preview::{Preview, PreviewRow};
pub(crate) use self::sorter::Sorter;
use crate::beliefs::Cautions;
use crate::{Error, Ingested, Input, Result, SkippedRow, World};

/// A refusal lists this many bad rows, and counts the rest.
pub(crate) const ROWS_SHOWN: usize = 20;

/// How to read files.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Ingest {
    /// Load the good rows and report the bad ones, instead of refusing everything.
    pub skip_invalid: bool,
    pub dialect: Dialect,
}

setters!(Ingest { skip_invalid: bool, dialect: Dialect });

impl World {
    /// Adds files in one transaction. One bad row refuses them all, unless it is skipped.
    pub fn ingest(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        request: &Ingest,
    ) -> Result<Ingested> {
        self.write(|writer| writer.ingest(inputs, request))
    }
}

#[ext(IngestWriter)]
pub(crate) impl Writer<'_> {
    fn ingest(
        &mut self,
        inputs: impl IntoIterator<Item = Input>,
        request: &Ingest,
    ) -> Result<Ingested> {
        let mut options = Options::new(self.view()?.setup.zone.clone(), self.recorded.at);
        options.dialect = request.dialect.clone();
        let mut loader = Loader::new(self, request.skip_invalid);
        for input in inputs {
            let (file, input) = input.open()?;
            let stage = format!("reading {file}");
            lifeworld_formats::stream(&input, &options, |batch| {
                loader.writer.session.report(&stage, batch.progress);
                loader.load(&file, batch)
            })?;
        }
        loader.finish()
    }
}

/// Takes what was read from files, batch by batch.
pub(crate) struct Loader<'a, 'w> {
    writer: &'a mut Writer<'w>,
    skip_invalid: bool,
    reply: Ingested,
    /// Counted apart, since a refusal keeps only the rows that it shows.
    bad_rows: usize,
    pending: Sorter,
    cautions: Cautions,
    corrections: Corrections,
    /// They wait for the end, since what one file lacks another may list.
    calendars: Batch,
}

impl<'a, 'w> Loader<'a, 'w> {
    pub fn new(writer: &'a mut Writer<'w>, skip_invalid: bool) -> Self {
        Self {
            writer,
            skip_invalid,
            reply: Ingested::default(),
            bad_rows: 0,
            pending: Sorter::default(),
            cautions: Cautions::default(),
            corrections: Corrections::default(),
            calendars: Batch::default(),
        }
    }

    pub fn load(&mut self, file: &str, mut batch: Batch) -> Result<()> {
        if calendar::has_export(&batch) {
            self.calendars.entries.append(&mut batch.entries);
        }
        crate::events::separate_habits(Some(self.writer), &mut batch)?;
        former_zones::recognise(self.writer, &mut batch)?;
        let Batch { claims, entries, bad_rows, warnings, .. } = batch;
        self.reply.warnings.extend(warnings.iter().map(ToString::to_string));

        // A row can hold an event with its claims, and is then refused together with them.
        let mut refused = std::collections::BTreeMap::new();
        for claim in &claims {
            if let Err(error) = self.writer.check(&claim.value) {
                refused.insert(claim.row(), error.to_string());
            }
        }
        let shared_name = file.into();
        for entry in &entries {
            if refused.contains_key(&entry.row())
                || self.corrections.take(self.writer, &shared_name, entry)?
            {
                continue;
            }
            match self.writer.add_entry(&entry.value)? {
                Appended::New => self.reply.added += 1,
                Appended::Duplicate => self.reply.duplicates += 1,
                Appended::KeyTaken => drop(refused.insert(entry.row(), key_taken(&entry.value))),
            }
        }
        if !self.is_refused() {
            let mut good = Vec::with_capacity(claims.len());
            for claim in claims.into_iter().filter(|it| !refused.contains_key(&it.row())) {
                self.cautions.note(&claim.value, self.writer.recorded.at);
                good.push(claim.value);
            }
            self.pending.extend(good)?;
        }

        let refused = refused.into_iter().map(|((line, _), reason)| (line, reason));
        let mut bad: Vec<_> =
            bad_rows.iter().map(|row: &BadRow| (row.line, row.reason())).chain(refused).collect();
        bad.order_by_key(|&(line, _)| line);
        self.bad_rows += bad.len();
        self.reply.skipped.extend(bad.into_iter().map(|(line, reason)| SkippedRow {
            file: file.to_owned(),
            line,
            reason,
        }));

        if self.is_refused() {
            self.reply.skipped.truncate(ROWS_SHOWN);
            self.pending = Sorter::default();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Ingested> {
        if self.is_refused() {
            return Err(Error::input(refusal(&self.reply.skipped, self.bad_rows)));
        }
        self.store_calendars()?;
        let mut tally = Tally::default();
        self.corrections.store_entries(self.writer, &mut tally)?;
        let (count, mut added, mut still_shown) = (self.pending.len(), 0, 0);
        let session = self.writer.session;
        self.pending.finish(|claims, done| {
            for claim in claims.iter().filter(|_| self.writer.recorded.write > 1) {
                still_shown += usize::from(came_unmarked(self.writer, claim)?);
            }
            let report =
                |more| session.report("storing claims", (done + more) as f64 / count.max(1) as f64);
            added += self.writer.add_claims_reporting(claims, &report)?;
            Ok(())
        })?;
        let setup = self.writer.session.view()?.setup;
        self.reply.warnings.extend(self.cautions.warnings(&setup).take(ROWS_SHOWN));
        self.reply.warnings.extend((still_shown > 0).then(|| {
            format!("marked claims that roles can still read, since they came unmarked before: {still_shown}; erase them and load them again")
        }));
        self.reply.added += added;
        self.reply.duplicates += count - added;
        self.corrections.finish(self.writer, tally, &mut self.reply)?;
        Ok(self.reply)
    }

    fn store_calendars(&mut self) -> Result<()> {
        let cancelled = crate::time::reconcile_calendars(self.writer, &mut self.calendars)?;
        let mut changed = std::collections::BTreeSet::new();
        for entry in self.calendars.entries.iter().map(|it| &it.value) {
            match self.writer.add_entry(entry)? {
                Appended::New => drop(changed.insert(&entry.envelope.key)),
                _ => self.reply.duplicates += 1,
            }
        }
        self.reply.added += changed.len().saturating_sub(cancelled);
        self.reply.cancelled += cancelled;
        Ok(())
    }

    fn is_refused(&self) -> bool {
        self.bad_rows > 0 && !self.skip_invalid
    }
}

/// Whether the ledger has the owner's marked `claim` without its marks, where roles can read it.
fn came_unmarked(writer: &Writer, claim: &Claim) -> Result<bool> {
    if claim.flags.is_empty() || writer.recorded.role.is_some() {
        return Ok(false);
    }
    let plain = Claim { flags: Vec::new(), ..claim.clone() };
    Ok(writer.ledger.claim(&plain.subject, &plain.predicate, plain.id())?.is_some()
        && !writer.session.view()?.setup.ontology.predicate(&plain.predicate).is_sensitive())
}

pub(crate) fn refusal(shown: &[SkippedRow], count: usize) -> String {
    let mut message =
        format!("{count} bad {}, so nothing was added", if count == 1 { "row" } else { "rows" });
    for SkippedRow { file, line, reason } in shown {
        let _ = write!(message, "\n  {file}, line {line}: {reason}");
    }
    if count > shown.len() {
        let _ = write!(message, "\n  and {} more", count - shown.len());
    }
    message + "\nCorrect the file, or load the rest with --skip-invalid."
}
