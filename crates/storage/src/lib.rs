//! A world on disk: the SQLite ledger with what was derived from it, and Parquet snapshots.
//!
//! Internal to lifeworld: nothing here is a stable interface, though the files are.
//!
//! A [`Store`] is an open world file. Everything is read and written through a [`Transaction`], so
//! a reader sees one moment and a writer changes all or nothing. This crate knows no rules: it
//! keeps what it is given.

mod beliefs;
mod bulk;
mod changes;
mod claims;
mod columns;
mod discard;
mod entries;
mod erase;
mod error;
mod fingerprint;
mod flusher;
mod live;
mod log;
mod migrations;
mod names;
mod news;
mod packed;
mod policy;
pub mod private;
mod repeats;
mod selection;
pub mod snapshot;
mod spans;
mod store;
mod stored;
mod tables;
mod text_index;
mod transaction;
mod upkeep;
mod witnesses;

pub use beliefs::Scope;
pub use changes::{ChangeFilter, KeyChanges};
pub use claims::ClaimFilter;
pub use entries::{Appended, EntryFilter};
pub use error::{Error, Result};
pub use flusher::Flusher;
pub use live::LiveLock;
pub use migrations::FORMAT_VERSION;
pub use names::{Reading, Spelling};
pub use policy::Current;
pub use selection::Selection;
pub use selection::objects::ObjectKeys;
pub use spans::KeySpans;
pub use store::Store;
pub use text_index::{Shelf, TextSource, TextState};
pub use transaction::Transaction;
pub use upkeep::damaged_parquet_files;
