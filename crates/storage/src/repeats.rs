//! Which role was the first to write a claim.

use lifeworld_core::{Claim, ClaimId, Name};
use rusqlite::{OptionalExtension, params};

use crate::{Result, Transaction};

impl Transaction<'_> {
    pub fn has_claims_of_roles(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM claims INDEXED BY claims_of_roles WHERE role IS NOT NULL";
        Ok(self.connection.prepare_cached(sql)?.exists([])?)
    }

    /// None if the owner wrote it, or nobody did.
    pub fn role_that_wrote(&self, id: ClaimId, claim: &Claim) -> Result<Option<Name>> {
        let mut select = self.connection.prepare_cached(
            "SELECT role FROM claims INDEXED BY claims_of_roles
             WHERE role IS NOT NULL AND subject = ? AND predicate = ? AND id = ?",
        )?;
        let key = params![claim.subject.as_str(), claim.predicate.as_str(), id.0];
        Ok(select.query_row(key, |row| row.get::<_, String>(0).map(Name::trusted)).optional()?)
    }
}
