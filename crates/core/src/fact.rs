//! What the belief rules conclude from claims. None of it depends on the clock.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Name, Ontology, Predicate, Time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Beliefs {
    pub facts: Vec<Fact>,
    pub conflicts: Vec<ConflictMember>,
}

/// A statement over a longest interval in which its standing, confidence and contest are the same.
#[derive(Clone, Debug, PartialEq)]
pub struct Fact {
    pub subject: Name,
    pub predicate: Name,
    pub object: Name,
    pub negated: bool,
    pub valid_from: Time,
    pub valid_to: Time,
    pub standing: Standing,
    pub confidence: f64,
    pub contested: bool,
    /// The latest `observed_at` among its claims.
    pub last_observed: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Standing {
    Believed,
    /// Beaten by a more recent rival, or overruled by the user.
    Superseded,
    /// Much less sure than a rival.
    Hypothesis,
    Retracted,
}

/// How a fact stands, seen from some moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    Current,
    Past,
    Upcoming,
    Superseded,
    Hypothesis,
    Retracted,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Current => "current",
            Self::Past => "past",
            Self::Upcoming => "upcoming",
            Self::Superseded => "superseded",
            Self::Hypothesis => "hypothesis",
            Self::Retracted => "retracted",
        }
    }
}

impl Fact {
    /// The same for every fact about this statement, in every world and snapshot.
    pub fn statement_id(&self) -> Digest {
        Digest::statement(&self.subject, &self.predicate, &self.object, self.negated)
    }

    /// Stays the same when later claims end the fact or make it surer.
    pub fn id(&self) -> Digest {
        self.statement_id().number(self.valid_from.micros()).number(self.standing as i64)
    }

    /// Tells apart, and orders, the facts of one world.
    pub fn sort_key(&self) -> (&str, &str, Time, &str, bool, Standing) {
        (&self.subject, &self.predicate, self.valid_from, &self.object, self.negated, self.standing)
    }

    pub fn covers(&self, time: Time) -> bool {
        self.valid_from <= time && time < self.valid_to
    }

    /// Contested or not, affirmed or denied.
    pub fn is_believed_at(&self, time: Time) -> bool {
        self.status(time) == Status::Current
    }

    /// Whether it is a row of the stock relation `current` at `time`. Stored facts are filtered by
    /// this, so that a read need run no rules.
    pub fn is_current(&self, time: Time) -> bool {
        self.is_believed_at(time) && !self.negated
    }

    /// The confidence, halved for each half-life since the fact was last observed, to four
    /// decimals. A fact of high impact never fades. It only orders and filters results.
    pub fn weight(&self, at: Time, ontology: &Ontology) -> f64 {
        self.weight_under(ontology.predicate(&self.predicate), at)
    }

    /// The same, given the declaration of its predicate.
    pub fn weight_under(&self, predicate: &Predicate, at: Time) -> f64 {
        if predicate.is_high_impact() || at <= self.last_observed {
            return self.confidence;
        }
        let days =
            at.micros().saturating_sub(self.last_observed.micros()) as f64 / Time::DAY as f64;
        (self.confidence * (-days / predicate.half_life_days()).exp2() * 1e4).round() / 1e4
    }

    pub fn status(&self, now: Time) -> Status {
        match self.standing {
            Standing::Believed if now < self.valid_from => Status::Upcoming,
            Standing::Believed if now < self.valid_to => Status::Current,
            Standing::Believed => Status::Past,
            Standing::Superseded => Status::Superseded,
            Standing::Hypothesis => Status::Hypothesis,
            Standing::Retracted => Status::Retracted,
        }
    }
}

/// A statement's membership of a group of rivals, while it and another member are both believed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ConflictMember {
    pub subject: Name,
    pub predicate: Name,
    pub valid_from: Time,
    pub object: Name,
    pub negated: bool,
    pub rivalry: Rivalry,
    pub valid_to: Time,
    pub high_impact: bool,
}

/// Which group of rivals, given the member's own statement.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rivalry {
    /// The other objects of a predicate that takes one.
    Values,
    /// The same statement, affirmed and denied.
    Denial,
    /// The same object under this other predicate.
    Exclusion(Name),
}

impl Rivalry {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Values => "values",
            Self::Denial => "denial",
            Self::Exclusion(_) => "exclusion",
        }
    }
}

impl ConflictMember {
    /// The same for every member of one group.
    pub fn group(&self) -> Digest {
        let subject = Digest::default().text(&self.subject);
        match &self.rivalry {
            Rivalry::Values => subject.text(&self.predicate),
            Rivalry::Denial => subject.text(&self.predicate).text(&self.object),
            Rivalry::Exclusion(other) => {
                let (first, second) = (other.min(&self.predicate), other.max(&self.predicate));
                subject.text(first).text(&self.object).text(second)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weight_halves_with_each_half_life_unless_the_impact_is_high() {
        let declared =
            r#"{"predicates": {"slow": {"half_life_days": 60}, "grave": {"impact": "high"}}}"#;
        let ontology: Ontology = serde_json::from_str(declared).unwrap();
        let day = |number: i64| Time::from_micros(number * Time::DAY);
        let weight = |predicate: &str, last_observed: Time| {
            let fact = Fact {
                subject: Name::trusted("ada"),
                predicate: Name::trusted(predicate),
                object: Name::trusted("x"),
                negated: false,
                valid_from: Time::BEGINNING,
                valid_to: Time::FOREVER,
                standing: Standing::Believed,
                confidence: 0.8,
                contested: false,
                last_observed,
            };
            fact.weight(day(60), &ontology)
        };
        assert_eq!(["plain", "slow", "grave"].map(|it| weight(it, day(0))), [0.2, 0.4, 0.8]);
        assert_eq!([day(61), Time::BEGINNING].map(|it| weight("plain", it)), [0.8, 0.0]);
    }
}
