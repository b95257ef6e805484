//! Users' files in, with their positions for errors. No storage and no rules.
//!
//! Internal to lifeworld: only what the `lifeworld` crate exports is a stable interface.

mod batch;
#[expect(dead_code, reason = "the table readers use the rest")]
mod encoding;
mod input;
pub mod limits;
mod options;
mod problem;
mod spelling;
pub mod yaml;

pub use batch::{BadRow, Batch, Located};
pub use input::Input;
pub use options::{DateNumbers, DateOrder, DecimalMark, Dialect, Kind, Options, WorldZones};
pub use problem::{Problem, quoted};
pub use spelling::{did_you_mean, nearest};
