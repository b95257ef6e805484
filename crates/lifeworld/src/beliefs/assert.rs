//! Adding one claim.

use lifeworld_core::SAME_AS;

use crate::entities::NamesakesView;
use crate::{Ingested, NewClaim, Result, World};

impl World {
    pub fn assert(&self, claim: &NewClaim) -> Result<Ingested> {
        self.write(|writer| {
            let view = writer.view()?;
            let claims = claim.resolve(&view)?;
            claims.iter().try_for_each(|claim| view.refuse_ambiguous(claim))?;
            let added = writer.add_claims(&claims)?;
            let (write, predicate) =
                (writer.recorded.write, claims.first().map(|it| &it.predicate));
            let mut warnings = super::warn_of_near_misses(&view.setup.ontology, predicate);
            for claim in &claims {
                warnings.extend(view.namesake_warnings(claim)?);
            }
            if claims.iter().any(|claim| claim.predicate == SAME_AS)
                && writer.view()?.waiting_links()?.iter().any(|link| link.write == write)
            {
                warnings.push(
                    "it would change a confirmed fact, so it waits for the owner as a hypothesis"
                        .to_owned(),
                );
            }
            Ok(Ingested {
                added,
                duplicates: claims.len() - added,
                warnings,
                ..Ingested::default()
            })
        })
    }
}
