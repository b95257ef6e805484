//! `--workspace` and `--state`, which several commands take.

use std::path::{Path, PathBuf};

use lifeworld::World;
use lifeworld_formats::{Input, Problem};

use crate::context::{Context, Result};

#[derive(Clone, Default, clap::Args)]
#[group(skip)]
pub struct WorkspaceOptions {
    /// A folder with goals.yaml and actions.yaml
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// The world state as JSON, or - for standard input
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
}

impl WorkspaceOptions {
    /// With a state there need be no world, and then no facts hold.
    pub fn open(&self, context: &Context) -> Result<World> {
        if self.state.is_some() && !context.options.world.exists() {
            return self.attach(context, context.prepare(World::in_memory()?)?);
        }
        self.attach(context, context.open()?)
    }

    pub fn attach(&self, context: &Context, mut world: World) -> Result<World> {
        if let Some(folder) = &self.workspace {
            context.warn(world.load_workspace(folder)?);
        }
        if let Some(path) = &self.state {
            let input = if path == Path::new("-") {
                Input::from_reader("standard input", std::io::stdin())?
            } else {
                Input::open(path)?
            };
            let state = serde_json::from_str(&input.text(None)?);
            let state = state
                .map_err(|cause| Problem::new(input.name(), format!("not valid JSON: {cause}")))?;
            world.set_state(state).map_err(|cause| Problem::new(input.name(), cause))?;
        }
        Ok(world)
    }
}
