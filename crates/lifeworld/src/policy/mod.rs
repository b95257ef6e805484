//! The owner's policy: laying it down, and asking what it allows. `rules/policy/` does the judging.

mod consent;
mod decide;
mod file;
mod lessons;
mod log;
mod rules;
mod veto;

use std::collections::BTreeMap;

use lifeworld_core::policy::{Consent, Lesson, LessonMode, PolicyRule, ValueProfile};
use lifeworld_core::{Cell, EntryKind, Recorded};
use lifeworld_rules::{Results, Run};
use lifeworld_storage::{Current, EntryFilter, Transaction};

pub use self::consent::{ConsentRecord, SetConsent};
pub(crate) use self::consent::{consents_in_force, feed};
pub use self::decide::{Decision, Proposal, Reason};
pub(crate) use self::lessons::apply_lessons;
pub use self::lessons::{LessonRecord, LessonStatus};
pub use self::log::PolicyChange;
pub use self::rules::{Policy, PolicySet};
pub(crate) use self::veto::vetoed;
use crate::Result;
use crate::erase::ErasureRecord;
use crate::view::{View, decode};

/// The kinds of entry that only the owner writes.
const OWNERS_WORD: [&str; 6] = [
    PolicyRule::KIND,
    Consent::KIND,
    ValueProfile::KIND,
    LessonMode::KIND,
    lessons::Amendment::KIND,
    ErasureRecord::KIND,
];

pub(crate) fn is_owners_word(kind: &str) -> bool {
    OWNERS_WORD.contains(&kind)
}

/// Whether no consent shows this kind of entry to another role. A rule can name what it guards.
pub(crate) fn is_private(kind: &str) -> bool {
    is_owners_word(kind) || kind == Lesson::KIND || kind == decide::Use::KIND
}

/// The latest entry under each key of those that `counts`, in the order of their keys. Unmasked.
fn current<T: EntryKind>(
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

fn current_values<T: EntryKind>(ledger: &Transaction) -> Result<Vec<T>> {
    Ok(current(ledger, |_| true)?.into_iter().map(|it| it.value).collect())
}

/// Writes the SQL tables of policy again from the ledger's entries.
pub(crate) fn project(ledger: &Transaction) -> Result<()> {
    project_into(ledger, ledger)
}

pub(crate) fn project_into(ledger: &Transaction, target: &Transaction) -> Result<()> {
    let all = |_: &Recorded| true;
    Ok(target.replace_policy_tables(
        &current(ledger, all)?,
        &current(ledger, all)?,
        &current(ledger, all)?,
    )?)
}

impl View<'_> {
    /// Like [`View::evaluate`] at the present, with more inputs from `give`.
    fn evaluate_given(
        &self,
        relations: &[&str],
        give: impl FnOnce(&mut Run) -> Result<()>,
    ) -> Result<Results<'_>> {
        let program = self.setup.pack()?.over_stored_beliefs();
        let wanted: Vec<_> =
            relations.iter().filter_map(|name| program.library_relation(name)).collect();
        let mut run = self.inputs(program, self.now, &wanted)?;
        give(&mut run)?;
        Ok(run.evaluate(&wanted)?)
    }
}

fn text(cell: &Cell) -> &str {
    if let Cell::Text(text) = cell { text } else { "" }
}
