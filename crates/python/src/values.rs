//! Replies and failures as Python sees them.

use lifeworld_operations::{Failure, FailureKind};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use serde_json::Value;

use crate::arrow::Table;

/// Kept on this side, so that rows which are only wanted as Arrow never become Python objects.
#[pyclass(frozen, module = "lifeworld._native")]
pub struct Reply(pub Value);

#[pymethods]
impl Reply {
    fn value<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0)
    }

    /// The length of one of its lists, or 0 if it has no such list.
    fn count(&self, key: &str) -> usize {
        self.0[key].as_array().map_or(0, Vec::len)
    }

    fn field<'py>(&self, py: Python<'py>, key: &str) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, self.0.get(key).ok_or_else(|| PyKeyError::new_err(key.to_owned()))?)
    }

    /// For the reply to a query.
    fn table(&self, py: Python<'_>) -> PyResult<Table> {
        py.detach(|| Table::of_answers(&self.0)).map_err(internal)
    }
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => py.None().into_bound_py_any(py),
        Value::Bool(flag) => flag.into_bound_py_any(py),
        Value::Number(number) => match number.as_i128() {
            Some(whole) => whole.into_bound_py_any(py),
            None => number.as_f64().into_bound_py_any(py),
        },
        Value::String(text) => text.into_bound_py_any(py),
        Value::Array(items) => {
            let items: PyResult<Vec<_>> = items.iter().map(|it| to_python(py, it)).collect();
            PyList::new(py, items?)?.into_bound_py_any(py)
        }
        Value::Object(fields) => {
            let dict = PyDict::new(py);
            fields.iter().try_for_each(|(key, it)| dict.set_item(key, to_python(py, it)?))?;
            dict.into_bound_py_any(py)
        }
    }
}

/// The subclass of `lifeworld.Error` for its kind.
pub fn raised(failure: impl Into<Failure>) -> PyErr {
    let Failure { kind, message, question, .. } = failure.into();
    let failure = serde_json::json!({ "kind": kind, "message": message, "question": question });
    Python::attach(|py| {
        let errors = py.import("lifeworld._errors")?;
        errors.call_method1("from_failure", (to_python(py, &failure)?,)).map(PyErr::from_value)
    })
    .unwrap_or_else(|error| error)
}

pub fn internal(cause: impl std::fmt::Display) -> PyErr {
    raised(FailureKind::Internal.because(cause))
}

pub fn bad_input(cause: impl std::fmt::Display) -> PyErr {
    raised(FailureKind::Input.because(cause))
}
