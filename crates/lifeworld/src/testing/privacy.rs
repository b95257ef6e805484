//! A role without consent is told the same, whatever is hidden from it.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::testing::told::everything_told;
use crate::testing::{any_claim, ingest, world};
use crate::{ConsentValue, Ingest, Input, NewClaim, Retract, SetConsent, World};

fn as_role(mut world: World, role: &str) -> World {
    world.set_role(role).unwrap();
    world
}

fn event(id: &str, summary: &str, more: Value) -> Value {
    let mut event = json!({
        "percept_id": id, "timestamp": "2025-03-01T08:00:00Z", "source_component": "chat",
        "percept_type": "StateChangeEvent", "summary_text": summary, "actors": ["a"],
    });
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    event
}

fn claim(predicate: &str, object: &str) -> Value {
    json!({"subject": "a", "predicate": predicate, "object": object})
}

/// Hidden in each way that anything can be, and about the same few names as [`any_claim`].
fn any_secret() -> impl Strategy<Value = Value> {
    let with = |field: &'static str, values: Vec<Value>| {
        (any_claim(), select(values)).prop_map(move |(mut claim, value)| {
            claim[field] = value;
            claim
        })
    };
    let weekly = json!({"start": "2025-03-03T07:00:00Z", "end": "2025-03-03T08:00:00Z", "rrule": "FREQ=WEEKLY"});
    let sensitive = [claim("diagnosed_with", "b")];
    prop_oneof![
        with("flags", vec![json!(["is_sensitive_domain"]), json!(["life_area:health"])]),
        with("predicate", vec![json!("salary"), json!("blood_type")]),
        select(vec![
            event(
                "s1",
                "Unwell",
                json!({"claims": sensitive, "memories": [{"memory_id": "m", "summary_text": "Unwell"}]})
            ),
            event(
                "s2",
                "Dialysis",
                json!({"claims": sensitive, "time_window": weekly, "location_ref": "c"})
            ),
            event("s4", "A raise", json!({"entities": [{"id": "a", "salary": "9"}]})),
            event("s3", "Fled", json!({"sensitive": true, "claims": [claim("lives_in", "d")]})),
            json!({"person": "a", "activity": "therapy", "start": "2029-12-01T10:00:00Z", "sensitive": true}),
            json!({"entity": "a", "value": "81", "timestamp": "2029-12-01", "sensitive": true, "life_area": "health"}),
        ]),
    ]
}

/// The reply to a write of one row, or its refusal.
fn write(world: &World, row: &Value) -> String {
    format!("{:?}", world.ingest([Input::bytes("row.jsonl", row.to_string())], &Ingest::default()))
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn changing_what_is_sensitive_never_changes_what_a_role_is_told(
        ordinary in vec(any_claim(), 0..10),
        secrets in vec(any_secret(), 1..8),
        own in vec(prop_oneof![any_claim(), any_secret()], 0..3),
    ) {
        let [with, without] = [&secrets[..], &[]].map(|secrets| {
            let world = world();
            secrets.iter().for_each(|secret| drop(write(&world, secret)));
            ingest(&world, &ordinary);
            world.set_consent(&SetConsent::new("agent", "leisure", ConsentValue::Granted)).unwrap();
            world.set_consent(&SetConsent::new("coach", "all", ConsentValue::Granted)).unwrap();
            world.consolidate(&Default::default()).unwrap();

            // It guesses at secrets by writing them, by reusing an id, and by retracting.
            let world = as_role(world, "agent");
            let guess = event("s1", "A guess", json!({}));
            let mut replies: Vec<_> = own.iter().filter(|row| row["percept_id"].is_null()).chain([&guess, &guess]).map(|row| write(&world, row)).collect();
            for retraction in [Retract::event("s3"), Retract::event("e0"), Retract::statement("a", "diagnosed_with", "b")] {
                replies.push(format!("{:?}", world.retract(&retraction)));
            }
            (replies, everything_told(&world))
        });
        prop_assert_eq!(with, without);
    }
}

fn shown(world: &World) -> Vec<String> {
    let facts = crate::testing::history(world).into_iter().map(|fact| fact.object);
    let events = world.view().unwrap().entries::<lifeworld_core::Event>(None).unwrap();
    facts.chain(events.into_iter().map(|it| it.entry.summary_text)).collect()
}

#[test]
fn an_event_is_hidden_with_its_sensitive_claim_and_its_other_claims_are_not() {
    let world = world();
    ingest(
        &world,
        &[event(
            "e",
            "Ill in Hull",
            json!({"claims": [claim("diagnosed_with", "flu"), claim("visited", "Hull")]}),
        )],
    );
    let world = as_role(world, "agent");
    assert_eq!(shown(&world), ["Hull"]);
    assert_eq!(
        write(&world, &event("e", "Other", json!({}))),
        write(&world, &event("f", "Other", json!({})))
    );

    let world = as_role(world, "owner");
    world.set_consent(&SetConsent::new("coach", "health", ConsentValue::Granted)).unwrap();
    assert_eq!(shown(&as_role(world, "coach"))[..3], ["flu", "Hull", "Ill in Hull"]);
}

#[test]
fn a_claim_in_two_life_areas_needs_consent_to_both() {
    let mut world = world();
    world
        .assert(&NewClaim::new("a", "owes", "clinic").flags(["life_area:Health".to_owned()]))
        .unwrap();
    for (area, count) in [("finance", 0), ("health", 1)] {
        world.set_consent(&SetConsent::new("agent", area, ConsentValue::Granted)).unwrap();
        world = as_role(world, "agent");
        assert_eq!(shown(&world).len(), count);
        world = as_role(world, "owner");
    }
}

#[test]
fn counts_do_not_tell_a_right_guess_from_a_wrong_one() {
    let world = world();
    ingest(&world, &[claim("diagnosed_with", "flu"), claim("salary", "9")]);
    world.set_consent(&SetConsent::new("agent", "health", ConsentValue::Limited)).unwrap();
    let world = as_role(world, "agent");
    for guess in ["flu", "gout"] {
        assert_eq!(ingest(&world, &[claim("diagnosed_with", guess)]).added, 1);
        assert_eq!(
            json!(world.withheld().unwrap()),
            json!([{"life_area": "health", "claims": 1, "entries": 0}])
        );
    }
}

#[test]
fn an_entity_field_is_as_sensitive_as_the_predicate_of_its_name() {
    let world = world();
    ingest(
        &world,
        &[event(
            "e",
            "Hired",
            json!({"entities": [{"id": "a", "type": "Person", "salary": "plenty"}]}),
        )],
    );
    assert!(everything_told(&world).concat().contains("plenty"));
    assert!(!everything_told(&as_role(world, "agent")).concat().contains("plenty"));
}

#[test]
fn an_event_is_hidden_with_a_sensitive_entity_inside_it() {
    for entity in [
        json!({"id": "a", "salary": "plenty"}),
        json!({"id": "a", "sensitive": true, "life_area": "finance"}),
    ] {
        let world = world();
        let more = json!({"entities": [entity], "claims": [claim("visited", "Hull")]});
        ingest(&world, &[event("e", "Paid plenty", more)]);
        world.set_consent(&SetConsent::new("coach", "finance", ConsentValue::Granted)).unwrap();
        let world = as_role(world, "agent");
        assert_eq!(shown(&world), ["Hull"]);
        assert_eq!(shown(&as_role(world, "coach")), ["Hull", "Paid plenty"]);
    }
}

fn consent(world: World, role: &str, area: &str, value: ConsentValue) -> World {
    let world = as_role(world, "owner");
    world.set_consent(&SetConsent::new(role, area, value)).unwrap();
    as_role(world, role)
}

#[test]
fn a_role_reads_its_own_writes_until_it_is_denied_their_area() {
    let world = world();
    let rows = [
        claim("allergic_to", "nuts"),
        json!({"entity": "a", "value": "81", "timestamp": "2029-12-01", "observation_type": "weight"}),
    ];
    ingest(&world, &rows);
    ingest(&world, &[claim("allergic_to", "bees")]);
    // Its rows repeat the owner's hidden ones.
    let world = as_role(world, "agent");
    assert_eq!([ingest(&world, &rows).added, ingest(&world, &rows).added], [2, 0]);
    assert_eq!((shown(&world), world.states().unwrap().len()), (vec!["nuts".to_owned()], 1));

    let world = as_role(world, "owner");
    assert_eq!(world.logs().unwrap().1.len(), 1);
    let world = as_role(world, "coach");
    assert!(shown(&world).is_empty() && world.states().unwrap().is_empty());
    let world = consent(world, "agent", "health", ConsentValue::Denied);
    assert!(shown(&world).is_empty() && world.states().unwrap().is_empty());
}

#[test]
fn taking_back_all_ends_every_earlier_grant_and_no_later_one() {
    for word in [ConsentValue::Revoked, ConsentValue::Denied] {
        let mut world = world();
        ingest(&world, &[claim("allergic_to", "nuts")]);
        for _ in 0..2 {
            world = consent(world, "agent", "health", ConsentValue::Granted);
            assert_eq!(shown(&world), ["nuts"]);
            world = consent(world, "agent", "all", word);
            assert!(shown(&world).is_empty());
        }
        assert_eq!(shown(&consent(world, "agent", "all", ConsentValue::Granted)), ["nuts"]);
    }
}

#[test]
fn only_saying_so_makes_a_sensitive_predicate_visible() {
    let folder = tempfile::tempdir().unwrap();
    let declare = |world: World, predicates: &str| {
        let (world, path) = (as_role(world, "owner"), folder.path().join("ontology.yaml"));
        std::fs::write(&path, format!("predicates: {predicates}")).unwrap();
        let warnings = world.init(&crate::Init::default().ontology(path)).unwrap().warnings;
        (as_role(world, "agent"), warnings.concat())
    };
    let (world, _) = declare(
        world(),
        "{confides: {sensitive: true, aliases: [whispers]}, likes: {sensitive: true}}",
    );
    let world = as_role(world, "owner");
    let rows = ["confides", "whispers", "likes", "annual_salary"].map(|it| claim(it, it));
    ingest(&world, &rows);
    let (world, warning) = declare(world, "{annual_salary: {cardinality: one}}");
    assert!(shown(&world).is_empty());
    assert!(warning.contains("annual_salary, confides, likes, whispers;"), "{warning}");
    let (world, _) = declare(world, "{annual_salary: {sensitive: false}}");
    assert_eq!(shown(&world), ["annual_salary"]);
}

#[test]
fn an_event_stays_hidden_when_what_hid_it_is_erased() {
    let world = world();
    let mut diagnosis = claim("diagnosed_with", "flu");
    diagnosis["source"] = "clinic".into();
    ingest(&world, &[event("e", "Feverish", json!({"claims": [diagnosis]}))]);
    world.erase(&crate::Erase::source("clinic")).unwrap();
    let world = as_role(world, "agent");
    assert!(shown(&world).is_empty());
    let world = consent(world, "agent", "health", ConsentValue::Granted);
    assert_eq!(shown(&world), ["Feverish"]);

    let world = as_role(world, "owner");
    world.erase(&crate::Erase::event("e")).unwrap();
    let marks = world.view().unwrap().entries::<lifeworld_kernel::mask::EventMark>(None).unwrap();
    assert!(marks.is_empty());
}

#[test]
fn what_is_plainly_sensitive_is_hidden_until_its_area_is_granted() {
    let marked = json!({"subject": "a", "predicate": "attends", "object": "zebra", "sensitive": true, "life_area": "health"});
    let observed = |entity, ty| json!({"entity": entity, "value": "zebra", "timestamp": "2029-12-01", "observation_type": ty});
    for (row, area) in [
        (marked, "health"),
        (claim("hasDiagnosis", "zebra"), "health"),
        (claim("current_medications", "zebra"), "health"),
        (claim("HbA1c", "zebra"), "health"),
        (claim("driver's license", "zebra"), "identity"),
        (claim("creditcard", "zebra"), "finance"),
        (claim("salary2029", "zebra"), "finance"),
        (claim("social_security_number", "zebra"), "identity"),
        (observed("a", "Salary"), "finance"),
        (observed("blood pressure", "metric"), "health"),
    ] {
        let world = world();
        ingest(&world, &[row.clone(), claim("takes_taxi_to", "Hull")]);
        let world = as_role(world, "agent");
        assert!(!everything_told(&world).concat().contains("zebra"), "{row}");
        assert_eq!(shown(&world), ["Hull"]);
        let world = consent(world, "agent", area, ConsentValue::Granted);
        assert!(everything_told(&world).concat().contains("zebra"), "{row}");
    }
}

#[test]
fn a_turn_is_hidden_with_the_value_that_it_states() {
    let world = world();
    world.on_user_turn(&crate::UserTurn::new("a", "my weight is 92 kg").remember(true)).unwrap();
    assert_eq!(shown(&world), ["my weight is 92 kg"]);
    assert!(shown(&as_role(world, "agent")).is_empty());
}
