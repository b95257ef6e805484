//! The live loop, for a host that carries out its requests.

use lifeworld_agency::{Handle, Reply};
use schemars::JsonSchema;
use serde::Serialize;

use super::Access::{Adds, Reads};
use super::{Call, FailureKind, Need, Nothing, Operation, Outcome};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Reads,
            "get_live_status",
            "The loop's world state and goals, the requests that await a reply, its schedule, and \
             what is left of its budget.",
            |call, Nothing {}| the_loop(call).map(Handle::status),
        )
        .needing(Need::Loop),
        Operation::new(
            Adds,
            "reply_to_request",
            "Say how an agent.skill.request ended. A request takes one reply, before its deadline.",
            |call, reply: Reply| {
                let correlation_id = reply.correlation_id.clone();
                the_loop(call)?.reply(reply)?;
                Outcome::Ok(Accepted { correlation_id })
            },
        )
        .needing(Need::Loop),
    ]
}

/// The loop has taken the reply.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Accepted {
    correlation_id: String,
}

fn the_loop<'a>(call: &Call<'a>) -> Outcome<&'a Handle> {
    let message = "only the owner and the role that the loop acts as may reach it";
    call.live.ok_or_else(|| FailureKind::Denied.because(message))
}
