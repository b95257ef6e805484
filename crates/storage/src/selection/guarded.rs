//! Finding the claims that a mask may hide, and a role's own, without reading the rest.

use lifeworld_core::Name;
use rusqlite::{Params, Row};

use crate::columns::{self, Reader};
use crate::{Result, Transaction};

/// A subject and an object.
type Ends = (Name, Name);
/// The flags, the event and the role of a claim.
type Marks = (Vec<Name>, Option<Name>, Option<Name>);

impl Transaction<'_> {
    /// As they were written.
    pub fn predicates_with_flags(&self) -> Result<Vec<Name>> {
        self.distinct_predicates("claims_flagged WHERE flags IS NOT NULL", [])
    }

    pub fn predicates_written_by(&self, role: &str) -> Result<Vec<Name>> {
        self.distinct_predicates("claims_by_role WHERE role = ?1", [role])
    }

    /// Those under a predicate: of one subject, or of all.
    pub fn flagged_claims(
        &self,
        predicate: &str,
        subject: Option<&str>,
    ) -> Result<Vec<(Ends, Marks)>> {
        let of_subject = if subject.is_some() { "subject = ?2" } else { "?2 IS NULL" };
        let sql = format!(
            "SELECT subject, object, flags, event, role FROM claims INDEXED BY claims_flagged
             WHERE flags IS NOT NULL AND predicate = ?1 AND {of_subject}"
        );
        self.all(&sql, (predicate, subject), |reader, row| {
            let ends = (reader.name(row)?, reader.name(row)?);
            Ok((
                ends,
                (reader.name_list(row)?, reader.optional_name(row)?, reader.optional_name(row)?),
            ))
        })
    }

    pub fn ends_written_by(&self, role: &str, predicate: &str) -> Result<Vec<Ends>> {
        let sql = "SELECT subject, object FROM claims INDEXED BY claims_by_role WHERE role = ? AND predicate = ?";
        self.all(sql, [role, predicate], |reader, row| Ok((reader.name(row)?, reader.name(row)?)))
    }

    /// Each costs one seek, however many claims it has.
    fn distinct_predicates(&self, index: &str, values: impl Params) -> Result<Vec<Name>> {
        let least = format!("SELECT min(predicate) FROM claims INDEXED BY {index}");
        let sql = format!(
            "WITH RECURSIVE found (name) AS (
                 {least} UNION ALL SELECT ({least} AND predicate > name) FROM found WHERE name NOTNULL)
             SELECT name FROM found WHERE name NOTNULL"
        );
        self.all(&sql, values, |reader, row| reader.name(row))
    }

    fn all<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl Fn(&mut Reader, &Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        columns::for_each(self.connection, sql, values, read, |it| {
            all.push(it);
            Result::<()>::Ok(())
        })?;
        Ok(all)
    }
}
