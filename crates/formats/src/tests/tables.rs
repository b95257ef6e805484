//! CSV, as people and spreadsheets save it.

use std::sync::Arc;

use super::*;

#[test]
fn a_tidy_file_gives_its_claims_and_no_warning() {
    let batch = read(TIDY);
    let first = &batch.claims[0].value;
    assert_eq!(
        [&first.subject, &first.predicate, &first.object],
        [&"Renée", &"lives_in", &"Århus"]
    );
    assert_eq!(first.valid_from.to_string(), "2021-06-14T00:00:00Z");
    assert_eq!((first.confidence, first.confirmed, first.source.as_str()), (0.85, true, "import"));
    assert_eq!((batch.claims[1].line, batch.warnings, batch.progress), (3, vec![], 1.0));
}

#[test]
fn untidy_files_give_the_same_claims() {
    let dates = |first, second| TIDY.replace("2021-06-14", first).replace("2022-10-03", second);
    let header = TIDY.lines().next().unwrap();
    for text in [
        format!("\u{feff}{}", TIDY.replace('\n', "\r\n")),
        TIDY.replace('\n', "\r").trim_end().to_owned(),
        format!("sep=;\n{}", TIDY.replace(',', ";").replace("0.", "0,")),
        TIDY.replace(',', "\t").replace("true", "YES").replace("false", ""),
        TIDY.replace(',', " , ").replace("Café Azul", "\"Café Azul\""),
        TIDY.replace('\n', ",,\n"),
        format!("Where we live; a list, of sorts\n\n# kept by hand\n{TIDY},,,,,\n# the end\n"),
        TIDY.replace("\nNoor", &format!("\n\u{feff}{header}\nNoor")),
        TIDY.replace(header, "SUBJECT,Predicate,object ,validFrom,Confidence,confirmed?"),
        TIDY.replace("confidence", "Confidence (%)").replace("0.85", "85").replace("0.5", "50"),
        TIDY.replace("0.85", "85 %").replace("works_at", "Works At").replace('é', "e\u{301}"),
        TIDY.replace(',', " | ").replace("\nRenée", "\n---|---\nRenée"),
        dates("14/06/2021", "03/10/2022"),
        dates("6/14/2021", "10/3/2022"),
        dates("\"June 14, 2021\"", "2022/10/03"),
    ] {
        assert_eq!(claims(text.as_str()), claims(TIDY), "{text}");
    }
    let named = options_with(r#"{"encoding": "windows-1252"}"#);
    assert_eq!(read_with(encoding_rs::WINDOWS_1252.encode(TIDY).0, &named), Ok(read(TIDY)));
    assert_eq!(
        claims(Vec::from_iter(format!("\u{feff}{TIDY}").encode_utf16().flat_map(u16::to_le_bytes))),
        claims(TIDY)
    );
}

#[test]
fn the_last_row_of_a_long_file_settles_the_first() {
    let rows = "a,b,c,02/03/2020\n".repeat(2000);
    for (last, expected) in [("25/03/2020", "2020-03-02"), ("03/25/2020", "2020-02-03")] {
        let claims = claims(format!("subject,predicate,object,valid_from\n{rows}a,b,c,{last}"));
        assert_eq!(claims.len(), 2001);
        assert!(claims[..2000].iter().all(|it| it.valid_from == expected.parse().unwrap()));
    }
}

#[test]
fn a_column_follows_its_own_order_before_the_files() {
    let header = "subject,predicate,object,valid_from,valid_to\n";
    let own = claims(format!("{header}a,b,c,13/01/2020,01/13/2021\na,b,c,02/03/2020,02/03/2021"));
    assert_eq!(
        shown(&[own[1].valid_from, own[1].valid_to]),
        ["2020-03-02T00:00:00Z", "2021-02-03T00:00:00Z"]
    );
    let borrowed = read(format!("{header}a,b,c,13/01/2020,02/03/2021"));
    assert_eq!(borrowed.claims[0].value.valid_to.to_string(), "2021-03-02T00:00:00Z");
    assert!(borrowed.warnings[0].message.contains("read day first"));
}

#[test]
fn an_ambiguous_date_is_quoted_with_the_flag_that_settles_it() {
    let text = "subject,predicate,object,Valid From\na,b,c,02/03/2020\n";
    assert_eq!(
        shown(&read(text).bad_rows),
        ["line 2: Valid From \"02/03/2020\": the day or the month could be first; \
          pass --date-order dmy or --date-order mdy"]
    );
    let settled = read_with(text, &options_with(r#"{"date_order": "mdy"}"#)).unwrap();
    assert_eq!(settled.claims[0].value.valid_from.to_string(), "2020-02-03T00:00:00Z");
    let mixed = read(format!("{text}a,b,c,13/03/2020\na,b,c,03/13/2020"));
    assert!(mixed.bad_rows[0].cause.contains("both day-first and month-first"));
}

#[test]
fn bad_rows_name_their_physical_line_however_far_down() {
    let filler = "a,b,\"two\r\nlines\",2020,2021\r\n\r\n".repeat(300);
    let bad = "a,b,,2020,\r\na,b,c,2020,2019\r\na,b,Bath, UK,2020,2021\r\na,b,\"c,2020,\r\na,b,c,,";
    let batch =
        read(format!("Title\r\nsubject,predicate,object,valid_from,valid_to\r\n{filler}{bad}"));
    assert_eq!((batch.claims.len(), batch.claims[300].line), (301, 907));
    assert_eq!(
        shown(&batch.bad_rows),
        [
            "line 903: object: a value is required",
            "line 904: valid_to \"2019\": it ends before it starts",
            "line 905: \"a,b,Bath, UK,2020,2021\": it has 6 cells under a header of 5; \
             put quotes around any that contains ',', with no space before them",
            "line 906: \"a,b,\"c,2020,\": a quote is opened and never closed",
        ]
    );
}

#[test]
fn no_column_is_dropped_in_silence() {
    let warnings = |text: String| shown(&read(text).warnings);
    assert_eq!(
        warnings(TIDY.replace("confidence", "source_id")),
        [r#"f:1: unknown column "source_id" is ignored; did you mean "source"?"#]
    );
    assert!(
        refusal(TIDY.replace("confidence", "confidnece"))
            .starts_with(r#"f:1: the column "confidnece" is unknown; did you mean "confidence"?"#)
    );
    assert_eq!(
        warnings(TIDY.replace("confidence", "")),
        ["f:2: column 5 has no name, and is ignored"]
    );
    assert_eq!(
        refusal(TIDY.replace("subject", "subjcet")),
        "f:1: there is no \"subject\" (is \"subjcet\" a misspelling of it?); \
         a claim needs subject, predicate, object"
    );
    let twice = read("subject,predicate,object,Object\na,b,c,c\na,b,c,d");
    assert_eq!(
        shown(&twice.bad_rows),
        [r#"line 3: Object "d": another column of this name says something else"#]
    );
}

#[test]
fn what_is_no_table_is_refused_with_advice() {
    assert!(refusal("Renée,lives_in,Århus\n").contains("a claim needs subject, predicate, object"));
    assert!(refusal(*b"PK\x03\x04....").contains("save the sheet as CSV"));
    assert!(refusal(*b"\x7fELF\x02\x01\0\0\0\0\0\0").contains("not text"));
    assert_eq!(shown(&read(" \n").warnings), ["f: it has no rows"]);
}

#[test]
fn a_row_with_bytes_that_are_not_text_is_bad_alone() {
    let batch = read([TIDY.as_bytes(), b"Zo\xeb,likes,tea,,,\n"].concat());
    assert_eq!((batch.claims.len(), batch.bad_rows[0].line), (2, 4));
}

#[test]
fn observed_amounts_lose_their_decimal_commas() {
    let values = |rows: &[&str], options: &Options| {
        let rows = String::from_iter(rows.iter().map(|value| format!("scale;{value};2024\n")));
        let batch = read_with(format!("entity;value;observed_at\n{rows}"), options).unwrap();
        let values = batch.entries.iter().map(|it| it.value.read::<Observation>().unwrap().value);
        Vec::from_iter(values.chain(batch.bad_rows.into_iter().map(|it| it.cause)))
    };
    assert_eq!(values(&["1,250", "72,5 kg", "fine"], &options()), ["1.250", "72.5 kg", "fine"]);
    assert_eq!(values(&["$67,663"], &options()), ["$67,663"]);
    assert!(values(&["1,250"], &options())[0].contains("--decimal-mark"));
    assert_eq!(values(&["1.250"], &options_with(r#"{"decimal_mark": "comma"}"#)), ["1,250"]);
}

#[test]
fn one_table_may_mix_kinds_and_worlds_each_in_its_zone() {
    let text = "Home,subject,predicate,object,activity,start,end\n\
                east,a,b,c,,2024-05-01,\n\
                west,a,,,swim,2024-05-01,2024-05-01\n\
                west,a,,,swim,2024-05-01 10:00,2024-05-01 09:00\n";
    let options = Options {
        world_key: Some("home".to_owned()),
        world_zones: Some(Arc::new(|world| {
            Zone::named("Asia/Tokyo").ok().filter(|_| *world == "east")
        })),
        ..options()
    };
    let batch = read_with(text, &options).unwrap();
    assert_eq!(batch.claims[0].value.valid_from.to_string(), "2024-04-30T15:00:00Z");
    let swim: Activity = batch.entries[0].value.read().unwrap();
    assert_eq!(
        shown(&[swim.start, swim.end.unwrap()]),
        ["2024-05-01T00:00:00Z", "2024-05-02T00:00:00Z"]
    );
    let worlds = [&batch.claims[0].world, &batch.entries[0].world, &batch.bad_rows[0].world];
    assert_eq!(worlds.map(|it| it.as_deref()), [Some("east"), Some("west"), Some("west")]);
}

#[test]
fn a_stream_hands_on_small_batches_in_order_and_stops_on_an_error() {
    let input =
        Input::from_bytes("f", format!("subject,predicate,object\n{}", "a,b,c\n".repeat(5000)));
    let mut lines = Vec::new();
    let outcome = crate::stream(&input, &options(), |batch| {
        assert!(batch.claims.len() < 200);
        lines.extend(batch.claims.iter().map(|it| it.line));
        if lines.len() < 3000 { Ok(()) } else { Err(input.problem("enough")) }
    });
    assert_eq!(outcome.unwrap_err().message, "enough");
    assert!(lines.len() < 3200 && lines.iter().copied().eq(2..lines.len() as u64 + 2));
}

#[test]
fn a_calendar_is_told_by_its_content_even_when_folded_inside_a_character() {
    let text =
        b"\xef\xbb\xbfBEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nUID:1\r\nDTSTART:20240501T090000Z\r\n\
                 SUMMARY:Caf\xc3\r\n \xa9\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";
    let batch = read(*text);
    assert!(batch.entries.iter().any(|it| it.value.body.contains("Café")), "{batch:?}");
}

#[test]
fn an_object_that_is_a_date_is_respelt_only_where_the_files_dates_are() {
    let object = |observed: &str| {
        let text = format!("subject,predicate,object,observed_at\na,born_on,02/03/1990,{observed}");
        claims(text)[0].object.to_string()
    };
    assert_eq!(["25/03/2020", "3/25/2020"].map(object), ["1990-03-02", "1990-02-03"]);
    assert_eq!(object("2020-03-25"), "02/03/1990");
}
