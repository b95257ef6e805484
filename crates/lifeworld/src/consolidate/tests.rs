//! A consolidation that skips work must leave what one that does it all would.

use lifeworld_core::{Cell, Table};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::Consolidate;
use crate::testing::{any_claim, ingest, set_now, world};
use crate::{Erase, RuleSource, World};

fn walk(day: usize) -> Value {
    json!({"person": "a", "activity": "walk", "start": format!("2030-01-{day:02}T08:00:00Z")})
}

fn price(day: usize) -> Value {
    json!({"entity": "b", "value": 100 + day * day, "timestamp": format!("2030-01-{day:02}")})
}

fn chat(day: usize) -> Value {
    json!({
        "percept_id": format!("p{day}"), "timestamp": format!("2030-01-{day:02}T09:00:00Z"),
        "actors": ["c"], "summary_text": format!("A chat about route {day}"),
    })
}

fn stored(world: &World, name: &str) -> Table {
    world.session.store.read().unwrap().table(name).unwrap().unwrap()
}

#[track_caller]
fn check(world: &World, request: &Consolidate) {
    world.consolidate(request).unwrap();
    let view =
        world.session.view_for(lifeworld_kernel::Request::with_rules(&request.rules)).unwrap();
    for (_, derive) in world.session.topics.steps().filter_map(|step| step.tables()) {
        for table in derive(&view).unwrap() {
            assert_eq!(stored(world, &table.name), table);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(8))]

    #[test]
    fn kept_tables_equal_fresh_ones(
        rounds in vec((vec(prop_oneof![
            any_claim(), (1..29_usize).prop_map(walk), (1..29_usize).prop_map(price), (1..29_usize).prop_map(chat),
        ], 0..3), 1..29_usize), 2..6),
    ) {
        let mut world = world();
        ingest(&world, &Vec::from_iter((1..20).flat_map(|day| [walk(day), price(day)])));
        for (rows, day) in rounds {
            set_now(&mut world, &format!("2030-01-{day:02}"));
            ingest(&world, &rows);
            check(&world, &Consolidate::default());
        }
    }
}

#[test]
fn a_step_whose_inputs_are_unchanged_is_not_run() {
    let mut world = world();
    set_now(&mut world, "2030-02");
    ingest(&world, &[price(1), price(2)]);
    world.consolidate(&Consolidate::default()).unwrap();

    // Only a step that is skipped leaves this mark in place.
    let mut marked = stored(&world, "world_timeline");
    marked.push(vec![Cell::Null; marked.columns.len()]);
    let ledger = world.session.store.write().unwrap();
    let inputs = ledger.table_inputs("world_timeline").unwrap();
    ledger.replace_table(&marked).unwrap();
    ledger.set_table_inputs("world_timeline", inputs.unwrap()).unwrap();
    ledger.commit().unwrap();

    set_now(&mut world, "2030-03");
    ingest(&world, &[json!({"subject": "a", "predicate": "knows", "object": "b"})]);
    assert_eq!(world.consolidate(&Consolidate::default()).unwrap().news.claims_added, 1);
    assert_eq!(stored(&world, "world_timeline"), marked);

    ingest(&world, &[price(3), walk(3)]);
    check(&world, &Consolidate::default());
    world.erase(&Erase::entity("b")).unwrap();
    check(&world, &Consolidate::default());
}

#[test]
fn a_rule_that_reads_more_keeps_its_step_running() {
    let mut world = world();
    set_now(&mut world, "2030-02");
    ingest(&world, &[price(1)]);
    let rule = r#"trend(entity, "watched") :- holds(_, "watches", entity)."#;
    let request = Consolidate::default().rules(vec![RuleSource::new("watch.dl", rule)]);
    check(&world, &request);
    ingest(&world, &[json!({"subject": "a", "predicate": "watches", "object": "b"})]);
    check(&world, &request);
    assert!(stored(&world, "entity_states").rows().any(|row| row[2] == "watched".into()));
}
