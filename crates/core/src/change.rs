//! What one write did to one belief.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Name, Recorded, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct BeliefChange {
    pub recorded: Recorded,
    pub subject: Name,
    pub predicate: Name,
    pub shift: Shift,
    /// The time that the change is about.
    pub valid_from: Time,
    pub valid_to: Time,
    pub cause: ChangeCause,
    /// Of the claim behind it.
    pub source: Name,
    pub event: Option<Name>,
    /// Why that claim was retracted.
    pub reason: Option<String>,
}

/// An object, and whether it is denied.
pub type Signed<N = Name> = (N, bool);

/// World files hold the numbers of these variants, so a new one goes last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shift<N = Name> {
    /// What is believed in place of what.
    Value(Option<Signed<N>>, Option<Signed<N>>),
    /// From the first confidence to the second.
    Confidence(Signed<N>, f64, f64),
    /// Whether it is contested now.
    Contested(Signed<N>, bool),
}

impl<N> Shift<N> {
    pub fn map<'a, M>(&'a self, mut convert: impl FnMut(&'a N) -> M) -> Shift<M> {
        let mut signed = |(object, negated): &'a Signed<N>| (convert(object), *negated);
        match self {
            Self::Value(old, new) => {
                Shift::Value(old.as_ref().map(&mut signed), new.as_ref().map(&mut signed))
            }
            Self::Confidence(value, old, new) => Shift::Confidence(signed(value), *old, *new),
            Self::Contested(value, now) => Shift::Contested(signed(value), *now),
        }
    }
}

// World files hold the numbers of these variants, so a new one goes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChangeCause {
    Claim,
    Confirmation,
    Retraction,
    Upsert,
    Rules,
    Ontology,
    Policy,
    Trust,
}

impl ChangeCause {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claim => "claim",
            Self::Confirmation => "confirmation",
            Self::Retraction => "retraction",
            Self::Upsert => "upsert",
            Self::Rules => "rules",
            Self::Ontology => "ontology",
            Self::Policy => "policy",
            Self::Trust => "trust",
        }
    }
}

impl BeliefChange {
    pub fn field(&self) -> &'static str {
        match self.shift {
            Shift::Value(..) => "value",
            Shift::Confidence(..) => "confidence",
            Shift::Contested(..) => "contested",
        }
    }

    /// The value whose confidence or contest changed.
    pub fn object(&self) -> Option<Cow<'_, str>> {
        match &self.shift {
            Shift::Value(..) => None,
            Shift::Confidence(value, ..) | Shift::Contested(value, _) => Some(text(value)),
        }
    }

    pub fn before(&self) -> Option<Cow<'_, str>> {
        match &self.shift {
            Shift::Value(old, _) => old.as_ref().map(text),
            Shift::Confidence(_, old, _) => Some(old.to_string().into()),
            Shift::Contested(_, now) => Some((!now).to_string().into()),
        }
    }

    pub fn after(&self) -> Option<Cow<'_, str>> {
        match &self.shift {
            Shift::Value(_, new) => new.as_ref().map(text),
            Shift::Confidence(_, _, new) => Some(new.to_string().into()),
            Shift::Contested(_, now) => Some(now.to_string().into()),
        }
    }
}

fn text((object, negated): &Signed) -> Cow<'_, str> {
    if *negated { format!("not {object}").into() } else { object.as_str().into() }
}
