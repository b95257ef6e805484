//! Generated programs, with the naive evaluator as the judge.

use std::sync::Arc;

use proptest::collection::vec;
use proptest::prelude::*;

use super::generate::program_text;
use super::*;
use crate::naive;
use crate::program::Literal;
use crate::symbols::Symbols;

fn agrees_with_naive(text: &str, rearrange: impl Fn(&mut Program)) {
    let mut program = program(text);
    let symbols = Arc::new(Symbols::seeded(&program.symbols));
    let expected = naive::evaluate(&program, Vec::new(), &symbols);
    rearrange(&mut program);
    let new = || Database::with_symbols(&program, symbols.clone());
    in_every_setting(&program, new, |database| {
        for (relation, expected) in expected.iter().enumerate() {
            let name = &program.relations[relation].name;
            assert_eq!(tuples(&database.rows(relation)), tuples(expected), "{name} of\n{text}");
        }
    });
}

fn permute(body: &mut [Literal], swaps: &[usize]) {
    for (place, swap) in (1..body.len()).zip(swaps) {
        body.swap(place, swap % (place + 1));
    }
    for literal in body {
        if let Literal::Aggregate(aggregate) = literal {
            permute(&mut aggregate.body, swaps);
        }
    }
}

proptest! {
    #![proptest_config(cases(96))]

    #[test]
    fn the_fast_and_naive_evaluators_agree(bytes in vec(any::<u8>(), 200..700)) {
        agrees_with_naive(&program_text(&bytes), |_| {});
    }

    #[test]
    fn permuting_bodies_changes_nothing(bytes in vec(any::<u8>(), 200..700), swaps: [usize; 12]) {
        agrees_with_naive(&program_text(&bytes), |program| {
            program.rules.iter_mut().for_each(|rule| permute(&mut rule.body, &swaps));
        });
    }
}
