//! Trust in sources: learnt at a consolidation, from the claims that every role may see.

use std::borrow::Cow;
use std::collections::BTreeSet;

use lifeworld_core::{Entry, EntryKind, LearntTrust, Name, Recorded, RecordedClaim, Time};
use lifeworld_rules::Merges;
use lifeworld_storage::{ClaimFilter, EntryFilter};

use super::derive::Pipeline;
use crate::keys::{Key, Keys};
use crate::pool::side_by_side;
use crate::setup::Setup;
use crate::view::{View, collect, decode};
use crate::write::Writer;
use crate::{Error, Result, Session};

impl View<'_> {
    /// That in force for this view.
    pub fn learnt_trust(&self) -> Result<LearntTrust> {
        let (write, at) =
            (self.up_to_write.unwrap_or(i64::MAX), self.known_at.unwrap_or(Time::FOREVER));
        let latest = self.unmasked_ledger().latest_entry(LearntTrust::KIND, write, at)?;
        latest.map_or(Ok(LearntTrust::default()), |stored| Ok(decode(stored)?.entry))
    }
}

/// What a consolidation with this stamp learns from the writes before it. `stored` is a view of
/// the ledger as those writes left it, if there is one.
fn learn(session: &Session, recorded: &Recorded, stored: Option<&View>) -> Result<LearntTrust> {
    // No role has the empty name, so it wrote nothing and has no consent.
    let mut view =
        session.view()?.rewound(Some(&Name::trusted("")), recorded.write - 1, recorded.at)?;
    let then = Setup::as_of(&view, recorded.write - 1)?;
    if then.pack().is_ok() {
        view.setup = then;
    }
    let (pack, ontology, merges) = (view.setup.pack()?, &view.setup.ontology, view.merges()?);
    let context = view.setup.context(&merges, None);
    let single_valued = view.setup.single_valued(None)?;
    let has_one_value = |it: &Name| single_valued.contains(it);
    let polled = stored.map(|it| polled_keys(it, &view.setup, &merges)).transpose()?.flatten();
    let feed = |pipeline: &mut Pipeline| {
        let Some(polled) = polled else { return view.feed_all(&merges, has_one_value, pipeline) };
        let keys = Keys::with_merges(&view, Cow::Borrowed(&merges))?;
        polled.iter().filter(|key| keys.group(&key.1).iter().any(has_one_value)).try_for_each(
            |key| {
                keys.own_claims(key)?.into_iter().try_for_each(|claim| pipeline.push(claim))?;
                pipeline.boundary()
            },
        )
    };
    let mut answers = Vec::new();
    side_by_side(
        |start| view.in_chunks(&merges, feed, start),
        |claims: Vec<RecordedClaim>| Ok(pack.poll_answers(&claims, &context)?),
        |found| {
            answers.extend(found);
            Ok(())
        },
    )?;
    Ok(pack.learn_trust(&answers, ontology)?)
}

/// The keys that can hold a poll under `setup` and `merges`, if what is stored tells. Hiding claims
/// only takes polls away.
fn polled_keys(stored: &View, setup: &Setup, merges: &Merges) -> Result<Option<Vec<Key>>> {
    let is_alike = setup.pack()?.has_stock_beliefs()
        && setup.belief_digest()? == stored.setup.belief_digest()?
        && stored.merges()? == *merges;
    Ok(stored.stored_beliefs()?.filter(|_| is_alike).map(|it| it.polled_keys()).transpose()?)
}

impl Writer<'_> {
    /// Adds nothing if the ledger has taught nothing new.
    pub fn learn_trust(&mut self) -> Result<()> {
        let view = self.view()?;
        let stored = (!self.changed_ledger).then_some(&view);
        let (known, learnt) = (view.learnt_trust()?, learn(self.session, &self.recorded, stored)?);
        if learnt != known {
            self.add(&learnt)?;
        }
        Ok(())
    }

    /// Runs `erase`, and then learns again all that was learnt from `first_write` on, as if what it
    /// took had never been there. The caller has the beliefs derived again.
    pub fn unlearning(&self, first_write: i64, erase: impl FnOnce() -> Result<()>) -> Result<()> {
        let kind = EntryFilter::Kind(LearntTrust::KIND);
        let mut stale = collect(|keep| self.ledger.for_each_entry(kind, keep))?;
        stale.retain(|it| it.recorded.write >= first_write);
        erase()?;
        stale.iter().try_for_each(|it| self.ledger.delete_entry(it.sequence))?;
        let mut known: LearntTrust =
            crate::setup::latest(&self.ledger, i64::MAX)?.unwrap_or_default();
        for recorded in stale.iter().map(|it| &it.recorded) {
            let learnt = learn(self.session, recorded, None)?;
            if learnt != known {
                self.ledger.restore_entry(&Entry::new(&learnt).map_err(Error::input)?, recorded)?;
                known = learnt;
            }
        }
        Ok(())
    }
}

/// The keys with a claim from a witness whose learnt trust is not what it was `before`.
pub(super) fn keys_swayed(keys: &Keys, before: &Setup) -> Result<BTreeSet<Key>> {
    let (old, new) = (&before.ontology.learnt_trust, &keys.ontology.learnt_trust);
    let mut swayed = BTreeSet::new();
    keys.view.for_each_reading(ClaimFilter::All, |stored| {
        if old.get(stored.witness()) != new.get(stored.witness()) {
            swayed.insert(keys.of(&stored.claim.subject, &stored.claim.predicate));
        }
        Ok(())
    })?;
    Ok(swayed)
}
