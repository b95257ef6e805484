//! Each person's routines, as a grid of the week and as a list.

use std::cmp::Reverse;

use lifeworld::Routine;
use lifeworld_core::{Order as _, Time};
use lifeworld_signals::routine::days::{DAY_MINUTES, WEEKDAYS, describe_clock, describe_minutes};
use lifeworld_signals::routine::is_by_date;
use maud::{Markup, html};

use crate::contents::Contents;
use crate::week::usual_slots;
use crate::words::{count, date, left_out, meter, name};

const MOST_PEOPLE: usize = 8;
const MOST_ROUTINES: usize = 20;
const RECENT: i64 = 12 * 7 * Time::DAY;
/// In minutes: room for a line of text.
const SHORTEST_BLOCK: f64 = 40.0;
/// Neighbours in the list are far apart on the colour wheel.
const HUES: [u16; 10] = [295, 60, 160, 240, 15, 200, 100, 335, 135, 268];

/// The part of a slot that lies in one day.
struct Block<'a> {
    routine: &'a Routine,
    hue: u16,
    day: usize,
    from: f64,
    to: f64,
    share: f64,
    caption: String,
}

pub fn draw(contents: &Contents) -> Markup {
    let mut people = Vec::from_iter(contents.routines.chunk_by(|a, b| a.subject == b.subject));
    people.order_by_key(|routines| Reverse(routines.len()));
    html! {
        @for (index, routines) in people.iter().take(MOST_PEOPLE).enumerate() {
            details.card.subject open[index == 0] {
                summary {
                    h3 { (name(&routines[0].subject)) }
                    span.note { (count(routines.len(), "routine")) }
                }
                (person(routines, contents))
            }
        }
        (left_out(people.len(), MOST_PEOPLE, "report --subject NAME"))
    }
}

fn person(all: &[Routine], contents: &Contents) -> Markup {
    let mut routines = Vec::from_iter(all);
    routines.order_by_key(|it| (it.status == "stopped", Reverse(it.occurrences)));
    let hues = HUES.into_iter().cycle();
    let coloured = Vec::from_iter(routines.into_iter().take(MOST_ROUTINES).zip(hues));
    let kept = coloured.iter().filter(|it| it.0.status != "stopped");
    let mut blocks = Vec::from_iter(kept.flat_map(|&(it, hue)| blocks(it, hue, contents)));
    blocks.order_by(|a, b| a.from.total_cmp(&b.from));
    html! {
        div.routines {
            @if !blocks.is_empty() { (grid(&blocks)) }
            ul.plain {
                @for (routine, hue) in coloured {
                    li.faded[routine.status == "stopped"] style={ "--hue:" (hue) } {
                        (entry(routine, contents))
                    }
                }
            }
        }
        (left_out(all.len(), MOST_ROUTINES, "routines"))
    }
}

fn entry(routine: &Routine, contents: &Contents) -> Markup {
    html! {
        p.between {
            b { bdi { (name(&routine.activity)) } }
            @if routine.status == "active" {
                (meter(routine.stability, "steady"))
            } @else {
                span.tag { (name(&routine.status)) ", " (date(routine.last_seen, &contents.zone)) }
            }
        }
        p.note {
            (routine.schedule)
            @if let Some(place) = &routine.place { " · " bdi { (name(place)) } }
        }
    }
}

/// From the last weeks of the way in which it is kept now.
fn blocks<'a>(routine: &'a Routine, hue: u16, contents: &Contents) -> Vec<Block<'a>> {
    let phase = routine.timeline.iter().rfind(|phase| phase.schedule.is_some());
    let since = phase.map_or(Time::BEGINNING, |it| it.from).max(routine.last_seen.plus(-RECENT));
    let log = contents.log(&routine.subject, &routine.activity);
    let until = |time: Time| log.partition_point(|done| done.start < time);
    let recent = log.get(until(since)..until(routine.last_seen.plus(1))).unwrap_or_default();

    let mut blocks = Vec::new();
    if is_by_date(&Vec::from_iter(log), &contents.zone) {
        return blocks;
    }
    for slot in usual_slots(recent, &contents.zone) {
        let mut caption = format!("{} at {}", routine.activity, describe_clock(slot.start));
        if slot.minutes > 0.0 {
            caption += &format!(", {}", describe_minutes(slot.minutes));
        }
        let (day, from) = ((slot.start / DAY_MINUTES) as usize, slot.start % DAY_MINUTES);
        let end = from + slot.minutes.clamp(1.0, DAY_MINUTES);
        let parts = [(day, from, end.min(DAY_MINUTES)), (day + 1, 0.0, end - DAY_MINUTES)];
        for (day, from, to) in parts.into_iter().filter(|part| part.2 > part.1) {
            let (day, share, caption) = (day % 7, slot.share, caption.clone());
            blocks.push(Block { routine, hue, day, from, to, share, caption });
        }
    }
    // A broken night has several usual starts, and is still one stretch of sleep.
    blocks.order_by(|a, b| a.day.cmp(&b.day).then(a.from.total_cmp(&b.from)));
    blocks.dedup_by(|later, earlier| {
        let overlaps = later.day == earlier.day && later.from < earlier.to;
        if overlaps {
            earlier.to = earlier.to.max(later.to);
        }
        overlaps
    });
    blocks
}

/// Only the hours in which something happens. `blocks` are in the order of their starts.
fn grid(blocks: &[Block]) -> Markup {
    let first = blocks.first().map_or(0.0, |block| (block.from / 180.0).floor() * 180.0);
    let last = blocks.iter().map(|block| block.to).fold(first + 1.0, f64::max);
    let last = (last / 180.0).ceil() * 180.0;
    let hours = |minutes: f64| format!("{:.2}", minutes / 60.0);
    html! {
        div.week style={ "--hours:" (hours(last - first)) } {
            span {}
            @for weekday in WEEKDAYS { span.weekday { (weekday) } }
            div.hours {
                @for minute in (first as u32..last as u32).step_by(180) {
                    span { (describe_clock(minute.into())) }
                }
            }
            @for day in 0..WEEKDAYS.len() {
                @let today = Vec::from_iter(blocks.iter().filter(|block| block.day == day));
                div.day {
                    @for (index, block) in today.iter().enumerate() {
                        @let beneath = today[..index].iter().filter(|it| it.to > block.from + 15.0);
                        @let length = (block.to - block.from).max(SHORTEST_BLOCK).min(last - block.from);
                        @let style = format!(
                            "--hue:{};--at:{};--for:{};--depth:{};--share:{:.2}",
                            block.hue, hours(block.from - first), hours(length),
                            beneath.count().min(4), block.share,
                        );
                        span.brief[length <= SHORTEST_BLOCK] style=(style) title=(name(&block.caption)) {
                            @if length >= 30.0 { (name(&block.routine.activity)) }
                        }
                    }
                }
            }
        }
    }
}
