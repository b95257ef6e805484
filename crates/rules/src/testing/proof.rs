//! Why a row was derived, or was not, as text for a failure.

use lifeworld_core::Zone;
use lifeworld_datalog::compile::Pattern;
use lifeworld_datalog::program::RelationId;

use super::literal::Literal;
use crate::{Results, WorldWording};

pub fn why(results: &Results<'_>, relation: RelationId, row: &[Literal], zone: &Zone) -> String {
    let pattern = pattern(results, relation, row.iter().map(Some));
    results.explainer(&WorldWording(zone.clone())).why(&pattern).to_string()
}

pub fn why_not(
    results: &Results<'_>,
    relation: RelationId,
    row: &[Option<Literal>],
    zone: &Zone,
) -> String {
    let pattern = pattern(results, relation, row.iter().map(Option::as_ref));
    results.explainer(&WorldWording(zone.clone())).why_not(&pattern).to_string()
}

fn pattern<'a>(
    results: &Results<'_>,
    relation: RelationId,
    row: impl Iterator<Item = Option<&'a Literal>>,
) -> Pattern {
    let symbols = results.database().symbols();
    let cells = row.zip(&results.program().relations[relation].columns);
    Pattern {
        relation,
        columns: cells.map(|(value, column)| Some(column.word(value?, symbols))).collect(),
    }
}
