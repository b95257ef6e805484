//! Opening a hypothesis by hand, adding evidence, and the user's decision.

use lifeworld_core::{Basis, Claim, Digest, EntryKind, FOLLOWS_EVENT, Name, Order as _, Time};
use lifeworld_formats::quoted;
use lifeworld_kernel::keys::{self, Keys};
use lifeworld_kernel::view::{self, View};
use lifeworld_kernel::write::Writer;
use lifeworld_storage::ClaimFilter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::HypothesesView;
use super::entries::{Opening, Step};
use super::{Hypothesis, HypothesisStatus, Statement, decision_event};
use crate::entities::LookupView;
use crate::events::EventsView;
use crate::{Error, Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct OpenHypothesis {
    /// Made from the description, by default.
    #[serde(alias = "hypothesis_id")]
    pub id: Option<String>,
    pub description: String,
    #[serde(default)]
    pub affected_entities: Vec<String>,
    /// The ids of the events that it is opened on.
    #[serde(default)]
    pub initial_evidence: Vec<String>,
    /// What is true if it is.
    #[serde(default)]
    pub statements: Vec<Statement>,
    pub life_area: Option<String>,
    /// Hides it from roles that have no consent for the life area.
    #[serde(default)]
    pub sensitive: bool,
}

setters!(OpenHypothesis {
    affected_entities: Vec<String>, initial_evidence: Vec<String>, statements: Vec<Statement>, sensitive: bool;
    some id: String, life_area: String
});

impl OpenHypothesis {
    pub fn new(description: impl Into<String>) -> Self {
        Self { description: description.into(), ..Self::default() }
    }
}

/// Gives evidence, a status, or both.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UpdateHypothesis {
    #[serde(alias = "hypothesis_id")]
    pub id: String,
    /// The ids of events or facts, or any text that names a piece. Each doubles the odds, once.
    #[serde(default)]
    pub new_evidence: Vec<String>,
    /// Each piece halves the odds instead.
    #[serde(default)]
    pub against: bool,
    /// Each piece adds this, from -1 to 1, to the confidence instead.
    pub confidence_delta: Option<f64>,
    /// Only the owner may confirm or reject, or undo that. The statements are then claimed or denied.
    pub status: Option<HypothesisStatus>,
    /// Further statements that the user confirms with the decision.
    #[serde(default)]
    pub facts: Vec<Statement>,
    /// Confirm a model's proposal although it goes against a confident fact.
    #[serde(default, rename = "override")]
    pub override_facts: bool,
}

setters!(UpdateHypothesis {
    new_evidence: Vec<String>, against: bool, facts: Vec<Statement>, override_facts: bool;
    some confidence_delta: f64, status: HypothesisStatus
});

impl UpdateHypothesis {
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    fn check(&self) -> Result<()> {
        if let Some(delta) =
            self.confidence_delta.filter(|delta| !(-1.0..=1.0).contains(delta) || *delta == 0.0)
        {
            return Err(Error::field(
                "confidence_delta",
                &delta.to_string(),
                "it is from -1 to 1, and not 0",
            ));
        }
        let cause = if self.new_evidence.is_empty()
            && (self.against || self.confidence_delta.is_some())
        {
            "name the evidence, so that it can be counted once"
        } else if self.new_evidence.is_empty() && self.status.is_none() {
            "give evidence or a status"
        } else if self.against && self.confidence_delta.is_some() {
            "give a negative confidence_delta, or `against`, but not both"
        } else if !self.facts.is_empty() && self.status.is_none_or(HypothesisStatus::is_pending) {
            "facts go with confirming or rejecting"
        } else {
            return Ok(());
        };
        Err(Error::input(cause))
    }
}

fn names(field: &str, texts: &[String]) -> Result<Vec<Name>> {
    texts.iter().map(|text| view::name(field, text)).collect()
}

fn statements(written: &[Statement]) -> Result<Vec<keys::Statement>> {
    written.iter().map(Statement::read).collect()
}

impl World {
    /// Opening the same one again changes nothing.
    pub fn open_hypothesis(&self, request: &OpenHypothesis) -> Result<Hypothesis> {
        let description = view::name("description", &request.description)?.to_string();
        let made_up = || Digest::default().text(&description).hex();
        let id = view::name("id", &request.id.clone().unwrap_or_else(made_up))?;
        self.write(|writer| {
            let view = writer.view()?;
            match view.hypothesis_states()?.get(id.as_str()) {
                Some(known) if known.description == description => return view.hypothesis(&id),
                Some(known) => {
                    return Err(Error::field(
                        "id",
                        &id,
                        format!("it is taken by {}", quoted(&known.description)),
                    ));
                }
                None => {}
            }
            let entities = names("affected_entities", &request.affected_entities)?;
            let catalogue = view.known_by(i64::MAX, &entities)?;
            let statements = statements(&request.statements)?;
            let predicates =
                Vec::from_iter(statements.iter().map(|it| view.setup.ontology.predicate(&it.1)));
            let secret = predicates.iter().find(|it| it.is_sensitive());
            let life_area = request
                .life_area
                .as_deref()
                .map(|area| view::name("life_area", area))
                .transpose()?;
            writer.add(&Opening {
                id: id.clone(),
                description: description.clone(),
                at: view.now,
                source: Name::trusted(self.role()),
                entities: entities
                    .iter()
                    .map(|name| catalogue.resolve(name))
                    .collect::<Result<_>>()?,
                evidence: names("initial_evidence", &request.initial_evidence)?,
                life_area: life_area.or_else(|| secret.or(predicates.first())?.life_area.clone()),
                sensitive: request.sensitive || secret.is_some(),
                statements,
                is_copy: false,
                proposed: None,
            })?;
            writer.view()?.hypothesis(&id)
        })
    }

    pub fn update_hypothesis(&self, request: &UpdateHypothesis) -> Result<Hypothesis> {
        request.check()?;
        self.write(|writer| {
            let view = writer.view()?;
            let hypothesis = view.hypothesis(&request.id)?;
            let mut step = next_step(&view, &hypothesis)?;
            for evidence in names("new_evidence", &request.new_evidence)? {
                let mut counted = hypothesis
                    .basis
                    .iter()
                    .chain(hypothesis.evidence.iter().map(|it| &it.evidence));
                if !counted.any(|piece| *piece == *evidence) {
                    let (supports, delta) =
                        (!request.against, request.confidence_delta.unwrap_or(0.0));
                    writer.add(&Step {
                        evidence: Some(evidence),
                        supports,
                        delta,
                        ..step.clone()
                    })?;
                    step.number += 1;
                }
            }
            if let Some(status) = request.status {
                if !status.is_pending() || !hypothesis.status.is_pending() {
                    self.require_owner("confirm, reject or reopen a hypothesis")?;
                }
                if let Some(fact) = hypothesis.contradicts.first()
                    && status == HypothesisStatus::Confirmed
                    && !request.override_facts
                {
                    return Err(Error::input(format!(
                        "a model proposed this against the confident fact {}; \
                         confirm it with --override if that fact is to give way",
                        quoted(&fact.to_string())
                    )));
                }
                set_status(
                    writer,
                    &hypothesis,
                    Step { status: Some(status), ..step },
                    &statements(&request.facts)?,
                )?;
            }
            writer.view()?.hypothesis(&hypothesis.id)
        })
    }
}

fn next_step(view: &View, hypothesis: &Hypothesis) -> Result<Step> {
    let id = Name::trusted(&*hypothesis.id);
    let earlier = view.entries::<Step>(Some(&id))?;
    let mut basis = Vec::new();
    for piece in &hypothesis.basis {
        basis.extend(view.event(piece)?.map(|event| Basis::Event(event.percept_id)));
    }
    if view.entries::<Opening>(Some(&id))?.first().is_some_and(|it| !it.entry.is_copy) {
        basis.push(Basis::Entry { kind: Name::trusted(Opening::KIND), key: id.to_string() });
    }
    if !hypothesis.conflicts.is_empty() {
        let keys = Keys::new(view)?;
        for statement in statements(&hypothesis.statements)? {
            let claims = keys.claims(&keys.of(&statement.0, &statement.1))?;
            let own = claims.iter().filter(|it| keys.statement(&it.claim) == statement);
            basis.extend(own.min_by_key(|it| it.claim.observed_at).map(Basis::of));
        }
    }
    Ok(Step {
        hypothesis: id,
        at: view.now,
        number: 1 + earlier.iter().filter(|it| it.entry.at == view.now).count() as i64,
        source: Name::trusted(view.session.role()),
        evidence: None,
        supports: true,
        delta: 0.0,
        status: None,
        entities: hypothesis.affected_entities.iter().map(|name| Name::trusted(&**name)).collect(),
        basis,
    })
}

fn set_status(
    writer: &mut Writer,
    hypothesis: &Hypothesis,
    step: Step,
    facts: &[keys::Statement],
) -> Result<()> {
    let (view, event) = (writer.view()?, decision_event(&hypothesis.id));
    let steps = view.entries::<Step>(Some(&hypothesis.id))?;
    let last_set =
        steps.iter().filter_map(|it| Some((it.entry.at, it.entry.number, it.entry.status?))).max();
    if last_set.map(|it| it.2) == step.status
        && Some(hypothesis.status) == step.status
        && facts.is_empty()
    {
        return Ok(());
    }
    // The user has changed their mind, so what an earlier decision claimed was wrong.
    if !hypothesis.status.is_pending() && Some(hypothesis.status) != step.status {
        for stored in view.claims(ClaimFilter::Event(&event))? {
            writer.retract(&stored, Some("the decision was changed"))?;
        }
    }
    writer.add(&step)?;
    if step.status.is_none_or(HypothesisStatus::is_pending) {
        return Ok(());
    }

    let (stated, openings) =
        (statements(&hypothesis.statements)?, view.entries::<Opening>(Some(&hypothesis.id))?);
    if openings.is_empty() && hypothesis.conflicts.is_empty() {
        writer.add(&Opening {
            id: step.hypothesis.clone(),
            description: hypothesis.description.clone(),
            at: hypothesis.opened_at.unwrap_or(view.now),
            source: step.source.clone(),
            entities: step.entities.clone(),
            statements: stated.clone(),
            evidence: hypothesis.basis.iter().map(|piece| Name::trusted(&**piece)).collect(),
            life_area: hypothesis.life_area.as_deref().map(Name::trusted),
            sensitive: false,
            is_copy: true,
            proposed: None,
        })?;
    }
    let mut flags = Vec::new();
    if openings.iter().any(|it| it.entry.sensitive) {
        flags.push(Name::trusted("is_sensitive_domain"));
        flags.extend(
            hypothesis.life_area.iter().map(|area| Name::trusted(format!("life_area:{area}"))),
        );
    }
    let (keys, denies) = (Keys::new(&view)?, step.status == Some(HypothesisStatus::Rejected));
    let rule = |statement, denies| ruling(&keys, statement, denies, &event, flags.clone());
    let mut claims = facts.iter().map(|it| rule(it, false)).collect::<Result<Vec<_>>>()?;
    let proposal = openings.iter().find_map(|it| Some((&it.entry, it.entry.proposed?)));
    for statement in &stated {
        match proposal {
            None => claims.push(rule(statement, denies)?),
            // That a model was wrong to say something does not make its opposite true.
            Some(_) if denies => {}
            Some((opening, proposed)) => {
                let (valid_from, valid_to) = (proposed.valid_from(), proposed.valid_to());
                let accepted = Claim { valid_from, valid_to, ..rule(statement, false)? };
                claims.push(Claim {
                    observed_at: opening.at,
                    confidence: proposed.confidence,
                    source: opening.source.clone(),
                    confirmed: false,
                    ..accepted.clone()
                });
                claims.push(accepted);
            }
        }
    }
    writer.add_claims(&claims).map(drop)
}

/// The user's word for or against a statement, over the time for which it is claimed, or from now.
fn ruling(
    keys: &Keys,
    written: &keys::Statement,
    denies: bool,
    event: &Name,
    mut flags: Vec<Name>,
) -> Result<Claim> {
    let (subject, predicate, object, negated) = written.clone();
    let (now, statement) =
        (keys.view.now, (keys.name(&subject), predicate.clone(), keys.name(&object), negated));
    let claims = keys.claims(&keys.of(&subject, &predicate))?;
    let spans = keys.view.setup.pack()?.spans(&claims, &keys.context())?;
    let own = Vec::from_iter(claims.iter().filter(|it| keys.statement(&it.claim) == statement));
    let is_open = |it: &&&lifeworld_core::RecordedClaim| {
        spans
            .binary_search_by_key(&it.id, |span| span.claim)
            .is_ok_and(|index| now < spans[index].valid_to)
    };
    let open = Vec::from_iter(own.iter().filter(is_open).map(|it| &it.claim));
    // A ruling gives away what it rules on, so it is as guarded as any of the claims.
    flags.extend(
        own.iter().flat_map(|it| &it.claim.flags).filter(|flag| **flag != FOLLOWS_EVENT).cloned(),
    );
    flags.order();
    flags.dedup();
    // It must be the last word, even on claims that are dated ahead.
    let after =
        |it: &lifeworld_core::RecordedClaim| it.claim.observed_at.plus(it.claim.confirmed.into());
    Ok(Claim {
        subject,
        predicate,
        object,
        valid_from: open.iter().map(|it| it.valid_from).min().unwrap_or(now),
        start_assumed: false,
        precision: Default::default(),
        lent: None,
        valid_to: open.iter().map(|it| it.valid_to).max().unwrap_or(Time::FOREVER),
        observed_at: claims.iter().map(after).fold(now, Time::max),
        confidence: 1.0,
        source: Name::trusted("owner"),
        negated: negated != denies,
        confirmed: true,
        event: Some(event.clone()),
        flags,
    })
}
