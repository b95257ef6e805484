//! Questions in the rule language. A caller's rules come as text, and last for one call.

use lifeworld::{CheckRules, Explain, ListRelations, Query};

use super::Access::Reads;
use super::Operation;
use super::arguments::PAGE;

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Reads,
            "query",
            "Ask a question in Datalog (Soufflé's dialect), with rules of your own if need be. \
             `get_relations` lists what can be asked. Returns 100 rows unless `limit` says otherwise.",
            |call, mut query: Query| {
                query.limit.get_or_insert(PAGE);
                call.world.query(&query)
            },
        ),
        Operation::new(
            Reads,
            "explain",
            "A proof of a Datalog question if it holds, and otherwise what stops each rule.",
            |call, request: Explain| call.world.explain(&request),
        ),
        Operation::new(
            Reads,
            "check_rules",
            "The errors and warnings in some rules, without running them.",
            |call, request: CheckRules| call.world.check_rules(&request),
        )
        .under("problems"),
        Operation::listing(
            "relations",
            "get_relations",
            "The Datalog relations that `query` can ask about, with their columns and meaning.",
            |call, request: ListRelations| call.world.relations(&request),
        ),
    ]
}
