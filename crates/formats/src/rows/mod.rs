//! From rows of cells, in whatever format, to claims and entries.
//!
//! To add a kind of row, declare its [`Schema`], write a function from a [`Row`] that calls
//! [`Reader::claim`] and [`Reader::entry`], and list both in `kinds`.

mod field;
mod misspelling;
mod reader;
mod schema;
mod shape;
mod typed;

pub use field::{Fault, Field, Row};
pub use misspelling::misspelling;
pub use reader::{Context, Reader, Reading};
pub use schema::{Column, RowKind, Schema};
pub use shape::{RETRACTED, Shape};
