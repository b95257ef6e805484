//! The audit log of policy, consent and erasure.

use lifeworld_core::{Order as _, Time};
use lifeworld_kernel::view::collect;
use lifeworld_storage::EntryFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Result, World};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PolicyChange {
    pub at: Time,
    /// `policy_rule`, `value_profile`, `consent`, `lesson_mode`, `policy_amendment`, `erasure`
    /// or `erased_rows`.
    pub kind: String,
    /// What it replaced, if anything.
    pub old: Value,
    pub new: Value,
}

impl World {
    /// Every change to policy and consent, and every erasure, in the order in which they were made.
    pub fn policy_log(&self) -> Result<Vec<PolicyChange>> {
        self.require_owner("read policy")?;
        let view = self.view()?;
        let mut entries = collect(|keep| {
            let kinds = view.setup.topics.kinds();
            kinds
                .filter(|kind| kind.only_owner_writes && kind.only_owner_reads)
                .try_for_each(|kind| view.for_each_entry(EntryFilter::Kind(kind.name), &mut *keep))
        })?;
        entries.order_by_key(|it| it.sequence);
        let mut latest = std::collections::BTreeMap::new();
        let changes = entries.into_iter().map(|stored| {
            let (entry, at) = (stored.entry, stored.recorded.at);
            let mut new: Value = serde_json::from_str(&entry.body).unwrap_or_default();
            if let Some(fields) = new.as_object_mut().filter(|_| entry.kind == "erased_rows") {
                fields.retain(|name, _| name != "key" && name != "digests");
            }
            let old = latest
                .insert((entry.kind.clone(), entry.envelope.key), new.clone())
                .unwrap_or_default();
            PolicyChange { at, kind: entry.kind.to_string(), old, new }
        });
        Ok(changes.collect())
    }
}
