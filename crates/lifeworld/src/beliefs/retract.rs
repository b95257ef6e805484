//! Taking claims back, or saying that what they state has stopped.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{
    Basis, Claim, EntryKind, Envelope, Identity, Name, Order as _, Period, Precision,
    RecordedClaim, SAME_AS, Time,
};
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_storage::ClaimFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, World};

/// Names either an event, or a subject, predicate and object.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Retract {
    /// Every claim whose evidence is this event.
    pub event: Option<String>,
    pub subject: Option<String>,
    pub predicate: Option<String>,
    pub object: Option<String>,
    /// The claims that deny the statement, instead of those that affirm it.
    pub negated: bool,
    /// The claims were right, and the statement stopped being true at this time.
    pub from: Option<String>,
    pub reason: Option<String>,
}

setters!(Retract { negated: bool; some from: String, reason: String });

impl Retract {
    pub fn event(id: impl Into<String>) -> Self {
        Self { event: Some(id.into()), ..Self::default() }
    }

    pub fn statement(
        subject: impl Into<String>,
        predicate: impl Into<String>,
        object: impl Into<String>,
    ) -> Self {
        Self {
            subject: Some(subject.into()),
            predicate: Some(predicate.into()),
            object: Some(object.into()),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Retracted {
    /// Claims that are now marked as wrong.
    pub retracted: usize,
    /// Statements that were given an end.
    pub ended: usize,
}

impl World {
    /// Marks the matching claims that are now in the ledger as wrong. Replaying them does not
    /// revive them, and new claims are unaffected.
    pub fn retract(&self, request: &Retract) -> Result<Retracted> {
        self.write(|writer| {
            let view = writer.view()?;
            let (claims, reason) = (matching(&view, request)?, request.reason.as_deref());
            if let Some(text) = &request.from {
                let from = Period::parse(&view.absolute(text), &view.setup.zone)
                    .map_err(|cause| Error::field("from", text, cause))?;
                return Ok(Retracted { ended: end(writer, &claims, from, reason)?, retracted: 0 });
            }
            let mut reply = Retracted::default();
            for claim in &claims {
                reply.retracted += usize::from(writer.retract(claim, reason)?);
            }
            Ok(reply)
        })
    }
}

fn matching(view: &View, request: &Retract) -> Result<Vec<RecordedClaim>> {
    let (claims, what) =
        match (&request.event, &request.subject, &request.predicate, &request.object) {
            (Some(event), None, None, None) => (
                view.claims(ClaimFilter::Event(&view::name("event", event)?))?,
                format!("comes from the event {event:?}"),
            ),
            (None, Some(subject), Some(predicate), Some(object)) => {
                let (subject, object) =
                    (view::name("subject", subject)?, view::name("object", object)?);
                let predicate = view::predicate(predicate)?;
                let claims = claims_stating(view, &subject, &predicate, &object, request.negated)?;
                let verb = if request.negated { "denies" } else { "says" };
                (claims, format!("{verb} {:?}", format!("{subject} {predicate} {object}")))
            }
            _ => {
                return Err(Error::input(
                    "name either an event, or a subject, a predicate and an object",
                ));
            }
        };
    if claims.is_empty() {
        return Err(Error::not_found(format!(
            "no claim {what}; `lifeworld facts --history` lists what there is"
        )));
    }
    Ok(claims)
}

/// The claims that make a statement, or that deny it, under any of its names.
pub(crate) fn claims_stating(
    view: &View,
    subject: &Name,
    predicate: &Name,
    object: &Name,
    negated: bool,
) -> Result<Vec<RecordedClaim>> {
    if *predicate == SAME_AS {
        // As written, in either direction: once merged, every link of a chain looks alike.
        let mut links = view.claims(ClaimFilter::SameAs)?;
        let pair = [(subject, object), (object, subject)];
        links.retain(|it| {
            pair.contains(&(&it.claim.subject, &it.claim.object)) && it.claim.negated == negated
        });
        return Ok(links);
    }
    let keys = Keys::new(view)?;
    let (subject, predicate, object, _) =
        keys.statement_meant(subject, predicate, object, false)?;
    let mut claims = keys.claims_stating(&subject, &predicate, &object)?;
    claims.retain(|it| it.claim.negated == negated);
    Ok(claims)
}

/// Denies each statement from `from` on, and lets the rules end it as they would for any denial.
fn end(
    writer: &mut Writer,
    claims: &[RecordedClaim],
    from: Period,
    reason: Option<&str>,
) -> Result<usize> {
    let (precision, from) = ([from.precision(), Precision::Unknown], from.start);
    let mut denials = BTreeMap::new();
    for RecordedClaim { claim, .. } in
        claims.iter().filter(|it| !it.claim.negated && it.retraction.is_none())
    {
        // Another role's denial would lose to it, and so end nothing.
        if claim.confirmed && claim.valid_to > from {
            writer.session.require_owner("end a confirmed claim")?;
        }
        let denial = denials
            .entry((&claim.subject, &claim.predicate, &claim.object))
            .or_insert_with(|| Claim {
                valid_from: from,
                start_assumed: false,
                precision,
                valid_to: Time::FOREVER,
                observed_at: writer.recorded.at,
                confidence: 1.0,
                source: Name::trusted(writer.session.role()),
                negated: true,
                confirmed: writer.recorded.role.is_none(),
                event: None,
                ..claim.clone()
            });
        // A denial gives away what it denies, so it is as guarded as any of the claims.
        denial.flags.extend(claim.flags.iter().cloned());
        denial.flags.order();
        denial.flags.dedup();
    }
    if denials.is_empty() {
        return Err(Error::input(
            "only a statement that is affirmed, and not retracted, can be given an end",
        ));
    }
    let view = writer.view()?;
    denials.values_mut().for_each(|denial| *denial = view.signed(denial.clone()));
    let ontology = &view.setup.ontology;
    if let Some((_, predicate, _)) = denials.keys().find(|key| !is_dated(ontology, key.1)) {
        return Err(Error::input(format!(
            "{predicate} holds for all time or not at all, so retract it without --from"
        )));
    }
    for (denial, reason) in
        denials.values().zip(std::iter::repeat(reason).map_while(|reason| reason))
    {
        let entities = vec![denial.subject.clone(), denial.object.clone()];
        writer.add(&EndReason {
            claim: denial.id().to_string(),
            entities,
            basis: Basis::Claim {
                subject: denial.subject.clone(),
                predicate: denial.predicate.clone(),
                id: denial.id().0,
            },
            reason: reason.to_owned(),
        })?;
    }
    // One statement may have been written in several spellings, and from either end.
    let keys = Keys::new(&view)?;
    let stated = BTreeSet::from_iter(denials.values().map(|denial| {
        let own = keys.statement(denial);
        view.turned(&own).into_iter().fold(own, Ord::min)
    }));
    Ok(writer.add_claims(denials.values())?.min(stated.len()))
}

fn is_dated(ontology: &lifeworld_core::Ontology, predicate: &Name) -> bool {
    *predicate != SAME_AS
        && ontology.predicate(predicate).cardinality() != lifeworld_core::Cardinality::Fixed
}

/// Why a statement was given an end.
#[derive(Serialize, Deserialize)]
pub(crate) struct EndReason {
    /// The id of the denial.
    pub claim: String,
    pub entities: Vec<Name>,
    pub basis: Basis,
    pub reason: String,
}

impl EntryKind for EndReason {
    const KIND: &'static str = "end_reason";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        // Free text about a statement that may be, or may become, sensitive.
        Envelope {
            key: self.claim.clone(),
            entities: self.entities.clone(),
            sensitive: true,
            basis: vec![self.basis.clone()],
            ..Envelope::default()
        }
    }
}
