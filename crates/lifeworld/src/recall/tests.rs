use serde_json::{Value, json};

use crate::testing::{ingest, world};
use crate::{Erase, NewClaim, Recall, Recalled, RecalledKind, TextModel, UpsertEntity, World};

fn fact(statement: [&str; 3], from: &str) -> Value {
    let [subject, predicate, object] = statement;
    json!({ "subject": subject, "predicate": predicate, "object": object, "valid_from": from })
}

fn turn(id: &str, at: &str, speaker: &str, text: &str) -> Value {
    json!({ "percept_id": id, "timestamp": at, "actors": [speaker], "summary_text": text })
}

fn recall(world: &World, query: &str) -> Vec<Recalled> {
    world.recall(&Recall::new(query)).unwrap()
}

fn first(world: &World, query: &str) -> String {
    recall(world, query).first().map(|it| it.text.clone()).unwrap_or_default()
}

fn life() -> World {
    let world = world();
    let rows = [
        fact(["Ines", "lives_in", "Porto"], "2012"),
        fact(["Ines", "lives_in", "Graz"], "2021-09"),
        fact(["Ines", "works_at", "Halden"], "2022"),
        fact(["Rui", "sibling_of", "Ines"], "1995"),
        fact(["Rui", "married_to", "Kaja"], "2020"),
        fact(["Rui", "lives_in", "Tromsø"], "2019"),
        fact(["Kaja", "works_at", "Polar Books"], "2018"),
        fact(["Ines", "note", "毎週日曜日に寿司を食べる"], "2025"),
        turn("t1", "2029-05-02T10:00:00Z", "Rui", "What did you name the kitten?"),
        turn("t2", "2029-05-02T10:00:20Z", "Ines", "Biscuit, for her colour."),
        turn("t3", "2029-11-20T18:00:00Z", "Ines", "The concert was too loud."),
        turn("t4", "2029-12-31T18:00:00Z", "Ines", "The concert was lovely."),
    ];
    ingest(&world, &rows);
    world
}

#[test]
fn questions_find_their_answers() {
    let world = life();
    world.upsert_entity(&UpsertEntity::new("Ines").aliases(["Nês".to_owned()])).unwrap();
    for (query, answer) in [
        ("Where does Ines live?", "Ines lives_in Graz"),
        ("Where did Ines live before?", "Ines lives_in Porto"),
        ("Where did Ines live in 2015?", "Ines lives_in Porto"),
        ("who is nes's employer", "Ines works_at Halden"),
        ("tromso", "Rui lives_in Tromsø"),
        ("寿司", "Ines: 毎週日曜日に寿司を食べる"),
        ("Where does Ines's brother live?", "Rui lives_in Tromsø"),
        ("Where does the wife of Ines's brother work?", "Kaja works_at Polar Books"),
        ("the concert in November 2029", "The concert was too loud."),
        ("What happened yesterday?", "The concert was lovely."),
    ] {
        assert_eq!(first(&world, query), answer, "{query}");
    }
    assert!(recall(&world, "kitten").iter().any(|it| it.id == "t2"));
}

#[test]
fn a_result_has_its_dates_as_precisely_as_they_were_given() {
    let results = recall(&life(), "Porto");
    let Recalled { kind, time, until, ended, disputed, .. } = &results[0];
    assert_eq!((*kind, *ended, *disputed), (RecalledKind::Fact, true, false));
    assert_eq!([time.as_deref(), until.as_deref()], [Some("2012"), Some("2021-09")]);
}

#[test]
fn a_range_of_time_leaves_out_the_rest() {
    let world = life();
    let texts = |request: Recall| {
        Vec::from_iter(world.recall(&request).unwrap().into_iter().map(|it| it.text))
    };
    assert_eq!(
        texts(Recall::new("concert").from("last week").to("today")),
        ["The concert was lovely."]
    );
    assert_eq!(texts(Recall::new("live").from("2013").to("2014")), ["Ines lives_in Porto"]);
}

#[test]
fn a_query_is_never_syntax() {
    let world = life();
    for query in ["\"Graz", "Graz*", "NOT Graz", "terms:Graz", "NEAR(Graz", "Graz'; --", "^Graz\0"]
    {
        assert_eq!(first(&world, query), "Ines lives_in Graz", "{query}");
    }
    assert_eq!(recall(&world, "*"), []);
}

#[test]
fn hidden_rows_change_neither_results_nor_scores() {
    let [mut plain, mut secretive] = [life(), life()];
    let secrets = (0..400).flat_map(|n| {
        let mut event =
            turn(&format!("s{n}"), "2029-05-02T10:00:10Z", "Ines", "kitten concert Graz");
        event["sensitive"] = true.into();
        [event, fact(["Ines", "has_symptom", &format!("kitten scratch {n}")], "2029")]
    });
    ingest(&secretive, &Vec::from_iter(secrets));
    for world in [&mut plain, &mut secretive] {
        world.set_role("agent").unwrap();
    }
    for query in ["kitten", "Ines", "Where does Ines live?", "concert in May 2029", "scratch"] {
        assert_eq!(recall(&secretive, query), recall(&plain, query), "{query}");
    }
}

#[test]
fn an_old_item_is_found_among_many_that_share_each_of_its_words() {
    let world = life();
    let noise = (0..400).map(|n| {
        let text = ["an invoice came", "the garden is wet"][n % 2];
        turn(&format!("n{n}"), &format!("{}-01-01T00:00:00Z", 1600 + n), "Ines", text)
    });
    let wanted = turn("old", "1500-01-01T00:00:00Z", "Ines", "the invoice for the garden");
    ingest(&world, &Vec::from_iter(noise.chain([wanted])));
    assert_eq!(recall(&world, "garden invoice")[0].id, "old");
}

#[test]
fn the_index_follows_writes_and_erasures_and_a_busy_world_is_searched_without_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.db");
    let world = World::open_or_create(&path).unwrap();
    world.assert(&NewClaim::new("Ines", "likes", "quinces")).unwrap();
    let other = World::open(&path).unwrap();
    let has_index = || world.session.store.read().unwrap().text_state().unwrap().is_some();

    let long_write = other.session.begin_write().unwrap();
    assert_eq!((first(&world, "quince"), has_index()), ("Ines likes quinces".to_owned(), false));
    drop(long_write);
    assert_eq!((recall(&world, "quince").len(), has_index()), (1, true));

    other.assert(&NewClaim::new("Rui", "likes", "zwetschgen")).unwrap();
    assert!(super::index::is_current(&world.view().unwrap()).unwrap());
    assert_eq!(first(&world, "Zwetschgen"), "Rui likes zwetschgen");
    world.erase(&Erase::entity("Rui")).unwrap();
    for file in std::fs::read_dir(folder.path()).unwrap() {
        let bytes = std::fs::read(file.unwrap().path()).unwrap();
        assert!(!bytes.windows(7).any(|it| it == b"wetschg"));
    }
    assert_eq!(recall(&world, "likes").len(), 1);
}

/// Puts all that is about music in one direction, and the rest in another.
struct Musical;

impl TextModel for Musical {
    fn name(&self) -> &str {
        "musical"
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        let is_music = |text: &String| ["gig", "concert"].iter().any(|it| text.contains(it));
        Ok(texts
            .iter()
            .map(|it| if is_music(it) { vec![1.0, 0.0] } else { vec![0.0, 1.0] })
            .collect())
    }
}

#[test]
fn with_a_model_meaning_counts_too() {
    let mut world = life();
    assert_eq!(recall(&world, "gig"), []);
    world.set_text_model(Musical);
    let found = Vec::from_iter(recall(&world, "loud gig").into_iter().map(|it| it.id));
    assert_eq!(found, ["t3", "t4"]);
}
