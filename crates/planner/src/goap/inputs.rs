//! The world state, goals and actions as rows of the stock relations.

use std::borrow::Cow;

use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::symbols::Symbols;
use lifeworld_datalog::value::{Type, from_float};
use lifeworld_rules::RulesError;
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::workspace::{Action, Condition, Goal, GoalKind};
use crate::{Workspace, decimal, path};

/// Every row has its texts first and its floats after them.
pub struct Inputs<'a> {
    program: &'a Program,
    symbols: &'a Symbols,
    /// With the number of text columns.
    relations: FxHashMap<&'static str, (usize, Rows)>,
}

pub fn stock(program: &Program, name: &str) -> Result<RelationId, RulesError> {
    let missing = || RulesError::StockRelation {
        relation: name.to_owned(),
        problem: "is not declared".to_owned(),
    };
    program.library_relation(name).ok_or_else(missing)
}

impl<'a> Inputs<'a> {
    pub fn new(program: &'a Program, symbols: &'a Symbols) -> Self {
        Self { program, symbols, relations: FxHashMap::default() }
    }

    pub fn finish(self) -> Result<Vec<(RelationId, Rows)>, RulesError> {
        let checked = |(name, (texts, rows)): (&str, (usize, Rows))| {
            let relation = stock(self.program, name)?;
            let given = (0..rows.arity())
                .map(|column| if column < texts { Type::Symbol } else { Type::Float });
            if !given.eq(self.program.relations[relation].columns.iter().map(|column| column.ty)) {
                let problem = "must keep the columns that the stock file gives it".to_owned();
                return Err(RulesError::StockRelation { relation: name.to_owned(), problem });
            }
            Ok((relation, rows))
        };
        self.relations.into_iter().map(checked).collect()
    }

    fn push(&mut self, relation: &'static str, texts: &[&str], floats: &[f64]) {
        let words = texts.iter().map(|text| self.symbols.intern(text));
        let row: Vec<_> = words.chain(floats.iter().copied().map(from_float)).collect();
        self.relations
            .entry(relation)
            .or_insert_with(|| (texts.len(), Rows::new(row.len())))
            .1
            .push(&row);
    }

    pub fn workspace(&mut self, workspace: &Workspace) {
        workspace.enabled_goals().for_each(|goal| self.goal(goal));
        workspace.actions.iter().for_each(|action| self.action(action));
    }

    pub fn goal(&mut self, goal: &Goal) {
        let id = goal.id.as_str();
        self.push("workspace_goal", &[id, goal.type_name(), goal.severity.name()], &[]);
        if let Some(selector) = goal.selector() {
            self.push("_goal_selector", &[id, &selector.to_string()], &[]);
            if let [root, domain, part, ..] = selector.keys()
                && (root.as_str(), part.as_str()) == ("domains", "data")
            {
                self.push("_goal_domain", &[id, &path::escape(domain)], &[]);
            }
        }
        for condition in goal.conditions() {
            self.condition("_goal_condition", id, &condition);
        }
        if let GoalKind::Distribution { shares, tolerance, pattern, .. } = &goal.kind {
            shares.iter().for_each(|(name, share)| {
                self.push("_goal_target", &[id, name], &[*share, *tolerance])
            });
            pattern.iter().for_each(|pattern| self.push("_goal_pattern", &[id, pattern], &[]));
        }
    }

    fn action(&mut self, action: &Action) {
        let id = action.id.as_str();
        self.push(
            "workspace_action",
            &[id, action.tier.name()],
            &[action.priority, action.cost.to_f64()],
        );
        action.goal_id.iter().for_each(|goal| self.push("action_goal", &[id, goal], &[]));
        action.preconditions.iter().for_each(|condition| self.precondition(id, condition));
        if action.when.is_none() {
            self.push("action_when_holds", &[id], &[]);
        }
    }

    pub fn precondition(&mut self, action: &str, condition: &Condition) {
        self.condition("action_precondition", action, condition);
    }

    fn condition(&mut self, link: &'static str, owner: &str, condition: &Condition) {
        let name = condition.to_string();
        self.push(link, &[owner, &name], &[]);
        self.push(
            "_condition",
            &[&name, &condition.path.to_string(), condition.operator.name()],
            &[],
        );
        for operand in condition.operands() {
            self.push("_operand", &[&name, kind(operand), &spelling(operand)], &[]);
            operand
                .as_f64()
                .into_iter()
                .for_each(|number| self.push("_operand_number", &[&name], &[number]));
        }
    }

    pub fn state(&mut self, state: &Value) {
        for (key, value) in state.as_object().into_iter().flatten() {
            self.value(&path::escape(key), value);
        }
    }

    pub fn value(&mut self, path: &str, value: &Value) {
        self.push("state_value", &[path, kind(value), &spelling(value)], &[]);
        let mut member = |key: &str, value: &Value| {
            let inner = format!("{path}.{}", path::escape(key));
            self.push("state_member", &[path, key, &inner], &[]);
            self.value(&inner, value);
        };
        match value {
            Value::Object(map) => map.iter().for_each(|(key, value)| member(key, value)),
            Value::Array(items) => {
                items.iter().enumerate().for_each(|(index, item)| member(&index.to_string(), item));
                self.value(&format!("{path}.length"), &items.len().into());
            }
            _ => value
                .as_f64()
                .into_iter()
                .for_each(|number| self.push("state_number", &[path], &[number])),
        }
    }
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "text",
        Value::Array(_) => "list",
        Value::Object(_) => "map",
    }
}

fn spelling(value: &Value) -> Cow<'_, str> {
    value.as_str().map_or_else(|| canonical(value).to_string().into(), Cow::from)
}

/// Equal values are spelt alike: keys in order, and whole numbers without a point.
pub fn canonical(value: &Value) -> Value {
    match value {
        Value::Number(number) if number.is_f64() => {
            number.as_f64().map_or(Value::Null, decimal::to_json)
        }
        Value::Array(items) => items.iter().map(canonical).collect(),
        Value::Object(map) => {
            let mut map: serde_json::Map<_, _> =
                map.iter().map(|(key, value)| (key.clone(), canonical(value))).collect();
            map.sort_keys();
            map.into()
        }
        other => other.clone(),
    }
}
