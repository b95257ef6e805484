//! Copying a quiet world's rows from the last snapshot into the next, without opening the world.

use std::collections::VecDeque;

use lifeworld_core::{Cell, Fact, Name, Ontology, Standing, Time};
use lifeworld_storage::snapshot::{Listing, Manifest, Part, Worlds, read_table, table_files};

use super::Publication;
use crate::{Error, Result};

/// Reads every file of the last snapshot once, in the order of its worlds.
pub(crate) struct Carrier {
    at: Time,
    /// Every table with no rows, until the first world takes them.
    shapes: Vec<Part>,
    files: Vec<Cursor>,
}

struct Cursor {
    parts: Box<dyn Iterator<Item = lifeworld_storage::Result<Part>> + Send>,
    ready: VecDeque<(String, Part)>,
}

impl Carrier {
    /// None if there is no last snapshot that can be read to its end.
    pub fn new(publication: &Publication) -> Option<Self> {
        let (folder, last) = (&publication.folder, publication.number - 1);
        let Listing { format_version, tables } = Listing::read(folder, last).ok()?;
        let mut carrier = Self { at: publication.at, shapes: Vec::new(), files: Vec::new() };
        for (table, &rows) in &tables {
            let is_whole = Manifest::holds_whole(format_version, table);
            if is_whole {
                let mut found = 0;
                let count = |part: Part| {
                    found += part.rows();
                    Result::<(), Error>::Ok(())
                };
                read_table(folder, table, last, Worlds::All, count)
                    .ok()
                    .filter(|()| found == rows)?;
            }
            for mut parts in table_files(folder, table, last, Worlds::All).ok()? {
                carrier.shapes.push(parts.next()?.ok()?);
                if is_whole {
                    carrier.files.push(Cursor { parts: Box::new(parts), ready: VecDeque::new() });
                }
            }
        }
        Some(carrier)
    }

    /// The world's rows as of the new snapshot. Worlds must be taken in order.
    pub fn take(&mut self, world: &str, ontology: &Ontology) -> Result<Vec<Part>> {
        let mut parts = std::mem::take(&mut self.shapes);
        for file in &mut self.files {
            while let Some(part) = file.next_of(world)? {
                let stamps = vec![self.at.into(); part.rows()];
                let part = part.with_column("snapshot_at", &stamps)?;
                parts.push(if part.table == "facts" {
                    weighed(part, self.at, ontology)?
                } else {
                    part
                });
            }
        }
        Ok(parts)
    }
}

impl Cursor {
    fn next_of(&mut self, world: &str) -> Result<Option<Part>> {
        loop {
            match self.ready.pop_front_if(|(name, _)| name.as_str() <= world) {
                Some((name, part)) if name == world => return Ok(Some(part)),
                Some(_) => {}
                None if !self.ready.is_empty() => return Ok(None),
                None => {
                    let Some(part) = self.parts.next().transpose()? else { return Ok(None) };
                    self.ready.extend(part.by_world().map(|(name, rows)| (name.to_owned(), rows)));
                }
            }
        }
    }
}

/// A fact's weight is all that fades from night to night. A change of status makes its world due.
fn weighed(facts: Part, at: Time, ontology: &Ontology) -> Result<Part> {
    let [predicates, confidences, observed] = ["predicate", "confidence", "last_observed"]
        .map(|name| facts.column(name).into_iter().flatten());
    let nobody = Name::trusted("");
    let weight = |((predicate, confidence), observed): ((Cell, Cell), Cell)| {
        let fact = Fact {
            subject: nobody.clone(),
            predicate: predicate.as_text()?.clone(),
            object: nobody.clone(),
            negated: false,
            valid_from: Time::BEGINNING,
            valid_to: Time::FOREVER,
            standing: Standing::Believed,
            confidence: confidence.as_float()?,
            contested: false,
            last_observed: observed.as_time().unwrap_or(Time::BEGINNING),
        };
        Some(fact.weight(at, ontology))
    };
    let weights: Vec<Cell> =
        predicates.zip(confidences).zip(observed).map(|it| weight(it).into()).collect();
    Ok(facts.with_column("weight", &weights)?)
}
