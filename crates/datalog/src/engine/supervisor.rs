//! Limits from outside on whatever a group of threads evaluates.
//!
//! One request to a server may evaluate many programs, deep in code that sets its own
//! [`Options`](super::Options). A supervisor reaches them all through the threads that they run on.

use std::cell::OnceCell;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

thread_local! {
    static OF_THIS_THREAD: OnceCell<Supervisor> = const { OnceCell::new() };
}

/// Its clones are the same supervisor.
#[derive(Clone, Debug)]
pub struct Supervisor {
    stopped: Arc<AtomicBool>,
    groups: NonZeroUsize,
}

impl Supervisor {
    /// For one of so many groups of threads, which get equal parts of any memory limit.
    pub fn one_of(groups: NonZeroUsize) -> Self {
        Self { stopped: Arc::default(), groups }
    }

    /// Takes charge of the calling thread for good, unless another supervisor has.
    pub fn adopt_thread(&self) {
        OF_THIS_THREAD.with(|cell| drop(cell.set(self.clone())));
    }

    /// Until [`resume`](Self::resume), every evaluation fails as if its time had run out.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Only when no evaluation is running, since one that has been stopped must stay so.
    pub fn resume(&self) {
        self.stopped.store(false, Relaxed);
    }

    /// For long work other than rules, which should give up when they would.
    pub fn has_stopped_this_thread() -> bool {
        OF_THIS_THREAD.with(|cell| cell.get().is_some_and(Self::has_stopped))
    }

    pub(super) fn of_this_thread() -> Option<Self> {
        OF_THIS_THREAD.with(|cell| cell.get().cloned())
    }

    #[inline]
    pub(super) fn has_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    pub(super) fn share_of(&self, bytes: usize) -> usize {
        bytes / self.groups
    }
}
