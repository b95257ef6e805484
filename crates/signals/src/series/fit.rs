//! The least-squares constant or line of any stretch, in constant time.

/// Running sums over the points before each index. Rows are summed as integers, since the spread
/// of a short stretch far from row 0 is a tiny difference of huge numbers.
pub struct Fits(Vec<Sums>);

#[derive(Clone, Copy, Default)]
struct Sums {
    x: i128,
    xx: i128,
    y: f64,
    xy: f64,
    yy: f64,
}

pub struct Line {
    centre: (f64, f64),
    pub slope: f64,
    /// The sum of squared residuals.
    pub squares: f64,
    /// That, and the price of the slope if there is one.
    pub cost: f64,
}

impl Line {
    pub fn at(&self, row: usize) -> f64 {
        self.centre.1 + self.slope * (row as f64 - self.centre.0)
    }
}

impl Fits {
    pub fn new(rows: &[usize], values: &[f64]) -> Self {
        let mut total = Sums::default();
        let mut sums = vec![total];
        for (&row, &y) in rows.iter().zip(values) {
            let x = row as i128;
            total.x += x;
            total.xx += x * x;
            total.y += y;
            total.xy += row as f64 * y;
            total.yy += y * y;
            sums.push(total);
        }
        Self(sums)
    }

    /// A line if its slope saves more than `slope_price` in squares, else a constant.
    pub fn best(&self, from: usize, to: usize, slope_price: f64) -> Line {
        let (start, end) = (&self.0[from], &self.0[to]);
        let count = (to - from) as f64;
        let (x, y) = (end.x - start.x, end.y - start.y);
        let centre = (x as f64 / count, y / count);
        let xx = ((end.xx - start.xx) * (to - from) as i128 - x * x) as f64 / count;
        let xy = end.xy - start.xy - centre.0 * y;
        let flat = (end.yy - start.yy - centre.1 * y).max(0.0);
        let saved = if xx > 0.0 { (xy * xy / xx).min(flat) } else { 0.0 };
        if saved > slope_price {
            Line { centre, slope: xy / xx, squares: flat - saved, cost: flat - saved + slope_price }
        } else {
            Line { centre, slope: 0.0, squares: flat, cost: flat }
        }
    }
}
