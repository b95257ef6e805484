//! One value of a row, the same whichever format it came in.

use std::borrow::Cow;

use jiff::civil::{Date, DateTime};
use lifeworld_core::Time;

use crate::yaml::{Node, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Null,
    Bool(bool),
    Text(Cow<'a, str>),
    /// A number by its type, with its digits as written so that long ids stay exact.
    Number(Cow<'a, str>),
    Float(f64),
    Date(Date),
    /// A timestamp with no zone.
    Wall(DateTime),
    Instant(Time),
    List(Vec<Cell<'a>>),
    Map(Vec<(Cow<'a, str>, Cell<'a>)>),
    /// With the cause, which is an error only if the cell is used.
    Unreadable(String),
}

impl<'a> Cell<'a> {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.trim_start().is_empty(),
            Self::List(items) => items.is_empty(),
            _ => false,
        }
    }

    /// A copy that shares its text.
    pub fn borrowed(&self) -> Cell<'_> {
        match self {
            Self::Text(text) => Cell::Text(Cow::Borrowed(text)),
            Self::Number(digits) => Cell::Number(Cow::Borrowed(digits)),
            other => other.clone(),
        }
    }

    /// `None` for what has no one-line form.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        Some(match self {
            Self::Text(text) | Self::Number(text) => Cow::Borrowed(text.trim()),
            Self::Bool(truth) => truth.to_string().into(),
            Self::Float(number) => number.to_string().into(),
            Self::Date(date) => date.to_string().into(),
            Self::Wall(wall) => wall.to_string().into(),
            Self::Instant(time) => time.to_string().into(),
            Self::Null | Self::List(_) | Self::Map(_) | Self::Unreadable(_) => return None,
        })
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Bool(truth) => (*truth).into(),
            Self::Text(text) => text.as_ref().into(),
            Self::Number(digits) => {
                digits.parse::<serde_json::Number>().map_or(digits.as_ref().into(), Into::into)
            }
            Self::Float(number) => (*number).into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(key, cell)| (key.as_ref(), cell.to_json())).collect()
            }
            _ => self.text().into(),
        }
    }

    pub fn from_yaml(node: &'a Node) -> Self {
        match &node.value {
            Value::Null => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Number(number) => Self::Number(number.to_string().into()),
            Value::Text(text) => Self::Text(text.into()),
            Value::List(items) => Self::List(items.iter().map(Self::from_yaml).collect()),
            Value::Map(entries) => {
                let entries = entries.iter();
                Self::Map(
                    entries.map(|(key, it)| ((&key.name).into(), Self::from_yaml(it))).collect(),
                )
            }
        }
    }
}
