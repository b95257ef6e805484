//! Tables in and out through Arrow's C stream interface, which pandas, Polars and DuckDB all speak.

use std::ffi::CStr;
use std::sync::Arc;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::{
    ArrayRef, BooleanArray, DurationMicrosecondArray, Float64Array, Int64Array, RecordBatch,
    RecordBatchIterator, RecordBatchOptions, RecordBatchReader, StringArray,
    TimestampMicrosecondArray, UInt64Array,
};
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, Field, Schema, SchemaRef};
use lifeworld::Time;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use serde_json::Value;

use crate::values::bad_input;

const STREAM: &CStr = c"arrow_array_stream";

/// Rows that any library which reads Arrow can take, any number of times.
#[pyclass(frozen, module = "lifeworld")]
pub struct Table {
    schema: SchemaRef,
    batches: Vec<RecordBatch>,
}

#[pymethods]
impl Table {
    /// The interface lets a producer ignore the schema that is asked for.
    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_stream__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        drop(requested_schema);
        let batches = self.batches.clone().into_iter().map(Ok);
        let reader = RecordBatchIterator::new(batches, self.schema.clone());
        PyCapsule::new_with_value(py, FFI_ArrowArrayStream::new(Box::new(reader)), STREAM)
    }

    fn __len__(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    fn __repr__(&self) -> String {
        format!("<lifeworld.Table of {} rows: {}>", self.__len__(), self.columns().join(", "))
    }

    /// The names of its columns.
    #[getter]
    fn columns(&self) -> Vec<String> {
        self.schema.fields().iter().map(|it| it.name().clone()).collect()
    }
}

impl Table {
    pub fn new(batches: Vec<RecordBatch>) -> Self {
        let schema = batches.first().map_or_else(|| Schema::empty().into(), RecordBatch::schema);
        Self { schema, batches }
    }

    pub fn of_answers(answers: &Value) -> Result<Self, ArrowError> {
        let list = |name| answers[name].as_array().map_or(&[][..], Vec::as_slice);
        let (mut fields, mut arrays) = (Vec::new(), Vec::new());
        for column in list("columns") {
            let [name, declared] =
                ["name", "type"].map(|it| column[it].as_str().unwrap_or_default());
            let array = array(declared, &Vec::from_iter(list("rows").iter().map(|row| &row[name])));
            fields.push(Field::new(name, array.data_type().clone(), true));
            arrays.push(array);
        }
        let options = RecordBatchOptions::new().with_row_count(Some(list("rows").len()));
        let batch =
            RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options)?;
        Ok(Self::new(vec![batch]))
    }
}

/// Where a user has declared the type, its values tell what it is made of.
fn array(declared: &str, values: &[&Value]) -> ArrayRef {
    let cells = values.iter();
    match (declared, values.first()) {
        ("Time", _) => {
            let micros = cells.map(|it| Some(it.as_str()?.parse::<Time>().ok()?.micros()));
            Arc::new(TimestampMicrosecondArray::from_iter(micros).with_timezone("UTC"))
        }
        ("Duration", _) => {
            Arc::new(DurationMicrosecondArray::from_iter(cells.map(|it| it.as_i64())))
        }
        ("Flag", _) => Arc::new(BooleanArray::from_iter(cells.map(|it| it.as_bool()))),
        ("unsigned", _) => Arc::new(UInt64Array::from_iter(cells.map(|it| it.as_u64()))),
        _ if declared == "float" || values.iter().any(|it| it.is_f64()) => {
            Arc::new(Float64Array::from_iter(cells.map(|it| it.as_f64())))
        }
        _ if values.iter().any(|it| it.is_u64() && !it.is_i64()) => array("unsigned", values),
        ("number", _) | (_, Some(Value::Number(_))) => {
            Arc::new(Int64Array::from_iter(cells.map(|it| it.as_i64())))
        }
        _ => {
            let text = |it: &Value| it.as_str().map_or_else(|| it.to_string(), str::to_owned);
            Arc::new(StringArray::from_iter(cells.map(|it| (!it.is_null()).then(|| text(it)))))
        }
    }
}

/// A frame's stream as the bytes of an Arrow file, which `ingest` reads like any other.
pub fn read(capsule: &Bound<'_, PyCapsule>) -> PyResult<Vec<u8>> {
    let stream = capsule.pointer_checked(Some(STREAM))?.cast::<FFI_ArrowArrayStream>();
    // SAFETY: by the interface, a capsule of this name holds such a stream. It is moved out, and
    // the capsule keeps one that is marked as released.
    #[expect(unsafe_code)]
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(stream.as_ptr()) };
    let copy = move || {
        let mut reader = RecordBatchStreamReader::try_new(stream)?;
        let mut writer = StreamWriter::try_new(Vec::new(), &reader.schema())?;
        reader.try_for_each(|batch| writer.write(&batch?))?;
        writer.into_inner()
    };
    capsule.py().detach(copy).map_err(|cause| bad_input(format!("the frame: {cause}")))
}
