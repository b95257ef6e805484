//! What a change of rules or of the ontology would do, found without making it.

mod beliefs;
mod dates;
mod relations;
mod report;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use lifeworld_core::{Ontology, Time};
use lifeworld_kernel::Request;
use lifeworld_kernel::view::View;
use lifeworld_storage::snapshot::Manifest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RuleSource;
use crate::outputs::storable_outputs;
use crate::{Error, History, Restore, Result, Snapshot, World};
use report::Tally;
pub use report::{RuleDifference, RuleEffect, RuleExample, RulesDiff};

const DEFAULT_EXAMPLES: usize = 3;
/// A view as known then has the whole ledger, and derives all that it shows.
const END_OF_TIME: &str = "9999-01-01";

/// A change to try: rules, an ontology or both.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DiffRules {
    /// Added to the installed ones. Each takes the place of an installed file of the same name.
    pub rules: Vec<RuleSource>,
    /// A YAML file, in place of the world's own ontology.
    pub ontology: Option<PathBuf>,
    /// Relations to compare besides facts, conflicts, drifts and outputs.
    pub relations: Vec<String>,
    /// The moment that the rules see as `now`.
    pub at: Option<String>,
    /// Compare at a series of dates from this one, each with only what had been recorded by then.
    pub from: Option<String>,
    /// The last date; now by default.
    pub to: Option<String>,
    /// The step between dates, such as `1d`, `2w` or `3mo`; a month by default.
    pub every: Option<String>,
    /// At each date, use all that is known today.
    pub hindsight: bool,
    /// How many examples to give of each difference, in each direction; 3 by default.
    pub examples: Option<usize>,
}

setters!(DiffRules {
    rules: Vec<RuleSource>, relations: Vec<String>, hindsight: bool;
    some ontology: PathBuf, at: String, from: String, to: String, every: String, examples: usize
});

impl World {
    /// Which facts, conflicts, drifts and outputs would come and go. Nothing is written.
    pub fn diff_rules(&self, request: &DiffRules) -> Result<RulesDiff> {
        let mut diff = RulesDiff::default();
        self.add_to_diff(request, &mut diff)?;
        Ok(diff.finish(request.most_examples()))
    }

    fn add_to_diff(&self, request: &DiffRules, diff: &mut RulesDiff) -> Result<()> {
        // Another ontology could call a sensitive predicate harmless.
        self.require_owner("try a change of the rules or of the ontology")?;
        if request.rules.is_empty() && request.ontology.is_none() {
            return Err(Error::input("give the rules or the ontology to compare with the world's"));
        }
        // Held open, so that every view is of the same moment.
        let present = self.view()?;
        let trial = Trial { world: self, request, ontology: self.proposed(request, diff)? };
        let now = present.at(request.at.as_deref())?;
        let dates = dates::series(request, now, &present.setup.zone)?;
        if !request.hindsight {
            diff.warnings.extend(dates::too_early(&present, &dates)?);
        }
        let mut tally = Tally::new(diff, &self.session.name, request.most_examples());
        if dates.is_empty() {
            trial.compare(now, None, &mut tally)?;
        }
        for &date in &dates {
            tally.start(date);
            trial.compare(date, (!request.hindsight).then_some(date), &mut tally)?;
        }
        Ok(())
    }

    /// Reads the ontology against the settings that the new rules declare, as `init` would.
    fn proposed(&self, request: &DiffRules, diff: &mut RulesDiff) -> Result<Option<Ontology>> {
        let view = self.session.view_for(Request::with_rules(&request.rules))?;
        let program = view.setup.pack()?.program();
        storable_outputs(program)?;
        let Some(path) = &request.ontology else { return Ok(None) };
        let text = lifeworld_formats::Input::open(path)?.text(None)?;
        let settings = lifeworld_rules::declared_settings(program)?;
        let (ontology, problems) =
            lifeworld_formats::read_ontology(&path.to_string_lossy(), &text, &settings)?;
        diff.warnings.extend(problems.iter().map(ToString::to_string));
        Ok(Some(ontology))
    }
}

impl History {
    /// [`World::diff_rules`] over every world of a snapshot, which is the newest unless one is named.
    /// Each world's clock stands at that snapshot.
    pub fn diff_rules(&self, request: &DiffRules, snapshot: Option<u64>) -> Result<RulesDiff> {
        let is_chosen = |it: &Snapshot| snapshot.is_none_or(|number| number == it.number);
        let chosen = self.snapshots()?.into_iter().rfind(is_chosen).ok_or_else(|| {
            Error::not_found(format!("there is no snapshot {}", snapshot.unwrap_or_default()))
        })?;
        let manifest = Manifest::read(&chosen.folder, chosen.number)?;
        let names = Vec::from_iter(manifest.worlds.keys());
        let add_all = |names: &[&String]| {
            let mut diff = RulesDiff::default();
            for &name in names {
                let which = Restore::default().snapshot(manifest.snapshot).world(name);
                let added = self.world(&which).and_then(|it| it.add_to_diff(request, &mut diff));
                added.map_err(|error| {
                    Error::new(error.kind(), format!("in the world {name:?}: {error}"))
                })?;
            }
            Ok(diff)
        };
        let share = names.len().div_ceil(rayon::current_num_threads()).max(1);
        let parts: Result<Vec<RulesDiff>> = std::thread::scope(|scope| {
            let threads =
                Vec::from_iter(names.chunks(share).map(|it| scope.spawn(move || add_all(it))));
            let join = |it: std::thread::ScopedJoinHandle<_>| {
                it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            threads.into_iter().map(join).collect()
        });
        Ok(parts?
            .into_iter()
            .fold(RulesDiff::default(), RulesDiff::join)
            .finish(request.most_examples()))
    }
}

impl DiffRules {
    fn most_examples(&self) -> usize {
        self.examples.unwrap_or(DEFAULT_EXAMPLES)
    }
}

struct Trial<'a> {
    world: &'a World,
    request: &'a DiffRules,
    ontology: Option<Ontology>,
}

impl Trial<'_> {
    fn compare(&self, now: Time, known_at: Option<Time>, tally: &mut Tally) -> Result<()> {
        // What is stored was worked out under the present ontology, so neither side may read it.
        let known_at = known_at.map(|time| time.to_string());
        let known_at = known_at.as_deref().or(self.ontology.as_ref().map(|_| END_OF_TIME));
        let view = |request| -> Result<View<'_>> {
            let mut view = self.world.session.view_known_at(request, known_at)?;
            view.now = now;
            Ok(view)
        };
        let (rules, ontology) = (self.request.rules.clone(), self.ontology.clone());
        let change = Request { rules, ontology, as_agent: false };
        let (before, after) = (view(Request::default())?, view(change.clone())?);
        beliefs::compare(self.world, &change, [&before, &after], tally)?;
        relations::compare(self.request, [&before, &after], tally)
    }
}
