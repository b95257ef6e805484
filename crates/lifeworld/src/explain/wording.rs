//! An explanation in a sentence or two.

use std::collections::BTreeSet;

use lifeworld_core::{Order as _, Status, Time, Zone};

use super::{FactExplanation, Rival};
use crate::Statement;

/// A sentence names this many sources or rivals, and counts the rest.
const NAMED: usize = 3;

pub(super) fn summary(explanation: &FactExplanation, zone: &Zone) -> String {
    let FactExplanation { fact, claims, events, rivals, .. } = explanation;
    let statement =
        Statement::new(&fact.subject, &fact.predicate, &fact.object).negated(fact.negated);
    let day = |time: Time| zone.describe(time);
    let span = match (fact.valid_from, fact.valid_to) {
        (Some(from), Some(to)) => format!(" from {} to {}", day(from), day(to)),
        (Some(from), None) => format!(" from {} on", day(from)),
        (None, Some(to)) => format!(" until {}", day(to)),
        (None, None) => String::new(),
    };
    let percent = |confidence: f64| format!("{}% sure", (confidence * 100.0).round());
    // A loser's own confidence is what its rivals have left of this.
    let claimed = claims.iter().map(|it| it.confidence).reduce(f64::max);
    let (sure, claimed) = (percent(fact.confidence), percent(claimed.unwrap_or(fact.confidence)));
    let standing = match fact.status {
        Status::Past => format!("held{span}, {sure}"),
        Status::Upcoming => format!("is expected{span}, {sure}"),
        Status::Superseded => format!("is not believed: it was claimed{span}, {claimed}"),
        Status::Hypothesis => format!("is doubted: it was claimed{span}, {claimed}"),
        Status::Retracted => format!("was retracted: it had been claimed{span}"),
        _ => format!("is believed{span}, {sure}"),
    };

    let sources =
        BTreeSet::from_iter(claims.iter().map(|it| it.role.as_ref().unwrap_or(&it.source).clone()));
    let mut text =
        format!("\"{statement}\" {standing}, on the word of {}", list(Vec::from_iter(sources)));
    if claims.iter().any(|claim| claim.confirmed) {
        text += ", and the user confirmed it";
    }
    if let Some(event) = events.iter().find(|event| !event.summary_text.is_empty()) {
        text += &format!(
            " (the event {} of {})",
            lifeworld_formats::quoted(&event.summary_text),
            day(event.timestamp)
        );
    }
    text += ".";
    if let Some(reason) = claims.iter().find_map(|claim| claim.retraction_reason.as_ref()) {
        text += &format!(" The reason given was {}.", lifeworld_formats::quoted(reason));
    }

    let mut meetings = Vec::from_iter(rivals.iter().map(|it| (&it.result, &it.rule)));
    meetings.order();
    meetings.dedup();
    for (result, rule) in meetings {
        text += &meeting(
            &Vec::from_iter(rivals.iter().filter(|it| (&it.result, &it.rule) == (result, rule))),
            &statement,
        );
    }
    text
}

/// `rivals` all met the fact in the same way.
fn meeting(rivals: &[&Rival], own: &Statement) -> String {
    let Some(Rival { result, rule, .. }) = rivals.first() else { return String::new() };
    let name = |Rival { statement, .. }: &&Rival| match statement {
        _ if statement.subject != own.subject => format!("\"{statement}\""),
        _ if statement.negated && !own.negated && statement.object == own.object => {
            "its denial".to_owned()
        }
        _ if statement.predicate == own.predicate && statement.negated == own.negated => {
            format!("\"{}\"", statement.object)
        }
        _ => format!("\"{statement}\""),
    };
    let names = list(rivals.iter().map(name).collect());
    let reason = match rule.as_str() {
        "ending" => "what starts later ends what came before",
        "settling" => "the user's word overrules earlier claims",
        "doubt" => "a much less sure or less trusted statement gives way",
        "recency" => "a source's latest word stands, or the surer of two as recent",
        "vote" => "a side that clearly outweighs the other wins",
        "news" => "in a close call, a stated start is news to those who spoke before it",
        "date" => "in a close call, a word with a date is taken over one with none",
        _ => {
            return format!(
                " It is contested by {names}: no rule decides between them, so the user must."
            );
        }
    };
    let verb = match (result.as_str(), rule.as_str()) {
        ("beat", "ending") => "replaced",
        ("beat", _) => "beat",
        (_, "ending") => "was replaced by",
        _ => "lost to",
    };
    format!(" It {verb} {names} by the {rule} rule: {reason}.")
}

fn list(mut items: Vec<String>) -> String {
    if items.len() > NAMED + 1 {
        let rest = items.split_off(NAMED).len();
        items.push(format!("{rest} others"));
    }
    match items.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => "a rule".to_owned(),
    }
}
