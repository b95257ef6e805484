//! The search for a counterexample to one property.

use std::collections::BTreeMap;
use std::path::Path;

use lifeworld_core::Zone;
use lifeworld_datalog::program::{Program, RelationId, RelationKind, Rule};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rayon::prelude::*;

use super::domains::Domains;
use super::space::{self, Case, Change, Input};
use super::{Counterexample, PropertyOutcome, RuleProperty, examples, shrink};
use crate::testing::coverage::{Coverage, Fired};
use crate::testing::scenario::Scenario;
use crate::testing::stage::{self, Slice, Stage};
use crate::testing::step::{self, Step};
use crate::testing::{TestingError, counted};
use crate::{Pack, Results, RulesError};

const DEFAULT_CASES: usize = 500;
const DEFAULT_SIZE: usize = 8;
const LARGEST_SIZE: usize = 200;
/// How many cases are tried side by side. It is fixed so that the threads cannot change the result.
const BATCH: usize = 32;
/// Stock inputs that the ontology, policy or the claims themselves decide, and aliases, which
/// would only rename things in a counterexample.
const NOT_GENERATED: [&str; 17] = [
    "retracted",
    "written_by",
    "start_assumed",
    "learnt_trust",
    "cardinality",
    "high_impact",
    "vetoed",
    "excludes",
    "sensitive",
    "predicate_area",
    "half_life",
    "subtype",
    "stated_trust",
    "setting_chosen",
    "setting_for",
    "weight",
    "entity_name",
];

pub struct Search<'a> {
    property: &'a RuleProperty,
    /// Only what the property needs.
    slice: Slice,
    zone: &'a Zone,
    /// The scenario file's steps, and then `own_steps`.
    stage: Stage,
    own_steps: &'a [Step],
    inputs: Vec<Input>,
    /// The scenarios' inputs, which are tried first.
    examples: Vec<Case>,
    never: RelationId,
    assumptions: Vec<Assumption>,
}

struct Assumption {
    relation: RelationId,
    empty: bool,
    /// One that compares a pair says nothing of its first input alone.
    compares: bool,
}

/// What became of one case.
struct Trial<'p> {
    /// How many rows, or missing rows, go against the assumptions.
    excess: usize,
    results: Results<'p>,
}

impl<'a> Search<'a> {
    pub fn new(
        property: &'a RuleProperty,
        pack: &'a Pack,
        setup: &[Step],
        own_steps: &'a [Step],
    ) -> Result<Self, String> {
        let whole = pack.program();
        let find = |names: &[String]| {
            names.iter().map(|name| step::relation(whole, name)).collect::<Result<Vec<_>, _>>()
        };
        let open = |names: &[String]| {
            names.iter().map(|name| step::open_relation(whole, name)).collect::<Result<Vec<_>, _>>()
        };
        let never = step::relation(
            whole,
            property.never.as_deref().ok_or("a property needs a line `never RELATION`")?,
        )?;
        let (assume, assume_no) = (find(&property.assume)?, find(&property.assume_no)?);
        let (grow, vary) = (open(&property.grow)?, open(&property.vary)?);
        let named = [open(&property.generate)?, grow.clone(), vary.clone()].concat();
        if property.cases == Some(0)
            || !(1..=LARGEST_SIZE).contains(&property.size.unwrap_or(DEFAULT_SIZE))
        {
            return Err(format!(
                "a property needs at least one case, and a size from 1 to {LARGEST_SIZE}"
            ));
        }
        if !is_derived(whole, never) {
            return Err(format!(
                "no rule derives `{}`, so there is nothing to check",
                whole.relations[never].name
            ));
        }

        let mut wanted = [&[never][..], &assume, &assume_no].concat();
        let needed = whole.needs(&wanted);
        let pairs: Vec<_> = stage::pairs(whole).into_iter().filter(|pair| needed[pair.0]).collect();
        if pairs.is_empty() && !(grow.is_empty() && vary.is_empty()) {
            return Err("to compare a pair of inputs, declare `before_x` with the columns of a relation `x`, and use it".to_owned());
        }
        wanted.extend(pairs.iter().map(|pair| pair.1));
        let slice = Slice::new(whole, &wanted);
        let program = &slice.program;

        let mut stage = Stage::new();
        for step in setup.iter().chain(own_steps) {
            stage.play(step, &slice).map_err(|error| error.to_string())?;
        }
        let now = program.library_relation("now");
        let mut fixed: Vec<_> =
            NOT_GENERATED.iter().filter_map(|name| program.library_relation(name)).collect();
        fixed.extend(pairs.iter().map(|pair| pair.0));
        fixed.extend(setup.iter().chain(own_steps).filter_map(|step| match step {
            Step::Given(relation, _) => Some(*relation),
            Step::At(_) => now,
            _ => None,
        }));
        let undefined = program.given(&named);
        // Weights come from beliefs, and so from claims, though by no rule.
        let weight = program.library_relation("weight").filter(|id| !named.contains(id));
        if weight.is_some_and(|id| undefined.needs(&wanted)[id]) {
            wanted.extend(program.library_relation("belief"));
        }
        let reached = undefined.needs(&wanted);
        if let Some(&idle) = named.iter().find(|&&relation| !reached[relation]) {
            return Err(format!(
                "the property does not depend on `{}`",
                program.relations[idle].name
            ));
        }
        let is_input =
            |id: RelationId| !is_derived(program, id) || !program.relations[id].inputs.is_empty();
        let change = |id: RelationId| match (grow.contains(&id), vary.contains(&id)) {
            (_, true) => Change::Varies,
            (true, _) => Change::Grows,
            _ if !pairs.is_empty() && grow.is_empty() && vary.is_empty() && Some(id) != now => {
                Change::Grows
            }
            _ => Change::Same,
        };
        let domains = Domains::new(program, |rule| is_tested(program, never, rule.span.file));
        let inputs = (0..reached.len())
            .filter(|id| named.contains(id) || reached[*id] && is_input(*id) && !fixed.contains(id))
            .map(|id| Input::new(program, id, change(id), &domains, stage.ontology()))
            .collect();

        let assumptions = (assume
            .iter()
            .map(|&id| (id, false))
            .chain(assume_no.iter().map(|&id| (id, true))))
        .map(|(relation, empty)| {
            let needed = program.needs(&[relation]);
            Assumption { relation, empty, compares: pairs.iter().any(|pair| needed[pair.0]) }
        })
        .collect();
        Ok(Self {
            property,
            slice,
            zone: pack.zone(),
            stage,
            own_steps,
            inputs,
            examples: Vec::new(),
            never,
            assumptions,
        })
    }

    pub fn add_examples(&mut self, scenario: &Scenario, with_setup: bool) {
        for case in examples::cases(scenario, with_setup, &self.slice.program, &mut self.inputs) {
            if !case.is_empty() && !self.examples.contains(&case) {
                self.examples.push(case);
            }
        }
    }

    /// The relations whose rules the property is about: the user's, or else the stock ones that it reads.
    fn watched(&self) -> Vec<RelationId> {
        let program = &self.slice.program;
        let read = program.dependencies().swap_remove(self.never);
        let is_candidate =
            |&id: &RelationId| !self.is_forbidden(id) && !program.relations[id].is_generated();
        let candidates = (0..program.relations.len()).filter(is_candidate);
        let is_own = |&id: &RelationId| {
            program
                .rules
                .iter()
                .any(|rule| rule.head.relation == id && !program.in_library(rule.span))
        };
        let is_read =
            |&id: &RelationId| is_derived(program, id) && read.iter().any(|it| it.on == id);
        let own = Vec::from_iter(candidates.clone().filter(is_own));
        if own.is_empty() { candidates.filter(is_read).collect() } else { own }
    }

    /// Whether it is meant to stay empty.
    fn is_forbidden(&self, id: RelationId) -> bool {
        id == self.never || self.assumptions.iter().any(|it| it.empty && it.relation == id)
    }

    pub fn run(&self, name: String, file: &Path) -> Result<PropertyOutcome, TestingError> {
        let seed = self.property.seed;
        let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
        let mut runner = TestRunner::new_with_rng(
            Config { failure_persistence: None, ..Config::default() },
            rng,
        );
        let strategy = space::cases(&self.inputs, self.property.size.unwrap_or(DEFAULT_SIZE));
        let wanted =
            if self.inputs.is_empty() { 1 } else { self.property.cases.unwrap_or(DEFAULT_CASES) };
        let wanted = wanted.max(self.examples.len());
        let mut firings = Vec::from_iter(self.watched().into_iter().map(|id| (id, 0)));

        let (mut tried, mut discarded, mut fired, mut failing) = (0, 0, Fired::default(), None);
        while tried < wanted && failing.is_none() {
            let batch = (tried..wanted.min(tried + BATCH)).map(|number| {
                let drawn = strategy.new_tree(&mut runner).map(|tree| tree.current());
                drawn.map(|drawn| match self.examples.get(number) {
                    Some(example) => example.clone(),
                    None if number % 3 > 0 || self.examples.is_empty() => drawn,
                    None => examples::varied(&self.examples, &drawn, &self.inputs, &mut runner),
                })
            });
            let batch: Vec<Case> = batch
                .collect::<Result<_, _>>()
                .map_err(|why| TestingError::Invalid(why.to_string()))?;
            for outcome in batch.into_par_iter().map(|case| self.repaired(case)).collect::<Vec<_>>()
            {
                let (case, trial) = outcome?;
                tried += 1;
                if trial.excess > 0 {
                    discarded += 1;
                } else if self.is_violated(&trial) {
                    failing = Some(case);
                    break;
                } else {
                    fired.record(&trial.results);
                    for (id, cases) in &mut firings {
                        *cases += usize::from(trial.results.database().len(*id) > 0);
                    }
                }
            }
        }

        let counterexample = failing.map(|case| self.counterexample(&name, case)).transpose()?;
        let warnings = if counterexample.is_none() {
            self.warnings(&fired, tried, discarded)
        } else {
            Vec::new()
        };
        let passed = counterexample.is_none() && discarded < tried;
        let file = file.display().to_string();
        let name_of = |id: RelationId| self.slice.program.relations[id].name.clone();
        Ok(PropertyOutcome {
            name,
            file,
            passed,
            cases: tried,
            discarded,
            from_scenarios: self.examples.len().min(tried),
            fired: BTreeMap::from_iter(firings.into_iter().map(|(id, cases)| (name_of(id), cases))),
            seed,
            counterexample,
            warnings,
        })
    }

    fn attempt(&self, case: &Case) -> Result<Trial<'_>, RulesError> {
        let (mut stage, mut excess) = (self.stage.clone(), 0);
        for step in space::steps(&self.inputs, case) {
            excess += stage.play(&step, &self.slice)?.map_or(0, |first| self.excess(&first, false));
        }
        let results = stage.evaluate(&self.slice)?;
        Ok(Trial { excess: excess + self.excess(&results, true), results })
    }

    fn excess(&self, results: &Results<'_>, is_last: bool) -> usize {
        let each =
            self.assumptions.iter().filter(|assumption| is_last || !assumption.compares).map(
                |assumption| {
                    let rows = results.database().len(assumption.relation);
                    if assumption.empty { rows } else { usize::from(rows == 0) }
                },
            );
        each.sum()
    }

    /// Drops the rows that go against the assumptions. Discarding every case with such a row would
    /// leave only the smallest.
    fn repaired(&self, mut case: Case) -> Result<(Case, Trial<'_>), RulesError> {
        case.sort();
        case.dedup();
        let mut trial = self.attempt(&case)?;
        for row in (0..case.len()).rev() {
            if trial.excess == 0 || self.assumptions.iter().all(|assumption| !assumption.empty) {
                break;
            }
            let mut smaller = case.clone();
            smaller.remove(row);
            let other = self.attempt(&smaller)?;
            if other.excess < trial.excess {
                (case, trial) = (smaller, other);
            }
        }
        Ok((case, trial))
    }

    fn is_violated(&self, trial: &Trial<'_>) -> bool {
        trial.excess == 0 && trial.results.database().len(self.never) > 0
    }

    fn counterexample(&self, name: &str, case: Case) -> Result<Counterexample, RulesError> {
        let case = shrink::shrink(&self.inputs, case, |case| {
            self.attempt(case).is_ok_and(|trial| self.is_violated(&trial))
        });
        let steps = [self.own_steps, &space::steps(&self.inputs, &case)].concat();
        Ok(Counterexample::new(name, &steps, &self.attempt(&case)?.results, self.never, self.zone))
    }

    fn warnings(&self, fired: &Fired, tried: usize, discarded: usize) -> Vec<String> {
        if discarded == tried {
            return vec!["no case met the assumptions, so nothing was checked".to_owned()];
        }
        let mut warnings = Vec::new();
        if self.inputs.is_empty() {
            warnings.push(
                "the property depends on no input, so there was only one case to try".to_owned(),
            );
        }
        if discarded * 2 > tried {
            warnings
                .push(format!("only {} met the assumptions", counted(tried - discarded, "case")));
        }
        let files = &self.slice.program.files;
        let is_tested = |name: &str| {
            files
                .iter()
                .position(|file| file.name == name)
                .is_some_and(|file| is_tested(&self.slice.program, self.never, file))
        };
        let mut coverage = Coverage::default();
        coverage.add(&self.slice.program, fired, |relation, file| {
            !self.is_forbidden(relation) && is_tested(file)
        });
        warnings.extend(
            coverage.never_fired().iter().map(|place| format!("no case fired the rule at {place}")),
        );

        // A rule that reads an empty relation holds for no good reason.
        let own_rules =
            self.slice.program.rules.iter().filter(|rule| rule.head.relation == self.never);
        let premises = own_rules
            .flat_map(|rule: &Rule| rule.body.iter().filter_map(|premise| premise.positive()));
        let mut idle: Vec<_> = premises
            .map(|atom| atom.relation)
            .filter(|&id| self.slice.program.is_library(id))
            .collect();
        idle.retain(|&id| {
            is_derived(&self.slice.program, id)
                && !fired.any_for(id)
                && self.inputs.iter().all(|it| it.relation != id)
        });
        idle.sort_unstable();
        idle.dedup();
        warnings.extend(idle.iter().map(|&id| {
            format!("`{}` was empty in every case", self.slice.program.relations[id].name)
        }));
        warnings
    }
}

fn is_derived(program: &Program, relation: RelationId) -> bool {
    matches!(program.relations[relation].kind, RelationKind::Computed(_))
        || program.rules.iter().any(|rule| rule.head.relation == relation)
}

/// The rules under test are the user's, and for a stock relation those of its own file.
fn is_tested(program: &Program, never: RelationId, file: usize) -> bool {
    !program.files[file].name.starts_with("stock/") || program.relations[never].span.file == file
}
