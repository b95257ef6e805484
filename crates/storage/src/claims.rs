//! The ledger's claims.

use std::borrow::Cow;
use std::sync::LazyLock;

use lifeworld_core::{Claim, ClaimId, Name, Recorded, RecordedClaim, Retraction, Time};
use rusqlite::types::ValueRef;
use rusqlite::{Row, params, params_from_iter};

use crate::columns::{self, Reader, text, time};
use crate::stored::{Stored, stored};
use crate::{Error, Result, Transaction, bulk};

stored!(Claim {
    subject, predicate, object, valid_from, valid_to, observed_at, confidence, source, negated, confirmed,
    event, flags, start_assumed, precision; lent: None
});

/// The columns that [`read_claim`] reads.
pub(crate) static RECORDED_CLAIM: LazyLock<String> = LazyLock::new(|| {
    let retraction = "retracted_write, retracted_at, retracted_role, retraction_reason";
    format!("{}, {RECORDED}, {retraction}", Claim::COLUMNS.join(", "))
});
const RECORDED: &str = "id, write, recorded_at, role";

/// Which claims to read. Names are as written, before any merge.
#[derive(Clone, Copy, Debug)]
pub enum ClaimFilter<'a> {
    All,
    Subject(&'a str),
    Key {
        subject: &'a str,
        predicate: &'a str,
    },
    Claim {
        subject: &'a str,
        predicate: &'a str,
        id: ClaimId,
    },
    /// The confirmed claims about a subject that were observed then or later.
    Confirmed {
        subject: &'a str,
        since: Time,
    },
    Event(&'a str),
    SameAs,
    /// Those that were confirmed or retracted.
    Ruled,
    /// Reads through the whole ledger.
    Predicate(&'a str),
}

impl Transaction<'_> {
    /// Adds those that the ledger lacks, and returns how many. Fastest in the order of
    /// subject, predicate and id.
    pub fn append_claims(
        &self,
        claims: &[(ClaimId, &Claim)],
        recorded: &Recorded,
    ) -> Result<usize> {
        self.note_unreported(claims.iter().map(|keyed| keyed.1))?;
        let head =
            format!("INSERT OR IGNORE INTO claims ({}, {RECORDED})", Claim::COLUMNS.join(", "));
        let width = Claim::COLUMNS.len() + RECORDED.split(',').count();
        let added = bulk::insert(self.connection, &head, width, claims, |row, (id, claim)| {
            claim.bind(row)?;
            row.values([ValueRef::Integer(id.0)])?;
            row.values(columns::recorded(recorded))
        })?;
        self.sample_witnesses(claims, added, recorded)?;
        Ok(added)
    }

    /// Leaves out each claim with an assumed start that the ledger has with that start stated.
    pub fn without_dated_twins<'a, 'c>(
        &self,
        claims: &'a [(ClaimId, &'c Claim)],
    ) -> Result<Cow<'a, [(ClaimId, &'c Claim)]>> {
        if !claims.iter().any(|it| it.1.start_assumed) || !self.has_claims()? {
            return Ok(claims.into());
        }
        let sql = "SELECT 1 FROM claims WHERE subject = ? AND predicate = ? AND id = ?";
        let (mut select, mut kept) = (self.connection.prepare_cached(sql)?, Vec::new());
        for &(id, claim) in claims {
            let has = |twin: ClaimId| select.exists((&*claim.subject, &*claim.predicate, twin.0));
            kept.extend((!claim.dated_twin().map_or(Ok(false), has)?).then_some((id, claim)));
        }
        Ok(kept.into())
    }

    /// False if it was retracted already, in which case the first retraction stands.
    pub fn retract_claim(&self, claim: &RecordedClaim, retraction: &Retraction) -> Result<bool> {
        self.note_unreported([&claim.claim].into_iter())?;
        let mut update = self.connection.prepare_cached(
            "UPDATE claims SET retracted_write = ?, retracted_at = ?, retracted_role = ?, retraction_reason = ?
             WHERE subject = ? AND predicate = ? AND id = ? AND retracted_write IS NULL",
        )?;
        let Retraction { recorded: Recorded { write, at, role }, reason } = retraction;
        let (subject, predicate) = (claim.claim.subject.as_str(), claim.claim.predicate.as_str());
        Ok(update.execute(params![
            write,
            at.micros(),
            role.as_deref(),
            reason,
            subject,
            predicate,
            claim.id.0
        ])? > 0)
    }

    /// Visits in the order of subject, predicate and id.
    pub fn for_each_claim<E: From<Error>>(
        &self,
        filter: ClaimFilter,
        mut visit: impl FnMut(RecordedClaim) -> Result<(), E>,
    ) -> Result<(), E> {
        self.visit_claims(filter, &mut visit)
    }

    fn visit_claims<E: From<Error>>(
        &self,
        filter: ClaimFilter,
        visit: &mut dyn FnMut(RecordedClaim) -> Result<(), E>,
    ) -> Result<(), E> {
        let (condition, parameters): (_, &[ValueRef]) = match filter {
            ClaimFilter::All => ("", &[]),
            ClaimFilter::Subject(subject) => ("WHERE subject = ?", &[text(subject)]),
            ClaimFilter::Key { subject, predicate } => {
                ("WHERE subject = ? AND predicate = ?", &[text(subject), text(predicate)])
            }
            ClaimFilter::Claim { subject, predicate, id } => (
                "WHERE subject = ? AND predicate = ? AND id = ?",
                &[text(subject), text(predicate), ValueRef::Integer(id.0)],
            ),
            ClaimFilter::Confirmed { subject, since } => (
                "INDEXED BY claims_confirmed WHERE confirmed AND subject = ? AND observed_at >= ?",
                &[text(subject), time(since)],
            ),
            ClaimFilter::Event(event) => {
                ("INDEXED BY claims_by_event WHERE event = ?", &[text(event)])
            }
            ClaimFilter::SameAs => ("INDEXED BY claims_same_as WHERE predicate = 'same_as'", &[]),
            ClaimFilter::Ruled => {
                ("INDEXED BY claims_ruled WHERE confirmed OR retracted_write IS NOT NULL", &[])
            }
            ClaimFilter::Predicate(predicate) => ("WHERE +predicate = ?", &[text(predicate)]),
        };
        let sql = format!(
            "SELECT {} FROM claims {condition} ORDER BY subject, predicate, id",
            *RECORDED_CLAIM
        );
        let parameters = params_from_iter(parameters.iter().copied());
        columns::for_each(self.connection, &sql, parameters, read_claim, visit)
    }

    /// Visits each statement that has one of `names` as its subject or its object.
    pub fn for_each_key_mentioning(
        &self,
        names: &[Name],
        mut visit: impl FnMut(Name, Name, Name),
    ) -> Result<()> {
        columns::for_each(
            self.connection,
            "WITH named AS (SELECT value FROM json_each(?))
             SELECT DISTINCT subject, predicate, object FROM claims WHERE subject IN named OR object IN named",
            [columns::name_list(names)],
            |reader, row| Ok((reader.name(row)?, reader.name(row)?, reader.name(row)?)),
            |(subject, predicate, object)| {
                visit(subject, predicate, object);
                Ok(())
            },
        )
    }

    pub fn claim(
        &self,
        subject: &str,
        predicate: &str,
        id: ClaimId,
    ) -> Result<Option<RecordedClaim>> {
        let sql = format!(
            "SELECT {} FROM claims WHERE subject = ? AND predicate = ? AND id = ?",
            *RECORDED_CLAIM
        );
        let mut select = self.connection.prepare_cached(&sql)?;
        let read = |row: &Row| read_claim(&mut Reader::default(), row);
        Ok(select.query_map(params![subject, predicate, id.0], read)?.next().transpose()?)
    }

    pub fn has_claims(&self) -> Result<bool> {
        Ok(self.connection.prepare_cached("SELECT 1 FROM claims")?.exists([])?)
    }

    pub fn claim_count(&self) -> Result<usize> {
        Ok(self
            .connection
            .query_row("SELECT count(*) FROM claims", [], |row| row.get::<_, i64>(0))?
            as usize)
    }
}

pub(crate) fn read_claim(reader: &mut Reader, row: &Row) -> rusqlite::Result<RecordedClaim> {
    let (claim, id) = (Claim::read(reader, row)?, ClaimId(reader.integer(row)?));
    let recorded = reader.required_recorded(row)?;
    let retraction = match reader.recorded(row)? {
        Some(recorded) => {
            let reason = reader.value(row)?.as_str_or_null()?.map(str::to_owned);
            Some(Box::new(Retraction { recorded, reason }))
        }
        None => None,
    };
    Ok(RecordedClaim { id, claim, recorded, retraction })
}

#[cfg(test)]
mod tests {
    use lifeworld_core::{ClaimDraft, Time};

    use super::*;
    use crate::Store;

    fn claim(subject: &str, predicate: &str, object: &str) -> Claim {
        let [subject, predicate, object] = [subject, predicate, object].map(Name::trusted);
        let draft = ClaimDraft::new(subject, predicate, object);
        let (event, flags) = (Some(Name::trusted("e1")), vec![Name::trusted("it's \"odd\"")]);
        ClaimDraft { confidence: Some(1.0), event, flags, ..draft }.resolve().unwrap()
    }

    fn read(transaction: &Transaction, filter: ClaimFilter) -> Vec<RecordedClaim> {
        let mut found = Vec::new();
        let keep = |claim| {
            found.push(claim);
            Result::<()>::Ok(())
        };
        transaction.for_each_claim(filter, keep).unwrap();
        found
    }

    #[test]
    fn claims_come_back_as_they_went_in_and_only_once() {
        let store = Store::in_memory().unwrap();
        let transaction = store.write().unwrap();
        let mut claims: Vec<_> = (10..80).map(|n| claim(&format!("p{n}"), "knows", "q")).collect();
        claims.push(claim("q", "same_as", "p10"));
        let keyed: Vec<_> = claims.iter().map(|claim| (claim.id(), claim)).collect();
        let recorded = Recorded { write: 1, at: Time::from_micros(5), role: None };
        assert_eq!(transaction.append_claims(&keyed[..40], &recorded).unwrap(), 40);
        assert_eq!(transaction.append_claims(&keyed, &recorded).unwrap(), 31);

        let stored = read(&transaction, ClaimFilter::All);
        assert!(stored.iter().map(|stored| &stored.claim).eq(&claims));
        assert_eq!(read(&transaction, ClaimFilter::Event("e1")), stored);
        assert_eq!(read(&transaction, ClaimFilter::SameAs), stored[70..]);

        let retraction = Retraction { recorded, reason: Some("misheard".into()) };
        assert!(transaction.retract_claim(&stored[0], &retraction).unwrap());
        assert!(!transaction.retract_claim(&stored[0], &retraction).unwrap());
        assert_eq!(
            read(&transaction, ClaimFilter::Subject("p10"))[0].retraction,
            Some(Box::new(retraction))
        );

        let mut keys = Vec::new();
        transaction
            .for_each_key_mentioning(&[Name::trusted("p10")], |subject, _, _| keys.push(subject))
            .unwrap();
        assert_eq!(keys, ["p10", "q"]);
    }
}
