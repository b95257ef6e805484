//! Local days as numbers, and times, lengths and rates as people say them.

use jiff::SignedDuration;
use jiff::civil::{DateTime, datetime};
use lifeworld_core::{Time, Zone};

use crate::stats::rounded;

/// Local days since 1970.
pub type Day = i64;

pub const DAY_MINUTES: f64 = 24.0 * 60.0;
pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
const EPOCH: DateTime = datetime(1970, 1, 1, 0, 0, 0, 0);

/// The day and the minute of it that the clocks show.
pub fn local(time: Time, zone: &Zone) -> (Day, f64) {
    let seconds = zone.wall(time).duration_since(EPOCH).as_secs();
    (seconds.div_euclid(86_400), seconds.rem_euclid(86_400) as f64 / 60.0)
}

pub fn start_of(day: Day, zone: &Zone) -> Time {
    zone.instant(EPOCH.saturating_add(SignedDuration::from_hours(day * 24)))
}

/// Monday is 0.
pub fn weekday(day: Day) -> usize {
    (day + 3).rem_euclid(7) as usize
}

pub fn is_weekend(day: Day) -> bool {
    weekday(day) >= 5
}

pub fn part_of_day(minute: f64) -> &'static str {
    match (minute.rem_euclid(DAY_MINUTES) / 60.0) as u8 {
        4..11 => "morning",
        11..17 => "daytime",
        _ => "evening",
    }
}

/// To five minutes.
pub fn describe_clock(minute: f64) -> String {
    let minute = ((minute / 5.0).round() * 5.0).rem_euclid(DAY_MINUTES) as u32;
    format!("{:02}:{:02}", minute / 60, minute % 60)
}

/// To five minutes, unless it is short.
pub fn describe_minutes(minutes: f64) -> String {
    let whole = if minutes < 20.0 { minutes.round() } else { (minutes / 5.0).round() * 5.0 } as u64;
    match (whole / 60, whole % 60) {
        (0, 0) => "under 1 min".to_owned(),
        (0, minutes) => format!("{minutes} min"),
        (hours, 0) => format!("{hours} h"),
        (hours, minutes) => format!("{hours} h {minutes} min"),
    }
}

pub fn describe_rate(per_week: f64) -> String {
    match per_week {
        ..=0.0 => "never".to_owned(),
        ..0.7 => format!("{} a month", rounded(per_week * 30.44 / 7.0, 1)),
        ..10.5 => format!("{} a week", rounded(per_week, 1)),
        _ => format!("{} a day", rounded(per_week / 7.0, 1)),
    }
}

/// `Mon, Wed, Fri`, or `Sun–Thu` for a run of four or more.
pub fn describe_weekdays(chosen: [bool; 7]) -> String {
    let count = chosen.iter().filter(|&&is| is).count();
    let run = (0..7).find(|first| (0..count).all(|step| chosen[(first + step) % 7]));
    match run {
        Some(first) if count >= 4 => {
            format!("{}–{}", WEEKDAYS[first], WEEKDAYS[(first + count - 1) % 7])
        }
        _ => {
            let names = WEEKDAYS.iter().zip(chosen).filter(|pair| pair.1).map(|pair| *pair.0);
            names.collect::<Vec<_>>().join(", ")
        }
    }
}
