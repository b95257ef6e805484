//! Why a call to a server was not answered.

use std::fmt::Display;

use lifeworld::ErrorKind;
use schemars::JsonSchema;
use serde::Serialize;

pub type Outcome<T> = Result<T, Failure>;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Failure {
    pub kind: FailureKind,
    /// The place and the cause.
    pub message: String,
    /// The call waits for the user's yes or no to this. Make it again with [`User::Answered`].
    ///
    /// [`User::Answered`]: crate::User::Answered
    #[serde(skip)]
    pub question: Option<String>,
}

/// More kinds may be added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    Input,
    Unauthenticated,
    Denied,
    NotFound,
    TooLarge,
    Rules,
    Model,
    Busy,
    Timeout,
    Storage,
    Internal,
}

impl FailureKind {
    pub fn because(self, message: impl Display) -> Failure {
        Failure { kind: self, message: message.to_string(), question: None }
    }
}

impl From<lifeworld::Error> for Failure {
    fn from(error: lifeworld::Error) -> Self {
        FailureKind::from(error.kind()).because(error)
    }
}

impl From<lifeworld_agency::Error> for Failure {
    fn from(error: lifeworld_agency::Error) -> Self {
        FailureKind::from(error.kind()).because(error)
    }
}

impl From<ErrorKind> for FailureKind {
    fn from(kind: ErrorKind) -> Self {
        match kind {
            ErrorKind::Model => Self::Model,
            ErrorKind::Input => Self::Input,
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::Denied => Self::Denied,
            ErrorKind::Rules => Self::Rules,
            ErrorKind::Storage => Self::Storage,
            _ => Self::Internal,
        }
    }
}
