//! An assistant's writes: remembering, forgetting, and carrying the user's word.

mod confirm;
mod corrections;
mod forget;
mod outcome;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{Basis, Claim, Digest, Name, RecordedClaim, TimeError};
use lifeworld_kernel::view::{self, View};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::confirm::Confirm;

pub use self::forget::{Forget, Forgotten};
use self::outcome::Before;
pub use self::outcome::{FactOutcome, NextStep, OutcomeStatus};
use crate::beliefs::claims_stating;
use crate::entities::NamesakesView;
use crate::recall::{Speaker, THE_USER, Words};
use crate::{Error, NewClaim, Result, World};

/// A larger batch is a file to ingest.
const MOST_FACTS: usize = 1000;

/// Puts a question to the user, and gives their yes or no. None if they cannot be asked. An error
/// ends the call with nothing changed.
pub type AskUser<'a> = &'a mut dyn FnMut(&str) -> Result<Option<bool>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Remember {
    /// What was said, as it was said. It is the evidence for `facts`.
    pub text: Option<String>,
    pub facts: Vec<NewClaim>,
    /// Who said it. "I" and "me" in `facts` then mean them.
    pub user_id: Option<String>,
}

setters!(Remember { ; some text: String, user_id: String });

impl Remember {
    /// Adds one to `facts`.
    #[must_use]
    pub fn fact(mut self, fact: NewClaim) -> Self {
        self.facts.push(fact);
        self
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remembered {
    /// The id under which the text is kept, if there was any.
    pub text_id: Option<String>,
    /// One for each fact, in their order.
    pub outcomes: Vec<FactOutcome>,
}

impl World {
    /// Keeps words, facts or both, and says what became of each fact. Only the role that gave the
    /// words, and the owner, can read them.
    pub fn remember(&self, request: &Remember) -> Result<Remembered> {
        let text = request.text.as_deref().filter(|it| !it.trim().is_empty());
        let text = text.map(|it| view::name("text", it)).transpose()?;
        let user = request.user_id.as_deref().map(|it| view::name("user_id", it)).transpose()?;
        match request.facts.len() {
            0 if text.is_none() => return Err(Error::input("give some text, some facts, or both")),
            ..=MOST_FACTS => {}
            _ => {
                return Err(Error::input(format!("there are over {MOST_FACTS} facts; use ingest")));
            }
        }
        self.write(|writer| {
            let view = writer.view()?;
            let id = text.as_ref().map(|_| words_id(&view)).transpose()?;
            let (mut told, mut corrected, mut links) = (Vec::new(), Vec::new(), Vec::new());
            for (place, fact) in request.facts.iter().enumerate() {
                let fact = as_told(&view, fact, user.as_ref(), id.as_ref());
                let in_place =
                    |error: Error| Error::new(error.kind(), format!("facts[{place}]: {error}"));
                let mut claims =
                    fact.resolve(&view).map_err(with_relative_dates).map_err(in_place)?;
                for claim in &mut claims {
                    writer
                        .check(claim)
                        .map_err(|it| Error::denied(format!("{it}; `confirm` asks the user")))
                        .map_err(in_place)?;
                    view.refuse_ambiguous(claim).map_err(in_place)?;
                    corrected.extend(corrections::ended_by(&view, claim)?);
                    links.extend(corrections::link_to_name(&view, claim)?);
                }
                told.push(claims);
            }
            writer.add_claims(&links)?;
            let mut all = Vec::from_iter(told.iter().flatten());
            let before = Before::of(&writer.view()?, &all)?;
            for stored in &corrected {
                writer.retract(stored, Some("its writer gave it an end"))?;
            }
            writer.add_claims(all.iter().copied())?;
            all.extend(&links);
            if let Some(user) = &user {
                writer.add(&Speaker { user: user.clone() })?;
            }
            if let Some((id, text)) = id.clone().zip(text.as_ref()) {
                let named =
                    BTreeSet::from_iter(all.iter().flat_map(|it| [&it.subject, &it.object]));
                writer.add(&Words {
                    id,
                    at: view.now,
                    text: text.to_string(),
                    source: view::name("role", self.role())?,
                    user: user.clone(),
                    claims: all.iter().map(|claim| basis(claim)).collect(),
                    entities: named.into_iter().cloned().collect(),
                })?;
            }
            let after = writer.view()?;
            let outcomes =
                told.iter().filter_map(|it| it.first()).map(|it| before.outcome(&after, it));
            Ok(Remembered {
                text_id: id.map(|it| it.to_string()),
                outcomes: outcomes.collect::<Result<_>>()?,
            })
        })
    }

    /// Runs `work` as the owner, for what the user has agreed to or what is the role's own.
    fn as_owner<T>(&mut self, work: impl FnOnce(&Self) -> T) -> T {
        /// Even a panic must not leave a server's world with the owner's rights.
        struct Restore<'a>(&'a mut World, Option<Name>);

        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                self.0.session.role = self.1.take();
            }
        }
        let role = self.session.role.take();
        work(Restore(self, role).0)
    }
}

/// It says nothing of the words, since other roles see it on the facts.
fn words_id(view: &View) -> Result<Name> {
    let mut digest = Digest::default().text(view.session.role()).number(view.now.micros());
    loop {
        let id = Name::trusted(format!("words:{}", digest.hex()));
        let cited = view.claims(lifeworld_storage::ClaimFilter::Event(&id))?;
        if cited.is_empty() && view.entries::<Words>(Some(&id))?.is_empty() {
            return Ok(id);
        }
        digest = digest.number(1);
    }
}

/// The fact with its source, its evidence, and the user's name for "I".
fn as_told(view: &View, fact: &NewClaim, user: Option<&Name>, words: Option<&Name>) -> NewClaim {
    let mut fact = fact.clone();
    fact.source.get_or_insert_with(|| view.session.role().to_owned());
    fact.event = fact.event.or_else(|| words.map(Name::to_string));
    name_the_user(view, &mut fact, user.map_or(THE_USER, Name::as_str));
    fact
}

/// Puts `user` for each "I", "me" and "the user", which would otherwise be three people.
fn name_the_user(view: &View, fact: &mut NewClaim, user: &str) {
    let ontology = &view.setup.ontology;
    let takes_people =
        |it: Name| ontology.is_between_people(ontology.meant(&it)) || it.ends_with("_of");
    let object =
        Name::predicate(&fact.predicate).is_ok_and(takes_people).then_some(&mut fact.object);
    for name in [&mut fact.subject].into_iter().chain(object).filter(|it| is_first_person(it)) {
        *name = user.to_owned();
    }
}

fn basis(claim: &Claim) -> Basis {
    Basis::Claim {
        subject: claim.subject.clone(),
        predicate: claim.predicate.clone(),
        id: claim.id().0,
    }
}

/// The claims that affirm or deny a statement.
fn claims_on(
    view: &View,
    subject: &Name,
    predicate: &Name,
    object: &Name,
) -> Result<Vec<RecordedClaim>> {
    let side = |negated| claims_stating(view, subject, predicate, object, negated);
    Ok([side(false)?, side(true)?].concat())
}

/// A file's dates cannot be relative, so the usual message does not say that these can.
fn with_relative_dates(error: Error) -> Error {
    match error.to_string().contains(&TimeError::Unreadable.to_string()) {
        true => Error::input(format!(
            "{error}, or words such as yesterday, last Monday, 3 days ago or last month"
        )),
        false => error,
    }
}

/// A word of a command line, as a POSIX shell must be given it.
fn shell_word(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "_.:/@+".contains(it);
    if word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
