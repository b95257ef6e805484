//! No sequence of intents, however noisy, breaks an invariant or shows a viewer a secret.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld::*;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::library::barge;

/// A careless author's verbs, whose effects would break every invariant if they could.
const RECKLESS: &str = r#"
    verb("hurl", 0, ""). verb_target("hurl", 1, "anything"). verb_target("hurl", 2, "location").
    effect_place(thing, to) :- intent_action(_, "hurl"), intent_target(1, thing), intent_target(2, to), to != "hold".
    verb("split", 1, "").
    effect_place(actor, to) :- intent_action(actor, "split"), scene_kind(to, "location").
    verb("share", 1, ""). verb_target("share", 1, "anything").
    effect_owner(thing, agent) :- intent_action(_, "share"), intent_target(1, thing), intent_reaches(agent), scene_kind(agent, "agent").
    whim("split", "", ""). whim("share", "rope", "").
    mishap("scatter", "", "everything scatters", 0).
    effect_place(thing, to) :- mishap_chosen("scatter", _), scene_place(thing, _), scene_kind(to, "location").
"#;

fn any_intent() -> impl Strategy<Value = Intent> {
    const AGENTS: &[&str] = &["a", "b", "c"];
    const OBJECTS: &[&str] = &["rope", "ladle"];
    const PLACES: &[&str] = &["deck", "galley", "hold"];
    const ANYTHING: &[&str] =
        &["a", "b", "rope", "ladle", "galley", "deck->hold", "scene:barge", "nothing"];
    let one = |verbs: &'static [&str], targets: &'static [&str]| {
        (select(verbs), select(targets).prop_map(|it| vec![it]))
    };
    let two = |verb, first: &'static [&str], second: &'static [&str]| {
        (Just(verb), (select(first), select(second)).prop_map(|(a, b)| vec![a, b]))
    };
    let deed = prop_oneof![
        3 => one(&["move"], PLACES),
        3 => one(&["take", "drop", "share"], OBJECTS),
        2 => two("give", OBJECTS, AGENTS),
        2 => one(&["set"], ANYTHING),
        1 => two("hurl", ANYTHING, PLACES),
        1 => (select(&["move", "take", "give", "split", "wait"][..]), prop::collection::vec(select(ANYTHING), 0..3)),
    ];
    let attribute = select(&["name", "fever", "flaw", "cache", "locked", "hat"][..]);
    (select(AGENTS), deed, attribute, 0..3, prop::bool::weighted(0.1)).prop_map(
        |(actor, (verb, targets), attribute, value, speaks)| {
            let mut intent =
                Intent::action(actor, verb, &targets).with(&format!("attribute={attribute}"));
            if speaks {
                intent.kind = IntentType::Dialogue;
            }
            match value {
                0 => intent.with("value="),
                1 => intent.with("value=plain"),
                _ => intent.with(&format!("value=secret-of-{actor}")).with("private"),
            }
        },
    )
}

/// The secrets that each agent has been allowed to read, at any time so far.
type Entrusted = BTreeMap<String, BTreeSet<String>>;

fn check(world: &World, entrusted: &mut Entrusted) -> Scene {
    let scene = world.scene(&SceneQuery::default()).unwrap();
    // From the ledger's own facts, since a scene could only ever show one place or owner.
    let facts = world.facts(&FactsQuery::default().at(scene.clock.to_string())).unwrap();
    assert!(facts.iter().all(|fact| !fact.contested));
    for entity in &scene.entities {
        let values = |predicate: &str| {
            Vec::from_iter(
                facts
                    .iter()
                    .filter(|it| it.subject == entity.id && it.predicate == predicate)
                    .map(|it| it.object.as_str()),
            )
        };
        assert!(matches!(values("scene_place")[..], ["deck" | "galley"]), "{entity:?}");
        assert!(
            matches!(
                (entity.is_agent, &values("scene_owner")[..]),
                (_, []) | (false, ["a" | "b" | "c"])
            ),
            "{entity:?}"
        );
    }
    let of_entities = scene.entities.iter().flat_map(|it| &it.attributes);
    for attribute in
        of_entities.chain(scene.locations.iter().flat_map(|it| {
            it.attributes.iter().chain(it.exits.iter().flat_map(|it| &it.attributes))
        }))
    {
        for viewer in &attribute.allowed_entities {
            entrusted.entry(viewer.clone()).or_default().insert(attribute.value.clone());
        }
    }
    for viewer in ["a", "b", "c"] {
        let view = json!(world.scene(&SceneQuery::default().viewer(viewer)).unwrap()).to_string();
        let theirs = entrusted.get(viewer).into_iter().flatten();
        let rest = theirs.fold(view, |view, secret| view.replace(secret, ""));
        assert!(!rest.contains("secret"), "{viewer} is shown {rest}");
    }
    scene
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(std::env::var("PROPTEST_CASES").map_or(6, |it| it.parse().unwrap())))]

    #[test]
    fn no_intents_break_an_invariant_or_show_a_secret(
        turns in prop::collection::vec((any_intent(), any::<bool>()), 6..14),
        seed: u64,
        chance in select(&[0.0, 0.4, 1.0][..]),
    ) {
        let world = barge();
        world.load_validator(&Validator::new("reckless", RECKLESS)).unwrap();
        let noise = json!({"seed": seed, "spontaneity": chance, "whim": chance, "mishap": chance});
        let noise: Noise = serde_json::from_value(noise).unwrap();
        let mut entrusted = Entrusted::new();
        let mut before = check(&world, &mut entrusted);
        for (intent, insists) in turns {
            let verdict = world.act(&intent, &Act::default().noise(noise).override_objections(insists)).unwrap();
            let after = check(&world, &mut entrusted);
            prop_assert!(!verdict.reason.contains("secret"));
            match (verdict.is_valid, intent.kind) {
                (false, _) => prop_assert_eq!(&after, &before),
                (true, IntentType::Action) => prop_assert!(after.clock >= before.clock.plus(Time::MINUTE)),
                (true, _) => prop_assert_eq!((after.clock, &after.entities), (before.clock, &before.entities)),
            }
            before = after;
        }
    }
}
