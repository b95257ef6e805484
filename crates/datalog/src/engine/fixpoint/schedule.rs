//! Which strata run, and how long their results are kept.

use std::time::Instant;

use super::evaluation::Evaluation;
use crate::engine::guard::Guard;
use crate::engine::store::{Chunk, Stored};
use crate::engine::{Database, EvalError, Options, Profile};
use crate::program::{Literal, Program, RelationId, RelationKind, Stratum};

/// Derives the program's relations from the rows inserted into `database`, on the ambient rayon pool.
pub fn evaluate(
    program: &Program,
    database: &mut Database,
    options: &Options,
) -> Result<Profile, EvalError> {
    let Database { symbols, catalog, given, .. } = database;
    let guard = Guard::new(options, symbols);
    let mut evaluation = Evaluation::new(program, catalog, symbols, &guard, options);
    let schedule = Schedule::new(program, options.wanted.as_deref());
    let given_bytes = |chunks: &[Chunk]| chunks.iter().map(Chunk::bytes).sum::<usize>();
    // What each relation held when a stratum last touched it.
    let mut held: Vec<_> = given.iter().map(|chunks| given_bytes(chunks)).collect();
    let mut total: usize = held.iter().sum();

    for (number, stratum) in program.strata.iter().enumerate().filter(|&(n, _)| schedule.runs[n]) {
        guard.settle(total);
        let started = options.profile.then(Instant::now);
        let outcome = match evaluation.stratum_by_loops(stratum, given) {
            true => guard.check(),
            false => evaluation.stratum(stratum, given),
        };
        evaluation.catalog.truncate(program.relations.len());
        if let Err(limit) = outcome {
            let sizes = stratum.relations.iter().map(|&r| (evaluation.catalog[r].table.len(), r));
            let (rows, relation) = sizes.max().unwrap_or_default();
            return Err(EvalError {
                limit,
                relation: program.relations[relation].name.clone(),
                rows,
            });
        }
        if let Some(elapsed) = started.map(|started| started.elapsed()) {
            stratum.relations.iter().for_each(|&r| evaluation.profile.relations[r] = elapsed);
        }
        each_relation(program, stratum, &mut |relation| {
            let stored = &mut evaluation.catalog[relation];
            if schedule.last_use[relation] == number && schedule.kept[relation] {
                stored.forget();
            } else if schedule.last_use[relation] == number {
                *stored = Stored::new(stored.arity);
            }
            let bytes = stored.bytes();
            total = total + bytes - std::mem::replace(&mut held[relation], bytes);
        });
    }
    Ok(evaluation.profile)
}

struct Schedule {
    /// By stratum.
    runs: Vec<bool>,
    /// By relation, the last stratum that runs and touches it.
    last_use: Vec<usize>,
    /// By relation, whether its rows outlive that stratum.
    kept: Vec<bool>,
}

impl Schedule {
    fn new(program: &Program, wanted: Option<&[RelationId]>) -> Self {
        let mut kept = vec![wanted.is_none(); program.relations.len()];
        wanted.into_iter().flatten().for_each(|&relation| kept[relation] = true);
        let mut last_use = vec![None; program.relations.len()];
        let mut runs = vec![false; program.strata.len()];
        for (number, stratum) in program.strata.iter().enumerate().rev() {
            runs[number] = stratum.relations.iter().any(|&r| kept[r] || last_use[r].is_some());
            if runs[number] {
                each_relation(program, stratum, &mut |r| _ = last_use[r].get_or_insert(number));
            }
        }
        Self { runs, last_use: last_use.into_iter().map(Option::unwrap_or_default).collect(), kept }
    }
}

/// Visits every relation that a stratum derives or reads, perhaps more than once.
fn each_relation(program: &Program, stratum: &Stratum, visit: &mut impl FnMut(RelationId)) {
    fn in_body(body: &[Literal], visit: &mut impl FnMut(RelationId)) {
        for literal in body {
            match literal {
                Literal::Positive(atom) | Literal::Negative(atom) => visit(atom.relation),
                Literal::Aggregate(aggregate) => in_body(&aggregate.body, visit),
                Literal::Comparison(_) | Literal::Range(_) => {}
            }
        }
    }
    stratum.rules.iter().for_each(|&rule| in_body(&program.rules[rule].body, visit));
    for &relation in &stratum.relations {
        visit(relation);
        if let RelationKind::Computed(operator) = &program.relations[relation].kind {
            operator.inputs.iter().for_each(|&input| visit(input));
        }
        let subsumptions = program.subsumptions.iter().filter(|s| s.dominated.relation == relation);
        subsumptions.for_each(|subsumption| in_body(&subsumption.body, visit));
    }
}
