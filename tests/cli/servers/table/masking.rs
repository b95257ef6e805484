//! Whatever a role reads from stored results and indexes, it would have derived from the masked ledger.

use lifeworld::{ConsentValue, SetConsent, World};
use lifeworld_operations::{Access, Operation, table};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::samples::{calls, claim, life, with};
use super::{call, ingest, world};

/// Few, so that rows collide with each other and with the sample life.
const NAMES: &[&str] = &["Ada", "ADA", "Adeline", "friend2", "Bo", "Ghent"];
const PREDICATES: &[&str] = &[
    "currently_in",
    "works_at",
    "works_for",
    "likes",
    "dislikes",
    "friend_of",
    "parent_of",
    "note",
    "committed_to",
    "same_as",
    "allergic_to",
    "annual_salary",
];

fn any_marks() -> impl Strategy<Value = Value> {
    select(vec![
        json!({}),
        json!({}),
        json!({ "sensitive": true }),
        json!({ "sensitive": true, "life_area": "health" }),
        json!({ "sensitive": true, "life_area": "work" }),
    ])
}

fn any_claim() -> impl Strategy<Value = Value> {
    let statement = (select(NAMES), select(PREDICATES), select(NAMES));
    let rest = (2027..2032_i32, select(&["s", "t"][..]), proptest::bool::weighted(0.15), 0..6_i32);
    (statement, rest, any_marks()).prop_map(|((subject, predicate, object), (year, source, negated, event), marks)| {
        // The sample calls ask about these two, so no name may take their place.
        let is_named = |name: &str| name == "Ghent" || name == "friend2";
        let predicate = if predicate == "same_as" && (is_named(subject) || is_named(object)) { "knows" } else { predicate };
        let event = (event < 3).then(|| format!("e{event}"));
        let rest = json!({ "valid_from": year.to_string(), "source": source, "negated": negated, "event": event });
        with(with(claim(subject, predicate, object), rest), marks)
    })
}

/// The rows of one write.
fn any_rows() -> impl Strategy<Value = Vec<Value>> {
    let people = || select(&["Ada", "Bo", "Cy"][..]);
    let cue = select(&["job_search", "job_application", "job_dissatisfaction", "tea"][..]);
    let event = (0..3_i32, people(), cue, any_marks()).prop_map(|(number, actor, tag, marks)| {
        let event = json!({
            "percept_id": format!("e{number}"), "timestamp": "2029-12-20T08:00:00Z", "summary_text": "A chat",
            "actors": [actor, "friend2"], "topic_tags": [tag], "entities": [{ "id": "Cy", "aliases": ["Bo"] }],
        });
        vec![with(event, marks)]
    });
    let entity =
        (people(), select(&["Person", "Task"][..]), select(&["Bo", "Addy"][..]), any_marks())
            .prop_map(|(id, kind, alias, marks)| {
                vec![with(json!({ "entity_id": id, "type": kind, "aliases": [alias] }), marks)]
            });
    let days = || (10..30_i32).map(|day| (day, format!("2029-12-{day}T19:00:00Z")));
    let habit = (people(), any_marks()).prop_map(move |(person, marks)| {
        let row = |(_, at): (i32, String)| {
            with(json!({ "person": person, "activity": "rowing", "start": at }), marks.clone())
        };
        days().map(row).collect()
    });
    let series = (people(), select(&["temperature", "steps", "weight"][..]), any_marks()).prop_map(
        move |(entity, measure, marks)| {
            let row = |(day, at): (i32, String)| {
                let value = (day % 2 + if day < 20 { 50 } else { 90 }).to_string();
                with(json!({ "entity": entity, "observation_type": measure, "value": value, "timestamp": at }), marks.clone())
            };
            days().map(row).collect()
        },
    );
    prop_oneof![4 => vec(any_claim(), 1..5), 1 => event, 1 => entity, 1 => habit, 1 => series]
}

fn any_consent() -> impl Strategy<Value = SetConsent> {
    use ConsentValue::{Denied, Granted, Limited, Revoked};
    let areas = select(&["health", "work", "finance", "all"][..]);
    (areas, select(&[Granted, Granted, Limited, Denied, Revoked][..]))
        .prop_map(|(area, value)| SetConsent::new("agent", area, value))
}

/// The sample call of each reading operation, and others that take other paths.
fn questions() -> Vec<(Operation, Value)> {
    let more = [
        ("get_facts", json!({ "history": true, "limit": 1000 })),
        ("get_facts", json!({ "subject_id": "Bo" })),
        ("get_facts", json!({ "predicate_filter": "friend_of", "limit": 1 })),
        ("get_facts", json!({ "at": "2031-06", "limit": 5, "offset": 20 })),
        ("get_changes", json!({ "subject_id": "Ada" })),
        ("get_entity", json!({ "id": "Ada" })),
        ("get_neighbourhood", json!({ "seeds": ["Ada"] })),
        ("open_nodes", json!({ "names": ["Ada", "Ghent"] })),
        ("recall", json!({ "query": "Where does Bo work?" })),
        (
            "query",
            json!({ "question": "fact(subject, predicate, object, from, to, confidence)", "limit": 1000 }),
        ),
        ("query", json!({ "question": "merged(name, into)" })),
    ];
    let named =
        |(name, arguments)| Some((table().into_iter().find(|it| it.name == name)?, arguments));
    let all = calls(0).into_iter().chain(more.into_iter().filter_map(named));
    all.filter(|(it, _)| it.access == Access::Reads && !it.is_for_owner).collect()
}

fn as_role<'w>(world: &'w mut World, role: &str) -> &'w mut World {
    world.set_role(role).unwrap();
    world
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn every_read_equals_derivation_from_the_masked_ledger(
        writes in vec((select(&["owner", "owner", "agent", "coach"][..]), any_rows()), 4..14),
        consolidated_after in 0..14_usize,
        consents in vec(any_consent(), 0..3),
        reader in select(&["agent", "agent", "agent", "coach", "owner"][..]),
    ) {
        let mut world = world();
        ingest(&world, &life(8));
        let mut events = std::collections::BTreeSet::new();
        for (place, (role, rows)) in writes.iter().enumerate() {
            if rows[0]["percept_id"].as_str().is_none_or(|id| events.insert(id)) {
                ingest(as_role(&mut world, role), rows);
            }
            if place == consolidated_after {
                as_role(&mut world, "owner").consolidate(&Default::default()).unwrap();
            }
        }
        consents.iter().for_each(|it| drop(as_role(&mut world, "owner").set_consent(it).unwrap()));
        as_role(&mut world, reader);
        let mut faults = Vec::new();
        for (operation, arguments) in questions() {
            let [read, derived] = [false, true].map(|ignores| {
                world.ignore_stored(ignores);
                call(&mut world, &operation, &arguments).map(|reply| reply.to_string()).map_err(|failure| format!("{failure:?}"))
            });
            // Two failures are no agreement.
            if derived.is_err() || read != derived {
                faults.push(format!("{} {arguments}\n   read {read:?}\nderived {derived:?}", operation.name));
            }
        }
        prop_assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
