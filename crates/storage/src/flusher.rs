//! Sending a large write's log to the disk while the write goes on, so that its commit waits less.

use std::fs::File;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::{Store, log};

const PAUSE: Duration = Duration::from_millis(100);

/// Flushes until it is dropped. Nothing relies on it: the commit flushes too, and reports any failure.
pub struct Flusher {
    _alive: Sender<()>,
}

impl Store {
    pub fn flush_ahead(&self) -> Flusher {
        let (alive, dropped) = mpsc::channel();
        // Closing the world file itself would drop SQLite's locks, but it takes none on the log.
        let log = self.files.as_ref().and_then(|_| File::open(log::log_of(self.path())).ok());
        if let Some(log) = log {
            drop(std::thread::Builder::new().spawn(move || {
                while dropped.recv_timeout(PAUSE) == Err(RecvTimeoutError::Timeout)
                    && log.sync_data().is_ok()
                {}
            }));
        }
        Flusher { _alive: alive }
    }
}
