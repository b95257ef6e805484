//! Stored changes and stretches, held to what whole keys and replays give.

use lifeworld_core::Beliefs;
use lifeworld_kernel::view::IgnoreStored;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Change, ChangeCause, ChangesQuery};
use crate::testing::{any_claim, history, ingest, set_now, world};
use crate::{Erase, Init, NewClaim, Retract, World};

/// It has a part in judging, so keys are derived whole, but it changes no belief.
const IDLE_RULE: &str = r#"between_people("nothing")."#;
const RETRACTING_RULE: &str = r#"retracted(id) :- claim(id:, source: "t")."#;

#[derive(Clone, Debug)]
enum Write {
    Ingest(Vec<Value>),
    Retract(usize),
}

/// A statement, its times, and who stands behind it.
type Row = ((&'static str, &'static str, bool), (u8, i32, Option<i32>), (&'static str, f64, bool));

/// Mostly later and later claims about one subject, so that a few keys get busy.
fn busy_writes() -> impl Strategy<Value = Vec<Write>> {
    let predicate =
        prop_oneof![3 => Just("currently_in"), 1 => select(&["works_at", "likes", "dislikes"][..])];
    let statement = (predicate, select(&["x", "y", "z"][..]), prop::bool::weighted(0.08));
    let times =
        (0..3_u8, prop_oneof![4 => Just(0), 1 => 1..9_i32], prop::option::weighted(0.15, 1..4_i32));
    let trust = (
        select(&["s", "s", "t", "import"][..]),
        select(&[1.0, 1.0, 0.9, 0.4][..]),
        prop::bool::weighted(0.08),
    );
    let write = (vec((statement, times, trust), 1..3), prop::option::weighted(0.1, 0..4_usize));
    vec(write, 6..22).prop_map(|writes| {
        let write = |(place, (rows, retracts)): (usize, (Vec<_>, Option<usize>))| {
            let row = |((predicate, object, negated), (dated, back, length), (source, confidence, confirmed)): Row| {
                let (now, text) = (2000 + place as i32, |year: i32| year.to_string());
                json!({
                    "subject": "a", "predicate": predicate, "object": object, "negated": negated,
                    "valid_from": (dated > 0).then(|| text(now - back)),
                    "valid_to": length.filter(|_| dated > 0).map(|it| text(now - back + it)),
                    "observed_at": (dated < 2).then(|| text(now)), "source": source, "confirmed": confirmed,
                    "confidence": if confirmed || source == "import" && back == 0 { 1.0 } else { confidence },
                    "event": format!("e{place}"),
                })
            };
            match retracts {
                Some(back) => Write::Retract(place.saturating_sub(back + 1)),
                None => Write::Ingest(rows.into_iter().map(row).collect()),
            }
        };
        writes.into_iter().enumerate().map(write).collect()
    })
}

fn apply(world: &World, write: &Write) {
    match write {
        Write::Ingest(rows) => drop(ingest(world, rows)),
        // There may be no such event.
        Write::Retract(event) => drop(world.retract(&Retract::event(format!("e{event}")))),
    }
}

fn changes(world: &World) -> Vec<Change> {
    world.changes(&ChangesQuery::default()).unwrap()
}

fn beliefs(world: &World) -> Beliefs {
    world.view().unwrap().beliefs(None, None).unwrap()
}

fn spans(world: &World) -> Vec<lifeworld_rules::ClaimSpan> {
    let mut all = Vec::new();
    let spans =
        |it: lifeworld_kernel::beliefs::Portion| Ok(Vec::from_iter(it.evidence().map(|it| *it.1)));
    world
        .view()
        .unwrap()
        .export(0, spans, |some| {
            all.extend(some);
            Ok(())
        })
        .unwrap();
    all.sort_unstable();
    all
}

/// What `ask` gets from the ledger alone.
fn unstored<T>(world: &mut World, ask: impl Fn(&World) -> T) -> T {
    world.session.attachments.insert(IgnoreStored);
    let answer = ask(world);
    world.session.attachments.remove::<IgnoreStored>();
    answer
}

fn install(world: &World, rule: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.dl"), rule).unwrap();
    world.install_rules([folder.path().join("mine.dl")]).unwrap();
}

fn declare(world: &World, ontology: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("o.yaml"), ontology).unwrap();
    world.init(&Init::default().ontology(folder.path().join("o.yaml"))).unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn stretches_give_what_whole_keys_do(writes in busy_writes(), retracts: bool) {
        let (mut world, whole) = (world(), world());
        let rule = if retracts { RETRACTING_RULE } else { "" };
        install(&world, rule);
        install(&whole, &format!("{IDLE_RULE} {rule}"));
        let keeps_stretches = |it: &World| it.view().unwrap().setup.pack().unwrap().keeps_stretches();
        prop_assert!(keeps_stretches(&world) && !keeps_stretches(&whole));
        for write in &writes {
            apply(&world, write);
            apply(&whole, write);
            prop_assert_eq!(beliefs(&world), beliefs(&whole));
        }
        prop_assert_eq!(spans(&world), spans(&whole));
        prop_assert_eq!(history(&world), history(&whole));
        prop_assert_eq!(changes(&world), changes(&whole));
        prop_assert_eq!(unstored(&mut world, changes), changes(&whole));
    }

    #[test]
    fn stored_changes_are_those_of_the_ledger(
        writes in vec(vec(any_claim(), 1..4), 1..8), ruled in 0..8_usize, limit in 1..6_usize, as_agent: bool,
    ) {
        let mut world = world();
        for (place, rows) in writes.iter().enumerate() {
            ingest(&world, rows);
            if place == ruled {
                install(&world, r#"vetoed("lives_in")."#);
            }
        }
        world.assert(&NewClaim::new("a", "lives_in", "b").flags(vec!["private".into()])).unwrap();
        world.set_role(if as_agent { "agent" } else { "owner" }).unwrap();
        for query in [ChangesQuery::default(), ChangesQuery::default().subject("b")] {
            let all = world.changes(&query).unwrap();
            prop_assert_eq!(&unstored(&mut world, |it| it.changes(&query).unwrap()), &all);
            prop_assert_eq!(&world.changes(&query.limit(limit)).unwrap()[..], &all[all.len().saturating_sub(limit)..]);
        }
    }
}

/// Relations whose rivals may be on either party's side.
fn two_sided_claim() -> impl Strategy<Value = Value> {
    let predicates = select(&["married_to", "reports_to", "manager_of"][..]);
    (any_claim(), predicates).prop_map(|(mut row, predicate)| {
        row["predicate"] = predicate.into();
        row
    })
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(48))]

    #[test]
    fn both_sides_of_a_relation_stay_true_to_the_ledger(writes in vec(vec(two_sided_claim(), 1..3), 1..9), taught in 0..9_usize) {
        let mut world = world();
        for (place, rows) in writes.iter().enumerate() {
            ingest(&world, rows);
            if place == taught % writes.len() {
                // This earns `s` more trust, and leaves `t` as it was.
                let agreed = |source| json!({"subject": "p", "predicate": "born_on", "object": "1990", "source": source});
                ingest(&world, &["s", "u", "v"].map(agreed));
                world.consolidate(&Default::default()).unwrap();
            }
        }
        let stored = beliefs(&world);
        prop_assert_eq!(&unstored(&mut world, beliefs), &stored);
        prop_assert_eq!(unstored(&mut world, changes), changes(&world));
        for it in &stored.conflicts {
            let is_its = |fact: &&lifeworld_core::Fact| (&fact.subject, &fact.predicate, &fact.object, fact.negated) == (&it.subject, &it.predicate, &it.object, it.negated);
            let is_believed = |fact: &&lifeworld_core::Fact| fact.standing == lifeworld_core::Standing::Believed;
            let mut facts = stored.facts.iter().filter(is_its).filter(is_believed);
            prop_assert!(facts.clone().any(|fact| fact.covers(it.valid_from)), "{:?}", it);
            prop_assert!(facts.any(|fact| fact.valid_from < it.valid_to && it.valid_to <= fact.valid_to), "{:?}", it);
            let is_rival = |other: &&lifeworld_core::ConflictMember| *other != it && other.group().finish() == it.group().finish();
            let mut rivals = stored.conflicts.iter().filter(is_rival);
            prop_assert!(rivals.any(|other| other.valid_from < it.valid_to && it.valid_to <= other.valid_to), "{:?}", it);
        }
    }
}

#[test]
fn a_marriage_holds_again_when_its_rival_ends_in_a_key_that_it_does_not_name() {
    let mut world = world();
    for (one, other, from, source) in [
        ("Ines", "Tomas", "2015", "registry"),
        ("Eva", "Tomas", "2018", "chat"),
        ("Eva", "Ole", "2022", "chat"),
    ] {
        world
            .assert(&NewClaim::new(one, "married_to", other).valid_from(from).source(source))
            .unwrap();
    }
    let disputes = |world: &World| {
        let facts = world.facts(&crate::FactsQuery::default().subject("Ines")).unwrap();
        Vec::from_iter(facts.iter().map(|it| it.contested))
    };
    assert_eq!(disputes(&world), [false]);
    assert_eq!(unstored(&mut world, disputes), [false]);
    assert_eq!(world.checkup().unwrap().findings, []);
}

#[test]
fn a_replayed_marriage_keeps_the_write_that_brought_it() {
    let mut world = world();
    let marriages = [
        ("Ann", "Zed", "2024", "9999"),
        ("Zed", "Bea", "2013", "2017"),
        ("Ann", "Cy", "2000", "2002"),
    ];
    for ((one, other, from, to), now) in marriages.into_iter().zip(["2031", "2032", "2033"]) {
        set_now(&mut world, now);
        ingest(
            &world,
            &[
                json!({"subject": one, "predicate": "married_to", "object": other, "valid_from": from, "valid_to": to}),
            ],
        );
    }
    assert_eq!(unstored(&mut world, changes), changes(&world));
}

#[test]
fn a_retraction_reaches_the_earlier_retracted_facts_of_its_statement() {
    let world = world();
    let said = [("x", 0.4), ("y", 1.0), ("x", 0.4), ("x", 1.0), ("y", 1.0)].into_iter().zip(0..);
    for ((object, confidence), n) in said {
        let claim = NewClaim::new("a", "currently_in", object).confidence(confidence).source("s");
        world.assert(&claim.observed_at((2000 + n).to_string()).event(format!("e{n}"))).unwrap();
    }
    for event in [0, 3] {
        world.retract(&Retract::event(format!("e{event}"))).unwrap();
    }
    assert_eq!(world.checkup().unwrap().findings, []);
}

#[test]
fn a_write_to_a_busy_key_changes_as_many_rows_however_old_the_key() {
    let mut world = world();
    for predicate in ["currently_in", "likes"] {
        let changed = Vec::from_iter((1..=60).map(|n| {
            set_now(&mut world, &(2030 + n).to_string());
            let rows = |world: &World| world.session.store.read().unwrap().rows_changed();
            let (before, object) = (rows(&world), format!("place{n}"));
            world.assert(&NewClaim::new("Ada", predicate, object).source("phone")).unwrap();
            rows(&world) - before
        }));
        assert_eq!(changed[59], changed[39], "{predicate}");
    }
}

#[test]
fn a_change_of_ontology_is_logged_with_what_it_flipped_and_survives_an_erasure() {
    let told = |with_rumour: bool| {
        let world = world();
        let row = |object, from, event| json!({"subject": "Ada", "predicate": "drives", "object": object, "valid_from": from, "event": event});
        ingest(&world, &[row("van", "2020", "e1"), row("car", "2024", "e2")]);
        if with_rumour {
            ingest(&world, &[row("tank", "2022", "rumour")]);
        }
        declare(&world, "predicates: {drives: {cardinality: one}}");
        if with_rumour {
            world.erase(&Erase::event("rumour")).unwrap();
        }
        changes(&world)
    };
    let log = told(false);
    let flipped = Vec::from_iter(log.iter().filter(|it| it.cause == ChangeCause::Ontology));
    let [flip] = flipped[..] else { panic!("{log:?}") };
    assert_eq!((flip.old_value.as_deref(), &flip.new_value), (Some("van"), &None));
    assert_eq!(flip.valid_from, "2024".parse().ok());
    assert_eq!(told(true), log);
}
