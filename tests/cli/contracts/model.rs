use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use lifeworld::{ErrorKind, LanguageModel, ModelQuestion, PlanQuery, World};
use serde_json::{Value, json};

use super::fake_model::{FakeModel, wrote};
use super::{ada, household};
use crate::sandbox::Sandbox;

/// Has a model propose one claim about Ada.
#[track_caller]
fn propose(sandbox: &Sandbox, role: &str, mut claim: Value) -> Value {
    claim["subject"] = "Ada".into();
    let model = FakeModel::with([wrote(json!({"claims": [claim]}))]);
    sandbox.json(&format!("--as {role} propose 'Some news.' --user Ada {}", model.flags()))
}

#[track_caller]
fn proposed(sandbox: &Sandbox, predicate: &str, object: &str) -> String {
    let reply = propose(sandbox, "agent", json!({"predicate": predicate, "object": object}));
    reply["hypotheses"][0]["id"].as_str().unwrap().to_owned()
}

fn status(sandbox: &Sandbox, id: &str) -> Value {
    sandbox.json(&format!("hypothesis show {id}"))["status"].take()
}

#[test]
fn a_proposal_waits_for_another_source() {
    let sandbox = ada();
    let before = sandbox.json("facts --history");
    let id = proposed(&sandbox, "likes", "tea");
    assert_eq!(proposed(&sandbox, "likes", "tea"), id);
    assert_eq!(sandbox.rows("hypotheses", &["status", "proposed_by"]), ["open model:tiny"]);
    sandbox.ok(&format!("--as agent hypothesis evidence {id} a b c d"));
    sandbox.refused(&format!("--as agent hypothesis confirm {id}"));
    assert_eq!(status(&sandbox, &id), "needs_user_confirmation");
    assert_eq!(sandbox.json("facts --history"), before);

    sandbox.ok("assert Ada likes tea --source diary --confidence 0.6");
    assert_eq!(status(&sandbox, &id), "confirmed");
    assert_eq!(sandbox.rows("facts --predicate likes", &["confidence"]), ["0.6"]);
    let again = propose(&sandbox, "agent", json!({"predicate": "likes", "object": "tea"}));
    assert_eq!((&again["known"][0]["object"], &again["hypotheses"]), (&json!("tea"), &json!([])));
}

#[test]
fn the_user_accepts_or_rejects_one() {
    let sandbox = ada();
    let dated =
        json!({"predicate": "visited", "object": "Rome", "valid_from": "2024", "valid_to": "2025"});
    let id = propose(&sandbox, "owner", dated)["hypotheses"][0]["id"].as_str().unwrap().to_owned();
    sandbox.ok(&format!("hypothesis confirm {id}"));
    assert_eq!(sandbox.rows("facts --predicate visited --at 2024-06", &["object"]), ["Rome"]);
    assert!(sandbox.ok("why Ada visited Rome").contains("model:tiny"));

    let before = sandbox.json("facts --history");
    let id = proposed(&sandbox, "likes", "eels");
    sandbox.ok(&format!("hypothesis reject {id}"));
    assert_eq!(
        (proposed(&sandbox, "likes", "eels"), status(&sandbox, &id)),
        (id, "rejected".into())
    );
    assert_eq!(sandbox.json("facts --history"), before);
    sandbox.ok("erase --source model:tiny --yes");
    assert_eq!(sandbox.json("hypotheses"), json!([]));
}

#[test]
fn against_a_confident_fact_only_an_override_will_do() {
    let sandbox = ada();
    let home = || sandbox.rows("facts --predicate lives_in", &["object"]);
    let id = proposed(&sandbox, "lives_in", "Oslo");
    sandbox.ok("assert Ada lives_in Oslo --source rumour --confidence 0.6");
    assert_eq!(status(&sandbox, &id), "needs_user_confirmation");
    let refusal = sandbox.refused(&format!("hypothesis confirm {id}"));
    assert!(refusal.contains("\"Ada lives_in Leeds\"; confirm it with --override"), "{refusal}");
    sandbox.refused(&format!("--as agent hypothesis confirm {id} --override"));
    assert_eq!(home(), ["Leeds"]);
    sandbox.ok(&format!("hypothesis confirm {id} --override"));
    assert_eq!(home(), ["Oslo"]);
    sandbox.ok(&format!("hypothesis reopen {id}"));
    assert_eq!(home(), ["Leeds"]);
}

#[test]
fn proposals_are_checked_and_masked_as_claims_are() {
    let sandbox = ada();
    let undated = json!({"predicate": "likes", "object": "tea", "valid_from": "2023-02-30"});
    assert!(propose(&sandbox, "owner", undated)["discarded"][0].to_string().contains("valid_from"));
    let secret =
        propose(&sandbox, "agent", json!({"predicate": "diagnosed_with", "object": "gout"}));
    assert_eq!(secret["hypotheses"][0]["life_area"], "health");
    assert_eq!(sandbox.json("--as coach hypotheses"), json!([]));
    proposed(&sandbox, "likes", "tea");
    sandbox.write("ontology.yaml", "predicates: {likes: {sensitive: true}}");
    sandbox.ok("init --ontology ontology.yaml");
    assert_eq!(sandbox.json("--as coach hypotheses"), json!([]));
    assert_eq!(sandbox.json("hypotheses").as_array().unwrap().len(), 2);
}

#[test]
fn an_answer_that_is_wrong_is_refused_and_leaves_nothing() {
    let sandbox = ada();
    let tea = json!({"subject": "Ada", "predicate": "likes", "object": "tea"});
    let with = |field: &str, value: Value| {
        let mut claim = tea.clone();
        claim[field] = value;
        wrote(json!({"claims": [claim]}))
    };
    let cut = json!({"choices": [{"message": {"content": "{"}, "finish_reason": "length"}]});
    for (reply, cause) in [
        (wrote("Sure! Ada likes tea."), "is not JSON"),
        (wrote(json!({})), "has no claims"),
        (wrote(json!({"claims": vec![&tea; 9]})), "too many items"),
        (with("confirmed", true.into()), "claims[0] has a field that was not asked for"),
        (with("predicate", "same_as".into()), "claims[0].predicate is none of the choices"),
        (with("object", 7.into()), "claims[0].object is no string"),
        ((200, cut), "ran out of tokens"),
        ((200, json!([])), "no chat message"),
        ((404, json!({"error": {"message": "no such model"}})), "404 Not Found: \"no such model\""),
    ] {
        let refusal =
            sandbox.refused(&format!("propose news {}", FakeModel::with([reply]).flags()));
        assert!(refusal.contains(cause), "{refusal}");
    }
    assert_eq!(sandbox.json("hypotheses"), json!([]));
    let wrapped = format!("<think>{{hm}}</think>\n{}", json!({"claims": [tea]}));
    let model = FakeModel::with([wrote(wrapped)]);
    assert!(sandbox.ok(&format!("propose news {}", model.flags())).contains("Ada likes tea"));
}

#[test]
fn the_key_is_sent_and_never_shown() {
    let sandbox = ada();
    let echo = json!({"error": {"message": "bad key hunter2"}});
    let model = FakeModel::with([(401, echo.clone()), (500, echo)]);
    for line in ["propose news", "propose news", "propose --help"] {
        let mut command = sandbox.command(line);
        command.env("LIFEWORLD_LLM", "tiny").env("LIFEWORLD_LLM_KEY", "hunter2");
        let url = format!("{}/?token=hunter3", model.url);
        let done = command.env("LIFEWORLD_LLM_URL", url).output().unwrap();
        let printed = String::from_utf8([done.stdout, done.stderr].concat()).unwrap();
        assert!(printed.contains("model") && !printed.contains("hunter"), "{printed}");
    }
    let sent = model.sent().unwrap();
    assert!(sent.head.starts_with("POST /v1/chat/completions?token=hunter3 "), "{}", sent.head);
    assert!(sent.head.contains("Bearer hunter2"));
    assert_eq!(
        sent.body["response_format"]["json_schema"]["schema"]["required"],
        json!(["claims"])
    );
}

#[test]
fn a_missing_or_silent_model_is_an_error() {
    let sandbox = ada();
    assert!(sandbox.refused("narrate why").contains("needs a language model"));
    assert!(sandbox.refused("narrate why --llm tiny").contains("both --llm and --llm-url"));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let flags = format!("--llm tiny --llm-url http://{}", silent.local_addr().unwrap());
    let refusal = sandbox.refused(&format!("narrate why {flags} --llm-timeout 1"));
    assert!(refusal.contains("no answer within"), "{refusal}");
}

#[test]
fn a_narration_is_of_masked_facts_and_is_checked_against_them() {
    let sandbox = ada();
    let said =
        |predicate, object| json!({"subject": "Ada", "predicate": predicate, "object": object});
    let statements = [said("lives_in", "Oslo"), said("works_at", "Nordvik")];
    let answer = wrote(json!({"narrative": "Ada will ski.", "statements": statements}));
    let model = FakeModel::with([answer.clone(), answer]);
    let before = sandbox.json("facts --history");
    let suppose = "--suppose Ada lives_in Oslo --suppose Ada diagnosed_with zebrapox";
    let reply = sandbox.json(&format!("narrate --user Ada {suppose} {}", model.flags()));
    let sent = model.sent().unwrap().body.to_string();
    assert!(sent.contains("Ada lives_in Oslo would hold") && sent.contains("sailing"), "{sent}");
    assert!(!sent.contains("zebra"), "{sent}");
    // Living in Oslo was supposed, and the new employer was not.
    let [wrong] = &reply["contradictions"].as_array().unwrap()[..] else { panic!("{reply}") };
    assert_eq!(
        (&wrong["believed"]["object"], &reply["text"]),
        (&json!("Acme"), &json!("Ada will ski."))
    );
    assert_eq!((sandbox.json("facts --history"), sandbox.json("hypotheses")), (before, json!([])));

    sandbox.refused(&format!("narrate --explain Ada allergic_to zebranuts {}", model.flags()));
    assert!(model.sent().is_none());
    let told = sandbox.run(&format!("narrate --explain Ada lives_in Leeds {}", model.flags()));
    assert!(model.sent().unwrap().body.to_string().contains("is believed from 2020-01-01"));
    assert!(told.stderr.contains("but the fact is that Ada lives_in Leeds"), "{told:?}");
}

#[test]
fn the_judge_sees_a_masked_scene_and_is_held_to_the_rules() {
    let sandbox = Sandbox::with_dataset("lighthouse/scenario.yaml");
    sandbox.ok("assert keeper scene_attribute 'illness = zebrapox' --from 1891 --flag private");
    assert!(sandbox.ok("scene").contains("zebrapox"));
    sandbox.write("go.json", r#"{"type": "action", "actorId": "wren", "content": "I hurry in"}"#);
    let ruling = |place: &str| {
        let steps = [json!({"verb": "move", "targetIds": [place]})];
        wrote(json!({"isValid": true, "reason": "Fine.", "steps": steps}))
    };
    let model = FakeModel::with([ruling("kitchen"), ruling("store")]);
    let act = format!("act go.json {}", model.flags());
    assert!(sandbox.ok(&act).contains("wren is now in kitchen"));
    let sent = model.sent().unwrap().body.to_string();
    assert!(sent.contains("grey beard") && !sent.contains("zebrapox"), "{sent}");
    let refused = sandbox.run(&act);
    assert!(refused.status == 1 && refused.stdout.contains("locked"), "{refused:?}");
}

#[test]
fn on_request_the_judge_gives_durations_and_aliases() {
    let lighthouse = || Sandbox::with_dataset("lighthouse/scenario.yaml");
    let (sandbox, enter) = (lighthouse(), "act --actor wren move kitchen");
    assert!(sandbox.refused(&format!("{enter} --judge-durations")).contains("--llm"));
    let model = FakeModel::with([wrote(json!({"minutesToAdvance": 25, "explanation": "Ice."}))]);
    let said = sandbox.ok(&format!("{enter} --judge-durations {}", model.flags()));
    assert!(said.contains("25 minutes later. Ice."), "{said}");

    let meet = |sandbox: &Sandbox| {
        let model = FakeModel::with(vec![wrote(json!({"alias": "the old salt"})); 4]);
        let verdict = sandbox.json(&format!("{enter} --judge-aliases {}", model.flags()));
        let sent = std::iter::from_fn(|| model.sent()).map(|it| it.body.to_string());
        (verdict, String::from_iter(sent))
    };
    let (verdict, sent) = meet(&lighthouse());
    assert!(sent.contains("grey beard"), "{sent} {verdict}");
    assert!(verdict["deltas"].to_string().contains("the old salt"), "{verdict}");

    let sandbox = lighthouse();
    sandbox.ok("assert keeper scene_attribute 'rash = zebrapox' --from 1891 --flag private");
    sandbox.ok("assert keeper scene_public rash --from 1891");
    let (verdict, sent) = meet(&sandbox);
    assert!(!sent.contains("zebrapox"), "{sent}");
    assert!(verdict["warnings"].to_string().contains("hidden from the model"), "{verdict}");
}

#[test]
fn the_live_loop_sends_the_models_advice_with_a_handoff() {
    let sandbox = Sandbox::new();
    sandbox.write("ws/domains.yaml", "domains: [{name: ci, value: {failures: 7}}]");
    let goal = "{id: green, type: Threshold, selector: domains.ci.data.failures, max: 3}";
    sandbox.write("ws/goals.yaml", format!("goals: [{goal}]"));
    sandbox.write("ws/actions.yaml", "actions: [{id: triage, tier: tier_2, goalId: green}]");
    let model = FakeModel::with([wrote(json!({"reason": "A flaky runner.", "action": null}))]);
    let mut command = sandbox.command(&format!("run --workspace ws --for 120 {}", model.flags()));
    let mut running = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(running.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| line.unwrap().parse::<Value>().unwrap());
    let request = events.find(|event| event["topic"] == "agent.skill.request");
    running.kill().unwrap();
    running.wait().unwrap();
    let request = request.unwrap().to_string();
    assert!(request.contains(r#""reason":"A flaky runner.","model":"tiny""#), "{request}");
    assert!(model.sent().unwrap().body.to_string().contains("failures"));
}

struct Adviser(Mutex<(Value, String)>);

impl LanguageModel for Adviser {
    fn name(&self) -> &str {
        "adviser"
    }

    fn answer(&self, question: &ModelQuestion) -> Result<Value, String> {
        let (action, told) = &mut *self.0.lock().unwrap();
        *told = question.context.to_string();
        Ok(json!({"reason": "It may help.", "action": action}))
    }
}

#[test]
fn advice_is_an_applicable_action_and_hidden_causes_are_not_handed_over() {
    let sandbox = household();
    sandbox.ok("assert Noor has_symptom zebrapox");
    sandbox.write(
        "well.dl",
        ".decl unwell(who: symbol)\nunwell(who) :- holds(who, \"has_symptom\", _).",
    );
    sandbox.ok("rules install well.dl");
    let append = |name: &str, more: &str| {
        let path = sandbox.path("workspace").join(name);
        std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + more).unwrap();
    };
    append("goals.yaml", "  - {id: well, type: Rule, when: '!unwell(\"Noor\")'}\n");
    append("actions.yaml", "  - {id: nurse, tier: tier_2, goalId: well}\n");

    let mut world = World::open(sandbox.path("world.db")).unwrap();
    world.set_now(Some(crate::sandbox::NOW.parse().unwrap()));
    world.load_workspace(sandbox.path("workspace")).unwrap();
    let state = std::fs::read(sandbox.path("state.json")).unwrap();
    world.set_state(serde_json::from_slice(&state).unwrap()).unwrap();
    let adviser = Arc::new(Adviser(Mutex::new(("drop_oldest_backup".into(), String::new()))));
    world.set_language_model(adviser.clone());
    let steps = world.plan(&PlanQuery::default()).unwrap().steps;
    let delegate =
        |action: &str| world.delegate(steps.iter().find(|it| it.action == action).unwrap());

    assert_eq!(delegate("nurse").unwrap_err().kind(), ErrorKind::Denied);
    let question = delegate("rethink_week").unwrap();
    assert_eq!(question.ask().unwrap().action.as_deref(), Some("drop_oldest_backup"));
    assert!(adviser.0.lock().unwrap().1.contains("balanced_week"));
    adviser.0.lock().unwrap().0 = "wipe_disk".into();
    assert_eq!(question.ask().unwrap_err().kind(), ErrorKind::Model);
}
