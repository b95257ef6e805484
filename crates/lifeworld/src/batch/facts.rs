//! Facts straight from a world's rows, with no ledger between them.

use std::collections::{BTreeSet, HashSet};

use lifeworld_core::{
    Activity, Beliefs, EntryKind, LearntTrust, Name, Observation, Ontology, Recorded,
    RecordedClaim, SAME_AS, Time,
};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::conclude::{ids, read};
use lifeworld_kernel::mask::claim_areas;
use lifeworld_kernel::setup::Setup;
use lifeworld_rules::{Context, Merges, Run};
use rayon::prelude::*;

use super::WorldOutcome;
use super::route::Routed;
use crate::{Ingested, Result};

/// Subjects are judged together until they have this many claims.
const CLAIMS_A_CHUNK: usize = 4096;

/// None for a world that needs a ledger: one with bad rows, or with entries that bear on facts.
/// Its logs bear on none, and are passed over.
pub(super) fn judge(
    routed: &Routed,
    world: &str,
    setup: &Setup,
) -> Result<Option<(WorldOutcome, Vec<Beliefs>)>> {
    let pack = setup.pack()?;
    if !pack.is_key_local() || routed.is_set_apart(world) {
        return Ok(None);
    }
    let (mut claims, is_plain) = claims_of(routed, world)?;
    if !is_plain {
        return Ok(None);
    }
    let (read, mut seen) = (claims.len(), HashSet::new());
    claims.retain(|it| seen.insert(it.id));
    let ingested =
        Ingested { added: claims.len(), duplicates: read - claims.len(), ..Ingested::default() };

    let ontology = Ontology {
        learnt_trust: learn_trust(&claims, setup)?.by_source(),
        ..setup.ontology.clone()
    };
    let merges = merges(&claims, setup)?;
    let context = Context { ontology: &ontology, ..setup.context(&merges, None) };
    let claims = ontology.readings(claims);
    let beliefs = by_subjects(claims, &context, |chunk| Ok(pack.beliefs(chunk, &context)?))?;

    let facts = beliefs.iter().map(|it| it.facts.len()).sum();
    let outcome =
        WorldOutcome::done(world, (ingested, 0), facts, open_conflicts(&beliefs, routed.now));
    Ok(Some((outcome, beliefs)))
}

/// With whether they are all that bears on facts.
fn claims_of(routed: &Routed, world: &str) -> Result<(Vec<RecordedClaim>, bool)> {
    let recorded = Recorded { write: 1, at: routed.now, role: None };
    let (mut claims, mut is_plain) = (Vec::new(), true);
    routed.spill.replay(world, |_, rows| {
        let is_log = |kind: &str| [Activity::KIND, Observation::KIND].contains(&kind);
        is_plain &=
            rows.bad_rows.is_empty() && rows.entries.iter().all(|it| is_log(&it.value.kind));
        claims.extend(rows.claims.into_iter().map(|row| RecordedClaim {
            id: row.value.id(),
            claim: row.value,
            recorded: recorded.clone(),
            retraction: None,
        }));
        Ok(())
    })?;
    Ok((claims, is_plain))
}

/// What a world's consolidation will most likely learn. With that known before its claims are
/// stored, they need not be judged again.
pub(super) fn expected_trust(routed: &Routed, world: &str, setup: &Setup) -> Result<LearntTrust> {
    match setup.pack()?.is_key_local() {
        true => learn_trust(&claims_of(routed, world)?.0, setup),
        false => Ok(LearntTrust::default()),
    }
}

/// As a consolidation does, from the claims that every role may see.
fn learn_trust(claims: &[RecordedClaim], setup: &Setup) -> Result<LearntTrust> {
    let (pack, ontology) = (setup.pack()?, &setup.ontology);
    if claims.iter().all(|it| it.witness() == claims[0].witness()) {
        return Ok(LearntTrust::default());
    }
    let shown = claims.iter().filter(|it| claim_areas(&it.claim, ontology).is_empty());
    let shown = Vec::from_iter(shown.cloned());
    let merges = merges(&shown, setup)?;
    let (context, mut polled) = (setup.context(&merges, None), ontology.readings(shown));
    let single_valued = setup.single_valued(None)?;
    polled.retain(|it| single_valued.contains(&it.claim.predicate));
    let answers = by_subjects(polled, &context, |chunk| Ok(pack.poll_answers(chunk, &context)?))?;
    Ok(pack.learn_trust(&answers.concat(), ontology)?)
}

/// Runs `work` side by side on chunks of whole subjects, of which there is at least one.
fn by_subjects<T: Send>(
    mut claims: Vec<RecordedClaim>,
    context: &Context,
    work: impl Fn(&[RecordedClaim]) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    let subject = |it: &RecordedClaim| canonical(context.merges, &it.claim.subject).clone();
    claims.sort_by_cached_key(subject);
    // A marriage is judged together with the other party's claims.
    if claims.iter().any(|it| context.ontology.needs_other_side(&it.claim.predicate)) {
        return Ok(vec![work(&claims)?]);
    }
    let (mut chunks, mut rest) = (Vec::new(), &claims[..]);
    while let Some(last) = rest.get(CLAIMS_A_CHUNK).map(subject) {
        let (chunk, later) = rest.split_at(rest.partition_point(|it| subject(it) <= last));
        chunks.push(chunk);
        rest = later;
    }
    chunks.push(rest);
    chunks.into_par_iter().map(work).collect()
}

fn merges(claims: &[RecordedClaim], setup: &Setup) -> Result<Merges> {
    let program = setup.pack()?.program();
    let names: BTreeSet<&Name> =
        claims.iter().flat_map(|it| [&it.claim.subject, &it.claim.object]).collect();
    let mut run = Run::new(program);
    run.load_claims(&Vec::from_iter(
        claims.iter().filter(|it| it.claim.predicate == SAME_AS).cloned(),
    ))?;
    run.load_ontology(&setup.ontology)?;
    run.load_spellings(names)?;
    let results = run.evaluate(&ids(program, &["merged"])?)?;
    Ok(Merges::from_iter(read(&results, "merged", |row| (row.name(0), row.name(1)))?))
}

fn open_conflicts(beliefs: &[Beliefs], now: Time) -> usize {
    let members = beliefs.iter().flat_map(|it| &it.conflicts);
    let open = members.filter(|it| (it.valid_from..it.valid_to).contains(&now));
    HashSet::<_>::from_iter(open.map(|it| it.group().finish())).len()
}
