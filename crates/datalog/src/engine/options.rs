//! What a caller can ask of an evaluation.

use std::time::Duration;

use super::host_memory;
use crate::program::RelationId;

#[derive(Clone, Debug)]
pub struct Options {
    pub timeout: Option<Duration>,
    /// In bytes. By default, half of what this process may use.
    pub memory_limit: Option<usize>,
    /// Time each rule and count what it derives.
    pub profile: bool,
    /// Evaluate only what these relations need, and empty the others after their last use.
    pub wanted: Option<Vec<RelationId>>,
    pub tuning: Tuning,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            timeout: None,
            memory_limit: Some(host_memory::available() / 2),
            profile: false,
            wanted: None,
            tuning: Tuning::default(),
        }
    }
}

/// The sizes at which the engine changes technique. They never change a result.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Rows that pass through a plan together.
    pub(crate) batch: usize,
    /// Rows stored together.
    pub(crate) chunk: usize,
    /// Row operations below which a second thread costs more than it saves.
    pub(crate) parallel: usize,
    /// Rows up to which a table is not worth studying, nor a group worth sorting.
    pub(crate) few: usize,
    /// Rows whose hash table stays in a core's own cache.
    pub(crate) cached: usize,
    /// Rows that a rule may look at in nested loops, before it is worth a plan.
    pub(crate) nested: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            batch: 1024,
            chunk: 1 << 16,
            parallel: 1 << 16,
            few: 16,
            cached: 1 << 13,
            nested: 4096,
        }
    }
}

impl Tuning {
    /// Makes a handful of rows take the paths meant for millions, so that tests reach them.
    pub fn eager() -> Self {
        Self { batch: 3, chunk: 5, parallel: 4, few: 1, cached: 2, nested: 0 }
    }
}
