//! Records and algebraic data types: their values, their files and their proofs.

use std::sync::Arc;

use super::{answers, program, run};
use crate::engine::{Database, Options};
use crate::explain::{Explainer, PlainWording};
use crate::facts;
use crate::symbols::Symbols;

const LISTS: &str = r#"
.type List = [head: symbol, tail: List]
.decl edge(a: symbol, b: symbol)
edge("a", "b"). edge("b", "c").
.decl route(to: symbol, back: List)
route("a", nil).
route(b, [a, rest]) :- route(a, rest), edge(a, b)."#;

const SUMS: &str = r#"
.type Sum = Zero {} | Number { n: float } | Add { left: Sum, right: Sum }
.decl part(e: Sum)
part($Add($Number(1.5), $Add($Zero, $Number(2)))).
part(l), part(r) :- part($Add(l, r)).
.decl value(e: Sum, n: float)
value($Zero(), 0).
value(e, n) :- part(e), e = $Number(n).
value($Add(l, r), a + b) :- part($Add(l, r)), value(l, a), value(r, b)."#;

#[test]
fn a_record_is_built_and_taken_apart_by_the_same_expression() {
    for (text, question, expected) in [
        (LISTS, "route(to, back)", r#"a nil; b ["a", nil]; c ["b", ["a", nil]]"#),
        (LISTS, "route(to, [_, [x, nil]])", "c a"),
        (LISTS, "route(to, back), back != nil, !route(_, [to, back])", r#"c ["b", ["a", nil]]"#),
        (LISTS, "edge(a, _), n = count : { route(_, [a, _]) }", "a 1; b 1"),
        (LISTS, "[x, y] = [1, 2.5]", "1 2.5"),
        (SUMS, "value($Add($Number(_), _), n)", "3.5"),
        (SUMS, "part(e), value(e, 2)", "$Add($Zero, $Number(2)); $Number(2)"),
    ] {
        assert_eq!(answers(program(text), question), expected, "{question}");
    }
}

#[test]
fn a_component_has_its_own_branches() {
    let text =
        ".comp C<T> { .type Maybe = None {} | Some { x: T }\n.decl m(x: Maybe)\nm($Some(1)). }
        .init a = C<number>\n.init b = C<float>";
    assert_eq!(answers(program(text), "a.m(x), b.m($b.Some(y))"), "$a.Some(1) 1.0");
}

#[test]
fn a_long_list_takes_linear_room_and_no_stack() {
    let program = program(
        ".type L = [n: number, rest: L]\n.decl l(n: number, list: L)
         l(0, nil). l(n + 1, [n, rest]) :- l(n, rest), n < 10000.",
    );
    let database = run(&program);
    assert!(database.symbols().bytes() < 10_000 * 300);
    let list = database.lookup(0, &[Some(10_000), None]).row(0)[1];
    let (text, column) = (database.symbols().text(list), &program.relations[0].columns[1]);
    assert!(text.starts_with("[9999, [9998, "));
    assert_eq!(column.record.as_ref().unwrap().read(text, database.symbols()), Some(list));
}

#[test]
fn fact_files_hold_records_and_read_back() {
    let through = |options: &str, text: &str| {
        let program = program(&format!(
            ".type P = [name: symbol, next: P]\n.type T = A {{}} | AB {{ n: number }}
             .decl r(p: P, t: T)\n.input r({options})"
        ));
        let (relation, symbols) = (&program.relations[0], Arc::new(Symbols::default()));
        let (format, mut database) =
            (&relation.inputs[0], Database::with_symbols(&program, symbols));
        facts::read(
            text.as_bytes(),
            "r",
            format,
            (&program, 0),
            &mut database,
            &Options::default(),
        )
        .map_err(|error| error.to_string())?;
        crate::engine::evaluate(&program, &mut database, &Options::default()).unwrap();
        let mut out = Vec::new();
        facts::write(&mut out, format, relation, &database.sorted_rows(0), database.symbols())
            .unwrap();
        Ok::<_, String>(String::from_utf8(out).unwrap())
    };
    for (options, text) in [
        ("", "[f(x), [\"a, b]\", nil]]\t$AB(-1)\nnil\t$A\n"),
        ("delimiter=\",\"", "[nil, [\"(\", nil]],$AB(2)\nnil,$A\n"),
        ("rfc4180=true", "\"[\"\"a\"\", nil]\",\"$A\"\n"),
    ] {
        assert_eq!(through(options, text).unwrap(), text);
    }
    assert_eq!(
        through("", "nil\t$A\n[a]\t$A\n").unwrap_err(),
        "r:2:1: `p` must be a `P`, but is \"[a]\""
    );
}

#[test]
fn a_proof_shows_records_and_none_of_their_packing() {
    let explain = |question: &str, holds: bool| {
        let mut program = program(LISTS);
        let relation = program.add_query("q", question).unwrap();
        let pattern = crate::compile::Pattern { relation, columns: Vec::new() };
        let database = run(&program);
        let explainer = Explainer::new(&program, &database, &[], &PlainWording);
        if holds { explainer.why(&pattern) } else { explainer.why_not(&pattern) }.to_string()
    };
    let proof = "\
route(\"b\", [\"a\", nil])  [t.dl:7]
├─ route(\"a\", nil)  [t.dl:6]
└─ edge(\"a\", \"b\")  [t.dl:4]";
    assert_eq!(explain(r#"route("b", ["a", _])"#, true).trim_end(), proof);
    let missing = explain(r#"route("c", ["a", nil])"#, false);
    assert!(missing.contains(r#"✗ edge("a", "c")"#), "{missing}");
}
