use super::*;
use crate::{Consolidate, FactsQuery, Init, NewClaim};

const AWAY: &str = r#".decl away(who: symbol)
.output away
away(who) :- holds(who, "lives_in", home), home != "Leeds"."#;

fn moved(mut world: World) -> World {
    for (known, home, from, confidence) in
        [("2020-01-15", "Leeds", "2018", 0.9), ("2022-02-15", "Bath", "2022", 0.7)]
    {
        world.set_now(known.parse().ok());
        world
            .assert(&NewClaim::new("Ana", "lives_in", home).valid_from(from).confidence(confidence))
            .unwrap();
    }
    world.set_now("2026-01-01".parse().ok());
    world
}

fn lines(diff: &RulesDiff) -> Vec<String> {
    let examples = diff.differences.iter().flat_map(|it| &it.examples);
    examples.map(|it| format!("{} {}", it.effect.sign(), it.text)).collect()
}

#[test]
fn a_diff_foresees_what_the_change_then_does_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (rules, ontology) = (folder.path().join("away.dl"), folder.path().join("o.yaml"));
    std::fs::write(&rules, AWAY).unwrap();
    std::fs::write(&ontology, "settings: {doubt_margin: 0.1}").unwrap();
    let world = moved(World::in_memory().unwrap());
    world.install_rules([rules]).unwrap();
    let home = || world.facts(&FactsQuery::default()).unwrap().remove(0).object;
    let writes = || world.session.store.read().unwrap().last_write().unwrap();

    let (request, before) = (DiffRules::default().ontology(&ontology), writes());
    let diff = world.diff_rules(&request).unwrap();
    assert_eq!(
        lines(&diff),
        [
            "- Ana lives_in Bath from 2022-01-01",
            "+ Ana lives_in Leeds from 2022-01-01",
            "- away(\"Ana\")"
        ]
    );
    assert!(diff.differences[0].examples[0].reason.contains("is doubted"), "{diff:?}");
    assert!(
        diff.differences[1].examples[0].reason.contains("stops at home != \"Leeds\""),
        "{diff:?}"
    );
    assert_eq!((writes(), home()), (before, "Bath".to_owned()));

    world.init(&Init::default().ontology(&ontology)).unwrap();
    assert_eq!(
        (home(), world.diff_rules(&request).unwrap().differences),
        ("Leeds".to_owned(), Vec::new())
    );
}

#[test]
fn past_dates_see_only_what_was_known_then() {
    let world = moved(World::in_memory().unwrap());
    let rules = vec![RuleSource::new("away.dl", AWAY.replace(".output away", ""))];
    let request = DiffRules::default().rules(rules).from("2021-12-31").to("2022-03-31");
    let dates = |request: &DiffRules| {
        let diff = world.diff_rules(request).unwrap();
        Vec::from_iter(
            diff.differences.iter().map(|it| it.at.unwrap().to_string()[..10].to_owned()),
        )
    };
    assert_eq!(dates(&request), ["2022-02-28", "2022-03-31"]);
    assert_eq!(dates(&request.clone().hindsight(true)), ["2022-01-31", "2022-02-28", "2022-03-31"]);
    assert_eq!(
        world.diff_rules(&request.clone().from("2019").every("year")).unwrap().warnings.len(),
        1
    );
    for every in ["0d", "1s", "often"] {
        assert!(world.diff_rules(&request.clone().every(every)).is_err(), "{every}");
    }
}

#[test]
fn a_history_is_compared_world_by_world() {
    let folder = tempfile::tempdir().unwrap();
    let history = folder.path().join("history");
    for name in ["a", "b", "c"] {
        let world = World::open_or_create(folder.path().join(format!("{name}.db"))).unwrap();
        let world = if name == "b" { world } else { moved(world) };
        world.assert(&NewClaim::new("Ana", "likes", "tea")).unwrap();
        world.consolidate(&Consolidate::default().snapshots(&history)).unwrap();
    }
    let request =
        DiffRules::default().rules(vec![RuleSource::new("away.dl", AWAY)]).examples(1_usize);
    let diff = History::open(&history).unwrap().diff_rules(&request, None).unwrap();
    let away = &diff.differences[0];
    assert_eq!((diff.worlds, diff.worlds_changed, away.come, away.worlds), (3, 2, 2, 2));
    assert_eq!(Vec::from_iter(away.examples.iter().map(|it| &*it.world)), ["a"]);
}

#[test]
fn only_the_owner_may_try_a_change() {
    let mut world = moved(World::in_memory().unwrap());
    world.set_role("agent").unwrap();
    let request = DiffRules::default().rules(vec![RuleSource::new("away.dl", AWAY)]);
    assert!(world.diff_rules(&request).unwrap_err().to_string().contains("only the owner"));
}

#[test]
fn a_clock_that_is_set_back_hides_no_claim() {
    let folder = tempfile::tempdir().unwrap();
    let ontology = folder.path().join("o.yaml");
    std::fs::write(&ontology, "settings: {doubt_margin: 0.1}").unwrap();
    let mut world = moved(World::in_memory().unwrap());
    world.set_now("2022-01-10".parse().ok());
    assert_eq!(
        lines(&world.diff_rules(&DiffRules::default().ontology(ontology)).unwrap()).len(),
        2
    );
}
