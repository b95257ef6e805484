//! Running a call away from the interpreter's thread, so that Ctrl-C can stop it.
//!
//! A worker's threads run one call at a time and nothing else. So stopping whatever rules they are
//! evaluating stops that call and no other.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lifeworld_datalog::engine::Supervisor;
use lifeworld_operations::Outcome;
use pyo3::prelude::*;

use crate::values::{internal, raised};

/// That of a main thread, for which the limits on nesting were set.
pub const STACK_BYTES: usize = 8 << 20;
/// How often a waiting thread lets Python look for signals.
pub const SLICE: Duration = Duration::from_millis(50);
/// How long an interrupted call is waited for. The world's next call waits for the rest.
const GRACE: Duration = Duration::from_secs(2);

/// Shared by all worlds, so that threads grow with the calls in progress and not with open worlds.
static IDLE: Mutex<Vec<Arc<Worker>>> = Mutex::new(Vec::new());

struct Worker {
    threads: rayon::ThreadPool,
    supervisor: Supervisor,
    /// A forked process inherits the worker, but not its threads.
    process: u32,
}

/// Shared by a call and its caller. The worker is idle again only when both have let go, so a
/// caller can never stop the next call.
struct Lease(Arc<Worker>);

impl Lease {
    fn new() -> PyResult<Self> {
        let process = std::process::id();
        if let Some(worker) = lock(&IDLE).pop_if(|it| it.process == process) {
            return Ok(Self(worker));
        }
        let supervisor = Supervisor::one_of(NonZeroUsize::MIN);
        let adopter = supervisor.clone();
        let threads = rayon::ThreadPoolBuilder::new()
            .stack_size(STACK_BYTES)
            .start_handler(move |_| adopter.adopt_thread())
            .build()
            .map_err(internal)?;
        Ok(Self(Arc::new(Worker { threads, supervisor, process })))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.supervisor.resume();
        lock(&IDLE).push(self.0.clone());
    }
}

/// Tells a call that its caller has given up.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Unwinds an interrupted call, which rolls its write back. Listeners to progress call this,
    /// since the supervisor stops only rules.
    pub fn check(&self) {
        if self.0.load(SeqCst) {
            resume_unwind(Box::new(()));
        }
    }
}

/// Waits for `work` without the GIL.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Interrupt) -> Outcome<T> + Send + 'static,
) -> PyResult<T> {
    let (lease, interrupt) = (Arc::new(Lease::new()?), Interrupt::default());
    let (in_use, heard, (sender, mut receiver)) =
        (lease.clone(), interrupt.clone(), mpsc::channel());
    lease.0.threads.spawn(move || {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(heard)));
        drop(in_use);
        drop(outcome.map(|it| sender.send(it)));
    });
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    loop {
        match wait(SLICE) {
            Ok(outcome) => return outcome.map_err(raised),
            Err(RecvTimeoutError::Timeout) => {}
            Err(_) => return Err(internal("the call failed on a fault in lifeworld")),
        }
        if let Err(signal) = py.check_signals() {
            // In this order, so that a batch never publishes a snapshot without the worlds whose
            // rules were stopped.
            interrupt.0.store(true, SeqCst);
            lease.0.supervisor.stop();
            drop(wait(GRACE));
            return Err(signal);
        }
    }
}

/// Nothing that is locked here is left half changed by unwinding.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
