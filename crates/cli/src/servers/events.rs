//! Events for those who listen. Each role has its own, so that none learns of another's.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use lifeworld::{Time, World};
use lifeworld_operations::{Access, FailureKind, Outcome};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::broadcast::{self, Receiver, Sender};

use super::workers::lock;
use super::{Service, may_hear};

/// Tells a listener that it has missed events.
const LAGGED: &str = "stream.lagged";
const KNOWLEDGE: &str = "world.knowledge.changed";
const HYPOTHESES: &str = "world.hypothesis.changed";
/// How often the world is looked at. Another process may write it, so calls alone would not tell.
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);
/// How far a listener may fall behind.
const BACKLOG: usize = 1024;
/// Well under the backlog, so that a large ingest cannot push out a request of the live loop.
const CHANGES_A_LOOK: usize = 256;
/// Of each role, for those who come late: the loop does not wait for a listener.
const KEPT: usize = 256;
/// It would soon push out all others, and the next poll says the same.
const NEVER_KEPT: &str = "world.state.updated";
const LISTENERS_A_ROLE: usize = 64;

#[derive(Serialize)]
pub struct Event {
    /// Only one that is kept has one.
    #[serde(skip)]
    pub id: Option<u64>,
    pub topic: String,
    pub timestamp: Time,
    pub payload: Value,
}

impl Event {
    pub fn new(topic: &str, timestamp: Time, payload: impl Serialize) -> Self {
        let payload = serde_json::to_value(payload).unwrap_or_default();
        Self { id: None, topic: topic.to_owned(), timestamp, payload }
    }

    fn lagged(timestamp: Time, missed: Option<u64>) -> Self {
        Self::new(LAGGED, timestamp, json!({ "missed": missed }))
    }
}

#[derive(Clone, Default)]
pub struct Events(Arc<Mutex<Exchange>>);

#[derive(Default)]
struct Exchange {
    channels: HashMap<Audience, Sender<Arc<Event>>>,
    /// By the role that published them, so that none can push out another's.
    kept: HashMap<String, Kept>,
    last_id: u64,
    /// How many of the world's erasures have been applied to what is kept.
    erasures: usize,
    /// The id of the world whose events are kept.
    world: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Audience {
    role: String,
    /// Whether it wants changes. If so, a task follows the world for as long as it has a channel.
    follows: bool,
}

#[derive(Default)]
struct Kept {
    events: VecDeque<Arc<Event>>,
    /// The id and time of the last that is no longer kept.
    forgotten: Option<(Option<u64>, Time)>,
}

impl Kept {
    fn forget_oldest(&mut self, count: usize) {
        let last = self.events.drain(..count).next_back();
        self.forgotten = last.map(|it| (it.id, it.timestamp)).or(self.forgotten);
    }
}

impl Exchange {
    fn channels_of(&self, role: &str) -> impl Iterator<Item = &Sender<Arc<Event>>> {
        self.channels.iter().filter(move |pair| pair.0.role == role).map(|pair| pair.1)
    }

    /// Any event from before an erasure may hold what was erased.
    fn apply_erasures(&mut self, times: &[Time]) {
        let Some(latest) = times.iter().skip(self.erasures).max() else { return };
        self.erasures = times.len();
        for kept in self.kept.values_mut() {
            let last = kept.events.iter().rposition(|event| event.timestamp <= *latest);
            kept.forget_oldest(last.map_or(0, |index| index + 1));
        }
    }

    fn kept_after(&self, id: u64, listener: &str) -> VecDeque<Arc<Event>> {
        let heard = self.kept.iter().filter(|pair| may_hear(listener, pair.0)).map(|pair| pair.1);
        let gap = heard.clone().filter_map(|it| it.forgotten).filter(|it| it.0 > Some(id)).max();
        let later = heard.flat_map(|kept| &kept.events).filter(|event| event.id > Some(id));
        let mut events = Vec::from_iter(later.cloned());
        events.sort_by_key(|event| event.id);
        gap.map(|last| Arc::new(Event::lagged(last.1, None))).into_iter().chain(events).collect()
    }
}

impl Events {
    /// To `role` and to the owner.
    pub fn publish(&self, role: &str, mut event: Event) {
        let mut exchange = lock(&self.0);
        if event.topic != NEVER_KEPT {
            // From the clock, so that ids still rise after a restart.
            let clock = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
            exchange.last_id = clock.max(exchange.last_id + 1);
            event.id = Some(exchange.last_id);
        }
        let event = Arc::new(event);
        let channels = exchange.channels.iter().filter(|pair| may_hear(&pair.0.role, role));
        channels.for_each(|(_, channel)| drop(channel.send(event.clone())));
        if event.id.is_some() {
            let kept = exchange.kept.entry(role.to_owned()).or_default();
            kept.events.push_back(event);
            kept.forget_oldest(kept.events.len().saturating_sub(KEPT));
        }
    }

    /// Drops what is kept of a world that was erased, and whose place the world `id` has taken.
    pub(super) fn belong_to(&self, id: String) {
        let mut exchange = lock(&self.0);
        if exchange.world.replace(id.clone()).is_some_and(|before| before != id) {
            exchange.erasures = 0;
            exchange.kept.values_mut().for_each(|kept| kept.forget_oldest(kept.events.len()));
        }
    }

    /// Ends every listener's stream, once it has had what was sent.
    pub fn close(&self) {
        lock(&self.0).channels.clear();
    }

    /// If it is not, it is forgotten under the same lock, so no new listener is left waiting.
    fn is_heard(&self, audience: &Audience) -> bool {
        let channels = &mut lock(&self.0).channels;
        channels.retain(|known, channel| known != audience || channel.receiver_count() > 0);
        channels.contains_key(audience)
    }
}

/// The starts of the topics that a listener wants. With none, it wants all.
#[derive(Default)]
pub struct Topics(Vec<String>);

impl Topics {
    /// It may end in `*`, as a webhook's does.
    pub fn add(&mut self, prefix: &str) {
        self.0.push(prefix.trim_end_matches("%2A").trim_end_matches('*').to_owned());
    }

    fn has(&self, topic: &str) -> bool {
        topic == LAGGED || self.0.is_empty() || self.0.iter().any(|it| topic.starts_with(it))
    }
}

pub struct Listener {
    topics: Topics,
    waiting: VecDeque<Arc<Event>>,
    receiver: Receiver<Arc<Event>>,
}

impl Listener {
    /// None once the server stops.
    pub async fn next(&mut self) -> Option<Arc<Event>> {
        let mut missed = 0;
        loop {
            match self.waiting.pop_front() {
                Some(event) if self.topics.has(&event.topic) => return Some(event),
                Some(_) => continue,
                None => {}
            }
            match self.receiver.recv().await {
                Err(RecvError::Closed) => return None,
                Err(RecvError::Lagged(count)) => missed += count,
                Ok(event) => {
                    let gap = (missed > 0).then(|| Event::lagged(event.timestamp, Some(missed)));
                    self.waiting.extend(gap.map(Arc::new).into_iter().chain([event]));
                }
            }
        }
    }
}

impl Service {
    /// The kept events `after` an id, then every later one, unless it is reported as missed.
    pub(super) async fn listen(
        self: &Arc<Self>,
        role: &str,
        topics: Topics,
        after: Option<u64>,
    ) -> Outcome<Listener> {
        // Following is costly in a large world, and a host that awaits requests has no use for it.
        let follows = topics.has(KNOWLEDGE) || topics.has(HYPOTHESES);
        let events = self.events.clone();
        let start = move |world: &mut World| {
            events.belong_to(world.id()?);
            Ok((follows.then(|| world.bookmark()).transpose()?, world.erasure_times()?))
        };
        let (bookmark, erasures) = self.work_as(role, Access::Reads, start).await?;

        let mut exchange = lock(&self.events.0);
        if exchange.channels_of(role).map(Sender::receiver_count).sum::<usize>() >= LISTENERS_A_ROLE
        {
            let message = format!("a role may have {LISTENERS_A_ROLE} event streams at most");
            return Err(FailureKind::Busy.because(message));
        }
        exchange.apply_erasures(&erasures);
        let waiting = after.map(|id| exchange.kept_after(id, role)).unwrap_or_default();
        let audience = Audience { role: role.to_owned(), follows };
        if let Some(channel) = exchange.channels.get(&audience) {
            return Ok(Listener { topics, waiting, receiver: channel.subscribe() });
        }
        let (sender, receiver) = broadcast::channel(BACKLOG);
        exchange.channels.insert(audience.clone(), sender);
        let listener = Listener { topics, waiting, receiver };
        let Some(mut bookmark) = bookmark else { return Ok(listener) };

        let service = self.clone();
        tokio::spawn(async move {
            let (mut is_lost, mut rest) = (false, BETWEEN_LOOKS);
            while service.events.is_heard(&audience) {
                tokio::time::sleep(rest).await;
                let mut moved = bookmark.clone();
                let look = move |world: &mut World| {
                    let (now, began) = (world.now(), Instant::now());
                    if is_lost {
                        let events = vec![Event::lagged(now, None)];
                        return Ok((world.bookmark()?, events, began.elapsed()));
                    }
                    let (changes, hypotheses) = world.follow(&mut moved)?;
                    let mut events = events_of(KNOWLEDGE, now, &changes);
                    events.extend(events_of(HYPOTHESES, now, &hypotheses));
                    Ok((moved, events, began.elapsed()))
                };
                match service.work_as(&audience.role, Access::Reads, look).await {
                    Ok((moved, events, took)) => {
                        // So that a stream of writes cannot keep a worker looking all the time.
                        (bookmark, is_lost, rest) = (moved, false, took.max(BETWEEN_LOOKS));
                        if let Some(channel) = lock(&service.events.0).channels.get(&audience) {
                            events.into_iter().for_each(|it| drop(channel.send(Arc::new(it))));
                        }
                    }
                    // The same look would fail again, as after an ingest too large for the time limit.
                    Err(failure) => is_lost |= failure.kind != FailureKind::Busy,
                }
            }
        });
        Ok(listener)
    }
}

fn events_of(topic: &str, now: Time, changes: &[impl Serialize]) -> Vec<Event> {
    let (missed, latest) = changes.split_at(changes.len().saturating_sub(CHANGES_A_LOOK));
    let lagged = (!missed.is_empty()).then(|| Event::lagged(now, Some(missed.len() as u64)));
    lagged.into_iter().chain(latest.iter().map(|change| Event::new(topic, now, change))).collect()
}
