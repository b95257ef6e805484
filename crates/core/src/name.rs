//! Names of subjects, objects, predicates and sources, in the one form in which they are compared.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::ops::Deref;

use ecow::EcoString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// Trimmed, non-empty text in Unicode NFC. Cheap to clone.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct Name(#[schemars(with = "String")] EcoString);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    #[error("it is empty")]
    Empty,
    #[error("it is longer than {} bytes", Name::MAX_BYTES)]
    TooLong,
    #[error("it contains a NUL character")]
    Nul,
}

impl Name {
    pub const MAX_BYTES: usize = 65_536;
    /// A name that is no longer than this is held in place, so a large load follows few pointers.
    #[doc(hidden)]
    pub const INLINE_BYTES: usize = EcoString::INLINE_LIMIT;

    pub fn new(text: &str) -> Result<Self, NameError> {
        Ok(Self::trusted(normalised(text)?))
    }

    /// A predicate, in lower snake case: `playsFor` and `Plays for` are `plays_for`.
    pub fn predicate(text: &str) -> Result<Self, NameError> {
        let text = normalised(text)?;
        if text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
            return Ok(Self::trusted(text));
        }
        let is_gap = |letter: char| letter == '-' || letter.is_whitespace();
        let mut snake = String::with_capacity(text.len() + 4);
        let mut previous = '_';
        for letter in text.chars() {
            let starts_word = previous.is_lowercase() && letter.is_uppercase();
            if starts_word || (is_gap(letter) && !snake.ends_with('_')) {
                snake.push('_');
            }
            if !is_gap(letter) {
                snake.extend(letter.to_lowercase());
            }
            previous = letter;
        }
        Self::new(&snake)
    }

    /// Text that was a name before, or a constant of ours, taken without checking it again.
    #[doc(hidden)]
    pub fn trusted(text: impl AsRef<str>) -> Self {
        Self(text.as_ref().into())
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

fn normalised(text: &str) -> Result<Cow<'_, str>, NameError> {
    match text.trim() {
        "" => Err(NameError::Empty),
        text if text.len() > Name::MAX_BYTES => Err(NameError::TooLong),
        text if text.bytes().all(|byte| matches!(byte, 1..128)) => Ok(Cow::Borrowed(text)),
        text if text.contains('\0') => Err(NameError::Nul),
        text => Ok(Cow::Owned(text.nfc().collect())),
    }
}

impl TryFrom<String> for Name {
    type Error = NameError;

    fn try_from(text: String) -> Result<Self, NameError> {
        Self::new(&text)
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    #[inline]
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl PartialEq<&str> for Name {
    fn eq(&self, other: &&str) -> bool {
        self.as_str() == *other
    }
}

impl fmt::Display for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self.as_str(), formatter)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_trimmed_and_composed_but_keep_their_case() {
        assert_eq!(Name::new("  Rene\u{301}e\t").unwrap(), "Renée");
        assert_eq!(Name::new(" \n"), Err(NameError::Empty));
        assert_eq!(Name::new("a\0b"), Err(NameError::Nul));
        assert_eq!(Name::new(&"x".repeat(70_000)), Err(NameError::TooLong));
    }

    #[test]
    fn predicates_become_lower_snake_case() {
        for text in ["worksAt", "WORKS_AT", "Works at", "works-at", " works  At ", "works_at"] {
            assert_eq!(Name::predicate(text).unwrap(), "works_at", "{text}");
        }
        assert_eq!(Name::predicate("wohntÜber").unwrap(), "wohnt_über");
    }
}
