//! What became of a fact that was just written, and what the writer might do about it.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Cardinality, Claim, Fact, Name, Order as _, SAME_AS, Standing, Status, Time};
use lifeworld_formats::quoted;
use lifeworld_kernel::keys::{Statement, statement_of};
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::beliefs::{claims_stating, near_miss};
use crate::entities::NamesakesView;
use crate::recall::{Dates, stated, statement};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactOutcome {
    /// The statement as it is understood, with its dates.
    pub fact: String,
    /// The fact's id, if it gave one.
    pub id: Option<String>,
    pub status: OutcomeStatus,
    /// It was believed before this.
    pub already_known: bool,
    /// The facts that it brought to an end.
    pub ended: Vec<String>,
    /// The facts that are believed against it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rivals: Vec<String>,
    pub next: Vec<NextStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OutcomeStatus {
    Current,
    Past,
    Upcoming,
    /// A rival is believed as well, until the user says which is right.
    Contested,
    /// It is kept, and does not count: a rival outweighs it, or it waits for the owner.
    NotBelieved,
    /// It is kept, and the owner has denied the role its life area.
    Hidden,
}

impl OutcomeStatus {
    pub fn as_str(self) -> &'static str {
        ["current", "past", "upcoming", "contested", "not believed", "hidden"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NextStep {
    /// The tool, or command, that does it. None if only the owner can.
    pub tool: Option<String>,
    pub advice: String,
}

fn step(tool: &str, advice: String) -> NextStep {
    NextStep { tool: Some(tool.to_owned()), advice }
}

/// What was believed around some claims before they were written.
pub(super) struct Before {
    /// For each statement, its last believed fact.
    believed: BTreeMap<Statement, Fact>,
}

/// The facts of a statement, and of all that could be its rivals, as far as they bear on the present
/// or on the time from `start` on.
fn around(view: &View, statement: &Statement, start: Time) -> Result<Vec<Fact>> {
    let mut facts = in_key(view, statement, start)?;
    if let Some(turned) = view.other_side(statement).filter(|it| it != statement) {
        let theirs = in_key(view, &turned, start)?.into_iter();
        facts.extend(theirs.filter(|it| it.object != turned.2 && !it.negated));
    }
    Ok(facts)
}

fn in_key(
    view: &View,
    (subject, predicate, object, _): &Statement,
    start: Time,
) -> Result<Vec<Fact>> {
    let (ontology, mut facts) = (&view.setup.ontology, Vec::new());
    for rival in ontology.rival_group(predicate) {
        if rival == *predicate && view.setup.single_valued(view.deadline)?.contains(predicate) {
            let since = start.min(view.now);
            let mut late = view.facts_since(subject, predicate, since)?;
            // With the earlier parts of each, from which it has its start.
            for object in BTreeSet::from_iter(late.iter().map(|it| it.object.clone())) {
                late.extend(view.facts_of_since(
                    subject,
                    predicate,
                    &object,
                    Some(since.plus(-1)),
                )?);
            }
            late.order_by(|a, b| a.sort_key().cmp(&b.sort_key()));
            late.dedup();
            facts.extend(late);
        } else {
            facts.extend(view.facts_of(subject, &rival, object)?);
        }
    }
    Ok(facts)
}

fn last_believed(facts: &[Fact]) -> BTreeMap<Statement, Fact> {
    let mut believed = Vec::from_iter(facts.iter().filter(|it| it.standing == Standing::Believed));
    believed.order_by_key(|it| it.valid_to);
    believed.into_iter().map(|it| (statement_of(it), it.clone())).collect()
}

fn described(view: &View, fact: &Fact, claim: &Claim) -> Result<String> {
    Ok(match Dates::of_fact(view, fact, &[claim])?.in_words(fact.valid_from <= view.now) {
        Some(dates) => format!("{} ({dates})", stated(fact)),
        None => stated(fact),
    })
}

impl Before {
    pub fn of(view: &View, claims: &[&Claim]) -> Result<Self> {
        let (merges, mut starts, mut believed) = (view.merges()?, BTreeMap::new(), BTreeMap::new());
        for claim in claims {
            let start = starts.entry(statement(view, &merges, claim)).or_insert(claim.valid_from);
            *start = claim.valid_from.min(*start);
        }
        for (statement, start) in starts {
            believed.extend(last_believed(&around(view, &statement, start)?));
        }
        Ok(Self { believed })
    }

    pub fn outcome(&self, view: &View, claim: &Claim) -> Result<FactOutcome> {
        let statement = statement(view, &view.merges()?, claim);
        let facts = around(view, &statement, claim.valid_from)?;
        let is_fixed =
            view.setup.ontology.predicate(&statement.1).cardinality() == Cardinality::Fixed;
        let is_meant = |it: &&Fact| {
            is_fixed || it.valid_from < claim.valid_to && claim.valid_from < it.valid_to
        };
        let own = facts.iter().filter(|it| statement_of(it) == statement).filter(is_meant);
        let own = own.max_by_key(|it| {
            (it.standing == Standing::Believed, it.covers(view.now), it.covers(claim.valid_from))
        });
        let status = match own.map(|it| (it.status(view.now), it.contested)) {
            Some((_, true)) => OutcomeStatus::Contested,
            Some((Status::Current, _)) => OutcomeStatus::Current,
            Some((Status::Past, _)) => OutcomeStatus::Past,
            Some((Status::Upcoming, _)) => OutcomeStatus::Upcoming,
            None if claim.predicate == SAME_AS && (statement.0 == statement.2) != claim.negated => {
                OutcomeStatus::Current
            }
            None if view.claim(&claim.subject, &claim.predicate, claim.id())?.is_none() => {
                OutcomeStatus::Hidden
            }
            _ => OutcomeStatus::NotBelieved,
        };

        let (after, mut ended, mut rivals) = (last_believed(&facts), Vec::new(), Vec::new());
        let others =
            BTreeSet::from_iter(facts.iter().map(statement_of).filter(|it| *it != statement));
        for other in others {
            let Some(before) = self
                .believed
                .get(&other)
                .filter(|it| !it.negated && it.valid_to > claim.valid_from)
            else {
                continue;
            };
            match after.get(&other) {
                Some(now) if now.valid_to >= before.valid_to => {}
                now => ended.push(described(view, &whole(&facts, now.unwrap_or(before)), claim)?),
            }
        }
        let mut are_rivals_own = true;
        if matches!(status, OutcomeStatus::Contested | OutcomeStatus::NotBelieved) {
            let at = own.map_or(view.now, |it| view.now.clamp(it.valid_from, it.valid_to.plus(-1)));
            let against = |it: &&Fact| {
                it.is_believed_at(at)
                    && statement_of(it) != statement
                    && (it.object == statement.2 || !it.negated)
            };
            for rival in facts.iter().filter(against) {
                rivals.push(described(view, &whole(&facts, rival), claim)?);
                let behind = claims_stating(
                    view,
                    &rival.subject,
                    &rival.predicate,
                    &rival.object,
                    rival.negated,
                )?;
                are_rivals_own &= behind
                    .iter()
                    .all(|it| view.mask.wrote(&it.recorded) && it.claim.source == claim.source);
            }
        }
        let written = || crate::Statement::new(&*claim.subject, &*claim.predicate, &*claim.object);
        let earlier = self.believed.get(&statement);
        let mut outcome = FactOutcome {
            fact: match own {
                Some(fact) => described(view, &whole(&facts, fact), claim)?,
                None => written().negated(claim.negated).to_string(),
            },
            id: own.map(|it| it.id().hex()),
            status,
            already_known: earlier.is_some_and(|it| {
                it.valid_to > claim.valid_from && it.valid_from <= claim.valid_from
            }),
            ended,
            rivals,
            next: Vec::new(),
        };
        if are_rivals_own && !outcome.rivals.is_empty() && !claim.confirmed {
            let advice = "Its rivals are your own word too. If one was a mistake, forget it.";
            outcome.next.push(step("forget", advice.to_owned()));
        }
        // Today is the start that a model gives whatever is mentioned again.
        let has_start = !claim.start_assumed && claim.valid_from < view.now.plus(-Time::DAY);
        if has_start
            && outcome.already_known
            && !is_fixed
            && own.is_some_and(|it| whole(&facts, it).valid_from < claim.valid_from)
        {
            let advice = "It is known from an earlier time already. If that start is wrong, forget this fact and remember it again.";
            outcome.next.push(step("forget", advice.to_owned()));
        }
        outcome.next = [advice(view, claim, &outcome)?, outcome.next].concat();
        Ok(outcome)
    }
}

/// `fact` from the start of its statement's unbroken run. A change of confidence starts a new fact.
fn whole(facts: &[Fact], fact: &Fact) -> Fact {
    let mut whole = fact.clone();
    let is_same =
        |it: &&Fact| it.standing == fact.standing && statement_of(it) == statement_of(fact);
    while let Some(earlier) =
        facts.iter().filter(is_same).find(|it| it.valid_to == whole.valid_from)
    {
        whole.valid_from = earlier.valid_from;
    }
    whole
}

fn advice(view: &View, claim: &Claim, outcome: &FactOutcome) -> Result<Vec<NextStep>> {
    let mut next = Vec::from_iter(match outcome.status {
        OutcomeStatus::Contested => Some(step(
            "confirm",
            "Rely on neither side. Find out from the user which is right, and confirm that one."
                .to_owned(),
        )),
        OutcomeStatus::NotBelieved => Some(step(
            "confirm",
            "It does not count as things stand. If the user says that it is right, confirm it."
                .to_owned(),
        )),
        OutcomeStatus::Hidden => Some(NextStep {
            tool: None,
            advice: format!(
                "You cannot read it back, since the owner has denied the role {} this area of life.",
                quoted(view.session.role())
            ),
        }),
        _ => None,
    });
    if let Some(declared) = near_miss(&view.setup.ontology, &claim.predicate) {
        let advice = format!(
            "{} is not a declared predicate. If you meant {declared}, forget this fact and remember it under that.",
            quoted(&claim.predicate)
        );
        next.push(step("forget", advice));
    }
    for name in [&claim.subject, &claim.object] {
        let others = view.namesakes(name)?;
        if !others.is_empty() {
            let others = Vec::from_iter(others.iter().map(|it: &Name| quoted(it))).join(", ");
            let advice = format!(
                "It is kept under {0}, which is also a name of {others}. If you meant one of those, forget this fact and remember it by that id.",
                quoted(name)
            );
            next.push(step("forget", advice));
        }
    }
    Ok(next)
}
