//! How the columns that a file has map to those that a schema wants.

use super::{Fault, Field, Row, Schema};
use crate::spelling::fold;
use crate::values::cell::Cell;
use crate::{did_you_mean, limits, nearest, quoted};

const RETRACTED: &str = "retracted";

/// Worked out once for a header, or for each distinct list of keys.
#[derive(Debug)]
pub struct Shape {
    columns: Vec<String>,
    used: Vec<bool>,
    pub(super) world: Option<usize>,
    /// The column that makes a row of any kind a retraction.
    pub(super) retracted: Option<usize>,
    /// More than one where a table mixes kinds, and none where the columns fit no kind.
    bindings: Vec<Binding>,
    misfit: Option<String>,
    /// One for each named column that nothing reads.
    pub warnings: Vec<String>,
}

#[derive(Debug)]
struct Binding {
    /// Among the schemas offered.
    index: usize,
    schema: &'static Schema,
    /// Sorted, so that a column's own name comes before its aliases.
    sources: Vec<Source>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    slot: usize,
    alias: usize,
    column: usize,
}

impl Binding {
    fn all(folded: &[String], schemas: &[&'static Schema]) -> Vec<Self> {
        let bind = |(index, &schema): (usize, &&'static Schema)| {
            let found = folded.iter().enumerate().filter_map(|(column, name)| {
                schema.find(name).map(|(slot, alias)| Source { slot, alias, column })
            });
            let mut sources = Vec::from_iter(found);
            sources.sort();
            Self { index, schema, sources }
        };
        schemas.iter().enumerate().map(bind).collect()
    }

    /// The required columns for which `has` is false of every source.
    fn lacking(&self, has: impl Fn(usize) -> bool) -> impl Iterator<Item = &'static str> {
        let required = self.schema.columns.iter().enumerate().filter(|(_, it)| it.required);
        required
            .filter(move |(slot, _)| {
                !self.sources.iter().any(|it| it.slot == *slot && has(it.column))
            })
            .map(|(_, column)| column.name())
    }

    /// Orders bindings: a complete one is best, then the one that reads most.
    fn fit(&self, has: impl Fn(usize) -> bool + Copy) -> (bool, usize) {
        let read = self.sources.iter().filter(|source| has(source.column)).count();
        (self.lacking(has).next().is_none(), read)
    }
}

/// Whether `columns` are a whole header for one of `schemas`, and how many of them it knows.
pub fn closeness(columns: &[impl AsRef<str>], schemas: &[&'static Schema]) -> (bool, usize) {
    let folded = Vec::from_iter(columns.iter().map(|name| fold(name.as_ref())));
    Binding::all(&folded, schemas).iter().map(|it| it.fit(|_| true)).max().unwrap_or_default()
}

impl Shape {
    pub fn new(
        columns: &[impl AsRef<str>],
        schemas: &[&'static Schema],
        world_key: Option<&str>,
    ) -> Self {
        let columns = Vec::from_iter(columns.iter().map(|name| name.as_ref().trim().to_owned()));
        let folded = Vec::from_iter(columns.iter().map(|name| fold(name)));
        let world = world_key.map(fold).and_then(|key| folded.iter().position(|it| *it == key));
        let retracted = folded.iter().position(|it| it == RETRACTED);
        let (mut bindings, partial): (Vec<_>, Vec<_>) =
            Binding::all(&folded, schemas).into_iter().partition(|it| it.fit(|_| true).0);
        let misfit = if columns.len() > limits::COLUMNS {
            bindings.clear();
            Some(format!("a row may not have more than {} columns", limits::COLUMNS))
        } else {
            bindings.is_empty().then(|| explain_misfit(&columns, &partial))
        };
        let mut used = vec![false; columns.len()];
        let sources = bindings.iter().flat_map(|binding| &binding.sources);
        for column in sources.map(|source| source.column).chain(world).chain(retracted) {
            used[column] = true;
        }
        let known = bindings.iter().flat_map(|it| it.schema.columns).flat_map(|it| it.names);
        let unknown = columns.iter().zip(&used).filter(|(name, used)| !**used && !name.is_empty());
        let warn = |(name, _): (&String, _)| {
            let hint = did_you_mean(name, known.clone().copied().chain(world_key));
            format!("unknown column {} is ignored{hint}", quoted(name))
        };
        let limit = if misfit.is_some() { 0 } else { limits::WARNINGS };
        let warnings = unknown.take(limit).map(warn).collect();
        Self { columns, used, world, retracted, bindings, misfit, warnings }
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// Whether anything reads this column. The cells of the others need not be made.
    pub fn uses(&self, column: usize) -> bool {
        self.used.get(column) == Some(&true)
    }

    /// Why no kind of row has these columns.
    pub fn misfit(&self) -> Option<&str> {
        self.misfit.as_deref()
    }

    pub(super) fn field<'a>(&'a self, column: usize, cells: &'a [Cell<'a>]) -> Field<'a> {
        Field { column: &self.columns[column], cell: cells.get(column).unwrap_or(&Cell::Null) }
    }

    /// The index of the schema that fits the row best, and its fields. `warn` hears of any value
    /// that is passed over.
    pub fn bind<'a>(
        &'a self,
        cells: &'a [Cell<'a>],
        mut warn: impl FnMut(String),
    ) -> Result<(usize, Row<'a>), Fault> {
        let has = |column: usize| cells.get(column).is_some_and(|cell| !cell.is_empty());
        let binding = match self.bindings.as_slice() {
            [only] => Some(only),
            several => several.iter().rev().max_by_key(|binding| binding.fit(has)),
        };
        let binding = binding.ok_or_else(|| Fault::of_row(self.misfit().unwrap_or_default()))?;
        let mut row =
            Row(binding.schema.columns.iter().map(|it| Field::absent(it.name())).collect());
        let mut previous: Option<&Source> = None;
        for source in &binding.sources {
            let (field, taken) = (self.field(source.column, cells), row.0[source.slot]);
            match previous.filter(|it| it.slot == source.slot && has(it.column)) {
                None => (row.0[source.slot], previous) = (field, Some(source)),
                Some(_) if !has(source.column) || field.cell == taken.cell => {}
                Some(first) if first.alias == source.alias => {
                    return Err(field.fault("another column of this name says something else"));
                }
                Some(_) => warn(format!(
                    "column {} is ignored where {} has a value",
                    quoted(field.column),
                    quoted(taken.column)
                )),
            }
        }
        Ok((binding.index, row))
    }
}

fn explain_misfit(columns: &[String], partial: &[Binding]) -> String {
    let needs = |schema: &Schema| {
        let required = schema.columns.iter().filter(|it| it.required).map(|it| it.name());
        format!("{} needs {}", schema.noun, Vec::from_iter(required).join(", "))
    };
    let closest = partial.iter().rev().max_by_key(|binding| binding.sources.len());
    let Some(closest) = closest.filter(|it| it.sources.len() >= 2 || partial.len() == 1) else {
        let shown = Vec::from_iter(columns.iter().take(8).map(|name| quoted(name))).join(", ");
        let kinds = Vec::from_iter(partial.iter().take(3).map(|it| needs(it.schema))).join("; ");
        return format!("the columns [{shown}] fit no kind of row: {kinds}");
    };
    let is_spare = |column: &usize| closest.sources.iter().all(|it| it.column != *column);
    let lacking = closest.lacking(|_| true).map(|name| {
        let spare = (0..columns.len()).filter(is_spare).map(|column| columns[column].as_str());
        match nearest(name, spare) {
            Some(written) => format!("\"{name}\" (is {} a misspelling of it?)", quoted(written)),
            None => format!("\"{name}\""),
        }
    });
    format!("there is no {}; {}", Vec::from_iter(lacking).join(" and no "), needs(closest.schema))
}
