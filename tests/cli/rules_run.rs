//! `rules run`: programs over fact files.

use std::fs;

use crate::sandbox::Sandbox;

const REACH: &str = "
    .decl link(from: symbol, to: symbol)
    .input link
    .decl reach(from: symbol, to: symbol)
    .output reach
    .printsize reach
    reach(a, b) :- link(a, b).
    reach(a, c) :- reach(a, b), link(b, c).";

fn with_links(links: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("reach.dl", REACH);
    sandbox.write("in/link.facts", links);
    sandbox
}

#[test]
fn facts_go_in_and_sorted_files_come_out() {
    let sandbox = with_links("b\tc\na\tb\n");
    assert_eq!(sandbox.ok("rules run reach.dl -F in -D out/new -j 2"), "reach\t3\n");
    assert_eq!(
        fs::read_to_string(sandbox.path("out/new/reach.csv")).unwrap(),
        "a\tb\na\tc\nb\tc\n"
    );
    assert!(sandbox.ok("rules run reach.dl -F in -D -").contains("reach\n===============\na\tb\n"));
    let report = sandbox.json("rules run reach.dl -F in --profile");
    let rules = report["profile"].as_array().unwrap();
    assert_eq!(rules.iter().find(|cost| cost["rule"] == "reach.dl:8").unwrap()["added"], 1);
}

#[test]
fn a_bad_or_missing_file_is_named_and_nothing_is_written() {
    let sandbox = with_links("a\tb\nb c\n");
    assert!(
        sandbox
            .refused("rules run reach.dl -F in")
            .contains("link.facts:2:1: `link` has 2 columns")
    );
    assert!(sandbox.refused("rules run reach.dl").contains("cannot read link.facts"));
    assert!(!sandbox.path("reach.csv").exists());
}

#[test]
fn a_runaway_program_is_stopped_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("up.dl", ".decl up(n: number) .output up up(0). up(n + 1) :- up(n).");
    let error = sandbox.refused("rules run up.dl --timeout 50ms");
    assert!(error.contains("the timeout of 50ms ran out while `up` was growing"), "{error}");
    let error = sandbox.refused("rules run up.dl --memory-limit 1M");
    assert!(error.contains("the memory limit of 1 MiB was reached while `up`"), "{error}");
}

#[test]
fn parquet_keeps_every_type_and_matches_columns_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "write.dl",
        r#".decl r(s: symbol, n: number, u: unsigned, f: float, t: Time) .output r(IO=parquet)
           r("é", -1, 18446744073709551615, 0.1, 86400000000)."#,
    );
    sandbox.ok("rules run write.dl");
    let reading = |columns: &str| {
        sandbox.write(
            "read.dl",
            format!(".decl r({columns}) .input r(IO=parquet) .output r(IO=stdout)"),
        )
    };
    reading("t: Time, f: float, u: unsigned, n: number, s: symbol");
    assert!(
        sandbox.ok("rules run read.dl").contains("86400000000\t0.1\t18446744073709551615\t-1\té\n")
    );
    reading("n: unsigned");
    assert!(
        sandbox
            .refused("rules run read.dl")
            .contains("row 1, column `n`: the value is no unsigned")
    );
    reading("name: symbol");
    assert!(sandbox.refused("rules run read.dl").contains("but it has (s, n, u, f, t)"));
    sandbox.write("r.parquet", "PAR1 cut short");
    assert!(sandbox.refused("rules run read.dl").contains("cannot read r.parquet"));
}

#[test]
fn json_and_csv_on_standard_output_hold_nothing_else() {
    let sandbox = with_links("a\tb\n");
    assert_eq!(
        sandbox.json("rules run reach.dl -F in -D -")["outputs"],
        serde_json::json!([{"relation": "reach", "columns": ["from", "to"], "rows": [["a", "b"]]}])
    );
    assert_eq!(sandbox.ok("rules run reach.dl -F in -D - --format csv"), "from,to\na,b\n");
    sandbox.write("reach.dl", format!("{REACH} .output link"));
    assert!(sandbox.refused("rules run reach.dl -F in -D - --format csv").contains("one relation"));
}

#[test]
fn fact_files_may_be_compressed() {
    let sandbox = with_links("a\tb\nb\tc\n");
    sandbox.write(
        "zip.dl",
        ".decl link(from: symbol, to: symbol)\n.input link\n.output link(compress=true)",
    );
    sandbox.ok("rules run zip.dl -F in -D zipped");
    let zipped = fs::read(sandbox.path("zipped/link.csv.gz")).unwrap();
    assert_eq!(zipped[..2], [0x1f, 0x8b]);
    for name in ["one/link.facts", "other/link.facts.gz"] {
        sandbox.write(name, &zipped);
        let folder = name.split('/').next().unwrap();
        assert_eq!(sandbox.ok(&format!("rules run reach.dl -F {folder} -D out")), "reach\t3\n");
    }
    sandbox.write("cut/link.facts", &zipped[..zipped.len() - 6]);
    assert!(
        sandbox.refused("rules run reach.dl -F cut -D out").contains("cannot read cut/link.facts")
    );
}
