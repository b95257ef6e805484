//! Proofs, and reasons for absence.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;

use super::{evaluated, exactly, program, run};
use crate::compile::Compiler;
use crate::engine::tests::generate::program_text;
use crate::explain::{Detail, Explainer, Explanation, LineKind, PlainWording};
use crate::program::Program;
use crate::rows::Rows;
use crate::symbols::Symbols;

const ROADS: &str = "\
.decl road, path(a: number, b: number)
.decl shut(b: number)
road(1, 2). road(2, 1). road(2, 3). road(3, 4). shut(4).
path(a, c) :- path(a, b), road(b, c), !shut(c).
path(a, b) :- road(a, b).
.decl exits(a: number, n: number)
exits(a, 10 * n) :- road(a, _), n = count : road(a, _), n > 1.
.decl same(a: number, b: number) eqrel
same(a, b) :- road(a, b), a > 1.
.decl top(n: number)
top(1).
top(n + 1) :- top(n), n < 3.
top(a) <= top(b) :- a < b.
.decl last(a: number, b: number)
.compute last = fold(road, by: a, max: b)";

/// Why `atom` holds, or why not.
fn explained(mut program: Program, atom: &str) -> String {
    let pattern = program.pattern("question", atom).unwrap();
    let database = run(&program);
    let explainer = Explainer::new(&program, &database, &[], &PlainWording);
    let holds = explainer.holds(&pattern);
    if holds { explainer.why(&pattern) } else { explainer.why_not(&pattern) }.to_string()
}

fn check(atom: &str, expected: &str) {
    let found = explained(program(ROADS), atom);
    assert_eq!(found.trim(), expected.trim(), "\n{found}");
}

#[test]
fn a_recursive_proof_is_well_founded() {
    check(
        "path(1, 3)",
        "
path(1, 3)  [t.dl:4]
├─ path(1, 2)  [t.dl:5]
│  └─ road(1, 2)  [t.dl:3]
├─ road(2, 3)  [t.dl:3]
└─ !shut(3)  (there is none)",
    );
}

#[test]
fn aggregates_and_operators_show_what_they_folded() {
    check(
        "exits(2, _)",
        "
exits(2, 20)  [t.dl:7]
├─ road(2, 1)  [t.dl:3]
├─ n = count : road(a, _)  (a = 2, n = 2)
│  ├─ road(2, 1)  [t.dl:3]
│  └─ road(2, 3)  [t.dl:3]
├─ n > 1  (n = 2)
└─ 10 * n = 20  (n = 2)",
    );
    check(
        "last(2, 3)",
        "
last(2, 3)  (by fold)  [t.dl:15]
├─ road(2, 1)  [t.dl:3]
└─ road(2, 3)  [t.dl:3]",
    );
}

#[test]
fn an_equivalence_is_a_chain_of_pairs() {
    check(
        "same(4, 2)",
        "
same(4, 2)  (by equivalence)
├─ same(4, 3)  (by equivalence)
│  └─ same(3, 4)  [t.dl:9]
│     ├─ road(3, 4)  [t.dl:3]
│     └─ a > 1  (a = 3)
└─ same(2, 3)  [t.dl:9]
   ├─ road(2, 3)  [t.dl:3]
   └─ a > 1  (a = 2)",
    );
}

#[test]
fn subsumed_tuples_appear_in_proofs_and_have_a_reason() {
    check(
        "top(3)",
        "
top(3)  [t.dl:12]
├─ top(2)  (later subsumed)  [t.dl:12]
│  ├─ top(1)  (later subsumed)  [t.dl:11]
│  ├─ n < 3  (n = 1)
│  └─ n + 1 = 2  (n = 1)
├─ n < 3  (n = 2)
└─ n + 1 = 3  (n = 2)",
    );
    check(
        "top(1)",
        "
top(1)
├─ top(1).  [t.dl:11]
│  └─ ✗ subsumed by top(3)  [t.dl:13]
└─ top(n + 1) :- top(n), n < 3.  [t.dl:12]
   ├─ top(1)
   ├─ n < 3  (n = 1)
   ├─ ✗ n + 1 = 1  (n = 1)
   └─ 1 other match gets as far",
    );
}

#[test]
fn why_not_gives_each_rule_its_furthest_match() {
    check(
        "path(1, 4)",
        "
path(1, 4)
├─ path(a, c) :- path(a, b), road(b, c), !shut(c).  [t.dl:4]
│  ├─ path(1, 3)
│  ├─ road(3, 4)
│  └─ ✗ !shut(4)  (but there is one)
│     └─ shut(4)  [t.dl:3]
├─ path(a, b) :- road(a, b).  [t.dl:5]
│  └─ ✗ road(1, 4)  (there is none)
│     └─ there is road(1, 2)
├─ there is path(1, 1)
├─ there is path(1, 2)
└─ there is path(1, 3)",
    );
    check(
        "last(7, _)",
        "
last(7, _)
└─ .compute last = fold(road, by: a, max: b)  [t.dl:15]
   └─ ✗ road(7, _)  (there is none)
      └─ `road` has 4 tuples, and nothing like this",
    );
}

#[test]
fn a_given_tuple_ends_a_cycle() {
    let program = program(".decl p(a: number, b: number)\np(a, b) :- p(b, a).");
    let inputs = [Rows::from_words(2, vec![1, 2])];
    let database = evaluated(&program, &inputs, Arc::new(Symbols::default()));
    let proof =
        Explainer::new(&program, &database, &inputs, &PlainWording).why(&exactly(0, &[2, 1]));
    assert_eq!(proof.to_string(), "p(2, 1)  [t.dl:2]\n└─ p(1, 2)\n");
}

#[test]
fn the_library_is_folded_to_what_it_rests_on() {
    let library = ".decl said, _step, known(x: number)\nsaid(1).\n_step(x) :- said(x).\nknown(x) :- _step(x).";
    let compiler = Compiler::new().library("lib.dl", library).file("t.dl", "");
    let proof = explained(compiler.compile().unwrap(), "known(1)");
    assert_eq!(proof, "known(1)  [lib.dl:4]\n└─ said(1)  [lib.dl:2]\n");
}

#[test]
fn a_long_proof_needs_no_long_stack() {
    let program = program(
        ".decl n(x: number)\nn(0).\nn(y) :- n(x), step(x, y).\n.decl step(a: number, b: number)\nstep(x, x + 1) :- x = range(0, 3000).",
    );
    let database = run(&program);
    let proof = Explainer::new(&program, &database, &[], &PlainWording).why(&exactly(0, &[3000]));
    assert_eq!(proof.lines.len(), Detail::BRIEF.lines + 1);
    assert!(proof.to_string().contains("[399] n(2601)"));
}

/// No tuple rests on itself, and none is left unexplained.
fn is_well_founded(proof: &Explanation) -> bool {
    let mut above = Vec::new();
    proof.lines.iter().all(|line| {
        above.truncate(line.depth);
        let step = (&line.tuple, &line.rule);
        let circular = line.tuple.is_some() && above.contains(&step);
        above.push(step);
        let unexplained = line.kind == LineKind::Note && line.tuple.is_some();
        !circular && !unexplained
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_tuple_has_a_proof_and_every_other_a_reason(bytes in vec(any::<u8>(), 200..700)) {
        let text = program_text(&bytes);
        let program = program(&text);
        let database = run(&program);
        let explainer = Explainer::new(&program, &database, &[], &PlainWording);
        for relation in (0..program.relations.len()).filter(|&id| !program.relations[id].is_generated()) {
            let rows = database.sorted_rows(relation);
            for (row, other) in rows.iter().zip(rows.iter().skip(1).chain(rows.iter())).take(4) {
                let proof = explainer.why(&exactly(relation, row));
                prop_assert!(!proof.lines.is_empty() && is_well_founded(&proof), "{}\n{}", proof, text);
                let mixed = exactly(relation, &[&row[..row.len() / 2], &other[row.len() / 2..]].concat());
                if !explainer.holds(&mixed) {
                    let reason = explainer.why_not(&mixed).to_string();
                    let pruned = program.subsumptions.iter().any(|one| one.dominated.relation == relation);
                    prop_assert!(reason.lines().count() > 1, "{}\n{}", reason, text);
                    prop_assert!(pruned || !reason.contains("\n│  └─ ✗ subsumed"), "{}\n{}", reason, text);
                }
            }
        }
    }
}
