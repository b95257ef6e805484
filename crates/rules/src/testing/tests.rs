use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::*;

const GRAPH: &str = "\
.decl edge(from: symbol, to: symbol)
.decl path(from: symbol, to: symbol)
path(a, b) :- edge(a, b).
path(a, c) :- path(a, b), edge(b, c).
";

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

/// What the user would read, without the scratch folder's name.
pub fn shown(folder: &TempDir, text: impl ToString) -> String {
    text.to_string()
        .replace(&format!("{}{}", folder.path().display(), std::path::MAIN_SEPARATOR), "")
}

fn run(scenario: &str) -> (bool, String) {
    let folder = folder(&[("graph.dl", GRAPH), ("graph.test", scenario)]);
    match RuleTests::new(folder.path()).run() {
        Ok(report) => (report.passed, shown(&folder, report)),
        Err(error) => (false, shown(&folder, error)),
    }
}

/// This covers every rule file of the pack, so a new one needs scenarios before it can land.
#[test]
fn the_stock_pack_passes_its_scenarios_with_every_rule_firing() {
    let tests = RuleTests {
        every_rule: true,
        ..RuleTests::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rules"))
    };
    let report = tests.run().unwrap_or_else(|error| panic!("\n{error}"));
    assert!(report.passed, "\n{report}");
}

#[test]
fn a_pass_reports_the_rules_that_never_fired() {
    let (passed, text) = run("test one hop\n given edge(a, b)\n expect path\n  a, b");
    assert!(passed);
    assert_eq!(
        text,
        "never fired: graph.dl:4: path\n1 test passed, 0 failed; 1 of 2 rules fired\n"
    );
}

#[test]
fn a_failure_shows_the_difference() {
    let (passed, text) =
        run("given edge(a, b)\ntest two hops\n given edge(b, c)\n expect path(\"a\", x)\n  b\n  d");
    assert!(!passed);
    let start = "\
FAILED graph.test:2: two hops
  line 4: expect path(\"a\", x)
    missing:    path(\"a\", \"d\")
    unexpected: path(\"a\", \"c\")
";
    assert!(text.starts_with(start), "{text}");
    let (why_not, why) = text.split_once("why not:").unwrap().1.split_once("why:").unwrap();
    assert!(why_not.contains("edge(") && why.contains("graph.dl:4"), "{text}");
}

#[test]
fn patterns_filter_join_and_deny() {
    let scenario = "test patterns\n given edge(a, b)\n given edge(b, a)\n given edge(b, c)
 expect path(x, x)\n  a\n  b\n expect path(\"a\", \"c\")\n expect no path(\"c\", _)\n expect path(\"c\", x)";
    assert!(run(scenario).0);
    assert!(!run("test absent\n expect path(_, _)").0);
    assert!(!run("test present\n given edge(a, b)\n expect no path").0);
}

#[test]
fn columns_may_be_named_and_rows_follow_the_order_written() {
    let (passed, text) = run(r#"rules
 .type P = [n: number, s: symbol]
 .decl trip(who: symbol, start: Time, place: symbol, party: P)
test named
 given trip(ada, place: http://a, party: [1, "u, v"], start: 2020-01-01T08:00)
 given trip(bo, 2021, "bo", [2, "w"])
 expect trip(place:, who: name)
  "http://a", ada
  bo, bo
 expect trip("ada", start:)
  2020-01-01T08:00
 expect trip(place: x, who: x)
  bo
 expect trip(party: [2, "w"], who:"bo")
 expect no trip(place: "ada")"#);
    assert!(passed, "{text}");
    for (line, message) in [
        ("expect path(form: x)", "`path(from, to)` has no column `form`; did you mean `from`?"),
        ("expect path(x, from: y)", "column `from` is given twice"),
        ("expect path(to: x, y)", "`y` follows a named column"),
        ("expect path(x, y, z)", "has 2 columns, not 3"),
        ("given path(to: b)", "this lacks `from`"),
    ] {
        let (_, text) = run(&format!("test t\n {line}\n expect no path"));
        assert!(text.contains(message), "{text}");
    }
}

#[test]
fn every_mistake_in_a_file_is_named() {
    let (_, text) = run(
        "expect path\ntest t\n given egde(a, b)\n givn edge(a, b)\n given edge(a)\n at 2021-02-30
 claim ada lives in Bath\n predicate p {cardinalty: one}\n expect path\n  a\n never path",
    );
    let messages: Vec<_> = text.lines().step_by(2).collect();
    assert_eq!(
        messages[..3],
        [
            "graph.test:1: `expect` belongs in a test, under a line `test NAME`",
            "graph.test:3: there is no relation `egde`; did you mean `edge`?",
            "graph.test:4: there is no keyword `givn`; did you mean `given`?",
        ]
    );
    let lines: Vec<_> = messages.iter().map(|message| message.split(':').nth(1).unwrap()).collect();
    assert_eq!(lines, ["1", "3", "4", "5", "6", "7", "8", "10", "11"]);
    assert!(run("test idle\n given edge(a, b)").1.contains("has no `expect`"));
}

#[test]
fn no_tests_is_a_failure() {
    assert!(!RuleTests::new(folder(&[]).path()).run().unwrap().passed);
    let folder = folder(&[
        ("graph.dl", GRAPH),
        ("graph.test", "test Empty\n expect no path\ntest wrong\n expect path(_, _)"),
    ]);
    let filtered = |filter: &str| {
        RuleTests { filter: Some(filter.to_owned()), ..RuleTests::new(folder.path()) }
            .run()
            .unwrap()
    };
    assert!(filtered("empty").passed);
    assert!(!filtered("no such name").passed);
}

#[test]
fn rewriting_keeps_everything_but_the_rows() {
    let before = "test t\r\n  given edge(a, b)\r\n  expect path // all\r\n    x, y // old\r\n\r\n  expect path(\"b\", _)\r\n// end\r\n";
    let folder = folder(&[("graph.dl", GRAPH), ("graph.test", before)]);
    let report = RuleTests { rewrite: true, ..RuleTests::new(folder.path().join("graph.dl")) }
        .run()
        .unwrap();
    assert_eq!(report.tests[0].rewritten, 2);
    assert_eq!(
        fs::read_to_string(folder.path().join("graph.test")).unwrap(),
        "test t\r\n  given edge(a, b)\r\n  expect path // all\r\n      // old\r\n      \"a\", \"b\"\r\n\r\n  expect no path(\"b\", _)\r\n// end\r\n"
    );
    assert!(RuleTests::new(folder.path()).run().unwrap().passed);
}

#[test]
fn rules_written_in_a_scenario_keep_their_lines() {
    let (_, text) = run(
        "zone Europe/Oslo\nrules\n  .decl loop(at: symbol)\n  loop(x) :- paht(x, x).\ntest t\n expect no loop",
    );
    assert!(text.contains("graph.test:4:14"), "{text}");
}

#[test]
fn then_remembers_a_relation_for_comparison() {
    let scenario = "rules\n .decl before_path(from: symbol, to: symbol)
test t\n given edge(a, b)\n then\n forget edge\n given edge(c, d)\n expect before_path\n  a, b\n expect path\n  c, d";
    assert!(run(scenario).0);
}

#[test]
fn a_misspelt_predicate_gets_a_warning_wherever_it_is() {
    let (_, text) = run("rules\n .decl home(who: symbol)\n home(x) :- holds(x, \"live_in\", _).
test t\n claim ada work_at Acme\n expect no holds(_, \"lives_inn\", _)\n claim ada juggles clubs\n expect no home");
    let warnings: Vec<_> =
        text.lines().filter_map(|line| line.strip_prefix("warning: graph.test:")).collect();
    assert_eq!(warnings.iter().map(|it| &it[..1]).collect::<Vec<_>>(), ["5", "6", "3"], "{text}");
    assert!(warnings[2].ends_with("`live_in`; did you mean `lives_in`?"));
}

#[test]
fn a_report_is_written_as_junit_xml() {
    let scenario = "test a <b> & \"c\"\n expect no path\ntest wrong\n expect path(_, _)";
    let folder = folder(&[("graph.dl", GRAPH), ("graph.test", scenario)]);
    let xml = shown(&folder, RuleTests::new(folder.path()).run().unwrap().junit());
    for part in [
        r#"<testsuite name="graph.test" tests="2" failures="1">"#,
        r#"<testcase name="a &lt;b&gt; &amp; &quot;c&quot;" classname="graph.test" file="graph.test"/>"#,
        r#"<failure message="line 4: expect path(_, _)">"#,
    ] {
        assert!(xml.contains(part), "{xml}");
    }
}

#[test]
fn scenarios_give_and_expect_records() {
    let (passed, text) = run("rules\n .type P = [n: number, s: symbol]\n .decl a(p: P, x: number)\n .decl b(p: P)
 b([n + x, s]) :- a([n, s], x).\ntest t\n given a([1, \"u, v\"], 2)\n expect b\n  [3,\"u, v\"]\n expect no b(nil)");
    assert!(passed, "{text}");
}
