//! A call costs what its answer costs. Work is counted, so no clock is needed.

use std::collections::BTreeMap;

use lifeworld::{ConsentValue, EntitiesQuery, Recall, SetConsent};
use serde_json::json;

use super::samples::{calls, life};
use super::{call, ingest, world};

/// Long enough to fill what answers are bounded by, such as the readings behind a trend.
const DAYS: i64 = 36;

/// Their answers to the sample calls grow with the world, and so may they, but no faster.
const ANSWER_GROWS: &[&str] =
    &["get_curiosity_signals", "get_preference_trends", "read_graph", "search_nodes"];

/// These work on the whole world: they derive its tables, check or count all its facts, or rank all
/// its days or profiles by words that are weighed over all of them.
const READ_EVERYTHING: &[&str] = &[
    "consolidate",
    "find_similar",
    "find_similar_days",
    "find_similar_projects",
    "get_life_area_overview",
    "run_consistency_check",
    "suggest_related_hobbies_or_routines",
];

/// To leave no trace, it searches the ledger and writes the file anew. It runs no more rules for that.
const SCANS: &str = "forget";

/// SQLite's steps, the runs of rules and the rows given to them, by role and operation.
fn costs(
    days: i64,
    failures: &mut Vec<String>,
) -> BTreeMap<(&'static str, &'static str), [u64; 3]> {
    let (mut world, mut costs) = (world(), BTreeMap::new());
    ingest(&world, &life(days));
    world.consolidate(&Default::default()).unwrap();
    // A world's first search builds its index, once.
    world.recall(&Recall::new("Ada")).unwrap();
    world.set_consent(&SetConsent::new("agent", "confirm", ConsentValue::Granted)).unwrap();
    for (round, role) in ["agent", "owner"].into_iter().enumerate() {
        world.set_role(role).unwrap();
        for (operation, arguments) in calls(round) {
            if role == "owner" || !operation.is_for_owner {
                let cost = world.count_work(|world| {
                    let outcome = call(world, &operation, &arguments);
                    failures.extend(
                        outcome.err().map(|it| format!("{} as {role}: {it:?}", operation.name)),
                    );
                });
                costs.insert((role, operation.name), cost);
            }
        }
    }
    costs
}

#[test]
fn no_call_costs_more_in_an_older_world_unless_it_is_about_all_of_it() {
    let mut faults = Vec::new();
    let (young, old) = (costs(DAYS, &mut faults), costs(10 * DAYS, &mut faults));
    for (key @ (role, name), young) in &young {
        let may_grow = ANSWER_GROWS.contains(name) || READ_EVERYTHING.contains(name);
        let most =
            [may_grow || *name == SCANS, may_grow, may_grow].map(|it| if it { 13.0 } else { 1.5 });
        let grew = (0..3).any(|it| old[key][it] as f64 > most[it] * young[it].max(10) as f64);
        faults.extend(grew.then(|| format!("{name} as {role}: from {young:?} to {:?}", old[key])));
    }
    assert!(young[&("agent", "get_facts")][0] > 0, "nothing was counted");
    assert!(
        faults.is_empty(),
        "these failed, or their steps, runs of rules and rows grew:\n{}",
        faults.join("\n")
    );
}

#[test]
fn a_page_of_entities_reads_few_of_the_events_behind_them() {
    let [young, old] = [150, 1500].map(|count| {
        let event = |n: i64| {
            let at = lifeworld::Time::from_micros(n * lifeworld::Time::DAY).to_string();
            json!({ "percept_id": format!("e{n}"), "timestamp": at, "actors": ["Ada", "Bo", "Cy"] })
        };
        let (mut world, query) = (world(), EntitiesQuery::default());
        ingest(&world, &Vec::from_iter((0..count).map(event)));
        let all = world.entities(&query).unwrap();
        world.count_work(|world| {
            assert_eq!(world.entities_page(&query, 0..2).unwrap(), (all[..2].to_vec(), all.len()))
        })
    });
    assert!(old[0] < 2 * young[0], "{young:?} to {old:?}");
}
