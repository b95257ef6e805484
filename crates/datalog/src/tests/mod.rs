//! The language from text to results, warnings and explanations.

mod columns;
mod demand;
mod errors;
mod explanations;
mod format;
mod layers;
mod meaning;
mod records;

use std::sync::Arc;

use crate::compile::{Compiler, Pattern};
use crate::engine::{Database, Options, evaluate};
use crate::functor::Value;
use crate::program::{Program, RelationId};
use crate::rows::Rows;
use crate::symbols::Symbols;

fn program(text: &str) -> Program {
    Compiler::new().file("t.dl", text).compile().unwrap()
}

fn evaluated(program: &Program, inputs: &[Rows], symbols: Arc<Symbols>) -> Database {
    let mut database = Database::with_symbols(program, symbols);
    for (relation, rows) in inputs.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
        database.insert(relation, rows.clone());
    }
    evaluate(program, &mut database, &Options::default()).unwrap();
    database
}

fn run(program: &Program) -> Database {
    evaluated(program, &[], Arc::new(Symbols::seeded(&program.symbols)))
}

/// The rows in order, as `1 a; 2 b`.
fn spelt(program: &Program, database: &Database, relation: RelationId) -> String {
    let columns = &program.relations[relation].columns;
    let cell = |at: usize, word| match Value::read(columns[at].ty, word, database.symbols()) {
        Value::Number(number) => number.to_string(),
        Value::Unsigned(unsigned) => format!("{unsigned}u"),
        Value::Float(float) => format!("{float:?}"),
        Value::Symbol(text) => text.into_owned(),
    };
    let line = |row: &[u64]| match row {
        [] => "yes".to_owned(),
        _ => row.iter().enumerate().map(|(at, &word)| cell(at, word)).collect::<Vec<_>>().join(" "),
    };
    database.sorted_rows(relation).iter().map(line).collect::<Vec<_>>().join("; ")
}

/// The answers to `question`, on which both evaluators must agree.
fn answers(mut program: Program, question: &str) -> String {
    let relation = program.add_query("question", question).unwrap();
    let database = run(&program);
    let naive = &crate::naive::evaluate(&program, Vec::new(), database.symbols())[relation];
    assert_eq!(naive.len(), database.len(relation), "{question}");
    assert!(naive.iter().all(|row| database.contains(relation, row)), "{question}");
    spelt(&program, &database, relation)
}

fn exactly(relation: RelationId, row: &[u64]) -> Pattern {
    Pattern { relation, columns: row.iter().copied().map(Some).collect() }
}
