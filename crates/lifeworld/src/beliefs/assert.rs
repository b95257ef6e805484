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
            let (write, mut cautions) = (writer.recorded.write, super::Cautions::default());
            claims.iter().for_each(|claim| cautions.note(claim, view.now));
            let mut warnings = Vec::from_iter(cautions.warnings(&view.setup));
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
