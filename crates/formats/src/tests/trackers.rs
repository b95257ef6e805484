//! Logs in the layouts that trackers export, with invented rows.

use std::io::Write;

use super::*;

#[track_caller]
fn anas(text: impl Into<Vec<u8>>) -> Vec<String> {
    rows(text, &options_with(r#"{"subject": "ana"}"#))
}

#[test]
fn a_date_and_a_time_may_be_two_columns() {
    let apart = "activity,Start date,Start time,End date,End time\nchoir,13/03/2026,7:00 PM,01/04/2026,20:30:00";
    assert_eq!(anas(apart), ["ana choir from 2026-03-13T19:00 to 2026-04-01T20:30"]);
    let one_day = "activity,date,start,end\nsleep,2026-03-13,23:10,7 am\nfast,2026-03-14,,";
    assert_eq!(
        anas(one_day),
        ["ana sleep from 2026-03-13T23:10 to 2026-03-14T07:00", "ana fast from 2026-03-14"]
    );
    assert_eq!(anas("date,time,value\n2026-03-13,08:05,7"), ["ana - 7 at 2026-03-13T08:05"]);
}

#[test]
fn a_unit_joins_its_number_and_a_gap_is_no_reading() {
    let values = [
        "70,kg", "#N/A,kg", "#DIV/0!,", "inf,kg", ",kg", "154.4,lb", "71 kg,kg", "18,%", "none,kg",
    ];
    let text = String::from_iter(values.map(|it| format!("2026,{it}\n")));
    let read = anas(format!("timestamp,value,unit\n{text}"));
    assert_eq!(
        read,
        ["70 kg", "154.4 lb", "71 kg", "18%", "none"].map(|it| format!("ana - {it} at 2026-01-01"))
    );
}

#[test]
fn each_column_of_numbers_in_a_wide_table_is_a_measure() {
    let text = "id,Date,Weekday,TotalSteps,Weight (kg)\n1,2026-03-13,Fri,\"9,100\",70.5\n2,2026-03-14,Sat,#N/A,71\n";
    let expected = [
        "ana total_steps 9,100 at 2026-03-13",
        "ana weight 70.5 kg at 2026-03-13",
        "ana weight 71 kg at 2026-03-14",
    ];
    assert_eq!(anas(text), expected);
    assert_eq!(anas("Person;Date;Mood\nbo;13.03.2026;3,5"), ["bo mood 3.5 at 2026-03-13"]);
    assert_eq!(anas("person,date,体重（kg）\n,2026,７０．５"), ["ana 体重 70.5 kg at 2026-01-01"]);
    let undated = read("person,date,steps\nbo,2026,9\nbo,,7").warnings;
    assert_eq!(
        shown(&undated),
        ["f:3: some rows give nothing, since a cell that is needed is empty"]
    );
    assert!(refusal(text).contains("pass --subject NAME"));
    assert!(refusal("person,date,notes\nbo,2026,fine").contains("both a date and a number"));
    assert!(
        refusal("person,date,steps,sensitve\nbo,2026,9,1").contains("did you mean \"sensitive\"")
    );
    assert!(refusal("subject,date,predicat,object\nbo,2026,owns,7").contains("a misspelling"));

    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(text.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    assert!(refusal(&packed[..40]).contains("cut short"));
    assert_eq!(anas(packed), expected);
}

#[test]
fn fitbits_tables_are_read_from_one_file() {
    let text = "Body\nDate,Weight,BMI,Fat\n\"02-03-2026\",\"70.4\",\"22.1\",\"0\"\n\n\
        Activities\nDate,Calories Burned,Steps,Distance,Floors\n\"13-03-2026\",\"2,210\",\"9,100\",\"6.4\",\"3\"\n\n\
        Sleep\nStart Time,End Time,Minutes Asleep,Minutes REM Sleep\n\"13-03-2026 11:12PM\",\"14-03-2026 6:40AM\",\"402\",\"N/A\"\n\
        \"x\",\"14-03-2026 6:40AM\",\"1\",\"1\"\n\nFood Log 20260313\nMeal,Food,Calories\nLunch,Soup,200\n";
    let read = anas(text);
    assert_eq!(
        read[..3],
        [
            "ana weight 70.4 at 2026-03-02",
            "ana bmi 22.1 at 2026-03-02",
            "ana steps 9,100 at 2026-03-13"
        ]
    );
    assert_eq!(
        read[6..8],
        [
            "ana sleep from 2026-03-13T23:12 to 2026-03-14T06:40",
            "ana minutes_asleep 402 at 2026-03-14T06:40"
        ]
    );
    assert!(read[8].starts_with("line 12: Start Time \"x\"") && read.len() == 9, "{read:?}");
    assert!(
        super::read(text)
            .warnings
            .iter()
            .any(|it| it.message.contains("\"Food Log 20260313\" fits no kind"))
    );
}

#[test]
fn exports_are_recognised_by_their_headers() {
    let exports: [(&str, &[&str]); 10] = [
        ("Id,ActivityDate,TotalSteps\n17,4/2/2026,9100", &["17 steps 9100 at 2026-04-02"]),
        (
            "Id,SleepDay,TotalMinutesAsleep\n17,4/2/2026 12:00:00 AM,391",
            &["17 minutes_asleep 391 at 2026-04-02"],
        ),
        (
            "sleep_log_entry_id,timestamp,overall_score\n5,2026-03-14T06:40:00Z,81",
            &["me sleep_score 81 at 2026-03-14T06:40"],
        ),
        (
            "Start;End;Sleep quality;Time in bed;Wake up;Heart rate\n2026-03-13 22:50:10;2026-03-14 06:30:00;88%;7:39;:);0",
            &[
                "me sleep from 2026-03-13T22:50 to 2026-03-14T06:30",
                "me sleep_quality 88% at 2026-03-14T06:30",
                "me waking_mood 3 at 2026-03-14T06:30",
            ],
        ),
        (
            "Went to bed;Woke up;Sleep Quality;Time asleep (seconds)\n2026-03-13 22:50:10;2026-03-14 06:30:00;—;24100",
            &[
                "me sleep from 2026-03-13T22:50 to 2026-03-14T06:30",
                "me time_asleep 24100 s at 2026-03-14T06:30",
            ],
        ),
        (
            "full_date,date,weekday,time,mood,activities,note_title,note\n2026-03-13,13 Mar,Friday,9:05 pm,meh,\"choir | tea\",\"\",\"\"",
            &[
                "me mood 3 at 2026-03-13T21:05",
                "me choir from 2026-03-13",
                "me tea from 2026-03-13",
            ],
        ),
        (
            "User,Project,Description,Billable,Start date,Start time,End date,End time\nBo,Atlas,Maps,No,2026-03-13,09:00:00,2026-03-13,10:30:00",
            &["Bo Atlas from 2026-03-13T09:00 to 2026-03-13T10:30"],
        ),
        (
            "Description,Duration,Project,Start date,Start time,Stop date,Stop time\nMaps,1:00:00,-,2026-03-13,09:00:00,2026-03-13,10:00:00",
            &["me Maps from 2026-03-13T09:00 to 2026-03-13T10:00"],
        ),
        (
            "Subject,Start Date,Start Time,End Date,End Time,All Day Event\nDentist,03/04/2026,10:00 AM,03/04/2026,11:00 AM,False",
            &["me Dentist from 2026-03-04T10:00 to 2026-03-04T11:00"],
        ),
        (
            "Subject,Start Date,End Date,All Day Event\nFair,13/04/2026,13/04/2026,True",
            &["me Fair from 2026-04-13 to 2026-04-14"],
        ),
    ];
    for (text, expected) in exports {
        assert_eq!(rows(text, &options()), expected, "{text}");
    }
    assert_eq!(anas(exports[6].0), ["ana Atlas from 2026-03-13T09:00 to 2026-03-13T10:30"]);
}

#[test]
fn older_and_sparser_exports_lose_no_row() {
    let exports: [(&str, &[&str]); 7] = [
        (
            "year,date,weekday,time,mood,activities,note\n2018,18 May,Friday,11:54 pm,good,tea,\n\
             2018,March 14,Wednesday,10:21 pm,meh,,\n2018,23-Jan,Tuesday,9:26 AM,bad,,",
            &[
                "me mood 4 at 2018-05-18T23:54",
                "me tea from 2018-05-18",
                "me mood 3 at 2018-03-14T22:21",
                "me mood 2 at 2018-01-23T09:26",
            ],
        ),
        (
            "Description,Tags,Start date,Start time,Stop date,Stop time\n\
             -,-,2026-03-13,09:00:00,2026-03-13,10:00:00\nMaps,-,2026-03-13,11:00:00,-,-",
            &[
                "me no project from 2026-03-13T09:00 to 2026-03-13T10:00",
                "me Maps from 2026-03-13T11:00",
            ],
        ),
        (
            "Subject,Start Date,Start Time,End Date,End Time\n,05/30/2026,10:00 AM,05/30/2026,",
            &["me no title from 2026-05-30T10:00"],
        ),
        ("Subject,Start Date,Location\nFair,05/30/2026,", &["me Fair from 2026-05-30"]),
        ("Id,ActivityDay,StepTotal\n17,4/2/2026,9100", &["17 steps 9100 at 2026-04-02"]),
        (
            "Sleep\nDate,Minutes Asleep,Number of Awakenings\n2026-03-13,402,2\n2026-03-14,0,0",
            &["me minutes_asleep 402 at 2026-03-13"],
        ),
        (
            "Date,Calories Burned,Steps,Distance,Minutes Sedentary\n13-03-2026,,10.432,\"7,61\",",
            &["me steps 10,432 at 2026-03-13", "me distance 7.61 at 2026-03-13"],
        ),
    ];
    for (text, expected) in exports {
        assert_eq!(rows(text, &options()), expected, "{text}");
    }
}
