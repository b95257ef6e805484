//! Encoding one Parquet file on the pool, while its caller goes on to other tables.

use std::fs::File;
use std::io;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use arrow_array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::errors::ParquetError;

/// Batches are handed over at either: enough to be worth a task, and little to hold.
const ROWS_A_TASK: usize = 16 * 1024;
const BATCHES_A_TASK: usize = 128;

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
            batches.iter().try_for_each(|batch| writer.write(batch)).map_err(to_io)?;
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

/// Unwraps the cause, so that a full disk is still recognised as one.
pub(super) fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => io::Error::other(other),
    }
}
