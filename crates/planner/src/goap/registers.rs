//! Compiling the paths that goals and preconditions read into registers.
//!
//! For each such path, list the values that effects could give it, and ask the rules, in one
//! evaluation for all paths, which goals and preconditions each value would satisfy.

use lifeworld_datalog::engine::Options;
use lifeworld_datalog::program::Program;
use lifeworld_rules::{Results, Run};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::assessment::rows_with;
use super::inputs::{Inputs, canonical, stock};
use crate::search::{Change, Fact, Register, Test, Value};
use crate::workspace::{Action, Condition, Effect, Goal, Operation};
use crate::{Error, Path, decimal};

/// Increments inside a map give it endless values. The list stops at this many, or at this many
/// bytes of JSON, and a search that runs into the end says so.
const MOST_VALUES: usize = 4096;
const MOST_BYTES: usize = 2 << 20;

/// Something that is asked of the value at one path.
#[derive(Clone, Copy, Debug)]
pub enum Check<'a> {
    Goal(&'a Goal),
    Precondition(&'a Condition),
}

/// The checks on one path, each with the fact that stands for its passing.
pub struct Reading<'a> {
    pub path: &'a Path,
    pub checks: Vec<(Check<'a>, Fact)>,
}

/// A register, and how each action changes it.
pub struct Compiled {
    pub register: Register,
    pub changes: Vec<Option<Change>>,
}

pub fn compile(
    program: &Program,
    state: &Json,
    readings: &[Reading],
    actions: &[&Action],
) -> Result<Vec<Compiled>, Error> {
    let drafts: Vec<Draft> =
        readings.iter().map(|reading| Draft::new(reading, state, actions)).collect();
    let mut run = Run::new(program);
    let mut inputs = Inputs::new(program, run.symbols());
    for (at, (draft, reading)) in drafts.iter().zip(readings).enumerate() {
        for (index, value) in draft.probes().enumerate() {
            let path = Path::of(&[format!("{at} {index}")]);
            value.iter().for_each(|value| inputs.value(&path.to_string(), value));
            for &(check, fact) in &reading.checks {
                match check {
                    Check::Goal(goal) => {
                        inputs.goal(&goal.moved(probe_name(fact, index), path.clone()))
                    }
                    Check::Precondition(condition) => {
                        inputs.precondition(
                            &probe_name(fact, index),
                            &Condition { path: path.clone(), ..condition.clone() },
                        );
                    }
                }
            }
        }
    }
    for (relation, rows) in inputs.finish()? {
        run.insert_words(relation, rows);
    }
    let wanted = vec![stock(program, "violated")?, stock(program, "failed_precondition")?];
    let results = run.evaluate_with(&Options { wanted: Some(wanted), ..Options::default() })?;
    Ok(drafts
        .into_iter()
        .zip(readings)
        .map(|(draft, reading)| draft.finish(reading, &results))
        .collect())
}

fn probe_name(fact: Fact, value: usize) -> String {
    format!("{fact} {value}")
}

/// A register before the rules have been asked about it. `None` is a missing value.
struct Draft {
    listed: Vec<Option<Json>>,
    known: FxHashMap<Option<String>, u32>,
    bytes: usize,
    /// Present for a counter, whose numbers are not listed.
    breaks: Option<Vec<f64>>,
    initial: Value,
    changes: Vec<Option<Change>>,
}

impl Draft {
    fn new(reading: &Reading, state: &Json, actions: &[&Action]) -> Self {
        let path = reading.path;
        let effects: Vec<Vec<&Effect>> = actions
            .iter()
            .map(|action| {
                action.effects.iter().filter(|effect| effect.path.overlaps(path)).collect()
            })
            .collect();
        let is_step = |effect: &&Effect| {
            effect.path == *path && matches!(effect.operation, Operation::Add(_))
        };
        let changes_within =
            effects.iter().flatten().any(|effect| effect.path.keys().len() > path.keys().len());
        let is_counter = !changes_within && effects.iter().flatten().any(is_step);
        let breaks = is_counter.then(|| breaks(reading));
        let mut draft = Self {
            listed: Vec::new(),
            known: FxHashMap::default(),
            bytes: 0,
            breaks,
            initial: Value::Listed(0),
            changes: Vec::new(),
        };
        draft.initial = draft.value(path.get(state));
        if changes_within {
            draft.tabulate(path, &effects);
            return draft;
        }
        for effects in &effects {
            // Unless they are all steps, one of them overwrites the value, so any start will do.
            let result = simulate(path, None, effects);
            let change = match effects.iter().all(is_step) {
                true => result.and_then(|step| step.as_f64()).map(Change::Add),
                false => Some(Change::Set(draft.value(result))),
            };
            draft.changes.push(change);
        }
        draft
    }

    /// Lists the values breadth first, with each action's successor for each.
    fn tabulate(&mut self, path: &Path, effects: &[Vec<&Effect>]) {
        let mut tables = vec![Vec::new(); effects.len()];
        let mut next = 0;
        while let Some(value) = self.listed.get(next).cloned() {
            next += 1;
            for (table, effects) in
                tables.iter_mut().zip(effects).filter(|(_, effects)| !effects.is_empty())
            {
                let successor = simulate(path, value.clone(), effects);
                let is_full = self.listed.len() >= MOST_VALUES || self.bytes >= MOST_BYTES;
                table.push(if is_full {
                    self.known.get(&key(&successor)).copied()
                } else {
                    Some(self.list(successor))
                });
            }
        }
        self.changes = tables
            .into_iter()
            .map(|table| (!table.is_empty()).then(|| Change::Map(table.into())))
            .collect();
    }

    fn value(&mut self, json: Option<Json>) -> Value {
        match json.as_ref().and_then(Json::as_f64) {
            Some(number) if self.breaks.is_some() => Value::Number(number),
            _ => Value::Listed(self.list(json)),
        }
    }

    fn list(&mut self, json: Option<Json>) -> u32 {
        *self.known.entry(key(&json)).or_insert_with_key(|key| {
            self.bytes += key.as_ref().map_or(0, String::len);
            self.listed.push(json);
            self.listed.len() as u32 - 1
        })
    }

    /// The listed values, then for a counter a number from each piece.
    fn probes(&self) -> impl Iterator<Item = Option<Json>> {
        let samples = self.breaks.iter().flat_map(|breaks| Register::samples(breaks));
        self.listed.iter().cloned().chain(samples.map(|number| Some(decimal::to_json(number))))
    }

    fn finish(self, reading: &Reading, results: &Results) -> Compiled {
        let probes =
            self.listed.len() + self.breaks.as_ref().map_or(0, |breaks| 2 * breaks.len() + 1);
        let test = |&(check, fact): &(Check, Fact)| {
            let failures =
                if matches!(check, Check::Goal(_)) { "violated" } else { "failed_precondition" };
            let passes = |index| {
                rows_with(
                    results.program(),
                    results.database(),
                    failures,
                    &[&probe_name(fact, index)],
                )
                .is_empty()
            };
            Test {
                fact,
                listed: (0..self.listed.len()).map(passes).collect(),
                pieces: (self.listed.len()..probes).map(passes).collect(),
            }
        };
        let tests = reading.checks.iter().map(test).collect();
        Compiled {
            register: Register {
                initial: self.initial,
                breaks: self.breaks.unwrap_or_default(),
                tests,
            },
            changes: self.changes,
        }
    }
}

fn key(json: &Option<Json>) -> Option<String> {
    json.as_ref().map(|json| canonical(json).to_string())
}

/// The numbers at which a check's answer may change: those it mentions, and 0, which is falsy.
fn breaks(reading: &Reading) -> Vec<f64> {
    let conditions = reading.checks.iter().flat_map(|(check, _)| match *check {
        Check::Goal(goal) => goal.conditions(),
        Check::Precondition(condition) => vec![condition.clone()],
    });
    let mut breaks = vec![0.0];
    conditions
        .for_each(|condition| breaks.extend(condition.operands().iter().filter_map(Json::as_f64)));
    breaks.sort_by(f64::total_cmp);
    breaks.dedup();
    breaks
}

/// What `effects` make of `value` at `path`.
fn simulate(path: &Path, value: Option<Json>, effects: &[&Effect]) -> Option<Json> {
    let mut state = Json::Object(serde_json::Map::new());
    path.put(&mut state, value);
    effects.iter().for_each(|effect| effect.apply(&mut state));
    path.get(&state)
}
