//! The habit that a recurring event stands for, with its schedule in words.

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use lifeworld_core::{EntityUpdate, Event, Habit, Name, Time, Zone};

use crate::calendar::Recurrence;

const DAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// A summary may be a paragraph, and an id should not.
const WORDS_IN_AN_ID: usize = 8;

/// `None` unless it recurs. An error is about its `rrule`.
pub(super) fn of(
    event: &Event,
    declared: &[EntityUpdate],
    zone: &Zone,
) -> Result<Option<Habit>, String> {
    let Some((window, rule)) =
        event.time_window.as_ref().and_then(|it| Some((it, it.rrule.as_ref()?)))
    else {
        return Ok(None);
    };
    let recurrence: Recurrence = rule.parse()?;
    let from = window.start.unwrap_or(event.timestamp);
    let minutes = window
        .start
        .zip(window.end)
        .map(|(start, end)| (end.micros() - start.micros()) / Time::MINUTE);
    let schedule = describe(
        &String::from(recurrence.clone()),
        zone.wall(from),
        window.start.is_some(),
        minutes,
    );
    let named = declared
        .iter()
        .filter(|entity| entity.kind.as_deref() == Some("Habit"))
        .map(|it| it.id.clone())
        .min();
    Ok(Some(Habit {
        id: named
            .or_else(|| id_of(&event.summary_text))
            .unwrap_or_else(|| event.percept_id.clone()),
        schedule: Name::new(&schedule).map_err(|cause| cause.to_string())?,
        from,
        until: recurrence
            .ends(from, zone)
            .map(|end| end.max(from).plus(minutes.unwrap_or(0).max(1) * Time::MINUTE)),
    }))
}

/// `Morning run!` is `morning_run`.
fn id_of(summary: &str) -> Option<Name> {
    let is_gap = |letter: char| letter.is_whitespace() || letter.is_ascii_punctuation();
    let words: Vec<_> =
        summary.split(is_gap).filter(|word| !word.is_empty()).take(WORDS_IN_AN_ID).collect();
    Name::new(&words.join("_").to_lowercase()).ok()
}

/// `rule` is valid and in upper case. Parts that have no short wording are quoted as they are.
fn describe(rule: &str, first: DateTime, is_timed: bool, minutes: Option<i64>) -> String {
    let mut parts: BTreeMap<_, _> =
        rule.split(';').filter_map(|part| part.trim().split_once('=')).collect();
    parts.retain(|name, _| !matches!(*name, "COUNT" | "UNTIL" | "WKST"));
    let unit = match parts.remove("FREQ").unwrap_or_default() {
        "DAILY" => "day".to_owned(),
        frequency => frequency.trim_end_matches("LY").to_lowercase(),
    };
    let every = match parts.remove("INTERVAL").filter(|count| *count != "1") {
        Some(count) => format!("every {count} {unit}s"),
        None => format!("every {unit}"),
    };
    let days = match (parts.remove("BYDAY"), unit.as_str()) {
        (Some(days), _) => Some(weekdays(days)),
        (None, "week") => Some(DAYS[first.weekday().to_monday_zero_offset() as usize].to_owned()),
        (None, "month") => Some(format!(
            "day {}",
            parts.remove("BYMONTHDAY").map_or(first.day().to_string(), Into::into)
        )),
        (None, "year") if parts.is_empty() => Some(first.strftime("%-d %b").to_string()),
        (None, _) => None,
    };
    let mut text = match days {
        Some(days) if every == "every week" || every == "every day" => days,
        Some(days) => format!("{every} on {days}"),
        None => every,
    };
    let is_all_day =
        first == first.start_of_day() && minutes.is_none_or(|length| length % (24 * 60) == 0);
    if is_timed && !is_all_day {
        if !parts.contains_key("BYHOUR") {
            text += &format!(" at {:02}:{:02}", first.hour(), first.minute());
        }
        text.extend(minutes.filter(|&length| length > 0).map(|length| format!(", {length} min")));
    }
    text.extend(parts.iter().map(|(name, value)| format!("; {name}={value}")));
    text
}

/// `FR,MO,-1SU` is `Mon, Fri, last Sun`.
fn weekdays(list: &str) -> String {
    let read = |item: &str| {
        let place_of = |(index, day): (usize, &str)| {
            Some((index, item.trim().strip_suffix(&day[..2].to_uppercase())?))
        };
        let (index, place) = DAYS.into_iter().enumerate().find_map(place_of)?;
        let place = match place.parse::<i8>() {
            Err(_) => String::new(),
            Ok(-1) => "last ".to_owned(),
            Ok(place @ 1..=5) => {
                format!("{} ", ["first", "second", "third", "fourth", "fifth"][place as usize - 1])
            }
            Ok(place) => format!("no. {place} "),
        };
        Some((index, place))
    };
    let days: std::collections::BTreeSet<_> = list.split(',').filter_map(read).collect();
    days.into_iter().map(|(index, place)| place + DAYS[index]).collect::<Vec<_>>().join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn schedules_read_as_a_person_would_say_them() {
        let tuesday = jiff::civil::date(2026, 3, 3).at(18, 30, 0, 0);
        for (rule, expected) in [
            ("FREQ=WEEKLY;BYDAY=SA,TU;COUNT=9", "Tue, Sat at 18:30, 45 min"),
            ("FREQ=WEEKLY;INTERVAL=2", "every 2 weeks on Tue at 18:30, 45 min"),
            ("FREQ=DAILY", "every day at 18:30, 45 min"),
            ("FREQ=MONTHLY;BYDAY=-1FR", "every month on last Fri at 18:30, 45 min"),
            ("FREQ=MONTHLY", "every month on day 3 at 18:30, 45 min"),
            ("FREQ=DAILY;BYHOUR=8,20", "every day, 45 min; BYHOUR=8,20"),
        ] {
            assert_eq!(describe(rule, tuesday, true, Some(45)), expected);
        }
        assert_eq!(
            describe("FREQ=YEARLY", tuesday.start_of_day(), true, Some(1440)),
            "every year on 3 Mar"
        );
    }

    #[test]
    fn ids_keep_words_of_any_script() {
        assert_eq!(id_of(" Choir: Tiếng Việt!").unwrap(), "choir_tiếng_việt");
        assert_eq!(id_of("?!"), None);
    }
}
