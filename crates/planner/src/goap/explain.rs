//! Why a goal is left unmet: back from the goal, through the actions that could serve it, to the
//! conditions that nothing can mend.

use lifeworld_datalog::program::{Atom, Literal, Rule};
use lifeworld_datalog::syntax::quote;
use lifeworld_datalog::value::{Type, Word};
use rustc_hash::FxHashSet;

use super::Assessment;
use super::compile::Compiled;
use super::obstacle::Obstacle;
use super::tiers::out_of_budget;
use crate::search::{self, Fact};
use crate::workspace::Action;
use crate::{Limit, Path, Permission, Reason, ReasonKind, Tier};

/// For one goal: how many actions are looked into, and how many reasons are given.
const MOST_VISITS: usize = 40;
const MOST_REASONS: usize = 10;
/// How many ways to reach an obstacle are told apart.
const MOST_BINDINGS: usize = 3;

type Pattern = Vec<Option<Word>>;

pub struct Explainer<'s, 'a> {
    world: &'s Assessment<'a>,
    compiled: &'s Compiled<'a>,
    permissions: &'s [Permission],
    stopped_by: Option<Limit>,
    reachable: Vec<bool>,
    /// Schemas, with what their parameters had to be.
    visited: FxHashSet<(usize, Pattern)>,
    reasons: Vec<Reason>,
}

impl<'s, 'a> Explainer<'s, 'a> {
    pub fn new(
        world: &'s Assessment<'a>,
        compiled: &'s Compiled<'a>,
        permissions: &'s [Permission],
        stopped_by: Option<Limit>,
    ) -> Self {
        let reachable = search::reachable_facts(&compiled.task);
        Self {
            world,
            compiled,
            permissions,
            stopped_by,
            reachable,
            visited: FxHashSet::default(),
            reasons: Vec::new(),
        }
    }

    /// `blocked` are the steps that policy took out of the task for their arguments.
    pub fn goal(&mut self, id: &str, blocked: &[Reason]) -> Vec<Reason> {
        let Some(at) = self.compiled.goals.iter().position(|(_, goal)| goal.id == id) else {
            return Vec::new();
        };
        let ((index, goal), ways) = (self.compiled.goals[at], &self.compiled.task.goals[at].ways);
        self.visited.clear();
        if ways.iter().any(|way| way.iter().all(|&fact| self.reachable[fact as usize])) {
            let message = "no sequence of actions meets it without giving up another goal, or undoing what it needs";
            match self.stopped_by {
                Some(limit) => self.reasons.push(out_of_budget(limit)),
                None => self.note(ReasonKind::Conflict, None, message.to_owned(), None),
            }
        } else if let Some(selector) = goal.selector() {
            self.check(ways[0][0], selector, None, "");
        } else {
            self.world.rules_of("goal", index).for_each(|rule| self.body(&rule, &[], None));
        }
        if self.reasons.iter().all(|reason| reason.kind == ReasonKind::Conflict) {
            self.reasons.extend(blocked.iter().take(MOST_REASONS).cloned());
        }
        if self.reasons.is_empty() {
            self.note(
                ReasonKind::Conflict,
                None,
                "each action that could meet it waits for another".to_owned(),
                None,
            );
        }
        self.unfired(id);
        std::mem::take(&mut self.reasons)
    }

    fn note(
        &mut self,
        kind: ReasonKind,
        action: Option<&Action>,
        message: String,
        question: Option<String>,
    ) {
        let message = action.map(|action| format!("{} {message}", action.id)).unwrap_or(message);
        let reason =
            Reason { kind, action: action.map(|action| action.id.clone()), message, question };
        if self.reasons.len() < MOST_REASONS && !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }

    /// Notes it if policy blocks the action with this index in the workspace.
    fn is_blocked(&mut self, index: usize) -> bool {
        let Some((kind, why)) = self.permissions[index].refusal() else { return false };
        self.note(kind, Some(&self.world.planner.workspace.actions[index]), why, None);
        true
    }

    /// The goal's tier_0 and tier_2 actions that do not fire.
    fn unfired(&mut self, goal: &str) {
        let world = self.world;
        for (index, action) in world.planner.workspace.actions.iter().enumerate() {
            if action.tier == Tier::Planned
                || action.goal_id.as_deref() != Some(goal)
                || self.is_blocked(index)
            {
                continue;
            }
            let failed = world.rows("failed_precondition", &action.id);
            for condition in &action.preconditions {
                if failed.iter().any(|row| {
                    row.last().is_some_and(|&word| world.text(word) == condition.to_string())
                }) {
                    self.note(
                        ReasonKind::Condition,
                        Some(action),
                        format!("needs {condition}, but {}", self.now(&condition.path)),
                        None,
                    );
                }
            }
            for rule in
                world.rules_of("action", index).filter(|_| world.solutions(index).is_empty())
            {
                if let Some(obstacle) = world.obstacle(&rule, &[], &[], &[]) {
                    self.describe(&obstacle, Some(action));
                }
            }
        }
    }

    fn now(&self, path: &Path) -> String {
        match path.get(self.world.state) {
            Some(value) if value.is_array() || value.is_object() => "that is not so".to_owned(),
            Some(serde_json::Value::String(text)) => {
                format!("it is {}", lifeworld_formats::quoted(&text))
            }
            Some(value) => format!("it is {value}"),
            None => "it is missing".to_owned(),
        }
    }

    /// A check on a path that can never pass: the goal itself, or a `condition` of `owner`.
    fn check(&mut self, passes: Fact, path: &Path, owner: Option<&Action>, condition: &str) {
        let compiled = self.compiled;
        let mut menders =
            compiled.actions.iter().filter(|it| it.mends.contains(&passes)).peekable();
        if menders.peek().is_none() {
            let message = match owner {
                Some(_) => format!(
                    "needs {condition}, but {}, and no tier_1 action mends that",
                    self.now(path)
                ),
                None => format!("no tier_1 action brings {path} to what the goal asks"),
            };
            self.note(ReasonKind::Condition, owner, message, None);
        }
        menders
            .flat_map(|it| it.schemas.clone())
            .for_each(|schema| self.schema(schema, Vec::new()));
    }

    /// Why a tier_1 action can never be taken with these parameters.
    fn schema(&mut self, schema: usize, given: Pattern) {
        let compiled = self.compiled;
        let Some(plannable) = compiled.actions.iter().find(|it| it.schemas.contains(&schema))
        else {
            return;
        };
        if self.visited.len() >= MOST_VISITS
            || !self.visited.insert((schema, given.clone()))
            || self.is_blocked(plannable.index)
        {
            return;
        }
        for (condition, &passes) in
            plannable.action.preconditions.iter().zip(&plannable.preconditions)
        {
            if !self.reachable[passes as usize] {
                self.check(passes, &condition.path, Some(plannable.action), &condition.to_string());
            }
        }
        self.body(&compiled.schemas[schema].rule, &given, Some(plannable.action));
    }

    fn body(&mut self, rule: &Rule, given: &[Option<Word>], owner: Option<&Action>) {
        let schemas = &self.compiled.schemas;
        let Some(obstacle) = self.world.obstacle(rule, given, schemas, &self.reachable) else {
            return;
        };
        let mut menders = Vec::new();
        if let Literal::Positive(atom) | Literal::Negative(atom) = &obstacle.literal {
            for pattern in
                obstacle.bindings.iter().take(MOST_BINDINGS).map(|bindings| atom.pattern(bindings))
            {
                for (index, schema) in schemas.iter().enumerate() {
                    let effects = if obstacle.literal.positive().is_some() {
                        &schema.adds
                    } else {
                        &schema.removes
                    };
                    let fitting = effects.iter().filter(|effect| effect.relation == atom.relation);
                    menders.extend(fitting.filter_map(|effect| {
                        Some((index, parameters_for(&schema.rule, effect, &pattern)?))
                    }));
                }
            }
        }
        if !self.is_unknown(&obstacle, owner) && menders.is_empty() {
            self.describe(&obstacle, owner);
        }
        menders.into_iter().for_each(|(schema, given)| self.schema(schema, given));
    }

    /// Notes it if the obstacle is a hidden predicate or a contested fact.
    fn is_unknown(&mut self, obstacle: &Obstacle, owner: Option<&Action>) -> bool {
        let (world, program) = (self.world, self.world.program());
        let (Literal::Positive(atom) | Literal::Negative(atom)) = &obstacle.literal else {
            return false;
        };
        let [holds, contested, hidden] =
            ["holds", "contested", "hidden_predicate"].map(|name| program.library_relation(name));
        let (Some(contested), Some(hidden)) = (contested, hidden) else { return false };
        let is_guard = |guard| obstacle.literal.positive().is_none() && atom.relation == guard;
        let is_fact = Some(atom.relation) == holds && obstacle.literal.positive().is_some();
        let column =
            program.relations[atom.relation].columns.iter().position(|it| it.name == "predicate");
        let column = column.filter(|_| program.is_library(atom.relation));
        let mut found = 0;
        for pattern in obstacle.bindings.iter().map(|bindings| atom.pattern(bindings)) {
            let predicate = column.and_then(|column| pattern[column]);
            if is_guard(hidden)
                || predicate.is_some_and(|word| world.database().contains(hidden, &[word]))
            {
                let what = predicate.map_or("every predicate, and some".to_owned(), |word| {
                    format!("{}, whose facts", world.text(word))
                });
                let question = format!(
                    "May this role see {}?",
                    predicate.map_or("sensitive facts", |word| world.text(word))
                );
                self.note(
                    ReasonKind::Hidden,
                    owner,
                    format!("needs to know about {what} are hidden from this role"),
                    Some(question),
                );
                return true;
            }
            if (is_fact || is_guard(contested)) && found < MOST_BINDINGS {
                found += usize::from(self.is_contested(contested, &pattern, owner));
            }
        }
        found > 0
    }

    fn is_contested(
        &mut self,
        contested: usize,
        pattern: &[Option<Word>],
        owner: Option<&Action>,
    ) -> bool {
        let world = self.world;
        let sentence =
            |row: &[Word]| row.iter().map(|&word| world.text(word)).collect::<Vec<_>>().join(" ");
        let matches = world.database().lookup(contested, pattern);
        let Some(&[subject, predicate, object]) = matches.iter().min_by_key(|row| sentence(row))
        else {
            return false;
        };
        let are_rivals = world.has("_displaces_objects", world.text(predicate));
        let sides = world
            .database()
            .lookup(contested, &[Some(subject), Some(predicate), (!are_rivals).then_some(object)]);
        let mut sides: Vec<String> = sides.iter().map(sentence).collect();
        sides.sort();
        sides.truncate(MOST_REASONS);
        let question = match &sides[..] {
            [only] => format!("Is it true that {only}?"),
            _ => format!("Which is true: {}?", sides.join(", or ")),
        };
        self.note(
            ReasonKind::Contested,
            owner,
            format!("depends on {}, which is contested", self.spell(contested, pattern, "holds")),
            Some(question),
        );
        true
    }

    fn describe(&mut self, obstacle: &Obstacle, owner: Option<&Action>) {
        let program = self.world.program();
        let (Literal::Positive(atom) | Literal::Negative(atom)) = &obstacle.literal else {
            let message =
                format!("needs {}, which is never so", program.excerpt(obstacle.literal.span()));
            return self.note(ReasonKind::Condition, owner, message, None);
        };
        if self.is_unknown(obstacle, owner) {
            return;
        }
        for pattern in
            obstacle.bindings.iter().take(MOST_BINDINGS).map(|bindings| atom.pattern(bindings))
        {
            let written =
                self.spell(atom.relation, &pattern, &program.relations[atom.relation].name);
            if obstacle.literal.positive().is_some() {
                let question = (Some(atom.relation) == program.library_relation("holds"))
                    .then(|| self.question(&pattern));
                self.note(
                    ReasonKind::Missing,
                    owner,
                    format!("needs {written}, which is missing"),
                    question,
                );
            } else {
                self.note(
                    ReasonKind::Condition,
                    owner,
                    format!("needs {written} to be false"),
                    None,
                );
            }
        }
    }

    fn question(&self, pattern: &[Option<Word>]) -> String {
        let words: Vec<&str> =
            pattern.iter().map(|word| word.map_or("…", |word| self.world.text(word))).collect();
        match pattern.contains(&None) {
            true => format!("What completes \"{}\"?", words.join(" ")),
            false => format!("Is it true that {}?", words.join(" ")),
        }
    }

    fn spell(&self, relation: usize, pattern: &[Option<Word>], name: &str) -> String {
        let columns = &self.world.program().relations[relation].columns;
        let args = pattern.iter().zip(columns).map(|(word, column)| match *word {
            None => "_".to_owned(),
            Some(word) if column.ty == Type::Symbol => quote(self.world.text(word)),
            Some(word) => self.world.json(word, column).to_string(),
        });
        format!("{name}({})", args.collect::<Vec<_>>().join(", "))
    }
}

/// What the parameters of `rule` must be for `effect` to touch `pattern`, if it can.
fn parameters_for(rule: &Rule, effect: &Atom, pattern: &[Option<Word>]) -> Option<Pattern> {
    let (args, row): (Vec<_>, Vec<_>) =
        effect.args.iter().zip(pattern).filter_map(|(term, word)| Some((*term, (*word)?))).unzip();
    let bindings = Atom { args, ..*effect }.matched(&row, &vec![None; rule.variables.len()])?;
    Some(rule.head.pattern(&bindings))
}
