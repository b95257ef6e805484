//! Erasing one thing on request. A role may erase its own, and must ask the user for the rest.

use std::collections::BTreeSet;

use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{EntityUpdate, EntryKind, Event, Name, RecordedClaim, RecordedEntry, SAME_AS};
use lifeworld_formats::quoted;
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::view::{self, View};
use lifeworld_storage::{ClaimFilter, EntryFilter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AskUser, shell_word};
use crate::erase::Rows;
use crate::recall::{Item, THE_USER, Words};
use crate::{Erase, Error, Result, Statement, World};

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
}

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
        Self { id: None, subject, predicate, object }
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
        for stored in self.claims {
            let is_own =
                is_owner || view.mask.wrote(&stored.recorded) && !view.is_repeated(stored.id)?;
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

/// The claims that affirm or deny a statement, as they were written, under any name and from either end.
pub(crate) fn claims_stating(
    view: &View,
    subject: &Name,
    predicate: &Name,
    object: &Name,
) -> Result<Vec<RecordedClaim>> {
    if *predicate == SAME_AS {
        // Once merged, every link of a chain looks alike.
        let (mut links, pair) =
            (view.claims(ClaimFilter::SameAs)?, [(subject, object), (object, subject)]);
        links.retain(|it| pair.contains(&(&it.claim.subject, &it.claim.object)));
        return Ok(links);
    }
    let (merges, ontology) = (view.merges()?, &view.setup.ontology);
    let predicate = ontology.meant(predicate);
    let wanted =
        (view.name_meant(&merges, subject)?, predicate.clone(), view.name_meant(&merges, object)?);
    let mut claims = view.claims_about(&merges, subject, Some(predicate))?;
    claims.retain(|stored| {
        ontology.readings(vec![stored.clone()]).iter().any(|RecordedClaim { claim, .. }| {
            let [subject, object] =
                [&claim.subject, &claim.object].map(|it| canonical(&merges, it));
            (subject, &claim.predicate, object) == (&wanted.0, &wanted.1, &wanted.2)
        })
    });
    Ok(claims)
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
            Some(fact) => {
                things.claims = claims_stating(view, &fact.subject, &fact.predicate, &fact.object)?
            }
            None => view.for_each_claim(ClaimFilter::All, |stored| {
                things.claims.extend((stored.id.0 == number as i64).then_some(stored));
                Ok(())
            })?,
        }
    }
    if things.is_empty() {
        things.add_entries(view, EntityUpdate::KIND, id)?;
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
            let mut claims = claims_stating(view, &subject, &predicate, &object)?;
            let kept_as =
                |it: &Name| if is_first_person(it) { Name::trusted(THE_USER) } else { it.clone() };
            if [&subject, &object].iter().any(|it| kept_as(it) != **it) {
                claims.extend(claims_stating(
                    view,
                    &kept_as(&subject),
                    &predicate,
                    &kept_as(&object),
                )?);
            }
            (
                Things { claims, entries: Vec::new() },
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
        let [mut going, mut others] = find(&view, request)?.split(&view)?;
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
                "Erase this for good? It did not come from the assistant alone: {listed}"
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
        Ok(Forgotten { erased: going.described(), ..reply })
    }
}
