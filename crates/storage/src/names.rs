//! The indexes by which one thing is found however it was written: spellings, and claims' readings.

use lifeworld_core::{Claim, ClaimId, Name, RecordedClaim};
use rusqlite::types::ValueRef;
use rusqlite::{params, params_from_iter};

use crate::claims::{RECORDED_CLAIM, read_claim};
use crate::columns::{self, text};
use crate::{Error, Result, Transaction, bulk};

/// A name that claims or entities have.
#[derive(Clone, Debug)]
pub struct Spelling {
    pub name: Name,
    pub is_claimed: bool,
    /// It may be merged into another name, or another into it.
    pub is_variant: bool,
}

/// A stored claim, with a subject and a predicate under which it counts.
pub struct Reading<'a> {
    pub name: &'a str,
    /// Empty where the row only says that `name` is the claim's object.
    pub predicate: &'a str,
    pub claim: (ClaimId, &'a Claim),
}

impl Transaction<'_> {
    pub fn clear_name_indexes(&self) -> Result<()> {
        Ok(self.connection.execute_batch("DELETE FROM spellings; DELETE FROM claim_readings")?)
    }

    /// Those of one form or, with none, every variant.
    pub fn spellings(&self, form: Option<i64>) -> Result<Vec<Spelling>> {
        let mut select = self.connection.prepare_cached(match form {
            Some(_) => "SELECT name, claimed, variant FROM spellings WHERE form = ?",
            None => {
                "SELECT name, claimed, 1 FROM spellings INDEXED BY spellings_variant WHERE variant"
            }
        })?;
        let rows = select.query_map(params_from_iter(form), |row| {
            let name = Name::trusted(row.get_ref(0)?.as_str()?);
            Ok(Spelling { name, is_claimed: row.get(1)?, is_variant: row.get(2)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    pub fn set_spelling(&self, form: i64, it: &Spelling) -> Result<()> {
        let mut insert =
            self.connection.prepare_cached("REPLACE INTO spellings VALUES (?, ?, ?, ?)")?;
        insert.execute(params![form, it.name.as_str(), it.is_claimed, it.is_variant])?;
        Ok(())
    }

    pub fn add_readings(&self, readings: &[Reading]) -> Result<()> {
        let head = "INSERT OR IGNORE INTO claim_readings";
        bulk::insert(self.connection, head, 5, readings, |row, it| {
            let (id, claim) = it.claim;
            row.values([it.name, it.predicate, &claim.subject, &claim.predicate].map(text))?;
            row.values([ValueRef::Integer(id.0)])
        })
        .map(drop)
    }

    /// Notes every claim whose object is one of `names`. It reads through the whole ledger.
    pub fn index_objects(&self, names: &[Name]) -> Result<()> {
        let mut insert = self.connection.prepare_cached(
            "INSERT OR IGNORE INTO claim_readings SELECT object, '', subject, predicate, id
             FROM claims WHERE object IN (SELECT value FROM json_each(?))",
        )?;
        insert.execute([columns::name_list(names)])?;
        Ok(())
    }

    /// Visits, as they were written, the claims that also count under this name and predicate, where
    /// none stands for any. Each comes with the name and the predicate that it was found by.
    pub fn for_each_claim_read_as<E: From<Error>>(
        &self,
        name: Option<&str>,
        predicate: Option<&str>,
        mut visit: impl FnMut(Name, Name, RecordedClaim) -> Result<(), E>,
    ) -> Result<(), E> {
        let condition = match (name, predicate) {
            (Some(_), Some(_)) => "name = ? AND read_predicate = ?",
            (Some(_), None) => "name = ? AND read_predicate > ''",
            (None, Some(_)) => "read_predicate = ?",
            (None, None) => "read_predicate > ''",
        };
        let sql = format!(
            "SELECT name, read_predicate, {} FROM claim_readings
             CROSS JOIN claims USING (subject, predicate, id) WHERE {condition}",
            *RECORDED_CLAIM
        );
        columns::for_each(
            self.connection,
            &sql,
            params_from_iter(name.into_iter().chain(predicate)),
            |reader, row| Ok((reader.name(row)?, reader.name(row)?, read_claim(reader, row)?)),
            |(name, predicate, claim)| visit(name, predicate, claim),
        )
    }

    /// Whether `accepts` some claim that has `name` as its subject or its object.
    pub fn any_claim_names<E: From<Error>>(
        &self,
        Spelling { name, is_variant, .. }: &Spelling,
        mut accepts: impl FnMut(&RecordedClaim) -> Result<bool, E>,
    ) -> Result<bool, E> {
        // Only variants are indexed as objects. Another name is asked about only when it is misspelt.
        let as_object = match is_variant {
            true => {
                "claim_readings CROSS JOIN claims USING (subject, predicate, id)
                     WHERE name = ?1 AND read_predicate = ''"
            }
            false => "claims WHERE object = ?1",
        };
        let select = format!("SELECT {} FROM", *RECORDED_CLAIM);
        let sql = format!("{select} claims WHERE subject = ?1 UNION ALL {select} {as_object}");
        let mut select = self.connection.prepare_cached(&sql).map_err(Error::from)?;
        let mut reader = columns::Reader::default();
        let claims = select.query_map([name.as_str()], |row| read_claim(reader.restart(), row));
        for claim in claims.map_err(Error::from)? {
            if accepts(&claim.map_err(Error::from)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
