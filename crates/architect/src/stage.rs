//! A scene's state at one moment.

use std::collections::BTreeSet;

use lifeworld_core::scene::{SceneFact, ScenePredicate};
use lifeworld_core::{Claim, Fact, Name, NameError, Standing, Time};
use lifeworld_rules::{Datum, RulesError, Run};

#[derive(Clone, Debug, PartialEq)]
pub struct Stage {
    pub clock: Time,
    facts: BTreeSet<SceneFact>,
}

impl Stage {
    /// Whether `fact` is, at some time, part of a scene's state.
    pub fn holds(fact: &Fact) -> bool {
        fact.predicate.starts_with("scene_")
            && fact.standing == Standing::Believed
            && !fact.negated
            && !fact.contested
    }

    /// The state at `at`, or else at the scene's own clock. `None` if no scene has begun by then.
    pub fn of(facts: &[Fact], at: Option<Time>) -> Option<Self> {
        let facts = facts.iter().filter(|fact| Self::holds(fact));
        let ticks = facts.clone().filter(|fact| fact.predicate == ScenePredicate::Clock.name());
        let clock = ticks
            .map(|fact| fact.valid_from)
            .filter(|tick| at.is_none_or(|at| *tick <= at))
            .max()?;
        let current = facts.filter(|fact| fact.covers(clock));
        let facts = current
            .filter_map(|it| SceneFact::from_statement(&it.subject, &it.predicate, &it.object));
        Some(Self { clock, facts: facts.collect() })
    }

    /// Fills the `scene_*` relations.
    pub fn load(&self, run: &mut Run) -> Result<(), RulesError> {
        for predicate in ScenePredicate::ALL.into_iter().filter(|it| *it != ScenePredicate::Clock) {
            let rows = self.all(predicate).map(|SceneFact { thing, key, value, .. }| {
                let key = predicate.separator().map(|_| key);
                Vec::from_iter(
                    [Some(thing), key, Some(value)].into_iter().flatten().map(Datum::from),
                )
            });
            run.insert(predicate.name(), rows)?;
        }
        Ok(())
    }

    pub(crate) fn all(&self, predicate: ScenePredicate) -> impl Iterator<Item = &SceneFact> {
        self.facts
            .range(SceneFact::new(predicate, "", "", "")..)
            .take_while(move |it| it.predicate == predicate)
    }

    pub(crate) fn about(
        &self,
        predicate: ScenePredicate,
        thing: &str,
    ) -> impl Iterator<Item = &SceneFact> {
        let facts = self.facts.range(SceneFact::new(predicate, thing, "", "")..);
        facts.take_while(move |it| it.predicate == predicate && it.thing == thing)
    }

    pub(crate) fn value(&self, predicate: ScenePredicate, thing: &str, key: &str) -> Option<&str> {
        let first = self.facts.range(SceneFact::new(predicate, thing, key, "")..).next()?;
        (first.predicate == predicate && first.thing == thing && first.key == key)
            .then_some(&first.value)
    }

    pub(crate) fn kind(&self, thing: &str) -> Option<&str> {
        self.value(ScenePredicate::Kind, thing, "")
    }

    pub(crate) fn things(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.all(ScenePredicate::Kind)
            .filter(move |it| it.value == kind)
            .map(|it| it.thing.as_str())
    }

    pub(crate) fn is_public(&self, thing: &str, name: &str) -> bool {
        self.facts.contains(&SceneFact::new(ScenePredicate::Public, thing, "", name))
    }

    /// As names and values.
    pub(crate) fn public_attributes(&self, thing: &str) -> impl Iterator<Item = (&str, &str)> {
        let public = self
            .about(ScenePredicate::Attribute, thing)
            .filter(|it| self.is_public(&it.thing, &it.key));
        public.map(|it| (it.key.as_str(), it.value.as_str()))
    }

    /// Replaces whatever values the thing has under this key.
    pub(crate) fn set(
        &mut self,
        predicate: ScenePredicate,
        thing: &str,
        key: &str,
        value: Option<&str>,
    ) {
        for old in Vec::from_iter(self.about(predicate, thing).filter(|it| it.key == key).cloned())
        {
            self.facts.remove(&old);
        }
        self.facts.extend(value.map(|value| SceneFact::new(predicate, thing, key, value)));
    }

    pub(crate) fn mark(&mut self, fact: SceneFact, is_so: bool) {
        if is_so {
            self.facts.insert(fact);
        } else {
            self.facts.remove(&fact);
        }
    }

    /// The claims that turn this state into `next`, all from its clock.
    ///
    /// What stops being so is denied. A new value would end the old only under the stock
    /// ontology, which users may override, and one place or one owner must not depend on that.
    pub fn claims_for(&self, next: &Self, event: &Name) -> Result<Vec<Claim>, NameError> {
        let begun = next.facts.difference(&self.facts).map(|fact| fact.claim(next.clock, event));
        let ended = self.facts.difference(&next.facts).map(|fact| fact.claim(next.clock, event));
        begun.chain(ended.map(|claim| Ok(Claim { negated: true, ..claim? }))).collect()
    }
}
