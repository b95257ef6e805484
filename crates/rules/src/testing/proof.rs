//! Why a row was derived, or was not, as text for a failure.

use lifeworld_core::Zone;
use lifeworld_datalog::program::RelationId;

use super::literal::Literal;
use crate::Results;

pub fn why(results: &Results<'_>, relation: RelationId, _row: &[Literal], _zone: &Zone) -> String {
    rules_for(results, relation)
}

pub fn why_not(
    results: &Results<'_>,
    relation: RelationId,
    _row: &[Option<Literal>],
    _zone: &Zone,
) -> String {
    rules_for(results, relation)
}

fn rules_for(results: &Results<'_>, relation: RelationId) -> String {
    let program = results.program();
    let rules = program.rules.iter().filter(|rule| rule.head.relation == relation);
    rules.map(|rule| format!("see the rule at {}\n", program.location(rule.span))).collect()
}
