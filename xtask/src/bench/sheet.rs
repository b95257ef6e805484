//! The costs measured and how they stand against the targets, as Markdown.

use super::cost::Cost;

#[derive(Default)]
pub struct Sheet {
    costs: Vec<(String, Cost)>,
    /// The seconds of each call, in order of size.
    latencies: Vec<(String, Vec<f64>)>,
    /// The CPU seconds of a call, in worlds of so many days.
    calls: Vec<(&'static str, [(usize, f64); 2])>,
    ratios: Vec<(String, f64, Option<f64>)>,
}

impl Sheet {
    pub fn cost(&mut self, what: String, cost: Cost) {
        eprintln!("{what}: {:.3} s, {:.0} MiB", cost.seconds, cost.mebibytes);
        self.costs.push((what, cost));
    }

    pub fn latency(&mut self, what: String, mut seconds: Vec<f64>) {
        seconds.sort_by(f64::total_cmp);
        self.latencies.push((what, seconds));
    }

    pub fn call(&mut self, name: &'static str, times: [(usize, f64); 2]) {
        self.calls.push((name, times));
    }

    pub fn ratio(&mut self, what: String, ratio: f64, at_most: Option<f64>) {
        self.ratios.push((what, ratio, at_most));
    }

    pub fn print(&self) {
        if !self.costs.is_empty() {
            println!("\n| run | seconds | CPU seconds | peak MiB |\n|---|--:|--:|--:|");
        }
        for (what, Cost { seconds, cpu_seconds, mebibytes }) in &self.costs {
            let digits = if *seconds < 1.0 { 3 } else { 2 };
            println!("| {what} | {seconds:.digits$} | {cpu_seconds:.digits$} | {mebibytes:.0} |");
        }
        if !self.latencies.is_empty() {
            println!("\n| call | median ms | 95% | 99% |\n|---|--:|--:|--:|");
        }
        for (what, seconds) in &self.latencies {
            let [median, high, highest] =
                [50, 95, 99].map(|it| 1e3 * seconds[seconds.len() * it / 100]);
            println!("| {what} | {median:.1} | {high:.1} | {highest:.1} |");
        }
        if let Some((_, ages)) = self.calls.first() {
            let [young, old] = ages.map(|(days, _)| grouped(days));
            println!(
                "\n| an agent's call | CPU ms at {young} days | at {old} days |\n|---|--:|--:|"
            );
        }
        for (name, [(_, young), (_, old)]) in &self.calls {
            println!("| `{name}` | {:.1} | {:.1} |", young * 1e3, old * 1e3);
        }
        if !self.ratios.is_empty() {
            println!("\n| ratio | measured | target |\n|---|--:|---|");
        }
        for (what, ratio, at_most) in &self.ratios {
            let target = at_most.map_or_else(String::new, |limit| {
                format!("at most {limit}: {}", if *ratio <= limit { "met" } else { "missed" })
            });
            println!("| {what} | {ratio:.2} | {target} |");
        }
    }
}

/// With commas between the thousands.
pub fn grouped(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}
