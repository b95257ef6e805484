//! Invented input of any size. It is streamed to disk, since a child process starts with our
//! peak memory as its own.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use jiff::civil::{DateTime, date};
use jiff::{SignedDuration, Timestamp};
use lifeworld_signals::Random;

use crate::Result;

/// After every generated claim, and the first night of many worlds.
pub const NOW: &str = "2026-03-01T03:00";
pub const NEXT_NIGHT: &str = "2026-03-02T03:00";
/// How many days of logs come before `NOW`.
pub const LOGGED_DAYS: i64 = 28;

const COLUMNS: &str = "subject,predicate,object,valid_from,confidence,source,negated,confirmed";
const SOURCES: [&str; 4] = ["chat", "mail", "calendar", "contacts"];

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mix {
    /// People move: each claim is of a new home, and ends the one before
    Moves,
    /// Five predicates, one high-impact, over twelve objects, with denials and confirmations
    Contentious,
}

/// The claims of one world.
#[derive(Clone, Copy, PartialEq)]
pub struct Claims {
    pub count: usize,
    pub people: usize,
    pub mix: Mix,
    /// Whether the same few things are said again and again.
    pub repeats: bool,
}

impl Claims {
    pub fn write(self, path: &Path) -> Result {
        self.write_numbered(path, 0..self.count)
    }

    /// Those past `count` carry the story on.
    pub fn write_numbered(self, path: &Path, numbers: Range<usize>) -> Result {
        let mut random = Random::new(1 + numbers.start as u64);
        let mut file = table(path, COLUMNS)?;
        for number in numbers {
            let from = Timestamp::from_second(1_400_000_000 + 30 * number as i64)?;
            let object = match self.mix {
                _ if self.repeats => number * 4 / self.count,
                Mix::Moves => random.below(2000),
                Mix::Contentious => random.below(12),
            };
            let person = random.below(self.people);
            write_claim(&mut file, &mut random, self.mix, (person, object), from)?;
        }
        Ok(file.flush()?)
    }
}

fn write_claim(
    file: &mut impl Write,
    random: &mut Random,
    mix: Mix,
    (person, object): (usize, usize),
    from: Timestamp,
) -> Result {
    const PREDICATES: [&str; 6] =
        ["lives_in", "lives_in", "works_at", "likes", "dislikes", "knows"];
    let (predicate, tenths, odds) = match mix {
        Mix::Moves => ("lives_in", 7 + random.below(3), 0.0),
        Mix::Contentious => (PREDICATES[random.below(6)], 3 + random.below(7), 0.025),
    };
    let source = SOURCES[random.below(SOURCES.len())];
    let [negated, confirmed] = [(); 2].map(|()| if random.chance(odds) { "true" } else { "" });
    write!(file, "person{person},{predicate},thing{object},{from},0.{tenths},{source},")?;
    Ok(writeln!(file, "{negated},{confirmed}")?)
}

/// Writes what the users of `worlds` said, did and measured on `days`, of which day
/// `LOGGED_DAYS` is the one after `NOW`. Worlds are interleaved, as in a log. Returns the rows.
pub fn inbox(folder: &Path, worlds: &[usize], days: Range<i64>) -> Result<usize> {
    fs::create_dir_all(folder)?;
    let mut random = Random::new(days.start.unsigned_abs());
    let mut claims = table(&folder.join("claims.csv"), &format!("world,{COLUMNS}"))?;
    let mut activities = table(&folder.join("activities.csv"), "world,person,activity,start,end")?;
    let mut observations =
        table(&folder.join("observations.csv"), "world,entity,observation_type,value,timestamp")?;
    let mut rows = 0;
    for day in days {
        let at = |minute: f64| -> DateTime {
            date(2026, 2, 1).at(0, 0, 0, 0) + SignedDuration::from_mins(day * 1440 + minute as i64)
        };
        for world in worlds {
            for hour in [10.0, 18.0] {
                let said = (random.below(5), random.below(12));
                let from = format!("{}Z", at(hour * 60.0)).parse()?;
                write!(claims, "user{world},")?;
                write_claim(&mut claims, &mut random, Mix::Contentious, said, from)?;
            }
            let start = random.normal(450.0, 15.0);
            writeln!(activities, "user{world},person0,walk,{},{}", at(start), at(start + 40.0))?;
            let weight = random.normal(70.0, 0.3);
            writeln!(observations, "user{world},person0,weight,{weight:.1},{}", at(420.0))?;
            rows += 4;
        }
    }
    [claims, activities, observations].iter_mut().try_for_each(Write::flush)?;
    Ok(rows)
}

fn table(path: &Path, header: &str) -> Result<BufWriter<File>> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "{header}")?;
    Ok(file)
}
