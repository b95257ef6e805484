//! Users' files in, with their positions for errors. No storage and no rules.
//!
//! Internal to lifeworld: only what the `lifeworld` crate exports is a stable interface.
//!
//! A `layout` (CSV, JSON, Parquet and so on) cuts a file into pieces, and each piece into rows of
//! cells. `rows` matches a row's columns to one of the `kinds`, whose code makes claims and entries
//! of it, with `values` reading dates and numbers. So every kind can come in every format.
//!
//! Where the columns are not ours, a `mapping` first turns each row into rows that have them.
//!
//! Pieces are read in parallel and apart. The first value that only the rest of its column can
//! settle, such as 03/04/2024, sets off one survey of the whole file.

mod batch;
pub mod calendar;
mod encoding;
mod input;
mod kinds;
mod layout;
pub mod limits;
mod mapping;
mod ontology;
mod options;
mod problem;
mod read;
mod retraction;
mod rows;
mod series;
mod spelling;
#[cfg(test)]
mod tests;
mod values;
pub mod yaml;

pub use batch::{BadRow, Batch, Located};
pub use input::Input;
pub use layout::columnar::{ParquetFile, read_parquet};
pub use ontology::read_ontology;
pub use options::{
    DateNumbers, DateOrder, DecimalMark, Dialect, Kind, MapFile, Options, WorldZones,
};
pub use problem::{Problem, quoted};
pub use read::{read, read_claims, stream};
pub use retraction::{Retracting, Target};
pub use series::read_series;
pub use spelling::{did_you_mean, nearest};
pub use values::dates::read_time;
