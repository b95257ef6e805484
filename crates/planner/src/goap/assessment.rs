//! One evaluation of the rules over a workspace, and what can be read from it.

use lifeworld_core::{Cell, ColumnType, Table};
use lifeworld_datalog::engine::{Database, Options};
use lifeworld_datalog::program::{Column, Program, RelationId};
use lifeworld_datalog::rows::Rows;
use lifeworld_datalog::value::{Type, Word, to_float};
use lifeworld_formats::{Problem, quoted};
use lifeworld_rules::{Results, Run, column_type};
use serde_json::Value;

use super::Planner;
use super::bodies::relation_name;
use super::inputs::stock;
use crate::workspace::{Goal, Operator, Place};
use crate::{Error, GoalStatus, Path};

/// A Distribution can be violated once for each of its items.
const MOST_REASONS: usize = 10;

/// The goals and actions of a workspace, as the rules judge them at one moment.
pub struct Assessment<'a> {
    pub(super) planner: &'a Planner,
    pub(super) state: &'a Value,
    /// What the caller gave the rules, by relation.
    pub(super) given: Vec<Rows>,
    pub(super) results: Results<'a>,
}

/// The rows of a stock relation that start with the symbols `key`, in no particular order.
pub(super) fn rows_with(
    program: &Program,
    database: &Database,
    relation: &str,
    key: &[&str],
) -> Rows {
    let rows = || {
        let relation = program.library_relation(relation)?;
        let known = key.iter().map(|text| database.symbols().find(text).map(Some));
        let mut pattern = known.collect::<Option<Vec<_>>>()?;
        pattern.resize(program.relations[relation].columns.len(), None);
        Some(database.lookup(relation, &pattern))
    };
    rows().unwrap_or_default()
}

impl<'a> Assessment<'a> {
    pub(super) fn new(planner: &'a Planner, run: Run<'a>, state: &'a Value) -> Result<Self, Error> {
        let program = run.program();
        super::CONCLUSIONS
            .iter()
            .chain(&super::FACTS)
            .try_for_each(|name| stock(program, name).map(drop))?;
        let given = run.inputs();

        let results = run.evaluate_with(&Options {
            wanted: Some(planner.wanted(program)),
            ..Options::default()
        })?;
        Ok(Self { planner, state, given, results })
    }

    /// The enabled goals, in the order of their files.
    pub fn goals(&self) -> Vec<GoalStatus> {
        self.planner.workspace.enabled_goals().map(|goal| self.status(goal)).collect()
    }

    /// Whether an action could be taken now, with these values for the variables of its `when`.
    pub fn is_applicable(&self, action: &str, args: &[Value]) -> bool {
        self.has("applicable", action) && self.cost(action, args).is_some()
    }

    /// One for each selector and precondition whose path matches nothing.
    pub fn warnings(&self) -> Vec<Problem> {
        let workspace = &self.planner.workspace;
        let goals = workspace.enabled_goals().filter(|goal| !self.has("goal_unknown", &goal.id));
        let selectors = goals.filter_map(|goal| Some((goal.selector()?, &goal.place)));
        // A precondition often waits for something that an effect will put there.
        let effects = || workspace.actions.iter().flat_map(|action| &action.effects);
        let preconditions =
            workspace.actions.iter().flat_map(|action| &action.preconditions).filter(|it| {
                !matches!(it.operator, Operator::Exists | Operator::NotExists)
                    && !effects().any(|effect| effect.path.overlaps(&it.path))
            });
        let warning = |(path, place): (&Path, &Place)| {
            let nearest = path
                .nearest(self.state)
                .map(|nearest| format!("; the nearest path is {}", quoted(&nearest.to_string())));
            place.problem(format!(
                "{} matches nothing in the world state{}",
                quoted(&path.to_string()),
                nearest.unwrap_or_default()
            ))
        };
        let paths = selectors.chain(preconditions.map(|it| (&it.path, &it.place)));
        paths.filter(|(path, _)| path.get(self.state).is_none()).map(warning).collect()
    }

    /// `violated_goals` and `applicable_actions`, for a snapshot.
    pub fn tables(&self) -> Vec<Table> {
        use ColumnType::{Boolean, Float, Text};
        let columns = [
            ("goal", Text),
            ("severity", Text),
            ("reason", Text),
            ("actual", Text),
            ("expected", Text),
        ];
        let mut goals = Table::new("violated_goals", &columns);
        for goal in self.goals().into_iter().filter(|goal| goal.violated) {
            let (actual, expected) = (goal.actual.to_string(), goal.expected.to_string());
            goals.push(
                [
                    goal.id,
                    goal.severity.name().to_owned(),
                    goal.reasons.join("; "),
                    actual,
                    expected,
                ]
                .map(Cell::from),
            );
        }
        let columns = [
            ("action", Text),
            ("args", Text),
            ("tier", Text),
            ("goal", Text),
            ("priority", Float),
            ("cost", Float),
            ("triggered", Boolean),
        ];
        let mut actions = Table::new("applicable_actions", &columns);
        for (index, action) in self
            .planner
            .workspace
            .actions
            .iter()
            .enumerate()
            .filter(|(_, it)| self.has("applicable", &it.id))
        {
            let price = self.pricing(index);
            for args in self.solutions(index) {
                actions.push([
                    action.id.as_str().into(),
                    Value::from(self.args(index, &args)).to_string().into(),
                    action.tier.name().into(),
                    action.goal_id.as_deref().into(),
                    action.priority.into(),
                    price(&args).map_or(Cell::Null, |cost| cost.to_f64().into()),
                    self.has("triggered", &action.id).into(),
                ]);
            }
        }
        vec![goals, actions]
    }

    pub(super) fn status(&self, goal: &Goal) -> GoalStatus {
        let mut reasons: Vec<_> = self
            .rows("violation", &goal.id)
            .iter()
            .filter_map(|row| Some(self.text(*row.get(1)?).to_owned()))
            .collect();
        reasons.sort();
        reasons.truncate(MOST_REASONS);
        let shares = self.rows("goal_share", &goal.id);
        let shares = shares.iter().filter_map(|row| {
            Some((self.text(*row.get(1)?).to_owned(), to_float(*row.get(2)?).into()))
        });
        let mut shares: serde_json::Map<_, _> = shares.collect();
        shares.sort_keys();
        let value = goal.selector().and_then(|selector| selector.get(self.state));
        let nearest = goal
            .selector()
            .filter(|_| value.is_none())
            .and_then(|selector| selector.nearest(self.state));
        GoalStatus {
            id: goal.id.clone(),
            violated: self.has("violated", &goal.id),
            severity: goal.severity,
            actual: if shares.is_empty() { value.unwrap_or_default() } else { shares.into() },
            expected: goal.expected(),
            unknown: self.has("goal_unknown", &goal.id),
            reasons,
            nearest_path: nearest.map(|path| path.to_string()),
            description: goal.description.clone(),
        }
    }

    pub(super) fn program(&self) -> &'a Program {
        self.results.program()
    }

    pub(super) fn database(&self) -> &Database {
        self.results.database()
    }

    pub(super) fn text(&self, word: Word) -> &str {
        self.database().symbols().text(word)
    }

    pub(super) fn rows(&self, relation: &str, key: &str) -> Rows {
        rows_with(self.program(), self.database(), relation, &[key])
    }

    pub(super) fn has(&self, relation: &str, key: &str) -> bool {
        !self.rows(relation, key).is_empty()
    }

    /// The relation of a goal's or an action's `when`, if it has one.
    pub(super) fn body(&self, kind: &str, index: usize) -> Option<RelationId> {
        self.program().relation_named(&relation_name(kind, index))
    }

    /// The solutions of an action's `when`; without one, a single empty solution.
    pub(super) fn solutions(&self, action: usize) -> Vec<Vec<Word>> {
        match self.body("action", action) {
            Some(relation) => {
                self.database().sorted_rows(relation).iter().map(<[_]>::to_vec).collect()
            }
            None => vec![Vec::new()],
        }
    }

    pub(super) fn args(&self, action: usize, row: &[Word]) -> Vec<Value> {
        let columns = self
            .body("action", action)
            .map_or(&[][..], |relation| &self.program().relations[relation].columns);
        row.iter().zip(columns).map(|(&word, column)| self.json(word, column)).collect()
    }

    pub(super) fn json(&self, word: Word, column: &Column) -> Value {
        match self.results.cell(word, column_type(column)) {
            Cell::Null => Value::Null,
            Cell::Text(text) => text.as_str().into(),
            Cell::Integer(_) if column.ty == Type::Unsigned => word.into(),
            Cell::Integer(number) => number.into(),
            Cell::Float(number) => number.into(),
            Cell::Boolean(truth) => truth.into(),
            Cell::Time(time) => time.to_string().into(),
        }
    }
}
