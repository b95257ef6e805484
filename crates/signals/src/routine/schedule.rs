//! A schedule that a person can read, and how well it is kept.

use std::fmt;

use super::days::{WEEKDAYS, describe_clock, describe_minutes, describe_weekdays, weekday};
use super::shifts::{Sample, level};
use crate::stats::{mean, median, rounded, spread};

/// A start within so many minutes of the usual one is on time.
const ON_TIME: f64 = 45.0;
/// With a wider spread, in minutes, there is no usual time.
const WIDEST_SPREAD: f64 = 120.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Schedule {
    /// Such as `Mon, Wed, Fri`, `Daily` or `Every 2 weeks on Sat`.
    pub days: String,
    /// For each weekday from Monday, the share on which it happens.
    pub weekdays: [f64; 7],
    pub per_week: f64,
    pub times: Vec<UsualTime>,
    /// The usual length at each time of day, or one length if they are alike.
    pub minutes: Vec<f64>,
    /// From 0 to 1: the mean of how well the days are kept and the share of starts on time.
    pub stability: f64,
    /// The log gives only dates.
    pub is_by_date: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UsualTime {
    /// After midnight.
    pub minute: f64,
    /// Weekdays that keep another time, and that time.
    pub exceptions: Vec<(String, f64)>,
}

pub(super) struct SlotSamples<'a> {
    pub times: &'a [Sample],
    pub durations: &'a [Sample],
}

impl Schedule {
    /// Without `slots`, nothing is known of its times.
    pub(super) fn new(counts: &[Sample], slots: Option<&[SlotSamples]>) -> Self {
        let (is_by_date, slots) = (slots.is_none(), slots.unwrap_or_default());
        let weekdays = std::array::from_fn(|day| {
            let own = counts.iter().filter(|it| weekday(it.day) == day);
            mean(own.map(|it| it.value.min(1.0)))
        });
        let (days, regularity) = days(counts, &weekdays);
        let timed: Vec<_> = slots.iter().map(|slot| usual_time(slot.times)).collect();
        let punctuality = mean(timed.iter().map(|it| it.as_ref().map_or(0.0, |it| it.1)));
        let times: Option<Vec<_>> = timed.into_iter().map(|it| it.map(|it| it.0)).collect();
        Self {
            days,
            weekdays,
            per_week: rounded(7.0 * level(counts), 2),
            times: times.unwrap_or_default(),
            minutes: usual_lengths(slots),
            stability: rounded(
                if is_by_date { regularity } else { regularity.midpoint(punctuality) },
                2,
            ),
            is_by_date,
        }
    }
}

fn usual_lengths(slots: &[SlotSamples]) -> Vec<f64> {
    let usual = |slots: &[SlotSamples]| {
        rounded(median(slots.iter().flat_map(|it| it.durations).map(|it| it.value)).exp(), 1)
    };
    let measured = slots.chunks(1).filter(|one| !one[0].durations.is_empty());
    let each: Vec<f64> = measured.map(usual).collect();
    let differ = each.iter().any(|a| each.iter().any(|b| *a > 1.5 * b));
    if differ || each.is_empty() { each } else { vec![usual(slots)] }
}

/// The words for the days, and from 0 to 1 how well they predict an occurrence.
fn days(counts: &[Sample], weekdays: &[f64; 7]) -> (String, f64) {
    let busiest = weekdays.iter().copied().fold(0.0, f64::max);
    let usual = weekdays.map(|share| share >= 0.4 * busiest);
    let shares =
        |wanted| weekdays.iter().zip(usual).filter(move |it| it.1 == wanted).map(|it| *it.0);
    let (kept, others) = (mean(shares(true)), mean(shares(false)));
    let overall = mean(*weekdays);

    let active: Vec<_> = counts.iter().filter(|it| it.value > 0.0).map(|it| it.day).collect();
    let gaps: Vec<_> = active.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    let beat = median(gaps.iter().copied()).round();
    let on_beat =
        mean(gaps.iter().map(|gap| f64::from((gap - beat).abs() <= (beat / 8.0).floor())));

    if usual.contains(&false) && kept >= 0.6 && others <= 0.25 * kept {
        let covered = shares(true).sum::<f64>() / (7.0 * overall);
        return (describe_weekdays(usual), 2.0 * kept * covered / (kept + covered));
    }
    if beat >= 2.0 && on_beat >= 0.7 && gaps.len() >= 3 {
        let only_day = (shares(true).count() == 1).then(|| describe_weekdays(usual));
        let text = match (beat as u32, only_day) {
            (days, Some(day)) if days % 7 == 0 && days > 7 => {
                format!("Every {} weeks on {day}", days / 7)
            }
            (29..=31, _) => "Monthly".to_owned(),
            (days, _) => format!("Every {days} days"),
        };
        return (text, on_beat);
    }
    let about = |count: f64, period| match count.round().max(1.0) {
        1.0 => format!("About once a {period}"),
        count => format!("About {count} days a {period}"),
    };
    let text = match overall {
        0.9.. => "Daily".to_owned(),
        0.7.. => "Most days".to_owned(),
        0.11.. => about(7.0 * overall, "week"),
        0.025.. => about(30.44 * overall, "month"),
        _ => about(365.0 * overall, "year"),
    };
    (text, overall)
}

/// With the share of starts that keep to it.
fn usual_time(times: &[Sample]) -> Option<(UsualTime, f64)> {
    let values = |wanted: [bool; 7]| -> Vec<f64> {
        times.iter().filter(|it| wanted[weekday(it.day)]).map(|it| it.value).collect()
    };
    let own: [Vec<f64>; 7] = std::array::from_fn(|day| values(std::array::from_fn(|it| it == day)));
    let centres = own.each_ref().map(|values| median(values.iter().copied()));
    let near = |centre: f64| std::array::from_fn(|day| (centres[day] - centre).abs() < ON_TIME);

    // The time that most days keep, then the other times that a weekday keeps reliably.
    let present = (0..7).filter(|&day| !own[day].is_empty());
    let main = present.rev().max_by_key(|&day| values(near(centres[day])).len())?;
    let mut apart: [bool; 7] = std::array::from_fn(|day| {
        let distance = (centres[day] - centres[main]).abs();
        own[day].len() >= 3 && distance >= ON_TIME.max(2.0 * spread(&own[day]))
    });
    let minute = median(values(apart.map(|is| !is)));
    let mut expected = [minute; WEEKDAYS.len()];
    let mut exceptions = Vec::new();
    // Every round settles at least the weekday that it starts from.
    while let Some(first) = apart.iter().position(|&is| is) {
        let alike: [bool; 7] = near(centres[first]);
        let group = std::array::from_fn(|day| apart[day] && alike[day]);
        let time = median(values(group));
        for day in (0..7).filter(|&day| group[day]) {
            (apart[day], expected[day]) = (false, time);
        }
        exceptions.push((describe_weekdays(group), rounded(time, 1)));
    }
    let misses: Vec<_> = times.iter().map(|it| it.value - expected[weekday(it.day)]).collect();
    let on_time = mean(misses.iter().map(|miss| f64::from(miss.abs() <= ON_TIME)));
    let usual = UsualTime { minute: rounded(minute, 1), exceptions };
    (spread(&misses) <= WIDEST_SPREAD).then_some((usual, on_time))
}

impl fmt::Display for Schedule {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.days)?;
        for (index, time) in self.times.iter().enumerate() {
            let joint = match index {
                0 => " around",
                _ if index + 1 == self.times.len() => " and",
                _ => ",",
            };
            write!(out, "{joint} {}", describe_clock(time.minute))?;
            for (days, minute) in &time.exceptions {
                write!(out, " ({days} {})", describe_clock(*minute))?;
            }
        }
        if self.times.is_empty() {
            match (self.per_week / self.weekdays.iter().sum::<f64>()).round() {
                count @ 2.0.. => write!(out, ", about {count} times a day")?,
                _ if self.is_by_date => {}
                _ => out.write_str(" at varying times")?,
            }
        }
        let lengths: Vec<_> =
            self.minutes.iter().map(|&minutes| describe_minutes(minutes)).collect();
        if lengths.is_empty() { Ok(()) } else { write!(out, ", {}", lengths.join(" and ")) }
    }
}
