//! Consolidation: everything that is derived in batches, and not after every write.

use std::collections::HashSet;
use std::path::PathBuf;

use lifeworld_core::Table;
use lifeworld_storage::Transaction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::history::{Publication, Snapshot};
use crate::view::View;
use crate::write::Writer;
use crate::{Result, World};

/// One topic's part in a consolidation.
pub(crate) enum Step {
    /// Adds to the ledger what follows from it, such as a hypothesis. A second run adds nothing.
    Record(fn(&mut Writer, &mut Consolidated) -> Result<()>),
    /// Derives tables, which are stored and snapshotted. `names` are those that it gives.
    Tables { names: &'static [&'static str], derive: fn(&View, &Consolidate) -> Result<Vec<Table>> },
}

/// In order: a step sees what the earlier ones stored.
pub(crate) const STEPS: &[Step] = &[
    crate::time::MEASURE,
    crate::time::TIMELINE,
    crate::time::ROUTINES,
    crate::time::EMBEDDINGS,
    Step::Record(|writer, _| crate::policy::apply_lessons(writer)),
    crate::planning::TABLES,
    crate::knowledge::consolidation::BEFORE,
    crate::knowledge::consolidation::TABLES,
    crate::knowledge::consolidation::AFTER,
];

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Consolidate {
    /// A folder of history, to which a Parquet snapshot is added.
    pub snapshots: Option<PathBuf>,
    /// Rules to apply beside the installed ones.
    pub rules: Vec<crate::RuleSource>,
}

setters!(Consolidate { rules: Vec<crate::RuleSource>; some snapshots: PathBuf });

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Consolidated {
    /// Of every standing and time.
    pub facts: usize,
    /// The conflicts that are open now.
    pub conflicts: usize,
    /// The stored tables that are not as the last consolidation left them.
    pub changed_tables: Vec<String>,
    pub news: crate::News,
    pub snapshot: Option<Snapshot>,
}

impl World {
    /// Brings the derived tables up to date, and may add a snapshot of them to a folder of history.
    ///
    /// Under another role than the owner nothing is stored, and the snapshot is masked.
    pub fn consolidate(&self, request: &Consolidate) -> Result<Consolidated> {
        let _rules = self.apply_rules(&request.rules);
        let Some(folder) = &request.snapshots else {
            return Ok(self.run_consolidation(request, |_| Ok(()))?.0);
        };
        let (reply, snapshot) = Publication::publish(self, folder, |publication, writer| {
            let (reply, record) =
                publication.add(self, request, |part| Ok(writer.write(&part)?))?;
            writer.manifest.worlds.insert(self.name.clone(), record);
            Ok(reply)
        })?;
        Ok(Consolidated { snapshot: Some(snapshot), ..reply })
    }

    /// The part that changes the world: one transaction, which `also` shares. Returns the tables too.
    pub(crate) fn run_consolidation(
        &self,
        request: &Consolidate,
        also: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<(Consolidated, Vec<Table>)> {
        self.write(|writer| {
            also(&writer.ledger)?;
            let mut reply = Consolidated::default();
            let tables = run_steps(writer, request, &mut reply)?;

            let view = writer.view()?;
            match view.stored() {
                Some(ledger) => reply.facts = ledger.fact_count()?,
                None => view.for_each_fact(None, None, |_| {
                    reply.facts += 1;
                    Ok(())
                })?,
            }
            let members = view.conflict_members(None, None)?;
            let open = members.iter().filter(|it| (it.valid_from..it.valid_to).contains(&view.now));
            reply.conflicts = open.map(|it| it.group().finish()).collect::<HashSet<_>>().len();
            Ok((reply, tables))
        })
    }
}

fn run_steps(
    writer: &mut Writer,
    request: &Consolidate,
    reply: &mut Consolidated,
) -> Result<Vec<Table>> {
    let is_owner = writer.recorded.role.is_none();
    let mut tables = Vec::new();
    for (index, step) in STEPS.iter().enumerate() {
        writer.world.report("consolidating", index as f64 / STEPS.len() as f64);
        match step {
            Step::Record(record) if is_owner => record(writer, reply)?,
            Step::Record(_) => {}
            Step::Tables { derive, .. } => {
                for table in derive(&writer.view()?, request)? {
                    if is_owner && writer.ledger.replace_table(&table)? {
                        reply.changed_tables.push(table.name.clone());
                    }
                    tables.push(table);
                }
            }
        }
    }
    tables.extend(crate::rules::store_outputs(writer, reply)?);
    Ok(tables)
}
