//! The library's one error type.

use std::fmt::{self, Display};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Its message names the place and the cause. A write that fails has changed nothing.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A request or a file is wrong.
    Input,
    /// There is no such world, or no such thing in it that the role may see.
    NotFound,
    /// The role may not do this.
    Denied,
    /// Rules have a mistake, or ran past a limit.
    Rules,
    /// The world file or a snapshot could not be read or written.
    Storage,
    /// A language model gave no answer, or one that does not fit its schema.
    Model,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    #[doc(hidden)]
    pub fn input(message: impl Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    /// A request's `field` holds `value`, which is wrong for this `cause`.
    #[doc(hidden)]
    pub fn field(field: &str, value: &str, cause: impl Display) -> Self {
        Self::input(format!("{field} {}: {cause}", lifeworld_formats::quoted(value)))
    }

    #[doc(hidden)]
    pub fn not_found(message: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    #[doc(hidden)]
    pub fn denied(message: impl Display) -> Self {
        Self::new(ErrorKind::Denied, message)
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<lifeworld_storage::Error> for Error {
    fn from(error: lifeworld_storage::Error) -> Self {
        let missing = matches!(error, lifeworld_storage::Error::NoWorld(_));
        Self::new(if missing { ErrorKind::NotFound } else { ErrorKind::Storage }, error)
    }
}

#[doc(hidden)]
impl From<lifeworld_formats::Problem> for Error {
    fn from(problem: lifeworld_formats::Problem) -> Self {
        Self::input(problem)
    }
}

#[doc(hidden)]
impl From<lifeworld_rules::RulesError> for Error {
    fn from(error: lifeworld_rules::RulesError) -> Self {
        Self::new(ErrorKind::Rules, error)
    }
}
