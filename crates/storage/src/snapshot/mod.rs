//! Parquet snapshots: `FOLDER/<table>/snapshot=<N>/part-0.parquet`, committed by a manifest.
//!
//! Tables are written out of sight, moved into place whole, and only then is
//! `FOLDER/manifests/<N>.json` written. What a crash leaves without a manifest, the next writer
//! removes.

mod manifest;
mod table_file;
mod writer;

pub use manifest::{Manifest, SNAPSHOT_FORMAT_VERSION};
pub use table_file::TableFile;
pub use writer::SnapshotWriter;
