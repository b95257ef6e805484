//! Encoding one Parquet file on the pool, while its caller goes on to other tables.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, DictionaryArray, RecordBatch, StringArray, UInt32Array};
use arrow_schema::ArrowError;
use parquet::arrow::ArrowWriter;
use parquet::errors::ParquetError;

/// Batches are handed over at either: enough to be worth a task, and little to hold.
const ROWS_A_TASK: usize = 16 * 1024;
const BATCHES_A_TASK: usize = 128;
/// Runs that are about half as long as this gain nothing from a dictionary.
const ROWS_A_RUN: usize = 8;

/// The writer travels to each task and back, which keeps its batches in order. None once closed.
type Baton = io::Result<Option<Box<ArrowWriter<File>>>>;

pub(super) struct Encoder {
    baton: Receiver<Baton>,
    waiting: Vec<RecordBatch>,
}

impl Encoder {
    pub fn new(writer: ArrowWriter<File>) -> Self {
        let (sender, baton) = mpsc::channel();
        let _ = sender.send(Ok(Some(Box::new(writer))));
        Self { baton, waiting: Vec::new() }
    }

    pub fn write(&mut self, batch: &RecordBatch) -> io::Result<()> {
        self.waiting.extend((batch.num_rows() > 0).then(|| batch.clone()));
        let is_enough = self.waiting.len() >= BATCHES_A_TASK
            || self.waiting.iter().map(RecordBatch::num_rows).sum::<usize>() >= ROWS_A_TASK;
        if is_enough { self.hand_over(false) } else { Ok(()) }
    }

    /// Starts to finish the file and flush it to disk. [`Self::wait`] tells how that went.
    pub fn close(&mut self) -> io::Result<()> {
        self.hand_over(true)
    }

    fn hand_over(&mut self, is_last: bool) -> io::Result<()> {
        let Some(mut writer) = self.wait()? else { return Ok(()) };
        let (batches, (sender, baton)) = (std::mem::take(&mut self.waiting), mpsc::channel());
        self.baton = baton;
        let encode = move || {
            batches.iter().try_for_each(|batch| writer.write(&with_runs(batch)?)).map_err(to_io)?;
            if !is_last {
                return Ok(Some(writer));
            }
            writer.into_inner().map_err(to_io)?.sync_all().map(|()| None)
        };
        // Nobody listens only if the dataset was given up.
        rayon::spawn(move || drop(sender.send(encode())));
        Ok(())
    }

    /// A caller that is itself one of the pool's threads must work while it waits, or none might.
    pub fn wait(&mut self) -> Baton {
        let received = loop {
            match self.baton.try_recv() {
                Err(TryRecvError::Empty) if rayon::yield_now() == Some(rayon::Yield::Executed) => {}
                Err(TryRecvError::Empty) => break self.baton.recv().ok(),
                received => break received.ok(),
            }
        };
        received.unwrap_or_else(|| Err(io::Error::other("an earlier write to it failed")))
    }
}

/// Text that comes in long runs becomes a dictionary, so that the writer hashes each run and not
/// each row. The file's types stay as they were.
fn with_runs(batch: &RecordBatch) -> Result<RecordBatch, ArrowError> {
    if batch.num_rows() < ROWS_A_RUN * ROWS_A_RUN {
        return Ok(batch.clone());
    }
    let columns = batch.columns().iter().map(|it| as_runs(it).unwrap_or_else(|| it.clone()));
    RecordBatch::try_from_iter(batch.schema_ref().fields().iter().map(|it| it.name()).zip(columns))
}

fn as_runs(column: &ArrayRef) -> Option<ArrayRef> {
    let texts = column.as_string_opt::<i32>().filter(|it| it.null_count() == 0)?;
    let (mut runs, mut keys) = (Vec::new(), Vec::with_capacity(texts.len()));
    for text in texts.iter().flatten() {
        if runs.last() != Some(&text) {
            // With some slack, since the first run may be the end of a long one.
            (runs.len() <= ROWS_A_RUN + keys.len() / ROWS_A_RUN * 2).then(|| runs.push(text))?;
        }
        keys.push(runs.len() as u32 - 1);
    }
    let dictionary =
        DictionaryArray::try_new(UInt32Array::from(keys), Arc::new(StringArray::from(runs)));
    Some(Arc::new(dictionary.ok()?))
}

/// Unwraps the cause, so that a full disk is still recognised as one.
pub(super) fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}
