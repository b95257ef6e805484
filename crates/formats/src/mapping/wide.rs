//! A table of a date and numbers, in which each column is a measure.

use lifeworld_core::Name;

use super::{Map, Mapping, Template, Text, Value};
use crate::kinds::OBSERVATIONS;
use crate::rows::{RETRACTED, misspelling};
use crate::spelling::fold;
use crate::{Dialect, Kind, nearest};

const PEOPLE: &str =
    "person entity subject user userid username participant participantid personid";
const DAYS: &str = "date day";
const TIMES: &str = "timestamp datetime time observedat recordedat";
/// They say the same of every measure in their row.
const SHARED: [&str; 5] = ["source", "sensitive", "life_area", "unit", RETRACTED];
/// A header with one of these was meant as a kind of row, and lacks something.
const OF_OTHER_KINDS: [&str; 6] =
    ["predicate", "object", "activity", "value", "observation_type", "percept_id"];

/// `None` unless `columns` are those of a wide table. `taken` say which world a row is of.
pub fn bind(
    columns: &[String],
    taken: &[usize],
    dialect: &Dialect,
) -> Option<Result<Mapping, String>> {
    let folded = Vec::from_iter(columns.iter().map(|name| fold(name)));
    let find =
        |names: &str| names.split(' ').find_map(|name| folded.iter().position(|it| it == name));
    let (person, day, time) = (find(PEOPLE), find(DAYS), find(TIMES));
    let is_other = |name: &String| {
        nearest(name, OF_OTHER_KINDS).is_some_and(|it| it.len().abs_diff(name.len()) < 2)
    };
    if day.or(time).is_none()
        || dialect.kind.is_some_and(|it| it != Kind::Observations)
        || columns.iter().any(is_other)
    {
        return None;
    }
    let shared = [("entity", person), ("date", day), ("timestamp", time)].into_iter();
    let shared = shared.chain(SHARED.map(|name| (name, find(&fold(name)))));
    let shared = Vec::from_iter(shared.filter_map(|(name, column)| Some((name, column?))));
    let is_spare =
        |column: &usize| !taken.contains(column) && shared.iter().all(|it| it.1 != *column);
    let spare = Vec::from_iter((0..columns.len()).filter(is_spare));
    if let Some(cause) = spare.iter().find_map(|&column| misspelling(&columns[column], SHARED)) {
        return Some(Err(cause));
    }
    let template = |&column: &usize| {
        let (measure, unit) = measure(&columns[column])?;
        let fields = shared.iter().map(|&(name, column)| (name, Value::Text(Text::column(column))));
        let fields = fields.chain([
            ("observation_type", Value::Text(Text::plain(&measure))),
            ("value", Value::Number(Text::column(column), unit)),
        ]);
        Some(Template {
            kind: &OBSERVATIONS,
            fields: fields.map(|it| (it.0.to_owned(), it.1)).collect(),
        })
    };
    let rows = Vec::from_iter(spare.iter().filter_map(template));
    if rows.is_empty() {
        return None;
    } else if person.is_none() && dialect.subject.is_none() {
        let cause = "nothing says whom this table of dates and measures is about; pass --subject NAME, or add a `person` column";
        return Some(Err(cause.to_owned()));
    }
    Some(Map { rows, ..Map::default() }.bind(columns, dialect).map(|mut it| {
        it.is_wide = true;
        it
    }))
}

/// `Weight (kg)` is the measure `weight` in `kg`. An id, or a column with no name, measures nothing.
pub(super) fn measure(column: &str) -> Option<(Name, Option<String>)> {
    let is_unit = |it: &str| {
        !it.is_empty() && it.chars().all(|it| it.is_alphabetic() || "%°/$€£¥".contains(it))
    };
    let bracketed =
        column.strip_suffix([')', ']', '）']).and_then(|rest| rest.rsplit_once(['(', '[', '（']));
    let (name, unit) = match bracketed.filter(|it| is_unit(it.1)) {
        Some((name, unit)) => (name, Some(unit.to_owned())),
        None => (column, None),
    };
    let name = Name::predicate(name).ok()?;
    let is_id = name == "id"
        || name.ends_with("_id")
        || name.starts_with("unnamed:")
        || name.starts_with("__");
    (name.contains(char::is_alphabetic) && !is_id).then_some((name, unit))
}
