//! One row of the table. Its types are erased here, so that the servers handle only JSON.

use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments::{Arguments, PAGE};
use super::bounded::{self, MORE, Rest};
use super::schema::{self, SchemaOf};
use super::{Call, Failure, FailureKind, Group, Object, Outcome};

/// What an operation may do to the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reads,
    Adds,
    /// It may take something out of what is believed, or out of force.
    Removes,
}

/// What a server must have been started with to offer an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    Workspace,
    Loop,
    Model,
}

type Handler = Box<dyn Fn(&mut Call, &Arguments, Object) -> Outcome<Value> + Send + Sync>;

pub struct Operation {
    pub name: &'static str,
    pub description: &'static str,
    pub group: Group,
    pub access: Access,
    /// The world refuses other roles in any case. This keeps it off their list of tools.
    pub is_for_owner: bool,
    pub need: Option<Need>,
    /// It is among the few tools that a model is shown by default.
    pub is_everyday: bool,
    pub arguments: Arguments,
    reply: SchemaOf,
    shape: Shape,
    /// Its `offset` is applied to the whole reply here, and is no part of its request.
    skips: bool,
    handler: Handler,
}

/// A reply is always an object, so that it can grow.
#[derive(Clone, Copy)]
enum Shape {
    Whole,
    /// It is the one field of this name.
    Under(&'static str),
    /// Part of a list under this name, and its `total`.
    Page(&'static str),
}

/// The request of an operation without arguments.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "No arguments.")]
pub struct Nothing {}

impl Operation {
    pub fn new<Q, R, E>(
        access: Access,
        name: &'static str,
        description: &'static str,
        handle: fn(&mut Call, Q) -> Result<R, E>,
    ) -> Self
    where
        Q: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
        E: Into<Failure> + 'static,
    {
        let handler: Handler = Box::new(move |call, arguments, fields| {
            to_json(&handle(call, arguments.read(fields.into())?).map_err(Into::into)?)
        });
        let schemas = [Q::json_schema, SchemaGenerator::subschema_for::<R>];
        Self::erased(access, name, description, schemas, handler)
    }

    /// One that reads a list of any length, and returns a page of it under the name `items`.
    pub fn listing<Q, R>(
        items: &'static str,
        name: &'static str,
        description: &'static str,
        handle: fn(&mut Call, Q) -> lifeworld::Result<Vec<R>>,
    ) -> Self
    where
        Q: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
    {
        Self::paged(items, name, description, move |call, request, places| {
            let all = handle(call, request)?;
            let total = all.len();
            Ok((all.into_iter().skip(places.start).take(places.len()).collect(), total))
        })
    }

    /// The same for a handler that finds only the items at some places, and their total.
    pub fn paged<Q, R>(
        items: &'static str,
        name: &'static str,
        description: &'static str,
        handle: impl Fn(&mut Call, Q, Range<usize>) -> lifeworld::Result<(Vec<R>, usize)>
        + Send
        + Sync
        + 'static,
    ) -> Self
    where
        Q: DeserializeOwned + JsonSchema + 'static,
        R: Serialize + JsonSchema + 'static,
    {
        let handler: Handler = Box::new(move |call, arguments, mut fields| {
            let Page { limit, offset } = Page::take(arguments, &mut fields)?;
            let start = offset.unwrap_or(0);
            let places = start..start.saturating_add(limit.unwrap_or(PAGE));
            let (page, total) = handle(call, arguments.read(fields.into())?, places)?;
            Ok(json!({ items: to_json(&page)?, "total": total }))
        });
        let schemas = [Q::json_schema, SchemaGenerator::subschema_for::<Vec<R>>];
        let mut operation = Self::erased(Access::Reads, name, description, schemas, handler);
        operation.arguments.add_paging();
        Self { shape: Shape::Page(items), ..operation }
    }

    fn erased(
        access: Access,
        name: &'static str,
        description: &'static str,
        [request, reply]: [SchemaOf; 2],
        handler: Handler,
    ) -> Self {
        Self {
            name,
            description,
            group: Group::Facts,
            access,
            is_for_owner: false,
            need: None,
            is_everyday: false,
            skips: false,
            arguments: Arguments::of(request),
            reply,
            shape: Shape::Whole,
            handler,
        }
    }

    /// Callers know the request's `field` as `name`.
    pub fn calling(mut self, field: &'static str, name: &'static str) -> Self {
        self.arguments.rename(field, name);
        self
    }

    /// Callers give the request's `fields` as one object, `name`.
    pub fn grouping(mut self, fields: &[&str], name: &'static str) -> Self {
        self.arguments.group(name, fields);
        self
    }

    /// For a handler that returns something other than an object.
    pub fn under(self, name: &'static str) -> Self {
        Self { shape: Shape::Under(name), ..self }
    }

    pub fn for_owner(self) -> Self {
        Self { is_for_owner: true, ..self }
    }

    pub fn everyday(self) -> Self {
        Self { is_everyday: true, ..self }
    }

    /// Gives an `offset` to a read whose reply holds lists, so that a long one can be had in parts.
    pub(super) fn allow_skipping(&mut self) {
        if self.access != Access::Reads || self.arguments.takes("offset") {
            return;
        }
        let reply = schema::of_reply(&|generator| self.reply_schema(generator));
        let mut fields = reply.get("properties").and_then(Value::as_object).into_iter().flatten();
        self.skips = fields.any(|(_, it)| it["type"] == "array" && it["items"]["type"] != "string");
        if self.skips {
            self.arguments.add_offset();
        }
    }

    pub fn needing(self, need: Need) -> Self {
        Self { need: Some(need), ..self }
    }

    /// Whether it returns only a page of its list, unless it is given a `limit`.
    pub fn is_paged(&self) -> bool {
        matches!(self.shape, Shape::Page(_))
    }

    pub fn run(&self, call: &mut Call, arguments: Object) -> Outcome<Value> {
        let mut fields = self.arguments.translate(arguments)?;
        let given = fields.get("offset").cloned().filter(|_| self.arguments.takes("offset"));
        let Page { offset, .. } = self.arguments.read(json!({ "offset": given }))?;
        if self.skips {
            fields.shift_remove("offset");
        }
        let mut reply = match (self.shape, (self.handler)(call, &self.arguments, fields)?) {
            (Shape::Under(name), reply) => Object::from_iter([(name.to_owned(), reply)]),
            (_, Value::Object(reply)) => reply,
            (_, other) => return Ok(other),
        };
        let offset = offset.unwrap_or(0);
        let rest = match reply.get("total").and_then(Value::as_u64) {
            _ if self.skips => Rest::Skipping(offset),
            total if self.arguments.takes("offset") => {
                Rest::Paged { offset, total: total.map(|it| it as usize) }
            }
            _ => Rest::Unavailable,
        };
        bounded::bound(&mut reply, rest, call.caller.longest_reply);
        Ok(reply.into())
    }

    pub fn reply_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let mut schema = self.unbounded_schema(generator);
        if let Some(Value::Object(fields)) = schema.get_mut("properties") {
            let description = "What was left out, and how to get it.";
            fields.insert(MORE.to_owned(), json!({ "description": description, "type": "string" }));
        }
        schema
    }

    fn unbounded_schema(&self, generator: &mut SchemaGenerator) -> Schema {
        let reply = (self.reply)(generator);
        let total = json!({
            "description": "How many there are, on all pages.", "type": "integer", "minimum": 0,
        });
        match self.shape {
            Shape::Whole => reply,
            Shape::Under(name) => {
                json_schema!({ "type": "object", "properties": { name: reply }, "required": [name] })
            }
            Shape::Page(name) => json_schema!({
                "type": "object",
                "properties": { name: reply, "total": total },
                "required": [name, "total"],
            }),
        }
    }

    /// The reply without the object that [`Self::under`] put around it.
    pub fn unwrapped<'a>(&self, reply: &'a Value) -> &'a Value {
        match self.shape {
            Shape::Under(name) if reply.get(MORE).is_none() => &reply[name],
            _ => reply,
        }
    }
}

#[derive(Deserialize)]
struct Page {
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Page {
    fn take(arguments: &Arguments, fields: &mut Object) -> Outcome<Self> {
        let own = ["limit", "offset"].into_iter().filter_map(|it| fields.shift_remove_entry(it));
        arguments.read(Object::from_iter(own).into())
    }
}

pub(super) fn to_json(reply: &impl Serialize) -> Outcome<Value> {
    serde_json::to_value(reply).map_err(|cause| FailureKind::Internal.because(cause))
}
