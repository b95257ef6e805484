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

/// Drops what only Rust would understand, such as the format `uint`, which strict validators refuse.
pub fn tidy(schema: &mut Schema) {
    RecursiveTransform(|schema: &mut Schema| {
        let Some(schema) = schema.as_object_mut() else { return };
        if schema.get("format").is_some_and(|format| format != "date-time") {
            schema.shift_remove("format");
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
