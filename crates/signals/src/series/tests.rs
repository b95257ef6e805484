use std::f64::consts::TAU;

use proptest::prelude::*;

use super::*;
use crate::Random;

fn change_points(values: &[f64]) -> Vec<ChangePoint> {
    super::change_points(values, &Method::default())
}

fn indices(values: &[f64]) -> Vec<usize> {
    change_points(values).iter().map(|point| point.index).collect()
}

/// In how many of 20 noisy copies of `shape` exactly the `expected` changes are found, within 5.
fn successes(length: usize, expected: &[usize], shape: impl Fn(f64) -> f64) -> usize {
    let succeeds = |&seed: &u64| {
        let mut random = Random::new(seed);
        let values: Vec<_> = (0..length).map(|row| random.normal(shape(row as f64), 1.0)).collect();
        let found = indices(&values);
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 5)
    };
    (0..20).filter(succeeds).count()
}

fn step(row: f64, at: f64, height: f64) -> f64 {
    if row >= at { height } else { 0.0 }
}

#[test]
fn noise_trends_and_seasons_are_not_changes() {
    assert!(successes(150, &[], |_| 0.0) >= 19);
    assert!(successes(150, &[], |row| row / 15.0) >= 19);
    assert!(successes(150, &[], |row| step(row % 7.0, 5.0, 8.0)) >= 19);
    assert!(successes(150, &[], |row| 9.0 * (row * TAU / 30.0).sin()) >= 19);
    assert!(successes(150, &[], |row| if row == 40.0 || row == 149.0 { 60.0 } else { 0.0 }) >= 19);
}

#[test]
fn steps_and_bends_are_found() {
    assert!(successes(150, &[60], |row| step(row, 60.0, 2.0)) >= 18);
    assert!(successes(24, &[12], |row| step(row, 12.0, 5.0)) >= 18);
    assert!(successes(150, &[90], |row| step(row, 90.0, (row - 90.0) / 2.0)) >= 18);
    assert!(successes(160, &[40, 80, 120], |row| (row / 40.0).floor() * 5.0) >= 18);
    assert!(successes(150, &[70], |row| step(row % 7.0, 5.0, 9.0) + step(row, 70.0, 3.0)) >= 18);
}

#[test]
fn a_change_says_from_what_to_what() {
    let values: Vec<_> = (0..40).map(|row| 70.0 + step(row.into(), 25.0, 4.0)).collect();
    let [point] = &change_points(&values)[..] else { panic!("expected one change") };
    assert_eq!((point.index, point.before.count, point.after.count), (25, 25, 15));
    assert_eq!(point.summary(), ("level", 70.0, 74.0));
    assert!(point.confidence > 0.99);

    let bend: Vec<_> = (0..60).map(|row| f64::from(row - 30).max(0.0)).collect();
    assert_eq!(change_points(&bend)[0].summary().0, "trend");
}

#[test]
fn missing_values_keep_their_rows() {
    let value =
        |row: u32| if row.is_multiple_of(3) { f64::NAN } else { step(row.into(), 31.0, 1.0) };
    assert_eq!(indices(&(0..60).map(value).collect::<Vec<_>>()), [31]);
}

#[test]
fn degenerate_series_have_no_changes() {
    let line: Vec<f64> = (0..200).map(|row| 0.1 * f64::from(row)).collect();
    for values in [&[][..], &[1.0], &[1.0, 9.0], &[0.1; 50], &[0.0; 50], &[f64::NAN; 50], &line] {
        assert_eq!(indices(values), [0; 0], "{values:?}");
    }
}

#[test]
fn scale_does_not_matter() {
    for (low, high) in [(-1e308, 1e308), (1e-300, 2e-300), (1e9, 1e9 + 1.0)] {
        assert_eq!(indices(&[[low; 20], [high; 20]].concat()), [20]);
    }
}

#[test]
fn a_long_series_is_cut_at_the_exact_row() {
    let mut random = Random::new(1);
    let shape = |row| step(row, 31_337.0, 6.0) - step(row, 77_771.0, 9.0);
    let values: Vec<_> = (0..100_000).map(|row| random.normal(shape(row.into()), 1.0)).collect();
    assert_eq!(indices(&values), [31_337, 77_771]);
}

proptest! {
    #[test]
    fn any_floats_give_ordered_rows(values in prop::collection::vec(prop::num::f64::ANY, 0..40)) {
        let found = indices(&values);
        prop_assert!(found.is_sorted() && found.iter().all(|&row| values[row].is_finite()));
    }
}
