//! History in Parquet: `FOLDER/<table>/snapshot=<N>/part-0.parquet`, committed by a manifest.
//!
//! Tables are written out of sight, moved into place whole, and only then is
//! `FOLDER/manifests/<N>.json` written. What a crash leaves without a manifest, the next writer
//! removes.

mod dataset;
mod folder;
mod manifest;
mod part;
mod read;
mod stream;
#[cfg(test)]
mod tests;
mod views;
mod writer;

pub use dataset::Dataset;
pub use folder::LockedFolder;
pub use manifest::{LEDGER_TABLES, Manifest, SNAPSHOT_FORMAT_VERSION, WorldRecord};
pub use part::Part;
pub use read::{Worlds, read_table};
pub use stream::ArrowStream;
pub use writer::SnapshotWriter;
