use std::collections::BTreeSet;

use proptest::prelude::*;

use super::{Call, Misuse, Name, Operator, resolve};
use crate::program::{Column, Relation, RelationKind, Span};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::{Type, Word, from_float, from_number};

const INPUT: &str = "key side from to rank weight";

/// A relation whose columns' types follow from their names.
fn relation(name: &str, columns: &str) -> Relation {
    let column = |name: &str| {
        let ty = match name {
            "key" | "side" | "member" | "least" => Type::Symbol,
            _ if name.ends_with("weight") => Type::Float,
            _ => Type::Number,
        };
        Column { name: name.to_owned(), ty, type_name: String::new(), record: None }
    };
    Relation {
        name: name.to_owned(),
        columns: columns.split_whitespace().map(column).collect(),
        kind: RelationKind::Plain,
        inputs: Vec::new(),
        outputs: Vec::new(),
        print_size: false,
        doc: String::new(),
        span: Span::default(),
    }
}

/// `call` is "output columns = operator; role column column; ...".
fn operator(call: &str) -> Result<Operator, Vec<Misuse>> {
    let name = |text| Name { text, span: Span::default() };
    let (output, call) = call.split_once(" = ").unwrap();
    let mut parts = call.split("; ");
    let operator = parts.next().unwrap();
    let roles = parts
        .map(|role| role.split(' ').map(name))
        .map(|mut words| (words.next().unwrap(), words.collect()));
    let input = relation("input", INPUT);
    let other = relation("other", "key side from to other_rank other_weight");
    let inputs = match operator {
        "intersect" | "subtract" | "next" => vec![(0, &input), (1, &input)],
        "overlap" => vec![(0, &input), (1, &other)],
        _ => vec![(0, &input)],
    };
    resolve(&Call {
        output: &relation("output", output),
        operator: name(operator),
        inputs,
        roles: roles.collect(),
        span: Span::default(),
    })
}

/// Symbols whose ids run against their order.
fn symbols() -> Symbols {
    Symbols::seeded(&["e", "c", "d", "a", "b"].map(String::from))
}

fn set(rows: &Rows) -> BTreeSet<Vec<Word>> {
    rows.iter().map(<[Word]>::to_vec).collect()
}

fn rows(tuples: impl IntoIterator<Item = Vec<Word>>) -> Rows {
    Rows::from_words(6, tuples.into_iter().flatten().collect())
}

fn inputs(most: usize) -> impl Strategy<Value = Rows> {
    let number = || {
        prop_oneof![12 => -3..12_i64, 1 => Just(i64::MIN), 1 => Just(i64::MAX)]
            .prop_map(from_number)
    };
    let weight =
        prop::sample::select(vec![-2.5, 0.0, 0.1, 0.3, 0.7, 1.0, 1e17]).prop_map(from_float);
    let row = (0..3_u64, 0..5_u64, number(), number(), number(), weight);
    prop::collection::btree_set(row.prop_map(|row| <[Word; 6]>::from(row).to_vec()), 0..most)
        .prop_map(Vec::from_iter)
        .prop_shuffle()
        .prop_map(rows)
}

const CALLS: &[&str] = &[
    "key min_weight max_weight sum_weight product_weight rank n = fold; by key; min weight; max weight; sum weight rank; \
     product weight; count n",
    "weight = fold; product weight",
    "key from to = sweep; by key; during from to",
    "key from to rank product_weight sum_weight = sweep; by key; during from to; max rank; product weight; sum weight",
    "side from to rank n = sweep; by key side; during from to; min rank; count n",
    "key from to rank weight = coalesce; by key; during from to; max rank; sum weight",
    "key side from to rank = intersect; by key; during from to",
    "key side from to rank = intersect; by key; during from to; unlike side; above rank",
    "side from to = intersect; during from to; unlike side; at_least rank weight from",
    "side from to = intersect; by weight rank; during from to; below side",
    "key side from to rank = subtract; by key; during from to",
    "key side from to rank weight = subtract; by key; during from to",
    "key side from to rank = subtract; during from to; unlike side; above weight rank",
    "key from to = subtract; by key; during from to; unlike side; at_most rank; own to",
    "key side from to rank weight = subtract; by key; during from to; unlike side; above rank; least weight",
    "side from to weight = subtract; during from to; unlike side; at_most rank; own to; least weight rank",
    "key from to rank = subtract; by key; during from to; least side",
    "key from to weight = sweep; by key; during from to; log_sum weight",
    "key side from to other_rank other_weight = overlap; by key; during from to",
    "key side from rank later = next; by key; after from; as later",
    "key side from rank later = next; after from; unlike side; above rank; as later",
    "side weight = next; by key; after weight; unlike side; at_most rank; as weight",
    "key side from n = enumerate; as n",
    "rank n = enumerate; by side weight to; as n",
    "member least = connect; between key side; as member least",
    "key a b = connect; by key; between from rank; as a b",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn kernels_follow_their_definitions(first in inputs(24), second in inputs(24)) {
        let none = rows([]);
        for (call, second) in CALLS.iter().flat_map(|call| [(call, &second), (call, &none)]) {
            let operator = operator(call).unwrap();
            let inputs = &[&first, second][..operator.inputs.len()];
            let output = operator.apply(inputs, &symbols());
            prop_assert_eq!(set(&output), set(&operator.naive(inputs, &symbols())), "{}", call);
            prop_assert!(!operator.gives_distinct_rows(!second.is_empty()) || set(&output).len() == output.len(), "{}", call);
        }
    }

    #[test]
    fn witnesses_are_input_rows_that_give_the_output_again(first in inputs(10), second in inputs(10)) {
        let symbols = symbols();
        for call in CALLS {
            let operator = operator(call).unwrap();
            let inputs = &[&first, &second][..operator.inputs.len()];
            for output in set(&operator.apply(inputs, &symbols)) {
                let witnesses = operator.witnesses(inputs, &output, &symbols);
                prop_assert!(!witnesses.is_empty(), "{}", call);
                prop_assert!(witnesses.iter().all(|(input, row)| set(inputs[*input]).contains(row)), "{}", call);
                // A number counts rows that are no witnesses, and a segment may owe its ends to them.
                if !["enumerate", "sweep"].contains(&operator.name()) && !call.contains("; least") {
                    let [own, theirs] = [0, 1].map(|id| rows(witnesses.iter().filter(|w| w.0 == id).map(|w| w.1.clone())));
                    let again = operator.naive(&[&own, &theirs][..inputs.len()], &symbols);
                    prop_assert!(set(&again).contains(&output), "{}", call);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn large_inputs_are_shared_among_threads(first in inputs(220), second in inputs(220)) {
        for call in CALLS.iter().filter(|call| call.contains("; by ")) {
            let operator = operator(call).unwrap();
            let inputs = &[&first, &second][..operator.inputs.len()];
            prop_assert_eq!(set(&operator.apply(inputs, &symbols())), set(&operator.naive(inputs, &symbols())), "{}", call);
        }
    }
}

fn interval(side: Word, from: Word, to: Word, rank: Word) -> Vec<Word> {
    vec![0, side, from, to, rank, from_float(0.5)]
}

#[test]
fn a_sweep_gives_maximal_segments() {
    let input = rows([
        interval(0, 0, 6, 1),
        interval(0, 2, 4, 3),
        interval(0, 6, 8, 1),
        interval(0, 9, 9, 7),
    ]);
    let output = operator("from to rank = sweep; during from to; max rank")
        .unwrap()
        .apply(&[&input], &symbols());
    assert_eq!(set(&output), BTreeSet::from([vec![0, 2, 1], vec![2, 4, 3], vec![4, 8, 1]]));
}

#[test]
fn a_log_sum_adds_terms_that_no_float_could_hold() {
    let input = rows([0, 1, 2].map(|side| vec![0, side, 0, 1, 0, from_float(5000.0)]));
    let output = operator("weight = fold; log_sum weight").unwrap().apply(&[&input], &symbols());
    assert!((crate::value::to_float(output.row(0)[0]) - 5000.0 - 3_f64.ln()).abs() < 1e-9);
}

#[test]
fn a_subtraction_names_what_stood_in_the_way() {
    let (own, rival, ally) = (interval(0, 0, 5, 1), interval(1, 0, 9, 2), interval(0, 0, 9, 2));
    let subtract =
        operator("side from to = subtract; during from to; unlike side; above rank").unwrap();
    let inputs = [&rows([own.clone()]), &rows([rival.clone(), ally])];
    assert!(subtract.apply(&inputs, &symbols()).is_empty());
    let obstacles = subtract.obstacles(&inputs, &[Some(0), None, None], &symbols());
    assert_eq!(obstacles, [super::Obstacle { row: own, blockers: vec![rival] }]);
}

/// These have billions of overlapping pairs, so a kernel that visited them would never finish.
#[test]
fn rows_that_do_not_change_are_not_visited() {
    const N: Word = 40_000;
    let long = rows((0..N).map(|i| interval(0, 0, 2 * N + i, i)));
    let flickering_allies = rows(
        (0..N).map(|i| interval(0, 2 * i, 2 * i + 1, N)).chain([interval(1, 3 * N, 4 * N, N)]),
    );
    let inputs = [&long, &flickering_allies];
    let intersect =
        operator("from to = intersect; during from to; unlike side; above rank").unwrap();
    assert!(intersect.apply(&inputs, &symbols()).is_empty());
    let next = operator("later = next; after from; unlike side; above rank; as later").unwrap();
    assert_eq!(set(&next.apply(&inputs, &symbols())), BTreeSet::from([vec![3 * N]]));
}

#[test]
fn only_the_least_of_many_interrupted_rows_is_followed() {
    const N: Word = 40_000;
    let long = rows((0..N).map(|i| interval(0, 0, 2 * N, i)));
    let flickering = rows((0..N).map(|i| interval(1, 2 * i, 2 * i + 1, N / 2)));
    let call = "from to rank = subtract; during from to; unlike side; above rank; least rank";
    let output = operator(call).unwrap().apply(&[&long, &flickering], &symbols());
    let turns = (0..2 * N).map(|at| vec![at, at + 1, if at % 2 == 0 { N / 2 } else { 0 }]);
    assert_eq!(set(&output), turns.collect());
}

#[test]
fn an_output_of_billions_of_rows_stops_at_the_limit() {
    const N: Word = 40_000;
    let long = rows((0..N).map(|i| interval(0, 0, 2 * N, i)));
    let flickering = rows((0..N).map(|i| interval(1, 2 * i, 2 * i + 1, 0)));
    let subtract = operator("from to rank = subtract; during from to").unwrap();
    let allow = |bytes| if bytes < 1 << 20 { Ok(()) } else { Err("too large") };
    assert_eq!(subtract.apply_within(&[&long, &flickering], &symbols(), allow), Err("too large"));
}

#[test]
fn misuses_are_explained() {
    for (call, expected) in [
        ("key = swep", "there is no operator `swep`: did you mean `sweep`?"),
        ("key = sweep; by key", "`sweep` needs the role `during`: add `during: [COLUMN, COLUMN]`"),
        ("key = sweep; during from", "`during` takes 2 columns, but is given 1"),
        ("key = sweep; during key side", "`during` needs numbers or times, not symbols"),
        ("key = fold; by kye", "`input` has no column `kye`: did you mean `key`?"),
        ("key = fold; by key; max side", "`max` needs numbers, but `side` is a symbol"),
        (
            "key = fold; by key; by side",
            "`by` is given twice: list the columns together: `by: [a, b]`",
        ),
        (
            "n = enumerate; as n; max rank",
            "`enumerate` has no role `max`: its roles are `by`, `as`",
        ),
        (
            "side = fold; by key; count n",
            "`output` has a column `side`, which `fold` does not give: it gives `key`, `n`",
        ),
        (
            "weight = fold; count weight",
            "`weight` is a float in `output`, but `fold` gives a number",
        ),
        (
            "to = subtract; during from to; above rank; own weight",
            "`weight` is a float in `input`, but `rank` is a number in `input`",
        ),
    ] {
        let shown = |misuse: Misuse| {
            [misuse.message].into_iter().chain(misuse.hint).collect::<Vec<_>>().join(": ")
        };
        assert_eq!(
            operator(call).unwrap_err().into_iter().map(shown).collect::<Vec<_>>(),
            [expected]
        );
    }
}
