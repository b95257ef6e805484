//! What people and agents did to hypotheses. All else about one is derived, and so never stale.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Basis, EntryKind, Envelope, Identity, Name, Order as _, Time};
use lifeworld_kernel::conclude::{ids, read};
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::keys::Statement;
use lifeworld_kernel::view::View;
use lifeworld_rules::{Datum, Run};
use serde::{Deserialize, Serialize};

use super::HypothesisStatus;
use crate::Result;

pub(crate) const OPENINGS: Feed = Feed {
    relations: &[
        "hypothesis_by_hand",
        "hypothesis_about",
        "hypothesis_statement",
        "hypothesis_basis",
        "hypothesis_guarded",
        "proposed_claim",
    ],
    fill: |demand, run| load_openings(demand.view, run),
};

const STEP_RELATIONS: &[&str] = &["hypothesis_note", "hypothesis_decision"];

pub(crate) const STEPS: Feed =
    Feed { relations: STEP_RELATIONS, fill: |demand, run| load_steps(demand.view, run) };

/// A hypothesis that was opened by hand or proposed by a model, or a copy of one that the user
/// decided, which keeps it when its rule no longer fires.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Opening {
    pub id: Name,
    pub description: String,
    pub at: Time,
    pub source: Name,
    pub entities: Vec<Name>,
    pub statements: Vec<Statement>,
    pub evidence: Vec<Name>,
    pub life_area: Option<Name>,
    pub sensitive: bool,
    pub is_copy: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposed: Option<Proposed>,
}

/// The rest of the claim that a model made. Its statement, source and time are the opening's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Proposed {
    pub from: Option<Time>,
    pub to: Option<Time>,
    pub confidence: f64,
}

impl Proposed {
    pub fn valid_from(self) -> Time {
        self.from.unwrap_or(Time::BEGINNING)
    }

    pub fn valid_to(self) -> Time {
        self.to.unwrap_or(Time::FOREVER)
    }
}

/// Those of the statements of a hypothesis. Any other entry has none.
pub(crate) fn stated_predicates(entry: &lifeworld_core::Entry) -> Vec<Name> {
    let opening = (entry.kind == Opening::KIND).then(|| entry.read::<Opening>().ok()).flatten();
    opening.into_iter().flat_map(|it| it.statements).map(|(_, predicate, ..)| predicate).collect()
}

impl EntryKind for Opening {
    const KIND: &'static str = "hypothesis";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        let stated = self.statements.iter().flat_map(|(subject, _, object, _)| [subject, object]);
        Envelope {
            key: self.id.to_string(),
            at: Some(self.at),
            source: Some(self.source.clone()),
            event: None,
            entities: self.entities.iter().chain(stated).cloned().collect(),
            // A copy's text may tell of anything that the owner could see.
            sensitive: self.sensitive || self.is_copy,
            life_area: self.life_area.clone(),
            basis: self.evidence.iter().cloned().map(Basis::Event).collect(),
        }
    }
}

/// A piece of evidence, or a status.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Step {
    pub hypothesis: Name,
    pub at: Time,
    /// From 1. Orders the steps of one instant.
    pub number: i64,
    pub source: Name,
    pub evidence: Option<Name>,
    pub supports: bool,
    /// 0 for none.
    pub delta: f64,
    pub status: Option<HypothesisStatus>,
    /// Those of the hypothesis, with which the step is masked and erased.
    pub entities: Vec<Name>,
    pub basis: Vec<Basis>,
}

impl EntryKind for Step {
    const KIND: &'static str = "hypothesis_step";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.hypothesis.to_string(),
            at: Some(self.at),
            source: Some(self.source.clone()),
            entities: self.entities.clone(),
            basis: self
                .basis
                .iter()
                .cloned()
                .chain(self.evidence.clone().map(Basis::Event))
                .collect(),
            ..Envelope::default()
        }
    }
}

fn load_openings(view: &View, run: &mut Run) -> Result<()> {
    for opening in view.entries::<Opening>(None)?.iter().map(|stored| &stored.entry) {
        let Opening { id, description, at, entities, statements, evidence, .. } = opening;
        let Opening { life_area, sensitive, source, proposed, .. } = opening;
        let area = life_area.as_deref().unwrap_or_default();
        run.insert(
            "hypothesis_by_hand",
            [[id.into(), description.into(), area.into(), (*at).into()]],
        )?;
        run.insert("hypothesis_about", entities.iter().map(|entity| [id.into(), entity.into()]))?;
        run.insert("hypothesis_basis", evidence.iter().map(|piece| [id.into(), piece.into()]))?;
        run.insert("hypothesis_guarded", sensitive.then_some([id.into()]))?;
        let stated = statements.iter().map(|(s, p, o, negated)| {
            [Datum::from(id), s.into(), p.into(), o.into(), (*negated).into()]
        });
        run.insert("hypothesis_statement", stated.clone())?;
        if let Some(it) = proposed {
            let rest = [it.valid_from().into(), it.valid_to().into(), source.into()];
            run.insert("proposed_claim", stated.map(|row| [&row[..], &rest].concat()))?;
        }
    }
    Ok(())
}

fn load_steps(view: &View, run: &mut Run) -> Result<()> {
    let mut steps =
        Vec::from_iter(view.entries::<Step>(None)?.into_iter().map(|stored| stored.entry));
    if !steps.is_empty() && !view.mask.hides_nothing() {
        // A step would give away a hypothesis that rests on what is hidden.
        let visible = opened(view)?;
        steps.retain(|step| visible.contains(&step.hypothesis));
    }
    steps.order_by_key(|step| (step.at, step.number, step.status));
    let notes = steps.iter().filter_map(|step| {
        let (id, evidence) = (&step.hypothesis, step.evidence.as_ref()?);
        Some([
            id.into(),
            evidence.into(),
            step.at.into(),
            step.number.into(),
            step.supports.into(),
            step.delta.into(),
        ])
    });
    run.insert("hypothesis_note", notes)?;
    let decisions =
        BTreeMap::from_iter(steps.iter().filter_map(|step| Some((&step.hypothesis, step.status?))));
    let decisions = decisions.into_iter().filter(|&(_, status)| status != HypothesisStatus::Open);
    Ok(run.insert(
        "hypothesis_decision",
        decisions.map(|(id, status)| [id.into(), status.as_str().into()]),
    )?)
}

fn opened(view: &View) -> Result<BTreeSet<Name>> {
    let program = view.setup.pack()?.over_stored_beliefs();
    let needed = program.needs(&ids(program, &["hypothesis_opened"])?);
    if ids(program, STEP_RELATIONS)?.into_iter().any(|id| needed[id]) {
        // Users' rules open hypotheses on the steps themselves, so asking would never end.
        return Ok(BTreeSet::new());
    }
    Ok(read(&view.conclude(&["hypothesis_opened"])?, "hypothesis_opened", |row| row.name(0))?
        .into_iter()
        .collect())
}
