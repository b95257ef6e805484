//! What each construct means.

use super::{answers, program};

const FACTS: &str = r#"
    .decl n(x: number)
    n(1). n(2). n(3).
    .decl sale(item: symbol, day: number, price: number)
    sale("tea", 1, 4). sale("tea", 2, 4). sale("jam", 2, 7). sale("egg", 3, 7).
    .decl item(name: symbol)
    item("tea"). item("jam"). item("fig").
"#;

fn check(cases: &[(&str, &str)]) {
    let program = program(FACTS);
    for (question, expected) in cases {
        assert_eq!(answers(program.clone(), question), *expected, "{question}");
    }
}

#[test]
fn text_converts_from_every_base_that_a_numeral_has() {
    let question = r#"a = to_number("0x1F"), b = to_number("-0b101"), c = to_unsigned("0xff")"#;
    assert_eq!(super::answers(super::program(""), question), "31 -5 255u");
}

#[test]
fn operators_bind_as_in_souffle() {
    check(&[
        ("x = 1 + 2 * 3 - 4 / 2", "5"),
        ("x = 2 ^ 2 ^ 3, y = -2 ^ 2, z = 2 ^ -1", "256 -4 0"),
        ("x = 1 bor 2 band 6 bshl 1, y = bnot 0, z = -8 bshru 62", "1 -1 3"),
        ("x = 1 lor 0 land 0, y = lnot 5, z = 3 lxor 0", "1 0 1"),
        ("n(x), (x + 1) * 2 = 6", "2"),
        ("x = -7 / 2, y = -7 % 2", "-3 -1"),
    ]);
}

#[test]
fn a_numeral_takes_the_type_of_its_place() {
    check(&[
        ("x = 1 / 2, y = 1 / 2.0, z = 0u - 1", "0 0.5 18446744073709551615u"),
        ("x = -9223372036854775808, x = open_start()", "-9223372036854775808"),
        ("x = 0xff + 0b11 + 1_000, y = 2.5e-1", "1258 0.25"),
        ("x = 1h30m / 1m, y = 1.5d / 1h, z = 2w / 1d", "90 36 14"),
    ]);
}

#[test]
fn a_premise_without_a_value_is_false() {
    check(&[
        ("n(x), y = 6 / (x - 2)", "1 -6; 3 6"),
        ("n(x), !(6 / (x - 2) = 6)", "1"),
        ("item(s), x = to_number(s)", ""),
        ("total = sum 6 / (x - 2) : n(x)", "0"),
        (r#"item(s), (match("(", s) ; !match("(", s))"#, ""),
    ]);
}

#[test]
fn text_is_counted_in_characters() {
    check(&[
        (r#"x = strlen("né"), y = substr("néon", 1, 2), z = substr("ab", 5, 1) + "!""#, "2 éo !"),
        (r#"item(s), match("t.a|j", s)"#, "tea"),
        (r#"item(s), !contains("a", s), s < "g""#, "fig"),
        (r#"x = cat(upper("a"), to_string(1.5), "\"\\")"#, "A1.500000\"\\"),
    ]);
}

#[test]
fn disjunctions_and_negations_multiply_out() {
    check(&[
        ("n(x), !(x = 1 ; x = 3)", "2"),
        ("n(x), !(x > 1, !sale(_, x, 4))", "1; 2"),
        ("n(x), (false ; x = 3, true)", "3"),
    ]);
}

#[test]
fn ranges_stop_short_of_their_end() {
    check(&[
        ("x = range(3, 0)", "1; 2; 3"),
        ("x = range(0, 1, 0.5)", "0.0; 0.5"),
        ("x = range(3, 0, 1)", ""),
        ("x = range(1, 9, 0)", "1"),
        ("x = range(9223372036854775805, open_end(), 5)", "9223372036854775805"),
        ("n(x), x = 2 * range(0, 5)", "2"),
    ]);
}

#[test]
fn aggregates_group_by_what_is_bound_outside() {
    check(&[
        ("item(i), c = count : sale(i, _, _)", "fig 0; jam 1; tea 2"),
        ("item(i), m = max p : sale(i, _, p)", "jam 7; tea 4"),
        ("s = sum p : sale(_, _, p), m = mean p : sale(_, _, p)", "22 5.5"),
        ("m = max c : { item(i), c = count : sale(i, _, _) }", "2"),
        ("n(x), s = sum x : n(x)", "1 6; 2 6; 3 6"),
        ("n(k), k < 3, s = sum x * k : n(x)", "1 6; 2 12"),
        ("m = min (x + 1) * 2 : n(x), k = min(m, 3)", "4 3"),
        ("count = 1, sum = count + 1, max = sum - 1", "1 2 1"),
    ]);
}

#[test]
fn a_join_in_an_aggregate_counts_its_named_variables() {
    check(&[
        ("s = sum p : { item(i), sale(i, _, p) }", "11"),
        ("s = sum p : { item(i), sale(i, _day, p) }", "15"),
    ]);
}

#[test]
fn witnesses_are_the_matches_that_attain_the_result() {
    check(&[
        (r#"m = max p : sale(i, _, p), i != """#, "7 egg; 7 jam"),
        ("n(d), _ = min p : sale(i, d, p), j = i", "1 tea tea; 2 tea tea; 3 egg egg"),
    ]);
}

#[test]
fn equivalence_and_subsumption() {
    let text = "
        .decl same(a: number, b: number) eqrel
        same(1, 2). same(3, 2). same(7, 7).
        .decl road(a: number, b: number, length: number)
        road(0, 1, 5). road(0, 2, 1). road(2, 1, 1). road(1, 0, 1).
        .decl far(to: number, length: number) btree_delete
        far(0, 0).
        far(b, d + l) :- far(a, d), road(a, b, l).
        .plan 0: (2, 1)
        far(x, long) <= far(x, short) :- short < long.";
    assert_eq!(answers(program(text), "same(3, x) ; same(x, 7)"), "1; 2; 3; 7");
    assert_eq!(answers(program(text), "far(x, d)"), "0 0; 1 2; 2 1");
}

#[test]
fn types_may_be_used_above_their_declaration() {
    let text = r#"
        .decl pet, tame(p: Pet)
        .decl cat_(c: Cat)
        .type Pet = Cat | Dog
        .type Cat <: symbol
        .type Dog <: symbol
        cat_("tom").
        pet(c), tame(c) :- cat_(c)."#;
    assert_eq!(answers(program(text), "pet(x), tame(x), cat_(as(x, Cat))"), "tom");
}

#[test]
fn each_instance_of_a_component_has_its_own_relations() {
    let text = r#"
        .comp Graph<Node> {
            .decl edge, reach(a: Node, b: Node) overridable
            reach(a, b) :- edge(a, b).
            size(n) :- n = count : edge(_, _).
        }
        .comp Reversed<Node> : Graph<Node> {
            .override reach
            reach(b, a) :- edge(a, b).
        }
        .comp Holder<Kind> { .init inner = Kind<symbol>  inner.edge("a", "b"). inner.edge("b", "c"). }
        .decl size(n: number)
        .init plain = Graph<number>
        .init held = Holder<Reversed>
        plain.edge(1, 2)."#;
    assert_eq!(answers(program(text), "plain.reach"), "1 2");
    assert_eq!(answers(program(text), "held.inner.reach"), "b a; c b");
    assert_eq!(answers(program(text), "size"), "1; 2");
}
