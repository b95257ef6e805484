//! A stretch of days without its weekly rhythm and its odd days, and the best place to cut it.

use std::ops::Range;

use super::{FEWEST_SAMPLES, Reading, SHORTEST_AFTER, SHORTEST_BEFORE};
use crate::routine::days::{Day, is_weekend, weekday};
use crate::series::fit::{Fits, Line};
use crate::stats::{autocorrelation, mean, median, quantile, redundancy, rounded, running_median};

/// The running median reaches so many days to either side, so a fortnight's dip does not move it,
/// and at least so many readings.
const HALF_WIDTH: Day = 15;
const FEWEST_NEIGHBOURS: usize = 3;
/// In deviations from that: a day further out is clipped, and one further still is left out.
const CLIPPED: f64 = 2.25;
const STRAY: f64 = 3.25;
/// Days that lie this far out together are a dip, and are left out too.
const DIP: f64 = 2.4;
/// What a slope must gain, in units of the long-run variance.
const SLOPE_PRICE: f64 = 18.0;
/// A few weeks can hide how like each day is to the next, so this, over the number of days, is
/// added to the correlation that they show.
const HIDDEN_CORRELATION: f64 = 12.0;
/// The share of a change that each third of the days after it must show.
const LEAST_SHARE: f64 = 0.6;

/// The median of the values around one, and the end of those values.
pub struct Usual {
    value: f64,
    end: usize,
}

/// The first of the readings that are so many half widths before the one at `at`.
fn reach_back(readings: &[Reading], at: usize, halves: usize) -> usize {
    let by_days =
        readings.partition_point(|it| it.day < readings[at].day - halves as Day * HALF_WIDTH);
    by_days.min(at.saturating_sub(halves * FEWEST_NEIGHBOURS))
}

pub fn running_medians(readings: &[Reading], values: &[f64]) -> Vec<Usual> {
    let usual = |at: usize| {
        let by_days = readings.partition_point(|it| it.day <= readings[at].day + HALF_WIDTH);
        let end = by_days.max(at + FEWEST_NEIGHBOURS + 1);
        let around = &values[reach_back(readings, at, 1)..end.min(values.len())];
        // One more, since only the next reading shows that none is still to come within reach.
        Usual { value: median(around.iter().copied()), end: end + 1 }
    };
    (0..values.len()).map(usual).collect()
}

pub struct Window {
    /// For each value that is kept: its place among all readings, its day counted from the first,
    /// and the value in units of the noise.
    places: Vec<usize>,
    rows: Vec<usize>,
    values: Vec<f64>,
    fits: Fits,
}

pub struct Split {
    /// The place of the first reading of the new way.
    pub at: usize,
    pub gain: f64,
    /// Its gain over one straight line through all the days, whatever that slope is worth.
    pub lead: f64,
    pub size: f64,
    pub is_trend: bool,
    pub is_sloped: [bool; 2],
    cut: usize,
    slope_price: f64,
    lines: [Line; 2],
}

impl Window {
    /// Nothing after `range` has a say in it.
    pub fn new(readings: &[Reading], scaled: &[f64], usual: &[Usual], range: Range<usize>) -> Self {
        let Range { start, end } = range;
        let at_the_end =
            median(scaled[reach_back(readings, end - 1, 2).max(start)..end].iter().copied());
        let usual = |at: usize| if usual[at].end <= end { usual[at].value } else { at_the_end };

        // Eight weeks tell every weekday apart, and fewer only the weekends.
        let group = |at: usize| match end - start >= 56 {
            true => weekday(readings[at].day),
            false => usize::from(is_weekend(readings[at].day)),
        };
        let effects: [f64; 7] = std::array::from_fn(|wanted| {
            let own = Vec::from_iter(
                (start..end).filter(|&at| group(at) == wanted).map(|at| scaled[at] - usual(at)),
            );
            if own.len() < 4 { 0.0 } else { median(own) }
        });
        let rest =
            Vec::from_iter((start..end).map(|at| scaled[at] - usual(at) - effects[group(at)]));
        let spread = |share, normal: f64| quantile(rest.iter().map(|it| it.abs()), share) / normal;
        // Ratings are mostly equal, so their median distance is none.
        let noise = match (spread(0.6, 0.8), spread(0.9, 1.6)) {
            (middle, tail) if middle > 1e-9 * tail => middle,
            (_, tail) => tail,
        };
        let level = mean((start..end).map(|at| usual(at).abs()));
        let noise = noise.max(1e-4 * level).max(1e-100);

        let (mut places, mut rows, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let lately = running_median(&rest);
        let is_kept = |&(at, rest): &(usize, f64)| {
            rest.abs() <= STRAY * noise && lately[at - start].abs() <= DIP * noise
        };
        for (at, rest) in (start..end).zip(rest).filter(is_kept) {
            places.push(at);
            rows.push((readings[at].day - readings[start].day) as usize);
            values.push(
                (usual(at) - usual(start) + rest.clamp(-CLIPPED * noise, CLIPPED * noise)) / noise,
            );
        }
        Self { fits: Fits::new(&rows, &values), places, rows, values }
    }

    /// Among the places in `near`. `None` if none leaves enough days on both sides.
    pub fn best_split(&self, near: Range<usize>) -> Option<Split> {
        let (rows, length) = (&self.rows, self.values.len());
        let has_room = |&cut: &usize| {
            near.contains(&self.places[cut])
                && rows[cut - 1] - rows[0] + 1 >= SHORTEST_BEFORE as usize
                && rows[length - 1] - rows[cut] + 1 >= SHORTEST_BEFORE as usize / 2
        };
        let cuts = Vec::from_iter(
            (FEWEST_SAMPLES..(length + 1).saturating_sub(FEWEST_SAMPLES / 2)).filter(has_room),
        );
        let lines =
            |cut: usize, price| [self.fits.best(0, cut, price), self.fits.best(cut, length, price)];
        let best = |price: f64| {
            let cost = |cut| lines(cut, price).iter().map(|it| it.cost).sum::<f64>();
            cuts.iter().map(|&cut| (cost(cut), cut)).min_by(|a, b| a.0.total_cmp(&b.0))
        };
        // The noise is what the best cut leaves, and says in turn what a slope must be worth.
        let (_, cut) = best(SLOPE_PRICE)?;
        let first = lines(cut, SLOPE_PRICE);
        let left = Vec::from_iter(
            (0..length).map(|at| self.values[at] - first[usize::from(at >= cut)].at(rows[at])),
        );
        let variance = (left.iter().map(|it| it * it).sum::<f64>() / (length - 5) as f64).max(0.5);
        let seen = autocorrelation(&left).max(0.0);
        let correlation = seen + HIDDEN_CORRELATION * (1.0 + 3.0 * seen) / length as f64;
        let long_run = variance * redundancy(correlation.min(0.95));

        let price = SLOPE_PRICE * long_run;
        let (cost, cut) = best(price)?;
        let lines = lines(cut, price);
        let gap = |row: usize| lines[1].at(row) - lines[0].at(row);
        let jump = (lines[1].at(rows[cut]) - lines[0].at(rows[cut - 1])).abs();
        let reach = (rows[length - 1] - rows[cut]).min(rows[cut] - rows[0]) / 2;
        let parting = (gap(rows[cut] + reach) - gap(rows[cut])).abs();
        Some(Split {
            at: self.places[cut],
            gain: (self.fits.best(0, length, price).cost - cost) / long_run,
            lead: (self.fits.best(0, length, 0.0).cost - cost) / long_run,
            size: rounded((jump.max(parting) / variance.sqrt()).min(100.0), 2),
            is_trend: parting > jump,
            is_sloped: lines.each_ref().map(|it| it.slope != 0.0),
            cut,
            slope_price: price,
            lines,
        })
    }

    /// Whether the new way has gone on for long enough, and each third of it stands apart from the old.
    pub fn lasts(&self, split: &Split) -> bool {
        let ([before, after], cut, length) = (&split.lines, split.cut, self.values.len());
        let days = self.rows[length - 1] - self.rows[cut] + 1;
        let shift = mean(self.rows[cut..].iter().map(|&row| after.at(row) - before.at(row)));
        // The end of a dip is no change either, so the old way is also taken without its last days.
        let earlier =
            self.fits.best(0, cut - (cut / 2).min(SHORTEST_BEFORE as usize), split.slope_price);
        let stands_apart = |third: usize| {
            let part = cut + third * (length - cut) / 3..cut + (third + 1) * (length - cut) / 3;
            let from =
                |old: &Line| median(part.clone().map(|at| self.values[at] - old.at(self.rows[at])));
            split.is_trend && third == 0
                || [before, &earlier].iter().all(|old| from(old) / shift >= LEAST_SHARE)
        };
        days >= SHORTEST_AFTER as usize
            && length - cut >= FEWEST_SAMPLES
            && (0..3).all(stands_apart)
    }
}
