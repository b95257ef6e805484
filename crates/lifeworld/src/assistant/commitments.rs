//! Commitments and decisions. They are ordinary claims, so they are explained, masked and erased as any are.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{
    Claim, ClaimId, FOLLOWS_EVENT, Name, Order as _, RecordedClaim, RelativeDate, Standing,
    spelling,
};
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_storage::ClaimFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AssistantView;
use super::{loops, optional_name};
use crate::entities::NamesakesView;
use crate::recall::{COMMITMENT_DETAILS, THE_USER};
use crate::{Error, Ingested, NewClaim, OpenLoop, Result, World};

/// By [`CommitmentKind`].
const PREDICATES: [&str; 3] = ["committed_to", "follows_up", "decided"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CommitmentKind {
    /// A promise to do something.
    #[default]
    Commitment,
    /// Something to come back to.
    FollowUp,
    /// A choice that was made. It is remembered, and leaves nothing open.
    Decision,
}

impl CommitmentKind {
    fn predicate(self) -> &'static str {
        PREDICATES[self as usize]
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct NewCommitment {
    /// Who takes it on: a user, or the agent by its own name.
    pub owner: String,
    /// The same words again from the same owner mean the same one.
    pub description: String,
    #[serde(default)]
    pub kind: CommitmentKind,
    /// A date, a time, or words such as "next Friday".
    pub due: Option<String>,
    /// To whom it was promised.
    pub to: Option<String>,
    /// The id of the event in which it was made.
    pub event: Option<String>,
    /// Hides it from roles that have no consent for `life_area`.
    #[serde(default)]
    pub sensitive: bool,
    pub life_area: Option<String>,
}

setters!(NewCommitment {
    kind: CommitmentKind, sensitive: bool;
    some due: String, to: String, event: String, life_area: String
});

impl NewCommitment {
    pub fn new(owner: impl Into<String>, description: impl Into<String>) -> Self {
        Self { owner: owner.into(), description: description.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CloseCommitment {
    /// Its description, or its id among the open loops.
    pub id: String,
    /// It was given up, and not done.
    #[serde(default)]
    pub cancelled: bool,
}

setters!(CloseCommitment { cancelled: bool });

impl CloseCommitment {
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }
}

impl World {
    /// Records a commitment, a follow-up or a decision as facts. One that was closed is opened again.
    pub fn add_commitment(&self, request: &NewCommitment) -> Result<Ingested> {
        let as_kept =
            |name: Name| if is_first_person(&name) { Name::trusted(THE_USER) } else { name };
        let owner = as_kept(view::name("owner", &request.owner)?);
        let what = view::name("description", &request.description)?;
        let (to, area) = (
            optional_name("to", &request.to)?.map(as_kept),
            optional_name("life_area", &request.life_area)?,
        );
        self.write(|writer| {
            let view = writer.view()?;
            view.optional_time("due", &request.due)?;
            to.iter().chain([&owner]).try_for_each(|it| view.refuse_ambiguous_name(it))?;
            let due = request.due.as_deref().map(|it| deadline(it, &view));
            let results = view.conclude(&["_closed", "_taken_on"])?;
            let taken = read(&results, "_taken_on", |row| (row.name(1), row.name(2)))?;
            let what = own_words(&what, &view.user(&owner)?, request.sensitive, &taken)?;
            let mut claims = vec![NewClaim::new(&*owner, request.kind.predicate(), &*what)];
            if read(&results, "_closed", |row| row.name(0))?.iter().any(|it| is_same(it, &what)) {
                claims.push(NewClaim::new(&*what, "status", "open"));
            }
            let details = [
                ("due_on", due.as_deref()),
                ("promised_to", to.as_deref()),
                ("affects_life_area", area.as_deref()),
            ];
            for (predicate, object) in details {
                claims.extend(object.map(|object| NewClaim::new(&*what, predicate, object)));
            }
            let mut flags = Vec::new();
            if request.sensitive {
                flags.push(Name::trusted("is_sensitive_domain"));
                flags.extend(area.iter().map(|area| Name::trusted(format!("life_area:{area}"))));
            }
            claims.iter_mut().for_each(|claim| claim.event.clone_from(&request.event));
            writer.restate(&view, &claims, flags)
        })
    }

    /// Ends an open commitment or follow-up, and records how it ended.
    pub fn close_commitment(&self, request: &CloseCommitment) -> Result<Ingested> {
        let id = view::name("id", &request.id)?;
        self.write(|writer| {
            let view = writer.view()?;
            let results = view.conclude(&["open_commitment", "_still_open"])?;
            let open = loops::listed(&results, "open_commitment", None)?;
            let meant = meant(&id, &open)?;
            let rows = read(&results, "_still_open", |row| {
                let (who, words) = (row.text(2), row.text(3));
                let is_it =
                    |it: &&OpenLoop| it.owner.as_ref() == Some(&who) && it.description == words;
                let is_meant = meant.iter().any(is_it);
                (row.name(1), row.text(0), who, is_meant)
            })?;
            let (mut denials, mut shared) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
            for (what, kind, who, is_meant) in rows {
                let kind = match kind.as_str() {
                    "follow_up" => CommitmentKind::FollowUp,
                    _ => CommitmentKind::Commitment,
                };
                if is_meant {
                    let denial = NewClaim::new(who, kind.predicate(), &*what).negated(true);
                    denials.entry(what).or_default().push(denial);
                } else {
                    shared.insert(what);
                }
            }
            let mut reply = Ingested::default();
            for (what, mut claims) in denials {
                // A file can give several people one task, which is not done until all have closed it.
                if !shared.contains(&what) {
                    claims.extend(ending(&view, &what, request.cancelled)?);
                }
                let written = writer.restate(&view, &claims, Vec::new())?;
                reply.added += written.added;
                reply.duplicates += written.duplicates;
            }
            Ok(reply)
        })
    }
}

/// The status, and denials of the details, which would come back if it were taken on again.
fn ending(view: &View, what: &Name, is_cancelled: bool) -> Result<Vec<NewClaim>> {
    let mut claims = Vec::new();
    for predicate in ["due_on", "promised_to"] {
        view.for_each_fact(Some(what), Some(&Name::trusted(predicate)), |fact| {
            if fact.standing == Standing::Believed && !fact.negated && fact.covers(view.now) {
                claims.push(NewClaim::new(&**what, predicate, &*fact.object).negated(true));
            }
            Ok(())
        })?;
    }
    claims.push(NewClaim::new(&**what, "status", if is_cancelled { "cancelled" } else { "done" }));
    Ok(claims)
}

/// The description is the subject of the due date and the status, so whoever takes on the same words
/// as another gets their name added to them. A hidden one always does, so that a role neither
/// changes it by using the same words nor learns of it. `taken` has each description with its owner.
fn own_words(what: &Name, owner: &Name, is_hidden: bool, taken: &[(Name, Name)]) -> Result<Name> {
    let own = view::name("description", &format!("{what} ({owner})"))?;
    let has = |words: &Name| taken.iter().any(|it| is_same(&it.0, words) && it.1 == *owner);
    let is_apart = !has(what) && (is_hidden || taken.iter().any(|it| is_same(&it.0, what)));
    Ok(if has(&own) || is_apart { own } else { what.clone() })
}

/// Facts take two spellings of the same words for one subject.
fn is_same(a: &str, b: &str) -> bool {
    a == b || spelling::form(a).is_some_and(|form| Some(form) == spelling::form(b))
}

/// `text` in ISO form, if it is relative. What is due in some week is due on its last day.
fn deadline(text: &str, view: &View) -> String {
    let zone = &view.setup.zone;
    match RelativeDate::parse(text, zone, view.now) {
        Some(date) if date.iso.len() == "2026-06-01".len() => {
            zone.wall(date.period.end.plus(-1)).date().to_string()
        }
        _ => view.absolute(text),
    }
}

/// At least one, and all of one owner.
fn meant<'o>(id: &str, open: &'o [OpenLoop]) -> Result<Vec<&'o OpenLoop>> {
    let fits = |it: &&OpenLoop| {
        let signed = format!("{} ({})", it.description, it.owner.as_deref().unwrap_or(""));
        is_same(&it.description, id) || is_same(&signed, id)
    };
    let meant = Vec::from_iter(open.iter().filter(fits));
    match meant.first() {
        None => {
            let hint = did_you_mean(id, open.iter().map(|it| it.id.as_str()));
            Err(Error::not_found(format!("no open commitment is {}{hint}", quoted(id))))
        }
        Some(first) if meant.iter().any(|it| it.owner != first.owner) => {
            let ids =
                Vec::from_iter(meant.iter().map(|it| quoted(&it.id).to_string())).join(" or ");
            Err(Error::input(format!("several people have taken that on; close {ids}")))
        }
        Some(_) => Ok(meant),
    }
}

#[ext(CommitmentsView)]
pub(crate) impl View<'_> {
    /// The details that were written with the commitments among `gone`, and for nobody else's.
    /// They do not name whose they are, but each repeats the description.
    fn commitment_details(
        &self,
        gone: &BTreeMap<ClaimId, RecordedClaim>,
    ) -> Result<Vec<RecordedClaim>> {
        let is_under = |predicates: &[&str], it: &RecordedClaim| {
            predicates.contains(&it.claim.predicate.as_str())
                && it.claim.source == it.recorded.role.as_deref().unwrap_or("owner")
        };
        let taken = gone.values().filter(|it| is_under(&PREDICATES, it));
        let mut writes =
            BTreeSet::from_iter(taken.map(|it| (it.claim.object.clone(), it.recorded.write)));
        let mut details = Vec::new();
        if writes.is_empty() {
            return Ok(details);
        }
        self.for_each_claim(ClaimFilter::All, |it| {
            if is_under(&PREDICATES, &it) && !gone.contains_key(&it.id) {
                writes.remove(&(it.claim.object, it.recorded.write));
            } else if is_under(&COMMITMENT_DETAILS, &it) {
                details.push(it);
            }
            Ok(())
        })?;
        details.retain(|it| writes.contains(&(it.claim.subject.clone(), it.recorded.write)));
        Ok(details)
    }
}

#[ext]
impl Writer<'_> {
    /// Adds claims about one commitment as the latest word on it, even within one instant.
    fn restate(
        &mut self,
        view: &View,
        written: &[NewClaim],
        mut flags: Vec<Name>,
    ) -> Result<Ingested> {
        let (merges, mut claims) = (view.merges()?, Vec::<Claim>::new());
        for claim in written {
            claims.extend(claim.clone().source(self.session.role()).resolve(view)?);
        }
        for claim in &mut claims {
            let is_single = matches!(claim.predicate.as_str(), "status" | "due_on");
            // It is news to whoever spoke before, and not one more opinion.
            claim.start_assumed = false;
            for stored in view.claims_about(&merges, &claim.subject, Some(&claim.predicate))? {
                let old = &stored.claim;
                let is_same = old.object == claim.object;
                let is_rival = if is_same {
                    old.negated != claim.negated
                } else {
                    is_single && !old.negated && !claim.negated
                };
                // Nothing can end a claim at its own start, and this one never held.
                if is_rival && old.valid_from == claim.valid_from && !old.confirmed {
                    self.retract(&stored, Some("restated at once"))?;
                }
                if is_single || is_same {
                    claim.observed_at = claim.observed_at.max(old.observed_at.plus(1));
                    // They give away what the earlier ones say, so they are as guarded.
                    flags.extend(old.flags.iter().filter(|flag| **flag != FOLLOWS_EVENT).cloned());
                }
            }
        }
        flags.order();
        flags.dedup();
        claims.iter_mut().for_each(|claim| claim.flags.clone_from(&flags));
        let added = self.add_claims(&claims)?;
        Ok(Ingested { added, duplicates: claims.len() - added, ..Ingested::default() })
    }
}
