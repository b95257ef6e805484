//! `rules fmt`, `rules lsp` and `rules diff`.

use std::fs;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, project};

const UNTIDY: &str = ".decl   near(a:symbol)\nnear(a):-holds(a,\"lives_in\",_). // anywhere\n";
const TIDY: &str = ".decl near(a: symbol)\nnear(a) :- holds(a, \"lives_in\", _). // anywhere\n";

#[test]
fn fmt_checks_rewrites_and_leaves_all_alone_on_an_error() {
    let sandbox = Sandbox::new();
    let read = || fs::read_to_string(sandbox.path("own/a.dl")).unwrap();
    sandbox.write("own/a.dl", UNTIDY);
    sandbox.write("bad.dl", "near(a) :- ");
    let outcome = sandbox.run("rules fmt --check own");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (1, "own/a.dl:1: is not formatted\n"));
    assert!(sandbox.refused("rules fmt own bad.dl").contains("bad.dl:1"));
    assert_eq!(read(), UNTIDY);
    assert_eq!(sandbox.ok("rules fmt own"), "Formatted own/a.dl.\n");
    assert_eq!(read(), TIDY);
    assert_eq!(sandbox.ok("rules fmt --check own"), "Nothing to change in 1 file.\n");
    assert_eq!(sandbox.run_with_input("rules fmt -", UNTIDY).stdout, TIDY);
}

#[test]
fn the_stock_rules_are_formatted() {
    let sandbox = Sandbox::new();
    sandbox.copy(&project("rules"), "rules");
    let outcome = sandbox.run("rules fmt --check rules");
    assert_eq!(outcome.status, 0, "run `lifeworld rules fmt rules`:\n{}", outcome.stdout);
}

/// Opens `text` and sends each request at its line and character. Gives the diagnostics and the answers.
fn edit(sandbox: &Sandbox, text: &str, requests: &[(&str, u32, u32)]) -> (Value, Vec<Value>) {
    let document =
        json!({"uri": format!("file://{}", sandbox.path("a.dl").display()), "text": text});
    let mut messages = vec![
        json!({"id": "start", "method": "initialize", "params": {"capabilities": {}}}),
        json!({"method": "initialized"}),
        json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}),
    ];
    for (id, (method, line, character)) in requests.iter().enumerate() {
        let params =
            json!({"textDocument": document, "position": {"line": line, "character": character}});
        messages
            .push(json!({"id": id, "method": format!("textDocument/{method}"), "params": params}));
    }
    messages.extend([json!({"id": "end", "method": "shutdown"}), json!({"method": "exit"})]);
    let framed = |it: &Value| format!("Content-Length: {}\r\n\r\n{it}", it.to_string().len());
    let outcome =
        sandbox.run_with_input("rules lsp", &messages.iter().map(framed).collect::<String>());
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let bodies =
        outcome.stdout.split("Content-Length: ").filter_map(|it| it.split_once("\r\n\r\n"));
    let replies: Vec<Value> = bodies.map(|(_, body)| serde_json::from_str(body).unwrap()).collect();
    let published = replies.iter().find(|it| it["method"].is_string()).unwrap();
    let answers = replies.iter().filter(|it| it["id"].is_number()).map(|it| it["result"].clone());
    (published["params"]["diagnostics"].clone(), answers.collect())
}

#[test]
fn an_editor_gets_errors_hover_definitions_and_completions() {
    let sandbox = Sandbox::new();
    sandbox.write("lib.dl", "\n/// Those who cook.\n.decl cook(who: symbol)\ncook(\"Ana\").");
    let text = ".include \"lib.dl\"\n.decl near(a: symbol)
near(a) :- a != \"🙂\", hold(a, \"lives_in\", _).
near(a) :- cook(a), fact(subject: a, predicate: \"likes\").";
    let requests = [
        ("hover", 3, 12),
        ("hover", 3, 34),
        ("definition", 3, 12),
        ("definition", 3, 21),
        ("completion", 2, 24),
        ("completion", 3, 25),
        ("completion", 3, 50),
        ("hover", 99, 99),
    ];
    let (problems, answers) = edit(&sandbox, text, &requests);
    let at = |line, character| json!({"line": line, "character": character});
    assert_eq!(problems[0]["range"], json!({"start": at(2, 22), "end": at(2, 26)}));
    assert_eq!(problems[0]["message"], "there is no relation `hold`\ndid you mean `holds`?");
    assert_eq!(
        answers[0]["contents"]["value"],
        "```datalog\n.decl cook(who: symbol)\n```\nThose who cook."
    );
    assert!(
        answers[1]["contents"]["value"]
            .as_str()
            .unwrap()
            .starts_with("The column `subject: symbol`")
    );
    let file = |answer: &Value, name| answer["uri"].as_str().unwrap().ends_with(name);
    assert!(
        file(&answers[2], "/lib.dl") && answers[2]["range"]["start"] == at(2, 6),
        "{}",
        answers[2]
    );
    assert!(file(&answers[3], "/stock/present.dl"), "{}", answers[3]);
    for (answer, label) in answers[4..].iter().zip(["holds", "valid_from", "lives_in"]) {
        assert!(answer.as_array().unwrap().iter().any(|item| item["label"] == label), "{label}");
    }
    assert_eq!(answers[7], Value::Null);

    let (problems, answers) = edit(&sandbox, UNTIDY, &[("formatting", 0, 0)]);
    assert_eq!((problems, &answers[0][0]["newText"]), (json!([]), &json!(TIDY)));
}

#[test]
fn the_editor_extension_names_files_that_exist() {
    let read = |name: &str| fs::read_to_string(project("editors/vscode").join(name)).unwrap();
    let parse =
        |name: &Value| serde_json::from_str::<Value>(&read(name.as_str().unwrap())).unwrap();
    let contributes = &parse(&json!("package.json"))["contributes"];
    let grammar = &contributes["grammars"][0];
    assert_eq!(parse(&grammar["path"])["scopeName"], grammar["scopeName"]);
    assert_eq!(
        parse(&contributes["languages"][0]["configuration"])["comments"]["lineComment"],
        "//"
    );
}

#[test]
fn diff_leaves_the_world_file_as_it_was_and_creates_none() {
    let sandbox = Sandbox::new();
    sandbox.write("near.dl", TIDY);
    sandbox.refused("rules diff --rules near.dl");
    assert!(!sandbox.path("world.db").exists());
    sandbox.write("claims.csv", "subject,predicate,object\nAna,lives_in,Bath\n");
    sandbox.ok("ingest claims.csv");
    let before = fs::read(sandbox.path("world.db")).unwrap();
    let near = &sandbox.json("rules diff --rules near.dl")["differences"][0];
    assert_eq!((&near["name"], &near["come"]), (&json!("near"), &json!(1)));
    assert_eq!(fs::read(sandbox.path("world.db")).unwrap(), before);
}
