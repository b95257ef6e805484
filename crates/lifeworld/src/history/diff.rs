//! How the facts of two snapshots differ.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Cell, Name, Table, Time};
use lifeworld_storage::snapshot::{Listing, Part, Worlds, read_table};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::History;
use crate::{Error, ErrorKind, Result};

/// A fact that came, went or changed. One that only grew older is none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactDifference {
    pub world: String,
    pub subject: String,
    pub predicate: String,
    pub object: String,
    pub negated: bool,
    pub valid_from: Option<Time>,
    /// None if it is new.
    pub before: Option<FactState>,
    /// None if it is gone.
    pub after: Option<FactState>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FactState {
    /// `believed`, `superseded`, `hypothesis` or `retracted`.
    pub standing: String,
    pub valid_to: Option<Time>,
    pub confidence: f64,
    pub contested: bool,
}

/// The world, subject, predicate, start, object and whether it is denied.
type Key = (Name, Name, Name, Option<Time>, Name, bool);

impl History {
    /// From snapshot `before` to snapshot `after`, for one world or for all.
    ///
    /// A world that missed one of them is left out if the snapshot that stands in for it was pruned.
    pub fn diff(
        &self,
        before: u64,
        after: u64,
        world: Option<&str>,
    ) -> Result<Vec<FactDifference>> {
        let mut sides = BTreeMap::new();
        let mut unknown = self.for_each_fact(before, world, |key, state| {
            drop(sides.insert(key, (Some(state), None)))
        })?;
        unknown.extend(self.for_each_fact(
            after,
            world,
            |key, state| match sides.remove(&key) {
                Some((Some(old), _)) if old == state => {}
                old => drop(sides.insert(key, (old.and_then(|old| old.0), Some(state)))),
            },
        )?);
        sides.retain(|key, _| !unknown.contains(key.0.as_str()));
        let differences = sides.into_iter().map(|(key, (before, after))| {
            let (world, subject, predicate, valid_from, object, negated) = key;
            let [world, subject, predicate, object] =
                [world, subject, predicate, object].map(|name| name.to_string());
            FactDifference { world, subject, predicate, object, negated, valid_from, before, after }
        });
        Ok(differences.collect())
    }

    /// Returns the worlds whose facts at that snapshot can no longer be read.
    fn for_each_fact(
        &self,
        number: u64,
        world: Option<&str>,
        mut visit: impl FnMut(Key, FactState),
    ) -> Result<BTreeSet<String>> {
        self.for_each_part(number, world, &|table| table == "facts", |part| {
            read_facts(&part.to_table(), &mut visit).ok_or_else(|| {
                let fault =
                    format!("the facts of snapshot {number} are not as lifeworld wrote them");
                Error::new(ErrorKind::Storage, fault)
            })
        })
    }

    /// Visits the rows that stand for each world at a snapshot, of the whole tables that are
    /// `wanted`. Returns the worlds for which they can no longer be read.
    pub(super) fn for_each_part(
        &self,
        number: u64,
        world: Option<&str>,
        wanted: &dyn Fn(&str) -> bool,
        mut visit: impl FnMut(Part) -> Result<()>,
    ) -> Result<BTreeSet<String>> {
        let manifest = self.manifest(Some(number))?;
        // A world that is asked for by name is never left out in silence.
        let own = world.and_then(|name| manifest.worlds.get(name)).map_or(number, |it| it.snapshot);
        if manifest.pruned || (own != number && self.manifest(Some(own))?.pruned) {
            let advice = format!(
                "`lifeworld facts -w {} --snapshot {number}` derives them again",
                self.folder.display()
            );
            return Err(Error::not_found(format!(
                "the facts of snapshot {number} were pruned; {advice}"
            )));
        }
        if let Some(name) = world
            .filter(|&name| self.manifest(None).is_ok_and(|last| !last.worlds.contains_key(name)))
        {
            return Err(Error::not_found(format!(
                "{} holds no world called {name:?}",
                self.folder.display()
            )));
        }
        let mut read = |number: u64, is_wanted: &dyn Fn(&str) -> bool| {
            let tables = Listing::read(&self.folder, number)?.tables.into_keys();
            tables.filter(|table| wanted(table)).try_for_each(|table| {
                let worlds = world.map_or(Worlds::All, Worlds::Only);
                read_table(&self.folder, &table, number, worlds, |part| {
                    part.by_world().filter(|it| is_wanted(it.0)).try_for_each(|it| visit(it.1))
                })
            })
        };
        // A world that missed a night still stands as it last did.
        let mut unknown = BTreeSet::new();
        for (earlier, names) in manifest.left_behind() {
            if self.manifest(Some(earlier))?.pruned {
                unknown.extend(names.into_iter().map(str::to_owned));
            } else {
                read(earlier, &|name| names.binary_search(&name).is_ok())?;
            }
        }
        read(number, &|_| true)?;
        Ok(unknown)
    }
}

fn read_facts(table: &Table, visit: &mut impl FnMut(Key, FactState)) -> Option<()> {
    let index = |name: &str| table.columns.iter().position(|column| column.name == name);
    let [world, subject, predicate, object, status] =
        ["world", "subject", "predicate", "object", "status"].map(index);
    let [negated, contested, believed] = ["negated", "contested", "believed"].map(index);
    let (from, to, confidence) = (index("valid_from")?, index("valid_to")?, index("confidence")?);
    for row in table.rows() {
        let text = |column: Option<usize>| row[column?].as_text().cloned();
        let flag = |column: Option<usize>| Cell::as_boolean(&row[column?]);
        let standing =
            if flag(believed)? { "believed".to_owned() } else { text(status)?.to_string() };
        visit(
            (
                text(world)?,
                text(subject)?,
                text(predicate)?,
                row[from].as_time(),
                text(object)?,
                flag(negated)?,
            ),
            FactState {
                standing,
                valid_to: row[to].as_time(),
                confidence: row[confidence].as_float()?,
                contested: flag(contested)?,
            },
        );
    }
    Some(())
}
