//! Where calls are run: a few workers, each with threads of its own.
//!
//! A worker's threads run one call at a time and nothing else. So stopping whatever rules they are
//! evaluating stops that call, wherever it has got to, and no other.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lifeworld_datalog::engine::Supervisor;
use lifeworld_operations::{FailureKind, Outcome};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;

use crate::context::Result;

/// That of a main thread, for which the limits on nesting were set.
const STACK_BYTES: usize = 8 << 20;
/// How long a call that was told to stop may take to say how it ended.
const GRACE: Duration = Duration::from_secs(2);

type Work<T> = Box<dyn FnOnce() -> Outcome<T> + Send>;

pub struct Workers {
    idle: Arc<Mutex<Vec<Arc<Worker>>>>,
    /// One for each idle worker, handed out in the order of asking.
    turns: Arc<Semaphore>,
    count: NonZeroUsize,
    pub time_limit: Duration,
}

struct Worker {
    threads: rayon::ThreadPool,
    supervisor: Supervisor,
}

/// Shared by a call and its caller. The worker is idle again only when both have let go, so a
/// caller can never stop the next call.
struct Lease {
    worker: Arc<Worker>,
    idle: Arc<Mutex<Vec<Arc<Worker>>>>,
    _turn: OwnedSemaphorePermit,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.worker.supervisor.resume();
        lock(&self.idle).push(self.worker.clone());
    }
}

/// A caller that goes away, by a cancellation or a closed connection, stops its call.
struct Caller(Arc<Lease>);

impl Drop for Caller {
    fn drop(&mut self) {
        self.0.worker.supervisor.stop();
    }
}

impl Workers {
    pub fn new(count: NonZeroUsize, time_limit: Duration) -> Result<Self> {
        let mut idle = Vec::new();
        for _ in 0..count.get() {
            let supervisor = Supervisor::one_of(count);
            let adopter = supervisor.clone();
            let threads = rayon::ThreadPoolBuilder::new()
                .num_threads(rayon::current_num_threads())
                .stack_size(STACK_BYTES)
                .start_handler(move |_| adopter.adopt_thread())
                .build()?;
            idle.push(Arc::new(Worker { threads, supervisor }));
        }
        let turns = Arc::new(Semaphore::new(count.get()));
        Ok(Self { idle: Arc::new(Mutex::new(idle)), turns, count, time_limit })
    }

    /// Waits up to the time limit for a worker, and then as long again for `work`.
    pub async fn run<T: Send + 'static>(&self, work: Work<T>) -> Outcome<T> {
        let caller = Caller(self.lease().await?);
        let (lease, (sender, mut receiver)) = (caller.0.clone(), oneshot::channel());
        caller.0.worker.threads.spawn(move || {
            let _in_use = lease;
            if let Ok(outcome) = catch_unwind(AssertUnwindSafe(work)) {
                drop(sender.send(outcome));
            }
        });
        let broken = |_| FailureKind::Internal.because("the call failed on a fault in lifeworld");
        if let Ok(outcome) = timeout(self.time_limit, &mut receiver).await {
            return outcome.map_err(broken)?;
        }

        drop(caller);
        let late = |how: &str| {
            let limit = self.time_limit;
            FailureKind::Timeout.because(format!("the time limit of {limit:?} ran out; {how}"))
        };
        match timeout(GRACE, receiver).await {
            // It got to its end first, and may have written, so the caller must know.
            Ok(Ok(Ok(reply))) => Ok(reply),
            Ok(_) => Err(late("the call was stopped, and wrote nothing")),
            Err(_) => Err(late("the call has not stopped yet, and a write may still be made")),
        }
    }

    async fn lease(&self) -> Outcome<Arc<Lease>> {
        let busy = || FailureKind::Busy.because("the server is busy with other calls; try again");
        let turn = timeout(self.time_limit, self.turns.clone().acquire_owned()).await;
        let turn = turn.map_err(|_| busy())?.map_err(|_| busy())?;
        let worker = lock(&self.idle).pop().ok_or_else(busy)?;
        Ok(Arc::new(Lease { worker, idle: self.idle.clone(), _turn: turn }))
    }

    /// Waits a little for the calls in progress, and takes no more.
    pub async fn close(&self) {
        let all = u32::try_from(self.count.get()).unwrap_or(u32::MAX);
        let _idle = timeout(GRACE, self.turns.acquire_many(all)).await;
        self.turns.close();
        lock(&self.idle).clear();
    }
}

/// Nothing that is locked here is left half changed by a panic.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
