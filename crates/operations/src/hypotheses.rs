//! Open questions, and what is probably wrong.

use lifeworld::{CheckScope, HypothesesQuery, OpenHypothesis, UpdateHypothesis};

use super::Access::Adds;
use super::{Nothing, Operation};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "open_hypothesis",
            "Start to track something that may be true, such as that the user is changing jobs.",
            |call, request: OpenHypothesis| call.world.open_hypothesis(&request),
        )
        .calling("id", "hypothesis_id"),
        Operation::new(
            Adds,
            "update_hypothesis",
            "Add evidence for or against a hypothesis, or change its status. Only the owner may \
             confirm or reject one; others can set `needs_user_confirmation`.",
            |call, request: UpdateHypothesis| call.world.update_hypothesis(&request),
        )
        .calling("id", "hypothesis_id"),
        Operation::listing(
            "hypotheses",
            "get_hypotheses",
            "Hypotheses with their evidence and what to find out, the pending ones first.",
            |call, query: HypothesesQuery| call.world.hypotheses(&query),
        )
        .calling("entity", "entity_id"),
        Operation::listing(
            "inconsistencies",
            "run_consistency_check",
            "Conflicts, sharp shifts of confidence, ambiguous names and cycles, each with a \
             suggested resolution.",
            |call, scope: CheckScope| call.world.check_consistency(&scope),
        )
        .grouping(&["subject", "predicate", "life_area"], "scope"),
        Operation::listing(
            "signals",
            "get_curiosity_signals",
            "What is worth asking the user about: sparse, stale or disputed knowledge.",
            |call, Nothing {}| call.world.curiosity(),
        ),
    ]
}
