//! Ingesting events, with an account of what they changed.

use std::collections::BTreeSet;

use lifeworld_core::{EntityUpdate, EntryKind, Event, Name};
use lifeworld_kernel::changes::ChangeScope;
use lifeworld_kernel::keys::Keys;
use lifeworld_kernel::view::View;
use lifeworld_storage::{ClaimFilter, EntryFilter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::ConflictsView;
use crate::entities::LookupView;
use crate::entities::NamesakesView;
use crate::hypotheses::HypothesesView;
use crate::ingest::IngestWriter;
use crate::{AmbiguousName, Change, HypothesisChange, hypotheses};
use crate::{Conflict, Ingest, Ingested, Input, Kind, Result, World};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Perceived {
    #[serde(flatten)]
    pub ingested: Ingested,
    /// The ids of the events that were new.
    pub events: Vec<String>,
    pub entities_created: Vec<String>,
    pub entities_updated: Vec<String>,
    /// Names in the events that fit several entities.
    pub ambiguous: Vec<AmbiguousName>,
    /// How beliefs changed.
    pub changes: Vec<Change>,
    /// The open conflicts in which the events' claims take part.
    pub conflicts: Vec<Conflict>,
    pub hypotheses: Vec<HypothesisChange>,
}

impl World {
    /// Adds files of perceptual events, as [`World::ingest`] does, and says what changed.
    pub fn perceive(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        request: &Ingest,
    ) -> Result<Perceived> {
        let mut request = request.clone();
        request.dialect.kind = Some(Kind::Events);
        self.write(|writer| {
            let (suspected, last_entry) =
                (writer.view()?.hypothesis_states()?, writer.ledger.last_entry()?);
            let mut reply =
                Perceived { ingested: writer.ingest(inputs, &request)?, ..Perceived::default() };
            let (view, write) = (writer.view()?, writer.recorded.write);
            let keys = Keys::new(&view)?;

            let (mut named, mut touched) = (BTreeSet::new(), BTreeSet::new());
            reply.events = new_events(&view, last_entry, &mut named)?;
            let mut mentioned = named.clone();
            for id in &reply.events {
                view.for_each_claim(ClaimFilter::Event(id), |stored| {
                    touched.insert(keys.of(&stored.claim.subject, &stored.claim.predicate));
                    mentioned.extend([stored.claim.subject, stored.claim.object]);
                    Ok(())
                })?;
            }
            let (known, catalogue) =
                (view.known_by(write - 1, &named)?, view.known_by(write, &mentioned)?);
            reply.ambiguous =
                mentioned.iter().filter_map(|name| catalogue.ambiguity(name)).collect();
            for name in &mentioned {
                let others = view.namesakes(name)?;
                if !others.is_empty() {
                    let all = BTreeSet::from_iter(others.into_iter().chain([keys.name(name)]));
                    let entities = all.iter().map(ToString::to_string).collect();
                    reply.ambiguous.push(AmbiguousName { name: name.to_string(), entities });
                }
            }
            for id in BTreeSet::from_iter(named.iter().map(|name| keys.name(name))) {
                match (known.get(&id), catalogue.get(&id)) {
                    (None, Some(_)) => reply.entities_created.push(id.to_string()),
                    (Some(_), Some(_)) => reply.entities_updated.push(id.to_string()),
                    (_, None) => {}
                }
            }

            let scope = ChangeScope { first_write: write, ..ChangeScope::default() };
            reply.changes =
                keys.changes(scope, usize::MAX, &|_| true)?.iter().map(Change::of).collect();
            for subject in BTreeSet::from_iter(touched.iter().map(|key| &key.0)) {
                let is_touched = |fact: &crate::Fact| {
                    touched.contains(&keys.of(subject, &Name::trusted(&*fact.predicate)))
                };
                let conflicts = view.conflicts(Some(subject), view.now)?.into_iter();
                reply
                    .conflicts
                    .extend(conflicts.filter(|conflict| conflict.facts.iter().any(is_touched)));
            }
            reply.hypotheses = hypotheses::compare(&suspected, &view.hypothesis_states()?);
            Ok(reply)
        })
    }
}

/// Those after the entry numbered `sequence`. The entities that they name are added to `named`.
fn new_events(view: &View, sequence: i64, named: &mut BTreeSet<Name>) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for kind in [Event::KIND, EntityUpdate::KIND] {
        view.for_each_entry(EntryFilter::After { kind, sequence }, |stored| {
            named.extend(stored.entry.envelope.entities);
            ids.extend((kind == Event::KIND).then_some(stored.entry.envelope.key));
            Ok(())
        })?;
    }
    Ok(ids)
}
