//! One question of every world in a folder.

use std::path::Path;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::folder::world_names;
use super::{Batch, WorldOutcome};
use crate::{Answers, Error, Query, RelationColumn, Result, World};

const WORLD: &str = "world";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AnswersOfWorlds {
    /// In the order of the worlds' names, which are in a first column `world`. A variable of that
    /// name becomes `world_`.
    pub answers: Answers,
    /// The worlds that could not be asked.
    pub failed: Vec<WorldOutcome>,
}

impl Batch {
    /// Asks each world in the folder `worlds` by its own rules, ontology and zone, side by side.
    /// `prepare` may first give it a role, a clock or a workspace. The limit holds for all together.
    pub fn query(
        worlds: impl AsRef<Path>,
        request: &Query,
        prepare: impl Fn(&mut World) -> Result<()> + Sync,
    ) -> Result<AnswersOfWorlds> {
        let folder = worlds.as_ref();
        let names = Vec::from_iter(world_names(folder)?);
        let ask = |name: &lifeworld_core::Name| {
            let mut world = World::open(Self::world_file(folder, name))?;
            prepare(&mut world)?;
            world.answer(request, false)
        };
        let replies: Vec<_> = names.par_iter().with_max_len(1).map(ask).collect();

        let (mut all, mut failed, mut first_error) = (None::<Answers>, Vec::new(), None);
        for (name, reply) in names.iter().zip(replies) {
            let mut own = match reply {
                Ok(answers) => answers,
                Err(error) => {
                    failed.push(WorldOutcome::failed(name, &error));
                    first_error.get_or_insert(error);
                    continue;
                }
            };
            let named = |row: Map<String, Value>| {
                let cells = row.into_iter().map(|(column, value)| (apart(column), value));
                [(WORLD.to_owned(), name.as_str().into())].into_iter().chain(cells).collect()
            };
            own.rows = own.rows.into_iter().map(named).collect();
            match &mut all {
                None => all = Some(own),
                Some(all) => {
                    all.total += own.total;
                    all.rows.append(&mut own.rows);
                    own.warnings.retain(|it| !all.warnings.contains(it));
                    all.warnings.append(&mut own.warnings);
                }
            }
        }
        // A mistake in the question is told once, and not once a world.
        let nobody = || Error::not_found(format!("there is no world in {}", folder.display()));
        let mut answers = all.ok_or_else(|| first_error.unwrap_or_else(nobody))?;
        answers.rows.truncate(request.limit.unwrap_or(usize::MAX));
        answers.columns.iter_mut().for_each(|it| it.name = apart(std::mem::take(&mut it.name)));
        answers
            .columns
            .insert(0, RelationColumn { name: WORLD.to_owned(), type_name: "symbol".to_owned() });
        Ok(AnswersOfWorlds { answers, failed })
    }
}

fn apart(column: String) -> String {
    if column == WORLD { column + "_" } else { column }
}
