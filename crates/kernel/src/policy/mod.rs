//! The part of the owner's policy that every view and every write depends on.

mod veto;

use std::collections::BTreeMap;

use lifeworld_core::policy::{Consent, PolicyRule, ValueProfile};
use lifeworld_core::{EntryKind, Recorded, Time};
use lifeworld_storage::{Current, EntryFilter, Transaction};

pub use self::veto::vetoed;
use crate::Result;
use crate::view::decode;

/// The kinds of entry that [`project`] reads.
pub(crate) const PROJECTED: [&str; 3] = [PolicyRule::KIND, Consent::KIND, ValueProfile::KIND];

/// The latest entry under each key of those that `counts`, in the order of their keys. Unmasked.
pub fn current<T: EntryKind>(
    ledger: &Transaction,
    counts: impl Fn(&Recorded) -> bool,
) -> Result<Vec<Current<T>>> {
    let mut latest = BTreeMap::new();
    ledger.for_each_entry(EntryFilter::Kind(T::KIND), |stored| {
        if counts(&stored.recorded) {
            let key = stored.entry.envelope.key.clone();
            let created_at =
                latest.remove(&key).map_or(stored.recorded.at, |(created_at, _)| created_at);
            latest.insert(key, (created_at, stored));
        }
        Result::<()>::Ok(())
    })?;
    let read = |(created_at, stored)| {
        let stored = decode(stored)?;
        Ok(Current { value: stored.entry, created_at, updated_at: stored.recorded.at })
    };
    latest.into_values().map(read).collect()
}

pub fn current_values<T: EntryKind>(ledger: &Transaction) -> Result<Vec<T>> {
    Ok(current(ledger, |_| true)?.into_iter().map(|it| it.value).collect())
}

/// Writes the SQL tables of policy again from the ledger's entries.
pub fn project(ledger: &Transaction) -> Result<()> {
    project_into(ledger, ledger)
}

pub fn project_into(ledger: &Transaction, target: &Transaction) -> Result<()> {
    let all = |_: &Recorded| true;
    Ok(target.replace_policy_tables(
        &current(ledger, all)?,
        &current(ledger, all)?,
        &current(ledger, all)?,
    )?)
}

/// Of every role.
pub fn consents_in_force(
    ledger: &Transaction,
    now: Time,
    counts: impl Fn(&Recorded) -> bool,
) -> Result<Vec<Consent>> {
    let latest = current::<Consent>(ledger, counts)?.into_iter().map(|it| it.value);
    Ok(latest.filter(|it| !it.has_expired(now)).collect())
}
