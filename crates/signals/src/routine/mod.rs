//! Habits in an activity log: their schedules, and when those changed.
//!
//! Everything is measured on the wall clock, so a clock change moves nothing. For each person,
//! `logbook` finds the days on which logging went on. For each of their activities, `track` puts
//! the occurrences on days and `slots` sorts them into times of day. `shifts` searches daily
//! counts, start times and durations for changes, and `schedule` describes what lies between.
//! `nights` keeps a change that was told from vanishing.

mod compare;
pub mod days;
mod habit;
mod logbook;
mod nights;
mod schedule;
mod shifts;
mod slots;
mod together;
mod track;

use std::collections::BTreeMap;

use lifeworld_core::{Activity, Name, Time, Zone};
use rayon::prelude::*;

pub use self::days::WEEKDAYS;
use self::days::{describe_clock, describe_minutes, describe_rate};
use self::logbook::Logbook;
pub use self::schedule::{Schedule, UsualTime};
pub use self::together::Pairing;
use self::track::Track;
pub use self::track::is_by_date;

/// With fewer days there is nothing to measure.
const FEWEST_DAYS: usize = 4;

#[derive(Debug, Default, PartialEq)]
pub struct Mined {
    /// By subject, then activity.
    pub habits: Vec<Habit>,
    pub pairings: Vec<Pairing>,
}

/// An activity that one person repeats.
#[derive(Clone, Debug, PartialEq)]
pub struct Habit {
    pub subject: Name,
    pub activity: Name,
    pub occurrences: usize,
    /// On how many days it happened.
    pub days: usize,
    pub first_seen: Time,
    pub last_seen: Time,
    /// Where most occurrences were.
    pub place: Option<Name>,
    /// The schedule of the latest phase that has one.
    pub schedule: Schedule,
    pub phases: Vec<Phase>,
    /// Oldest first.
    pub changes: Vec<Change>,
}

/// The time between two changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Phase {
    pub from: Time,
    pub to: Time,
    pub occurrences: usize,
    /// `None` while the habit lay dormant.
    pub schedule: Option<Schedule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// In minutes after midnight, which can run past a day's end or start before it.
    Time,
    /// In minutes.
    Duration,
    /// This and the next two are in occurrences a week.
    Frequency,
    Started,
    Stopped,
}

impl Aspect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Duration => "duration",
            Self::Frequency => "frequency",
            Self::Started => "started",
            Self::Stopped => "stopped",
        }
    }

    pub fn describe(self, value: f64) -> String {
        match self {
            Self::Time => describe_clock(value),
            Self::Duration => describe_minutes(value),
            Self::Frequency | Self::Started | Self::Stopped => describe_rate(value),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub aspect: Aspect,
    /// The start of the first local day of the new way.
    pub at: Time,
    /// For a gradual change, when it was complete.
    pub until: Option<Time>,
    /// The occurrences that changed, if not all did: `weekends`, `evening` or `evening, weekends`.
    pub scope: Option<String>,
    pub confidence: f64,
    /// How many times as large as now it has looked on an earlier night, from 1 to 2.
    pub peak: f64,
    pub before: Stretch,
    pub after: Stretch,
}

/// The evidence on one side of a change.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    /// In the unit of the aspect.
    pub value: f64,
    pub from: Time,
    pub to: Time,
    pub days: i64,
    pub occurrences: usize,
}

/// The habits in what had started by `now`. Starts within `near` minutes of each other are paired.
pub fn mine<'a>(
    log: impl IntoIterator<Item = &'a Activity>,
    zone: &Zone,
    now: Time,
    near: f64,
) -> Mined {
    let mut people: BTreeMap<&Name, BTreeMap<&Name, Vec<&Activity>>> = BTreeMap::new();
    let mut latest = Time::BEGINNING;
    for done in log.into_iter().filter(|done| done.start <= now) {
        latest = latest.max(done.start);
        people.entry(&done.subject).or_default().entry(&done.activity).or_default().push(done);
    }
    let is_repeated = |all: &&Vec<&Activity>| all.len() >= FEWEST_DAYS;
    let is_only_habit = people.values().flat_map(BTreeMap::values).filter(is_repeated).count() == 1;
    let by_person: Vec<Mined> = people
        .into_par_iter()
        .map(|(_, activities)| {
            let logbook = Logbook::new(activities.values(), zone, latest);
            let of_their_apps = logbooks_of_apps(&activities, zone);
            let tracks = activities.into_values().filter_map(|all| Track::new(all, zone));
            let tracks: Vec<_> = tracks.collect();
            let habits = tracks.par_iter().filter_map(|track| {
                let own = track.only_source().and_then(|source| of_their_apps.get(source));
                habit::study(track, own.unwrap_or(&logbook), zone, is_only_habit)
            });
            Mined { habits: habits.collect(), pairings: together::pairings(&tracks, near) }
        })
        .collect();
    let mut mined = Mined::default();
    for person in by_person {
        mined.habits.extend(person.habits);
        mined.pairings.extend(person.pairings);
    }
    mined
}

/// For each source that logs several habits. When they all fall silent, it is the app that was given
/// up, whatever other sources go on logging.
fn logbooks_of_apps<'a>(
    activities: &BTreeMap<&Name, Vec<&'a Activity>>,
    zone: &Zone,
) -> BTreeMap<&'a Name, Logbook> {
    let mut by_source = BTreeMap::<&Name, BTreeMap<&Name, Vec<&Activity>>>::new();
    for &done in activities.values().flatten() {
        if let Some(source) = &done.source {
            by_source.entry(source).or_default().entry(&done.activity).or_default().push(done);
        }
    }
    let is_alone = by_source.len() == 1;
    by_source.retain(|_, own| {
        !is_alone && own.values().filter(|all| all.len() >= FEWEST_DAYS).count() > 1
    });
    let last = |own: &BTreeMap<_, Vec<&Activity>>| {
        own.values().flatten().fold(Time::BEGINNING, |last, it| last.max(it.start))
    };
    by_source
        .into_iter()
        .map(|(source, own)| (source, Logbook::new(own.values(), zone, last(&own))))
        .collect()
}

#[cfg(test)]
mod tests;
