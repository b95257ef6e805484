//! A year of one invented life, with changes planted in it.
//!
//! Maren lives in Ghent. She takes up pottery in March and leaves her choir in June. In July she
//! logs nothing for two weeks. From September a new job costs her sleep, runs and good spirits.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::SignedDuration;
use jiff::civil::{Date, date};
use lifeworld_signals::Random;
use serde_json::json;

use crate::Result;

pub const ZONE: &str = "Europe/Brussels";
/// Just after the year's last entry.
pub const NOW: &str = "2026-01-01T12:00";

const POTTERY: Date = date(2025, 3, 4);
const NO_CHOIR: Date = date(2025, 6, 20);
const UNLOGGED: std::ops::Range<Date> = date(2025, 7, 14)..date(2025, 7, 29);
const NEW_JOB: Date = date(2025, 9, 15);
const LOW_SPIRITS: Date = date(2025, 9, 29);
const FEWER_RUNS: Date = date(2025, 10, 6);

/// Each as the activity or measure, the aspect and the day.
pub const PLANTED: &[(&str, &str, Date)] = &[
    ("pottery", "started", POTTERY),
    ("choir", "stopped", NO_CHOIR),
    ("sleep", "time", NEW_JOB),
    ("sleep", "duration", NEW_JOB),
    ("work", "duration", NEW_JOB),
    ("weight", "trend", NEW_JOB),
    ("mood", "level", LOW_SPIRITS),
    ("run", "frequency", FEWER_RUNS),
];

pub const FILES: &str = "activities.csv observations.csv events.jsonl people.csv calendar.ics";

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write to
    #[arg(long, default_value = "target/year")]
    out: PathBuf,
    /// Another seed gives other noise around the same changes
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: &Args) -> Result {
    write(&args.out, args.seed)?;
    println!("Wrote {FILES} to {}.\nThe times are in {ZONE}. Planted:", args.out.display());
    PLANTED.iter().for_each(|(what, aspect, day)| println!("  {day} {what}: {aspect}"));
    Ok(())
}

pub fn write(folder: &Path, seed: u64) -> Result {
    let mut random = Random::new(seed);
    let (activities, observations) = (activities(&mut random)?, observations(&mut random)?);
    let contents = [&*activities, &observations, &events(), PEOPLE, CALENDAR];
    fs::create_dir_all(folder).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    for (name, content) in FILES.split(' ').zip(contents) {
        fs::write(folder.join(name), content)?;
    }
    Ok(())
}

fn year() -> impl Iterator<Item = Date> {
    let days = std::iter::successors(Some(date(2025, 1, 1)), |day| day.tomorrow().ok());
    days.take(365).filter(|day| !UNLOGGED.contains(day))
}

/// Who may do what, where, on which weekdays (Monday is 1), from which hour, for how many minutes.
type Plan = (&'static str, &'static str, &'static str, &'static str, f64, f64);

fn plans(day: Date) -> [Plan; 11] {
    let busy = f64::from(day >= NEW_JOB);
    let stays_up = f64::from(matches!(day.weekday().to_monday_one_offset(), 5 | 6));
    let only = |when: bool, weekdays| if when { weekdays } else { "" };
    [
        ("Maren", "run", "Citadel Park", if day < FEWER_RUNS { "135" } else { "3" }, 7.5, 40.0),
        ("Maren", "breakfast", "home", "1234567", 8.4, 15.0),
        ("Maren", "work", "office", "12345", 9.25, 470.0 + 120.0 * busy),
        ("Maren", "swim", "Van Eyck pool", "7", 10.5, 45.0),
        ("Maren", "pottery", "Kiln House", only(day >= POTTERY, "2"), 20.0, 110.0),
        ("Maren", "choir", "Harbour Hall", only(day < NO_CHOIR, "4"), 19.5, 90.0),
        ("Maren", "reading", "home", "1234567", 22.25, 30.0),
        ("Maren", "sleep", "home", "1234567", 23.1 + stays_up + 1.1 * busy, 470.0 - 65.0 * busy),
        ("Jonas", "run", "Citadel Park", "24", 7.5, 35.0),
        ("Jonas", "cycling", "Scheldt path", "7", 10.0, 120.0),
        ("Jonas", "reading", "home", "1234567", 22.5, 25.0),
    ]
}

fn activities(random: &mut Random) -> Result<String> {
    let mut csv = "person,activity,start,end,place\n".to_owned();
    for day in year() {
        let weekday = day.weekday().to_monday_one_offset().to_string();
        for (person, activity, place, weekdays, hour, minutes) in plans(day) {
            if weekdays.contains(&weekday) && random.chance(0.93) {
                let start = random.normal(hour * 60.0, 12.0);
                let end = start + random.normal(minutes, 1.2 * minutes.sqrt());
                let at =
                    |minute: f64| day.at(0, 0, 0, 0) + SignedDuration::from_mins(minute as i64);
                writeln!(csv, "{person},{activity},{},{},{place}", at(start), at(end))?;
            }
        }
    }
    Ok(csv)
}

fn observations(random: &mut Random) -> Result<String> {
    let mut csv = "entity,observation_type,value,timestamp,source,sensitive\n".to_owned();
    for day in year() {
        let mood = random.normal(if day < LOW_SPIRITS { 7.3 } else { 5.2 }, 0.8).clamp(1.0, 10.0);
        writeln!(csv, "Maren,mood,{mood:.0}/10,{day}T21:00,diary,true")?;
        let busy_days = (day.day_of_year() - NEW_JOB.day_of_year()).max(0);
        let weight = random.normal(66.0 + 0.035 * f64::from(busy_days), 0.2);
        writeln!(csv, "Maren,weight,{weight:.1} kg,{day}T07:15,scale,true")?;
    }
    for (day, price) in (27..).zip(["2,140", "2,155", "2,131", "2,148"]) {
        writeln!(csv, "ETH,price,\"${price}\",2025-12-{day}T18:00,perception_job,false")?;
    }
    Ok(csv)
}

fn events() -> String {
    let event = |(id, (day, summary, place)): (usize, (&str, &str, &str))| {
        let event = json!({
            "percept_id": format!("diary-{id}"), "timestamp": format!("{day}T18:00"),
            "source_component": "diary", "percept_type": "SocialEvent", "summary_text": summary,
            "actors": ["Maren", "Jonas"], "location_ref": place,
        });
        format!("{event}\n")
    };
    let diary = [
        ("2025-04-12", "A long beach walk and mussels for dinner", "Ostend"),
        ("2025-06-19", "The choir's farewell concert", "Harbour Hall"),
        ("2025-08-23", "Swam in the sea, then mussels on the beach", "Ostend"),
        ("2025-11-15", "Cancelled dinner to finish the launch", "home"),
    ];
    diary.into_iter().enumerate().map(event).collect()
}

const PEOPLE: &str = "\
subject,predicate,object,valid_from,observed_at
Maren,has_hobby,pottery,2025-03,2025-12-20
Maren,has_hobby,birdwatching,2020,2025-12-20
Jonas,has_hobby,birdwatching,2018,2025-12-20
Jonas,has_hobby,woodcarving,2022,2025-12-20
Maren,works_on,Shop relaunch,2025-09,2025-12-20
Maren,works_on,Catalogue site,2025-01,2025-12-20
Maren,works_on,Garden shed,2025-04,2025-12-20
Shop relaunch,note,Move the web shop and its catalogue to a new host,2025-09,2025-12-20
Catalogue site,note,A searchable web catalogue of rare books,2025-01,2025-12-20
Garden shed,note,Replace the roof and paint the walls,2025-04,2025-12-20
Catalogue site,status,done,2025-06,2025-12-20
";

const CALENDAR: &str = "\
BEGIN:VCALENDAR\r
VERSION:2.0\r
PRODID:-//lifeworld//demo//EN\r
X-WR-CALNAME:Maren\r
BEGIN:VEVENT\r
UID:run\r
SUMMARY:Morning run\r
DTSTART;TZID=Europe/Brussels:20250101T073000\r
DURATION:PT40M\r
RRULE:FREQ=WEEKLY;BYDAY=MO,WE,FR\r
END:VEVENT\r
END:VCALENDAR\r
";
