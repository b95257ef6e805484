//! Relations as Parquet files.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use arrow_array::cast::AsArray;
use arrow_array::types as arrow;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    TimestampMicrosecondArray, UInt64Array,
};
use arrow_schema::{DataType, Schema, TimeUnit};
use lifeworld_datalog::engine::{Database, EvalError, Limit, Options};
use lifeworld_datalog::facts::ReadError;
use lifeworld_datalog::program::{Column, Program, Relation, RelationId};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::symbols::Symbols;
use lifeworld_datalog::unit::Unit;
use lifeworld_datalog::value::{Type, Word, from_float, from_number, to_float, to_number};
use lifeworld_formats::{Input, Problem, read_parquet};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterProperties;

const BATCH: usize = 1 << 16;

/// Columns are matched by name, or else by position. Timestamps and dates become microseconds.
pub fn read(
    path: &Path,
    name: &str,
    (program, id): (&Program, RelationId),
    database: &mut Database,
    options: &Options,
) -> Result<(), ReadError> {
    let (relation, started) = (&program.relations[id], Instant::now());
    let fail = |cause: String| ReadError::Io { file: name.into(), error: io::Error::other(cause) };
    let unreadable = |problem: Problem| fail(problem.message);
    let mut file = Input::open(path).and_then(read_parquet).map_err(unreadable)?;
    let places = places(&file.schema(), relation).map_err(fail)?;
    let mut done = 0;
    while let Some(batch) = file.next_batch().map_err(unreadable)? {
        let mut words = vec![0; batch.num_rows() * places.len()];
        for (number, (column, &place)) in relation.columns.iter().zip(&places).enumerate() {
            let values = values(batch.column(place), column, database.symbols()).map_err(
                |(row, problem)| {
                    let field = batch.schema_ref().field(place).name();
                    fail(format!("row {}, column `{field}`: {problem}", done + row + 1))
                },
            )?;
            words
                .chunks_exact_mut(places.len())
                .zip(values)
                .for_each(|(row, word)| row[number] = word);
        }
        database.insert(id, Rows::from_words(places.len(), words));
        done += batch.num_rows();
        let time = options.timeout.filter(|&timeout| started.elapsed() > timeout).map(Limit::Time);
        let memory = options.memory_limit.filter(|&limit| database.inserted_bytes() > limit);
        if let Some(limit) = time.or(memory.map(Limit::Memory)) {
            return Err(EvalError { limit, relation: relation.name.clone(), rows: done }.into());
        }
    }
    Ok(())
}

/// For each of the relation's columns, the file's.
fn places(schema: &Schema, relation: &Relation) -> Result<Vec<usize>, String> {
    let names: Vec<_> = schema.fields().iter().map(|field| &field.name()[..]).collect();
    let place = |column: &Column| names.iter().position(|name| *name == column.name);
    let by_name: Option<Vec<_>> = relation.columns.iter().map(place).collect();
    // A name in another place would make matching by position a silent mix-up.
    let in_place = |(own, column)| place(column).is_none_or(|place| place == own);
    let by_position =
        names.len() == relation.columns.len() && relation.columns.iter().enumerate().all(in_place);
    by_name
        .filter(|places| !places.is_empty())
        .or(by_position.then(|| (0..names.len()).collect()))
        .ok_or_else(|| {
            let wanted: Vec<_> = relation.columns.iter().map(|column| &column.name[..]).collect();
            format!(
                "`{}` needs the columns ({}), but it has ({})",
                relation.name,
                wanted.join(", "),
                names.join(", ")
            )
        })
}

/// An error has the number of its row in the array.
fn values(
    array: &ArrayRef,
    column: &Column,
    symbols: &Symbols,
) -> Result<Vec<Word>, (usize, String)> {
    if let Some(row) = (0..array.len()).find(|&row| array.is_null(row)) {
        return Err((row, "it is null, and a relation has no nulls".into()));
    }
    let words: Vec<Option<Word>> = match (column.ty, array.data_type(), whole_numbers(array)) {
        (Type::Symbol, DataType::Utf8, _) => {
            let word = |text| match &column.record {
                Some(record) => record.read(text, symbols),
                None => Some(symbols.intern(text)),
            };
            array.as_string::<i32>().iter().map(|text| word(text?)).collect()
        }
        (Type::Float, DataType::Float64, _) => floats::<arrow::Float64Type>(array),
        (Type::Float, DataType::Float32, _) => floats::<arrow::Float32Type>(array),
        (Type::Float, _, Some(whole)) => {
            whole.iter().map(|&n| Some(from_float(n as f64))).collect()
        }
        (Type::Number, _, Some(whole)) => {
            whole.iter().map(|&n| n.try_into().ok().map(from_number)).collect()
        }
        (Type::Unsigned, _, Some(whole)) => whole.iter().map(|&n| n.try_into().ok()).collect(),
        (ty, found, _) => {
            return Err((0, format!("it holds {found}, but `{}` is a {}", column.name, ty.name())));
        }
    };
    let unfit = |row| (row, format!("the value is no {}", column.type_name));
    words.into_iter().enumerate().map(|(row, word)| word.ok_or_else(|| unfit(row))).collect()
}

fn floats<T: ArrowPrimitiveType<Native: Into<f64>>>(array: &ArrayRef) -> Vec<Option<Word>> {
    let floats = array.as_primitive::<T>().values().iter().map(|&float| float.into());
    floats.map(|float: f64| (!float.is_nan()).then(|| from_float(float))).collect()
}

fn whole_numbers(array: &ArrayRef) -> Option<Vec<i128>> {
    fn scaled<T: ArrowPrimitiveType<Native: Into<i128>>>(
        array: &ArrayRef,
        times: i128,
        over: i128,
    ) -> Vec<i128> {
        array
            .as_primitive::<T>()
            .values()
            .iter()
            .map(|&n| (n.into() * times).div_euclid(over))
            .collect()
    }
    Some(match array.data_type() {
        DataType::Boolean => array.as_boolean().values().iter().map(i128::from).collect(),
        DataType::Int8 => scaled::<arrow::Int8Type>(array, 1, 1),
        DataType::Int16 => scaled::<arrow::Int16Type>(array, 1, 1),
        DataType::Int32 => scaled::<arrow::Int32Type>(array, 1, 1),
        DataType::Int64 => scaled::<arrow::Int64Type>(array, 1, 1),
        DataType::UInt8 => scaled::<arrow::UInt8Type>(array, 1, 1),
        DataType::UInt16 => scaled::<arrow::UInt16Type>(array, 1, 1),
        DataType::UInt32 => scaled::<arrow::UInt32Type>(array, 1, 1),
        DataType::UInt64 => scaled::<arrow::UInt64Type>(array, 1, 1),
        DataType::Date32 => scaled::<arrow::Date32Type>(array, 86_400_000_000, 1),
        DataType::Timestamp(TimeUnit::Millisecond, _) => {
            scaled::<arrow::TimestampMillisecondType>(array, 1000, 1)
        }
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            scaled::<arrow::TimestampMicrosecondType>(array, 1, 1)
        }
        DataType::Timestamp(TimeUnit::Nanosecond, _) => {
            scaled::<arrow::TimestampNanosecondType>(array, 1, 1000)
        }
        _ => return None,
    })
}

pub fn write(
    sink: impl Write + Send,
    relation: &Relation,
    rows: &Rows,
    symbols: &Symbols,
) -> io::Result<()> {
    if relation.columns.is_empty() {
        return Err(io::Error::other("a Parquet file needs at least one column"));
    }
    let batch = |start: usize| {
        let arrays = relation.columns.iter().enumerate().map(|(number, column)| {
            let words = (start..rows.len().min(start + BATCH)).map(|row| rows.row(row)[number]);
            (&column.name, array(column, words, symbols), false)
        });
        RecordBatch::try_from_iter_with_nullable(arrays).map_err(io::Error::other)
    };
    let properties =
        WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::default()));
    let options = parquet::arrow::arrow_writer::ArrowWriterOptions::new()
        .with_properties(properties.build())
        .with_skip_arrow_metadata(true);
    let mut writer = ArrowWriter::try_new_with_options(sink, batch(rows.len())?.schema(), options)?;
    for start in (0..rows.len()).step_by(BATCH) {
        writer.write(&batch(start)?)?;
    }
    writer.close()?;
    Ok(())
}

fn array(column: &Column, words: impl Iterator<Item = Word>, symbols: &Symbols) -> ArrayRef {
    match column.ty {
        Type::Number if column.unit() == Unit::Time => Arc::new(
            TimestampMicrosecondArray::from_iter_values(words.map(to_number)).with_timezone("UTC"),
        ),
        Type::Number => Arc::new(Int64Array::from_iter_values(words.map(to_number))),
        Type::Unsigned => Arc::new(UInt64Array::from_iter_values(words)),
        Type::Float => Arc::new(Float64Array::from_iter_values(words.map(to_float))),
        Type::Symbol => {
            Arc::new(LargeStringArray::from_iter_values(words.map(|word| symbols.text(word))))
        }
    }
}
