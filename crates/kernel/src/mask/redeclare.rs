//! Replacing a world's ontology without revealing anything that the new one does not speak of.

use std::collections::BTreeSet;

use lifeworld_core::{Name, Ontology};
use lifeworld_storage::{ClaimFilter, EntryFilter};

use super::areas::stated_predicates;
use crate::Result;
use crate::view::View;
use crate::write::Writer;

impl Writer<'_> {
    /// Stores `own` in place of the world's own ontology. What was sensitive stays so unless `own`
    /// says `sensitive: false`, and keeps its life area unless `own` marks it in another. Returns a
    /// warning if anything was kept.
    pub fn replace_ontology(&mut self, mut own: Ontology) -> Result<Option<String>> {
        let view = self.view()?;
        let (old, mut new) = (&view.setup.ontology, lifeworld_rules::stock_ontology().clone());
        new.extend(own.clone());
        let is_exposed = |name: &Name| {
            let (was, said) = (old.predicate(name), own.predicates.get(new.meant(name)));
            let is_now = new.predicate(name);
            let moves =
                is_now.life_area != was.life_area && said.is_none_or(|it| it.life_area.is_none());
            was.is_sensitive()
                && said.is_none_or(|it| it.sensitive != Some(false))
                && (!is_now.is_sensitive() || moves)
        };
        let mut exposed =
            BTreeSet::from_iter(old.predicates.keys().filter(|it| is_exposed(it)).cloned());
        // Aliases, and names that only their words made sensitive, matter once they are in use.
        exposed.extend(view.predicates_in_use()?.into_iter().filter(is_exposed));

        for name in &exposed {
            let kept = own.predicates.entry(new.meant(name).clone()).or_default();
            kept.sensitive = Some(true);
            // Another area would reveal it to the roles that have consent to that one.
            let given = kept.life_area.take().filter(|_| new.predicate(name).is_sensitive());
            kept.life_area = given.or(old.predicate(name).life_area.clone());
        }
        self.add(&own)?;
        let names = Vec::from_iter(exposed.iter().map(Name::as_str)).join(", ");
        Ok((!exposed.is_empty()).then(|| {
            format!(
                "these predicates were sensitive and stay so: {names}; to show one to every role, \
                 declare it with `sensitive: false`"
            )
        }))
    }
}

impl View<'_> {
    fn predicates_in_use(&self) -> Result<BTreeSet<Name>> {
        let (ledger, mut names) = (self.unmasked_ledger(), BTreeSet::new());
        ledger.for_each_claim(ClaimFilter::All, |stored| {
            names.insert(stored.claim.predicate);
            Result::<()>::Ok(())
        })?;
        ledger.for_each_entry(EntryFilter::All, |stored| {
            names.extend(stated_predicates(&stored.entry, &self.setup));
            Result::<()>::Ok(())
        })?;
        Ok(names)
    }
}
