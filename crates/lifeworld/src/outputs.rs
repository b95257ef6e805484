//! The relations that users' rules mark with `.output`, as derived tables.

use std::collections::BTreeMap;

use lifeworld_core::{Cell, ColumnType, Table};
use lifeworld_datalog::program::Program;
use lifeworld_datalog::value::Type;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use lifeworld_rules::Results;

use crate::{Error, Result};

/// Keeps users' tables apart from the stock ones, present and future.
const PREFIX: &str = "rule_";

/// Derives them, and for the owner stores them in place of those of the last consolidation.
pub(crate) fn store_outputs(writer: &mut Writer, changed: &mut Vec<String>) -> Result<Vec<Table>> {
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
            changed.push(table.name.clone());
        }
    }
    Ok(tables)
}

/// The users' outputs, provided that each can be a table of its own.
pub(crate) fn storable_outputs(program: &Program) -> Result<Vec<usize>> {
    let is_output =
        |&id: &usize| program.relations[id].outputs.iter().any(|it| !program.in_library(it.span));
    let wanted: Vec<usize> = (0..program.relations.len()).filter(is_output).collect();
    let relations: Vec<_> = wanted.iter().map(|&id| &program.relations[id]).collect();
    require_distinct("the outputs", relations.iter().map(|relation| relation.name.as_str()))?;
    for relation in relations {
        let what = format!("in the output `{}`, the columns", relation.name);
        require_distinct(&what, relation.columns.iter().map(|column| column.name.as_str()))?;
    }
    Ok(wanted)
}

/// SQLite ignores case in names, so one of two such tables would silently replace the other.
fn require_distinct<'a>(what: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen = BTreeMap::new();
    for name in names {
        if let Some(other) = seen.insert(name.to_ascii_lowercase(), name) {
            return Err(Error::input(format!(
                "{what} `{other}` and `{name}` cannot both be stored, since SQLite ignores case; \
                 rename one"
            )));
        }
    }
    Ok(())
}

/// SQLite's integers are signed, so the upper half of `unsigned` would be stored as negative.
fn require_signed(results: &Results, id: usize) -> Result<()> {
    let relation = &results.program().relations[id];
    for (at, column) in relation.columns.iter().enumerate().filter(|it| it.1.ty == Type::Unsigned) {
        let largest = results.database().rows(id).iter().map(|row| row[at]).max().unwrap_or(0);
        if i64::try_from(largest).is_err() {
            return Err(Error::input(format!(
                "{}: the output `{}` has {largest} in its column `{}`, and a stored number can be at most {}; \
                 make that column a symbol with `to_string`, or a float with `to_float`",
                results.program().location(relation.span),
                relation.name,
                column.name,
                i64::MAX,
            )));
        }
    }
    Ok(())
}

pub(crate) fn output_tables(view: &View) -> Result<Vec<Table>> {
    let program = view.setup.pack()?.over_stored_beliefs();
    let wanted = storable_outputs(program)?;
    if wanted.is_empty() {
        return Ok(Vec::new());
    }
    let results = view.inputs(program, view.now, &wanted)?.evaluate(&wanted)?;
    wanted.iter().try_for_each(|&id| require_signed(&results, id))?;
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
