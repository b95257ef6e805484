mod imports;

use std::collections::BTreeMap;

use lifeworld_core::{Time, Zone};
use proptest::prelude::*;

use super::*;
use crate::{Batch, Options};

/// Lines are parted by `|`, and each event stands in `<` and `>`.
fn file(body: &str) -> String {
    let body = body.replace('<', "|BEGIN:VEVENT|").replace('>', "|END:VEVENT|");
    format!("BEGIN:VCALENDAR|{body}|END:VCALENDAR").replace("||", "|").replace('|', "\r\n")
}

fn oslo() -> Zone {
    Zone::named("Europe/Oslo").unwrap()
}

fn batch(body: &str) -> Batch {
    read("test.ics", &file(body), &Options::new(oslo(), Time::from_micros(0))).unwrap()
}

#[derive(Default)]
struct Ledger(BTreeMap<String, CalendarEntry>);

impl Ledger {
    fn import(mut self, body: &str) -> Self {
        let mut batch = batch(body);
        reconcile(&mut batch, &self.0.values().cloned().collect::<Vec<_>>()).unwrap();
        for entry in batch.entries {
            self.0.insert(entry.value.envelope.key.clone(), entry.value.read().unwrap());
        }
        self
    }

    fn in_2026(&self) -> Vec<Occurrence> {
        let year = oslo().parse_time("2026").unwrap()..oslo().parse_time("2027").unwrap();
        let each = self.0.values().flat_map(|it| it.occurrences(year.clone(), &oslo()).unwrap());
        let mut all: Vec<_> = each.collect();
        all.sort();
        all
    }

    /// On Oslo's clocks.
    fn starts(&self) -> String {
        let starts = self.in_2026().into_iter().map(|it| oslo().describe(it.start)[5..].to_owned());
        starts.collect::<Vec<_>>().join(", ")
    }
}

#[track_caller]
fn check(body: &str, expected: &str) {
    assert_eq!(batch(body).bad_rows, []);
    assert_eq!(Ledger::default().import(body).starts(), expected);
}

#[test]
fn rules_give_the_days_that_they_name() {
    for (start, rule, expected) in [
        ("20260131", "FREQ=MONTHLY;COUNT=3", "01-31, 03-31, 05-31"),
        (
            "20260130",
            "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=3",
            "01-30, 02-27, 03-31",
        ),
        ("20260113", "FREQ=MONTHLY;INTERVAL=5;BYDAY=2TU", "01-13, 06-09, 11-10"),
        ("20260213", "FREQ=MONTHLY;BYDAY=FR;BYMONTHDAY=13", "02-13, 03-13, 11-13"),
        ("20260106", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU;COUNT=3", "01-06, 01-18, 01-20"),
        ("20260106", "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU,SU;COUNT=3", "01-06, 01-11, 01-20"),
        ("19800229", "FREQ=YEARLY", ""),
        ("19801127", "FREQ=YEARLY;BYMONTH=11;BYDAY=4TH", "11-26"),
        ("20200106", "FREQ=YEARLY;BYWEEKNO=2,-1;BYDAY=MO", "01-05, 12-28"),
        ("20200101", "FREQ=YEARLY;BYYEARDAY=-1,100", "04-10, 12-31"),
        ("20251230", "FREQ=DAILY;UNTIL=20260102", "01-01, 01-02"),
        ("20260105", "FREQ=WEEKLY;UNTIL=20260104", ""),
        ("20250101", "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", ""),
        ("20260101T220000", "FREQ=HOURLY;INTERVAL=5;COUNT=2", "01-01 22:00, 01-02 03:00"),
        (
            "20260101T081500",
            "FREQ=DAILY;BYHOUR=8,20;COUNT=3",
            "01-01 08:15, 01-01 20:15, 01-02 08:15",
        ),
    ] {
        check(&format!("<DTSTART:{start}|RRULE:{rule}>"), expected);
    }
}

#[test]
fn a_series_follows_the_clock_of_its_zone() {
    // New York's clocks go forward on 8 March, three weeks before Oslo's.
    let expected = "03-07 15:00, 03-08 14:00";
    let rule = "RRULE:FREQ=DAILY;UNTIL=20260308T130000Z";
    for zone in [
        "America/New_York",
        "Eastern Standard Time",
        "/vendor/1/America/New_York",
        "\"(UTC-05:00) Eastern Time (US & Canada)\"",
        "\"(GMT-05.00) Eastern Time (US & Canada)\"",
    ] {
        check(&format!("<DTSTART;TZID={zone}:20260307T090000|{rule}>"), expected);
    }
    for start in ["20260307T140000Z", "20260307T090000"] {
        check(&format!("X-WR-TIMEZONE:America/New_York<DTSTART:{start}|{rule}>"), expected);
    }
    let custom = "BEGIN:VTIMEZONE|TZID:East: ours\\, custom|\
        BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETFROM:-0400|TZOFFSETTO:-0500|\
        RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11|END:STANDARD|\
        BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:-0500|TZOFFSETTO:-0400|\
        RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE";
    check(
        &format!("<DTSTART;TZID=\"East: ours, custom\":20260307T090000|{rule}>{custom}"),
        expected,
    );
}

#[test]
fn a_rule_knows_when_it_ends() {
    let start = oslo().parse_time("2026-03-02T07:00").unwrap();
    let ends = |rule: &str| rule.parse::<Recurrence>().unwrap().ends(start, &oslo());
    let last = oslo().parse_time("2026-03-30T07:00").unwrap().plus(1);
    assert_eq!(ends("FREQ=WEEKLY;COUNT=5"), Some(last));
    assert_eq!(ends("FREQ=WEEKLY;UNTIL=20260405"), Some(last));
    assert_eq!(ends("FREQ=WEEKLY"), None);
}

#[test]
fn an_unknown_zone_is_the_worlds_with_a_warning() {
    let body = "<DTSTART;TZID=Atlantis:20260307T090000>";
    check(body, "03-07 09:00");
    let warning = batch(body).warnings[0].to_string();
    assert!(warning.starts_with("test.ics:3: unknown time zone \"Atlantis\""), "{warning}");
}

#[test]
fn days_keep_the_clock_and_hours_are_exact() {
    for (event, hours) in [
        ("DTSTART;VALUE=DATE:20260329", 23),
        ("DTSTART;VALUE=DATE:20260328|DTEND;VALUE=DATE:20260330", 47),
        ("DTSTART:20260328T120000|DURATION:P1DT1H", 24),
        ("DTSTART:20260328T120000|DURATION:PT24H", 24),
        ("DTSTART:20260601T120000|DTEND;TZID=Europe/London:20260601T130000", 2),
        ("DTSTART:20250601T120000|RDATE;VALUE=PERIOD:20260601T120000Z/PT5H", 5),
        ("DTSTART:20251201T000000|DURATION:P5W", 840),
        ("DTSTART:20260601T120000", 0),
    ] {
        let all = Ledger::default().import(&format!("<{event}>")).in_2026();
        let lengths = all.iter().map(|it| (it.end.micros() - it.start.micros()) / Time::HOUR);
        assert_eq!(lengths.collect::<Vec<_>>(), [hours], "{event}");
    }
}

const DAILY: &str =
    "UID:a|SUMMARY:Swim|DTSTART;TZID=Europe/Oslo:20260601T080000|RRULE:FREQ=DAILY;COUNT=3";

#[test]
fn dates_are_added_and_excluded_after_counting() {
    check(&format!("<{DAILY}|EXDATE:20260601T060000Z,20260602T080000>"), "06-03 08:00");
    check(
        &format!("<{DAILY}|EXDATE:20260601,20260603|RDATE:20260602,20260609>"),
        "06-02 08:00, 06-09 08:00",
    );
}

#[test]
fn overrides_move_and_cancel_within_their_own_series() {
    let second = "RECURRENCE-ID:20260602T060000Z|DTSTART;TZID=Europe/Oslo:20260602T190000";
    check(&format!("<UID:a|{second}><{DAILY}>"), "06-01 08:00, 06-02 19:00, 06-03 08:00");
    check(&format!("<{DAILY}><UID:a|{second}|STATUS:CANCELLED>"), "06-01 08:00, 06-03 08:00");
    check(
        &format!("<{DAILY}><UID:b|{second}>"),
        "06-01 08:00, 06-02 08:00, 06-02 19:00, 06-03 08:00",
    );
    let onward = second.replace("ID:2", "ID;RANGE=THISANDFUTURE:2");
    check(&format!("<{DAILY}><UID:a|{onward}>"), "06-01 08:00, 06-02 19:00, 06-03 19:00");
    check(&format!("<{DAILY}><UID:a|{onward}|STATUS:CANCELLED>"), "06-01 08:00");
}

#[test]
fn an_all_day_series_keeps_its_days_wherever_its_midnights_were() {
    // In London, Auckland, Honolulu and UTC.
    for (second, last) in [
        ("20260601T230000Z", "20260602T230000Z"),
        ("20260601T120000Z", "20260602T120000Z"),
        ("20260602T100000Z", "20260604T095959Z"),
        ("20260602T000000Z", "20260603T235959Z"),
    ] {
        let series = format!("UID:a|DTSTART;VALUE=DATE:20260601|RRULE:FREQ=DAILY;UNTIL={last}");
        check(&format!("<{series}|EXDATE:{second}>"), "06-01, 06-03");
        let moved = format!("UID:a|RECURRENCE-ID:{second}|DTSTART;VALUE=DATE:20260609");
        check(&format!("<{series}|EXDATE:20260601><{moved}>"), "06-03, 06-09");
    }
}

#[test]
fn text_is_unfolded_even_inside_a_character() {
    let mut bytes = b"SUMMARY:Tea\\, caf\xc3\r\n \xa9 \xe2\r\n \x82\xac".to_vec();
    unfold_characters(&mut bytes);
    let body = format!("<DTSTART:20260101|{}|CLASS:PRIVATE>", String::from_utf8(bytes).unwrap());
    let ledger = Ledger::default().import(&body);
    assert_eq!(ledger.in_2026()[0].title, "Tea, café €");
    assert!(ledger.0.values().all(|entry| entry.sensitive));
}

#[test]
fn a_bad_event_is_named_by_line_and_cause() {
    for (event, expected) in [
        ("SUMMARY:x", "line 2: the event has no DTSTART"),
        ("DTSTART:20260230", "line 3: DTSTART \"20260230\": there is no such date"),
        ("DTSTART:20260102|DTEND:20260101", "line 4: DTEND \"20260101\": the event ends before"),
        ("DTSTART:20260102|RRULE:FREQ=DAILY;INTERVAL=0", "cannot use \"INTERVAL=0\""),
        ("DTSTART:20260102|RRULE:FREQ=MINUTELY", "more than 10000 times a year"),
        ("DTSTART:20260102|DURATION:P999999999W", "it is too long"),
    ] {
        let found = batch(&format!("<{event}>")).bad_rows[0].to_string();
        assert!(found.contains(expected), "{found}");
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let options = Options::new(oslo(), Time::from_micros(0));
    let error = read("a.ics", "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a", &options).unwrap_err();
    assert_eq!(error.to_string(), "a.ics:2: \"VEVENT\" has no END; is the file cut short?");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    /// Skipping to the window must give what counting from the start does.
    #[test]
    fn the_window_does_not_change_a_series(
        start in "202[3-5]0[1-9][12][1-8]T(02|23)3000",
        rule in "FREQ=(DAI|WEEK|MONTH|YEAR)LY;INTERVAL=[1-5](;BYDAY=(MO|SU,WE|-1FR))?(;WKST=SU)?",
    ) {
        let starts = |end| Ledger::default().import(&format!("<DTSTART:{start}|RRULE:{rule}{end}>")).starts();
        prop_assert_eq!(starts(""), starts(";COUNT=99999"));
    }

    #[test]
    fn the_ends_of_the_calendar_are_safe(
        start in "(00000101|99991231)(T(000000|235959)Z?)?",
        rest in "(DURATION:P4000000000D|RRULE:FREQ=(WEEK|YEAR)LY;INTERVAL=1000000|DTEND:99991231)",
    ) {
        let ledger = Ledger::default().import(&format!("X-WR-TIMEZONE:Etc/GMT+12<DTSTART:{start}|{rest}>"));
        for entry in ledger.0.values() {
            let all = entry.occurrences(Time::BEGINNING..Time::FOREVER, &oslo()).unwrap();
            prop_assert!(all.len() == 1 && all[0].start <= all[0].end);
        }
    }
}
