//! Goals, and the conditions that goals and actions put on a path.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::fields::{Fields, number};
use super::{Place, Snippet};
use crate::{Path, decimal};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    pub id: String,
    pub description: Option<String>,
    pub severity: Severity,
    pub enabled: bool,
    pub kind: GoalKind,
    /// That of its selector, if it has one.
    pub place: Place,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
    Critical,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GoalKind {
    Threshold {
        selector: Path,
        min: Option<f64>,
        max: Option<f64>,
    },
    Invariant(Condition),
    Distribution {
        selector: Path,
        shares: Vec<(String, f64)>,
        tolerance: f64,
        pattern: Option<String>,
    },
    Rule(Snippet),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Condition {
    pub path: Path,
    pub operator: Operator,
    /// Present exactly if the operator compares with something.
    pub value: Option<Value>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operator {
    Truthy,
    Falsy,
    Eq,
    Neq,
    In,
    NotIn,
    Gt,
    Gte,
    Lt,
    Lte,
    Exists,
    NotExists,
}

const SEVERITIES: [(&str, Severity); 4] = [
    ("low", Severity::Low),
    ("medium", Severity::Medium),
    ("high", Severity::High),
    ("critical", Severity::Critical),
];

const OPERATORS: [(&str, Operator); 12] = [
    ("truthy", Operator::Truthy),
    ("falsy", Operator::Falsy),
    ("eq", Operator::Eq),
    ("neq", Operator::Neq),
    ("in", Operator::In),
    ("not_in", Operator::NotIn),
    ("gt", Operator::Gt),
    ("gte", Operator::Gte),
    ("lt", Operator::Lt),
    ("lte", Operator::Lte),
    ("exists", Operator::Exists),
    ("not_exists", Operator::NotExists),
];

impl Severity {
    pub fn name(self) -> &'static str {
        SEVERITIES[self as usize].0
    }
}

impl Operator {
    pub fn name(self) -> &'static str {
        OPERATORS[self as usize].0
    }
}

impl Condition {
    /// `operand` names the key that holds what the operator compares with.
    pub(super) fn read(
        fields: &mut Fields,
        path_key: &'static str,
        operand: &'static str,
    ) -> Option<Self> {
        use Operator::*;
        let (path, value) = (fields.path(path_key), fields.json(operand));
        let operator = if fields.get("operator").is_some() {
            fields.choice("operator", &OPERATORS)?
        } else {
            Truthy
        };
        let name = operator.name();
        let value = match (operator, value) {
            (Truthy | Falsy | Exists | NotExists, unused) => {
                if unused.is_some_and(|value| !value.is_null()) {
                    fields
                        .warn(operand, format!("`{operand}` is ignored under the operator {name}"));
                }
                None
            }
            (_, None) => {
                return fields.fail("operator", format!("the operator {name} needs `{operand}`"));
            }
            (In | NotIn, Some(value)) if !value.is_array() => {
                return fields.fail(
                    operand,
                    format!("`{operand}` must be a list under the operator {name}"),
                );
            }
            (Gt | Gte | Lt | Lte, Some(value)) if !value.is_number() => {
                return fields.fail(
                    operand,
                    format!("`{operand}` must be a number under the operator {name}"),
                );
            }
            (_, value) => value,
        };
        Some(Self { path: path?, operator, value, place: fields.place(path_key) })
    }

    /// The values that it compares with.
    pub(crate) fn operands(&self) -> &[Value] {
        match (self.operator, &self.value) {
            (Operator::In | Operator::NotIn, Some(Value::Array(values))) => values,
            (_, value) => value.as_slice(),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path, self.operator.name())?;
        self.value.iter().try_for_each(|value| write!(f, " {value}"))
    }
}

impl Goal {
    pub(super) fn read(fields: &mut Fields) -> Option<Self> {
        type Reader = fn(&mut Fields) -> Option<GoalKind>;
        let kinds: [(&str, Reader); 4] = [
            ("Threshold", threshold),
            ("Invariant", |fields| {
                Condition::read(fields, "selector", "expected").map(GoalKind::Invariant)
            }),
            ("Distribution", distribution),
            ("Rule", |fields| fields.require("when").snippet("when").map(GoalKind::Rule)),
        ];
        let (id, description) = (fields.name("id"), fields.text("description"));
        let severity = fields.choice("severity", &SEVERITIES).unwrap_or_default();
        let enabled = fields.flag("enabled").unwrap_or(true);
        let kind = fields.require("type").choice("type", &kinds)?(fields);
        fields.finish()?;
        Some(Self {
            id: id?,
            description,
            severity,
            enabled,
            kind: kind?,
            place: fields.place("selector"),
        })
    }

    pub fn selector(&self) -> Option<&Path> {
        match &self.kind {
            GoalKind::Threshold { selector, .. } | GoalKind::Distribution { selector, .. } => {
                Some(selector)
            }
            GoalKind::Invariant(condition) => Some(&condition.path),
            GoalKind::Rule(_) => None,
        }
    }

    pub fn type_name(&self) -> &'static str {
        match self.kind {
            GoalKind::Threshold { .. } => "Threshold",
            GoalKind::Invariant(_) => "Invariant",
            GoalKind::Distribution { .. } => "Distribution",
            GoalKind::Rule(_) => "Rule",
        }
    }

    /// What a Threshold or an Invariant asks of its selector.
    pub(crate) fn conditions(&self) -> Vec<Condition> {
        match &self.kind {
            GoalKind::Threshold { selector, min, max } => {
                let bound = |(operator, limit): (Operator, &Option<f64>)| {
                    let value = Some(decimal::to_json((*limit)?));
                    Some(Condition {
                        path: selector.clone(),
                        operator,
                        value,
                        place: self.place.clone(),
                    })
                };
                [(Operator::Gte, min), (Operator::Lte, max)].into_iter().filter_map(bound).collect()
            }
            GoalKind::Invariant(condition) => vec![condition.clone()],
            GoalKind::Distribution { .. } | GoalKind::Rule(_) => Vec::new(),
        }
    }

    /// What it asks for, in the words of its file.
    pub(crate) fn expected(&self) -> Value {
        let fields = match &self.kind {
            GoalKind::Threshold { min, max, .. } => {
                vec![("min", min.map(decimal::to_json)), ("max", max.map(decimal::to_json))]
            }
            GoalKind::Invariant(it) => {
                vec![("operator", Some(json!(it.operator.name()))), ("expected", it.value.clone())]
            }
            GoalKind::Distribution { shares, tolerance, pattern, .. } => {
                let shares = (!shares.is_empty()).then(|| shares.iter().cloned().collect());
                let tolerance = shares.as_ref().map(|_| json!(tolerance));
                vec![
                    ("distribution", shares),
                    ("tolerance", tolerance),
                    ("pattern", pattern.as_deref().map(Value::from)),
                ]
            }
            GoalKind::Rule(body) => vec![("when", Some(json!(body.text)))],
        };
        fields
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect::<Map<_, _>>()
            .into()
    }

    /// The same goal under another id, about another path.
    pub(crate) fn moved(&self, id: String, path: Path) -> Self {
        let mut goal = Self { id, ..self.clone() };
        match &mut goal.kind {
            GoalKind::Threshold { selector, .. } | GoalKind::Distribution { selector, .. } => {
                *selector = path
            }
            GoalKind::Invariant(condition) => condition.path = path,
            GoalKind::Rule(_) => {}
        }
        goal
    }
}

fn threshold(fields: &mut Fields) -> Option<GoalKind> {
    let (selector, min, max) =
        (fields.path("selector"), fields.number("min"), fields.number("max"));
    if fields.get("min").or(fields.get("max")).is_none() {
        return fields.fail("type", "a Threshold goal needs `min`, `max` or both");
    }
    if min.zip(max).is_some_and(|(min, max)| min > max) {
        return fields.fail("min", "`min` is above `max`, so the goal could never be met");
    }
    Some(GoalKind::Threshold { selector: selector?, min, max })
}

fn distribution(fields: &mut Fields) -> Option<GoalKind> {
    let share = |node: &_| number(node).filter(|share| (0.0..=1.0).contains(share));
    let (selector, pattern) = (fields.path("selector"), fields.text("pattern"));
    let shares =
        fields.read("distribution", "a map from names to shares between 0 and 1", |node| {
            node.entries()?
                .iter()
                .map(|(key, node)| Some((key.name.clone(), share(node)?)))
                .collect()
        });
    let tolerance = fields.read("tolerance", "a share between 0 and 1", share).unwrap_or(0.1);
    if fields.get("distribution").or(fields.get("pattern")).is_none() {
        return fields.fail("type", "a Distribution goal needs `distribution`, `pattern` or both");
    }
    if let Some(cause) = pattern.as_deref().and_then(lifeworld_datalog::functor::pattern_error) {
        return fields.fail("pattern", format!("`pattern` is not a regular expression: {cause}"));
    }
    Some(GoalKind::Distribution {
        selector: selector?,
        shares: shares.unwrap_or_default(),
        tolerance,
        pattern,
    })
}
