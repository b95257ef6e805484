//! What would be, and what a language model makes of the world.

use lifeworld::{Narrate, ProposeClaims, Simulate};

use super::Access::{Adds, Reads};
use super::{Need, Operation};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Reads,
            "simulate",
            "The facts, conflicts, goals and plan that would change if some claims were true. \
             Nothing is written.",
            |call, mut request: Simulate| {
                call.bound_searches(&mut request.plan, 2);
                call.world.simulate(&request)
            },
        ),
        Operation::new(
            Reads,
            "narrate",
            "Have the language model tell a likely future, or why a fact is believed, \
             from masked facts. Where it contradicts a confident fact, the reply says so.",
            |call, request: Narrate| call.world.narrate(&request),
        )
        .needing(Need::Model),
        Operation::new(
            Adds,
            "propose_claims",
            "Have the language model read claims in a text. Each waits as a hypothesis \
             until the user accepts it or another source supports it.",
            |call, request: ProposeClaims| call.world.propose_claims(&request),
        )
        .needing(Need::Model),
    ]
}
