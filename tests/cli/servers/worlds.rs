//! `serve --worlds`, and MCP over HTTP.

use std::io::{Read, Write};

use serde_json::{Value, json};

use super::clients::{Http, claim, column};
use crate::sandbox::Sandbox;

const ADA: &str = "token-of-adas-world";
const BO: &str = "token-of-the-world-of-bo";
const BOS_AGENT: &str = "token-of-the-agent-of-bo";
const ODD: &str = "token-of-an-odd-name";

fn serve(sandbox: &Sandbox, flags: &str) -> Http {
    let lines = format!("ada owner {ADA}\nbo owner {BO}\nbo agent {BOS_AGENT}\n../a b agent {ODD}");
    sandbox.write("tokens", lines);
    Http::start(sandbox, &format!("--worlds worlds --tokens tokens {flags}"))
}

/// The status, the session's id if one began, and the message.
fn mcp(http: &Http, session: Option<&str>, mut message: Value) -> (u16, Option<String>, Value) {
    message["jsonrpc"] = "2.0".into();
    let (body, session) = (message.to_string(), session.map(|id| format!("Mcp-Session-Id: {id}")));
    let headers = ["Accept: application/json, text/event-stream"].into_iter();
    let headers = Vec::from_iter(headers.chain(session.as_deref()));
    let (mut stream, mut text) = (http.begin("POST /mcp", &headers, body.len()), String::new());
    stream.write_all(body.as_bytes()).unwrap();
    stream.read_to_string(&mut text).unwrap();
    let after = |start| text.lines().find_map(|line| line.strip_prefix(start));
    let reply = after("data: ").map_or(Value::Null, |data| data.parse().unwrap());
    (text[9..12].parse().unwrap(), after("mcp-session-id: ").map(str::to_owned), reply)
}

fn begin_session(http: &Http) -> String {
    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let id =
        mcp(http, None, json!({ "id": 1, "method": "initialize", "params": hello })).1.unwrap();
    assert_eq!(mcp(http, Some(&id), json!({ "method": "notifications/initialized" })).0, 202);
    id
}

fn facts_by_mcp(http: &Http, session: &str) -> (u16, Value) {
    let call = json!({ "id": 2, "method": "tools/call", "params": { "name": "get_facts" } });
    let (status, _, mut reply) = mcp(http, Some(session), call);
    (status, reply["result"]["structuredContent"]["facts"].take())
}

/// Everything that Bo's tokens are told, while Ada's world is busy or does not exist.
fn told_to_bo(is_ada_there: bool) -> Vec<String> {
    let sandbox = Sandbox::new();
    let (mut http, mut told) = (serve(&sandbox, "--max-open 1"), Vec::new());
    http.token = Some(BO);
    http.call("assert_fact", claim("Ada", "likes", "tea"));
    let mut events = http.events("?after=0");
    http.token = Some(ADA);
    let session = begin_session(&http);
    let mut document = http.request("GET /openapi.json", &[], "").body;
    let paths = document["paths"].take();
    let reads = paths.as_object().unwrap().iter().filter(|it| it.1["post"]["x-read-only"] == true);
    if is_ada_there {
        http.call("set_activity_state", json!({ "activity": "zebra grooming" }));
        http.call("set_consent", json!({ "role": "agent", "subject": "all", "value": "granted" }));
    }
    for (number, (path, _)) in reads.enumerate() {
        http.token = Some(ADA);
        if is_ada_there {
            http.call("assert_fact", claim("Ada", "likes", &format!("zebra {number}")));
        }
        http.token = Some([BO, BOS_AGENT][number % 2]);
        let response = http.request(&format!("POST {path}?world=ada"), &["World: ada"], "");
        told.push(format!("{path} {} {}", response.status, response.body));
    }
    http.token = Some(BO);
    told.push(http.post("get_facts", json!({ "world": "ada" })).body.to_string());
    assert_eq!(facts_by_mcp(&http, &session), (404, Value::Null));
    assert_eq!(column(&facts_by_mcp(&http, &begin_session(&http)).1, "object"), ["tea"]);
    http.call("assert_fact", claim("Bo", "likes", "jam"));
    told.push(events.next().unwrap()["payload"].to_string());
    told
}

#[test]
fn no_token_of_one_world_learns_anything_of_another() {
    let told = told_to_bo(true);
    assert!(told.len() > 20 && told.concat().contains("jam") && !told.concat().contains("zebra"));
    assert_eq!(told, told_to_bo(false));
}

#[test]
fn only_a_write_creates_a_world_and_its_name_is_no_path() {
    let sandbox = Sandbox::new();
    let mut http = serve(&sandbox, "");
    let files = || {
        let names = sandbox.path("worlds").read_dir().unwrap().map(|it| it.unwrap().file_name());
        Vec::from_iter(names.map(|it| it.into_string().unwrap()).filter(|it| it.ends_with(".db")))
    };
    http.token = Some(ODD);
    assert_eq!((&http.call("get_facts", json!({}))["total"], files()), (&json!(0), vec![]));
    http.call("assert_fact", claim("a", "b", "c"));
    assert_eq!(files(), ["%2E.%2Fa b.db"]);
}

#[test]
fn a_token_for_many_worlds_must_name_one() {
    let sandbox = Sandbox::new();
    for (lines, expected) in [
        (format!("owner {ADA}"), "tokens:1: with --worlds, a line is a world"),
        (format!("Bo owner {ADA}\nbo owner {BO}"), "tokens:2: its world differs only in case"),
    ] {
        sandbox.write("tokens", lines);
        let error = sandbox.refused("serve --port 0 --worlds worlds --tokens tokens");
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn mcp_over_http_is_behind_the_same_checks() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ada likes tea");
    sandbox.ok("assert Ada allergic_to nuts");
    let mut http = Http::start(&sandbox, "--max-body 1000");
    assert_eq!(column(&facts_by_mcp(&http, &begin_session(&http)).1, "object"), ["tea"]);
    for header in ["Host: other.test", "Origin: http://other.test"] {
        assert_eq!(http.request("POST /mcp", &[header], "{}").status, 403);
    }
    assert_eq!(http.request("POST /mcp", &[], " ".repeat(1001)).status, 413);
    http.token = None;
    assert_eq!(http.request("POST /mcp", &[], "{}").status, 401);
}

#[test]
fn the_token_of_an_erased_person_does_not_bring_their_world_back() {
    let sandbox = Sandbox::new();
    sandbox.write("in.csv", "world,subject,predicate,object\nada,Ada,likes,tea\n");
    sandbox.ok("batch in.csv --worlds worlds --snapshots history");
    let mut http = serve(&sandbox, "");
    http.token = Some(ADA);
    http.call("set_activity_state", json!({ "activity": "reading" }));
    sandbox.ok("batch --erase-world ada --worlds worlds --snapshots history --yes");
    assert_eq!(http.post("assert_fact", claim("a", "b", "c")).status, 403);
    assert!(!sandbox.path("worlds/ada.db").exists());
    sandbox.ok("batch --readmit ada --worlds worlds");
    http.call("set_activity_state", json!({ "activity": "cooking" }));
    let mut replay = http.events("?after=0");
    assert_eq!(replay.next().unwrap()["topic"], "stream.lagged");
    assert_eq!(replay.next().unwrap()["payload"]["activity"], "cooking");
}
