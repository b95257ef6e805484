//! What both servers share: the operations on offer, and the way that a role calls one.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use lifeworld::{Batch, ErrorKind, LanguageModel, World};
use lifeworld_agency::Handle;
use lifeworld_core::Name;
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_operations::{
    self as operations, Access, Call, Caller, FailureKind, Group, Need, Object, Operation, Outcome,
    User,
};
use serde_json::{Value, json};

use super::events::{Event, Events};
use super::pool::Pool;
use super::workers::Workers;
use super::{OWNER, may_hear};
use crate::context::{Context, GlobalOptions, Result};

const TIME_LIMIT: Duration = Duration::from_secs(30);
/// A model gets 120 seconds by default.
const TIME_LIMIT_WITH_MODEL: Duration = Duration::from_secs(150);
const MAX_BODY: NonZeroUsize = NonZeroUsize::new(1 << 20).unwrap();
/// About 10,000 tokens.
const LONGEST_TOOL_REPLY: usize = 40_000;

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct ServiceOptions {
    /// A folder with goals.yaml, actions.yaml and domains.yaml
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Offer only these: groups, single operations, `everyday` or `all`
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = offer)]
    only: Vec<String>,
    /// Offer no operation that writes
    #[arg(long)]
    pub read_only: bool,
    /// Stop a call after this long [default: 30, or 150 with a language model]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Refuse a larger request
    #[arg(long, value_name = "BYTES", default_value_t = MAX_BODY)]
    max_body: NonZeroUsize,
    /// Split replies that are longer than this [default: 40000 over MCP, and no limit over HTTP]
    #[arg(long, value_name = "BYTES")]
    max_reply: Option<NonZeroUsize>,
}

impl ServiceOptions {
    /// Gives a world the workspace and the model. Returns the workspace's warnings.
    fn equip(
        &self,
        world: &mut World,
        model: Option<&Arc<dyn LanguageModel>>,
    ) -> lifeworld::Result<Vec<String>> {
        world.on_progress(|_| {});
        model.into_iter().for_each(|model| world.set_language_model(model.clone()));
        let Some(folder) = &self.workspace else { return Ok(Vec::new()) };
        let warnings = world.load_workspace(folder)?;
        // A mistake in its Datalog shows only now, and would fail every call.
        world.goals()?;
        Ok(warnings)
    }

    /// For a server that is only a way to reach a loop.
    pub fn for_loop_alone() -> Self {
        let only = vec![Group::Live.name().to_owned()];
        Self {
            workspace: None,
            only,
            read_only: false,
            timeout: None,
            max_body: MAX_BODY,
            max_reply: None,
        }
    }
}

/// Whether a name of `--only` takes the operation in.
fn is_named(name: &str, operation: &Operation) -> bool {
    match name {
        "all" => true,
        "everyday" => operation.is_everyday || operation.need.is_some(),
        _ => name == operation.name || name == operation.group.name(),
    }
}

fn offer(name: &str) -> std::result::Result<String, String> {
    let (name, table) = (name.trim(), operations::table());
    if table.iter().any(|operation| is_named(name, operation)) {
        return Ok(name.to_owned());
    }
    let groups = Vec::from_iter(Group::ALL.iter().map(|group| group.0));
    let names = table.iter().map(|it| it.name).chain(groups.iter().copied());
    let (hint, groups) = (did_you_mean(name, names.chain(["all", "everyday"])), groups.join(", "));
    Err(format!("it is not all, everyday, an operation or a group ({groups}){hint}"))
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|it| (0.001..=86_400.0).contains(it));
    seconds.map(Duration::from_secs_f64).ok_or("it must be from 0.001 to 86400 seconds")
}

/// One world's. Those of a server of many share the workers and the pool, and nothing else.
#[derive(Clone)]
pub struct Service {
    /// That of a caller who has shown no other.
    pub role: String,
    pub(super) workers: Arc<Workers>,
    pool: Arc<Pool>,
    /// Its name in the pool.
    world: Arc<str>,
    pub(super) events: Events,
    table: Arc<[Arc<Operation>]>,
    options: ServiceOptions,
    live: Option<Handle>,
    has_model: bool,
}

impl Service {
    /// Opens the world once for each of `workers`, first creating it unless nothing may write.
    pub fn open(
        context: &Context,
        options: &ServiceOptions,
        model: Option<&Arc<dyn LanguageModel>>,
        workers: NonZeroUsize,
    ) -> Result<Self> {
        // A wrong workspace must leave no new world behind.
        if !context.options.world.exists() {
            options.equip(&mut World::in_memory()?, None)?;
        }
        let (mut worlds, mut warnings) = (Vec::new(), Vec::new());
        for _ in 0..workers.get() {
            let mut world =
                if options.read_only { context.open()? } else { context.open_or_create()? };
            warnings = options.equip(&mut world, model)?;
            worlds.push(world);
        }
        context.warn(warnings);
        Self::new(context, options, model, workers, Pool::of(worlds)?)
    }

    /// For the worlds in `folder`, each reached through [`Self::of_world`]. At most `most_open` stay
    /// open between calls.
    pub fn open_many(
        context: &Context,
        options: &ServiceOptions,
        model: Option<&Arc<dyn LanguageModel>>,
        workers: NonZeroUsize,
        (folder, most_open): (&Path, usize),
    ) -> Result<Self> {
        context.warn(options.equip(&mut World::in_memory()?, None)?);
        let global = GlobalOptions { threads: None, ..context.options.clone() };
        let (folder, own, own_model) = (folder.to_owned(), options.clone(), model.cloned());
        let open = move |name: &str, may_write: bool| {
            if Batch::is_erased(&folder, name)? {
                return Err(FailureKind::Denied.because("this token's world has been erased"));
            }
            let path = Batch::world_file(&folder, name);
            let opened = if may_write { World::open_or_create(path) } else { World::open(path) };
            let (world, is_kept) = match opened {
                Err(error) if error.kind() == ErrorKind::NotFound => (World::in_memory()?, false),
                opened => (opened?, true),
            };
            let prepared = Context::new(global.clone()).and_then(|it| it.prepare(world));
            let mut world = prepared.map_err(|cause| FailureKind::Storage.because(cause))?;
            own.equip(&mut world, own_model.as_ref())?;
            Ok((world, is_kept))
        };
        Self::new(context, options, model, workers, Pool::new(most_open, Some(Box::new(open)))?)
    }

    pub(super) fn of_world(&self, name: &str) -> Self {
        Self { world: name.into(), events: Events::default(), ..self.clone() }
    }

    /// Takes no more calls, and closes the worlds.
    pub(super) async fn close(&self) {
        self.workers.close().await;
        self.pool.close();
    }

    fn new(
        context: &Context,
        options: &ServiceOptions,
        model: Option<&Arc<dyn LanguageModel>>,
        workers: NonZeroUsize,
        pool: Arc<Pool>,
    ) -> Result<Self> {
        let role = context.options.role.as_deref().unwrap_or("agent");
        let role = Name::new(role).map_err(|cause| format!("--as {}: {cause}", quoted(role)))?;
        let usual = if model.is_some() { TIME_LIMIT_WITH_MODEL } else { TIME_LIMIT };
        let workers = Arc::new(Workers::new(workers, options.timeout.unwrap_or(usual))?);
        Ok(Self {
            role: role.to_string(),
            workers,
            pool,
            world: "".into(),
            events: Events::default(),
            table: operations::table().into_iter().map(Arc::new).collect(),
            options: options.clone(),
            live: None,
            has_model: model.is_some(),
        })
    }

    /// Passes a loop's events on, and lets callers reach it. Its role becomes the server's.
    pub fn attach(&mut self, live: Handle) {
        self.role = live.role().to_owned();
        let (events, role) = (self.events.clone(), self.role.clone());
        live.subscribe(move |event| {
            events.publish(&role, Event::new(&event.topic, event.timestamp, &event.payload));
            true
        });
        self.live = Some(live);
    }

    pub(super) fn max_body(&self) -> usize {
        self.options.max_body.get()
    }

    pub(super) fn offered(&self) -> impl Iterator<Item = &Operation> {
        self.table.iter().map(Arc::as_ref).filter(|it| self.why_not_offered(it).is_none())
    }

    /// The tools that a model is shown. Each takes room in its context, so by default they are few.
    pub(super) fn listed(&self, role: &str) -> impl Iterator<Item = &Operation> {
        let (is_chosen, is_owner) = (!self.options.only.is_empty(), role == OWNER);
        let usable = self.offered().filter(move |it| is_owner || !it.is_for_owner);
        usable.filter(move |it| is_chosen || is_named("everyday", it))
    }

    /// How the server was started, if that rules the operation out.
    fn why_not_offered(&self, operation: &Operation) -> Option<&'static str> {
        let ServiceOptions { workspace, only, read_only, .. } = &self.options;
        match operation.need {
            _ if !only.is_empty() && !only.iter().any(|name| is_named(name, operation)) => {
                Some("with --only")
            }
            _ if *read_only && operation.access != Access::Reads => Some("with --read-only"),
            Some(Need::Workspace) if workspace.is_none() => Some("without --workspace"),
            Some(Need::Loop) if self.live.is_none() => Some("without a live loop"),
            Some(Need::Model) if !self.has_model => Some("without --llm"),
            _ => None,
        }
    }

    pub(super) fn find(&self, name: &str) -> Outcome<&Arc<Operation>> {
        let Some(operation) = self.table.iter().find(|it| it.name == name) else {
            let hint = did_you_mean(name, self.offered().map(|it| it.name));
            let message = format!("there is no operation {}{hint}", quoted(name));
            return Err(FailureKind::NotFound.because(message));
        };
        self.why_not_offered(operation).map_or(Ok(operation), |how| {
            let message = format!("{name} is not offered, since the server was started {how}");
            Err(FailureKind::NotFound.because(message))
        })
    }

    pub(super) async fn call(
        &self,
        role: &str,
        operation: &Arc<Operation>,
        arguments: Object,
    ) -> Outcome<Value> {
        let longest_reply = self.options.max_reply.map(NonZeroUsize::get);
        self.call_for(Caller { longest_reply, ..Caller::default() }, role, operation, arguments)
            .await
    }

    /// For a model, whose context is small and whose host may be able to ask the user.
    pub(super) async fn call_tool(
        &self,
        user: User,
        role: &str,
        operation: &Arc<Operation>,
        arguments: Object,
    ) -> Outcome<Value> {
        let longest_reply =
            Some(self.options.max_reply.map_or(LONGEST_TOOL_REPLY, NonZeroUsize::get));
        self.call_for(
            Caller { user, longest_reply, ..Caller::default() },
            role,
            operation,
            arguments,
        )
        .await
    }

    async fn call_for(
        &self,
        mut caller: Caller,
        role: &str,
        operation: &Arc<Operation>,
        arguments: Object,
    ) -> Outcome<Value> {
        let lacking = self.table.iter().filter(|it| self.why_not_offered(it).is_some());
        caller.lacks = lacking.map(|it| it.name).collect();
        if operation.is_for_owner && role != OWNER {
            let (name, role) = (operation.name, quoted(role));
            let message = format!("only the owner may call {name}, and this is the role {role}");
            return Err(FailureKind::Denied.because(message));
        }
        let (operation, time_limit) = (operation.clone(), self.workers.time_limit);
        let live = self.live.clone().filter(|live| may_hear(role, live.role()));
        let (events, access) = (self.events.clone(), operation.access);
        let work = move |world: &mut World| {
            if let Some(live) = &live {
                world.set_state(live.status().state)?;
            }
            let mut call = Call { live: live.as_ref(), caller, ..Call::new(world, time_limit) };
            let reply = operation.run(&mut call, arguments)?;
            let (role, now) = (call.world.role(), call.world.now());
            if !call.announced.is_empty() {
                events.belong_to(call.world.id()?);
            }
            for (topic, payload) in call.announced {
                match call.live.filter(|live| live.role() == role) {
                    // So that its webhook has it too.
                    Some(live) => live.publish(topic, payload),
                    None => events.publish(role, Event::new(topic, now, payload)),
                }
            }
            Ok(reply)
        };
        self.work_as(role, access, work).await
    }

    /// The only way to a world: nothing of the previous caller's is left on it.
    pub(super) async fn work_as<T: Send + 'static>(
        &self,
        role: &str,
        access: Access,
        work: impl FnOnce(&mut World) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let role = role.to_owned();
        let prepared = move |world: &mut World| {
            world.set_role(&role)?;
            world.set_state(json!({}))?;
            work(world)
        };
        let (pool, name) = (self.pool.clone(), self.world.clone());
        let may_write = access != Access::Reads;
        self.workers.run(Box::new(move || pool.with(&name, may_write, prepared))).await
    }
}
