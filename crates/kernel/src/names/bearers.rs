//! Questions about who bears a name that indexes answer, without reading every entity or claim.

use std::collections::BTreeSet;

use lifeworld_core::{EntityUpdate, Name, Ontology, spelling};
use lifeworld_storage::ClaimFilter;

use super::{Updates, index, standing};
use crate::Result;
use crate::index::{Index, label_each, on_ontology};
use crate::mask::ALIASES;
use crate::view::View;

/// With more names than this, reading every entity costs less than asking about each.
const MOST_ASKED: usize = 256;

/// The updates that give an entity the type User, or a kind of it.
pub(crate) const USERS: Index = Index {
    name: "users",
    kinds: &[<EntityUpdate as lifeworld_core::EntryKind>::KIND],
    labels: |setup, entries| {
        label_each(entries, |it: EntityUpdate| {
            it.kind.filter(|kind| is_user(&setup.ontology, kind)).map(|_| String::new())
        })
    },
    depends_on: on_ontology,
};

pub(super) fn is_user(Ontology { types, .. }: &Ontology, kind: &Name) -> bool {
    let ancestors = std::iter::successors(Some(kind), |it| types.get(*it)?.as_ref());
    ancestors.take(types.len() + 1).any(|it| *it == "User")
}

impl View<'_> {
    /// Those of every entity that has had one of `names` as its id or as an alias.
    pub(super) fn updates_naming<'n>(
        &self,
        names: impl IntoIterator<Item = &'n Name>,
    ) -> Result<Updates> {
        let (mut ids, mut updates) = (BTreeSet::new(), Vec::new());
        for name in names {
            ids.extend(
                self.labelled::<EntityUpdate>(&ALIASES, name)?.into_iter().map(|it| it.entry.id),
            );
            ids.insert(name.clone());
        }
        for id in &ids {
            updates.extend(self.entries(Some(id))?);
        }
        self.in_effect(updates)
    }

    /// Those of the users, and of all who go by an alias or by one of `spellings`. None if they are many.
    pub(super) fn updates_behind_merges(&self, spellings: &[Name]) -> Result<Option<Updates>> {
        let mut names = Vec::from_iter(self.labels(&ALIASES, "")?.into_iter().map(Name::trusted));
        if names.len() + spellings.len() > MOST_ASKED || self.ignores_stored() {
            return Ok(None);
        }
        names.extend(self.declared_users()?);
        self.updates_naming(names.iter().chain(spellings)).map(Some)
    }

    pub(super) fn declared_users(&self) -> Result<Vec<Name>> {
        let once = self.labelled::<EntityUpdate>(&USERS, "")?.into_iter().map(|it| it.entry.id);
        let mut users = Vec::new();
        for id in BTreeSet::from_iter(once) {
            let updates = self.in_effect(self.entries(Some(&id))?)?;
            let kind = standing(&updates).filter_map(|it| it.entry.kind.as_ref()).last();
            users.extend(kind.is_some_and(|it| is_user(&self.setup.ontology, it)).then_some(id));
        }
        Ok(users)
    }

    /// False if updating these entities cannot have changed which names are merged.
    pub(crate) fn may_rename(&self, ids: &[Name]) -> Result<bool> {
        if ids.len() > MOST_ASKED || !ids.is_empty() && !self.setup.pack()?.has_stock_beliefs() {
            return Ok(true);
        }
        let names_another = |it: &EntityUpdate| {
            !it.aliases.is_empty()
                || it.kind.as_ref().is_some_and(|it| is_user(&self.setup.ontology, it))
        };
        for id in ids {
            let spellings = index::form_of(id).map(|it| self.unmasked_ledger().spellings(Some(it)));
            if spelling::is_first_person(id)
                || spellings.transpose()?.into_iter().flatten().any(|it| it.is_variant)
                || !self.labelled::<EntityUpdate>(&ALIASES, id)?.is_empty()
                || self.entries::<EntityUpdate>(Some(id))?.iter().any(|it| names_another(&it.entry))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The roles that wrote this view's claims, and the sources of the other claims.
    pub fn witnesses(&self) -> Result<BTreeSet<Name>> {
        let mut names = BTreeSet::new();
        match self.shared() {
            Some(ledger) if index::is_current(ledger, &self.setup.ontology)? => {
                names.extend(ledger.witnesses(|subject, predicate, id| {
                    self.claim(subject, predicate, id).map(|it| it.is_some())
                })?);
            }
            _ => self.for_each_claim(ClaimFilter::All, |stored| {
                names.insert(stored.witness().clone());
                Ok(())
            })?,
        }
        Ok(names)
    }
}
