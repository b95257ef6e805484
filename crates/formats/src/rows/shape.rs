//! How the columns that a file has map to those that a schema wants.

use lifeworld_core::{Name, Order as _};

use super::misspelling::{WEIGHTY, misspelling};
use super::{Context, Fault, Field, Row, Schema};
use crate::mapping::{Mapping, shipped, starter, wide};
use crate::spelling::fold;
use crate::values::cell::Cell;
use crate::{did_you_mean, limits, nearest, quoted};

pub const RETRACTED: &str = "retracted";

const MISSPELLING: &str = "a misspelling of it";

/// Worked out once for a header, or for each distinct list of keys.
#[derive(Default)]
pub struct Shape {
    columns: Vec<String>,
    used: Vec<bool>,
    /// The unknown columns that are kept as fields.
    others: Vec<usize>,
    pub(super) world: Option<usize>,
    /// The column that makes a row of any kind a retraction.
    pub(super) retracted: Option<usize>,
    /// More than one where a table mixes kinds, and none where the columns fit no kind.
    bindings: Vec<Binding>,
    /// In place of bindings, where the columns are not ours.
    pub mapping: Option<Mapping>,
    pub(super) zone: Option<usize>,
    misfit: Option<String>,
    /// Whether the columns are surely a header, if perhaps a faulty one, and how many are known.
    pub closeness: (bool, usize),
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
    /// `--subject` is given.
    has_subject: bool,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Source {
    slot: usize,
    alias: usize,
    column: usize,
}

impl Binding {
    fn all(folded: &[String], schemas: &[&'static Schema], has_subject: bool) -> Vec<Self> {
        let bind = |(index, &schema): (usize, &&'static Schema)| {
            let found = folded.iter().enumerate().filter_map(|(column, name)| {
                schema.find(name).map(|(slot, alias)| Source { slot, alias, column })
            });
            let mut sources = Vec::from_iter(found);
            sources.order();
            Self { index, schema, sources, has_subject }
        };
        schemas.iter().enumerate().map(bind).collect()
    }

    /// The required columns for which `has` is false of every source.
    fn lacking(&self, has: impl Fn(usize) -> bool) -> impl Iterator<Item = &'static str> {
        let required = self
            .schema
            .columns
            .iter()
            .enumerate()
            .filter(|(_, it)| it.required && !(it.is_subject && self.has_subject));
        let fills = |source: &Source, slot| {
            source.slot == slot || self.schema.columns[source.slot].stands_for == Some(slot)
        };
        required
            .filter(move |(slot, _)| {
                !self.sources.iter().any(|it| fills(it, *slot) && has(it.column))
            })
            .map(|(_, column)| column.name())
    }

    fn weighty_and_absent(&self) -> impl Iterator<Item = &'static str> {
        let columns = self.schema.columns.iter().enumerate();
        let absent = columns.filter(|(slot, _)| self.sources.iter().all(|it| it.slot != *slot));
        absent
            .flat_map(|(_, column)| column.names)
            .copied()
            .filter(|name| WEIGHTY.split(' ').any(|it| it == *name))
    }

    /// Orders bindings: a complete one is best, then the one that reads most.
    fn fit(&self, has: impl Fn(usize) -> bool + Copy) -> (bool, usize) {
        let read = self.sources.iter().filter(|source| has(source.column)).count();
        (self.lacking(has).next().is_none(), read)
    }
}

impl Shape {
    /// Of a file's rows: by its map, else by our own columns, else by a shipped map, else as a wide table.
    pub fn new(columns: &[impl AsRef<str>], context: &Context) -> Self {
        let options = context.options;
        let (dialect, keys) =
            (&options.dialect, [&options.world_key, &options.zone_key].map(Option::as_deref));
        let own = Self::bound(columns, &context.schemas, keys, dialect.subject.is_some());
        let (columns, taken) =
            (&own.columns, Vec::from_iter(own.world.into_iter().chain(own.zone)));
        let mapped = match &context.map {
            _ if columns.len() > limits::COLUMNS => None,
            Some(map) => Some(map.bind(columns, dialect)),
            None if own.closeness.0 || !context.finds_maps => None,
            None => shipped::recognise(columns)
                .map(|map| map.bind(columns, dialect))
                .or_else(|| wide::bind(columns, &taken, dialect)),
        };
        match mapped {
            None => own,
            Some(Err(cause)) => {
                let closeness =
                    context.map.as_ref().map_or((true, 0), |map| (false, map.known(columns)));
                Self {
                    misfit: Some(cause),
                    bindings: Vec::new(),
                    warnings: Vec::new(),
                    closeness,
                    ..own
                }
            }
            Some(Ok(mut mapping)) => {
                let is_used = |it| {
                    mapping.columns.contains(&it)
                        || taken.contains(&it)
                        || own.retracted == Some(it)
                };
                let used = (0..columns.len()).map(is_used).collect();
                let retracted = own.retracted.filter(|it| !mapping.columns.contains(it));
                let (warnings, closeness) =
                    (std::mem::take(&mut mapping.warnings), (true, mapping.columns.len()));
                let (bindings, mapping) = (Vec::new(), Some(mapping));
                Self {
                    used,
                    retracted,
                    bindings,
                    mapping,
                    misfit: None,
                    closeness,
                    warnings,
                    ..own
                }
            }
        }
    }

    /// Of a row inside another, or of one that a map gives.
    pub fn of_schemas(
        columns: &[impl AsRef<str>],
        schemas: &[&'static Schema],
        has_subject: bool,
    ) -> Self {
        Self::bound(columns, schemas, [None; 2], has_subject)
    }

    /// `keys` name the columns of a row's world and of that world's zone.
    fn bound(
        columns: &[impl AsRef<str>],
        schemas: &[&'static Schema],
        keys: [Option<&str>; 2],
        has_subject: bool,
    ) -> Self {
        let columns = Vec::from_iter(columns.iter().map(|name| name.as_ref().trim().to_owned()));
        let folded = Vec::from_iter(columns.iter().map(|name| fold(name)));
        let find = |key: Option<&str>| {
            key.map(fold).and_then(|key| folded.iter().position(|it| *it == key))
        };
        let ([world, zone], retracted) = (keys.map(find), find(Some(RETRACTED)));
        let all = Binding::all(&folded, schemas, has_subject);
        let closeness = all.iter().map(|it| it.fit(|_| true)).max().unwrap_or_default();
        let (mut bindings, partial): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.fit(|_| true).0);
        let mut used = vec![false; columns.len()];
        let sources = bindings.iter().flat_map(|binding| &binding.sources);
        for column in sources.map(|source| source.column).chain(world).chain(zone).chain(retracted)
        {
            used[column] = true;
        }
        let unknown = columns.iter().zip(&used).filter(|(name, used)| !**used && !name.is_empty());
        let unknown = unknown.map(|(name, _)| name);
        let misfit = if columns.len() > limits::COLUMNS {
            Some(format!("a row may not have more than {} columns", limits::COLUMNS))
        } else if bindings.is_empty() {
            Some(explain_misfit(&columns, &partial))
        } else {
            let missed = || {
                bindings
                    .iter()
                    .flat_map(Binding::weighty_and_absent)
                    .chain(retracted.is_none().then_some(RETRACTED))
            };
            unknown.clone().find_map(|name| misspelling(name, missed()))
        };
        if misfit.is_some() {
            bindings.clear();
        }
        let known = bindings.iter().flat_map(|it| it.schema.columns).flat_map(|it| it.names);
        let keepers = bindings.iter().filter(|it| it.schema.keeps_others()).count();
        let is_field =
            |name: &str| keepers > 0 && !name.starts_with('_') && Name::predicate(name).is_ok();
        let warn = |name: &String| {
            let hint = did_you_mean(name, known.clone().copied().chain(keys[0])).to_string();
            let fate = match (is_field(name), keepers == bindings.len()) {
                (true, true) if hint.is_empty() => return None,
                (true, true) => "kept as a field",
                (true, false) => "ignored, except as a field of an entity",
                (false, _) => "ignored",
            };
            Some(format!("unknown column {} is {fate}{hint}", quoted(name)))
        };
        let limit = if misfit.is_some() { 0 } else { limits::WARNINGS };
        let warnings = unknown.take(limit).filter_map(warn).collect();
        let others =
            Vec::from_iter((0..columns.len()).filter(|&it| !used[it] && is_field(&columns[it])));
        others.iter().for_each(|&it| used[it] = true);
        Self {
            columns,
            used,
            others,
            world,
            zone,
            retracted,
            bindings,
            mapping: None,
            misfit,
            closeness,
            warnings,
        }
    }

    pub fn is_wide_table(&self) -> bool {
        self.mapping.as_ref().is_some_and(|it| it.is_wide)
    }

    /// Changes only what messages call a column.
    pub fn rename(&mut self, column: usize, name: String) {
        self.columns[column] = name;
    }

    /// Whether a row has something in every required column.
    pub fn is_filled(&self, cells: &[Cell]) -> bool {
        self.bindings.iter().any(|it| it.fit(|column| !cells[column].is_empty()).0)
    }

    /// What to add to [`Self::misfit`], where a map could help.
    pub fn advice(&self, context: &Context) -> String {
        let helps = context.finds_maps && context.map.is_none() && !self.closeness.0;
        let is_slip = self.misfit().is_some_and(|it| it.contains(MISSPELLING));
        if helps && !is_slip { starter::advice(&self.columns) } else { String::new() }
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

    pub(super) fn is_retracted(&self, cells: &[Cell]) -> Result<bool, Fault> {
        let Some(column) = self.retracted else { return Ok(false) };
        Ok(self.field(column, cells).boolean()?.unwrap_or(false))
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
        let others = self.others.iter().filter(|_| binding.schema.keeps_others());
        let mut row = Row(
            binding.schema.columns.iter().map(|it| Field::absent(it.name())).collect(),
            others.map(|&column| self.field(column, cells)).collect(),
        );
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
            Some(written) => format!("\"{name}\" (is {} {MISSPELLING}?)", quoted(written)),
            None => format!("\"{name}\""),
        }
    });
    format!("there is no {}; {}", Vec::from_iter(lacking).join(" and no "), needs(closest.schema))
}
