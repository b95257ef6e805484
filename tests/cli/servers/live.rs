//! The live loop, with its host at the other end of HTTP.

use serde_json::{Value, json};

use super::access::{COACH, OWNER, with_tokens};
use super::clients::{Http, column};
use crate::sandbox::Sandbox;

fn cold_room() -> Sandbox {
    let sandbox = with_tokens();
    sandbox.write("home/room.json", r#"{"heat": 9}"#);
    sandbox.write("home/domains.yaml", "domains: [{name: room, file: room.json, tickMs: 500}]");
    let goal = "goals: [{id: warm, type: Threshold, selector: domains.room.data.heat, min: 18}]";
    sandbox.write("home/goals.yaml", goal);
    let action = "{id: light_stove, goalId: warm, tier: tier_1, meta: {timeout: 120000}, \
                  effects: [{path: domains.room.data.heat, operation: set, value: 20}]}";
    sandbox.write("home/actions.yaml", format!("actions: [{action}]"));
    sandbox
}

/// The payload of the next event of that topic.
fn expect(events: &mut impl Iterator<Item = Value>, topic: &str) -> Value {
    let mut event = events.take(200).find(|event| event["topic"] == topic).expect(topic);
    event["payload"].take()
}

#[test]
fn a_request_is_heard_late_answered_over_http_and_its_goal_recovers() {
    let sandbox = cold_room();
    let http = Http::start(&sandbox, "--workspace home");
    let request = expect(&mut http.events("?after=0"), "agent.skill.request");
    assert_eq!(request["actionId"], "light_stove");

    // By now it can only be a replay.
    let events = &mut http.events("?after=0");
    assert_eq!(expect(events, "world.goal.violated")["goalId"], "warm");
    assert_eq!(expect(events, "agent.skill.request"), request);
    assert_eq!(http.call("get_live_status", json!({}))["requests"], json!([request]));
    assert_eq!(column(&http.call("get_goals", json!({}))["goals"], "actual"), ["9"]);

    sandbox.write("home/room.json", r#"{"heat": 20}"#);
    let reply = json!({ "correlationId": request["correlationId"], "success": true });
    http.call("reply_to_request", reply.clone());
    assert_eq!(http.post("reply_to_request", reply).status, 404);
    assert_eq!(expect(events, "world.goal.recovered")["goalId"], "warm");
}

#[test]
fn the_owners_loop_is_closed_to_other_roles() {
    let sandbox = cold_room();
    let mut http = Http::start(&sandbox, "--as owner --tokens tokens --workspace home");
    http.token = Some(OWNER);
    let request = expect(&mut http.events("?after=0"), "agent.skill.request");

    http.token = Some(COACH);
    let mut events = http.events("?after=0");
    let reply = json!({ "correlationId": request["correlationId"] });
    assert_eq!(http.post("reply_to_request", reply).status, 403);
    assert_eq!(http.post("get_live_status", json!({})).status, 403);
    assert_eq!(column(&http.call("get_goals", json!({}))["goals"], "actual"), ["null"]);
    http.call("assert_fact", super::clients::claim("Ada", "likes", "tea"));
    assert_eq!(events.next().unwrap()["topic"], "world.knowledge.changed");
}

#[test]
fn run_takes_replies_on_a_port_from_those_with_a_token() {
    let sandbox = cold_room();
    let mut command = sandbox.command("run --workspace home --for 120 --port 0");
    let mut http = Http::of(command.env("LIFEWORLD_TOKEN", OWNER));
    http.token = Some(OWNER);
    let events = &mut http.events("?after=0");
    let request = expect(events, "agent.skill.request");
    let reply = json!({ "correlationId": request["correlationId"], "error": "no wood" });
    http.call("reply_to_request", reply);
    assert_eq!(expect(events, request["replyTopic"].as_str().unwrap())["error"], "no wood");
    assert_eq!(http.post("get_facts", json!({})).status, 404);
}
