//! Counts over current facts, so that the rules about life areas need not load the facts themselves.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{EntityUpdate, EntryKind, Fact, Name, Standing, Time};
use lifeworld_rules::Run;
use lifeworld_storage::{EntryFilter, Selection};

use crate::Result;
use crate::beliefs::canonical;
use crate::feeds::Feed;
use crate::view::View;

pub(super) const RELATIONS: &[&str] = &["predicate_use", "member_observed"];
/// Both ends of these may be members of a life area without being declared.
const MEMBERSHIPS: [&str; 5] =
    ["affects_life_area", "part_of", "has_goal", "has_habit", "works_on"];

pub(crate) const FEED: Feed = Feed {
    relations: RELATIONS,
    fill: |demand, run| {
        let mut statistics = Statistics::new(demand.view, demand.at);
        let selection = Selection { whole: &[], current: &statistics.predicates(), at: demand.at };
        demand.view.for_each_selected_fact(selection, |fact| statistics.add(&fact))?;
        statistics.load(run)
    },
};

pub struct Statistics<'a> {
    view: &'a View<'a>,
    at: Time,
    /// How many facts, how many of them stale, and the last observation.
    uses: BTreeMap<Name, (i64, i64, Time)>,
    members: BTreeSet<Name>,
}

impl<'a> Statistics<'a> {
    pub fn new(view: &'a View<'a>, at: Time) -> Self {
        Self { view, at, uses: BTreeMap::new(), members: BTreeSet::new() }
    }

    /// Those whose current facts it must be shown.
    pub fn predicates(&self) -> Vec<Name> {
        let placed =
            self.view.setup.ontology.predicates.iter().filter(|(_, it)| it.life_area.is_some());
        placed.map(|(name, _)| name.clone()).chain(MEMBERSHIPS.map(Name::trusted)).collect()
    }

    pub fn add(&mut self, fact: &Fact) {
        if !fact.is_current(self.at) {
            return;
        }
        let ontology = &self.view.setup.ontology;
        if ontology.predicate(&fact.predicate).life_area.is_some() {
            let (facts, stale, last) =
                self.uses.entry(fact.predicate.clone()).or_insert((0, 0, Time::BEGINNING));
            *facts += 1;
            *stale += i64::from(fact.weight(self.at, ontology) < fact.confidence / 2.0);
            if fact.last_observed <= self.at {
                *last = fact.last_observed.max(*last);
            }
        }
        if MEMBERSHIPS.contains(&fact.predicate.as_str()) {
            self.members.extend([fact.subject.clone(), fact.object.clone()]);
        }
    }

    pub fn load(mut self, run: &mut Run) -> Result<()> {
        let uses = self.uses.iter().map(|(name, &(facts, stale, last))| {
            [name.into(), facts.into(), stale.into(), last.into()]
        });
        run.insert("predicate_use", uses)?;

        let merges = self.view.merges()?;
        self.view.for_each_entry(EntryFilter::Kind(EntityUpdate::KIND), |stored| {
            self.members
                .insert(canonical(&merges, &Name::trusted(stored.entry.envelope.key)).clone());
            Ok(())
        })?;
        let mut observed = BTreeMap::new();
        let mut note = |fact: Fact| {
            if fact.standing != Standing::Retracted
                && fact.last_observed <= self.at
                && self.members.contains(&fact.subject)
            {
                let last = observed.entry(fact.subject).or_insert(Time::BEGINNING);
                *last = fact.last_observed.max(*last);
            }
            Result::<()>::Ok(())
        };
        match self.view.shared_beliefs()? {
            _ if self.members.is_empty() => {}
            Some(_) => {
                for subject in &self.members {
                    self.view.for_each_fact(Some(subject), None, &mut note)?;
                }
            }
            None => self.view.for_each_fact(None, None, note)?,
        }
        Ok(run.insert(
            "member_observed",
            observed.iter().map(|(name, &time)| [name.into(), time.into()]),
        )?)
    }
}
