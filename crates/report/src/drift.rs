//! Each change, plotted over the entries from before and after it.

use std::cmp::Reverse;

use lifeworld::Drift;
use lifeworld_core::{Activity, Order as _, Time, Zone};
use lifeworld_signals::Quantity;
use lifeworld_signals::routine::days::{
    DAY_MINUTES, describe_clock, describe_minutes, is_weekend, local, part_of_day,
};
use lifeworld_signals::stats::{mean, quantile};
use lifeworld_signals::timeline::Series;
use maud::{Markup, html};

use crate::axis::{TimeAxis, ValueAxis};
use crate::contents::Contents;
use crate::plot::{Plot, Point};
use crate::week::minutes;
use crate::words::{date, left_out, name, percent, spaced, whose};

const MOST_DRIFTS: usize = 24;
const MOST_BARS: i64 = 60;
const WEEK: i64 = 7 * Time::DAY;
const MINUTE_STEPS: [f64; 8] = [5.0, 10.0, 15.0, 30.0, 60.0, 120.0, 180.0, 360.0];

/// What is plotted of a drift.
enum Measure<'a> {
    Clock,
    Minutes,
    /// Times a week, in bars that are this long.
    Rate(i64),
    /// With its unit.
    Level(&'a str),
}

pub fn draw(contents: &Contents, series: &[Series]) -> Markup {
    let mut drifts = Vec::from_iter(&contents.drifts);
    drifts.order_by_key(|drift| Reverse((drift.serious, drift.at)));
    drifts.truncate(MOST_DRIFTS);
    drifts.order_by_key(|drift| Reverse(drift.at));
    html! {
        div.cards { @for drift in drifts { (card(drift, contents, series)) } }
        (left_out(contents.drifts.len(), MOST_DRIFTS, "drift"))
    }
}

fn card(drift: &Drift, contents: &Contents, series: &[Series]) -> Markup {
    let zone = &contents.zone;
    html! {
        article.card {
            h3.between {
                span {
                    @if drift.activity == "value" {
                        bdi { (name(&drift.subject)) }
                    } @else {
                        (whose(&drift.subject)) " " bdi { (spaced(&drift.activity)) }
                    }
                    " " span.quiet { (spaced(&drift.aspect)) }
                }
                @if drift.serious { span.tag.alarm { "serious" } }
            }
            p.shift {
                span.before { (name(&drift.before)) } span.quiet { " → " }
                span.after { (name(&drift.after)) }
            }
            @if let Some(plot) = plot(drift, contents, series) { (plot) }
            p.note {
                "From " (date(drift.at, zone))
                @if let Some(until) = drift.until { ", gradually until " (date(until, zone)) }
                @if let Some(scope) = &drift.scope { " · " (name(scope)) }
                " · " (percent(drift.confidence)) " sure"
            }
        }
    }
}

/// None for a drift that a user's rule added, since nothing says what it is a change of.
fn plot(drift: &Drift, contents: &Contents, series: &[Series]) -> Option<Markup> {
    let evidence = drift.evidence.as_ref()?;
    let times = TimeAxis::new(evidence.from, evidence.to);
    let log = contents.log(&drift.subject, &drift.activity);
    let changed = log.iter().filter(|done| is_in_scope(done, drift, &contents.zone));
    let (measure, mut points) = match drift.aspect.as_str() {
        "time" => {
            let minute = |time| near(local(time, &contents.zone).1, drift.before_value);
            (Measure::Clock, changed.map(|done| (done.start, minute(done.start))).collect())
        }
        "duration" => {
            let lengths = changed.filter_map(|done| Some((done.start, minutes(done)?)));
            (Measure::Minutes, lengths.collect())
        }
        "level" | "trend" => {
            let series = observed(drift, times, series)?;
            let points = series.counted().map(|(seen, value)| (seen.timestamp, *value));
            (Measure::Level(&series.unit), points.collect())
        }
        _ => rates(log, times, drift.at),
    };
    points.retain(|point| (times.from..times.to).contains(&point.0));
    let (before, after) = points.split_at(points.partition_point(|point| point.0 < drift.at));
    let fits = [
        fit(drift, before, [times.from, drift.at], drift.before_value),
        fit(drift, after, [drift.until.unwrap_or(drift.at), times.to], drift.after_value),
    ];

    // A few strays would flatten everything else.
    let usual = match measure {
        Measure::Rate(_) => [0.0, quantile(points.iter().map(|it| it.1), 1.0)],
        _ => [0.02, 0.98].map(|share| quantile(points.iter().map(|it| it.1), share)),
    };
    let shown = || fits.iter().flatten().map(|point| point.1).chain(usual);
    let values = ValueAxis::around(quantile(shown(), 0.0), quantile(shown(), 1.0));
    let plot = Plot { times, values };
    let marks = html! {
        (plot.marker(drift.at))
        @if drift.until.is_some() { (plot.line(&[fits[0][1], fits[1][0]], "after gradual")) }
        @for ((points, fit), class) in [before, after].into_iter().zip(fits).zip(["before", "after"]) {
            @if let Measure::Rate(length) = measure {
                @for &(from, rate) in points { (plot.bar(from, from.plus(length), rate, class)) }
            } @else {
                (plot.dots(points, class))
            }
            (plot.line(&fit, class))
        }
    };
    Some(plot.draw(&contents.zone, &drift.description, &labels(&measure, values), marks))
}

/// A scope names a part of the day, a part of the week, or both.
fn is_in_scope(done: &Activity, drift: &Drift, zone: &Zone) -> bool {
    let (day, minute) = local(done.start, zone);
    let own = [part_of_day(minute), if is_weekend(day) { "weekends" } else { "weekdays" }];
    drift.scope.iter().flat_map(|scope| scope.split(", ")).all(|part| own.contains(&part))
}

/// As near to the usual time as the clock's circle allows, so that midnight is no edge.
fn near(minute: f64, usual: f64) -> f64 {
    minute + ((usual - minute) / DAY_MINUTES).round() * DAY_MINUTES
}

/// Whole weeks, counted from the change, so that no bar straddles it or is cut short.
fn rates(log: &[Activity], times: TimeAxis, change: Time) -> (Measure<'static>, Vec<Point>) {
    let weeks = times.to.micros().saturating_sub(times.from.micros()) / WEEK / MOST_BARS + 1;
    let length = weeks * WEEK;
    let until = |time: Time| log.partition_point(|done| done.start < time);
    let bar = |index: i64| {
        let from = change.plus(index.saturating_mul(length));
        let to = from.plus(length);
        (to <= times.to).then(|| (from, (until(to) - until(from)) as f64 / weeks as f64))
    };
    (Measure::Rate(length), (-MOST_BARS..MOST_BARS).filter_map(bar).collect())
}

/// A drift does not name its unit, so of several it is the one most used at the time.
fn observed<'a>(drift: &Drift, times: TimeAxis, all: &'a [Series]) -> Option<&'a Series<'a>> {
    let measure = |it: &Series| if it.measure.is_empty() { "value" } else { it.measure }.to_owned();
    let named =
        all.iter().filter(|it| **it.entity == *drift.subject && measure(it) == drift.activity);
    named.max_by_key(|it| {
        it.points.iter().filter(|it| (times.from..times.to).contains(&it.0.timestamp)).count()
    })
}

/// The ends of the line that stands for one side. A trend goes through the middle of its points.
fn fit(drift: &Drift, points: &[Point], ends: [Time; 2], value: f64) -> [Point; 2] {
    let weeks = |time: Time| time.micros() as f64 / WEEK as f64;
    let middle = (mean(points.iter().map(|it| weeks(it.0))), mean(points.iter().map(|it| it.1)));
    ends.map(|end| match drift.aspect.as_str() {
        "trend" => (end, middle.1 + value * (weeks(end) - middle.0)),
        "time" => (end, near(value, drift.before_value)),
        _ => (end, value),
    })
}

fn labels(measure: &Measure, values: ValueAxis) -> Vec<(f64, String)> {
    let label = |value: f64| match measure {
        Measure::Clock => describe_clock(value),
        Measure::Minutes | Measure::Rate(_) if value == 0.0 => "0".to_owned(),
        Measure::Minutes => describe_minutes(value),
        Measure::Rate(_) => Quantity::describe(value, "/wk"),
        Measure::Level(unit) => Quantity::describe(value, unit),
    };
    let steps: &[f64] = match measure {
        Measure::Clock | Measure::Minutes => &MINUTE_STEPS,
        Measure::Rate(_) => &[1.0],
        Measure::Level(_) => &[],
    };
    values.ticks(steps).into_iter().map(|value| (value, label(value))).collect()
}
