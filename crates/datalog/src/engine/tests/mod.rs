//! The engine against the naive evaluator and against other engines, and its limits.

mod behaviour;
pub(crate) mod generate;
mod generated;
mod oracles;

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Database, Options, Tuning, evaluate};
use crate::compile::compile;
use crate::program::Program;
use crate::rows::Rows;
use crate::value::Word;

type Tuples = BTreeSet<Vec<Word>>;

/// `PROPTEST_CASES` overrides the number.
fn cases(number: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config { failure_persistence: None, cases: number, ..Default::default() }
}

fn program(text: &str) -> Program {
    compile("test.dl", text).unwrap_or_else(|errors| panic!("{errors}\n{text}"))
}

/// Fails if a row is there twice.
fn tuples(rows: &Rows) -> Tuples {
    let tuples: Tuples = rows.iter().map(<[Word]>::to_vec).collect();
    assert_eq!(tuples.len(), rows.len(), "a relation holds a repeat");
    tuples
}

/// Evaluates on one, two and seven threads with every technique forced, once as users do, and
/// once as they do but with a plan for every rule.
fn in_every_setting(program: &Program, new: impl Fn() -> Database, check: impl Fn(&Database)) {
    static POOLS: LazyLock<[ThreadPool; 3]> = LazyLock::new(|| {
        [1, 2, 7].map(|n| ThreadPoolBuilder::new().num_threads(n).build().unwrap())
    });
    let eager = POOLS.iter().map(|pool| (pool, Tuning::eager()));
    let usual = [Tuning::default(), Tuning { nested: 0, ..Tuning::default() }];
    for (pool, tuning) in eager.chain(usual.map(|tuning| (&POOLS[1], tuning))) {
        let (mut database, options) = (new(), Options { tuning, ..Options::default() });
        pool.install(|| evaluate(program, &mut database, &options)).unwrap();
        check(&database);
    }
}
