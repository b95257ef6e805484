//! What a consolidation picks out of the facts, and its index over them.

mod current;
mod guarded;
pub(crate) mod objects;
pub(crate) mod steps;

use std::collections::BTreeSet;

use lifeworld_core::{Fact, Name, Time};

use crate::stored::Stored;
use crate::{Error, Result, Transaction, columns};

/// When [`Transaction::index_facts`] was last called.
const INDEXED_AT: &str = "facts_indexed_at";

/// A view, so that a consolidation need not copy every fact. It reads three derived tables.
const FACTS_INDEX: &str = "CREATE VIEW IF NOT EXISTS wm_world_facts_index AS
SELECT printf('%016x', f.id) AS fact_id,
       f.subject AS subject_entity_id,
       f.predicate,
       f.object,
       e.type AS object_type,
       f.negated,
       f.standing = 0 AND f.valid_from <= t.now AND t.now < f.valid_to AS is_current,
       f.contested,
       (SELECT json_group_array(value) FROM (SELECT value FROM json_each(p.areas)
                                             UNION SELECT value FROM json_each(s.areas)))
           AS life_area_ids,
       f.confidence,
       (SELECT bucket FROM confidence_buckets WHERE least <= f.confidence ORDER BY least DESC LIMIT 1)
           AS confidence_bucket
FROM facts f
JOIN (SELECT CAST(value AS INTEGER) AS now FROM meta WHERE key = 'facts_indexed_at') t
LEFT JOIN wm_entities e ON e.entity_id = f.object
LEFT JOIN (SELECT name, json_group_array(life_area_id) AS areas FROM life_area_links
           WHERE kind = 'predicate' GROUP BY name) p ON p.name = f.predicate
LEFT JOIN (SELECT name, json_group_array(life_area_id) AS areas FROM life_area_links
           WHERE kind = 'subject' GROUP BY name) s ON s.name = f.subject";

/// Which facts to read.
#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    /// Every fact under these predicates.
    pub whole: &'a [Name],
    /// Under these, only what is believed at `at`.
    pub current: &'a [Name],
    pub at: Time,
}

impl Transaction<'_> {
    /// Visits one predicate after another.
    pub fn for_each_selected_fact<E: From<Error>>(
        &self,
        Selection { whole, current, at }: Selection,
        mut visit: impl FnMut(Fact) -> Result<(), E>,
    ) -> Result<(), E> {
        let sql = "SELECT facts.* FROM fact_keys CROSS JOIN facts USING (subject, predicate)
                   WHERE fact_keys.predicate = ?1
                   AND (?2 OR standing = 0 AND valid_from <= ?3 AND ?3 < valid_to)";
        BTreeSet::from_iter(whole.iter().chain(current)).into_iter().try_for_each(|predicate| {
            let parameters = (predicate.as_str(), whole.contains(predicate), at.micros());
            columns::for_each(self.connection, sql, parameters, Fact::read, &mut visit)
        })
    }

    /// Makes `wm_world_facts_index` say what is current at `now`.
    pub fn index_facts(&self, now: Time) -> Result<()> {
        self.connection.execute_batch(FACTS_INDEX)?;
        self.set_meta(INDEXED_AT, &now.micros().to_string())
    }
}
