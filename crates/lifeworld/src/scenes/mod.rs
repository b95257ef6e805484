//! Scenes: a story's state in the ledger, changed only by intents that rules allow.

mod act;
mod look;
mod validators;

use std::sync::Arc;

pub use act::Act;
use lifeworld_architect::{Rulebook, Stage, Story, Turn, Validator, rule_files};
use lifeworld_core::scene::{Backstory, Scenario, ScenePredicate};
use lifeworld_core::{EntryKind, Time};
use lifeworld_datalog::program::RelationId;
use lifeworld_rules::Pack;
pub use look::SceneQuery;
pub use validators::LoadedValidator;

use crate::feeds::Feed;
use crate::view::{View, collect};
use crate::{Error, ErrorKind, Result, packs};

const RELATIONS: [&str; ScenePredicate::ALL.len()] = {
    let mut names = [""; ScenePredicate::ALL.len()];
    let mut index = 0;
    while index < names.len() {
        names[index] = ScenePredicate::ALL[index].name();
        index += 1;
    }
    names
};

/// Gives anyone's rules the scene at its own clock.
pub(crate) const FEED: Feed = Feed {
    relations: &RELATIONS,
    fill: |demand, run| {
        Ok(demand.view.stage_if_any(None)?.map_or(Ok(()), |stage| stage.load(run))?)
    },
};

impl View<'_> {
    fn stage_if_any(&self, at: Option<Time>) -> Result<Option<Stage>> {
        let facts =
            collect(|keep| {
                self.for_each_fact(None, None, |fact| {
                    if Stage::holds(&fact) { keep(fact) } else { Ok(()) }
                })
            })?;
        Ok(Stage::of(&facts, at))
    }

    fn stage(&self, at: Option<Time>) -> Result<Stage> {
        self.stage_if_any(at)?.ok_or_else(|| match at {
            Some(at) => {
                Error::not_found(format!("no scene had begun by {}", self.setup.zone.describe(at)))
            }
            None => Error::not_found("this world has no scene; ingest a scenario file first"),
        })
    }

    fn story(&self) -> Result<Story> {
        fn all<T: EntryKind>(view: &View) -> Result<Vec<T>> {
            Ok(view.entries(None)?.into_iter().map(|it| it.entry).collect())
        }
        let scenario = all::<Scenario>(self)?.pop();
        Ok(Story { scenario, backstories: all::<Backstory>(self)?, turns: all::<Turn>(self)? })
    }

    fn pack_with(&self, validators: &[Validator]) -> Result<Arc<Pack>> {
        packs::compiled(&rule_files(&self.setup.installed, validators), &self.setup.zone)
    }

    /// Runs `work` with the world's rules and the validators that are loaded.
    fn with_rulebook<T>(
        &self,
        work: impl FnOnce(Rulebook) -> Result<T, lifeworld_architect::Error>,
    ) -> Result<T> {
        let pack = self.pack_with(&self.validators()?)?;
        let program = pack.over_stored_beliefs();
        let inputs = |at, wanted: &[RelationId]| {
            let inputs = self.inputs_except(program, at, wanted, &RELATIONS);
            inputs.map_err(|error| lifeworld_architect::Error::World(error.into()))
        };
        Ok(work(Rulebook { program, inputs: &inputs })?)
    }
}

#[doc(hidden)]
impl From<lifeworld_architect::Error> for Error {
    fn from(error: lifeworld_architect::Error) -> Self {
        use lifeworld_architect::Error::{Input, Rules, World};
        match error {
            Input(message) => Self::input(message),
            Rules(error) => error.into(),
            World(error) => error
                .downcast()
                .map_or_else(|other| Self::new(ErrorKind::Storage, other), |ours| *ours),
        }
    }
}
