//! Roles, tokens, and who gets through to a server.

use serde_json::json;

use super::clients::{Http, Mcp, claim, column};
use crate::sandbox::Sandbox;

pub const OWNER: &str = "token-of-the-owner";
pub const COACH: &str = "token-of-the-coach";

/// For `--tokens tokens`.
pub fn with_tokens() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("tokens", format!("# role, token\nowner {OWNER}\n\ncoach {COACH}\n"));
    sandbox
}

#[test]
fn an_agent_cannot_widen_what_it_may_see_or_do() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ada allergic_to nuts");
    let mut mcp = Mcp::start(&sandbox, "");
    let tools = column(&mcp.tools().into(), "name");
    let mut confirmed = claim("Ada", "likes", "tea");
    confirmed["confirmed"] = true.into();
    let attempts = [
        ("set_consent", json!({ "role": "agent", "subject": "all", "value": "granted" })),
        ("set_policy", json!({})),
        ("get_policy", json!({})),
        ("consolidate", json!({})),
    ];
    for (name, arguments) in attempts {
        assert!(!tools.iter().any(|tool| tool == name));
        assert!(mcp.refused(name, arguments).starts_with("only the owner"), "{name}");
    }
    assert!(mcp.refused("assert_fact", confirmed).contains("only the owner"));
    assert!(
        mcp.refused("check_policy", json!({ "role": "owner", "target": "x" }))
            .contains("only the owner")
    );
    assert_eq!(mcp.call("get_facts", json!({ "history": true }))["total"], 0);

    sandbox.ok("consent grant agent health");
    assert_eq!(column(&mcp.call("get_facts", json!({}))["facts"], "object"), ["nuts"]);
}

#[test]
fn an_agent_cannot_end_what_the_owner_confirmed() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ada lives_in Leeds --from 2020 --confirmed");
    let mut ending = claim("Ada", "lives_in", "Leeds");
    ending["from"] = "2024".into();
    let message = Mcp::start(&sandbox, "").refused("retract_fact", ending);
    assert!(message.starts_with("only the owner may end a confirmed claim"), "{message}");
}

#[test]
fn a_token_carries_its_role() {
    let sandbox = with_tokens();
    sandbox.ok("assert Ada allergic_to nuts");
    let mut http = Http::start(&sandbox, "--tokens tokens");
    for token in [None, Some("token-of-a-stranger")] {
        http.token = token;
        for line in ["POST /v1/get_facts", "GET /v1/events", "GET /openapi.json", "GET /other"] {
            let response = http.request(line, &[], "");
            assert_eq!(response.status, 401, "{line}");
            assert!(response.head.contains("www-authenticate: bearer"));
        }
    }
    let consent = json!({ "role": "coach", "subject": "health", "value": "granted" });
    for (token, facts, status) in [(COACH, 0, 403), (OWNER, 1, 200), (COACH, 1, 403)] {
        http.token = Some(token);
        assert_eq!(http.call("get_facts", json!({}))["total"], facts);
        assert_eq!(http.post("set_consent", consent.clone()).status, status);
    }
}

#[test]
fn a_token_in_the_environment_has_the_servers_role() {
    let sandbox = Sandbox::new();
    let mut http = Http::of(sandbox.command("serve --port 0").env("LIFEWORLD_TOKEN", COACH));
    assert_eq!(http.post("get_policy", json!({})).status, 401);
    http.token = Some(COACH);
    assert!(http.post("get_policy", json!({})).error().1.ends_with("the role \"agent\""));
}

#[test]
fn a_mistake_in_the_tokens_is_placed_and_never_quoted() {
    let sandbox = Sandbox::new();
    let cases = [
        ("agent hush", "tokens:1: a token is at least 16"),
        ("\nhush-hush-hush-hush", "tokens:2: a line is a role"),
        ("a hush-hush-hush-hush\nb hush-hush-hush-hush", "tokens:2: this token was given already"),
        ("# hush", "it has no token"),
    ];
    for (content, expected) in cases {
        sandbox.write("tokens", content);
        let error = sandbox.refused("serve --port 0 --tokens tokens");
        assert!(error.contains(expected) && !error.contains("hush"), "{error}");
    }
    assert!(!sandbox.path("world.db").exists());
}

#[test]
#[cfg(unix)]
fn by_default_each_role_gets_a_private_token_that_lasts() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = Sandbox::new();
    let (mut http, file) = (Http::start(&sandbox, ""), sandbox.path("world.db-agent.token"));
    let token = http.token.take().unwrap();
    assert!(http.said.contains("Authorization: Bearer") && !http.said.contains(token));
    assert_eq!(http.post("get_facts", json!({})).status, 401);
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(Http::start(&sandbox, "").token, Some(token));

    let mut owners = Http::start(&sandbox, "--as owner");
    owners.token = Some(token);
    assert_eq!(owners.post("get_facts", json!({})).status, 401);
    std::fs::set_permissions(&file, std::fs::Permissions::from_mode(0o644)).unwrap();
    assert!(sandbox.refused("serve --port 0").contains("other users have access to it"));
}

#[test]
fn host_and_origin_are_checked() {
    let sandbox = with_tokens();
    let flags = "--tokens tokens --allow-host world.test --allow-origin http://app.test:5173";
    let mut http = Http::start(&sandbox, flags);
    http.token = Some(COACH);
    let cases = [
        ("Host: localhost:1", 200),
        ("Host: [::1]", 200),
        ("Host: World.test", 200),
        ("Host: other.test", 403),
        ("Host: localhost.other.test", 403),
        ("Host: other.test@localhost", 403),
        ("Host: ", 403),
        ("Origin: http://app.test:5173", 200),
        ("Origin: http://app.test", 403),
        ("Origin: null", 403),
    ];
    for (header, status) in cases {
        let response = http.request("POST /v1/get_consents", &[header], "");
        assert_eq!(response.status, status, "{header}");
        let is_shared = response.head.contains("access-control-allow-origin: http://app.test:5173");
        assert_eq!(is_shared, header.ends_with("5173"), "{header}");
    }
    http.token = None;
    let preflight = |origin| http.request("OPTIONS /v1/get_facts", &[origin], "").status;
    assert_eq!(preflight("Origin: http://app.test:5173"), 204);
    assert_eq!(preflight("Origin: http://other.test"), 403);
}

#[test]
fn a_read_only_server_neither_writes_nor_creates_a_world() {
    let sandbox = Sandbox::new();
    sandbox.refused("mcp --read-only");
    assert!(!sandbox.path("world.db").exists());
    sandbox.ok("init");
    let response = Http::start(&sandbox, "--read-only").post("assert_fact", claim("a", "b", "c"));
    let expected = "assert_fact is not offered, since the server was started with --read-only";
    assert_eq!(response.error(), (404, expected));
}
