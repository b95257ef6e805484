//! Collects what the rows of one stretch of a file add up to.

use std::rc::Rc;

use lifeworld_core::{Claim, Edition, Entry, EntryKind, Name, Time, Zone};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fault, Field, Row, RowKind, Schema, Shape};
use crate::layout::json;
use crate::mapping::Map;
use crate::values::cell::Cell;
use crate::values::conventions::Conventions;
use crate::{
    BadRow, Batch, DateOrder, Kind, Located, Options, Problem, Retracting, Target, limits,
};

/// What holds for a whole file.
pub struct Context<'a> {
    pub file: &'a str,
    pub options: &'a Options,
    pub kinds: Vec<&'static RowKind>,
    pub schemas: Vec<&'static Schema>,
    /// Semicolons between cells are the sign of a locale with decimal commas.
    pub has_semicolons: bool,
    /// `None` until an ambiguous value has made us survey the whole file.
    pub conventions: Option<Conventions>,
    pub map: Option<Map>,
    /// Whether columns that are not ours may be read by a shipped map, or as a wide table.
    pub finds_maps: bool,
}

impl<'a> Context<'a> {
    pub fn new(file: &'a str, options: &'a Options) -> Self {
        let is_wanted = |it: &&RowKind| options.dialect.kind.is_none_or(|kind| kind == it.kind);
        let kinds = Vec::from_iter(crate::kinds::ALL.iter().copied().filter(is_wanted));
        let schemas = kinds.iter().map(|kind| kind.schema).collect();
        Self {
            file,
            options,
            kinds,
            schemas,
            has_semicolons: false,
            conventions: None,
            map: None,
            finds_maps: false,
        }
    }

    pub fn shape(&self, columns: &[impl AsRef<str>]) -> Shape {
        Shape::new(columns, self)
    }
}

/// The outcome of a stretch.
#[derive(Default)]
pub struct Reading {
    pub batch: Batch,
    pub evidence: Conventions,
    /// Some value was ambiguous, so `batch` is provisional: survey the file, then read this again.
    pub undecided: bool,
}

pub struct Reader<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) reading: Reading,
    /// Names repeat, so each long one is allocated once a stretch.
    pub(super) names: FxHashSet<Name>,
    pub(super) predicates: FxHashMap<Box<str>, Name>,
    /// By the schema of a nested row, if it is one, and a hash of the keys.
    shapes: FxHashMap<(Option<*const Schema>, u64), Rc<Shape>>,
    latest_shape: Option<Rc<Shape>>,
    zones: FxHashMap<Name, Option<Zone>>,
    line: u64,
    turn: u32,
    world: Option<Name>,
    /// Where it is not that of the options.
    zone: Option<Zone>,
    /// What the current row says of itself, and the options of its file.
    edition: Edition,
    /// The time of the export, in the zone of the options.
    exported_at: Option<Time>,
    /// What the current row's map takes for dates that nothing else settles.
    pub(super) usual_date_order: Option<DateOrder>,
    has_advised: bool,
    expected_rows: usize,
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self {
            context,
            reading: Reading::default(),
            names: FxHashSet::default(),
            predicates: FxHashMap::default(),
            shapes: FxHashMap::default(),
            latest_shape: None,
            zones: FxHashMap::default(),
            line: 1,
            turn: 0,
            world: None,
            zone: None,
            edition: Edition::default(),
            usual_date_order: None,
            has_advised: false,
            expected_rows: 0,
            exported_at: context.options.exported_at(&context.options.zone).ok().flatten(),
        }
    }

    /// Makes room for so many rows, once they turn out to be claims.
    pub fn expect_rows(&mut self, rows: usize) {
        self.expected_rows = rows;
    }

    pub fn finish(self) -> Reading {
        self.reading
    }

    /// That of the current row's world.
    pub fn zone(&self) -> &Zone {
        self.zone.as_ref().unwrap_or(&self.context.options.zone)
    }

    pub fn edition(&self) -> Edition {
        self.edition
    }

    /// When a claim that does not say so was observed. A retraction is matched by what it says.
    pub fn observed_at(&self) -> Option<Time> {
        self.edition.exported_at.filter(|_| !self.edition.retracted)
    }

    pub fn retract(&mut self, target: Target) {
        let row = Retracting { target, exported_at: self.edition.exported_at };
        if let Err(fault) = self.entry(&row) {
            self.refuse(fault);
        }
    }

    pub fn claim(&mut self, value: Claim) {
        if self.edition.retracted {
            return self.retract(Target::like(value));
        }
        let world = self.world.clone();
        self.reading.batch.claims.reserve_exact(std::mem::take(&mut self.expected_rows));
        self.reading.batch.claims.push(Located { line: self.line, turn: self.turn, world, value });
    }

    pub fn entry(&mut self, value: &impl EntryKind) -> Result<(), Fault> {
        let (value, world) = (Entry::new(value).map_err(Fault::of_row)?, self.world.clone());
        self.reading.batch.entries.push(Located { line: self.line, turn: self.turn, world, value });
        Ok(())
    }

    /// A message is given once a file, at the first row that earns it.
    pub fn warn(&mut self, message: String) {
        let warnings = &mut self.reading.batch.warnings;
        if warnings.len() <= limits::WARNINGS && warnings.iter().all(|it| it.message != message) {
            warnings.push(Problem::new(self.context.file, message).on_line(self.line));
        }
    }

    /// Makes the current row bad without stopping, so that one run can report all its faults.
    pub fn refuse(&mut self, Fault { column, value, cause }: Fault) {
        let (line, world) = (self.line, self.world.clone());
        self.reading.batch.bad_rows.push(BadRow { line, world, column, value, cause });
    }

    /// Whatever is added, refused or warned of from now on belongs to this line.
    pub fn start_row(&mut self, line: u64) {
        if line != self.line {
            self.turn = 0;
        }
        (self.line, self.world, self.zone) = (line, None, None);
    }

    /// The shape of a row that brings its own keys.
    pub fn shape(&mut self, keys: &[impl AsRef<str>]) -> Rc<Shape> {
        if let Some(shape) = self.latest_shape.as_ref().filter(|shape| has_keys(shape, keys)) {
            return Rc::clone(shape);
        }
        let shape = self.cached_shape(None, keys);
        Rc::clone(self.latest_shape.insert(shape))
    }

    fn cached_shape(
        &mut self,
        nested: Option<&'static Schema>,
        keys: &[impl AsRef<str>],
    ) -> Rc<Shape> {
        use std::hash::{Hash, Hasher};
        let mut hasher = rustc_hash::FxHasher::default();
        keys.iter().for_each(|key| key.as_ref().hash(&mut hasher));
        let id = (nested.map(std::ptr::from_ref), hasher.finish());
        if let Some(shape) = self.shapes.get(&id).filter(|shape| has_keys(shape, keys)) {
            return Rc::clone(shape);
        }
        let shape = Rc::new(match nested {
            Some(schema) => Shape::of_schemas(keys, &[schema], false),
            None => self.context.shape(keys),
        });
        for warning in &shape.warnings {
            self.warn(match nested {
                Some(schema) => format!("in {}, {warning}", schema.noun),
                None => warning.clone(),
            });
        }
        self.shapes.insert(id, Rc::clone(&shape));
        shape
    }

    /// Reads the current row as whichever kind its shape says.
    pub fn row(&mut self, shape: &Shape, cells: &[Cell]) {
        let batch = &self.reading.batch;
        let before = (batch.claims.len(), batch.entries.len(), batch.bad_rows.len());
        let outcome = self.enter_world(shape, cells).and_then(|()| {
            if let Some(cause) = shape.misfit() {
                let is_first = !std::mem::replace(&mut self.has_advised, true);
                let advice = if is_first { shape.advice(self.context) } else { String::new() };
                return Err(Fault::of_row(format!("{cause}{advice}")));
            }
            self.edition.retracted = shape.is_retracted(cells)?;
            self.usual_date_order = shape.mapping.as_ref().and_then(|it| it.date_order);
            if let Some(mapping) = &shape.mapping {
                return mapping.read(shape.columns(), cells, self);
            }
            let (index, row) = shape.bind(cells, |warning| self.warn(warning))?;
            let kind = self.context.kinds[index];
            if self.edition.retracted && kind.kind == Kind::Scenario {
                return Err(Fault::of_row("a scenario cannot be retracted"));
            }
            (kind.read)(&row, self)
        });
        if let Err(fault) = outcome {
            self.refuse(fault);
        }
        self.turn = self.turn.wrapping_add(1);
        let batch = &mut self.reading.batch;
        if batch.bad_rows.len() > before.2 {
            batch.claims.truncate(before.0);
            batch.entries.truncate(before.1);
        }
    }

    /// Reads one of the rows that a map makes of the current one.
    pub fn read_as(&mut self, kind: &RowKind, shape: &Shape, cells: &[Cell]) -> Result<(), Fault> {
        let of_input = self.edition;
        self.edition.retracted |= shape.is_retracted(cells)?;
        let (_, row) = shape.bind(cells, |warning| self.warn(warning))?;
        let outcome = (kind.read)(&row, self);
        self.edition = of_input;
        outcome
    }

    fn enter_world(&mut self, shape: &Shape, cells: &[Cell]) -> Result<(), Fault> {
        self.edition = Edition { exported_at: self.exported_at, ..Edition::default() };
        if let Some(column) = shape.world {
            self.world = self.optional_name(shape.field(column, cells))?;
        }
        if let Some(zone) =
            shape.zone.map(|column| shape.field(column, cells).filled()).transpose()?.flatten()
        {
            let zones = &mut self.reading.batch.zones;
            if zones.last().is_none_or(|last| last.world != self.world || last.value != zone) {
                let (world, value) = (self.world.clone(), zone.into_owned());
                zones.push(Located { line: self.line, turn: self.turn, world, value });
            }
        }
        if let (Some(world), Some(zone_of)) = (&self.world, &self.context.options.world_zones) {
            self.zone = self.zones.entry(world.clone()).or_insert_with(|| zone_of(world)).clone();
            self.edition.exported_at =
                self.context.options.exported_at(self.zone()).map_err(Fault::of_row)?;
        }
        Ok(())
    }

    /// Reads a map inside a row, or JSON text that holds one. `None` if the field is empty.
    pub fn nested<T>(
        &mut self,
        field: Field,
        schema: &'static Schema,
        read: impl FnOnce(&Row, &mut Self) -> Result<T, Fault>,
    ) -> Result<Option<T>, Fault> {
        let parsed = json::embedded(field.cell);
        match parsed.as_ref().unwrap_or(field.cell) {
            cell if cell.is_empty() => Ok(None),
            cell => self.map(cell, schema, read).map(Some).map_err(|it| it.within(field.column)),
        }
    }

    /// Reads each of a list of maps inside a row, or of JSON text that holds them.
    pub fn each_nested<T>(
        &mut self,
        field: Field,
        schema: &'static Schema,
        mut read: impl FnMut(&Row, &mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let parsed = json::embedded(field.cell);
        let list = Field { cell: parsed.as_ref().unwrap_or(field.cell), ..field };
        let read_item = |(index, item): (usize, Field)| {
            let outcome = self.map(item.cell, schema, &mut read);
            outcome.map_err(|fault| fault.within(&format!("{}[{index}]", field.column)))
        };
        list.items().enumerate().map(read_item).collect()
    }

    fn map<T>(
        &mut self,
        cell: &Cell,
        schema: &'static Schema,
        read: impl FnOnce(&Row, &mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let entries = match cell {
            Cell::Map(entries) => entries,
            Cell::Unreadable(cause) => return Err(Fault::of_row(cause)),
            _ => return Err(Fault::of_row(format!("expected {}, as a map", schema.noun))),
        };
        let (keys, cells): (Vec<&str>, Vec<Cell>) =
            entries.iter().map(|(key, cell)| (key.as_ref(), cell.clone())).unzip();
        let shape = self.cached_shape(Some(schema), &keys);
        let (_, row) = shape.bind(&cells, |warning| self.warn(warning))?;
        read(&row, self)
    }
}

fn has_keys(shape: &Shape, keys: &[impl AsRef<str>]) -> bool {
    let columns = shape.columns();
    columns.len() == keys.len()
        && columns.iter().zip(keys).all(|(it, key)| it == key.as_ref() || it == key.as_ref().trim())
}
