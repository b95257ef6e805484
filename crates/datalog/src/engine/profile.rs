//! Where an evaluation spent its time.

use std::ops::AddAssign;
use std::time::Duration;

/// Empty unless [`Options::profile`](super::Options::profile) was set.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By index into `Program::rules`.
    pub rules: Vec<RuleProfile>,
    /// By relation: the time of its whole stratum, which includes operators and subsumption.
    pub relations: Vec<Duration>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RuleProfile {
    /// On the wall clock, with planning and the indexes that this rule was first to need.
    pub time: Duration,
    /// Head tuples produced, repeats included. Zero exactly when the rule never fired.
    pub tuples: u64,
    /// Those of them that were new.
    pub added: u64,
}

impl AddAssign for RuleProfile {
    fn add_assign(&mut self, other: Self) {
        self.time += other.time;
        self.tuples += other.tuples;
        self.added += other.added;
    }
}
