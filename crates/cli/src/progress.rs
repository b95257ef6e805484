//! A progress bar on standard error, for work that turns out to be long.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Anything quicker would only flicker.
const QUIET_FOR: Duration = Duration::from_millis(300);
const STEPS: u64 = 1000;

/// Draws only on a terminal.
#[derive(Clone)]
pub struct Bar {
    bar: ProgressBar,
    started: Instant,
}

impl Default for Bar {
    fn default() -> Self {
        let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("{bar:30} {percent:>3}%  {wide_msg}") {
            bar.set_style(style);
        }
        Self { bar, started: Instant::now() }
    }
}

impl Bar {
    pub fn show(&self, stage: &str, fraction: f64) {
        if self.started.elapsed() < QUIET_FOR {
            return;
        }
        if self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_message(crate::output::printable(stage).into_owned());
        self.bar.set_position((fraction * STEPS as f64) as u64);
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}
