//! What a `TZID` means: a zone that we know, or one that the file defines.

use std::collections::BTreeMap;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use lifeworld_core::{Time, Zone};
use serde::{Deserialize, Serialize};

use super::lines::Component;
use super::stamp::{Stamp, days_later};
use super::{Recurrence, windows_zones};

/// The `STANDARD` and `DAYLIGHT` parts of each `VTIMEZONE`, by name.
pub type Definitions = BTreeMap<String, Vec<Observance>>;

const MOST_OBSERVANCES: usize = 500;

/// When the clocks change, and their offsets in seconds before and after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observance {
    onsets: Vec<Stamp>,
    rule: Option<Recurrence>,
    from: i64,
    to: i64,
}

/// Leaves out a definition that cannot be read, so that its name is reported as unknown.
pub fn definitions(calendar: &Component) -> Definitions {
    let zones = calendar.children.iter().filter(|child| child.name == "VTIMEZONE");
    let define = |zone: &Component| {
        let parts = zone.children.iter().filter(|it| matches!(&*it.name, "STANDARD" | "DAYLIGHT"));
        let parts: Vec<_> = parts.map(observance).collect::<Option<_>>()?;
        (1..=MOST_OBSERVANCES).contains(&parts.len()).then_some((zone.text("TZID")?, parts))
    };
    zones.filter_map(define).collect()
}

fn observance(part: &Component) -> Option<Observance> {
    let dates = part.get("DTSTART").into_iter().chain(part.all("RDATE"));
    let onsets = dates.flat_map(|it| it.value.split(',')).map(|date| Stamp::parse(date).ok());
    let onsets: Vec<_> = onsets.collect::<Option<_>>().filter(|all: &Vec<_>| !all.is_empty())?;
    let rule = match part.get("RRULE") {
        Some(rule) if rule.value.to_uppercase().contains("FREQ=YEARLY") => {
            Some(rule.value.parse().ok()?)
        }
        Some(_) => return None,
        None => None,
    };
    let to = offset(&part.text("TZOFFSETTO")?)?;
    let from = part.text("TZOFFSETFROM").map_or(Some(to), |text| offset(&text))?;
    Some(Observance { onsets, rule, from, to })
}

/// `+0530` or `-034430`.
fn offset(text: &str) -> Option<i64> {
    let digits = text.strip_prefix(['+', '-'])?.replace(':', "");
    let number: u32 = format!("{digits:0<6}").parse().ok().filter(|number| *number < 240_000)?;
    let seconds = i64::from(number / 10_000 * 3600 + number / 100 % 100 * 60 + number % 100);
    Some(if text.starts_with('-') { -seconds } else { seconds })
}

/// The name under which a `TZID` is stored. The zone database is preferred to a definition, which
/// seldom has a zone's history, except for an abbreviation, which may mean something else there.
pub fn resolve(id: &str, defined: &Definitions) -> Option<String> {
    let known = |name: &str| Zone::named(name).ok().map(|zone| zone.name().to_owned());
    // Such as /vendor.example/2007/Europe/Oslo.
    let tails = || id.match_indices('/').rev().take(3).map(|(at, _)| &id[at + 1..]);
    known(id)
        .filter(|_| id.contains('/'))
        .or_else(|| windows_zones::by_id(id).and_then(known))
        .or_else(|| defined.contains_key(id).then(|| id.to_owned()))
        .or_else(|| known(id))
        .or_else(|| tails().filter(|tail| tail.contains('/')).find_map(known))
        .or_else(|| windows_zones::by_display_name(id).and_then(known))
}

pub struct Clocks<'a> {
    pub world: &'a Zone,
    pub defined: &'a Definitions,
}

impl Clocks<'_> {
    /// The last instant at which a series from `start` may recur.
    pub fn until(&self, rule: &Recurrence, start: &Stamp) -> Time {
        rule.until.as_ref().map_or(Time::FOREVER, |until| match until.zone {
            Some(_) if start.is_date => self
                .instant(&start.showing(DateTime::from(self.day_meant(until.wall)).end_of_day())),
            Some(_) => self.instant(until),
            None if until.is_date => self.instant(&start.showing(until.wall.end_of_day())),
            None => self.instant(&start.showing(until.wall)),
        })
    }

    /// For a day of an all-day series, programs write the instant in UTC at which it starts or ends
    /// for their user. They do not say in which zone, so it is the world's if that fits, and else
    /// the one from UTC-10 to UTC+13 that does.
    pub fn day_meant(&self, utc: DateTime) -> Date {
        let is_end = utc.minute() % 15 == 14;
        let seconds = if is_end { 60 - i64::from(utc.second()) } else { 0 };
        let turn = utc.saturating_add(SignedDuration::from_secs(seconds));
        let here = self.world.wall(Zone::UTC.instant(turn));
        let local = match (turn.minute() % 15, turn.second()) {
            _ if here == here.start_of_day() => here,
            (0, 0) => turn.saturating_add(SignedDuration::from_hours(13)),
            _ => turn,
        };
        days_later(local, -i64::from(is_end)).date()
    }

    pub fn instant(&self, stamp: &Stamp) -> Time {
        let Some(name) = &stamp.zone else { return self.world.instant(stamp.wall) };
        match (Zone::named(name), self.defined.get(name)) {
            (Ok(zone), _) if name.contains('/') => zone.instant(stamp.wall),
            (_, Some(parts)) => {
                Zone::UTC.instant(stamp.wall).plus(-offset_at(parts, stamp.wall) * Time::SECOND)
            }
            (zone, None) => zone.as_ref().unwrap_or(self.world).instant(stamp.wall),
        }
    }
}

/// A time that the clocks skip or repeat has the offset from before the change.
fn offset_at(parts: &[Observance], wall: DateTime) -> i64 {
    let last_onset = |part: &Observance| {
        let limit = wall.saturating_sub(SignedDuration::from_secs((part.to - part.from).max(0)));
        let repeats = part.rule.iter().flat_map(|rule| {
            let until = rule.until.as_ref().map_or(limit, |until| days_later(until.wall, 1));
            let end = limit.min(until);
            rule.within(part.onsets[0].wall, days_later(end, -370)..=end).unwrap_or_default()
        });
        let listed = part.onsets.iter().map(|onset| onset.wall).filter(|&onset| onset <= limit);
        Some((listed.chain(repeats).max()?, part.to))
    };
    let earliest = || parts.iter().filter_map(|it| Some((it.onsets.first()?.wall, it.from))).min();
    parts.iter().filter_map(last_onset).max().or_else(earliest).map_or(0, |pair| pair.1)
}
