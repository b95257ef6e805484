//! What is hidden shapes no reply and no question to a model, and what is erased leaves nothing.

use std::sync::{Arc, Mutex};

use lifeworld::{LanguageModel, ModelQuestion, World};
use proptest::prelude::*;
use serde_json::{Value, from_value, json};

use super::ada;
use crate::sandbox::{NOW, Sandbox};

/// Keeps what it is told. It proposes the three words of a text, and relies on an allergy.
#[derive(Default)]
struct Parrot(Mutex<Vec<Value>>);

impl LanguageModel for Parrot {
    fn name(&self) -> &str {
        "parrot"
    }

    fn answer(&self, question: &ModelQuestion) -> Result<Value, String> {
        self.0.lock().unwrap().push(json!([question.context, question.schema]));
        Ok(match question.context["text"].as_str() {
            Some(text) => json!({"claims": [claim(text)]}),
            None => json!({"narrative": "Fine.", "statements": [claim("Ada lives_in Leeds")]}),
        })
    }
}

fn claim(words: &str) -> Value {
    let words = Vec::from_iter(words.split(' '));
    json!({"subject": words[0], "predicate": words[1], "object": words[2]})
}

fn with(mut request: Value, field: &str, value: Value) -> Value {
    request[field] = value;
    request
}

/// An operation, and its request.
type Call = (&'static str, Value);

fn reply(world: &mut World, role: &str, (operation, request): &Call) -> Result<Value, String> {
    world.set_role(role).unwrap();
    macro_rules! one_of {
        ($($name:ident)*) => {
            match *operation {
                $(stringify!($name) => {
                    world.$name(&from_value(request.clone()).unwrap()).map(|it| json!(it))
                })*
                other => panic!("no operation {other}"),
            }
        };
    }
    one_of!(assert on_user_turn decorate_prompt propose_proactive_message add_commitment
        close_commitment open_loops preference_trends register_task tasks report_task simulate
        narrate propose_claims)
    .map_err(|error| error.to_string())
}

/// Each would change some reply to [`asked`], if it were seen.
fn secrets() -> Vec<Call> {
    let flagged = |words| ("assert", with(claim(words), "flags", json!(["private"])));
    let hidden = |operation, request| (operation, with(request, "sensitive", json!(true)));
    let (words, feeling) = ("BTC is at $67,000. I feel overwhelmed", json!({"valence": -1}));
    vec![
        ("assert", claim("Ada allergic_to tea")),
        flagged("Ada lives_in Oslo"),
        flagged("Ada works_at Nordvik"),
        flagged("Ada dislikes tea"),
        flagged("Ada same_as Bo"),
        flagged("rent status done"),
        hidden("add_commitment", json!({"owner": "Ada", "description": "rent", "due": "2026"})),
        hidden("add_commitment", json!({"owner": "Ada", "description": "therapy"})),
        hidden("register_task", json!({"id": "digest", "priority": 9})),
        hidden("register_task", json!({"id": "refill"})),
        hidden(
            "on_user_turn",
            json!({"user_id": "Ada", "message": words, "emotion_state": feeling, "remember": true}),
        ),
        ("propose_claims", json!({"text": "Ada allergic_to figs"})),
    ]
}

fn asked() -> Vec<Call> {
    let supposed = json!([claim("Ada lives_in Rome"), claim("Ada works_at Nordvik")]);
    vec![
        ("on_user_turn", json!({"user_id": "Ada", "message": "Tea, therapy or rent?"})),
        ("propose_proactive_message", json!({"user_id": "Ada", "content": "Hi", "dry_run": true})),
        (
            "propose_proactive_message",
            json!({"user_id": "Ada", "content": "Hi", "max_initiative": 0}),
        ),
        (
            "propose_proactive_message",
            json!({"user_id": "Ada", "content": "Hi", "tags": ["requested"]}),
        ),
        ("add_commitment", json!({"owner": "Ada", "description": "rent"})),
        ("add_commitment", json!({"owner": "Bo", "description": "therapy"})),
        ("close_commitment", json!({"id": "therapy"})),
        ("register_task", json!({"id": "digest"})),
        ("report_task", json!({"id": "digest", "outcome": "completed", "note": "Sent"})),
        ("report_task", json!({"id": "refill", "outcome": "skipped"})),
        ("propose_claims", json!({"text": "Ada lives_in Oslo"})),
        ("propose_claims", json!({"text": "Ada allergic_to tea"})),
        ("simulate", json!({"claims": supposed})),
        ("open_loops", json!({})),
        ("preference_trends", json!({})),
        ("tasks", json!({})),
        // From here on, they are masked for the owner too.
        ("decorate_prompt", json!({"user_id": "Ada", "message": "Tea with Bo?", "max_chars": 400})),
        ("narrate", json!({"user_id": "Ada", "suppose": supposed})),
        ("narrate", json!({"explain": claim("Ada lives_in Leeds")})),
    ]
}

/// All that an agent and a model are told, when the owner makes the calls that are marked true.
fn told(calls: &[(bool, Call)]) -> Vec<String> {
    let (mut world, model) = (World::in_memory().unwrap(), Arc::new(Parrot::default()));
    world.set_now(Some(NOW.parse().unwrap()));
    world.set_language_model(model.clone());
    let known = ["Ada lives_in Leeds", "Ada works_at Acme", "Ada likes tea", "Bo likes jam"];
    let known = known.map(|it| ("assert", with(claim(it), "observed_at", json!("2020"))));
    // That a user spoke is no secret.
    let greeting = ("on_user_turn", json!({"user_id": "Ada", "message": "Hello"}));
    for call in known.iter().chain([&greeting]) {
        reply(&mut world, "owner", call).unwrap();
    }

    let mut told = Vec::new();
    let mut make = |role: &str, is_secret: bool, call: &Call| {
        let mut reply = reply(&mut world, role, call);
        // The one thing that a role may learn: that a message which it could otherwise send must wait.
        if let (Ok(reply), true) = (&mut reply, call.1["dry_run"] == true) {
            let reason =
                json!({"rule": "hidden", "effect": "block", "message": "this is not a good time"});
            let decision = &mut reply["decision"];
            if decision["reasons"] == json!([reason]) {
                (decision["reasons"], decision["effect"]) = (json!([]), json!("allow"));
            }
        }
        let sent = std::mem::take(&mut *model.0.lock().unwrap());
        let is_missing = matches!(call.0, "close_commitment" | "report_task");
        assert!(reply.is_ok() || is_missing, "{call:?}: {reply:?}");
        told.extend((!is_secret).then(|| format!("{role} {call:?}: {reply:?} {sent:?}")));
    };
    for (is_secret, call) in calls {
        make(if *is_secret { "owner" } else { "agent" }, *is_secret, call);
    }
    let asked = asked();
    let (_, reads) = asked.split_at(asked.len() - 7);
    reads[..4].iter().for_each(|call| make("agent", false, call));
    reads[4..].iter().for_each(|call| make("owner", false, call));
    told
}

fn any_order() -> impl Strategy<Value = Vec<(bool, Call)>> {
    let secrets = secrets().into_iter().map(|call| (true, call));
    let calls = secrets.chain(asked().into_iter().map(|call| (false, call)));
    Just(Vec::from_iter(calls)).prop_shuffle()
}

proptest! {
    #![proptest_config(ProptestConfig {
        max_shrink_iters: 0,
        ..ProptestConfig::with_cases(std::env::var("PROPTEST_CASES").map_or(2, |it| it.parse().unwrap()))
    })]

    #[test]
    fn replies_and_prompts_are_the_same_without_what_is_hidden(calls in any_order()) {
        let open = Vec::from_iter(calls.iter().filter(|(is_secret, _)| !is_secret).cloned());
        for (beside_secrets, alone) in told(&calls).into_iter().zip(told(&open)) {
            prop_assert_eq!(beside_secrets, alone);
        }
    }
}

#[test]
fn a_report_is_not_hidden_with_an_earlier_registration() {
    let sandbox = ada();
    sandbox.ok("agency register refill --sensitive");
    sandbox.ok("agency register refill");
    sandbox.ok("agency report refill completed");
    assert_eq!(sandbox.rows("--as agent agency tasks", &["status"]), ["finished"]);
}

#[track_caller]
fn assert_gone(sandbox: &Sandbox, words: &[&str]) {
    let file = std::fs::read(sandbox.path("world.db")).unwrap();
    let file = String::from_utf8_lossy(&file);
    words.iter().for_each(|word| assert!(!file.contains(word), "{word} is left"));
    sandbox.ok("doctor");
}

#[test]
fn a_user_is_erased_with_what_they_said_and_took_on() {
    let sandbox = Sandbox::new();
    sandbox.ok("agency turn Quilla 'I weigh 82.375 kg. I feel overwhelmed' --emotion wistful");
    sandbox.ok("agency turn Bo Hello");
    sandbox.ok("agency message Quilla Hello --goal quokkas --tag requested");
    sandbox.ok("--as agent agency commit Quilla 'repay the loan' --to Bo --due 2026-07-01");
    sandbox.ok("agency close 'repay the loan'");
    sandbox.ok("agency commit Bo 'paint the shed' --due 2026-06-02");
    sandbox.ok("agency commit Quilla 'paint the shed' --to Xanthe");
    sandbox.ok("agency register visit --payload '{\"who\": \"Quilla\"}'");
    sandbox.ok("agency report visit failed --note 'Door was bolted'");
    sandbox.ok("agency register pay");
    let paid = sandbox.json("agency report pay completed --note 'Paid Quilla'");
    assert_eq!(paid["last_note"], "Paid Quilla");
    let mut world = World::open(sandbox.path("world.db")).unwrap();
    world.set_language_model(Arc::new(Parrot::default()));
    reply(&mut world, "agent", &("propose_claims", json!({"text": "Quilla likes kumquats"})))
        .unwrap();
    drop(world);

    sandbox.ok("erase --entity Quilla --mentions --yes");
    let words = ["Quilla", "82.375", "wistful", "quokkas", "loan", "Xanthe", "bolted", "kumquats"];
    assert_gone(&sandbox, &words);
    assert_eq!(sandbox.json("query 'distressed(who, _)'"), json!([]));
    assert_eq!(sandbox.rows("agency loops", &["id", "urgency"]), ["paint the shed due_soon"]);
    assert_eq!(sandbox.rows("agency tasks", &["id", "status"]), ["pay finished"]);
}

#[test]
fn a_turns_event_is_erased_with_its_values_and_commitments() {
    let sandbox = Sandbox::new();
    let turn = sandbox.json("agency turn Ada 'I weigh 82.375 kg' --remember");
    let event = turn["event"].as_str().unwrap();
    sandbox.ok(&format!("agency commit Ada 'repay the loan' --due 2026-07-01 --event {event}"));
    sandbox.ok("--now 2026-06-02 agency close 'repay the loan'");
    sandbox.ok(&format!("erase --event {event} --yes"));
    assert_gone(&sandbox, &["82.375", "loan"]);
}
