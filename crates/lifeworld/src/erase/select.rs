//! What an erasure takes: what it names, and then whatever could not have been there without that.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{
    Basis, ClaimId, Digest, Entry, EntryKind, Event, FOLLOWS_EVENT, Name, RecordedClaim,
    RecordedEntry,
};
use lifeworld_formats::quoted;
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_storage::{ClaimFilter, EntryFilter};

use super::mentions::Mentions;
use super::{Erase, Erasure};
use crate::assistant::CommitmentsView;
use crate::{Error, Result};

const EXAMPLES: usize = 10;
const ONE_TARGET: &str = "say what to erase: exactly one claim, event, entity, source or role; `mentions` needs an entity";

/// Rows that the caller has picked itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows {
    pub claims: BTreeSet<ClaimId>,
    /// By their content and their writer, which are the same in a copy of the world.
    pub entries: BTreeSet<(i64, Option<Name>)>,
    /// The claims that were picked because no second writer had made them.
    pub unrepeated: BTreeSet<ClaimId>,
}

enum Target {
    Rows(Rows),
    Role(Name),
    Event(Name),
    /// By all its names.
    Entity(BTreeSet<Name>),
    Source(Name),
}

impl Target {
    fn new(view: &View, request: &Erase) -> Result<Self> {
        let named =
            [&request.claim, &request.event, &request.entity, &request.source, &request.role];
        let is_alone = named.into_iter().flatten().count() == 1 && !request.mentions;
        if let Some(rows) = &request.rows {
            for &id in &rows.unrepeated {
                if view.is_repeated(id)? {
                    return Err(Error::input(
                        "the world has changed meanwhile, so nothing was erased; try again",
                    ));
                }
            }
            return Ok(Self::Rows(rows.clone()));
        }
        match (&request.claim, &request.role) {
            (Some(id), None) if is_alone => {
                let number = u64::from_str_radix(id.trim(), 16)
                    .map_err(|_| Error::field("claim", id, "an id is 16 hexadecimal digits"))?;
                return Ok(Self::Rows(Rows {
                    claims: [ClaimId(number as i64)].into(),
                    ..Rows::default()
                }));
            }
            (None, Some(role)) if is_alone => return Ok(Self::Role(view::name("role", role)?)),
            (None, None) => {}
            _ => return Err(Error::input(ONE_TARGET)),
        }
        match (&request.event, &request.entity, &request.source, request.mentions) {
            (Some(event), None, None, false) => Ok(Self::Event(view::name("event", event)?)),
            (None, None, Some(source), false) => Ok(Self::Source(view::name("source", source)?)),
            (None, Some(entity), None, _) => {
                let (entity, merges) = (view::name("entity", entity)?, view.merges()?);
                let merged = &view.name_meant(&merges, &entity)?;
                let aliases = merges.iter().filter(|&(_, it)| it == merged).map(|(alias, _)| alias);
                Ok(Self::Entity(aliases.chain([merged]).cloned().collect()))
            }
            _ => Err(Error::input(ONE_TARGET)),
        }
    }

    fn picks_claim(&self, view: &View, stored: &RecordedClaim) -> Result<bool> {
        Ok(match self {
            Self::Rows(rows) => rows.claims.contains(&stored.id),
            Self::Role(role) => {
                stored.recorded.role.as_ref() == Some(role) && !view.is_repeated(stored.id)?
            }
            _ => false,
        })
    }

    fn picks_entry(&self, view: &View, stored: &RecordedEntry) -> bool {
        match self {
            Self::Rows(rows) => {
                rows.entries.contains(&(stored.entry.hash(), stored.recorded.role.clone()))
            }
            // What the world noted of a role's write, such as a mark that hides an event, is not the role's.
            Self::Role(role) => {
                stored.recorded.role.as_ref() == Some(role)
                    && stored.entry.kind != lifeworld_kernel::mask::EventMark::KIND
                    && !is_setting(view, &stored.entry)
            }
            _ => false,
        }
    }

    fn is_named<'a>(
        &self,
        event: Option<&Name>,
        source: Option<&'a Name>,
        entities: impl IntoIterator<Item = &'a Name>,
    ) -> bool {
        match self {
            Self::Rows(_) | Self::Role(_) => false,
            Self::Event(id) => event == Some(id),
            Self::Source(name) => source == Some(name),
            Self::Entity(names) => {
                entities.into_iter().chain(source).any(|name| names.contains(name))
            }
        }
    }
}

pub(super) struct Selection {
    target: Target,
    mentions: Mentions,
    takes_mentions: bool,
    claims: BTreeMap<ClaimId, RecordedClaim>,
    /// By sequence.
    entries: BTreeMap<i64, RecordedEntry>,
    /// Claims that stay, without the reason for their retraction.
    reasons: Vec<RecordedClaim>,
    mentioning_claims: Vec<ClaimId>,
    mentioning_entries: Vec<i64>,
}

impl Selection {
    /// An error if nothing matches, unless an earlier erasure is left to finish.
    pub fn new(view: &View, request: &Erase) -> Result<Self> {
        let target = Target::new(view, request)?;
        let mentions = if let Target::Entity(names) = &target {
            Mentions::new(names)
        } else {
            Mentions::new([])
        };
        let mut selection = Self {
            target,
            mentions,
            takes_mentions: request.mentions,
            claims: BTreeMap::new(),
            entries: BTreeMap::new(),
            reasons: Vec::new(),
            mentioning_claims: Vec::new(),
            mentioning_entries: Vec::new(),
        };
        selection.take_named(view)?;
        let events = selection.take_claims_made_from_events(view)?;
        selection.take_endings(view)?;
        let details = view.commitment_details(&selection.claims)?;
        selection.claims.extend(details.into_iter().map(|it| (it.id, it)));
        selection.take_dependents(view, &events)?;
        if selection.is_empty() && super::sweep::unfinished(view.session)?.is_empty() {
            return Err(selection.nothing_found(request));
        }
        Ok(selection)
    }

    pub fn is_empty(&self) -> bool {
        self.claims.is_empty() && self.entries.is_empty() && self.reasons.is_empty()
    }

    /// The first write to bring something of it that trust may have been learnt from.
    pub fn first_write_that_taught(&self, view: &View) -> Result<i64> {
        let (ontology, single_valued) = (&view.setup.ontology, view.setup.single_valued(None)?);
        let is_polled = |it: &&RecordedClaim| {
            it.claim.predicate == lifeworld_core::SAME_AS
                || single_valued.contains(ontology.meant(&it.claim.predicate))
                || ontology.inverse(&it.claim.predicate).is_some()
        };
        let claims = self.claims.values().filter(is_polled).map(|it| it.recorded.write);
        let is_name = |it: &&RecordedEntry| {
            it.entry.kind == <lifeworld_core::EntityUpdate as lifeworld_core::EntryKind>::KIND
        };
        let names = self.entries.values().filter(is_name).map(|it| it.recorded.write);
        Ok(claims.chain(names).min().unwrap_or(i64::MAX))
    }

    fn take_named(&mut self, view: &View) -> Result<()> {
        let event = if let Target::Event(id) = &self.target { Some(id.clone()) } else { None };
        view.for_each_claim(
            event.as_deref().map_or(ClaimFilter::All, ClaimFilter::Event),
            |stored| {
                let claim = &stored.claim;
                let is_named = self.target.is_named(
                    claim.event.as_ref(),
                    Some(&claim.source),
                    [&claim.subject, &claim.object],
                ) || self.target.picks_claim(view, &stored)?;
                let in_claim = !is_named && self.mentions.in_claim(&stored);
                let in_reason = stored
                    .retraction
                    .as_ref()
                    .and_then(|it| it.reason.as_deref())
                    .is_some_and(|it| self.mentions.in_text(it));
                if is_named || (in_claim && self.takes_mentions) {
                    self.claims.insert(stored.id, stored);
                } else if in_reason && self.takes_mentions {
                    self.reasons.push(stored);
                } else if in_claim || in_reason {
                    self.mentioning_claims.push(stored.id);
                }
                Ok(())
            },
        )?;
        // An event's own words say what the claims that cite it say.
        let is_entity = matches!(self.target, Target::Entity(_));
        let behind: BTreeSet<_> = self
            .claims
            .values()
            .filter(|_| is_entity)
            .filter_map(|it| it.claim.event.clone())
            .collect();
        view.for_each_entry(EntryFilter::All, |stored| {
            let (entry, envelope) = (&stored.entry, &stored.entry.envelope);
            let is_named = self.target.is_named(
                envelope.event.as_ref(),
                envelope.source.as_ref(),
                &envelope.entities,
            ) || self.target.picks_entry(view, &stored)
                || (entry.kind == Event::KIND && behind.contains(envelope.key.as_str()));
            let is_mentioned = !is_named && self.mentions.in_entry(entry);
            if is_named || (is_mentioned && self.takes_mentions && !is_setting(view, entry)) {
                self.entries.insert(stored.sequence, stored);
            } else if is_mentioned {
                self.mentioning_entries.push(stored.sequence);
            }
            Ok(())
        })
    }

    /// Returns the ids of the events that go.
    fn take_claims_made_from_events(&mut self, view: &View) -> Result<BTreeSet<Name>> {
        let mut events = BTreeSet::from_iter(if let Target::Event(id) = &self.target {
            Some(id.clone())
        } else {
            None
        });
        for event in self.entries.values().filter(|it| it.entry.kind == Event::KIND) {
            let id = &event.entry.envelope.key;
            events.insert(Name::trusted(id.as_str()));
            view.for_each_claim(ClaimFilter::Event(id), |stored| {
                // What came inside a source's event came from that source, whomever it credits.
                let is_nested = matches!(self.target, Target::Source(_))
                    && stored.recorded.write == event.recorded.write;
                if is_nested || stored.claim.flags.iter().any(|flag| *flag == FOLLOWS_EVENT) {
                    self.claims.insert(stored.id, stored);
                }
                Ok(())
            })?;
        }
        Ok(events)
    }

    /// Giving a statement an end writes a denial that repeats it, which goes with its last claim.
    fn take_endings(&mut self, view: &View) -> Result<()> {
        let keys: BTreeSet<_> = self
            .claims
            .values()
            .map(|it| (it.claim.subject.clone(), it.claim.predicate.clone()))
            .collect();
        for (subject, predicate) in &keys {
            let mut left = view.claims(ClaimFilter::Key { subject, predicate })?;
            let taken: BTreeSet<_> = left
                .extract_if(.., |it| self.claims.contains_key(&it.id))
                .map(|it| it.claim.object)
                .collect();
            let affirmed: BTreeSet<_> = left
                .iter()
                .filter(|it| !it.claim.negated)
                .map(|it| it.claim.object.clone())
                .collect();
            left.retain(|it| {
                is_ending(it)
                    && taken.contains(&it.claim.object)
                    && !affirmed.contains(&it.claim.object)
            });
            self.claims.extend(left.into_iter().map(|it| (it.id, it)));
        }
        Ok(())
    }

    /// One pass is enough, since an entry rests only on earlier ones.
    fn take_dependents(&mut self, view: &View, events: &BTreeSet<Name>) -> Result<()> {
        let mut keys = BTreeSet::new();
        view.for_each_entry(EntryFilter::All, |stored| {
            let envelope = &stored.entry.envelope;
            let is_gone = |basis: &Basis| match basis {
                Basis::Claim { id, .. } => self.claims.contains_key(&ClaimId(*id)),
                Basis::Event(event) => events.contains(event),
                Basis::Entry { kind, key } => keys.contains(&(kind.clone(), key.clone())),
            };
            if self.entries.contains_key(&stored.sequence)
                || envelope.event.as_ref().is_some_and(|event| events.contains(event))
                || envelope.basis.iter().any(is_gone)
            {
                keys.insert((stored.entry.kind.clone(), envelope.key.clone()));
                self.entries.insert(stored.sequence, stored);
            }
            Ok(())
        })
    }

    fn mentions_kept(&self) -> usize {
        self.mentioning_claims.iter().filter(|id| !self.claims.contains_key(id)).count()
            + self
                .mentioning_entries
                .iter()
                .filter(|sequence| !self.entries.contains_key(sequence))
                .count()
    }

    fn nothing_found(&self, request: &Erase) -> Error {
        let what = match &self.target {
            Target::Rows(_) => {
                format!("is the claim {}", quoted(request.claim.as_deref().unwrap_or_default()))
            }
            Target::Role(name) => format!("was written by the role {} alone", quoted(name)),
            Target::Event(id) => format!("is or cites the event {}", quoted(id)),
            Target::Source(name) => format!("comes from the source {}", quoted(name)),
            Target::Entity(_) => format!(
                "names the entity {}",
                quoted(request.entity.as_deref().unwrap_or_default())
            ),
        };
        let hint = if self.mentions_kept() > 0 && !self.takes_mentions {
            "; it is mentioned inside other text or in another case, which --mentions would erase"
        } else {
            ""
        };
        Error::not_found(format!("nothing in this world {what}{hint}"))
    }

    pub fn describe(&self, view: &View) -> Result<Erasure> {
        let mut entries = BTreeMap::new();
        self.entries
            .values()
            .for_each(|it| *entries.entry(it.entry.kind.to_string()).or_default() += 1);

        let statements: BTreeSet<_> = self
            .claims
            .values()
            .map(|it| (&it.claim.subject, &it.claim.predicate, &it.claim.object))
            .collect();
        let statements = statements
            .into_iter()
            .map(|(subject, predicate, object)| format!("{subject} {predicate} {object}"));
        let keys: BTreeSet<_> =
            self.entries.values().map(|it| (&it.entry.kind, &it.entry.envelope.key)).collect();
        let keys = keys.into_iter().map(|(kind, key)| format!("{kind}: {key}"));

        let ids = self.claims.keys().chain(self.reasons.iter().map(|it| &it.id)).map(|id| id.0);
        Ok(Erasure {
            names: if let Target::Entity(names) = &self.target {
                names.iter().map(Name::to_string).collect()
            } else {
                Vec::new()
            },
            claims: self.claims.len(),
            entries,
            reasons: self.reasons.len(),
            examples: statements.take(EXAMPLES).chain(keys.take(EXAMPLES)).collect(),
            mentions_kept: self.mentions_kept(),
            snapshot_folders: crate::history::kept_folders(view.session)?.into_keys().collect(),
            backups: crate::history::existing_backups(view.session)?,
            other_folders: crate::history::others_folders(view.session)?,
            fingerprint: ids
                .chain(self.entries.keys().copied())
                .fold(Digest::default(), Digest::number)
                .hex(),
        })
    }

    pub fn bar_from_batches(&self, writer: &mut Writer, number: usize) -> Result<()> {
        super::barred::bar(writer, number, self.claims.values(), self.entries.values())
    }

    /// The claims that go, and those that lose the reason for their retraction.
    pub fn changed_claims(&self) -> Vec<&RecordedClaim> {
        self.claims.values().chain(&self.reasons).collect()
    }

    /// The first write to bring any of it.
    pub fn first_write(&self) -> i64 {
        let claims = self.changed_claims().into_iter().map(|it| it.recorded.write);
        claims.chain(self.entries.values().map(|it| it.recorded.write)).min().unwrap_or(i64::MAX)
    }

    /// Only inside a write.
    pub fn delete(&self, view: &View) -> Result<()> {
        view.keep_events_hidden(self.claims.values(), self.entries.values())?;
        let ledger = view.unmasked_ledger();
        self.reasons.iter().try_for_each(|claim| ledger.delete_retraction_reason(claim))?;
        self.claims.values().try_for_each(|claim| ledger.delete_claim(claim))?;
        Ok(self.entries.keys().try_for_each(|&sequence| ledger.delete_entry(sequence))?)
    }
}

/// Whether it is a denial that `retract --from` wrote, which credits the role and is observed then.
fn is_ending(RecordedClaim { claim, recorded, .. }: &RecordedClaim) -> bool {
    claim.negated
        && claim.event.is_none()
        && claim.observed_at == recorded.at
        && claim.source == recorded.role.as_deref().unwrap_or("owner")
}

/// Losing one of these for a word in it could unmask or allow something.
fn is_setting(view: &View, entry: &Entry) -> bool {
    view.setup.topics.kind(&entry.kind).only_owner_writes
}
