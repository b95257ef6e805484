//! Erasing equals never ingesting.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::testing::told::everything_told;
use crate::testing::{any_claim, ingest, world};
use crate::{Erase, ErrorKind, NewClaim, World};

/// Claims, activities and events with claims and a habit, all over the same few names.
fn any_row() -> impl Strategy<Value = Value> {
    let (name, source) = (|| select(&["a", "b", "c"][..]), || select(&["s", "t"][..]));
    let activity = (name(), source()).prop_map(|(person, source)| {
        json!({"person": person, "activity": "rowing", "start": "2029-12-01T10:00:00Z", "source": source})
    });
    let event = (0..3, name(), source()).prop_map(|(number, actor, source)| {
        json!({
            "percept_id": format!("{actor}{source}{number}"), "timestamp": "2025-03-01T08:00:00Z", "source_component": source,
            "percept_type": "StateChangeEvent", "summary_text": "Swim", "actors": [actor], "topic_tags": ["health"],
            "time_window": {"start": "2025-03-03T07:00:00Z", "rrule": "FREQ=WEEKLY"},
            "claims": [{"subject": actor, "predicate": "lives_in", "object": format!("town{number}")}],
        })
    });
    prop_oneof![4 => any_claim(), 1 => activity, 1 => event]
}

fn consolidated(rows: &[Value]) -> World {
    let world = world();
    ingest(
        &world,
        &rows
            .iter()
            .filter(|row| row["activity"].is_null() && row["percept_id"].is_null())
            .cloned()
            .collect::<Vec<_>>(),
    );
    for row in rows.iter().filter(|row| row["subject"].is_null()) {
        ingest(&world, std::slice::from_ref(row));
    }
    world.consolidate(&Default::default()).unwrap();
    world
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn erasing_equals_never_ingesting(rows in vec(any_row(), 1..14), how in 0..3) {
        let world = consolidated(&rows);
        let text = |row: &Value, fields: &[&str]| fields.iter().find_map(|field| row.pointer(field)?.as_str()).unwrap_or("e0").to_owned();
        let (request, fields): (_, &[&str]) = match how {
            0 => (Erase::event as fn(String) -> Erase, &["/event", "/percept_id"]),
            1 => (Erase::source, &["/source", "/source_component"]),
            _ => (Erase::entity, &["/subject", "/object", "/person", "/actors/0"]),
        };
        let target = text(&rows[0], fields);
        let names = match world.erase(&request(target.clone())) {
            Ok(erased) if how == 2 => erased.erasure.names,
            Err(error) if error.kind() != ErrorKind::NotFound => panic!("{error}"),
            _ => vec![target],
        };
        let is_named = |row: &Value| fields.iter().filter_map(|field| row.pointer(field)).any(|it| names.iter().any(|name| it == name));
        let rest: Vec<_> = rows.iter().filter(|row| !is_named(row)).cloned().collect();
        prop_assert_eq!(everything_told(&world), everything_told(&consolidated(&rest)));
        prop_assert_eq!(world.checkup().unwrap().findings, []);
    }
}

#[test]
fn an_entity_goes_under_all_its_names_and_comes_back_if_replayed() {
    let claim = |subject, predicate, object| json!({"subject": subject, "predicate": predicate, "object": object});
    let rows = [
        claim("Bob", "same_as", "Robert"),
        claim("Ada", "knows", "Robert"),
        claim("Ada", "knows", "Cy"),
    ];
    let world = consolidated(&rows);
    let erased = world.erase(&Erase::entity("Bob")).unwrap().erasure;
    assert_eq!((erased.names, erased.claims), (vec!["Bob".to_owned(), "Robert".to_owned()], 2));
    assert_eq!(ingest(&world, &rows).added, 2);
}

#[test]
fn nothing_goes_that_the_preview_did_not_show() {
    let world = world();
    world.assert(&NewClaim::new("Ada", "likes", "tea")).unwrap();
    let request = Erase::entity("Ada")
        .previewed(world.preview_erasure(&Erase::entity("Ada")).unwrap().fingerprint);
    world.assert(&NewClaim::new("Ada", "likes", "jam")).unwrap();
    assert!(world.erase(&request).unwrap_err().to_string().contains("changed since the preview"));
    assert_eq!(crate::testing::history(&world).len(), 2);
}

#[test]
fn an_erasure_that_stops_after_its_transaction_is_resumed_without_its_target() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.db");
    let world = World::open_or_create(&path).unwrap();
    world.assert(&NewClaim::new("Ada", "likes", "marmalade").source("chat")).unwrap();
    world.erase_from_ledger(&Erase::source("chat")).unwrap();
    drop(world);

    let world = World::open(&path).unwrap();
    assert_eq!(world.unfinished_erasure().unwrap(), std::slice::from_ref(&path));
    assert_eq!(world.resume_erasure().unwrap(), []);
    assert!(world.unfinished_erasure().unwrap().is_empty());
    drop(world);
    assert!(!String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("marmalade"));
}
