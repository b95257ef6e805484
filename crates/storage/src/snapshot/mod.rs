//! History in Parquet: `FOLDER/<table>/snapshot=<N>/part-0.parquet`, committed by a manifest.
//!
//! Tables are written out of sight, moved into place whole, and only then is
//! `FOLDER/manifests/<N>.json` written. What a crash leaves without a manifest, the next writer
//! removes.

mod columns;
mod dataset;
mod encoder;
mod folder;
mod manifest;
mod notes;
mod part;
mod read;
mod sidecar;
mod stream;
mod tally;
#[cfg(test)]
mod tests;
mod views;
mod writer;

pub use arrow_array::RecordBatch;
pub use columns::Columns;
pub use dataset::Dataset;
pub use folder::{LockedFolder, lock_file};
pub use manifest::{
    LEDGER_TABLES, LOG_TABLES, Listing, Logs, Manifest, SNAPSHOT_FORMAT_VERSION, WorldRecord,
};
pub use notes::NotedFolder;
pub use part::Part;
pub(crate) use read::read_through;
pub use read::{Worlds, read_table, stored_rows, table_files};
pub use sidecar::{read_json, write_json};
pub use stream::ArrowStream;
pub use tally::{Tallies, Tally};
pub use writer::SnapshotWriter;
