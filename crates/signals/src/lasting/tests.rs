use proptest::prelude::*;

use super::*;
use crate::Random;

/// What the stock rules ask for.
const LEAST_SIZE: f64 = 0.7;

/// Step counts with quieter weekends, carry-over from day to day and days without the device.
fn steps(seed: u64, days: i64, factor: impl Fn(i64) -> f64) -> Vec<Reading> {
    let (mut random, mut form) = (Random::new(seed), 0.0);
    let reading = |day| {
        form = 0.35 * form + random.normal(0.0, 0.22);
        let usual = if crate::routine::days::is_weekend(day) { 7000.0 } else { 9000.0 };
        let worn = f64::from(!random.chance(0.06));
        Reading { day, value: (worn * usual * factor(day) * f64::exp(form)).round() }
    };
    (0..days).map(reading).collect()
}

fn count(runs: u64, holds: impl Fn(u64) -> bool) -> usize {
    let count = (0..runs).filter(|&seed| holds(seed)).count();
    println!("{count} of {runs}");
    count
}

fn from(day: i64, factor: f64) -> impl Fn(i64) -> f64 {
    move |it| if it >= day { factor } else { 1.0 }
}

#[test]
fn a_lasting_change_is_found_with_the_values_on_its_sides() {
    for factor in [0.65, 1.5] {
        let is_right = |seed| match &changes(&steps(seed, 200, from(90, factor)))[..] {
            [only] => {
                let ratio = only.after.value / only.before.value;
                (only.after.days.start - 90).abs() <= 10
                    && !only.is_trend
                    && (ratio / factor - 1.0).abs() < 0.2
            }
            _ => false,
        };
        assert!(count(100, is_right) >= 90);
    }
}

#[test]
fn a_fall_no_larger_than_the_noise_is_mostly_found() {
    for (noise, fewest) in [(0.25, 85), (0.35, 50)] {
        let is_found = |seed| {
            let mut random = Random::new(seed);
            let usual = |day| if day < 80 { 16_600.0 } else { 12_800.0 };
            let reading =
                |day| Reading { day, value: usual(day) * random.normal(0.0, noise).exp() };
            let found = changes(&Vec::from_iter((0..150).map(reading)));
            found.iter().any(|it| it.after.value < it.before.value && it.size >= LEAST_SIZE)
        };
        assert!(count(100, is_found) >= fewest);
    }
}

#[test]
fn a_steady_year_a_dip_and_a_holiday_are_no_change() {
    for (dip, days) in [(0..0, 365), (50..54, 120), (27..31, 31), (60..72, 150), (110..120, 120)] {
        let factor = |day| if dip.contains(&day) { 0.4 } else { 1.0 };
        assert!(count(100, |seed| !changes(&steps(seed, days, factor)).is_empty()) <= 5, "{dip:?}");
    }
}

#[test]
fn what_is_told_one_night_is_told_the_next() {
    let vanishes = |seed| {
        let all = steps(seed, 150, from(60, 0.7));
        let is_told = |night: usize| {
            let mut so_far = all[..night].to_vec();
            so_far[night - 1].value /= 5.0;
            changes(&so_far).iter().any(|it| it.size >= LEAST_SIZE)
        };
        (70..=150).map(is_told).skip_while(|told| !told).any(|told| !told)
    };
    assert_eq!(count(20, vanishes), 0);
}

#[test]
fn a_steady_slope_is_no_change_and_its_start_is_one() {
    let weights = |seed, start: i64| {
        let mut random = Random::new(seed);
        let reading = |day: i64| Reading {
            day,
            value: random.normal(80.0 - (day - start).max(0) as f64 * 0.04, 0.35),
        };
        changes(&Vec::from_iter((0..240).map(reading)))
    };
    assert!(count(50, |seed| weights(seed, 0).is_empty()) >= 47);
    let is_right = |seed| match &weights(seed, 100)[..] {
        [only] => {
            only.is_trend && only.before.value == 0.0 && (only.after.value + 0.04).abs() < 0.01
        }
        _ => false,
    };
    assert!(count(50, is_right) >= 42);
}

#[test]
fn ratings_and_weekly_readings_change_too() {
    let rated = |seed, fall: f64| {
        let mut random = Random::new(seed);
        let mean = |day| if day >= 100 { 3.8 - fall } else { 3.8 };
        let reading =
            |day| Reading { day, value: random.normal(mean(day), 0.7).round().clamp(1.0, 5.0) };
        changes(&Vec::from_iter((0..200).map(reading))).len()
    };
    assert!(count(50, |seed| rated(seed, 1.2) == 1) >= 45);
    assert!(count(50, |seed| rated(seed, 0.0) == 0) >= 48);
    let weekly = Vec::from_iter(
        (0..30).map(|week| Reading { day: 7 * week, value: if week < 15 { 70.0 } else { 74.0 } }),
    );
    let [only] = &changes(&weekly)[..] else { panic!("expected one change") };
    assert_eq!((only.after.days.start, only.before.value, only.after.value), (105, 70.0, 74.0));
}

proptest! {
    #[test]
    fn any_floats_give_changes_in_order(values in prop::collection::vec(prop::num::f64::ANY, 0..90)) {
        let found = changes(&Vec::from_iter(values.into_iter().zip(0..).map(|(value, day)| Reading { day, value })));
        prop_assert!(found.is_sorted_by_key(|it| it.after.days.start));
    }
}
