//! Which rules have derived something. The alternatives of a disjunction count as one rule.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use lifeworld_datalog::program::{Program, RelationId, RelationKind, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Results;

/// Where a rule or a `.compute` stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RulePlace {
    pub file: String,
    pub line: usize,
    /// The relation that it derives.
    pub relation: String,
}

impl fmt::Display for RulePlace {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}: {}", self.file, self.line, self.relation)
    }
}

/// The rules of one program that fired, by their spans and heads.
#[derive(Default)]
pub struct Fired(BTreeSet<(Span, RelationId)>);

impl Fired {
    pub fn record(&mut self, results: &Results<'_>) {
        let program = results.program();
        let rules = program
            .rules
            .iter()
            .zip(&results.profile().rules)
            .filter(|(_, profile)| profile.tuples > 0);
        self.0.extend(rules.map(|(rule, _)| (rule.span, rule.head.relation)));
        self.0.extend(operators(program).filter(|&(_, id)| results.database().len(id) > 0));
    }

    pub fn any_for(&self, relation: RelationId) -> bool {
        self.0.iter().any(|fired| fired.1 == relation)
    }
}

/// Whether each rule fired in any program so far, by file name, offset and head.
#[derive(Default)]
pub struct Coverage(BTreeMap<(String, usize, String), (usize, bool)>);

impl Coverage {
    /// Takes in the rules of `program` that `is_tested` picks by their head and file name.
    pub fn add(
        &mut self,
        program: &Program,
        fired: &Fired,
        is_tested: impl Fn(RelationId, &str) -> bool,
    ) {
        for (span, id) in program
            .rules
            .iter()
            .map(|rule| (rule.span, rule.head.relation))
            .chain(operators(program))
        {
            let file = &program.files[span.file];
            if is_tested(id, &file.name) {
                let line = || file.text[..span.start].matches('\n').count() + 1;
                let key = (file.name.clone(), span.start, program.relations[id].name.clone());
                self.0.entry(key).or_insert_with(|| (line(), false)).1 |=
                    fired.0.contains(&(span, id));
            }
        }
    }

    pub fn rule_count(&self) -> usize {
        self.0.len()
    }

    pub fn never_fired(self) -> Vec<RulePlace> {
        let idle = self.0.into_iter().filter(|(_, (_, fired))| !fired);
        idle.map(|((file, _, relation), (line, _))| RulePlace { file, line, relation }).collect()
    }
}

fn operators(program: &Program) -> impl Iterator<Item = (Span, RelationId)> {
    program.relations.iter().enumerate().filter_map(|(id, relation)| match &relation.kind {
        RelationKind::Computed(operator) => Some((operator.span, id)),
        _ => None,
    })
}
