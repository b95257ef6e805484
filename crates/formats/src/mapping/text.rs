//! Text in which `{Column}` stands for a cell.

use crate::rows::{Fault, Field};
use crate::spelling::fold;
use crate::values::cell::Cell;
use crate::values::numbers;

/// Among the names of a column, it stands for the flag's value.
const SUBJECT_FLAG: &str = "--subject";

#[derive(Clone)]
pub struct Text {
    parts: Vec<Part>,
    /// In the map's file.
    pub line: u64,
}

#[derive(Clone)]
enum Part {
    Plain(String),
    /// As written between its braces, until it is bound.
    Named(String),
    /// The first of these that is filled.
    Bound {
        sources: Vec<Source>,
        may_be_empty: bool,
    },
}

#[derive(Clone)]
enum Source {
    Column(usize),
    Flag(String),
}

/// One row of the input.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub columns: &'a [String],
    pub cells: &'a [Cell<'a>],
}

impl<'a> Cells<'a> {
    fn field(self, column: usize) -> Field<'a> {
        Field { column: &self.columns[column], cell: self.cells.get(column).unwrap_or(&Cell::Null) }
    }
}

/// The column of exactly this name, or else one that differs only in case and punctuation.
pub fn position(columns: &[String], name: &str) -> Option<usize> {
    let folded = fold(name);
    let exact = columns.iter().position(|it| it == name.trim());
    exact.or_else(|| columns.iter().position(|it| !folded.is_empty() && fold(it) == folded))
}

impl Text {
    pub fn parse(text: &str, line: u64) -> Result<Self, &'static str> {
        let (mut parts, mut rest) = (Vec::new(), text);
        while let Some(at) = rest.find(['{', '}']) {
            let (brace, after) = rest[at..].split_at(1);
            if let Some(after) = after.strip_prefix(brace) {
                parts.push(Part::Plain(rest[..=at].to_owned()));
                rest = after;
                continue;
            }
            let named = after.split_once('}').filter(|it| brace == "{" && !it.0.contains('{'));
            let (name, after) = named.ok_or(
                "a brace has no partner; write {Column}, or {{ and }} for the braces themselves",
            )?;
            parts.extend((at > 0).then(|| Part::Plain(rest[..at].to_owned())));
            parts.push(Part::Named(name.trim().to_owned()));
            rest = after;
        }
        parts.extend((!rest.is_empty()).then(|| Part::Plain(rest.to_owned())));
        Ok(Self { parts, line })
    }

    pub fn plain(text: &str) -> Self {
        Self { parts: vec![Part::Plain(text.to_owned())], line: 1 }
    }

    pub fn column(column: usize) -> Self {
        let sources = vec![Source::Column(column)];
        Self { parts: vec![Part::Bound { sources, may_be_empty: false }], line: 1 }
    }

    /// Finds its columns, and returns the names of those that are not there.
    pub fn bind(&mut self, columns: &[String], subject: Option<&str>) -> Vec<String> {
        let mut absent = Vec::new();
        for part in &mut self.parts {
            let Part::Named(written) = part else { continue };
            // A column's own name may hold the marks that otherwise mean something.
            if let Some(column) = columns.iter().position(|it| it == written) {
                *part = Part::Bound { sources: vec![Source::Column(column)], may_be_empty: false };
                continue;
            }
            let (names, may_be_empty) = (written.trim_end_matches('?'), written.ends_with('?'));
            let source = |name: &str| match name.trim() {
                SUBJECT_FLAG => subject.map(|it| Source::Flag(it.to_owned())),
                name => position(columns, name).map(Source::Column),
            };
            let sources = Vec::from_iter(names.split('|').filter_map(source));
            absent.extend(sources.is_empty().then(|| names.to_owned()));
            *part = Part::Bound { sources, may_be_empty };
        }
        absent
    }

    pub fn columns(&self) -> impl Iterator<Item = usize> {
        let sources = self.parts.iter().flat_map(|part| match part {
            Part::Bound { sources, .. } => sources.as_slice(),
            _ => &[],
        });
        sources.filter_map(|it| if let Source::Column(column) = it { Some(*column) } else { None })
    }

    /// Whether it is made only of columns that the file does not have.
    pub fn is_unbound(&self) -> bool {
        self.parts.iter().all(|it| matches!(it, Part::Bound { sources, .. } if sources.is_empty()))
    }

    /// The empty column that loses a number beside it, as a missing unit does.
    pub fn spoilt_by<'a>(&self, row: Cells<'a>) -> Option<&'a str> {
        let mut fields = self.columns().map(|column| row.field(column));
        let first = fields.next().filter(|_| self.parts.len() > 1)?.cell.text()?;
        numbers::has_unit(&first).and(fields.find(|it| it.is_missing())).map(|it| it.column)
    }

    /// Nothing, if a cell that it needs is empty. A cell that stands alone keeps its type.
    pub fn fill<'a>(&'a self, row: Cells<'a>) -> Result<Cell<'a>, Fault> {
        let first_filled = |sources: &'a [Source]| {
            sources.iter().find_map(|source| match source {
                Source::Flag(text) => Some((SUBJECT_FLAG, Cell::Text(text.into()))),
                Source::Column(column) => {
                    let Field { column, cell } =
                        Some(row.field(*column)).filter(|it| !it.is_missing())?;
                    Some((column, cell.borrowed()))
                }
            })
        };
        let mut text = String::new();
        for part in &self.parts {
            match part {
                Part::Plain(plain) if self.parts.len() == 1 => return Ok(Cell::Text(plain.into())),
                Part::Plain(plain) | Part::Named(plain) => text += plain,
                Part::Bound { sources, may_be_empty } => match first_filled(sources) {
                    Some((_, cell)) if self.parts.len() == 1 => return Ok(cell),
                    Some((column, cell)) => {
                        text += &Field { column, cell: &cell }.text()?.unwrap_or_default()
                    }
                    None if *may_be_empty => {}
                    None => return Ok(Cell::Null),
                },
            }
        }
        Ok(Cell::Text(text.into()))
    }
}
