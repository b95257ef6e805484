//! Ordering the relations, so that what a rule negates or aggregates is complete before it runs.

use std::collections::VecDeque;

use crate::dependency::{Dependency, Use};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::program::{Program, RelationId, Stratum};

/// Fills in `program.strata`, and reports each use that would need a relation before it is complete.
pub(crate) fn stratify(program: &mut Program) -> Vec<Diagnostic> {
    let graph = program.dependencies();
    let components = components(&graph);
    let mut stratum_of = vec![0; graph.len()];
    for (index, relations) in components.iter().enumerate() {
        relations.iter().for_each(|&relation| stratum_of[relation] = index);
    }
    let stratum = |relations| Stratum { relations, rules: Vec::new(), recursive: false };
    program.strata = components.into_iter().map(stratum).collect();
    for (index, rule) in program.rules.iter().enumerate() {
        program.strata[stratum_of[rule.head.relation]].rules.push(index);
    }
    let mut errors = Vec::new();
    for (relation, dependencies) in graph.iter().enumerate() {
        for used in dependencies.iter().filter(|used| stratum_of[used.on] == stratum_of[relation]) {
            let prunes_itself = used.how == Use::Pruning && used.on == relation;
            program.strata[stratum_of[relation]].recursive |= !prunes_itself;
            if !matches!(used.how, Use::Positive | Use::Pruning) && errors.len() < limits::ERRORS {
                errors.push(cycle_error(program, &graph, relation, used));
            }
        }
    }
    errors
}

/// Tarjan's strongly connected components, dependencies first, with a stack of its own.
fn components(graph: &[Vec<Dependency>]) -> Vec<Vec<RelationId>> {
    const UNSEEN: usize = usize::MAX;
    const PLACED: usize = usize::MAX - 1;
    // For a relation on `open`, the earliest place there that it is known to reach.
    let mut low = vec![UNSEEN; graph.len()];
    let (mut open, mut path, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for root in 0..graph.len() {
        let mut entering = Some(root).filter(|&root| low[root] == UNSEEN);
        loop {
            if let Some(relation) = entering.take() {
                low[relation] = open.len();
                path.push((relation, open.len(), 0));
                open.push(relation);
            }
            let Some(&mut (relation, place, ref mut next)) = path.last_mut() else { break };
            match graph[relation].get(*next) {
                Some(used) if low[used.on] == UNSEEN => entering = Some(used.on),
                Some(used) => {
                    low[relation] = low[relation].min(low[used.on]);
                    *next += 1;
                }
                None => {
                    path.pop();
                    if low[relation] == place {
                        let mut component = open.split_off(place);
                        component.iter().for_each(|&member| low[member] = PLACED);
                        component.sort_unstable();
                        found.push(component);
                    }
                }
            }
        }
    }
    found
}

fn cycle_error(
    program: &Program,
    graph: &[Vec<Dependency>],
    start: RelationId,
    first: &Dependency,
) -> Diagnostic {
    const MOST_NOTES: usize = 8;
    let name = |relation: RelationId| &program.relations[relation].name;
    let steps = shortest_path(graph, first.on, start);
    let mut path = name(start).clone();
    for step in [first].into_iter().chain(steps.iter().map(|step| step.1)) {
        if !program.relations[step.on].is_generated() {
            path += if step.how == Use::Negative { " → !" } else { " → " };
            path += name(step.on);
        }
    }
    let (through, verb) = match first.how {
        Use::Negative => ("a negation", "negated"),
        Use::Aggregated => ("an aggregate", "aggregated"),
        _ => ("an operator", "given to an operator"),
    };
    let message = format!("`{}` depends on itself through {through}: {path}", name(start));
    let hint = format!("a relation must be complete before it is {verb}; split it in two");
    let error = Diagnostic::new(Code::Cycle, first.span, message).hint(hint);
    let written = steps.iter().filter(|step| !program.relations[step.0].is_generated());
    written.take(MOST_NOTES).fold(error, |error, (user, used)| {
        error.note(used.span, format!("`{}` uses `{}`", name(*user), name(used.on)))
    })
}

/// Each step is a relation and its use of the next.
fn shortest_path(
    graph: &[Vec<Dependency>],
    from: RelationId,
    to: RelationId,
) -> Vec<(RelationId, &Dependency)> {
    let mut reached_by = vec![None; graph.len()];
    let mut queue = VecDeque::from([from]);
    while let Some(relation) = queue.pop_front() {
        for used in &graph[relation] {
            if used.on != from && reached_by[used.on].is_none() {
                reached_by[used.on] = Some((relation, used));
                queue.push_back(used.on);
            }
        }
    }
    let mut steps: Vec<_> =
        std::iter::successors(reached_by[to], |step| reached_by[step.0]).collect();
    steps.reverse();
    steps
}
