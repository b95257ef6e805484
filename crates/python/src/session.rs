//! An open world, and the calls that the Python class `World` is made of.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lifeworld::{History, Input, Restore, World};
use lifeworld_agency::ModelClient;
use lifeworld_core::Zone;
use lifeworld_operations::{Access, Call, Caller, Failure, FailureKind, Need, Outcome, User};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyCapsule};

use crate::arrow::{self, Table};
use crate::live::Loop;
use crate::model::Interruptible;
use crate::tables::{METHODS, TOOLS};
use crate::values::{Reply, bad_input, raised};
use crate::workers::{self, Interrupt, lock};

/// A call in one's own process ends when it is done or interrupted.
const TIME_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);
/// As over MCP, so that one reply does not fill a model's context.
const LONGEST_TOOL_REPLY: usize = 40_000;

#[pyclass(frozen, module = "lifeworld._native")]
pub struct Session {
    /// None once it is closed.
    world: Arc<Mutex<Option<World>>>,
    /// SQLite's connections must not cross a fork.
    process: u32,
}

/// One thing to read rows from.
#[derive(FromPyObject)]
enum Source<'py> {
    Frame(Bound<'py, PyCapsule>),
    Named(String, Bound<'py, PyBytes>),
    Path(PathBuf),
}

impl Source<'_> {
    fn input(self) -> PyResult<Input> {
        Ok(match self {
            Self::Frame(stream) => Input::bytes("the frame", arrow::read(&stream)?),
            Self::Named(name, bytes) => Input::bytes(name, bytes.as_bytes()),
            Self::Path(path) => Input::path(path),
        })
    }
}

/// The dictionary that describes one call.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request<'py> {
    name: String,
    /// A JSON object.
    arguments: String,
    sources: Vec<Source<'py>>,
    /// If a model makes the call, the tools that it has.
    tools: Option<Vec<String>>,
    can_ask: bool,
    /// A question that this call raised before, and whether the user agreed.
    answer: Option<(String, bool)>,
    /// The world's live loop, if it has started one.
    live: Option<Bound<'py, Loop>>,
}

impl Request<'_> {
    fn caller(&self) -> Caller {
        let user = match self.answer.clone() {
            Some((question, agreed)) => User::Answered { question, agreed },
            None if self.can_ask => User::Reachable,
            None => User::OutOfReach,
        };
        let mut caller = Caller { user, ..Caller::default() };
        if let Some(tools) = &self.tools {
            let names = TOOLS.iter().map(|it| it.name);
            caller.lacks = names.filter(|name| tools.iter().all(|it| it != name)).collect();
            caller.longest_reply = Some(LONGEST_TOOL_REPLY);
        }
        caller
    }
}

#[pymethods]
impl Session {
    #[staticmethod]
    fn open(
        py: Python<'_>,
        path: Option<PathBuf>,
        role: String,
        now: Option<String>,
        create: bool,
    ) -> PyResult<Self> {
        Self::new(py, move || {
            // On a world that is thrown away, so that a mistake creates no file.
            if path.as_ref().is_some_and(|it| create && !it.exists()) {
                prepare(World::in_memory()?, &role, now.as_deref())?;
            }
            let world = match path {
                None => World::in_memory(),
                Some(path) if create => World::open_or_create(path),
                Some(path) => World::open(path),
            };
            prepare(world?, &role, now.as_deref())
        })
    }

    #[staticmethod]
    fn of_snapshot(
        py: Python<'_>,
        folder: PathBuf,
        role: String,
        snapshot: Option<u64>,
        world: Option<String>,
    ) -> PyResult<Self> {
        let mut which = Restore::default();
        (which.snapshot, which.world) = (snapshot, world);
        Self::new(py, move || prepare(History::open(folder)?.world(&which)?, &role, None))
    }

    fn call(&self, py: Python<'_>, request: Request<'_>) -> PyResult<Reply> {
        let caller = request.caller();
        let Request { name, arguments, sources, tools, live, .. } = request;
        let live = live.and_then(|it| it.get().handle());
        let inputs = sources.into_iter().map(Source::input).collect::<PyResult<_>>()?;
        self.run(py, move |world, interrupt| {
            let table = if tools.is_some() { &TOOLS } else { &METHODS };
            let unknown = || FailureKind::NotFound.because(format!("there is no operation {name}"));
            let operation = table.iter().find(|it| it.name == name).ok_or_else(unknown)?;
            if operation.is_for_owner && world.role() != "owner" {
                let role = world.role();
                let message =
                    format!("only the owner may call {name}, and this is the role {role:?}");
                return Err(FailureKind::Denied.because(message));
            }
            if operation.need == Some(Need::Loop) && live.is_none() {
                return Err(FailureKind::Input.because(format!(
                    "{name} needs the live loop that this very object has started with start_loop"
                )));
            }
            let arguments =
                serde_json::from_str(&arguments).map_err(|it| FailureKind::Input.because(it))?;
            // A state that was given to an earlier call held for that call alone.
            match &live {
                Some(live) => world.set_state(live.status().state)?,
                None => world.clear_state(),
            }
            let progress = &|_, _| interrupt.check();
            let mut call = Call {
                caller,
                inputs,
                progress,
                live: live.as_ref(),
                ..Call::new(world, TIME_LIMIT)
            };
            let reply = operation.run(&mut call, arguments)?;
            if let Some(live) = &live {
                call.announced.drain(..).for_each(|(topic, payload)| live.publish(topic, payload));
            }
            if operation.access != Access::Reads {
                // So that the file alone is the whole world. The write is safe in the log if this fails.
                let _ = call.world.checkpoint();
            }
            Ok(Reply(reply))
        })
    }

    fn table(&self, py: Python<'_>, name: String) -> PyResult<Table> {
        self.run(py, move |world, _| Ok(Table::new(world.table(&name)?)))
    }

    fn set_now(&self, py: Python<'_>, now: Option<String>) -> PyResult<()> {
        self.run(py, move |world, _| set_now(world, now.as_deref()))
    }

    fn load_workspace(&self, py: Python<'_>, folder: PathBuf) -> PyResult<Vec<String>> {
        self.run(py, move |world, _| Ok(world.load_workspace(folder)?))
    }

    fn set_language_model(
        &self,
        py: Python<'_>,
        name: &str,
        url: &str,
        key: Option<&str>,
    ) -> PyResult<()> {
        let client = ModelClient::new(url, name).map_err(raised)?;
        let client = key.into_iter().fold(client, ModelClient::key);
        self.run(py, move |world, _| {
            world.set_language_model(Arc::new(Interruptible(client)));
            Ok(())
        })
    }

    /// Gives its world to a live loop, and is closed from then on.
    fn start_loop(&self, py: Python<'_>) -> PyResult<Loop> {
        let world = self.shared()?;
        workers::run(py, move |_| {
            let mut world = lock(&world).take().ok_or_else(closed)?;
            world.on_progress(|_| {});
            Loop::start(world)
        })
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        let world = self.shared()?;
        workers::run(py, move |_| {
            *lock(&world) = None;
            Ok(())
        })
    }
}

impl Session {
    fn new(
        py: Python<'_>,
        open: impl FnOnce() -> Outcome<World> + Send + 'static,
    ) -> PyResult<Self> {
        let world = workers::run(py, |_| open())?;
        Ok(Self { world: Arc::new(Mutex::new(Some(world))), process: std::process::id() })
    }

    fn shared(&self) -> PyResult<Arc<Mutex<Option<World>>>> {
        if self.process != std::process::id() {
            return Err(bad_input(
                "this world was opened before a fork; open it again in the child",
            ));
        }
        Ok(self.world.clone())
    }

    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut World, &Interrupt) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let world = self.shared()?;
        workers::run(py, move |interrupt| {
            let mut world = lock(&world);
            interrupt.check();
            let (world, heard) = (world.as_mut().ok_or_else(closed)?, interrupt.clone());
            world.on_progress(move |_| heard.check());
            work(world, &interrupt)
        })
    }
}

fn closed() -> Failure {
    FailureKind::Input.because("this world has been closed")
}

fn prepare(mut world: World, role: &str, now: Option<&str>) -> Outcome<World> {
    world.set_role(role)?;
    now.map_or(Ok(()), |now| set_now(&mut world, Some(now)))?;
    Ok(world)
}

fn set_now(world: &mut World, now: Option<&str>) -> Outcome<()> {
    let zone = Zone::named(&world.timezone()?).map_err(|it| FailureKind::Input.because(it))?;
    let parse = |text: &str| {
        let wrong = |cause| FailureKind::Input.because(format!("now {text:?}: {cause}"));
        zone.parse_time(text).map_err(wrong)
    };
    world.set_now(now.map(parse).transpose()?);
    Ok(())
}
