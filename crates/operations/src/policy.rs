//! What a role may see and do. Only the owner changes that.

use lifeworld::{Policy, Proposal, SetConsent};

use super::Access::{Adds, Reads, Removes};
use super::{Nothing, Operation};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Reads,
            "check_policy",
            "Whether policy would allow a goal, plan, skill or message now, and why.",
            |call, proposal: Proposal| call.world.decide(&proposal),
        ),
        Operation::new(
            Adds,
            "request_permit",
            "Ask policy just before doing something. If it is allowed, it counts against its rate limits.",
            |call, proposal: Proposal| call.world.permit(&proposal),
        ),
        Operation::new(
            Reads,
            "get_consents",
            "What the user has consented to or refused, for your role.",
            |call, Nothing {}| call.world.consents(),
        )
        .under("consents"),
        Operation::new(
            Reads,
            "get_withheld",
            "How much is hidden from your role in each life area where its consent is limited.",
            |call, Nothing {}| call.world.withheld(),
        )
        .under("withheld"),
        Operation::new(
            Removes,
            "set_consent",
            "Grant, limit, deny or revoke a role's consent to a life area or a feature.",
            |call, request: SetConsent| call.world.set_consent(&request),
        )
        .for_owner(),
        Operation::new(
            Reads,
            "get_policy",
            "Every policy rule and value profile.",
            |call, Nothing {}| call.world.policy(),
        )
        .for_owner(),
        Operation::new(
            Removes,
            "set_policy",
            "Add policy rules and value profiles, in place of any with the same ids.",
            |call, policy: Policy| call.world.set_policy(&policy),
        )
        .for_owner(),
    ]
}
