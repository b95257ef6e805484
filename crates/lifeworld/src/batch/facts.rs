//! Facts straight from a world's rows, with no ledger between them.

use std::collections::HashSet;

use lifeworld_core::{Beliefs, LearntTrust, Ontology, RecordedClaim, Time};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::mask::shown_to_all;
use lifeworld_kernel::names::merges_of;
use lifeworld_kernel::setup::Setup;
use lifeworld_rules::Context;
use rayon::prelude::*;

use super::WorldOutcome;
use super::evidence::Evidence;
use crate::Result;

/// Subjects are judged together until they have this many claims.
const CLAIMS_A_CHUNK: usize = 4096;

pub(super) fn judge(
    evidence: Evidence,
    world: &str,
    setup: &Setup,
    now: Time,
) -> Result<(WorldOutcome, Vec<Beliefs>)> {
    let learnt_trust = learn_trust(&evidence, setup)?.by_source();
    let (pack, ontology) = (setup.pack()?, Ontology { learnt_trust, ..setup.ontology.clone() });
    let Evidence { claims, entries, ingested, .. } = evidence;
    let merges = merges_of(&Vec::from_iter(&claims), &Vec::from_iter(&entries), setup)?;
    let context = Context { ontology: &ontology, ..setup.context(&merges, None) };
    let claims = ontology.readings(claims);
    let beliefs = by_subjects(claims, &context, |chunk| Ok(pack.beliefs(chunk, &context)?))?;

    let facts = beliefs.iter().map(|it| it.facts.len()).sum();
    Ok((WorldOutcome::done(world, (ingested, 0), facts, open_conflicts(&beliefs, now)), beliefs))
}

/// As a consolidation does, from what every role may see.
pub(super) fn learn_trust(evidence: &Evidence, setup: &Setup) -> Result<LearntTrust> {
    let (pack, ontology, claims) = (setup.pack()?, &setup.ontology, &evidence.claims);
    if claims.iter().all(|it| it.witness() == claims[0].witness()) {
        return Ok(LearntTrust::default());
    }
    let (claims, entries) = shown_to_all(claims, &evidence.entries, setup);
    let merges = merges_of(&claims, &entries, setup)?;
    let context = setup.context(&merges, None);
    let mut polled = ontology.readings(claims.into_iter().cloned().collect());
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

fn open_conflicts(beliefs: &[Beliefs], now: Time) -> usize {
    let members = beliefs.iter().flat_map(|it| &it.conflicts);
    let open = members.filter(|it| (it.valid_from..it.valid_to).contains(&now));
    HashSet::<_>::from_iter(open.map(|it| it.group().finish())).len()
}
