//! What a model gets from `mcp` with default settings.

use serde_json::{Value, json};

use super::clients::{Http, Mcp, claim, column};
use crate::sandbox::Sandbox;

#[test]
fn few_tools_are_listed_and_all_can_be_called() {
    let sandbox = Sandbox::new();
    let mut mcp = Mcp::start(&sandbox, "");
    let tools = mcp.tools();
    let size = |it: &Value| json!([it["name"], it["description"], it["inputSchema"]]).to_string();
    assert!(tools.len() == 10 && tools.iter().map(|it| size(it).len()).sum::<usize>() < 11_000);
    assert_eq!(mcp.call("get_facts", json!({ "at": "", "limit": "5" }))["total"], 0);
    let chosen = Mcp::start(&sandbox, "--only recall,get_facts").tools();
    assert_eq!(column(&chosen.into(), "name"), ["recall", "get_facts"]);
}

#[test]
fn advice_names_only_tools_that_the_caller_has() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ines works_at Halden --from 2022 --source payroll");
    let request = json!({ "facts": [claim("Ines", "works_at", "Moss")] });
    let next = |flags| {
        Mcp::start(&sandbox, flags).call("remember", request.clone())["outcomes"][0]["next"][0]
            .take()
    };
    assert_eq!(next("")["tool"], "confirm");
    assert!(next("--only remember")["advice"].to_string().contains("the owner can run"));
}

#[test]
fn both_servers_recall_what_the_command_does_and_neither_confirms_alone() {
    let sandbox = Sandbox::with_dataset("maren.csv");
    let (mut mcp, http) = (Mcp::start(&sandbox, ""), Http::start(&sandbox, ""));
    let (query, fact) = (json!({ "query": "Ghent" }), claim("Maren", "lives_in", "Ghent"));
    let found = mcp.call("recall", query.clone());
    assert_eq!(found["results"][0]["text"], "Maren lives_in Ghent");
    assert_eq!(found["results"], sandbox.json("--as agent recall Ghent"));
    assert_eq!(http.call("recall", query), found);
    assert!(mcp.refused("confirm", fact.clone()).contains("consent grant agent confirm"));
    assert_eq!(http.post("confirm", fact).status, 403);
}

#[test]
fn a_long_reply_says_how_to_get_the_rest() {
    let sandbox = Sandbox::new();
    let mut mcp = Mcp::start(&sandbox, "--max-reply 600");
    let facts = Vec::from_iter((0..9).map(|n| claim("Ines", "likes", &format!("song {n}"))));
    mcp.call("remember", json!({ "facts": json!(facts).to_string() }));
    let mut songs = Vec::new();
    loop {
        let page = mcp.call("get_facts", json!({ "offset": songs.len() }));
        songs.extend(column(&page["facts"], "object"));
        let Some(more) = page["more"].as_str() else { break };
        assert!(more.contains(&format!("offset {}", songs.len())), "{more}");
    }
    assert_eq!(songs.len(), 9);
}

#[cfg(unix)]
#[test]
fn a_signal_leaves_one_whole_file() {
    for signal in ["-TERM", "-INT", "-HUP"] {
        let sandbox = Sandbox::new();
        let mut mcp = Mcp::start(&sandbox, "");
        mcp.call("remember", json!({ "text": "The key is under the pot" }));
        let server = &mut mcp.process.0;
        // Waiting would close it, which also ends the server.
        let _input = server.stdin.take();
        let kill = format!("kill {signal} {}", server.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(server.wait().unwrap().success() && !sandbox.path("world.db-wal").exists());
    }
}
