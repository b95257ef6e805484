//! Series whose changes are known, since they were put there.

use lifeworld_signals::Random;
use lifeworld_signals::stats::mean;

use super::Annotated;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Flat,
    Steps,
    Bends,
}

/// Each shape, with how much of its noise carries over from one row to the next.
const FAMILIES: [(Shape, f64); 5] = [
    (Shape::Flat, 0.0),
    (Shape::Flat, 0.5),
    (Shape::Steps, 0.3),
    (Shape::Bends, 0.5),
    (Shape::Bends, 0.9),
];
const LENGTHS: [usize; 3] = [60, 120, 250];
const OF_EACH: usize = 4;

pub fn all() -> Vec<Annotated> {
    let mut random = Random::new(1);
    let kinds = FAMILIES.into_iter().flat_map(|family| LENGTHS.map(|length| (family, length)));
    let each = kinds.flat_map(|kind| [kind; OF_EACH]);
    each.map(|((shape, carry), length)| series(shape, carry, length, &mut random)).collect()
}

/// The noise has a deviation of 1.
fn series(shape: Shape, carry: f64, length: usize, random: &mut Random) -> Annotated {
    let count = if shape == Shape::Flat { 0 } else { 1 + random.below(3) };
    let mut between = |least: f64, most: f64| least + (most - least) * random.unit();
    let spacing = length as f64 / (count + 1) as f64;
    let rows = (1..=count).map(|at| (spacing * (at as f64 + between(-0.25, 0.25))) as usize);
    let rows = Vec::from_iter(rows);

    let (mut level, mut sign) = (0.0, between(-1.0, 1.0).signum());
    let mut slope = if shape == Shape::Bends { between(-1.0, 1.5) } else { 0.0 };
    let mut values = Vec::new();
    for row in 0..length {
        match shape {
            _ if !rows.contains(&row) => {}
            Shape::Bends => (slope, sign) = (slope + sign * between(1.0, 2.5), -sign),
            _ => level += between(-1.0, 1.0).signum() * between(2.0, 4.0),
        }
        values.push(level);
        level += slope;
    }
    let centre = mean(values.iter().copied());
    let deviation = mean(values.iter().map(|it| (it - centre).powi(2))).sqrt();
    let scale = if shape == Shape::Bends { between(5.0, 14.0) / deviation } else { 1.0 };

    let mut noise = random.normal(0.0, 1.0);
    for value in &mut values {
        *value = *value * scale + noise;
        noise = random.normal(carry * noise, (1.0 - carry * carry).sqrt());
    }
    Annotated { values, annotators: vec![rows] }
}
