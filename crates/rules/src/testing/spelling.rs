//! Warnings about misspelt predicates. Nothing matches one, so `expect no` passes for the wrong reason.

use std::collections::BTreeSet;
use std::path::Path;

use lifeworld_core::{Name, SAME_AS};
use lifeworld_datalog::binding::constants;
use lifeworld_datalog::dependency::visit_atoms;
use lifeworld_datalog::diagnostic::{edits, nearest};
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{Program, RelationId};

use super::scenario::Action;
use super::step::Step;
use crate::stock_ontology;

const MOST_WARNINGS: usize = 20;

/// The predicates that a scenario file names.
#[derive(Default)]
pub struct Predicates {
    /// Each with its line, counted from 0.
    used: Vec<(usize, String)>,
    declared: Vec<Name>,
}

fn predicate_column(program: &Program, relation: RelationId) -> Option<usize> {
    let columns = &program.relations[relation].columns;
    columns.iter().position(|it| it.name == "predicate").filter(|_| program.is_library(relation))
}

impl Predicates {
    pub fn note(&mut self, line: usize, action: &Action, program: &Program) {
        let value = match action {
            Action::Step(Step::Claim { claim, .. }) => {
                return self.used.push((line, claim.predicate.to_string()));
            }
            Action::Step(Step::Predicate(name, _)) => return self.declared.push(name.clone()),
            Action::Step(Step::Given(id, row)) => predicate_column(program, *id).map(|at| &row[at]),
            Action::Expect(it) => {
                predicate_column(program, it.relation).and_then(|at| it.constant(at))
            }
            _ => None,
        };
        if let Some(Value::Symbol(name)) = value {
            self.used.push((line, name.to_string()));
        }
    }

    /// An unknown predicate is usually meant, so only one that is close to a known one gets a warning.
    pub fn warnings(&self, path: &Path, program: &Program) -> Vec<String> {
        let ontology = stock_ontology().predicates.keys().chain(&self.declared);
        let ontology = Vec::from_iter(ontology.map(Name::as_str).chain([SAME_AS]));
        let symbols = Vec::from_iter(program.symbols.iter().map(String::as_str));
        let mut warnings = Vec::new();
        for (line, name) in &self.used {
            let near = near(name, &[&ontology[..], &symbols].concat(), 1 + name.len() / 8);
            warnings.extend(near.map(|near| {
                let place = format!("{}:{}", path.display(), line + 1);
                format!("{place}: neither the ontology nor any rule has a predicate `{name}`; did you mean `{near}`?")
            }));
        }
        for (place, name) in read_by_rules(program) {
            // One slip only: a rule may well mean `worked_on` beside the ontology's `works_on`.
            let near = near(name, &ontology, 1);
            warnings.extend(near.map(|near| {
                format!("{place}: the ontology has no predicate `{name}`; did you mean `{near}`?")
            }));
        }
        warnings.truncate(MOST_WARNINGS);
        warnings
    }
}

/// The one of `known` that is at most `most` edits away from `name`, unless `name` is known itself.
fn near<'a>(name: &str, known: &[&'a str], most: usize) -> Option<&'a str> {
    nearest(name, known.iter().copied())
        .filter(|it| edits(name, it) <= most && !known.contains(&name))
}

/// Each predicate that the user's rules name, with its place.
fn read_by_rules(program: &Program) -> BTreeSet<(String, &str)> {
    let mut found = BTreeSet::new();
    for rule in program.rules.iter().filter(|rule| !program.in_library(rule.span)) {
        let constants = constants(&rule.body, rule.variables.len());
        visit_atoms(&rule.body, &mut |atom, _| {
            let word = predicate_column(program, atom.relation)
                .and_then(|at| atom.args[at].value(&constants));
            let name = word.and_then(|word| program.symbols.get(word as usize));
            found.extend(name.map(|name| (program.location(atom.span), name.as_str())));
        });
    }
    found
}
