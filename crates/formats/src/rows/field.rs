//! A row's cells under their columns, and the values that need no context to read.

use std::borrow::Cow;
use std::fmt;

use smallvec::SmallVec;

use crate::problem::excerpt;
use crate::values::cell::Cell;
use crate::values::numbers;

/// One field for each column of a schema, in the schema's order.
pub struct Row<'a>(pub(super) SmallVec<[Field<'a>; 20]>, pub(super) Vec<Field<'a>>);

impl<'a> Row<'a> {
    /// For `let [subject, predicate, object] = row.fields();`.
    pub fn fields<const N: usize>(&self) -> [Field<'a>; N] {
        debug_assert_eq!(N, self.0.len(), "one name for each column of the schema");
        std::array::from_fn(|slot| self.0.get(slot).copied().unwrap_or(Field::absent("")))
    }

    /// The columns that no schema has, if this one [keeps them](super::Schema::keeps_others).
    pub fn others(&self) -> &[Field<'a>] {
        &self.1
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// As the file spells it.
    pub column: &'a str,
    pub cell: &'a Cell<'a>,
}

/// Why a row is bad.
#[derive(Clone, Debug)]
pub struct Fault {
    pub column: Option<String>,
    pub value: Option<String>,
    pub cause: String,
}

impl Fault {
    pub fn of_row(cause: impl fmt::Display) -> Self {
        Self { column: None, value: None, cause: cause.to_string() }
    }

    /// The same fault, seen from the row that holds `parent`.
    pub fn within(self, parent: &str) -> Self {
        let path = self.column.map_or(parent.to_owned(), |column| format!("{parent}.{column}"));
        Self { column: Some(path), ..self }
    }
}

impl<'a> Field<'a> {
    pub fn absent(column: &'a str) -> Self {
        Self { column, cell: &Cell::Null }
    }

    #[cold]
    pub fn fault(self, cause: impl fmt::Display) -> Fault {
        let value = self.cell.text().filter(|text| !text.is_empty()).map(|text| excerpt(&text));
        Fault { column: Some(excerpt(self.column)), value, cause: cause.to_string() }
    }

    /// For `field.required(reader.time(field)?)?`.
    pub fn required<T>(self, value: Option<T>) -> Result<T, Fault> {
        value.ok_or_else(|| self.fault("a value is required"))
    }

    /// Any single value as trimmed text; `None` if it is empty.
    #[inline]
    pub fn text(self) -> Result<Option<Cow<'a, str>>, Fault> {
        match self.cell {
            // Most of a schema's columns are absent from any one file.
            Cell::Null => Ok(None),
            _ => self.given_text(),
        }
    }

    fn given_text(self) -> Result<Option<Cow<'a, str>>, Fault> {
        match self.cell {
            Cell::Unreadable(cause) => Err(self.fault(cause)),
            Cell::List(items) if !items.is_empty() => {
                Err(self.fault("expected one value, not a list"))
            }
            Cell::Map(_) => Err(self.fault("expected one value, not a map")),
            cell => Ok(cell.text().filter(|text| !text.is_empty())),
        }
    }

    /// Like [`Self::text`], where what databases and spreadsheets write for "nothing" is nothing.
    #[inline]
    pub fn filled(self) -> Result<Option<Cow<'a, str>>, Fault> {
        let is_nothing = |text: &str| {
            matches!(
                text,
                "NULL" | "null" | "\\N" | "N/A" | "n/a" | "#N/A" | "<NA>" | "-" | "–" | "—"
            )
        };
        Ok(self.text()?.filter(|text| !is_nothing(text)))
    }

    /// Like [`Self::filled`], for a column in which these words cannot be somebody's name either.
    #[inline]
    pub(super) fn measured(self) -> Result<Option<Cow<'a, str>>, Fault> {
        Ok(self.filled()?.filter(|text| !matches!(&**text, "NA" | "None" | "none" | "NaT")))
    }

    /// Whether it is empty, or what a spreadsheet or a data frame writes where it has no value.
    pub fn is_missing(self) -> bool {
        const ERRORS: [&str; 10] = [
            "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "NaN", "nan", "NaT",
        ];
        match self.filled() {
            Ok(text) => text.is_none_or(|text| ERRORS.contains(&&*text)),
            Err(_) => false,
        }
    }

    /// Its text, if that is a time of day with no date, such as `9:30 PM` or `7 am`.
    pub fn clock(self) -> Option<Cow<'a, str>> {
        let text = self.cell.text()?;
        let rest = text.trim_start_matches(|it: char| it.is_ascii_digit());
        let hour = Some(&text[..text.len() - rest.len()]).filter(|it| matches!(it.len(), 1 | 2))?;
        if ["am", "pm"].iter().any(|half| half.eq_ignore_ascii_case(rest.trim_start())) {
            return Some(format!("{hour}:00{rest}").into());
        }
        rest.starts_with(':').then_some(text)
    }

    pub fn boolean(self) -> Result<Option<bool>, Fault> {
        const YES: &str = "true t yes y 1 1.0 x on ✓ ja oui sí wahr vrai verdadero";
        const NO: &str = "false f no n 0 0.0 off nein non falsch faux falso";
        if let Cell::Bool(truth) = self.cell {
            return Ok(Some(*truth));
        }
        let Some(text) = self.measured()? else { return Ok(None) };
        let text = text.to_lowercase();
        let is_among = |words: &str| words.split(' ').any(|word| word == text);
        match (is_among(YES), is_among(NO)) {
            (false, false) => Err(self.fault("expected true or false")),
            (truth, _) => Ok(Some(truth)),
        }
    }

    /// From 0 to 1, or a percentage.
    pub fn share(self) -> Result<Option<f64>, Fault> {
        let in_percent = self.column.contains('%');
        let share = match self.cell {
            Cell::Float(share) if !in_percent => Some(*share),
            _ => match self.measured()? {
                Some(text) => numbers::share(&text, in_percent),
                None => return Ok(None),
            },
        };
        let cause = "expected a number from 0 to 1, or a percentage such as 90%";
        share.filter(|it| (0.0..=1.0).contains(it)).map(Some).ok_or_else(|| self.fault(cause))
    }

    /// The items of a list. Anything else that is not empty is a list of one.
    pub fn items(self) -> impl Iterator<Item = Field<'a>> {
        let cells = match self.cell {
            Cell::List(items) => items.as_slice(),
            cell if cell.is_empty() => &[],
            cell => std::slice::from_ref(cell),
        };
        cells.iter().map(move |cell| Self { cell, ..self })
    }
}
