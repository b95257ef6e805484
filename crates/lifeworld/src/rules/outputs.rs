//! The relations that users' rules mark with `.output`, as derived tables.

use lifeworld_core::{Cell, ColumnType, Table};

use crate::view::View;
use crate::write::Writer;
use crate::{Consolidated, Result};

/// Keeps users' tables apart from the stock ones, present and future.
const PREFIX: &str = "rule_";

/// Derives them, and for the owner stores them in place of those of the last consolidation.
pub(crate) fn store_outputs(writer: &mut Writer, reply: &mut Consolidated) -> Result<Vec<Table>> {
    let tables = output_tables(&writer.view()?)?;
    if writer.recorded.role.is_some() {
        return Ok(tables);
    }
    // Nothing would ever update the output of a rule that is no longer in force.
    for name in writer.ledger.table_names()? {
        if name.starts_with(PREFIX) && tables.iter().all(|table| table.name != name) {
            writer.ledger.drop_table(&name)?;
        }
    }
    for table in &tables {
        if writer.ledger.replace_table(table)? {
            reply.changed_tables.push(table.name.clone());
        }
    }
    Ok(tables)
}

pub(crate) fn output_tables(view: &View) -> Result<Vec<Table>> {
    let program = view.setup.pack()?.over_stored_beliefs();
    let is_output =
        |&id: &usize| program.relations[id].outputs.iter().any(|it| !program.in_library(it.span));
    let wanted: Vec<usize> = (0..program.relations.len()).filter(is_output).collect();
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let results = view.inputs(program, view.now, &wanted)?.evaluate(&wanted)?;
    let table = |&id: &usize| {
        let relation = &program.relations[id];
        let name = format!("{PREFIX}{}", relation.name);
        if relation.columns.is_empty() {
            let mut table = Table::new(&name, &[("holds", ColumnType::Boolean)]);
            table.push([Cell::Boolean(results.database().len(id) > 0)]);
            return table;
        }
        let mut table = results.table(id);
        table.name = name;
        table
    };
    Ok(wanted.iter().map(table).collect())
}
