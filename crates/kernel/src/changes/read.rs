//! A view's changes: the stored ones where it may read them, and otherwise replayed.

use std::collections::BTreeSet;

use lifeworld_core::{BeliefChange, Name, Time};
use lifeworld_storage::{ChangeFilter, ClaimFilter, KeyChanges, Transaction};

use super::{Act, Past, past};
use crate::Result;
use crate::keys::{Key, Keys};

/// What it leaves out does not narrow the changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct ChangeScope<'a> {
    /// By any of its names.
    pub subject: Option<&'a Name>,
    pub predicate: Option<&'a Name>,
    /// Only what was recorded then or later.
    pub since: Option<Time>,
    pub first_write: i64,
}

/// The last writes to some keys.
#[derive(Default)]
struct Window {
    stored: Vec<KeyChanges>,
    replayed: BTreeSet<Key>,
    /// The first write and key of which it has all changes. None if it reaches the scope's start.
    floor: Option<(i64, Option<Key>)>,
}

impl Keys<'_> {
    /// The last `limit` changes in `scope` that are `wanted`, in the order of write and key.
    pub fn changes(
        &self,
        scope: ChangeScope,
        limit: usize,
        wanted: &dyn Fn(&BeliefChange) -> bool,
    ) -> Result<Vec<BeliefChange>> {
        let subject = scope.subject.map(|it| self.view.name_meant(&self.merges, it)).transpose()?;
        let predicate = scope.predicate.map(|it| self.ontology.meant(it));
        let scope = ChangeScope { subject: subject.as_ref(), predicate, ..scope };
        let is_wanted = |change: &BeliefChange| {
            scope.since.is_none_or(|since| change.recorded.at >= since)
                && scope.predicate.is_none_or(|it| change.predicate == *it)
                && wanted(change)
        };
        let ledger = self.view.shared_beliefs()?;
        let writes = if ledger.is_some() { Vec::new() } else { self.writes(scope)? };
        // Few of a long history's writes are needed for its last changes, but some change nothing.
        let mut size = limit.max(1);
        loop {
            let mut window = match ledger {
                Some(ledger) => self.stored_window(ledger, scope, size)?,
                None => Window::of(&writes, size),
            };
            let first_write = window.floor.as_ref().map_or(scope.first_write, |floor| floor.0);
            if self.view.stored_beliefs()?.is_none() {
                self.add_flipped_keys(&mut window, scope, first_write)?;
            }

            let mut log = Vec::new();
            for row in &window.stored {
                let mut changes = Vec::new();
                for change in row.unpack() {
                    changes.extend(Some(change?).filter(is_wanted));
                }
                log.push(((row.recorded.write, Some(row.key.clone())), changes));
            }
            if !window.replayed.is_empty() {
                let past = Past::of(self.view, first_write)?;
                self.in_chunks(window.replayed, |chunk| {
                    let claims = Vec::from_iter(chunk.into_iter().flat_map(|(_, claims)| claims));
                    for mut told in past.replay(self, &claims, None)? {
                        told.changes.retain(is_wanted);
                        log.push(((told.recorded.write, Some(told.key)), told.changes));
                    }
                    Ok(())
                })?;
            }
            log.retain(|(place, _)| window.floor.as_ref().is_none_or(|floor| place >= floor));
            log.sort_by(|a, b| a.0.cmp(&b.0));

            let mut log = Vec::from_iter(log.into_iter().flat_map(|(_, changes)| changes));
            if log.len() >= limit || window.floor.is_none() {
                return Ok(log.split_off(log.len().saturating_sub(limit)));
            }
            size = size.saturating_mul(4);
        }
    }

    fn stored_window(
        &self,
        ledger: &Transaction,
        scope: ChangeScope,
        size: usize,
    ) -> Result<Window> {
        let mut window = Window::default();
        let first_write = match scope.since {
            None => scope.first_write,
            Some(since) => {
                ledger.first_write_since(since)?.unwrap_or(i64::MAX).max(scope.first_write)
            }
        };
        // The rows are under the owner's names, which may stand for more or fewer than the view's.
        let merged =
            if self.view.mask.hides_nothing() { None } else { Some(ledger.merged_names()?) };
        let merged =
            merged.filter(|it| !it.iter().map(|(name, into)| (name, into)).eq(self.merges.iter()));
        let subject = scope.subject.map(|it| self.name(it));
        let head = scope.predicate.and_then(|it| self.group(it).first().cloned());
        let filter = ChangeFilter {
            subject: subject.as_deref().filter(|_| merged.is_none()),
            predicate: head.as_deref(),
            first_write,
        };
        let rows = ledger.latest_changes(filter, size)?;
        window.floor = rows.get(size - 1).map(|row| match merged {
            None => (row.recorded.write, Some(row.key.clone())),
            Some(_) => (row.recorded.write + 1, None),
        });
        let is_in_scope = |key: &Key| subject.as_ref().is_none_or(|it| *it == key.0);
        for row in rows {
            if self.stored_for(&row.key)?.is_some() {
                window.stored.extend(is_in_scope(&row.key).then_some(row));
            } else {
                let others = merged.iter().flatten().filter(|it| it.1 == row.key.0).map(|it| &it.0);
                let keys = others.chain([&row.key.0]).map(|name| self.of(name, &row.key.1));
                window.replayed.extend(keys.filter(is_in_scope));
            }
        }
        Ok(window)
    }

    /// A change of rules may flip any key, without a write to it that would put it in the window.
    fn add_flipped_keys(
        &self,
        window: &mut Window,
        scope: ChangeScope,
        first_write: i64,
    ) -> Result<()> {
        let is_in_window = |(recorded, _): &(lifeworld_core::Recorded, _)| {
            recorded.write >= first_write.max(2) && scope.since.is_none_or(|it| recorded.at >= it)
        };
        if !past::writes(self.view)?.iter().any(is_in_window) {
            return Ok(());
        }
        if self.view.shared_beliefs()?.is_some() {
            window.replayed.extend(self.unstored(scope.subject, scope.predicate)?.keys);
            return Ok(());
        }
        let all = self.writes(ChangeScope { since: None, first_write: 0, ..scope })?;
        window.replayed.extend(all.into_iter().map(|it| it.1));
        Ok(())
    }

    /// Each write in `scope` with each key that it touched, in order, from the claims alone.
    fn writes(&self, scope: ChangeScope) -> Result<Vec<(i64, Key)>> {
        let (group, mut writes) = (scope.predicate.map(|it| self.group(it)), Vec::new());
        let mut note = |stored: lifeworld_core::RecordedClaim| {
            let claim = &stored.claim;
            let is_in_scope = |act: &Act| {
                act.recorded.write >= scope.first_write
                    && scope.since.is_none_or(|since| act.recorded.at >= since)
                    && group.as_ref().is_none_or(|group| group.contains(&claim.predicate))
            };
            for act in Act::of(&stored).filter(is_in_scope) {
                let write = (act.recorded.write, self.of(&claim.subject, &claim.predicate));
                writes.extend((writes.last() != Some(&write)).then_some(write));
            }
            Ok(())
        };
        match scope.subject {
            Some(subject) => self.names(subject).iter().try_for_each(|name| {
                self.view.for_each_reading(ClaimFilter::Subject(name), &mut note)
            })?,
            None => self.view.for_each_reading(ClaimFilter::All, note)?,
        }
        writes.sort_unstable();
        writes.dedup();
        Ok(writes)
    }
}

impl Window {
    fn of(writes: &[(i64, Key)], size: usize) -> Self {
        let (left_out, latest) = writes.split_at(writes.len().saturating_sub(size));
        let floor = latest.first().filter(|_| !left_out.is_empty());
        Self {
            stored: Vec::new(),
            replayed: latest.iter().map(|it| it.1.clone()).collect(),
            floor: floor.map(|(write, key)| (*write, Some(key.clone()))),
        }
    }
}
