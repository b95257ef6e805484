//! Consolidation: everything that is derived in batches, and not after every write.

mod due;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::PathBuf;

use easy_ext::ext;
use lifeworld_core::{Digest, Table};
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use lifeworld_storage::Transaction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::history::{Publication, Snapshot};
use crate::{Result, World};

/// One topic's part in a consolidation.
pub(crate) enum Step {
    /// Adds to the ledger what follows from it, such as a hypothesis. A second run adds nothing.
    Record(fn(&mut Writer, &mut Consolidated) -> Result<()>),
    /// Derives tables, which are stored and snapshotted. `names` are those that it gives.
    Tables { names: &'static [&'static str], derive: Derive },
    /// The same, but the stored tables are kept while the digest of their `inputs` stays as it
    /// was. That gives None where it cannot tell.
    Kept {
        names: &'static [&'static str],
        derive: Derive,
        inputs: fn(&View) -> Result<Option<Digest>>,
    },
}

type Derive = fn(&View, &Consolidate) -> Result<Vec<Table>>;

impl Step {
    pub fn tables(&self) -> Option<(&'static [&'static str], Derive)> {
        match *self {
            Self::Record(_) => None,
            Self::Tables { names, derive } | Self::Kept { names, derive, .. } => {
                Some((names, derive))
            }
        }
    }
}

/// In order: a step sees what the earlier ones stored.
pub(crate) const STEPS: &[Step] = &[
    crate::sources::LEARN,
    crate::sources::TABLE,
    crate::time::MEASURE,
    crate::time::LOG,
    crate::time::TIMELINE,
    crate::time::ROUTINES,
    crate::time::DAY_INDEX,
    crate::time::ENTITY_INDEX,
    crate::time::ROUTINE_INDEX,
    Step::Record(|writer, _| crate::policy::apply_lessons(writer)),
    crate::planning::TABLES,
    crate::news::BEFORE,
    crate::news::TABLES,
    crate::news::AFTER,
];

/// Working tables, which stay out of history so that their columns may change.
pub(crate) const INTERNAL: [&str; 9] = [
    "measured_habits",
    "measured_changes",
    "measured_pairings",
    "measured_until",
    "confidence_buckets",
    "life_area_links",
    "wm_day_signature_embeddings",
    "wm_entity_profile_embeddings",
    "wm_routine_pattern_embeddings",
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
        let _rules = self.session.apply_rules(&request.rules);
        let Some(folder) = &request.snapshots else {
            return self.run_consolidation(request, None, |_| Ok(()));
        };
        let (reply, snapshot) =
            Publication::publish(self, &request.rules, folder, |publication, draft| {
                let name = publication.name_of(self)?;
                publication.admit(self, &name)?;
                let (reply, exported) =
                    publication.add(self, &name, request, |part| draft.write(&part))?;
                draft.note(&name, exported);
                Ok(reply)
            })?;
        Ok(Consolidated { snapshot, ..reply })
    }

    /// The part that changes the world: one transaction, which `also` shares. The tables for history are
    /// added to `tables`, if that is given.
    pub(crate) fn run_consolidation(
        &self,
        request: &Consolidate,
        tables: Option<&mut Vec<Table>>,
        also: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<Consolidated> {
        self.write(|writer| {
            also(&writer.ledger)?;
            let mut reply = Consolidated::default();
            run_steps(writer, request, &mut reply, tables)?;
            writer.view()?.count_beliefs(reply)
        })
    }
}

#[ext(ConsolidateView)]
pub(crate) impl View<'_> {
    /// `reply`, with the numbers of facts and of open conflicts.
    fn count_beliefs(&self, mut reply: Consolidated) -> Result<Consolidated> {
        match self.stored() {
            Some(ledger) => reply.facts = ledger.fact_count()?,
            None => self.for_each_fact(None, None, |_| {
                reply.facts += 1;
                Ok(())
            })?,
        }
        let members = self.conflict_members(None, None)?;
        let open = members.iter().filter(|it| (it.valid_from..it.valid_to).contains(&self.now));
        reply.conflicts = open.map(|it| it.group().finish()).collect::<HashSet<_>>().len();
        Ok(reply)
    }
}

fn run_steps(
    writer: &mut Writer,
    request: &Consolidate,
    reply: &mut Consolidated,
    mut all: Option<&mut Vec<Table>>,
) -> Result<()> {
    let is_owner = writer.recorded.role.is_none();
    for (index, step) in STEPS.iter().enumerate() {
        writer.session.report("consolidating", index as f64 / STEPS.len() as f64);
        if let (Step::Record(record), true) = (step, is_owner) {
            record(writer, reply)?;
        }
        let Some((names, derive)) = step.tables() else { continue };
        let (view, ledger) = (writer.view()?, &writer.ledger);
        let inputs = match step {
            Step::Kept { inputs, .. } if is_owner => inputs(&view)?.map(Digest::finish),
            _ => None,
        };
        if inputs.is_some() && are_derived_from(ledger, names, inputs)? {
            if let Some(all) = &mut all {
                for name in names.iter().filter(|name| !INTERNAL.contains(name)) {
                    all.extend(ledger.table(name)?);
                }
            }
            continue;
        }
        for table in derive(&view, request)? {
            if is_owner && ledger.replace_table(&table)? {
                reply.changed_tables.push(table.name.clone());
            }
            if let Some(inputs) = inputs {
                ledger.set_table_inputs(&table.name, inputs)?;
            }
            if let Some(all) = all.as_mut().filter(|_| !INTERNAL.contains(&table.name.as_str())) {
                all.push(table);
            }
        }
    }
    let outputs = crate::rules::store_outputs(writer, reply)?;
    if let Some(all) = all {
        all.extend(outputs);
    }
    Ok(())
}

fn are_derived_from(ledger: &Transaction, names: &[&str], inputs: Option<i64>) -> Result<bool> {
    names.iter().try_fold(true, |all, name| Ok(all && ledger.table_inputs(name)? == inputs))
}
