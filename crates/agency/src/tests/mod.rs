//! The loop under a clock that the tests move.

mod collectors;
mod dispatch;
mod jobs;
mod model;
mod plans;
mod server;

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use lifeworld::{Time, World};
use serde_json::Value;

use crate::{Event, Live, Reply, Result};

const REQUEST: &str = "agent.skill.request";
const ESCALATE: &str = "world.planner.escalate";

/// A world, a workspace and a loop. The domain `ci` gives whatever [`Self::set`] was last given.
struct Rig {
    folder: tempfile::TempDir,
    live: Option<Live>,
    now: Arc<Mutex<Time>>,
    data: Arc<Mutex<Result<Value, String>>>,
    events: Arc<Mutex<Vec<Event>>>,
}

impl Rig {
    /// Each file is named without its `.yaml`. It starts at noon, and has not yet taken a step.
    fn new(files: &[(&str, &str)]) -> Self {
        let mut rig = Self::stopped(files);
        rig.start("owner").unwrap();
        rig
    }

    fn stopped(files: &[(&str, &str)]) -> Self {
        let rig = Self {
            folder: tempfile::tempdir().unwrap(),
            live: None,
            now: Arc::new(Mutex::new("2026-06-01T12:00Z".parse().unwrap())),
            data: Arc::new(Mutex::new(Ok(serde_json::json!({"failures": 7})))),
            events: Arc::default(),
        };
        for (name, text) in files {
            fs::write(rig.path(&format!("{name}.yaml")), text).unwrap();
        }
        rig
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Another connection, as another process would have.
    fn world(&self) -> World {
        let mut world = World::open_or_create(self.path("world.db")).unwrap();
        world.set_now(Some(*self.now.lock().unwrap()));
        world
    }

    /// Any earlier loop is dropped without warning, as in a crash.
    fn start(&mut self, role: &str) -> Result<()> {
        self.live = None;
        let mut world = self.world();
        world.set_role(role)?;
        world.load_workspace(self.folder.path())?;
        self.adopt(world)
    }

    fn adopt(&mut self, world: World) -> Result<()> {
        let mut live = Live::new(world)?;
        let (now, data, events) = (self.now.clone(), self.data.clone(), self.events.clone());
        live.set_clock(move || *now.lock().unwrap());
        if !self.path("domains.yaml").exists() {
            live.add_collector("ci", Duration::from_secs(60), move || data.lock().unwrap().clone());
        }
        live.handle().subscribe(move |event| {
            events.lock().unwrap().push(event.clone());
            true
        });
        self.live = Some(live);
        Ok(())
    }

    fn live(&mut self) -> &mut Live {
        self.live.as_mut().unwrap()
    }

    fn set(&self, data: Value) {
        *self.data.lock().unwrap() = Ok(data);
    }

    /// Lets so many seconds pass at once, and returns the events of the step that follows.
    fn after(&mut self, seconds: i64) -> Events {
        let now = self.now.lock().unwrap().plus(seconds * Time::SECOND);
        *self.now.lock().unwrap() = now;
        self.live().step().unwrap();
        let events = Events(std::mem::take(&mut self.events.lock().unwrap()));
        assert_eq!(events.fields("world.loop.warning", &["message"]), [""; 0]);
        events
    }

    /// The events of so many steps, so many seconds apart.
    fn during(&mut self, steps: usize, seconds: i64) -> Events {
        Events((0..steps).flat_map(|_| self.after(seconds).0).collect())
    }

    /// Answers the oldest request.
    fn answer(&mut self, error: Option<&str>) -> Events {
        let handle = self.live().handle();
        let status = handle.status();
        let id = status.requests[0]["correlationId"].as_str().unwrap();
        handle.reply(error.map_or(Reply::success(id), |error| Reply::failure(id, error))).unwrap();
        self.after(0)
    }

    /// Whether the world's files hold `text`.
    fn has_stored(&self, text: &str) -> bool {
        let files =
            ["world.db", "world.db-wal"].map(|name| fs::read(self.path(name)).unwrap_or_default());
        files.iter().any(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
    }
}

#[derive(Debug)]
struct Events(Vec<Event>);

impl Events {
    /// For each event of a topic, the given fields joined by spaces. `/` goes into a field.
    fn fields(&self, topic: &str, fields: &[&str]) -> Vec<String> {
        let text = |event: &Event, field: &str| {
            let value = event.payload.pointer(&format!("/{field}")).unwrap_or(&Value::Null);
            value.as_str().map_or_else(|| value.to_string(), str::to_owned)
        };
        let row = |event| Vec::from_iter(fields.iter().map(|field| text(event, field))).join(" ");
        self.0.iter().filter(|event| event.topic.starts_with(topic)).map(row).collect()
    }

    fn requests(&self) -> Vec<String> {
        self.fields(REQUEST, &["skill"])
    }

    fn count(&self, topic: &str) -> usize {
        self.fields(topic, &[]).len()
    }
}

const HEALTHY: (&str, &str) = (
    "goals",
    "goals: [{id: healthy, type: Threshold, selector: domains.ci.data.failures, max: 3}]",
);

const NONE: [&str; 0] = [];
