//! `Session`: an open ledger, who is using it, and what time it is.

use std::any::Any;
use std::cell::RefCell;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use lifeworld_core::{Name, Time};
use lifeworld_storage::{Store, Transaction};

use crate::setup::Loaded;
use crate::topic::{Topic, Topics};
use crate::{Error, Progress, Result, RuleSource};

/// The role that the owner's prompts, model and proactive messages are held to.
pub const AGENT: &str = "agent";

/// The key of the time of the last write that went by the system's clock.
const LAST_READING: &str = "last_clock_reading";

type ProgressListener = Box<dyn Fn(Progress) + Send>;

pub struct Session {
    pub store: Store,
    /// What snapshots call the world: the file's name without its extension.
    pub name: String,
    /// None for the owner.
    pub role: Option<Name>,
    pub fixed_now: Option<Time>,
    /// `fixed_now` was read from the system's clock, and is not a time that the user chose.
    pub is_fixed_by_system: bool,
    pub topics: Topics,
    /// What topics keep with an open world and never store, such as a workspace. One of each type.
    pub attachments: anymap3::Map<dyn Any + Send>,
    pub listener: Option<ProgressListener>,
    /// They apply beside the installed ones for as long as it is open, as in a batch.
    pub rules: Vec<RuleSource>,
    /// The last setup that was loaded, since compiling its rules again would cost more than a read.
    pub(crate) last_setup: RefCell<Option<Loaded>>,
}

impl Session {
    pub fn new(store: Store, path: &Path, topics: &'static [Topic]) -> Self {
        Self {
            store,
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            role: None,
            fixed_now: None,
            is_fixed_by_system: false,
            topics: Topics(topics),
            attachments: anymap3::Map::new(),
            listener: None,
            rules: Vec::new(),
            last_setup: RefCell::default(),
        }
    }

    pub fn role(&self) -> &str {
        self.role.as_deref().unwrap_or("owner")
    }

    /// A system clock that was set back does not take the world back past its last write, or a
    /// correction would be older than what it corrects.
    pub fn now(&self) -> Time {
        let reading = self.reading();
        // If the file cannot be read, whatever asked for the time will say so.
        let last =
            self.follows_system().then(|| self.store.read().ok()?.meta(LAST_READING).ok()?);
        let last = last.flatten().and_then(|micros| micros.parse().ok()).map(Time::from_micros);
        last.filter(|&last| reading < last).map_or(reading, |last| last.plus(1))
    }

    /// What the clock says, even if the world has been further.
    pub fn reading(&self) -> Time {
        self.fixed_now.unwrap_or_else(|| {
            let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
            Time::from_micros(since_1970.as_micros() as i64)
        })
    }

    /// The world's time, while it waits for a clock that is more than a day behind it.
    pub fn time_ahead(&self) -> Option<Time> {
        Some(self.now()).filter(|&now| now > self.reading().plus(Time::DAY))
    }

    /// Takes the clock to be right, and a write that was recorded later than now to be misdated.
    pub fn follow_clock(&self, ledger: &Transaction) -> Result<()> {
        self.note_time(ledger, self.reading())
    }

    /// Call it in each write that changes the ledger.
    pub(crate) fn note_time(&self, ledger: &Transaction, now: Time) -> Result<()> {
        if self.follows_system() {
            ledger.set_meta(LAST_READING, &now.micros().to_string())?;
        }
        Ok(())
    }

    /// Whether its time is the system's, and not one that the user chose.
    pub fn follows_system(&self) -> bool {
        self.fixed_now.is_none() || self.is_fixed_by_system
    }

    pub fn report(&self, stage: &str, fraction: f64) {
        if let Some(listener) = &self.listener {
            listener(Progress { stage, fraction: fraction.clamp(0.0, 1.0) });
        }
    }

    /// `action` completes "only the owner may …".
    pub fn require_owner(&self, action: &str) -> Result<()> {
        match &self.role {
            None => Ok(()),
            Some(role) => Err(Error::denied(format!(
                "only the owner may {action}, and this is the role {role:?}"
            ))),
        }
    }
}
