//! `lifeworld._native`: the table of operations and the command, for the package in `python/`.

#![cfg(feature = "extension")]

mod arrow;
mod live;
mod model;
mod session;
mod tables;
mod values;
mod workers;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use lifeworld::{MapFile, RuleSource};
    use pyo3::prelude::*;
    use serde_json::json;

    #[pymodule_export]
    use crate::arrow::Table;
    #[pymodule_export]
    use crate::live::Loop;
    #[pymodule_export]
    use crate::session::Session;
    #[pymodule_export]
    use crate::tables::{operations, replies, tools};
    #[pymodule_export]
    use crate::values::Reply;
    use crate::values::{bad_input, raised, to_python};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The rule files at `path` and those that they include, as a request takes them.
    #[pyfunction]
    fn read_rules(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
        to_python(py, &json!(RuleSource::read([path]).map_err(raised)?))
    }

    /// The map at `path`, as a request takes it.
    #[pyfunction]
    fn read_map(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
        to_python(py, &json!(MapFile::open(path).map_err(bad_input)?))
    }

    /// Runs the `lifeworld` command, and returns its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| lifeworld_cli::run(arguments))
    }
}
