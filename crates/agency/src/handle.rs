//! Reaching a running loop from other threads.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lifeworld::{ErrorKind, GoalStatus, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::scheduler::Job;
use crate::workers::Outcome;
use crate::{Error, Event, Reply, Result};

type Listener = Box<dyn FnMut(&Event) -> bool + Send>;

/// No method waits for the loop. Events and the status hold what the loop's [role](Self::role) sees.
#[derive(Clone)]
pub struct Handle {
    shared: Arc<Shared>,
    inbox: Sender<Message>,
}

struct Shared {
    role: String,
    status: Mutex<Status>,
    listeners: Mutex<Vec<Listener>>,
    is_stopping: AtomicBool,
}

pub(crate) enum Message {
    Reply(Reply),
    Publish(String, Value),
    Done(Job, Outcome),
    Wake,
}

/// A loop as it was when it last had nothing to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Status {
    /// The world state: `domains` and `extensions`.
    pub state: Value,
    pub goals: Vec<GoalStatus>,
    /// The payload of each request that awaits its reply.
    pub requests: Vec<Value>,
    /// How many steps wait their turn.
    pub queued: usize,
    /// When each job that is not running is next due.
    pub schedule: BTreeMap<String, Time>,
    /// What jobs and tasks may still use.
    pub budget_seconds: f64,
}

impl Handle {
    pub(crate) fn new(role: &str, inbox: Sender<Message>) -> Self {
        let shared = Shared {
            role: role.to_owned(),
            status: Mutex::default(),
            listeners: Mutex::default(),
            is_stopping: AtomicBool::new(false),
        };
        Self { shared: Arc::new(shared), inbox }
    }

    /// Answers a request. It is an error if that is unknown, answered already or timed out.
    pub fn reply(&self, reply: Reply) -> Result<()> {
        let mut status = self.status_mut();
        let id = &reply.correlation_id;
        let Some(at) = status.requests.iter().position(|it| it["correlationId"] == **id) else {
            let id = String::from_iter(id.chars().take(64));
            let message = format!(
                "no request {id:?} awaits a reply; it may have been answered, or have timed out"
            );
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        // Under the lock, so that a loop that is stopping either takes the reply or has refused it.
        self.inbox
            .send(Message::Reply(reply))
            .map_err(|_| Error::new(ErrorKind::NotFound, "the loop has stopped"))?;
        status.requests.remove(at);
        Ok(())
    }

    /// Calls `listener` with each later event until it returns false. It runs on the loop's
    /// thread, so it must be quick. It may use this handle.
    pub fn subscribe(&self, listener: impl FnMut(&Event) -> bool + Send + 'static) {
        if !self.is_stopping() {
            lock(&self.shared.listeners).push(Box::new(listener));
        }
    }

    /// Adds an event of the host's own to those of the loop.
    pub fn publish(&self, topic: &str, payload: Value) {
        self.send(Message::Publish(topic.to_owned(), payload));
    }

    pub fn status(&self) -> Status {
        self.status_mut().clone()
    }

    pub fn role(&self) -> &str {
        &self.shared.role
    }

    /// Has [`Live::run`](crate::Live::run) save its state and return.
    pub fn stop(&self) {
        self.shared.is_stopping.store(true, Ordering::Relaxed);
        self.send(Message::Wake);
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.shared.is_stopping.load(Ordering::Relaxed)
    }

    /// A loop that has ended misses nothing.
    pub(crate) fn send(&self, message: Message) {
        let _ = self.inbox.send(message);
    }

    pub(crate) fn status_mut(&self) -> MutexGuard<'_, Status> {
        lock(&self.shared.status)
    }

    pub(crate) fn tell_listeners(&self, event: &Event) {
        // Taken out, so that one of them can subscribe another.
        let mut listeners = std::mem::take(&mut *lock(&self.shared.listeners));
        listeners.retain_mut(|listener| listener(event));
        lock(&self.shared.listeners).splice(..0, listeners);
    }

    /// Listeners often hold a handle, which would keep them and their channels open for ever.
    pub(crate) fn close(&self) {
        self.stop();
        let listeners = std::mem::take(&mut *lock(&self.shared.listeners));
        drop(listeners);
    }
}

impl std::fmt::Debug for Handle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Handle").field("role", &self.role()).finish_non_exhaustive()
    }
}

/// No change under these locks can be left half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
