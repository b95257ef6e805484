//! Claims: who said what, about when, and how surely.

use std::fmt;

use crate::{Digest, Name, Period, Precision, Time};

/// The predicate that joins two names for one thing.
pub const SAME_AS: &str = "same_as";

/// A claim with every default filled in. Made by [`ClaimDraft::resolve`].
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub subject: Name,
    pub predicate: Name,
    pub object: Name,
    pub valid_from: Time,
    /// No start was given, so `valid_from` is only when it was observed.
    pub start_assumed: bool,
    /// Excluded, and always after `valid_from`.
    pub valid_to: Time,
    /// How `valid_from` and `valid_to` were written. It is only for showing them, and is no part of
    /// the claim's id.
    pub precision: [Precision; 2],
    pub observed_at: Time,
    pub confidence: f64,
    pub source: Name,
    pub negated: bool,
    pub confirmed: bool,
    pub event: Option<Name>,
    /// Sorted and distinct.
    pub flags: Vec<Name>,
    /// Its own subject, predicate and object, while it is [lent](Self::lend_to) to another key.
    pub lent: Option<Box<[Name; 3]>>,
}

/// A hash of a claim's content, so the same in every file format, order and world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClaimId(pub i64);

impl ClaimId {
    /// That of the same claim read from its object's end. A hash is never negative, so the sign tells.
    pub fn mirrored(self) -> Self {
        Self(!self.0)
    }

    pub fn is_mirrored(self) -> bool {
        self.0 < 0
    }

    /// The id that the ledger has.
    pub fn written(self) -> Self {
        if self.is_mirrored() { self.mirrored() } else { self }
    }
}

impl fmt::Display for ClaimId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:016x}", self.written().0)
    }
}

impl Claim {
    pub fn id(&self) -> ClaimId {
        self.id_with(self.start_assumed)
    }

    /// The id of the claim that says the same and also states the start which this one assumes.
    /// Beside that one, this adds nothing.
    pub fn dated_twin(&self) -> Option<ClaimId> {
        self.start_assumed.then(|| self.id_with(false))
    }

    /// Whether it says that it was observed after `now`. A day allows for clocks and zones that differ.
    pub fn is_observed_after(&self, now: Time) -> bool {
        self.observed_at > now.plus(Time::DAY)
    }

    fn id_with(&self, start_assumed: bool) -> ClaimId {
        let digest = Digest::default()
            .text(&self.subject)
            .text(&self.predicate)
            .text(&self.object)
            .number(self.valid_from.micros())
            .number(self.valid_to.micros())
            .number(self.observed_at.micros())
            .number(self.confidence.to_bits() as i64)
            .text(&self.source)
            .number(
                i64::from(self.negated)
                    + 2 * i64::from(self.confirmed)
                    + 4 * i64::from(start_assumed),
            )
            .text(self.event.as_deref().unwrap_or(""));
        ClaimId(self.flags.iter().fold(digest, |digest, flag| digest.text(flag)).finish())
    }
}

/// A claim as its author wrote it.
#[derive(Clone, Debug)]
pub struct ClaimDraft {
    pub subject: Name,
    /// From [`Name::predicate`].
    pub predicate: Name,
    pub object: Name,
    pub valid_from: Option<Period>,
    pub valid_to: Option<Period>,
    pub observed_at: Option<Time>,
    pub confidence: Option<f64>,
    pub source: Option<Name>,
    pub negated: bool,
    pub confirmed: bool,
    pub event: Option<Name>,
    pub flags: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ClaimError {
    #[error("it ends before it starts")]
    EndsBeforeStart,
    #[error("a confidence is between 0 and 1")]
    Confidence,
}

impl ClaimError {
    /// The field to blame.
    pub fn field(self) -> &'static str {
        match self {
            Self::EndsBeforeStart => "valid_to",
            Self::Confidence => "confidence",
        }
    }
}

impl ClaimDraft {
    pub fn new(subject: Name, predicate: Name, object: Name) -> Self {
        Self {
            subject,
            predicate,
            object,
            valid_from: None,
            valid_to: None,
            observed_at: None,
            confidence: None,
            source: None,
            negated: false,
            confirmed: false,
            event: None,
            flags: Vec::new(),
        }
    }

    pub fn resolve(mut self) -> Result<Claim, ClaimError> {
        // Adding zero turns -0 into 0, so that both have one identity.
        let confidence = self.confidence.unwrap_or(1.0) + 0.0;
        if !(0.0..=1.0).contains(&confidence) {
            return Err(ClaimError::Confidence);
        }
        let written_start = self.valid_from.map(|period| period.start);
        let observed_at = self.observed_at.or(written_start).unwrap_or(Time::BEGINNING);
        let implied_start = if self.valid_to.is_some() { Time::BEGINNING } else { observed_at };
        let valid_from = written_start.unwrap_or(implied_start);
        let valid_to = match self.valid_to {
            Some(end) if !end.in_last_year && end.start > valid_from => end.start,
            Some(end) if !end.in_last_year => end.end,
            _ => Time::FOREVER,
        };
        if valid_to <= valid_from {
            return Err(ClaimError::EndsBeforeStart);
        }
        self.flags.sort();
        self.flags.dedup();
        Ok(Claim {
            subject: self.subject,
            predicate: self.predicate,
            object: self.object,
            valid_from,
            start_assumed: written_start.is_none() && valid_from != Time::BEGINNING,
            valid_to,
            precision: [self.valid_from, self.valid_to]
                .map(|it| it.map_or(Precision::Unknown, Period::precision)),
            observed_at,
            confidence,
            source: self.source.unwrap_or_else(|| Name::trusted("import")),
            negated: self.negated,
            confirmed: self.confirmed,
            event: self.event,
            flags: self.flags,
            lent: None,
        })
    }
}

/// When and by whom something reached the ledger.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recorded {
    /// Counts the world's writes, in the order in which they were committed.
    pub write: i64,
    pub at: Time,
    /// The role that wrote, unless it was the owner.
    pub role: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Retraction {
    pub recorded: Recorded,
    pub reason: Option<String>,
}

/// A claim as the ledger holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedClaim {
    pub id: ClaimId,
    pub claim: Claim,
    pub recorded: Recorded,
    pub retraction: Option<Box<Retraction>>,
}

impl RecordedClaim {
    /// The name under which trust in it is stated and learnt: its role, or else its source. A role
    /// only carries a confirmed claim, which is the user's word.
    pub fn witness(&self) -> &Name {
        self.recorded.role.as_ref().filter(|_| !self.claim.confirmed).unwrap_or(&self.claim.source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Zone;

    fn draft(from: &str, to: &str, observed: &str) -> ClaimDraft {
        let period = |text| Period::parse(text, &Zone::UTC).ok();
        ClaimDraft {
            valid_from: period(from),
            valid_to: period(to),
            observed_at: observed.parse().ok(),
            ..ClaimDraft::new(Name::trusted("ada"), Name::trusted("visits"), Name::trusted("Bath"))
        }
    }

    #[track_caller]
    fn check(draft: ClaimDraft, expected: [&str; 3]) {
        let claim = draft.resolve().unwrap();
        let times = [claim.valid_from, claim.valid_to, claim.observed_at];
        assert_eq!(times.map(|time| Zone::UTC.describe(time)), expected);
    }

    #[test]
    fn absent_times_get_their_defaults() {
        check(draft("", "", ""), ["always", "forever", "always"]);
        check(draft("2001", "", ""), ["2001-01-01", "forever", "2001-01-01"]);
        check(draft("", "", "2005"), ["2005-01-01", "forever", "2005-01-01"]);
        check(draft("", "2003", "2005"), ["always", "2003-01-01", "2005-01-01"]);
    }

    #[test]
    fn an_end_that_contains_the_start_lasts_to_its_own_end() {
        check(draft("2001-05", "2001", ""), ["2001-05-01", "2002-01-01", "2001-05-01"]);
        check(draft("2001", "9999-12-31", ""), ["2001-01-01", "forever", "2001-01-01"]);
        assert_eq!(draft("2001", "2000", "").resolve(), Err(ClaimError::EndsBeforeStart));
    }

    #[test]
    fn identity_is_content_after_defaults() {
        let plain = draft("2001", "", "");
        let spelt_out = ClaimDraft { confidence: Some(1.0), ..draft("2001-01-01", "", "2001") };
        let denied = ClaimDraft { negated: true, ..plain.clone() };
        let [plain, spelt_out, denied] =
            [plain, spelt_out, denied].map(|d| d.resolve().unwrap().id());
        assert_eq!(plain, spelt_out);
        assert_ne!(plain, denied);
        let assumed = draft("", "", "2001").resolve().unwrap();
        assert_eq!((assumed.id() == plain, assumed.dated_twin()), (false, Some(plain)));
    }
}
