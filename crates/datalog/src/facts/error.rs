//! What can be wrong with a fact file.

use crate::engine::EvalError;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {file}: {error}")]
    Io { file: String, error: std::io::Error },
    /// Lines and columns count from one, and a column is a character.
    #[error("{file}:{line}:{column}: {cause}")]
    Malformed { file: String, line: usize, column: usize, cause: Cause },
    #[error(transparent)]
    Limit(#[from] EvalError),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("the text is not UTF-8")]
    Encoding,
    #[error("the line is longer than {} MiB, or a quote in it is never closed", super::blocks::LONGEST_LINE >> 20)]
    LongLine,
    #[error("`{column}` must be {expected}, but is {value:?}")]
    Value { column: String, expected: String, value: String },
    #[error(
        "`{relation}` has {expected} columns separated by {delimiter:?}, but this line has {found}"
    )]
    Fields { relation: String, expected: usize, found: usize, delimiter: String },
    #[error("this quote is never closed")]
    OpenQuote,
    #[error("a quote inside a field must be doubled, and the whole field quoted")]
    StrayQuote,
}
