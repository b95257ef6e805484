//! Scenes: a story's state in the ledger, changed only by intents that rules allow.

mod act;
mod look;
mod validators;

use std::sync::Arc;

use easy_ext::ext;
use lifeworld_architect::{Rulebook, Stage, Story, Turn, Validator, rule_files};
use lifeworld_core::scene::{Backstory, Scenario, ScenePredicate};
use lifeworld_core::{EntryKind, Name, Order as _, Time};
use lifeworld_datalog::program::RelationId;
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::packs;
use lifeworld_kernel::topic::{Kind, Topic};
use lifeworld_kernel::view::View;
use lifeworld_rules::Pack;
use lifeworld_storage::Selection;

pub(crate) use self::look::look;
use self::validators::ValidatorsView;
use crate::{Error, ErrorKind, Result};
pub use act::Act;
pub use look::SceneQuery;
pub use validators::LoadedValidator;

pub(crate) const TOPIC: Topic =
    Topic { kinds: &[Kind::setting("validator")], feeds: &[FEED], ..Topic::EMPTY };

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

#[ext(ScenesView)]
pub(crate) impl View<'_> {
    fn stage_if_any(&self, at: Option<Time>) -> Result<Option<Stage>> {
        let (whole, mut facts) = (RELATIONS.map(Name::trusted), Vec::new());
        let selection = Selection { whole: &whole, current: &[], at: self.now };
        self.for_each_selected_fact(selection, |fact| {
            facts.extend(Stage::holds(&fact).then_some(fact));
        })?;
        facts.order_by(|a, b| a.sort_key().cmp(&b.sort_key()));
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
        work(Rulebook { program, inputs: &inputs }).map_err(failure)
    }
}

fn failure(error: lifeworld_architect::Error) -> Error {
    use lifeworld_architect::Error::{Input, Rules, World};
    match error {
        Input(message) => Error::input(message),
        Rules(error) => error.into(),
        World(error) => error
            .downcast()
            .map_or_else(|other| Error::new(ErrorKind::Storage, other), |ours| *ours),
    }
}
