//! Users' own rules: checking, asking, explaining, installing and storing.

use serde_json::json;

use crate::sandbox::Sandbox;

const CLAIMS: &str = "subject,predicate,object,valid_from,valid_to,source
Maren,lives_in,Leeds,2018,,diary
Maren,lives_in,Ghent,2023,,lease
Maren,knows,Tomas,2020,,chat
Tom,knows,Ines,2021,,email
Tom,same_as,Tomas,2021,,contacts
Ines,diagnosed_with,asthma,2022,,clinic
";

const CIRCLE: &str = r#"/// Friends, and theirs.
.decl circle(who: symbol, other: symbol)
.output circle
circle(a, b) :- holds(a, "knows", b).
circle(a, c) :- circle(a, b), holds(b, "knows", c).
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("claims.csv", CLAIMS);
    sandbox.write("circle.dl", CIRCLE);
    sandbox.ok("ingest claims.csv");
    sandbox
}

#[test]
fn answers_have_real_types() {
    let sandbox = sandbox();
    let question =
        r#"'belief("Maren", "lives_in", "Ghent", denied, from, to, _, sure, _, _), 1h = wait'"#;
    assert_eq!(
        sandbox.json(&format!("query {question}")),
        json!([{"denied": false, "from": "2023-01-01T00:00:00Z", "to": null, "sure": 1.0, "wait": 3_600_000_000_i64}])
    );
    assert_eq!(sandbox.json(r#"query 'holds("Maren", _, "Leeds")' --at 2019"#), json!([{}]));
    assert_eq!(sandbox.json(r#"query 'holds("Maren", _, "Leeds")'"#), json!([]));
    assert_eq!(sandbox.json("query 'holds(x, _, _)' --known-at 2000"), json!([]));
}

#[test]
fn a_point_question_derives_only_its_own_part() {
    let sandbox = sandbox();
    let outcome = sandbox.run(r#"query 'holds("Maren", "knows", x)' --profile"#);
    let holds = outcome.stderr.lines().find(|line| line.contains("holds at stock/present.dl"));
    assert_eq!(holds.unwrap().split_whitespace().nth(1), Some("1"), "{}", outcome.stderr);
}

#[test]
fn an_empty_answer_says_why() {
    let sandbox = sandbox();
    let typo = sandbox.run(r#"query 'holds(x, "lives_inn", y)'"#);
    assert!(typo.stderr.contains("did you mean `lives_in`?"), "{typo:?}");
    assert!(
        sandbox.ok(r#"query 'claim(subject: "maren")'"#).contains(r#"there is claim ("Maren""#)
    );
    sandbox.write("tomas.dl", ".decl his(x: symbol)\nhis(x) :- holds(\"Tomas\", _, x).");
    let merged = sandbox.run("query 'his(x)' --rules tomas.dl");
    assert!(merged.stderr.contains(r#"merged into "Tom""#), "{merged:?}");
    assert!(sandbox.ok(r#"query 'holds("Maren", "lives_in", "Leeds")'"#).contains("✗ time < to"));
}

#[test]
fn a_contested_fact_and_a_missing_quote_are_pointed_out() {
    let sandbox = sandbox();
    sandbox.ok("assert Ines works_at Fernhill --valid-from 2020");
    sandbox.ok("assert Ines works_at Acme --valid-from 2024");
    assert!(
        sandbox
            .ok(r#"query 'holds("Ines", "works_at", x)'"#)
            .contains("only its `contested` keeps out")
    );
    assert!(sandbox.run("query 'holds(x, knows, y)'").stderr.contains("`knows` is a variable"));
}

#[test]
fn a_proof_reaches_the_claims_and_the_merges_behind_them() {
    let sandbox = sandbox();
    let proof = sandbox.json(r#"why-not 'circle("Ines", _)' --rules circle.dl"#);
    assert_eq!(proof["holds"], false);
    let outcome = sandbox.run(r#"why-not 'circle("Maren", "Ines")' --rules circle.dl"#);
    assert_eq!(outcome.status, 1);
    for part in
        ["[circle.dl:5]", r#"said by "chat""#, r#"said by "email""#, r#"said by "contacts""#]
    {
        assert!(outcome.stdout.contains(part), "{part} in\n{}", outcome.stdout);
    }
    let ended = sandbox.run(r#"why-not 'fact("Maren", "lives_in", "Leeds", _, _, _)'"#).stdout;
    assert!(ended.contains(r#"said by "lease""#), "the claim that ended it, in\n{ended}");
}

#[test]
fn a_proof_brings_in_no_claim_that_it_does_not_need() {
    let sandbox = Sandbox::new();
    let moves =
        (2000..2020).map(|year| format!("Ada,lives_in,town{},{year},diary{year}\n", year % 2));
    sandbox.write(
        "moves.csv",
        format!("subject,predicate,object,valid_from,source\n{}", moves.collect::<String>()),
    );
    sandbox.ok("ingest moves.csv");
    let proof = sandbox.run(r#"why-not 'holds("Ada", "lives_in", _)'"#).stdout;
    assert!(proof.contains("diary2019") && proof.matches("said by").count() == 1, "{proof}");
}

#[test]
fn other_roles_get_no_hint_of_what_is_hidden() {
    let sandbox = sandbox();
    for line in [
        r#"query 'holds("Ines", "diagnosed_with", "asthm")'"#,
        r#"why-not 'claim(_, "Ines", _, "x", _, _, _, _, _, _, _)' --full"#,
    ] {
        assert!(sandbox.ok(line).contains("asthma"), "{line}");
        let masked = sandbox.run(&format!("--as agent {line}"));
        assert!(!(masked.stdout + &masked.stderr).contains("asthma"), "{line}");
    }
    assert!(sandbox.refused("--as agent rules install circle.dl").contains("only the owner"));
}

#[test]
fn installed_rules_stay_with_the_world_and_their_outputs_are_stored() {
    let sandbox = sandbox();
    sandbox.write("mine/all.dl", ".include \"../circle.dl\"");
    sandbox.ok("rules install mine/all.dl");
    std::fs::remove_file(sandbox.path("circle.dl")).unwrap();
    assert_eq!(sandbox.rows(r#"query 'circle("Maren", x)'"#, &["x"]), ["Ines", "Tom"]);
    assert_eq!(
        sandbox.rows("rules list friends", &["name", "doc"]).last().unwrap(),
        "circle Friends, and theirs."
    );
    assert_eq!(
        sandbox.json("consolidate --snapshots history")["snapshot"]["tables"]["rule_circle"],
        3
    );

    sandbox.write("all.dl", "circle(1).");
    assert!(sandbox.refused("rules install all.dl").contains("E05"));
    sandbox.write("user.dl", ".decl wide(x: symbol)\nwide(x) :- circle(x, _).");
    sandbox.ok("rules install user.dl");
    assert!(sandbox.refused("rules remove all.dl").contains("no relation `circle`"));
    sandbox.ok("rules remove user.dl");
    sandbox.ok("rules remove all.dl");
    assert!(sandbox.refused("query 'circle(x, y)'").contains("no relation `circle`"));
    assert_eq!(
        sandbox.json("consolidate --snapshots history")["snapshot"]["tables"].get("rule_circle"),
        None
    );
}

#[test]
fn rules_beneath_beliefs_change_the_answer_only_while_they_apply() {
    let sandbox = sandbox();
    sandbox.write("strict.dl", "high_impact(\"lives_in\").");
    let contested =
        |flags: &str| sandbox.rows(&format!("query 'contested(_, _, city)' {flags}"), &["city"]);
    assert_eq!(contested("--rules strict.dl"), ["Ghent", "Leeds"]);
    sandbox.ok("consolidate --rules strict.dl");
    assert_eq!(contested(""), [""; 0]);
    sandbox.ok("rules install strict.dl");
    assert_eq!(sandbox.json("conflicts").as_array().unwrap().len(), 1);
}

#[test]
fn a_stock_file_can_be_replaced() {
    let sandbox = sandbox();
    let present = sandbox.ok("rules show stock/present.dl").replace("time < to", "to = to");
    sandbox.write("timeless.dl", format!("// replaces stock/present.dl\n{present}"));
    let cities =
        sandbox.rows(r#"query 'holds(_, "lives_in", city)' --rules timeless.dl"#, &["city"]);
    assert_eq!(cities, ["Ghent", "Leeds"]);
}

#[test]
fn checking_needs_no_world_but_learns_from_one() {
    let (bare, sandbox) = (Sandbox::new(), sandbox());
    for place in [&bare, &sandbox] {
        place.write("own.dl", ".decl p(x: symbol)\np(x) :- holds(x, \"juggles\", _).");
    }
    assert_eq!(
        bare.rows("rules check own.dl", &["severity", "code", "line", "column"]),
        ["warning W05 2 9"]
    );
    assert_eq!(bare.run("rules check own.dl --strict").status, 2);
    assert!(!bare.path("world.db").exists());
    sandbox.ok("assert Ines juggles clubs");
    assert_eq!(sandbox.json("rules check own.dl"), json!([]));
    assert!(bare.refused("rules check missing.dl").contains("cannot read missing.dl"));
}

#[test]
fn a_runaway_question_is_stopped() {
    let sandbox = sandbox();
    sandbox.write("endless.dl", ".decl n(x: number)\nn(0).\nn(x + 1) :- n(x).");
    assert!(sandbox.refused("query 'n(x)' --rules endless.dl --timeout 0.2").contains("`n`"));
}

#[test]
fn a_timeout_reaches_rules_that_change_beliefs() {
    let sandbox = sandbox();
    for head in [r#"merged(to_string(x), "")"#, r#"excludes(to_string(x), "")"#] {
        let rules = format!(".decl n(x: number)\nn(0).\nn(x + 1) :- n(x).\n{head} :- n(x).");
        sandbox.write("endless.dl", rules);
        for command in ["query", "--as agent query", "why-not"] {
            let line = format!("{command} 'holds(a, b, c)' --rules endless.dl --timeout 0.2");
            let error = sandbox.refused(&line);
            assert!(error.contains("the timeout of 200ms ran out"), "{line}: {error}");
        }
    }
}

#[test]
fn the_prompt_keeps_what_was_right_and_goes_on() {
    let sandbox = sandbox();
    let input = ".decl far(who: symbol)\nfar(x) :- circle(_, y).\nfar(x) :-\n  circle(_, x).\nfar(\"Zed\").\nfar(x)\n\
                 :undo\n:why far(\"Tom\")\n:save far.dl\n:quit\nnonsense(\n";
    let outcome = sandbox.run_with_input("rules repl circle.dl", input);
    assert_eq!((outcome.status, outcome.stderr.matches("error").count()), (2, 1), "{outcome:?}");
    assert!(
        outcome
            .stdout
            .starts_with("X\nInes\nTom\nZed\nTook back: far(\"Zed\").\nfar(\"Tom\")  [typed:2]"),
        "{outcome:?}"
    );
    assert_eq!(
        sandbox.rows("query 'far(x)' --rules circle.dl --rules far.dl", &["x"]),
        ["Ines", "Tom"]
    );
}

#[test]
fn a_premise_under_a_negated_bracket_is_shown_negated() {
    let sandbox = sandbox();
    let proof = sandbox.ok(r#"why 'x = "ab", y = 1, !(contains("z", x) ; y = 2)'"#);
    assert!(proof.contains(r#"!(contains("z", x))"#) && proof.contains("!(y = 2)"), "{proof}");
    assert!(!proof.contains("!(y = 1)"), "{proof}");
    let reasons = sandbox.ok("why-not 'x = 1, !(x < 2)'");
    assert!(reasons.contains("✗ !(x < 2)"), "{reasons}");
}

#[test]
fn outputs_that_would_share_a_name_in_storage_are_refused() {
    let sandbox = sandbox();
    sandbox.write("tables.dl", ".decl Due, due(x: symbol)\n.output Due\n.output due");
    sandbox.write("columns.dl", ".decl pair(x: symbol, X: symbol)\n.output pair");
    for (file, names) in [("tables.dl", "`Due` and `due`"), ("columns.dl", "`x` and `X`")] {
        for command in ["rules install", "consolidate --rules"] {
            let error = sandbox.refused(&format!("{command} {file}"));
            assert!(error.contains(names), "{error}");
        }
    }
    sandbox.ok("consolidate");
}

#[test]
fn a_question_about_an_unknown_relation_gets_a_hint_that_fits() {
    let sandbox = sandbox();
    assert!(sandbox.refused("query hold").contains("did you mean `holds`?"));
    assert!(sandbox.refused("query 'stargazers(x)'").contains("pass `--rules FILE`"));
}

#[test]
fn csv_has_its_header_with_or_without_answers() {
    let sandbox = sandbox();
    let ask =
        |who| sandbox.ok(&format!(r#"--format csv query 'holds("{who}", "lives_in", city)'"#));
    assert_eq!([ask("Maren"), ask("Nobody")], ["city\nGhent\n", "city\n"]);
}

#[test]
fn why_not_takes_a_statement_as_why_does() {
    let sandbox = sandbox();
    assert_eq!(
        sandbox.ok("why-not Maren 'Lives in' Leeds"),
        sandbox.ok(r#"why-not 'holds("Maren", "lives_in", "Leeds")'"#)
    );
    assert_eq!(sandbox.run("why-not Maren lives_in Ghent").status, 1);
    assert!(sandbox.refused("why-not Maren lives_in").contains("an object"));
}

#[test]
fn a_folder_stands_for_its_rule_files() {
    let sandbox = sandbox();
    sandbox.write("mine/circle.dl", CIRCLE);
    sandbox.write("mine/more/wide.dl", ".decl wide(who: symbol)\nwide(a) :- circle(a, \"Ines\").");
    sandbox.write("mine/notes.txt", "not a rule");
    sandbox.ok("rules check mine");
    assert_eq!(sandbox.rows("query 'wide(who)' --rules mine", &["who"]).len(), 2);
    assert_eq!(sandbox.json("rules install mine")["installed"], json!(["circle.dl", "wide.dl"]));
    sandbox.write("none/notes.txt", "");
    assert!(sandbox.refused("rules check none").contains("no .dl file in none"));
}

#[test]
fn an_unsigned_output_is_never_stored_as_negative() {
    let sandbox = sandbox();
    sandbox.write("big.dl", ".decl big(n: unsigned)\n.output big\nbig(9223372036854775807).");
    sandbox.ok("consolidate --rules big.dl");
    sandbox.write("big.dl", ".decl big(n: unsigned)\n.output big\nbig(9223372036854775808).");
    let refusal = sandbox.refused("consolidate --rules big.dl");
    assert!(refusal.contains("`big` has 9223372036854775808 in its column `n`"), "{refusal}");
}

#[test]
fn occurrences_are_found_under_any_name() {
    let sandbox = sandbox();
    sandbox.ok("assert Maren knows Tom --from 2024-05-01");
    let question = r#"query 'last = max t : { occurrence(subject: "Maren", predicate: "knows", object: "Tom", valid_from: t) }, n = count : { occurrence(subject: "Maren", predicate: "knows") }'"#;
    assert_eq!(sandbox.json(question), json!([{"last": "2024-05-01T00:00:00Z", "n": 2}]));
}

#[test]
fn a_claim_that_a_rule_retracts_is_still_the_evidence() {
    let sandbox = Sandbox::new();
    sandbox.write("spam.dl", r#"retracted(id) :- claim(id:, source: "spam")."#);
    sandbox.ok("rules install spam.dl");
    sandbox.ok("assert Ann lives_in Rome --source spam");
    sandbox.ok("assert Annie same_as Ann --source spam");
    assert!(sandbox.rows("changes", &["id"]).is_empty());
    let why = sandbox.json("why Ann lives_in Rome");
    assert_eq!(
        (&why["fact"]["status"], &why["claims"][0]["source"]),
        (&"retracted".into(), &"spam".into())
    );
}

#[test]
fn rows_of_belief_that_differ_only_in_confidence_are_one_fact() {
    let sandbox = Sandbox::new();
    let rule = r#"belief(s, "has_home", "yes", 0, f, t, "believed", c, 0, f) :-
        claim(subject: s, predicate: "lives_in", valid_from: f, valid_to: t, confidence: c)."#;
    sandbox.write("home.dl", rule);
    sandbox.ok("rules install home.dl");
    sandbox.ok("assert Ann lives_in Rome --from 2020 --confidence 0.9 --source a");
    sandbox.ok("assert Ann lives_in Rome --from 2020 --confidence 0.6 --source b");
    assert_eq!(sandbox.rows("facts --predicate has_home", &["confidence"]), ["0.9"]);
    sandbox.ok("doctor");
}

#[test]
fn a_rule_that_masking_would_ignore_is_not_installed() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ann likes Bob");
    sandbox.write("hide.dl", r#"sensitive("likes")."#);
    let told = sandbox.refused("rules install hide.dl");
    assert!(told.contains("W10") && told.contains("declare it in the ontology"), "{told}");
    assert!(!sandbox.ok("rules show").contains("hide.dl"));
}
