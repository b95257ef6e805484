//! Each subject's facts as bars in time, every one of which opens on its reasons.

use lifeworld::{Fact, FactExplanation, Status, TracedClaim, Vote};
use lifeworld_core::{Time, Zone};
use maud::{Markup, html};

use crate::axis::TimeAxis;
use crate::contents::{Contents, Timeline};
use crate::words::{count, date, left_out, name, percent, sentence, spaced};

const CLAIMS_LISTED: usize = 5;
const VOTES_LISTED: usize = 12;
const LEGEND: [(&str, &str); 5] = [
    ("current", "true now"),
    ("past", "at another time"),
    ("contested", "in conflict"),
    ("denied", "denied"),
    ("unbelieved", "not believed"),
];

pub fn draw(contents: &Contents) -> Markup {
    html! {
        p.legend { @for (class, meaning) in LEGEND { span { i class=(class) {} (meaning) } } }
        div.subjects {
            @for (index, timeline) in contents.timelines.iter().enumerate() {
                details.card.subject open[index == 0] {
                    summary {
                        h3 { (name(&timeline.subject)) }
                        span.note { (count(timeline.total, "fact")) }
                        @if timeline.facts.iter().any(|it| is_disputed_now(&it.fact)) {
                            span.tag.alarm { "conflict" }
                        }
                    }
                    (rows(timeline, contents))
                    (left_out(timeline.total, timeline.facts.len(), "facts --history --subject NAME"))
                }
            }
        }
        (left_out(contents.subjects, contents.timelines.len(), "report --subject NAME"))
    }
}

fn is_disputed_now(fact: &Fact) -> bool {
    fact.contested && fact.status == Status::Current
}

/// Holds every start and past end. It reaches now, unless all of it ended long ago.
fn axis(timeline: &Timeline, now: Time) -> TimeAxis {
    let facts = || timeline.facts.iter().map(|it| &it.fact);
    let ends = facts().map(|it| it.valid_to.map_or(now, |end| end.min(now)));
    let times = Vec::from_iter(facts().filter_map(|it| it.valid_from).chain(ends));
    let last = times.iter().copied().max().unwrap_or(now);
    let first = times.iter().copied().min().unwrap_or(now).min(last.plus(-7 * Time::DAY));
    let margin = (last.micros() / 25).saturating_sub(first.micros() / 25);
    TimeAxis::new(first.plus(-margin), last.plus(margin))
}

fn rows(timeline: &Timeline, contents: &Contents) -> Markup {
    let axis = axis(timeline, contents.now);
    let ticks = axis.ticks(&contents.zone, 7);
    let at = |place: f64| format!("{place:.2}%");
    html! {
        div.timeline {
            svg.scale aria-hidden="true" {
                @for (place, label) in &ticks {
                    text x=(at(*place)) y="12" text-anchor="middle" { (label) }
                    line.grid x1=(at(*place)) x2=(at(*place)) y1="18" y2="100%" {}
                }
                @if contents.now < axis.to {
                    @let x = at(axis.place(contents.now));
                    line.marker x1=(x) x2=(x) y1="18" y2="100%" {}
                    text x=(x) y="100%" dy="13" text-anchor="middle" { "now" }
                }
            }
            @for group in timeline.facts.chunk_by(|a, b| a.fact.predicate == b.fact.predicate) {
                div.predicate {
                    h4 { (spaced(&group[0].fact.predicate)) }
                    div { @for explained in group { (row(explained, axis, &contents.zone)) } }
                }
            }
        }
    }
}

fn row(explained: &FactExplanation, axis: TimeAxis, zone: &Zone) -> Markup {
    let fact = &explained.fact;
    let (class, remark) = match fact.status {
        Status::Superseded => ("unbelieved", Some("superseded")),
        Status::Hypothesis => ("unbelieved", Some("doubted")),
        Status::Retracted => ("unbelieved", Some("retracted")),
        _ if fact.contested => ("contested", Some("conflict")),
        _ if fact.negated => ("denied", None),
        Status::Current => ("current", None),
        _ => ("past", None),
    };
    let left = axis.place(fact.valid_from.unwrap_or(Time::BEGINNING));
    let width = (axis.place(fact.valid_to.unwrap_or(Time::FOREVER)) - left).max(0.6);
    html! {
        details.fact {
            summary {
                span.object.faded[class == "unbelieved"] {
                    span.clipped { @if fact.negated { em { "not " } } bdi { (name(&fact.object)) } }
                    @if let Some(remark) = remark { span.tag.alarm[class == "contested"] { (remark) } }
                }
                span.track title=(interval(fact, zone)) {
                    i class=(class) style=(format!("left:{left:.2}%;width:{width:.2}%")) {}
                }
            }
            div.why {
                p { (sentence(&explained.summary)) }
                ul.plain {
                    @for claim in explained.claims.iter().take(CLAIMS_LISTED) {
                        li { (evidence(claim, explained, zone)) }
                    }
                }
                (left_out(fact.claims, CLAIMS_LISTED, &format!("why {}", fact.id)))
                @if !explained.tally.is_empty() {
                    p { "The tally:" }
                    ul.plain { @for it in explained.tally.iter().take(VOTES_LISTED) { li { (vote(it)) } } }
                    (left_out(explained.tally.len(), VOTES_LISTED, &format!("why {}", fact.id)))
                }
            }
        }
    }
}

fn vote(Vote { statement, source, confirmed, trust, weight, .. }: &Vote) -> Markup {
    html! {
        b { @if *confirmed { "the user" } @else { bdi { (name(source)) } } } " says "
        @if statement.negated { "not " } (spaced(&statement.predicate)) " " bdi { (name(&statement.object)) }
        @if !*confirmed { ": " (percent(*weight)) " of the weight, with a trust of " (percent(*trust)) }
    }
}

fn interval(fact: &Fact, zone: &Zone) -> String {
    match [fact.valid_from, fact.valid_to].map(|time| time.map(|time| date(time, zone))) {
        [Some(from), Some(to)] => format!("{from} to {to}"),
        [Some(from), None] => format!("from {from} on"),
        [None, Some(to)] => format!("until {to}"),
        [None, None] => "always".to_owned(),
    }
}

fn evidence(claim: &TracedClaim, explained: &FactExplanation, zone: &Zone) -> Markup {
    let event = explained.events.iter().find(|it| Some(&it.percept_id) == claim.event.as_ref());
    html! {
        b { bdi { (name(&claim.source)) } } ", "
        (date(claim.observed_at.unwrap_or(claim.recorded_at), zone)) ": "
        (percent(claim.confidence)) " sure"
        @if claim.confirmed { ", confirmed" }
        @if let Some(time) = claim.retracted_at { ", retracted on " (date(time, zone)) }
        @if let Some(event) = event.filter(|it| !it.summary_text.is_empty()) {
            " " q { (name(&event.summary_text)) }
        }
    }
}
