use proptest::collection::vec;
use proptest::prelude::*;

use crate::testing::{any_claim, ingest, set_now, world};
use crate::{Consolidate, FactsQuery, History, Prune, Restore, Retract};

proptest! {
    #![proptest_config(ProptestConfig::with_cases(6))]

    #[test]
    fn a_restored_world_answers_as_the_original_did(nights in vec(vec(any_claim(), 1..6), 2..4)) {
        let (folder, mut original) = (tempfile::tempdir().unwrap(), world());
        for (rows, year) in nights.iter().zip(2030..) {
            set_now(&mut original, &year.to_string());
            ingest(&original, rows);
            set_now(&mut original, &format!("{year}-06"));
            // It finds nothing when no claim cites that event.
            let _ = original.retract(&Retract::event(format!("e{}", year % 4)).reason("misheard"));
            original.consolidate(&Consolidate::default().snapshots(folder.path())).unwrap();
        }
        let history = History::open(folder.path()).unwrap();
        let exported: usize = history.snapshots().unwrap().iter().map(|it| it.tables["claims"]).sum();
        prop_assert_eq!(exported, original.session.store.read().unwrap().claim_count().unwrap());

        history.prune(&Prune::default().keep(1_usize)).unwrap();
        let mut restored = world();
        history.restore(&Restore::default(), &mut restored).unwrap();
        let everything = FactsQuery::default().history(true).at("2023");
        for known_at in ["2030-03", "2030-09", "2031-03", "2040"] {
            let query = everything.clone().known_at(known_at);
            prop_assert_eq!(restored.facts(&query).unwrap(), original.facts(&query).unwrap());
        }
        let first = history.world(&Restore::default().snapshot(1_u64)).unwrap();
        prop_assert_eq!(first.facts(&everything).unwrap(), original.facts(&everything.known_at("2030-09")).unwrap());
    }
}

#[test]
fn any_table_of_an_open_world_is_given_as_the_role_sees_it() {
    let mut world = crate::World::in_memory().unwrap();
    for (predicate, object) in [("likes", "tea"), ("diagnosed_with", "gout")] {
        world.assert(&crate::NewClaim::new("Ada", predicate, object)).unwrap();
    }
    let rows = |world: &crate::World, name| {
        world.table(name).unwrap().iter().map(|batch| batch.num_rows()).sum::<usize>()
    };
    assert_eq!(["facts", "claims", "wm_drift"].map(|name| rows(&world, name)), [2, 2, 0]);
    assert!(world.table("world_timeline").unwrap()[0].schema().index_of("row_id").is_ok());
    assert!(world.table("fact").unwrap_err().to_string().contains("there are facts, "));
    world.set_role("agent").unwrap();
    assert_eq!(rows(&world, "facts"), 1);
}
