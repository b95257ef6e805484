use std::io::{self, BufRead, Read, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use lifeworld::World;
use lifeworld_agency::{Event, Handle, Live};

use crate::context::{Answer, Context, Result};
use crate::output::notice;
use crate::servers::http::{Audience, HttpOptions, Listening};
use crate::servers::{OWNER, Service, ServiceOptions};

const LONGEST_REPLY: usize = 1 << 20;

/// Run the live loop, which polls data, watches goals and requests actions
///
/// Events go to standard output and replies come from standard input, one JSON object a line.
#[derive(clap::Args)]
#[command(mut_args(|arg| match arg.get_id().as_str() {
    "host" | "max_connections" | "tokens" | "allow_host" | "allow_origin" => arg.requires("port"),
    _ => arg,
}))]
#[command(after_help = "\
Example:
  lifeworld run --workspace workspace --for 60

A reply to an agent.skill.request:
  {\"correlationId\": \"19e8b1c2a00-1\", \"success\": true}")]
pub struct Args {
    /// A folder with domains.yaml, goals.yaml, actions.yaml and live.yaml, each optional
    #[arg(long, value_name = "DIR")]
    workspace: PathBuf,
    /// Stop after this long, without waiting for replies
    #[arg(long = "for", value_name = "SECONDS", value_parser = seconds)]
    limit: Option<Duration>,
    /// Also take replies and give events over HTTP, on this port
    #[arg(long)]
    port: Option<u16>,
    #[command(flatten)]
    http: HttpOptions,
    #[command(flatten)]
    model: super::model::ModelOptions,
}

fn seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    let number = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    number.ok_or("give a number of seconds, such as 60 or 0.5")
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let model = self.model.client()?;
        let bind = |port| self.http.bind(context, port, Audience::OneWorld(OWNER));
        let listening = self.port.map(bind).transpose()?;
        // A wrong workspace must leave no new world behind.
        if !context.options.world.exists() {
            let mut trial = World::in_memory()?;
            trial.load_workspace(&self.workspace)?;
            Live::new(trial)?;
        }
        let mut world = context.open_or_create()?;
        model.into_iter().for_each(|model| world.set_language_model(model));
        let live = start(context, world, &self.workspace)?;
        stop_on_signal(live.handle())?;
        let serve = |listening: Listening| {
            let options = ServiceOptions::for_loop_alone();
            let mut service = Service::open(context, &options, None, NonZeroUsize::MIN)?;
            service.attach(live.handle());
            listening.serve(service)
        };
        let _serving = listening.map(serve).transpose()?;

        let (handle, (report, failure)) = (live.handle(), std::sync::mpsc::channel());
        live.handle().subscribe(move |event| {
            // With nobody to hear them, requests would only use up their attempts.
            let printed = print(event).map_err(|cause| (report.send(cause), handle.stop()));
            printed.is_ok()
        });
        let handle = live.handle();
        std::thread::Builder::new().spawn(move || read_replies(&handle))?;
        live.run(self.limit)?;
        match failure.try_recv() {
            Ok(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                Err(format!("standard output: {cause}").into())
            }
            _ => Ok(Answer::Done),
        }
    }
}

/// A loop for `world`, ready to run.
fn start(context: &Context, mut world: World, workspace: &Path) -> Result<Live> {
    world.on_progress(|_| {});
    context.warn(world.load_workspace(workspace)?);
    Ok(Live::new(world)?)
}

/// A second signal does not wait, which the world file survives as it does any crash.
pub fn stop_on_signal(handle: Handle) -> Result<()> {
    static IS_STOPPING: AtomicBool = AtomicBool::new(false);
    Ok(ctrlc::set_handler(move || {
        if IS_STOPPING.swap(true, Ordering::Relaxed) {
            std::process::exit(2);
        }
        handle.stop();
    })?)
}

fn print(event: &Event) -> io::Result<()> {
    let mut line = serde_json::to_vec(event)?;
    line.push(b'\n');
    let mut out = io::stdout().lock();
    out.write_all(&line).and_then(|()| out.flush())
}

/// The loop goes on when the input ends.
fn read_replies(handle: &Handle) {
    let mut input = io::stdin().lock();
    for number in 1u64.. {
        let mut line = Vec::new();
        let read = input.by_ref().take(LONGEST_REPLY as u64).read_until(b'\n', &mut line);
        if !matches!(read, Ok(1..)) {
            return;
        }
        let taken = if line.len() == LONGEST_REPLY && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(Into::into).and(Err("it is over a mebibyte".into()))
        } else {
            take_reply(handle, &line)
        };
        if let Err(cause) = taken {
            notice("warning", &format!("standard input, line {number}: {cause}"));
        }
    }
}

fn take_reply(handle: &Handle, line: &[u8]) -> Result<()> {
    let text = std::str::from_utf8(line).map_err(|_| "it is not UTF-8")?.trim();
    if !text.is_empty() {
        handle.reply(text.parse()?)?;
    }
    Ok(())
}
