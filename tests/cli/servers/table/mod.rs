//! What holds for every operation in the table: its cost, and that stored results change no answer.

mod cost;
mod masking;
mod samples;

use std::time::Duration;

use lifeworld::{Ingest, Input, World};
use lifeworld_operations::{Call, Operation, Outcome};
use serde_json::Value;

const NOW: &str = "2030-01-01T12:00:00Z";

fn world() -> World {
    let mut world = World::in_memory().unwrap();
    world.set_now(Some(NOW.parse().unwrap()));
    let scenario = crate::sandbox::project("datasets/lighthouse/scenario.yaml");
    world.ingest([Input::path(scenario)], &Ingest::default()).unwrap();
    world
}

fn ingest(world: &World, rows: &[Value]) {
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    world.ingest([Input::bytes("rows.jsonl", lines)], &Ingest::default()).unwrap();
}

fn call(world: &mut World, operation: &Operation, arguments: &Value) -> Outcome<Value> {
    let arguments = arguments.as_object().unwrap().clone();
    operation.run(&mut Call::new(world, Duration::from_secs(600)), arguments)
}
