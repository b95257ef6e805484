//! JSON schemas of requests and replies, in the plain form that the most clients can read.

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::Object;

/// A type's schema, with the type erased.
pub type SchemaOf = fn(&mut SchemaGenerator) -> Schema;

pub fn of_request(request: SchemaOf) -> Object {
    let mut schema = standalone(SchemaSettings::draft2020_12().for_deserialize(), &request);
    // Some model providers refuse an object without them.
    schema.entry("properties").or_insert_with(|| json!({}));
    schema
}

/// A request's schema in the subset that every model provider reads: one type for each value, and
/// no references, constants or closed objects. An optional argument is left out, and so is not null.
pub fn plain(exact: &Object) -> Object {
    let mut schema = Schema::from(exact.clone());
    schema.remove("$defs");
    RecursiveTransform(|schema: &mut Schema| {
        let Some(schema) = schema.as_object_mut() else { return };
        flatten_choices(schema);
        if schema.shift_remove("$ref").is_some() {
            schema.insert("type".to_owned(), "object".into());
        }
        if let Some(constant) = schema.shift_remove("const") {
            schema.insert("enum".to_owned(), json!([constant]));
        }
        if let Some(Value::Array(words)) = schema.get_mut("enum") {
            words.retain(|word| !word.is_null());
        }
        if let Some(Value::Array(kinds)) = schema.get_mut("type") {
            kinds.retain(|kind| kind != "null");
        }
        split_types(schema);
        for unread in ["additionalProperties", "propertyNames", "uniqueItems", "title"] {
            schema.shift_remove(unread);
        }
        if !schema.contains_key("type") && !schema.contains_key("anyOf") {
            let kinds = ["string", "number", "boolean", "object"].map(|it| json!({ "type": it }));
            let list = json!({ "type": "array", "items": { "anyOf": kinds } });
            schema.insert("anyOf".to_owned(), kinds.into_iter().chain([list]).collect());
        }
    })
    .transform(&mut schema);
    std::mem::take(schema.ensure_object())
}

/// Drops the choice of null, makes one `enum` of choices among words, and inlines a lone choice.
fn flatten_choices(schema: &mut Object) {
    let choices = schema.shift_remove("anyOf").or_else(|| schema.shift_remove("oneOf"));
    let Some(Value::Array(mut choices)) = choices else { return };
    choices.retain(|choice| choice["type"] != "null");
    let words = |choice: &Value| match &choice["const"] {
        word @ Value::String(_) => Some(vec![word.clone()]),
        _ => choice["enum"].as_array().cloned(),
    };
    if let Some(words) = choices.iter().map(words).collect::<Option<Vec<_>>>() {
        schema.insert("type".to_owned(), "string".into());
        schema.insert("enum".to_owned(), words.concat().into());
    } else if let [Value::Object(only)] = &mut choices[..] {
        for (key, value) in std::mem::take(only) {
            schema.entry(key).or_insert(value);
        }
        flatten_choices(schema);
    } else {
        schema.insert("anyOf".to_owned(), choices.into());
    }
}

/// Turns a list of types into a choice. The other keywords stay, since each binds only its own type.
fn split_types(schema: &mut Object) {
    let Some(Value::Array(kinds)) = schema.get("type").cloned() else { return };
    if let [only] = &kinds[..] {
        schema.insert("type".to_owned(), only.clone());
    } else {
        schema.shift_remove("type");
        schema.insert("anyOf".to_owned(), kinds.iter().map(|it| json!({ "type": it })).collect());
    }
}

pub fn of_reply(reply: &dyn Fn(&mut SchemaGenerator) -> Schema) -> Object {
    standalone(SchemaSettings::draft2020_12().for_serialize(), reply)
}

/// Without references, except those that a recursive type needs.
fn standalone(settings: SchemaSettings, of: &dyn Fn(&mut SchemaGenerator) -> Schema) -> Object {
    let mut generator = settings.with(|it| it.inline_subschemas = true).into_generator();
    let mut schema = of(&mut generator);
    if !generator.definitions().is_empty() {
        schema.insert("$defs".to_owned(), generator.take_definitions(false).into());
    }
    tidy(&mut schema);
    std::mem::take(schema.ensure_object())
}

/// Drops what strict validators refuse: Rust's formats such as `uint`, the format `date-time`, which
/// has no years before 1, and `true` for a value of any type.
pub fn tidy(schema: &mut Schema) {
    RecursiveTransform(|schema: &mut Schema| {
        let Some(schema) = schema.as_object_mut() else { return };
        schema.shift_remove("format");
        for (key, part) in schema.iter_mut() {
            let parts = match (key.as_str(), part) {
                ("properties", Value::Object(properties)) => properties.values_mut().collect(),
                ("anyOf" | "oneOf", Value::Array(choices)) => choices.iter_mut().collect(),
                ("items", item) => vec![item],
                _ => Vec::new(),
            };
            parts.into_iter().filter(|it| **it == true).for_each(|it| *it = json!({}));
        }
        if schema.get("default") == Some(&Value::Null) {
            schema.shift_remove("default");
        }
        if let Some(Value::String(description)) = schema.get_mut("description") {
            *description = description.replace('\n', " ");
        }
    })
    .transform(schema);
}
