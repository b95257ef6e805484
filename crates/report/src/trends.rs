//! Each observed series as a line, and the states that are not numbers.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use lifeworld::EntityState;
use lifeworld_core::Order as _;
use lifeworld_signals::Quantity;
use lifeworld_signals::stats::{mean, quantile};
use lifeworld_signals::timeline::Series;
use maud::{Markup, html};

use crate::axis::{TimeAxis, ValueAxis};
use crate::contents::Contents;
use crate::plot::{Plot, Point};
use crate::words::{ago, count, left_out, name, spaced, whose};

const MOST_SERIES: usize = 18;
const MOST_STATES: usize = 12;
/// More would draw the noise, which the dots show.
const MOST_CORNERS: usize = 40;

/// Also returns how many there are.
pub fn draw(contents: &Contents, all: &[Series]) -> (usize, Markup) {
    let mut series = Vec::from_iter(all);
    series.order_by_key(|it| Reverse(it.points.last().map(|point| point.0.timestamp)));
    let measured = HashSet::<_>::from_iter(all.iter().map(|it| (it.entity.as_str(), it.measure)));
    let mut in_words = Vec::from_iter(&contents.states);
    in_words.retain(|state| !measured.contains(&key(state)));
    in_words.order_by_key(|state| Reverse(state.updated_at));
    let states = HashMap::from_iter(contents.states.iter().map(|it| (key(it), it)));

    let total = series.len() + in_words.len();
    series.truncate(MOST_SERIES);
    in_words.truncate(MOST_STATES);
    let cards = html! {
        div.cards {
            @for one in &series { @if let Some(card) = card(one, &states, contents) { (card) } }
            @for state in &in_words {
                article.card {
                    h3 { (spaced(&state.label())) }
                    p.shift { (name(&state.current_value)) }
                    p.note { "Observed " (ago(state.updated_at, contents.now, &contents.zone)) }
                }
            }
        }
        (left_out(total, series.len() + in_words.len(), "states"))
    };
    (total, cards)
}

fn key(state: &EntityState) -> (&str, &str) {
    (&state.entity, state.measure.as_deref().unwrap_or(""))
}

fn card(
    series: &Series,
    states: &HashMap<(&str, &str), &EntityState>,
    contents: &Contents,
) -> Option<Markup> {
    let points = Vec::from_iter(series.counted().map(|it| (it.0.timestamp, it.1)));
    let latest = series.points.last()?.0;
    // A measure's state is that of the unit in which it was last written.
    let state = states.get(&(series.entity.as_str(), series.measure));
    let state = state.filter(|it| it.current_value == latest.value);
    Some(html! {
        article.card {
            h3.between {
                span {
                    @if series.measure.is_empty() {
                        bdi { (name(series.entity)) }
                    } @else {
                        (whose(series.entity)) " " (spaced(series.measure))
                    }
                }
                @if state.is_some_and(|it| it.alert) { span.tag.alarm { @if series.is_of_prices() { "sharp move" } @else { "unusual" } } }
            }
            p.shift {
                (name(&latest.value)) " "
                span.note {
                    @match state.map(|it| it.trend.as_str()) {
                        Some("rising") => "↗ rising lately",
                        Some("falling") => "↘ falling lately",
                        // Of a measure that jitters, it says only that the last value was no leap.
                        Some("stable") if series.measure.is_empty() => "→ stable lately",
                        _ => "",
                    }
                    @if let Some(caveat) = state.and_then(|it| it.caveat_text()) { (caveat) }
                }
            }
            @if let [first, .., last] = points[..] { (line(series, &points, [first, last], contents)) }
            p.note {
                (count(points.len(), "value")) " · last seen "
                (ago(latest.timestamp, contents.now, &contents.zone))
            }
        }
    })
}

fn line(series: &Series, points: &[Point], ends: [Point; 2], contents: &Contents) -> Markup {
    let [low, high] = [0.0, 1.0].map(|share| quantile(points.iter().map(|it| it.1), share));
    let plot =
        Plot { times: TimeAxis::new(ends[0].0, ends[1].0), values: ValueAxis::around(low, high) };
    let say = |value| Quantity::describe(value, &series.unit);
    let labels = Vec::from_iter(plot.values.ticks(&[]).into_iter().map(|it| (it, say(it))));
    let marks = html! {
        (plot.dots(points, "before")) (plot.line(&smoothed(points), "before"))
        (plot.dots(&ends[1..], "before latest"))
    };
    plot.draw(&contents.zone, &format!("Between {} and {}", say(low), say(high)), &labels, marks)
}

/// The mean of each run of points, at its middle.
fn smoothed(points: &[Point]) -> Vec<Point> {
    let runs = points.chunks(points.len().div_ceil(MOST_CORNERS).max(1));
    runs.map(|run| (run[run.len() / 2].0, mean(run.iter().map(|point| point.1)))).collect()
}
