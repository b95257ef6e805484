//! Each diagnostic: its code, what it underlines, and what it advises.

use crate::compile::{Compiler, compile};
use crate::diagnostic::Diagnostics;
use crate::limits;
use crate::lint::{Vocabulary, lint};

const LIBRARY: &str = "
.decl holds(subject: symbol, predicate: symbol, object: symbol)
.decl edge(a: symbol, b: symbol)
.decl one(x: symbol)
.decl size(x: symbol, n: number)";

/// A line for each diagnostic: `code «underlined» message | hint`.
fn diagnosed(text: &str, warnings: bool) -> Vec<String> {
    let mut checked = Compiler::new().library("lib.dl", LIBRARY).file("t.dl", text).check();
    let vocabulary = Vocabulary {
        known: ["works_at", "takes"].map(String::from).into(),
        sensitive: ["takes".to_owned()].into(),
        ..Vocabulary::default()
    };
    checked.diagnostics.extend(lint(&checked.program, &vocabulary, warnings));
    checked.diagnostics.retain(|one| warnings || one.is_error());
    let all = Diagnostics::new(checked.diagnostics, checked.program.files.clone());
    let line = |one: &crate::diagnostic::Diagnostic| {
        let (text, hint) =
            (checked.program.text(one.span), one.hint.as_deref().unwrap_or_default());
        format!("{} «{text}» {} | {hint}", one.code.text(), one.message)
    };
    all.list.iter().map(line).collect()
}

/// Each text gets exactly one diagnostic, which starts as given and has the words given.
fn check(warnings: bool, cases: &[(&str, &str, &str)]) {
    for (text, start, words) in cases {
        let found = diagnosed(text, warnings);
        let fits = matches!(&found[..], [only] if only.starts_with(start) && only.contains(words));
        assert!(fits, "{text}\ngave {found:#?}");
    }
}

#[test]
fn a_numeral_beside_a_time_needs_a_unit() {
    let rule = |test| format!(".decl at(t: Time)\n.input at\none(\"a\") :- at(s), at(t), {test}.");
    for test in ["t - s > 30", "s < t - 30", "30 < t, s < t"] {
        check(true, &[(&rule(test), "W09 «30»", "`30d`")]);
    }
    for test in ["t - s > 30d", "t - s > 0", "s = t + 1", "(t - s) / 1d > 30"] {
        assert_eq!(diagnosed(&rule(test), true), [""; 0], "{test}");
    }
}

#[test]
fn records_are_typed() {
    let types = ".type P = [a: number, b: symbol]\n.type Q = [a: number, b: symbol]
        .type T = A {} | B { p: P }\n.decl p(x: P)\n.decl q(x: Q)\n.decl t(x: T)\n";
    for (text, start, words) in [
        ("p([1]).", "E09 «[1]»", "`P` has 2 fields"),
        ("t($B([1, 2])).", "E10 «2»", "field `b` of `P` is a symbol"),
        ("q(x) :- p(x).", "E10 «x»", "is a `P`"),
        ("one(x) :- p(x).", "E10 «x»", "is a `P`"),
        ("p(\"nil\").", "E10", "is a `P`"),
        ("t(nil).", "E10 «nil»", "`$Branch(…)`"),
        ("t($Bee).", "E06 «$Bee»", "no type has a branch"),
        ("p([1, _]).", "E11 «_»", "a record that is matched"),
        (".type U = P | Q", "E10 «P»", "no subtype or union"),
        (".type U = A {}", "E08 «A»", "declared twice"),
    ] {
        check(false, &[(&format!("{types}{text}"), start, words)]);
    }
}

#[test]
fn a_mistake_in_naming_columns_is_pointed_at() {
    check(
        false,
        &[
            ("one(x) :- holds(objekt: x).", "E17 «objekt»", "did you mean `object`?"),
            ("one(x) :- edge(x, a: x).", "E17 «a»", "given twice"),
            ("one(x) :- edge(a: x, b).", "E01 «b»", "`b:` is short for `b: b`"),
            ("edge(a: x) :- one(x).", "E11 «edge(a: x)»", "leaves out `b`"),
            ("size(x, strlen(of: x)) :- one(x).", "E17 «of»", "no names"),
            ("one(x) :- edge(x, _, _, b: x).", "E09", "has 2 columns"),
        ],
    );
}

#[test]
fn habits_from_other_languages_get_a_translation() {
    check(
        false,
        &[
            ("one(x) :- edge(x, y), y == x.", "E01 «==»", "written `=`"),
            ("one(x) :- edge(x, _) AND one(x).", "E01 «AND»", "joined by `,`"),
            ("one(x) :- edge(x, _), not one(x).", "E01 «not»", "written `!`"),
            ("one('a').", "E01 «'»", "double quotes"),
            ("one(x) :- edge(x, *).", "E01 «*»", "written `_`"),
            ("-- a comment\none(\"a\").", "E01 «-»", "`//`"),
            ("one(x) :- size(x, n), n > 2024-03-01.", "E13 «2024-03-01»", "in quotes"),
            ("one(x) :- size(x, n), n > 3days.", "E13 «3days»", "`30d`"),
            (".decl p(x: string)\np(\"a\").", "E06 «string»", "`symbol`"),
            ("size(x, count(y)) :- edge(x, y).", "E07 «count»", "count : {"),
            ("size(x, n) :- n = count : edge(x, _).", "E11 «x»", "to group by `x`"),
            ("one(ana).", "E11 «ana»", "\"ana\""),
        ],
    );
}

#[test]
fn syntax_errors_point_at_their_cause() {
    check(
        false,
        &[
            ("one(x) :- edge(x, _)\none(\"a\").", "E01 «»", "full stop"),
            ("one(\"a).\none(\"b\").", "E01 «\"a).»", "closing"),
            ("/* one", "E01 «/*»", "closing"),
            (".dcl p(x: symbol)\np(\"a\").", "E01 «.dcl»", "`decl`"),
            (".decl p(x symbol)\np(\"a\").", "E01 «symbol»", "`x: symbol`"),
            (".output one(file=\"a\")", "E14 «file»", "filename"),
        ],
    );
}

#[test]
fn what_is_unsupported_is_refused_by_name() {
    check(
        false,
        &[
            ("@[note = \"x\"]\n.decl p(x: number)", "E02 «@»", "annotations"),
            ("size(\"a\", __LINE__).", "E02 «__LINE__»", "macros such as `__LINE__`"),
            (".decl p(x: number) choice-domain x", "E02 «choice»", "choice"),
            ("#define N 3", "E02 «#define»", "macros"),
            ("size(\"a\", autoinc()).", "E02 «autoinc»", "counters"),
            (".input one(IO=sqlite)", "E02 «sqlite»", "sqlite"),
            ("size(\"a\", count : { one(_) ; edge(_, _) }).", "E02 «count", "disjunctions"),
            (".include \"a.dl\"\nmissing(1).", "E04 «\"a.dl\"»", "a.dl"),
        ],
    );
}

#[test]
fn mistakes_of_meaning_are_reported_once() {
    check(
        false,
        &[
            ("one(a) :- edeg(a, b), b != a.", "E05 «edeg»", "did you mean `edge`?"),
            ("one(a) :- edge(a).", "E09 «edge(a)»", "edge(a: symbol, b: symbol)"),
            ("one(a) :- edge(a, _), (a = 7, true ; a = \"b\").", "E10 «7»", "quotes"),
            ("size(a, a) :- one(a).", "E10 «a»", "column `n` of `size` is a number"),
            ("size(a, n * 1.5) :- size(a, n).", "E10 «1.5»", "`n` is a number"),
            ("one(nmae) :- edge(name, _).", "E11 «nmae»", "did you mean `name`?"),
            ("one(a) :- edge(a, _), !edge(a, b).", "E11 «b»", "`_`"),
            ("size(\"a\", y) :- y = x + 1.", "E11 «x»", ""),
            ("edge(a, _) :- one(a).", "E11 «_»", ""),
            ("size(\"a\", 1 / 0).", "E13 «1 / 0»", "no value"),
            (".decl p()\n.decl p()", "E08 «p»", ""),
            (".comp Graph {}\n.init g = Grpah\ng.edge(1).", "E16 «Grpah»", "did you mean `Graph`?"),
            (".comp A { .init a = A .init b = A }\n.init a = A", "E16 «A»", "itself"),
            (".type A = B\n.type B = A", "E06 «A»", "defined by itself"),
            (".type A = number | symbol", "E10 «symbol»", "union"),
            (".decl t(a: Time)\n.decl d(a: Duration)\nd(x) :- t(x).", "E10 «x»", "as(x, Duration)"),
        ],
    );
}

#[test]
fn a_cycle_is_shown_as_a_path() {
    let cycle = ".decl a, b, c()\na() :- !b().\nb() :- c().\nc() :- a().";
    check(
        false,
        &[
            (cycle, "E12 «!b()»", "a → !b → c → a"),
            ("size(x, n) :- one(x), n = count : size(_, _).", "E12 «size(_, _)»", "aggregate"),
        ],
    );
}

#[test]
fn warnings() {
    let p = |rest: &str| format!(".decl p(x: symbol)\n{rest}");
    check(
        true,
        &[
            (&p("p(x) :- edge(x, other)."), "W04 «other»", "`_`"),
            (&p("p(x) :- p(x)."), "W02 «p»", "base case"),
            (&p("p(\"a\").\n.decl q()\nq().\n.output q"), "W01 «p»", ".output p"),
            (&p("p(x) :- holds(x, \"work_at\", _)."), "W05 «holds", "did you mean `works_at`?"),
            (
                &p("p(x) :- one(x).\none(x) :- holds(x, \"takes\", _).\n.output p"),
                "W03 «p»",
                "`takes`",
            ),
            (&p("p(x) :- holds(x, _, _).\n.output p"), "W03 «p»", "every predicate"),
            (&p("p(x) :- size(x, n), 3 = sum n : size(_, n)."), "W06 «n»", "local"),
            (&p("p(\"a\") :- 3 = count : { one(x), edge(x, _) }."), "W07 «edge(x, _)»", "`_id`"),
            (&p("p(x) :- one(x), match(\"a(\", x)."), "W08 «\"a(\"»", "unclosed"),
        ],
    );
    assert_eq!(diagnosed(&p("p(x) :- holds(x, \"works_at\", _y).\n.output p"), true), [""; 0]);
}

#[test]
fn every_error_comes_in_one_run_in_the_style_of_rustc() {
    let text = ".decl p(x: symbol)\np(x) :- p(x y).\np(x) :- pp(x).\n";
    let expected = "\
error[E01]: expected `,` or `)`, found `y`
 --> t.dl:2:13
  |
2 | p(x) :- p(x y).
  |             ^

error[E05]: there is no relation `pp`
 --> t.dl:3:9
  |
3 | p(x) :- pp(x).
  |         ^^
  |
  = help: did you mean `p`?";
    assert_eq!(compile("t.dl", text).unwrap_err().to_string(), expected);
}

#[test]
fn past_a_limit_comes_a_short_refusal() {
    let many = |piece: &str| piece.repeat(20_000);
    let nested = |depth| {
        (0..depth).fold("n(w)".to_owned(), |body, _| format!("n(w), _ = max 1 : {{ {body} }}"))
    };
    let types: String = (0..5000).map(|n| format!(".type T{n} <: T{}\n", n + 1)).collect();
    for body in [
        format!("x = {}1{}", many("("), many(")")),
        format!("{}n(x){}", many("("), many(")")),
        format!("x = 1{}", many(" + 1")),
        format!("x = 1{}", many(" ^ 1")),
        format!("x = {}1", many("-")),
        format!("x = {}1", many("abs(")),
        format!("{}n(x)", many("!")),
        format!("{}n(x)", many("n(x), ")),
        format!("{}n(x)", many("(n(x) ; n(x)), ")),
        format!("x = {}", many("min ")),
        format!("x = max(1{})", many(", range(0, 2)")),
        format!("n(x), {}", nested(limits::NESTING * 4)),
        format!("n(x).\n{types}.type T5000 <: number\nn(1) :- true"),
    ] {
        let errors = compile("t.dl", &format!(".decl n(x: number)\nn(x) :- {body}.")).unwrap_err();
        let report = errors.to_string();
        assert!(report.starts_with("error[E03]") && report.len() < 20_000, "{report}");
    }
}

#[test]
fn the_deepest_that_is_allowed_compiles_and_runs() {
    let chain = " + x".repeat(limits::EXPRESSION_DEPTH - 1);
    let premises = "n(x), ".repeat(limits::PREMISES - 2);
    let text = format!(".decl n, m(x: number)\nn(1).\nm(x{chain}) :- {premises}n(x).");
    assert_eq!(super::answers(super::program(&text), "m(x)"), limits::EXPRESSION_DEPTH.to_string());
}
