//! Maps that users write.

use super::*;
use crate::MapFile;

fn with_map(map: &str) -> Options {
    let mut options = options();
    options.dialect.map = Some(MapFile::new("map.yaml", map).unwrap());
    options
}

const NIGHTS: &str = "My export\nWho,Day,Bed,Up,Weight,Unit,Felt,Did\n\
                      ana,2026-03-13,22:30,06:45,70.5,kg,Great,yoga | tea\n\
                      ana,2026-03-14,,,#N/A,kg,,\n";

#[test]
fn a_row_gives_one_row_for_each_template_that_it_fills() {
    let map = r#"rows:
  - {kind: observations, entity: {Who}, observation_type: weight, value: "{Weight} {Unit}", timestamp: "{day}"}
  - {kind: activities, person: "{Who}", activity: sleep, start: "{Day} {Bed}", end: "{Up}"}
  - {kind: activities, person: "{Who}", activity: {from: "{Did}", split: "|"}, start: "{Day}"}
  - {kind: observation, entity: "{Who}", value: {from: "{Felt}", words: {great: 5, poor: 1}}, date: "{Day}"}
  - {kind: claims, subject: "{Who}", predicate: wrote, object: "{{{Felt|Day}}}"}"#;
    let expected = [
        "ana wrote {Great}",
        "ana wrote {2026-03-14}",
        "ana weight 70.5 kg at 2026-03-13",
        "ana sleep from 2026-03-13T22:30 to 2026-03-14T06:45",
        "ana yoga from 2026-03-13",
        "ana tea from 2026-03-13",
        "ana - 5 at 2026-03-13",
    ];
    assert_eq!(rows(NIGHTS, &with_map(map)), expected);
    let bad = rows(NIGHTS.replace("Great", "Graet"), &with_map(map));
    let cause = r#"line 3: Felt "Graet": line 5 of the map has no such word, and no `otherwise`; did you mean "great"?"#;
    assert_eq!(bad, ["ana wrote {2026-03-14}", cause]);
}

#[test]
fn a_map_reads_json_and_fills_lists_and_fields() {
    let map = r#"rows: [{kind: entities, entity_id: "{n}", type: Person, aliases: {from: "{aka}", split: /}, fields: {age: "{age}"}}]"#;
    let [entity] = &rows(r#"{"n": "ana", "aka": "An/Ani", "age": 31}"#, &with_map(map))[..] else {
        panic!()
    };
    assert!(entity.contains(r#""aliases":["An","Ani"],"fields":{"age":31}"#), "{entity}");
}

#[test]
fn a_mistake_names_its_line_and_what_was_nearest() {
    let mistake =
        |row: &str| MapFile::new("m", &format!("rows:\n  - {row}")).unwrap_err().to_string();
    assert!(mistake("{kind: observatoins}").ends_with(r#"did you mean "observations"?"#));
    assert_eq!(
        mistake("{kind: claims, objcet: x}"),
        r#"m:2:20: a claim has no field "objcet"; did you mean "object"?"#
    );
    assert_eq!(mistake("{kind: claims, object: x}"), "m:2:5: a claim needs `predicate`");
    assert!(mistake(r#"{kind: claims, object: "{a"}"#).contains("a brace has no partner"));

    let map = "rows:\n  - kind: claims\n    subject: \"{Who}\"\n    predicate: weighs\n    object: \"{Wieght}\"";
    assert_eq!(
        read_with(NIGHTS, &with_map(map)).unwrap_err(),
        r#"f:2: there is no column "Wieght", which map.yaml:5 asks for; did you mean "Weight"?"#
    );
}

#[test]
fn a_file_that_fits_nothing_gets_a_map_that_reads_it() {
    for (text, kind, first) in [
        (
            "Employee Name,Department,Salary\nAna Silva,Sales,52000",
            "claims",
            "Ana Silva department Sales",
        ),
        ("Log Date,Cups\n2026-03-13,4", "observations", "me cups 4 at 2026-03-13"),
        ("Title,Begin,Finish\nchoir,2026-03-13,", "activities", "me choir from 2026-03-13"),
    ] {
        let refusal = refusal(text);
        assert!(refusal.contains(&format!("nearest to {kind}")), "{refusal}");
        assert_eq!(rows(text, &with_map(&refusal[refusal.find("rows:").unwrap()..]))[0], first);
    }
}
