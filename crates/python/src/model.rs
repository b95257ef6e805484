//! A language model that Ctrl-C does not wait for.

use std::sync::mpsc::{self, RecvTimeoutError};

use lifeworld::{LanguageModel, ModelQuestion};
use lifeworld_agency::ModelClient;
use lifeworld_datalog::engine::Supervisor;
use serde_json::Value;

use crate::workers::SLICE;

/// A request cannot be cancelled, so it runs on a thread of its own, and is left to end there.
pub struct Interruptible(pub ModelClient);

impl LanguageModel for Interruptible {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn answer(&self, question: &ModelQuestion) -> Result<Value, String> {
        let (client, question, (sender, receiver)) =
            (self.0.clone(), question.clone(), mpsc::channel());
        let ask = move || drop(sender.send(client.answer(&question)));
        std::thread::Builder::new().spawn(ask).map_err(|cause| cause.to_string())?;
        loop {
            match receiver.recv_timeout(SLICE) {
                Ok(answer) => return answer,
                Err(RecvTimeoutError::Timeout) if !Supervisor::has_stopped_this_thread() => {}
                Err(_) => return Err("the request was interrupted".to_owned()),
            }
        }
    }
}
