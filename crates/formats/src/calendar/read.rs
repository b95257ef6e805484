//! From a file's components to entries, checking each event.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::DateTime;
use lifeworld_core::{Digest, Name, Order as _, Time, Zone};

use super::entry::Event;
use super::export::{Export, UNNAMED};
use super::lines::{self, Component, Property};
use super::reconcile::located;
use super::stamp::{Length, Stamp, UTC, days_later};
use super::zones::{self, Clocks, Definitions};
use super::{CalendarEntry, Recurrence};
use crate::problem::excerpt;
use crate::{BadRow, Batch, Options, Problem, limits, quoted};

/// Hourly is within this.
const MOST_A_YEAR: usize = 10_000;
const MOST_RULES: usize = 8;

/// The batch is for [`reconcile`](super::reconcile), which must see it before the ledger does.
pub fn read(file: &str, text: &str, options: &Options) -> Result<Batch, Problem> {
    let mut batch = Batch { progress: 1.0, ..Batch::default() };
    let mut calendars = lines::parse(file, text, &mut batch.warnings)?;
    calendars.retain(|component| component.name == "VCALENDAR");
    if calendars.is_empty() {
        return Err(Problem::new(file, "it has no BEGIN:VCALENDAR"));
    }
    for calendar in &calendars {
        let defined = zones::definitions(calendar);
        let home = calendar.text("X-WR-TIMEZONE").and_then(|id| zones::resolve(&id, &defined));
        let subject = options.dialect.subject.as_deref().and_then(|it| Name::new(it).ok());
        let mut reader =
            Reader { world: &options.zone, subject, defined, home, unknown_zones: BTreeMap::new() };
        reader.calendar(file, calendar, &mut batch)?;
        for (id, line) in reader.unknown_zones {
            let zone = reader.home.as_deref().unwrap_or("the world's zone");
            let message =
                format!("unknown time zone {}; its times are taken in {zone}", quoted(&id));
            batch.warnings.push(Problem::new(file, message).on_line(line));
        }
    }
    batch.warnings.truncate(limits::WARNINGS);
    Ok(batch)
}

/// What a file asks of whoever receives it, by RFC 5546.
#[derive(Clone, Copy, PartialEq)]
enum Method {
    Publish,
    Request,
    Add,
    Cancel,
}

impl Method {
    /// None for those that pass between an attendee and the organiser, and change no event.
    fn of(file: &str, calendar: &Component) -> Result<Option<Self>, Problem> {
        let written = calendar.text("METHOD").map(|it| it.trim().to_uppercase());
        Ok(match written.as_deref() {
            None | Some("PUBLISH") => Some(Self::Publish),
            Some("REQUEST") => Some(Self::Request),
            Some("ADD") => Some(Self::Add),
            Some("CANCEL") => Some(Self::Cancel),
            Some("REPLY" | "REFRESH" | "COUNTER" | "DECLINECOUNTER") => None,
            Some(other) => {
                let message = format!("its METHOD {} is none of RFC 5546's", quoted(other));
                return Err(Problem::new(file, message).on_line(calendar.line));
            }
        })
    }
}

struct Reader<'a> {
    world: &'a Zone,
    /// `--subject`, which takes the place of the calendar's name.
    subject: Option<Name>,
    defined: Definitions,
    /// The calendar's own zone, for floating times.
    home: Option<String>,
    unknown_zones: BTreeMap<String, u64>,
}

fn bad(property: &Property, cause: impl ToString) -> BadRow {
    let (column, value) = (Some(property.name.clone()), Some(excerpt(&property.value)));
    BadRow { line: property.line, world: None, column, value, cause: cause.to_string() }
}

fn name(component: &Component, key: &str) -> Result<Option<Name>, BadRow> {
    let written = component.get(key).filter(|property| !property.text().trim().is_empty());
    written.map(|it| Name::new(&it.text()).map_err(|cause| bad(it, cause))).transpose()
}

/// An event without a UID is known by what it is and when.
fn uid(event: &Component) -> String {
    event.text("UID").unwrap_or_else(|| {
        let fields = ["SUMMARY", "DTSTART", "DTEND", "RRULE", "LOCATION"].map(|it| event.text(it));
        fields.iter().flatten().fold(Digest::default(), |digest, field| digest.text(field)).hex()
    })
}

impl Reader<'_> {
    fn calendar(
        &mut self,
        file: &str,
        calendar: &Component,
        batch: &mut Batch,
    ) -> Result<(), Problem> {
        let Some(method) = Method::of(file, calendar)? else {
            let message = "it is a reply or a proposal about a meeting, and changes no event";
            batch.warnings.push(Problem::new(file, message).on_line(calendar.line));
            return Ok(());
        };
        let title = ["X-WR-CALNAME", "NAME"].iter().find_map(|key| name(calendar, key).ok()?);
        let subject = self.subject.clone().or(title).unwrap_or_else(|| Name::trusted(UNNAMED));
        let mut by_uid: BTreeMap<String, Vec<&Component>> = BTreeMap::new();
        for event in calendar.children.iter().filter(|child| child.name == "VEVENT") {
            by_uid.entry(uid(event)).or_default().push(event);
        }
        if let Some(task) =
            calendar.children.iter().find(|it| matches!(&*it.name, "VTODO" | "VJOURNAL"))
        {
            let message = "tasks and journal entries are not imported, only events";
            batch.warnings.push(Problem::new(file, message).on_line(task.line));
        }

        let events = Vec::from_iter(by_uid.values().flatten().copied());
        let mut times =
            |key| BTreeSet::from_iter(events.iter().filter_map(|it| self.time(it, key)));
        let (stamps, first) = (times("DTSTAMP"), times("DTSTART").pop_first());
        // Some programs stamp each event with when it was last changed, which dates no export.
        let is_one_moment = |last: &Time| stamps.iter().all(|it| it.plus(Time::MINUTE) >= *last);
        let export = Export {
            file: file.to_owned(),
            subject: subject.clone(),
            id: calendar.text("X-WR-RELCALID"),
            is_message: method != Method::Publish,
            uids: by_uid.keys().cloned().collect(),
            clip: match ["X-CLIPSTART", "X-CLIPEND"].map(|key| self.time(calendar, key)) {
                [None, None] => None,
                [start, end] => {
                    Some(start.unwrap_or(Time::BEGINNING)..end.unwrap_or(Time::FOREVER))
                }
            },
            made: calendar.get("METHOD").and(stamps.last().copied()).filter(is_one_moment),
            first,
            zone: self.world.name().to_owned(),
        };
        let unwritable = |error: serde_json::Error| Problem::new(file, error);
        batch.entries.push(located(&export, calendar.line).map_err(unwritable)?);
        for (uid, parts) in by_uid {
            match self.entry(&subject, uid, &parts, method) {
                Ok(entry) => {
                    batch.entries.push(located(&entry, parts[0].line).map_err(unwritable)?)
                }
                Err(row) => batch.bad_rows.push(row),
            }
        }
        batch.bad_rows.order_by_key(|row| row.line);
        Ok(())
    }

    fn time(&mut self, component: &Component, key: &str) -> Option<Time> {
        let stamp = component.get(key).and_then(|it| self.stamp(it, &it.value).ok())?;
        Some(Clocks { world: self.world, defined: &self.defined }.instant(&stamp))
    }

    fn entry(
        &mut self,
        subject: &Name,
        uid: String,
        parts: &[&Component],
        method: Method,
    ) -> Result<CalendarEntry, BadRow> {
        let events = parts.iter().map(|part| self.event(part, method));
        let events: Vec<Event> = events.collect::<Result<_, _>>()?;
        let revised = parts.iter().filter_map(|part| self.time(part, "DTSTAMP")).max();
        let used: BTreeSet<_> =
            events.iter().flat_map(Event::stamps).flat_map(|it| &it.zone).collect();
        let zones =
            used.into_iter().filter(|name| !name.contains('/') || Zone::named(name).is_err());
        let zones = zones.filter_map(|name| Some((name.clone(), self.defined.get(name)?.clone())));
        let is_private =
            |it: &&Component| it.says("CLASS", "PRIVATE") || it.says("CLASS", "CONFIDENTIAL");
        let mut entry = CalendarEntry {
            calendar: String::new(),
            subject: subject.clone(),
            uid,
            zones: zones.collect(),
            events,
            removed: false,
            gaps: Vec::new(),
            revised,
            sensitive: parts.iter().any(is_private),
        };
        entry.sort();
        Ok(entry)
    }

    fn event(&mut self, event: &Component, method: Method) -> Result<Event, BadRow> {
        // An added occurrence is an exception to the series, as a moved one is.
        let added = event.get("DTSTART").filter(|_| method == Method::Add);
        let replaced = event.get("RECURRENCE-ID").or(added);
        let cancelled = method == Method::Cancel || event.says("STATUS", "CANCELLED");
        let mut start = match event.get("DTSTART").or(replaced) {
            Some(first) => self.stamp(first, &first.value)?,
            // A cancellation need not say when the event would have been.
            None if cancelled => Stamp { wall: DateTime::ZERO, is_date: true, zone: None },
            None => {
                let (line, cause) = (event.line, "the event has no DTSTART".to_owned());
                return Err(BadRow { line, world: None, column: None, value: None, cause });
            }
        };
        let length = match (event.get("DTEND"), event.get("DURATION")) {
            (Some(end), _) => self.length_until(&start, end, &end.value)?,
            (None, Some(it)) => Length::parse(&it.value).map_err(|cause| bad(it, cause))?,
            (None, None) => Length::default(),
        };
        let is_one_day = start.is_date && length == Length::default();

        let mut rules = Vec::new();
        for property in event.all("RRULE") {
            let rule: Recurrence = property.value.parse().map_err(|cause| bad(property, cause))?;
            let first_year = rule.within(start.wall, start.wall..=days_later(start.wall, 366));
            if !first_year.is_ok_and(|all| all.len() <= MOST_A_YEAR) {
                return Err(bad(
                    property,
                    format!("it repeats more than {MOST_A_YEAR} times a year"),
                ));
            } else if rules.len() == MOST_RULES {
                return Err(bad(property, format!("an event can have {MOST_RULES} rules at most")));
            }
            rules.push(rule);
        }
        if let Some(property) = event.get("EXRULE") {
            return Err(bad(property, "RFC 5545 dropped EXRULE; list the dates in EXDATE"));
        }
        // Google writes some series in UTC, and means them to follow the calendar's clock.
        let home = self.home.as_deref().and_then(|name| Zone::named(name).ok());
        if let Some(home) = home.filter(|_| !rules.is_empty() && start.zone.as_deref() == Some(UTC))
        {
            let wall = home.wall(Zone::UTC.instant(start.wall));
            if wall.year() >= 0 {
                start = Stamp { wall, zone: self.home.clone(), is_date: false };
            }
        }

        let items = |key| {
            let all = event.all(key).flat_map(|it| it.value.split(',').map(move |item| (it, item)));
            all.filter(|pair| !pair.1.trim().is_empty())
        };
        let excluded = items("EXDATE").map(|(property, item)| self.stamp(property, item));
        let mut excluded: Vec<_> = excluded.collect::<Result<_, _>>()?;
        excluded.order_by_key(|stamp| stamp.wall);
        let added = items("RDATE").map(|(property, item)| self.period(property, item));
        let range = replaced.and_then(|it| it.parameter("RANGE"));
        Ok(Event {
            added: added.collect::<Result<_, _>>()?,
            replaces: replaced.map(|it| self.stamp(it, &it.value)).transpose()?,
            title: name(event, "SUMMARY")?,
            place: name(event, "LOCATION")?,
            start,
            length: if is_one_day { Length { days: 1, seconds: 0 } } else { length },
            rules,
            excluded,
            and_future: range.is_some_and(|range| range.eq_ignore_ascii_case("THISANDFUTURE")),
            cancelled,
            sequence: event.text("SEQUENCE").and_then(|text| text.parse().ok()).unwrap_or(0),
        })
    }

    fn stamp(&mut self, property: &Property, text: &str) -> Result<Stamp, BadRow> {
        let mut stamp = Stamp::parse(text).map_err(|cause| bad(property, cause))?;
        if stamp.is_date || stamp.zone.is_some() {
            return Ok(stamp);
        }
        let id = property.parameter("TZID");
        stamp.zone = id.and_then(|id| zones::resolve(id, &self.defined));
        if let (Some(id), None) = (id, &stamp.zone) {
            self.unknown_zones.entry(id.to_owned()).or_insert(property.line);
        }
        // Any other floating time follows the event's start.
        if stamp.zone.is_none() && property.name == "DTSTART" {
            stamp.zone.clone_from(&self.home);
        }
        Ok(stamp)
    }

    fn period(
        &mut self,
        property: &Property,
        text: &str,
    ) -> Result<(Stamp, Option<Length>), BadRow> {
        let Some((start, end)) = text.split_once('/') else {
            return Ok((self.stamp(property, text)?, None));
        };
        let start = self.stamp(property, start)?;
        let length = Length::parse(end).or_else(|_| self.length_until(&start, property, end))?;
        Ok((start, Some(length)))
    }

    fn length_until(
        &mut self,
        start: &Stamp,
        property: &Property,
        end: &str,
    ) -> Result<Length, BadRow> {
        let mut end = self.stamp(property, end)?;
        end.zone = end.zone.or_else(|| start.zone.clone());
        let clocks = Clocks { world: self.world, defined: &self.defined };
        let on_the_clock = end.wall.duration_since(start.wall).as_secs();
        let exact = (clocks.instant(&end).micros() - clocks.instant(start).micros()) / Time::SECOND;
        // A start in the hour that the clocks skip can fall after its end.
        let is_in_order = exact >= 0 || (end.zone == start.zone && on_the_clock >= 0);
        match is_in_order {
            false => Err(bad(property, "the event ends before it starts")),
            true if start.is_date => {
                Ok(Length { days: on_the_clock / 86_400, seconds: on_the_clock % 86_400 })
            }
            true => Ok(Length { days: 0, seconds: exact.max(0) }),
        }
    }
}
