//! The live loop on a thread of its own, with its events kept for Python to read.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use lifeworld::World;
use lifeworld_agency::{Event, Handle, Live};
use lifeworld_operations::{Failure, FailureKind, Outcome};
use pyo3::prelude::*;

use crate::values::{raised, to_python};
use crate::workers::{SLICE, STACK_BYTES, lock};

/// Beyond these the oldest are dropped, so that a loop whose events nobody reads does not grow.
const MOST_EVENTS_KEPT: usize = 10_000;

#[pyclass(frozen, module = "lifeworld._native")]
pub struct Loop {
    handle: Handle,
    shared: Arc<(Mutex<State>, Condvar)>,
}

#[derive(Default)]
struct State {
    events: VecDeque<Event>,
    has_ended: bool,
    /// Why it ended, until that has been raised.
    failure: Option<Failure>,
}

impl Loop {
    /// `world` is the loop's own connection.
    pub fn start(world: World) -> Outcome<Self> {
        let (live, shared) = (Live::new(world)?, Arc::<(Mutex<State>, Condvar)>::default());
        let (handle, heard, ended) = (live.handle(), shared.clone(), shared.clone());
        handle.subscribe(move |event| {
            let events = &mut lock(&heard.0).events;
            events.push_back(event.clone());
            events.drain(..events.len().saturating_sub(MOST_EVENTS_KEPT));
            heard.1.notify_all();
            true
        });
        let run = move || {
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| live.run(None)));
            let fault =
                |_| Err(FailureKind::Internal.because("the loop failed on a fault in lifeworld"));
            let failure = outcome.map_or_else(fault, |it| Ok(it?)).err();
            let state = &mut *lock(&ended.0);
            (state.has_ended, state.failure) = (true, failure);
            ended.1.notify_all();
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run);
        thread.map_err(|cause| FailureKind::Internal.because(cause))?;
        Ok(Self { handle, shared })
    }

    /// None once it has ended.
    pub fn handle(&self) -> Option<Handle> {
        (!lock(&self.shared.0).has_ended).then(|| self.handle.clone())
    }

    /// Waits a moment for `is_ready` or for the end, and then has `take` look at the state.
    fn look<T: Send>(
        &self,
        py: Python<'_>,
        is_ready: fn(&State) -> bool,
        take: fn(&mut State) -> T,
    ) -> T {
        py.detach(|| {
            let waits = |state: &mut State| !state.has_ended && !is_ready(state);
            let waited = self.shared.1.wait_timeout_while(lock(&self.shared.0), SLICE, waits);
            take(&mut waited.unwrap_or_else(PoisonError::into_inner).0)
        })
    }
}

#[pymethods]
impl Loop {
    /// The next event, if one comes within a moment.
    fn poll<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let event = self.look(py, |it| !it.events.is_empty(), |it| it.events.pop_front());
        event.map(|it| to_python(py, &serde_json::json!(it))).transpose()
    }

    /// With `waits`, it waits a moment for the end. A failure is raised once.
    fn has_ended(&self, py: Python<'_>, waits: bool) -> PyResult<bool> {
        let is_ready: fn(&State) -> bool = if waits { |_| false } else { |_| true };
        let (has_ended, failure) = self.look(py, is_ready, |it| (it.has_ended, it.failure.take()));
        failure.map_or(Ok(has_ended), |it| Err(raised(it)))
    }

    fn stop(&self) {
        self.handle.stop();
    }
}
