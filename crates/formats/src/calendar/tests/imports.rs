//! One file after another.

use super::{DAILY, Ledger, batch};

#[track_caller]
fn check(files: &[&str], expected: &str) {
    let ledger = files.iter().fold(Ledger::default(), |ledger, file| ledger.import(file));
    assert_eq!(ledger.starts(), expected);
    let before = ledger.0.clone();
    assert_eq!(ledger.import(files[files.len() - 1]).0, before, "a replay changed something");
}

const A: &str = "<UID:a|DTSTART:20260101>";
const B: &str = "<UID:b|DTSTART:20260202>";
const C: &str = "<UID:c|DTSTART:20260303>";
const D: &str = "<UID:d|DTSTART:20260404>";

#[test]
fn an_export_cancels_only_in_its_own_calendar() {
    let home = |events: &[&str]| format!("X-WR-CALNAME:Home{}", events.concat());
    let whole = home(&[A, B, C]);
    check(&[&whole, &home(&[A, B])], "01-01, 02-02");
    check(&[&whole, &home(&[A, B]), &whole], "01-01, 02-02, 03-03");
    check(&[&whole, &home(&[A, D]), &whole], "01-01, 02-02, 03-03, 04-04");
    check(&[&whole, &whole.replace("20260101", "broken")], "01-01, 02-02, 03-03");
    for name in ["", "X-WR-CALNAME:Home"] {
        check(&[&whole, &format!("{name}<UID:b|DTSTART:20260209>")], "01-01, 02-09, 03-03");
    }
    check(&[&format!("X-WR-RELCALID:1{A}{B}"), "X-WR-RELCALID:1"], "");
}

#[test]
fn it_says_how_many_it_cancelled() {
    let stored = Ledger::default().import(&format!("X-WR-RELCALID:1{A}{B}{C}"));
    let mut later = batch(&format!("X-WR-RELCALID:1{A}"));
    let stored = Vec::from_iter(stored.0.into_values());
    assert_eq!(crate::calendar::reconcile(&mut later, &stored).unwrap(), 2);
}

#[test]
fn an_export_of_some_dates_cancels_only_there() {
    let clip = "X-WR-RELCALID:1|X-CLIPSTART:20260601T220000Z|X-CLIPEND:20260602T220000Z";
    check(&[&format!("X-WR-RELCALID:1{A}<{DAILY}>"), clip], "01-01, 06-01 08:00, 06-03 08:00");
    let feed = "X-WR-RELCALID:1|METHOD:PUBLISH<UID:b|DTSTAMP:20260210T000000Z|DTSTART:20260202>";
    check(&[&format!("X-WR-RELCALID:1{A}{B}{C}"), feed], "01-01, 02-02");
}

#[test]
fn an_older_version_changes_nothing() {
    check(&["<UID:a|SEQUENCE:3|DTSTART:20260620>", A], "06-20");
    let on = |day: &str, events: &str| {
        let stamped = events.replace('>', &format!("|DTSTAMP:202512{day}T000000Z>"));
        format!("X-WR-RELCALID:1|METHOD:PUBLISH{stamped}")
    };
    let (first, second) =
        (on("01", &[A, B].concat()), on("02", &["<UID:a|DTSTART:20260109>", C].concat()));
    check(&[&first, &second, &first], "01-09, 03-03");
    let ledger = Ledger::default().import(&first);
    assert_eq!(ledger.0.clone(), ledger.import(&on("03", &[A, B].concat())).0);
}

#[test]
fn each_method_does_what_it_says() {
    let home = format!("X-WR-CALNAME:Home<{DAILY}>{B}");
    let all = "02-02, 06-01 08:00, 06-02 08:00, 06-03 08:00";
    for method in ["REPLY", "REFRESH", "COUNTER", "DECLINECOUNTER"] {
        check(&[&home, &format!("METHOD:{method}<UID:a|SEQUENCE:9|DTSTART:20261111><UID:b>")], all);
    }
    check(&[&home, "METHOD:ADD<UID:a|SEQUENCE:1|DTSTART:20260704>"], &format!("{all}, 07-04"));
    check(&[&home, "METHOD:CANCEL<UID:a|SEQUENCE:1>", &home], "02-02");
    let second = "METHOD:CANCEL<UID:a|SEQUENCE:1|RECURRENCE-ID:20260602T060000Z>";
    check(&[&home, second, &home], "02-02, 06-01 08:00, 06-03 08:00");
    let moved = |to: u8| format!("METHOD:REQUEST<UID:b|SEQUENCE:{to}|DTSTART:2026020{to}>");
    check(&[B, &moved(5), &moved(4)], "02-05");
    check(&["METHOD:CANCEL<UID:b|SEQUENCE:6>", &moved(5)], "");
    check(&[&format!("METHOD:REQUEST<{DAILY}>"), &home], all);
}

#[test]
fn events_that_share_a_uid_are_all_kept_unless_one_is_a_later_version() {
    check(
        &["<UID:a|DTSTART:20260101><UID:a|DTSTART:20260202><UID:a|DTSTART:20260202>"],
        "01-01, 02-02",
    );
    check(&["<UID:a|SEQUENCE:1|DTSTART:20260101><UID:a|DTSTART:20260202>"], "01-01");
}
