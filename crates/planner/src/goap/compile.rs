//! From an assessed workspace to the task that search runs on.

use std::collections::BTreeMap;
use std::time::Duration;

use lifeworld_datalog::dependency::{Use, visit_atoms};
use lifeworld_datalog::program::{Atom, RelationId, Rule, Span, Term};
use lifeworld_datalog::value::Word;

use super::Assessment;
use super::assessment::rows_with;
use super::bodies::{Arg, Statement};
use super::inputs::stock;
use super::registers::{self, Check, Reading};
use crate::ground::{self, Grounding, Schema, Touched};
use crate::search::{self, Fact, Operator, Task, fact};
use crate::workspace::{Action, Goal};
use crate::{Cost, Error, Permission, Severity, Tier};

/// A step weighs 1 and a unit of cost this much, so fewer steps only ever break a tie.
const UNIT_OF_COST: u128 = 1 << 20;

pub struct Compiled<'a> {
    /// Its goals are those of `goals`, and an operator's id is an index into `steps`.
    pub task: Task,
    /// The goals that are met or violated, with their indices in the workspace.
    pub goals: Vec<(usize, &'a Goal)>,
    /// The tier_1 actions, blocked ones too.
    pub actions: Vec<Plannable<'a>>,
    /// An index into `actions`, and the arguments.
    pub steps: Vec<(usize, Vec<Word>)>,
    /// Those of the actions, one for each alternative of a `when`.
    pub schemas: Vec<Schema>,
    /// For each action with steps whose cost has no value, a warning about the first.
    pub unpriced: BTreeMap<usize, String>,
}

pub struct Plannable<'a> {
    /// In the workspace.
    pub index: usize,
    pub action: &'a Action,
    pub schemas: std::ops::Range<usize>,
    /// The fact for each of its preconditions.
    pub preconditions: Vec<Fact>,
    /// The checks on paths that it could make pass.
    pub mends: Vec<Fact>,
}

impl<'a> Assessment<'a> {
    pub(super) fn compile(
        &self,
        permissions: &[Permission],
        timeout: Duration,
    ) -> Result<Compiled<'a>, Error> {
        let workspace = &self.planner.workspace;
        let is_known = |goal: &Goal| goal.enabled && !self.has("goal_unknown", &goal.id);
        let goals: Vec<_> =
            workspace.goals.iter().enumerate().filter(|(_, goal)| is_known(goal)).collect();
        let (mut schemas, mut actions, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for (index, action) in
            workspace.actions.iter().enumerate().filter(|(_, it)| it.tier == Tier::Planned)
        {
            let first = schemas.len();
            schemas.extend(self.schemas(index)?);
            owners.resize(schemas.len(), actions.len());
            actions.push(Plannable {
                index,
                action,
                schemas: first..schemas.len(),
                preconditions: Vec::new(),
                mends: Vec::new(),
            });
        }
        let action_schemas = schemas.len();
        for (position, (index, _)) in goals.iter().enumerate() {
            schemas.extend(self.rules_of("goal", *index).map(Schema::without_effects));
            owners.resize(schemas.len(), position);
        }
        let grounding = self.ground(&schemas, timeout)?;
        schemas.truncate(action_schemas);

        let mut compiled = Compiled {
            task: Task::over_atoms(grounding.initial),
            goals,
            actions,
            steps: Vec::new(),
            schemas,
            unpriced: BTreeMap::new(),
        };
        compiled.task.goals = self
            .penalties(&compiled.goals)
            .map(|penalty| search::Goal { ways: Vec::new(), penalty })
            .collect();
        let changes = self.compile_paths(&mut compiled)?;
        let Compiled { task, actions, steps, unpriced, .. } = &mut compiled;
        let pricings = Vec::from_iter(actions.iter().map(|it| self.pricing(it.index)));
        let mut costs = Vec::new();
        for instance in grounding.instances {
            let owner = owners[instance.schema];
            if instance.schema >= action_schemas {
                task.goals[owner].ways.push(instance.needs);
            } else if permissions[actions[owner].index].refusal().is_none() {
                let Some(cost) = pricings[owner](&instance.args) else {
                    unpriced
                        .entry(owner)
                        .or_insert_with(|| self.unpriced(actions[owner].index, &instance.args));
                    continue;
                };
                costs.push(cost);
                let needs = [&instance.needs[..], &actions[owner].preconditions].concat();
                let operator =
                    Operator::on_atoms(steps.len(), needs, &instance.adds, &instance.removes);
                task.operators.push(Operator { changes: changes[owner].clone(), ..operator });
                steps.push((owner, instance.args));
            }
        }
        for (operator, units) in task.operators.iter_mut().zip(Cost::in_common_units(&costs)) {
            operator.weight = units * UNIT_OF_COST + 1;
        }
        // Of equally good plans, search favours the one whose operators come first.
        let priority = |operator: &Operator| actions[steps[operator.id].0].action.priority;
        task.operators.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        Ok(compiled)
    }

    pub(super) fn ground(&self, schemas: &[Schema], timeout: Duration) -> Result<Grounding, Error> {
        let database = self.database();
        Ok(ground::ground(
            self.program(),
            database.symbols().clone(),
            schemas,
            |relation| database.rows(relation),
            timeout,
        )?)
    }

    /// Satisfied goals are required. Any one violated goal outweighs all those of lower severity.
    fn penalties(&self, goals: &[(usize, &Goal)]) -> impl Iterator<Item = Option<u128>> {
        let weigh = |severity: Severity| (goals.len() as u128 + 1).pow(severity as u32);
        goals
            .iter()
            .map(move |(_, goal)| self.has("violated", &goal.id).then(|| weigh(goal.severity)))
    }

    /// Adds the registers and the goals on them, and returns each action's changes.
    fn compile_paths(
        &self,
        compiled: &mut Compiled<'a>,
    ) -> Result<Vec<Vec<(usize, search::Change)>>, Error> {
        let Compiled { task, goals, actions, .. } = compiled;
        let (mut checks, mut shared) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        let mut new_fact = |path, check| {
            let passes = fact(task.facts as u32 / 2, true);
            task.facts += 2;
            checks.entry(path).or_default().push((check, passes));
            passes
        };
        for (&(_, goal), target) in goals.iter().zip(&mut task.goals) {
            target.ways.extend(goal.selector().map(|path| vec![new_fact(path, Check::Goal(goal))]));
        }
        for plannable in actions.iter_mut() {
            for condition in &plannable.action.preconditions {
                let passes = shared
                    .entry(condition.to_string())
                    .or_insert_with(|| new_fact(&condition.path, Check::Precondition(condition)));
                plannable.preconditions.push(*passes);
            }
        }
        let readings: Vec<_> =
            checks.into_iter().map(|(path, checks)| Reading { path, checks }).collect();
        let sources: Vec<_> = actions.iter().map(|it| it.action).collect();
        let mut changes = vec![Vec::new(); actions.len()];
        for (at, part) in registers::compile(self.program(), self.state, &readings, &sources)?
            .into_iter()
            .enumerate()
        {
            for (owner, change) in
                part.changes.into_iter().enumerate().filter_map(|(owner, it)| Some((owner, it?)))
            {
                actions[owner].mends.extend(part.register.may_pass(&change));
                changes[owner].push((at, change));
            }
            task.registers.push(part.register);
        }
        Ok(changes)
    }

    /// One rule for each alternative of a goal's or an action's `when`.
    pub(super) fn rules_of(&self, kind: &str, index: usize) -> impl Iterator<Item = Rule> + 'a {
        let relation = self.body(kind, index);
        self.program()
            .rules
            .iter()
            .filter(move |rule| Some(rule.head.relation) == relation)
            .cloned()
    }

    fn schemas(&self, action: usize) -> Result<Vec<Schema>, Error> {
        let (holds, span) = (stock(self.program(), "holds")?, Span::default());
        let mut rules: Vec<Rule> = self.rules_of("action", action).collect();
        if self.planner.workspace.actions[action].when.is_none() {
            rules.push(Rule {
                head: Atom { relation: holds, args: Vec::new(), span },
                body: Vec::new(),
                variables: Vec::new(),
                span,
            });
        }
        let schema = |rule: Rule| {
            let [adds, removes] = self.fact_effects(action, holds, &rule.head.args);
            Schema { rule, adds, removes }
        };
        Ok(rules.into_iter().map(schema).collect())
    }

    /// What an action adds and removes, given its parameters. An added fact displaces its rivals.
    pub(super) fn fact_effects(
        &self,
        action: usize,
        holds: RelationId,
        parameters: &[Term],
    ) -> [Vec<Atom>; 2] {
        let symbol = |text: &str| Term::Constant(self.database().symbols().intern(text));
        let term = |arg: &Arg| match arg {
            Arg::Parameter(index) => parameters[*index],
            Arg::Text(text) => symbol(text),
            Arg::Any => Term::Any,
        };
        let atom = |subject, predicate, object| Atom {
            relation: holds,
            args: vec![subject, predicate, object],
            span: Span::default(),
        };
        let written =
            |it: &Statement| atom(term(&it.subject), symbol(&it.predicate), term(&it.object));
        let effects = &self.planner.bodies.effects[action];
        let mut removes: Vec<Atom> = effects.removes.iter().map(written).collect();
        for Statement { subject, predicate, object } in &effects.adds {
            if self.has("_displaces_objects", predicate) {
                removes.push(atom(term(subject), symbol(predicate), Term::Any));
            }
            let excluded =
                rows_with(self.program(), self.database(), "_displaces_predicate", &[predicate]);
            let mut excluded: Vec<Word> =
                excluded.iter().filter_map(|row| row.get(1).copied()).collect();
            excluded.sort_by_key(|&other| self.text(other));
            removes.extend(
                excluded
                    .into_iter()
                    .map(|other| atom(term(subject), Term::Constant(other), term(object))),
            );
        }
        [effects.adds.iter().map(written).collect(), removes]
    }

    /// A warning for each `when` that reads something which actions change, other than through a
    /// plain `holds` atom. Search takes that as fixed, so it may miss a plan.
    pub(super) fn blind_spots(&self, compiled: &Compiled) -> Vec<String> {
        let program = self.program();
        let (holds, touched) = (program.library_relation("holds"), Touched::by(&compiled.schemas));
        let mut changing = vec![false; program.relations.len()];
        if compiled.actions.iter().any(|it| !it.action.effects.is_empty()) {
            let state = super::STATE.map(|name| program.library_relation(name));
            state.into_iter().flatten().for_each(|relation| changing[relation] = true);
        }
        for rule in &program.rules {
            visit_atoms(&rule.body, &mut |atom, _| {
                changing[rule.head.relation] |= touched.includes(atom)
            });
        }
        let goals = compiled.goals.iter().flat_map(|(index, _)| self.rules_of("goal", *index));
        let mut warnings = Vec::new();
        for rule in goals.chain(compiled.schemas.iter().map(|schema| schema.rule.clone())) {
            visit_atoms(&rule.body, &mut |atom, how| {
                let is_blind = match Some(atom.relation) == holds {
                    true => how == Use::Aggregated && touched.includes(atom),
                    false => program
                        .needs(&[atom.relation])
                        .iter()
                        .zip(&changing)
                        .any(|(needed, changing)| *needed && *changing),
                };
                if is_blind {
                    let (place, text) = (program.location(atom.span), program.excerpt(atom.span));
                    warnings.push(format!(
                        "{place}: actions can change `{text}`, but search sees changes only through paths and `holds` outside aggregates, so it may miss a plan"
                    ));
                }
            });
        }
        warnings.dedup();
        warnings
    }
}
