//! A card for each life area.

use std::cmp::Reverse;

use lifeworld::{AreaMember, LifeArea};
use lifeworld_core::Order as _;
use lifeworld_signals::wording::possessive;
use maud::{Markup, html};

use crate::contents::Contents;
use crate::words::{ago, count, left_out, name, number, sentence, spaced, statement};

const MOST_AREAS: usize = 24;
/// Of each kind of thing on one card.
const MOST_LISTED: usize = 4;

pub fn draw(contents: &Contents) -> Markup {
    let mut areas = Vec::from_iter(&contents.areas);
    areas.order_by_key(|area| Reverse(area.last_activity_at));
    html! {
        div.areas {
            @for area in areas.iter().take(MOST_AREAS) {
                article.card {
                    h3.capital { (spaced(&area.life_area)) }
                    p.note {
                        @match area.last_activity_at {
                            Some(time) => { "Latest news " (ago(time, contents.now, &contents.zone)) }
                            None => "Nothing dated",
                        }
                        @if area.facts > 0 { " · " (count(area.facts, "fact")) }
                        @if area.stale_facts > 0 { ", " (number(area.stale_facts)) " fading" }
                        @if area.withheld > 0 { " · " (number(area.withheld)) " withheld" }
                    }
                    (inside(area))
                    (signals(area))
                }
            }
        }
        (left_out(areas.len(), MOST_AREAS, "areas"))
    }
}

fn inside(area: &LifeArea) -> Markup {
    let members = |members: &[AreaMember]| {
        Vec::from_iter(members.iter().map(|member| {
            html! {
                bdi { (name(member.title.as_ref().unwrap_or(&member.id))) }
                @if let Some(status) = &member.status { " (" (spaced(status)) ")" }
            }
        }))
    };
    let groups = [
        ("Projects", members(&area.projects)),
        ("Goals", members(&area.goals)),
        ("Habits", members(&area.habits)),
        (
            "Measures",
            area.measures.iter().map(|it| spaced(it.title.as_ref().unwrap_or(&it.id))).collect(),
        ),
    ];
    html! {
        ul.plain {
            @for fact in &area.recent_facts { li { (statement(fact)) } }
            @for (label, items) in groups.iter().filter(|it| !it.1.is_empty()) {
                li {
                    span.quiet { (label) ": " }
                    @for (index, item) in items.iter().take(MOST_LISTED).enumerate() {
                        @if index > 0 { ", " } (item)
                    }
                    @if items.len() > MOST_LISTED { " and " (number(items.len() - MOST_LISTED)) " more" }
                }
            }
        }
    }
}

fn signals(area: &LifeArea) -> Markup {
    html! {
        ul.plain.signals {
            @for signal in area.signals.iter().take(MOST_LISTED) {
                li.good[signal.outlook == "opportunity"] {
                    b.capital { (spaced(&signal.kind)) } " "
                    @let starts = [signal.subject.clone(), possessive(&signal.subject)];
                    @if signal.subject != area.life_area && !starts.iter().any(|it| signal.detail.starts_with(it)) {
                        bdi { (name(&signal.subject)) } ": "
                    }
                    (sentence(&signal.detail))
                }
            }
        }
        (left_out(area.signals.len(), MOST_LISTED, "areas"))
    }
}
