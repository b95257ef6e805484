//! The world that a scenario has built up so far, and the evaluation of rules in it.

use std::borrow::Cow;
use std::time::Duration;

use lifeworld_core::{ClaimId, Ontology, Recorded, RecordedClaim, Retraction, Time};
use lifeworld_datalog::engine::Options;
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_datalog::rows::Rows;

use super::literal::Literal;
use super::step::Step;
use crate::{Results, RulesError, Run, stock_ontology};

/// 2025-01-01 UTC: what `now` is until a scenario says otherwise. The clock is never read.
pub const DEFAULT_NOW: Time = Time::from_micros(1_735_689_600 * Time::SECOND);

/// Scenarios are tiny, so rules that take this long on one will never finish.
const TIMEOUT: Duration = Duration::from_secs(20);

/// The rules on which some relations depend.
pub struct Slice {
    pub program: Program,
    /// Whether they read `weight`, which is worked out from beliefs between two evaluations.
    weighs: bool,
}

impl Slice {
    pub fn new(program: &Program, wanted: &[RelationId]) -> Self {
        let weighs = program.library_relation("weight").is_some_and(|id| program.needs(wanted)[id]);
        let beliefs = program.library_relation("belief").filter(|_| weighs);
        Self { program: program.sliced(&[wanted, beliefs.as_slice()].concat()), weighs }
    }
}

#[derive(Clone)]
pub struct Stage {
    now: Time,
    ontology: Cow<'static, Ontology>,
    claims: Vec<RecordedClaim>,
    given: Vec<(RelationId, Vec<Literal>)>,
}

impl Stage {
    pub fn new() -> Self {
        Self {
            now: DEFAULT_NOW,
            ontology: Cow::Borrowed(stock_ontology()),
            claims: Vec::new(),
            given: Vec::new(),
        }
    }

    pub fn ontology(&self) -> &Ontology {
        &self.ontology
    }

    /// Plays one step. `then` alone evaluates anything, and gives its results.
    pub fn play<'p>(
        &mut self,
        step: &Step,
        slice: &'p Slice,
    ) -> Result<Option<Results<'p>>, RulesError> {
        let program = &slice.program;
        match step {
            Step::At(time) => self.now = *time,
            Step::Predicate(name, predicate) => {
                let predicates = [(name.clone(), predicate.clone())].into();
                self.ontology.to_mut().extend(Ontology { predicates, ..Ontology::default() });
            }
            Step::Set { name, value, target } => {
                let values = self.ontology.to_mut().settings.entry(name.clone()).or_default();
                match target {
                    Some(target) => drop(values.overrides.insert(target.clone(), *value)),
                    None => values.value = Some(*value),
                }
            }
            Step::Claim { claim, retracted } => {
                // Claims are numbered as they are written, so that other lines can refer to them.
                let number = self.claims.len() as i64 + 1;
                let recorded = Recorded { write: number, at: self.now, role: None };
                let retraction = retracted
                    .then(|| Box::new(Retraction { recorded: recorded.clone(), reason: None }));
                self.claims.push(RecordedClaim {
                    id: ClaimId(number),
                    claim: claim.clone(),
                    recorded,
                    retraction,
                });
            }
            Step::Given(id, values) => self.given.push((*id, values.clone())),
            Step::Forget(id) => {
                self.given.retain(|given| given.0 != *id);
                if program.library_relation("claim") == Some(*id) {
                    self.claims.clear();
                }
            }
            Step::Then => {
                let results = self.evaluate(slice)?;
                for (before, after) in pairs(program) {
                    self.given.retain(|given| given.0 != before);
                    self.given.extend(values(&results, after).into_iter().map(|row| (before, row)));
                }
                return Ok(Some(results));
            }
        }
        Ok(None)
    }

    /// Derives every relation of `slice` and keeps them all, as proofs need.
    pub fn evaluate<'p>(&self, slice: &'p Slice) -> Result<Results<'p>, RulesError> {
        let results = self.run(Run::new(&slice.program))?;
        if !slice.weighs {
            return Ok(results);
        }
        let mut weighed = Run::new(&slice.program);
        weighed.load_weights(&results.beliefs()?, self.now, &self.ontology)?;
        self.run(weighed)
    }

    fn run<'p>(&self, mut run: Run<'p>) -> Result<Results<'p>, RulesError> {
        run.load_now(self.now)?;
        run.load_ontology(&self.ontology)?;
        run.load_claims(&self.claims)?;
        run.load_readings(&self.claims, &self.ontology)?;
        run.load_spellings(crate::derive::names::names_in(&self.claims))?;
        for (id, values) in &self.given {
            let mut rows = Rows::new(values.len());
            let cells = values.iter().zip(&run.program().relations[*id].columns);
            rows.push(&Vec::from_iter(
                cells.map(|(value, column)| column.word(value, run.symbols())),
            ));
            run.insert_words(*id, rows);
        }
        run.evaluate_with(&Options { profile: true, timeout: Some(TIMEOUT), ..Options::default() })
    }
}

/// Each relation `before_x` with the relation `x` of the same types.
pub fn pairs(program: &Program) -> Vec<(RelationId, RelationId)> {
    let types = |id: RelationId| program.relations[id].columns.iter().map(|column| column.ty);
    let pair = |before: RelationId| {
        let after =
            program.relation_named(program.relations[before].name.strip_prefix("before_")?)?;
        (!program.is_library(before) && types(before).eq(types(after))).then_some((before, after))
    };
    (0..program.relations.len()).filter_map(pair).collect()
}

/// A relation's rows, in the order of their values.
pub fn values(results: &Results<'_>, id: RelationId) -> Vec<Vec<Literal>> {
    let (database, columns) = (results.database(), &results.program().relations[id].columns);
    let read = |row: &[u64]| {
        row.iter()
            .zip(columns)
            .map(|(&word, column)| Value::read(column.ty, word, database.symbols()))
            .collect()
    };
    database.sorted_rows(id).iter().map(read).collect()
}
