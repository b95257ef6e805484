//! The options that every command takes, and what a command gets from them.

use std::cell::{Cell, OnceCell};
use std::num::NonZeroU16;
use std::path::PathBuf;

use lifeworld::{History, Restore, World};
use lifeworld_core::Zone;
use schemars::JsonSchema;
use serde::Serialize;

use crate::output::{self, Format, Screen};
use crate::progress::Bar;

pub type Result<T = Answer> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How a command that ran to its end came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Done,
    /// A failed test, a refused intent, no plan.
    No,
    /// It has already said what was wrong.
    Failed,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalOptions {
    /// The world file; commands that only read also take a folder of snapshots
    #[arg(
        short,
        long,
        global = true,
        env = "LIFEWORLD_WORLD",
        default_value = "world.db",
        value_name = "FILE"
    )]
    pub world: PathBuf,
    /// The snapshot to read from a folder of snapshots [default: the newest]
    #[arg(long, global = true, value_name = "N")]
    pub snapshot: Option<u64>,
    /// The world to read from a snapshot that holds several
    #[arg(long, global = true, value_name = "NAME")]
    pub world_name: Option<String>,
    /// Act as if it were this time
    #[arg(long, global = true, value_name = "TIME", allow_hyphen_values = true)]
    pub now: Option<String>,
    /// Act as this role; only the owner sees sensitive data without consent [default: owner, or agent for mcp and serve]
    #[arg(long = "as", global = true, value_name = "ROLE")]
    pub role: Option<String>,
    /// The number of threads to use [default: one per core]
    #[arg(short = 'j', long = "jobs", global = true, value_name = "THREADS")]
    pub threads: Option<NonZeroU16>,
    /// The output format
    #[arg(long, global = true, value_enum, default_value_t = Format::Table)]
    pub format: Format,
}

pub struct Context {
    pub options: GlobalOptions,
    /// That of the world, once one is open.
    zone: OnceCell<Zone>,
    bar: Bar,
    created_world: Cell<bool>,
}

impl Context {
    pub fn new(options: GlobalOptions) -> Result<Self> {
        if let Some(threads) = options.threads {
            rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global()?;
        }
        let context = Self {
            options,
            zone: OnceCell::new(),
            bar: Bar::default(),
            created_world: Cell::new(false),
        };
        // Now, so that a mistyped time creates no world.
        context.fixed_now(&Zone::UTC)?;
        Ok(context)
    }

    /// For a command that reads, and so never creates a world.
    pub fn open(&self) -> Result<World> {
        let GlobalOptions { world, snapshot, world_name, .. } = &self.options;
        if world.join("manifests").is_dir() {
            return self.prepare(History::open(world)?.world(&self.which_snapshot())?);
        }
        if snapshot.is_some() || world_name.is_some() {
            return Err("--snapshot and --world-name need -w to name a folder of snapshots".into());
        }
        self.prepare(World::open(world)?)
    }

    pub fn which_snapshot(&self) -> Restore {
        let mut which = Restore::default();
        which.snapshot = self.options.snapshot;
        which.world = self.options.world_name.clone();
        which
    }

    /// For work that no one world reports on: so many done, of so many.
    pub fn progress(&self, stage: &'static str) -> impl Fn(usize, usize) + Sync + use<> {
        let bar = self.bar.clone();
        move |done, total| bar.show(stage, done as f64 / total.max(1) as f64)
    }

    /// For a command that adds to a world.
    pub fn open_or_create(&self) -> Result<World> {
        if self.options.world.symlink_metadata().is_err() {
            self.created_world.set(true);
        }
        self.prepare(World::open_or_create(&self.options.world)?)
    }

    /// After a command has failed, removes the empty world that was created for it.
    pub fn clean_up(&self) {
        if self.created_world.get() {
            // Another process may be using it by now, and the command's own error is the one to tell.
            let _ = World::discard_if_blank(&self.options.world);
        }
    }

    /// Gives `world` the role, the clock, the progress bar and, if one is built in, the text model.
    pub fn prepare(&self, mut world: World) -> Result<World> {
        let zone = Zone::named(&world.timezone()?)?;
        if let Some(now) = self.fixed_now(self.zone.get_or_init(|| zone))? {
            world.set_now(Some(now));
        }
        if let Some(role) = &self.options.role {
            world.set_role(role)?;
        }
        let bar = self.bar.clone();
        world.on_progress(move |progress| bar.show(progress.stage, progress.fraction));
        #[cfg(feature = "embeddings")]
        world.set_text_model(crate::model_hub::LazyModel::from_environment());
        Ok(world)
    }

    pub fn fixed_now(&self, zone: &Zone) -> Result<Option<lifeworld::Time>> {
        let parse = |text: &String| {
            zone.parse_time(text).map_err(|cause| format!("--now {text:?}: {cause}"))
        };
        Ok(self.options.now.as_ref().map(parse).transpose()?)
    }

    /// Prints a reply in the chosen format. `for_people` writes the table form.
    pub fn print<T: Serialize + JsonSchema>(
        &self,
        reply: &T,
        for_people: impl FnOnce(&mut Screen),
    ) -> Result {
        self.bar.clear();
        output::print(
            self.options.format,
            self.zone.get().unwrap_or(&Zone::UTC),
            reply,
            for_people,
        )?;
        Ok(Answer::Done)
    }

    pub fn warn<T: AsRef<str>>(&self, warnings: impl IntoIterator<Item = T>) {
        self.bar.clear();
        warnings.into_iter().for_each(|warning| output::notice("warning", warning.as_ref()));
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.bar.clear();
    }
}
