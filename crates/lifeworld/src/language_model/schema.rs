//! The schemas of a model's answers, and holding an answer to one. A server may ignore them.

use serde_json::{Value, json};

pub(super) fn text(longest: usize) -> Value {
    json!({"type": "string", "minLength": 1, "maxLength": longest})
}

pub(super) fn list(item: Value, most: usize) -> Value {
    json!({"type": "array", "items": item, "maxItems": most})
}

/// With no other fields than these. A server that obeys has the model write them in this order.
pub(super) fn object(fields: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": fields, "required": required, "additionalProperties": false})
}

/// Models write null for an optional field that they have no value for, which is to leave it out.
pub(super) fn drop_optional_nulls(value: &mut Value, schema: &Value) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| drop_optional_nulls(item, &schema["items"]));
        }
        Value::Object(fields) => fields.retain(|name, field| {
            drop_optional_nulls(field, &schema["properties"][name]);
            let mut required = schema["required"].as_array().into_iter().flatten();
            !field.is_null() || required.any(|it| it == name)
        }),
        _ => {}
    }
}

/// Knows `enum`, and the keywords that this file writes. An error names the place, and quotes nothing
/// of the answer, since a server can put anything there.
pub(super) fn check(value: &Value, schema: &Value, place: &str) -> Result<(), String> {
    let wrong = |cause: &str| Err(format!("{place} {cause}"));
    let bound = |keyword: &str| schema[keyword].as_u64().map(|it| it as usize);
    if let Some(allowed) = schema["enum"].as_array() {
        return if allowed.contains(value) { Ok(()) } else { wrong("is none of the choices") };
    }
    match (schema["type"].as_str().unwrap_or_default(), value) {
        ("boolean", Value::Bool(_)) => Ok(()),
        ("string", Value::String(text)) => match Some(text.chars().count()) {
            length if length < bound("minLength") => wrong("is empty"),
            length if length > bound("maxLength") => wrong("is too long"),
            _ => Ok(()),
        },
        ("array", Value::Array(items)) if Some(items.len()) > bound("maxItems") => {
            wrong("has too many items")
        }
        ("array", Value::Array(items)) => items.iter().enumerate().try_for_each(|(index, item)| {
            check(item, &schema["items"], &format!("{place}[{index}]"))
        }),
        ("object", Value::Object(fields)) => {
            let required = schema["required"].as_array().into_iter().flatten();
            match required.filter_map(Value::as_str).find(|name| !fields.contains_key(*name)) {
                Some(name) => wrong(&format!("has no {name}")),
                None => fields.iter().try_for_each(|(name, field)| {
                    match schema["properties"].get(name) {
                        Some(schema) => check(field, schema, &format!("{place}.{name}")),
                        None => wrong("has a field that was not asked for"),
                    }
                }),
            }
        }
        (kind, _) => wrong(&format!("is no {kind}")),
    }
}
