//! The worlds that a server has open and no call is using.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use lifeworld::World;
use lifeworld_operations::{FailureKind, Outcome};

use super::workers::lock;

/// A world that has not been used for this long has its log moved into its file.
const IDLE: Duration = Duration::from_millis(500);

/// Opens the world of a name, and creates it first if it is told to. With false, it gives an empty
/// stand-in for a world that does not exist.
pub type Open = Box<dyn Fn(&str, bool) -> Outcome<(World, bool)> + Send + Sync>;

pub struct Pool {
    /// The one that was used last comes last.
    resting: Mutex<VecDeque<Resting>>,
    returned: Condvar,
    capacity: usize,
    /// Held while a world is out of the pool for a checkpoint.
    upkeep: Mutex<()>,
    /// None if it was given all its worlds at the start.
    open: Option<Open>,
}

struct Resting {
    name: Arc<str>,
    world: World,
    /// When it is next seen to.
    due: Instant,
}

impl Pool {
    /// Connections to one world, which has the empty name.
    pub fn of(worlds: Vec<World>) -> std::io::Result<Arc<Self>> {
        let pool = Self::new(worlds.len(), None)?;
        worlds.into_iter().for_each(|world| pool.put("".into(), world));
        Ok(pool)
    }

    pub fn new(capacity: usize, open: Option<Open>) -> std::io::Result<Arc<Self>> {
        let (resting, returned, upkeep) = Default::default();
        let pool = Arc::new(Self { resting, returned, capacity, upkeep, open });
        let weak = Arc::downgrade(&pool);
        std::thread::Builder::new().name("checkpoints".to_owned()).spawn(move || {
            while weak.upgrade().map(|pool| pool.checkpoint_idle()).is_some() {
                std::thread::sleep(IDLE);
            }
        })?;
        Ok(pool)
    }

    /// A world that does not exist is read as an empty one, and only a write creates it.
    pub fn with<T>(
        &self,
        name: &Arc<str>,
        may_write: bool,
        work: impl FnOnce(&mut World) -> Outcome<T>,
    ) -> Outcome<T> {
        let resting = self.take(name).filter(|world| self.open.is_none() || world.is_in_place());
        let (mut world, is_kept) = match (resting, &self.open) {
            (Some(world), _) => (world, true),
            (None, Some(open)) => open(name, may_write)?,
            (None, None) => return Err(FailureKind::Busy.because("the server is stopping")),
        };
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut world)));
        // Its file may have been replaced or erased, which opening it again will find.
        let has_failed = matches!(&outcome, Ok(Err(it)) if it.kind == FailureKind::Storage);
        if self.open.is_none() || (is_kept && !has_failed) {
            self.put(name.clone(), world);
        }
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Closes the worlds, which leaves each file whole without its log.
    pub fn close(&self) {
        let _none_is_out = lock(&self.upkeep);
        lock(&self.resting).clear();
    }

    fn take(&self, name: &str) -> Option<World> {
        let place = |all: &VecDeque<Resting>| all.iter().rposition(|it| *it.name == *name);
        // There is one for each call, though it may be at a checkpoint.
        let must_wait = |all: &mut VecDeque<Resting>| self.open.is_none() && all.is_empty();
        let waited = self.returned.wait_while(lock(&self.resting), must_wait);
        let mut all = waited.unwrap_or_else(PoisonError::into_inner);
        place(&all).and_then(|place| all.remove(place)).map(|it| it.world)
    }

    fn put(&self, name: Arc<str>, world: World) {
        let mut all = lock(&self.resting);
        all.push_back(Resting { name, world, due: Instant::now() + IDLE });
        let oldest = if all.len() > self.capacity { all.pop_front() } else { None };
        // Closing a world can write to its file, and no other call should wait for that.
        drop(all);
        self.returned.notify_one();
        drop(oldest);
    }

    fn checkpoint_idle(&self) {
        let (started, _turn) = (Instant::now(), lock(&self.upkeep));
        loop {
            let mut all = lock(&self.resting);
            let Some(place) = all.iter().position(|it| it.due <= started) else { return };
            let Some(mut resting) = all.remove(place) else { return };
            drop(all);
            // A failure shows in the next call, unless the world can be opened again.
            if resting.world.checkpoint().is_ok() || self.open.is_none() {
                resting.due = Instant::now() + IDLE;
                let mut all = lock(&self.resting);
                let place = place.min(all.len());
                all.insert(place, resting);
                self.returned.notify_one();
            }
        }
    }
}
