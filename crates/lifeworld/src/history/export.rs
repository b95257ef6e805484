//! A view's tables, part by part, from one pass over its claims.
//!
//! Beliefs are derived here and not read back: evidence and changes need the rules to run anyway,
//! and the pool does that while this thread reads and writes.

use std::borrow::Cow;

use lifeworld_core::{Table, Time};
use lifeworld_kernel::beliefs::Chunk;
use lifeworld_kernel::keys::Judge;
use lifeworld_kernel::view::View;
use lifeworld_storage::EntryFilter;
use lifeworld_storage::snapshot::Part;

use super::ledger_tables::NewRows;
use super::tables;
use crate::Result;
use crate::changes::ReplayJudge;

const ENTRIES_A_PART: usize = 8192;

pub(crate) struct Export<'a> {
    /// What the `world` and `snapshot_at` columns say.
    pub world: &'a str,
    pub at: Time,
    /// The ledger's rows up to this write were exported before.
    pub after_write: i64,
    pub wants: &'a (dyn Fn(&str) -> bool + Sync),
}

impl Export<'_> {
    /// `derived` are the tables of a consolidation. Every wanted table gets at least one part.
    pub fn run(
        &self,
        view: &View,
        derived: &[Table],
        mut sink: impl FnMut(Part) -> Result<()>,
    ) -> Result<()> {
        let new = NewRows { after_write: self.after_write, is_masked: !view.mask.hides_nothing() };
        let merges = view.merges()?;
        let (mut done, expected) = (0, view.unmasked_ledger().claim_count()?.max(1));
        view.in_chunks(
            &merges,
            |pipeline| view.feed_all(&merges, |_| true, pipeline),
            |chunk| Ok((chunk.claims.len(), self.parts(&chunk, new)?)),
            |(claims, parts)| {
                done += claims;
                if !new.is_masked {
                    view.session.report("writing the snapshot", done as f64 / expected as f64);
                }
                parts.into_iter().try_for_each(&mut sink)
            },
        )?;

        if (self.wants)("entries") {
            let mut entries = Vec::new();
            view.for_each_entry(EntryFilter::All, |entry| {
                entries.extend(new.is_new(&entry.recorded).then_some(entry));
                if entries.len() < ENTRIES_A_PART {
                    Ok(())
                } else {
                    sink(self.part(&new.entries(&std::mem::take(&mut entries)))?)
                }
            })?;
            sink(self.part(&new.entries(&entries))?)?;
        }
        derived
            .iter()
            .filter(|table| (self.wants)(&table.name))
            .try_for_each(|table| sink(self.part(table)?))
    }

    fn parts(&self, chunk: &Chunk, new: NewRows) -> Result<Vec<Part>> {
        let Chunk { claims, pack, context } = *chunk;
        let (beliefs, spans) = pack.beliefs_and_spans(claims, context)?;
        let changes = || {
            let judge =
                Judge::new(pack, context.ontology, context.vetoed, Cow::Borrowed(context.merges));
            let log = judge.replay(claims, &beliefs.facts, self.after_write + 1)?;
            Ok(tables::belief_changes(log.into_iter().map(|(_, change)| change)))
        };
        let makers: [(_, &dyn Fn() -> Result<Table>); 6] = [
            ("facts", &|| Ok(tables::facts(&beliefs.facts, self.at, context.ontology))),
            ("conflicts", &|| Ok(tables::conflicts(&beliefs.conflicts))),
            ("fact_evidence", &|| Ok(tables::fact_evidence(claims, &spans, context.merges))),
            ("claims", &|| Ok(new.claims(claims))),
            ("retractions", &|| Ok(new.retractions(claims))),
            ("belief_changes", &changes),
        ];
        makers
            .into_iter()
            .filter(|(name, _)| (self.wants)(name))
            .map(|(_, make)| self.part(&make()?))
            .collect()
    }

    fn part(&self, table: &Table) -> Result<Part> {
        Ok(Part::new(table, self.world, self.at)?)
    }
}
