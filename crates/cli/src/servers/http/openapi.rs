//! The OpenAPI 3.1 document, made from the operations that this server offers.

use lifeworld_operations::{Access, Failure, Object, Operation, schema};
use schemars::generate::SchemaSettings;
use schemars::{Schema, json_schema};
use serde_json::{Value, json};

use crate::servers::Service;

pub fn document(service: &Service) -> Value {
    let settings = SchemaSettings::draft2020_12().for_serialize();
    let mut generator =
        settings.with(|it| it.definitions_path = "/components/schemas".into()).into_generator();
    let mut paths = Object::new();
    for operation in service.offered() {
        let post = describe(operation, operation.reply_schema(&mut generator));
        paths.insert(format!("/v1/{}", operation.name), json!({ "post": post }));
    }
    paths.insert("/v1/events".to_owned(), json!({ "get": events() }));

    let failure = json_schema!({
        "type": "object",
        "properties": { "error": generator.subschema_for::<Failure>() },
        "required": ["error"],
    });
    let mut schemas = generator.take_definitions(false);
    schemas.values_mut().filter_map(|it| it.try_into().ok()).for_each(schema::tidy);
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "lifeworld",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "A world model. Each answer is masked for the caller's role. \
                Replies may gain fields, and lists of values may grow.",
        },
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": {
                "Failure": { "description": "Why there is no answer.", "content": content(failure) },
            },
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
        "security": [{ "token": [] }],
    })
}

fn describe(operation: &Operation, mut reply: Schema) -> Value {
    schema::tidy(&mut reply);
    let request = operation.arguments.plain_schema();
    let only_for = if operation.is_for_owner { " Only for the owner." } else { "" };
    json!({
        "operationId": operation.name,
        "description": format!("{}{only_for}", operation.description),
        "tags": [operation.group.name()],
        "x-read-only": operation.access == Access::Reads,
        "requestBody": {
            "required": request.contains_key("required"),
            "content": content(request),
        },
        "responses": {
            "200": { "description": "The reply.", "content": content(reply) },
            "default": { "$ref": "#/components/responses/Failure" },
        },
    })
}

fn events() -> Value {
    json!({
        "operationId": "events",
        "description": "Server-sent events from now on. The data of each is a JSON object with a \
            topic, a timestamp and a payload.",
        "parameters": [{
            "name": "topic",
            "in": "query",
            "description": "Only events whose topic starts with one of these.",
            "schema": { "type": "array", "items": { "type": "string" } },
        }, {
            "name": "after",
            "in": "query",
            "description": "First the kept events after this id; 0 for all. Last-Event-ID overrides it.",
            "schema": { "type": "integer", "minimum": 0 },
        }],
        "responses": {
            "200": {
                "description": "A stream that ends when the server stops.",
                "content": { "text/event-stream": { "schema": { "type": "string" } } },
            },
            "default": { "$ref": "#/components/responses/Failure" },
        },
    })
}

fn content(schema: impl Into<Value>) -> Value {
    json!({ "application/json": { "schema": schema.into() } })
}
