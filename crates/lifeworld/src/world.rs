//! `World`: the front door. Each topic adds its own methods to it.

use std::path::Path;
use std::sync::Arc;

use lifeworld_core::{Name, Time};
use lifeworld_kernel::setup::Setup;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use lifeworld_kernel::{Request, Session, Topic};
use lifeworld_storage::Store;

use crate::{Error, LanguageModel, Progress, Result};

/// In the order of their steps in a consolidation: each sees what the earlier ones stored.
const TOPICS: &[Topic] = &[
    crate::assistant::TOPIC,
    crate::entities::TOPIC,
    crate::erase::TOPIC,
    crate::events::TOPIC,
    crate::hypotheses::TOPIC,
    crate::recall::TOPIC,
    crate::scenes::TOPIC,
    crate::sources::TOPIC,
    crate::time::TOPIC,
    crate::policy::TOPIC,
    crate::planning::TOPIC,
    crate::news::TOPIC,
    lifeworld_kernel::names::waiting::TOPIC,
];

/// One world: a ledger and what rules derive from it, in one SQLite file.
///
/// Any number of threads and processes may each open the same file. Readers never wait, and
/// writers take turns.
pub struct World {
    pub(crate) session: Session,
    pub(crate) language_model: Option<Arc<dyn LanguageModel>>,
}

impl World {
    /// Opens a world that exists.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Store::open(path.as_ref())?, path.as_ref()))
    }

    /// Opens a world, first creating an empty one if there is none.
    pub fn open_or_create(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Store::open_or_create(path.as_ref())?, path.as_ref()))
    }

    /// An empty world that is gone when it is dropped.
    pub fn in_memory() -> Result<Self> {
        Ok(Self::new(Store::in_memory()?, Path::new("world")))
    }

    fn new(store: Store, path: &Path) -> Self {
        Self { session: Session::new(store, path, TOPICS), language_model: None }
    }

    /// Acts as `role` from here on. Any role but `owner`, the default, sees a masked world.
    pub fn set_role(&mut self, role: &str) -> Result<()> {
        let role = Name::new(role).map_err(|cause| Error::field("role", role, cause))?;
        self.session.role = (role != "owner").then_some(role);
        Ok(())
    }

    pub fn role(&self) -> &str {
        self.session.role()
    }

    /// Stops the clock at `now`, or with `None` follows the system's again.
    pub fn set_now(&mut self, now: Option<Time>) {
        (self.session.fixed_now, self.session.is_fixed_by_system) = (now, false);
    }

    /// Stops the clock at a reading of the system's. Unlike a time that was chosen, it cannot take
    /// the world back past its last write.
    #[doc(hidden)]
    pub fn hold_clock(&mut self, reading: Time) {
        (self.session.fixed_now, self.session.is_fixed_by_system) = (Some(reading), true);
    }

    #[doc(hidden)]
    pub fn has_set_clock(&self) -> bool {
        self.session.fixed_now.is_some()
    }

    pub fn now(&self) -> Time {
        self.session.now()
    }

    /// The IANA name of the zone in which dates and local times are read.
    pub fn timezone(&self) -> Result<String> {
        Ok(Setup::zone(&self.session.store.read()?)?.name().to_owned())
    }

    /// Calls `listener` now and then during long work.
    pub fn on_progress(&mut self, listener: impl Fn(Progress) + Send + 'static) {
        self.session.listener = Some(Box::new(listener));
    }

    pub(crate) fn view(&self) -> Result<View<'_>> {
        self.session.view()
    }

    pub(crate) fn view_known_at(&self, known_at: Option<&str>) -> Result<View<'_>> {
        self.session.view_known_at(Request::default(), known_at)
    }

    pub(crate) fn write<T>(&self, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        self.session.write(work)
    }

    pub(crate) fn require_owner(&self, action: &str) -> Result<()> {
        self.session.require_owner(action)
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("World")
            .field("name", &self.session.name)
            .field("role", &self.role())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FactsQuery, NewClaim};

    #[test]
    fn the_doctor_frees_a_world_from_a_clock_that_ran_ahead() {
        let (mut world, today) = (World::in_memory().unwrap(), "2026-06-01".parse().unwrap());
        world.hold_clock("2036".parse().unwrap());
        world.assert(&NewClaim::new("Ada", "likes", "tea")).unwrap();
        world.hold_clock(today);
        let repaired = world.repair().unwrap().repaired;
        assert_eq!(repaired[0].check, "clock");
        assert!(repaired[0].problem.ends_with("asserted again: 1, such as Ada likes tea"));
        assert_eq!(world.now(), today);
    }

    #[test]
    fn a_clock_that_is_set_back_loses_no_correction() {
        let mut world = World::in_memory().unwrap();
        for (reading, home) in [("2026-06-02", "Leeds"), ("2026-06-01", "Ghent")] {
            world.hold_clock(reading.parse().unwrap());
            world.assert(&NewClaim::new("Ada", "lives_in", home)).unwrap();
        }
        let homes = |query: FactsQuery| {
            Vec::from_iter(world.facts(&query).unwrap().into_iter().map(|fact| fact.object))
        };
        assert_eq!(homes(FactsQuery::default()), ["Ghent"]);
        assert_eq!(homes(FactsQuery::default().known_at("2026-06-02")), ["Leeds"]);

        let chosen = "2020".parse().ok();
        world.set_now(chosen);
        assert_eq!(Some(world.now()), chosen);
    }
}
