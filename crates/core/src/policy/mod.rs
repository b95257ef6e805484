//! What the owner allows: policy rules, consents, value profiles, and lessons that suggest changes.
//!
//! These types only say what was laid down. What follows from them is up to `rules/policy/`.

/// An enum whose variants are words, spelt the same in JSON, SQL, rules and on the command line.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $word:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        $(#[$meta])*
        #[non_exhaustive]
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                formatter.write_str(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(word: &str) -> Result<Self, String> {
                match word {
                    $($word => Ok(Self::$variant),)*
                    _ => Err(format!("expected one of {}", [$($word),*].join(", "))),
                }
            }
        }
    };
}

mod condition;
mod consent;
mod lesson;
mod rule;

pub use condition::{PolicyCondition, hours_of_day};
pub use consent::{Autonomy, Consent, ConsentScope, ConsentValue};
pub use lesson::{Lesson, LessonMode, ProposedChange, ValueProfile};
pub use rule::{
    Effect, PolicyAction, PolicyRule, PolicyScope, PolicySource, RuleStatus, RuleType,
    period_length,
};

use crate::{Name, NameError};

/// The one spelling of a life area, a tag or a subject of consent: `Mental Health` is `mental_health`.
pub fn topic(text: &str) -> Result<Name, NameError> {
    Name::predicate(text)
}

/// Respells `text` in place. An error names `field`.
fn respell(
    field: &str,
    text: &mut String,
    spelling: fn(&str) -> Result<Name, NameError>,
) -> Result<(), String> {
    *text = spelling(text).map_err(|cause| format!("{field}: {cause}"))?.to_string();
    Ok(())
}

/// JSON has no other numbers, so they could not be stored.
fn finite(field: &str, number: f64) -> Result<(), String> {
    if number.is_finite() {
        Ok(())
    } else {
        Err(format!("{field}: {number} is not a finite number"))
    }
}
