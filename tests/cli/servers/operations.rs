//! The table of operations, through both servers.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::clients::{Http, Mcp, claim, column};
use crate::sandbox::{Sandbox, project};

#[test]
fn both_servers_give_the_command_lines_answers() {
    let sandbox = Sandbox::with_dataset("maren.csv");
    let (mut mcp, http) = (Mcp::start(&sandbox, ""), Http::start(&sandbox, ""));
    let range = json!({ "from": "2019", "to": "2024" });
    let cases = [
        (
            "facts --subject Maren --predicate lives_in --from 2019 --to 2024 --min-confidence 0.5",
            "get_facts",
            json!({
                "subject_id": "Maren", "predicate_filter": "lives_in", "time_range": range,
                "min_confidence": 0.5,
            }),
            "/facts",
        ),
        ("facts --subject Jonas", "get_facts", json!({ "subject": "Jonas" }), "/facts"),
        ("conflicts", "get_conflicting_facts", json!({ "subject_id": "Maren" }), "/conflicts"),
        (
            "why Maren lives_in Ghent",
            "get_fact_explanation",
            claim("Maren", "lives_in", "Ghent"),
            "",
        ),
        ("graph Maren", "get_neighbourhood", json!({ "seeds": ["Maren"] }), ""),
        ("check", "run_consistency_check", json!({ "scope": {} }), "/inconsistencies"),
        ("areas", "get_life_area_overview", json!({}), "/life_areas"),
        ("query 'holds(a, b, c)'", "query", json!({ "question": "holds(a, b, c)" }), "/rows"),
    ];
    for (command, name, arguments, part) in cases {
        let printed: Value =
            sandbox.run(&format!("--as agent --format json {command}")).stdout.parse().unwrap();
        assert_ne!(printed, json!([]), "{command}");
        let reply = mcp.call(name, arguments.clone());
        assert_eq!(reply.pointer(part), Some(&printed), "{name}");
        assert_eq!(http.call(name, arguments), reply, "{name}");
    }
}

#[test]
fn an_event_leads_to_a_fact_its_explanation_and_a_hypothesis() {
    let sandbox = Sandbox::new();
    let mut mcp = Mcp::start(&sandbox, "");
    let event = json!({
        "percept_id": "p1", "timestamp": "2026-03-01T08:00:00Z", "actors": ["Ada"],
        "raw_observation_ids": ["raw-8"], "claims": [claim("Ada", "lives_in", "Ghent")],
    });
    let perceived = mcp.call("ingest_perceptual_event", event);
    assert_eq!(column(&perceived["changes"], "new_value"), ["Ghent"]);
    let id = mcp.call("get_facts", json!({}))["facts"][0]["id"].take();
    let explanation = mcp.call("get_fact_explanation", json!({ "fact_id": id }));
    assert_eq!(explanation["events"][0]["raw_observation_ids"], json!(["raw-8"]));

    mcp.call("open_hypothesis", json!({ "hypothesis_id": "H1", "description": "Ada has moved" }));
    let before = mcp.call("get_hypotheses", json!({}))["hypotheses"][0]["confidence"].as_f64();
    let after =
        mcp.call("update_hypothesis", json!({ "hypothesis_id": "H1", "new_evidence": ["p1"] }));
    assert!(after["confidence"].as_f64() > before);

    assert_eq!(mcp.call("retract_fact", json!({ "event": "p1" }))["retracted"], 1);
    assert_eq!(mcp.call("get_facts", json!({})), json!({ "facts": [], "total": 0 }));
}

#[test]
fn routines_and_likeness_take_their_own_argument_names() {
    let sandbox = Sandbox::new();
    let mut mcp = Mcp::start(&sandbox, "");
    let row = |day| format!("Ada,run,2026-05-{day:02}T07:00:00Z,2026-05-{day:02}T07:40:00Z\n");
    let log = "subject,activity,start,end\n".to_owned() + &String::from_iter((1..=30).map(row));
    assert_eq!(mcp.call("ingest", json!({ "content": log }))["added"], 30);

    let routines = mcp.call("get_routines_for_person", json!({ "person_id": "Ada" }));
    assert_eq!(column(&routines["routines"], "activity"), ["run"]);
    let days = mcp.call("find_similar_days", json!({ "reference_day_id": "2026-05-04", "k": 2 }));
    assert_eq!(days["similar"].as_array().unwrap().len(), 2);
    let drifts = mcp.call("detect_drifts", json!({ "entity_id": "Ada", "pattern_spec": "run" }));
    assert_eq!(drifts["total"], 0);

    let week = json!({ "from": "2026-05-01", "to": "2026-05-08" });
    let page = mcp.call("get_activities", json!({ "time_range": week, "offset": 5, "limit": 9 }));
    assert_eq!(
        column(&page["activities"], "start"),
        ["2026-05-06T07:00:00Z", "2026-05-07T07:00:00Z"]
    );
    assert_eq!(page["total"], 7);
}

#[test]
fn a_plan_is_made_in_the_state_of_its_call_alone() {
    let sandbox = Sandbox::new();
    let goal = "goals: [{id: warm, type: Threshold, selector: domains.room.data.heat, min: 18}]";
    sandbox.write("home/goals.yaml", goal);
    let action = "{id: light_stove, goalId: warm, tier: tier_1, cost: 2, \
                  effects: [{path: domains.room.data.heat, operation: set, value: 20}]}";
    sandbox.write("home/actions.yaml", format!("actions: [{action}]"));
    let mut mcp = Mcp::start(&sandbox, "--as owner --workspace home");
    let cold = json!({ "state": { "domains": { "room": { "data": { "heat": 9 } } } } });
    assert_eq!(column(&mcp.call("plan", cold.clone())["steps"], "action"), ["light_stove"]);
    assert_eq!(column(&mcp.call("get_goals", cold)["goals"], "actual"), ["9"]);
    assert_eq!(column(&mcp.call("get_goals", json!({}))["goals"], "actual"), ["null"]);
}

#[test]
fn intents_are_judged_and_applied() {
    let sandbox = Sandbox::new();
    sandbox.write("s.yaml", fs::read(project("datasets/lighthouse/scenario.yaml")).unwrap());
    sandbox.ok("ingest s.yaml");
    let http = Http::start(&sandbox, "");
    let submit = |verb: &str, target: &str| {
        let intent =
            json!({ "type": "action", "actorId": "wren", "verb": verb, "targetIds": [target] });
        http.call("submit_intent", json!({ "intent": intent }))["isValid"].take()
    };
    assert_eq!((submit("move", "kitchen"), submit("take", "key")), (json!(true), json!(false)));
    let scene = http.call("get_scene", json!({ "viewer": "wren" }));
    assert_eq!(scene, sandbox.json("scene --viewer wren"));
}

#[test]
fn bad_arguments_are_named() {
    let sandbox = Sandbox::new();
    let mut mcp = Mcp::start(&sandbox, "");
    let cases = [
        ("get_facts", json!({ "subjcet_id": "a" }), "did you mean \"subject_id\"?"),
        ("get_facts", json!({ "subject_id": [5] }), "subject_id: invalid type: sequence"),
        (
            "get_facts",
            json!({ "subject_id": "a", "subject": "b" }),
            "\"subject_id\" is given twice",
        ),
        (
            "get_facts",
            json!({ "time_range": true }),
            "time_range is an object with any of: from, to",
        ),
        ("get_facts", json!({ "time_range": { "start": "2020" } }), "\"start\"; it takes from, to"),
        ("get_facts", json!({ "limit": -1 }), "limit: invalid value"),
        ("get_facts", json!({ "at": "soon" }), "at \"soon\""),
        ("update_hypothesis", json!({}), "the argument hypothesis_id is missing"),
        ("create_entities", json!({ "entities": [{ "name": "a" }] }), "entities[0]: missing field"),
        ("get_insights", json!({ "x": 1 }), "there is no argument \"x\"; it takes"),
    ];
    for (name, arguments, expected) in cases {
        let message = mcp.refused(name, arguments);
        assert!(message.contains(expected), "{message}");
    }
    for (name, expected) in [("get_fact", "did you mean \"get_facts\""), ("plan", "--workspace")] {
        let error = mcp.request("tools/call", json!({ "name": name }))["error"].take();
        assert!(error["message"].as_str().unwrap().contains(expected), "{error}");
    }
}

fn references<'a>(value: &'a Value, found: &mut BTreeSet<&'a str>) {
    found.extend(value["$ref"].as_str());
    let members = value.as_object().into_iter().flat_map(|object| object.values());
    members.chain(value.as_array().into_iter().flatten()).for_each(|it| references(it, found));
}

#[test]
fn the_tools_the_openapi_document_and_the_manual_list_the_same_operations() {
    let sandbox = Sandbox::new();
    sandbox.write("home/goals.yaml", "goals: []");
    // Listing the operations asks the model nothing.
    let model = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", model.local_addr().unwrap());
    let flags = &format!("--only all --as owner --workspace home --llm small --llm-url {url}");
    let tools = Mcp::start(&sandbox, flags).tools();
    let document = Http::start(&sandbox, flags).request("GET /openapi.json", &[], "").body;
    for tool in &tools {
        let post = &document["paths"][format!("/v1/{}", tool["name"].as_str().unwrap())]["post"];
        let request = &post["requestBody"]["content"]["application/json"]["schema"];
        assert_eq!(request, &tool["inputSchema"]);
        assert_eq!(post["x-read-only"], tool["annotations"]["readOnlyHint"]);
        assert_eq!([&request["type"], &tool["outputSchema"]["type"]], ["object"; 2], "{tool}");
    }

    let mut found = BTreeSet::new();
    references(&document, &mut found);
    assert!(found.contains("#/components/schemas/Fact"));
    found.retain(|reference| document.pointer(&reference[1..]).is_none());
    assert_eq!(found, BTreeSet::new());

    let manual = fs::read_to_string(project("docs/servers.md")).unwrap();
    let paths = document["paths"].as_object().unwrap();
    let names = paths.values().filter_map(|path| path["post"]["operationId"].as_str());
    let missing = Vec::from_iter(names.filter(|name| !manual.contains(&format!("`{name}`"))));
    assert_eq!(missing, [""; 0]);
}
