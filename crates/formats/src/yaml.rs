//! YAML, and so JSON, as a tree in which every node knows its place.

use std::fmt;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess};
use serde_saphyr::{Spanned, UserMessageFormatter};

use crate::{Problem, did_you_mean, limits, quoted};

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub line: u64,
    pub column: u64,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    /// Only `true` and `false`, so that `no` stays Norway.
    Bool(bool),
    Number(serde_json::Number),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Key, Node)>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub line: u64,
    pub column: u64,
    pub name: String,
}

/// An empty document is [`Value::Null`]. Errors show no source line, which might hold a secret.
pub fn parse(file: &str, text: &str) -> Result<Node, Problem> {
    let budget = serde_saphyr::budget! { max_depth: limits::NESTING };
    let options = serde_saphyr::options! {
        budget: budget,
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let rendered = error.render_with_formatter(&UserMessageFormatter);
        let message = rendered.rsplit_once(" at line ").map_or(&*rendered, |(cause, _)| cause);
        let language = if file.to_lowercase().ends_with(".json") { "JSON" } else { "YAML" };
        let problem = Problem::new(file, format!("not valid {language}: {message}"));
        match error.location() {
            Some(place) => problem.at(place.line(), place.column()),
            None => problem,
        }
    })
}

/// The error names the field that is wrong, and may quote its value.
pub fn typed<T: DeserializeOwned>(value: serde_json::Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().iter().next() {
        Some(_) => format!("{}, at `{}`", error.inner(), error.path()),
        None => error.inner().to_string(),
    })
}

impl Node {
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.entries()?.iter().find(|(it, _)| it.name == key).map(|(_, node)| node)
    }

    /// `None` unless it is a map. Nothing at all counts as an empty one.
    pub fn entries(&self) -> Option<&[(Key, Node)]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            Value::Null => Some(&[]),
            _ => None,
        }
    }

    /// `None` unless it is a list. Nothing at all counts as an empty one.
    pub fn items(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            Value::Null => Some(&[]),
            _ => None,
        }
    }

    /// Text, a number or a boolean, as text.
    pub fn scalar(&self) -> Option<String> {
        match &self.value {
            Value::Bool(truth) => Some(truth.to_string()),
            Value::Number(number) => Some(number.to_string()),
            Value::Text(text) => Some(text.clone()),
            Value::Null | Value::List(_) | Value::Map(_) => None,
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(truth) => (*truth).into(),
            Value::Number(number) => number.clone().into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().map(|(key, node)| (key.name.as_str(), node.to_json())).collect()
            }
        }
    }

    /// An error is placed at this node, and may quote a value inside it.
    pub fn read<T: DeserializeOwned>(&self, file: &str) -> Result<T, Problem> {
        typed(self.to_json()).map_err(|error| self.problem(file, error))
    }

    pub fn problem(&self, file: &str, message: impl fmt::Display) -> Problem {
        Problem::new(file, message).at(self.line, self.column)
    }

    /// A warning for each key of this map that is not `known`.
    pub fn unknown_keys(&self, file: &str, known: &[&str]) -> Vec<Problem> {
        let keys = self.entries().unwrap_or_default().iter().map(|(key, _)| key);
        keys.filter(|key| !known.contains(&key.name.as_str()))
            .map(|key| key.unknown(file, known))
            .collect()
    }
}

impl Key {
    pub fn problem(&self, file: &str, message: impl fmt::Display) -> Problem {
        Problem::new(file, message).at(self.line, self.column)
    }

    pub fn unknown(&self, file: &str, known: &[&str]) -> Problem {
        let hint = did_you_mean(&self.name, known.iter().copied());
        self.problem(file, format!("unknown key {} is ignored{hint}", quoted(&self.name)))
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned { value, referenced, .. } = Spanned::deserialize(deserializer)?;
        Ok(Self { line: referenced.line().max(1), column: referenced.column().max(1), value })
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> de::Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text, a number, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Value, E> {
        Ok(Value::Bool(truth))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Value, E> {
        let finite = serde_json::Number::from_f64(number);
        finite.map(Value::Number).ok_or_else(|| E::custom("a number must be finite"))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| list.next_element().transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, node)) = map.next_entry::<Spanned<String>, Node>()? {
            let (line, column) = (key.referenced.line(), key.referenced.column());
            entries.push((Key { line, column, name: key.value }, node));
        }
        Ok(Value::Map(entries))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nodes_know_their_place() {
        let root = parse("f", "base: &b {on: no}\nlist:\n  - 1.5\n  - {<<: *b, 7: 007}\n").unwrap();
        let second = &root.get("list").unwrap().items().unwrap()[1];
        assert_eq!((second.line, second.column), (4, 5));
        assert_eq!(second.to_json(), json!({"on": "no", "7": "007"}));
        let warnings = root.unknown_keys("f", &["base", "lists"]);
        assert_eq!(
            warnings[0].to_string(),
            r#"f:2:1: unknown key "list" is ignored; did you mean "lists"?"#
        );
    }

    #[test]
    fn an_empty_document_is_null() {
        for text in ["", "# nothing yet\n"] {
            assert_eq!(parse("f", text).unwrap().value, Value::Null);
        }
    }

    #[test]
    fn errors_are_placed_and_show_no_source() {
        let problem = parse("f", "a: 1\ntoken: hunter2: x\n").unwrap_err();
        assert_eq!(problem.line, Some(2));
        assert!(!problem.message.contains("hunter2"), "{problem}");
        assert_eq!(parse("f", "a: 1\na: 2\n").unwrap_err().line, Some(2));
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth| parse("f", &format!("{}{}", "[".repeat(depth), "]".repeat(depth)));
        assert!(nested(limits::NESTING).is_ok());
        assert!(nested(100_000).unwrap_err().message.len() < 200);
    }
}
