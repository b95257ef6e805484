//! What is affirmed and believed at one time, without reading what was or the rest of what is.

use std::cell::Cell;

use lifeworld_core::{Fact, Name, Time};
use lifeworld_storage::Scope;

use crate::Result;
use crate::keys::Keys;
use crate::view::View;

impl View<'_> {
    /// The first `limit` of them, in the order of [`Fact::sort_key`].
    pub fn current_facts(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
        at: Time,
        limit: usize,
    ) -> Result<Vec<Fact>> {
        let (mut facts, is_full) = (Vec::new(), Cell::new(limit == 0));
        let keep = |fact: Fact| {
            facts.extend((!is_full.get() && fact.is_current(at)).then_some(fact));
            is_full.set(facts.len() >= limit);
            Ok(())
        };
        match self.shared_beliefs()? {
            Some(ledger) => {
                let is_shown = |it: &str| self.mask.shows_predicate(it, &self.setup.ontology);
                let stored = |scope: Scope, keep: &mut dyn FnMut(Fact) -> Result<()>| {
                    ledger.for_each_current_fact(scope, at, is_shown, |it| {
                        keep(it).map(|()| !is_full.get())
                    })
                };
                self.amended(subject, predicate, stored, keep)?;
            }
            None => self.for_each_fact(subject, predicate, keep)?,
        }
        Ok(facts)
    }

    /// How many there are of all subjects, where that is known without reading them.
    pub fn count_current_facts(&self, predicate: Option<&Name>, at: Time) -> Result<Option<usize>> {
        let Some(ledger) = self.shared_beliefs()? else { return Ok(None) };
        let Some(counts) = ledger.count_current_facts(at)? else { return Ok(None) };
        let keys = Keys::new(self)?;
        let unstored = keys.unstored(None, predicate)?;
        let is_asked = |it: &Name| predicate.is_none_or(|asked| keys.ontology.meant(asked) == it);
        let is_stored = |it: &Name| is_asked(it) && self.mask.shows_predicate(it, keys.ontology);
        let mut count: usize = counts.iter().filter(|it| is_stored(&it.0)).map(|it| it.1).sum();
        for (subject, first) in &unstored.keys {
            for predicate in keys.group(first).iter().filter(|it| is_stored(it)) {
                ledger.for_each_fact(
                    Scope { subject: Some(subject), predicate: Some(predicate) },
                    |it| {
                        count -= usize::from(it.is_current(at));
                        Result::<()>::Ok(())
                    },
                )?;
            }
        }
        let derived = keys.derive_keys(unstored.keys.iter().cloned())?.facts;
        count += derived.iter().filter(|it| is_asked(&it.predicate) && it.is_current(at)).count();
        Ok(unstored.keeps_names().then_some(count))
    }
}
