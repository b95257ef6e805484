//! What a remembered fact says besides itself: that an earlier one has ended, or who "I" is.

use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{Claim, Name, Precision, RecordedClaim, SAME_AS, Time};
use lifeworld_kernel::view::View;
use lifeworld_storage::ClaimFilter;

use crate::Result;
use crate::beliefs::claims_stating;
use crate::recall::THE_USER;

/// The writer's own claims that `claim` corrects by giving the statement an end that came before
/// them, as in "actually I left in December". If it has no start, it gets the one that they gave.
pub(super) fn ended_by(view: &View, claim: &mut Claim) -> Result<Vec<RecordedClaim>> {
    if claim.negated || claim.valid_to > view.now {
        return Ok(Vec::new());
    }
    let mut own = Vec::new();
    for stored in claims_stating(view, &claim.subject, &claim.predicate, &claim.object, false)? {
        let old = &stored.claim;
        let is_own =
            view.mask.wrote(&stored.recorded) && old.source == claim.source && !old.confirmed;
        if is_own
            && stored.retraction.is_none()
            && old.valid_to > claim.valid_to
            && !view.is_repeated(stored.id)?
        {
            own.push(stored);
        }
    }
    let dated = own
        .iter()
        .map(|it| &it.claim)
        .filter(|it| !it.start_assumed && it.valid_from < claim.valid_to);
    match (claim.precision[0], dated.max_by_key(|it| it.valid_from)) {
        (Precision::Unknown, Some(old)) => {
            (claim.valid_from, claim.precision[0]) = (old.valid_from, old.precision[0])
        }
        (Precision::Unknown, None) => {}
        (_, Some(old)) if old.valid_from == claim.valid_from => {}
        // It is about another time.
        _ => return Ok(Vec::new()),
    }
    // The rules end those that were observed earlier.
    own.retain(|RecordedClaim { claim: old, .. }| {
        old.observed_at >= claim.valid_to
            && (old.start_assumed || old.valid_from == claim.valid_from)
    });
    Ok(own)
}

/// "My name is Noor" makes one person of "I" and Noor, unless an entity says who "I" is.
pub(super) fn link_to_name(view: &View, claim: &Claim) -> Result<Option<Claim>> {
    let tells_name =
        claim.subject == THE_USER && *view.setup.ontology.meant(&claim.predicate) == "name";
    if !tells_name || claim.negated || claim.valid_to != Time::FOREVER {
        return Ok(None);
    }
    let merges = view.merges()?;
    let me = view.name_meant(&merges, &claim.subject)?;
    let is_linked = view.claims(ClaimFilter::SameAs)?.iter().any(|it| it.claim.subject == THE_USER);
    let is_new =
        (is_first_person(&me) || is_linked) && view.name_meant(&merges, &claim.object)? != me;
    Ok(is_new.then(|| Claim { predicate: Name::trusted(SAME_AS), ..claim.clone() }))
}

/// The links that [`link_to_name`] made of `claims`, which would outlast the name.
pub(super) fn links_behind(view: &View, claims: &[RecordedClaim]) -> Result<Vec<RecordedClaim>> {
    let mut links = view.claims(ClaimFilter::SameAs)?;
    links.retain(|link| {
        let made_it = |it: &RecordedClaim| {
            (&it.claim.subject, &it.claim.object, &it.recorded)
                == (&link.claim.subject, &link.claim.object, &link.recorded)
        };
        link.claim.subject == THE_USER
            && claims.iter().any(made_it)
            && claims.iter().all(|it| it.id != link.id)
    });
    Ok(links)
}
