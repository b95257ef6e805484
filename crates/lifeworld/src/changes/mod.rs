//! The audit log. How beliefs, names and entities changed. It tells of nothing masked or erased.

mod follow;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{
    BeliefChange, Digest, EntityUpdate, Name, Order as _, Recorded, RecordedClaim, RecordedEntry,
    SAME_AS, Time,
};
use lifeworld_kernel::changes::ChangeScope;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view;
use lifeworld_storage::ClaimFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use lifeworld_core::ChangeCause;

use crate::entities::catalogue::text;
use crate::{Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ChangesQuery {
    /// Only about this subject, by any of its names.
    pub subject: Option<String>,
    pub predicate: Option<String>,
    /// Only what was recorded at this time or later.
    pub since: Option<String>,
    /// Only so many, the latest.
    pub limit: Option<usize>,
}

setters!(ChangesQuery { ; some subject: String, predicate: String, since: String, limit: usize });

/// One thing that one write changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Change {
    pub id: String,
    /// When it became known.
    pub recorded_at: Time,
    pub subject: String,
    /// None for a change to an entity.
    pub predicate: Option<String>,
    /// Of a belief: `value`, `confidence` or `contested`. Of an entity: `type`, `aliases`, `removed` or a field.
    pub field: String,
    /// The value whose confidence or contest changed.
    pub object: Option<String>,
    pub old_value: Option<String>,
    pub new_value: Option<String>,
    /// The time that the change is about.
    pub valid_from: Option<Time>,
    pub valid_to: Option<Time>,
    pub cause: ChangeCause,
    /// The role that wrote.
    pub actor: String,
    /// The component that the claim or update came from, or else the cause.
    pub source: String,
    /// The event that set it off.
    pub event: Option<String>,
    /// Why a claim was retracted.
    pub reason: Option<String>,
}

/// A change, after the number of the write that made it. That number is for ordering only: its gaps
/// would tell of hidden writes.
type Logged = (i64, Change);

impl Change {
    pub(crate) fn of(change: &BeliefChange) -> Self {
        let values = [change.before(), change.after()].map(|it| it.map(String::from));
        let origin = (&change.source, change.event.as_ref());
        Self {
            predicate: Some(change.predicate.to_string()),
            object: change.object().map(String::from),
            valid_from: change.valid_from.bounded(),
            valid_to: change.valid_to.bounded(),
            cause: change.cause,
            reason: change.reason.clone(),
            ..Self::new(&change.recorded, &change.subject, change.field(), values, origin)
        }
        .with_id()
    }

    fn new(
        recorded: &Recorded,
        subject: &Name,
        field: &str,
        [old_value, new_value]: [Option<String>; 2],
        (source, event): (&Name, Option<&Name>),
    ) -> Self {
        Self {
            id: String::new(),
            recorded_at: recorded.at,
            subject: subject.as_str().to_owned(),
            predicate: None,
            field: field.to_owned(),
            object: None,
            old_value,
            new_value,
            valid_from: None,
            valid_to: None,
            cause: ChangeCause::Upsert,
            actor: recorded.role.as_deref().unwrap_or("owner").to_owned(),
            source: source.as_str().to_owned(),
            event: event.map(Name::to_string),
            reason: None,
        }
    }

    fn with_id(self) -> Self {
        let texts = [&self.predicate, &self.object, &self.old_value, &self.new_value, &self.event];
        let digest = Digest::default()
            .text(&self.subject)
            .text(&self.field)
            .number(self.recorded_at.micros());
        let digest = texts
            .into_iter()
            .fold(digest, |digest, text| digest.text(text.as_deref().unwrap_or_default()));
        Self { id: digest.number(self.valid_from.map_or(0, Time::micros)).hex(), ..self }
    }
}

impl World {
    /// How beliefs and entities changed, in the order in which that was recorded.
    pub fn changes(&self, query: &ChangesQuery) -> Result<Vec<Change>> {
        let view = self.view()?;
        let keys = Keys::new(&view)?;
        let subject =
            query.subject.as_deref().map(|text| view::name("subject", text)).transpose()?;
        let predicate = query.predicate.as_deref().map(view::predicate).transpose()?;
        let since = view.setup.time("since", query.since.as_deref())?;
        let (subject, predicate) = (subject.as_ref(), predicate.as_ref());
        keys.log(
            ChangeScope { subject, predicate, since, first_write: 0 },
            query.limit.unwrap_or(usize::MAX),
        )
    }
}

#[ext(LogKeys)]
pub(crate) impl Keys<'_> {
    /// The last `limit` changes of every kind.
    fn log(&self, scope: ChangeScope, limit: usize) -> Result<Vec<Change>> {
        let (beliefs, mut log) = (self.changes(scope, limit, &|_| true)?, Vec::new());
        if scope.predicate.is_none() {
            // Within a write, those to entities come first.
            let earliest = beliefs.first().filter(|_| beliefs.len() == limit);
            let first_write = earliest.map_or(scope.first_write, |it| it.recorded.write + 1);
            log.extend(self.latest_entity_changes(ChangeScope { first_write, ..scope }, limit)?);
        }
        if scope.predicate.is_none_or(|it| *it == SAME_AS) {
            log.extend(self.merge_changes(scope.subject)?);
        }
        log.retain(|(write, change)| {
            *write >= scope.first_write && scope.since.is_none_or(|it| change.recorded_at >= it)
        });
        log.extend(beliefs.iter().map(|it| (it.recorded.write, Change::of(it))));
        log.order_by_key(|logged| logged.0);
        Ok(log.drain(log.len().saturating_sub(limit)..).map(|logged| logged.1).collect())
    }

    /// `same_as` claims give no facts, so they are logged as they were written.
    fn merge_changes(&self, subject: Option<&Name>) -> Result<Vec<Logged>> {
        let mut log = Vec::new();
        let mut links = self.view.claims(ClaimFilter::SameAs)?;
        // One that a user's rule retracts joins nothing.
        let standing = links.iter().filter(|it| it.retraction.is_none());
        let by_rule = self.pack.retracted_by_rules(standing, &self.context())?;
        links.retain(|it| !by_rule.contains(&it.id));
        for RecordedClaim { claim, recorded, retraction, .. } in links {
            if subject.is_some_and(|it| {
                ![&claim.subject, &claim.object].iter().any(|name| self.name(name) == self.name(it))
            }) {
                continue;
            }
            let value =
                Some(format!("{}{}", if claim.negated { "not " } else { "" }, claim.object));
            let made = if claim.confirmed { ChangeCause::Confirmation } else { ChangeCause::Claim };
            let undone = retraction
                .map(|it| (it.recorded, ChangeCause::Retraction, [value.clone(), None], it.reason));
            for (recorded, cause, values, reason) in
                [(recorded, made, [None, value], None)].into_iter().chain(undone)
            {
                let change = Change::new(
                    &recorded,
                    &claim.subject,
                    "value",
                    values,
                    (&claim.source, claim.event.as_ref()),
                );
                log.push((
                    recorded.write,
                    Change { predicate: Some(SAME_AS.to_owned()), cause, reason, ..change }
                        .with_id(),
                ));
            }
        }
        Ok(log)
    }

    /// At least the last `limit` changes to entities in `scope`.
    fn latest_entity_changes(&self, scope: ChangeScope, limit: usize) -> Result<Vec<Logged>> {
        if let Some(subject) = scope.subject {
            return self.entity_changes(self.names(&self.view.name_meant(&self.merges, subject)?));
        }
        let (ledger, since) = (self.view.unmasked_ledger(), scope.since.unwrap_or(Time::BEGINNING));
        // Some updates are hidden or change nothing, so the first few may not be enough.
        let mut size = limit.max(1);
        loop {
            let latest = ledger.latest_entity_updates(scope.first_write, since, size)?;
            let first_write = latest.get(size - 1).map_or(scope.first_write, |it| it.0);
            let updated = ledger.latest_entity_updates(first_write, since, usize::MAX)?;
            let mut log =
                self.entity_changes(BTreeSet::from_iter(updated.into_iter().map(|it| it.1)))?;
            log.retain(|(write, change)| *write >= first_write && change.recorded_at >= since);
            if log.len() >= limit || latest.len() < size {
                return Ok(log);
            }
            size = size.saturating_mul(4);
        }
    }

    fn entity_changes(&self, ids: impl IntoIterator<Item = Name>) -> Result<Vec<Logged>> {
        let mut updates = Vec::new();
        for id in ids {
            updates.extend(self.view.entries::<EntityUpdate>(Some(&id))?);
        }
        let (mut states, mut log) =
            (BTreeMap::<Name, (BTreeSet<Name>, BTreeMap<String, String>)>::new(), Vec::new());
        for RecordedEntry { entry: update, recorded, .. } in self.view.in_effect(updates)? {
            let EntityUpdate {
                id,
                kind,
                aliases,
                former_aliases,
                fields,
                removed,
                source,
                event,
                ..
            } = update;

            let (names, values) = states.entry(id.clone()).or_default();
            names.retain(|name| !former_aliases.contains(name));
            names.extend(aliases);
            let listed = Some(Vec::from_iter(names.iter().map(Name::as_str)).join(", "))
                .filter(|it| !it.is_empty());
            let mut news =
                Vec::from_iter(kind.map(|kind| ("type".to_owned(), Some(kind.to_string()))));
            news.extend([
                ("aliases".to_owned(), listed),
                ("removed".to_owned(), removed.then(|| "true".to_owned())),
            ]);
            news.extend(
                fields.iter().map(|(name, value)| {
                    (name.to_string(), (!value.is_null()).then(|| text(value)))
                }),
            );
            for (field, new) in news {
                let old = values.remove(&field);
                values.extend(new.clone().map(|new| (field.clone(), new)));
                if old != new {
                    log.push((
                        recorded.write,
                        Change::new(&recorded, &id, &field, [old, new], (&source, event.as_ref()))
                            .with_id(),
                    ));
                }
            }
            if removed {
                states.remove(&id);
            }
        }
        Ok(log)
    }
}
