//! How large a program may be. Each limit is far above real use, and keeps some recursion shallow
//! or some expansion small.

/// Brackets and aggregates inside one another.
pub const NESTING: usize = 64;
/// Operators applied one to the result of another, as in `1 + 2 + 3`.
pub const EXPRESSION_DEPTH: usize = 128;
/// Rules that one rule becomes, once its disjunctions and heads are multiplied out.
pub const ALTERNATIVES: usize = 1024;
/// Premises of one alternative, with those in its aggregates.
pub const PREMISES: usize = 256;
pub const COLUMNS: usize = 256;
pub const INCLUDE_DEPTH: usize = 32;
pub const FILES: usize = 1024;
pub const FILE_BYTES: usize = 64 << 20;
/// Checking stops after this many errors, and keeps no more warnings.
pub const ERRORS: usize = 200;
/// The types that one type is built from, directly or not.
pub const RELATED_TYPES: usize = 1024;
/// The source that the instances of components may copy, in all.
pub const EXPANDED_BYTES: usize = 4 << 20;
/// The text of one record, beyond which it is cut short.
pub const RECORD_TEXT_BYTES: usize = 64 << 20;
