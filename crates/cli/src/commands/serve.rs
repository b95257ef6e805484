use std::path::PathBuf;
use std::sync::mpsc;

use lifeworld_agency::Live;

use crate::context::{Answer, Context, Result};
use crate::servers::http::{self, Audience, HttpOptions, Listening};
use crate::servers::{Service, ServiceOptions};

/// Serve the world over HTTP, as a JSON API with an event stream and as MCP
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld serve
  lifeworld serve --port 8080 --tokens tokens.txt
  lifeworld serve --workspace workspace
  lifeworld serve --worlds worlds --tokens tokens.txt

Each operation is POST /v1/NAME, /openapi.json describes them all, and MCP is at /mcp. Every request
needs a token. Unless you give some, one is made for the role agent, or for that of --as. With
--workspace, the live loop runs too.")]
pub struct Args {
    /// The port to listen on; 0 takes any that is free
    #[arg(long, default_value_t = 7433)]
    port: u16,
    /// Serve the worlds in this folder; each line of --tokens is then a world, a role and a token
    #[arg(long, value_name = "DIR", requires = "tokens")]
    worlds: Option<PathBuf>,
    /// With --worlds, the number of worlds to keep open between calls
    #[arg(long, value_name = "N", default_value_t = 64, requires = "worlds")]
    max_open: usize,
    #[command(flatten)]
    http: HttpOptions,
    #[command(flatten)]
    service: ServiceOptions,
    #[command(flatten)]
    model: super::model::ModelOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let model = self.model.client()?;
        if let Some(folder) = &self.worlds {
            if context.options.role.is_some() {
                return Err("with --worlds, each token gives its own role; leave out --as".into());
            }
            let listening = self.http.bind(context, self.port, Audience::ManyWorlds)?;
            let (options, worlds) = (&self.service, (&**folder, self.max_open));
            let service =
                Service::open_many(context, options, model.as_ref(), http::WORKERS, worlds)?;
            let mut builder = std::fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
            let made = builder.recursive(true).create(folder);
            made.map_err(|cause| format!("--worlds {}: {cause}", folder.display()))?;
            return until_signalled(listening, service);
        }
        let listening = self.http.bind(context, self.port, Audience::OneWorld("agent"))?;
        let mut service = Service::open(context, &self.service, model.as_ref(), http::WORKERS)?;
        if let (Some(workspace), false) = (&self.service.workspace, self.service.read_only) {
            let mut world = context.open_or_create()?;
            world.set_role(&service.role)?;
            world.on_progress(|_| {});
            // The service has given its warnings.
            world.load_workspace(workspace)?;
            model.into_iter().for_each(|model| world.set_language_model(model));
            let live = Live::new(world)?;
            service.attach(live.handle());
            super::run::stop_on_signal(live.handle())?;
            let _serving = listening.serve(service)?;
            live.run(None)?;
            return Ok(Answer::Done);
        }
        until_signalled(listening, service)
    }
}

fn until_signalled(listening: Listening, service: Service) -> Result {
    let (signal, signalled) = mpsc::channel();
    ctrlc::set_handler(move || signal.send(()).unwrap_or_default())?;
    let _serving = listening.serve(service)?;
    signalled.recv()?;
    Ok(Answer::Done)
}
