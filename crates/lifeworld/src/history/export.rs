//! A view's tables, part by part.

use lifeworld_core::{Fact, Ontology, Table, Time};
use lifeworld_kernel::beliefs::Portion;
use lifeworld_kernel::keys::{Judge, Keys};
use lifeworld_kernel::step::Step;
use lifeworld_kernel::view::{View, collect};
use lifeworld_storage::EntryFilter;
use lifeworld_storage::snapshot::{LEDGER_TABLES, Part, RecordBatch, Tally};

use super::{logs, tables};
use crate::{Error, Result, World};

const ENTRIES_A_PART: usize = 8192;
const OF_BELIEFS: [&str; 3] = ["facts", "conflicts", "fact_evidence"];

type Wants<'a> = &'a (dyn Fn(&str) -> bool + Sync);

#[derive(Clone, Copy)]
pub(crate) struct Export<'a> {
    /// What the `world` and `snapshot_at` columns say.
    pub world: &'a str,
    pub at: Time,
    /// The ledger's rows up to this write were exported before.
    pub after_write: i64,
    /// Gaps in the numbers of writes would tell of hidden ones, so their times stand in for them.
    pub is_masked: bool,
    pub wants: Wants<'a>,
}

impl<'a> Export<'a> {
    /// Of all that the view holds.
    pub fn new(view: &View, world: &'a str, wants: Wants<'a>) -> Self {
        Self { world, at: view.now, after_write: 0, is_masked: !view.mask.hides_nothing(), wants }
    }

    /// `derived` are the tables of a consolidation. Every wanted table gets at least one part.
    /// Returns the tally of the ledger's rows among them.
    pub fn run(
        &self,
        view: &View,
        derived: &[Table],
        mut sink: impl FnMut(Part) -> Result<()>,
    ) -> Result<Tally> {
        let mut tally = Tally::default();
        let mut sink = |(part, rows): (Part, Tally)| {
            tally += rows;
            sink(part)
        };
        let tallied = |part: Part| {
            let rows = Tally::of(&part);
            (part, rows)
        };

        let mut of_claims = OF_BELIEFS.iter().chain(&LEDGER_TABLES);
        if of_claims.any(|&name| name != "entries" && (self.wants)(name)) {
            let keys = Keys::new(view)?;
            let judges = keys.judges();
            // There are about as many claims as facts, and counting them would read every page.
            let (mut done, expected) = (0, 2 * view.unmasked_ledger().fact_count()?.max(1));
            view.export(
                self.after_write,
                |portion| {
                    let parts = self.parts(&portion, &judges()?)?;
                    let rows = portion.claims.len() + portion.beliefs.facts.len();
                    Ok((rows, Vec::from_iter(parts.into_iter().map(tallied))))
                },
                |(rows, parts)| {
                    done += rows;
                    if !self.is_masked {
                        view.session.report(
                            "writing the snapshot",
                            (done as f64 / expected as f64).min(1.0),
                        );
                    }
                    parts.into_iter().try_for_each(&mut sink)
                },
            )?;
        }
        if (self.wants)("entries") {
            let mut entries = Vec::new();
            view.for_each_entry(EntryFilter::All, |entry| {
                entries.extend(self.is_new(&entry.recorded).then_some(entry));
                if entries.len() < ENTRIES_A_PART {
                    Ok(())
                } else {
                    sink(tallied(self.entries(&std::mem::take(&mut entries))?))
                }
            })?;
            sink(tallied(self.entries(&entries)?))?;
        }
        for table in derived.iter().filter(|table| (self.wants)(&table.name)) {
            sink((Part::new(table, self.world, self.at)?, Tally::default()))?;
        }
        Ok(tally)
    }

    /// The same, where no earlier snapshot holds any of it.
    pub fn whole(&self, view: &View, mut derived: Vec<Table>) -> Result<Vec<Part>> {
        logs::keep_all(&mut derived);
        collect(|keep| self.run(view, &derived, keep).map(drop))
    }

    pub fn facts(&self, facts: &[Fact], ontology: &Ontology) -> Result<Part> {
        tables::facts(self, facts, ontology)
    }

    fn parts(&self, portion: &Portion, judge: &Judge) -> Result<Vec<Part>> {
        let Portion { claims, beliefs, changes, .. } = portion;
        let makers: [(_, &dyn Fn() -> Result<Part>); 6] = [
            ("facts", &|| self.facts(&beliefs.facts, judge.ontology)),
            ("conflicts", &|| tables::conflicts(self, &beliefs.conflicts)),
            ("fact_evidence", &|| tables::fact_evidence(self, portion, judge)),
            ("claims", &|| self.claims(claims)),
            ("retractions", &|| self.retractions(claims)),
            ("belief_changes", &|| tables::belief_changes(self, changes)),
        ];
        makers.into_iter().filter(|(name, _)| (self.wants)(name)).map(|(_, make)| make()).collect()
    }
}

/// The wanted tables of a consolidation, with nothing stored. Users' outputs are not among them.
pub(super) fn derived_tables(view: &View, wants: &dyn Fn(&str) -> bool) -> Result<Vec<Table>> {
    let mut tables = Vec::new();
    for (names, derive) in view.session.topics.steps().filter_map(Step::tables) {
        if names.iter().any(|name| wants(name)) {
            tables.extend(derive(view)?);
        }
    }
    tables.retain(|table| wants(&table.name));
    Ok(tables)
}

impl World {
    /// One table as a first snapshot would hold it now, masked for the role. There is at least one
    /// batch. Arrow's types are no part of the stable interface.
    #[doc(hidden)]
    pub fn table(&self, name: &str) -> Result<Vec<RecordBatch>> {
        let (view, wants) = (self.view()?, &|table: &str| table == name);
        let steps = self.session.topics.steps().filter_map(Step::tables).flat_map(|step| step.0);
        let mut known: Vec<_> = (OF_BELIEFS.iter().chain(&LEDGER_TABLES).chain(steps))
            .filter(|it| !crate::consolidate::INTERNAL.contains(it))
            .map(|&it| it.to_owned())
            .collect();
        let derived = if known.iter().any(|it| it == name) {
            derived_tables(&view, wants)?
        } else {
            crate::outputs::output_tables(&view)?
        };
        known.extend(derived.iter().map(|table| table.name.clone()));
        let mut parts = Export::new(&view, &self.session.name, wants).whole(&view, derived)?;
        let Some(shape) = parts.first().map(Part::emptied) else {
            let cause = if known.iter().any(|it| it == name) {
                "it needs a workspace".to_owned()
            } else {
                format!("there is no such table; there are {}", known.join(", "))
            };
            return Err(Error::field("table", name, cause));
        };
        parts.retain(|part| part.rows() > 0);
        parts.extend(parts.is_empty().then_some(shape));
        Ok(parts.into_iter().map(Part::into_batch).collect())
    }
}
