//! Reading arguments as a language model means them, wherever the schema leaves no doubt.

use serde_json::{Number, Value};

use super::Object;

/// Whether `value` is a model's way of leaving an argument out.
pub fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_str() == Some("")
}

/// `value` in a type that `schema` takes. What cannot be converted stays, for serde to refuse.
pub fn convert(value: Value, schema: &Value) -> Value {
    let mut forms = Vec::new();
    collect_forms(schema, &mut forms);
    let form = |kind: &str| forms.iter().find(|it| it.0 == kind).map(|it| it.1);
    let takes = |kind: &str| form(kind).is_some();
    let fits = |value: &Value| match value {
        Value::Null => true,
        Value::Bool(_) => takes("boolean"),
        Value::Number(number) => takes("number") || takes("integer") && !number.is_f64(),
        Value::String(_) => takes("string"),
        Value::Array(_) => takes("array"),
        Value::Object(_) => takes("object"),
    };
    let value = if forms.is_empty() || fits(&value) {
        value
    } else {
        readings(&value).into_iter().find(fits).unwrap_or(value)
    };
    match (value, form("array"), form("object")) {
        (Value::Array(items), Some(list), _) => {
            items.into_iter().map(|item| convert(item, &list["items"])).collect()
        }
        (Value::Object(members), _, Some(object)) => convert_members(members, object).into(),
        (value, ..) => value,
    }
}

fn convert_members(members: Object, schema: &Value) -> Object {
    let converted = members.into_iter().filter_map(|(name, value)| {
        let Some(property) = schema["properties"].get(&name) else {
            // In a free map, a null means something: it clears a field.
            return Some((name, convert(value, &schema["additionalProperties"])));
        };
        let is_required =
            schema["required"].as_array().is_some_and(|it| it.contains(&name.as_str().into()));
        let takes_anything = property.get("type").or(property.get("anyOf")).is_none();
        (is_required || takes_anything || !is_blank(&value))
            .then(|| (name, convert(value, property)))
    });
    converted.collect()
}

/// Each type that `schema` takes, with the part of it that describes that type.
fn collect_forms<'a>(schema: &'a Value, forms: &mut Vec<(&'a str, &'a Value)>) {
    let listed = schema["type"].as_array().into_iter().flatten();
    forms.extend(listed.chain([&schema["type"]]).filter_map(|kind| Some((kind.as_str()?, schema))));
    let choices = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array());
    choices.flatten().for_each(|choice| collect_forms(choice, forms));
}

/// What else `value` may stand for, the likeliest first.
fn readings(value: &Value) -> Vec<Value> {
    let alone = |value: &Value| Value::Array(vec![value.clone()]);
    match value {
        Value::String(text) => {
            let parsed = serde_json::from_str::<Value>(text).ok().filter(|it| !it.is_null());
            let parsed = parsed.or_else(|| Some(text.to_lowercase().parse::<bool>().ok()?.into()));
            let whole = parsed.as_ref().and_then(Value::as_number).and_then(whole);
            let in_list = alone(parsed.as_ref().filter(|it| it.is_object()).unwrap_or(value));
            // Broken JSON is a mistake to report, and no item of a list.
            let in_list = Some(in_list).filter(|_| !text.trim_start().starts_with('['));
            [parsed, whole, in_list].into_iter().flatten().collect()
        }
        Value::Number(number) => {
            whole(number).into_iter().chain([number.to_string().into(), alone(value)]).collect()
        }
        Value::Bool(truth) => vec![truth.to_string().into()],
        Value::Object(_) => vec![alone(value)],
        Value::Null | Value::Array(_) => Vec::new(),
    }
}

/// `10.0` as `10`.
fn whole(number: &Number) -> Option<Value> {
    let float = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 1e15)?;
    Some((float as i64).into())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_take_the_type_that_the_schema_wants() {
        let fact = json!({
            "type": "object", "required": ["object"],
            "properties": { "object": { "type": "string" }, "sure": { "type": ["number", "null"] } },
        });
        let facts = json!({ "type": "array", "items": fact });
        for (schema, given, meant) in [
            (json!({ "type": "integer" }), json!("10"), json!(10)),
            (json!({ "type": "integer" }), json!(10.0), json!(10)),
            (json!({ "type": "integer" }), json!("ten"), json!("ten")),
            (json!({ "type": "boolean" }), json!("True"), json!(true)),
            (json!({ "type": "string" }), json!("[1]"), json!("[1]")),
            (json!({ "type": "array" }), json!("Ada"), json!(["Ada"])),
            (json!({ "type": "array" }), json!("[\"Ada\""), json!("[\"Ada\"")),
            (json!({ "type": "object" }), json!({ "age": null }), json!({ "age": null })),
            (facts.clone(), json!(r#"[{"object": 39, "sure": ""}]"#), json!([{ "object": "39" }])),
            (facts, json!({ "object": "", "sure": "0.5" }), json!([{ "object": "", "sure": 0.5 }])),
        ] {
            assert_eq!(convert(given, &schema), meant);
        }
    }
}
