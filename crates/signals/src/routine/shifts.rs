//! Changes of level in one value a day, where weekdays may differ from each other.
//!
//! A segment is explained by the cheapest of a few groupings of the weekdays, so late weekends are
//! no change, while a change to weekends alone is one. Noise is measured between neighbouring
//! values of the same weekday, which a change barely disturbs.

use std::ops::Range;

use super::days::{Day, weekday};
use super::nights::recall;
use crate::partition::{Cut, Search, segments};
use crate::stats::{autocorrelation, mean, quantile, redundancy, running_median};

const SHORTEST_DAYS: usize = 14;
const FEWEST_SAMPLES: usize = 5;
/// A departure that is over in less time, such as a holiday or an illness, is left out.
pub const LONGEST_EXCURSION: i64 = 28;
const MOST_PLACES: usize = 400;
const MOST_ROUNDS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub day: Day,
    pub value: f64,
}

/// The samples that were kept, and where they change.
pub struct Shifts {
    pub samples: Vec<Sample>,
    pub cuts: Vec<Cut>,
}

impl Shifts {
    /// For measurements, taken as normal with a deviation of at least `least_noise`.
    pub fn in_level(samples: Vec<Sample>, least_noise: f64) -> Self {
        Self::recalled(samples, |samples| Self::search_level(samples, least_noise))
    }

    /// For daily counts, taken as binomial out of the most that a usual day has.
    pub fn in_rate(samples: Vec<Sample>) -> Self {
        Self::recalled(samples, Self::search_rate)
    }

    fn recalled(samples: Vec<Sample>, search: impl Fn(Vec<Sample>) -> Self) -> Self {
        let mut found = search(samples.clone());
        recall(&mut found, &samples, search);
        found
    }

    fn search_level(samples: Vec<Sample>, least_noise: f64) -> Self {
        let steps = weekly_steps(&samples);
        // Clipping at the 90th percentile takes 9% off a normal deviation.
        let limit = quantile(steps.iter().map(|(a, b)| (b - a).abs()), 0.9);
        let steps: Vec<f64> = steps.iter().map(|(a, b)| (b - a).clamp(-limit, limit)).collect();
        let noise = ((mean(steps.iter().map(|it| it * it)) / 2.0).sqrt() / 0.91).max(least_noise);
        let samples = without_strays(samples, 3.0 * noise);
        let search = |variance: f64| {
            Self::search(samples.clone(), |count, sum| -sum * sum / count / variance)
        };
        // A change makes the days look alike, which would hide it. So their likeness is measured on
        // what a first, bold search leaves.
        let bold = search(noise * noise);
        if bold.cuts.is_empty() {
            return bold;
        }
        let left = Vec::from_iter(bold.segments().into_iter().flat_map(without_weekdays));
        let seen = autocorrelation(&left) + (bold.cuts.len() + 1) as f64 / left.len() as f64;
        search(noise * noise * redundancy(seen.clamp(0.0, 0.7)))
    }

    fn search_rate(samples: Vec<Sample>) -> Self {
        let most = quantile(samples.iter().map(|it| it.value).filter(|&it| it > 0.0), 0.95).round();
        let share = |it: &Sample| Sample { value: (it.value / most.max(1.0)).min(1.0), ..*it };
        let shares: Vec<_> = samples.iter().map(share).collect();

        // How many independent trials a day is worth: at most its count, fewer if days are erratic.
        let pairs = weekly_steps(&shares);
        let steps: Vec<f64> = pairs.iter().map(|(a, b)| b - a).collect();
        let seen: f64 = steps.iter().map(|step| step * step).sum();
        let one_trial: f64 = pairs.iter().map(|(a, b)| a * (1.0 - b) + b * (1.0 - a)).sum();
        let trials = if seen > 0.0 { one_trial / seen } else { most }.clamp(1.0, most.max(1.0));
        // Streaks are worth less, and a steady beat, such as every other day, more.
        let chance = 2.0 / (steps.len().max(1) as f64).sqrt();
        let correlation = autocorrelation(&steps);
        let correlation = correlation.max((correlation + chance).min(0.0)).clamp(-0.3, 0.7);
        let weight = trials / redundancy(correlation);

        let term = |part: f64, all: f64| if part > 1e-9 { part * (part / all).ln() } else { 0.0 };
        let deviance = |count, sum| -2.0 * weight * (term(sum, count) + term(count - sum, count));
        let Self { samples: kept, cuts } = Self::search(shares, deviance);
        let is_kept = |it: &Sample| kept.binary_search_by_key(&it.day, |kept| kept.day).is_ok();
        Self { samples: samples.into_iter().filter(is_kept).collect(), cuts }
    }

    fn search(samples: Vec<Sample>, deviance: impl Fn(f64, f64) -> f64) -> Self {
        let mut found = Self { cuts: cuts(&samples, &deviance), samples };
        for _ in 0..MOST_ROUNDS {
            let excursions = found.excursions();
            if excursions.is_empty() {
                break;
            }
            for excursion in excursions.into_iter().rev() {
                found.samples.drain(excursion);
            }
            found.cuts = cuts(&found.samples, &deviance);
        }
        found
    }

    pub fn segments(&self) -> Vec<&[Sample]> {
        let parts = segments(&self.cuts, self.samples.len());
        parts.into_iter().map(|part| &self.samples[part]).collect()
    }

    /// The segment that is in force on `day`.
    pub fn segment_at(&self, day: Day) -> &[Sample] {
        self.segments()[self.cuts.partition_point(|cut| self.samples[cut.index].day <= day)]
    }

    /// Short segments that lie above both their neighbours, or below both.
    fn excursions(&self) -> Vec<Range<usize>> {
        let parts = segments(&self.cuts, self.samples.len());
        let level = |part: &Range<usize>| level(&self.samples[part.clone()]);
        let mut found: Vec<Range<usize>> = Vec::new();
        for three in parts.windows(3) {
            let (part, middle) = (&three[1], level(&three[1]));
            let days = self.samples[part.end - 1].day - self.samples[part.start].day + 1;
            let returns = (middle - level(&three[0])) * (middle - level(&three[2])) > 0.0;
            if days < LONGEST_EXCURSION && returns && found.last() != Some(&three[0]) {
                found.push(part.clone());
            }
        }
        found
    }
}

pub fn level(samples: &[Sample]) -> f64 {
    mean(samples.iter().map(|sample| sample.value))
}

/// Each value's distance from the mean of its weekday.
fn without_weekdays(samples: &[Sample]) -> Vec<f64> {
    let of = |day| mean(samples.iter().filter(|it| weekday(it.day) == day).map(|it| it.value));
    let means: [f64; 7] = std::array::from_fn(of);
    samples.iter().map(|it| it.value - means[weekday(it.day)]).collect()
}

/// Each value after the last one of the same weekday.
fn weekly_steps(samples: &[Sample]) -> Vec<(f64, f64)> {
    let mut last = [None; 7];
    let step = |it: &Sample| Some((last[weekday(it.day)].replace(it.value)?, it.value));
    samples.iter().filter_map(step).collect()
}

/// A stray is far from the days around it and from the weeks around it.
fn without_strays(samples: Vec<Sample>, limit: f64) -> Vec<Sample> {
    let mut is_usual = vec![false; samples.len()];
    let mut compare = |indices: Vec<usize>| {
        let values: Vec<f64> = indices.iter().map(|&index| samples[index].value).collect();
        for (index, usual) in indices.into_iter().zip(running_median(&values)) {
            is_usual[index] |= (samples[index].value - usual).abs() <= limit;
        }
    };
    compare((0..samples.len()).collect());
    for day in 0..7 {
        let same: Vec<_> =
            (0..samples.len()).filter(|&at| weekday(samples[at].day) == day).collect();
        if same.len() >= 3 {
            compare(same);
        }
    }
    samples.into_iter().zip(is_usual).filter(|pair| pair.1).map(|pair| pair.0).collect()
}

/// Ways to group the weekdays, as a group number for each: all alike, weekends apart, the higher
/// days apart from the lower, and each by itself.
fn groupings(samples: &[Sample]) -> [[usize; 7]; 4] {
    let of = |day| samples.iter().filter(move |it| weekday(it.day) == day).map(|it| it.value);
    let overall = level(samples);
    let higher = std::array::from_fn(|day| usize::from(mean(of(day)) > overall));
    [[0; 7], [0, 0, 0, 0, 0, 1, 1], higher, [0, 1, 2, 3, 4, 5, 6]]
}

fn cuts(samples: &[Sample], deviance: &impl Fn(f64, f64) -> f64) -> Vec<Cut> {
    let (Some(first), Some(last)) = (samples.first(), samples.last()) else { return Vec::new() };
    let length = samples.len();
    let mut totals = vec![[(0, 0.0); 7]; length + 1];
    for (index, sample) in samples.iter().enumerate() {
        totals[index + 1] = totals[index];
        let (count, sum) = &mut totals[index + 1][weekday(sample.day)];
        *count += 1;
        *sum += sample.value;
    }
    let prices: Vec<f64> = (0..=length).map(|count| (1.0 + count as f64).ln() + 1.0).collect();
    let groupings = groupings(samples);
    let cost = |from: usize, to: usize| {
        let cost_of = |grouping: &[usize; 7]| {
            let mut groups = [(0, 0.0); 7];
            for (day, &group) in grouping.iter().enumerate() {
                groups[group].0 += totals[to][day].0 - totals[from][day].0;
                groups[group].1 += totals[to][day].1 - totals[from][day].1;
            }
            let filled = groups.into_iter().filter(|&(count, _)| count > 0);
            filled.map(|(count, sum)| deviance(count as f64, sum) + prices[count]).sum::<f64>()
        };
        groupings.iter().map(cost_of).fold(f64::INFINITY, f64::min)
    };
    let span = (last.day - first.day + 1) as usize;
    let shortest = (SHORTEST_DAYS * length / span).max(FEWEST_SAMPLES);
    let step = (shortest / 3).max(length / MOST_PLACES);
    let penalty = 2.0 * (length as f64).ln();
    // A change is likelier across a long gap than on any one day, so a cut there pays only half.
    let follows_gap =
        |at: usize| at > 0 && samples[at].day - samples[at - 1].day > LONGEST_EXCURSION;
    let rebates =
        Vec::from_iter((0..length).map(|at| if follows_gap(at) { penalty / 2.0 } else { 0.0 }));
    let cost = |from: usize, to: usize| cost(from, to) - rebates[from];
    Search { length, shortest, step, penalty, cost }.cuts()
}
