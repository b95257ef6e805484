//! The inputs that a property ranges over: how a case is drawn, and the scenario that it stands for.

use lifeworld_core::{Claim, Name, Ontology, SAME_AS, Time};
use lifeworld_datalog::functor::Value;
use lifeworld_datalog::program::{Column, Program, RelationId};
use lifeworld_datalog::unit::Unit;
use proptest::prelude::*;

use super::domains::Domains;
use crate::testing::literal::Literal;
use crate::testing::step::Step;

/// How the second input of a pair differs from the first in one relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Same,
    /// It has more rows.
    Grows,
    /// It is drawn afresh.
    Varies,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Rows,
    /// The stock `claim`, without its id and with a last column that says whether it is retracted.
    Claims,
    /// The stock `now`, which has one row.
    Now,
}

#[derive(Debug)]
pub struct Input {
    pub relation: RelationId,
    pub change: Change,
    /// The values of each column, simplest first. One that is listed twice is twice as likely.
    pub domains: Vec<Vec<Literal>>,
    /// How many of each column's values are drawn at random. The rest come from scenarios.
    drawn: Vec<usize>,
    /// For each column of times or whole numbers, the distance to a value's neighbours.
    steps: Vec<Option<i64>>,
    shape: Shape,
    /// The columns of a stock relation that are a start and an end, which the world keeps in order.
    interval: Option<(usize, usize)>,
}

/// One generated row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Draw {
    /// Whether it belongs to the second input of a pair alone.
    pub later: bool,
    /// Into the inputs.
    pub input: usize,
    /// Into each column's domain.
    pub choices: Vec<usize>,
}

pub type Case = Vec<Draw>;

impl Input {
    pub fn new(
        program: &Program,
        relation: RelationId,
        change: Change,
        domains: &Domains<'_>,
        ontology: &Ontology,
    ) -> Self {
        let columns = &program.relations[relation].columns;
        let named = |names: &[&str]| {
            let is_named = |column: &Column| {
                column.unit() == Unit::Time && names.contains(&column.name.as_str())
            };
            columns.iter().position(is_named).filter(|_| program.is_library(relation))
        };
        let mut input = Self {
            relation,
            change,
            domains: (0..columns.len()).map(|column| domains.of(relation, column)).collect(),
            drawn: Vec::new(),
            steps: columns.iter().map(neighbourhood).collect(),
            shape: Shape::Rows,
            interval: named(&["valid_from", "from", "start"])
                .zip(named(&["valid_to", "to", "end"])),
        };
        if program.library_relation("now") == Some(relation) {
            input.shape = Shape::Now;
        } else if program.library_relation("claim") == Some(relation) && columns.len() == 11 {
            input.become_claims(domains.mentioned(relation, 2), ontology);
        }
        input.drawn = input.domains.iter().map(Vec::len).collect();
        input
    }

    /// The choices for the row that `step` adds. Its values and their neighbours join the domains.
    pub fn admit(&mut self, step: &Step) -> Option<Vec<usize>> {
        let text = |name: &Name| Value::Symbol(name.to_string().into());
        let (time, flag) =
            (|it: Time| Value::Number(it.micros()), |it: bool| Value::Number(it.into()));
        let row = match (self.shape, step) {
            (Shape::Rows, Step::Given(_, row)) => row.clone(),
            (Shape::Now, Step::At(now)) => vec![time(*now)],
            (Shape::Claims, Step::Claim { claim, retracted }) => vec![
                text(&claim.subject),
                text(&claim.predicate),
                text(&claim.object),
                flag(claim.negated),
                time(claim.valid_from),
                time(claim.valid_to),
                time(if claim.observed_at == claim.valid_from {
                    Time::FOREVER
                } else {
                    claim.observed_at
                }),
                Value::Float(claim.confidence),
                text(&claim.source),
                flag(claim.confirmed),
                flag(*retracted),
            ],
            _ => return None,
        };
        let place = |domain: &mut Vec<Literal>, value: Literal| {
            domain.iter().position(|it| *it == value).unwrap_or_else(|| {
                domain.push(value);
                domain.len() - 1
            })
        };
        let mut choices = Vec::new();
        for ((value, domain), step) in row.into_iter().zip(&mut self.domains).zip(&self.steps) {
            choices.push(place(domain, value.clone()));
            if let (Value::Number(number), Some(step)) = (value, step)
                && !Time::from_micros(number).is_open()
            {
                place(domain, Value::Number(number.saturating_sub(*step)));
                place(domain, Value::Number(number.saturating_add(*step)));
            }
        }
        Some(choices)
    }

    fn become_claims(&mut self, mut predicates: Vec<String>, ontology: &Ontology) {
        predicates.retain(|predicate| {
            Name::predicate(predicate).is_ok_and(|name| name == predicate.as_str())
        });
        if predicates.is_empty() {
            // One of each kind that the belief rules tell apart.
            let mut kinds = Vec::new();
            for (name, it) in ontology.predicates.iter().filter(|(name, _)| **name != SAME_AS) {
                let kind = (it.cardinality(), it.is_high_impact(), it.excludes().is_empty());
                if !kinds.contains(&kind) {
                    kinds.push(kind);
                    predicates.push(name.to_string());
                }
            }
        }
        let rivals = predicates
            .iter()
            .flat_map(|predicate| ontology.rival_group(&Name::trusted(predicate.as_str())));
        let mut rivals: Vec<Name> = rivals.collect();
        rivals.sort();
        rivals.dedup();
        let rarely = || [0, 0, 0, 0, 0, 1].map(Value::Number).to_vec();
        let is_name = |value: &Literal| matches!(value, Value::Symbol(text) if Name::new(text).is_ok_and(|it| it == &**text));

        let domains = &mut self.domains;
        domains[2] = rivals.iter().map(|name| Value::Symbol(name.to_string().into())).collect();
        [1, 3, 9].into_iter().for_each(|column| domains[column].retain(is_name));
        domains[9].insert(0, Value::Symbol("import".into()));
        // Most claims are open-ended.
        let open_ends = vec![Value::Number(Time::FOREVER.micros()); domains[6].len() * 2];
        domains[6].splice(0..0, open_ends);
        domains[5].push(Value::Number(Time::BEGINNING.micros()));
        // This stands for the claim's own start.
        let at_start = vec![Value::Number(Time::FOREVER.micros()); domains[7].len() * 2];
        domains[7].splice(0..0, at_start);
        domains[8].retain(
            |value| matches!(value, Value::Float(confidence) if (0.0..=1.0).contains(confidence)),
        );
        domains[8].splice(0..0, [1.0, 1.0, 1.0, 0.9, 0.8, 0.6, 0.1].map(Value::Float));
        (domains[4], domains[10]) = (rarely(), rarely());
        domains.remove(0);
        domains.push(rarely());
        self.steps.remove(0);
        self.steps.push(None);
        (self.shape, self.interval) = (Shape::Claims, Some((4, 5)));
    }

    /// `None` for a row that the world would refuse.
    fn step(&self, choices: &[usize]) -> Option<Step> {
        let mut row: Vec<Literal> = choices
            .iter()
            .zip(&self.domains)
            .map(|(&choice, domain)| domain[choice].clone())
            .collect();
        let number =
            |value: &Literal| if let Value::Number(number) = value { Some(*number) } else { None };
        if let Some((start, end)) =
            self.interval.filter(|&(start, end)| number(&row[start]) > number(&row[end]))
        {
            row.swap(start, end);
        }
        let time = |column: usize| Some(Time::from_micros(number(row.get(column)?)?));
        let name = |column: usize| {
            if let Value::Symbol(text) = &row[column] { Some(Name::trusted(&**text)) } else { None }
        };
        let flag = |column: usize| number(&row[column]) == Some(1);
        Some(match self.shape {
            Shape::Rows => Step::Given(self.relation, row),
            Shape::Now => Step::At(time(0)?),
            Shape::Claims => {
                let claim = Claim {
                    subject: name(0)?,
                    predicate: name(1)?,
                    object: name(2)?,
                    negated: flag(3),
                    valid_from: time(4)?,
                    start_assumed: false,
                    precision: Default::default(),
                    lent: None,
                    valid_to: time(5).filter(|end| Some(*end) > time(4))?,
                    observed_at: time(6)
                        .filter(|observed| *observed != Time::FOREVER)
                        .or(time(4))?,
                    confidence: if let Value::Float(confidence) = row[7] {
                        confidence
                    } else {
                        return None;
                    },
                    source: name(8)?,
                    confirmed: flag(9),
                    event: None,
                    flags: Vec::new(),
                };
                Step::Claim { claim, retracted: flag(10) }
            }
        })
    }
}

fn neighbourhood(column: &Column) -> Option<i64> {
    match column.unit() {
        Unit::Time => Some(Time::DAY),
        Unit::Duration => Some(Time::MINUTE),
        Unit::Plain => (column.type_name != "Flag").then_some(1),
    }
}

/// Cases of up to `size` rows a relation.
pub fn cases(inputs: &[Input], size: usize) -> impl Strategy<Value = Case> + use<> {
    let mut parts = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let most = if input.shape == Shape::Now { 1 } else { size };
        parts.push(draws(input, index, false, most));
        match input.change {
            Change::Same => {}
            Change::Grows => parts.push(draws(input, index, true, most.div_ceil(2))),
            Change::Varies => parts.push(draws(input, index, true, most)),
        }
    }
    parts.prop_map(|parts| parts.concat())
}

fn draws(
    input: &Input,
    index: usize,
    later: bool,
    most: usize,
) -> impl Strategy<Value = Case> + use<> {
    let lengths = &input.drawn;
    let row = lengths.iter().map(|&length| 0..length).collect::<Vec<_>>();
    // A column sometimes repeats its first value in every row, so that many rows share a key.
    let stuck = vec![prop::bool::weighted(0.25); lengths.len()];
    (prop::collection::vec(row, 0..=most), stuck).prop_map(move |(rows, stuck)| {
        let choices = |row: &Vec<usize>| {
            (0..row.len()).map(|at| if stuck[at] { rows[0][at] } else { row[at] }).collect()
        };
        rows.iter().map(|row| Draw { later, input: index, choices: choices(row) }).collect()
    })
}

/// The steps that set a case up. For a pair they build the first input, then change it.
pub fn steps(inputs: &[Input], case: &Case) -> Vec<Step> {
    let mut steps = Vec::new();
    let add = |later: bool, steps: &mut Vec<Step>| {
        let start = steps.len();
        for step in case
            .iter()
            .filter(|draw| draw.later == later)
            .filter_map(|draw| inputs[draw.input].step(&draw.choices))
        {
            if !steps[start..].contains(&step) {
                steps.push(step);
            }
        }
    };
    add(false, &mut steps);
    if inputs.iter().any(|input| input.change != Change::Same) {
        steps.push(Step::Then);
        let replaced = inputs
            .iter()
            .filter(|input| input.change == Change::Varies && input.shape != Shape::Now);
        steps.extend(replaced.map(|input| Step::Forget(input.relation)));
        add(true, &mut steps);
    }
    steps
}
