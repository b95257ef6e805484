//! A profile by written rule, which may have become several.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::engine::{Database, Profile, RuleProfile};
use crate::program::{Program, RelationKind};

pub struct Cost {
    /// As `file:line`.
    pub rule: String,
    pub relation: String,
    pub time: Duration,
    /// What it produced, repeats included.
    pub tuples: u64,
    pub added: u64,
}

/// Each rule and operator that ran, the slowest first. `database` has kept every relation.
pub fn costs(program: &Program, database: &Database, profile: &Profile) -> Vec<Cost> {
    let rules = program.rules.iter().zip(&profile.rules).filter(|(rule, _)| !rule.body.is_empty());
    let rules = rules.map(|(rule, &spent)| (rule.span, rule.head.relation, spent));
    let operators = profile.relations.iter().enumerate().filter_map(|(id, &time)| {
        let RelationKind::Computed(operator) = &program.relations[id].kind else { return None };
        let tuples = database.len(id) as u64;
        Some((operator.span, id, RuleProfile { time, tuples, added: tuples }))
    });
    let mut totals = BTreeMap::<_, RuleProfile>::new();
    for (span, relation, spent) in rules.chain(operators) {
        *totals.entry((span, program.relations[relation].written_name())).or_default() += spent;
    }
    let mut costs = Vec::new();
    for ((span, relation), RuleProfile { time, tuples, added }) in totals {
        if !time.is_zero() || tuples > 0 {
            let (rule, relation) = (program.location(span), relation.to_owned());
            costs.push(Cost { rule, relation, time, tuples, added });
        }
    }
    costs.sort_by_key(|cost| std::cmp::Reverse(cost.time));
    costs
}
