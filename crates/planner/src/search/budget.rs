//! How much a search may spend, and the meter that says when it has.

use std::fmt;
use std::time::{Duration, Instant};

use lifeworld_datalog::engine::Supervisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub time: Duration,
    /// Distinct states that may be generated.
    pub nodes: u64,
    /// Bytes that those states may take, roughly.
    pub memory: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { time: Duration::from_secs(60), nodes: 50_000_000, memory: 2 << 30 }
    }
}

/// The budget that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    Time,
    Nodes,
    Memory,
    /// Effects inside a list or map gave it more distinct values than are compiled.
    Values,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "time",
            Self::Nodes => "node",
            Self::Memory => "memory",
            Self::Values => "value",
        })
    }
}

/// A budget being spent.
#[derive(Clone, Debug)]
pub struct Meter {
    budget: Budget,
    started: Instant,
    pub generated: u64,
    pub expanded: u64,
}

/// The readings of a [`Meter`] at which one search has to stop.
#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    time: Duration,
    nodes: u64,
}

impl Meter {
    pub fn start(budget: Budget) -> Self {
        Self { budget, started: Instant::now(), generated: 0, expanded: 0 }
    }

    pub fn budget(&self) -> Budget {
        self.budget
    }

    pub fn time_left(&self) -> Duration {
        self.budget.time.saturating_sub(self.started.elapsed())
    }

    /// Allows `share` of what is left.
    pub(super) fn allow(&self, share: f64) -> Allowance {
        let nodes_left = self.budget.nodes.saturating_sub(self.generated);
        let time = Duration::try_from_secs_f64(self.time_left().as_secs_f64() * share);
        Allowance {
            time: self.started.elapsed().saturating_add(time.unwrap_or(Duration::MAX)),
            nodes: self.generated.saturating_add((nodes_left as f64 * share) as u64),
        }
    }

    pub(super) fn exceeded(&self, allowance: Allowance, bytes: usize) -> Option<Limit> {
        if self.generated >= allowance.nodes {
            Some(Limit::Nodes)
        } else if bytes > self.budget.memory {
            Some(Limit::Memory)
        } else {
            (self.started.elapsed() >= allowance.time || Supervisor::has_stopped_this_thread())
                .then_some(Limit::Time)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_ends_when_its_thread_is_stopped() {
        let on_its_own_thread = || {
            let (supervisor, meter) = (
                Supervisor::one_of(std::num::NonZeroUsize::MIN),
                Meter::start(Budget { time: Duration::MAX, ..Budget::default() }),
            );
            supervisor.adopt_thread();
            let before = meter.exceeded(meter.allow(1.0), 0);
            supervisor.stop();
            [before, meter.exceeded(meter.allow(1.0), 0)]
        };
        assert_eq!(
            std::thread::spawn(on_its_own_thread).join().unwrap(),
            [None, Some(Limit::Time)]
        );
    }
}
