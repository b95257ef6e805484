//! JSON, JSON Lines and YAML.

use serde_json::json;

use super::*;
use crate::limits;

fn rows() -> [serde_json::Value; 2] {
    [
        json!({"subject": "Renée", "predicate": "livesIn", "object": "Århus", "valid_from": "2021-06-14",
               "confidence": 0.85, "confirmed": true, "valid_to": null}),
        json!({"subject_entity_id": "Noor", "predicate": "works_at", "object": "Café Azul",
               "validity_interval": {"start": "2022-10-03", "end": null}, "confidence": "50%"}),
    ]
}

#[test]
fn every_arrangement_gives_the_same_claims_at_their_lines() {
    let [first, second] = rows();
    for (text, lines) in [
        (format!("{first}\r\n\r\n{second}").replace('é', "\\u00e9"), [1, 3]),
        (format!("[{first},{second}]"), [1, 1]),
        (format!("{:#}", json!(rows())), [2, 11]),
        (format!("{first:#}\n{second:#}\n"), [1, 10]),
        (format!("{:#}", json!({"claims": rows()})), [3, 12]),
        (format!("# ours\nclaims:\n  - {first}\n  - {second}\n"), [3, 4]),
    ] {
        assert_eq!(claims(text.as_str()), claims(TIDY), "{text}");
        assert_eq!(Vec::from_iter(read(text).claims.iter().map(|it| it.line)), lines);
    }
}

#[test]
fn a_long_list_is_cut_between_rows_and_must_be_closed() {
    let row = json!({"subject": "a \" ] }", "predicate": "b", "object": 12345678901234567890_u64});
    let text = format!("{:#}", json!(vec![row; 500])).replace('\n', "\r\n");
    let batch = read(text.as_str());
    assert!(batch.claims.iter().map(|it| it.line).eq((0..500).map(|row| 2 + 5 * row)));
    assert_eq!(batch.claims[499].value.object, "12345678901234567890");
    assert!(refusal(text.trim_end_matches(']')).contains("never closed"));
    assert!(refusal(&text[..text.len() - 20]).starts_with("f:2497: not valid JSON"));
}

#[test]
fn lines_mix_kinds_and_fail_one_by_one() {
    let batch = read(
        r#"{"subject": "a", "predicate": "b", "object": "c"
{"person": "a", "activity": "swim", "start": 2024, "plaec": "lido"}
{"entity": "scale", "value": 72.50, "timestamp": "2024-05-01T08:00Z"}
{"subject": "a", "predicate": "b", "objetc": "c"}
{"subject": "a", "predicate": "b", "object": "c", "validity_interval": {"end": "soon"}}
{"subject": "a", "predicate": "b", "object": ["c"]}
42"#,
    );
    let kinds = Vec::from_iter(batch.entries.iter().map(|it| (it.line, it.value.kind.as_str())));
    assert_eq!(kinds, [(2, "activity"), (3, "observation")]);
    assert!(batch.entries[1].value.body.contains(r#""value":"72.50""#));
    assert_eq!(
        shown(&batch.warnings),
        [r#"f:2: unknown column "plaec" is ignored; did you mean "place"?"#]
    );
    let expected = [
        "not valid JSON",
        "\"objetc\" a misspelling",
        "validity_interval.end \"soon\"",
        "not a list",
        "JSON object",
    ];
    assert_eq!(Vec::from_iter(batch.bad_rows.iter().map(|it| it.line)), [1, 4, 5, 6, 7]);
    for (row, expected) in batch.bad_rows.iter().zip(expected) {
        assert!(row.reason().contains(expected), "{row}");
    }
}

#[test]
fn evidence_and_flags_come_in_many_forms() {
    let row =
        |more: &str| format!(r#"{{"subject": "a", "predicate": "b", "object": "c", {more}}}"#);
    for flags in
        [r#"["y", "x"]"#, r#"{"x": true, "y": true, "z": false}"#, r#""x; y""#, r#""['x', 'y']""#]
    {
        assert_eq!(claims(row(&format!(r#""value_safety_flags": {flags}"#)))[0].flags, ["x", "y"]);
    }
    let cited = claims(row(r#""source_percept_ids": ["e2", "e1", "e2"]"#));
    assert_eq!(
        Vec::from_iter(cited.iter().map(|it| it.event.as_deref())),
        [Some("e1"), Some("e2")]
    );
}

#[test]
fn one_row_is_read_as_a_file_would_be() {
    assert_eq!(crate::read_claims(&rows()[0], &options()).unwrap(), claims(TIDY)[..1]);
    let vague = json!({"subject": "a", "predicate": "b", "object": "c", "valid_to": "01/02/2020"});
    assert!(crate::read_claims(&vague, &options()).unwrap_err().cause.contains("--date-order"));
}

#[test]
fn nesting_and_width_are_limited() {
    let deep = format!(
        r#"{{"subject":"a","predicate":"b","object":{}{}}}"#,
        "[".repeat(50_000),
        "]".repeat(50_000)
    );
    assert!(read(format!("{}\n{deep}", rows()[0])).bad_rows[0].cause.contains("nested more than"));
    assert!(refusal(format!("[{deep}]")).contains("nested more than"));
    let wide = format!("{{{}\"a\":1}}", "\"a\":1,".repeat(limits::COLUMNS));
    assert!(read(wide).bad_rows[0].cause.contains("keys"));
}
