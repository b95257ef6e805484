//! Consolidation: everything that is derived in batches, and not after every write.

mod due;
mod snapshot;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::PathBuf;

use easy_ext::ext;
use lifeworld_core::{Digest, Table};
use lifeworld_kernel::Request;
use lifeworld_kernel::step::Step;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use lifeworld_storage::Transaction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::snapshot::Snapshot;
use crate::news::{News, Standing};
use crate::{Result, World};

/// Working tables, which stay out of history so that their columns may change.
pub(crate) const INTERNAL: [&str; 10] = [
    "measured_habits",
    "measured_changes",
    "measured_pairings",
    "measured_until",
    "measured_for_roles",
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
    pub news: News,
    pub snapshot: Option<Snapshot>,
}

impl World {
    /// The part that changes the world: one transaction, which `also` shares. The tables for history are
    /// added to `tables`, if that is given.
    pub(crate) fn run_consolidation(
        &self,
        request: &Consolidate,
        tables: Option<&mut Vec<Table>>,
        also: impl FnOnce(&Transaction) -> Result<()>,
    ) -> Result<Consolidated> {
        self.session.write_for(Request::with_rules(&request.rules), |writer| {
            also(&writer.ledger)?;
            let mut reply = Consolidated::default();
            run_steps(writer, &mut reply, tables)?;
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
    reply: &mut Consolidated,
    mut all: Option<&mut Vec<Table>>,
) -> Result<()> {
    let is_owner = writer.recorded.role.is_none();
    let earlier = is_owner.then(|| Standing::stored(writer)).transpose()?;
    let steps = Vec::from_iter(writer.session.topics.steps());
    for (index, step) in steps.iter().enumerate() {
        writer.session.report("consolidating", index as f64 / steps.len() as f64);
        if let (Step::Record(record), true) = (step, is_owner) {
            record(writer)?;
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
        for table in derive(&view)? {
            let is_public = !INTERNAL.contains(&table.name.as_str());
            if is_owner && ledger.replace_table(&table)? && is_public {
                reply.changed_tables.push(table.name.clone());
            }
            if let Some(inputs) = inputs {
                ledger.set_table_inputs(&table.name, inputs)?;
            }
            if let Some(all) = all.as_mut().filter(|_| is_public) {
                all.push(table);
            }
        }
    }
    if let Some(earlier) = earlier {
        reply.news = News::since(&earlier, writer)?;
        writer.ledger.index_facts(writer.recorded.at)?;
    }
    let outputs = crate::outputs::store_outputs(writer, &mut reply.changed_tables)?;
    if let Some(all) = all {
        all.extend(outputs);
    }
    Ok(())
}

fn are_derived_from(ledger: &Transaction, names: &[&str], inputs: Option<i64>) -> Result<bool> {
    names.iter().try_fold(true, |all, name| Ok(all && ledger.table_inputs(name)? == inputs))
}
