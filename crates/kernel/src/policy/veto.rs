//! The predicates whose conflicts the owner has forbidden the rules to resolve.

use std::collections::BTreeSet;

use lifeworld_core::policy::{PolicyRule, RuleStatus, RuleType, topic};
use lifeworld_core::{Name, Ontology, Recorded};
use lifeworld_storage::Transaction;

use crate::Result;

/// Sorted. Only the versions of rules that `counts` are looked at, so that the past stays as it was.
pub fn vetoed(
    ledger: &Transaction,
    ontology: &Ontology,
    counts: impl Fn(&Recorded) -> bool,
) -> Result<Vec<Name>> {
    let mut vetoed = BTreeSet::new();
    for rule in super::current::<PolicyRule>(ledger, counts)?.into_iter().map(|it| it.value) {
        if rule.rule_type != RuleType::Veto || rule.status != RuleStatus::Active {
            continue;
        }
        let (named, areas) = (rule.condition.predicate, rule.condition.life_area);
        let is_in_areas = |predicate: &Name| {
            let area = ontology
                .predicate(predicate)
                .life_area
                .as_deref()
                .and_then(|area| topic(area).ok());
            areas.is_empty() || area.is_some_and(|area| areas.iter().any(|it| *it == *area))
        };
        if named.is_empty() {
            vetoed.extend(ontology.predicates.keys().filter(|name| is_in_areas(name)).cloned());
        } else {
            vetoed.extend(
                named
                    .into_iter()
                    .map(|it| ontology.meant(&Name::trusted(it)).clone())
                    .filter(is_in_areas),
            );
        }
    }
    Ok(Vec::from_iter(vetoed))
}
