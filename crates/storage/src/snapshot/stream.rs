//! One table as an Arrow IPC stream, for a pipe.

use std::io::{self, Write};

use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use super::Part;
use crate::Result;
use crate::error::At;

pub struct ArrowStream<W: Write>(StreamWriter<W>);

impl<W: Write> ArrowStream<W> {
    /// Takes the columns from `shape`, and none of its rows.
    pub fn begin(out: W, shape: &Part) -> Result<Self> {
        placed(StreamWriter::try_new(out, &shape.batch.schema())).map(Self)
    }

    pub fn write(&mut self, part: &Part) -> Result<()> {
        if part.rows() == 0 { Ok(()) } else { placed(self.0.write(&part.batch)) }
    }

    pub fn finish(mut self) -> Result<()> {
        placed(self.0.finish())
    }
}

fn placed<T>(outcome: Result<T, ArrowError>) -> Result<T> {
    let to_io = |error| {
        if let ArrowError::IoError(_, cause) = error { cause } else { io::Error::other(error) }
    };
    outcome.map_err(to_io).at("the Arrow stream".as_ref())
}
