//! Parquet and Arrow IPC files, as batches of rows.

use std::io::BufReader;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use super::{Content, Piece, Pieces, arrow_cells};
use crate::input::Cursor;
use crate::problem::excerpt;
use crate::rows::{Reader, Shape};
use crate::values::cell::Cell;
use crate::{Input, Problem};

const PIECE_ROWS: usize = if cfg!(test) { 4 } else { 16_384 };

#[derive(Clone, Copy)]
pub enum Container {
    Parquet,
    ArrowStream,
    ArrowFile,
}

type Failure = Box<dyn std::error::Error>;

struct Batches {
    reader: Box<dyn RecordBatchReader + Send>,
    /// Where the file states it.
    rows: Option<u64>,
}

impl Container {
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [b'P', b'A', b'R', b'1', ..] => Some(Self::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', ..] => Some(Self::ArrowFile),
            [0xff, 0xff, 0xff, 0xff, ..] => Some(Self::ArrowStream),
            _ => None,
        }
    }

    pub fn columns(self, input: &Input) -> Result<Vec<String>, Problem> {
        let schema = self.open(input)?.reader.schema();
        Ok(schema.fields().iter().map(|field| field.name().clone()).collect())
    }

    pub fn pieces(self, input: &Input) -> Result<Pieces<'_>, Problem> {
        let Batches { mut reader, rows } = self.open(input)?;
        let (mut done, mut failed) = (0, false);
        let mut rest = RecordBatch::new_empty(reader.schema());
        Ok(Box::new(std::iter::from_fn(move || {
            while rest.num_rows() == 0 && !failed {
                match self.guarded(input, || Ok(reader.next().transpose()?)).transpose()? {
                    Ok(batch) => rest = batch,
                    Err(problem) => {
                        failed = true;
                        return Some(Err(problem));
                    }
                }
            }
            let length = Some(rest.num_rows().min(PIECE_ROWS)).filter(|length| *length > 0)?;
            let content = Content::Arrow(rest.slice(0, length));
            rest = rest.slice(length, rest.num_rows() - length);
            let first_line = done + 1;
            done += length as u64;
            let progress = rows.map_or(0.0, |rows| done as f64 / rows.max(done) as f64);
            Some(Ok(Piece { first_line, progress, content }))
        })))
    }

    fn open(self, input: &Input) -> Result<Batches, Problem> {
        let bytes = BufReader::new(input.reader_at(0));
        self.guarded(input, || {
            let reader: Box<dyn RecordBatchReader + Send> = match self {
                Self::Parquet => return open_parquet(input, ArrowReaderOptions::new()),
                Self::ArrowStream => Box::new(StreamReader::try_new(bytes, None)?),
                Self::ArrowFile => Box::new(FileReader::try_new(bytes, None)?),
            };
            Ok(Batches { reader, rows: None })
        })
    }

    /// The decoders panic on some kinds of damage.
    fn guarded<T>(
        self,
        input: &Input,
        decode: impl FnOnce() -> Result<T, Failure>,
    ) -> Result<T, Problem> {
        let format = if matches!(self, Self::Parquet) { "Parquet" } else { "Arrow" };
        let outcome = without_panicking(decode);
        outcome.unwrap_or_else(|| Err("its parts do not add up".into())).map_err(|error| {
            let detail = excerpt(&error.to_string());
            input.problem(format!(
                "this {format} file is cut short or damaged; copy or export it again ({detail})"
            ))
        })
    }
}

/// `None` if `decode` panics, which then prints nothing. Any other panic reaches the usual hook.
fn without_panicking<T>(decode: impl FnOnce() -> T) -> Option<T> {
    thread_local!(static DECODING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !DECODING.get() {
                usual(info);
            }
        }));
    });
    DECODING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(false);
    outcome.ok()
}

/// A Parquet file's batches of rows, in which text is always plain strings.
pub struct ParquetFile {
    input: Input,
    reader: Box<dyn RecordBatchReader + Send>,
}

pub fn read_parquet(input: Input) -> Result<ParquetFile, Problem> {
    let plain = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let reader = Container::Parquet.guarded(&input, || open_parquet(&input, plain))?.reader;
    Ok(ParquetFile { input, reader })
}

impl ParquetFile {
    pub fn schema(&self) -> Arc<Schema> {
        self.reader.schema()
    }

    pub fn next_batch(&mut self) -> Result<Option<RecordBatch>, Problem> {
        Container::Parquet.guarded(&self.input, || Ok(self.reader.next().transpose()?))
    }
}

fn open_parquet(input: &Input, options: ArrowReaderOptions) -> Result<Batches, Failure> {
    let bytes = ParquetBytes(input.clone());
    let mut metadata = ArrowReaderMetadata::load(&bytes, options)?;
    if let Some(schema) = with_int96_as_instants(&metadata) {
        let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
        metadata = ArrowReaderMetadata::try_new(Arc::clone(metadata.metadata()), options)?;
    }
    let rows = u64::try_from(metadata.metadata().file_metadata().num_rows()).ok();
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(bytes, metadata);
    Ok(Batches { reader: Box::new(builder.with_batch_size(PIECE_ROWS).build()?), rows })
}

/// Spark's INT96 timestamps are in UTC, but would be read as zoneless nanoseconds, which also
/// overflow past the year 2262. `None` if there are none.
fn with_int96_as_instants(metadata: &ArrowReaderMetadata) -> Option<Schema> {
    fn retyped(field: &Field, is_int96: &mut impl Iterator<Item = bool>) -> Field {
        let mut inner = |field: &Arc<Field>| Arc::new(retyped(field, is_int96));
        let data_type = match field.data_type() {
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
            DataType::List(item) => DataType::List(inner(item)),
            DataType::LargeList(item) => DataType::LargeList(inner(item)),
            DataType::FixedSizeList(item, size) => DataType::FixedSizeList(inner(item), *size),
            DataType::Map(entry, sorted) => DataType::Map(inner(entry), *sorted),
            leaf => match is_int96.next() {
                Some(true) => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
                _ => leaf.clone(),
            },
        };
        field.clone().with_data_type(data_type)
    }
    let leaves = metadata.parquet_schema().columns().iter();
    let mut is_int96 = leaves.map(|leaf| leaf.physical_type() == Type::INT96);
    is_int96.clone().any(|it| it).then(|| {
        let fields = metadata.schema().fields().iter();
        Schema::new(Vec::from_iter(fields.map(|field| retyped(field, &mut is_int96))))
    })
}

struct ParquetBytes(Input);

impl Length for ParquetBytes {
    fn len(&self) -> u64 {
        self.0.size()
    }
}

impl ChunkReader for ParquetBytes {
    type T = BufReader<Cursor>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(BufReader::new(self.0.reader_at(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        match self.0.bytes_at(start, length) {
            Ok(bytes) if bytes.len() == length => Ok(bytes.into()),
            Ok(_) => Err(ParquetError::EOF("a part lies past the end".to_owned())),
            Err(problem) => Err(ParquetError::General(problem.message)),
        }
    }
}

pub fn read(rows: &RecordBatch, shape: &Shape, first_row: u64, reader: &mut Reader) {
    let columns = rows.columns().iter().enumerate();
    let columns = Vec::from_iter(columns.map(|(index, it)| {
        shape.uses(index).then(|| arrow_cells::of_field(rows.schema_ref().field(index), it))
    }));
    let mut cells = Vec::new();
    for row in 0..rows.num_rows() {
        cells.clear();
        cells.extend(columns.iter().map(|cell| cell.as_ref().map_or(Cell::Null, |cell| cell(row))));
        if !cells.iter().all(Cell::is_empty) {
            reader.start_row(first_row + row as u64);
            reader.row(shape, &cells);
        }
    }
}
