//! The limits on time and memory, checked at least once a batch.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{Limit, Options};
use crate::symbols::Symbols;

/// The outcome of any work that a limit can cut short.
pub(crate) type Flow<T = ()> = Result<T, Limit>;

/// Memory is counted, not measured: whatever grows with the data charges the guard as it grows.
pub(crate) struct Guard<'a> {
    deadline: Option<(Instant, Duration)>,
    limit: usize,
    used: AtomicUsize,
    symbols: &'a Symbols,
}

impl<'a> Guard<'a> {
    pub fn new(options: &Options, symbols: &'a Symbols) -> Self {
        let deadline = |timeout| Some((Instant::now().checked_add(timeout)?, timeout));
        Self {
            deadline: options.timeout.and_then(deadline),
            limit: options.memory_limit.unwrap_or(usize::MAX),
            used: AtomicUsize::new(0),
            symbols,
        }
    }

    #[inline]
    pub fn check(&self) -> Flow {
        match self.deadline {
            Some((deadline, timeout)) if Instant::now() >= deadline => Err(Limit::Time(timeout)),
            _ => self.afford(0),
        }
    }

    /// Whether there is room for `bytes` more, for a while.
    #[inline]
    pub fn afford(&self, bytes: usize) -> Flow {
        let used = self.used.load(Relaxed) + self.symbols.bytes();
        if used.saturating_add(bytes) > self.limit {
            Err(Limit::Memory(self.limit))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn charge(&self, bytes: usize) -> Flow {
        self.used.fetch_add(bytes, Relaxed);
        self.afford(0)
    }

    /// Gives back part of an earlier charge.
    pub fn refund(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    /// Replaces all charges by what is really held, between strata, when nothing else is.
    pub fn settle(&self, bytes: usize) {
        self.used.store(bytes, Relaxed);
    }
}
