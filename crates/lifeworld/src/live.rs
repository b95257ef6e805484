//! What the live loop, which is a crate of its own, needs of a world. None of it is promised.

use easy_ext::ext;
use lifeworld_core::{Claim, Digest, Name, Order as _};
use lifeworld_kernel::step::Step;
use lifeworld_kernel::view::{self, View};
use lifeworld_planner::Workspace;
use lifeworld_storage::LiveLock;
use serde_json::Value;

use crate::planning::PlanningView;
use crate::{Decision, Error, FactsQuery, NewClaim, Result, World};

#[doc(hidden)]
impl World {
    pub fn workspace(&self) -> Option<&Workspace> {
        crate::planning::workspace(&self.session)
    }

    /// The loop may run for as long as the lock is kept.
    pub fn lock_live(&self) -> Result<LiveLock> {
        self.session.store.lock_live()?.ok_or_else(|| {
            let path = self.session.store.path().display();
            Error::input(format!("a live loop is already running on {path}; stop that one first"))
        })
    }

    /// It changes whenever the ledger does, by any process.
    pub fn ledger_version(&self) -> Result<i64> {
        Ok(self.session.store.read()?.last_write()?)
    }

    /// What this role's loop last saved.
    pub fn live_state(&self) -> Result<Option<String>> {
        Ok(self.session.store.read()?.live_state(self.role())?)
    }

    pub fn live_state_is_erased(&self) -> Result<bool> {
        Ok(self.session.store.read()?.live_state_is_erased(self.role())?)
    }

    /// `impersonal` is what an erasure leaves of `whole`. If one came since the last save, only
    /// that is kept and the answer is false, so that a running loop cannot bring anything back.
    pub fn save_live_state(&self, whole: &str, impersonal: &str) -> Result<bool> {
        let ledger = self.session.store.write()?;
        let is_whole = !ledger.live_state_is_erased(self.role())?;
        ledger.set_live_state(
            self.role(),
            if is_whole { whole } else { impersonal },
            impersonal,
        )?;
        ledger.commit()?;
        Ok(is_whole)
    }

    /// Stores `world_timeline` and `entity_states` without the rest of a consolidation. Returns
    /// the names of those that changed.
    pub fn store_states(&self) -> Result<Vec<String>> {
        self.require_owner("store derived tables")?;
        let Step::Kept { names, derive, inputs } = crate::time::TIMELINE else {
            unreachable!("the timeline is kept while its inputs stay the same")
        };
        self.write(|writer| {
            let (view, ledger) = (writer.view()?, &writer.ledger);
            let (inputs, mut changed) = (inputs(&view)?.map(Digest::finish), Vec::new());
            let stored = names.iter().map(|name| ledger.table_inputs(name));
            let stored = stored.collect::<Result<Vec<_>, _>>()?;
            if inputs.is_some() && stored.iter().all(|stored| *stored == inputs) {
                return Ok(changed);
            }
            for table in derive(&view)? {
                changed.extend(ledger.replace_table(&table)?.then(|| table.name.clone()));
                inputs.map(|inputs| ledger.set_table_inputs(&table.name, inputs)).transpose()?;
            }
            Ok(changed)
        })
    }

    /// The strictest of what policy says about a step. An allowed one counts against its rate limits.
    pub fn permit_step(&self, action: &str, args: &[Value]) -> Result<Decision> {
        let planner = self.view()?.planner()?;
        let unknown = || Error::not_found(format!("the workspace has no action {action:?}"));
        let mut action = planner.workspace().action(action).ok_or_else(unknown)?.clone();
        if action.cost_expression.is_some() {
            let cost =
                self.view()?.assess(|_, assessment| Ok(assessment.cost(&action.id, args)))?;
            // A step that the facts no longer price must not slip under a limit on cost.
            action.cost = cost.unwrap_or(crate::Cost::MOST);
        }
        let decisions = self.permit_all(&crate::planning::proposals(&planner, &action, args))?;
        decisions.into_iter().max_by_key(|decision| decision.effect).ok_or_else(unknown)
    }

    /// Claims what the `remove` and `add` of a step say, now that it was taken.
    pub fn record_step(&self, action: &str, args: &[Value]) -> Result<()> {
        let planner = self.view()?.planner()?;
        let [removed, added] = planner.fact_effects(action, args);
        if removed.is_empty() && added.is_empty() {
            return Ok(());
        }
        self.write(|writer| {
            let view = writer.view()?;
            let claim = |subject: &str, predicate: &str, object: &str| {
                // An effect is a change that starts now, and not one more opinion.
                NewClaim::new(subject, predicate, object)
                    .source(format!("action:{action}"))
                    .valid_from(view.now.to_string())
            };
            let mut claims: Vec<Claim> = Vec::new();
            for &(subject, predicate, object) in &removed {
                let mut query = FactsQuery::default().predicate(predicate);
                query.subject = subject.map(str::to_owned);
                for fact in self.facts(&query)? {
                    let statement = (Some(&*fact.subject), predicate, Some(&*fact.object));
                    if object.is_none_or(|it| it == fact.object) && !added.contains(&statement) {
                        let denial = claim(&fact.subject, predicate, &fact.object).negated(true);
                        claims.extend(view.guarded(denial)?.resolve(&view)?);
                    }
                }
            }
            for &(subject, predicate, object) in &added {
                let Some((subject, object)) = subject.zip(object) else { continue };
                claims.extend(claim(subject, predicate, object).resolve(&view)?);
            }
            writer.add_claims(&claims).map(drop)
        })
    }
}

#[ext]
impl View<'_> {
    /// A denial gives away what it denies, so it takes the flags of the claims about that.
    fn guarded(&self, mut denial: NewClaim) -> Result<NewClaim> {
        let subject = view::name("subject", &denial.subject)?;
        let predicate = view::predicate(&denial.predicate)?;
        let merges = self.merges()?;
        for stored in self.claims_about(&merges, &subject, Some(&predicate))? {
            let Claim { object, flags, .. } = &stored.claim;
            if merges.get(object).unwrap_or(object).as_str() == denial.object {
                denial.flags.extend(flags.iter().map(Name::to_string));
            }
        }
        denial.flags.order();
        denial.flags.dedup();
        Ok(denial)
    }
}
