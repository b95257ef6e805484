//! Whom a prompt is for, and so whose private matters must stay out of it.
//!
//! One role may talk to several people, and can read what each of them told it. The mask cannot
//! keep them apart.

use std::collections::BTreeSet;

use lifeworld_core::{Basis, ClaimId, EntryKind, NOTE, Name, RecordedClaim, spelling};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::mask::{claim_areas, field_areas};
use lifeworld_kernel::view::View;
use lifeworld_rules::Merges;

use super::turn::Turn;
use crate::Result;
use crate::recall::{Item, RecallView, Speaker, THE_USER, Words, commitment_behind, terms};

pub(super) struct Audience {
    /// Every name of the user: the one that was given, or else whoever "I" is. Empty if unknown.
    pub names: Vec<Name>,
    /// Whether a user was given. If not, the world is taken to have just one.
    is_named: bool,
    /// Everyone else who has spoken to the role.
    others: BTreeSet<Name>,
    /// Someone has spoken as "I", and nothing shows that it was this user.
    has_stranger: bool,
    merges: Merges,
}

impl Audience {
    pub fn new(view: &View, user: Option<&Name>) -> Result<Self> {
        let merges = Merges::clone(&view.merges()?);
        let unnamed = Name::trusted(THE_USER);
        let me = match merges.iter().find(|it| spelling::is_first_person(it.0)) {
            Some((_, me)) => Some(me.clone()),
            None => {
                let said =
                    view.latest_claims(std::slice::from_ref(&unnamed), &[], 1, &|_| Ok(true))?;
                (!said.is_empty()).then_some(unnamed)
            }
        };
        let own_names = view.own_names()?;
        let is_me = user.is_none_or(|user| {
            let given = terms(user);
            let is_within =
                |name: &Name| !given.is_empty() && given.iter().all(|it| terms(name).contains(it));
            me.as_ref() == Some(user) || own_names.iter().any(is_within)
        });
        let mine = me.iter().chain(&own_names).filter(|_| is_me);
        let known = BTreeSet::from_iter(mine.chain(user).map(|it| canonical(&merges, it)));
        let aliases = merges.iter().filter(|it| known.contains(it.1)).map(|it| it.0);
        let names = Vec::from_iter(aliases.chain(known.iter().copied()).cloned());
        let mut others = BTreeSet::new();
        for kind in [Turn::KIND, Speaker::KIND].into_iter().filter(|_| user.is_some()) {
            for key in view.unmasked_ledger().entry_keys(kind)? {
                others.insert(canonical(&merges, &key).clone());
            }
        }
        if user.is_some() {
            let declared =
                read(&view.conclude(&["declared_user"])?, "declared_user", |row| row.name(0))?;
            others.extend(declared.iter().map(|it| canonical(&merges, it).clone()));
        }
        let has_stranger = me.is_some() && !is_me;
        others.extend(me);
        others.retain(|it| !names.contains(it) && !spelling::is_first_person(it));
        Ok(Self { names, is_named: user.is_some(), others, has_stranger, merges })
    }

    /// Whether nothing tells by what name the user goes in facts.
    pub fn is_nameless(&self) -> bool {
        self.names.iter().all(|it| spelling::is_first_person(it))
    }

    /// How to join this user with an "I" that may well be them.
    pub fn hint(&self) -> Option<String> {
        let user = self.names.last().filter(|_| self.has_stranger && self.others.is_empty())?;
        Some(format!(
            "What was remembered of \"I\" without a user_id. If that was {user}, remember: {THE_USER} same_as {user}."
        ))
    }

    pub fn is_user(&self, name: &Name) -> bool {
        self.names.contains(name)
            || spelling::is_first_person(name) && self.names.iter().any(|it| *it == THE_USER)
    }

    fn is_other(&self, name: &Name) -> bool {
        self.others.contains(canonical(&self.merges, name))
            || self.has_stranger && spelling::is_first_person(name)
    }

    /// For a line of which only the text is known: whether it names no other user, or this one too.
    pub fn may_hear(&self, line: &str) -> bool {
        if self.others.is_empty() {
            return true;
        }
        let said = terms(&format!("of {line}"));
        let is_said = |name: &Name| {
            let own = terms(&format!("of {name}"));
            !own.is_empty() && own.iter().all(|term| said.contains(term))
        };
        !self.others.iter().any(is_said) || self.names.iter().any(is_said)
    }

    pub fn admits(&self, view: &View, item: &Item) -> Result<bool> {
        if !self.is_named {
            return Ok(true);
        }
        let took_part = item.people().iter().any(|it| self.is_user(it));
        Ok(match item {
            Item::Claim(stored) => self.admits_claim(view, stored)?,
            Item::Entity(update) => {
                let ontology = &view.setup.ontology;
                let is_sensitive = update.sensitive
                    || update.fields.iter().any(|it| !field_areas(it.0, it.1, ontology).is_empty());
                self.is_user(&update.id) || !is_sensitive
            }
            Item::Event(event) => {
                let is_private = event.sensitive || event.percept_type == "user_turn";
                took_part || !is_private && !event.actors.iter().any(|it| self.is_other(it))
            }
            Item::Words(Words { user: Some(_), .. }) => took_part,
            // Nobody said whose they are, so their facts must show it.
            Item::Words(words) if words.claims.is_empty() => {
                self.others.is_empty() && !self.has_stranger
            }
            Item::Words(words) => {
                let mut is_admitted = words.entities.iter().any(|it| self.is_user(it));
                for basis in &words.claims {
                    if let Basis::Claim { subject, predicate, id } = basis
                        && let Some(stored) = view.claim(subject, predicate, ClaimId(*id))?
                    {
                        is_admitted &= self.admits_claim(view, &stored)?;
                    }
                }
                is_admitted
            }
        })
    }

    /// What is sensitive about anyone else stays out, unless this user told of it. So do the notes
    /// and commitments of other users, and the notes that they gave.
    fn admits_claim(
        &self,
        view: &View,
        RecordedClaim { claim, .. }: &RecordedClaim,
    ) -> Result<bool> {
        if let Some((owner, ..)) = commitment_behind(view, &claim.subject, &claim.predicate)? {
            return Ok(self.is_user(&owner)
                || !self.is_other(&owner) && claim_areas(claim, &view.setup.ontology).is_empty());
        }
        let is_sensitive = !claim_areas(claim, &view.setup.ontology).is_empty();
        let is_personal =
            [NOTE, "committed_to", "follows_up", "decided"].contains(&&*claim.predicate);
        if !is_sensitive && !is_personal {
            return Ok(true);
        }
        let words = claim.event.as_ref().map(|id| view.entries::<Words>(Some(id))).transpose()?;
        Ok(match words.and_then(|mut it| it.pop()?.entry.user) {
            Some(teller) if self.is_user(&teller) => true,
            Some(_) if is_personal => false,
            _ => self.is_user(&claim.subject) || !is_sensitive && !self.is_other(&claim.subject),
        })
    }
}
