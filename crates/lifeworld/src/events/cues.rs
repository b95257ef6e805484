//! The events that are weak signals, found as they are written so that hypotheses need read no others.

use std::collections::BTreeSet;

use lifeworld_core::{EntryKind, Event, RecordedEntry};
use lifeworld_kernel::conclude::{ids, read};
use lifeworld_kernel::feeds::{Demand, fed};
use lifeworld_kernel::index::{Index, Labels};
use lifeworld_kernel::setup::Setup;
use lifeworld_rules::{ONTOLOGY_RELATIONS, Run};

use super::{EventsView, FEED, load};
use crate::Result;

pub(super) const CUED: Index =
    Index { name: "cued", kinds: &[Event::KIND], labels: cued, depends_on: Setup::digest };

fn cued(setup: &Setup, entries: &[RecordedEntry]) -> Result<Labels> {
    let events = Vec::from_iter(entries.iter().filter_map(|it| it.entry.read::<Event>().ok()));
    let program = setup.pack()?.over_stored_beliefs();
    let mut run = Run::new(program);
    run.load_ontology(&setup.ontology)?;
    load(&mut run, &events)?;
    let results = run.evaluate(&ids(program, &["_cued"])?)?;
    let cued = BTreeSet::from_iter(read(&results, "_cued", |row| row.name(0))?);
    let places = (0..entries.len())
        .filter(|&place| cued.contains(entries[place].entry.envelope.key.as_str()));
    Ok(places.map(|place| (place, String::new())).collect())
}

/// The cued events, if the rules can use no others.
pub(super) fn if_enough(demand: &Demand) -> Result<Option<Vec<Event>>> {
    let (view, program) = (demand.view, demand.view.setup.pack()?.over_stored_beliefs());
    let Some(cued) = program.library_relation("_cued") else { return Ok(None) };
    let behind = program.needs(&[cued]);
    let name = |id: usize| program.relations[id].name.as_str();
    let is_given =
        |id| FEED.relations.contains(&name(id)) || ONTOLOGY_RELATIONS.contains(&name(id));
    let follows_from_the_event =
        fed(view.setup.topics, program).into_iter().all(|id| !behind[id] || is_given(id));

    let helpers = (0..behind.len()).filter(|&id| behind[id]).map(name);
    let readers = Vec::from_iter(helpers.chain(["weak_signal", "_actor"]));
    let relations = [FEED.relations, &["_actor"]].concat();
    if !follows_from_the_event || !demand.is_read_only_by(&relations, &readers) {
        return Ok(None);
    }
    let ids = BTreeSet::from_iter(
        view.labelled::<Event>(&CUED, "")?.into_iter().map(|it| it.entry.percept_id),
    );
    ids.iter().filter_map(|id| view.event(id).transpose()).collect::<Result<_>>().map(Some)
}
