//! The things that can be recalled, and the terms of each.

use lifeworld_core::{
    EntityUpdate, Entry, EntryKind, Event, NOTE, Name, Ontology, Order as _, RecordedClaim,
    SAME_AS, Time,
};
use lifeworld_kernel::view::View;
use lifeworld_storage::{Shelf, TextSource};

use super::entries::Words;
use super::terms::{name_terms, predicate_term, terms};
use crate::Result;
use crate::entities::catalogue::text;

pub const ENTRY_KINDS: [&str; 3] = [Event::KIND, Words::KIND, EntityUpdate::KIND];

#[derive(Clone)]
pub(crate) enum Item {
    Claim(RecordedClaim),
    Entity(EntityUpdate),
    Event(Box<Event>),
    Words(Words),
}

#[derive(Default)]
pub struct Terms {
    /// Of a claim's subject, an entity's names, or whoever spoke or took part.
    pub who: Vec<String>,
    /// Of a claim's predicate, read from either end.
    pub relation: Vec<String>,
    pub text: Vec<String>,
}

impl Terms {
    /// None for a claim that gives no fact, or that belongs to a scene with viewpoints of its own.
    pub fn of_claim(ontology: &Ontology, [subject, written, object]: [&Name; 3]) -> Option<Self> {
        let meant = ontology.meant(written);
        if *meant == SAME_AS || meant.starts_with("scene_") {
            return None;
        }
        let predicates = [meant].into_iter().chain(ontology.inverse(meant));
        let mut relation = Vec::from_iter(predicates.clone().map(|it| predicate_term(it)));
        relation.extend(predicates.chain([written]).flat_map(|it| terms(it)));
        relation.order();
        relation.dedup();
        Some(Self { who: name_terms(subject), relation, text: name_terms(object) })
    }

    pub fn joined(self) -> String {
        [self.who, self.relation, self.text].concat().join(" ")
    }
}

impl Item {
    /// None if it is damaged, which is for `doctor` to report.
    pub fn of_entry(entry: &Entry) -> Option<Self> {
        match entry.kind.as_str() {
            Event::KIND => entry.read().ok().map(|it| Self::Event(Box::new(it))),
            Words::KIND => entry.read().ok().map(Self::Words),
            _ => entry.read().ok().map(Self::Entity),
        }
    }

    /// None if the view may not see it, or it was retracted.
    pub fn load(view: &View, source: &TextSource) -> Result<Option<Self>> {
        let ledger = view.unmasked_ledger();
        Ok(match source {
            TextSource::Claim { subject, predicate, id } => {
                let stored = view.claim(subject, predicate, *id)?;
                stored.filter(|it| it.retraction.is_none()).map(Self::Claim)
            }
            TextSource::Entry(sequence) => match ledger.entry(*sequence)? {
                Some(stored) if view.shows_entry(&stored)? => Self::of_entry(&stored.entry),
                _ => None,
            },
        })
    }

    pub fn place(&self) -> (Shelf, Time) {
        match self {
            Self::Claim(stored) => (Shelf::Statements, stored.claim.valid_from),
            Self::Entity(update) => (Shelf::Statements, update.at.unwrap_or(Time::BEGINNING)),
            Self::Event(event) => (Shelf::Moments, event.timestamp),
            Self::Words(words) => (Shelf::Moments, words.at),
        }
    }

    /// Where a moment came from. Only those from one place make a conversation.
    pub fn channel(&self) -> Option<&Name> {
        match self {
            Self::Event(event) => Some(&event.source_component),
            Self::Words(words) => Some(&words.source),
            Self::Claim(_) | Self::Entity(_) => None,
        }
    }

    /// Whoever spoke or took part.
    pub fn people(&self) -> &[Name] {
        match self {
            Self::Event(event) => &event.actors,
            Self::Words(words) => words.user.as_slice(),
            Self::Claim(_) | Self::Entity(_) => &[],
        }
    }

    /// What it says, as a sentence model would best read it.
    pub fn prose(&self) -> String {
        match self {
            Self::Claim(RecordedClaim { claim, .. }) if claim.predicate == NOTE => {
                format!("{}: {}", claim.subject, claim.object)
            }
            Self::Claim(RecordedClaim { claim, .. }) => {
                format!("{} {} {}", claim.subject, claim.predicate.replace('_', " "), claim.object)
            }
            Self::Entity(update) => {
                let fields = update.fields.iter().filter(|it| !it.1.is_null());
                let fields = fields.map(|(name, value)| format!("{name} {}", text(value)));
                let kind = update.kind.iter().map(Name::to_string);
                Vec::from_iter(kind.chain(fields)).join(". ")
            }
            Self::Event(event) => {
                let memories = event.memories.iter().map(|it| it.summary_text.as_str());
                let labels = event.topic_tags.iter().chain(&event.location_ref).map(Name::as_str);
                let parts = [event.summary_text.as_str()].into_iter().chain(memories).chain(labels);
                Vec::from_iter(parts.filter(|it| !it.is_empty())).join(". ")
            }
            Self::Words(words) => words.text.clone(),
        }
    }

    /// None if there is nothing in it to recall.
    pub fn terms(&self, ontology: &Ontology) -> Option<Terms> {
        let names = match self {
            Self::Claim(RecordedClaim { claim, .. }) => {
                return Terms::of_claim(
                    ontology,
                    [&claim.subject, &claim.predicate, &claim.object],
                );
            }
            Self::Entity(update) if update.removed => return None,
            Self::Entity(update) => Vec::from_iter([&update.id].into_iter().chain(&update.aliases)),
            Self::Event(_) | Self::Words(_) => self.people().iter().collect(),
        };
        let (who, prose) =
            (names.into_iter().flat_map(|it| name_terms(it)).collect(), self.prose());
        let is_empty = prose.is_empty() && !matches!(self, Self::Entity(_));
        (!is_empty).then(|| Terms { who, relation: Vec::new(), text: name_terms(&prose) })
    }
}
