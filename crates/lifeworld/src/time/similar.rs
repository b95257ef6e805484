//! What is like something, and what someone might take up.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::Order as _;
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::view::{self, View};
use lifeworld_signals::vectors::Likeness;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::activities::ActivitiesView;
use super::profiles::ProfilesView;
use super::profiles::{Index, Item};
use super::routines::RoutinesView;
use super::rows;
use crate::{Error, Result, World};

const DEFAULT_LIMIT: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SimilarKind {
    Day,
    Project,
    Person,
    Hobby,
    Routine,
}

impl SimilarKind {
    pub fn as_str(self) -> &'static str {
        ["day", "project", "person", "hobby", "routine"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SimilarQuery {
    pub kind: SimilarKind,
    /// A date or `today`, an entity's name, or a routine as `subject/activity` or by its activity.
    pub id: String,
    /// For days and routines: only this person's.
    pub subject: Option<String>,
    /// How many to list; 5 by default.
    pub limit: Option<usize>,
}

setters!(SimilarQuery { ; some subject: String, limit: usize });

impl SimilarQuery {
    pub fn new(kind: SimilarKind, id: impl Into<String>) -> Self {
        Self { kind, id: id.into(), subject: None, limit: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Similar {
    pub id: String,
    /// From 0 to 1.
    pub score: f64,
    /// What the two have in common, weightiest first.
    pub shared: Vec<String>,
    /// The entities and events that its profile was made from.
    pub entities: Vec<String>,
    /// How a project stands, if that is known.
    pub status: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SuggestQuery {
    pub person: String,
    /// How many to list; 5 by default.
    pub limit: Option<usize>,
}

setters!(SuggestQuery { ; some limit: usize });

impl SuggestQuery {
    pub fn new(person: impl Into<String>) -> Self {
        Self { person: person.into(), limit: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Suggestion {
    /// A hobby's name, or the id of someone else's routine.
    pub id: String,
    /// `hobby` or `routine`.
    pub kind: SimilarKind,
    pub score: f64,
    /// The person's own hobby or routine that it is like, or the similar person whose it is.
    pub because_of: String,
    pub shared: Vec<String>,
}

impl World {
    /// The most alike first. What shares nothing is not listed.
    pub fn similar(&self, query: &SimilarQuery) -> Result<Vec<Similar>> {
        let view = self.view()?;
        let subject = view.subject(query.subject.as_deref())?;
        let kind = query.kind.as_str();
        let (index, id) = match query.kind {
            SimilarKind::Day => {
                let day = view.setup.time("id", Some(&*query.id).filter(|&id| id != "today"))?;
                (view.day_index(subject.as_ref())?, view.date(day.unwrap_or(view.now)))
            }
            SimilarKind::Routine => {
                let mut index = view.routine_index()?;
                let id = routine_id(&index, &view::name("id", &query.id)?, subject.as_deref())?;
                let is_theirs =
                    |item: &Item| subject.as_ref().is_none_or(|it| item.entities.contains(&**it));
                index.retain(|other, item| *other == id || is_theirs(item));
                (index, id)
            }
            _ => entity_index(&view, kind, &query.id)?,
        };
        let asked = find(&index, kind, &id)?;
        // Without a kind of its own, it is compared with others that have none, too.
        let is_peer = |item: &Item| {
            item.kinds.contains(kind) || (asked.kinds.is_empty() && item.kinds.is_empty())
        };
        let peers = index.iter().filter(|(other, item)| **other != id && is_peer(item));
        let ranked = asked.vector.rank(peers.map(|pair| (pair, &pair.1.vector)));
        let similar = |((id, item), Likeness { score, shared }): ((&String, &Item), _)| Similar {
            id: id.clone(),
            score,
            shared,
            entities: item.entities.iter().cloned().collect(),
            status: item.status.clone(),
        };
        Ok(ranked.into_iter().take(query.limit.unwrap_or(DEFAULT_LIMIT)).map(similar).collect())
    }

    /// Hobbies and routines that a person does not have, and that are like their own or belong to
    /// people like them.
    pub fn suggest(&self, query: &SuggestQuery) -> Result<Vec<Suggestion>> {
        let view = self.view()?;
        let (entities, person) = entity_index(&view, "person", &query.person)?;
        find(&entities, "person", &person)?;
        let (routines, patterns) = (view.routines()?, view.routine_index()?);

        // Each hobby and routine with its name and, where it has one, its holder.
        let held =
            rows::tuples::<(String, String)>(&view.evaluate(view.now, &["hobby_of"])?, "hobby_of")?;
        let hobbies =
            entities.iter().filter(|it| it.1.kinds.contains("hobby")).map(|it| (None, it.0));
        let hobbies = hobbies.chain(held.iter().map(|(holder, hobby)| (Some(holder), hobby)));
        let hobbies = hobbies.map(|(holder, id)| (SimilarKind::Hobby, id, id, holder));
        let kept = routines
            .iter()
            .map(|it| (SimilarKind::Routine, &it.routine_id, &it.activity, Some(&it.subject)));
        let (own, others): (Vec<_>, Vec<_>) =
            hobbies.chain(kept).partition(|it| it.3 == Some(&person));
        let known: BTreeSet<_> = own.iter().map(|it| it.2.to_lowercase()).collect();

        let mut best: BTreeMap<String, Suggestion> = BTreeMap::new();
        for (kind, id, name, holder) in
            others.into_iter().filter(|it| !known.contains(&it.2.to_lowercase()))
        {
            let index = if kind == SimilarKind::Hobby { &entities } else { &patterns };
            let by_likeness = own
                .iter()
                .filter(|it| it.0 == kind)
                .map(|it| (it.1, index.get(it.1), index.get(id)));
            let by_holder =
                holder.map(|holder| (holder, entities.get(&person), entities.get(holder)));
            for (reason, ours, theirs) in by_likeness.chain(by_holder) {
                let Some((ours, theirs)) = ours.zip(theirs) else { continue };
                let Likeness { score, shared } = ours.vector.compare(&theirs.vector);
                if score > best.get(&name.to_lowercase()).map_or(0.0, |it| it.score) {
                    let (id, because_of) = (id.clone(), reason.clone());
                    best.insert(
                        name.to_lowercase(),
                        Suggestion { id, kind, score, because_of, shared },
                    );
                }
            }
        }
        let mut all: Vec<_> = best.into_values().collect();
        all.order_by(|a, b| b.score.total_cmp(&a.score));
        all.truncate(query.limit.unwrap_or(DEFAULT_LIMIT));
        Ok(all)
    }
}

/// An index that holds the entity if anything is known of it, and the name that stands for it.
fn entity_index(view: &View, kind: &str, text: &str) -> Result<(Index, String)> {
    let name = view::name(kind, text)?;
    let id = view.merges()?.remove(&name).unwrap_or(name).to_string();
    let index = view.entity_index(false)?;
    Ok((if index.contains_key(&id) { index } else { view.entity_index(true)? }, id))
}

fn find<'a>(index: &'a Index, kind: &str, id: &str) -> Result<&'a Item> {
    index.get(id).ok_or_else(|| {
        let names = index.keys().map(String::as_str).filter(|_| kind != "day");
        Error::not_found(format!(
            "nothing is known of the {kind} {}{}",
            quoted(id),
            did_you_mean(id, names)
        ))
    })
}

/// An activity alone names a routine if only one person has it.
fn routine_id(index: &Index, text: &str, subject: Option<&str>) -> Result<String> {
    let ending = format!("{}/{text}", subject.unwrap_or("")).to_lowercase();
    let named: Vec<_> = index.keys().filter(|id| id.to_lowercase().ends_with(&ending)).collect();
    match named[..] {
        _ if index.contains_key(text) => Ok(text.to_owned()),
        [] => Ok(text.to_owned()),
        [only] => Ok(only.clone()),
        [first, ..] => {
            let cause =
                format!("several people have this routine; name one, such as {}", quoted(first));
            Err(Error::field("id", text, cause))
        }
    }
}
