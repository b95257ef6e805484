//! Observations, calendars, routines, drift and similarity, through the library and the command.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lifeworld::*;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn world() -> World {
    let mut world = World::in_memory().unwrap();
    world.set_now("2030".parse().ok());
    world
}

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn ingest(world: &World, rows: &[Value]) {
    world.ingest([Input::bytes("rows.jsonl", lines(rows))], &Ingest::default()).unwrap();
}

fn day(number: i64, minute: i64) -> Time {
    "2029-07-02".parse::<Time>().unwrap().plus(number * Time::DAY + minute * Time::MINUTE)
}

/// Every day of the half year up to now, at the minute that `start` gives.
fn habit(who: &str, what: &str, start: impl Fn(i64) -> Option<i64>) -> Vec<Value> {
    let row = |number: i64| {
        let minute = start(number)? + number * 7 % 11;
        let (start, end) = (day(number, minute), day(number, minute + 30));
        Some(
            json!({"person": who, "activity": what, "start": start, "end": end, "sensitive": what == "therapy"}),
        )
    };
    (0..182).filter_map(row).collect()
}

fn values(entity: &str, values: &[&str]) -> Vec<Value> {
    let row =
        |(value, number)| json!({"entity": entity, "value": value, "timestamp": day(number, 0)});
    values.iter().zip(0..).map(row).collect()
}

fn claim(subject: &str, predicate: &str, object: &str) -> Value {
    json!({"subject": subject, "predicate": predicate, "object": object})
}

fn ids(world: &World, kind: SimilarKind, id: &str) -> Vec<String> {
    world.similar(&SimilarQuery::new(kind, id)).unwrap().into_iter().map(|it| it.id).collect()
}

#[test]
fn a_state_compares_the_latest_value_within_its_unit() {
    let world = world();
    ingest(&world, &values("gold", &["$200", "$200", "€5", "$200", "$0.21k"]));
    ingest(&world, &values("tea", &["1", "2", "3", "ran out"]));
    let states = world.states().unwrap();
    let found: Vec<_> = states.iter().map(|it| (&*it.trend, it.change_pct, it.alert)).collect();
    assert_eq!(found, [("rising", Some(5.0), true), ("unknown", None, false)]);
    let expected = "[TEMPORAL INSIGHTS]\n\
        - ALERT gold: $0.21k, rising, +5.00% on the value before (2029-07-06)\n\
        - tea: ran out (2029-07-05)";
    assert_eq!(world.insights().unwrap().text, expected);
}

#[test]
fn observing_uses_the_worlds_patterns_and_a_dry_run_keeps_nothing() {
    let world = world();
    let file = |text: &str| Input::bytes("patterns.yaml", text);
    let own = "patterns:\n- {pattern: 'tank is at (?<value>{number}%)', entity: tank}";
    assert_eq!(world.set_extraction_patterns(file(own)).unwrap(), 1);
    let said = Observe::new("The tank is at 40%. SOL is at $90.");
    assert_eq!(world.observe(&said.clone().dry_run(true)).unwrap().len(), 2);
    assert_eq!(world.states().unwrap(), []);
    world.observe(&said).unwrap();
    let states = world.states().unwrap();
    assert_eq!(states.iter().map(|it| &*it.current_value).collect::<Vec<_>>(), ["$90", "40%"]);

    let error = world.set_extraction_patterns(file("patterns:\n- pattern: '('")).unwrap_err();
    assert!(error.to_string().starts_with("patterns.yaml:2:"), "{error}");
}

#[test]
fn a_calendar_is_intent_and_a_new_export_updates_it() {
    let world = world();
    let import = |events: &[(&str, &str)]| {
        let event = |(uid, when): &(&str, &str)| {
            format!("BEGIN:VEVENT\nUID:{uid}\nSUMMARY:{uid}\n{when}\nEND:VEVENT\n")
        };
        let text = format!(
            "BEGIN:VCALENDAR\n{}END:VCALENDAR\n",
            events.iter().map(event).collect::<String>()
        );
        let reply = world.ingest([Input::bytes("home.ics", text)], &Ingest::default()).unwrap();
        (reply.added, reply.cancelled)
    };
    let gym = ("gym", "DTSTART:20290101T070000\nRRULE:FREQ=WEEKLY");
    let listed = || {
        let all = world.activities(&ActivitiesQuery::default().from("2029-12-31")).unwrap();
        assert!(all.iter().all(|it| it.kind == ActivityKind::Planned));
        all.iter()
            .map(|it| format!("{} {}", it.activity, &it.start.to_string()[5..10]))
            .collect::<Vec<_>>()
    };
    assert_eq!(import(&[gym, ("vet", "DTSTART:20300102"), ("tea", "DTSTART:20300103")]), (3, 0));
    assert_eq!(listed(), ["gym 12-31", "vet 01-02", "tea 01-03"]);
    assert_eq!(import(&[gym, ("vet", "DTSTART:20300104")]), (1, 1));
    assert_eq!(import(&[gym, ("vet", "DTSTART:20300104")]), (0, 0));
    assert_eq!(listed(), ["gym 12-31", "vet 01-04"]);
    assert_eq!(world.routines(&RoutinesQuery::default()).unwrap(), []);
}

#[test]
fn drift_is_the_same_stored_or_not_and_follows_merged_names() {
    let world = world();
    ingest(&world, &habit("Bo", "run", |number| (number < 90).then_some(420)));
    ingest(&world, &habit("bo", "run", |number| (number >= 90).then_some(510)));
    ingest(&world, &[claim("bo", "same_as", "Bo")]);
    ingest(&world, &values("mood", &[["7", "8"].repeat(20), ["4", "5"].repeat(20)].concat()));
    let fresh = world.drift(&RoutinesQuery::default()).unwrap();
    let told: Vec<_> = fresh.iter().map(|it| (it.at, &*it.description, it.serious)).collect();
    let expected = [
        (day(40, 0), "mood went from 7.5 to 4.5", true),
        (day(90, 0), "Bo's run moved from 07:05 to 08:35", true),
    ];
    assert_eq!(told, expected);
    world.consolidate(&Consolidate::default()).unwrap();
    assert_eq!(world.drift(&RoutinesQuery::default()).unwrap(), fresh);

    let routines = world.routines(&RoutinesQuery::default().subject("bo")).unwrap();
    assert_eq!(
        (&*routines[0].schedule, routines[0].timeline.len()),
        ("Daily around 08:35, 30 min", 2)
    );
    assert_eq!(routines[0].life_areas, ["health"]);
}

#[test]
fn nothing_derived_from_a_sensitive_log_reaches_another_role() {
    let mut world = world();
    ingest(&world, &habit("bo", "therapy", |number| Some(if number < 90 { 600 } else { 720 })));
    ingest(
        &world,
        &[habit("bo", "lunch", |_| Some(750)), habit("cy", "lunch", |_| Some(750))].concat(),
    );
    world.observe(&Observe::new("I feel anxious")).unwrap();
    world.consolidate(&Consolidate::default()).unwrap();
    let everything = |world: &World| {
        let all = RoutinesQuery::default();
        json!([
            world.routines(&all).unwrap(),
            world.drift(&all).unwrap(),
            world.insights().unwrap(),
            world.activities(&ActivitiesQuery::default()).unwrap(),
            world.similar(&SimilarQuery::new(SimilarKind::Day, "2029-12-01")).unwrap(),
            world.similar(&SimilarQuery::new(SimilarKind::Person, "cy")).unwrap(),
            world.suggest(&SuggestQuery::new("cy")).unwrap(),
        ])
    };
    let leaks = |reply: Value| -> Vec<_> {
        let parts = reply.as_array().unwrap().iter().map(Value::to_string);
        parts.map(|part| part.contains("therapy") || part.contains("anxious")).collect()
    };
    assert_eq!(leaks(everything(&world)), [true; 7]);
    world.set_role("agent").unwrap();
    assert_eq!(leaks(everything(&world)), [false; 7]);
}

#[test]
fn days_and_routines_are_alike_by_their_hours() {
    let mut world = world();
    ingest(&world, &habit("bo", "tea", |_| Some(480)));
    ingest(&world, &habit("bo", "toast", |_| Some(490)));
    ingest(&world, &habit("bo", "read", |_| Some(1320)));
    ingest(&world, &habit("bo", "sail", |number| [3, 50].contains(&number).then_some(800)));
    world.set_now("2029-08-21T23:00".parse().ok());
    let days = world.similar(&SimilarQuery::new(SimilarKind::Day, "today")).unwrap();
    assert_eq!((&*days[0].id, &*days[0].shared[0]), ("2029-07-05", "sail"));
    assert!(days[0].entities.contains(&"sail".to_owned()));
    assert_eq!(ids(&world, SimilarKind::Routine, "tea"), ["bo/toast", "bo/read"]);

    let error = world.similar(&SimilarQuery::new(SimilarKind::Day, "2001-01-01")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
}

#[test]
fn entities_are_alike_by_their_neighbours_and_lend_their_hobbies() {
    let world = world();
    let rows = "bo works_on Shed|bo works_on Fence|cy works_on Thesis|Shed depends_on timber|\
        Fence depends_on timber|bo has_hobby chess|di has_hobby chess|di has_hobby go|cy has_hobby golf";
    let rows = rows.split('|').map(|row| row.split(' ').collect::<Vec<_>>());
    ingest(&world, &rows.map(|row| claim(row[0], row[1], row[2])).collect::<Vec<_>>());
    assert_eq!(ids(&world, SimilarKind::Project, "Shed"), ["Fence"]);
    assert_eq!(ids(&world, SimilarKind::Person, "bo"), ["di"]);
    let suggested = world.suggest(&SuggestQuery::new("bo")).unwrap();
    assert_eq!(suggested.iter().map(|it| &*it.id).collect::<Vec<_>>(), ["go"]);
}

/// Knows that a sofa is a couch, and counts the texts that it is given.
struct Synonyms(Arc<AtomicUsize>);

impl TextModel for Synonyms {
    fn name(&self) -> &str {
        "synonyms"
    }

    fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        self.0.fetch_add(texts.len(), Ordering::Relaxed);
        let is_seat = |text: &String| f32::from(text.contains("sofa") || text.contains("couch"));
        Ok(texts.iter().map(|text| vec![is_seat(text), 1.0 - is_seat(text)]).collect())
    }
}

#[test]
fn a_text_model_finds_meaning_and_embeds_each_text_once() {
    let mut world = world();
    ingest(
        &world,
        &[["a", "sofa"], ["b", "couch"], ["c", "tax"]].map(|[a, b]| claim(a, "works_on", b)),
    );
    assert_eq!(ids(&world, SimilarKind::Project, "sofa"), [""; 0]);
    let texts = Arc::new(AtomicUsize::new(0));
    world.set_text_model(Synonyms(texts.clone()));
    world.consolidate(&Consolidate::default()).unwrap();
    assert_eq!(ids(&world, SimilarKind::Project, "sofa"), ["couch"]);
    assert_eq!(texts.load(Ordering::Relaxed), 3);
}

#[test]
fn a_series_needs_no_world() {
    let sandbox = Sandbox::new();
    sandbox.write("weight.csv", format!("value\n{}{}", "70\n".repeat(12), "73\n".repeat(9)));
    assert_eq!(sandbox.json("drift --series weight.csv")["change_points"], json!([12]));
    assert!(!sandbox.path("world.db").exists());
}

#[test]
fn a_total_is_no_part_of_a_series() {
    let sandbox = Sandbox::new();
    let rows =
        |label: &str| format!("{label},70\n").repeat(12) + &format!("{label},73\n").repeat(9);
    sandbox.write("sheet.csv", format!("day,value\n{}Total:,1497\nAVERAGE,71.3\n", rows("Monday")));
    let found = sandbox.json("drift --series sheet.csv");
    assert_eq!(
        (&found["change_points"], &found["changes"][0]["after"]),
        (&json!([12]), &json!(73.0))
    );
    let warning = r#"row 21 is labelled "total", so it is left out as a summary, with 1 more"#;
    assert!(sandbox.run("drift --series sheet.csv").stderr.contains(warning));

    sandbox.write("totals.csv", format!("measure,value\n{}", rows("total")));
    let found = sandbox.json("drift --series totals.csv");
    assert_eq!((&found["change_points"], &found["warnings"]), (&json!([12]), &json!([])));
}

#[test]
fn consolidation_stores_tables_for_plain_sql() {
    let sandbox = Sandbox::new();
    sandbox.write("run.jsonl", lines(&habit("bo", "run", |number| Some(420 + number / 91 * 90))));
    sandbox.write("gold.jsonl", lines(&values("gold", &["$1,000", "$1.1k"])));
    sandbox.ok("--now 2030 ingest run.jsonl gold.jsonl");
    sandbox.ok("--now 2030 consolidate");
    let database = rusqlite::Connection::open(sandbox.path("world.db")).unwrap();
    for (query, expected) in [
        (
            "group_concat(value || '=' || number, ' ') FROM world_timeline",
            "$1,000=1000.0 $1.1k=1100.0",
        ),
        (
            "current_value || ' ' || trend || ' ' || change_pct FROM entity_states",
            "$1.1k unknown 10.0",
        ),
        ("routine_id || ' ' || schedule FROM wm_routines", "bo/run Daily around 08:35, 30 min"),
        ("description FROM wm_drift", "bo's run moved from 07:05 to 08:35"),
        ("entities FROM wm_day_signature_embeddings WHERE day = '2029-07-02'", r#"["bo","run"]"#),
        ("entity_id FROM wm_entity_profile_embeddings", "bo"),
        ("routine_id FROM wm_routine_pattern_embeddings", "bo/run"),
    ] {
        let found: String =
            database.query_row(&format!("SELECT {query}"), [], |row| row.get(0)).unwrap();
        assert_eq!(found, expected);
    }
}
