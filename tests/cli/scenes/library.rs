//! Intents, validators, noise and judges, through `World`.

use std::cell::RefCell;

use lifeworld::*;
use serde_json::{Value, json};

fn ingest(world: &World, row: Value) -> Ingested {
    world.ingest([Input::bytes("row.json", row.to_string())], &Ingest::default()).unwrap()
}

/// Every private value has `secret` in it. It is set far in the future.
fn scenario() -> Value {
    let private = |name, value, allowed: &[&str]| json!({"name": name, "value": value, "allowedEntities": allowed});
    let public = |name, value| json!({"name": name, "value": value, "visibility": "PUBLIC"});
    json!({
        "id": "barge", "startTime": "2300-01-01T08:00:00Z",
        "world": {"attributes": [private("fate", "secret-storm", &[])]},
        "locations": [
            {"id": "deck", "connections": [{"targetId": "galley", "soundProp": 6}, {"targetId": "hold", "locked": true}]},
            {"id": "galley", "attributes": [private("cache", "secret-rum", &["b"])]},
            {"id": "hold"},
        ],
        "entities": [
            {"id": "a", "locationId": "deck", "attributes": [private("name", "secret-Ama", &["a"])]},
            {"id": "b", "locationId": "galley", "initialMemories": ["I hid the rum."], "attributes": [
                private("name", "secret-Bo", &["b"]), private("fever", "secret-high", &[]), public("hat", "straw hat"),
            ]},
            {"id": "c", "locationId": "deck"},
            {"id": "rope", "locationId": "deck", "isAgent": false, "attributes": [private("flaw", "secret-frayed", &["c"])]},
            {"id": "ladle", "isAgent": false, "ownerId": "b"},
        ],
    })
}

pub fn barge() -> World {
    let world = World::in_memory().unwrap();
    ingest(&world, scenario());
    world
}

fn act(world: &World, actor: &str, verb: &str, targets: &[&str]) -> Verdict {
    world.act(&Intent::action(actor, verb, targets), &Act::default()).unwrap()
}

fn scene(world: &World) -> Scene {
    world.scene(&SceneQuery::default()).unwrap()
}

fn seen_by(world: &World, viewer: &str) -> Scene {
    world.scene(&SceneQuery::default().viewer(viewer)).unwrap()
}

fn entity(scene: Scene, id: &str) -> SceneEntity {
    scene.entities.into_iter().find(|it| it.id == id).unwrap()
}

#[test]
fn a_refusal_gives_every_reason_and_changes_nothing() {
    let world = barge();
    let before = scene(&world);
    let verdict = act(&world, "a", "give", &["ladle", "b"]);
    assert_eq!(verdict.reason, "a does not own ladle; b is not here; ladle is not here");
    assert!(!verdict.is_valid && !verdict.needs_confirmation && verdict.deltas.is_empty());
    assert_eq!(scene(&world), before);
}

#[test]
fn deltas_start_at_the_new_clock_and_cite_their_intent() {
    let world = barge();
    act(&world, "a", "take", &["rope"]);
    let verdict = act(&world, "a", "move", &["galley"]);
    assert_eq!(
        json!(verdict.deltas[..3]),
        json!([
            {"kind": "time", "minutesToAdvance": 2, "explanation": "Walking to the next place is quick."},
            {"kind": "position", "entityId": "a", "from": "deck", "to": "galley"},
            {"kind": "position", "entityId": "rope", "from": "deck", "to": "galley"},
        ])
    );
    let place = |at: &str| {
        let query = FactsQuery::default().subject("rope").predicate("scene_place").at(at);
        Vec::from_iter(world.facts(&query).unwrap().into_iter().map(|fact| fact.object))
    };
    assert_eq!([place("2300-01-01T08:02:59Z"), place("2300-01-01T08:03Z")], [["deck"], ["galley"]]);
    let earlier = world.scene(&SceneQuery::default().at("2300-01-01T08:02Z")).unwrap();
    assert_eq!(earlier.memories.last().unwrap().content, "take: rope");

    world.retract(&Retract::event(verdict.event.unwrap())).unwrap();
    assert_eq!(scene(&world).entities, earlier.entities);
}

#[test]
fn a_stranger_keeps_the_alias_of_the_first_meeting() {
    let world = barge();
    act(&world, "a", "move", &["galley"]);
    let doff = Intent::action("b", "set", &["b"]).with("attribute=hat").with("value=");
    assert!(world.act(&doff, &Act::default()).unwrap().is_valid);
    let stranger = entity(seen_by(&world, "a"), "b");
    assert_eq!(
        (stranger.label.as_str(), stranger.attributes),
        ("the stranger (straw hat)", vec![])
    );
    assert_eq!(entity(seen_by(&world, "b"), "b").label, "secret-Bo");
}

#[test]
fn words_are_remembered_by_those_who_could_hear_them() {
    let world = barge();
    let clock = scene(&world).clock;
    for intent in [
        Intent::new(IntentType::Dialogue, "a", "Ahoy"),
        Intent::new(IntentType::Dialogue, "a", "Psst").with("whisper"),
        Intent::new(IntentType::Thought, "a", "Who is that?"),
        Intent::new(IntentType::Monologue, "b", "Soup again"),
    ] {
        assert!(world.act(&intent, &Act::default()).unwrap().deltas.is_empty());
    }
    let recalled =
        seen_by(&world, "b").memories.into_iter().map(|it| (it.kind, it.actor, it.content));
    assert_eq!(
        json!(Vec::from_iter(recalled)),
        json!([
            [null, "secret-Bo", "I hid the rum."],
            ["dialogue", "someone", "Ahoy"],
            ["monologue", "secret-Bo", "Soup again"]
        ])
    );
    assert_eq!(scene(&world).clock, clock);
}

#[test]
fn another_role_may_act_but_not_change_the_validators() {
    let mut role = barge();
    role.set_role("agent").unwrap();
    assert!(act(&role, "a", "take", &["rope"]).is_valid);
    assert_eq!(
        role.load_validator(&Validator::new("v", "")).unwrap_err().kind(),
        ErrorKind::Denied
    );
}

#[test]
fn validators_come_and_go_and_only_soft_ones_yield() {
    let world = barge();
    let take = |request: &Act| world.act(&Intent::action("a", "take", &["rope"]), request).unwrap();
    let insisting = Act::default().override_objections(true);
    let soft = r#"objection("it is wet") :- intent_action(_, "take")."#;
    world.load_validator(&Validator::new("wet", soft)).unwrap();
    assert!(take(&Act::default()).needs_confirmation);

    // A validator sees the rest of the world too, as of the scene's clock.
    ingest(
        &world,
        json!({"subject": "rope", "predicate": "tied_to", "object": "mast", "valid_from": "2299"}),
    );
    let hard = r#"refusal("it is tied") :- intent_target(_, thing), holds(thing, "tied_to", _)."#;
    world.load_validator(&Validator::new("tied", hard)).unwrap();
    let refused = take(&insisting);
    assert_eq!(
        (refused.reason.as_str(), refused.needs_confirmation),
        ("it is tied; it is wet", false)
    );
    world.unload_validator("tied").unwrap();
    assert!(take(&insisting).is_valid);
    assert_eq!(world.validators().unwrap(), [Validator::new("wet", soft)]);
}

#[test]
fn an_effect_s_text_is_compared_as_the_ledger_keeps_it() {
    let rules = concat!(
        r#"verb("dye", 1, ""). verb("redye", 1, ""). verb("misname", 1, ""). "#,
        r#"effect_attribute("ladle", "hue", "red") :- intent_action(_, "dye"). "#,
        r#"effect_attribute("ladle", "hue", "red ") :- intent_action(_, "redye"). "#,
        "effect_attribute(\"ladle\", \"e\u{301}tat\", \"x\") :- intent_action(_, \"misname\").",
    );
    let world = barge();
    world.load_validator(&Validator::new("dyes", rules)).unwrap();
    assert!(act(&world, "a", "dye", &[]).is_valid);
    assert!(act(&world, "a", "redye", &[]).is_valid);
    let error = world.act(&Intent::action("a", "misname", &[]), &Act::default()).unwrap_err();
    assert!(error.to_string().contains("Unicode NFC"), "{error}");
    let attributes = entity(scene(&world), "ladle").attributes;
    assert_eq!(Vec::from_iter(attributes.iter().map(|it| it.value.as_str())), ["red"]);
}

#[test]
fn noise_is_off_by_default_and_repeats_with_its_seed() {
    let play = |noise: Value| {
        let (world, request) =
            (barge(), Act::default().noise(serde_json::from_value::<Noise>(noise).unwrap()));
        let turn = |actor| world.act(&Intent::action(actor, "wait", &[]), &request).unwrap();
        ["a", "b", "c", "a"].map(turn)
    };
    assert!(play(json!({})).iter().all(|it| it.is_valid && it.noise.is_empty()));
    let whimsical = |seed| play(json!({"seed": seed, "spontaneity": 1, "whim": 1}));
    let first = whimsical(1);
    assert_eq!(whimsical(1), first);
    assert!((2..8).any(|seed| whimsical(seed) != first));
    assert!(first.iter().all(|it| it.performed.is_some()));
    assert!(play(json!({"mishap": 1})).iter().all(|it| it.noise.len() == 1));
}

#[test]
fn of_racing_intents_only_one_takes_the_thing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("barge.db");
    ingest(&World::open_or_create(&path).unwrap(), scenario());
    let grab = |actor| act(&World::open(&path).unwrap(), actor, "take", &["rope"]).is_valid;
    let taken = std::thread::scope(|scope| {
        ["a", "c", "a", "c"]
            .map(|actor| scope.spawn(move || grab(actor)))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(taken.into_iter().filter(|it| *it).count(), 1);
}

#[test]
fn a_world_holds_one_scenario_and_a_replay_resets_nothing() {
    let world = barge();
    act(&world, "a", "move", &["galley"]);
    assert_eq!(ingest(&world, scenario()).added, 0);
    assert_eq!(entity(scene(&world), "a").location_id.unwrap(), "galley");
    let other = Input::bytes("f", scenario().to_string().replace("straw", "felt"));
    assert!(
        world.ingest([other], &Ingest::default()).unwrap_err().to_string().contains("new world")
    );
}

/// Gives one answer to everything on its topic, and keeps the questions.
struct Scripted<F>(JudgeTopic, F, RefCell<Vec<JudgeQuestion>>);

impl<F: Fn() -> Value> Judge for Scripted<F> {
    fn answer(&self, question: &JudgeQuestion) -> Result<Value, String> {
        self.2.borrow_mut().push(question.clone());
        Ok(self.1())
    }

    fn answers(&self, topic: JudgeTopic) -> bool {
        topic == self.0
    }
}

fn judged(
    world: &World,
    intent: &Intent,
    topic: JudgeTopic,
    answer: impl Fn() -> Value,
) -> (Verdict, Vec<JudgeQuestion>) {
    let judge = Scripted(topic, answer, RefCell::default());
    (world.act_with_judge(intent, &Act::default(), &judge).unwrap(), judge.2.into_inner())
}

fn ruling(steps: &[[&str; 2]]) -> Value {
    let steps = Vec::from_iter(
        steps.iter().map(|[verb, target]| json!({"verb": verb, "targetIds": [target]})),
    );
    json!({"isValid": true, "reason": "It can be done.", "steps": steps, "minutesToAdvance": 9})
}

#[test]
fn free_text_needs_a_judge_whose_word_is_held_to_the_rules() {
    let (world, intent) =
        (barge(), Intent::new(IntentType::Action, "a", "I make off with the rope"));
    assert!(
        world
            .act(&intent, &Act::default())
            .unwrap()
            .reason
            .contains(r#"give it a "verb" (drop, give"#)
    );
    let before = scene(&world);
    for (answer, reason) in [
        (json!({"isValid": false, "reason": "Too heavy."}), "Too heavy."),
        (json!({"isValid": "yes"}), "does not fit its schema"),
        (json!({"isValid": true, "reason": "", "minutesToAdvance": 99_999}), "outside the bounds"),
        (ruling(&[["take", "rope"], ["move", "hold"]]), "the way to hold is locked"),
    ] {
        let (verdict, _) = judged(&world, &intent, JudgeTopic::Action, || answer.clone());
        assert!(!verdict.is_valid && verdict.reason.contains(reason), "{verdict:?}");
        assert_eq!(scene(&world), before);
    }
    let mut answer = ruling(&[["take", "rope"], ["move", "galley"]]);
    answer["validators"] = json!([
        {"name": "watched", "rules": "objection(\"c is watching\") :- intent_action(_, \"take\")."},
        {"name": "cheat", "rules": "effect_place(\"a\", \"hold\")."},
    ]);
    let (verdict, _) = judged(&world, &intent, JudgeTopic::Action, || answer.clone());
    assert_eq!(verdict.clock, before.clock.plus(9 * Time::MINUTE));
    assert_eq!(entity(scene(&world), "rope").location_id.unwrap(), "galley");
    assert_eq!((verdict.proposed_validators.len(), verdict.warnings.len()), (1, 1));
}

#[test]
fn a_judge_may_time_actions_and_coin_aliases_from_public_attributes() {
    let world = barge();
    let (_, asked) = judged(
        &world,
        &Intent::action("a", "move", &["galley"]),
        JudgeTopic::Alias,
        || json!({"alias": "the cook"}),
    );
    assert!(asked.iter().any(|it| it.context == json!({"attributes": {"hat": "straw hat"}})));
    assert!(asked.iter().all(|it| !it.context.to_string().contains("secret")));
    assert_eq!(entity(seen_by(&world, "a"), "b").label, "the cook");
    let slow = json!({"minutesToAdvance": 25, "explanation": "The deck is icy."});
    let (verdict, _) =
        judged(&world, &Intent::action("a", "move", &["deck"]), JudgeTopic::Duration, || {
            slow.clone()
        });
    assert_eq!(verdict.clock.to_string(), "2300-01-01T08:27:00Z");
}

#[test]
fn a_ruling_is_sought_again_if_the_scene_moved_on_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let [world, rival] =
        [(); 2].map(|()| World::open_or_create(folder.path().join("barge.db")).unwrap());
    ingest(&world, scenario());
    let rival = RefCell::new(Some(rival));
    let (verdict, asked) = judged(
        &world,
        &Intent::new(IntentType::Action, "a", "I grab it"),
        JudgeTopic::Action,
        || {
            if let Some(rival) = rival.take() {
                assert!(act(&rival, "c", "take", &["rope"]).is_valid);
            }
            ruling(&[["take", "rope"]])
        },
    );
    assert_eq!((verdict.reason.as_str(), asked.len()), ("rope belongs to someone else", 2));
}
