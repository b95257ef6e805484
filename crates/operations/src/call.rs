//! What a handler works with.

use std::time::Duration;

use lifeworld::{Input, PlanQuery, World};
use lifeworld_agency::Handle;
use serde::Serialize;
use serde_json::Value;

use super::Outcome;
use super::operation::to_json;

/// A search keeps every state that it generates.
const MOST_NODES: u64 = 5_000_000;

pub struct Call<'a> {
    /// It acts as the caller's role.
    pub world: &'a mut World,
    /// Rules are stopped from outside when it runs out. Other long work must keep within it.
    pub time_limit: Duration,
    /// None too if the caller's role may not see what the loop's does.
    pub live: Option<&'a Handle>,
    /// The topics and payloads of events to publish, if the call succeeds.
    pub announced: Vec<(&'static str, Value)>,
    pub caller: Caller,
    /// The files and frames that a caller in this process hands to a local operation.
    pub inputs: Vec<Input>,
    /// Hears how many worlds of a batch are done, and of how many.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

/// What a front end knows of whoever calls.
#[derive(Clone, Debug, Default)]
pub struct Caller {
    pub user: User,
    /// Roughly the most bytes of JSON that it can take in a reply.
    pub longest_reply: Option<usize>,
    /// The operations that it is not offered, which no reply should send it to.
    pub lacks: Vec<&'static str>,
}

/// How the user can be reached, past the model that makes the call.
#[derive(Clone, Debug, Default)]
pub enum User {
    #[default]
    OutOfReach,
    /// The front end will put a [`Failure::question`](crate::Failure::question) to them.
    Reachable,
    Answered {
        question: String,
        agreed: bool,
    },
}

impl<'a> Call<'a> {
    pub fn new(world: &'a mut World, time_limit: Duration) -> Self {
        Self {
            world,
            time_limit,
            live: None,
            announced: Vec::new(),
            caller: Caller::default(),
            inputs: Vec::new(),
            progress: &|_, _| {},
        }
    }

    pub(super) fn announce(
        &mut self,
        topic: &'static str,
        payload: &impl Serialize,
    ) -> Outcome<()> {
        to_json(payload).map(|payload| self.announced.push((topic, payload)))
    }

    /// A search for a plan ends early enough to reply with what it has found.
    pub(super) fn bound_searches(&self, query: &mut PlanQuery, searches: u32) {
        let most = (self.time_limit / searches).as_secs_f64() * 0.8;
        query.timeout_seconds = Some(query.timeout_seconds.unwrap_or(10.0).min(most));
        query.max_nodes = query.max_nodes.map(|nodes| nodes.min(MOST_NODES));
    }
}
