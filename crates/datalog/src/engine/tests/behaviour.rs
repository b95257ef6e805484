//! Limits, options, questions, and the cases that generated programs seldom or never reach.

use std::time::Duration;

use super::*;
use crate::engine::Limit;

const NUMBERS: &str = ".decl n(x: number) n(x) :- x = range(0, 20000).\n";

fn run(text: &str, options: &Options) -> (Program, Database, crate::engine::Profile) {
    let program = program(text);
    let mut database = Database::new(&program);
    let profile = evaluate(&program, &mut database, options).unwrap();
    (program, database, profile)
}

#[track_caller]
fn check_stops(text: &str, options: &Options, limit: Limit) {
    let program = program(text);
    let error = evaluate(&program, &mut Database::new(&program), options).unwrap_err();
    assert_eq!((error.limit, &error.relation[..]), (limit, "r"), "{text}");
}

#[test]
fn whatever_grows_without_end_reaches_the_memory_limit() {
    let options = Options { memory_limit: Some(2 << 20), ..Options::default() };
    for rules in [
        ".decl r(x: number) r(0). r(x + 1) :- r(x).",
        ".decl r(x: number, y: number) r(x, 0) :- n(x). r(x, y + 1) :- r(x, y).",
        ".decl r(x: number, y: number, z: number) r(x, y, z) :- n(x), n(y), n(z).",
        ".decl r(x: number) r(x) :- x = range(0, 9223372036854775807).",
        ".decl r(s: symbol) r(\"a\"). r(cat(s, s)) :- r(s).",
        ".decl r(x: number, y: number) eqrel r(0, x) :- n(x).",
        ".decl r(s: float) r(s) :- s = sum to_float(x + y) : { n(x), n(y) }.",
    ] {
        check_stops(&format!("{NUMBERS}{rules}"), &options, Limit::Memory(2 << 20));
    }
}

#[test]
fn whatever_runs_without_end_reaches_the_timeout() {
    let timeout = Duration::from_millis(100);
    let options = Options { timeout: Some(timeout), ..Options::default() };
    for rules in [
        ".decl r(x: number) r(0). r(x + 1) :- r(x).",
        ".decl r(x: number) r(x) :- x = range(0, 9223372036854775807), x < 0.",
        ".decl r(c: number) r(c) :- c = count : { x = range(0, 9223372036854775807), x >= 0 }.",
    ] {
        check_stops(rules, &options, Limit::Time(timeout));
    }
}

/// Each of these would take 400 million steps if it visited every pair.
#[test]
fn aggregates_and_inequalities_use_order_and_groups() {
    let rules = "
        .decl below, total, next, peak, other, odd, near(x: number, y: number)
        .decl wave(x: number, y: number) wave(x, x % 1000) :- n(x).
        below(x, c) :- n(x), c = count : { n(y), y < x }.
        total(x, s) :- n(x), s = sum y : { n(y), y <= x }.
        next(x, m) :- n(x), m = min y : { n(y), y > x }.
        peak(x, m) :- n(x), m = max h : { wave(y, h), x - 5000 < y, y < x }.
        other(x, m) :- n(x), m = min y : { wave(y, h), y > x, h != 0 }.
        odd(x, c) :- n(x), p = x % 2, c = count : { n(y), y % 2 = p }.
        near(x, y) :- n(x), n(y), x < y, y < x + 2.";
    let (program, database, _) = run(&format!("{NUMBERS}{rules}"), &Options::default());
    let answers = ["below", "total", "next", "peak", "other", "odd", "near"].map(|name| {
        let found = database.lookup(program.relation_named(name).unwrap(), &[Some(9999), None]);
        found.words().to_vec()
    });
    assert_eq!(answers, [9999, 49_995_000, 10_000, 999, 10_001, 10_000, 10_000].map(|y| [9999, y]));
}

#[test]
fn subsumption_ends_a_recursion_that_would_not_end() {
    let program = program(
        ".decl road(from: number, to: number, length: number)
         road(x, (x * 7 + step) % 31, 1 + (x * step) % 9) :- x = range(0, 31), step = range(1, 4).
         .decl best(town: number, distance: number)
         best(0, 0).
         best(to, distance + length) :- best(from, distance), road(from, to, length).
         best(town, far) <= best(town, near) :- near <= far.",
    );
    let best = program.relation_named("best").unwrap();
    let symbols = crate::symbols::Symbols::seeded(&program.symbols);
    let expected = tuples(&crate::naive::evaluate(&program, Vec::new(), &symbols)[best]);
    assert_eq!(expected.len(), 31);
    in_every_setting(
        &program,
        || Database::new(&program),
        |database| assert_eq!(tuples(&database.rows(best)), expected),
    );
}

#[test]
fn only_what_is_wanted_is_derived_and_kept() {
    let text = ".decl a, b, endless(x: number) a(1). b(x + 1) :- a(x). endless(0). endless(x + 1) :- endless(x).";
    let id = |name| program(text).relation_named(name).unwrap();
    let (_, database, _) =
        run(text, &Options { wanted: Some(vec![id("b")]), ..Options::default() });
    assert_eq!(["a", "b", "endless"].map(|name| database.len(id(name))), [0, 1, 0]);
    assert!(database.contains(id("b"), &[2]) && !database.contains(id("b"), &[1]));
}

#[test]
fn the_profile_counts_each_rules_tuples() {
    let text =
        ".decl n, r(x: number) n(x) :- x = range(0, 6). r(x % 2) :- n(x). r(x) :- n(x), x > 9.";
    let (_, _, profile) = run(text, &Options { profile: true, ..Options::default() });
    let counts: Vec<_> = profile.rules.iter().map(|rule| (rule.tuples, rule.added)).collect();
    assert_eq!(counts, [(6, 6), (6, 2), (0, 0)]);
}

#[test]
fn rows_sort_by_value_and_symbols_by_text() {
    let text = r#".decl r(s: symbol, x: number) r("same start b", 1). r("same start a", 1). r("same start a", -1)."#;
    let (_, database, _) = run(text, &Options::default());
    let sorted = database.sorted_rows(0);
    let sorted: Vec<_> =
        sorted.iter().map(|row| (database.symbols().text(row[0]), row[1] as i64)).collect();
    assert_eq!(sorted, [("same start a", -1), ("same start a", 1), ("same start b", 1)]);
}
