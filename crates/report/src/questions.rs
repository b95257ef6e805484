//! What is not settled: conflicts and hypotheses.

use std::cmp::Reverse;

use lifeworld::{Conflict, Fact, Hypothesis, HypothesisStatus};
use lifeworld_core::Order as _;
use maud::{Markup, html};

use crate::contents::Contents;
use crate::words::{claim, date, left_out, meter, name, sentence, spaced};

const MOST_CONFLICTS: usize = 8;
const MOST_SIDES: usize = 4;
const MOST_HYPOTHESES: usize = 20;

pub fn conflicts(contents: &Contents) -> Markup {
    let mut conflicts = Vec::from_iter(&contents.conflicts);
    let newest = |conflict: &Conflict| conflict.facts.first().and_then(|it| it.last_updated_at);
    conflicts.order_by_key(|conflict| Reverse((conflict.high_impact, newest(conflict))));
    html! {
        div.cards {
            @for conflict in conflicts.iter().take(MOST_CONFLICTS) {
                article.card {
                    h3 {
                        bdi { (name(&conflict.subject)) }
                        @if conflict.high_impact { " " span.tag.alarm { "high impact" } }
                    }
                    div.sides {
                        @for fact in conflict.facts.iter().take(MOST_SIDES) { (side(fact, contents)) }
                    }
                    (left_out(conflict.facts.len(), MOST_SIDES, "conflicts"))
                    p.note { (sentence(&conflict.suggestion)) }
                }
            }
        }
        (left_out(conflicts.len(), MOST_CONFLICTS, "conflicts"))
    }
}

fn side(fact: &Fact, contents: &Contents) -> Markup {
    html! {
        div {
            p { (claim(fact)) }
            (meter(fact.confidence, "sure"))
            @if let Some(latest) = fact.evidence.first() {
                p.note {
                    bdi { (name(&latest.source)) }
                    @if let Some(time) = latest.observed_at { ", " (date(time, &contents.zone)) }
                }
            }
        }
    }
}

pub fn hypotheses(contents: &Contents) -> Markup {
    html! {
        @if !contents.hypotheses.is_empty() {
            ul.card.plain.hypotheses {
                @for it in contents.hypotheses.iter().take(MOST_HYPOTHESES) {
                    li { (hypothesis(it, contents)) }
                }
            }
        }
        (left_out(contents.hypotheses.len(), MOST_HYPOTHESES, "hypotheses"))
    }
}

fn hypothesis(hypothesis: &Hypothesis, contents: &Contents) -> Markup {
    let (class, status) = match hypothesis.status {
        HypothesisStatus::NeedsUserConfirmation => ("tag alarm", "needs your word"),
        HypothesisStatus::Confirmed => ("tag good", "confirmed"),
        other => ("tag", other.as_str()),
    };
    html! {
        div {
            p { (sentence(&hypothesis.description)) " " span class=(class) { (status) } }
            p.note {
                @if let Some(area) = &hypothesis.life_area { span.capital { (spaced(area)) } " · " }
                @if let Some(time) = hypothesis.opened_at { (date(time, &contents.zone)) " · " }
                @if let Some(latest) = hypothesis.evidence.last() {
                    "latest evidence: " (name(&latest.evidence)) " · "
                }
                code { (name(&hypothesis.id)) }
            }
        }
        (meter(hypothesis.confidence, "likely"))
    }
}
