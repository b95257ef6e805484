//! Damaged input is read or refused by our parsers: briefly, with no panic and no hang.
//!
//! Each test damages valid samples in a few places. By default it tries the same few hundred cases
//! every time. `FUZZ_SECONDS` makes each test go on for that long, and `FUZZ_SEED` picks other cases.

mod calendars;
mod damage;
mod files;
mod pddl;
mod rules;
mod values;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use lifeworld_signals::Random;

/// A case takes milliseconds, so even on a crowded machine this is a hang.
const PATIENCE: Duration = Duration::from_secs(120);

struct Target {
    /// Valid inputs.
    samples: Vec<Vec<u8>>,
    /// What is worth inserting, parted by spaces.
    words: &'static str,
    /// How many to try in an ordinary run.
    cases: u64,
    /// Panics at a fault. Otherwise says whether the input was accepted.
    check: fn(&[u8]) -> bool,
}

impl Target {
    fn fuzz(self, name: &str) {
        for sample in &self.samples {
            assert!((self.check)(sample), "a sample is refused: {}", sample.escape_ascii());
        }
        let setting = |name| std::env::var(name).ok().map(|it| it.parse::<u64>().expect(name));
        let (seed, seconds) = (setting("FUZZ_SEED").unwrap_or(1), setting("FUZZ_SECONDS"));
        let (mut random, started) = (Random::new(seed), Instant::now());
        let (mut tried, mut accepted, mut slowest) = (0, 0, (Duration::ZERO, Vec::new()));
        while seconds.map_or(tried < self.cases, |it| started.elapsed().as_secs() < it) {
            let sample = &self.samples[random.below(self.samples.len())];
            let (input, begun) = (damage::damaged(sample, self.words, &mut random), Instant::now());
            match self.watch(input.clone()) {
                Ok(is_accepted) => accepted += u64::from(is_accepted),
                Err(fault) => {
                    panic!("case {tried} of seed {seed} {fault}:\n{}", input.escape_ascii())
                }
            }
            slowest = slowest.max((begun.elapsed(), input));
            tried += 1;
            if tried % (10 * self.cases) == 0 {
                println!("{name}: {tried} cases so far, {accepted} accepted");
            }
        }
        let (time, input) = (slowest.0, slowest.1.escape_ascii());
        println!("{name}: {tried} cases, {accepted} accepted; the slowest took {time:?}: {input}");
        assert!(0 < accepted && accepted < tried, "the damage should reach both outcomes");
    }

    /// Checks on another thread, so that a hang is reported with its input as a panic is.
    fn watch(&self, input: Vec<u8>) -> Result<bool, &'static str> {
        let (check, (sender, receiver)) = (self.check, mpsc::channel());
        std::thread::spawn(move || sender.send(check(&input)));
        receiver.recv_timeout(PATIENCE).map_err(|error| match error {
            RecvTimeoutError::Timeout => "hangs",
            RecvTimeoutError::Disconnected => "panics",
        })
    }
}

fn samples(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

/// A message can neither flood a terminal nor steer it. A map to start from takes several lines.
#[track_caller]
fn assert_brief(message: impl ToString) {
    let message = message.to_string();
    assert!(
        message.len() < 2000 && !message.replace('\n', "").contains(char::is_control),
        "{message:?}"
    );
}
