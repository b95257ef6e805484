//! The frame of the page: its heading, its sections and the way to each.

use lifeworld_signals::timeline;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::contents::Contents;
use crate::words::{date, name, number};
use crate::{areas, drift, questions, routines, timelines, trends};

/// Should anything ever slip past the escaping, the browser will neither run nor fetch it.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'";

/// One with nothing to count is left out.
struct Section {
    id: &'static str,
    count: usize,
    /// What it counts: one of them, and several.
    noun: [&'static str; 2],
    heading: &'static str,
    lead: &'static str,
    body: Markup,
}

pub fn draw(contents: &Contents, title: Option<&str>) -> Markup {
    let title = title.or(contents.main_subject.as_deref()).unwrap_or("The world so far");
    let day = date(contents.now, &contents.zone);
    let sections = Vec::from_iter(sections(contents).into_iter().filter(|it| it.count > 0));
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (name(title)) ", " (day) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                header {
                    p.eyebrow { "As of " (day) }
                    h1 { (name(title)) }
                    @if let Some(role) = &contents.role {
                        p.masked {
                            "This is what the role " b { bdi { (name(role)) } } " may see. "
                            "Whatever is sensitive and lacks consent played no part in it."
                        }
                    }
                }
                nav aria-label="Sections" {
                    @for Section { id, count, noun, .. } in &sections {
                        a href={ "#" (id) } { b { (number(*count)) } " " (noun[usize::from(*count != 1)]) }
                    }
                }
                main {
                    @for section in &sections {
                        section id=(section.id) {
                            h2 { (section.heading) }
                            p.lead { (section.lead) }
                            (section.body)
                        }
                    }
                    @if sections.is_empty() {
                        p.lead {
                            "Nothing is known "
                            @if let Some(subject) = &contents.main_subject { "of " (name(subject)) " " }
                            "yet. " code { "lifeworld ingest FILE" } " adds to the world."
                        }
                    }
                }
                footer {
                    "Drawn by lifeworld. Times are in " (contents.zone.name()) ". "
                    "Routines and changes are as of the last consolidation."
                }
            }
        }
    }
}

fn sections(contents: &Contents) -> [Section; 7] {
    let series = timeline::series(&contents.observations, &contents.zone);
    let (measures, trends) = trends::draw(contents, &series);
    [
        Section {
            id: "areas",
            count: contents.areas.len(),
            noun: ["life area", "life areas"],
            heading: "Life areas",
            lead: "How each part of life stands, the most recently active first.",
            body: areas::draw(contents),
        },
        Section {
            id: "facts",
            count: contents.facts,
            noun: ["fact", "facts"],
            heading: "What was true when",
            lead: "Open any row to see why it is believed, or why not.",
            body: timelines::draw(contents),
        },
        Section {
            id: "conflicts",
            count: contents.conflicts.len(),
            noun: ["conflict", "conflicts"],
            heading: "In dispute",
            lead: "These cannot all be true, and no rule may choose between them.",
            body: questions::conflicts(contents),
        },
        Section {
            id: "routines",
            count: contents.routines.len(),
            noun: ["routine", "routines"],
            heading: "A usual week",
            lead: "From the last weeks of each log. A paler block happens in fewer of the weeks.",
            body: routines::draw(contents),
        },
        Section {
            id: "drift",
            count: contents.drifts.len(),
            noun: ["change", "changes"],
            heading: "What changed",
            lead: "Lasting shifts in habits and measures, before and after, the latest first.",
            body: drift::draw(contents, &series),
        },
        Section {
            id: "trends",
            count: measures,
            noun: ["trend", "trends"],
            heading: "Trends",
            lead: "Everything that is measured, with its latest value.",
            body: trends,
        },
        Section {
            id: "hypotheses",
            count: contents.hypotheses.len(),
            noun: ["hypothesis", "hypotheses"],
            heading: "Might be so",
            lead: "Hypotheses that wait for an answer, and those that have had one.",
            body: questions::hypotheses(contents),
        },
    ]
}
