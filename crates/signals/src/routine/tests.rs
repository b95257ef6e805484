use proptest::prelude::*;

use super::days::{local, start_of, weekday};
use super::*;
use crate::Random;

/// Monday 5 January 2026. The days that follow take in both of the year's clock changes.
const FIRST: i64 = 20_458;
const DAYS: i64 = 308;
const TURN: i64 = 140;

fn zone() -> Zone {
    Zone::named("America/Toronto").unwrap()
}

struct Log {
    entries: Vec<Activity>,
    random: Random,
}

/// A day's occurrences, each as its chance, hour and minutes.
type Plan = Vec<(f64, f64, f64)>;

impl Log {
    fn new(seed: u64) -> Self {
        Self { entries: Vec::new(), random: Random::new(seed) }
    }

    /// Starts vary by `noise` minutes, and lengths by as many percent.
    fn with(mut self, activity: &str, noise: f64, plan: impl Fn(i64) -> Plan) -> Self {
        let zone = zone();
        for day in 0..DAYS {
            for (chance, hour, minutes) in plan(day) {
                if !self.random.chance(chance) {
                    continue;
                }
                let seconds = self.random.normal(hour * 60.0, noise) * 60.0;
                let midnight = zone.wall(start_of(FIRST + day, &zone));
                let start =
                    zone.instant(midnight + jiff::SignedDuration::from_secs(seconds as i64));
                let length = minutes * self.random.normal(0.0, noise / 100.0).exp();
                self.entries.push(Activity {
                    subject: Name::trusted("noor"),
                    activity: Name::trusted(activity),
                    start,
                    end: Some(start.plus((length * Time::MINUTE as f64) as i64)),
                    place: None,
                    source: None,
                    sensitive: false,
                    life_area: None,
                    edition: Default::default(),
                });
            }
        }
        self
    }

    fn with_meals(self) -> Self {
        self.with("lunch", 10.0, |_| vec![(1.0, 12.5, 30.0)])
    }

    fn mine(&self) -> Mined {
        mine(&self.entries, &zone(), Time::FOREVER, 90.0)
    }

    fn habit(&self) -> Habit {
        self.mine().habits.into_iter().find(|habit| habit.activity == "habit").unwrap()
    }
}

fn on(day: i64, weekdays: &[usize]) -> f64 {
    f64::from(weekdays.contains(&weekday(FIRST + day)))
}

fn turn(day: i64, before: f64, after: f64) -> f64 {
    if day < TURN { before } else { after }
}

/// In how many of 20 logs the confident changes are exactly these, each within two weeks of `TURN`.
fn successes(expected: &[Aspect], log: impl Fn(Log) -> Log) -> usize {
    let succeeds = |&seed: &u64| {
        let mut changes = log(Log::new(seed)).habit().changes;
        changes.retain(|change| change.confidence >= 0.9);
        changes.iter().map(|change| change.aspect).eq(expected.iter().copied())
            && changes.iter().all(|it| (local(it.at, &zone()).0 - FIRST - TURN).abs() <= 14)
    };
    (0..20).filter(succeeds).count()
}

#[track_caller]
fn check(expected: &[Aspect], plan: impl Fn(i64) -> Plan) {
    let found = successes(expected, |log| log.with("habit", 18.0, &plan).with_meals());
    assert!(found >= 18, "right in {found} of 20");
}

#[test]
fn schedules_read_as_a_person_would_say_them() {
    let cases: [(&str, &dyn Fn(i64) -> Plan); 9] = [
        ("Mon, Wed, Fri around 07:00, 40 min", &|d| vec![(0.9 * on(d, &[0, 2, 4]), 7.0, 40.0)]),
        ("Mon–Fri around 09:00, 2 h", &|d| vec![(on(d, &[0, 1, 2, 3, 4]), 9.0, 120.0)]),
        ("Daily around 00:00, 1 h 30 min", &|_| vec![(1.0, 24.0, 90.0)]),
        ("Daily around 08:00 and 20:00, 5 min", &|_| vec![(1.0, 8.0, 5.0), (1.0, 20.0, 5.0)]),
        ("Every 2 weeks on Sat around 10:00, 1 h", &|d| vec![(f64::from(d % 14 == 5), 10.0, 60.0)]),
        ("Every 3 days around 18:00, 10 min", &|d| vec![(f64::from(d % 3 == 0), 18.0, 10.0)]),
        ("Most days around 13:00, 25 min", &|_| vec![(0.8, 13.0, 25.0)]),
        ("Daily around 23:00 (Fri, Sat 01:00), 1 h", &|d| {
            vec![(1.0, 23.0 + 2.0 * on(d, &[4, 5]), 60.0)]
        }),
        ("Daily, about 8 times a day, 15 min", &|d| {
            (0..8).map(|n| (1.0, (n * 180 + d * 67 % 180) as f64 / 60.0, 15.0)).collect()
        }),
    ];
    for (expected, plan) in cases {
        let habit = Log::new(1).with("habit", 3.0, plan).with_meals().habit();
        assert_eq!(habit.schedule.to_string(), expected);
    }
}

#[test]
fn a_kept_habit_is_more_stable_than_a_loose_one() {
    let stability = |noise, chance| {
        let log = Log::new(1).with("habit", noise, |_| vec![(chance, 12.0, 30.0)]);
        log.with_meals().habit().schedule.stability
    };
    assert!(stability(10.0, 0.97) > 0.95 && stability(90.0, 0.4) < 0.5);
}

#[test]
fn steady_habits_do_not_change() {
    check(&[], |d| vec![(0.8, 23.9 + 1.5 * on(d, &[5, 6]), 40.0)]);
    check(&[], |d| vec![(0.85 * on(d, &[5]), 10.0, 60.0)]);
    check(&[], |d| vec![(0.9 * on(d, &[0]), 7.0, 30.0), (0.9 * on(d, &[3]), 18.0, 90.0)]);
    check(&[], |_| vec![(0.3, 15.0, 20.0)]);
    check(&[], |_| vec![(0.9, 8.0, 5.0), (0.5, 13.0, 20.0), (0.9, 21.0, 5.0)]);
    check(&[], |d| vec![(0.9, if d % 23 == 0 { 16.0 } else { 7.0 }, 40.0)]);
}

#[test]
fn a_holiday_is_not_a_change() {
    let away = |day| f64::from((TURN..TURN + 16).contains(&day));
    check(&[], |d| vec![(0.9, 7.0 + 3.0 * away(d), 40.0)]);
    check(&[], |d| vec![(on(d, &[0, 1, 2, 3, 4]) * (1.0 - away(d)), 9.0, 480.0)]);
}

#[test]
fn a_gap_in_the_logging_is_not_a_stop() {
    let kept = |day| f64::from(!(100..160).contains(&day));
    let sparse =
        |log: Log| log.with("habit", 15.0, |d| vec![(kept(d) * on(d, &[1, 4]), 7.0, 40.0)]);
    assert!(successes(&[], sparse) >= 19);
    assert!(
        successes(&[], |log| sparse(log).with("tea", 9.0, |d| vec![(kept(d), 16.0, 9.0)])) >= 19
    );
}

#[test]
fn silence_at_the_end_is_a_stop_only_if_something_shows_that_logging_went_on() {
    let ending = |day| vec![(turn(day, 0.9, 0.0), 7.0, 40.0)];
    let with_a_housemate = |mut log: Log| {
        let other = Log::new(0).with_meals().entries.into_iter();
        log.entries.extend(other.map(|it| Activity { subject: Name::trusted("sam"), ..it }));
        log
    };
    check(&[Aspect::Stopped], ending);
    assert!(successes(&[], |log| log.with("habit", 15.0, ending)) >= 19);
    let alone = |log: Log| with_a_housemate(log.with("habit", 15.0, ending));
    assert!(successes(&[Aspect::Stopped], alone) >= 19);
    assert!(successes(&[], |log| alone(log.with("tea", 15.0, ending))) >= 19);
}

#[test]
fn the_rate_of_a_lone_habit_describes_its_logging() {
    let plan =
        |day| vec![(turn(day, 0.95, 0.3) * f64::from(!(40..90).contains(&day)), 23.0, 450.0)];
    assert!(successes(&[], |log| log.with("habit", 15.0, plan)) >= 19);
}

#[test]
fn nobody_stops_sleeping() {
    let worn = |day| f64::from((40..100).contains(&day) || (150..250).contains(&day));
    let log = Log::new(1).with("sleep", 15.0, |d| vec![(0.9 * worn(d), 23.0, 450.0)]);
    let habits = log.with_meals().mine().habits;
    assert!(habits.iter().all(|it| it.changes.is_empty() && it.schedule.days == "Daily"));
}

/// In how many of 8 logs a change is told at all, and in how many it then vanishes for a night.
fn told_and_vanished(aspect: Aspect, least: f64, plan: impl Fn(i64) -> Plan) -> [usize; 2] {
    let mut counts = [0; 2];
    for seed in 0..8 {
        let log =
            Log::new(seed).with("habit", 18.0, &plan).with("tea", 0.0, |_| vec![(1.0, 0.1, 5.0)]);
        let is_told = |night: i64| {
            let mined = mine(&log.entries, &zone(), start_of(FIRST + night, &zone()), 90.0);
            mined.habits[0].changes.iter().any(|it| {
                let size = match aspect {
                    Aspect::Time => it.after.value - it.before.value,
                    _ => (it.after.value / it.before.value).ln(),
                };
                it.aspect == aspect && it.confidence >= 0.9 && size.abs() * it.peak >= least
            })
        };
        let nights = Vec::from_iter((TURN + 10..TURN + 80).map(is_told).skip_while(|told| !told));
        counts[0] += usize::from(!nights.is_empty());
        counts[1] += usize::from(nights.contains(&false));
    }
    counts
}

#[test]
fn what_is_told_one_night_is_told_the_next() {
    // Each is barely large enough, or barely sure.
    let found = [
        told_and_vanished(Aspect::Time, 25.0, |d| vec![(0.9, turn(d, 7.0, 7.45), 40.0)]),
        told_and_vanished(Aspect::Duration, 1.2_f64.ln(), |d| {
            vec![(0.6, 7.0, turn(d, 40.0, 49.0))]
        }),
        told_and_vanished(Aspect::Frequency, 1.3_f64.ln(), |d| {
            vec![(turn(d, 0.85, 0.45), 7.0, 40.0)]
        }),
    ];
    assert!(found.iter().all(|&[told, vanished]| told >= 6 && vanished == 0), "{found:?}");
}

#[test]
fn a_holiday_is_no_change_while_it_lasts_either() {
    let away = |day| f64::from((TURN..TURN + 21).contains(&day));
    let plan = |day| vec![(0.9, 7.0 + 3.0 * away(day), 40.0)];
    assert_eq!(told_and_vanished(Aspect::Time, 25.0, plan), [0, 0]);
}

#[test]
fn a_habit_logged_by_date_has_no_time_of_day() {
    let mut log = Log::new(1);
    for name in ["habit", "read"] {
        log = log.with(name, 0.0, |d| vec![(on(d, &[0, 2, 4]), 0.0, 0.0)]);
    }
    log.entries.iter_mut().for_each(|done| done.end = None);
    let schedule = log.habit().schedule;
    assert_eq!((schedule.to_string(), schedule.stability), ("Mon, Wed, Fri".to_owned(), 1.0));
    assert_eq!(log.mine().pairings, []);
}

#[test]
fn a_move_of_bedtime_shows_between_two_short_runs_of_nights() {
    for (gap, noise) in [(0, 30.0), (0, 75.0), (40, 75.0), (200, 30.0), (200, 90.0)] {
        let second = 33 + gap..81 + gap;
        let plan = |d| {
            vec![(f64::from(d < 33), 23.0, 450.0), (f64::from(second.contains(&d)), 25.0, 450.0)]
        };
        let is_found = |&seed: &u64| {
            let changes = Log::new(seed).with("habit", noise, plan).habit().changes;
            changes.iter().any(|it| it.aspect == Aspect::Time && it.confidence >= 0.9)
        };
        let found = (0..20).filter(is_found).count();
        assert!(
            found >= 18,
            "{found} of 20 with a gap of {gap} days and a spread of {noise} minutes"
        );
    }
}

#[test]
fn changes_of_time_are_found() {
    check(&[Aspect::Time], |d| vec![(0.9, turn(d, 23.5, 24.3), 450.0)]);
    check(&[Aspect::Time], |d| vec![(0.9 * on(d, &[0, 2, 4]), turn(d, 7.0, 18.0), 40.0)]);
    check(&[Aspect::Time], |d| vec![(on(d, &[6]), turn(d, 10.0, 11.5), 60.0)]);
    check(&[Aspect::Time], |d| vec![(0.9, 8.0, 5.0), (0.9, turn(d, 20.0, 22.0), 5.0)]);
}

#[test]
fn changes_of_duration_and_frequency_are_found() {
    check(&[Aspect::Duration], |d| vec![(0.7, 7.0, turn(d, 40.0, 28.0))]);
    check(&[Aspect::Frequency], |d| {
        vec![(on(d, if d < TURN { &[0, 2, 4] } else { &[2] }), 7.0, 9.0)]
    });
    check(&[Aspect::Frequency], |d| vec![(0.95, 8.0, 5.0), (turn(d, 0.0, 0.9), 20.0, 5.0)]);
    check(&[Aspect::Frequency], |d| {
        vec![(f64::from(d % if d < TURN { 2 } else { 5 } == 0), 7.0, 9.0)]
    });
    check(&[Aspect::Started], |d| vec![(turn(d, 0.0, 0.95) * on(d, &[3]), 19.0, 90.0)]);
    check(&[Aspect::Stopped], |d| vec![(turn(d, 0.95, 0.0) * on(d, &[3]), 19.0, 90.0)]);
}

#[test]
fn a_change_says_which_days_moved_and_opens_a_phase() {
    let plan = |day| vec![(1.0, 8.0 + on(day, &[5, 6]) * turn(day, 0.0, 2.0), 30.0)];
    let habit = Log::new(1).with("habit", 3.0, plan).habit();
    let [change] = &habit.changes[..] else { panic!("{:?}", habit.changes) };
    assert_eq!(change.scope.as_deref(), Some("weekends"));
    assert_eq!([change.before.value, change.after.value].map(describe_clock), ["08:00", "10:00"]);
    let phases = habit.phases.iter().map(|phase| phase.schedule.as_ref().unwrap().to_string());
    let expected = ["Daily around 08:00, 30 min", "Daily around 08:00 (Sat, Sun 10:00), 30 min"];
    assert_eq!(phases.collect::<Vec<_>>(), expected);
    assert_eq!(habit.phases.iter().map(|phase| phase.occurrences).sum::<usize>(), DAYS as usize);
}

#[test]
fn a_slow_slide_is_one_gradual_change() {
    let plan = |day: i64| vec![(0.95, 23.0 + (day - 80).clamp(0, 150) as f64 / 100.0, 450.0)];
    let is_one_slide =
        |&seed: &u64| match &Log::new(seed).with("habit", 12.0, plan).habit().changes[..] {
            [only] => only.until.is_some() && only.after.value - only.before.value > 70.0,
            _ => false,
        };
    let found = (0..20).filter(is_one_slide).count();
    assert!(found >= 15, "{found} of 20");
}

#[test]
fn habits_that_follow_each_other_are_paired() {
    let log = Log::new(1).with("stretch", 5.0, |d| vec![(on(d, &[0, 3]), 6.5, 10.0)]);
    let pairings = log.with("coffee", 5.0, |_| vec![(1.0, 7.0, 10.0)]).with_meals().mine().pairings;
    let [only] = &pairings[..] else { panic!("{pairings:?}") };
    assert_eq!(
        (only.part, &*only.first, &*only.then, only.share),
        ("morning", "stretch", "coffee", 1.0)
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn any_log_is_mined_the_same_in_any_order(
        starts in prop::collection::vec(prop_oneof![9 => 0..200_000i64, 1 => -6_000_000_000..4_000_000_000i64], 0..90),
    ) {
        let model = Log::new(0).with_meals().entries.remove(0);
        let entry = |&minute: &i64| {
            let start = Time::from_micros(minute * Time::MINUTE);
            Activity { start, end: Some(start.plus(minute % 50 * Time::MINUTE)), ..model.clone() }
        };
        let log: Vec<_> = starts.iter().map(entry).collect();
        let mined = mine(&log, &zone(), Time::FOREVER, 90.0);
        prop_assert_eq!(&mined, &mine(log.iter().rev().chain(&log), &zone(), Time::FOREVER, 90.0));
        prop_assert!(mined.habits.iter().all(|it| (0.0..=1.0).contains(&it.schedule.stability)));
    }
}

#[test]
fn giving_up_an_app_stops_none_of_its_habits() {
    let until_the_turn = |hour| move |day| vec![(if day < TURN { 0.9 } else { 0.0 }, hour, 30.0)];
    let log = Log::new(1).with("reading", 10.0, until_the_turn(21.0));
    let mut log = log.with("walk", 10.0, until_the_turn(7.0)).with_meals().entries;
    let stops = |log: &[Activity]| {
        let habits = mine(log, &zone(), start_of(FIRST + DAYS, &zone()), 90.0).habits;
        habits.iter().flat_map(|it| &it.changes).filter(|it| it.aspect == Aspect::Stopped).count()
    };
    assert_eq!(stops(&log), 2);
    for done in &mut log {
        done.source =
            Some(Name::trusted(if done.activity == "lunch" { "kitchen" } else { "diary" }));
    }
    assert_eq!(stops(&log), 0);
}
