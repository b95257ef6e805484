//! How relations are held: columns, sets that reject repeats, and indexes.

mod catalog;
mod chunk;
mod column;
mod directory;
mod frame;
mod grouping;
mod index;
mod packing;
mod sample;
mod seen;
mod sketch;
mod slots;
mod summary;
mod table;

pub(crate) use catalog::{Catalog, IndexId, Stored};
pub(crate) use chunk::Chunk;
pub(crate) use column::{Cell, Column, Order, with_cells};
pub(crate) use directory::Span;
pub(crate) use frame::Frame;
pub(crate) use index::{Index, Shape};
pub(crate) use packing::{bits_of, mix};
pub(crate) use seen::{Seen, Sieve};
pub(crate) use slots::{Slot, Slots};
pub(crate) use summary::{Combine, Summary, whole};
pub(crate) use table::Table;
