//! Several people with one name.
//!
//! Claims are stored under names as they were written. Once a name has facts, it goes on standing for
//! its first bearer in those. A second bearer is noted here instead of getting the alias, and a
//! new write by that name must say whom it means.

use std::collections::BTreeSet;

use easy_ext::ext;
use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{
    Basis, Claim, EntityUpdate, EntryKind, Envelope, Identity, NOTE, Name, RecordedClaim, SAME_AS,
};
use lifeworld_formats::quoted;
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::index::{Index, label_each};
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use lifeworld_storage::ClaimFilter;
use serde::{Deserialize, Serialize};

use super::{AmbiguousName, CatalogueView};
use crate::Result;

/// The updates of entities, by each alias that they give, in lower case.
pub(super) const ALIASES: Index =
    Index::of("given_aliases", &[EntityUpdate::KIND], |_, entries| {
        label_each(entries, |it: EntityUpdate| {
            it.aliases.into_iter().map(|alias| alias.to_lowercase())
        })
    });

pub(super) const FEED: lifeworld_kernel::feeds::Feed = lifeworld_kernel::feeds::Feed {
    relations: &["namesake"],
    fill: |demand, run| {
        let noted = demand.view.entries::<Namesake>(None)?.into_iter().map(|it| it.entry.name);
        for name in &BTreeSet::from_iter(noted) {
            run.insert(
                "namesake",
                demand.view.namesakes(name)?.iter().map(|it| [name.into(), it.into()]),
            )?;
        }
        Ok(())
    },
};

#[derive(Serialize, Deserialize)]
pub(crate) struct Namesake {
    pub name: Name,
    pub entity: Name,
    /// It no longer goes by the name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
}

impl EntryKind for Namesake {
    const KIND: &'static str = "namesake";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        let entity =
            Basis::Entry { kind: Name::trusted(EntityUpdate::KIND), key: self.entity.to_string() };
        let (key, entities) = (self.name.to_lowercase(), vec![self.entity.clone()]);
        Envelope { key, entities, basis: vec![entity], ..Envelope::default() }
    }
}

#[ext(NamesakesView)]
pub(crate) impl View<'_> {
    /// The entities that go by `name` besides the one that it stands for.
    fn namesakes(&self, name: &Name) -> Result<Vec<Name>> {
        let mut bearers = BTreeSet::new();
        for stored in self.entries::<Namesake>(Some(&name.to_lowercase()))? {
            let Namesake { entity, dropped, .. } = stored.entry;
            if dropped {
                bearers.remove(&entity)
            } else {
                bearers.insert(entity)
            };
        }
        let mut others = BTreeSet::new();
        for entity in bearers {
            let (updates, merges) = (self.entries::<EntityUpdate>(Some(&entity))?, self.merges()?);
            let merged = canonical(&merges, &entity);
            if updates.last().is_some_and(|it| !it.entry.removed)
                && merged != canonical(&merges, name)
            {
                others.insert(merged.clone());
            }
        }
        Ok(others.into_iter().collect())
    }

    /// An error that lists who it may be, if the claim names someone by an alias of several.
    fn refuse_ambiguous(&self, claim: &Claim) -> Result<()> {
        // Saying who a name is, is how an ambiguity is settled.
        if claim.predicate == SAME_AS {
            return Ok(());
        }
        let object = (claim.predicate != NOTE).then_some(&claim.object);
        [&claim.subject].into_iter().chain(object).try_for_each(|it| self.refuse_ambiguous_name(it))
    }

    fn refuse_ambiguous_name(&self, name: &Name) -> Result<()> {
        // The rules are asked only about an alias that more than one entity was ever given.
        let given = self.labelled::<EntityUpdate>(&ALIASES, &name.to_lowercase())?;
        let is_shared = given.iter().any(|it| it.entry.id != given[0].entry.id);
        let ambiguous = is_shared.then(|| self.ambiguous_names()).transpose()?.unwrap_or_default();
        let others = self.namesakes(name)?;
        let bearers = ambiguous.iter().filter(|it| is_like(it.0, name)).flat_map(|it| it.1);
        let mut entities = BTreeSet::from_iter(bearers.cloned());
        if !others.is_empty() {
            // An id always means its own entity.
            let first = self.name_meant(&self.merges()?, name)?;
            entities.extend((!is_like(&first, name)).then_some(first));
        }
        if entities.is_empty() {
            return Ok(());
        }
        let entities = entities.into_iter().chain(others).map(|it| it.to_string()).collect();
        Err(AmbiguousName { name: name.to_string(), entities }.into_error())
    }

    /// The aliases of `update` that stand for another, each with that other. Those that claims have
    /// used for it are taken out of the update, or it would lose their facts.
    ///
    /// A name that has facts and no entity may be a first Sam too. Only the owner's alias says that it
    /// is not, since a model gives every Sam that alias.
    fn shared_aliases(&self, update: &mut EntityUpdate) -> Result<Vec<(Name, Name)>> {
        let (keys, mut shared) = (Keys::new(self)?, Vec::new());
        let own = self.name_meant(&keys.merges, &update.id)?;
        for alias in update.aliases.clone() {
            let first = self.name_meant(&keys.merges, &alias)?;
            let is_declared = !self.entries::<EntityUpdate>(Some(&first))?.is_empty();
            if first == own
                || !is_declared && (self.session.role.is_none() || is_first_person(&alias))
            {
                continue;
            }
            let is_its_id = is_declared && is_like(&first, &alias);
            let uses_it = |RecordedClaim { claim, .. }: &RecordedClaim| {
                is_like(&claim.subject, &alias) || is_like(&claim.object, &alias)
            };
            if is_its_id || keys.claims_mentioning(&first)?.iter().any(uses_it) {
                update.aliases.retain(|it| *it != alias || is_its_id);
                shared.push((alias, first));
            }
        }
        Ok(shared)
    }

    /// For each name in a claim that others go by too, that it was not taken to mean them.
    fn namesake_warnings(&self, claim: &Claim) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        for name in
            [&claim.subject, &claim.object].into_iter().filter(|_| claim.predicate != SAME_AS)
        {
            let others =
                Vec::from_iter(self.namesakes(name)?.iter().map(|it| quoted(it).to_string()));
            if !others.is_empty() {
                warnings.push(format!(
                    "it is kept under {}, which is also a name of {}",
                    quoted(name),
                    others.join(", ")
                ));
            }
        }
        Ok(warnings)
    }

    /// What the aliases of `update` do to the facts that are there.
    fn alias_warnings(&self, update: &EntityUpdate, shared: &[(Name, Name)]) -> Vec<String> {
        let shared = shared.iter().filter(|(alias, _)| !update.aliases.contains(alias));
        let warn = |(alias, first): &(Name, Name)| {
            if is_like(alias, first) {
                let (name, id) = (quoted(first), quoted(&update.id));
                return format!(
                    "the facts about {name} stay apart, since that may be someone else; if it is {id}, add the fact {name} same_as {id}"
                );
            }
            let (alias, first) = (quoted(alias), quoted(first));
            format!(
                "{alias} is also a name of {first}, who keeps the facts under it; from now on, write by id"
            )
        };
        shared.map(warn).collect()
    }

    /// For each new alias that has facts and no entity: that those are about to become this one's.
    fn adoption_warnings(&self, update: &EntityUpdate) -> Result<Vec<(Name, String)>> {
        let (merges, mut warnings) = (self.merges()?, Vec::new());
        for alias in &update.aliases {
            let is_free = canonical(&merges, alias) == alias
                && *alias != update.id
                && self.entries::<EntityUpdate>(Some(alias))?.is_empty();
            if is_free && !self.claims(ClaimFilter::Subject(alias))?.is_empty() {
                let (name, id) = (quoted(alias), quoted(&update.id));
                let warning = format!(
                    "the facts about {name} are now about {id}; if that was someone else, remove the alias, and they go back"
                );
                warnings.push((alias.clone(), warning));
            }
        }
        Ok(warnings)
    }
}

#[ext(NamesakesWriter)]
pub(crate) impl Writer<'_> {
    /// Returns whether anything was new.
    fn note_namesakes(&mut self, update: &EntityUpdate, shared: &[(Name, Name)]) -> Result<bool> {
        let (view, mut changed) = (self.view()?, false);
        let taken = shared.iter().map(|it| (&it.0, false));
        for (name, dropped) in taken.chain(update.former_aliases.iter().map(|it| (it, true))) {
            if view.namesakes(name)?.contains(&update.id) == dropped {
                changed |=
                    self.add(&Namesake { name: name.clone(), entity: update.id.clone(), dropped })?;
            }
        }
        Ok(changed)
    }
}

fn is_like(one: &str, other: &str) -> bool {
    one.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}
