//! What a handler works with.

use std::time::Duration;

use lifeworld::{PlanQuery, World};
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
}

impl Call<'_> {
    pub(super) fn announce(
        &mut self,
        topic: &'static str,
        payload: &impl Serialize,
    ) -> Outcome<()> {
        to_json(payload).map(|payload| self.announced.push((topic, payload)))
    }

    /// A search for a plan runs no rules, so nothing else would stop it. Some time is left to reply.
    pub(super) fn bound_searches(&self, query: &mut PlanQuery, searches: u32) {
        let most = (self.time_limit / searches).as_secs_f64() * 0.8;
        query.timeout_seconds = Some(query.timeout_seconds.unwrap_or(10.0).min(most));
        query.max_nodes = query.max_nodes.map(|nodes| nodes.min(MOST_NODES));
    }
}
