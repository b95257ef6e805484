//! Consistency checks: conflicts, sharp shifts of confidence, and what else rules find wrong.

use std::collections::BTreeMap;

use lifeworld_core::{BeliefChange, Order as _, Shift, Time};
use lifeworld_kernel::changes::ChangeScope;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::ConflictsView;
use crate::{Conflict, Result, Statement, World};

/// A write that shifted a confidence is reported for this long.
const RECENT: i64 = 30 * Time::DAY;

/// What it leaves out does not narrow the check.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckScope {
    /// Only this subject, by any of its names.
    pub subject: Option<String>,
    pub predicate: Option<String>,
    /// Only the predicates and members of this life area.
    pub life_area: Option<String>,
}

setters!(CheckScope { ; some subject: String, predicate: String, life_area: String });

/// Something that is probably wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Inconsistency {
    /// `conflict`, `confidence_shift`, `ambiguous_name`, `cycle`, or a kind of the user's own.
    pub kind: String,
    pub subject: String,
    pub predicate: Option<String>,
    pub detail: String,
    /// How to resolve it.
    pub suggestion: String,
    /// The ids of the facts in conflict.
    pub facts: Vec<String>,
    /// The id of the hypothesis whose decision would settle it.
    pub hypothesis: Option<String>,
}

impl World {
    /// Conflicts first, then the rest by kind.
    pub fn check_consistency(&self, scope: &CheckScope) -> Result<Vec<Inconsistency>> {
        let view = self.view()?;
        let keys = Keys::new(&view)?;
        let subject = scope
            .subject
            .as_deref()
            .map(|text| view::name("subject", text))
            .transpose()?
            .map(|it| keys.name(&it));
        let predicate = scope.predicate.as_deref().map(view::predicate).transpose()?;

        let since = Some(view.now.plus(-RECENT));
        let recent = ChangeScope { subject: subject.as_ref(), since, ..ChangeScope::default() };
        // A relation shifts on both its sides, and a list of all has it once.
        let is_image = |it: &BeliefChange| {
            let Shift::Confidence((object, _), ..) = &it.shift else { return false };
            let is_whole = subject.is_none() && predicate.is_none();
            is_whole && keys.ontology.inverse(&it.predicate).is_some() && it.subject > *object
        };
        let is_listed =
            |it: &BeliefChange| view.now < it.valid_to && shift(it).is_some() && !is_image(it);
        let recent = keys.changes(recent, usize::MAX, &is_listed)?;
        let relations = [
            "finding",
            "life_area_links",
            "life_area",
            "hypothesis_conflict",
            "clarification_goal",
        ];
        let results = view.conclude_with(view.now, &relations, |run| {
            Ok(run.insert("confidence_change", recent.iter().filter_map(shift))?)
        })?;
        let goals = BTreeMap::from_iter(read(&results, "clarification_goal", |row| {
            (row.text(0), row.text(1))
        })?);
        let asked = read(&results, "hypothesis_conflict", |row| (row.text(1), row.text(0)))?;
        let asked = BTreeMap::from_iter(
            asked
                .into_iter()
                .filter_map(|(conflict, id)| Some((conflict, goals.get_key_value(&id)?))),
        );

        let area = scope.life_area.as_ref().map(|area| area.trim().to_lowercase());
        let mut links = read(&results, "life_area_links", |row| {
            (row.optional(2) == area).then(|| (row.text(0), row.text(1)))
        })?;
        links.retain(Option::is_some);
        links.order();
        if let Some(area) = area.as_ref().filter(|_| links.is_empty()) {
            let known = read(&results, "life_area", |row| row.text(0))?;
            if !known.contains(area) {
                let hint = lifeworld_formats::did_you_mean(area, known.iter().map(String::as_str));
                return Err(crate::Error::field(
                    "life_area",
                    area,
                    format!("there is no such life area{hint}"),
                ));
            }
        }
        let in_scope = |about: &str, under: &str| {
            let is_linked = |kind: &str, name: &str| {
                links.binary_search(&Some((kind.to_owned(), name.to_owned()))).is_ok()
            };
            subject.as_ref().is_none_or(|it| *it == about)
                && predicate.as_ref().is_none_or(|it| *it == under)
                && (area.is_none() || is_linked("subject", about) || is_linked("predicate", under))
        };

        let mut conflicts = view.conflicts(subject.as_ref(), view.now)?;
        let is_asked = |fact: &crate::Fact| {
            in_scope(&fact.subject, &fact.predicate)
                || keys
                    .ontology
                    .inverse(&fact.predicate)
                    .is_some_and(|it| in_scope(&fact.object, it))
        };
        conflicts.retain(|it| it.facts.iter().any(is_asked));
        let mut found = Vec::from_iter(
            conflicts.into_iter().map(|it| of_conflict(asked.get(&it.id).copied(), it)),
        );
        let others = read(&results, "finding", |row| {
            let (kind, subject, predicate, detail, suggestion) =
                (row.text(0), row.text(1), row.optional(2), row.text(3), row.text(4));
            Inconsistency {
                kind,
                subject,
                predicate,
                detail,
                suggestion,
                facts: Vec::new(),
                hypothesis: None,
            }
        })?;
        found.extend(
            others
                .into_iter()
                .filter(|it| in_scope(&it.subject, it.predicate.as_deref().unwrap_or_default())),
        );
        Ok(found)
    }
}

/// A row of `confidence_change`, if it is a change in how sure an affirmed statement is.
fn shift(change: &BeliefChange) -> Option<[lifeworld_rules::Datum<'_>; 7]> {
    let Shift::Confidence((object, false), before, after) = &change.shift else { return None };
    Some([
        (&change.subject).into(),
        (&change.predicate).into(),
        object.into(),
        change.valid_from.into(),
        (*before).into(),
        (*after).into(),
        change.recorded.at.into(),
    ])
}

/// `hypothesis` is the id and the clarification goal of the one that is pending about it.
fn of_conflict(hypothesis: Option<(&String, &String)>, conflict: Conflict) -> Inconsistency {
    const SHOWN: usize = 5;
    let side = |it: &crate::Fact| {
        Statement::new(&it.subject, &it.predicate, &it.object).negated(it.negated).to_string()
    };
    let mut detail = Vec::from_iter(conflict.facts.iter().take(SHOWN).map(side)).join(", or ");
    if conflict.facts.len() > SHOWN {
        detail += &format!(", or one of {} more", conflict.facts.len() - SHOWN);
    }
    Inconsistency {
        kind: "conflict".to_owned(),
        subject: conflict.subject,
        predicate: conflict.facts.first().map(|fact| fact.predicate.clone()),
        detail,
        suggestion: hypothesis.map_or(conflict.suggestion, |(_, goal)| format!("{goal}.")),
        facts: conflict.facts.into_iter().map(|fact| fact.id).collect(),
        hypothesis: hypothesis.map(|(id, _)| id.clone()),
    }
}
