//! What a file may not exceed. Each is far above real use, and is stated in `docs/formats.md`.

/// One line, CSV record or JSON object.
pub const RECORD_BYTES: usize = 64 << 20;
/// A file that is read whole: YAML or a calendar.
pub const DOCUMENT_BYTES: u64 = 256 << 20;
/// Lists and maps inside one another.
pub const NESTING: usize = 32;
/// Columns of a table, or keys of one row.
pub const COLUMNS: usize = 10_000;
/// Title and empty rows above a table's header.
pub const ROWS_ABOVE_HEADER: usize = 100;
/// Distinct warnings about one file.
pub const WARNINGS: usize = 100;
