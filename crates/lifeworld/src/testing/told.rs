//! For tests: all that a world will tell its role.

use lifeworld_storage::{ClaimFilter, EntryFilter};

use crate::{ChangesQuery, Query, WhyFact, World};

/// The view's own rows, from which every answer is derived, and then each kind of answer or error.
/// The record of an erasure is left out, and so is the order of writes, which no answer may show.
pub(crate) fn everything_told(world: &World) -> Vec<String> {
    let mut told = Vec::new();
    let view = world.view().unwrap();
    for stored in view.claims(ClaimFilter::All).unwrap() {
        told.push(format!("{:?} {}", stored.claim, stored.retraction.is_some()));
    }
    let keep = |stored: lifeworld_core::RecordedEntry| {
        told.extend((stored.entry.kind != "erasure").then_some(stored.entry.body));
        Ok(())
    };
    view.for_each_entry(EntryFilter::All, keep).unwrap();
    drop(view);

    macro_rules! ask {
        ($($answer:expr,)*) => {
            $(told.push($answer.map_or_else(|error| error.to_string(), |it| serde_json::json!(it).to_string()));)*
        };
    }
    ask! {
        world.facts(&crate::FactsQuery::default().history(true)),
        world.conflicts(&Default::default()),
        world.changes(&ChangesQuery::default()),
        world.why_fact(&WhyFact::statement("a", "lives_in", "b")),
        world.why_fact(&WhyFact::statement("a", "diagnosed_with", "b")),
        world.egonet("a"),
        world.entities(&Default::default()),
        world.areas(&Default::default()),
        world.hypotheses(&Default::default()),
        world.curiosity(),
        world.check_consistency(&Default::default()),
        world.query(&Query::new("holds(s, p, o)")),
        world.consents(),
        world.withheld(),
    }
    told
}
