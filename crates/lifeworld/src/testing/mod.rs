//! Worlds and claims for this crate's tests.

mod layers;
mod privacy;
pub mod told;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::{Fact, FactsQuery, Ingest, Ingested, Input, World};

/// An empty world whose clock stands at the start of 2030.
pub fn world() -> World {
    let mut world = World::in_memory().unwrap();
    set_now(&mut world, "2030");
    world
}

pub fn set_now(world: &mut World, now: &str) {
    world.set_now(Some(now.parse().unwrap()));
}

/// Ingests rows of any kind, as JSON Lines.
pub fn ingest(world: &World, rows: &[Value]) -> Ingested {
    if rows.is_empty() {
        return Ingested::default();
    }
    let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
    world.ingest([Input::bytes("rows.jsonl", lines)], &Ingest::default()).unwrap()
}

pub fn history(world: &World) -> Vec<Fact> {
    world.facts(&FactsQuery::default().history(true)).unwrap()
}

/// A claim over few names and years, so that any handful of them collide. Its predicates cover
/// every kind of rivalry in the stock ontology, and its names are merged as subjects and objects.
pub fn any_claim() -> impl Strategy<Value = Value> {
    let name = || select(&["a", "b", "c", "d", "a", "b", "B"][..]);
    let predicate = select(
        &[
            "lives_in",
            "works_at",
            "born_on",
            "likes",
            "dislikes",
            "knows",
            "same_as",
            "resides_in",
            "married_to",
            "parent_of",
            "child_of",
        ][..],
    );
    let year = |chance| proptest::option::weighted(chance, 2020..2026);
    let rarely = || proptest::bool::weighted(0.15);
    let times = (year(0.85), proptest::option::of(0..3), year(0.5));
    let trust =
        (select(&[0.1, 0.5, 0.8, 1.0][..]), select(&["s", "t"][..]), rarely(), rarely(), 0..4);
    ((name(), predicate, name()), times, trust).prop_map(
        |((subject, predicate, object), (from, length, observed), (confidence, source, negated, confirmed, event))| {
            let text = |year: Option<i32>| year.map(|year| year.to_string());
            json!({
                "subject": subject, "predicate": predicate, "object": object,
                "valid_from": text(from), "valid_to": text(length.map(|length| from.unwrap_or(2022) + length)),
                "observed_at": text(observed), "confidence": confidence, "source": source,
                "negated": negated, "confirmed": confirmed, "event": format!("e{event}"),
            })
        },
    )
}
