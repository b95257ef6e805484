//! Fact files: Soufflé's delimited text, read from any source and written to any sink in parallel.
//!
//! A line is a tuple, and ends with `\n` or `\r\n`. Symbols are taken as they stand, unless the
//! directive asks for RFC 4180's quotes. The tuple of a relation without columns is written `()`.

mod blocks;
mod error;
mod interner;
mod quick;
mod read;
mod record;
#[cfg(test)]
mod tests;
mod write;

pub use error::{Cause, ReadError};
pub use read::read;
pub use write::{Written, write};
