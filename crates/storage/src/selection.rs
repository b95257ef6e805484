//! What a consolidation picks out of the facts and claims in one pass each, and its index over them.

use lifeworld_core::{Fact, Name, Time};

use crate::beliefs::read_fact;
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
    /// Visits in the order of [`Fact::sort_key`].
    pub fn for_each_selected_fact<E: From<Error>>(
        &self,
        Selection { whole, current, at }: Selection,
        visit: impl FnMut(Fact) -> Result<(), E>,
    ) -> Result<(), E> {
        let list = |names: &[Name]| columns::name_list(names).unwrap_or_else(|| "[]".to_owned());
        let sql = "SELECT * FROM facts
                   WHERE +predicate IN (SELECT value FROM json_each(?1))
                   AND (standing = 0 AND valid_from <= ?3 AND ?3 < valid_to
                        OR +predicate IN (SELECT value FROM json_each(?2)))
                   ORDER BY 1, 2, 3, 4, 5, 6";
        let parameters = (list(&[whole, current].concat()), list(whole), at.micros());
        columns::for_each(self.connection, sql, parameters, read_fact, visit)
    }

    /// Visits the subject and predicate of each claim that a write after `write` added or retracted,
    /// with whether it was added and whether it was retracted.
    pub fn for_each_claim_changed_after(
        &self,
        write: i64,
        mut visit: impl FnMut(&str, &str, bool, bool),
    ) -> Result<()> {
        let mut select = self.connection.prepare(
            "SELECT subject, predicate, write > ?1, coalesce(retracted_write > ?1, 0) FROM claims
             WHERE write > ?1 OR retracted_write > ?1",
        )?;
        let mut rows = select.query([write])?;
        while let Some(row) = rows.next()? {
            let text = |column| row.get_ref(column).and_then(|value| Ok(value.as_str()?));
            visit(text(0)?, text(1)?, row.get(2)?, row.get(3)?);
        }
        Ok(())
    }

    /// Makes `wm_world_facts_index` say what is current at `now`.
    pub fn index_facts(&self, now: Time) -> Result<()> {
        self.connection.execute_batch(FACTS_INDEX)?;
        self.set_meta(INDEXED_AT, &now.micros().to_string())
    }
}
