//! Who has written claims, found without reading the claims.

use lifeworld_core::{Claim, ClaimId, Name, Recorded};
use rustc_hash::FxHashSet;

use crate::columns::{self, Reader};
use crate::{Error, Result, Transaction};

/// The witness is [`lifeworld_core::RecordedClaim::witness`], and the sort is all that a mask reads.
const SAMPLE: &str = "INSERT OR IGNORE INTO witness_samples
    SELECT iif(confirmed, source, coalesce(role, source)),
        json_array(role, predicate, flags, iif(flags NOTNULL, event, NULL)), subject, predicate, id
    FROM claims";

impl Transaction<'_> {
    /// Call it after appending `claims`, of which `added` were new.
    pub(crate) fn sample_witnesses(
        &self,
        claims: &[(ClaimId, &Claim)],
        added: usize,
        recorded: &Recorded,
    ) -> Result<()> {
        let sql = format!("{SAMPLE} WHERE subject = ? AND predicate = ? AND id = ?");
        let (mut insert, mut sampled) =
            (self.connection.prepare_cached(&sql)?, FxHashSet::default());
        for &(id, claim) in claims.iter().filter(|_| added > 0) {
            let event = claim.event.as_ref().filter(|_| !claim.flags.is_empty());
            let sort = (&claim.predicate, &claim.source, claim.confirmed, &claim.flags, event);
            if sampled.contains(&sort) {
                continue;
            }
            // A duplicate may be another writer's, and so says nothing of this one.
            let is_new = added == claims.len()
                || self
                    .claim(&claim.subject, &claim.predicate, id)?
                    .is_some_and(|it| it.recorded == *recorded);
            if is_new {
                insert.execute((claim.subject.as_str(), claim.predicate.as_str(), id.0))?;
                sampled.insert(sort);
            }
        }
        Ok(())
    }

    /// It reads through the whole ledger.
    pub fn sample_all_witnesses(&self) -> Result<()> {
        Ok(self.connection.execute_batch(&format!("DELETE FROM witness_samples; {SAMPLE}"))?)
    }

    /// Those with a sample that `accepts`, which is given its subject, predicate and id.
    pub fn witnesses<E: From<Error>>(
        &self,
        mut accepts: impl FnMut(&str, &str, ClaimId) -> Result<bool, E>,
    ) -> Result<Vec<Name>, E> {
        let sql = "SELECT witness, sort, subject, predicate, id FROM witness_samples
                   WHERE (witness, sort) > (?, ?) ORDER BY 1, 2 LIMIT 1";
        let read = |reader: &mut Reader, row: &rusqlite::Row| {
            let names =
                [reader.name(row)?, reader.name(row)?, reader.name(row)?, reader.name(row)?];
            Ok((names, ClaimId(reader.integer(row)?)))
        };
        let (mut witnesses, mut after) = (Vec::new(), [Name::trusted(""), Name::trusted("")]);
        loop {
            let mut next = Vec::new();
            columns::collect(
                self.connection,
                sql,
                after.each_ref().map(Name::as_str),
                read,
                &mut next,
            )?;
            let Some(([witness, sort, subject, predicate], id)) = next.pop() else {
                return Ok(witnesses);
            };
            after = [witness, sort];
            if accepts(&subject, &predicate, id)? {
                witnesses.push(after[0].clone());
                // Every sort is a JSON list, and so comes before this.
                after[1] = Name::trusted("~");
            }
        }
    }
}
