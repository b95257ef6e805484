//! The operations that Python is offered, and their descriptions.

use std::sync::LazyLock;

use lifeworld_operations::{Object, Operation, local_table, schema, table};
use pyo3::prelude::*;
use schemars::generate::SchemaSettings;
use serde_json::json;

use crate::values::to_python;

/// The methods of `World`.
pub static METHODS: LazyLock<Vec<Operation>> = LazyLock::new(local_table);

/// What a model may be handed. As on a server, none of these opens a file that its caller names.
pub static TOOLS: LazyLock<Vec<Operation>> = LazyLock::new(table);

/// Each method's description and the schema of its arguments, by its name.
#[pyfunction]
pub fn operations(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    describe(py, &METHODS, |it| it.arguments.schema.clone())
}

/// The same for the tools, with schemas that every model provider reads.
#[pyfunction]
pub fn tools(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    describe(py, &TOOLS, |it| it.arguments.plain_schema())
}

fn describe<'py>(
    py: Python<'py>,
    table: &[Operation],
    schema: fn(&Operation) -> Object,
) -> PyResult<Bound<'py, PyAny>> {
    let row = |it: &Operation| json!({ "description": it.description, "arguments": schema(it), "is_paged": it.is_paged() });
    to_python(py, &table.iter().map(|it| (it.name, row(it))).collect())
}

/// For the stubs: each method's reply under `properties`, and the types that those use under `$defs`.
#[pyfunction]
pub fn replies(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let reply = |it: &Operation| (it.name.to_owned(), it.reply_schema(&mut generator).to_value());
    let replies = Object::from_iter(METHODS.iter().map(reply));
    let types = generator.take_definitions(false);
    let mut all = schemars::json_schema!({ "properties": replies, "$defs": types });
    schema::tidy(&mut all);
    to_python(py, all.as_value())
}
