use crate::tests::{claims, read, shown};

const MILL: &str = "
id: mill
startTime: 1720-03-01T06:00Z
locations:
  - {id: loft, parentId: mill, connections: [{targetId: floor, soundProp: 7}]}
  - {id: floor, connections: [{targetId: loft, locked: true, portalName: hatch}]}
  - {id: mill}
entities:
  - id: a
    locationId: loft
    attributes: [{name: Age, value: 40, allowedEntities: [a]}]
    aliases: {sack: my flour}
    initialMemories: [It rained., {content: The wheel stuck.}]
  - {id: sack, isAgent: false, ownerId: a}
";

#[test]
fn a_scenario_becomes_claims_from_its_start() {
    let claims = claims(MILL);
    assert!(claims.iter().all(|it| it.valid_from.to_string() == "1720-03-01T06:00:00Z"));
    let said = Vec::from_iter(
        claims.iter().map(|it| format!("{} {} {}", it.subject, it.predicate, it.object)),
    );
    for expected in [
        "a scene_attribute Age = 40",
        "a scene_shown Age -> a",
        "a scene_alias sack = my flour",
        "sack scene_place loft",
        "floor->loft scene_way loft -> floor",
        "floor->loft scene_attribute locked = true",
        "floor->loft scene_carries sound = 7",
    ] {
        assert!(said.iter().any(|it| it == expected), "{expected} is not among {said:#?}");
    }
    assert!(!said.iter().any(|it| it.starts_with("loft->") || it.starts_with("a scene_public")));
    let batch = read(MILL);
    assert!(batch.entries[1].value.body.contains(r#"["It rained.","The wheel stuck."]"#));
    assert_eq!(batch.warnings, []);
}

#[test]
fn every_broken_reference_is_reported_at_once() {
    let broken = MILL
        .replace("locationId: loft", "locationId: lofts")
        .replace("{id: mill}", "{id: mill, parentId: loft}")
        .replace("[a]", "[nobody]")
        .replace("ownerId: a", "ownerId: sack");
    let batch = read(broken + "  - {id: floor}");
    assert_eq!((batch.claims.len(), batch.entries.len()), (0, 0));
    assert_eq!(
        shown(&batch.bad_rows),
        [
            r#"line 2: locations[0].parentId "mill": locations may not be inside themselves, or over 32 deep"#,
            r#"line 2: locations[2].parentId "loft": locations may not be inside themselves, or over 32 deep"#,
            r#"line 2: entities[0].attributes[0].allowedEntities "nobody": there is no such entity"#,
            r#"line 2: entities[0].locationId "lofts": there is no such location; did you mean "loft"?"#,
            r#"line 2: entities[1].ownerId "sack": only an agent can own things"#,
            r#"line 2: entities[2].id "floor": another location or entity has this id"#,
        ]
    );
}
