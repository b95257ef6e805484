//! What a world promises about its facts and conflicts, whatever is written to it.

use lifeworld_core::Beliefs;
use lifeworld_rules::Context;
use lifeworld_storage::ClaimFilter;
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::testing::{any_claim, history, ingest, set_now, world};
use crate::{ConflictsQuery, ErrorKind, FactsQuery, Retract, World};

#[derive(Clone, Debug)]
enum Write {
    Ingest(Vec<Value>),
    Retract(u8),
}

fn any_writes() -> impl Strategy<Value = Vec<Write>> {
    vec(
        prop_oneof![4 => vec(any_claim(), 1..7).prop_map(Write::Ingest), 1 => (0..4_u8).prop_map(Write::Retract)],
        1..7,
    )
}

fn apply(world: &World, write: &Write) {
    match write {
        Write::Ingest(rows) => drop(ingest(world, rows)),
        Write::Retract(event) => {
            if let Err(error) = world.retract(&Retract::event(format!("e{event}"))) {
                assert_eq!(error.kind(), ErrorKind::NotFound, "{error}");
            }
        }
    }
}

fn stored(world: &World) -> Beliefs {
    world.view().unwrap().beliefs(None, None).unwrap()
}

/// All the claims in one run of the rules, with no keys or chunks.
fn fresh(world: &World) -> Beliefs {
    let view = world.view().unwrap();
    let (pack, claims) = (view.setup.pack().unwrap(), view.claims(ClaimFilter::All).unwrap());
    let merges = pack.merges(&claims).unwrap();
    pack.beliefs(
        &view.setup.ontology.readings(claims),
        &Context { ontology: &view.setup.ontology, merges: &merges, vetoed: &[], deadline: None },
    )
    .unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn the_order_of_rows_and_files_changes_nothing(
        (rows, shuffled) in vec(any_claim(), 1..24).prop_flat_map(|rows| (Just(rows.clone()), Just(rows).prop_shuffle())),
        file_length in 1..9_usize,
    ) {
        let (whole, in_parts) = (world(), world());
        ingest(&whole, &rows);
        shuffled.chunks(file_length).for_each(|file| drop(ingest(&in_parts, file)));
        prop_assert_eq!(stored(&whole), stored(&in_parts));
    }

    #[test]
    fn a_replay_changes_nothing_and_revives_nothing(writes in any_writes()) {
        let world = world();
        writes.iter().for_each(|write| apply(&world, write));
        let before = stored(&world);
        for write in &writes {
            if let Write::Ingest(rows) = write {
                prop_assert_eq!(ingest(&world, rows).added, 0);
            }
        }
        prop_assert_eq!(stored(&world), before);
    }

    #[test]
    fn what_was_known_then_never_changes(writes in any_writes()) {
        let mut world = world();
        let (facts, conflicts) = (FactsQuery::default().history(true).at("2023"), ConflictsQuery::default().at("2023"));
        let mut answers = Vec::new();
        for (write, year) in writes.iter().zip(2030..) {
            set_now(&mut world, &year.to_string());
            apply(&world, write);
            answers.push((year.to_string(), world.facts(&facts).unwrap(), world.conflicts(&conflicts).unwrap()));
        }
        for (then, facts_then, conflicts_then) in answers {
            prop_assert_eq!(world.facts(&facts.clone().known_at(&then)).unwrap(), facts_then);
            prop_assert_eq!(world.conflicts(&conflicts.clone().known_at(&then)).unwrap(), conflicts_then);
        }
    }

    #[test]
fn the_claims_that_mention_a_name_are_found_through_its_facts(writes in any_writes(), busy in vec(any_claim(), 0..12)) {
    let world = world();
    let into_one_key = |(mut row, predicate): (Value, &str)| {
        (row["subject"], row["predicate"]) = ("d".into(), predicate.into());
        row
    };
    ingest(&world, &Vec::from_iter(busy.into_iter().zip(["lives_in", "likes"].into_iter().cycle()).map(into_one_key)));
    writes.iter().for_each(|write| apply(&world, write));
    let view = world.view().unwrap();
    let keys = lifeworld_kernel::keys::Keys::new(&view).unwrap();
    for name in ["a", "b", "c"].map(lifeworld_core::Name::trusted) {
        let (names, mut all) = (keys.names(&name), view.claims(ClaimFilter::All).unwrap());
        all.retain(|it| names.contains(&it.claim.subject) || names.contains(&it.claim.object));
        all.sort_by_key(|it| it.id);
        prop_assert_eq!(keys.claims_mentioning(&name).unwrap(), all);
    }
}

#[test]
    fn stored_beliefs_equal_a_fresh_derivation(writes in any_writes()) {
        let world = world();
        for write in &writes {
            apply(&world, write);
            prop_assert_eq!(stored(&world), fresh(&world));
            prop_assert_eq!(world.session.store.read().unwrap().fact_count().unwrap(), stored(&world).facts.len());
        }
        for query in [FactsQuery::default().subject("b"), FactsQuery::default().predicate("likes")] {
            let query = query.history(true);
            prop_assert_eq!(world.facts(&query).unwrap(), world.facts(&query.known_at("2031")).unwrap());
        }
    }
}

/// Enough other claims for a write to derive its new keys as it stores them.
fn padding(write: usize) -> impl Iterator<Item = Value> {
    // Some subjects sort before those of `any_claim` and some after, and some come in every write.
    (0..1100).map(move |n| {
        let subject = format!("{}{}", ["A", "z"][n % 2], n / 50 + 20 * write);
        json!({"subject": subject, "predicate": "enjoys", "object": format!("x{}", n % 1090)})
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn a_large_write_stores_what_a_fresh_derivation_gives(files in vec(vec(any_claim(), 1..24), 1..4)) {
        let mut world = world();
        for (write, rows) in files.iter().enumerate() {
            ingest(&world, &Vec::from_iter(rows.iter().chain(rows).cloned().chain(padding(write))));
            prop_assert_eq!(stored(&world), fresh(&world));
            prop_assert_eq!(world.session.store.read().unwrap().fact_count().unwrap(), stored(&world).facts.len());
        }
        let answers = |world: &World| {
            let naming = ["a", "b", "x7"].map(|it| world.view().unwrap().facts_naming(&lifeworld_core::Name::trusted(it)).unwrap());
            (naming, world.changes(&crate::ChangesQuery::default().limit(usize::MAX)).unwrap(), history(world))
        };
        let read = answers(&world);
        world.ignore_stored(true);
        prop_assert_eq!(read, answers(&world));
    }
}

#[test]
fn a_page_of_conflicts_is_that_part_of_the_list() {
    let world = world();
    let row = |n: usize| json!({"subject": format!("p{}", n / 2), "predicate": "born_on", "object": 1990 + n, "source": format!("s{n}")});
    ingest(&world, &Vec::from_iter((0..14).map(row)));
    let all = world.conflicts(&ConflictsQuery::default()).unwrap();
    assert_eq!(
        world.conflicts_page(&ConflictsQuery::default(), 2..5).unwrap(),
        (all[2..5].to_vec(), 7)
    );
}

#[test]
fn merged_subjects_stay_together_across_chunks() {
    let world = world();
    let row = |n: usize| json!({"subject": format!("p{:04}", n / 2), "predicate": "lives_in", "object": n % 7, "valid_from": 1990 + n % 31});
    let link = |n: usize| json!({"subject": format!("p{:04}", n * 97), "predicate": "same_as", "object": format!("p{:04}", 4999 - n)});
    let loaded = ingest(&world, &(0..10_000).chain(0..9).map(row).collect::<Vec<_>>());
    assert_eq!((loaded.added, loaded.duplicates), (10_000, 9));
    assert_eq!(stored(&world), fresh(&world));
    ingest(&world, &(0..50).map(link).collect::<Vec<_>>());
    assert_eq!(stored(&world), fresh(&world));
    assert_eq!(
        history(&world),
        world.facts(&FactsQuery::default().history(true).known_at("2031")).unwrap()
    );
}

#[test]
fn rivals_stay_together_when_one_subject_fills_many_chunks() {
    let world = world();
    // `dislikes` and `likes` exclude each other, and `knows` lies between them.
    let predicates = ["dislikes", "knows", "likes", "lives_in", "works_at"];
    let row = |n: usize| json!({"subject": (["Al", "Bo"][n % 2]), "predicate": predicates[n % 5], "object": n % 2999, "valid_from": 1990 + n % 31});
    let link = json!({"subject": "Bo", "predicate": "same_as", "object": "Al"});
    ingest(&world, &(0..22_000).map(row).chain([link]).collect::<Vec<_>>());
    assert_eq!(stored(&world), fresh(&world));
}
