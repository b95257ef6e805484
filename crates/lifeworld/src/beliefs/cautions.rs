//! What a writer is told of claims that are kept, but may not say what was meant.

use std::collections::BTreeSet;

use lifeworld_core::{Claim, Name, Time};
use lifeworld_formats::quoted;
use lifeworld_kernel::setup::Setup;

use super::near_miss;
use crate::Statement;

/// Gathers from the claims of one write.
#[derive(Default)]
pub(crate) struct Cautions {
    predicates: BTreeSet<Name>,
    /// The first claim that is observed in the future, and how many others there are.
    ahead: Option<(Claim, usize)>,
}

impl Cautions {
    pub fn note(&mut self, claim: &Claim, now: Time) {
        if !self.predicates.contains(&claim.predicate) {
            self.predicates.insert(claim.predicate.clone());
        }
        // A plan has a start in the future, and by default is observed at that start.
        if claim.is_observed_after(now)
            && (claim.start_assumed || claim.observed_at != claim.valid_from)
        {
            match &mut self.ahead {
                Some((_, others)) => *others += 1,
                None => self.ahead = Some((claim.clone(), 0)),
            }
        }
    }

    pub fn warnings<'a>(&'a self, setup: &'a Setup) -> impl Iterator<Item = String> + 'a {
        let ahead = self.ahead.iter().map(|(claim, others)| {
            let statement = Statement::new(&*claim.subject, &*claim.predicate, &*claim.object);
            let others = match others {
                0 => String::new(),
                1 => ", as has 1 other claim".to_owned(),
                _ => format!(", as have {others} other claims"),
            };
            format!(
                "{} has an observed_at in the future ({}){others}, and so counts as later than \
                 anything that is said until then; if that is a slip, retract it",
                quoted(&statement.negated(claim.negated).to_string()),
                setup.zone.describe(claim.observed_at),
            )
        });
        ahead.chain(self.predicates.iter().filter_map(|written| {
            let (declared, written) = (near_miss(&setup.ontology, written)?, quoted(written));
            Some(format!(
                "{written} is not a declared predicate, and is kept apart from {declared}"
            ))
        }))
    }
}
