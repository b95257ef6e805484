//! Users' text made safe to show, and numbers, times and statements as people say them.

use lifeworld::Fact;
use lifeworld_core::{Time, Zone};
use lifeworld_signals::routine::days::local;
use lifeworld_signals::wording::possessive;
use maud::{Markup, Render, html};

/// In characters. A name may be 64 KiB long, and be shown many times.
const LONGEST_NAME: usize = 160;
const LONGEST_SENTENCE: usize = 900;

/// What a user wrote: escaped, cut to length, and unable to reorder the text around it.
pub struct Text<'a>(&'a str, usize);

pub fn name(text: &str) -> Text<'_> {
    Text(text, LONGEST_NAME)
}

pub fn sentence(text: &str) -> Text<'_> {
    Text(text, LONGEST_SENTENCE)
}

impl Render for Text<'_> {
    fn render_to(&self, page: &mut String) {
        let mut letters = self.0.chars().map(|letter| match letter {
            '\t' | '\n' | '\r' => ' ',
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
            _ if letter.is_control() => char::REPLACEMENT_CHARACTER,
            _ => letter,
        });
        let mut shown: String = letters.by_ref().take(self.1).collect();
        shown.extend(letters.next().map(|_| '…'));
        shown.render_to(page);
    }
}

/// An identifier such as `lives_in`, as words.
pub fn spaced(identifier: &str) -> Markup {
    name(&identifier.replace('_', " ")).render()
}

/// `Ada’s`, or `my`.
pub fn whose(subject: &str) -> Markup {
    match possessive(subject).strip_suffix("'s") {
        Some(subject) => html! { bdi { (name(subject)) } "’s" },
        None => html! { (possessive(subject)) },
    }
}

pub fn statement(fact: &Fact) -> Markup {
    html! { bdi { (name(&fact.subject)) } " " (claim(fact)) }
}

/// A statement without its subject.
pub fn claim(fact: &Fact) -> Markup {
    html! {
        span.quiet { @if fact.negated { "not: " } (spaced(&fact.predicate)) } " "
        bdi { (name(&fact.object)) }
    }
}

pub fn number(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", number(thousands), count % 1000),
    }
}

/// "1 fact", "2 facts". Only for nouns that take an "s".
pub fn count(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// Only certainty is 100%.
pub fn percent(share: f64) -> String {
    let share = if share < 1.0 { share.min(0.99) } else { share };
    format!("{:.0}%", share * 100.0)
}

pub fn date(time: Time, zone: &Zone) -> String {
    zone.wall(time).strftime("%-d %b %Y").to_string()
}

pub fn ago(time: Time, now: Time, zone: &Zone) -> String {
    match local(now, zone).0 - local(time, zone).0 {
        ..0 => format!("on {}", date(time, zone)),
        0 => "today".to_owned(),
        1 => "yesterday".to_owned(),
        days @ ..14 => format!("{days} days ago"),
        days @ ..61 => format!("{} weeks ago", days / 7),
        days @ ..731 => format!("{} months ago", days * 12 / 365),
        days => format!("{} years ago", days / 365),
    }
}

/// Says how many of `total` lie beyond those shown, and which command lists them.
pub fn left_out(total: usize, shown: usize, command: &str) -> Markup {
    html! {
        @if total > shown {
            p.more { "And " (number(total - shown)) " more: " code { "lifeworld " (command) } }
        }
    }
}

pub fn meter(share: f64, meaning: &str) -> Markup {
    html! {
        span.meter {
            span.gauge { span style={ "width:" (percent(share.clamp(0.0, 1.0))) } {} }
            (percent(share)) " " (meaning)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_escaped_and_cut_between_characters() {
        assert_eq!(name("<a href=\"x\">\u{202e}\n").render().0, "&lt;a href=&quot;x&quot;&gt;� ");
        assert_eq!(Text("ééé", 3).render().0, "ééé");
        assert_eq!(Text("éééé", 3).render().0, "ééé…");
    }

    #[test]
    fn ages_go_by_the_local_calendar() {
        let zone = Zone::named("Europe/Oslo").unwrap();
        let at = |text| zone.parse_time(text).unwrap();
        let age = |text| ago(at(text), at("2026-03-10T00:30"), &zone);
        let ages = ["2026-03-09T23:30", "2026-02-20", "2025-10", "2020", "2026-03-11"].map(age);
        let expected =
            ["yesterday", "2 weeks ago", "5 months ago", "6 years ago", "on 11 Mar 2026"];
        assert_eq!(ages, expected);
    }
}
