//! Ranked search over all that a role may see.
//!
//! `question` reads the query, `search` gathers items from the `index`, `rank` scores them, and
//! `results` asks the stored beliefs how each statement stands.

mod dates;
mod english;
mod entries;
mod index;
mod item;
mod meaning;
mod question;
mod rank;
mod results;
mod search;
mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use easy_ext::ext;
use lifeworld_core::{EntryKind, Name, RecordedClaim, RelativeDate, Status, Time};
use lifeworld_kernel::Request;
use lifeworld_kernel::topic::{Kind, Topic};
use lifeworld_kernel::view::{self, View};
use lifeworld_storage::Shelf;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::dates::Dates;
pub(crate) use self::entries::{Speaker, Words};
pub(crate) use self::item::Item;
use self::question::{Question, all_of, any_of};
use self::rank::Ranking;
pub(crate) use self::results::{
    COMMITMENT_DETAILS, Hit, commitment_behind, spans, stated, statement,
};
use self::search::Search;
pub(crate) use self::search::{ALL_TIME, Admits};
pub(crate) use self::terms::terms;
use self::terms::{name_terms, predicate_term};
use crate::beliefs::FactsView;
use crate::{Error, Result, World};
pub(crate) use lifeworld_kernel::names::THE_USER;

const USUAL_LIMIT: usize = 10;
const MOST_RESULTS: usize = 200;

pub(crate) const TOPIC: Topic = Topic {
    kinds: &[Kind::writers(Words::KIND)],
    after_write: Some(index::follow_write),
    ..Topic::EMPTY
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recall {
    /// A question, or a few words.
    pub query: String,
    /// How many results; 10 by default, and 200 at most.
    pub limit: Option<usize>,
    /// How many of the best to skip.
    pub offset: Option<usize>,
    /// Only what happened or held from then on: a date, or words such as "last week".
    pub from: Option<String>,
    /// Only what happened or held before then.
    pub to: Option<String>,
    /// Who "I" and "my" mean.
    pub user_id: Option<String>,
}

setters!(Recall { ; some limit: usize, offset: usize, from: String, to: String, user_id: String });

impl Recall {
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    /// How many results it can give.
    pub fn page_size(&self) -> usize {
        self.limit.unwrap_or(USUAL_LIMIT).min(MOST_RESULTS)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RecalledKind {
    Fact,
    Note,
    Commitment,
    Event,
    /// Words that were remembered, or a user's turn that was kept.
    Turn,
    Routine,
    Entity,
}

impl RecalledKind {
    pub fn as_str(self) -> &'static str {
        ["fact", "note", "commitment", "event", "turn", "routine", "entity"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Recalled {
    pub kind: RecalledKind,
    /// The id of the fact, event, words, routine or entity.
    pub id: String,
    /// Whole.
    pub text: String,
    /// When it happened or began, in the world's zone, as precisely as it is known.
    pub time: Option<String>,
    /// When it ended or will end. For an open commitment, when it is due.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
    /// A rival statement is believed as well.
    pub disputed: bool,
    pub ended: bool,
    /// How a fact, a note or a commitment stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// Who spoke or took part.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub people: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The words or the event that a fact came from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
    /// Why it was found.
    pub reason: String,
    /// Only for comparing the results of one query.
    pub score: f64,
}

impl World {
    /// The facts, notes, events, turns, routines, commitments and entities that bear on a query,
    /// the best first. With a [text model](Self::set_text_model), meaning counts as well as words.
    ///
    /// A world's first search builds its index, and stores it if the world can be written.
    pub fn recall(&self, request: &Recall) -> Result<Vec<Recalled>> {
        if request.query.trim().is_empty() && request.from.is_none() && request.to.is_none() {
            return Err(Error::input("the query is empty; give some words, or a range of time"));
        }
        let view = self.searchable_view(Request::default())?;
        let user = request.user_id.as_deref().map(|it| view::name("user_id", it)).transpose()?;
        let merges = view.merges()?;
        let user = user.map(|it| view.name_meant(&merges, &it)).transpose()?;
        let during = match (request.from.as_deref(), request.to.as_deref()) {
            (None, None) => ALL_TIME,
            (from, to) => {
                let (start, end) = view.window(None, from, to)?;
                // "From Monday to today" includes today.
                let last = to.and_then(|it| RelativeDate::parse(it, &view.setup.zone, view.now));
                start..last.map_or(end, |it| it.period.end)
            }
        };
        let skipped = request.offset.unwrap_or(0);
        let limit = skipped.saturating_add(request.page_size());
        let hits = view.recall(&request.query, user.as_ref(), during, limit, &|_| Ok(true))?;
        Ok(hits.into_iter().skip(skipped).map(|it| it.result).collect())
    }

    /// A view that [`RecallView`] can be used on.
    pub(crate) fn searchable_view(&self, request: Request) -> Result<View<'_>> {
        meaning::store_vectors(&self.session)?;
        index::searchable(&self.session, request)
    }
}

#[ext(RecallView)]
pub(crate) impl View<'_> {
    fn recall(
        &self,
        query: &str,
        user: Option<&Name>,
        during: Range<Time>,
        limit: usize,
        admits: Admits,
    ) -> Result<Vec<Hit>> {
        let (question, mut search) =
            (Question::read(self, query, user)?, Search::new(self, during, admits));
        search.make_room_for(limit);
        let likeness = meaning::likeness(&mut search, query)?;
        results::best(&mut Ranking::new(&mut search, &question, likeness)?, &question, limit)
    }

    /// What the user who is known only as "I" has said that they are called.
    fn own_names(&self) -> Result<Vec<Name>> {
        let mut names = Vec::new();
        for predicate in ["name", "nickname"].map(Name::trusted) {
            self.for_each_fact(Some(&Name::trusted(THE_USER)), Some(&predicate), |fact| {
                names.extend(
                    (fact.status(self.now) == Status::Current && !fact.negated)
                        .then_some(fact.object),
                );
                Ok(())
            })?;
        }
        Ok(names)
    }

    /// The newest `most` claims that have the words of one of `names`, if any are given, and that
    /// are under one of `predicates`, if any are given.
    fn latest_claims(
        &self,
        names: &[Name],
        predicates: &[&Name],
        most: usize,
        admits: Admits,
    ) -> Result<Vec<RecordedClaim>> {
        let names =
            Vec::from_iter(names.iter().map(|it| name_terms(it)).filter(|it| !it.is_empty()));
        let predicates = Vec::from_iter(predicates.iter().map(|it| vec![predicate_term(it)]));
        let parts = [names, predicates].into_iter().filter(|it| !it.is_empty());
        let parts = Vec::from_iter(parts.map(|forms| any_of(forms.iter().map(|it| all_of(it)))));
        let expression = Some(parts.join(" AND ")).filter(|it| !it.is_empty());
        let mut search = Search::new(self, ALL_TIME, admits);
        let ids = search.look_up(expression.as_deref(), Shelf::Statements.ids(ALL_TIME), most)?;
        let claims = ids.into_iter().filter_map(|id| match &search.get(id)?.item {
            Item::Claim(stored) => Some(stored.clone()),
            _ => None,
        });
        Ok(claims.collect())
    }
}
