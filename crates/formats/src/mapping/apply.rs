//! A map bound to one header, at work on its rows.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::text::{Cells, position};
use super::{Conversion, Map, Template, Text, Value};
use crate::rows::{Fault, Field, Reader, RowKind, Shape};
use crate::spelling::fold;
use crate::values::cell::Cell;
use crate::values::numbers;
use crate::{DateOrder, Dialect, Kind, did_you_mean, quoted};

pub struct Mapping {
    rows: Vec<Bound>,
    /// The input's columns that it reads.
    pub columns: BTreeSet<usize>,
    pub warnings: Vec<String>,
    pub date_order: Option<DateOrder>,
    pub has_sections: bool,
    /// No map was written: every column of numbers is a measure.
    pub is_wide: bool,
}

struct Bound {
    kind: &'static RowKind,
    /// Of the rows that it gives.
    shape: Shape,
    values: Vec<Value>,
    /// For each value, whether it may be a list. One that may not gives a row for each item.
    takes_list: Vec<bool>,
}

impl Map {
    /// Whether `columns` are the header of the export that this map is for.
    pub(super) fn recognises(&self, columns: &[String]) -> bool {
        self.header.iter().all(|names| names.iter().any(|name| position(columns, name).is_some()))
    }

    /// How many of `columns` it reads, which tells a header from a title above it.
    pub fn known(&self, columns: &[String]) -> usize {
        let mut read = BTreeSet::new();
        for mut field in self.rows.iter().flat_map(|it| it.fields.clone()) {
            for text in field.1.texts_mut() {
                text.bind(columns, None);
                read.extend(text.columns());
            }
        }
        read.len()
    }

    /// The error says why this map does not fit the columns.
    pub fn bind(&self, columns: &[String], dialect: &Dialect) -> Result<Mapping, String> {
        let no_column = |name: &str, place: String| {
            let hint = match did_you_mean(name, columns.iter().map(String::as_str)) {
                hint if hint.is_empty() => format!("; there are {}", listed(columns)),
                hint => hint,
            };
            format!("there is no column {}, which {place} asks for{hint}", quoted(name))
        };
        let is_absent =
            |names: &&Vec<String>| names.iter().all(|it| position(columns, it).is_none());
        if let Some(names) = self.header.iter().find(is_absent) {
            return Err(no_column(&names.join("|"), format!("the header of {}", self.file)));
        }
        let (date_order, has_sections) = (self.date_order, self.has_sections);
        let (rows, warnings) = (Vec::new(), Vec::new());
        let mut mapping = Mapping {
            rows,
            columns: BTreeSet::new(),
            warnings,
            date_order,
            has_sections,
            is_wide: false,
        };
        let mut assumes_subject = false;
        for template in
            self.rows.iter().filter(|it| dialect.kind.is_none_or(|kind| kind == it.kind.kind))
        {
            let mut template = template.clone();
            for text in template.fields.iter_mut().flat_map(|field| field.1.texts_mut()) {
                let absent = text.bind(columns, dialect.subject.as_deref());
                if let Some(name) = absent.first().filter(|_| self.header.is_empty()) {
                    return Err(no_column(name, format!("{}:{}", self.file, text.line)));
                }
                mapping.columns.extend(text.columns());
            }
            assumes_subject |= self.give_subject(&mut template, dialect)?;
            mapping.rows.push(Bound::new(template, columns, dialect.subject.is_some()));
        }
        if let Some(name) = &self.name {
            let unread = (0..columns.len())
                .filter(|it| !mapping.columns.contains(it) && !columns[*it].is_empty());
            let unread = Vec::from_iter(unread.map(|column| columns[column].clone()));
            let without = if unread.is_empty() {
                String::new()
            } else {
                format!(", without {}", listed(&unread))
            };
            mapping.warnings.push(format!("read as {name}{without}"));
        }
        if let Some(subject) =
            self.subject.as_ref().filter(|_| assumes_subject && self.name.is_some())
        {
            mapping.warnings.push(format!(
                "its rows are about {}; pass --subject for another name",
                quoted(subject)
            ));
        }
        Ok(mapping)
    }

    /// Fills in whom a template is about, if no column says. True if the map's default had to serve.
    fn give_subject(&self, template: &mut Template, dialect: &Dialect) -> Result<bool, String> {
        let schema = template.kind.schema;
        let Some(slot) = schema.columns.iter().position(|it| it.is_subject) else {
            return Ok(false);
        };
        let name = schema.columns[slot].name();
        let own = template
            .fields
            .iter()
            .position(|it| schema.find(&fold(&it.0)).is_some_and(|it| it.0 == slot));
        if let Some(own) = own {
            // An export that is recognised may still lack its column of people.
            let has_none = |text: &Text| !self.header.is_empty() && text.is_unbound();
            if !matches!(&template.fields[own].1, Value::Text(text) if has_none(text)) {
                return Ok(false);
            }
            template.fields.remove(own);
        }
        let subject = dialect.subject.as_ref().or(self.subject.as_ref()).ok_or_else(|| {
            format!(
                "{} of {} has no `{name}`; give it one, or pass --subject NAME",
                schema.noun, self.file
            )
        })?;
        template.fields.push((name.to_owned(), Value::Text(Text::plain(subject))));
        Ok(dialect.subject.is_none())
    }
}

fn listed(columns: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown = Vec::from_iter(columns.iter().take(SHOWN).map(|name| quoted(name))).join(", ");
    match columns.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

impl Bound {
    fn new(Template { kind, fields }: Template, columns: &[String], has_subject: bool) -> Self {
        const LISTS: &str = "aliases tags flags valuesafetyflags sourceperceptids actors topictags \
                             rawobservationids claims entities memories";
        let (names, mut values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
        let mut shape = Shape::of_schemas(&names, &[kind.schema], has_subject);
        // Messages and a column's conventions go by the input's names. An entity's fields keep ours.
        for (index, value) in values.iter_mut().enumerate().filter(|_| kind.kind != Kind::Entities)
        {
            let read =
                BTreeSet::from_iter(value.texts_mut().into_iter().flat_map(|it| it.columns()));
            if !read.is_empty() {
                shape.rename(
                    index,
                    Vec::from_iter(read.into_iter().map(|it| &*columns[it])).join(", "),
                );
            }
        }
        let takes_list =
            names.iter().map(|name| LISTS.split(' ').any(|it| it == fold(name))).collect();
        Self { kind, shape, values, takes_list }
    }

    /// Reads one row for each way of choosing an item from the lists at `from` and after.
    /// Returns whether there was any.
    fn read(&self, cells: &mut [Cell], from: usize, reader: &mut Reader) -> Result<bool, Fault> {
        let is_split = |&at: &usize| !self.takes_list[at] && matches!(cells[at], Cell::List(_));
        let Some(at) = (from..cells.len()).find(is_split) else {
            return match self.shape.is_filled(cells) {
                true => reader.read_as(self.kind, &self.shape, cells).map(|()| true),
                false => Ok(false),
            };
        };
        let (list, mut gave_any) = (std::mem::replace(&mut cells[at], Cell::Null), false);
        match &list {
            Cell::List(items) if !items.is_empty() => {
                for item in items {
                    cells[at] = item.clone();
                    gave_any |= self.read(cells, at + 1, reader)?;
                }
            }
            _ => gave_any = self.read(cells, at + 1, reader)?,
        }
        cells[at] = list;
        Ok(gave_any)
    }
}

impl Mapping {
    pub fn read(
        &self,
        columns: &[String],
        cells: &[Cell],
        reader: &mut Reader,
    ) -> Result<(), Fault> {
        let row = Cells { columns, cells };
        let (mut gave_any, mut has_values) = (false, !self.is_wide);
        for bound in &self.rows {
            let made = bound.values.iter().map(|value| value.fill(row, reader));
            let mut made = made.collect::<Result<SmallVec<[Cell; 8]>, _>>()?;
            let mut filled = bound.values.iter().zip(&made).filter(|it| !it.1.is_empty());
            has_values |= filled.any(|it| matches!(it.0, Value::Number(..)));
            gave_any |= bound.read(&mut made, 0, reader)?;
        }
        if has_values && !gave_any {
            reader.warn("some rows give nothing, since a cell that is needed is empty".to_owned());
        }
        Ok(())
    }
}

/// The first cell that `text` reads, to be blamed for what it gave.
fn blamed<'a>(text: &Text, row: Cells<'a>, cell: &'a Cell<'a>) -> Field<'a> {
    Field { column: text.columns().next().map_or("", |column| &row.columns[column]), cell }
}

impl Value {
    fn fill<'a>(&'a self, row: Cells<'a>, reader: &mut Reader) -> Result<Cell<'a>, Fault> {
        Ok(match self {
            Self::Text(text) => {
                let cell = text.fill(row)?;
                if let Some(empty) = text.spoilt_by(row).filter(|_| cell.is_empty()) {
                    reader.warn(format!(
                        "where {} is empty, the text that it is part of is left out; to keep the rest, write {{{empty}?}}",
                        quoted(empty)
                    ));
                }
                cell
            }
            Self::Converted(conversion) => match (conversion.fill(row)?, &conversion.default) {
                (cell, Some(default)) if cell.is_empty() => Cell::Text(default.into()),
                (cell, _) => cell,
            },
            Self::Number(text, unit) => {
                let cell = text.fill(row)?;
                match (cell.text().map(|it| numbers::has_unit(&numbers::narrowed(it))), unit) {
                    (Some(Some(false)), Some(unit)) => {
                        let gap = if unit == "%" { "" } else { " " };
                        Cell::Text(format!("{}{gap}{unit}", cell.text().unwrap_or_default()).into())
                    }
                    (Some(Some(_)), _) | (None, _) => cell,
                    (Some(None), _) => {
                        let column = quoted(blamed(text, row, &cell).column);
                        reader.warn(format!(
                            "the cells of {column} that are not numbers are ignored"
                        ));
                        Cell::Null
                    }
                }
            }
            Self::List(items) => {
                let mut cells =
                    items.iter().map(|it| it.fill(row, reader)).collect::<Result<Vec<_>, _>>()?;
                cells.retain(|cell| !cell.is_empty());
                Cell::List(cells)
            }
            Self::Map(entries) => {
                let entry = |(key, it): &'a (String, Self)| Ok((key.into(), it.fill(row, reader)?));
                Cell::Map(entries.iter().map(entry).collect::<Result<_, Fault>>()?)
            }
        })
    }
}

impl Conversion {
    fn fill<'a>(&'a self, row: Cells<'a>) -> Result<Cell<'a>, Fault> {
        let cell = self.from.fill(row)?;
        let (Some(mark), Cell::Text(text)) = (&self.split, &cell) else {
            return self.translate(cell, row);
        };
        let items = text.split(mark.as_str()).map(|item| Cell::Text(item.trim().to_owned().into()));
        let mut items =
            items.map(|item| self.translate(item, row)).collect::<Result<Vec<_>, _>>()?;
        items.retain(|item| !item.is_empty());
        Ok(Cell::List(items))
    }

    fn translate<'a>(&'a self, cell: Cell<'a>, row: Cells<'a>) -> Result<Cell<'a>, Fault> {
        let Some(word) = cell.text().filter(|it| !it.is_empty()).map(|it| it.to_lowercase()) else {
            return Ok(cell);
        };
        let known = self.words.iter().find(|it| it.0 == word);
        match (known, &self.otherwise) {
            _ if self.missing.iter().any(|it| it.to_lowercase() == word) => Ok(Cell::Null),
            (Some((_, value)), _) => Ok(Cell::Text(value.into())),
            _ if self.words.is_empty() => Ok(cell),
            (None, Some(otherwise)) => otherwise.fill(row),
            (None, None) => {
                let hint = did_you_mean(&word, self.words.iter().map(|it| it.0.as_str()));
                let cause = format!(
                    "line {} of the map has no such word, and no `otherwise`{hint}",
                    self.from.line
                );
                Err(blamed(&self.from, row, &cell).fault(cause))
            }
        }
    }
}
