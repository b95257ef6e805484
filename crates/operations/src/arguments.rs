//! An operation's arguments: its request type, under the names that callers know.

use lifeworld_formats::{did_you_mean, quoted};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::lenient;
use super::schema::{self, SchemaOf};
use super::{FailureKind, Object, Outcome};

/// How many items a page has, unless the caller says.
pub const PAGE: usize = 100;

pub struct Arguments {
    /// What callers are held to. Tools are described by [`Self::plain_schema`].
    pub schema: Object,
    /// Each field of the request type that callers know by another name, with that name.
    renamed: Vec<(&'static str, &'static str)>,
    /// An argument that is an object of several fields of the request type.
    group: Option<&'static str>,
    prepare: fn(&mut Object),
}

impl super::Operation {
    /// `prepare` puts right a mistake that callers often make in its arguments.
    pub fn preparing(mut self, prepare: fn(&mut Object)) -> Self {
        self.arguments.prepare = prepare;
        self
    }
}

impl Arguments {
    pub fn of(request: SchemaOf) -> Self {
        Self {
            schema: schema::of_request(request),
            renamed: Vec::new(),
            group: None,
            prepare: |_| {},
        }
    }

    pub fn plain_schema(&self) -> Object {
        schema::plain(&self.schema)
    }

    pub fn takes(&self, name: &str) -> bool {
        properties(&self.schema).any(|it| it == name)
    }

    fn change_properties(&mut self, change: impl FnOnce(&mut Object)) {
        if let Some(Value::Object(properties)) = self.schema.get_mut("properties") {
            change(properties);
        }
    }

    pub fn rename(&mut self, field: &'static str, name: &'static str) {
        self.renamed.push((field, name));
        self.change_properties(|properties| {
            let renamed = |(key, value)| (if key == field { name.to_owned() } else { key }, value);
            *properties = std::mem::take(properties).into_iter().map(renamed).collect();
        });
        let required = self.schema.get_mut("required").and_then(Value::as_array_mut);
        required.into_iter().flatten().filter(|it| *it == field).for_each(|it| *it = name.into());
    }

    /// The fields must be optional.
    pub fn group(&mut self, name: &'static str, fields: &[&str]) {
        self.group = Some(name);
        self.change_properties(|properties| {
            let members: Object =
                fields.iter().filter_map(|field| properties.shift_remove_entry(*field)).collect();
            let group = json!({
                "type": ["object", "null"], "properties": members, "additionalProperties": false,
            });
            properties.insert(name.to_owned(), group);
        });
    }

    pub fn add_paging(&mut self) {
        self.add_count("limit", "The most items to return.", PAGE);
        self.add_offset();
    }

    pub fn add_offset(&mut self) {
        self.add_count("offset", "How many items to skip.", 0);
    }

    fn add_count(&mut self, name: &str, description: &str, default: usize) {
        let count = json!({
            "description": description, "type": ["integer", "null"], "minimum": 0,
            "default": default,
        });
        self.change_properties(|properties| drop(properties.insert(name.to_owned(), count)));
    }

    /// An argument as it was meant, or None if that is to leave it out.
    fn meant(&self, name: &str, value: Value) -> Option<Value> {
        let (name, all) = (self.name(name), &self.schema["properties"]);
        let Some(schema) = all.get(name).or_else(|| all[self.group?]["properties"].get(name))
        else {
            return Some(value);
        };
        let required = self.schema.get("required").and_then(Value::as_array);
        let is_required = required.is_some_and(|names| names.iter().any(|it| it == name));
        let is_left_out = value.is_null() || !is_required && lenient::is_blank(&value);
        (!is_left_out).then(|| lenient::convert(value, schema))
    }

    /// Checks the names, and gives each argument that of its field. A field's own name is taken too,
    /// since a caller meets it in replies.
    pub fn translate(&self, mut given: Object) -> Outcome<Object> {
        (self.prepare)(&mut given);
        let mut fields = Object::new();
        let mut set = |name: &str, value| match fields.insert(self.field(name).to_owned(), value) {
            Some(_) => Err(refusal(format!("{} is given twice", quoted(self.name(name))))),
            None => Ok(()),
        };
        let group = self.group.map(|name| &self.schema["properties"][name]);
        let group = group.and_then(Value::as_object);
        for (name, value) in given {
            let Some(value) = self.meant(&name, value) else { continue };
            match (group, value) {
                (Some(group), Value::Object(members)) if self.group == Some(&name) => {
                    for (member, value) in members {
                        check_known(&member, group)?;
                        set(&member, value)?;
                    }
                }
                // A range that is one date, or words such as "last month", is all of that time.
                (Some(group), Value::String(text))
                    if self.group == Some(&name) && properties(group).eq(["from", "to"]) =>
                {
                    ["from", "to"]
                        .into_iter()
                        .try_for_each(|end| set(end, text.as_str().into()))?;
                }
                (Some(group), _) if self.group == Some(&name) => {
                    let members = properties(group).collect::<Vec<_>>().join(", ");
                    return Err(refusal(format!("{name} is an object with any of: {members}")));
                }
                (_, value) => {
                    if !group.is_some_and(|group| properties(group).any(|it| it == name)) {
                        check_known(self.name(&name), &self.schema)?;
                    }
                    set(&name, value)?;
                }
            }
        }
        let required = self.schema.get("required").and_then(Value::as_array).into_iter().flatten();
        match required.filter_map(Value::as_str).find(|it| !fields.contains_key(self.field(it))) {
            Some(missing) => Err(refusal(format!("the argument {missing} is missing"))),
            None => Ok(fields),
        }
    }

    /// Reads what [`Self::translate`] gave.
    pub fn read<T: DeserializeOwned>(&self, fields: Value) -> Outcome<T> {
        serde_path_to_error::deserialize(fields).map_err(|error| self.misread(&error))
    }

    fn misread(&self, error: &serde_path_to_error::Error<serde_json::Error>) -> super::Failure {
        /// Both the path and the cause may quote the caller, at any length.
        fn shortened(text: &str) -> String {
            text.char_indices()
                .nth(300)
                .map_or(text.into(), |(cut, _)| format!("{}…", &text[..cut]))
        }
        let (path, cause) =
            (error.path().to_string(), shortened(&in_plain_words(&error.inner().to_string())));
        let (field, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        match field {
            "" => refusal(cause),
            _ => refusal(format!("{}{}: {cause}", self.name(field), shortened(rest))),
        }
    }

    fn field<'a>(&self, name: &'a str) -> &'a str {
        self.renamed.iter().find(|pair| pair.1 == name).map_or(name, |pair| pair.0)
    }

    fn name<'a>(&self, field: &'a str) -> &'a str {
        self.renamed.iter().find(|pair| pair.0 == field).map_or(field, |pair| pair.1)
    }
}

fn properties(schema: &Object) -> impl Iterator<Item = &str> {
    let properties = schema.get("properties").and_then(Value::as_object);
    properties.into_iter().flat_map(Object::keys).map(String::as_str)
}

fn check_known(name: &str, schema: &Object) -> Outcome<()> {
    let is_closed = schema.get("additionalProperties") == Some(&Value::Bool(false));
    if !is_closed || properties(schema).any(|known| known == name) {
        return Ok(());
    }
    let mut hint = did_you_mean(name, properties(schema));
    if hint.is_empty() {
        let known = properties(schema).collect::<Vec<_>>().join(", ");
        hint = format!("; it takes {}", if known.is_empty() { "none" } else { &known });
    }
    Err(refusal(format!("there is no argument {}{hint}", quoted(name))))
}

/// Serde says what it expected by the name of a Rust type.
fn in_plain_words(cause: &str) -> String {
    let Some((found, expected)) = cause.rsplit_once(", expected ") else { return cause.to_owned() };
    let plain = match expected {
        "usize" | "u8" | "u16" | "u32" | "u64" => "a whole number, 0 or more",
        "i32" | "i64" => "a whole number",
        "f32" | "f64" => "a number",
        "a sequence" => "a list",
        _ if expected == "a map" || expected.starts_with("struct ") => "an object",
        _ => expected,
    };
    format!("{found}, expected {plain}")
}

fn refusal(message: String) -> super::Failure {
    FailureKind::Input.because(message)
}
