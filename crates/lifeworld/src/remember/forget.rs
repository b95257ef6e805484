//! Erasing one thing on request. A role may erase its own, and must ask the user for the rest.

use std::collections::BTreeSet;

use lifeworld_core::policy::ConsentValue;
use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{
    Basis, EntityUpdate, EntryKind, Event, Fact, Name, Order as _, RecordedClaim, RecordedEntry,
    Standing,
};
use lifeworld_formats::quoted;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::{self, View};
use lifeworld_storage::{ClaimFilter, EntryFilter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::confirm::standing_consent;
use super::{AskUser, claims_on, corrections, name_the_user, shell_word};
use crate::beliefs::EvidenceKeys;
use crate::erase::Rows;
use crate::recall::{Item, THE_USER, Words};
use crate::{Erase, Error, NewClaim, Result, Statement, World};

/// A question to the user names this many of the things that would go.
const MOST_NAMED: usize = 10;

/// Names either an id, or a subject, a predicate and an object.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Forget {
    /// An id that `recall` or `remember` gave.
    pub id: Option<String>,
    pub subject: Option<String>,
    pub predicate: Option<String>,
    pub object: Option<String>,
    /// Who "I" and "me" mean.
    pub user_id: Option<String>,
}

setters!(Forget { ; some user_id: String });

impl Forget {
    pub fn id(id: impl Into<String>) -> Self {
        Self { id: Some(id.into()), ..Self::default() }
    }

    pub fn statement(
        subject: impl Into<String>,
        predicate: impl Into<String>,
        object: impl Into<String>,
    ) -> Self {
        let [subject, predicate, object] =
            [subject.into(), predicate.into(), object.into()].map(Some);
        Self { subject, predicate, object, ..Self::default() }
    }

    /// With the user's name for "I", and without a statement that only repeats what an id names.
    fn as_meant(&self, view: &View) -> Self {
        match (&self.id, &self.subject, &self.predicate, &self.object, &self.user_id) {
            (Some(id), Some(_), Some(_), Some(_), _) => Self::id(id),
            (None, Some(subject), Some(predicate), Some(object), Some(user)) => {
                let mut fact = NewClaim::new(subject, predicate, object);
                name_the_user(view, &mut fact, user);
                Self::statement(fact.subject, fact.predicate, fact.object)
            }
            _ => self.clone(),
        }
    }

    fn command(&self) -> String {
        let words = [&self.id, &self.subject, &self.predicate, &self.object].into_iter().flatten();
        format!("lifeworld forget {}", Vec::from_iter(words.map(|it| shell_word(it))).join(" "))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Forgotten {
    /// The statements and texts that are gone.
    pub erased: Vec<String>,
    /// What others said too, and the user has not agreed to erase.
    pub kept: Vec<String>,
    /// What is left to do, if anything is.
    pub next: Vec<String>,
}

/// Some of what the role can see.
#[derive(Default)]
struct Things {
    claims: Vec<RecordedClaim>,
    entries: Vec<RecordedEntry>,
    /// What stays that the caller may have meant too.
    left: Option<String>,
}

impl Things {
    fn is_empty(&self) -> bool {
        self.claims.is_empty() && self.entries.is_empty()
    }

    fn described(&self) -> Vec<String> {
        let claims = self.claims.iter().map(|RecordedClaim { claim, .. }| {
            Statement::new(&*claim.subject, &*claim.predicate, &*claim.object)
                .negated(claim.negated)
                .to_string()
        });
        let entries = self.entries.iter().filter_map(|it| match Item::of_entry(&it.entry)? {
            Item::Entity(update) => Some(format!("the entity {}", update.id)),
            item => Some(format!("the words {:?}", item.prose())),
        });
        let mut seen = BTreeSet::new();
        claims.chain(entries).filter(|it| seen.insert(it.clone())).collect()
    }

    fn add_entries(&mut self, view: &View, kind: &str, key: &str) -> Result<()> {
        view.for_each_entry(EntryFilter::Key { kind, key }, |stored| {
            let is_new = self.entries.iter().all(|it| it.sequence != stored.sequence);
            self.entries.extend(is_new.then_some(stored));
            Ok(())
        })
    }

    /// Those that the role alone wrote, and the others.
    fn split(self, view: &View) -> Result<[Self; 2]> {
        let is_owner = view.mask.hides_nothing();
        let [mut own, mut others] = [Self::default(), Self::default()];
        // A confirmation is the user's word, whoever carried it.
        let speaks_for_user = standing_consent(view)? == Some(ConsentValue::Granted);
        let links = corrections::links_behind(view, &self.claims)?;
        for stored in self.claims.into_iter().chain(links) {
            let is_own = is_owner
                || view.mask.wrote(&stored.recorded)
                    && (speaks_for_user || !stored.claim.confirmed)
                    && !view.is_repeated(stored.id)?;
            if is_own { &mut own } else { &mut others }.claims.push(stored);
        }
        (own.entries, others.entries) =
            self.entries.into_iter().partition(|it| is_owner || view.mask.wrote(&it.recorded));
        // The words or the event that a claim came from say the same.
        for things in [&mut own, &mut others] {
            let mut behind = Self::default();
            for event in
                BTreeSet::from_iter(things.claims.iter().filter_map(|it| it.claim.event.as_ref()))
            {
                [Words::KIND, Event::KIND]
                    .iter()
                    .try_for_each(|kind| behind.add_entries(view, kind, event))?;
            }
            // A claim that cites another event does not name the words that gave it.
            let ids = BTreeSet::from_iter(things.claims.iter().map(|it| it.id.0));
            view.for_each_entry(EntryFilter::Kind(Words::KIND), |stored| {
                let gave = |it: &Basis| matches!(it, Basis::Claim { id, .. } if ids.contains(id));
                let is_new = behind.entries.iter().all(|it| it.sequence != stored.sequence);
                behind.entries.extend(
                    (is_new && stored.entry.envelope.basis.iter().any(gave)).then_some(stored),
                );
                Ok(())
            })?;
            let has = |it: &RecordedEntry| {
                things.entries.iter().any(|known| known.sequence == it.sequence)
            };
            behind.entries.retain(|it| {
                !has(it) && (it.entry.kind == Words::KIND || view.mask.wrote(&it.recorded))
            });
            things.entries.extend(behind.entries);
        }
        Ok([own, others])
    }
}

/// The claims on a fact's statement, but for those behind the other times at which it is believed.
fn of_fact(view: &View, fact: &Fact) -> Result<Things> {
    let mut believed = view.facts_of(&fact.subject, &fact.predicate, &fact.object)?;
    believed.retain(|it| it.standing == Standing::Believed && it.negated == fact.negated);
    let (keys, mut meant, mut spared, mut ends) =
        (Keys::new(view)?, BTreeSet::new(), BTreeSet::new(), Vec::new());
    for span in believed.chunk_by(|a, b| a.valid_to == b.valid_from) {
        let is_meant = span.contains(fact);
        let ids = if is_meant { &mut meant } else { &mut spared };
        keys.evidence(span, |_, _, claims| ids.extend(claims.map(|it| it.id.written())))?;
        ends.extend(span.last().filter(|_| !is_meant).map(|it| it.valid_to));
    }
    let mut claims = claims_on(view, &fact.subject, &fact.predicate, &fact.object)?;
    if meant.is_empty() {
        return Ok(Things { claims, ..Things::default() });
    }
    let spared = &spared - &meant;
    claims.retain(|RecordedClaim { id, claim, .. }| {
        !(spared.contains(id) || claim.negated != fact.negated && ends.contains(&claim.valid_from))
    });
    let left = "It is still known for another time. To erase that too, forget it by subject, predicate and object.";
    Ok(Things { claims, entries: Vec::new(), left: (!spared.is_empty()).then(|| left.to_owned()) })
}

fn by_id(view: &View, id: &Name) -> Result<Things> {
    let mut things = Things::default();
    [Words::KIND, Event::KIND].iter().try_for_each(|kind| things.add_entries(view, kind, id))?;
    if !things.is_empty() {
        things.claims = view.claims(ClaimFilter::Event(id))?;
        return Ok(things);
    }
    if let Some(number) = u64::from_str_radix(id, 16).ok().filter(|_| id.len() == 16) {
        let mut found = None;
        view.for_each_fact(None, None, |fact| {
            found = found.take().or((fact.id().finish() == number as i64).then_some(fact));
            Ok(())
        })?;
        match found {
            Some(fact) => things = of_fact(view, &fact)?,
            None => view.for_each_claim(ClaimFilter::All, |stored| {
                things.claims.extend((stored.id.0 == number as i64).then_some(stored));
                Ok(())
            })?,
        }
    }
    if things.is_empty() {
        things.add_entries(view, EntityUpdate::KIND, id)?;
        things.left = (!Keys::new(view)?.claims_mentioning(id)?.is_empty()).then(|| {
    format!(
        "The facts about it remain. Forget each that `recall` finds, or the owner can run `lifeworld erase --entity {}`.",
        shell_word(id)
    )
});
    }
    Ok(things)
}

/// The message depends only on the request, so that a hidden thing and an absent one are told alike.
fn find(view: &View, request: &Forget) -> Result<Things> {
    let (things, what) = match (&request.id, &request.subject, &request.predicate, &request.object)
    {
        (Some(id), None, None, None) => {
            (by_id(view, &view::name("id", id)?)?, format!("has the id {}", quoted(id)))
        }
        (None, Some(subject), Some(predicate), Some(object)) => {
            let (subject, object) =
                (view::name("subject", subject)?, view::name("object", object)?);
            let predicate = view::predicate(predicate)?;
            let mut claims = claims_on(view, &subject, &predicate, &object)?;
            let kept_as =
                |it: &Name| if is_first_person(it) { Name::trusted(THE_USER) } else { it.clone() };
            if [&subject, &object].iter().any(|it| kept_as(it) != **it) {
                claims.extend(claims_on(view, &kept_as(&subject), &predicate, &kept_as(&object))?);
            }
            claims.order_by_key(|it| it.id);
            claims.dedup();
            (
                Things { claims, ..Things::default() },
                format!("says {}", quoted(&format!("{subject} {predicate} {object}"))),
            )
        }
        _ => {
            return Err(Error::input("name either an id, or a subject, a predicate and an object"));
        }
    };
    if things.is_empty() {
        let message = format!(
            "nothing was erased: no fact, text or event that you can see {what}; `recall` gives the ids"
        );
        return Err(Error::not_found(message));
    }
    Ok(things)
}

impl World {
    /// Erases a statement, some words or an event for good, as [`Self::erase`] does. Words go with
    /// any fact that they gave, and by their own id they take those facts along.
    ///
    /// A role erases what it alone wrote. For the rest of what it can see, it needs the user's yes
    /// from `ask`. It is an error if nothing is erased.
    pub fn forget(&mut self, request: &Forget, ask: AskUser) -> Result<Forgotten> {
        let view = self.view()?;
        let request = &request.as_meant(&view);
        let mut found = find(&view, request)?;
        let left = found.left.take();
        let [mut going, mut others] = found.split(&view)?;
        drop(view);
        let mut reply = Forgotten::default();
        let own = BTreeSet::from_iter(going.claims.iter().map(|it| it.id));
        if !others.is_empty() {
            let named = others.described();
            let more = named.len().saturating_sub(MOST_NAMED);
            let listed = Vec::from_iter(named.iter().take(MOST_NAMED).map(|it| format!("{it:?}")))
                .join(", ");
            let listed = if more > 0 { format!("{listed} and {more} more") } else { listed };
            let why_not = match ask(&format!(
                "Erase this for good, with any words that gave it? It did not come from the assistant alone: {listed}"
            ))? {
                Some(true) => None,
                Some(false) => Some(
                    "it came from someone else too, and the user did not agree to erase that"
                        .to_owned(),
                ),
                None => Some(format!(
                    "it came from someone else too, and the user cannot be asked from here; the owner can run `{}`",
                    request.command()
                )),
            };
            match why_not {
                Some(why) if going.is_empty() => {
                    return Err(Error::denied(format!("nothing was erased: {why}")));
                }
                Some(why) => {
                    (reply.kept, reply.next) =
                        (named, vec![format!("Only your own word is erased: {why}.")])
                }
                None => {
                    going.claims.append(&mut others.claims);
                    going.entries.append(&mut others.entries);
                }
            }
        }
        let rows = Rows {
            claims: going.claims.iter().map(|it| it.id).collect(),
            entries: going
                .entries
                .iter()
                .map(|it| (it.entry.hash(), it.recorded.role.clone()))
                .collect(),
            unrepeated: if self.session.role.is_some() { own } else { BTreeSet::new() },
        };
        let erased =
            self.as_owner(|world| world.erase(&Erase { rows: Some(rows), ..Erase::default() }))?;
        if !erased.unreached.is_empty() {
            reply.next.push("Some files that may hold it could not be cleaned yet. The owner can run `lifeworld erase --resume`.".to_owned());
        }
        reply.next.extend(left);
        let own_word = |it: String| {
            if reply.kept.contains(&it) { format!("your own word that {it}") } else { it }
        };
        Ok(Forgotten { erased: going.described().into_iter().map(own_word).collect(), ..reply })
    }
}
