//! Why an evaluation stopped short.

use std::fmt;
use std::time::Duration;

/// An evaluation reached a limit. Its database holds part of the answer, and should be dropped.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{limit} while `{relation}` was growing ({rows} {} so far)", if *rows == 1 { "tuple" } else { "tuples" })]
pub struct EvalError {
    pub limit: Limit,
    /// The largest of the relations being derived.
    pub relation: String,
    pub rows: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Time(Duration),
    /// In bytes.
    Memory(usize),
    /// An index addresses its rows with 32 bits.
    IndexSize,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Time(timeout) => write!(f, "the timeout of {timeout:?} ran out"),
            Self::Memory(bytes @ ..0x10_0000) => {
                write!(f, "the memory limit of {bytes} bytes was reached")
            }
            Self::Memory(bytes) => write!(f, "the memory limit of {} MiB was reached", bytes >> 20),
            Self::IndexSize => write!(f, "a relation became too large to index"),
        }
    }
}
