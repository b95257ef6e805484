//! What the search found, for programs and for people.

use std::collections::BTreeMap;
use std::fmt;

use lifeworld_core::{Time, Zone};
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{Column, Program, RelationId};
use lifeworld_datalog::unit::Unit;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::Results;
use crate::testing::literal::Literal;
use crate::testing::step::{Step, write_atom};
use crate::testing::{counted, indented, proof, stage};

/// The rows of each relation, by its name.
type Relations = BTreeMap<String, Vec<Vec<Json>>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PropertyReport {
    /// False too if no property was found.
    pub passed: bool,
    /// The input of the first counterexample, if there is one.
    pub counterexample: Option<Relations>,
    pub properties: Vec<PropertyOutcome>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PropertyOutcome {
    pub name: String,
    pub file: String,
    /// False too if no case met the assumptions.
    pub passed: bool,
    /// How many were tried, up to the first counterexample.
    pub cases: usize,
    /// How many of those did not meet the assumptions.
    pub discarded: usize,
    /// How many were the inputs of scenario tests, as they stand.
    pub from_scenarios: usize,
    /// For each relation under test, in how many cases its rules derived a row.
    pub fired: BTreeMap<String, usize>,
    pub seed: u64,
    pub counterexample: Option<Counterexample>,
    pub warnings: Vec<String>,
}

/// An input from which no row can be dropped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Counterexample {
    /// The generated rows; of a pair, those of the second input.
    pub input: Relations,
    /// The first input of a pair.
    pub before: Option<Relations>,
    /// A row that should not have been derived.
    pub violation: String,
    /// How it was derived.
    pub why: String,
    /// A test that fails until the fault is mended.
    pub scenario: String,
    pub saved_in: Option<String>,
}

impl PropertyReport {
    pub(super) fn new(properties: Vec<PropertyOutcome>) -> Self {
        Self {
            passed: !properties.is_empty() && properties.iter().all(|property| property.passed),
            counterexample: properties
                .iter()
                .find_map(|property| Some(property.counterexample.as_ref()?.input.clone())),
            properties,
        }
    }
}

impl Counterexample {
    /// `results` are those of playing `steps`, and have a row of `never`.
    pub(super) fn new(
        name: &str,
        steps: &[Step],
        results: &Results<'_>,
        never: RelationId,
        zone: &Zone,
    ) -> Self {
        let program = results.program();
        let (mut input, mut before) = (Relations::new(), None);
        let mut scenario = format!("test {name}\n");
        for step in steps {
            scenario += &format!("    {}\n", step.write(program, zone));
            if *step == Step::Then {
                before = Some(input.clone());
            }
            record(step, program, &mut input);
        }
        scenario += &format!("    expect no {}\n", program.relations[never].name);
        let row = stage::values(results, never).into_iter().next().unwrap_or_default();
        let (violation, why) =
            (write_atom(program, never, &row, zone), proof::why(results, never, &row, zone));
        Self { input, before, violation, why, scenario, saved_in: None }
    }
}

fn record(step: &Step, program: &Program, input: &mut Relations) {
    match step {
        Step::At(time) => drop(input.insert("now".to_owned(), vec![vec![json!(time)]])),
        Step::Given(id, values) => {
            let relation = &program.relations[*id];
            input
                .entry(relation.name.clone())
                .or_default()
                .push(values.iter().zip(&relation.columns).map(to_json).collect());
        }
        Step::Claim { claim, retracted } => {
            let claims = input.entry("claim".to_owned()).or_default();
            let id = json!(claims.len() + 1);
            let names = [&claim.subject, &claim.predicate, &claim.object].map(|name| json!(name));
            let times = [claim.valid_from, claim.valid_to, claim.observed_at]
                .map(|time| json!(time.bounded()));
            let rest = [json!(claim.confidence), json!(claim.source), json!(claim.confirmed)];
            claims
                .push([&[id.clone()][..], &names, &[json!(claim.negated)], &times, &rest].concat());
            if *retracted {
                input.entry("retracted".to_owned()).or_default().push(vec![id]);
            }
        }
        Step::Forget(id) => {
            if program.library_relation("claim") == Some(*id) {
                input.remove("retracted");
            }
            input.remove(&program.relations[*id].name);
        }
        Step::Predicate(..) | Step::Set { .. } | Step::Then => {}
    }
}

fn to_json((value, column): (&Literal, &Column)) -> Json {
    match value {
        Value::Number(micros) if column.unit() == Unit::Time => {
            json!(Time::from_micros(*micros).bounded())
        }
        Value::Number(flag) if column.type_name == "Flag" => json!(*flag != 0),
        Value::Number(number) => json!(number),
        Value::Unsigned(number) => json!(number),
        Value::Float(float) => json!(float),
        Value::Symbol(text) => json!(text),
    }
}

impl fmt::Display for PropertyReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.properties.is_empty() {
            let hint =
                "Give `--never RELATION`, or write `property NAME` in a file ending in .test.";
            return writeln!(formatter, "No properties found. {hint}");
        }
        self.properties.iter().try_for_each(|property| property.fmt(formatter))
    }
}

impl fmt::Display for PropertyOutcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, file, seed, .. } = self;
        let verdict = if self.passed { "held" } else { "FAILED" };
        let cases = counted(self.cases - self.discarded, "case");
        writeln!(formatter, "{verdict} {file}: {name} ({cases}, seed {seed})")?;
        if let Some(Counterexample { violation, why, scenario, saved_in, .. }) =
            &self.counterexample
        {
            let steps: Vec<_> = scenario
                .lines()
                .skip(1)
                .filter(|line| !line.trim().starts_with("expect "))
                .collect();
            let input =
                if steps.is_empty() { "    (no rows at all)".to_owned() } else { steps.join("\n") };
            write!(
                formatter,
                "  this input:\n{input}\n  gives {violation}:\n{}",
                indented(why, 4)
            )?;
            saved_in
                .iter()
                .try_for_each(|path| writeln!(formatter, "  saved as a test in {path}"))?;
        } else if !self.fired.is_empty() {
            let each = self
                .fired
                .iter()
                .map(|(relation, cases)| format!("{relation} in {}", counted(*cases, "case")));
            writeln!(formatter, "  fired: {}", Vec::from_iter(each).join(", "))?;
        }
        self.warnings.iter().try_for_each(|warning| writeln!(formatter, "  warning: {warning}"))
    }
}
