//! The same derivation with nothing kept but its tables: each world lives in memory for its turn.

use std::io::Write;
use std::path::Path;

use lifeworld_core::Name;
use lifeworld_storage::snapshot::{ArrowStream, Dataset, Manifest, Part, SNAPSHOT_FORMAT_VERSION};

use super::evidence::Evidence;
use super::route::{Fate, NO_WORLD, Routed};
use super::{Batch, BatchReport, WorldOutcome, facts, side_by_side};
use crate::consolidate::ConsolidateView;
use crate::history::Export;
use crate::{Consolidated, Error, Input, Result, World};

/// What a world in memory is called until it is given a name.
const ONLY_WORLD: &str = "world";
/// They tell how a ledger grew, and here it arrives at once.
const POINTLESS: [&str; 2] = ["belief_changes", "retractions"];
/// Of a consolidation, these need only the trust that it learns.
const OF_CLAIMS_ALONE: [&str; 4] = ["facts", "conflicts", "fact_evidence", "claims"];

impl Batch {
    /// Writes `<out>/<table>/part-0.parquet` for every table, in place of any earlier ones.
    /// It refuses to replace a file that lifeworld did not write.
    pub fn derive(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        out: impl AsRef<Path>,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Result<BatchReport> {
        let (out, mut report) = (out.as_ref(), BatchReport::default());
        let model = self.model(&mut report)?;
        let shapes = self.shapes(&model)?;
        require_room(out, &shapes)?;
        let routed =
            Routed::read(self, inputs.into_iter().collect(), &model, None, &mut report.warnings)?;

        let [rules, ontology] = model.view()?.setup.hashes()?;
        let mut dataset =
            Dataset::begin(out, SNAPSHOT_FORMAT_VERSION, routed.now, &rules, &ontology)?;
        shapes.iter().try_for_each(|shape| dataset.write(shape))?;
        report.worlds =
            self.derive_worlds(&model, &routed, None, progress, |part| Ok(dataset.write(part)?))?;
        dataset.publish(|table| out.join(table))?;
        Ok(report)
    }

    /// Writes one table as an Arrow IPC stream.
    pub fn derive_stream(
        &self,
        inputs: impl IntoIterator<Item = Input>,
        table: &str,
        out: impl Write + Send,
    ) -> Result<BatchReport> {
        let mut report = BatchReport::default();
        let model = self.model(&mut report)?;
        let shapes = self.shapes(&model)?;
        let Some(shape) = shapes.iter().find(|shape| shape.table == table) else {
            let known =
                shapes.iter().map(|shape| shape.table.as_str()).collect::<Vec<_>>().join(", ");
            return Err(Error::field(
                "table",
                table,
                format!("there is no such table; there are {known}"),
            ));
        };
        let routed =
            Routed::read(self, inputs.into_iter().collect(), &model, None, &mut report.warnings)?;
        let mut stream = ArrowStream::begin(out, shape)?;
        report.worlds = self.derive_worlds(
            &model,
            &routed,
            Some(table),
            |_, _| {},
            |part| Ok(stream.write(part)?),
        )?;
        stream.finish()?;
        Ok(report)
    }

    /// Every table with no rows, so that each exists whatever the input holds.
    fn shapes(&self, model: &World) -> Result<Vec<Part>> {
        Ok(self.tables(model, None)?.1.iter().map(Part::emptied).collect())
    }

    fn derive_worlds(
        &self,
        model: &World,
        routed: &Routed,
        only: Option<&str>,
        progress: impl Fn(usize, usize) + Sync,
        mut write: impl FnMut(&Part) -> Result<()> + Send,
    ) -> Result<Vec<WorldOutcome>> {
        let setup = model.view()?.setup;
        let one_world = |name: &Name| -> Result<(WorldOutcome, Vec<Part>)> {
            let setup = routed.zones.get(name).map_or(setup.clone(), |it| setup.in_zone(it).into());
            let can_judge = setup.pack()?.is_key_local();
            let evidence =
                if can_judge { Evidence::of(routed, name, &setup)? } else { Evidence::default() };
            if only == Some("facts") && can_judge && !evidence.needs_ledger {
                let world = if *name == NO_WORLD { ONLY_WORLD } else { name };
                let (outcome, beliefs) = facts::judge(evidence, world, &setup, routed.now)?;
                let export = Export {
                    world,
                    at: routed.now,
                    after_write: 0,
                    is_masked: false,
                    wants: &|_| true,
                };
                let parts = beliefs.iter().map(|it| export.facts(&it.facts, &setup.ontology));
                return Ok((outcome, parts.collect::<Result<_>>()?));
            }
            let (trust, mut world) = (facts::learn_trust(&evidence, &setup)?, World::in_memory()?);
            drop(evidence);
            let ingested = routed.load(name, &mut world, Fate::Passing { trust })?;
            let (consolidated, parts) = self.tables(&world, only)?;
            Ok((
                WorldOutcome::done(
                    &world.session.name,
                    ingested,
                    consolidated.facts,
                    consolidated.conflicts,
                ),
                parts,
            ))
        };
        let (mut names, mut outcomes) =
            (Vec::from_iter(routed.spill.worlds().cloned()), Vec::new());
        // Input that names no world at all is one world, unless a key was asked for.
        if (names.len() > 1 || self.world_key.is_some())
            && names.first().is_some_and(|it| *it == NO_WORLD)
        {
            names.remove(0);
            outcomes.push(routed.strays()?);
        }
        side_by_side::run(
            &names,
            |name| routed.spill.bytes(name),
            |name| (name.clone(), one_world(name)),
            |(name, outcome)| {
                outcome.iter().flat_map(|(_, parts)| parts).try_for_each(&mut write)?;
                let name = if name == NO_WORLD { ONLY_WORLD } else { &name };
                outcomes.push(
                    outcome.map_or_else(|error| WorldOutcome::failed(name, &error), |it| it.0),
                );
                progress(outcomes.len().min(names.len()), names.len());
                Ok(())
            },
        )?;
        Ok(outcomes)
    }

    /// All of them, or `only` one.
    fn tables(&self, world: &World, only: Option<&str>) -> Result<(Consolidated, Vec<Part>)> {
        let mut derived = Vec::new();
        let reply = if only.is_some_and(|table| OF_CLAIMS_ALONE.contains(&table)) {
            world.write(|writer| writer.learn_trust())?;
            world.view()?.count_beliefs(Consolidated::default())?
        } else {
            world.run_consolidation(&self.consolidation(), Some(&mut derived), |_| Ok(()))?
        };
        let wants = &|table: &str| only.map_or(!POINTLESS.contains(&table), |only| only == table);
        let view = world.view()?;
        Ok((reply, Export::new(&view, &world.session.name, wants).whole(&view, derived)?))
    }
}

/// A slip such as `derive lake/claims --out lake` must not cost the input.
fn require_room(out: &Path, shapes: &[Part]) -> Result<()> {
    let refuse = |place: &Path, cause: &str| {
        Err(Error::input(format!(
            "{} {cause}; give the tables a folder of their own",
            place.display()
        )))
    };
    if out.is_dir() && !Manifest::numbers(out)?.is_empty() {
        return refuse(out, "is a folder of history");
    }
    for shape in shapes {
        if let Some(path) = Dataset::foreign_file(&out.join(&shape.table))? {
            return refuse(&path, "is not a table that lifeworld wrote, and was left untouched");
        }
    }
    Ok(())
}
