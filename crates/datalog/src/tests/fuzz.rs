//! Mangled programs must be compiled or refused, and never cause a panic.
//!
//! For a longer run, set `PROPTEST_CASES`, and `PROPTEST_RNG_SEED` to vary it.

use std::time::Duration;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::compile::Compiler;
use crate::diagnostic::Diagnostics;
use crate::lint::{Vocabulary, lint};

const SEED: &str = r#".type A <: symbol .type B = A | symbol
/** Doc. */ .decl e , f ( a : B , n : number ) btree
.decl q ( a : number , b : number ) eqrel .decl t ( a : B , n : Time )
.input e ( IO = file , delimiter = "," ) .output t .printsize q
.compute t = fold ( e , by : [ a ] , max : n )
e ( "x" , -1 ) . e ( cat ( "y" , "é" ) , 2us ) .
f ( a , n ) , q ( n , 1 ) :- e ( a , m ) , ( n = range ( 0 , m ) ; ! t ( a , _ ) , n = m % 2 ) .
f ( w , n ) :- n = max x + 1 : { e ( w , x ) , x < count : { e ( v , _ ) , t ( v , _ ) } } .
f ( a , n ) <= f ( a , m ) :- n < m , match ( "x.*" , as ( a , A ) ) .
.plan 0 : ( 1 , 2 )
.comp C < T > { .decl r ( x : T ) overridable r ( x ) :- e ( x , _ ) . }
.comp D : C < B > { .override r .init j = C < A > r ( x ) :- j.r ( x ) . } .init i = D"#;

const EXTRAS: [&str; 20] = [
    "\"",
    "/*",
    "//",
    "\n",
    "\\",
    "\u{1b}",
    "é",
    "\u{feff}",
    "@",
    "$",
    "#include",
    "0x",
    "1e999",
    "1.5",
    "18446744073709551615",
    "2024-01-01",
    "sum",
    "mean",
    "^",
    "\r\n",
];

fn mangled(edits: &[(u8, Index, Index)]) -> String {
    let mut words: Vec<&str> = SEED.split_inclusive([' ', '\n']).collect();
    for (kind, place, other) in edits {
        let (at, word) = (place.index(words.len()), *other.get(&words));
        let is_name = |word: &&str| {
            word.trim().len() == 1 && word.starts_with(|c: char| c.is_alphanumeric() || c == '_')
        };
        match kind % 8 {
            0 => drop(words.remove(at)),
            1 => words.insert(at, word),
            2 => words.insert(at, EXTRAS[other.index(EXTRAS.len())]),
            3 => words[at] = words[at].trim(),
            // Swapping names keeps the syntax, and so reaches the checks.
            _ => {
                let names: Vec<usize> =
                    (0..words.len()).filter(|&at| is_name(&words[at])).collect();
                words[*place.get(&names)] = words[*other.get(&names)];
            }
        }
    }
    words.concat()
}

fn config() -> ProptestConfig {
    let config = ProptestConfig { failure_persistence: None, ..ProptestConfig::default() };
    let seeded = config.rng_seed != RngSeed::Random;
    ProptestConfig { rng_seed: if seeded { config.rng_seed } else { RngSeed::Fixed(1) }, ..config }
}

fn survives(text: &str) {
    let mut checked = Compiler::new().file("t.dl", text).check();
    checked.diagnostics.extend(lint(&checked.program, &Vocabulary::default(), true));
    let diagnostics = Diagnostics::new(checked.diagnostics, checked.program.files.clone());
    assert!(!diagnostics.to_string().contains('\u{1b}'));
    if !diagnostics.has_errors() {
        // What the checks let through, the evaluator must be able to plan.
        let mut database = crate::engine::Database::new(&checked.program);
        let limits = crate::engine::Options {
            timeout: Some(Duration::from_millis(50)),
            memory_limit: Some(1 << 22),
            ..Default::default()
        };
        let _ = crate::engine::evaluate(&checked.program, &mut database, &limits);
    }
    let _ = checked.program.add_query("question", text.rsplit(":-").next().unwrap_or_default());
}

#[test]
fn the_seed_is_valid() {
    super::program(SEED);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn mangled_programs(edits in vec(any::<(u8, Index, Index)>(), 1..6), cut: Option<Index>) {
        let text = mangled(&edits);
        let end = cut.map_or(text.len(), |cut| text.floor_char_boundary(cut.index(text.len())));
        survives(&text[..end]);
    }

    #[test]
    fn arbitrary_text(text in "([ -~\n]|\\PC|[.(),:\"_]){0,80}") {
        survives(&text);
    }
}
