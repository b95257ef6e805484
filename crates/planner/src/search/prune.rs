//! Dropping what no best plan can use: two fixed recursions, run on datafrog.

use datafrog::{Iteration, Relation};
use rustc_hash::FxHashMap;

use super::lists::Lists;
use super::register::Change;
use super::task::{Fact, Operator, Task};

/// Which facts and operators an analysis keeps.
pub struct Marks {
    pub facts: Vec<bool>,
    operators: Vec<bool>,
}

/// The same task without unreachable, irrelevant, constant and duplicate parts. `None` if a
/// required goal cannot be reached.
pub fn prune(mut task: Task) -> Option<Task> {
    let reached = reachable(&task);
    keep_operators(&mut task, &reached.operators);
    for goal in &mut task.goals {
        goal.ways.retain(|way| way.iter().all(|&fact| reached.facts[fact as usize]));
    }
    if task.goals.iter().any(|goal| goal.ways.is_empty() && goal.penalty.is_none()) {
        return None;
    }
    task.goals.retain(|goal| !goal.ways.is_empty());

    let mut varies = can_be_false(&task);
    varies.iter_mut().zip(&reached.facts).for_each(|(varies, reached)| *varies &= reached);
    task.restrict(&varies);
    task.goals.retain(|goal| !goal.ways.iter().any(Vec::is_empty));

    let needed = relevant(&task);
    keep_operators(&mut task, &needed.operators);
    task.restrict(&needed.facts);
    drop_duplicates(&mut task);
    Some(task)
}

/// Relaxed reachability. An operator waits on one precondition at a time, so the conjunction over
/// all of them is a chain of binary joins.
pub fn reachable(task: &Task) -> Marks {
    // One extra fact, true from the start, ends every operator's list.
    let done = task.facts as Fact;
    let awaited = |(operator, met): (u32, u32)| {
        let need = task.operators[operator as usize].needs.get(met as usize);
        (need.copied().unwrap_or(done), (operator, met))
    };
    let gives = pairs(task, |operator| task.may_add(operator));
    let initially = task.initially_true();

    let mut iteration = Iteration::new();
    let reached = iteration.variable::<(Fact, ())>("reached");
    let waiting = iteration.variable::<(Fact, (u32, u32))>("waiting");
    let enabled = iteration.variable::<(u32, ())>("enabled");
    let finished = Relation::from_vec(vec![(done, ())]);
    reached.extend((0..done).filter(|&fact| initially[fact as usize]).map(|fact| (fact, ())));
    waiting.extend((0..task.operators.len() as u32).map(|operator| awaited((operator, 0))));
    while iteration.changed() {
        waiting
            .from_join(&waiting, &reached, |_, &(operator, met), _| awaited((operator, met + 1)));
        enabled.from_join(&waiting, &finished, |_, &(operator, _), _| (operator, ()));
        reached.from_join(&enabled, &gives, |_, _, &fact| (fact, ()));
    }
    Marks::of(task, &reached.complete(), &enabled.complete())
}

/// A fact is relevant if a goal or a relevant operator needs it, and an operator if it helps
/// toward a relevant fact.
fn relevant(task: &Task) -> Marks {
    let mut stepped = vec![false; task.registers.len()];
    for (at, change) in task.operators.iter().flat_map(|operator| &operator.changes) {
        stepped[*at] |= !matches!(change, Change::Set(_));
    }
    let helps = |operator: &Operator| {
        let mut facts = task.may_add(operator);
        // Where steps can follow, a jump may help without passing any test itself.
        for (at, change) in &operator.changes {
            if stepped[*at] && !matches!(change, Change::Add(_)) {
                facts.extend(task.registers[*at].tests.iter().map(|test| test.fact));
            }
        }
        facts
    };
    let helped_by = Relation::from_map(&pairs(task, helps), |&(operator, fact)| (fact, operator));
    let needs = pairs(task, |operator| operator.needs.clone());

    let mut iteration = Iteration::new();
    let facts = iteration.variable::<(Fact, ())>("facts");
    let operators = iteration.variable::<(u32, ())>("operators");
    facts.extend(task.goals.iter().flat_map(|goal| &goal.ways).flatten().map(|&fact| (fact, ())));
    while iteration.changed() {
        operators.from_join(&facts, &helped_by, |_, _, &operator| (operator, ()));
        facts.from_join(&operators, &needs, |_, _, &fact| (fact, ()));
    }
    Marks::of(task, &facts.complete(), &operators.complete())
}

impl Marks {
    fn of(task: &Task, facts: &[(Fact, ())], operators: &[(u32, ())]) -> Self {
        let marks = |count: usize, marked: &[(u32, ())]| {
            let mut marks = vec![false; count];
            marked.iter().for_each(|&(index, ())| marks[index as usize] = true);
            marks
        };
        Self { facts: marks(task.facts, facts), operators: marks(task.operators.len(), operators) }
    }
}

fn pairs(task: &Task, facts_of: impl Fn(&Operator) -> Vec<Fact>) -> Relation<(u32, Fact)> {
    let numbered = (0..).zip(&task.operators);
    numbered
        .flat_map(|(index, operator)| facts_of(operator).into_iter().map(move |fact| (index, fact)))
        .collect()
}

fn keep_operators(task: &mut Task, keep: &[bool]) {
    let mut keep = keep.iter();
    task.operators.retain(|_| keep.next() == Some(&true));
}

fn can_be_false(task: &Task) -> Vec<bool> {
    let mut marks: Vec<bool> = task.initially_true().iter().map(|truth| !truth).collect();
    for operator in &task.operators {
        let tests = operator.changes.iter().flat_map(|(at, _)| &task.registers[*at].tests);
        for fact in tests.map(|test| &test.fact).chain(&operator.deletes) {
            marks[*fact as usize] = true;
        }
    }
    marks
}

/// Of operators that need and do the same, keeps the lightest, and of those the first.
fn drop_duplicates(task: &mut Task) {
    let (mut lists, mut known) = (Lists::default(), hashbrown::HashTable::new());
    let mut keep = vec![true; task.operators.len()];
    let mut best = FxHashMap::default();
    for (index, operator) in task.operators.iter().enumerate() {
        if !operator.changes.is_empty() {
            continue;
        }
        let key = [&operator.needs, &operator.adds, &operator.deletes]
            .map(|facts| lists.intern(&mut known, facts));
        let holder = best.entry(key).or_insert(index);
        if operator.weight < task.operators[*holder].weight {
            keep[std::mem::replace(holder, index)] = false;
        } else if *holder != index {
            keep[index] = false;
        }
    }
    keep_operators(task, &keep);
}
