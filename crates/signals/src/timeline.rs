//! Observations sorted into series, and how each value compares with those before it.

use std::collections::BTreeMap;

use lifeworld_core::{Name, Observation, Time, Zone};

use crate::Quantity;
use crate::routine::days::{local, start_of};
use crate::stats::{mean, median, rounded};

/// Observation types that say how a value came about, where any other says what it measures.
const GENERIC_TYPES: [&str; 4] = ["price", "metric", "state", "mention"];
/// How many values make the baseline of a trend.
const BASELINE: usize = 3;

/// The numeric observations of one measure of one entity in one unit, oldest first.
#[derive(Debug)]
pub struct Series<'a> {
    pub entity: &'a Name,
    /// Such as `weight`, when the observations' type names one; else empty.
    pub measure: &'a str,
    pub unit: String,
    pub points: Vec<(&'a Observation, f64)>,
}

/// Oldest first, with ties in an order that does not depend on arrival.
pub fn in_order<'a>(all: impl IntoIterator<Item = &'a Observation>) -> Vec<&'a Observation> {
    let mut sorted: Vec<_> = all.into_iter().collect();
    sorted.sort_by_key(|&seen| {
        (&seen.entity, seen.timestamp, &seen.value, &seen.observation_type, &seen.source)
    });
    sorted
}

/// Observations that are not numbers belong to no series.
pub fn series<'a>(all: impl IntoIterator<Item = &'a Observation>) -> Vec<Series<'a>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for seen in in_order(all) {
        let Some(Quantity { value, unit }) = Quantity::parse(&seen.value) else { continue };
        let measure = seen.observation_type.as_deref().filter(|ty| !GENERIC_TYPES.contains(ty));
        groups.entry((&seen.entity, measure.unwrap_or(""), unit)).or_default().push((seen, value));
    }
    let series = |((entity, measure, unit), points)| Series { entity, measure, unit, points };
    groups.into_iter().map(series).collect()
}

impl Series<'_> {
    /// The start and the median value of each local day, which is NaN for a day without any. A
    /// silence of over a year counts as one of a year.
    pub fn daily(&self, zone: &Zone) -> (Vec<Time>, Vec<f64>) {
        let day_of = |point: &(&Observation, f64)| local(point.0.timestamp, zone).0;
        let mut by_day: BTreeMap<i64, Vec<f64>> = BTreeMap::new();
        self.points.iter().for_each(|point| by_day.entry(day_of(point)).or_default().push(point.1));
        let (mut daily, mut next) = (Vec::new(), None);
        for (day, values) in by_day {
            let silent = next.map_or(0, |next: i64| (day - next).min(364 + (day - next) % 7));
            daily.extend((0..silent).map(|_| (Time::BEGINNING, f64::NAN)));
            daily.push((start_of(day, zone), median(values)));
            next = Some(day + 1);
        }
        daily.into_iter().unzip()
    }

    /// The percentage by which a value differs from the one before it.
    pub fn change(&self, index: usize) -> Option<f64> {
        percent(self.points[index].1, self.points[index.checked_sub(1)?].1)
    }

    /// The percentage by which a value differs from the mean of the three before it.
    pub fn lead(&self, index: usize) -> Option<f64> {
        let earlier = &self.points[index.checked_sub(BASELINE)?..index];
        percent(self.points[index].1, mean(earlier.iter().map(|point| point.1)))
    }
}

/// Of the absolute baseline, so a rise is positive below zero too. No move from zero has one.
fn percent(value: f64, baseline: f64) -> Option<f64> {
    let percent = if value == baseline { 0.0 } else { (value - baseline) / baseline.abs() * 100.0 };
    percent.is_finite().then(|| rounded(percent, 9))
}

#[cfg(test)]
mod tests {

    use super::*;

    fn observed(values: &[&str]) -> Vec<Observation> {
        let observation = |(value, second): (&&str, i64)| Observation {
            entity: Name::trusted("gold"),
            value: value.to_string(),
            timestamp: Time::from_micros(second * Time::SECOND),
            observation_type: None,
            source: None,
            sensitive: false,
            life_area: None,
        };
        values.iter().zip(0..).map(observation).collect()
    }

    fn last_moves(values: &[&str]) -> (Option<f64>, Option<f64>) {
        let observations = observed(values);
        let [only] = &series(observations.iter().rev())[..] else { panic!("expected one series") };
        (only.change(values.len() - 1), only.lead(values.len() - 1))
    }

    #[test]
    fn a_move_is_a_share_of_the_absolute_baseline() {
        assert_eq!(last_moves(&["0.7", "0.7", "0.7", "0.707"]), (Some(1.0), Some(1.0)));
        assert_eq!(last_moves(&["9", "-30", "-10", "-20", "-15"]), (Some(25.0), Some(25.0)));
        assert_eq!(last_moves(&["4", "5", "4"]), (Some(-20.0), None));
        assert_eq!(last_moves(&["0", "0", "0", "3"]), (None, None));
        assert_eq!(last_moves(&["0", "0", "0", "0"]), (Some(0.0), Some(0.0)));
    }

    #[test]
    fn units_and_measures_are_never_mixed() {
        let mut observations = observed(&["$5", "€4", "5 USD", "sold 3", "7", "8"]);
        observations[0].observation_type = Some(Name::trusted("price"));
        observations[5].observation_type = Some(Name::trusted("purity"));
        let all = series(&observations);
        let found: Vec<_> = all.iter().map(|s| (s.measure, &*s.unit, s.points.len())).collect();
        assert_eq!(found, [("", "", 1), ("", "$", 2), ("", "€", 1), ("purity", "", 1)]);
    }
}
