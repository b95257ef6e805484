//! The serious conflicts that are open, and those that were until the user ruled.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Cardinality, ConflictMember, Digest, Fact, Name, RecordedClaim, Time};
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::keys::{Key, Keys, Statement, statement_of};
use lifeworld_rules::Run;
use lifeworld_storage::ClaimFilter;

use crate::Result;

/// Each ruling has its key judged once more, so only a key's latest are looked into.
const RULINGS_A_KEY: usize = 32;

pub(crate) const FEED: Feed = Feed {
    relations: &["dispute_side", "dispute_claim"],
    fill: |demand, run| {
        let keys = Keys::new(demand.view)?;
        load_open(&keys, demand.at, run)?;
        load_ruled(&keys, run)
    },
};

/// Also the id of the hypothesis that it is true.
pub(super) fn id_of((subject, predicate, object, negated): &Statement) -> String {
    Digest::default().text(subject).text(predicate).text(object).number((*negated).into()).hex()
}

fn side(member: &ConflictMember) -> Statement {
    (member.subject.clone(), member.predicate.clone(), member.object.clone(), member.negated)
}

fn by_key(keys: &Keys, members: Vec<ConflictMember>) -> BTreeMap<Key, Vec<ConflictMember>> {
    let mut grouped = BTreeMap::<_, Vec<_>>::new();
    for member in members.into_iter().filter(|it| it.high_impact && !keys.view.is_mirror_image(it))
    {
        grouped.entry(keys.of(&member.subject, &member.predicate)).or_default().push(member);
    }
    grouped
}

fn load_open(keys: &Keys, now: Time, run: &mut Run) -> Result<()> {
    let mut members = keys.view.conflict_members(None, None)?;
    members.retain(|member| now < member.valid_to);
    for (key, members) in by_key(keys, members) {
        load(keys, run, &members, &keys.claims(&key)?, (now, Time::FOREVER), |_, _| "contested")?;
    }
    Ok(())
}

fn load_ruled(keys: &Keys, run: &mut Run) -> Result<()> {
    let mut rulings = BTreeMap::<_, BTreeSet<Time>>::new();
    keys.view.for_each_claim(
        ClaimFilter::Ruled,
        |RecordedClaim { claim, retraction, .. }| {
            let confirmed = claim.confirmed.then_some(claim.observed_at);
            let times = confirmed.into_iter().chain(retraction.map(|it| it.recorded.at));
            for (subject, predicate) in keys.ends(&claim.subject, &claim.predicate, &claim.object) {
                rulings.entry(keys.of(subject, predicate)).or_default().extend(times.clone());
            }
            Ok(())
        },
    )?;
    // Users' rules may make a predicate serious by what is claimed, so under those every key is judged.
    if !rulings.is_empty() && keys.pack.has_stock_beliefs() {
        let serious = keys.pack.predicates("serious_predicate", &keys.context())?;
        rulings.retain(|key, _| keys.group(&key.1).iter().any(|it| serious.contains(it)));
    }

    keys.in_chunks(rulings.keys().cloned(), |mut chunk| {
        chunk.retain(|(_, claims)| claims.len() > 1);
        let mut facts = BTreeMap::<_, Vec<Fact>>::new();
        for fact in keys.judge(chunk.iter().flat_map(|(_, claims)| claims))?.facts {
            facts.entry(statement_of(&fact)).or_default().push(fact);
        }
        for round in 0..RULINGS_A_KEY {
            let before = |(key, claims): &(Key, Vec<RecordedClaim>)| {
                let &ruling = rulings.get(key)?.iter().nth_back(round)?;
                Some((
                    key.clone(),
                    (ruling, Vec::from_iter(claims.iter().filter_map(|it| as_before(it, ruling)))),
                ))
            };
            let earlier = BTreeMap::from_iter(chunk.iter().filter_map(before));
            if earlier.is_empty() {
                break;
            }
            // Keys that share claims are each taken back to a time of their own.
            let (tied, free): (Vec<_>, Vec<_>) = earlier.iter().partition(|it| keys.is_tied(it.0));
            let mut conflicts = keys.judge(free.iter().flat_map(|it| &it.1.1))?.conflicts;
            for (_, (_, claims)) in tied {
                conflicts.extend(keys.judge(claims)?.conflicts);
            }
            for (key, mut members) in by_key(keys, conflicts) {
                let Some((ruling, claims)) = earlier.get(&key) else { continue };
                members.retain(|member| *ruling < member.valid_to);
                load(keys, run, &members, claims, (*ruling, *ruling), |statement, at| {
                    outcome(facts.get(statement), at)
                })?;
            }
        }
        Ok(())
    })
}

/// The claim as it stood just before a ruling, if it had been made.
fn as_before(stored: &RecordedClaim, ruling: Time) -> Option<RecordedClaim> {
    let claim = &stored.claim;
    let was_made = claim.observed_at < ruling || claim.observed_at == ruling && !claim.confirmed;
    let retraction = stored.retraction.clone().filter(|it| it.recorded.at < ruling);
    was_made.then(|| RecordedClaim { retraction, ..stored.clone() })
}

fn outcome(facts: Option<&Vec<Fact>>, at: Time) -> &'static str {
    match facts.into_iter().flatten().find(|fact| fact.is_believed_at(at)) {
        Some(fact) if fact.contested => "contested",
        Some(_) => "believed",
        None => "dropped",
    }
}

/// Loads the sides of one key's conflicts, as they are from `from` on.
fn load(
    keys: &Keys,
    run: &mut Run,
    members: &[ConflictMember],
    claims: &[RecordedClaim],
    (from, ruling): (Time, Time),
    outcome: impl Fn(&Statement, Time) -> &'static str,
) -> Result<()> {
    let (mut sides, mut starts) = (BTreeMap::new(), BTreeMap::new());
    for member in members {
        // Members come in the order of time, and the first spell of a conflict speaks for it.
        let (statement, start) = (side(member), member.valid_from.max(from));
        sides
            .entry((member.group().hex(), id_of(&statement)))
            .or_insert_with(|| (member, outcome(&statement, start)));
        starts.entry(statement).or_insert(start);
    }
    let rows = sides.iter().map(|((conflict, id), (member, outcome))| {
        let ConflictMember { subject, predicate, object, negated, .. } = member;
        [
            conflict.into(),
            ruling.into(),
            id.into(),
            subject.into(),
            predicate.into(),
            object.into(),
            (*negated).into(),
            (*outcome).into(),
        ]
    });
    run.insert("dispute_side", rows)?;

    let arguments = claims.iter().filter(|stored| stored.retraction.is_none()).filter_map(
        |RecordedClaim { id, claim, .. }| {
            let statement = keys.statement(claim);
            let is_fixed = keys.view.setup.ontology.predicate(&claim.predicate).cardinality()
                == Cardinality::Fixed;
            let applies = *starts.get(&statement)? < claim.valid_to || is_fixed;
            applies.then(|| {
                (
                    id_of(&statement),
                    claim.event.as_ref().map_or_else(|| format!("claim {id}"), Name::to_string),
                    claim,
                )
            })
        },
    );
    let arguments = Vec::from_iter(arguments);
    let rows = arguments.iter().map(|(id, evidence, claim)| {
        [
            id.into(),
            ruling.into(),
            evidence.into(),
            (&claim.source).into(),
            claim.observed_at.into(),
            claim.confirmed.into(),
        ]
    });
    Ok(run.insert("dispute_claim", rows)?)
}
